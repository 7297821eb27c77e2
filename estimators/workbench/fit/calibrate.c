#include "workbench/fit/calibrate.h"

#include "analysis/feed.h"
#include "analysis/fit/rewrite.h"
#include "io/output.h"
#include "model/model.h"
#include "workbench/fit/present.h"
#include "workbench/fit/sections.h"
#include "workbench/outputs.h"

#include <string.h>
#include <strings.h>

enum {
    MOST_REPORTED_RUNS = 4
};

static sheave_status check_outputs(Calibration *calibration, sheave_error *error) {
    Workbench *workbench = &calibration->workbench;
    const char *output = calibration->output, *extension = output ? output + stem_length(output) : "";
    if (*extension && strcasecmp(extension, ".yaml") != 0 && strcasecmp(extension, ".yml") != 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "-o %s would hold a model file; give a name that ends in .yaml",
                    output);
    return workbench_reserve(workbench, output, error);
}

static sheave_status find_values(Calibration *calibration, sheave_error *error) {
    Workbench *workbench = &calibration->workbench;
    Task *task = workbench->task;
    const char *file = task->model_path;
    if (sheave_model_count(workbench->model, SHEAVE_SENSORS) == 0)
        return fail(error, SHEAVE_BAD_INPUT, "%s: the model has no sensor, so there is nothing to fit to; add one",
                    file);
    TRY(workbench_read_logs(workbench, INT64_MAX, error));
    TRY(fit_run(task->arena, &workbench->study, calibration->noise ? FIT_KINDS : FIT_PARAMETERS, &calibration->fit,
                error));
    if (calibration->fit.values.count > 0)
        return SHEAVE_OK;
    return fail(error, SHEAVE_BAD_INPUT, "%s: %s", file,
                calibration->noise ? "the model has no noise level above 0; give each one to be tuned a first guess"
                                   : "no parameter has an sd; give one to each that is to be calibrated, as in "
                                     "{value: 0.3, sd: 0.01}, or tune the noise with --noise");
}

static void conclude(void *context) {
    Calibration *calibration = context;
    Workbench *workbench = &calibration->workbench;
    present_fit(workbench, &calibration->fit, &calibration->account);
    calibration->settings = fit_settings(workbench->task->arena, &workbench->study, &calibration->fit);
}

static sheave_status save_model(Calibration *calibration, sheave_error *error) {
    const Task *task = calibration->workbench.task;
    const char *output = calibration->output;
    TRY(rewrite_model(task->arena, model_document(calibration->workbench.model)->files.items,
                      calibration->settings.items, output ? output : task->model_path, &calibration->text, error));
    return output ? output_save(output, task->inputs.items, calibration->text, strlen(calibration->text), error)
                  : SHEAVE_OK;
}

// ---- The fitted model's runs, for the report ----

static sheave_status report_rows(const Task *task, const Feed *feed, sheave_observer *observer, RowSource *log,
                                 double *values, double *sds, sheave_error *error) {
    TRY(log->rewind(log, error));
    for (;;) {
        Row row;
        bool more, stepped;
        TRY(log->next(log, &row, &more, error));
        TRY(check_interrupt(task, error));
        if (!more)
            return SHEAVE_OK;
        TRY(feed_and_step(feed, observer, &row, &stepped, error));
        if (!stepped)
            continue;
        report_step(task->report, observer);
        TRY(sheave_observer_read(observer, values, sds, error));
        report_result(task->report, row.time, values, sds, NULL);
    }
}

static sheave_status report_run(const Calibration *calibration, const sheave_model *model, const Feed *feed,
                                RowSource *log, sheave_error *error) {
    int columns = sheave_model_count(model, SHEAVE_COLUMNS);
    double *values = NEW(calibration->workbench.task->arena, double, 2 * columns);
    if (!values)
        return out_of_memory(error);
    sheave_observer *observer;
    sheave_observer_options options = {.size = sizeof options, .restart_on_failure = true};
    TRY(sheave_observer_create(model, &options, &observer, error));
    report_begin_run(calibration->workbench.task->report, model, log->name);
    sheave_status status =
        report_rows(calibration->workbench.task, feed, observer, log, values, values + columns, error);
    sheave_observer_free(observer);
    return status;
}

static sheave_status save_report(const Calibration *calibration, sheave_error *error) {
    const Study *study = &calibration->workbench.study;
    sheave_model *model;
    Feed feed;
    TRY(study_load(study, &calibration->settings, &model, error));
    sheave_status status = feed_create(model, &feed, error);
    for (int i = 0; status == SHEAVE_OK && i < study->log_count && i < MOST_REPORTED_RUNS; i++)
        status = report_run(calibration, model, &feed, study->logs[i], error);
    feed_free(&feed);
    sheave_model_free(model);
    return status == SHEAVE_OK ? task_write_page(calibration->workbench.task, error) : status;
}

// ---- The whole ----

sheave_status calibration_find(Calibration *calibration, sheave_error *error) {
    TRY(workbench_open(&calibration->workbench, error));
    TRY(check_outputs(calibration, error));
    TRY(find_values(calibration, error));
    Task *task = calibration->workbench.task;
    TRY(arena_guard(task->arena, conclude, calibration, error));
    Section section = put_object(summary_root(&task->summary), "fit");
    put_count(section, "rows", study_rows(&calibration->workbench.study));
    put_texts(section, "settings", &calibration->settings);
    summarize_fit(section, calibration->workbench.model, &calibration->fit);
    return task_adopt(task, &calibration->account.findings, error);
}

sheave_status calibration_save(Calibration *calibration, sheave_error *error) {
    if (calibration->output || calibration->keeps_text)
        TRY(save_model(calibration, error));
    return calibration->workbench.task->report ? save_report(calibration, error) : SHEAVE_OK;
}
