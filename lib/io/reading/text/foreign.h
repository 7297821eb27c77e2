// Files that are known and not read. Each is refused by its name, with the way to get it in.
#ifndef IO_READING_TEXT_FOREIGN_H
#define IO_READING_TEXT_FOREIGN_H

#include "io/reading/table.h"

// Fails if a file's first bytes are those of such a format.
sheave_status refuse_foreign(const Table *table, const char *path, const char *bytes, size_t count,
                             sheave_error *error);

// Always fails. A folder may be a ROS 2 bag.
sheave_status refuse_folder(const Table *table, const char *path, int descriptor, sheave_error *error);

#endif
