// The linear equations of small departures from an observer's present motion, in axes in which that motion is steady.
#ifndef ANALYSIS_CHECK_STEADY_H
#define ANALYSIS_CHECK_STEADY_H

#include "analysis/check/spaces.h"

#include <sheave/observer.h>

// A motion that misses being steady by less than this counts as steady.
#define STEADY_MISS 1e-3

typedef struct SteadyMotion {
    Dense dynamics; // the departures' rates by the departures, over the coordinates and then their rates
    bool moving, turning;
    double miss; // how fast the rates and `dynamics` change, relative to their size, in 1/s
} SteadyMotion;

// Where no axes make the motion steady, the equations are those of the moment, in the model's own axes.
RAISES SteadyMotion steady_motion_of(Arena *arena, const sheave_model *model, sheave_observer *observer);

#endif
