// What a run's results come to, over every row and in bounded memory: what each line carried and when it was slack, and
// what circles or vibrates. The summary and the page both show it.
#ifndef ANALYSIS_REVIEW_REVIEW_H
#define ANALYSIS_REVIEW_REVIEW_H

#include "analysis/cycles/cycles.h"
#include "analysis/review/spans.h"
#include "analysis/study.h"

enum {
    MOST_SIGNALS = 64 // that are searched for cycles: the centroid, then bodies, then other columns
};

// The largest tension or impulse so far. The time is of the row that told of it.
typedef struct LargestLoad {
    double value, sd;
    int64_t time;
} LargestLoad;

typedef struct LineReview {
    const char *name;
    int peak, far_tension, impulse, taut; // columns, or -1. Only a rigid line has an impulse
    LargestLoad largest_tension, largest_snatch;
    LargestLoad snatch; // the one that is going on: an impact may be shared between rows
    int64_t snatches;
    bool slack;
    int64_t spells;
    double slack_seconds;
    Spans spans;
} LineReview;

typedef struct Review {
    Arena arena;
    LIST(LineReview) lines;
    LIST(CyclicSignal) signals;
    int signals_left_out;
    const CyclicSignal *centroid; // or NULL
    CycleFinder *cycles;
    int64_t rows, time;
    double interval; // before the last row, in seconds
} Review;

// Loads a model again, with its settings, if its columns lack anything that a review needs. Those come after its own.
sheave_status review_widen_model(const char *const *settings, sheave_model **model, sheave_error *error);

// It reviews what the model's columns hold. The model must outlive it. Free it even if this fails.
sheave_status review_create(const sheave_model *model, Review **review, sheave_error *error);
void review_free(Review *review);

// Rows come in order of time, with an entry for each column. These two do nothing with a NULL review.
void review_add(Review *review, int64_t time, const double *values, const double *sds);
void review_finish(Review *review);

// The column that is the rate of another, or -1.
int rate_column(const sheave_model *model, int column);

#endif
