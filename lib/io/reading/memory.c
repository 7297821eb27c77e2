// The rows of arrays in memory, whole or chunk after chunk.
#include "io/format.h"
#include "io/reading/headings.h"
#include "io/reading/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    TEXT_BYTES = 256 // far more than a number, a date or a tag needs
};

typedef struct Memory {
    const LogArrays *given;
    LogArray *chunk;   // [given->count]
    char *texts;       // [bindings x TEXT_BYTES] copies, since reading a cell may rewrite it
    int64_t rows, at;  // in the chunk
    int64_t delivered; // in all
    bool ended;
} Memory;

static Datum datum_at(const LogArray *array, int64_t row, char *text) {
    if (!array->items || (array->absent && array->absent[row]))
        return (Datum){0};
    const int64_t *wholes = array->items;
    switch (array->type) {
    case ARRAY_FLOAT64:
        return (Datum){DATUM_DOUBLE, .value = ((const double *)array->items)[row]};
    case ARRAY_FLOAT32:
        return (Datum){DATUM_SINGLE, .value = ((const float *)array->items)[row]};
    case ARRAY_INT64:
    case ARRAY_UINT64:
        return (Datum){array->type == ARRAY_INT64 ? DATUM_SIGNED : DATUM_UNSIGNED, .whole = wholes[row]};
    case ARRAY_DATETIME:
    case ARRAY_DURATION:
        if (wholes[row] == INT64_MIN)
            return (Datum){0};
        return (Datum){array->type == ARRAY_DATETIME ? DATUM_DATE : DATUM_SPAN, .whole = wholes[row]};
    case ARRAY_TEXT:
        break;
    }
    const char *given = ((const char *const *)array->items)[row];
    if (snprintf(text, TEXT_BYTES, "%s", given ? given : "") >= TEXT_BYTES)
        text[TEXT_BYTES - 2] = '?'; // so that the start of it is not taken for the number
    return (Datum){DATUM_TEXT, .text = text};
}

static sheave_status fetch_chunk(Memory *memory, sheave_error *error) {
    const LogArrays *given = memory->given;
    memory->at = memory->rows = 0;
    for (int i = 0; i < given->count; i++)
        memory->chunk[i] =
            given->next ? (LogArray){.name = given->arrays[i].name, .type = given->arrays[i].type} : given->arrays[i];
    if (given->next) {
        error_set(error, SHEAVE_IO_FAILED, "the next rows of the log could not be had"); // unless `next` says more
        sheave_status status = given->next(given->context, memory->chunk, &memory->rows, error);
        if (status != SHEAVE_OK)
            return error->status = status;
    } else if (!memory->delivered) {
        memory->rows = given->rows;
    }
    memory->ended = memory->rows <= 0;
    return SHEAVE_OK;
}

static ReadStatus next(Table *table, Record *record, sheave_error *error) {
    Memory *memory = table->state;
    Mapping *mapping = table->mapping;
    if (!memory->ended && memory->at >= memory->rows && fetch_chunk(memory, error))
        return READ_FAILED;
    if (memory->ended)
        return READ_END;
    for (Binding *b = mapping->bindings; b <= mapping->time; b++)
        if (b->source >= 0)
            b->datum =
                datum_at(&memory->chunk[b->source], memory->at, memory->texts + (b - mapping->bindings) * TEXT_BYTES);
    memory->at++;
    record->line = ++memory->delivered;
    Fault fault;
    ReadStatus reading = values_read(table, record, &fault);
    if (fault.binding)
        fault_describe(table, record, fault, memory->given->arrays[fault.binding->source].name, 0, error);
    return reading;
}

static sheave_status rewind_rows(Table *table, sheave_error *error) {
    Memory *memory = table->state;
    if (table->stream)
        return fail(error, SHEAVE_BAD_INPUT, READ_TWICE, table->name);
    *memory = (Memory){.given = memory->given, .chunk = memory->chunk, .texts = memory->texts};
    return memory->given->next ? memory->given->rewind(memory->given->context, error) : SHEAVE_OK;
}

static double progress(const Table *table) {
    const Memory *memory = table->state;
    if (memory->ended || memory->given->rows <= 0)
        return memory->ended;
    return memory->delivered < memory->given->rows ? (double)memory->delivered / (double)memory->given->rows : 1;
}

static bool recognises(const LogFile *file) {
    return file->arrays != NULL;
}

static void open_arrays(Arena *arena, Table *table, const LogFile *file) {
    const LogArrays *given = file->arrays;
    Memory *memory = table->state = NEW(arena, Memory, 1);
    char **names = NEW(arena, char *, given->count);
    for (int i = 0; i < given->count; i++) {
        const LogArray *array = &given->arrays[i];
        if (!array->name || (unsigned)array->type > ARRAY_TEXT || (!given->next && !array->items && given->rows > 0))
            arena_raise(arena, SHEAVE_BAD_ARGUMENT, "%s: array %d lacks a name, a known type or its items", table->name,
                        i + 1);
        names[i] = arena_print(arena, "%s", array->name);
        if (strcmp(array->name, FORMAT_MARK) == 0) // as in a simulated file that was read into a table
            mapping_make_plain(table->mapping);
    }
    memory->given = given;
    memory->chunk = NEW(arena, LogArray, given->count);
    memory->texts = NEW(arena, char, (table->mapping->column_count + 1) * TEXT_BYTES);
    table->stream = given->next && !given->rewind;
    table->next = next;
    table->rewind = rewind_rows;
    table->progress = progress;
    headings_bind(arena, table, &(Headings){.names = names, .count = given->count, .place = table->name}, given->count,
                  table->name);
}

const SourceKind memory_source = {recognises, open_arrays};
