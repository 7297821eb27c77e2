// Many logs, and how each came out.
#ifndef CLI_RUN_BATCH_H
#define CLI_RUN_BATCH_H

#include "cli/run/runs.h"

#include <sys/types.h>

// One line of a batch's table. Plain data, since it passes between processes.
typedef struct Digest {
    bool ended;
    sheave_status status;
    sheave_error error;
    int64_t rows, bad_rows, rejections, restarts;
    double seconds, consistency, nees;
    Verdict verdict;
    char reason[sizeof(sheave_error)]; // the gravest finding
} Digest;

typedef struct BatchItem {
    const char *log, *output; // the output may be NULL
    bool skipped;
    pid_t worker;    // while it runs
    int handover;    // with --summary, a file in memory for its part; else -1
    json_t *summary; // that part, once it has ended
} BatchItem;

typedef struct Batch {
    const Runs *runs;
    const Plan *plan;
    int count;
    BatchItem *items;
    Digest *digests; // shared with the workers
    int running, done;
    Progress progress;
} Batch;

// tally.c. Prints the table and the failures, and gathers the findings and the summary.
sheave_status sum_up(Batch *batch, sheave_error *error);

#endif
