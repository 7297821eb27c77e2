// Records of one size, in an unnamed file that vanishes with the process.
#ifndef OBSERVER_SMOOTHER_SPILL_H
#define OBSERVER_SMOOTHER_SPILL_H

#include "core/error.h"

typedef struct Spill {
    int descriptor; // -1 until something is written
    size_t record;
} Spill;

// The first write does this too. Once it is open, threads may read and write different records at once.
sheave_status spill_open(Spill *spill, sheave_error *error);

sheave_status spill_write(Spill *spill, int64_t first, int64_t count, const void *records, sheave_error *error);
sheave_status spill_read(const Spill *spill, int64_t first, int64_t count, void *records, sheave_error *error);
void spill_close(Spill *spill);

#endif
