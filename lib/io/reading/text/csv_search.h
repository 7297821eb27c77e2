// What the search for a CSV file's header shares with the start of its table.
#ifndef IO_READING_TEXT_CSV_SEARCH_H
#define IO_READING_TEXT_CSV_SEARCH_H

#include "io/reading/text/csv.h"

struct HeaderSearch {
    Arena *arena;
    Csv *csv;
    Table *table;
    Mapping *mapping;
    TextLine line;
    TextLine open;    // the lines since a quote was opened, joined by spaces, which may yet be a header
    int open_count;   // of those
    int numeric;      // lines in a row that began with a digit
    bool by_number;   // no header is needed
    int score;        // of the line most like a header so far, which is kept in csv->header
    const char *hint; // advice for the message, if no header is found
};

RAISES const char *search_place(HeaderSearch *search); // "FILE:LINE"

// For a header, `marked` takes off the comment's mark that NumPy and MATLAB put before it.
RAISES Headings search_split(HeaderSearch *search, const TextLine *line, char separator, bool marked);

// Binds the columns in a table of that width.
RAISES void search_bind(HeaderSearch *search, int width);

// From the header, or the first row if there is none: binds the columns, and leaves the lines at the first row.
RAISES void search_start_table(HeaderSearch *search, char separator);

#endif
