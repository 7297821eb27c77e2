// Reads a model file and those that it extends, and composes them in order: extends, tables, off, settings.
#include "model/document/tree.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct Loader {
    Tree tree;
    struct stat identities[MOST_FILES];
} Loader;

typedef struct FileBytes {
    Arena *arena;
    FILE *stream;
    LIST(char) bytes;
    int failure;
} FileBytes;

// Stops one byte past the limit, which is enough for the file to be refused.
static void read_bytes(void *context) {
    FileBytes *reading = context;
    for (int c; reading->bytes.count <= LARGEST_FILE && (c = getc(reading->stream)) != EOF;)
        *PUSH(reading->arena, reading->bytes) = (char)c;
    reading->failure = ferror(reading->stream) ? errno : 0;
    *PUSH(reading->arena, reading->bytes) = '\0';
}

static void close_stream(void *context) {
    (void)fclose(((FileBytes *)context)->stream);
}

// `extends` is the node that names the file, if one does.
static const char *read_file(Arena *arena, const char *name, const Node *extends) {
    FileBytes reading = {.arena = arena, .stream = fopen(name, "rbe")};
    if (reading.stream)
        tree_finally(arena, read_bytes, close_stream, &reading);
    else
        reading.failure = errno;
    if (reading.failure == ENOMEM)
        arena_raise(arena, SHEAVE_NO_MEMORY, "out of memory");
    if (reading.failure || !reading.bytes.items) {
        char buffer[100];
        const char *reason = strerror_r(reading.failure, buffer, sizeof buffer);
        if (extends)
            node_raise(arena, extends, "cannot read %s: %s; give its path from this file's folder", name, reason);
        arena_raise(arena, SHEAVE_IO_FAILED, "%s: cannot read the model: %s; check the path", name, reason);
    }
    if (strlen(reading.bytes.items) + 1 != (size_t)reading.bytes.count)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s:1: the file is binary or UTF-16; a model is YAML, saved as UTF-8",
                    name);
    return reading.bytes.items;
}

static const char *beside(Arena *arena, const char *file, const char *name) {
    const char *slash = strrchr(file, '/');
    return arena_print(arena, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - file) : 0, file, name);
}

static void check_chain(Loader *loader, const char *name, const Node *extends) {
    int count = loader->tree.document->files.count;
    if (count == MOST_FILES)
        node_raise(loader->tree.arena, extends, "more than %d files extend one another; join some", MOST_FILES);
    struct stat *identity = &loader->identities[count];
    if (stat(name, identity) != 0)
        return;
    for (int i = 0; i < count; i++)
        if (loader->identities[i].st_ino == identity->st_ino && loader->identities[i].st_dev == identity->st_dev)
            node_raise(loader->tree.arena, extends, "%s would extend itself; break the circle", name);
}

// Undoes how other YAML libraries respell a file: null for an empty value, and quotes around `off`. The words for a
// log's cells are left alone, since they may be just these.
static void respell(Node *node, const Node *parent, const Node *key) {
    for (int i = 0; i < node->count; i++)
        respell(node->items[i], key, node->keys ? node->keys[i] : NULL);
    bool is_cell = (parent && node_is_among(parent, "where")) || (key && node_is_among(key, "missing from"));
    if (node->plain && !is_cell && node_is_among(node, "null Null NULL ~"))
        node->text = "";
    else if (parent && node_is_among(parent, "bodies elements sensors signals tables") && node_is_among(node, "off"))
        node->plain = true;
}

static Node *load_file(Loader *loader, const char *name, const char *text, const Node *extended_by) {
    Tree *tree = &loader->tree;
    Arena *arena = tree->arena;
    check_chain(loader, name, extended_by);
    text = text ? arena_print(arena, "%s", text) : read_file(arena, name, extended_by);
    *PUSH(arena, loader->tree.document->files) = (SourceFile){name, text};
    Node *root = tree_read(tree, name, text, false);
    if (root->kind != NODE_MAP)
        node_raise(arena, root, "this is not a model; a model is a YAML map that begins with 'sheave: 1'");
    respell(root, NULL, NULL);
    int index = tree_find(root, "extends");
    if (index < 0)
        return root;
    Node *extends = root->items[index];
    extends->path = "extends";
    tree_remove(root, index);
    Node *base = load_file(loader, beside(arena, name, node_text(arena, extends)), NULL, extends);
    return merge(tree, base, root, "", "");
}

const Document *document_load(Arena *arena, const DocumentRequest *request) {
    Loader loader = {.tree = {.arena = arena, .document = NEW(arena, Document, 1)}};
    Tree *tree = &loader.tree;
    Node *root = load_file(&loader, arena_print(arena, "%s", request->name), request->text, NULL);
    Node *tables = tree_section(root, "tables");
    if (tables)
        remove_switched_off(tree, tables, "tables");
    apply_settings(tree, root, request, true);
    repeat_entries(tree, root);
    remove_switched_off(tree, root, "");
    apply_settings(tree, root, request, false);
    tree_name(tree, root);
    tree->document->root = root;
    return tree->document;
}

const Node *document_read_text(Arena *arena, const char *name, const char *text) {
    Tree tree = {.arena = arena};
    Node *root = tree_read(&tree, arena_print(arena, "%s", name), text, false);
    tree_name(&tree, root);
    return root;
}
