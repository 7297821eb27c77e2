// One run: the rows of a log through an observer.
#include "workbench/run/run.h"

#include "analysis/forerunner.h"
#include "io/stamps.h"
#include "model/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    ROWS_A_GLANCE = 32 // between reports of progress
};

static const double SECONDS_ALONE = 0.005; // a shorter run is over before a second thread would pay

static sheave_status open_run(Run *run, sheave_error *error) {
    const Plan *plan = run->plan;
    sheave_observer_options options = {sizeof options, plan->kernel, plan->options.restart};
    TRY(sheave_observer_create(plan->model, &options, &run->observer, error));
    TRY(diagnosis_create(run->observer, &run->diagnosis, error));
    if (plan->options.smooth) {
        sheave_smoother_options smoothing = {sizeof smoothing, plan->options.covariance, spare_processors(plan) + 1};
        TRY(sheave_smoother_create(run->observer, &smoothing, &run->smoother, error));
    }
    if (plan->options.state)
        TRY(state_load(run, error));
    run->live = run->output_path && is_live(run->files, run->output_path) && !plan->options.smooth;
    LogRequest reading = {.clock = plan->options.replay ? (LogClock){0} : run->clock,
                          .passes_late = model_history(plan->model) && !plan->options.smooth,
                          .wait = run->live ? live_wait : NULL,
                          .reads_ahead = spare_processors(plan) > 1, // the first is the forerunner's
                          .waiter = run};
    TRY(open_log_with(plan->task, plan->model, run->files, reading, &run->log, error));
    TRY(open_answers(run, error));
    TRY(watch_start(run, error));
    TRY(alarms_start(run, error));
    TRY(budget_open(run, error));
    report_begin_run(plan->task->report, plan->model, plan->shown_columns, run->name);
    return SHEAVE_OK;
}

void run_close(Run *run) {
    diagnosis_free(run->diagnosis);
    review_free(run->review);
    scorer_free(run->scorer);
    truth_close(&run->truth);
    log_close(run->log);
    sheave_smoother_free(run->smoother);
    sheave_observer_free(run->observer);
    arena_free(&run->arena);
}

static sheave_status step(Run *run, const Row *row, sheave_error *error) {
    sheave_status status = run->smoother ? sheave_smoother_step(run->smoother, row->time, error)
                                         : sheave_observer_step(run->observer, row->time, error);
    if (status == SHEAVE_ESTIMATE_FAILED && run->started && run->plan->options.restart) {
        sheave_observer_discard(run->observer); // not even a new start can be made of this row
        return tell_undefined(run, row, error);
    }
    if (status != SHEAVE_OK)
        return failed_step(run->observer, row, status, error);
    if (run->tally.rows++ == 0) {
        run->tally.first_time = row->time;
        if (run->tally.early > 0)
            task_warn(run->plan->task,
                      "%s:%" PRId64 ": the estimate starts here; the %" PRId64
                      " row%s before lacked an input that places "
                      "the mechanism",
                      row->file, row->line, run->tally.early, plural(run->tally.early));
    }
    report_step(run->plan->task->report, run->observer);
    diagnosis_step(run->diagnosis, row);
    status = watch_step(run, row, error);
    if (status == SHEAVE_OK)
        status = live_watch_alarms(run, row->time, error);
    run->stamps += (!run->started || row->time != run->last.time) && in_window(run, row->time);
    run->started = true;
    run->unanswered = !run->smoother;
    run->last = (Row){.time = row->time, .file = row->file, .line = row->line};
    budget_step(run);
    run->clock = log_clock(run->log);
    return status;
}

static sheave_status take_row(Run *run, const Row *row, sheave_error *error) {
    if (run->started && row->time < run->last.time) {
        run->clock = log_clock(run->log);
        return take_late_row(run, row, error);
    }
    TRY(live_note_row(run, row, error));
    if (run->unanswered && row->time != run->last.time)
        TRY(answer_last_step(run, error));
    TRY(state_save_if_due(run, error));
    TRY(feed_row(&run->plan->feed, run->observer, row, error));
    if (!run->started && !sheave_observer_ready(run->observer)) {
        run->tally.early++;
        return SHEAVE_OK;
    }
    TRY(step(run, row, error));
    if (run->live && run->unanswered)
        TRY(answer_last_step(run, error));
    return state_save_if_due(run, error);
}

static sheave_status take_rows(Run *run, Forerunner *forerunner, sheave_error *error) {
    RowSource *source = log_rows(run->log);
    int64_t last_time = run->smoother ? INT64_MAX : run->plan->options.to;
    // What has been taken from a stream exists nowhere else, so after an interrupt it is used up before the end.
    bool drains = log_is_stream(run->log);
    TRY(state_catch_up(run, error));
    for (;;) {
        Row row;
        bool more;
        forerunner_prepare(forerunner);
        TRY(source->next(source, &row, &more, error));
        if (more && row.time > last_time && !run->started && run->tally.early == 0)
            return fail(error, SHEAVE_BAD_INPUT,
                        "%s: the log starts at t = %s s, after --to %s; give a time on the log's own clock", run->name,
                        stamp_seconds(row.time).text, stamp_seconds(last_time).text);
        if (!more || row.time > last_time || (!drains && task_stopped(run->plan->task)))
            return run->live ? SHEAVE_OK
                             : check_interrupt(run->plan->task, error); // a signal is how a live stream ends
        TRY(take_row(run, &row, error));
        if (run->tally.rows % ROWS_A_GLANCE == 0 && !run->live)
            task_progress(run->plan->task, "filtering", log_progress(run->log));
    }
}

