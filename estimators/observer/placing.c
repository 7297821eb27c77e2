// Makes the prior flat, in effect, for a state whose start the file leaves out.
//
// Such a state begins with an sd of 1, which a linearised filter can carry. When a sensor first reads, the part d of
// its Jacobian that no constraint and no earlier sensor has settled is a direction in which nothing is known yet. The
// estimate moves along d to meet the reading, and its error that way is replaced by a far wider one. The ordinary
// update then leaves just the reading's own error.
#include "linalg/covariance_kernel.h"
#include "observer/start.h"

// Ratios of a prior's variance to a reading's. At WIDE the prior has little effect, at FLAT none, and at EXCESSIVE the
// update would lose the covariance's digits.
static const double WIDE = 1e3, FLAT = 1e4, EXCESSIVE = 1e12;

// A reading this many sds away overrules the prior.
static const double OUTLIER_SDS = 3;

// A smaller share of a Jacobian's square than this is left over only by rounding, or by a geometry near to singular.
static const double NEW_SHARE = 1e-3;

// The directions among the open states that are settled, as orthonormal rows.
typedef struct Settled {
    sheave_observer *observer;
    double *rows, *open; // the latter is 1 for each open state
    int count;
} Settled;

// Whether a position or a rate has no trustworthy prior. After a restart no position has one, and every rate does.
static bool lacks_prior(const sheave_observer *observer, int state) {
    const sheave_model *model = observer->model;
    bool stated = model->states[state].firmness == START_STATED, restarted = observer->ledger->restarts;
    return model_is_position(model, state) ? !stated || restarted
                                           : model_is_rate(model, state) && !stated && !restarted;
}

bool is_tied(const sheave_observer *observer, int state) {
    const sheave_model *model = observer->model;
    for (int i = model->shape.one_sided_rows; observer->ledger->restarts && i < model->shape.lines; i++) {
        const ProbeRow *stretch = &model->lines.rows[LINE_STRETCH * model->shape.lines + i];
        for (int k = 0; k < stretch->count; k++)
            if (stretch->columns[k] == state)
                return model_is_position(model, state);
    }
    return false;
}

static bool go_together(const StateInfo *a, const StateInfo *b) {
    return (a->looped && b->looped) || (a->part == b->part && a->is_length && b->is_length);
}

// A stated start can be too uncertain for a nonlinear sensor. It is then assembled again, but still counts as a prior.
static bool may_open(const sheave_observer *observer, int state) {
    return lacks_prior(observer, state) || (observer->model->states[state].curved && is_near_start(observer));
}

// A wide direction need not lie along an axis. So it opens all axes of its body, or all positions in the loops.
void find_open(const sheave_observer *observer, double *open) {
    const StateInfo *states = observer->model->states;
    row_clear(open, PADDED(observer->states));
    for (int i = 0; i < observer->states; i++) {
        if (!may_open(observer, i) || !(state_variance(observer, i) > OPEN_VARIANCE))
            continue;
        for (int j = 0; j < observer->states; j++)
            if (j == i || (go_together(&states[i], &states[j]) && may_open(observer, j)))
                open[j] = 1;
    }
}

// Leaves in `gain` the part of the row that is orthogonal to the settled directions, over the open rates or the open
// positions. If there is such a part, it becomes a settled direction, and the result is true.
static bool settle_row(Settled *settled, SparseRow row, bool of_rates) {
    const sheave_observer *observer = settled->observer;
    ptrdiff_t width = PADDED(observer->states);
    double *direction = observer->gain;
    row_clear(direction, width);
    for (int k = 0; k < row.count; k++)
        if (model_is_rate(observer->model, row.columns[k]) == of_rates)
            direction[row.columns[k]] = settled->open[row.columns[k]] * row.values[k];
    double whole = row_dot(direction, direction, width);
    for (ptrdiff_t k = 0; whole > 0 && k < settled->count; k++)
        add_scaled(direction, -row_dot(direction, settled->rows + k * width, width), settled->rows + k * width, width);
    double rest = row_dot(direction, direction, width);
    if (!(rest > NEW_SHARE * whole && whole < INFINITY) || settled->count == observer->states)
        return false;
    row_scaled(settled->rows + settled->count++ * width, 1 / sqrt(rest), direction, width);
    return true;
}

static bool settle_sensor(Settled *settled, int sensor) {
    const sheave_model *model = settled->observer->model;
    const ProbeRow *row = &model->readings.rows[sensor];
    bool of_rates = model->sensors[sensor].sees_motion;
    return !(of_rates && row->solution_at >= 0) && settle_row(settled, direct_row(settled->observer, row), of_rates);
}

static Settled settled_so_far(sheave_observer *observer) {
    Motion *motion = observer->motion;
    const Shape *shape = &motion->shape;
    Settled settled = {observer, observer->matrices[1], observer->predicted, 0};
    find_open(observer, settled.open);
    motion_run(motion, TAPE_CONSTRAINTS);
    for (ptrdiff_t i = 0; i < shape->rows; i++) {
        const double *gradient = motion->memory + i * PADDED(shape->states);
        if (motion_modes(motion)[i] == 0)
            continue;
        if (i < shape->position_rows)
            settle_row(&settled, (SparseRow){shape->states, motion->all_states, gradient + shape->position_jacobian_at},
                       false);
        settle_row(&settled, (SparseRow){shape->states, motion->all_states, gradient + shape->velocity_jacobian_at},
                   true);
    }
    motion_run(motion, TAPE_SENSORS);
    for (int i = 0; i < observer->sensors; i++)
        if (was_heard(&observer->tracks[i]))
            settle_sensor(&settled, i);
    return settled;
}

