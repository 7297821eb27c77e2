// Plain aligned tables for people to read.
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "analysis/wording.h"

#include <stdio.h>

typedef struct Table {
    FILE *stream;
    char *text;
    size_t size;
} Table; // starts zeroed, and must stay in one place

// Appends text in which \t ends a cell and \n a row. The first row is the heading.
void table_add(Table *table, const char *format, ...) PRINTF_LIKE(2);

// Prints the table and empties it. A column with nothing but numbers under its heading is aligned to the right.
void table_print(Table *table, FILE *stream);

#endif
