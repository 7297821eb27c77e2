// Chooses the state at which a row's sensors are linearised. That is the prediction, unless one linearisation cannot
// reach the readings from there. Trial updates on a copy of the covariance then search for a better one, by
// Gauss-Newton as in the iterated filter. The real update follows from the prediction, with the derivatives found
// there.
#include "observer/correction.h"

#include <string.h>

enum {
    MOST_ITERATIONS = 12
};

// A reading this many of its own sds from the prediction is far. One that is this many from what even the filter allows
// does not guide the search if the filter may yet refuse it.
static const double FAR = 5;

// What taking a slack line as taut must gain in cost. That is minus twice the log-likelihood, so the odds are 20 to 1.
static const double CLEAR_GAIN = 6;

static bool is_usable(const sheave_observer *observer, int sensor) {
    const Track *track = &observer->tracks[sensor];
    return observer->fed[observer->inputs + sensor].present && !track->disabled && !track->wants_zero &&
           !track->doubted;
}

static double probed_value(const sheave_observer *observer, int sensor) {
    return observer->motion->memory[observer->model->readings.rows[sensor].value_at];
}

static double fed_reading(const sheave_observer *observer, int sensor) {
    const Sensor *own = &observer->model->sensors[sensor];
    Fed fed = observer->fed[observer->inputs + sensor];
    Track track = observer->tracks[sensor];
    track_reading(own, &track, fed, probed_value(observer, sensor));
    return track.reading;
}

static double reading_variance(const sheave_observer *observer, int sensor) {
    const Sensor *own = &observer->model->sensors[sensor];
    double sd = observer->motion->memory[own->sd_at];
    return sd * sd + own->step * own->step / 12;
}

static bool any_far(const sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++) {
        if (!observer->model->readings.rows[i].curved || !is_usable(observer, i))
            continue;
        double miss = fed_reading(observer, i) - probed_value(observer, i);
        if (miss * miss > FAR * FAR * reading_variance(observer, i))
            return true;
    }
    return false;
}

typedef struct Search {
    sheave_observer *observer;
    Motion *motion;
    bool solved;
    double *prediction, *point, *result; // states: the filter's mean, where the probe was, and the trial's end
    double *foretold;                    // [sensors]: what each should read at `result`, were it linear
} Search;

static bool probe_at(const Search *search, const double *state) {
    const Probe *probe = &search->observer->model->readings;
    row_scaled(motion_state(search->motion), 1, state, PADDED(search->observer->states));
    return search->solved ? motion_probe_held(search->motion, probe) : motion_probe(search->motion, probe, false, true);
}

static double linear_value(const Search *search, int sensor, SparseRow row) {
    return probed_value(search->observer, sensor) + sparse_row_dot(row, search->result) -
           sparse_row_dot(row, search->point);
}

// From the probe at `point`. Gives the readings' cost.
static double trial_update(const Search *search) {
    sheave_observer *observer = search->observer;
    const ProbeRow *rows = observer->model->readings.rows;
    double *covariance = observer->matrices[0], cost = 0;
    memcpy(covariance, observer->filter.method->covariance(&observer->filter), square_size(observer));
    row_scaled(search->result, 1, search->prediction, PADDED(observer->states));
    for (int i = 0; i < observer->sensors; i++) {
        if (!is_usable(observer, i))
            continue;
        SparseRow row = motion_row(search->motion, &rows[i]);
        double miss = fed_reading(observer, i) - linear_value(search, i, row), noise = reading_variance(observer, i);
        double variance =
            observer->filter.kernels->variance(covariance, observer->states, &row, observer->gain) + noise;
        cost += miss * miss / variance + log(variance);
        if (observer->model->sensors[i].gate > 0 && miss * miss > FAR * FAR * variance)
            continue;
        observer->filter.kernels->update(covariance, observer->states, &row, noise, observer->gain);
        add_scaled(search->result, miss, observer->gain, PADDED(observer->states));
    }
    for (int i = 0; i < observer->sensors; i++)
        if (is_usable(observer, i))
            search->foretold[i] = linear_value(search, i, motion_row(search->motion, &rows[i]));
    return cost;
}

// ---- Elastic lines. A slack one's tension has no derivatives, so no update could make it taut. ----

static double *biases(const Search *search) {
    return search->motion->memory + search->motion->shape.bias_at;
}

