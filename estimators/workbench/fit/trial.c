#include "workbench/fit/trial.h"

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/feed.h"
#include "report/rig.h"

enum {
    MOST_DIAGNOSED = 4 // logs that the verdict rests on; the page runs them all
};

typedef struct TrialRun {
    const Workbench *workbench;
    Findings *findings; // that gathers the doubts of all runs; or NULL, if each goes to the page with its own
    sheave_model *model;
    int plotted; // of its columns
    Feed feed;
    sheave_observer *observer;
    Diagnosis *diagnosis;
    Review *review; // for the page
    double *values; // [2][columns]
    const char *log;
    Findings found; // in this run
} TrialRun;

static sheave_status take_row(const TrialRun *run, const Row *row, sheave_error *error) {
    bool stepped;
    TRY(feed_and_step(&run->feed, run->observer, row, &stepped, error));
    if (stepped)
        diagnosis_step(run->diagnosis, row);
    if (!stepped || run->findings)
        return SHEAVE_OK;
    double *sds = run->values + sheave_model_count(run->model, SHEAVE_COLUMNS);
    report_step(run->workbench->task->report, run->observer);
    TRY(sheave_observer_read(run->observer, run->values, sds, error));
    review_add(run->review, row->time, run->values, sds);
    report_pose(run->workbench->task->report, row->time, run->observer);
    report_result(run->workbench->task->report, row->time, run->values, sds, NULL);
    return SHEAVE_OK;
}

static sheave_status take_rows(const TrialRun *run, RowSource *log, sheave_error *error) {
    TRY(log->rewind(log, error));
    for (;;) {
        Row row;
        bool more;
        TRY(log->next(log, &row, &more, error));
        TRY(check_interrupt(run->workbench->task, error));
        if (!more)
            return SHEAVE_OK;
        TRY(take_row(run, &row, error));
    }
}

static void adopt_findings(void *context) {
    const TrialRun *run = context;
    FOR_EACH (finding, run->found)
        if (finding->grade >= GRADE_CARE && !findings_find(run->findings, finding->kind))
            finding_add(run->workbench->task->arena, run->findings, finding->kind, finding->grade, &finding->subjects,
                        "With the fitted model, on %s: %s", run->log, finding->text);
}

static void note_failure(void *context) {
    TrialRun *run = context;
    finding_add(run->workbench->task->arena, &run->found, "failed", GRADE_UNRELIABLE, NULL,
                "The estimate failed; `sheave run` tells where.");
}

static sheave_status diagnose_log(TrialRun *run, RowSource *log, sheave_error *error) {
    Arena *arena = run->workbench->task->arena;
    run->found = (Findings){0};
    run->log = log->name;
    TRY(diagnosis_create(run->observer, &run->diagnosis, error));
    sheave_error failure = {0};
    sheave_status status = take_rows(run, log, &failure);
    if (status == SHEAVE_OK)
        status = diagnosis_conclude(run->diagnosis, (Errors){0}, arena, &run->found, &failure);
    else if (status == SHEAVE_ESTIMATE_FAILED)
        status = arena_guard(arena, note_failure, run, &failure);
    diagnosis_free(run->diagnosis);
    return status == SHEAVE_OK ? SHEAVE_OK : fail(error, status, "%s", failure.message);
}

static sheave_status report_log(TrialRun *run, RowSource *log, sheave_error *error) {
    Report *report = run->workbench->task->report;
    report_begin_run(report, run->model, run->plotted, log->name);
    sheave_status status = review_create(run->model, &run->review, error);
    if (status == SHEAVE_OK)
        status = diagnose_log(run, log, error);
    if (status == SHEAVE_OK) {
        review_finish(run->review);
        report_review(report, run->review);
        report_findings(report, &run->found);
    }
    review_free(run->review);
    return status;
}

static sheave_status run_log(TrialRun *run, RowSource *log, sheave_error *error) {
    sheave_observer_options options = {.size = sizeof options, .restart_on_failure = true};
    TRY(sheave_observer_create(run->model, &options, &run->observer, error));
    sheave_status status = run->findings ? diagnose_log(run, log, error) : report_log(run, log, error);
    sheave_observer_free(run->observer);
    return status == SHEAVE_OK && run->findings ? arena_guard(run->workbench->task->arena, adopt_findings, run, error)
                                                : status;
}

static sheave_status run_logs(TrialRun *run, const Texts *settings, sheave_error *error) {
    const Study *study = &run->workbench->study;
    TRY(study_load(study, settings, &run->model, error));
    run->plotted = sheave_model_count(run->model, SHEAVE_COLUMNS);
    sheave_status status = run->findings ? SHEAVE_OK : review_widen_model(settings->items, &run->model, error);
    if (status == SHEAVE_OK) {
        run->values = NEW(run->workbench->task->arena, double, 2 * sheave_model_count(run->model, SHEAVE_COLUMNS));
        status = run->values ? feed_create(run->model, &run->feed, error) : out_of_memory(error);
    }
    for (int i = 0; status == SHEAVE_OK && i < study->log_count && (!run->findings || i < MOST_DIAGNOSED); i++)
        status = run_log(run, study->logs[i], error);
    feed_free(&run->feed);
    sheave_model_free(run->model);
    return status;
}

sheave_status diagnose_fitted(const Workbench *workbench, const Texts *settings, Findings *findings,
                              sheave_error *error) {
    return run_logs(&(TrialRun){.workbench = workbench, .findings = findings}, settings, error);
}

sheave_status report_fitted(const Workbench *workbench, const Texts *settings, sheave_error *error) {
    return run_logs(&(TrialRun){.workbench = workbench}, settings, error);
}
