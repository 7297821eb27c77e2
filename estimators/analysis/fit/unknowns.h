// What a fit moves: finding it in the model, and judging the result.
#ifndef ANALYSIS_FIT_UNKNOWNS_H
#define ANALYSIS_FIT_UNKNOWNS_H

#include "analysis/fit/fit.h"
#include "analysis/fit/intervals.h"

// The prior sd of a level's logarithm: a factor of about 150. It serves only to hold a level that has no effect.
#define NOISE_LOG_SD 5.0
#define NOISE_RANGE 1e6

// The parameters that have an sd. `as_in_run` leaves out the fixed ones, and those that walk, which the filter follows.
RAISES FittedList list_parameters(Arena *arena, const sheave_model *model, bool as_in_run);
const Node *parameter_entry(const sheave_model *model, int parameter);
bool parameter_walks(const sheave_model *model, int parameter);

RAISES FittedList list_noise_levels(Arena *arena, const sheave_model *model, Texts *zero_levels);

// A level with no paths yet. `sensor` is the one whose reading noise it is, or -1.
Fitted new_noise_level(const sheave_model *model, double value, int sensor);

// Whether two nodes are copies of one place in a file.
bool same_origin(const Node *a, const Node *b);

// The paths' common beginning and end, with * between.
RAISES const char *common_name(Arena *arena, const Fitted *unknown);

// The value that lies x stated standard deviations from the stated one, and the reverse.
double unknown_value(const Fitted *unknown, double x);
double unknown_position(const Fitted *unknown, double value);

RAISES void judge_unknowns(Arena *arena, Fit *fit, const double *x, const Interval *intervals);

#endif
