// PATH=VALUE settings, and the entries of simulate.set.
#include "core/names.h"
#include "model/document/tree.h"

#include <string.h>

typedef struct Setting {
    Tree *tree;
    const Node *place, *value;
    const char *segments[DEEPEST_NESTING];
    int count;
    bool removing; // take away what is there, and create nothing
    int changes;
} Setting;

static void split_path(Setting *setting, const char *path) {
    Arena *arena = setting->tree->arena;
    for (const char *at = path;; at++) {
        bool quoted = *at == '"';
        size_t length = strcspn(at + quoted, quoted ? "\"" : ".");
        const char *end = at + quoted + length;
        bool closed = !quoted || *end++ == '"';
        if (!length || !closed || (*end && *end != '.'))
            node_raise(arena, setting->place, "'%s' is not a path; join keys with dots, as in sensors.enc1.sd", path);
        if (setting->count == DEEPEST_NESTING)
            node_raise(arena, setting->place, "the path has more than %d keys; shorten it", DEEPEST_NESTING);
        setting->segments[setting->count++] = arena_print(arena, "%.*s", (int)length, at + quoted);
        at = end;
        if (!*at)
            return;
    }
}

static const char *joined(const Setting *setting, int from, int to) {
    const char *text = setting->segments[from];
    for (int i = from + 1; i < to; i++)
        text = arena_print(setting->tree->arena, "%s.%s", text, setting->segments[i]);
    return text;
}

// How many segments it takes to name `key`, which may hold dots; 0 if they name another.
static int segments_naming(const Setting *setting, int from, const char *key) {
    if (name_matches(setting->segments[from], key))
        return 1;
    for (int to = from + 2; strchr(key, '.') && to <= setting->count; to++)
        if (name_matches(joined(setting, from, to), key))
            return to - from;
    return 0;
}

static void descend(Setting *setting, Node *parent, const char *path, int from);

// Carries on at the parent's item `index`, which the segments before `next` have named.
static void visit(Setting *setting, Node *parent, const char *path, int index, const char *key, int next) {
    Tree *tree = setting->tree;
    Node **item = &parent->items[index];
    const char *item_path = tree_path(tree, setting->place, path, key);
    if (next < setting->count) {
        if (!setting->removing)
            *item = long_form(tree, *item, path);
        descend(setting, *item, item_path, next);
    } else if (!setting->removing) {
        *item = tree_copy(tree, setting->value);
        setting->changes++;
    } else if (is_removable(item_path) && parent->kind == NODE_MAP && !node_is_flag(*item)) {
        *PUSH(tree->arena, tree->document->switched_off) = item_path;
        tree_remove(parent, index);
        setting->changes++;
    }
}

static void descend_list(Setting *setting, Node *list, const char *path, int from) {
    const char *segment = setting->segments[from];
    bool found = false;
    for (int i = 0; i < list->count; i++) {
        const char *index = arena_print(setting->tree->arena, "%d", i);
        if (name_matches(segment, index)) {
            found = true;
            visit(setting, list, path, i, index, from + 1);
        }
    }
    if (!found && !setting->removing)
        node_raise(setting->tree->arena, setting->place, "%s has no item '%s'; it is a list of %d, numbered from 0",
                   path, segment, list->count);
}

// A misspelt name must not quietly become a new part.
static bool may_create(const Setting *setting, const char *path, int from) {
    bool last = from + 1 == setting->count;
    if (!is_named_section(path) || !strcmp(path, "simulate.set"))
        return true;
    if (last && node_is_off(setting->value))
        return false;
    if (!strcmp(path, "parameters"))
        return last && setting->value->kind == NODE_MAP;
    return last || strchr(path, '.') || !strcmp(path, "outputs");
}

// Where a new key ends. A column's name may hold dots, and runs up to one of the column's own keys.
static int end_of_new_key(const Setting *setting, const char *path, int from) {
    if (!lists_columns(path) || strchr(setting->segments[from], '.')) // a quoted segment is already a whole key
        return strcmp(path, "simulate.set") ? from + 1 : setting->count;
    const Node *last = tree_text(setting->tree, setting->segments[setting->count - 1], setting->place);
    return setting->count - (from + 1 < setting->count && node_is_among(last, COLUMN_KEYS));
}

static void create(Setting *setting, Node *map, const char *path, int from) {
    Tree *tree = setting->tree;
    int next = end_of_new_key(setting, path, from);
    const char *key = joined(setting, from, next);
    if ((next == from + 1 && strchr(key, '*')) || !may_create(setting, path, from))
        node_raise_missing(tree->arena, setting->place, map, path, key);
    tree_append(tree, map, tree_text(tree, key, setting->place), tree_text(tree, "", setting->place));
    visit(setting, map, path, map->count - 1, key, next);
}

