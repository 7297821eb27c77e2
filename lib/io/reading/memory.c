// The rows of arrays in memory.
#include "io/format.h"
#include "io/reading/headings.h"
#include "io/reading/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    TEXT_BYTES = 256 // far more than a number, a date or a tag needs
};

typedef struct ArrayReader {
    const LogArrays *given;
    char *texts; // [bindings x TEXT_BYTES] copies, since reading a cell may rewrite it
    int64_t next;
} ArrayReader;

static Datum datum_at(const LogArray *array, int64_t row, char *text) {
    if (array->absent && array->absent[row])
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

static ReadStatus next(Table *table, Record *record, sheave_error *error) {
    ArrayReader *reader = table->state;
    const LogArray *arrays = reader->given->arrays;
    Mapping *mapping = table->mapping;
    if (reader->next >= reader->given->rows)
        return READ_END;
    for (Binding *b = mapping->bindings; b <= mapping->time; b++)
        if (b->source >= 0)
            b->datum = datum_at(&arrays[b->source], reader->next, reader->texts + (b - mapping->bindings) * TEXT_BYTES);
    record->line = ++reader->next;

    Fault fault;
    ReadStatus reading = values_read(table, record, &fault);
    if (fault.binding)
        fault_describe(table, record, fault, arrays[fault.binding->source].name, 0, error);
    return reading;
}

static sheave_status rewind_rows(Table *table, sheave_error *error) {
    (void)error;
    ((ArrayReader *)table->state)->next = 0;
    return SHEAVE_OK;
}

static double progress(const Table *table) {
    const ArrayReader *reader = table->state;
    return reader->given->rows > 0 ? (double)reader->next / (double)reader->given->rows : 1;
}

static bool recognises(const LogFile *file) {
    return file->arrays != NULL;
}

static void open_arrays(Arena *arena, Table *table, const LogFile *file) {
    const LogArrays *given = file->arrays;
    ArrayReader *reader = table->state = NEW(arena, ArrayReader, 1);
    char **names = NEW(arena, char *, given->count);
    for (int i = 0; i < given->count; i++) {
        const LogArray *array = &given->arrays[i];
        if (!array->name || (unsigned)array->type > ARRAY_TEXT || (!array->items && given->rows > 0))
            arena_raise(arena, SHEAVE_BAD_ARGUMENT, "%s: array %d lacks a name, a known type or its items", table->name,
                        i + 1);
        names[i] = arena_print(arena, "%s", array->name);
        if (strcmp(array->name, FORMAT_MARK) != 0)
            continue;
        mapping_make_plain(table->mapping); // as for a simulated file that was read into a table
        if (given->rows > 0)
            check_format_version(arena, table, datum_at(array, 0, (char[TEXT_BYTES]){0}));
    }
    reader->given = given;
    reader->texts = NEW(arena, char, (table->mapping->column_count + 1) * TEXT_BYTES);
    table->next = next;
    table->rewind = rewind_rows;
    table->progress = progress;
    headings_bind(arena, table, &(Headings){.names = names, .count = given->count, .place = table->name}, given->count,
                  table->name);
}

const SourceKind memory_source = {recognises, open_arrays};
