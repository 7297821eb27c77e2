// Columns with delays of their own. Each is moved to the time at which it was true, which makes more rows.
#ifndef IO_READING_STAGGER_H
#define IO_READING_STAGGER_H

#include "io/reading/shaping.h"

// The columns that share a delay, and how far they have come through the rows that are held.
typedef struct Lane {
    int64_t delay;
    int64_t next; // the row that it has come to
} Lane;

typedef struct Stagger {
    Shaper shaper;
    const Record *head; // the next row; NULL at the end
    LIST(Lane) lanes;   // empty if no column has a delay
    Record *ring;       // [MOST_REORDERED_ROWS]
    int64_t count;      // of the rows that have been put into it
    Record row;
} Stagger;

// These work as timeline_open(), timeline_start() and timeline_advance() do.
RAISES void stagger_open(Arena *arena, Stagger *stagger, Table *table);
sheave_status stagger_start(Stagger *stagger, const int64_t *resumed, sheave_error *error);
sheave_status stagger_advance(Stagger *stagger, sheave_error *error);

#endif
