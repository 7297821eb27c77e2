#include "analysis/fit/edit.h"

#include "core/names.h"

#include <string.h>

static const char *splice(Arena *arena, const char *text, size_t start, size_t end, const char *middle) {
    return arena_print(arena, "%.*s%s%s", (int)start, text, middle, text + end);
}

static const char *scalar(Arena *arena, const char *text, bool may_be_plain) {
    size_t length = strlen(text);
    bool plain = may_be_plain && length > 0 && text[length - 1] != ' ' && strcmp(text, "-") != 0 &&
                 strncmp(text, "- ", 2) != 0 && !strchr("* ", *text);
    for (const char *c = text; *c; c++)
        plain &= is_name_part(*c) || strchr(" .+-*/^()$", *c);
    if (plain)
        return text;
    char *quoted = NEW(arena, char, 4 * length + 3), *end = quoted;
    *end++ = '"';
    for (const char *c = text; *c; c++) {
        if (strchr("\"\\\n", *c))
            *end++ = '\\';
        *end++ = (char)(*c == '\n' ? 'n' : *c);
    }
    *end = '"';
    return quoted;
}

const char *edit_print(Arena *arena, const Node *node) {
    if (node->kind == NODE_TEXT)
        return scalar(arena, node->text, node->plain);
    const char *text = "";
    for (int i = 0; i < node->count; i++)
        text = arena_print(arena, "%s%s%s%s%s", text, i ? ", " : "", node->keys ? edit_print(arena, node->keys[i]) : "",
                           node->keys ? ": " : "", edit_print(arena, node->items[i]));
    return arena_print(arena, node->kind == NODE_MAP ? "{%s}" : "[%s]", text);
}

// ---- Where things are ----

static bool is_alias(const char *text, const Node *node) {
    return text[node->start] == '*';
}

// Whether the map's item `index` was merged in by `<<`, so that its text is elsewhere.
static bool is_borrowed(const Node *map, int index) {
    return map->keys && map->keys[index]->start < map->start;
}

static int last_own(const Node *node) {
    int index = node->count - 1;
    while (index >= 0 && is_borrowed(node, index))
        index--;
    return index;
}

static bool is_block(const char *text, const Node *node) {
    return node->kind != NODE_TEXT && node->plain && !is_alias(text, node);
}

// An indented list or map runs on over the comments that follow it. This is the end of its last value.
static size_t content_end(const char *text, const Node *node) {
    if (is_block(text, node) && last_own(node) >= 0)
        return content_end(text, node->items[last_own(node)]);
    size_t end = node->end;
    while (end > node->start && strchr(" \r\n", text[end - 1]))
        end--;
    return end;
}

// After the node's anchor, if it has one.
static size_t content_start(const char *text, const Node *node) {
    size_t start = node->start;
    if (text[start] == '&') {
        start += strcspn(text + start, " \r\n");
        start += strspn(text + start, " \r\n");
    }
    return start;
}

// ---- Edits ----

const char *edit_replace(Arena *arena, const char *text, const Node *node, const char *value) {
    return splice(arena, text, content_start(text, node), content_end(text, node), value);
}

static const char *replace_item(Arena *arena, const char *text, const Node *map, int index, const char *value) {
    const Node *item = map->items[index];
    if (item->start < item->end && (!is_block(text, item) || text[item->start] == '&'))
        return edit_replace(arena, text, item, value);
    return splice(arena, text, map->keys[index]->end, content_end(text, item), arena_print(arena, ": %s", value));
}

static const char *delete_item(Arena *arena, const char *text, const Node *map, int index) {
    size_t start = map->keys[index]->start, end = content_end(text, map->items[index]);
    if (is_block(text, map)) {
        start -= (size_t)map->keys[index]->column - 1;
        end += strcspn(text + end, "\n");
        return splice(arena, text, start, end + (text[end] == '\n'), "");
    }
    size_t comma = end + strspn(text + end, " \r\n");
    if (text[comma] == ',')
        end = comma + 1 + strspn(text + comma + 1, " ");
    else if (index > 0)
        start = content_end(text, map->items[index - 1]);
    return splice(arena, text, start, end, "");
}

// "a: {b: value}"
static const char *nested(Arena *arena, const char *const *keys, int depth, const char *value) {
    const char *inner = depth > 1 ? arena_print(arena, "{%s}", nested(arena, keys + 1, depth - 1, value)) : value;
    return arena_print(arena, "%s: %s", scalar(arena, *keys, true), inner);
}

static const char *add_item(Arena *arena, const char *text, const Node *map, const char *const *keys, int depth,
                            const char *value) {
    int last = last_own(map);
    const char *item = nested(arena, keys, depth, value);
    if (!is_block(text, map)) {
        size_t at = last < 0 ? content_start(text, map) + 1 : content_end(text, map->items[last]);
        const char *comma_after = last < 0 && map->count ? ", " : "";
        return splice(arena, text, at, at, arena_print(arena, "%s%s%s", last < 0 ? "" : ", ", item, comma_after));
    }
    const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
    size_t at = content_start(text, map);
    int indent = last < 0 ? 0 : map->keys[last]->column - 1;
    if (last >= 0)
        at = content_end(text, map);
    else
        while ((size_t)indent < at && text[at - indent - 1] == ' ')
            indent++;
    at += strcspn(text + at, "\r\n");
    if (!*map->path && depth > 1) // a new section, with an entry to a line
        item = arena_print(arena, "%s:%s%*s%s", scalar(arena, *keys, true), newline, indent + 2, "",
                           nested(arena, keys + 1, depth - 1, value));
    return splice(arena, text, at, at, arena_print(arena, "%s%*s%s", newline, indent, "", item));
}

static const char *edit_in(Arena *arena, const char *text, const Node *map, const char *const *keys, int depth,
                           const char *value) {
    int index = 0;
    while (index < map->count && strcmp(map->keys[index]->text, *keys) != 0)
        index++;
    if (index == map->count)
        return value ? add_item(arena, text, map, keys, depth, value) : text;
    const Node *item = map->items[index];
    if (is_borrowed(map, index))
        return add_item(arena, text, map, keys, 1, depth == 1 && value ? value : edit_print(arena, item));
    if (depth == 1)
        return value ? replace_item(arena, text, map, index, value) : delete_item(arena, text, map, index);
    if (item->kind != NODE_MAP)
        return replace_item(arena, text, map, index, "{}");
    if (is_alias(text, item))
        return replace_item(arena, text, map, index, edit_print(arena, item));
    return edit_in(arena, text, item, keys + 1, depth - 1, value);
}

const char *edit_path(Arena *arena, const char *text, const char *const *keys, int depth, const char *value) {
    return edit_in(arena, text, document_read_text(arena, "the model", text), keys, depth, value);
}
