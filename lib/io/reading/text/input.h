// The bytes of a file or a stream as UTF-8: unpacked if it is a gzip file, and converted from a stated encoding.
#ifndef IO_READING_TEXT_INPUT_H
#define IO_READING_TEXT_INPUT_H

#include "io/reading/table.h"

#include <iconv.h>
#include <zlib.h>

enum {
    INPUT_BYTES = 1 << 16 // the most that one read gives
};

typedef struct ByteStream {
    const Table *table;
    const char *path;
    int descriptor;
    gzFile file; // NULL for a stream
    int64_t size;
    bool begun, stopped;
    const char *encoding; // NULL if nothing is converted
    iconv_t converter;
    char *raw; // [INPUT_BYTES] read and not yet converted
    size_t raw_count;
} ByteStream;

// Sets the table's `stream`. Closing a zeroed one does nothing.
RAISES void input_open(Arena *arena, ByteStream *input, Table *table, const char *path);
void input_close(ByteStream *input);

// Waits for some bytes. *count is 0 at the end, and once a stream has been told to stop. `line` is for messages.
sheave_status input_read(ByteStream *input, char *bytes, size_t *count, int64_t line, sheave_error *error);

sheave_status input_rewind(ByteStream *input, sheave_error *error);

// The fraction of a file that has been read, but for the last `unused` bytes.
double input_progress(const ByteStream *input, size_t unused);

#endif
