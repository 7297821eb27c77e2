// CSV and JSON Lines: one line a row, differing in what stands before each cell and for an empty one.
#include "io/decimal.h"
#include "io/format.h"
#include "io/json.h"
#include "io/writing/writer.h"

#include <csv.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    BATCH_BYTES = 1 << 16
};

typedef struct TextWriter {
    const char *opening, *empty, *closing;
    const char **before; // [columns + 1] the last is for the epoch time
    char *batch, *end;
    int64_t batch_rows;
    off_t size; // of the file, as of its last whole batch
} TextWriter;

static sheave_status flush(Result *result, sheave_error *error) {
    TextWriter *text = result->state;
    size_t size = (size_t)(text->end - text->batch);
    int64_t rows = text->batch_rows;
    text->end = text->batch;
    text->batch_rows = 0;
    sheave_status status = output_write(&result->output, text->batch, size, error);
    if (status != SHEAVE_OK) {
        // Half a line would read as a wrong number.
        if (*result->output.working && ftruncate(result->output.descriptor, text->size))
            result->stored = 0;
        return status;
    }
    text->size += (off_t)size;
    result->stored += rows;
    return SHEAVE_OK;
}

static char *append(char *out, const char *text) {
    while (*text)
        *out++ = *text++;
    return out;
}

static sheave_status write_row(Result *result, const ResultRow *row, sheave_error *error) {
    const ResultRequest *request = &result->request;
    TextWriter *text = result->state;
    char *out = decimal_write_seconds(append(text->end, text->opening), row->time);
    for (int i = 0; i < request->column_count; i++) {
        out = append(out, text->before[i]);
        out = !isfinite(row->values[i])   ? append(out, text->empty)
              : request->columns[i].count ? decimal_write_count(out, row->counts[i])
                                          : decimal_write(out, row->values[i]);
    }
    if (request->origin)
        out = decimal_write_seconds(append(out, text->before[request->column_count]),
                                    (int64_t)((uint64_t)request->origin + (uint64_t)row->time));
    text->end = append(out, text->closing);
    text->batch_rows++;
    return request->live || text->end - text->batch >= BATCH_BYTES ? flush(result, error) : SHEAVE_OK;
}

static const char *name_of(const Result *result, int column) {
    return column < result->request.column_count ? result->request.columns[column].name : "t_epoch";
}

// The batch has room beyond its limit for a header and a row. Quoting makes a byte of a name six at the most.
static TextWriter *start_text(Result *result, TextWriter layout) {
    TextWriter *text = NEW(&result->arena, TextWriter, 1);
    *text = layout;
    size_t room = BATCH_BYTES + 4 * DECIMAL_ROOM;
    for (int i = 0; i <= result->request.column_count; i++)
        room += 6 * strlen(name_of(result, i)) + 2 * (size_t)DECIMAL_ROOM;
    text->batch = text->end = NEW(&result->arena, char, room);
    text->before = NEW(&result->arena, const char *, result->request.column_count + 1);
    return text;
}

// ---- CSV ----

static char *append_heading(Arena *arena, char *out, const char *name) {
    if (*name && strchr("=+-@\t\r", *name)) // a spreadsheet would run it as a formula
        name = arena_print(arena, "'%s", name);
    size_t length = strlen(name);
    return strpbrk(name, ",;\" \t\r\n") ? out + csv_write(out, 2 * length + 2, name, length) : append(out, name);
}

static void start_csv(Result *result) {
    const ResultRequest *request = &result->request;
    const char *closing = request->as_log ? arena_print(&result->arena, ",%d\n", FORMAT_VERSION) : "\n";
    TextWriter *text = start_text(result, (TextWriter){.opening = "", .empty = "", .closing = closing});
    char *out = append(text->end, "t");
    for (int i = 0; i < request->column_count + (request->origin != 0); i++) {
        text->before[i] = ",";
        out = append_heading(&result->arena, append(out, ","), name_of(result, i));
    }
    text->end = append(out, request->as_log ? "," FORMAT_MARK "\n" : "\n");
    result->state = text;
}

const Writer CSV_WRITER = {.name = "csv", .start = start_csv, .write = write_row, .flush = flush, .finish = flush};

// ---- JSON Lines ----

// Takes over `value`, which is NULL if jansson ran out of memory or met text that is not UTF-8. Gives 0 on any failure.
static size_t dump(json_t *value, char *out, size_t room) {
    size_t size = value ? json_dumpb(value, out, room, JSON_COMPACT | JSON_ENCODE_ANY) : 0;
    json_decref(value);
    return size <= room ? size : 0;
}

static void start_jsonl(Result *result) {
    const char *closing =
        result->request.as_log ? arena_print(&result->arena, ",\"" FORMAT_MARK "\":%d}\n", FORMAT_VERSION) : "}\n";
    TextWriter *text = start_text(result, (TextWriter){.opening = "{\"t\":", .empty = "null", .closing = closing});
    for (int i = 0; i <= result->request.column_count; i++) {
        size_t size = dump(json_string(name_of(result, i)), text->batch, BATCH_BYTES);
        if (!size)
            arena_raise(&result->arena, SHEAVE_NO_MEMORY, "out of memory, or the name '%s' is not UTF-8",
                        name_of(result, i));
        text->before[i] = arena_print(&result->arena, ",%.*s:", (int)size, text->batch);
    }
    result->state = text;
}

// Gives the new end, or NULL if memory ran out. A member with no value is left out.
static char *append_member(char *out, const char *key, const char *value) {
    if (!out || !value)
        return out;
    out = append(append(append(out, ",\""), key), "\":");
    size_t size = dump(json_any_string(value), out, BATCH_BYTES / 8);
    return size ? out + size : NULL;
}

static sheave_status write_event(Result *result, const Event *event, sheave_error *error) {
    TextWriter *text = result->state;
    TRY(flush(result, error));
    char *out = decimal_write_seconds(append(text->end, text->opening), event->time);
    out = append_member(append_member(out, "event", event->event), "name", event->name);
    out = append_member(out, "message", event->message);
    for (const char *const *more = event->texts; more && *more; more += 2)
        out = append_member(out, more[0], more[1]);
    for (const EventNumber *number = event->numbers; out && number && number->key; number++)
        if (isfinite(number->value))
            out = decimal_write(append(append(append(out, ",\""), number->key), "\":"), number->value);
    if (!out)
        return out_of_memory(error);
    text->end = append(out, text->closing);
    return flush(result, error);
}

const Writer JSONL_WRITER = {
    .name = "jsonl", .start = start_jsonl, .write = write_row, .flush = flush, .event = write_event, .finish = flush};
