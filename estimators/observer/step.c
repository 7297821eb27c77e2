// One step: a start or a prediction, then the correction. A step that fails is undone.
#include "core/numbers.h"
#include "observer/tolerances.h"

#include <string.h>

static int missing_input(const sheave_observer *observer) {
    for (int i = 0; !observer->ledger->started && i < observer->inputs; i++)
        if (observer->model->inputs[i].required && !observer->fed[i].present)
            return i;
    return -1;
}

bool sheave_observer_ready(const sheave_observer *observer) {
    return observer && missing_input(observer) < 0;
}

static sheave_status start(sheave_observer *observer, int64_t time, StartRequest request, sheave_error *error) {
    Motion *motion = observer->motion;
    for (int i = 0; i < observer->inputs; i++)
        observer->histories[i].count = observer->histories[i].count > 0;
    motion_aim(motion, observer->histories, time, 0);
    motion_hold_inputs(motion, observer->histories);
    request.readings = observer_position_readings(observer);
    if (has_tolerances(observer))
        tolerances_start(observer, request);
    TRY(assemble(observer->assembler, request, error));
    double *identity = observer->matrices[0];
    for (ptrdiff_t i = 0; i < observer->states; i++)
        row_scaled(identity + i * PADDED(observer->states), 1, motion->unit - i, PADDED(observer->states));
    observer->filter.method->set_covariance(&observer->filter, identity);
    Transition spread = motion_transition(motion);
    spread.moving = spread.states;
    observer->filter.method->transform(&observer->filter, &spread);
    if (observer->recorder)
        observer->recorder->started(observer->recorder);
    for (int i = 0; i < observer->sensors; i++)
        observer->tracks[i].trusted = false;
    observer->ledger->restarts += request.again;
    return SHEAVE_OK;
}

static double sd_after(sheave_observer *observer, int state, double duration) {
    const Shape *shape = &observer->motion->shape;
    const double *walks = observer->motion->memory + shape->rates_at + (ptrdiff_t)state * shape->stride + shape->states;
    double variance = observer->filter.method->variance(&observer->filter, &(SparseRow){1, &state, &(double){1}});
    for (int k = 0; k < shape->noises; k++)
        variance += duration * walks[k] * walks[k];
    return sqrt(variance);
}

// Sensors' zeros outlast a restart. So does what was learnt of the parameters, unless that may be what failed.
static const double *lasting_sds(sheave_observer *observer, int64_t time, unsigned restart) {
    const sheave_model *model = observer->model;
    double *sds = observer->gain, duration = seconds_between(observer->ledger->time, time);
    motion_run(observer->motion, TAPE_MOTION);
    motion_run(observer->motion, TAPE_SLOPES);
    for (int i = 0; i < observer->states; i++)
        sds[i] = NAN;
    for (int i = 0; i < observer->sensors; i++)
        if (model->sensors[i].offset >= 0)
            sds[model->sensors[i].offset] = sd_after(observer, model->sensors[i].offset, duration);
    for (int i = 0; restart == SHEAVE_EVENT_GAP && i < model->lists[SHEAVE_PARAMETERS].count; i++)
        if (model->parameters[i].state >= 0)
            sds[model->parameters[i].state] = sd_after(observer, model->parameters[i].state, duration);
    return sds;
}

// `restart` is the event that calls for one, or 0.
static sheave_status attempt_step(sheave_observer *observer, int64_t time, unsigned restart, bool from_last,
                                  sheave_error *error) {
    Ledger *ledger = observer->ledger;
    ledger->events = restart;
    memcpy(observer->modes_seen, motion_modes(observer->motion),
           sizeof(double) * (size_t)observer->motion->shape.one_sided_rows);
    observer_take_inputs(observer, time);
    if (!ledger->started || restart) {
        StartRequest request = {.again = restart};
        if (from_last) {
            request.last = (const double *)observer->undo + observer->motion->shape.state_at;
            request.last_sds = lasting_sds(observer, time, restart);
        }
        TRY(start(observer, time, request, error));
    } else {
        TRY(observer_advance(observer, time, true, error));
        motion_hold_inputs(observer->motion, observer->histories);
    }
    TRY(observer_correct(observer, time, error));
    observer_watch_lines(observer);
    ledger->first_time = ledger->started ? ledger->first_time : time;
    ledger->started = true;
    ledger->time = time;
    ledger->steps++;
    observer_watch_silence(observer);
    return SHEAVE_OK;
}

static sheave_status step_or_undo(sheave_observer *observer, int64_t time, unsigned restart, bool from_last,
                                  sheave_error *error) {
    sheave_status status = attempt_step(observer, time, restart, from_last, error);
    if (status != SHEAVE_OK)
        memento_restore(observer, observer->undo);
    return status;
}

// The last estimate is the better guess, unless it is itself what went wrong.
static sheave_status restart(sheave_observer *observer, int64_t time, unsigned event, sheave_error *error) {
    if (step_or_undo(observer, time, event, true, NULL) == SHEAVE_OK)
        return SHEAVE_OK;
    return step_or_undo(observer, time, event, false, error);
}

static sheave_status check_step(const sheave_observer *observer, int64_t time, sheave_error *error) {
    TRY(observer_check(observer, error));
    const Ledger *ledger = observer->ledger;
    if (missing_input(observer) >= 0)
        return fail(error, SHEAVE_BAD_INPUT,
                    "the input %s places part of the mechanism but has no value yet; feed it first",
                    sheave_model_name(observer->model, SHEAVE_INPUTS, missing_input(observer)));
    if (ledger->started && time < ledger->time)
        return fail(error, SHEAVE_BAD_INPUT,
                    "the time goes back from %s s to %s s; step in order of time, or keep a "
                    "filter.history",
                    number_text((double)ledger->time / 1e9).text, number_text((double)time / 1e9).text);
    return SHEAVE_OK;
}

// The event with which to start again after a failed step, or 0. A prediction that fails far from any reading shows
// only that the gap was too long.
static unsigned recovery(const sheave_observer *observer, int64_t time) {
    const Ledger *ledger = observer->ledger;
    if (!ledger->started)
        return 0;
    if (seconds_between(ledger->time, time) > model_shortest_gap(observer->model))
        return SHEAVE_EVENT_GAP;
    return observer->options.restart_on_failure ? SHEAVE_EVENT_FAILURE : 0;
}

sheave_status observer_step(sheave_observer *observer, int64_t time, sheave_error *error) {
    TRY(check_step(observer, time, error));
    const Ledger *ledger = observer->ledger;
    memento_save(observer, observer->undo);
    observer->probed = -1;
    if (ledger->started && seconds_between(ledger->time, time) > observer->model->methods.max_gap) {
        TRY(restart(observer, time, SHEAVE_EVENT_GAP, error));
    } else {
        sheave_error failure;
        sheave_status status = step_or_undo(observer, time, 0, false, &failure);
        unsigned event = status == SHEAVE_ESTIMATE_FAILED ? recovery(observer, time) : 0;
        if (status != SHEAVE_OK && !(event && restart(observer, time, event, NULL) == SHEAVE_OK))
            return fail(error, status, "%s", failure.message);
    }
    sheave_observer_discard(observer);
    observer->revision++;
    return SHEAVE_OK;
}
