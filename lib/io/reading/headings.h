// Finding a mapping's columns among the names that a file gives its own.
#ifndef IO_READING_HEADINGS_H
#define IO_READING_HEADINGS_H

#include "io/reading/table.h"

#define SAVE_AS_UTF8 "save the file as UTF-8 or state log.encoding"

typedef struct Headings {
    char *const *names; // [count]
    int count;
    const char *place; // "FILE:LINE" or "FILE", for messages
    bool marked;       // a # or % was taken off the first
} Headings;

// The heading that best fits a binding's `from`, or else its name; -1 if none does. *rival is one that fits as well, or
// -1.
int headings_find(const Headings *headings, const Mapping *mapping, const Binding *binding, int *rival);

// Raises that a column is missing, with the nearest of the headings that nothing else uses.
_Noreturn void headings_raise_missing(Arena *arena, const Headings *headings, const Mapping *mapping,
                                      const Binding *binding);

// A column number in quotes becomes a heading, if the header has it. Without quotes, that gets a warning.
void heed_number_as_heading(const Table *table, const Headings *header, Binding *binding);

// Sets each binding's source in a table of `width` columns, whose first row is at `place`. The header may be empty.
// Raises if a column is missing or in doubt.
RAISES void headings_bind(Arena *arena, const Table *table, const Headings *header, int width, const char *place);

// After the columns are found: a time that was not required and is not there becomes the row's number.
void number_rows_without_time(Mapping *mapping);

// Raises if the file gives a column a unit that is not SI, or not UTF-8, and the model states none. Warns if the model
// states another, or if the file's is unknown.
RAISES void binding_check_unit(Arena *arena, const Table *table, const char *place, const Binding *binding,
                               const char *unit);

// The size in SI of a unit as files spell it, or 0 if it is unknown.
double unit_in_file(const char *unit);

// The unit in "torque (mNm)" or "[mNm]", or NULL.
RAISES const char *heading_unit(Arena *arena, const char *heading);

#endif
