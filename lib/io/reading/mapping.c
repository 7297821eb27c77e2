#include "core/names.h"
#include "io/reading/keys.h"
#include "io/reading/limits.h"
#include "model/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHARED_KEYS                                                                                                    \
    "time columns bad_rows separator decimal dataset time_axis encoding prefix labels header metadata comments "       \
    "quotes long logged"

const Node *settings_get(Settings settings, const char *key) {
    const Node *node = node_get(settings.own, key);
    return node ? node : node_get(settings.shared, key);
}

Settings settings_enter(Settings settings, const char *key) {
    return (Settings){node_get(settings.own, key), node_get(settings.shared, key)};
}

const Node *file_settings(const LogRequest *request, int file) {
    const char *name = request->files[file].name;
    return name ? node_get(node_get(request->section, "files"), name) : NULL;
}

int draft_add(MappingDraft *draft, Binding binding) {
    binding.scale = 1;
    binding.power = 9;
    binding.source = -1;
    *PUSH(draft->arena, draft->bindings) = binding;
    return draft->bindings.count - 1;
}

// ---- Values of keys ----

bool key_is_blank(const Node *node) {
    return !node || (node->kind == NODE_TEXT && !*node->text);
}

int key_entries(Arena *arena, const Node *map) {
    if (key_is_blank(map))
        return 0;
    if (map->kind != NODE_MAP)
        node_raise(arena, map, "%s must be a map; write {NAME: ...}", map->path);
    return map->count;
}

double key_number(Arena *arena, const Node *node, double least, double most) {
    double value = node_number(arena, node);
    if (!(value >= least && value <= most))
        node_raise(arena, node, "%s is %g; give a number from %g to %g", node->path, value, least, most);
    return value;
}

int64_t key_span(Arena *arena, const Node *node, double least) {
    return node ? llround(1e9 * key_number(arena, node, least, LONGEST_SPAN)) : 0;
}

void key_source(const MappingDraft *draft, const Node *node, Binding *binding) {
    const char *text = node_text(draft->arena, node);
    bool number = !text[strspn(text, "-0123456789")];
    long position = number ? strtol(text, NULL, 10) : 0;
    bool possible = position >= 1 && position <= MOST_COLUMNS;
    if (!number || (!node->plain && (!possible || draft->mapping->header == STATED_TRUE))) {
        binding->from = text;
        return;
    }
    if (!possible)
        node_raise(draft->arena, node,
                   "there is no column %s; columns are numbered from 1 to %d, and a heading goes in quotes", text,
                   MOST_COLUMNS);
    binding->position = (int)position;
    binding->quoted = node->plain ? NULL : text;
}

// ---- The section ----

// Each character has a name too, since some are awkward to write in YAML.
static char read_character(Arena *arena, const Node *node, const char *names, const char *characters) {
    if (!node)
        return 0;
    if (node->kind == NODE_TEXT && strlen(node->text) == 1 && strchr(characters, *node->text))
        return *node->text;
    return characters[node_choice(arena, node, names)];
}

static const char *read_text(Arena *arena, const Node *node) {
    return node ? node_text(arena, node) : NULL;
}

static void check_settings(Arena *arena, const Node *settings, const char *keys) {
    node_check_keys(arena, settings, keys);
    node_check_keys(arena, node_get(settings, "time"), "column unit modulus rate backward window epoch steady period");
    node_check_keys(arena, node_get(settings, "long"), "name value");
    check_column_keys(arena, node_get(settings, "columns"));
}

static void read_layout(Arena *arena, Settings settings, Mapping *mapping) {
    mapping->skip_bad_rows = node_choice(arena, settings_get(settings, "bad_rows"), "stop skip");
    mapping->skip_metadata = node_choice(arena, settings_get(settings, "metadata"), "stop skip");
    mapping->no_comments = !node_flag(arena, settings_get(settings, "comments"), true);
    mapping->no_quotes = !node_flag(arena, settings_get(settings, "quotes"), true);
    mapping->separator =
        read_character(arena, settings_get(settings, "separator"), "comma semicolon tab space bar", ",;\t |");
    mapping->decimal = read_character(arena, settings_get(settings, "decimal"), "point comma", ".,");
    mapping->label = read_character(arena, settings_get(settings, "labels"), "colon equals", ":=");
    mapping->encoding = read_text(arena, settings_get(settings, "encoding"));
    mapping->prefix = read_text(arena, settings_get(settings, "prefix"));
    mapping->dataset = read_text(arena, settings_get(settings, "dataset"));
    const Node *header = settings_get(settings, "header"), *axis = settings_get(settings, "time_axis");
    mapping->header = !header ? UNSTATED : node_flag(arena, header, false) ? STATED_TRUE : STATED_FALSE;
    mapping->time_axis = axis ? (TimeAxis)(AXIS_ROWS + node_choice(arena, axis, "rows columns")) : AXIS_UNSTATED;
}

bool is_delay_a_parameter(Arena *arena, const Node *settings) {
    const Node *delay = node_get(settings, "delay");
    return delay && is_name(node_text(arena, delay));
}

Mapping *mapping_read(Arena *arena, const LogRequest *request, int file) {
    Settings settings = {file_settings(request, file), request->section};
    check_settings(arena, settings.shared, SHARED_KEYS " files");
    key_entries(arena, node_get(settings.shared, "files"));
    check_settings(arena, settings.own, SHARED_KEYS " delay");

    Mapping *mapping = NEW(arena, Mapping, 1);
    const char *name = request->files[file].name;
    mapping->section = name ? arena_print(arena, "log.files.%s", name) : "log";
    if (!is_delay_a_parameter(arena, settings.own))
        mapping->delay = key_span(arena, node_get(settings.own, "delay"), -LONGEST_SPAN);
    read_layout(arena, settings, mapping);

    MappingDraft draft = {.arena = arena, .mapping = mapping};
    read_column_keys(&draft, request, file, settings);
    read_time_keys(&draft, settings_enter(settings, "time"));
    mapping->bindings = draft.bindings.items;
    mapping->wanted_count = request->column_count;
    mapping->column_count = draft.bindings.count - 1;
    mapping->time = &mapping->bindings[mapping->column_count];
    if (request->untimed && !mapping->time->from && !mapping->time->position)
        mapping->time->required = false;
    return mapping;
}

void mapping_make_plain(Mapping *mapping) {
    Binding *time = &mapping->bindings[mapping->wanted_count];
    *time = *mapping->time;
    for (Binding *b = mapping->bindings; b <= time; b++)
        *b = (Binding){.role = b->role,
                       .name = b->name,
                       .key = b->key,
                       .count = b->count,
                       .increments = b->increments,
                       .required = b->required || b == time,
                       .excluded = b->excluded && !b->formula && b != time,
                       .scale = 1,
                       .power = 9,
                       .source = -1};
    *mapping = (Mapping){.section = mapping->section,
                         .bindings = mapping->bindings,
                         .wanted_count = mapping->wanted_count,
                         .column_count = mapping->wanted_count,
                         .time = time,
                         .time_parts = {mapping->wanted_count, mapping->wanted_count},
                         .window = mapping->window,
                         .backward = mapping->backward,
                         .skip_bad_rows = mapping->skip_bad_rows};
}

bool mapping_has(const Mapping *mapping, const Binding *binding) {
    BindingRange needed = binding->formula ? binding->operands : binding->tags;
    for (int i = needed.first; i < needed.end; i++)
        if (mapping->bindings[i].role == (binding->formula ? ROLE_CELL : ROLE_TAG) &&
            !mapping_has(mapping, &mapping->bindings[i]))
            return false;
    return binding->formula || binding->source >= 0;
}
