// Hands a log's rows to an observer.
#ifndef ANALYSIS_FEED_H
#define ANALYSIS_FEED_H

#include "core/rows.h"

#include <sheave/observer.h>

// What a model's rows hold. It never changes, so observers on any threads may share one.
typedef struct Feed {
    int inputs, sensors;
    bool *counts; // [sensors] whether each one counts
} Feed;

sheave_status feed_create(const sheave_model *model, Feed *feed, sheave_error *error);
void feed_free(Feed *feed);

// Feeds the cells that hold a value. Errors name the row.
sheave_status feed_row(const Feed *feed, sheave_observer *observer, const Row *row, sheave_error *error);

// Feeds the row and steps to its time, unless the observer is still waiting for an input that places the mechanism.
// `stepped` may be NULL.
sheave_status feed_and_step(const Feed *feed, sheave_observer *observer, const Row *row, bool *stepped,
                            sheave_error *error);

// Rewinds the log, and feeds its rows until the observer has taken a step.
sheave_status feed_until_started(const Feed *feed, sheave_observer *observer, RowSource *log, sheave_error *error);

// Puts the row's file and line before the error's message, and gives `status`.
sheave_status failed_at_row(const Row *row, sheave_status status, sheave_error *error);

// The same for the status of a step. If a wild reading came just before a failure, the message names its sensor.
sheave_status failed_step(const sheave_observer *observer, const Row *row, sheave_status status, sheave_error *error);

#endif
