// A live run's stalls, late rows and acknowledgements.
#include "workbench/run/run.h"

#include "io/stamps.h"
#include "model/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// Unless --stall says, a stream has stalled after so many of its usual steps, and no sooner than so many seconds.
static const double STALLED_STEPS = 10, LEAST_STALL = 1;

static const char STALLED[] = "the stream has stalled";

enum {
    MOST_WARNINGS = 3,
    SPARE_LATE_ROWS = 100 // in a row, beyond the history's length
};

static double stall_limit(const Run *run) {
    if (run->plan->options.stall > 0)
        return 1e-9 * (double)run->plan->options.stall;
    return fmax(LEAST_STALL, STALLED_STEPS * 1e-9 * (double)diagnosis_usual_step(run->diagnosis));
}

static sheave_status tell_wait(Run *run, const char *event, int64_t time, double waited, sheave_error *error) {
    char message[200];
    snprintf(message, sizeof message, run->stalled ? "no new row has come for %s" : "rows come again after %s",
             amount_text(waited, "s").text);
    return tell_event(
        run, &(Event){time, event, .message = message, .numbers = (const EventNumber[]){{"waited", waited}, {0}}}, "",
        error);
}

static sheave_status take_acknowledgement(Run *run, sheave_error *error) {
    volatile sig_atomic_t *asked = run->plan->options.acknowledge;
    if (!asked || !*asked || !run->started || !run->log)
        return SHEAVE_OK;
    *asked = 0;
    for (int i = 0; i < run->alarms.count; i++)
        TRY(sheave_observer_acknowledge(run->observer, i, error));
    TRY(alarms_watch(run, run->last.time, run->stalled ? STALLED : NULL, error));
    return run->plan->options.state ? state_save(run, error) : SHEAVE_OK;
}

sheave_status live_wait(void *context, sheave_error *error) {
    Run *run = context;
    if (!run->waiting_since)
        run->waiting_since = seconds_now();
    TRY(take_acknowledgement(run, error));
    double waited = seconds_now() - run->waiting_since;
    if (run->stalled || waited < stall_limit(run))
        return SHEAVE_OK;
    run->stalled = true;
    TRY(tell_wait(run, "stalled", run->last.time, waited, error));
    if (!run->tally.rows)
        return SHEAVE_OK;
    run->tally.stalls++;
    TRY(alarms_watch(run, run->last.time, STALLED, error));
    return run->plan->options.state ? state_save(run, error) : SHEAVE_OK;
}

// Only a row that moves the time on shows that the stream is alive.
sheave_status live_note_row(Run *run, const Row *row, sheave_error *error) {
    if (run->tally.rows > 0 && row->time <= run->last.time)
        return SHEAVE_OK;
    bool stalled = run->stalled;
    double since = run->waiting_since;
    run->stalled = false;
    run->waiting_since = 0;
    run->late_in_a_row = 0;
    return stalled ? tell_wait(run, "resumed", row->time, seconds_now() - since, error) : SHEAVE_OK;
}

sheave_status live_watch_alarms(Run *run, int64_t time, sheave_error *error) {
    return alarms_watch(run, time, run->stalled ? STALLED : NULL, error);
}

static sheave_status drop_late_row(Run *run, const Row *row, const char *why, sheave_error *error) {
    sheave_observer_discard(run->observer);
    char message[sizeof error->message + 40];
    snprintf(message, sizeof message, "%s (the row is left out)", why);
    if (++run->tally.too_late <= MOST_WARNINGS)
        task_warn(run->plan->task, "%s:%" PRId64 ": %s", row->file, row->line, message);
    return run->keeps_events ? tell_event(run, &(Event){run->last.time, "too_late", .message = message}, "", error)
                             : SHEAVE_OK;
}

// The estimate stays at the latest time, whose answer is then given again.
sheave_status take_late_row(Run *run, const Row *row, sheave_error *error) {
    if (++run->late_in_a_row > model_history(run->plan->model) + SPARE_LATE_ROWS)
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s:%" PRId64
                    ": %d rows in a row are earlier than t = %s s; a stamp has leapt ahead or the clock has "
                    "started afresh, so mend the log, or remove the state",
                    row->file, row->line, run->late_in_a_row, stamp_seconds(run->last.time).text);
    TRY(feed_row(&run->plan->feed, run->observer, row, error));
    sheave_error refusal;
    if (sheave_observer_step(run->observer, row->time, &refusal) != SHEAVE_OK)
        return drop_late_row(run, row, refusal.message, error);
    run->tally.late++;
    run->unanswered = true;
    report_step(run->plan->task->report, run->observer);
    diagnosis_late_step(run->diagnosis);
    TRY(watch_late_step(run, row, error));
    TRY(live_watch_alarms(run, run->last.time, error));
    return run->live ? answer_last_step(run, error) : SHEAVE_OK;
}
