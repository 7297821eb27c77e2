// One step: a start or a prediction, then the correction. A step that fails is undone.
#include "core/numbers.h"
#include "observer/adopt.h"
#include "observer/gaps.h"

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

static void begin_step(sheave_observer *observer, int64_t time, unsigned events) {
    observer->ledger->events = events;
    observer_recall_lines(observer);
    observer_take_inputs(observer, time);
}

sheave_status observer_finish_step(sheave_observer *observer, int64_t time, sheave_error *error) {
    Ledger *ledger = observer->ledger;
    TRY(observer_correct(observer, time, error));
    observer_watch_lines(observer);
    if (!ledger->placed)
        note_heard_sensors(observer);
    if (ledger->opening > 0)
        watch_opening(observer);
    ledger->first_time = ledger->started ? ledger->first_time : time;
    ledger->started = true;
    ledger->time = time;
    ledger->steps++;
    observer_watch_silence(observer);
    return SHEAVE_OK;
}

static sheave_status go_on(sheave_observer *observer, int64_t time, bool leads, sheave_error *error) {
    Ledger *ledger = observer->ledger;
    StartKind reopening = (StartKind)ledger->reopening;
    ledger->reopening = 0;
    begin_step(observer, time, 0);
    TRY(observer_advance(observer, time, true, error));
    if (observer->motion->overconstrained && !observer_weigh_misfits(observer, seconds_between(ledger->time, time)))
        return motion_report(observer->motion, error);
    motion_hold_inputs(observer->motion, observer->histories);
    if (gap_in_readings(observer, time)) {
        widen_dead_reckoning(observer, time);
        find_missed_counts(observer, time, true);
        if (is_long_blind(observer, time) && readings_refute_prediction(observer))
            return fail(error, SHEAVE_ESTIMATE_FAILED,
                        "%s: the readings after the gap fit neither the prediction nor a new start; check their units "
                        "and zeros",
                        observer->model->name);
        allow_for_missed_counts(observer);
    }
    if (!ledger->placed && !observer_place(observer, false))
        reopening = START_PLACING;
    if (reopening && leads && is_worth_reopening(observer, reopening) && observer_reopen(observer, reopening, time))
        return SHEAVE_OK;
    if (reopening == START_PLACING)
        observer_place(observer, true);
    return observer_finish_step(observer, time, error);
}

// Undoes a step that failed. The recorder has seen part of it, and so must start again.
static sheave_status undone_if_failed(sheave_observer *observer, sheave_status status) {
    if (status != SHEAVE_OK) {
        memento_restore(observer, observer->undo);
        if (observer->recorder)
            observer->recorder->started(observer->recorder);
    }
    return status;
}

static sheave_status start(sheave_observer *observer, StartKind kind, int64_t time, unsigned events,
                           sheave_error *error) {
    begin_step(observer, time, events);
    return undone_if_failed(observer, observer_branch(observer, kind, time, error));
}

// A start with every sensor switched off for this row: counts are followed, but correct nothing.
static sheave_status start_unread(sheave_observer *observer, StartKind kind, int64_t time, unsigned event) {
    const Track *before = memento_part(observer, observer->undo, observer->tracks);
    for (int i = 0; i < observer->sensors; i++)
        observer->tracks[i].disabled = true;
    TRY(start(observer, kind, time, event, NULL));
    for (int i = 0; i < observer->sensors; i++) {
        observer->tracks[i].disabled = before[i].disabled;
        observer->tracks[i].lead = 0;
    }
    return SHEAVE_OK;
}

// If the counters' wraps cannot be believed, they get new zeros, and the travel that they lost stays in the error bars.
static sheave_status start_from_last(sheave_observer *observer, StartKind kind, int64_t time, unsigned event) {
    const Track *before = memento_part(observer, observer->undo, observer->tracks);
    TRY(start(observer, kind, time, event, NULL));
    if (!is_wound_up(observer, before))
        return SHEAVE_OK;
    undone_if_failed(observer, SHEAVE_ESTIMATE_FAILED);
    forget_wraps(observer);
    return start(observer, kind, time, event, NULL);
}

// Tries three starts in turn: from the last estimate; from the file, in case that estimate was the fault; and without
// this row's readings, in case they were.
static sheave_status restart(sheave_observer *observer, int64_t time, unsigned event, sheave_error *error) {
    StartKind kind = event == SHEAVE_EVENT_GAP ? START_AFTER_GAP : START_AFTER_FAILURE;
    bool restarted = start_from_last(observer, kind, time, event) == SHEAVE_OK ||
                     start(observer, START_AFRESH, time, event, error) == SHEAVE_OK ||
                     (observer->options.restart_on_failure && start_unread(observer, kind, time, event) == SHEAVE_OK);
    return restarted ? SHEAVE_OK : SHEAVE_ESTIMATE_FAILED;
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
    if (seconds_between(observer->ledger->time, time) > model_shortest_gap(observer->model) ||
        is_long_blind(observer, time))
        return SHEAVE_EVENT_GAP;
    return observer->options.restart_on_failure ? SHEAVE_EVENT_FAILURE : 0;
}

static sheave_status take_step(sheave_observer *observer, int64_t time, sheave_error *error) {
    const Ledger *ledger = observer->ledger;
    const Methods *methods = &observer->model->methods;
    memento_save(observer, observer->undo);
    if (!ledger->started)
        return start(observer, START_FIRST, time, 0, error);
    if (methods->still && time > ledger->time)
        return start(observer, START_POSE, time, 0, error);
    if (seconds_between(ledger->time, time) > methods->max_gap)
        return restart(observer, time, SHEAVE_EVENT_GAP, error);
    sheave_status status =
        has_rivals(observer) ? hypotheses_step(observer, time, go_on, error) : go_on(observer, time, true, error);
    if (undone_if_failed(observer, status) == SHEAVE_OK)
        return SHEAVE_OK;
    unsigned event = recovery(observer, time);
    return event ? restart(observer, time, event, NULL) : status;
}

// Only a first start can show that the file is wrong. After that it is the estimate that has failed.
sheave_status observer_step(sheave_observer *observer, int64_t time, sheave_error *error) {
    TRY(check_step(observer, time, error));
    observer->probed = -1;
    sheave_error failure;
    sheave_status status = observer->next_step ? observer_adopt_step(observer) : take_step(observer, time, &failure);
    if (status != SHEAVE_OK)
        return fail(error, observer->ledger->started ? SHEAVE_ESTIMATE_FAILED : status, "%s", failure.message);
    if (slot_count(observer) > 1)
        hypotheses_trace(observer);
    if (observer->spread_rows || has_rivals(observer) || observer->ledger->losses)
        spread_refresh(observer);
    sheave_observer_discard(observer);
    observer->revision++;
    return SHEAVE_OK;
}
