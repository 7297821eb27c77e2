#include "workbench/kept.h"

#include <stdlib.h>
#include <string.h>

typedef struct KeptOpening {
    KeptRows *kept;
    Arena *arena;
    const ResultRequest *request;
} KeptOpening;

static void copy_names(void *context) {
    const KeptOpening *opening = context;
    const ResultRequest *request = opening->request;
    KeptRows *kept = opening->kept;
    Arena *arena = opening->arena;
    kept->names = NEW(arena, const char *, request->column_count);
    kept->units = NEW(arena, const char *, request->column_count);
    kept->counting = NEW(arena, bool, request->column_count);
    kept->state_names = NEW(arena, const char *, request->state_count);
    for (int i = 0; i < request->column_count; i++) {
        const ResultColumn *column = &request->columns[i];
        kept->names[i] = arena_print(arena, "%s", column->name);
        kept->units[i] = arena_print(arena, "%s", column->unit ? column->unit : "");
        kept->counting[i] = column->count;
        kept->has_counts |= column->count;
    }
    for (int i = 0; i < request->state_count; i++)
        kept->state_names[i] = arena_print(arena, "%s", request->states[i]);
}

sheave_status kept_open(KeptRows *kept, Arena *arena, const ResultRequest *request, sheave_error *error) {
    *kept = (KeptRows){.origin = request->origin, .columns = request->column_count, .states = request->state_count};
    return arena_guard(arena, copy_names, &(KeptOpening){kept, arena, request}, error);
}

// Makes room for `rows` of `size` bytes. If there is none, the block stays as it was and *fits is cleared.
static void *resized(void *block, int64_t rows, size_t size, bool *fits) {
    void *moved = size ? realloc(block, (size_t)rows * size) : NULL;
    *fits &= moved || !size;
    return moved ? moved : block;
}

sheave_status kept_add(KeptRows *kept, const ResultRow *row, sheave_error *error) {
    size_t columns = kept->columns, counts = kept->has_counts ? columns : 0,
           cells = (size_t)kept->states * kept->states;
    if (kept->count == kept->capacity) {
        int64_t capacity = kept->capacity ? 2 * kept->capacity : 64;
        bool fits = true;
        kept->times = resized(kept->times, capacity, sizeof *kept->times, &fits);
        kept->values = resized(kept->values, capacity, columns * sizeof *kept->values, &fits);
        kept->counts = resized(kept->counts, capacity, counts * sizeof *kept->counts, &fits);
        kept->covariances = resized(kept->covariances, capacity, cells * sizeof *kept->covariances, &fits);
        if (!fits)
            return out_of_memory(error);
        kept->capacity = capacity;
    }
    size_t at = (size_t)kept->count++;
    kept->times[at] = row->time;
    if (columns)
        memcpy(kept->values + at * columns, row->values, columns * sizeof *kept->values);
    if (counts)
        memcpy(kept->counts + at * counts, row->counts, counts * sizeof *kept->counts);
    if (cells)
        memcpy(kept->covariances + at * cells, row->covariance, cells * sizeof *kept->covariances);
    return SHEAVE_OK;
}

void kept_free(KeptRows *kept) {
    free(kept->times);
    free(kept->values);
    free(kept->counts);
    free(kept->covariances);
    *kept = (KeptRows){0};
}
