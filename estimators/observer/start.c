// Assembles the estimate from its priors. To the filter a restart is one more linear step, x' = F x + G w: F carries
// the states that are kept, with all their correlations, and G brings in the priors of the rest.
#include "observer/correction.h"
#include "observer/gaps.h"
#include "observer/tolerances.h"

#include <string.h>

enum {
    OPENING_UPDATES = 200
};

double fed_reading(const sheave_observer *observer, int sensor) {
    Fed fed = observer->fed[observer->inputs + sensor];
    Track track = observer->tracks[sensor];
    if (!fed.present || track.disabled || track.wants_zero || track.doubted)
        return NAN;
    double predicted = observer->motion->memory[observer->model->readings.rows[sensor].value_at];
    track_reading(&observer->model->sensors[sensor], &track, fed, isfinite(predicted) ? predicted : 0);
    return track.reading;
}

// The fed readings that tell of positions; NaN for the rest.
static const double *position_readings(sheave_observer *observer) {
    motion_run(observer->motion, TAPE_SENSORS);
    for (int i = 0; i < observer->sensors; i++)
        observer->first_readings[i] = observer->model->sensors[i].sees_motion ? NAN : fed_reading(observer, i);
    return observer->first_readings;
}

// For a sensor that has no reading in this row, uses its last one.
static void add_last_readings(sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++)
        if (isnan(observer->first_readings[i]) && !observer->model->sensors[i].sees_motion &&
            was_heard(&observer->tracks[i]))
            observer->first_readings[i] = observer->tracks[i].reading;
}

// Updates with those last readings, each with the motion since then added to its noise.
static void use_last_readings(sheave_observer *observer, int64_t time, const Prior *priors) {
    const sheave_model *model = observer->model;
    const double *state = motion_state(observer->motion), *memory = observer->motion->memory;
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &model->sensors[i];
        if (observer->fed[observer->inputs + i].present || sensor->sees_motion || !was_heard(&observer->tracks[i]))
            continue;
        motion_run(observer->motion, TAPE_SENSORS);
        SparseRow row = direct_row(observer, &model->readings.rows[i]);
        double age = seconds_between(observer->tracks[i].watch.last_time, time), variance;
        double noise = reading_noise(observer, i);
        bool forgotten = false;
        for (int k = 0; k < row.count; k++) {
            int rate = model->states[row.columns[k]].rate;
            forgotten |= !priors[row.columns[k]].kept;
            if (rate >= 0)
                noise += pow(age * row.values[k], 2) * (state[rate] * state[rate] + state_variance(observer, rate));
        }
        double miss = wrapped(observer->tracks[i].reading - memory[model->readings.rows[i].value_at], sensor->period);
        if (forgotten)
            observer_update(observer, &(Measurement){row, miss, noise}, NULL, &variance);
    }
}

// Adds the process noise of the elapsed time to the states that a restart keeps.
static void let_kept_walk(sheave_observer *observer, const Prior *priors, double duration) {
    Motion *motion = observer->motion;
    const Shape *shape = &motion->shape;
    motion_run(motion, TAPE_MOTION);
    motion_run(motion, TAPE_JACOBIAN);
    motion_clear_transition(motion);
    for (ptrdiff_t i = 0; i < shape->states; i++)
        for (ptrdiff_t k = shape->states; priors[i].kept && k < shape->states + shape->noises; k++)
            motion->transition[i * shape->stride + k] =
                sqrt(duration) * motion->memory[shape->rates_at + i * shape->stride + k];
    observer_disturb(observer, motion_transition(motion));
}

// Sorts the columns that assembly left into [F G].
static Transition restart_transition(sheave_observer *observer, const Prior *priors) {
    const Motion *motion = observer->motion;
    int states = observer->states, stride = 2 * PADDED(states);
    double *matrix = observer->matrices[0];
    memset(matrix, 0, 2 * square_size(observer));
    for (ptrdiff_t i = 0; i < states; i++) {
        for (ptrdiff_t k = 0; k < states; k++) {
            double change = motion->transition[i * motion->shape.stride + k];
            if (priors[k].kept)
                matrix[i * stride + k] = change / priors[k].sd;
            else
                matrix[i * stride + states + k] = change;
        }
    }
    return (Transition){matrix, states, states, stride, states};
}

sheave_status observer_start(sheave_observer *observer, StartKind kind, int64_t time, const Prior *priors,
                             sheave_error *error) {
    Motion *motion = observer->motion;
    if (!is_partial(kind)) {
        if (kind == START_AFTER_GAP || kind == START_AFRESH)
            find_missed_counts(observer, time, false);
        if (kind != START_FIRST)
            let_kept_walk(observer, priors, seconds_between(observer->ledger->time, time));
        for (int i = 0; i < observer->inputs; i++)
            observer->histories[i].count = observer->histories[i].count > 0;
        motion_aim(motion, observer->histories, time, 0);
        motion_hold_inputs(motion, observer->histories);
        for (int i = 0; i < observer->sensors; i++)
            observer->tracks[i].outdated = true;
    }
    StartRequest request = {position_readings(observer), priors, .under_way = kind > START_POSE,
                            .restarted = !is_partial(kind) || observer->ledger->restarts};
    if (kind == START_PLACING)
        add_last_readings(observer);
    if (kind == START_FIRST && has_tolerances(observer))
        tolerances_start(observer, request);
    TRY(assemble(observer->assembler, request, error));

    Transition transition = restart_transition(observer, priors);
    if (kind != START_FIRST) {
        observer_disturb(observer, transition);
    } else {
        observer->filter.method->transform(&observer->filter, &transition);
        if (observer->recorder)
            observer->recorder->started(observer->recorder);
    }
    for (int i = 0; i < observer->sensors; i++)
        observer->tracks[i].trusted = false;
    observer->ledger->restarts += kind > START_POSE && !is_partial(kind);
    observer->ledger->placed = false;
    observer->ledger->reopening = 0;
    if (kind != START_SWINGING)
        observer->ledger->opening = OPENING_UPDATES;
    if (kind == START_PLACING)
        use_last_readings(observer, time, priors);
    allow_for_missed_counts(observer);
    observer_place(observer, true);
    return SHEAVE_OK;
}
