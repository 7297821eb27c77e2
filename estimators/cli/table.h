// Plain aligned tables for people to read.
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "analysis/wording.h"
#include "core/arena.h"

#include <stdio.h>

typedef struct TextTable {
    Arena *arena; // for the text, where that arena's guard may raise before the table is printed; or NULL
    Arena own;
    char *text;
    size_t size, room;
} TextTable; // all but `arena` start zeroed

// Appends text in which \t ends a cell and \n a row. The first row is the heading.
RAISES void table_add(TextTable *table, const char *format, ...) PRINTF_LIKE(2);

// Prints the table and empties it. A column with nothing but numbers under its heading is aligned to the right.
void table_print(TextTable *table, FILE *stream);

#endif
