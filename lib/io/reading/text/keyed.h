// Text whose lines name their own cells: JSON Lines, and cells with labels.
#ifndef IO_READING_TEXT_KEYED_H
#define IO_READING_TEXT_KEYED_H

#include "io/reading/text/pairs.h"

typedef struct Keyed {
    Lines *lines;
    Pairs pairs;
    int objects;            // lines in a row that were JSON, while the table's start is looked for
    int64_t first_object;   // the line of the first of them
    uint64_t layout;        // a hash of the names for which `places` holds
    int *places;            // [bindings] among the pairs, or -1
    const Binding *doubled; // one that two of those names fit
} Keyed;

RAISES void keyed_open(Arena *arena, Keyed *keyed, Lines *lines, const Mapping *mapping);

// Whether the table starts at this line. With no line, at the end, whether what went before was such a table.
bool keyed_starts(Keyed *keyed, Table *table, const TextLine *line);

// Call it once the table is known to start at the last line.
void keyed_bind(Keyed *keyed, Table *table);

ReadStatus keyed_next(Keyed *keyed, Table *table, Record *record, TextLine *line, sheave_error *error);

#endif
