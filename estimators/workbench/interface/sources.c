// A host's sources as the files of runs.
#include "workbench/interface/call.h"

#include <string.h>

#define SAME_TYPE(theirs, ours) _Static_assert((int)(theirs) == (int)(ours), "the types of arrays differ")
SAME_TYPE(SHEAVE_ARRAY_DOUBLE, ARRAY_FLOAT64);
SAME_TYPE(SHEAVE_ARRAY_INT64, ARRAY_INT64);
SAME_TYPE(SHEAVE_ARRAY_DATETIME, ARRAY_DATETIME);
SAME_TYPE(SHEAVE_ARRAY_DURATION, ARRAY_DURATION);
SAME_TYPE(SHEAVE_ARRAY_UINT64, ARRAY_UINT64);
SAME_TYPE(SHEAVE_ARRAY_FLOAT, ARRAY_FLOAT32);
SAME_TYPE(SHEAVE_ARRAY_TEXT, ARRAY_TEXT);

// An item of a host's array of sized structs, whose size may be another version's. Read the first before any other.
static sheave_status read_item(void *ours, size_t our_size, const void *items, int index, sheave_error *error) {
    if (!items)
        return fail(error, SHEAVE_BAD_ARGUMENT, "a list is missing; give it, or a count of 0");
    return sized_read(ours, our_size, (const char *)items + (size_t)index * *(const size_t *)items, error);
}

static sheave_status read_arrays(Arena *arena, const sheave_source *source, LogFile *file, sheave_error *error) {
    if (source->array_count < 0 || source->rows < 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s: a count is negative; give 0 or more", file->path);
    LogArrays *table = NEW(arena, LogArrays, 1);
    LogArray *arrays = NEW(arena, LogArray, source->array_count);
    if (!table || !arrays)
        return out_of_memory(error);
    for (int i = 0; i < source->array_count; i++) {
        sheave_array array = {0};
        TRY(read_item(&array, sizeof array, source->arrays, i, error));
        if (!array.name || (!array.items && source->rows > 0) || (unsigned)array.type > SHEAVE_ARRAY_TEXT)
            return fail(error, SHEAVE_BAD_ARGUMENT, "%s: array %d lacks a name, items or a known type; give all three",
                        file->path, i);
        arrays[i] = (LogArray){array.name, (ArrayType)array.type, array.items, array.absent};
    }
    *table = (LogArrays){.arrays = arrays, .count = source->array_count, .rows = source->rows};
    file->arrays = table;
    return SHEAVE_OK;
}

sheave_status read_sources(Arena *arena, const sheave_source *sources, int count, const char *fallback,
                           const LogFile **files, sheave_error *error) {
    if (count < 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "a count of sources is negative; give 0 or more");
    LogFile *made = NEW(arena, LogFile, count);
    if (!made)
        return out_of_memory(error);
    for (int i = 0; i < count; i++) {
        sheave_source source = {0};
        TRY(read_item(&source, sizeof source, sources, i, error));
        if (!source.path && !source.arrays)
            return fail(error, SHEAVE_BAD_ARGUMENT, "a %s has neither a path nor arrays; give one", fallback);
        made[i] = (LogFile){.name = source.name,
                            .path = source.path   ? source.path
                                    : source.name ? source.name
                                                  : fallback};
        if (source.arrays)
            TRY(read_arrays(arena, &source, &made[i], error));
    }
    *files = made;
    return SHEAVE_OK;
}

static sheave_status join(RunFiles *run, const LogFile *file, sheave_error *error) {
    for (int i = 0; i < run->count; i++)
        if (!file->name || !run->files[i].name || strcmp(file->name, run->files[i].name) == 0)
            return fail(error, SHEAVE_BAD_ARGUMENT, "%s and %s belong to one run; give each a name of its own",
                        run->files[i].path, file->path);
    run->count++;
    return SHEAVE_OK;
}

sheave_status read_logs(sheave_result *call, sheave_error *error) {
    const sheave_task *asked = &call->asked;
    RunList *runs = &call->task.runs;
    TRY(read_sources(&call->arena, asked->logs, asked->log_count, "log", &call->sources, error));
    if (!(runs->items = NEW(&call->arena, RunFiles, asked->log_count)))
        return out_of_memory(error);
    for (int i = 0; i < asked->log_count; i++) {
        sheave_source source = {0};
        TRY(read_item(&source, sizeof source, asked->logs, i, error));
        if (source.joins && i > 0)
            TRY(join(&runs->items[runs->count - 1], &call->sources[i], error));
        else
            runs->items[runs->count++] = (RunFiles){&call->sources[i], 1};
    }
    return SHEAVE_OK;
}
