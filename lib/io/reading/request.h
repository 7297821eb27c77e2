// What a log does with its request as it opens.
#ifndef IO_READING_REQUEST_H
#define IO_READING_REQUEST_H

#include "io/reading/table.h"

// Makes the request point to copies of its files, columns and names. Raises.
RAISES void request_copy(Arena *arena, LogRequest *request);

// Of the entries in log.files that no file of the tally's request is named after.
void request_warn_of_unused_settings(const LogTally *tally);

#endif
