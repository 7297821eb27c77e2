// The axes along which a comparison varies, and the methods that there are to choose from.
#ifndef ANALYSIS_COMPARE_METHODS_H
#define ANALYSIS_COMPARE_METHODS_H

#include "analysis/study.h"

// A key of the model file, with the values to try.
typedef struct Axis {
    const char *name, *path; // a sweep's name is its path as the user wrote it
    Texts values;
} Axis;

// A comparison's first axes. Sweeps follow them.
typedef enum MethodAxis {
    AXIS_FORMULATION,
    AXIS_FILTER,
    AXIS_QUANTIZATION,
    METHOD_AXES
} MethodAxis;

// With every method for its values.
RAISES Axis axis_of_methods(Arena *arena, MethodAxis which);

// What a filter must have for the axis to bear on it, or NULL if this one has that.
const char *axis_needs(const Axis *axis, const sheave_model *model);

// The longest sub-step for a truth that this model is scored against.
double truth_step_for(const sheave_model *model);

#endif
