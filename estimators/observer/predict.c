// Carries the estimate through time, and lends the model to a filter that samples it.
#include "observer/adapt.h"
#include "observer/tolerances.h"

#include <string.h>

// All that follows the estimate's error, beside the filter.
static void follow(sheave_observer *observer, const Transition *transition, bool of_process) {
    if (has_tolerances(observer))
        tolerances_transform(observer, transition);
    if (adapts(observer))
        gradients_transform(observer, transition, of_process);
    if (observer->recorder)
        observer->recorder->transformed(observer->recorder, transition);
}

void observer_transform(sheave_observer *observer, Transition transition) {
    observer->filter.method->transform(&observer->filter, &transition);
    follow(observer, &transition, true);
}

void observer_disturb(sheave_observer *observer, Transition transition) {
    observer->filter.method->transform(&observer->filter, &transition);
    follow(observer, &transition, false);
}

// What some sensors should read depends on what they have read: on a quaternion's sign, or on the first fix.
static void recall_readings(sheave_observer *observer) {
    double *recalls = observer->motion->memory + observer->motion->shape.turn_at;
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        Fed fed = observer->fed[observer->inputs + i];
        if (fed.present && sensor->recall >= 0 &&
            (!sensor->recalls_first || recalls[sensor->recall] == NOTHING_RECALLED))
            recalls[sensor->recall] = fed.value;
    }
}

void observer_take_inputs(sheave_observer *observer, int64_t time) {
    if (observer->model->recalls)
        recall_readings(observer);
    for (int i = 0; i < observer->inputs; i++) {
        if (observer->fed[i].present) {
            history_add(&observer->histories[i], time, observer->fed[i].value);
            watch_reading(&observer->input_watches[i], time);
        }
    }
}

// Samples share the mean's parameters, inputs, modes and ranks.
static Motion *prepare_sample(const sheave_observer *observer, const double *turns, const double *state) {
    Motion *sampled = observer->sampled;
    const Motion *mean = observer->motion;
    const Shape *shape = &mean->shape;
    size_t parameters = sizeof(double) * (size_t)(shape->kept - shape->parameter_at);
    bool changed = memcmp(sampled->memory + shape->parameter_at, mean->memory + shape->parameter_at, parameters) != 0;
    memcpy(sampled->memory, mean->memory, sizeof(double) * (size_t)shape->kept);
    if (changed)
        motion_refresh(sampled);
    memcpy(sampled->memory + shape->turn_at, turns + shape->turn_at, sizeof(double) * (size_t)shape->turns);
    memcpy(motion_state(sampled), state, sizeof(double) * (size_t)shape->states);
    memcpy(sampled->path, mean->path, 2 * sizeof(double) * (size_t)PADDED(shape->inputs));
    memcpy(sampled->ranks, mean->ranks, sizeof mean->ranks);
    sampled->time = mean->time;
    return sampled;
}

static bool advance_sample(void *context, double *state) {
    const Sampling *sampling = context;
    Motion *sampled = prepare_sample(sampling->observer, sampling->observer->before, state);
    if (!sampled->kernels->advance(sampled, sampling->duration, false))
        return false;
    memcpy(state, motion_state(sampled), sizeof(double) * (size_t)sampled->shape.states);
    return true;
}

static bool sample_deviation(void *context, const double *state, double *deviation) {
    const Sampling *sampling = context;
    const sheave_model *model = sampling->observer->model;
    const ProbeRow *row = &model->readings.rows[sampling->sensor];
    Motion *sampled = prepare_sample(sampling->observer, sampling->observer->motion->memory, state);
    if (!motion_probe(sampled, &model->readings, row->solution_at >= 0, false))
        return false;
    *deviation = wrapped(sampled->memory[row->value_at] - sampling->centre, model->sensors[sampling->sensor].period);
    return isfinite(*deviation);
}

bool sampling_for_sensor(Sampling *sampling, sheave_observer *observer, int sensor) {
    *sampling = (Sampling){{sampling, advance_sample, sample_deviation}, observer, .sensor = sensor};
    double centre = 0;
    bool sound = sample_deviation(sampling, motion_state(observer->motion), &centre);
    sampling->centre = centre;
    return sound;
}

// The samples' mean lies a little off the constraints. An impact is no smooth map, and is linearised.
static bool sampled_sub_step(sheave_observer *observer, double duration) {
    Motion *motion = observer->motion;
    memcpy(observer->before, motion->memory, sizeof(double) * (size_t)motion->shape.kept);
    if (!motion->kernels->advance(motion, duration, true))
        return false;
    Transition transition = motion_transition(motion);
    Sampling sampling = {{&sampling, advance_sample, sample_deviation}, observer, .duration = duration};
    if (motion->impact ||
        !observer->filter.method->predict(&observer->filter, &transition, observer->before + motion->shape.state_at,
                                          motion_state(motion), &sampling.sampler)) {
        observer_transform(observer, transition);
        return true;
    }
    follow(observer, &transition, true);
    return observer_settle(observer);
}

bool observer_settle(sheave_observer *observer) {
    Motion *motion = observer->motion;
    if (!motion->projects || !motion->shape.rows)
        return true;
    motion_clear_transition(motion);
    if (!motion->kernels->settle(motion, true))
        return false;
    observer_transform(observer, motion_transition(motion));
    return true;
}

static bool linear_sub_step(sheave_observer *observer, double duration) {
    if (!observer->motion->kernels->advance(observer->motion, duration, true))
        return false;
    observer_transform(observer, motion_transition(observer->motion));
    return true;
}

sheave_status observer_advance(sheave_observer *observer, int64_t time, bool sampling, sheave_error *error) {
    Motion *motion = observer->motion;
    double duration = seconds_between(observer->ledger->time, time);
    int64_t count = motion_sub_steps(motion, duration);
    if (!count)
        motion_aim(motion, observer->histories, time, 0);
    for (int64_t left = count - 1; left >= 0; left--) {
        double step = duration / (double)count;
        motion_aim(motion, observer->histories, time, step * (double)left);
        if (!(sampling && observer->sampled ? sampled_sub_step : linear_sub_step)(observer, step))
            return motion_report(motion, error);
        if (left)
            observer_watch_lines(observer);
    }
    return SHEAVE_OK;
}
