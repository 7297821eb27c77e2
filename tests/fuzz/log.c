// Logs: the first line is the model's log: section, and the rest is the file. Rows must come in order, hold finite
// numbers, and be the same when read again.
#include "io/log.h"
#include "core/hash.h"
#include "fuzz.h"
#include "io/reading/table.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static const LogColumn COLUMNS[] = {{.name = "tau"}, {.name = "enc", .count = true}, {.name = "z", .optional = true}};
static const char *const PLACES[] = {"model.yaml:", "/proc/self/fd/", NULL};

typedef struct Trial {
    Arena arena;
    const char *section;
    LogRequest request;
} Trial;

static void read_section(void *context) {
    Trial *trial = context;
    trial->request.section = document_read_text(&trial->arena, "model.yaml", trial->section);
}

static uint64_t hash_rows(RowSource *source) {
    uint64_t hash = HASH_START;
    int64_t earlier = INT64_MIN;
    sheave_error error;
    sheave_status status;
    Row row;
    for (bool more; (status = source->next(source, &row, &more, &error)) == SHEAVE_OK && more; earlier = row.time) {
        REQUIRE(row.time >= earlier);
        hash = hash_bytes(hash, (int64_t[]){row.time, row.line}, 2 * sizeof(int64_t));
        for (const Cell *cell = row.cells; cell < row.cells + sizeof COLUMNS / sizeof *COLUMNS; cell++) {
            REQUIRE(isfinite(cell->value));
            hash = hash_bytes(hash, (double[]){cell->present, (double)cell->count, cell->value}, 3 * sizeof(double));
        }
    }
    require_located(status, &error, PLACES);
    return hash;
}

static void read_twice(const LogRequest *request) {
    Log *log;
    sheave_error error;
    require_located(log_open(request, &log, &error), &error, PLACES);
    if (!log)
        return;
    RowSource *source = log_rows(log);
    uint64_t first = hash_rows(source);
    REQUIRE(source->rewind(source, NULL) == SHEAVE_OK && hash_rows(source) == first);
    log_close(log);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint8_t *end = memchr(bytes, '\n', size);
    if (!end)
        return -1;
    size_t length = size - (size_t)(end + 1 - bytes);
    int file = memfd_create("log", 0);
    REQUIRE(write(file, end + 1, length) == (ssize_t)length);
    Trial trial = {.request = {.file_count = 1, .columns = COLUMNS, .column_count = sizeof COLUMNS / sizeof *COLUMNS}};
    LogFile named = {.name = "wheels", .path = arena_print(&trial.arena, "/proc/self/fd/%d", file)};
    trial.request.files = &named;
    trial.section = arena_print(&trial.arena, "%.*s", (int)(end - bytes), bytes);
    // The bytes of an HDF5 file are parsed by its own library.
    if (!hdf5_source.recognises(&named) && arena_guard(&trial.arena, read_section, &trial, NULL) == SHEAVE_OK)
        read_twice(&trial.request);
    arena_free(&trial.arena);
    close(file);
    return 0;
}
