// The encoding of a snapshot: little-endian words of eight bytes, and named blocks of them.
#ifndef OBSERVER_SNAPSHOT_WORDS_H
#define OBSERVER_SNAPSHOT_WORDS_H

#include "core/hash.h"

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
    WORD = 8
};

// One walk through the observer serves to measure, to write and to read.
typedef struct Walk {
    unsigned char *out;
    const unsigned char *in;
    size_t at;
} Walk;

static inline uint64_t word_at(const unsigned char *bytes, size_t at) {
    uint64_t word;
    memcpy(&word, bytes + at, WORD);
    return le64toh(word);
}

static inline void walk_word(Walk *walk, void *field) {
    uint64_t word;
    if (walk->out) {
        memcpy(&word, field, WORD);
        word = htole64(word);
        memcpy(walk->out + walk->at, &word, WORD);
    } else if (walk->in) {
        word = word_at(walk->in, walk->at);
        memcpy(field, &word, WORD);
    }
    walk->at += WORD;
}

static inline void walk_words(Walk *walk, void *fields, int count) {
    for (ptrdiff_t i = 0; i < count; i++)
        walk_word(walk, (char *)fields + i * WORD);
}

// After the fixed part come named blocks, so that a model may gain or lose some, and a later version add more. Each
// has a hash of its name, a count of words, and these. In format 1 each is one word long, and has no count.
typedef struct Blocks {
    Walk walk; // when reading, it stays at the first block
    size_t end;
    bool counted;
} Blocks;

#define ANY_COUNT SIZE_MAX

// Gives the place of a block's words, or 0 if there is none of that name and length.
static inline size_t find_block(const Blocks *blocks, uint64_t name, size_t count) {
    size_t head = (size_t)(blocks->counted ? 2 : 1) * WORD;
    for (size_t at = blocks->walk.at; at + head <= blocks->end;) {
        uint64_t words = blocks->counted ? word_at(blocks->walk.in, at + WORD) : 1;
        if (words > (blocks->end - at - head) / WORD)
            break;
        if (word_at(blocks->walk.in, at) == name && (words == count || count == ANY_COUNT))
            return at + head;
        at += head + words * WORD;
    }
    return 0;
}

// Walks `count` words that lie `stride` bytes apart. Gives false if a snapshot being read lacks them, and zeroes them.
static inline bool walk_block(Blocks *blocks, const char *name, void *first, size_t count, size_t stride) {
    uint64_t hash = hash_text(HASH_START, name);
    Walk found = {.in = blocks->walk.in}, *walk = found.in ? &found : &blocks->walk;
    if (found.in)
        found.at = find_block(blocks, hash, count);
    else if (count)
        walk_words(walk, (uint64_t[]){hash, count}, 2);
    bool lacking = found.in && !found.at;
    for (size_t i = 0; i < count; i++) {
        if (lacking)
            memset((char *)first + i * stride, 0, WORD);
        else
            walk_word(walk, (char *)first + i * stride);
    }
    return !lacking;
}

#endif
