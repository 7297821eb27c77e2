// A factor of a singular covariance, by Cholesky's method with the largest remaining variance as the pivot.
#include "linalg/factor.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Of a state's variance, this much may be rounding. Each state is held to its own, so units do not matter.
#define ROUNDING (32 * DBL_EPSILON)

static ptrdiff_t choose_pivot(const double *rest, const double *covariance, ptrdiff_t states) {
    ptrdiff_t pivot = -1, step = PADDED(states) + 1;
    double largest = 0;
    for (ptrdiff_t i = 0; i < states; i++)
        if (rest[i * step] > largest && rest[i * step] > ROUNDING * covariance[i * step]) {
            largest = rest[i * step];
            pivot = i;
        }
    return pivot;
}

int covariance_factor(double *factor, const double *covariance, int states, double *rest) {
    ptrdiff_t width = PADDED(states);
    memcpy(rest, covariance, sizeof(double) * states * width);
    memset(factor, 0, sizeof(double) * states * width);
    for (int rank = 0; rank < states; rank++) {
        ptrdiff_t pivot = choose_pivot(rest, covariance, states);
        if (pivot < 0)
            return rank;
        double *row = factor + rank * width, scale = 1 / sqrt(rest[pivot * width + pivot]);
        for (ptrdiff_t i = 0; i < states; i++) {
            // Rounding can leave a correlation beyond one, which must not become variance.
            double room = rest[i * width + i] + ROUNDING * covariance[i * width + i];
            double entry = scale * rest[pivot * width + i];
            row[i] = entry * entry <= room ? entry : room > 0 ? copysign(sqrt(room), entry) : 0;
        }
        add_outer(rest, -1, row, states);
        rest[pivot * width + pivot] = 0;
    }
    return states;
}
