// All that is the same for every run of a task.
#include "workbench/run/run.h"

#include "io/output.h"

#include <string.h>

static const char *conflict(const RunOptions *options) {
    if (options->from > options->to)
        return "--from is after --to; swap them";
    if (options->replay && !options->state)
        return "--replay catches up with a saved state; give --state too";
    if (options->state && options->smooth)
        return "--smooth needs the whole log, so it cannot resume; leave out --smooth or --state";
    if (options->state && path_is_stream(options->state))
        return "--state cannot be a stream; give a file";
    return NULL;
}

// Neither the state nor the page may replace an input, and the result may replace none of these.
static sheave_status reserve(Plan *plan, sheave_error *error) {
    Task *task = plan->task;
    const char *state = plan->options.state, *output = plan->options.output;
    TRY(list_inputs(task, plan->model, error));
    for (int i = 0; plan->truths && i < task->runs.count; i++)
        TRY(words_add(task->arena, &task->inputs, plan->truths[i].path, error));
    TRY(output_check_distinct(state, output, error));
    TRY(output_check_distinct(state, task->summary_path, error));
    TRY(output_check_distinct(state, task->page_path, error));
    if (state)
        TRY(output_check(state, task->inputs.items, error));
    return task_reserve(task, output, error);
}

static sheave_status load(Plan *plan, sheave_error *error) {
    Task *task = plan->task;
    bool widened = false;
    TRY(load_model(task, false, &plan->model, error));
    plan->given_columns = sheave_model_count(plan->model, SHEAVE_COLUMNS);
    if (plan->truths)
        TRY(truth_widen_columns(task, plan->model, plan->truths, task->runs.count, &widened, error));
    if (widened) {
        sheave_model_free(plan->model);
        plan->model = NULL;
        TRY(load_model(task, false, &plan->model, error));
    }
    plan->shown_columns = sheave_model_count(plan->model, SHEAVE_COLUMNS);
    return is_reviewed(task) ? review_widen_model(task->settings.items, &plan->model, error) : SHEAVE_OK;
}

sheave_status plan_format(Plan *plan, const char *path, sheave_error *error) {
    TRY(result_format(path, plan->options.format, &plan->request.format, error));
    if (plan->options.covariance && strcmp(plan->request.format, "h5") != 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "only HDF5 holds --covariance; give -o a .h5 file, or --format h5");
    return SHEAVE_OK;
}

sheave_status plan_make(Plan *plan, sheave_error *error) {
    if (conflict(&plan->options))
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s", conflict(&plan->options));
    TRY(load(plan, error));
    TRY(feed_create(plan->model, &plan->feed, error));
    TRY(reserve(plan, error));
    TRY(plan_answers(plan, error));
    return task_kernel(plan->task, plan->model, &plan->kernel, error);
}

// A page helps most when the estimate has failed, but one of a log that could not be read would say nothing.
sheave_status plan_finish(const Plan *plan, sheave_status status, sheave_error *error) {
    Task *task = plan->task;
    if (status == SHEAVE_OK)
        return task_write_page(task, error);
    sheave_error also;
    if ((status == SHEAVE_ESTIMATE_FAILED || (task->runs.count > 1 && !task_stopped(task))) &&
        task_write_page(task, &also) != SHEAVE_OK)
        task_warn(task, "%s", also.message);
    return status;
}

sheave_status run_hand_over(Run *run, sheave_status status, sheave_error *error) {
    sheave_status adopted = task_adopt(run->plan->task, &run->findings, status == SHEAVE_OK ? error : NULL);
    run_close(run);
    return status == SHEAVE_OK ? adopted : status;
}

void plan_free(Plan *plan) {
    feed_free(&plan->feed);
    sheave_model_free(plan->model);
}
