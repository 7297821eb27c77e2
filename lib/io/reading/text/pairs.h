// One line that names its own cells, split into names and texts. Numbers stay text, so that stamps and counts keep
// every digit and the NaN that Python writes can be read; a library that builds values would do neither.
#ifndef IO_READING_TEXT_PAIRS_H
#define IO_READING_TEXT_PAIRS_H

#include "io/reading/text/lines.h"

typedef struct Pairs {
    char **names, **texts; // [count]
    int count;
    char *store, *free, *end;
} Pairs;

RAISES void pairs_open(Arena *arena, Pairs *pairs);

// Each of these gives NULL, or what is wrong with the line.

// A JSON object. What is nested is named as in pose.x or position[0]; null is empty, and true and false are 1 and 0.
const char *pairs_from_json(Pairs *pairs, const TextLine *line);

// Cells such as ms:10, with the mapping's mark between label and value. Text with no label is passed over.
const char *pairs_from_labels(Pairs *pairs, const TextLine *line, const Mapping *mapping);

#endif
