// A table's rows with their stamps as times: unwrapped, delayed or made from a rate. Rows that are not wanted, that are
// bad and may be skipped, or whose stamp leaps ahead of its neighbours, are dropped here.
#ifndef IO_READING_CLOCK_H
#define IO_READING_CLOCK_H

#include "io/reading/table.h"

typedef struct Clock {
    Table *table;
    int64_t index; // of the table's next row
    bool has_latest, has_last;
    int64_t latest;    // the greatest stamp read, unwrapped
    int64_t last;      // the time last given out
    double usual_step; // nanoseconds; 0 until there has been one

    // Up to two rows that were read ahead to tell a leap from a gap, and the status that ended that reading.
    Record ahead[2];
    int ahead_count;
    ReadStatus ending; // READ_ROW if nothing did
    sheave_error error;
} Clock;

RAISES void clock_open(Arena *arena, Clock *clock, Table *table);

// Starts from where the table stands. With `resumed`, goes on from that earlier time.
void clock_start(Clock *clock, const int64_t *resumed);

// Gives READ_ROW, READ_END or READ_FAILED.
ReadStatus clock_next(Clock *clock, Record *record, sheave_error *error);

#endif
