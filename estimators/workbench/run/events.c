// What happens along a run. Gaps and restarts are always warned of. The other events are looked for only where they
// have somewhere to go: into JSON Lines, or to the task's notices beside a live stream of CSV.
#include "workbench/run/run.h"

#include "io/stamps.h"
#include "model/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_WARNINGS = 3 // of one kind, unless the run is live; the summary counts them all
};

static bool tells_events(const Run *run) {
    return run->keeps_events || run->live;
}

sheave_status tell_event(Run *run, const Event *event, const char *label, sheave_error *error) {
    const Task *task = run->plan->task;
    if (run->keeps_events)
        return result_event(run->result, event, error);
    if (!task->notify || !run->live)
        return SHEAVE_OK;
    char stamped[1000];
    snprintf(stamped, sizeof stamped, "t = %s: %s%s%s", stamp_seconds(event->time).text, label, *label ? ": " : "",
             event->message);
    task->notify(task->context, NOTICE_EVENT, stamped);
    return SHEAVE_OK;
}

static sheave_status tell(Run *run, const Row *row, const char *event, const char *name, const char *what,
                          sheave_error *error) {
    if (!row || !in_window(run, row->time))
        return SHEAVE_OK;
    char message[200];
    snprintf(message, sizeof message, "%s %s", name, what);
    return tell_event(run, &(Event){row->time, event, name, .message = message}, "", error);
}

// The next three report what has changed since the last report. With a NULL row they only note the present state.
static sheave_status watch_lines(Run *run, const Row *row, sheave_error *error) {
    for (int i = 0; i < run->watch.line_count; i++) {
        struct WatchedLine *line = &run->watch.lines[i];
        double taut;
        TRY(sheave_observer_quantity(run->observer, line->quantity, &taut, NULL, error));
        if (line->slack == (taut < 0.5))
            continue;
        line->slack = taut < 0.5;
        TRY(tell(run, row, line->slack ? "slack" : "taut", line->name, line->slack ? "went slack" : "is taut", error));
    }
    return SHEAVE_OK;
}

static sheave_status watch_silence(Run *run, const Row *row, bool *told, bool silent, const char *name,
                                   sheave_error *error) {
    if (*told == silent)
        return SHEAVE_OK;
    *told = silent;
    return tell(run, row, silent ? "silent" : "heard", name, silent ? "fell silent" : "is heard again", error);
}

static sheave_status watch_sensor(Run *run, const Row *row, int sensor, unsigned events, sheave_error *error) {
    const char *name = sheave_model_name(run->plan->model, SHEAVE_SENSORS, sensor);
    sheave_sensor_health health = {.size = sizeof health};
    TRY(sheave_observer_sensor_health(run->observer, sensor, &health, error));
    if (health.outcome == SHEAVE_READING_REJECTED)
        TRY(tell(run, row, "rejection", name, "gave a reading that was rejected", error));
    if (health.outcome == SHEAVE_READING_ZEROED && (events & SHEAVE_EVENT_RESET))
        TRY(tell(run, row, "reset", name, "has reset, and takes a new zero", error));
    bool inconsistent = diagnosis_disagrees_now(run->diagnosis, sensor);
    if (run->watch.inconsistent[sensor] != inconsistent)
        TRY(tell(run, row, inconsistent ? "inconsistent" : "consistent", name,
                 inconsistent ? "disagrees with the model" : "agrees with the model again", error));
    run->watch.inconsistent[sensor] = inconsistent;
    return watch_silence(run, row, &run->watch.silent[run->plan->feed.inputs + sensor], health.silent, name, error);
}

static sheave_status watch_parts(Run *run, const Row *row, unsigned events, sheave_error *error) {
    const Plan *plan = run->plan;
    if (events & (SHEAVE_EVENT_SLACK | SHEAVE_EVENT_TAUT | SHEAVE_EVENT_GAP | SHEAVE_EVENT_FAILURE) || !run->started ||
        !row)
        TRY(watch_lines(run, row, error));
    for (int i = 0; i < plan->feed.inputs; i++) {
        sheave_input_health health = {.size = sizeof health};
        TRY(sheave_observer_input_health(run->observer, i, &health, error));
        TRY(watch_silence(run, row, &run->watch.silent[i], health.silent,
                          sheave_model_name(plan->model, SHEAVE_INPUTS, i), error));
    }
    for (int i = 0; i < plan->feed.sensors; i++)
        TRY(watch_sensor(run, row, i, events, error));
    return SHEAVE_OK;
}

