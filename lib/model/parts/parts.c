// Lists the parts that a file names, and takes each through its stages.
#include "core/names.h"
#include "model/parts/builder.h"
#include "model/sensors/delay.h"

#include <string.h>

enum {
    LONGEST_CHAIN = 100, // of parts that wait for one another, each on the stack
    MOST_PARTS = 5000
};

static const struct {
    const char *key, *noun, *chooser;
    const PartType *type;
} SECTIONS[] = {
    [SECTION_TABLES] = {"tables", "table", NULL, &table_type},
    [SECTION_PARAMETERS] = {"parameters", "parameter", NULL, &parameter_type},
    [SECTION_SIGNALS] = {"signals", "signal", NULL, &signal_type},
    [SECTION_BODIES] = {"bodies", "body", "joint", NULL},
    [SECTION_ELEMENTS] = {"elements", "element", "type", NULL},
    [SECTION_SENSORS] = {"sensors", "sensor", "type", NULL},
    [SECTION_OUTPUTS] = {"outputs", "output", NULL, &output_type},
};

Part *find_part(const Builder *builder, const char *name) {
    int position = name_index_find(&builder->part_names, name);
    return position < 0 ? NULL : builder->parts.items[position];
}

static void check_name(const Builder *builder, const Node *key) {
    if (!is_name(key->text))
        node_raise(builder->arena, key, "'%s' cannot be a name; use letters, digits and _, and begin with a letter",
                   key->text);
    if (node_is_among(key, "t log pi world system and or not"))
        node_raise(builder->arena, key, "'%s' has a meaning of its own; choose another name", key->text);
    const Part *other = find_part(builder, key->text);
    if (other)
        node_raise(builder->arena, key, "'%s' is already the name of the %s at %s; rename one of them", key->text,
                   SECTIONS[other->section].noun, node_place(builder->arena, other->key));
    if (builder->parts.count > MOST_PARTS)
        node_raise(builder->arena, key, "the model has over %d named parts; split the mechanism", MOST_PARTS);
}

// All of a section's types, and all of their keys, between spaces.
typedef struct TypeWords {
    const char *names, *keys;
} TypeWords;

static TypeWords type_words(Arena *arena, ModelSection section) {
    const char *names = "", *keys = shared_keys(section);
    for (int i = 0; part_type(section, i); i++) {
        names = arena_print(arena, "%s %s", names, part_type(section, i)->name);
        keys = arena_print(arena, "%s %s", keys, part_type(section, i)->keys);
    }
    return (TypeWords){names, keys};
}

static const PartType *chosen_type(Arena *arena, ModelSection section, TypeWords words, const Node *node) {
    if (!node_get(node, SECTIONS[section].chooser))
        node_check_keys(arena, node, words.keys); // it may just be misspelt
    const PartType *type =
        part_type(section, node_choice(arena, node_require(arena, node, SECTIONS[section].chooser), words.names));
    node_check_keys(arena, node, arena_print(arena, "%s %s", shared_keys(section), type->keys));
    return type;
}

static Part *add_part(Builder *builder, ModelSection section, const char *name, const Node *key, const Node *node) {
    Part *part = NEW(builder->arena, Part, 1);
    *part = (Part){.name = name, .key = key, .node = node, .section = section, .builder = builder};
    part->arena = builder->arena;
    part->graph = builder->graph;
    part->position = builder->parts.count;
    name_index_add(builder->arena, &builder->part_names, name);
    *PUSH(builder->arena, builder->parts) = part;
    return part;
}

static void list_section(Builder *builder, ModelSection section) {
    const Node *map = node_get(builder->root, SECTIONS[section].key);
    if (!map || (map->kind == NODE_TEXT && !*map->text))
        return;
    if (map->kind != NODE_MAP)
        node_raise(builder->arena, map, "%s is not a map; write each %s on a line of its own, as 'name: ...'",
                   map->path, SECTIONS[section].noun);
    TypeWords words = SECTIONS[section].type ? (TypeWords){0} : type_words(builder->arena, section);
    for (int i = 0; i < map->count; i++) {
        check_name(builder, map->keys[i]);
        Part *part = add_part(builder, section, map->keys[i]->text, map->keys[i], map->items[i]);
        part->type =
            SECTIONS[section].type ? SECTIONS[section].type : chosen_type(builder->arena, section, words, part->node);
    }
}

void advance_part(Part *part, int stage, const Node *asker) {
    Builder *builder = part->builder;
    while (part->finished < stage && part->begun == part->finished) {
        if (++builder->depth > LONGEST_CHAIN)
            node_raise(part->arena, asker, "over %d parts wait for one another here; list each after those it names",
                       LONGEST_CHAIN);
        void (*work)(Part *) = ++part->begun == STAGE_BUILD ? part->type->build : part->type->load;
        if (work)
            work(part);
        part->finished++;
        builder->depth--;
    }
}

static void advance_sections(Builder *builder, ModelSection first, ModelSection last, int stage) {
    FOR_EACH (part, builder->parts)
        if ((*part)->section >= first && (*part)->section <= last)
            advance_part(*part, stage, (*part)->node);
}

static void begin_world(Builder *builder) {
    Graph *graph = builder->graph;
    Vector zero = vector_zero(graph);
    builder->world = (Body){.position = zero, .rotation = matrix_identity(graph), .spin = zero, .angles = zero};
    builder->world.force = builder->world.moment = builder->mass_moment = zero;
    builder->mass = builder->kinetic_energy = builder->potential_energy = graph->zero;
    builder->time = variable(graph, ON_TIME, 0);
    builder->time->rate = graph->one;
    const Node *gravity = node_get(builder->root, "gravity");
    builder->gravity = vector(graph->zero, graph->zero, constant(graph, -9.81));
    if (gravity)
        builder->gravity = read_vector(builder->whole, gravity, LEVEL_PARAMETER);
}

void build_parts(Builder *builder) {
    static const PartType whole_type = {WHOLE_PART, "", NULL, NULL, NULL};
    for (ModelSection section = 0; section < SECTION_WHOLE; section++)
        list_section(builder, section);
    builder->whole = add_part(builder, SECTION_WHOLE, WHOLE_PART, builder->root, builder->root);
    builder->whole->type = &whole_type;
    read_tolerances(builder);
    begin_world(builder);
    read_methods(builder);
    advance_sections(builder, SECTION_TABLES, SECTION_ELEMENTS, STAGE_BUILD);
    advance_sections(builder, SECTION_TABLES, SECTION_ELEMENTS, STAGE_LOAD);
    conclude_bodies(builder);
    conclude_whole(builder);
    builder->concluded = true;
    advance_sections(builder, SECTION_SENSORS, SECTION_OUTPUTS, STAGE_LOAD);
    check_file_delays(builder);
    read_simulation(builder);
    conclude_tolerances(builder);
}
