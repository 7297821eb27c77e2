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
    ARRAY_FLOAT32,  // float; it is compared with `missing`, and read as a stamp, at a float's precision
    ARRAY_TEXT      // const char *, read as a CSV cell is; NULL is no value
} ArrayType;

typedef struct LogArray {
    const char *name;
    ArrayType type;
    const void *items;     // [rows]
    const uint8_t *absent; // [rows] not 0 where there is no value; may be NULL
} LogArray;

// All of it must outlive the log.
typedef struct LogArrays {
    const LogArray *arrays; // [count]
    int count;
    int64_t rows;
} LogArrays;

#endif