sheave_status watch_start(Run *run, sheave_error *error) {
    const Plan *plan = run->plan;
    KnownTroubles *watch = &run->watch;
    int quantities = sheave_model_count(plan->model, SHEAVE_QUANTITIES);
    if (!tells_events(run))
        return SHEAVE_OK;
    watch->lines = NEW(&run->arena, struct WatchedLine, quantities);
    watch->silent = NEW(&run->arena, bool, plan->feed.inputs + plan->feed.sensors);
    watch->inconsistent = NEW(&run->arena, bool, plan->feed.sensors);
    if (!watch->lines || !watch->silent || !watch->inconsistent)
        return out_of_memory(error);
    for (int i = 0; i < quantities; i++) {
        if (sheave_model_kind(plan->model, SHEAVE_QUANTITIES, i) != SHEAVE_KIND_TAUT)
            continue;
        const char *name = sheave_model_part(plan->model, SHEAVE_QUANTITIES, i);
        watch->lines[watch->line_count++] = (struct WatchedLine){.name = name, .quantity = i};
    }
    return run->started ? watch_parts(run, NULL, 0, error) : SHEAVE_OK;
}

static sheave_status tell_upset(Run *run, const Row *row, const char *event, int64_t *count, const char *message,
                                sheave_error *error) {
    if (++*count <= MOST_WARNINGS || run->live)
        task_warn(run->plan->task, "%s:%" PRId64 ": %s", row->file, row->line, message);
    return run->keeps_events && in_window(run, row->time)
               ? result_event(run->result, &(Event){row->time, event, .message = message}, error)
               : SHEAVE_OK;
}

static sheave_status tell_gap(Run *run, const Row *row, bool restarted, sheave_error *error) {
    char message[200];
    snprintf(message, sizeof message, "a gap of %s ends here; %s",
             amount_text(1e-9 * ((double)row->time - (double)run->last.time), "s").text,
             restarted ? "it is too long to cross, so the estimate starts again" : "it was crossed on the model alone");
    return restarted ? tell_upset(run, row, "restart", &run->tally.gap_restarts, message, error)
                     : tell_upset(run, row, "gap", &run->tally.gaps, message, error);
}

sheave_status tell_undefined(Run *run, const Row *row, sheave_error *error) {
    char message[sizeof error->message + 40];
    snprintf(message, sizeof message, "%s (the row is left out)", error->message);
    return tell_upset(run, row, "undefined", &run->tally.undefined, message, error);
}

static sheave_status tell_findings(Run *run, const Row *row, sheave_error *error) {
    const Findings *news;
    if (!in_window(run, row->time))
        return SHEAVE_OK;
    TRY(diagnosis_news(run->diagnosis, &news, error));
    FOR_EACH (finding, *news) {
        const char *name = finding->subjects.count ? finding->subjects.items[0] : NULL;
        const char *const more[] = {"kind", finding->kind, "grade", grade_name(finding->grade), NULL};
        TRY(tell_event(run, &(Event){row->time, "finding", name, finding->text, .texts = more},
                       grade_name(finding->grade), error));
    }
    return SHEAVE_OK;
}

sheave_status watch_step(Run *run, const Row *row, sheave_error *error) {
    uint64_t interval = run->started ? (uint64_t)row->time - (uint64_t)run->last.time : 0;
    // A short step is no cause for a restart, so most need no look at the health.
    sheave_health health = {.size = sizeof health};
    if ((double)interval / 1e9 > model_shortest_gap(run->plan->model) || run->plan->options.restart ||
        tells_events(run))
        TRY(sheave_observer_health(run->observer, &health, error));

    bool restarted = health.events & SHEAVE_EVENT_GAP;
    if (diagnosis_crossed_gap(run->diagnosis))
        TRY(tell_gap(run, row, restarted, error));
    if (health.events & SHEAVE_EVENT_FAILURE)
        TRY(tell_upset(run, row, "restart", &run->tally.failure_restarts, "the estimate failed, and starts again",
                       error));
    if (!tells_events(run))
        return SHEAVE_OK;
    TRY(watch_parts(run, row, health.events, error));
    return tell_findings(run, row, error);
}

// The steps that were taken again may have left any line slack or taut.
sheave_status watch_late_step(Run *run, const Row *row, sheave_error *error) {
    sheave_health health = {.size = sizeof health};
    if (!tells_events(run))
        return SHEAVE_OK;
    TRY(sheave_observer_health(run->observer, &health, error));
    return watch_parts(run, row, health.events | SHEAVE_EVENT_SLACK, error);
}
