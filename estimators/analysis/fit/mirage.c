// Finds spurious information on the parameters. A linearised run takes its own noisy estimate for the truth, and so can
// seem to determine a parameter that only scales the noise, such as the mass of a pendulum under an unknown torque of
// any size.
//
// The suspect is the direction in which the levels can best stand in for the parameters. Real runs to either side show
// how much the likelihood curves there, and the gradients are scaled down to match.
#include "analysis/fit/tuning.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

// A direction is suspect if the levels can take over SUSPECT_SHARE of its information. It is left alone if real runs
// show that less than HARMLESS_LOSS of that information is missing.
static const double SUSPECT_SHARE = 0.25, HARMLESS_LOSS = 0.3;

// How far the runs are displaced: so many sds of the estimate, and at least so many of the prior.
static const double DISPLACEMENT = 3, LEAST_DISPLACEMENT = 0.3;

// The error in a cost that comes from ending the search and from the linearisation.
static const double COST_ERROR = 1;

typedef struct Probing {
    Fitting *fitting;
    double *base, *levels; // the best parameters, and the levels with them
    double *mixing;        // before the trial
    double *move, *pull;   // [parameters] the displacement m; and G m, with G the logs' curvature
    double claimed;        // m'G m, or 0 if there is no suspect
} Probing;

static double *duplicate(Arena *arena, const double *values, int count) {
    return memcpy(NEW(arena, double, count), values, sizeof(double) * (size_t)count);
}

// C'H^-1 C, with H the levels' curvature and C what they share with the parameters.
static double *taken_over(const Fitting *fitting) {
    Quadratic *levels = &fitting->tuner->best.levels;
    int n = fitting->place.n, count = levels->n;
    double *shared = NEW(fitting->arena, double, count *n), *taken = NEW(fitting->arena, double, n *n);
    FOR_EACH (excerpt, fitting->sample.excerpts)
        for (int at = 0; at < count * n; at++)
            shared[at] += 2 * NOISE_LOG_SD * excerpt->adjoint.shared[at / n * PADDED(1 + n) + 1 + at % n];
    if (count == 0 || !isfinite(quadratic_inverse_root(levels)))
        return taken;
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, count, n, 1, levels->factor, count,
                shared, n);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, count, 1, shared, n, shared, n, 0, taken, n);
    return taken;
}

// The move goes at most half the way to a bound.
static void set_move(Probing *probing, const double *direction) {
    const Fitting *fitting = probing->fitting;
    const Unknowns *place = &fitting->place;
    int n = place->n;
    double scale = fmax(DISPLACEMENT, LEAST_DISPLACEMENT / fabs(direction[cblas_idamax(n, direction, 1)]));
    for (int i = 0; i < n; i++)
        scale = fmin(scale, fmin(place->high[i] - place->x[i], place->x[i] - place->low[i]) / 2 / fabs(direction[i]));
    for (int i = 0; i < n; i++)
        probing->move[i] = scale * direction[i];
    cblas_dsymv(CblasRowMajor, CblasUpper, n, 1, fitting->tuner->best.gram + PADDED(1 + n) + 1, PADDED(1 + n),
                probing->move, 1, 0, probing->pull, 1);
    probing->claimed = cblas_ddot(n, probing->move, 1, probing->pull, 1);
}

static void find_suspect(void *context) {
    Probing *probing = context;
    const Fitting *fitting = probing->fitting;
    Arena *arena = fitting->arena;
    int n = fitting->place.n;
    *probing = (Probing){probing->fitting,
                         duplicate(arena, fitting->place.x, n),
                         duplicate(arena, fitting->noise.x, fitting->noise.n),
                         duplicate(arena, fitting->mixing, n * n),
                         NEW(arena, double, n),
                         .pull = NEW(arena, double, n)};
    double *vectors = taken_over(fitting), *shares = NEW(arena, double, n);
    double *curvature = duplicate(arena, fitting->tuner->best.parameters.curvature, n * n);
    if (LAPACKE_dsygv_work(LAPACK_COL_MAJOR, 1, 'V', 'U', n, vectors, n, curvature, n, shares,
                           NEW(arena, double, 3 * n), 3 * n) == 0 &&
        shares[n - 1] > SUSPECT_SHARE)
        set_move(probing, vectors + (ptrdiff_t)(n - 1) * n);
}

// Multiplies the gradients by  I - (1 - root of the share) m (G m)' / m'G m.
static void scale_gradients(const Probing *probing, double share) {
    int n = probing->fitting->place.n;
    double *mixing = memcpy(probing->fitting->mixing, probing->mixing, sizeof(double) * (size_t)n * (size_t)n);
    for (double *row = mixing; row < mixing + (ptrdiff_t)n * n; row += n)
        cblas_daxpy(n, (sqrt(share) - 1) * cblas_ddot(n, row, 1, probing->move, 1) / probing->claimed, probing->pull, 1,
                    row, 1);
}

static void go_to_side(const Probing *probing, int side) {
    Fitting *fitting = probing->fitting;
    for (int i = 0; i < fitting->place.n; i++)
        fitting->place.x[i] = probing->base[i] + side * probing->move[i];
    memcpy(fitting->noise.x, probing->levels, sizeof(double) * (size_t)fitting->noise.n);
}

// The cost of the logs alone at one side of the best, with the levels tuned there. It is infinite where the filter
// fails.
static sheave_status cost_at_side(const Probing *probing, int side, double *cost, sheave_error *error) {
    Fitting *fitting = probing->fitting;
    const Tuned *best = &fitting->tuner->best;
    sheave_error failure = {0};
    sheave_status status = SHEAVE_OK;
    go_to_side(probing, side);
    // The second recording is with the levels that the first one found.
    for (int turn = 0; status == SHEAVE_OK && turn < (side ? 2 : 1); turn++)
        if ((status = sample_record(fitting, &failure)) == SHEAVE_OK)
            status = tune_levels(fitting, false, &failure);
    *cost = status == SHEAVE_OK ? best->cost : INFINITY;
    for (int i = 0; status == SHEAVE_OK && i < fitting->place.n; i++)
        *cost -= pow(fitting->place.x[i] + best->step[i], 2);
    return status == SHEAVE_OK || status == SHEAVE_ESTIMATE_FAILED ? SHEAVE_OK
                                                                   : fail(error, status, "%s", failure.message);
}

// With the gradient along the move set to zero, the parameters cannot undo the move, but still adjust in every other
// direction.
static sheave_status measure_share(const Probing *probing, double *share, sheave_error *error) {
    double costs[3];
    scale_gradients(probing, 0);
    for (int side = -1; side <= 1; side++)
        TRY(cost_at_side(probing, side, &costs[side + 1], error));
    go_to_side(probing, 0);
    double rise = (costs[0] + costs[2]) / 2 - costs[1];
    *share = rise < (1 - HARMLESS_LOSS) * probing->claimed ? fmax(rise - COST_ERROR, 0) / probing->claimed : 1;
    return SHEAVE_OK;
}

sheave_status dispel_mirages(Fitting *fitting, sheave_error *error) {
    Probing probing = {.fitting = fitting};
    double share = 0;
    for (int turn = 0; share < 1 && turn < fitting->place.n; turn++) {
        TRY(tuner_evaluate(fitting, fitting->tuner->horizon, true, &fitting->tuner->best, error));
        TRY(arena_guard(fitting->arena, find_suspect, &probing, error));
        if (!(probing.claimed > 2 * COST_ERROR))
            break;
        TRY(measure_share(&probing, &share, error));
        scale_gradients(&probing, share);
        TRY(settle(fitting, error));
    }
    return SHEAVE_OK;
}
