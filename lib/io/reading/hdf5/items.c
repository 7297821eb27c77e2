#include "io/reading/hdf5/items.h"

#include "core/numbers.h"
#include "io/reading/values.h"

#include <stdio.h>

hid_t choose_storage(hid_t stored, Storage *storage) {
    H5T_class_t class = H5Tget_class(stored);
    if (class == H5T_INTEGER || class == H5T_ENUM || class == H5T_FLOAT) {
        *storage = class == H5T_FLOAT ? (H5Tget_size(stored) <= sizeof(float) ? AS_SINGLE : AS_DOUBLE)
                   : H5Tget_sign(stored) == H5T_SGN_NONE ? AS_UNSIGNED
                                                         : AS_SIGNED;
        return H5Tcopy(class == H5T_FLOAT      ? H5T_NATIVE_DOUBLE
                       : *storage == AS_SIGNED ? H5T_NATIVE_INT64
                                               : H5T_NATIVE_UINT64);
    }
    if (class != H5T_STRING)
        return H5I_INVALID_HID;
    *storage = H5Tis_variable_str(stored) > 0 ? AS_VARIABLE_TEXT : AS_FIXED_TEXT;
    hid_t type = H5Tcopy(stored);
    if (*storage == AS_VARIABLE_TEXT ||
        (H5Tset_size(type, TEXT_BYTES) >= 0 && H5Tset_strpad(type, H5T_STR_NULLTERM) >= 0))
        return type;
    hdf5_release(type);
    return H5I_INVALID_HID;
}

Datum item_datum(Storage storage, Hdf5Item item) {
    static const DatumKind KINDS[] = {DATUM_SIGNED, DATUM_UNSIGNED, DATUM_DOUBLE, DATUM_SINGLE};
    return (Datum){KINDS[storage], .natural = item.natural};
}

typedef struct Attribute {
    hid_t handle, type; // the type to hold it in, which is negative if there is no such attribute
    Storage storage;
    hssize_t count;
} Attribute;

static Attribute open_attribute(hid_t object, const char *name) {
    Attribute attribute = {.handle = H5I_INVALID_HID, .type = H5I_INVALID_HID};
    if (H5Aexists(object, name) <= 0)
        return attribute;
    attribute.handle = H5Aopen(object, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute.handle), stored = H5Aget_type(attribute.handle);
    attribute.count = H5Sget_simple_extent_npoints(space);
    attribute.type = choose_storage(stored, &attribute.storage);
    hdf5_release(stored);
    hdf5_release(space);
    return attribute;
}

static void close_attribute(const Attribute *attribute) {
    hdf5_release(attribute->type);
    hdf5_release(attribute->handle);
}

static bool holds_numbers(const Attribute *attribute, int room) {
    return attribute->type > 0 && attribute->storage < AS_FIXED_TEXT && attribute->count > 0 &&
           attribute->count <= room;
}

int attribute_items(hid_t object, const char *name, hid_t type, void *items, int room) {
    Attribute attribute = open_attribute(object, name);
    bool done = holds_numbers(&attribute, room) && H5Aread(attribute.handle, type, items) >= 0;
    close_attribute(&attribute);
    return done ? (int)attribute.count : 0;
}

double attribute_number(hid_t object, const char *name, double otherwise) {
    Attribute attribute = open_attribute(object, name);
    Hdf5Item item;
    bool done = holds_numbers(&attribute, 1) && H5Aread(attribute.handle, attribute.type, &item) >= 0;
    close_attribute(&attribute);
    return done ? number_read(datum_text(item_datum(attribute.storage, item)).text, NULL) : otherwise;
}

AttributeText attribute_text(hid_t object, const char *name) {
    Attribute attribute = open_attribute(object, name);
    AttributeText result = {""};
    char *text = NULL;
    if (attribute.type > 0 && attribute.storage >= AS_FIXED_TEXT && attribute.count == 1)
        H5Aread(attribute.handle, attribute.type, attribute.storage == AS_FIXED_TEXT ? (void *)result.text : &text);
    if (text) {
        snprintf(result.text, sizeof result.text, "%s", text);
        H5free_memory(text);
    }
    close_attribute(&attribute);
    return result;
}
