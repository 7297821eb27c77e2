// Laying one part of a model over another, and switching parts off.
//
// An `off` stays in the tree, pointing to what it covers, until tables have been expanded: only then is it known
// whether its name exists, and whether the value beneath it is a flag.
#include "core/names.h"
#include "model/document/tree.h"

#include <string.h>

const char *const NAMED_SECTIONS[] = {
    "parameters", "tables",      "signals",         "bodies",           "elements",       "sensors",      "outputs",
    "alarms",     "log.columns", "simulate.inputs", "simulate.signals", "simulate.rates", "simulate.set", NULL};

bool is_named_section(const char *path) {
    for (const char *const *section = NAMED_SECTIONS; *section; section++)
        if (!strcmp(*section, path))
            return true;
    return false;
}

// Elsewhere, as in `solver.stabilization: off`, falling back to the default would be the opposite of what was asked.
bool is_removable(const char *path) {
    size_t length = strcspn(path, ".");
    for (const char *const *section = NAMED_SECTIONS; *section; section++)
        if (strcspn(*section, ".") == length && !strncmp(*section, path, length))
            return true;
    return false;
}

bool lists_columns(const char *path) {
    return !strcmp(path, "log.columns") || name_matches("log.files.*.columns", path);
}

Node *long_form(Tree *tree, Node *item, const char *parent) {
    const char *key = !strcmp(parent, "parameters")                   ? "value"
                      : lists_columns(parent) && !node_is_empty(item) ? "from"
                                                                      : NULL;
    if (!key || item->kind != NODE_TEXT || node_is_off(item))
        return item;
    Node *map = tree_node(tree, NODE_MAP, item);
    tree_append(tree, map, tree_text(tree, key, item), item);
    return map;
}

static bool differs(const Node *base, const Node *over, const char *key) {
    const Node *before = node_get(base, key), *after = node_get(over, key);
    return before && after && strcmp(before->text, after->text) != 0;
}

Node *merge(Tree *tree, Node *base, Node *over, const char *parent, const char *key) {
    bool clears_flag = node_is_among(over, "false") && strchr(base->text, '$'); // one that a table gives
    if (node_is_off(over) && !clears_flag) {
        over->covered = base->covered ? base->covered : base;
        return over;
    }
    if (base->kind == NODE_MAP && node_is_empty(over))
        return base;
    if (over->kind == NODE_MAP)
        base = long_form(tree, base, parent);
    if (base->kind != NODE_MAP || over->kind != NODE_MAP)
        return over;
    if (is_named_section(parent) && (differs(base, over, "type") || differs(base, over, "joint")))
        return over;
    const char *path = tree_path(tree, over, parent, key);
    NameIndex keys = {0};
    for (int i = 0; i < over->count; i++) {
        int at = tree_look_up(tree, base, &keys, over->keys[i]->text);
        if (at < 0)
            tree_append(tree, base, over->keys[i], over->items[i]);
        else
            base->items[at] = merge(tree, base->items[at], over->items[i], path, over->keys[i]->text);
    }
    return base;
}

void remove_switched_off(Tree *tree, Node *map, const char *path) {
    // Under simulate.set, an `off` that covers nothing is itself a setting.
    bool settings = !strcmp(path, "simulate.set");
    bool names = is_named_section(path) && !settings;
    for (int i = 0; i < map->count; i++) {
        Node *item = map->items[i];
        const char *key = map->keys[i]->text, *item_path = tree_path(tree, item, path, key);
        if (item->kind == NODE_MAP)
            remove_switched_off(tree, item, item_path);
        if (!node_is_off(item) || !is_removable(item_path))
            continue;
        if (names && !item->covered)
            node_raise_missing(tree->arena, map->keys[i], map, arena_print(tree->arena, "%s to switch off", path), key);
        if (item->covered && (names || !node_is_flag(item->covered))) {
            *PUSH(tree->arena, tree->document->switched_off) = item_path;
            tree_remove(map, i--);
        }
    }
}
