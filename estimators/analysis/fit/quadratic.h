// Small quadratic problems. Unknowns are counted in stated sds from their stated values, so the prior's cost is x'x.
#ifndef ANALYSIS_FIT_QUADRATIC_H
#define ANALYSIS_FIT_QUADRATIC_H

#include "core/arena.h"

#define TOO_SENSITIVE "the predictions are too sensitive to the unknowns; give closer values, with smaller sds"

typedef struct Unknowns {
    int n;
    double *x, *low, *high; // [n]
} Unknowns;

// After a step d, the cost has changed by  2 gradient'd + d' curvature d.
typedef struct Quadratic {
    int n;
    double *gradient;  // [n]
    double *curvature; // [n][n]
    double *factor;    // [n][n] scratch
    double *aim;       // [n] scratch
    int *held;         // [n] scratch
} Quadratic;

RAISES Unknowns unknowns_create(Arena *arena, int n);
RAISES Quadratic quadratic_create(Arena *arena, int n);

// That of a sum of squares (linear.h) and the prior, about x.
void quadratic_of_gram(Quadratic *quadratic, const double *gram, const double *x);

// The best step that stays within the bounds. False if the curvature is not positive definite.
bool quadratic_minimise(Quadratic *quadratic, const Unknowns *unknowns, double *step);

// d' curvature d
double quadratic_size(const Quadratic *quadratic, const double *step);

// Leaves R in `factor`, row by row, with R'R the inverse of the curvature; gives the log of the curvature's
// determinant, or NaN.
double quadratic_inverse_root(Quadratic *quadratic);

#endif
