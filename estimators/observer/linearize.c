// Chooses the state at which a row's sensors are linearised. That is the prediction, unless one linearisation cannot
// reach the readings from there. Trial updates on a copy of the covariance then search for a better one, by
// Gauss-Newton as in the iterated filter. The real update follows from the prediction, with the derivatives found
// there.
#include "observer/start.h"
#include "observer/trial.h"

#include <string.h>

enum {
    MOST_ITERATIONS = 12
};

// A reading this many of its own sds from the prediction starts the search. One this many sds of the innovation away is
// left out of the search, if the gate or filter.robust may still refuse it.
static const double FAR = 5;

static bool is_usable(const sheave_observer *observer, int sensor) {
    const Track *track = &observer->tracks[sensor];
    return observer->fed[observer->inputs + sensor].present && !track->disabled && !track->wants_zero &&
           !track->doubted;
}

static double probed_value(const sheave_observer *observer, int sensor) {
    return observer->motion->memory[observer->model->readings.rows[sensor].value_at];
}

static bool any_far(const sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++) {
        if (!observer->model->readings.rows[i].curved || !is_usable(observer, i))
            continue;
        double miss = fed_reading(observer, i) - probed_value(observer, i);
        if (miss * miss > FAR * FAR * reading_noise(observer, i))
            return true;
    }
    return false;
}

bool trial_probe(const TrialUpdate *trial, const double *state) {
    const Probe *probe = &trial->observer->model->readings;
    row_scaled(motion_state(trial->motion), 1, state, PADDED(trial->observer->states));
    return trial->solved ? motion_probe_held(trial->motion, probe) : motion_probe(trial->motion, probe, false, true);
}

static double linear_value(const TrialUpdate *trial, int sensor, SparseRow row) {
    return probed_value(trial->observer, sensor) + sparse_row_dot(row, trial->result) -
           sparse_row_dot(row, trial->point);
}

double trial_update(const TrialUpdate *trial) {
    sheave_observer *observer = trial->observer;
    const ProbeRow *rows = observer->model->readings.rows;
    double *covariance = observer->matrices[0], cost = 0;
    memcpy(covariance, observer->filter.method->covariance(&observer->filter), square_size(observer));
    row_scaled(trial->result, 1, trial->prediction, PADDED(observer->states));
    for (int i = 0; i < observer->sensors; i++) {
        if (!is_usable(observer, i))
            continue;
        SparseRow row = motion_row(trial->motion, &rows[i]);
        double miss = fed_reading(observer, i) - linear_value(trial, i, row), noise = reading_noise(observer, i);
        double variance =
            observer->filter.kernels->variance(covariance, observer->states, &row, observer->gain) + noise;
        cost += miss * miss / variance + log(variance);
        if ((observer->model->sensors[i].gate > 0 || observer->model->methods.robust) &&
            miss * miss > FAR * FAR * variance)
            continue;
        observer->filter.kernels->update(covariance, observer->states, &row, noise, observer->gain);
        add_scaled(trial->result, miss, observer->gain, PADDED(observer->states));
    }
    for (int i = 0; i < observer->sensors; i++)
        if (is_usable(observer, i))
            trial->foretold[i] = linear_value(trial, i, motion_row(trial->motion, &rows[i]));
    return cost;
}

// Whether the readings, probed at the trial's result, are what the linearisation predicted.
static bool was_linear(const TrialUpdate *trial) {
    const sheave_observer *observer = trial->observer;
    for (int i = 0; i < observer->sensors; i++) {
        double miss = wrapped(probed_value(observer, i) - trial->foretold[i], observer->model->sensors[i].period);
        if (is_usable(observer, i) && !(miss * miss <= reading_noise(observer, i)))
            return false;
    }
    return true;
}

// Leaves the point of linearisation in `point`, and gives whether it is another than the prediction.
static bool iterate(const TrialUpdate *trial) {
    ptrdiff_t width = PADDED(trial->observer->states);
    if (!trial_probe(trial, trial->point))
        return false;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        trial_update(trial);
        if (!trial_probe(trial, trial->result))
            break;
        if (was_linear(trial))
            return iteration > 0;
        row_scaled(trial->point, 1, trial->result, width);
    }
    row_scaled(trial->point, 1, trial->prediction, width);
    return false;
}

// A stated start seldom allows for the stretch of elastic lines, and with the wrong tensions the derivatives by a mass
// are far off. So the search begins with the coordinates, and nothing else, where the readings put them.
static bool stretch_lines(const TrialUpdate *trial) {
    if (!trial_probe(trial, trial->point) || !isfinite(trial_update(trial)))
        return false;
    memcpy(trial->point, trial->result, sizeof(double) * (size_t)trial->motion->shape.coordinates);
    return true;
}

// Rigid lines keep their modes during the search: those that the readings chose, or else taut for the lines that have
// tension.
static bool search_for_point(sheave_observer *observer, bool solved, double interval) {
    Motion *motion = observer->motion;
    const Shape *shape = &observer->model->shape;
    ptrdiff_t width = PADDED(shape->states);
    double *spare = observer->search_space, *modes = observer->before;
    TrialUpdate trial = {observer, motion, solved, spare, observer->predicted, spare + width, spare + 2 * width};
    const double *tensions = motion->memory + shape->solution_at + PADDED(shape->coordinates);
    row_scaled(trial.prediction, 1, motion_state(motion), width);
    for (int i = 0; i < shape->one_sided_rows; i++) {
        modes[i] = motion_modes(motion)[i];
        motion_modes(motion)[i] = solved && !observer->relinearized && tensions[i] == 0 ? 0 : modes[i];
    }
    observer->relinearized |= shape->lines > shape->one_sided_rows && choose_elastic_lines(&trial, interval);
    observer->relinearized |= !observer->ledger->started && stretch_lines(&trial);
    observer->relinearized |= iterate(&trial);
    bool sound = trial_probe(&trial, trial.point);
    row_scaled(motion_state(motion), 1, trial.prediction, width);
    memcpy(motion_modes(motion), modes, sizeof(double) * (size_t)shape->one_sided_rows);
    return sound;
}

bool observer_linearize_readings(sheave_observer *observer, bool solved, double interval) {
    const Probe *probe = &observer->model->readings;
    if (!motion_probe(observer->motion, probe, solved, true) || (solved && !observer_question_slack(observer)))
        return false;
    row_scaled(observer->predicted, 1, motion_state(observer->motion), PADDED(observer->states));
    const Shape *shape = &observer->model->shape;
    // Assembly has met a first step's readings of positions, but not those of the forces in elastic lines.
    bool elastic = shape->lines > shape->one_sided_rows;
    bool searches = shape->curved_readings && (observer->ledger->started || elastic) && any_far(observer);
    bool sound = !searches || search_for_point(observer, solved, interval);
    if (elastic) {
        observer_note_slack_lines(observer);
        memset(observer->motion->memory + shape->bias_at, 0, sizeof(double) * (size_t)shape->lines);
    }
    return sound;
}
