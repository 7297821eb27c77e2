// What a format must do to hold results.
#ifndef IO_WRITING_WRITER_H
#define IO_WRITING_WRITER_H

#include "core/arena.h"
#include "io/output.h"
#include "io/result.h"

typedef struct Writer {
    const char *name;
    // Runs inside the arena's guard, once the output is open.
    void (*start)(Result *result);
    sheave_status (*write)(Result *result, const ResultRow *row, sheave_error *error);
    // Passes the rows that it holds on to the file.
    sheave_status (*flush)(Result *result, sheave_error *error);
    // May be NULL.
    sheave_status (*event)(Result *result, const Event *event, sheave_error *error);
    // Called once, also after a failure. Leaves a readable file of result->stored rows, and holds nothing more.
    sheave_status (*finish)(Result *result, sheave_error *error);
} Writer;

struct Result {
    Arena arena;
    ResultRequest request;
    Output output;
    const Writer *writer;
    void *state;    // the writer's
    int64_t stored; // rows that have reached the file
    bool failed, finished;
    int64_t given;         // rows
    struct Behind *behind; // NULL, or the thread that calls the writer
};

extern const Writer CSV_WRITER, JSONL_WRITER, HDF5_WRITER;

#endif
