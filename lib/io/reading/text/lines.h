// A file or a stream, line by line. A line is given out as soon as its end has arrived.
#ifndef IO_READING_TEXT_LINES_H
#define IO_READING_TEXT_LINES_H

#include "io/reading/text/input.h"

typedef struct TextLine {
    char *text; // followed by '\n' whatever ended it, and valid until the next line; NULL at the end
    size_t length;
    bool cut; // nothing ended it
} TextLine;

typedef struct Lines {
    ByteStream input;
    TextLine last;
    bool again; // the last line is the next one too
    bool ended;
    bool after_return;          // a line feed that comes next belongs to the last line
    bool binary;                // there was a zero byte
    char *buffer, *start, *end; // what has been read and not given out lies from `start` to `end`
    int64_t number;             // of the last line
} Lines;

// To close, close the input.
RAISES void lines_open(Arena *arena, Lines *lines, Table *table, const char *path);

// Leaves out a byte-order mark, and the mapping's prefix.
sheave_status lines_next(Lines *lines, TextLine *line, sheave_error *error);

// Makes the last line the next one again.
void lines_put_back(Lines *lines);

// Goes back to just after that line.
sheave_status lines_return(Lines *lines, int64_t number, sheave_error *error);

double lines_progress(const Lines *lines);

#endif
