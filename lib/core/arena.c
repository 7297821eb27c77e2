#include "core/arena.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 64
};

// Each allocation is a block of its own, so that memory checkers see its bounds.
struct ArenaBlock {
    struct ArenaBlock *next;
    size_t size;
};

struct ArenaGuard {
    jmp_buf jump;
    sheave_error *error;
    volatile sheave_status status;
};

static char *block_start(const struct ArenaBlock *block) {
    char *start = (char *)(block + 1);
    return start + ALIGNMENT - (uintptr_t)start % ALIGNMENT;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    bool fits = size == 0 || count < (SIZE_MAX / 2) / size;
    struct ArenaBlock *block = fits ? calloc(1, sizeof *block + ALIGNMENT + count * size) : NULL;
    if (!block) {
        if (arena->guard)
            arena_raise(arena, SHEAVE_NO_MEMORY, "out of memory");
        return NULL;
    }
    block->next = arena->blocks;
    block->size = count * size;
    arena->blocks = block;
    return block_start(block);
}

const void *arena_find(const Arena *arena, const void *place, size_t *size) {
    for (const struct ArenaBlock *block = arena->blocks; block; block = block->next) {
        *size = block->size;
        if ((uintptr_t)place - (uintptr_t)block_start(block) <= block->size)
            return block_start(block);
    }
    return NULL;
}

size_t arena_size(const Arena *arena, size_t alignment) {
    size_t size = 0;
    for (const struct ArenaBlock *block = arena->blocks; block; block = block->next)
        size += (block->size + alignment - 1) / alignment * alignment;
    return size;
}

char *arena_print(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char brief[128]; // most texts fit, and are formatted only once
    size_t size = (size_t)vsnprintf(brief, sizeof brief, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size, 1);
    if (text && size <= sizeof brief) {
        memcpy(text, brief, size);
    } else if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_free(Arena *arena) {
    // The arena may itself live in one of its blocks.
    struct ArenaBlock *block = arena->blocks;
    arena->blocks = NULL;
    while (block) {
        struct ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}

sheave_status arena_guard(Arena *arena, void (*work)(void *context), void *context, sheave_error *error) {
    struct ArenaGuard guard = {.error = error, .status = SHEAVE_OK};
    struct ArenaGuard *outer = arena->guard;
    arena->guard = &guard;
    if (!setjmp(guard.jump))
        work(context);
    arena->guard = outer;
    return guard.status;
}

void arena_raise(Arena *arena, sheave_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(arena->guard->error, status, format, arguments);
    va_end(arguments);
    arena->guard->status = status;
    longjmp(arena->guard->jump, 1);
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t size) {
    if (count < *capacity)
        return items;
    int larger = count ? 2 * count : 8;
    void *moved = arena_allocate(arena, (size_t)larger, size);
    if (count)
        memcpy(moved, items, (size_t)count * size);
    *capacity = larger;
    return moved;
}
