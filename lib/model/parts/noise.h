// What noise.c does for the model as a whole. part.h has what parts use of it.
#ifndef MODEL_PARTS_NOISE_H
#define MODEL_PARTS_NOISE_H

#include "model/parts/builder.h"

// Under filter.adapt, gives the wheels of a kinematic model the slip that they do not state.
void add_default_slips(Builder *builder);

#endif
