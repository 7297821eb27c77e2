// Formats that are recognised but not read. The refusal names the format, and says how to convert it.
#ifndef IO_READING_TEXT_FOREIGN_H
#define IO_READING_TEXT_FOREIGN_H

#include "io/reading/table.h"

// Fails if a file's first bytes are those of such a format.
sheave_status refuse_foreign(const Table *table, const char *path, const char *bytes, size_t count,
                             sheave_error *error);

// Always fails. A folder may be a ROS 2 bag.
sheave_status refuse_folder(const Table *table, const char *path, int descriptor, sheave_error *error);

#endif
