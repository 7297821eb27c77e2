#include "workbench/truth.h"
#include "model/model.h"

#include "workbench/outputs.h"

#include <stdlib.h>

sheave_status truth_open_list(Task *task, const sheave_model *model, sheave_list list, const LogFile *file,
                              int64_t origin, Truth *truth, sheave_error *error) {
    TruthColumns *held = &truth->held;
    TRY(truth_columns_list(held, model, list, error));
    LogFile named = *file;
    named.name = TRUTH_NAME;
    LogRequest request = {.columns = held->columns.items,
                          .column_count = held->columns.count,
                          .section = log_section(model),
                          .clock.origin = origin,
                          .untimed = model_is_still(model)};
    TRY(open_for_task(task, &(RunFiles){&named, 1}, request, &truth->log, error));
    truth_columns_attach(held, truth->log);
    return SHEAVE_OK;
}

sheave_status truth_open(Task *task, const sheave_model *model, const LogFile *file, int64_t origin, Truth *truth,
                         sheave_error *error) {
    int count = sheave_model_count(model, SHEAVE_COLUMNS);
    *truth = (Truth){.columns = calloc((size_t)count + 1, sizeof *truth->columns)};
    if (!truth->columns)
        return out_of_memory(error);
    TRY(truth_open_list(task, model, SHEAVE_COLUMNS, file, origin, truth, error));
    for (int i = 0; i < count; i++)
        if (truth_columns_hold(&truth->held, i))
            truth->columns[truth->count++] = (ScoredColumn){i, i, turns_of(model, i)};
    if (truth->count == 0)
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s: no column has the name of a result, such as %s; rename them, or map them under log.columns",
                    file->path, count ? sheave_model_name(model, SHEAVE_COLUMNS, 0) : "body.x");
    return SHEAVE_OK;
}

sheave_status truth_for_each_run(const Task *task, const LogFile *truth, const LogFile **truths, sheave_error *error) {
    LogFile *files = NEW(task->arena, LogFile, task->runs.count);
    if (!(*truths = files))
        return out_of_memory(error);
    for (int i = 0; i < task->runs.count; i++) {
        const char *log = task->runs.items[i].files[0].path;
        files[i] = *truth;
        if (*truth->path == '%' && !truth->arrays &&
            !(files[i].path = arena_print(task->arena, "%.*s%s", stem_length(log), log, truth->path + 1)))
            return out_of_memory(error);
    }
    return SHEAVE_OK;
}

void truth_close(Truth *truth) {
    log_close(truth->log);
    free(truth->columns);
    arena_free(&truth->held.arena);
    *truth = (Truth){0};
}

// Marks the quantities that a truth holds. Errors in the file are ignored here; the run reports them.
static sheave_status find_quantities(const Task *task, const sheave_model *model, const LogFile *file, bool *held,
                                     sheave_error *error) {
    Truth truth = {0};
    Task silent = {.stop = task->stop};
    sheave_status status = truth_open_list(&silent, model, SHEAVE_QUANTITIES, file, 0, &truth, NULL);
    for (int i = 0; status == SHEAVE_OK && i < sheave_model_count(model, SHEAVE_QUANTITIES); i++)
        held[i] |= truth_columns_hold(&truth.held, i) && !truth_columns_convert(&truth.held, i);
    truth_close(&truth);
    return status == SHEAVE_NO_MEMORY ? out_of_memory(error) : SHEAVE_OK;
}

static bool lists(const sheave_model *model, sheave_list list, const char *name) {
    int index;
    return sheave_model_find(model, list, name, &index, NULL) == SHEAVE_OK;
}

// Whether a truth's column is a quantity that is not yet scored. A log may be its own truth, and there an input's or a
// sensor's name heads readings, not true values.
static bool is_further(const sheave_model *model, const char *name) {
    return !lists(model, SHEAVE_COLUMNS, name) && !lists(model, SHEAVE_INPUTS, name) &&
           !lists(model, SHEAVE_SENSORS, name);
}

sheave_status truth_widen_columns(Task *task, const sheave_model *model, const LogFile *truths, int count,
                                  bool *widened, sheave_error *error) {
    int quantities = sheave_model_count(model, SHEAVE_QUANTITIES), own = sheave_model_count(model, SHEAVE_COLUMNS);
    bool *held = NEW(task->arena, bool, quantities);
    if (!held)
        return out_of_memory(error);
    for (int i = 0; i < count; i++)
        if (!is_stream_file(&truths[i]))
            TRY(find_quantities(task, model, &truths[i], held, error));
    Words columns = {0};
    for (int i = 0; i < own; i++)
        TRY(words_add(task->arena, &columns,
                      arena_print(task->arena, "%s", sheave_model_name(model, SHEAVE_COLUMNS, i)), error));
    for (int i = 0; i < quantities; i++) {
        const char *name = sheave_model_name(model, SHEAVE_QUANTITIES, i);
        if (held[i] && is_further(model, name))
            TRY(words_add(task->arena, &columns, arena_print(task->arena, "%s", name), error));
    }
    *widened = columns.count > own;
    task->columns = *widened ? columns : task->columns;
    return SHEAVE_OK;
}
