// Rows of results that stay in memory, in place of a file.
#ifndef WORKBENCH_KEPT_H
#define WORKBENCH_KEPT_H

#include "core/arena.h"
#include "io/result.h"

typedef struct KeptRows {
    int64_t count, capacity, origin;
    int columns, states;
    const char **names, **units; // [columns]
    bool *counting;              // [columns]
    const char **state_names;    // [states]
    bool has_counts;

    int64_t *times;      // [count]
    double *values;      // [count][columns]
    int64_t *counts;     // [count][columns], if any column counts
    double *covariances; // [count][states][states], if there are states
} KeptRows;              // starts zeroed

// Takes the request's columns, states and origin. Their names are copied into the arena.
sheave_status kept_open(KeptRows *kept, Arena *arena, const ResultRequest *request, sheave_error *error);
sheave_status kept_add(KeptRows *kept, const ResultRow *row, sheave_error *error);
void kept_free(KeptRows *kept);

#endif