// What a move in some direction would touch.
typedef struct Touched {
    bool curved, looped, tied, stated, guessed;
} Touched;

static Touched touched_by(const sheave_observer *observer, const double *direction) {
    Touched touched = {0};
    for (int i = 0; i < observer->states; i++) {
        touched.curved |= direction[i] != 0 && observer->model->states[i].curved;
        touched.tied |= direction[i] != 0 && is_tied(observer, i);
        touched.looped |= direction[i] != 0 && observer->model->states[i].looped;
        touched.guessed |= direction[i] != 0 && observer->model->states[i].firmness == START_GUESSED;
        touched.stated |= direction[i] != 0 && !lacks_prior(observer, i);
    }
    return touched;
}

void observer_widen(sheave_observer *observer, const double *direction, SparseRow row, double variance) {
    Motion *motion = observer->motion;
    ptrdiff_t states = observer->states, stride = motion->shape.stride;
    motion_clear_transition(motion);
    for (ptrdiff_t i = 0; i < states; i++) {
        for (int k = 0; k < row.count; k++)
            motion->transition[i * stride + row.columns[k]] -= direction[i] * row.values[k];
        motion->transition[i * stride + states] = direction[i] * sqrt(variance);
    }
    observer_disturb(observer, (Transition){motion->transition, observer->states, 1, (int)stride, observer->states});
}

// Widens a row along P h, so that whatever hangs from the place that it reads goes with it.
static void widen_with_ties(sheave_observer *observer, SparseRow row, double prior, double variance) {
    if (!(prior > 0))
        return;
    const double *covariance = observer->filter.method->covariance(&observer->filter);
    sparse_row_times(observer->gain, row, covariance, PADDED(observer->states));
    observer_widen(observer, observer->gain, (SparseRow){0}, variance / (prior * prior));
}

// `gain` holds the direction. Where the ordinary update would do as well, nothing changes. Gives false if the
// move is not a linear one, and is still to be made.
static bool place_reading(sheave_observer *observer, int index, double reading, bool assembled) {
    Motion *motion = observer->motion;
    const ProbeRow *probed = &observer->model->readings.rows[index];
    SparseRow row = direct_row(observer, probed);
    double *direction = observer->gain, miss = reading - motion->memory[probed->value_at];
    double noise = reading_noise(observer, index);
    double prior = observer->filter.method->variance(&observer->filter, &row);
    bool outlying = miss * miss > OUTLIER_SDS * OUTLIER_SDS * (prior + noise);
    row_scaled(direction, 1 / sparse_row_dot(row, direction), direction, PADDED(observer->states));
    Touched touched = touched_by(observer, direction);
    // A guess keeps its sd of 1, unless the reading contradicts it.
    bool narrow = prior < WIDE * noise && (!touched.guessed || outlying || observer->ledger->restarts);
    if (touched.tied) {
        if (assembled && narrow)
            widen_with_ties(observer, row, prior, FLAT * noise);
        return assembled;
    }
    if (touched.curved || touched.looped) {
        if (!assembled && (touched.curved || outlying))
            return false;
        if (narrow && !touched.stated)
            observer_widen(observer, direction, (SparseRow){0}, FLAT * noise);
    } else if (outlying || narrow || prior > EXCESSIVE * noise) {
        add_scaled(motion_state(motion), miss, direction, PADDED(observer->states));
        observer_widen(observer, direction, row, FLAT * FLAT * noise);
        motion_run(motion, TAPE_SENSORS);
    }
    return true;
}

static bool is_first_reading(const sheave_observer *observer, int sensor) {
    const Track *track = &observer->tracks[sensor];
    return observer->fed[observer->inputs + sensor].present && !track->disabled &&
           (!track->watch.readings || track->outdated);
}

void note_heard_sensors(sheave_observer *observer) {
    observer->ledger->placed = true;
    for (int i = 0; i < observer->sensors; i++) {
        Track *track = &observer->tracks[i];
        track->outdated &= !observer->fed[observer->inputs + i].present || track->disabled;
        observer->ledger->placed &= track->watch.readings && !track->outdated;
    }
}

bool observer_place(sheave_observer *observer, bool assembled) {
    bool any = false;
    for (int i = 0; i < observer->sensors; i++)
        any |= is_first_reading(observer, i);
    if (!any)
        return true;
    Settled settled = settled_so_far(observer);
    for (int i = 0; i < observer->sensors; i++) {
        double reading = is_first_reading(observer, i) ? fed_reading(observer, i) : NAN;
        if (!isnan(reading) && settle_sensor(&settled, i) && !place_reading(observer, i, reading, assembled))
            return false;
    }
    return true;
}
