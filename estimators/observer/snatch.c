// Lets the readings say that an elastic line is taut or slack when the prediction has it otherwise. A slack line's
// tension has no derivatives, so no ordinary update could make it taut; and one that reads 0 would be taken as just
// taut.
//
// A line that changed at another moment than predicted has also pulled otherwise since the last row, which the linear
// prediction does not allow for. So the impulse that it may have given is added as noise before the readings are used.
#include "observer/trial.h"

// What another choice of lines must gain in cost: the odds are 20 to 1.
static const double CLEAR_GAIN = 6;

// An estimate that misses a reading by this many of the sensor's own sds contradicts it.
static const double CONTRADICTING = 3;

// Beyond this many sds a normal tail is taken to be exponential.
static const double FAR_TAIL = 6;

static double *biases(const TrialUpdate *trial) {
    return trial->motion->memory + trial->motion->shape.bias_at;
}

static const ProbeRow *line_row(const TrialUpdate *trial, LineValue value, int line) {
    return &trial->observer->model->lines.rows[(ptrdiff_t)value * trial->motion->shape.lines + line];
}

static double line_value(const TrialUpdate *trial, LineValue value, int line) {
    return trial->motion->memory[line_row(trial, value, line)->value_at];
}

static void probe_lines(const TrialUpdate *trial, const double *state) {
    row_scaled(motion_state(trial->motion), 1, state, PADDED(trial->observer->states));
    motion_run(trial->motion, TAPE_LINES);
}

// A line's pull as the filter has it, and where the last trial left it.
typedef struct Pull {
    double mean, sd, after;
} Pull;

static Pull pull_of(const TrialUpdate *trial, int line) {
    probe_lines(trial, trial->prediction);
    SparseRow row = motion_row(trial->motion, line_row(trial, LINE_PULL, line));
    double mean = line_value(trial, LINE_PULL, line);
    return (Pull){mean, sqrt(variance_of(trial->observer, row)),
                  mean + sparse_row_dot(row, trial->result) - sparse_row_dot(row, trial->prediction)};
}

// The mean of a standard normal variable that is known to exceed z.
static double tail_mean(double z) {
    return z > FAR_TAIL ? z + 1 / z - 2 / (z * z * z) : sqrt(2 / M_PI) * exp(-z * z / 2) / erfc(z * M_SQRT1_2);
}

// Minus twice the logarithm of the chance that the pull is negative after all.
static double cost_of_slack(Pull pull) {
    double z = pull.mean / pull.sd;
    return z * z + log(2 * M_PI) + 2 * log(tail_mean(z));
}

// With one line taken the other way. Taking it as taut must be borne out by where the update ends.
static double cost_if_changed(const TrialUpdate *trial, int line) {
    biases(trial)[line] *= -1;
    double cost = trial_probe(trial, trial->point) ? trial_update(trial) : INFINITY;
    biases(trial)[line] *= -1;
    Pull pull = pull_of(trial, line);
    return biases(trial)[line] > 0 ? cost + cost_of_slack(pull) : pull.after > 0 ? cost : INFINITY;
}

static bool is_as_predicted(const TrialUpdate *trial, int line) {
    probe_lines(trial, trial->prediction);
    return (line_value(trial, LINE_PULL, line) > 0) == (biases(trial)[line] > 0);
}

// Changes one line after another, the best first. Leaves the trial of the lines as chosen.
static bool choose_lines(const TrialUpdate *trial) {
    const Shape *shape = &trial->observer->model->shape;
    probe_lines(trial, trial->prediction);
    for (int i = shape->one_sided_rows; i < shape->lines; i++)
        biases(trial)[i] = line_value(trial, LINE_PULL, i) > 0 ? DECIDED : -DECIDED;
    for (bool changed = false;; changed = true) {
        int best = -1;
        double least = (trial_probe(trial, trial->point) ? trial_update(trial) : INFINITY) - CLEAR_GAIN;
        for (int i = shape->one_sided_rows; i < shape->lines; i++) {
            Pull pull = pull_of(trial, i);
            bool worth = pull.sd > 0 && is_as_predicted(trial, i) && (pull.mean <= 0 || cost_of_slack(pull) < 1e4);
            double tried = worth ? cost_if_changed(trial, i) : INFINITY;
            best = tried < least ? i : best;
            least = tried < least ? tried : least;
        }
        if (best < 0)
            return trial_probe(trial, trial->point) && isfinite(trial_update(trial)) && changed;
        biases(trial)[best] *= -1;
    }
}

