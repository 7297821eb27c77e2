// A model file as a tree of text, with `extends`, `each`, `off` and --set carried out. It knows no mechanics.
// Everything here runs inside an arena guard, and raises what is wrong with the file.
#ifndef MODEL_DOCUMENT_DOCUMENT_H
#define MODEL_DOCUMENT_DOCUMENT_H

#include "core/arena.h"

// The keys of an entry of log.columns.
#define COLUMN_KEYS "from unit scale offset missing where logged formula with delay"

// The keys at the top of a model file.
#define MODEL_KEYS                                                                                                     \
    "sheave extends gravity parameters tables signals bodies elements sensors outputs unknown start solver filter "    \
    "motion tolerances log simulate alarms"

typedef enum NodeKind {
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP
} NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    const char *text;  // NODE_TEXT; "" where the file gives no value
    int count;         // NODE_LIST and NODE_MAP
    Node **items;      // [count]
    Node **keys;       // [count], NODE_MAP only: text nodes, in the file's order
    const char *path;  // dotted, as --set would name it; a key has its value's path
    const char *file;  // for a setting, "--set PATH=VALUE"
    int line, column;  // from 1; 0 for a setting
    size_t start, end; // the node's bytes in its file
    bool plain;        // a text without quotes, or a list or map without brackets
    Node *covered;     // while composing: the value that this `off` stands over
};

typedef struct SourceFile {
    const char *name, *text;
} SourceFile;

typedef struct Document {
    const Node *root;                // a map, without `extends`
    LIST(SourceFile) files;          // the file itself, then those that it extends
    LIST(const char *) switched_off; // the paths of what `off` took away
} Document;

typedef struct DocumentRequest {
    const char *name;            // the file
    const char *text;            // its text, or NULL to read it
    const char *const *settings; // "PATH=VALUE", NULL-terminated; may be NULL
    bool simulation;             // carry out simulate.set too, after the settings
} DocumentRequest;

const Document *document_load(Arena *arena, const DocumentRequest *request);

// One YAML text just as it is written, with nothing carried out. `name` stands for its file.
const Node *document_read_text(Arena *arena, const char *name, const char *text);

// A map's value for a key, or NULL. `map` may be NULL or not a map.
const Node *node_get(const Node *map, const char *key);

// "FILE:LINE:COLUMN", or the setting that the node came from.
const char *node_place(Arena *arena, const Node *node);

// Raises SHEAVE_BAD_INPUT as "FILE:LINE:COLUMN: message".
_Noreturn void node_raise(Arena *arena, const Node *node, const char *format, ...) PRINTF_LIKE(3);

// Raises unless `map` is NULL, empty, or a map with keys only from `keys` (separated by spaces). Offers a spelling.
void node_check_keys(Arena *arena, const Node *map, const char *keys);

// A map's value for a key that it must have.
const Node *node_require(Arena *arena, const Node *map, const char *key);

// A node's text; it must not be a list, a map or empty.
const char *node_text(Arena *arena, const Node *node);

// true or false (also yes, no, on, off, in any case); `otherwise` if the node is NULL.
bool node_flag(Arena *arena, const Node *node, bool otherwise);

// Whether the node's text is one of `words` (separated by spaces).
bool node_is_among(const Node *node, const char *words);

// The position of the node's text among `choices` (separated by spaces); 0 if the node is NULL.
int node_choice(Arena *arena, const Node *node, const char *choices);

#endif