static sheave_status check_started(const Run *run, sheave_error *error) {
    if (run->started)
        return SHEAVE_OK;
    // The observer's refusal names the input that it lacks.
    return failed_at_row(&(Row){.file = run->name, .line = 1}, sheave_observer_step(run->observer, 0, error), error);
}

// Gives the results that are still owed, and saves the state. The first failure is the one that is told.
static sheave_status wind_up(Run *run, sheave_status status, sheave_error *error) {
    sheave_error later;
    sheave_status answered = SHEAVE_OK, saved = SHEAVE_OK;
    sheave_observer_discard(run->observer);
    if (run->smoother && (status == SHEAVE_OK || has_output(run) || run->plan->task->report))
        answered = answer_smoothed(run, status == SHEAVE_OK ? error : &later);
    else if (run->unanswered)
        answered = answer_last_step(run, status == SHEAVE_OK ? error : &later);
    status = status == SHEAVE_OK ? answered : status;
    if (run->tally.rows > 0 && (status != SHEAVE_OK || task_stopped(run->plan->task)))
        alarms_watch(run, run->last.time, status == SHEAVE_OK ? "the run was stopped" : "the run has failed", &later);
    if (run->plan->options.state && !(run->result && result_has_failed(run->result)))
        saved = state_save(run, status == SHEAVE_OK ? error : &later);
    if (saved != SHEAVE_OK && status != SHEAVE_OK && strcmp(later.message, error->message) != 0)
        task_warn(run->plan->task, "%s", later.message);
    return status == SHEAVE_OK ? saved : status;
}

static sheave_status estimate(Run *run, sheave_error *error) {
    Forerunner *forerunner = NULL;
    if (spare_processors(run->plan) > 0)
        forerunner = forerunner_create(run->observer, &run->plan->feed, log_rows(run->log), SECONDS_ALONE);
    sheave_status status = take_rows(run, forerunner, error);
    forerunner_free(forerunner);
    if (run->started)
        return wind_up(run, status, error);
    return status == SHEAVE_OK && !task_stopped(run->plan->task) ? check_started(run, error) : status;
}

typedef struct RunEnding {
    Run *run;
    sheave_status status;
    const sheave_error *error;
} RunEnding;

static void find(void *context) {
    const RunEnding *ending = context;
    Run *run = ending->run;
    find_failure(&run->arena, &run->findings, ending->status, ending->error);
    int64_t bad_rows = run->tally.rows > 0 ? run_bad_rows(run) : 0;
    if (bad_rows > 0)
        finding_add(&run->arena, &run->findings, "bad_rows", GRADE_CARE, NULL,
                    "%" PRId64 " row%s of %s could not be used.", bad_rows, plural(bad_rows), run->name);
    if (run->tally.rows == 0)
        return;
    budget_report(run);
    sheave_error error;
    Errors errors = {run->truth.columns, run->scorer ? scorer_scores(run->scorer) : NULL,
                     run->scorer ? run->truth.count : 0};
    insist(&run->arena, diagnosis_conclude(run->diagnosis, errors, &run->arena, &run->findings, &error), &error);
    if (ending->status == SHEAVE_ESTIMATE_FAILED || findings_suggest_mistake(&run->findings))
        finding_add(&run->arena, &run->findings, "try_check", GRADE_NOTE, NULL,
                    "`sheave check MODEL LOG` tries the usual mistakes, such as a reversed sensor or a wrong unit, and "
                    "names the part or the noise level at fault.");
}

// Makes the findings, and gives them to the page and the summary.
static sheave_status conclude(Run *run, sheave_status status, sheave_error *error) {
    Task *task = run->plan->task;
    review_finish(run->review);
    report_alarms(run);
    report_review(task->report, run->review);
    sheave_status found =
        arena_guard(&run->arena, find, &(RunEnding){run, status, error}, status == SHEAVE_OK ? error : NULL);
    report_findings(task->report, &run->findings);
    if (run->tally.rows > 0)
        report_fact(task->report, "Estimate", "%s", run->smoother ? "smoothed" : "filtered");
    Section section = put_object(put_list(summary_root(&task->summary), "runs"), NULL);
    put_text(section, "log", run->name);
    put_findings(section, &run->findings);
    if (section.json)
        summarize_run(section, run);
    return status == SHEAVE_OK ? found : status;
}

sheave_status run_log(Run *run, const Plan *plan, int index, const char *output_path, sheave_error *error) {
    const char *path = plan->task->runs.items[index].files[0].path;
    *run = (Run){.plan = plan,
                 .files = &plan->task->runs.items[index],
                 .name = strcmp(path, "-") == 0 ? "standard input" : path,
                 .output_path = output_path,
                 .truth_file = plan->truths ? &plan->truths[index] : NULL};
    double started = seconds_now();

    sheave_status status = open_run(run, error);
    if (status == SHEAVE_OK)
        status = estimate(run, error);
    else if (task_stopped(run->plan->task))
        status = check_interrupt(run->plan->task, error);
    if (status == SHEAVE_ESTIMATE_FAILED && run->started && !plan->options.restart && !run->smoother) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, " (--restart carries on past such a row)");
    }
    status = finish_result(run->result, status, error);
    run->seconds = seconds_now() - started;
    if (run->tally.rows > 0 && status == SHEAVE_OK)
        warn_of_unused_data(run);
    return conclude(run, status, error);
}
