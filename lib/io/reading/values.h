// What a source holds in one row, turned into a stamp and cells. Every format shares this.
#ifndef IO_READING_VALUES_H
#define IO_READING_VALUES_H

#include "io/reading/table.h"

typedef struct Fault {
    const Binding *binding; // NULL if there is no fault
    const char *text;       // what is wrong with its datum, and what to do
} Fault;

// Fills the record from the datum of each binding that has a source.
Fault values_read(Table *table, Record *record);

// A datum as a message would quote it.
typedef struct DatumText {
    char text[64];
} DatumText;
DatumText datum_text(Datum datum);

#endif
