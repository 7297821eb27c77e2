#include "core/name_index.h"

#include "core/hash.h"

struct NamePlace {
    const char *name; // NULL if it is vacant
    int position;
};

// Its own place, or the vacant one that it would take.
static struct NamePlace *place_of(const NameIndex *index, const char *name) {
    uint64_t hash = hash_text(HASH_START, name), mask = (uint64_t)index->capacity - 1, at = (hash ^ hash >> 32) & mask;
    while (index->places[at].name && strcmp(index->places[at].name, name) != 0)
        at = (at + 1) & mask;
    return &index->places[at];
}

void name_index_add(Arena *arena, NameIndex *index, const char *name) {
    if (2 * index->count >= index->capacity) {
        NameIndex old = *index;
        index->capacity = old.capacity ? 4 * old.capacity : 16;
        index->places = NEW(arena, struct NamePlace, index->capacity);
        for (int i = 0; i < old.capacity; i++)
            if (old.places[i].name)
                *place_of(index, old.places[i].name) = old.places[i];
    }
    struct NamePlace *place = place_of(index, name);
    if (!place->name)
        *place = (struct NamePlace){name, index->count};
    index->count++;
}

int name_index_find(const NameIndex *index, const char *name) {
    const struct NamePlace *place = index->count ? place_of(index, name) : NULL;
    return place && place->name ? place->position : -1;
}
