// OpenBLAS asks for a large buffer for each thread, and when a limit on memory refuses it, asks again for ever.
#ifndef CLI_BLAS_H
#define CLI_BLAS_H

#include "core/error.h"

// Call it first. It undoes the processor affinity that kept OpenBLAS from starting threads while it was loaded.
void blas_start(void);

// Under such a limit, takes one buffer now or fails, and lowers `jobs` to the one thread that it serves.
sheave_status blas_reserve(int *jobs, sheave_error *error);

#endif
