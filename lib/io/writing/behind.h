// Rows handed to a second thread, which writes them. A failed write is reported a few blocks late.
#ifndef IO_WRITING_BEHIND_H
#define IO_WRITING_BEHIND_H

#include "core/arena.h"
#include "io/result.h"

typedef struct Behind Behind;

// NULL if there is no memory or no thread for it. From now on, call the result's writer only just after a drain.
RAISES Behind *behind_start(Result *result);

sheave_status behind_write(Behind *behind, const ResultRow *row, sheave_error *error);

// Waits until the writer has had every row. These accept NULL.
sheave_status behind_drain(Behind *behind, sheave_error *error);
void behind_end(Behind *behind); // after a drain

#endif
