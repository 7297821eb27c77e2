// The items of HDF5 datasets and attributes, as they are held in memory.
#ifndef IO_READING_HDF5_ITEMS_H
#define IO_READING_HDF5_ITEMS_H

#include "io/hdf5_library.h"
#include "io/reading/mapping.h"

enum {
    TEXT_BYTES = 128
};

typedef enum Storage {
    AS_SIGNED,
    AS_UNSIGNED,
    AS_DOUBLE,
    AS_SINGLE, // held as a double too
    AS_FIXED_TEXT,
    AS_VARIABLE_TEXT
} Storage;

typedef union Hdf5Item {
    int64_t whole;
    uint64_t natural;
    double value;
    char *text;
} Hdf5Item;

// The type in which to hold items of the type `stored`; negative if they are neither numbers nor text.
hid_t choose_storage(hid_t stored, Storage *storage);

Datum item_datum(Storage storage, Hdf5Item item); // of a number

// Reads an attribute of at most `room` numbers as `type`, and gives how many it has, or 0.
int attribute_items(hid_t object, const char *name, hid_t type, void *items, int room);

// A float is taken as the decimal that it was made from.
double attribute_number(hid_t object, const char *name, double otherwise);

// Empty if there is no such text.
typedef struct AttributeText {
    char text[TEXT_BYTES];
} AttributeText;
AttributeText attribute_text(hid_t object, const char *name);

#endif
