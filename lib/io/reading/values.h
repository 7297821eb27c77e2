// What a source holds in one row, turned into a stamp and cells. Every format shares this.
#ifndef IO_READING_VALUES_H
#define IO_READING_VALUES_H

#include "io/reading/table.h"

typedef struct Fault {
    const Binding *binding;
    const char *text; // what is wrong with its datum, and what to do
} Fault;

// Fills the record from the datum of each binding that has a source. Gives READ_ROW, READ_OTHER, or with a fault
// READ_BAD_ROW or READ_FAILED.
ReadStatus values_read(Table *table, Record *record, Fault *fault);

// Fills in the message for a fault in the column of that heading. `number` is the column's, or 0 to leave it out.
void fault_describe(const Table *table, const Record *record, Fault fault, const char *heading, int number,
                    sheave_error *error);

// A datum as a message would quote it.
typedef struct DatumText {
    char text[64];
} DatumText;
DatumText datum_text(Datum datum);

double datum_number(Datum datum); // of any kind but none and text

// Refuses a log whose FORMAT_MARK holds a later version than this one reads.
RAISES void check_format_version(Arena *arena, const Table *table, Datum mark);

// Fails unless the value is whole and fits 64 bits, with or without a sign.
bool count_of_value(double value, int64_t *count);

#endif
