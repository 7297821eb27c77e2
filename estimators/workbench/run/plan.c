// All that is the same for every run of a task.
#include "workbench/run/run.h"

#include "io/output.h"

#include <string.h>

static const char *conflict(const RunOptions *options) {
    if (options->from > options->to)
        return "--from is after --to; swap them";
    if (options->state && options->smooth)
        return "--smooth needs the whole log, so it cannot resume; leave out --smooth or --state";
    if (options->state && strcmp(options->state, "-") == 0)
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
    TRY(check_distinct(state, output, error));
    TRY(check_distinct(state, task->summary_path, error));
    TRY(check_distinct(state, task->page_path, error));
    if (state)
        TRY(output_check(state, task->inputs.items, error));
    return task_reserve(task, output, error);
}

sheave_status plan_make(Plan *plan, sheave_error *error) {
    if (conflict(&plan->options))
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s", conflict(&plan->options));
    TRY(load_model(plan->task, false, &plan->model, error));
    TRY(feed_create(plan->model, &plan->feed, error));
    TRY(reserve(plan, error));
    TRY(plan_answers(plan, error));
    return task_kernel(plan->task, plan->model, &plan->kernel, error);
}

void plan_free(Plan *plan) {
    feed_free(&plan->feed);
    sheave_model_free(plan->model);
}
