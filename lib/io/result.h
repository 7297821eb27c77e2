// Writing rows of results as CSV, JSON Lines or HDF5, in constant memory. docs/files.md describes the layouts.
#ifndef IO_RESULT_H
#define IO_RESULT_H

#include "core/error.h"

typedef struct Result Result;

typedef struct ResultColumn {
    const char *name;
    const char *unit; // may be NULL
    bool count;       // whole numbers
} ResultColumn;

typedef struct ResultAttribute {
    const char *name, *text;
} ResultAttribute;

// All that this points to must outlive the result.
typedef struct ResultRequest {
    const char *path;            // "-" is standard output
    const char *format;          // "csv", "jsonl" or "h5"; NULL goes by the extension, and means CSV for a stream
    const char *const *inputs;   // files never to replace; ends with NULL; may be NULL
    const ResultColumn *columns; // [column_count] those after `t`, with distinct names
    int column_count;
    const ResultAttribute *attributes; // [attribute_count] such as "model" and "command"; only HDF5 holds them. The
    int attribute_count;               // format's version and Sheave's are added
    const char *const *states;         // [state_count] with any, each row has a covariance; only HDF5 holds it
    int state_count;
    int64_t origin; // LogClock.origin, recorded unless it is 0
    bool as_log;    // mark the file as in the model's own names and SI units, so that no log: mapping is applied to it
    bool live;      // pass each row on at once
    bool continues; // it goes on from an earlier result, whose partial file must stay
    // A long file is written on a thread of its own, unless it holds events or counts. Use HDF5 nowhere else meanwhile.
    bool writes_behind;
} ResultRequest;

typedef struct ResultRow {
    int64_t time;             // nanoseconds
    const double *values;     // [column_count] NaN is an empty cell, in a column of counts too
    const int64_t *counts;    // [column_count] read for columns of counts whose value is not NaN; else may be NULL
    const double *covariance; // [state_count x state_count]
} ResultRow;

// The format that a request would get. A wrong name or extension is SHEAVE_BAD_ARGUMENT.
sheave_status result_format(const char *path, const char *format, const char **chosen, sheave_error *error);

sheave_status result_open(const ResultRequest *request, Result **result, sheave_error *error);
sheave_status result_write(Result *result, const ResultRow *row, sheave_error *error);

// Makes the rows so far safe from a kill or a power cut. Fails if any write has.
sheave_status result_sync(Result *result, sheave_error *error);

bool result_has_failed(const Result *result); // in any write

typedef struct EventNumber {
    const char *key;
    double value;
} EventNumber;

// The keys need no escapes. A NULL text, or a number that is not finite, is left out.
typedef struct Event {
    int64_t time;
    const char *event, *name, *message;
    const char *const *texts;   // NULL, or keys and texts in turn until a NULL key
    const EventNumber *numbers; // NULL, or until a NULL key
} Event;

// A line {"t": 1.5, "event": "slack", "name": "line1", "message": "..."} in JSON Lines; other formats hold no events.
sheave_status result_event(Result *result, const Event *event, sheave_error *error);

// Completes the file and gives it its name.
sheave_status result_commit(Result *result, sheave_error *error);

// After any failure (of result_commit() too) or an interrupt: keeps the rows so far, and gives the name that they have,
// such as out.partial.csv, until result_free(). Gives NULL if there were none, for a stream, or if `result` is NULL.
const char *result_keep(Result *result);

// Accepts NULL. A file that was neither committed nor kept is removed.
void result_free(Result *result);

#endif
