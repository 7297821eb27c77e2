// One table's rows in order of time.
#ifndef IO_READING_TIMELINE_H
#define IO_READING_TIMELINE_H

#include "io/reading/clock.h"
#include "io/reading/doubts.h"
#include "io/reading/steady.h"

typedef struct Timeline {
    Clock clock;
    Arena *arena;       // from which the ring grows, if the whole table is sorted
    const Record *head; // the next row; NULL at the end
    Record *ring;       // [capacity] rows read and not yet passed, in order
    int capacity, first, count;
    bool ended, has_floor;
    int64_t floor; // the stamp of the last row passed
    Doubts doubts;

    // For log.time.steady.
    Steady steady;
    Record steadied;      // the head, with the time of its sample
    int64_t start, lines; // of the steady line, and how many there have been
} Timeline;

// For an open table.
RAISES void timeline_open(Arena *arena, Timeline *timeline, Table *table);

// Reads the first row, from where the table stands. With `resumed`, goes on from that earlier time.
sheave_status timeline_start(Timeline *timeline, const int64_t *resumed, sheave_error *error);

// Passes the head. `error` is never NULL.
sheave_status timeline_advance(Timeline *timeline, sheave_error *error);

#endif
