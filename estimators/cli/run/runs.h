// The parts of `sheave run` that print.
#ifndef CLI_RUN_RUNS_H
#define CLI_RUN_RUNS_H

#include "cli/table.h"
#include "cli/task.h"
#include "workbench/run/run.h"

typedef struct Runs {
    Invocation *call;
    Plan plan;
    const char *truth; // as --truth gives it
    bool skip_finished, quiet;
} Runs;

// batch.c: every log, into a folder or nowhere.
sheave_status run_batch(const Runs *runs, sheave_error *error);

// alarms.c
RAISES void print_alarms(const Run *run);

// summary.c
RAISES void print_summary(const Run *run, sheave_status status);
RAISES void add_count(TextTable *table, int64_t count, const char *noun); // "; 2 wraps", or nothing for none

#endif
