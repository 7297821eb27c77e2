#include "workbench/workbench.h"

#include "analysis/diagnosis/thresholds.h"

#include "io/output.h"
#include "workbench/run/run.h"

#include <stdio.h>
#include <string.h>

static sheave_status tell_progress(void *task, int pass, double done, sheave_error *error) {
    char stage[32];
    snprintf(stage, sizeof stage, "in pass %d", pass);
    task_progress(task, stage, done);
    return check_interrupt(task, error);
}

static sheave_status compile(void *task, const sheave_model *model, const sheave_kernel **kernel, sheave_error *error) {
    return task_kernel(task, model, kernel, error);
}

sheave_status workbench_open(Workbench *workbench, sheave_error *error) {
    Task *task = workbench->task;
    TRY(load_model(task, false, &workbench->model, error));
    workbench->study = (Study){.model = workbench->model,
                               .settings = task->settings.items,
                               .jobs = task->jobs,
                               .progress = tell_progress,
                               .compile = compile,
                               .context = task};
    return list_inputs(task, workbench->model, error);
}

static sheave_status read_log(Workbench *workbench, struct OpenLog *open, int64_t duration, int64_t *rows,
                              sheave_error *error) {
    RowSource *source = log_rows(open->log);
    for (int64_t start = 0;; ++*rows) {
        Row row;
        bool more;
        TRY(source->next(source, &row, &more, error));
        if (*rows % 1024 == 0)
            task_progress(workbench->task, "reading", log_progress(open->log));
        TRY(check_interrupt(workbench->task, error));
        start = more && *rows == 0 ? row.time : start;
        if (!more || row.time - start > duration) {
            workbench->cut_short |= more;
            return SHEAVE_OK;
        }
        if (log_is_stream(open->log))
            TRY(recording_add(&open->recording, &row, error));
    }
}

sheave_status workbench_read_logs(Workbench *workbench, int64_t duration, sheave_error *error) {
    Arena *arena = workbench->task->arena;
    const sheave_model *model = workbench->model;
    int count = workbench->task->runs.count;
    RowSource **sources = NEW(arena, RowSource *, count);
    int64_t *rows = NEW(arena, int64_t, count);
    workbench->logs = NEW(arena, struct OpenLog, count);
    if (!sources || !rows || !workbench->logs)
        return out_of_memory(error);
    for (int i = 0; i < count; i++) {
        struct OpenLog *open = &workbench->logs[i];
        open->recording.width = sheave_model_count(model, SHEAVE_INPUTS) + sheave_model_count(model, SHEAVE_SENSORS);
        TRY(open_log(workbench->task, model, &workbench->task->runs.items[i], (LogClock){0}, &open->log, error));
        TRY(read_log(workbench, open, duration, &rows[i], error));
        open->playback = recording_play(&open->recording);
        sources[i] = log_is_stream(open->log) ? &open->playback.source : log_rows(open->log);
    }
    workbench->study.logs = sources;
    workbench->study.rows = rows;
    workbench->study.log_count = count;
    return SHEAVE_OK;
}

sheave_status workbench_reserve(const Workbench *workbench, const char *output, sheave_error *error) {
    TRY(task_reserve(workbench->task, output, error));
    return output ? output_try(output, workbench->task->inputs.items, error) : SHEAVE_OK;
}

void workbench_close(Workbench *workbench) {
    for (int i = 0; workbench->logs && i < workbench->task->runs.count; i++) {
        log_close(workbench->logs[i].log);
        recording_free(&workbench->logs[i].recording);
    }
    sheave_model_free(workbench->model);
}

Texts noisy_sensors(Arena *arena, const sheave_model *model, const Fit *fit) {
    Texts noisy = {0};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++)
        if (fit->after[i].consistency > TOO_LARGE)
            texts_add(arena, &noisy, sheave_model_name(model, SHEAVE_SENSORS, i));
    return noisy;
}
