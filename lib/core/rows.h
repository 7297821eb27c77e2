// Rows of a log, as readers hand them to whatever estimates from them.
#ifndef CORE_ROWS_H
#define CORE_ROWS_H

#include "core/error.h"

typedef struct Cell {
    bool present;
    int64_t count; // for a sensor that counts
    double value;  // for anything else, in SI units
} Cell;

typedef struct Row {
    int64_t time;      // nanoseconds; epoch and ISO stamps count from the first row
    const Cell *cells; // for a model's log: its inputs, then its sensors. Valid until the next row
    const char *file;  // where the row came from, for messages
    int64_t line;
} Row;

typedef struct RowSource RowSource;
struct RowSource {
    const char *name;
    // Sets *more to false at the end, and to true when it has filled `row`.
    sheave_status (*next)(RowSource *source, Row *row, bool *more, sheave_error *error);
    sheave_status (*rewind)(RowSource *source, sheave_error *error);
    // May be NULL. The row that comes so many after the next; or NULL if that is past the end or a fault, or too far to
    // see yet. The cells of the last row that was given out may be lost.
    const Row *(*peek)(RowSource *source, int distance);
};

#endif
