// Finds a name's place in a long list without going through it.
#ifndef CORE_NAME_INDEX_H
#define CORE_NAME_INDEX_H

#include "core/arena.h"

typedef struct NameIndex {
    struct NamePlace *places;
    int capacity; // a power of two
    int count;    // of the names that were added
} NameIndex;      // starts zeroed

// The list's next name, which must outlive the index. It runs inside the arena's guard.
RAISES void name_index_add(Arena *arena, NameIndex *index, const char *name);

// Where the name first stands in the list, or -1.
int name_index_find(const NameIndex *index, const char *name);

#endif
