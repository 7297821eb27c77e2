// Lines split into fields by libcsv.
#ifndef IO_READING_TEXT_FIELDS_H
#define IO_READING_TEXT_FIELDS_H

#include "core/arena.h"

#include <csv.h>

typedef struct Fields {
    char **texts; // [count] without quotes and surrounding spaces, and with a space for a line break
    int count;
    bool open;      // inside quotes: the row goes on in the next line
    bool too_large; // past the limit on columns or on length; the fields beyond it are lost
    char separator; // a space stands for any run of spaces and tabs
    char *store, *free;
    struct csv_parser parser;
} Fields;

// Closing a zeroed one does nothing.
RAISES void fields_open(Arena *arena, Fields *fields, bool quotes);
void fields_close(Fields *fields);

// Forgets any open row.
void fields_restart(Fields *fields, char separator);

// Splits a line that is followed by '\n', or adds it to an open row. Fails only for lack of memory.
sheave_status fields_split(Fields *fields, const char *line, size_t length, sheave_error *error);

// The count without empty fields at the end.
int fields_filled(const Fields *fields);

#endif
