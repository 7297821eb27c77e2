// Taking values out of nodes, with errors that point into the file.
#include "core/names.h"
#include "model/document/tree.h"

#include <string.h>

const Node *node_get(const Node *map, const char *key) {
    int index = tree_find(map, key);
    return index < 0 ? NULL : map->items[index];
}

const char *node_place(Arena *arena, const Node *node) {
    return node->line ? arena_print(arena, "%s:%d:%d", node->file, node->line, node->column)
                      : arena_print(arena, "%.200s", node->file);
}

void node_raise(Arena *arena, const Node *node, const char *format, ...) {
    sheave_error error;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&error, SHEAVE_BAD_INPUT, format, arguments);
    va_end(arguments);
    arena_raise(arena, SHEAVE_BAD_INPUT, "%s: %s", node_place(arena, node), error.message);
}

static const char *described(const Node *node) {
    return node->path && *node->path ? node->path : "the model";
}

void node_raise_missing(Arena *arena, const Node *place, const Node *map, const char *path, const char *key) {
    Spelling spelling = {.wrong = key};
    for (int i = 0; map->keys && i < map->count; i++)
        if (!node_is_off(map->items[i]))
            spelling_offer(&spelling, map->keys[i]->text);
    node_raise(arena, place, "there is no '%s' in %s; %s", key, *path ? path : "the model", spelling_advice(&spelling));
}

// The position of `word` among `words`, or -1.
static int word_index(const char *words, const char *word) {
    size_t wanted = strlen(word);
    for (int index = 0; *(words += strspn(words, " ")); index++) {
        size_t length = strcspn(words, " ");
        if (length == wanted && !memcmp(words, word, length))
            return index;
        words += length;
    }
    return -1;
}

bool node_is_among(const Node *node, const char *words) {
    return word_index(words, node->text) >= 0;
}

static const char *word_advice(Arena *arena, const char *words, const char *wrong) {
    Spelling spelling = {.wrong = wrong};
    char *rest = NULL;
    for (char *word = strtok_r(arena_print(arena, "%s", words), " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        spelling_offer(&spelling, word);
    return arena_print(arena, "%s", spelling_advice(&spelling));
}

bool node_is_empty(const Node *node) {
    return node->kind == NODE_TEXT && !*node->text;
}

static void check_map(Arena *arena, const Node *node) {
    if (node->kind != NODE_MAP && !node_is_empty(node))
        node_raise(arena, node, "%s is %s where a map is needed; write it as {key: value, ...}", described(node),
                   node->kind == NODE_LIST ? "a list" : "a single value");
}

void node_check_keys(Arena *arena, const Node *map, const char *keys) {
    if (!map)
        return;
    check_map(arena, map);
    for (int i = 0; i < map->count; i++) {
        const Node *key = map->keys[i];
        if (word_index(keys, key->text) < 0)
            node_raise(arena, key, "unknown key '%s' in %s; %s", key->text, described(map),
                       word_advice(arena, keys, key->text));
    }
}

const Node *node_require(Arena *arena, const Node *map, const char *key) {
    check_map(arena, map);
    const Node *value = node_get(map, key);
    if (!value)
        node_raise(arena, map, "%s has no '%s'; add it", described(map), key);
    return value;
}

const char *node_text(Arena *arena, const Node *node) {
    if (node->kind != NODE_TEXT)
        node_raise(arena, node, "%s is a %s; give a single value", described(node),
                   node->kind == NODE_LIST ? "list" : "map");
    if (!*node->text)
        node_raise(arena, node, "%s has no value; give it one", described(node));
    return node->text;
}

// Even for false, odd for true, negative for neither. The host's locale has no say in what a capital letter is.
static int flag_index(const Node *node) {
    char word[sizeof "false?"] = "";
    for (size_t i = 0; i + 1 < sizeof word && node->text[i]; i++)
        word[i] = (char)(node->text[i] | ('a' - 'A'));
    return word_index("false true no yes off on", word);
}

bool node_is_flag(const Node *node) {
    return flag_index(node) >= 0;
}

// A library of YAML 1.1 that has read a file writes its `off` back as false.
bool node_is_off(const Node *node) {
    return node->plain && (flag_index(node) == 4 || (node->line && flag_index(node) == 0));
}

bool node_flag(Arena *arena, const Node *node, bool otherwise) {
    if (!node)
        return otherwise;
    const char *text = node_text(arena, node);
    if (!node_is_flag(node))
        node_raise(arena, node, "%s cannot be '%s'; write true or false", described(node), text);
    return flag_index(node) % 2;
}

int node_choice(Arena *arena, const Node *node, const char *choices) {
    if (!node)
        return 0;
    int index = word_index(choices, node_text(arena, node));
    if (index < 0)
        node_raise(arena, node, "%s cannot be '%s'; %s", described(node), node->text,
                   word_advice(arena, choices, node->text));
    return index;
}
