// Running the built command, which $SHEAVE names.
#ifndef BENCH_CHILD_H
#define BENCH_CHILD_H

#include "bench.h"

typedef struct Cost {
    double seconds, processor_seconds, megabytes;
} Cost;

// `arguments` follow the program's name, and end with NULL. It prints nothing. Raises if it fails.
Cost run_command(Bench *bench, const char *const *arguments);

// The same with another build.
Cost run_program(Bench *bench, const char *program, const char *const *arguments);

#endif
