// Rows read ahead in blocks, on a second thread or on the caller's. The caller sees the same rows, counts, warnings and
// errors, in the same order, as without reading ahead.
#ifndef IO_READING_AHEAD_H
#define IO_READING_AHEAD_H

#include "io/log.h"

// The outcome of reading one row.
typedef struct Delivery {
    Row row;
    bool more;
    sheave_status status;
    LogClock clock;
    LogCounts counts;
} Delivery;

typedef struct Ahead Ahead;

// What the second thread calls. Until ahead_end(), no other thread may touch what these use.
typedef struct Producer {
    void (*next)(void *log, Delivery *delivery, sheave_error *error);
    double (*progress)(const void *log);
    void *log;
    LogRequest *request; // its warnings are diverted meanwhile
} Producer;

// NULL if there is no memory for it.
Ahead *ahead_start(Producer producer, bool threaded);
void ahead_end(Ahead *ahead); // accepts NULL

// The last delivery, which has no row, is given again and again. `error` may be NULL.
void ahead_next(Ahead *ahead, Delivery *delivery, sheave_error *error);
const Row *ahead_peek(Ahead *ahead, int distance); // as RowSource.peek
double ahead_progress(const Ahead *ahead);

#endif
