// Readings from what was logged: the rows of a long table joined, values that were left out or repeated put right,
// formulas worked out, and increments made whole.
#ifndef IO_READING_SHAPING_H
#define IO_READING_SHAPING_H

#include "io/reading/timeline.h"

typedef struct Shaper {
    Timeline timeline;
    const Record *head; // the next row; NULL at the end
    bool needed;        // otherwise the timeline's rows pass through
    bool taken;         // the timeline's head has been used
    Record row;
    Cell *last;      // [column_count] the last value logged
    double *carried; // [column_count] the part of a count that increments have left over
} Shaper;

// These work as timeline_open(), timeline_start() and timeline_advance() do.
RAISES void shaper_open(Arena *arena, Shaper *shaper, Table *table);
sheave_status shaper_start(Shaper *shaper, const int64_t *resumed, sheave_error *error);
sheave_status shaper_advance(Shaper *shaper, sheave_error *error);

#endif
