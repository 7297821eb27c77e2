// The facts and tables of `sheave check`, on standard output.
#ifndef CLI_CHECK_PRESENT_H
#define CLI_CHECK_PRESENT_H

#include "analysis/check/sight.h"
#include "analysis/check/structure.h"
#include "analysis/fit/fit.h"
#include "workbench/check/check.h"

#include <sheave/observer.h>

// The observer has taken its first step.
RAISES void present_mechanism(Arena *arena, const sheave_model *model, sheave_observer *observer,
                              const Structure *structure);

RAISES void present_stability(Arena *arena, const Check *check);

RAISES void present_noise(const sheave_model *model, const Fit *tuning);

#endif
