#include "io/result.h"

#include "core/relay.h"
#include "io/format.h"
#include "io/places.h"
#include "io/writing/behind.h"
#include "io/writing/writer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    const Writer *writer;
} FORMATS[] = {
    {"csv", &CSV_WRITER}, {"jsonl", &JSONL_WRITER}, {"ndjson", &JSONL_WRITER},
    {"h5", &HDF5_WRITER}, {"hdf5", &HDF5_WRITER},
};

// What the formats add of their own.
static const char *const RESERVED[] = {"t", "t_ns", "t_epoch", FORMAT_MARK};

static sheave_status choose_writer(const char *path, const char *format, const Writer **writer, sheave_error *error) {
    const char *dot = strrchr(path, '.'), *name = format ? format : dot ? dot + 1 : "";
    *writer = !format && path_is_stream(path) ? &CSV_WRITER : NULL;
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        if (!strcasecmp(name, FORMATS[i].name))
            *writer = FORMATS[i].writer;
    }
    if (!*writer && format)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there is no format '%s'; use csv, jsonl or h5", format);
    if (!*writer)
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "%s: the name does not tell the format; end it with .csv, .jsonl or .h5", path);
    if (*writer == &HDF5_WRITER && path_is_stream(path))
        return fail(error, SHEAVE_BAD_ARGUMENT, "HDF5 cannot be written to a stream; name a file, or use csv or jsonl");
    return SHEAVE_OK;
}

sheave_status result_format(const char *path, const char *format, const char **chosen, sheave_error *error) {
    const Writer *writer;
    TRY(choose_writer(path, format, &writer, error));
    *chosen = writer->name;
    return SHEAVE_OK;
}

static sheave_status check_names(const ResultRequest *request, const Writer *writer, sheave_error *error) {
    for (int i = 0; i < request->column_count; i++) {
        const char *name = request->columns[i].name;
        bool taken = request->state_count && (!strcmp(name, "covariance") || !strcmp(name, "states"));
        if (writer->event && !strcmp(name, "event"))
            return fail(error, SHEAVE_BAD_INPUT,
                        "%s: a column called 'event' would make each row look like an event; rename it in the model",
                        request->path);
        for (size_t r = 0; r < sizeof RESERVED / sizeof *RESERVED; r++)
            taken |= !strcmp(name, RESERVED[r]);
        for (int j = 0; j < i; j++)
            taken |= !strcmp(name, request->columns[j].name);
        if (taken)
            return fail(error, SHEAVE_BAD_INPUT, "%s: two columns would be called '%s'; rename one in the model",
                        request->path, name);
    }
    return SHEAVE_OK;
}

static void start_writer(void *context) {
    Result *result = context;
    result->writer->start(result);
}

sheave_status result_open(const ResultRequest *request, Result **opened, sheave_error *error) {
    *opened = NULL;
    const Writer *writer;
    TRY(choose_writer(request->path, request->format, &writer, error));
    if (request->state_count && writer != &HDF5_WRITER)
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s: only HDF5 holds the covariance; write to a .h5 file",
                    request->path);
    TRY(check_names(request, writer, error));
    Result *result = calloc(1, sizeof *result);
    if (!result)
        return out_of_memory(error);
    result->request = *request;
    result->writer = writer;
    sheave_status status = output_open(&result->output, request->path, request->inputs, error);
    if (status != SHEAVE_OK) {
        free(result);
        return status;
    }
    result->output.continues = request->continues;
    status = arena_guard(&result->arena, start_writer, result, error);
    if (status == SHEAVE_OK)
        *opened = result;
    else
        result_free(result);
    return status;
}

// A file with a hole in it must not grow further, or be taken for complete.
static sheave_status check_writable(const Result *result, sheave_error *error) {
    if (result->failed || result->finished)
        return fail(error, SHEAVE_IO_FAILED, "%s: cannot be written after it has failed or ended", result->output.name);
    return SHEAVE_OK;
}

static sheave_status note(Result *result, sheave_status status) {
    result->failed |= status != SHEAVE_OK;
    return status;
}

sheave_status result_write(Result *result, const ResultRow *row, sheave_error *error) {
    TRY(check_writable(result, error));
    if (result->given++ == ROWS_BEFORE_RELAY && result->request.writes_behind && *result->output.working &&
        !result->writer->event && !row->counts)
        result->behind = behind_start(result);
    return note(result,
                result->behind ? behind_write(result->behind, row, error) : result->writer->write(result, row, error));
}

sheave_status result_sync(Result *result, sheave_error *error) {
    TRY(check_writable(result, error));
    TRY(note(result, behind_drain(result->behind, error)));
    TRY(note(result, result->writer->flush(result, error)));
    return note(result, output_sync(&result->output, error));
}

bool result_has_failed(const Result *result) {
    return result->failed;
}

sheave_status result_event(Result *result, const Event *event, sheave_error *error) {
    TRY(check_writable(result, error));
    return result->writer->event ? note(result, result->writer->event(result, event, error)) : SHEAVE_OK;
}

static sheave_status finish(Result *result, sheave_error *error) {
    sheave_status drained = note(result, behind_drain(result->behind, error));
    behind_end(result->behind);
    result->behind = NULL;
    bool needed = result->state && !result->finished;
    result->finished = true;
    sheave_status status = needed ? result->writer->finish(result, drained == SHEAVE_OK ? error : NULL) : SHEAVE_OK;
    return drained == SHEAVE_OK ? status : drained;
}

sheave_status result_commit(Result *result, sheave_error *error) {
    TRY(check_writable(result, error));
    TRY(finish(result, error));
    return output_finish(&result->output, error);
}

const char *result_keep(Result *result) {
    if (!result)
        return NULL;
    finish(result, NULL);
    return result->stored ? output_keep(&result->output) : NULL;
}

void result_free(Result *result) {
    if (!result)
        return;
    finish(result, NULL);
    output_discard(&result->output);
    arena_free(&result->arena);
    free(result);
}
