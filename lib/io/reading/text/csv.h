// CSV: the search for its header (csv_header.c, csv_start.c), and the reading of its rows (csv.c).
#ifndef IO_READING_TEXT_CSV_H
#define IO_READING_TEXT_CSV_H

#include "io/reading/headings.h"
#include "io/reading/text/fields.h"
#include "io/reading/text/lines.h"

enum {
    WIDTHS_KEPT = 8
};

typedef struct Csv {
    Lines *lines;
    Fields fields;
    Headings header;            // with no names if there is none
    int fewest, most;           // fields that a row must have, and may fill
    int last_used;              // the last field that is read
    size_t widths[WIDTHS_KEPT]; // of the latest numbers that ended a row, as a ring
    int64_t width_count;
    int64_t doubted_comments;
} Csv;

typedef struct HeaderSearch HeaderSearch;
RAISES HeaderSearch *csv_search(Arena *arena, Csv *csv, Lines *lines, Table *table);
RAISES TextLine csv_search_line(HeaderSearch *search); // reads the next

// Whether the table starts at that line. If so, binds the columns and leaves the lines at the first row. Raises if
// there is no more hope of a table.
RAISES bool csv_starts(HeaderSearch *search);

// `line` is left as the row's last.
ReadStatus csv_next(Csv *csv, Table *table, Record *record, TextLine *line, sheave_error *error);
void csv_restart(Csv *csv);

// How a row with no line end ends.
typedef enum RowEnding {
    ENDING_WHOLE,
    ENDING_OPEN,  // in a number that is used
    ENDING_SHORT, // in one that is shorter than those above it
    ENDING_BROKEN
} RowEnding;

RowEnding csv_ending(const Csv *csv);

// Whether a line is a remark: it starts with #, % or //, and not as a spreadsheet's #REF! does.
bool csv_is_comment(const Mapping *mapping, const char *line);

// Whether the fields are words about the log: they start with no number, and have none for a time.
bool csv_is_metadata(const Csv *csv, const Mapping *mapping);

#endif
