// A file that takes its name only once it is complete, and never the name of an input.
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "core/error.h"

#include <limits.h>
#include <stdio.h>

typedef struct Output {
    int descriptor;
    const char *name;       // for messages
    char target[PATH_MAX];  // the name that it will take
    char working[PATH_MAX]; // its name meanwhile; "" for a stream, which is written in place
    char partial[PATH_MAX]; // the name that output_keep() gives it: out.partial.csv for out.csv
    bool replaces;          // an older file has the name
    bool has_twins;         // that file has other hard links, so it is overwritten and not renamed over
    bool continues;         // set by the caller: a file under `partial` holds earlier rows, and must stay
} Output;

// "-" is standard output. `inputs` ends with NULL and may be NULL; "-" there is standard input. `path` must outlive the
// output. Ignore SIGPIPE and SIGXFSZ to get errors in their place. After success, finish, keep or discard it.
sheave_status output_open(Output *output, const char *path, const char *const *inputs, sheave_error *error);

sheave_status output_write(const Output *output, const void *bytes, size_t size, sheave_error *error);

// Waits until all that was written would outlast a power cut.
sheave_status output_sync(const Output *output, sheave_error *error);

// Gives the file its name. If that fails, an older file is unchanged, and this one can still be kept or discarded.
sheave_status output_finish(Output *output, sheave_error *error);

// Keeps an unfinished file, and gives the name that it has, or NULL if it was written in place.
const char *output_keep(Output *output);

void output_discard(Output *output);

// The error for a write that failed with the error number `number`.
sheave_status output_failure(const Output *output, int number, sheave_error *error);

// Opens, writes and finishes. After a failure the new file is removed.
sheave_status output_save(const char *path, const char *const *inputs, const void *bytes, size_t size,
                          sheave_error *error);

// The same, atomically: no kill or power cut can leave it half written. Other hard links keep the older file.
sheave_status output_save_at_once(const char *path, const char *const *inputs, const void *bytes, size_t size,
                                  sheave_error *error);

// Refuses two outputs that are one file, by any spelling. Either may be NULL.
sheave_status output_check_distinct(const char *a, const char *b, sheave_error *error);

// Fails as output_open() would if `path` is one of the inputs: for a check before long work.
sheave_status output_check(const char *path, const char *const *inputs, sheave_error *error);

// The same, and fails too if it cannot be created. A pipe is left alone, since closing it would end its reader's input.
sheave_status output_try(const char *path, const char *const *inputs, sheave_error *error);

// Writes all the bytes, waiting for a pipe that does not block. Gives 0 or an error number.
int write_all(int descriptor, const void *bytes, size_t size);

#endif
