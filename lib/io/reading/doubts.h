// Warnings about stamps and counts that can be read, but probably do not mean what they are taken to.
#ifndef IO_READING_DOUBTS_H
#define IO_READING_DOUBTS_H

#include "io/reading/table.h"

typedef struct Suspect {
    int repeats;   // how many values the column has had in rows that repeat the last stamp
    int64_t level; // the first count that was not 0
    int flips;     // how often the count has gone between `level` and 0
    bool high, cleared;
} Suspect;

typedef struct Doubts {
    int64_t first, last; // stamps
    int64_t stamps;      // distinct ones so far
    Suspect *columns;    // [column_count]
    bool repeating, told_of_repeats, told_of_resolution;
} Doubts;

// Takes each row in order of time, and warns of each doubt once.
void doubts_weigh(Doubts *doubts, const Table *table, const Record *record);
void doubts_conclude(Doubts *doubts, const Table *table); // after the last row

#endif
