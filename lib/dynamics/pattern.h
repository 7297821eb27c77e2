#ifndef DYNAMICS_PATTERN_H
#define DYNAMICS_PATTERN_H

#include "model/mechanism.h"

// For each place in the model's memory, whether it can be other than zero.
RAISES const bool *places_in_use(Arena *arena, const sheave_model *model);

#endif
