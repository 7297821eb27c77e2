// Counts the calling thread's allocations, those of shared libraries included, and makes one of them fail.
#ifndef TESTS_SUPPORT_ALLOCATIONS_H
#define TESTS_SUPPORT_ALLOCATIONS_H

#include <stdbool.h>

// Every ck_assert allocates, so keep assertions out from between two readings.
long allocations_made(void);

// Makes the allocation `index` from now fail, counting from 0. Outside libraries need not survive that, so their
// allocations are counted towards it only with `libraries_too`.
void allocations_fail_at(long index, bool libraries_too);

// Lets allocations succeed again, and tells whether one was failed.
bool allocations_recover(void);

// While it is paused, allocations are neither counted nor failed.
void allocations_pause(bool paused);

#endif
