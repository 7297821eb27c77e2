// Redundant constraints that disagree are a reading in their own right: they say that their misfit should be 0. The
// update shares it among whatever is uncertain, and its size is evidence against the model.
#include "observer/correction.h"
#include "observer/tolerances.h"

// The least sd of a misfit, in metres and in metres a second. It keeps rounding errors from counting as readings.
static const double EXACT_POSITION = 1e-6, EXACT_RATE = 1e-4;

// Beyond this many sds a misfit's cost grows only as a logarithm, as a reading's does.
static const double TAIL = 5;

static void count_misfit(sheave_observer *observer, int index, double misfit, double variance) {
    Ledger *ledger = observer->ledger;
    double square = misfit * misfit / variance;
    double cost = square > TAIL * TAIL ? TAIL * TAIL * (1 + log(square / (TAIL * TAIL))) : square;
    ledger->misfits++;
    ledger->misfit_squares += square;
    ledger->misfit_log_likelihood -= (cost + log(2 * M_PI * variance)) / 2;
    if (square > ledger->worst_misfit) {
        ledger->worst_misfit = square;
        ledger->misfit_row = motion_misfit_row(observer->motion, index);
    }
}

// All are linearised at one state, as a row's readings are. Raises `widest` to the largest innovation variance.
static bool weigh_misfits(sheave_observer *observer, bool on_rates, double noise, double *widest) {
    Motion *motion = observer->motion;
    int count = motion_find_misfits(motion, on_rates);
    row_scaled(observer->predicted, 1, motion_state(motion), PADDED(observer->states));
    for (int i = 0; i < count; i++) {
        double misfit, variance;
        SparseRow row = motion_misfit(motion, i, on_rates, &misfit);
        if (!(variance_of(observer, row) > 0))
            continue;
        misfit += sparse_row_dot(row, motion_state(motion)) - sparse_row_dot(row, observer->predicted);
        double widening = tolerance_variance(observer, row);
        if (!observer_update(observer, &(Measurement){row, -misfit, noise}, NULL, &variance))
            return motion_fail(motion, FAULT_CONSTRAINT, motion_misfit_row(motion, i));
        *widest = fmax(*widest, variance);
        if (!on_rates)
            count_misfit(observer, i, misfit, variance + widening);
    }
    return true;
}

// One sub-step's noise moves a position and its rate in fixed proportion, so the filter would take the misfit in
// position to determine the misfit in rate. With true white noise a quarter of the rate's variance is left, which is
// added here as noise.
bool observer_weigh_misfits(sheave_observer *observer, double interval) {
    int line = motion_nearly_parallel_line(observer->motion);
    if (line >= 0) {
        observer->ledger->parallel_steps++;
        observer->ledger->parallel_row = line;
    }
    double widest = 0;
    return !observer->model->shape.uncertain_rows ||
           (weigh_misfits(observer, false, EXACT_POSITION * EXACT_POSITION, &widest) &&
            weigh_misfits(observer, true, EXACT_RATE * EXACT_RATE + widest / (interval * interval), &widest));
}
