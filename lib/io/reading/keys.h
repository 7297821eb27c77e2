// What the readers of the parts of a log: section share.
#ifndef IO_READING_KEYS_H
#define IO_READING_KEYS_H

#include "io/reading/mapping.h"

#define LONGEST_SPAN 4e9 // seconds; two of them still fit 64 bits as nanoseconds

// A file's own settings, and those for all files.
typedef struct Settings {
    const Node *own, *shared;
} Settings;

const Node *settings_get(Settings settings, const char *key);
Settings settings_enter(Settings settings, const char *key);

// A mapping while it is read. Its bindings move as more are added.
typedef struct MappingDraft {
    Arena *arena;
    Mapping *mapping;
    LIST(Binding) bindings;
} MappingDraft;

// Gives the index.
RAISES int draft_add(MappingDraft *draft, Binding binding);

bool key_is_blank(const Node *node);
RAISES int key_entries(Arena *arena, const Node *map); // of a map whose keys are the user's
RAISES double key_number(Arena *arena, const Node *node, double least, double most);
RAISES int64_t key_span(Arena *arena, const Node *node, double least); // nanoseconds; 0 if the node is NULL

// A heading, a path or a column number.
RAISES void key_source(const MappingDraft *draft, const Node *node, Binding *binding);

// Adds the request's columns, and then their tags and operands.
RAISES void read_column_keys(MappingDraft *draft, const LogRequest *request, int file, Settings settings);

// Raises what is wrong with any entry under `columns`, wanted or not.
RAISES void check_column_keys(Arena *arena, const Node *columns);

// Adds the parts of the time, and then the time.
RAISES void read_time_keys(MappingDraft *draft, Settings time);

// Whether the file's delay names a parameter. The model then applies it, and only to the columns that the file claims.
RAISES bool is_delay_a_parameter(Arena *arena, const Node *settings);

const Node *file_settings(const LogRequest *request, int file);

#endif
