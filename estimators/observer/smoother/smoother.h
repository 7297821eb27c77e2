// The smoother's insides.
//
// Going forward it keeps only what was fed, in segments that each begin with a memento of the observer. Going back it
// takes each segment's steps again, and so needs the matrices of one segment at a time.
#ifndef OBSERVER_SMOOTHER_SMOOTHER_H
#define OBSERVER_SMOOTHER_SMOOTHER_H

#include "observer/chain.h"
#include "observer/hypotheses.h"
#include "observer/smoother/spill.h"
#include "observer/tolerances.h"

#include <sheave/smoother.h>

// Followed by a memento, and then by each step's time and what was fed.
typedef struct Segment {
    int64_t steps;
    int64_t follows; // its first estimate comes from the last of the segment before
    int64_t rivals;  // the record of the hypotheses before its first step, or -1 if there were no rivals
    Ranking ranking; // then
} Segment;

// What taking a step again leaves.
typedef struct Retaken {
    int64_t time;
    Chain chain;
    double *memory, *covariance, *sensitivity;
    double *spread;
    int spread_rows;
} Retaken;

struct sheave_smoother {
    Arena arena;
    sheave_observer *observer;
    bool keeps_covariance;
    int length;       // of a segment, in steps
    size_t step_size; // in a segment
    Spill segments, results;
    Segment *open, *replayed;
    int64_t closed;                  // segments before the open one
    int64_t revision, breaks, steps; // the observer's, after the last step here
    int64_t rows, finished_rows, last_time;

    void *present; // the observer's memento while it is borrowed
    Fed *pending;
    Spill rivals; // of the segments that begin with any
    int64_t rival_records;
    void *present_rivals, *spare_rivals; // each a block of hypotheses
    bool joined;                         // the segment that was last taken again follows from the one before
    Lineage lineage;                     // of the segment being taken again, and its end by the later ones
    Retaken *retaken;
    Filter later, smoothed; // L, and the smoothed P
    double *evidence, *spare_evidence, *backward, *product;
    double *budgets; // [columns][groups of tolerances + 1], summed over the rows
    char *block;     // of results
    int64_t block_first, block_rows;
};

static inline int backward_stride(const sheave_observer *observer) {
    return PADDED(observer->states + most_updates(observer));
}

static inline size_t budget_width(const sheave_observer *observer) {
    return (size_t)observer->model->lists[SHEAVE_TOLERANCES].count + 1;
}

static inline char *step_in(const sheave_smoother *smoother, Segment *segment, int64_t step) {
    return (char *)(segment + 1) + memento_size(smoother->observer) + (size_t)step * smoother->step_size;
}

// ---- lineage.c ----

void lineage_allocate(sheave_smoother *smoother);

// Keeps the hypotheses with which the open segment begins.
sheave_status keep_rivals(sheave_smoother *smoother, sheave_error *error);

// Returns the observer to the beginning of a segment, and has it follow the hypotheses that the later readings chose.
// The segments must come from last to first.
sheave_status rewind_to(sheave_smoother *smoother, Segment *segment, sheave_error *error);

// Feeds the observer one of a segment's steps, and gives its time.
int64_t feed_again(sheave_smoother *smoother, Segment *segment, int64_t step);

// ---- backward.c ----

// Writes every row's result. It borrows the observer, and leaves it at some earlier step.
sheave_status smooth_all(sheave_smoother *smoother, sheave_error *error);

#endif