static double pull_at(const Search *search, const double *state, int line) {
    const Probe *lines = &search->observer->model->lines;
    row_scaled(motion_state(search->motion), 1, state, PADDED(search->observer->states));
    motion_run(search->motion, lines->tape);
    return search->motion->memory[lines->rows[LINE_PULL * search->motion->shape.lines + line].value_at];
}

// With the line taken as taut, which must be borne out by where the update ends.
static double cost_if_taut(const Search *search, int line) {
    biases(search)[line] = DECIDED;
    double cost = probe_at(search, search->point) ? trial_update(search) : INFINITY;
    biases(search)[line] = -DECIDED;
    return pull_at(search, search->result, line) > 0 ? cost : INFINITY;
}

// Fixes each line as slack or taut for the rest of the search. Gives whether any differs from the prediction.
static bool choose_elastic_lines(const Search *search, double cost) {
    const Shape *shape = &search->observer->model->shape;
    for (int i = shape->one_sided_rows; i < shape->lines; i++)
        biases(search)[i] = pull_at(search, search->point, i) > 0 ? DECIDED : -DECIDED;
    for (bool changed = false;; changed = true) {
        int best = -1;
        double least = cost - CLEAR_GAIN;
        for (int i = shape->one_sided_rows; i < shape->lines; i++) {
            double tried = biases(search)[i] < 0 ? cost_if_taut(search, i) : INFINITY;
            best = tried < least ? i : best;
            least = tried < least ? tried : least;
        }
        if (best < 0)
            return changed;
        biases(search)[best] = DECIDED;
        cost = least;
    }
}

// ---- Iterating ----

// Against the probe at the trial's end.
static bool was_linear(const Search *search) {
    const sheave_observer *observer = search->observer;
    for (int i = 0; i < observer->sensors; i++) {
        double miss = wrapped(probed_value(observer, i) - search->foretold[i], observer->model->sensors[i].period);
        if (is_usable(observer, i) && !(miss * miss <= reading_variance(observer, i)))
            return false;
    }
    return true;
}

// Leaves the point of linearisation in `point`, and gives whether it is another than the prediction.
static bool iterate(const Search *search) {
    ptrdiff_t width = PADDED(search->observer->states);
    if (!probe_at(search, search->point))
        return false;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        trial_update(search);
        if (!probe_at(search, search->result))
            break;
        if (was_linear(search))
            return iteration > 0;
        row_scaled(search->point, 1, search->result, width);
    }
    row_scaled(search->point, 1, search->prediction, width);
    return false;
}

// Rigid lines stay as the first probe had them: as the readings chose them, or else with those that pull held.
static bool search_for_point(sheave_observer *observer, bool solved) {
    Motion *motion = observer->motion;
    const Shape *shape = &observer->model->shape;
    ptrdiff_t width = PADDED(shape->states);
    double *spare = observer->search_space, *modes = observer->before;
    Search search = {observer, motion, solved, spare, observer->predicted, spare + width, spare + 2 * width};
    const double *tensions = motion->memory + shape->solution_at + PADDED(shape->coordinates);
    row_scaled(search.prediction, 1, motion_state(motion), width);
    for (int i = 0; i < shape->one_sided_rows; i++) {
        modes[i] = motion_modes(motion)[i];
        motion_modes(motion)[i] = solved && !observer->relinearized && tensions[i] == 0 ? 0 : modes[i];
    }
    observer->relinearized |=
        shape->lines > shape->one_sided_rows && choose_elastic_lines(&search, trial_update(&search));
    observer->relinearized |= iterate(&search);
    bool sound = probe_at(&search, search.point);
    row_scaled(motion_state(motion), 1, search.prediction, width);
    memcpy(motion_modes(motion), modes, sizeof(double) * (size_t)shape->one_sided_rows);
    memset(biases(&search), 0, sizeof(double) * (size_t)shape->lines);
    return sound;
}

bool observer_linearize_readings(sheave_observer *observer, bool solved) {
    const Probe *probe = &observer->model->readings;
    if (!motion_probe(observer->motion, probe, solved, true) || (solved && !observer_question_slack(observer)))
        return false;
    row_scaled(observer->predicted, 1, motion_state(observer->motion), PADDED(observer->states));
    return !observer->model->shape.curved_readings || !any_far(observer) || search_for_point(observer, solved);
}
