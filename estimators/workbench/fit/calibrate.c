#include "workbench/fit/calibrate.h"

#include "analysis/fit/rewrite.h"
#include "io/output.h"
#include "model/model.h"
#include "workbench/fit/present.h"
#include "workbench/fit/sections.h"
#include "workbench/fit/trial.h"
#include "workbench/outputs.h"

#include <string.h>
#include <strings.h>

static sheave_status check_outputs(Calibration *calibration, sheave_error *error) {
    Workbench *workbench = &calibration->workbench;
    const char *output = calibration->output, *extension = output ? output + stem_length(output) : "";
    if (*extension && strcasecmp(extension, ".yaml") != 0 && strcasecmp(extension, ".yml") != 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "-o %s would hold a model file; give a name that ends in .yaml",
                    output);
    return workbench_reserve(workbench, output, error);
}

static sheave_status list_truths(const Calibration *calibration, const LogFile **truths, sheave_error *error) {
    Task *task = calibration->workbench.task;
    TRY(truth_for_each_run(task, calibration->truth, truths, error));
    for (int i = 0; i < task->runs.count; i++)
        TRY(words_add(task->arena, &task->inputs, (*truths)[i].path, error));
    return SHEAVE_OK;
}

// `truths` may be NULL.
static sheave_status find_values(Calibration *calibration, const LogFile *truths, sheave_error *error) {
    Workbench *workbench = &calibration->workbench;
    Task *task = workbench->task;
    const char *file = task->model_path;
    if (sheave_model_count(workbench->model, SHEAVE_SENSORS) == 0 && !truths)
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s: the model has no sensor, so there is nothing to fit to; add one, or give --truth", file);
    TRY(workbench_read_logs(workbench, INT64_MAX, error));
    if (truths)
        TRY(witness_open(&calibration->witness, workbench, truths, error));
    calibration->study = truths ? &calibration->witness.study : &workbench->study;
    TRY(fit_run(task->arena, calibration->study, calibration->noise ? FIT_KINDS : FIT_PARAMETERS, &calibration->fit,
                error));
    if (calibration->fit.values.count > 0)
        return SHEAVE_OK;
    return fail(error, SHEAVE_BAD_INPUT, "%s: %s", file,
                calibration->noise ? "the model has no noise level above 0; give each one to be tuned a first guess"
                                   : "no parameter has an sd; give one to each that is to be calibrated, as in "
                                     "{value: 0.3, sd: 0.01}, or tune the noise with --noise");
}

static void word_result(void *context) {
    Calibration *calibration = context;
    const Workbench *workbench = &calibration->workbench;
    calibration->settings = fit_settings(workbench->task->arena, &workbench->study, &calibration->fit);
}

static void conclude(void *context) {
    Calibration *calibration = context;
    present_fit(calibration->workbench.task, calibration->study, &calibration->fit, &calibration->account);
}

static sheave_status save_model(Calibration *calibration, sheave_error *error) {
    const Task *task = calibration->workbench.task;
    const char *output = calibration->output;
    TRY(rewrite_model(task->arena, model_document(calibration->workbench.model)->files.items,
                      calibration->settings.items, output ? output : task->model_path, &calibration->text, error));
    return output ? output_save(output, task->inputs.items, calibration->text, strlen(calibration->text), error)
                  : SHEAVE_OK;
}

sheave_status calibration_find(Calibration *calibration, sheave_error *error) {
    TRY(workbench_open(&calibration->workbench, error));
    const LogFile *truths = NULL;
    if (calibration->truth)
        TRY(list_truths(calibration, &truths, error));
    TRY(check_outputs(calibration, error));
    TRY(find_values(calibration, truths, error));
    Task *task = calibration->workbench.task;
    TRY(arena_guard(task->arena, word_result, calibration, error));
    TRY(diagnose_fitted(&calibration->workbench, &calibration->settings, &calibration->account.findings, error));
    TRY(arena_guard(task->arena, conclude, calibration, error));
    Section section = put_object(summary_root(&task->summary), "fit");
    put_count(section, "rows", study_rows(calibration->study));
    put_texts(section, "settings", &calibration->settings);
    summarize_fit(section, calibration->study->model, &calibration->fit);
    return task_adopt(task, &calibration->account.findings, error);
}

sheave_status calibration_save(Calibration *calibration, sheave_error *error) {
    if (calibration->output || calibration->keeps_text)
        TRY(save_model(calibration, error));
    if (!calibration->workbench.task->report)
        return SHEAVE_OK;
    TRY(report_fitted(&calibration->workbench, &calibration->settings, error));
    return task_write_page(calibration->workbench.task, error);
}

void calibration_close(Calibration *calibration) {
    witness_close(&calibration->witness);
    workbench_close(&calibration->workbench);
}