// The tension may have been wrong by `miss` for the last row's interval, or for half a bounce if that is shorter.
static void allow_for_impulse(const TrialUpdate *trial, int line, double miss, double interval) {
    sheave_observer *observer = trial->observer;
    Motion *motion = trial->motion;
    ptrdiff_t n = motion->shape.coordinates, states = observer->states, stride = PADDED(states + 2);
    double mobility;
    const double *response = motion_line_response(motion, line, &mobility);
    double time = fmin(interval, M_PI / sqrt(line_value(trial, LINE_STIFFNESS, line) * mobility)),
           impulse = miss * time / 2;
    if (!(mobility > 0))
        return;
    double *matrix = observer->matrices[0];
    for (ptrdiff_t i = 0; i < states; i++) {
        row_scaled(matrix + i * stride, 1, motion->unit - i, stride);
        if (i < 2 * n)
            matrix[i * stride + states + (i >= n)] = response[i % n] * impulse * (i < n ? time / 2 : 1);
    }
    observer_disturb(observer, (Transition){matrix, (int)states, 2, (int)stride, (int)states});
}

static void allow_for_impulses(const TrialUpdate *trial, double interval) {
    const Shape *shape = &trial->observer->model->shape;
    probe_lines(trial, trial->prediction);
    if (!motion_solve_held(trial->motion))
        return;
    for (int i = shape->one_sided_rows; i < shape->lines; i++) {
        Pull pull = pull_of(trial, i);
        double miss = (biases(trial)[i] > 0 ? fmax(pull.after, 0) : 0) - fmax(pull.mean, 0);
        if (miss != 0)
            allow_for_impulse(trial, i, miss, interval);
    }
}

bool choose_elastic_lines(const TrialUpdate *trial, double interval) {
    bool changed = choose_lines(trial);
    if (!changed && !(trial->observer->ledger->events & (SHEAVE_EVENT_SLACK | SHEAVE_EVENT_TAUT)))
        return false;
    allow_for_impulses(trial, interval);
    return choose_lines(trial);
}

// ---- After the readings ----

void observer_note_slack_lines(sheave_observer *observer) {
    Motion *motion = observer->motion;
    const Shape *shape = &observer->model->shape;
    const ProbeRow *pulls = observer->model->lines.rows + (ptrdiff_t)LINE_PULL * shape->lines;
    motion_run(motion, TAPE_LINES);
    for (int i = shape->one_sided_rows; i < shape->lines; i++)
        observer->taken_as_slack[i] = motion->memory[pulls[i].value_at] + motion->memory[shape->bias_at + i] <= 0;
}

static bool contradicts_readings(const sheave_observer *observer) {
    const Probe *probe = &observer->model->readings;
    if (!motion_probe(observer->motion, probe, probe->needs_solution, false))
        return false;
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        double miss = observer->tracks[i].reading - observer->motion->memory[probe->rows[i].value_at];
        double sd = fabs(observer->motion->memory[sensor->sd_at]) + fabs(sensor->step);
        if (probe->rows[i].curved && observer->tracks[i].outcome == SHEAVE_READING_USED &&
            fabs(wrapped(miss, sensor->period)) > CONTRADICTING * sd)
            return true;
    }
    return false;
}

// All that is known is that the pull is negative. The update is the one that gives the mean and variance of that tail.
static bool slacken(sheave_observer *observer, const ProbeRow *pull) {
    SparseRow row = motion_row(observer->motion, pull);
    double sd = sqrt(variance_of(observer, row)), z = observer->motion->memory[pull->value_at] / sd;
    double shift = tail_mean(z), gain = shift * (shift - z), variance;
    if (!(gain > 0 && gain < 1))
        return true;
    row_scaled(observer->predicted, 1, motion_state(observer->motion), PADDED(observer->states));
    observer_update(observer, &(Measurement){row, -shift * sd / gain, sd * sd * (1 - gain) / gain}, NULL, &variance);
    return observer_follow_curves(observer, true);
}

bool observer_keep_slack_lines(sheave_observer *observer) {
    Motion *motion = observer->motion;
    const Shape *shape = &observer->model->shape;
    const ProbeRow *pulls = observer->model->lines.rows + (ptrdiff_t)LINE_PULL * shape->lines;
    bool moved = true;
    for (int round = 0; moved && round < SLACKENING_ROUNDS; round++) {
        moved = false;
        for (int i = shape->one_sided_rows; i < shape->lines; i++) {
            if (!observer->taken_as_slack[i])
                continue;
            motion_run(motion, TAPE_LINES);
            if (!(motion->memory[pulls[i].value_at] > 0 && contradicts_readings(observer)))
                continue;
            if (!slacken(observer, &pulls[i]))
                return false;
            moved = true;
        }
    }
    return true;
}