static void descend(Setting *setting, Node *parent, const char *path, int from) {
    if (parent->kind == NODE_LIST) {
        descend_list(setting, parent, path, from);
        return;
    }
    if (parent->kind == NODE_TEXT && !setting->removing) {
        if (*parent->text)
            node_raise(setting->tree->arena, setting->place,
                       "%s is the single value '%s' and has no '%s'; set it whole", path, parent->text,
                       setting->segments[from]);
        parent->kind = NODE_MAP;
    }
    // If there are keys `a` and `a.b`, the path a.b.c goes through the longer one.
    int *taken = NEW(setting->tree->arena, int, parent->count), longest = 0;
    for (int i = 0; i < parent->count; i++) {
        taken[i] = segments_naming(setting, from, parent->keys[i]->text);
        longest = taken[i] > longest ? taken[i] : longest;
    }
    if (!longest && !setting->removing)
        create(setting, parent, path, from);
    for (int i = parent->count - 1; longest && i >= 0; i--)
        if (taken[i] == longest)
            visit(setting, parent, path, i, parent->keys[i]->text, from + longest);
}

static void set_path(Tree *tree, Node *root, const char *path, const Node *value, const Node *place) {
    Setting setting = {.tree = tree, .place = place, .value = value, .removing = node_is_off(value)};
    split_path(&setting, path);
    if (setting.removing)
        descend(&setting, root, "", 0);
    // An `off` that found nothing to take away is the value of a flag.
    setting.removing = false;
    if (!setting.changes)
        descend(&setting, root, "", 0);
}

static bool begins_with_key(const char *path, const char *key) {
    size_t length = strlen(key);
    return !strncmp(path, key, length) && (!path[length] || path[length] == '.');
}

static char *trimmed(Arena *arena, const char *start, const char *end) {
    start += strspn(start, " \t");
    while (end > start && strchr(" \t", end[-1]))
        end--;
    return arena_print(arena, "%.*s", (int)(end - start), start);
}

static const char *parameter_path(Arena *arena, const char *name, const Node *value) {
    return arena_print(arena, "parameters.%s%s", name, value->kind == NODE_MAP ? "" : ".value");
}

static void apply_setting(Tree *tree, Node *root, const char *text, bool tables) {
    Arena *arena = tree->arena;
    Node place = {.file = arena_print(arena, "--set %s", text), .plain = true};
    const char *equals = strchr(text, '=');
    if (!equals)
        node_raise(arena, &place, "the setting has no value; write PATH=VALUE");
    const char *path = trimmed(arena, text, equals), *value = trimmed(arena, equals + 1, equals + strlen(equals));
    if (begins_with_key(path, "extends"))
        node_raise(arena, &place, "`extends` cannot be set from outside; change it in the file");
    if (tables != (begins_with_key(path, "tables") || begins_with_key(path, "simulate.set.tables")))
        return;
    // Only brackets and quotes call for YAML, so that no other character of an expression has a meaning to it.
    bool yaml = *value && strchr("[{\"'", *value);
    const Node *node = yaml ? tree_read(tree, place.file, value, true) : tree_text(tree, value, &place);
    if (node_get(node_get(root, "parameters"), path) && !node_is_among(tree_text(tree, path, &place), MODEL_KEYS))
        path = parameter_path(arena, path, node);
    set_path(tree, root, path, node, &place);
}

static void apply_simulated(Tree *tree, Node *root, const Node *key, const Node *value) {
    const char *path = key->text;
    bool names_parameter =
        node_get(node_get(root, "parameters"), path) || (!strchr(path, '.') && !node_is_among(key, MODEL_KEYS));
    if (names_parameter)
        path = parameter_path(tree->arena, path, value);
    set_path(tree, root, path, value, key);
}

void apply_settings(Tree *tree, Node *root, const DocumentRequest *request, bool tables) {
    for (const char *const *setting = request->settings; setting && *setting; setting++)
        apply_setting(tree, root, *setting, tables);
    const Node *set = node_get(node_get(root, "simulate"), "set");
    if (!request->simulation || !set || node_is_empty(set) || set->covered)
        return;
    if (set->kind != NODE_MAP)
        node_raise(tree->arena, set, "simulate.set is not a map; write it as {parameter: value, some.path: value}");
    set = tree_copy(tree, set); // its entries may change it
    for (int i = 0; i < set->count; i++)
        if (tables == begins_with_key(set->keys[i]->text, "tables") && !(tables && set->items[i]->covered))
            apply_simulated(tree, root, set->keys[i], set->items[i]);
}
