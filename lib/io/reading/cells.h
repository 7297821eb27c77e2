// The text of a CSV cell as a number, a count or a stamp. Each call gives NULL, or what is wrong and what to do.
#ifndef IO_READING_CELLS_H
#define IO_READING_CELLS_H

#include "io/reading/mapping.h"

// How one file writes numbers. The decimal mark is learnt from the first number that shows it.
typedef struct Notation {
    char mark; // 0 until known
    bool stated;
    char separator;
    const char *ahead,
        *ahead_end; // the text at hand, from the present line on, to settle what 1,234 means
    bool in_doubt;  // a cell's decimal mark was in conflict, so other rows may have been misread too
} Notation;

// Fills `number`, unless the text means no value.
const char *cell_read(Notation *notation, const Binding *binding, char *text, Decimal *number, bool *present);

// Reads the datum of the time, or of a part of it. Sets *dated if that is a date.
const char *cell_read_stamp(Notation *notation, const Mapping *mapping, const Binding *time, int64_t *stamp,
                            bool *dated);

// Whether it is empty, or a usual word or the column's own for no value.
bool cell_is_missing(const Binding *binding, const char *text);

// Whether it is a number or a date, in any notation.
bool cell_is_numeric(const char *text);

#endif
