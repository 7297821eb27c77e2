// One file as a table of stamps and cells, whatever its format.
#ifndef IO_READING_TABLE_H
#define IO_READING_TABLE_H

#include "io/reading/cells.h"

// What the files of one log share.
typedef struct Tally {
    LogCounts counts;
    const LogRequest *request;
    bool quiet;
} Tally;

// Warns unless `occurrence`, from 1, is past the first few.
void tally_warn(const Tally *tally, int64_t occurrence, const char *format, ...) PRINTF_LIKE(3);

bool is_utf8(const char *text, size_t length);

// Messages quote the file, whose control characters and stray bytes must not reach a terminal.
void make_printable(char *message);

typedef struct Record {
    int64_t stamp; // nanoseconds, as the file has them; unset at a fixed rate
    int64_t line;  // in HDF5, the row from 1
    Cell *cells;   // [column_count] a table fills those that it has, and leaves the rest alone
} Record;

typedef enum Reading {
    READ_ROW,
    READ_END,
    READ_BAD_ROW, // the error says why; the next row can still be read
    READ_FAILED
} Reading;

typedef struct Table Table;
struct Table {
    const char *name;
    Mapping *mapping;
    Tally *tally;
    bool stream;
    Notation notation;
    // `error` is never NULL.
    Reading (*next)(Table *table, Record *record, sheave_error *error);
    sheave_status (*rewind)(Table *table, sheave_error *error);
    double (*progress)(const Table *table);
    void (*close)(Table *table); // set as soon as there is something to release
    void *state;
};

#define READ_TWICE "%s: a stream cannot be read twice; save it to a file first"

// A source of rows is one of these, in a file of its own, and one entry in the list in log.c.
typedef struct SourceKind {
    bool (*recognises)(const LogFile *file); // NULL for the last, which takes whatever is left
    // Takes a table with its first three fields set, and binds the mapping's columns. Raises inside a guard.
    void (*open)(Arena *arena, Table *table, const LogFile *file);
} SourceKind;

extern const SourceKind memory_source, hdf5_source, text_source;

#endif
