// Where in an HDF5 file a mapping's columns are.
#ifndef IO_READING_HDF5_COLUMNS_H
#define IO_READING_HDF5_COLUMNS_H

#include "io/hdf5_library.h"
#include "io/reading/headings.h"

#define HDF5_DAMAGED "%s: the HDF5 file is damaged, cut short or still being written; close or copy it again"

// A vector, one member of a table, or one line of a 2-D array.
typedef struct Hdf5Place {
    const char *dataset;  // its path
    const char *member;   // or NULL. One inside another is named as in pose.x
    const char **members; // the same, name by name, ending in NULL
    const char *path;     // as a model would name it: /t, /table/member or /array/2
    int axis;             // along which time runs
    hsize_t line;         // along an array's other axis
    hsize_t rows;
} Hdf5Place;

// Gives a place for each binding, and sets `source` in those that have one.
RAISES Hdf5Place *hdf5_find_columns(Arena *arena, hid_t file, const Table *table);

#endif
