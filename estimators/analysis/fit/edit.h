// Small edits to YAML text that leave the rest of it as it is. Each gives the new text.
#ifndef ANALYSIS_FIT_EDIT_H
#define ANALYSIS_FIT_EDIT_H

#include "model/document/document.h"

// A node on one line.
RAISES const char *edit_print(Arena *arena, const Node *node);

// Puts `value` in the place of a single value or an alias.
RAISES const char *edit_replace(Arena *arena, const char *text, const Node *node, const char *value);

// Gives the key at a path of `depth` keys the value, or deletes it if that is NULL. Where an alias or a bare value is
// in the way, this edit only writes it out as a map; the next gets further.
RAISES const char *edit_path(Arena *arena, const char *text, const char *const *keys, int depth, const char *value);

#endif
