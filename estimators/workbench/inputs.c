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
    for (int i = 0; document && i < document->files.count; i++)
        TRY(words_add(task->arena, &task->inputs, document->files.items[i].name, error));
    for (int i = 0; i < task->runs.count; i++)
        for (int k = 0; k < task->runs.items[i].count; k++)
            TRY(words_add(task->arena, &task->inputs, task->runs.items[i].files[k].path, error));
    return SHEAVE_OK;
}

static void pass_warning_on(void *context, const char *message) {
    task_warn(context, "%s", message);
}

sheave_status open_columns(Task *task, const RunFiles *run, const LogColumn *columns, int count, const Node *section,
                           LogClock clock, Log **log, sheave_error *error) {
    LogRequest request = {.files = run->files,
                          .file_count = run->count,
                          .columns = columns,
                          .column_count = count,
                          .section = section,
                          .clock = clock,
                          .stop = task->stop,
                          .warn = pass_warning_on,
                          .context = task};
    return log_open(&request, log, error);
}

sheave_status open_log(Task *task, const sheave_model *model, const RunFiles *run, LogClock clock, Log **log,
                       sheave_error *error) {
    int inputs = sheave_model_count(model, SHEAVE_INPUTS), sensors = sheave_model_count(model, SHEAVE_SENSORS);
    LogColumn *columns = calloc((size_t)inputs + sensors + 1, sizeof *columns);
    if (!columns)
        return out_of_memory(error);
    for (int i = 0; i < inputs; i++)
        columns[i].name = sheave_model_name(model, SHEAVE_INPUTS, i);
    for (int i = 0; i < sensors; i++) {
        sheave_sensor_info info = {.size = sizeof info};
        columns[inputs + i].name = sheave_model_name(model, SHEAVE_SENSORS, i);
        columns[inputs + i].count = sheave_model_sensor(model, i, &info, NULL) == SHEAVE_OK && info.counts;
    }
    sheave_status status = open_columns(task, run, columns, inputs + sensors, log_section(model), clock, log, error);
    free(columns);
    return status;
}

static sheave_status open_truth_log(Task *task, const sheave_model *model, const LogFile *file, int64_t origin,
                                    Log **log, sheave_error *error) {
    int count = sheave_model_count(model, SHEAVE_COLUMNS);
    LogColumn *columns = calloc((size_t)count + 1, sizeof *columns);
    if (!columns)
        return out_of_memory(error);
    for (int i = 0; i < count; i++)
        columns[i] = (LogColumn){sheave_model_name(model, SHEAVE_COLUMNS, i), .optional = true};
    LogFile named = *file;
    named.name = "truth";
    RunFiles run = {&named, 1};
    sheave_status status =
        open_columns(task, &run, columns, count, log_section(model), (LogClock){.origin = origin}, log, error);
    free(columns);
    return status;
}

sheave_status truth_open(Task *task, const sheave_model *model, const LogFile *file, int64_t origin, Truth *truth,
                         sheave_error *error) {
    int count = sheave_model_count(model, SHEAVE_COLUMNS);
    *truth = (Truth){.columns = calloc((size_t)count + 1, sizeof *truth->columns)};
    if (!truth->columns)
        return out_of_memory(error);
    TRY(open_truth_log(task, model, file, origin, &truth->log, error));
    for (int i = 0; i < count; i++)
        if (log_found(truth->log, i))
            truth->columns[truth->count++] =
                (ScoredColumn){i, i, strcmp(sheave_model_unit(model, SHEAVE_COLUMNS, i), "rad") == 0};
    if (truth->count == 0)
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s: no column has the name of a result, such as %s; rename them, or map them under log.columns",
                    file->path, count ? sheave_model_name(model, SHEAVE_COLUMNS, 0) : "body.x");
    return SHEAVE_OK;
}

void truth_close(Truth *truth) {
    log_close(truth->log);
    free(truth->columns);
    *truth = (Truth){0};
}
