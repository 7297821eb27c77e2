// Lets a load cell say that a line is taut. A slack line's tension has no derivatives, so no ordinary update could.
#include "observer/correction.h"
#include "observer/start.h"

#include <string.h>

// A reading this many sds off casts doubt on the lines, and a gap this many sds wide may be closed.
static const double DOUBT = 5;

// The least gain in cost (minus twice the log-likelihood) for taking slack lines as taut: odds of 1000 to 1.
static const double CLEAR_GAIN = 14;

enum {
    NO_LINE = -1,
    EVERY_LINE = -2
};

// The cost of the fed readings that depend on forces, against the last probe. Raises `worst` to their largest NIS.
static double cost_of_readings(const sheave_observer *observer, double *worst) {
    Motion *motion = observer->motion;
    double sum = 0;
    for (int i = 0; i < observer->sensors; i++) {
        const ProbeRow *probed = &observer->model->readings.rows[i];
        double reading = probed->solution_at >= 0 ? fed_reading(observer, i) : NAN;
        if (isnan(reading))
            continue;
        double variance = variance_of(observer, motion_row(motion, probed)) + reading_noise(observer, i);
        double nis = pow(reading - motion->memory[probed->value_at], 2) / variance;
        *worst = fmax(*worst, nis);
        sum += nis + log(variance);
    }
    return sum;
}

// Whether a slack line's gap may be zero, given the uncertainty. TAPE_CONSTRAINTS must have run.
static bool may_be_closed(const sheave_observer *observer, ptrdiff_t line) {
    const Motion *motion = observer->motion;
    const double *gradient = motion->memory + motion->shape.position_jacobian_at + line * PADDED(observer->states);
    double variance = variance_of(observer, (SparseRow){observer->states, motion->all_states, gradient});
    return motion->memory[motion->shape.position_error_at + line] <= DOUBT * sqrt(variance) + 1e-9;
}

// Takes the lines as they were, with the chosen ones taut too.
static void hold(const sheave_observer *observer, const double *modes, int chosen) {
    for (int i = 0; i < observer->motion->shape.one_sided_rows; i++)
        motion_modes(observer->motion)[i] =
            modes[i] != 0 || ((i == chosen || chosen == EVERY_LINE) && may_be_closed(observer, i));
}

// NO_LINE holds just those that were taut, though they would push. Gives false if no choice beats `least`.
static bool choose_lines(const sheave_observer *observer, const double *modes, double least, int *best) {
    bool found = false;
    for (int chosen = observer->motion->shape.one_sided_rows - 1; chosen >= EVERY_LINE; chosen--) {
        if (chosen >= 0 && modes[chosen] != 0)
            continue;
        hold(observer, modes, chosen);
        double worst = 0;
        double tried =
            motion_probe_held(observer->motion, &observer->model->readings) ? cost_of_readings(observer, &worst) : NAN;
        if (tried < least) {
            least = tried - 1; // another choice must be better, not just level
            *best = chosen;
            found = true;
        }
    }
    return found;
}

bool observer_question_slack(sheave_observer *observer) {
    Motion *motion = observer->motion;
    if (!motion_any_unloaded(motion))
        return true;
    double worst = 0, as_is = cost_of_readings(observer, &worst), *modes = observer->before;
    if (!(worst > DOUBT * DOUBT))
        return true;
    size_t size = sizeof(double) * (size_t)motion->shape.one_sided_rows;
    memcpy(modes, motion_modes(motion), size);
    motion_run(motion, TAPE_CONSTRAINTS);
    int best = NO_LINE;
    if (!choose_lines(observer, modes, as_is - CLEAR_GAIN, &best)) {
        memcpy(motion_modes(motion), modes, size);
        return motion_probe(motion, &observer->model->readings, true, true);
    }
    hold(observer, modes, best);
    observer->relinearized = true;
    return observer_settle(observer) && motion_probe_held(motion, &observer->model->readings);
}

static void note_line(sheave_observer *observer, double *seen, double taut) {
    if (*seen != taut)
        observer->ledger->events |= taut == 0 ? SHEAVE_EVENT_SLACK : SHEAVE_EVENT_TAUT;
    *seen = taut;
}

void observer_watch_lines(sheave_observer *observer) {
    Motion *motion = observer->motion;
    const Shape *shape = &observer->model->shape;
    for (int i = 0; i < shape->one_sided_rows; i++)
        note_line(observer, &observer->modes_seen[i], motion_modes(motion)[i]);
    if (shape->lines > shape->one_sided_rows)
        motion_run(motion, TAPE_TRACK);
    for (int i = shape->one_sided_rows; i < shape->lines; i++)
        note_line(observer, &observer->modes_seen[i], motion->memory[shape->stretched_at + i]);
}

void observer_recall_lines(sheave_observer *observer) {
    int64_t events = observer->ledger->events;
    observer_watch_lines(observer);
    observer->ledger->events = events;
}
