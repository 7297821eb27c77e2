#include "workbench/inputs.h"

#include "model/model.h"

#include <stdlib.h>
#include <string.h>

sheave_status load_model(const Task *task, bool simulation, sheave_model **model, sheave_error *error) {
    sheave_model_options options = {.size = sizeof options,
                                    .settings = task->settings.items,
                                    .columns = task->columns.items,
                                    .simulation = simulation};
    TRY(task->model_text ? sheave_model_parse(task->model_text, task->model_path, &options, model, error)
                         : sheave_model_load(task->model_path, &options, model, error));
    sheave_status status = log_check_section(*model, error);
    if (status != SHEAVE_OK) {
        sheave_model_free(*model);
        *model = NULL;
    }
    return status;
}

bool is_scripted(const sheave_model *model, const char *input) {
    return node_get(node_get(node_get(model_document(model)->root, "simulate"), "inputs"), input) != NULL;
}

void warn_of_idle_inputs(Task *task, const sheave_model *model) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_INPUTS); i++) {
        const char *name = sheave_model_name(model, SHEAVE_INPUTS, i);
        if (!is_scripted(model, name))
            task_warn(task,
                      "%s: the input %s has no value, and is taken as 0; give it under simulate.inputs, or in a log",
                      task->model_path, name);
    }
}

int stem_length(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && dot > basename(path) ? (int)(dot - path) : (int)strlen(path);
}

sheave_status list_inputs(Task *task, const sheave_model *model, sheave_error *error) {
    const Document *document = model ? model_document(model) : NULL;
    for (int i = 0; document && i < document->files.count; i++) // copied, since the summary outlives the model
        TRY(words_add(task->arena, &task->inputs, arena_print(task->arena, "%s", document->files.items[i].name),
                      error));
    for (int i = 0; i < task->runs.count; i++)
        for (int k = 0; k < task->runs.items[i].count; k++)
            TRY(words_add(task->arena, &task->inputs, task->runs.items[i].files[k].path, error));
    return SHEAVE_OK;
}

static void pass_warning_on(void *context, const char *message) {
    task_warn(context, "%s", message);
}

sheave_status open_for_task(Task *task, const RunFiles *run, LogRequest request, Log **log, sheave_error *error) {
    request.files = run->files;
    request.file_count = run->count;
    request.stop = task->stop;
    request.warn = pass_warning_on;
    request.context = task;
    request.vigil = task->vigil;
    request.model = task->model_text ? NULL : task->model_path;
    return log_open(&request, log, error);
}

sheave_status open_columns(Task *task, const RunFiles *run, const LogColumn *columns, int count, const Node *section,
                           LogClock clock, Log **log, sheave_error *error) {
    LogRequest request = {.columns = columns, .column_count = count, .section = section, .clock = clock};
    return open_for_task(task, run, request, log, error);
}

// The model's inputs, then its sensors. Release them with free(). NULL if memory ran out.
static LogColumn *log_columns(const sheave_model *model, int *count) {
    *count = sheave_model_count(model, SHEAVE_INPUTS) + sheave_model_count(model, SHEAVE_SENSORS);
    LogColumn *columns = calloc((size_t)*count + 1, sizeof *columns);
    if (columns)
        log_model_columns(model, columns);
    return columns;
}

// A column for each entry of a list, which the log may lack. Release them with free(). NULL if memory ran out.
static LogColumn *optional_columns(const sheave_model *model, sheave_list list, int *count) {
    *count = sheave_model_count(model, list);
    LogColumn *columns = calloc((size_t)*count + 1, sizeof *columns);
    for (int i = 0; columns && i < *count; i++)
        columns[i] = (LogColumn){sheave_model_name(model, list, i), .optional = true};
    return columns;
}

sheave_status open_log_with(Task *task, const sheave_model *model, const RunFiles *run, LogRequest request, Log **log,
                            sheave_error *error) {
    LogColumn *columns = log_columns(model, &request.column_count);
    if (!columns)
        return out_of_memory(error);
    request.columns = columns;
    request.section = log_section(model);
    request.untimed = model_is_still(model);
    sheave_status status = open_for_task(task, run, request, log, error);
    free(columns);
    return status;
}

sheave_status open_log(Task *task, const sheave_model *model, const RunFiles *run, LogClock clock, Log **log,
                       sheave_error *error) {
    return open_log_with(task, model, run, (LogRequest){.clock = clock}, log, error);
}

sheave_status list_headings(const sheave_model *model, const LogFile *file,
                            void (*visit)(void *context, const char *heading), void *context, sheave_error *error) {
    LogRequest request = {.files = file ? file : &(LogFile){.name = TRUTH_NAME, .path = TRUTH_NAME},
                          .file_count = 1,
                          .section = log_section(model)};
    LogColumn *columns = file ? log_columns(model, &request.column_count)
                              : optional_columns(model, SHEAVE_QUANTITIES, &request.column_count);
    if (!columns)
        return out_of_memory(error);
    request.columns = columns;
    sheave_status status = log_list_headings(&request, 0, visit, context, error);
    free(columns);
    return status;
}
