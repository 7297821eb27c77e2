// Keeps estimated parameters within their min and max, and masses, lengths and the like positive.
//
// An estimate that has crossed a bound h x >= b moves to the likeliest state on it, x + P h' (b - h x) / (h P h'), so
// that what is correlated with the parameter goes back with it. P stays: a bound is no reading, and must not hold the
// parameter once the readings lead it away.
#include "linalg/covariance_kernel.h"
#include "observer/observer.h"

// A bound is overshot by this share of the move, so that rounding leaves the estimate inside.
static const double OVERSHOOT = 1e-9;

static const ProbeRow *crossed_bound(Motion *motion) {
    const Probe *bounds = &motion->model->bounds;
    motion_run(motion, TAPE_BOUNDS);
    for (int i = 0; i < bounds->count; i++)
        if (motion->memory[bounds->rows[i].value_at] < 0)
            return &bounds->rows[i];
    return NULL;
}

// Gives h P h' and leaves P h' in `way`, for the P of an estimate that stays on the bounds that are `held` already.
static double way_back(const sheave_observer *observer, const double *covariance, SparseRow row, const double *ways,
                       int held, double *way) {
    ptrdiff_t width = PADDED(observer->states);
    sparse_row_times(way, row, covariance, width);
    double whole = sparse_row_dot(row, way);
    for (ptrdiff_t k = 0; k < held; k++)
        add_scaled(way, -sparse_row_dot(row, ways + k * width), ways + k * width, width);
    double variance = sparse_row_dot(row, way);
    return variance > 1e-9 * whole ? variance : 0;
}

bool observer_keep_bounds(sheave_observer *observer, Filter *filter) {
    Motion *motion = observer->motion;
    ptrdiff_t width = PADDED(observer->states);
    double *ways = observer->matrices[0], *way = observer->gain;
    int held = 0, moves = 0;
    for (int pass = 0; pass < 4 * observer->model->bounds.count + 4; pass++) {
        const ProbeRow *bound = crossed_bound(motion);
        if (!bound)
            break;
        SparseRow row = motion_row(motion, bound);
        const double *covariance = filter->method->covariance(filter);
        double variance = way_back(observer, covariance, row, ways, held, way);
        if (variance == 0 || held == observer->states)
            variance = way_back(observer, covariance, row, ways, held = 0, way);
        if (variance == 0)
            break;
        add_scaled(motion_state(motion), -(1 + OVERSHOOT) * motion->memory[bound->value_at] / variance, way, width);
        row_scaled(ways + held++ * width, 1 / sqrt(variance), way, width);
        moves++;
    }
    return moves > 0;
}
