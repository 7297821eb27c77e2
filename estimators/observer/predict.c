// Carries the estimate through time, and lends the model to a filter that samples it.
#include "observer/adapt.h"
#include "observer/tolerances.h"

#include <string.h>

// Passes a transition to all else that tracks the estimate's error: tolerances, adaptation and the recorder.
static void follow(sheave_observer *observer, const Transition *transition, bool of_process) {
    if (has_tolerances(observer))
        tolerances_transform(observer, transition);
    if (adapts(observer))
        gradients_transform(observer, transition, of_process);
    if (observer->recorder) {
        observer->recorder->of_process = of_process;
        observer->recorder->transformed(observer->recorder, transition);
    }
}

// For a transition whose first noise columns are the model's own noises.
static void observer_transform(sheave_observer *observer, Transition transition) {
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
    if (!motion_follow(sampled, sampling->observer->motion, sampling->duration))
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

static double uncertain_variance(const void *context, SparseRow row, bool whole) {
    const Lender *lender = context;
    return lender->filter->method->variance(lender->filter, &row) +
           (whole ? tolerance_variance(lender->observer, row) : 0);
}

Uncertainty lent_uncertainty(const Lender *lender) {
    return (Uncertainty){lender, uncertain_variance};
}

bool observer_settle(sheave_observer *observer) {
    Motion *motion = observer->motion;
    if (!motion->projects || !motion->shape.rows)
        return true;
    Lender lender = {observer, &observer->filter};
    Uncertainty uncertainty = lent_uncertainty(&lender);
    motion_clear_transition(motion);
    if (!motion_settle(motion, true, &uncertainty))
        return false;
    observer_transform(observer, motion_transition(motion));
    return true;
}

bool observer_follow_curves(sheave_observer *observer, bool large) {
    const Shape *shape = &observer->model->shape;
    Lender lender = {observer, &observer->filter};
    Uncertainty uncertainty = lent_uncertainty(&lender);
    bool carried = false;
    if (shape->lines > shape->one_sided_rows &&
        !motion_carry_stretches(observer->motion, observer->predicted, &uncertainty, &carried))
        return false;
    if (carried)
        observer_transform(observer, motion_transition(observer->motion));
    return carried || !large || observer_settle(observer);
}

// Samples cannot follow an impact, which is no smooth map, nor an implicit step, which would damp their spread away.
static bool predict_by_samples(sheave_observer *observer, const Passage *passage) {
    Motion *motion = observer->motion;
    Transition transition = motion_transition(motion);
    Sampling sampling = {{&sampling, advance_sample, sample_deviation}, observer, .duration = passage->duration};
    if (passage->apart || motion->impact ||
        !observer->filter.method->predict(&observer->filter, &transition, observer->before + motion->shape.state_at,
                                          motion_state(motion), &sampling.sampler))
        return false;
    follow(observer, &transition, true);
    return true;
}

// A large mechanism's transition is multiplied out only if something else follows it.
static void transform_by_motion(sheave_observer *observer) {
    Motion *motion = observer->motion;
    Transition transition = motion_transition(motion);
    if (motion->deferred)
        motion->sparse_kernels->propagate(motion, observer->filter.uncertainty);
    else
        observer->filter.method->transform(&observer->filter, &transition);
    if (has_tolerances(observer) || adapts(observer) || observer->recorder) {
        motion_form_transition(motion);
        follow(observer, &transition, true);
    }
}

static bool take_sub_step(sheave_observer *observer, Passage *passage, bool sampling) {
    Motion *motion = observer->motion;
    if (sampling)
        memcpy(observer->before, motion->memory, kept_size(observer));
    if (!motion_integrate(motion, passage))
        return false;
    if (passage->apart) {
        observer_transform(observer, passage->transition);
        motion_clear_transition(motion);
    }
    if (!motion_constrain(motion, passage))
        return false;
    // The samples' mean lies a little off the constraints.
    bool sampled = sampling && predict_by_samples(observer, passage);
    if (sampling && !sampled)
        note_fallback(observer->ledger);
    if (!sampled && (!passage->apart || motion->shape.rows))
        transform_by_motion(observer);
    observer->ledger->coarse_steps += passage->coarse;
    return (!sampled || observer_settle(observer)) &&
           (!observer->model->shape.lines || motion_record_peaks(motion, passage));
}

sheave_status observer_advance(sheave_observer *observer, int64_t time, bool sampling, sheave_error *error) {
    Motion *motion = observer->motion;
    Lender lender = {observer, &observer->filter};
    Passage passage = {observer->histories, time, lent_uncertainty(&lender), .linearized = true};
    passage.defers = !observer->filter.method->factored && !observer->filter.method->samples;
    motion->overconstrained = false;
    for (passage_begin(&passage, motion, seconds_between(observer->ledger->time, time)); passage.left > 0;) {
        bool taken = take_sub_step(observer, &passage, sampling && observer->sampled);
        motion->deferred = false;
        if (!taken)
            return motion_report(motion, error);
        if (passage.left > 0 || passage.crossed)
            observer_watch_lines(observer);
    }
    return SHEAVE_OK;
}
