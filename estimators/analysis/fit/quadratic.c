#include "analysis/fit/quadratic.h"

#include "analysis/fit/linear.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

Unknowns unknowns_create(Arena *arena, int n) {
    return (Unknowns){n, NEW(arena, double, n), NEW(arena, double, n), NEW(arena, double, n)};
}

Quadratic quadratic_create(Arena *arena, int n) {
    return (Quadratic){.n = n,
                       .gradient = NEW(arena, double, n),
                       .curvature = NEW(arena, double, (size_t)n *n),
                       .factor = NEW(arena, double, (size_t)n *n),
                       .aim = NEW(arena, double, n),
                       .held = NEW(arena, int, n)};
}

void quadratic_of_gram(Quadratic *quadratic, const double *gram, const double *x) {
    int n = quadratic->n;
    for (int i = 0; i < n; i++) {
        quadratic->gradient[i] = x[i] + gram_at(gram, n, 1 + i, 0);
        for (int j = 0; j < n; j++)
            quadratic->curvature[i * n + j] = (i == j) + gram_at(gram, n, 1 + i, 1 + j);
    }
}

static double gradient_after(const Quadratic *quadratic, const double *step, int unknown) {
    double slope = quadratic->gradient[unknown];
    for (int j = 0; j < quadratic->n; j++)
        slope += quadratic->curvature[unknown * quadratic->n + j] * step[j];
    return slope;
}

// Newton's step from `step` in the unknowns that no bound holds.
static bool take_aim(Quadratic *quadratic, const double *step) {
    int n = quadratic->n;
    const int *held = quadratic->held;
    for (int i = 0; i < n; i++) {
        quadratic->aim[i] = held[i] ? 0 : -gradient_after(quadratic, step, i);
        for (int j = 0; j < n; j++)
            quadratic->factor[i * n + j] = held[i] || held[j] ? i == j : quadratic->curvature[i * n + j];
    }
    bool sound = LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', n, 1, quadratic->factor, n, quadratic->aim, n) == 0;
    // The _work calls do not look for NaN, and OpenBLAS's factorisation can pass it on without a word.
    for (int i = 0; i < n; i++)
        sound &= isfinite(quadratic->aim[i]);
    return sound;
}

// Goes as far along Newton's step as the bounds allow. Gives whether a bound stopped it.
static bool meets_bound(Quadratic *quadratic, const Unknowns *unknowns, double *step) {
    double share = 1;
    int stopped = -1;
    for (int i = 0; i < quadratic->n; i++) {
        double aim = quadratic->aim[i], room = (aim > 0 ? unknowns->high : unknowns->low)[i] - unknowns->x[i] - step[i];
        if (aim != 0 && room / aim < share) {
            share = fmax(room / aim, 0);
            stopped = i;
        }
    }
    for (int i = 0; i < quadratic->n; i++)
        step[i] += share * quadratic->aim[i];
    if (stopped < 0)
        return false;
    quadratic->held[stopped] = quadratic->aim[stopped] > 0 ? 1 : -1;
    step[stopped] = (quadratic->held[stopped] > 0 ? unknowns->high : unknowns->low)[stopped] - unknowns->x[stopped];
    return true;
}

static bool leaves_bound(Quadratic *quadratic, const double *step) {
    for (int i = 0; i < quadratic->n; i++)
        if (quadratic->held[i] * gradient_after(quadratic, step, i) > 0) {
            quadratic->held[i] = 0;
            return true;
        }
    return false;
}

// An active-set method. Rounding could make it cycle, so its turns are counted.
bool quadratic_minimise(Quadratic *quadratic, const Unknowns *unknowns, double *step) {
    memset(step, 0, sizeof *step * (size_t)quadratic->n);
    memset(quadratic->held, 0, sizeof(int) * (size_t)quadratic->n);
    for (int turn = 0; turn < 4 * quadratic->n; turn++) {
        if (!take_aim(quadratic, step))
            return false;
        if (!meets_bound(quadratic, unknowns, step) && !leaves_bound(quadratic, step))
            break;
    }
    return true;
}

double quadratic_size(const Quadratic *quadratic, const double *step) {
    double sum = 0;
    for (int i = 0; i < quadratic->n; i++)
        sum += step[i] * (gradient_after(quadratic, step, i) - quadratic->gradient[i]);
    return sum;
}

// LAPACK's upper factor U, read row by row, is L with L L' the curvature; and R is its inverse.
double quadratic_inverse_root(Quadratic *quadratic) {
    int n = quadratic->n;
    double *factor = memcpy(quadratic->factor, quadratic->curvature, sizeof(double) * (size_t)n * (size_t)n), sum = 0;
    if (n > 0 && (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, factor, n) != 0 ||
                  LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', n, factor, n) != 0))
        return NAN;
    for (int i = 0; i < n; i++) {
        sum -= 2 * log(factor[i * n + i]);
        for (int j = i + 1; j < n; j++)
            factor[i * n + j] = 0;
    }
    return sum;
}
