// The operations on a covariance P that a Kalman filter spends its time in. P is [states][PADDED(states)], with
// both triangles and zeros in the padding. Nothing here allocates.
#ifndef LINALG_COVARIANCE_H
#define LINALG_COVARIANCE_H

#include "linalg/shapes.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct CovarianceKernels {
    // P <- F P F' + G G'. Kernels that were compiled for one shape of transition give false for any other, and do
    // nothing.
    bool (*propagate)(double *covariance, const Transition *transition, double *scratch);

    // For one reading of h x with the given variance R: gives S = h P h' + R, fills `gain` [PADDED(states)] with
    // K = P h' / S, and does P <- P - K S K'. If S is not positive, K is zero and P stays.
    double (*update)(double *covariance, int states, const SparseRow *row, double variance, double *gain);

    // h P h' for a row with many entries. `scratch` is [PADDED(states)].
    double (*variance)(const double *covariance, int states, const SparseRow *row, double *scratch);
} CovarianceKernels;

// The library's own, which take every shape, at the widest vectors that this processor has.
const CovarianceKernels *covariance_kernels(void);
extern const CovarianceKernels covariance_kernels_narrow, covariance_kernels_wide, covariance_kernels_widest;

// How many doubles of scratch `propagate` needs.
size_t covariance_scratch_size(int states, int most_noises);

#endif
