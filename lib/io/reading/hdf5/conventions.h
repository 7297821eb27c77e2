// What a dataset's attributes say of its numbers, by the conventions of netCDF and CF, pandas and MATLAB.
#ifndef IO_READING_HDF5_CONVENTIONS_H
#define IO_READING_HDF5_CONVENTIONS_H

#include "io/reading/hdf5/columns.h"
#include "io/reading/hdf5/items.h"

enum {
    MOST_FILLS = 16
};

typedef struct Hdf5Column {
    Binding *binding;
    Hdf5Place place;
    Storage storage;
    size_t size; // of an item in the file
    hid_t dataset, memory_type;
    Hdf5Item *items; // of the block at hand
    char *texts;     // the same, TEXT_BYTES each, if they are text

    // What the items mean.
    Hdf5Item fills[MOST_FILLS]; // no value
    int fill_count;
    double least, most;   // items outside this range mean no value too
    uint64_t mask;        // of the bits of an unsigned number that is stored as signed, or 0
    double scale, offset; // that unpack the items, unless they were folded into the binding's own
    DatumKind moment;     // DATUM_DATE or DATUM_SPAN if they count ticks of time, or else none
    int64_t tick;         // in nanoseconds
} Hdf5Column;

// Fills in what the items of an open column mean. Raises if they are not the readings that they seem to be.
RAISES void heed_conventions(Arena *arena, Table *table, hid_t file, Hdf5Column *column);

Datum column_datum(const Hdf5Column *column, size_t at);

#endif
