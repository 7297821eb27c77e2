#include "model/document/tree.h"

#include <string.h>

enum {
    SHORT_MAP = 16 // entries, that need no index
};

void tree_charge(Tree *tree, const Node *place, size_t bytes) {
    tree->size += bytes;
    if (tree->size > LARGEST_TREE)
        node_raise(tree->arena, place, "the model expands to more than %d MB; use fewer aliases or table rows",
                   LARGEST_TREE >> 20);
}

Node *tree_node(Tree *tree, NodeKind kind, const Node *place) {
    tree_charge(tree, place, 2 * sizeof(Node)); // with its slot in a parent, and the allocator's share
    Node *node = NEW(tree->arena, Node, 1);
    *node = (Node){.kind = kind,
                   .text = "",
                   .path = "",
                   .file = place->file,
                   .line = place->line,
                   .column = place->column,
                   .start = place->start,
                   .end = place->end,
                   .plain = place->plain};
    return node;
}

Node *tree_text(Tree *tree, const char *text, const Node *place) {
    Node *node = tree_node(tree, NODE_TEXT, place);
    node->text = text;
    return node;
}

static void check_depth(Tree *tree, const Node *node, int depth) {
    if (depth > DEEPEST_NESTING)
        node_raise(tree->arena, node, "lists and maps are nested more than %d deep; flatten them", DEEPEST_NESTING);
}

static Node *copy_at(Tree *tree, const Node *node, int depth) {
    check_depth(tree, node, depth);
    Node *copy = tree_node(tree, node->kind, node);
    tree_charge(tree, node, strlen(node->text));
    copy->text = node->text;
    copy->covered = node->covered ? copy_at(tree, node->covered, depth) : NULL;
    for (int i = 0; i < node->count; i++) {
        Node *key = node->keys ? copy_at(tree, node->keys[i], depth) : NULL;
        tree_append(tree, copy, key, copy_at(tree, node->items[i], depth + 1));
    }
    return copy;
}

Node *tree_copy(Tree *tree, const Node *node) {
    return copy_at(tree, node, 0);
}

// An array is moved whenever its count is a power of two, so its capacity need not be kept.
static Node **appended(Arena *arena, Node **array, int count, Node *node) {
    int capacity = count < 8 ? (array ? 8 : 0) : count + (count & (count - 1));
    array = arena_grow(arena, array, count, &capacity, sizeof(Node *));
    array[count] = node;
    return array;
}

void tree_append(Tree *tree, Node *parent, Node *key, Node *item) {
    if (parent->count == MOST_ITEMS)
        node_raise(tree->arena, key ? key : item, "a list or map has more than %d entries; make it shorter",
                   MOST_ITEMS);
    parent->items = appended(tree->arena, parent->items, parent->count, item);
    if (key)
        parent->keys = appended(tree->arena, parent->keys, parent->count, key);
    parent->count++;
}

void tree_remove(Node *parent, int index) {
    size_t after = (size_t)(--parent->count - index) * sizeof(Node *);
    memmove(parent->items + index, parent->items + index + 1, after);
    if (parent->keys)
        memmove(parent->keys + index, parent->keys + index + 1, after);
}

static int find_part(const Node *map, const char *key, size_t length) {
    for (int i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
        if (!strncmp(map->keys[i]->text, key, length) && !map->keys[i]->text[length])
            return i;
    return -1;
}

int tree_find(const Node *map, const char *key) {
    return find_part(map, key, strlen(key));
}

int tree_look_up(Tree *tree, const Node *map, NameIndex *index, const char *key) {
    if (map->count <= SHORT_MAP)
        return tree_find(map, key);
    while (index->count < map->count)
        name_index_add(tree->arena, index, map->keys[index->count]->text);
    return name_index_find(index, key);
}

Node *tree_section(Node *root, const char *path) {
    size_t length = strcspn(path, ".");
    int index = find_part(root, path, length);
    if (index < 0 || root->items[index]->kind != NODE_MAP)
        return NULL;
    return path[length] ? tree_section(root->items[index], path + length + 1) : root->items[index];
}

const char *tree_path(Tree *tree, const Node *place, const char *parent, const char *key) {
    const char *quote = strchr(key, '.') ? "\"" : "";
    tree_charge(tree, place, strlen(parent) + strlen(key));
    return arena_print(tree->arena, "%s%s%s%s%s", parent, *parent ? "." : "", quote, key, quote);
}

static void name_at(Tree *tree, Node *node, const char *path, int depth) {
    check_depth(tree, node, depth);
    node->path = path;
    for (int i = 0; i < node->count; i++) {
        const char *key = node->keys ? node->keys[i]->text : arena_print(tree->arena, "%d", i);
        name_at(tree, node->items[i], tree_path(tree, node, path, key), depth + 1);
        if (node->keys)
            node->keys[i]->path = node->items[i]->path;
    }
}

void tree_name(Tree *tree, Node *root) {
    name_at(tree, root, "", 0);
}

void tree_finally(Arena *arena, void (*work)(void *), void (*release)(void *), void *context) {
    sheave_error error;
    sheave_status status = arena_guard(arena, work, context, &error);
    release(context);
    if (status != SHEAVE_OK)
        arena_raise(arena, status, "%s", error.message);
}
