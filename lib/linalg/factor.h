// Factors of a covariance that may be singular.
#ifndef LINALG_FACTOR_H
#define LINALG_FACTOR_H

#include "linalg/rows.h"

// Fills `factor` with U, such that P = U'U, and gives the rank: U's rows from there on are zero. All three matrices are
// [states][PADDED(states)], and `rest` is scratch.
int covariance_factor(double *factor, const double *covariance, int states, double *rest);

// matrix += sign * v v'. With a sign of 1 or -1, a symmetric matrix stays exactly so.
KERNEL void add_outer(double *matrix, double sign, const double *vector, ptrdiff_t states) {
    for (ptrdiff_t i = 0; i < states; i++)
        add_scaled(matrix + i * PADDED(states), sign * vector[i], vector, PADDED(states));
}

#endif
