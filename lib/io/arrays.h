// A log that is in memory, as named columns. The model's log: section applies to it as to a file with those headings.
#ifndef IO_ARRAYS_H
#define IO_ARRAYS_H

#include "core/error.h"

// New types go at the end.
typedef enum ArrayType {
    ARRAY_FLOAT64,  // double; NaN is no value
    ARRAY_INT64,    // int64_t
    ARRAY_DATETIME, // int64_t nanoseconds since 1970, whatever log.time.unit says; INT64_MIN is no value
    ARRAY_DURATION, // int64_t nanoseconds, likewise
    ARRAY_UINT64,   // uint64_t
    ARRAY_FLOAT32,  // float, which meets `missing` and serves as a stamp at its own precision
    ARRAY_TEXT      // const char *, read as a CSV cell is; NULL is no value
} ArrayType;

typedef struct LogArray {
    const char *name;
    ArrayType type;
    const void *items;     // [rows]
    const uint8_t *absent; // [rows] not 0 where there is no value; may be NULL
} LogArray;

// Whole arrays, or with `next` one chunk of rows after another. All of it must outlive the log.
typedef struct LogArrays {
    const LogArray *arrays; // [count] with `next`, only their names and types are used
    int count;
    int64_t rows; // with `next`, an estimate of the total for the sake of progress, or 0
    // Points `items` and `absent` of chunk[0..count) at the next *rows rows, which stay until the next call. An array
    // whose `items` is left NULL has no values in this chunk. *rows is left 0 at the end. `error` is never NULL.
    sheave_status (*next)(void *context, LogArray *chunk, int64_t *rows, sheave_error *error);
    // Makes `next` start again. Without it, chunks are a stream, which can be read only once.
    sheave_status (*rewind)(void *context, sheave_error *error);
    void *context;
} LogArrays;

#endif
