// How far the unknowns of a fit can be trusted.
#ifndef ANALYSIS_FIT_INTERVALS_H
#define ANALYSIS_FIT_INTERVALS_H

#include "analysis/fit/quadratic.h"

typedef struct Interval {
    double sd, half_width; // the 95% interval is x - half_width to x + half_width
    double prior_share;    // of the variance; near 1 where only the prior holds the unknown
    double alone_sd;       // if all the others were known
    bool logs_differ;
    double *partial_correlations; // [n] with each other unknown
} Interval;

// Half the gradient of each block of rows' cost, at the optimum.
typedef struct BlockGradients {
    int logs, blocks;        // the latter in each log
    const double *gradients; // [logs][blocks][n]
} BlockGradients;

// The inverse of the curvature: [n][n].
RAISES double *covariance_of(Arena *arena, Quadratic *quadratic);

// One for each unknown. `by_block` may be NULL, and so may `correlations` [n][n].
RAISES Interval *find_intervals(Arena *arena, Quadratic *quadratic, const BlockGradients *by_block,
                                double *correlations);

#endif
