// Helpers that write log.h5, and check what the reader makes of its columns tau and enc.
#ifndef TESTS_SUPPORT_HDF5_LOGS_H
#define TESTS_SUPPORT_HDF5_LOGS_H

#include "io/hdf5_library.h"
#include "logs.h"

hid_t create(hsize_t user_block);

// Writes a compressed dataset, which is a vector if `columns` is 0.
void put(hid_t file, const char *path, hid_t type, hsize_t rows, hsize_t columns, const void *data);
void put_attribute(hid_t file, const char *path, const char *name, hid_t type, const void *value);
hid_t text_type(size_t size);

// These also check that the reader has left nothing open.
void expect_rows(const char *section, const char *rows);
void expect_refusal(const char *section, const char *message);

#endif
