// What the fuzzers of logs share. Rows must come in order, hold finite numbers, and be the same when read again.
#ifndef TESTS_FUZZ_LOGS_H
#define TESTS_FUZZ_LOGS_H

#include "core/hash.h"
#include "fuzz.h"
#include "io/log.h"

#include <math.h>

enum {
    MOST_ROWS = 10000 // log.time.period can make millions from two
};

static const LogColumn COLUMNS[] = {{.name = "tau"},
                                    {.name = "enc", .count = true},
                                    {.name = "z", .optional = true},
                                    {.name = "step", .count = true, .optional = true, .increments = true}};
static const char *const PLACES[] = {"model.yaml:", "/proc/self/fd/", "frame:", NULL};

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
    int left = MOST_ROWS;
    for (bool more; (status = source->next(source, &row, &more, &error)) == SHEAVE_OK && more && left--;
         earlier = row.time) {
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

// The section is the text up to `end`.
static void try_log(const LogFile *file, const uint8_t *bytes, const uint8_t *end) {
    Trial trial = {
        .request = {
            .files = file, .file_count = 1, .columns = COLUMNS, .column_count = sizeof COLUMNS / sizeof *COLUMNS}};
    trial.section = arena_print(&trial.arena, "%.*s", (int)(end - bytes), bytes);
    if (arena_guard(&trial.arena, read_section, &trial, NULL) == SHEAVE_OK)
        read_twice(&trial.request);
    arena_free(&trial.arena);
}

#endif
