// A simulation that serves both as a log and as its truth.
#ifndef WORKBENCH_SIMULATE_H
#define WORKBENCH_SIMULATE_H

#include "workbench/task.h"

typedef struct SimulateOptions {
    const char *output, *format; // the format may be NULL
    int64_t duration, step;      // or NOT_GIVEN
    int64_t seed;
    bool log_only;
} SimulateOptions;

sheave_status simulate_task(Task *task, const SimulateOptions *options, sheave_error *error);

#endif
