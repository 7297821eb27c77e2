// The smoother's insides.
//
// Going forward it keeps only what was fed, in segments that each begin with a memento of the observer. Going back it
// takes each segment's steps again, and so needs the matrices of one segment at a time on each thread.
#ifndef OBSERVER_SMOOTHER_SMOOTHER_H
#define OBSERVER_SMOOTHER_SMOOTHER_H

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

// All that the segments which have been smoothed hand to the one before them.
typedef struct Border {
    bool joined;             // the first of them continues from this segment's last estimate
    int64_t round;           // of hypotheses, in which that one begins
    Ranking ending;          // of that round
    int64_t first_row, time; // of the first row that they gave
    double *evidence;        // l
    Filter information;      // L
} Border;

typedef struct Sector Sector;

// Sees each smoothed row while an observer is at its state: on any thread, and in any order.
typedef struct RowVisitor {
    void (*visit)(void *context, int64_t time, const sheave_observer *observer, const Filter *filter);
    void *context;
} RowVisitor;

struct sheave_smoother {
    Arena arena;
    sheave_observer *observer;
    bool keeps_covariance;
    int64_t threads;
    int length;       // of a segment, in steps
    size_t step_size; // in a segment
    Spill segments, results;
    Segment *open;
    int64_t closed;                  // segments before the open one
    int64_t revision, breaks, steps; // the observer's, after the last step here
    int64_t rows, finished_rows, last_time;

    Spill rivals; // of the segments that begin with any
    int64_t rival_records;
    void *spare_rivals; // a block of hypotheses
    Border border;
    RowVisitor visitor; // or zeros
    double *budgets;    // [columns][groups of tolerances + 1], summed over the rows
    char *block;        // of results
    int64_t block_first, block_rows;
};

static inline size_t budget_width(const sheave_observer *observer) {
    return (size_t)observer->model->lists[SHEAVE_TOLERANCES].count + 1;
}

static inline size_t budgets_count(const sheave_observer *observer) {
    return (size_t)observer->model->columns.count * budget_width(observer);
}

static inline char *step_in(const sheave_smoother *smoother, Segment *segment, int64_t step) {
    return (char *)(segment + 1) + memento_size(smoother->observer) + (size_t)step * smoother->step_size;
}

// ---- sectors.c ----

// Writes every row's result, and leaves the observer alone.
sheave_status smooth_all(sheave_smoother *smoother, sheave_error *error);

RAISES Filter plain_filter(Arena *arena, const sheave_observer *observer);

#endif
