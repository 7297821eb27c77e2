// An arena owns many allocations and frees them together.
//
// Set-up code runs inside arena_guard(). There any failure, of memory or of the user's file, jumps straight back to the
// guard, so that code which builds things reads without error paths. Whatever it holds must belong to an arena.
#ifndef CORE_ARENA_H
#define CORE_ARENA_H

#include "core/error.h"

// Marks a function that can make that jump. tests/conventions.py keeps the marks true.
#define RAISES

typedef struct Arena {
    struct ArenaBlock *blocks;
    struct ArenaGuard *guard;
} Arena; // starts zeroed

// Zeroed, and aligned for vectors. Out of memory, it raises inside a guard and gives NULL outside.
RAISES void *arena_allocate(Arena *arena, size_t count, size_t size);
#define NEW(arena, Type, count) ((Type *)arena_allocate((arena), (size_t)(count), sizeof(Type)))

RAISES char *arena_print(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(Arena *arena);

// The allocation that a place is in or at the end of, with its size; or NULL if it is not this arena's.
const void *arena_find(const Arena *arena, const void *place, size_t *size);

// The room that its allocations would take if they were packed at that alignment.
size_t arena_size(const Arena *arena, size_t alignment);

// Runs work(context), and gives the status that it raised or SHEAVE_OK. Guards nest.
sheave_status arena_guard(Arena *arena, void (*work)(void *context), void *context, sheave_error *error);
_Noreturn void arena_raise(Arena *arena, sheave_status status, const char *format, ...) PRINTF_LIKE(3);

// A list that grows inside a guard. PUSH gives the new, zeroed item's address, which holds until the next PUSH.
#define LIST(Type)                                                                                                     \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        int count, capacity;                                                                                           \
    }
#define PUSH(arena, list)                                                                                              \
    ((list).items = arena_grow((arena), (list).items, (list).count, &(list).capacity, sizeof *(list).items),           \
     &(list).items[(list).count++])
#define FOR_EACH(item, list)                                                                                           \
    for (__typeof__((list).items + 0) item = (list).items, item##_end = item ? item + (list).count : item;             \
         item != item##_end; item++)

RAISES void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t size);

#endif
