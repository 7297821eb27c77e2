// Runs several variants of a model over the same logs, on every core, and hands out their innovations side by side.
// Memory does not grow with the logs.
#ifndef ANALYSIS_REPLAY_H
#define ANALYSIS_REPLAY_H

#include "analysis/study.h"

#include <sheave/observer.h>

enum {
    STRETCH_ROWS = 1024 // at most
};

typedef struct Variant {
    const sheave_model *model;
    const sheave_kernel *kernel;
    const double *parameters; // one for each of the model's, NaN to leave it; or NULL
} Variant;

typedef struct Innovation {
    double error, sd; // sd is 0 where the sensor corrected nothing
    bool rejected;
} Innovation;

// Consecutive rows of one log.
typedef struct Stretch {
    int log, rows;
    int64_t first_row;
    Innovation **innovations; // [variants][rows][sensors]
} Stretch;

typedef struct Replay {
    const Study *study;
    const Variant *variants;
    int count;
    bool first_gates; // what the first variant rejects is kept from the others
    int pass;
    struct Lineage *lineages; // [logs] of hypotheses, for a single variant to write or to follow; or NULL

    // May be NULL. Gets each log's stretches in order, and those of different logs at once.
    void (*take)(void *context, const Stretch *stretch);
    // May be NULL. Called with each new observer, before its log's first row.
    sheave_status (*begin)(void *context, int log, sheave_observer *observer, sheave_error *error);
    // May be NULL. Called after each step, for different variants and logs at once.
    sheave_status (*visit)(void *context, int variant, int64_t row, sheave_observer *observer, sheave_error *error);
    void *context;
} Replay;

sheave_status replay_run(const Replay *replay, sheave_error *error);

#endif
