// What fit, check and compare share: a model and its logs, opened as a Study.
#ifndef WORKBENCH_WORKBENCH_H
#define WORKBENCH_WORKBENCH_H

#include "analysis/fit/fit.h"
#include "analysis/recording.h"
#include "analysis/wording.h"
#include "workbench/inputs.h"

typedef struct Workbench {
    Task *task;
    sheave_model *model;
    Study study;
    bool cut_short; // a log goes on beyond the rows that are used

    struct OpenLog {
        Log *log;
        Recording recording; // of a stream, which cannot be read twice
        Playback playback;
    } * logs; // [the task's runs]
} Workbench;  // starts as {.task = task}, and must stay in one place

// Loads the model, and lists the task's inputs.
sheave_status workbench_open(Workbench *workbench, sheave_error *error);

// Reads each log once, up to `duration` after its first row, so that a broken one shows before the long work.
sheave_status workbench_read_logs(Workbench *workbench, int64_t duration, sheave_error *error);

// As task_reserve(), and refuses an output that cannot be written too.
sheave_status workbench_reserve(const Workbench *workbench, const char *output, sheave_error *error);

void workbench_close(Workbench *workbench);

// The sensors that disagree with the fitted model.
RAISES Texts noisy_sensors(Arena *arena, const sheave_model *model, const Fit *fit);

#endif
