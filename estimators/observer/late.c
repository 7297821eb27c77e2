// The host's step. One to an earlier time goes back to the memento from before that time, and takes every later step
// again. Steps are deterministic, so the estimate is then that of the sorted log, bit for bit.
#include "core/numbers.h"
#include "observer/hypotheses.h"

#include <string.h>

static int places(const sheave_observer *observer) {
    return observer->model->methods.history + 1;
}

void past_steps_allocate(sheave_observer *observer) {
    PastSteps *past = &observer->past;
    if (!observer->model->methods.history)
        return;
    past->step_size = sizeof(int64_t) + fed_size(observer) + memento_size(observer) + hypotheses_size(observer);
    past->steps = arena_allocate(&observer->arena, (size_t)places(observer), past->step_size);
    past->tracks = NEW(&observer->arena, Track, observer->sensors);
    past->pending = arena_allocate(&observer->arena, 1, fed_size(observer));
}

static int64_t *time_of(const sheave_observer *observer, int step) {
    const PastSteps *past = &observer->past;
    return (void *)(past->steps + (size_t)((past->first + step) % places(observer)) * past->step_size);
}

static void *fed_of(const sheave_observer *observer, int step) {
    return time_of(observer, step) + 1;
}

static void *memento_of(const sheave_observer *observer, int step) {
    return (char *)fed_of(observer, step) + fed_size(observer);
}

static sheave_status step_and_judge(sheave_observer *observer, int64_t time, sheave_error *error) {
    TRY(observer_step(observer, time, error));
    if (observer_alarms(observer))
        alarms_judge(observer);
    return SHEAVE_OK;
}

static void write_step(sheave_observer *observer, int step, int64_t time, const void *fed) {
    *time_of(observer, step) = time;
    memcpy(fed_of(observer, step), fed, fed_size(observer));
}

static void copy_step(sheave_observer *observer, int to, int from) {
    write_step(observer, to, *time_of(observer, from), fed_of(observer, from));
}

// Takes a kept step from the present estimate.
static sheave_status take_step(sheave_observer *observer, int step, sheave_error *error) {
    memento_save(observer, memento_of(observer, step));
    hypotheses_save(observer, (char *)memento_of(observer, step) + memento_size(observer));
    memcpy(observer->fed, fed_of(observer, step), fed_size(observer));
    return step_and_judge(observer, *time_of(observer, step), error);
}

// Gives the events of the first step that it takes, and keeps that step's tracks.
static sheave_status replay(sheave_observer *observer, int from, int count, int64_t *events, sheave_error *error) {
    memento_restore(observer, memento_of(observer, from));
    hypotheses_restore(observer, (char *)memento_of(observer, from) + memento_size(observer));
    for (int step = from; step < count; step++) {
        TRY(take_step(observer, step, error));
        if (step > from)
            continue;
        *events = observer->ledger->events;
        memcpy(observer->past.tracks, observer->tracks, sizeof(Track) * (size_t)observer->sensors);
    }
    return SHEAVE_OK;
}

// The host should see the outcomes of the late readings, not of the last step taken again. No later step depends on
// these fields.
static void show_late_outcomes(sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++) {
        const Track *late = &observer->past.tracks[i];
        Track *track = &observer->tracks[i];
        track->outcome = late->outcome;
        if (late->outcome == SHEAVE_READING_NONE)
            continue;
        track->innovation = late->innovation;
        track->innovation_variance = late->innovation_variance;
        track->discount = late->discount;
    }
}

// The late step goes after any others of its time. Gives -1 if the steps since then are not all kept.
static int place_for(const sheave_observer *observer, int64_t time) {
    int place = observer->past.count;
    while (place > 0 && *time_of(observer, place - 1) > time)
        place--;
    bool reached = place > 0 || (observer->past.count && (!observer->past.started || observer->past.since <= time));
    return reached ? place : -1;
}

// If the late step or one after it fails, the steps that were there before are taken again without it.
static sheave_status insert_step(sheave_observer *observer, int place, int64_t time, sheave_error *error) {
    int count = observer->past.count;
    int64_t events_before = observer->ledger->events, events = 0;
    memcpy(observer->past.pending, observer->fed, fed_size(observer));
    for (int step = count; step > place; step--)
        copy_step(observer, step, step - 1);
    write_step(observer, place, time, observer->past.pending);
    sheave_status status = replay(observer, place, count + 1, &events, error);
    if (status == SHEAVE_OK) {
        show_late_outcomes(observer);
    } else {
        for (int step = place; step < count; step++)
            copy_step(observer, step, step + 1);
        replay(observer, place, count, &events, NULL);
        memcpy(observer->fed, observer->past.pending, fed_size(observer));
    }
    observer->ledger->events = status == SHEAVE_OK ? events | SHEAVE_EVENT_LATE : events_before;
    observer->breaks += status == SHEAVE_OK;
    return status;
}

static sheave_status step_late(sheave_observer *observer, int64_t time, sheave_error *error) {
    int place = place_for(observer, time);
    if (place >= 0)
        return insert_step(observer, place, time, error);
    return fail(error, SHEAVE_BAD_INPUT,
                "t = %s s is too late, as the history goes back only to %s s; lengthen filter.history, which is %d",
                number_text((double)time / 1e9).text, number_text((double)observer->past.since / 1e9).text,
                observer->model->methods.history);
}

static sheave_status step_and_keep(sheave_observer *observer, int64_t time, bool late, sheave_error *error) {
    PastSteps *past = &observer->past;
    if (past->revision != observer->revision) {
        past->count = 0;
        past->started = observer->ledger->started;
        past->since = observer->ledger->time;
    }
    if (!late)
        write_step(observer, past->count, time, observer->fed);
    sheave_status status = late ? step_late(observer, time, error) : take_step(observer, past->count, error);
    past->revision = observer->revision;
    if (status == SHEAVE_OK && ++past->count == places(observer)) {
        past->started = true;
        past->since = *time_of(observer, 0);
        past->first = (past->first + 1) % places(observer);
        past->count--;
    }
    return status;
}

static sheave_status step_and_announce(sheave_observer *observer, int64_t time, bool keep, sheave_error *error) {
    int64_t last_time = observer->ledger->time;
    bool late = observer->ledger->started && time < last_time;
    sheave_status status = keep ? step_and_keep(observer, time, late, error) : step_and_judge(observer, time, error);
    if (observer_alarms(observer)) {
        if (status == SHEAVE_OK || !late) // a late row that is refused leaves a sound estimate
            observer->failed = status != SHEAVE_OK || (late && observer->failed);
        alarms_announce(observer, last_time);
    }
    return status;
}

sheave_status observer_step_in_order(sheave_observer *observer, int64_t time, sheave_error *error) {
    return step_and_announce(observer, time, false, error);
}

sheave_status sheave_observer_step(sheave_observer *observer, int64_t time, sheave_error *error) {
    TRY(observer_check(observer, error));
    return step_and_announce(observer, time, observer->model->methods.history > 0, error);
}
