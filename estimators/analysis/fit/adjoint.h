// The likelihood of a transcript, with its exact gradient by every noise level at the cost of one pass back.
//
// The cost is minus twice the log-likelihood, with the parameters integrated out. Derivatives are by the logarithms of
// the levels' variances.
#ifndef ANALYSIS_FIT_ADJOINT_H
#define ANALYSIS_FIT_ADJOINT_H

#include "analysis/fit/linear.h"

typedef struct Adjoint {
    const Transcript *transcript;
    LinearFilter filter;

    // From the pass forward.
    double *gram, *fix_gram; // of the innovations over their sds: all, and those of the fixes but the first
    double log_variances, fix_log_variances;
    int64_t readings, fixes;

    // From the pass back. The gradient is expected - found, and both count degrees of freedom.
    double *expected, *found; // [levels]
    double *information;      // [levels][PADDED(levels)], which stands in for the Hessian
    double *shared; // [levels][PADDED(1 + parameters)] the same between a level and each of a residual's entries

    double *kept;    // for each reading: its variance, or 0 if it was not used; its pull; its residual; its gain
    double *pulls;   // for each column of each transition: the smoothed noise
    double *later;   // [states + 1 + parameters][PADDED(states)]: L, then the rows of l
    double *product; // the same, times [F G]
    double *transposed, *errors, *spare, *row;
} Adjoint;

// For a transcript that is complete.
RAISES Adjoint adjoint_create(Arena *arena, const Transcript *transcript);

void adjoint_forward(Adjoint *adjoint, View view);

// `step` [parameters] is the parameters' best, and R'R their covariance, with R in `root` [parameters][parameters].
void adjoint_backward(Adjoint *adjoint, const double *step, const double *root);

#endif
