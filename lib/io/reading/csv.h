// What the search for a CSV file's header leaves for the reading of its rows.
#ifndef IO_READING_CSV_H
#define IO_READING_CSV_H

#include "io/reading/cells.h"
#include "io/reading/fields.h"
#include "io/reading/headings.h"
#include "io/reading/lines.h"
#include "io/reading/table.h"

enum {
    WIDTHS_KEPT = 8
};

typedef struct Csv {
    Lines lines;
    Fields fields;
    Headings header;  // with no names if there is none
    int fewest, most; // fields that a row must have, and may fill
    int last_used;    // the last field that is read
    LinesMark first_row;
    size_t widths[WIDTHS_KEPT]; // of the latest numbers that ended a row, as a ring
    int64_t width_count;
} Csv;

// Finds the separator and the columns, and leaves the lines at the first row. Raises inside a guard.
void csv_find_columns(Arena *arena, Csv *csv, const Table *table);

// Whether a line is a remark: it starts with #, % or //, and not as a spreadsheet's #REF! does.
bool csv_is_comment(const char *line);

#endif
