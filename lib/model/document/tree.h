// Building and editing a document's nodes: what the files of this folder share.
#ifndef MODEL_DOCUMENT_TREE_H
#define MODEL_DOCUMENT_TREE_H

#include "core/name_index.h"
#include "model/document/document.h"

enum {
    LARGEST_FILE = 1 << 20,
    LARGEST_TREE = 64 << 20, // bytes of nodes and text, with aliases and tables expanded
    DEEPEST_NESTING = 32,
    MOST_ITEMS = 10000, // in one list or map
    MOST_FILES = 16     // in a chain of `extends`
};

typedef struct Tree {
    Arena *arena;
    Document *document;
    size_t size;
} Tree;

// ---- tree.c ----

// Counts `bytes` against LARGEST_TREE.
void tree_charge(Tree *tree, const Node *place, size_t bytes);

// An empty node at the position of `place`.
Node *tree_node(Tree *tree, NodeKind kind, const Node *place);
Node *tree_text(Tree *tree, const char *text, const Node *place);
Node *tree_copy(Tree *tree, const Node *node);

// `key` is NULL for a list.
void tree_append(Tree *tree, Node *parent, Node *key, Node *item);
void tree_remove(Node *parent, int index);

// A key's position, or -1.
int tree_find(const Node *map, const char *key);

// The same for a map that is searched often, and meanwhile only grows. `index` starts zeroed, and serves that map
// alone.
int tree_look_up(Tree *tree, const Node *map, NameIndex *index, const char *key);

// The map at a dotted path of plain keys, or NULL.
Node *tree_section(Node *root, const char *path);

// A child's path. A key that holds a dot is put in quotes.
const char *tree_path(Tree *tree, const Node *place, const char *parent, const char *key);

// Gives every node its path.
void tree_name(Tree *tree, Node *root);

// Like arena_guard(), but calls release(context) and then raises again whatever work(context) raised.
void tree_finally(Arena *arena, void (*work)(void *), void (*release)(void *), void *context);

// ---- node.c ----

bool node_is_empty(const Node *node);
bool node_is_off(const Node *node);
bool node_is_flag(const Node *node);

// Raises that `key` is not in `map`, which is called `path`, with the nearest spelling.
_Noreturn void node_raise_missing(Arena *arena, const Node *place, const Node *map, const char *path, const char *key);

// ---- read.c ----

// Nodes of a setting carry no position.
Node *tree_read(Tree *tree, const char *name, const char *text, bool setting);

// ---- merge.c ----

// The paths of the maps whose keys are names that the user chooses, then NULL.
extern const char *const NAMED_SECTIONS[];
bool is_named_section(const char *path);

// Whether `off` can take away the key at this path.
bool is_removable(const char *path);

// Whether this is log.columns, or the same of one file.
bool lists_columns(const char *path);

// A parameter that is a bare number as {value: number}, a bare heading as {from: heading}; anything else unchanged.
Node *long_form(Tree *tree, Node *item, const char *parent);

// `over` laid on `base`, which are the values of `key` in the map at the path `parent`. Both are used up.
Node *merge(Tree *tree, Node *base, Node *over, const char *parent, const char *key);

// Takes out what is switched off in the map at `path`, and below it.
void remove_switched_off(Tree *tree, Node *map, const char *path);

// ---- repeat.c ----

void repeat_entries(Tree *tree, Node *root);

// ---- settings.c ----

// Carries out the request's settings and simulate.set: either those that change tables, or all the others.
void apply_settings(Tree *tree, Node *root, const DocumentRequest *request, bool tables);

#endif
