// The noise that a model could have, and does not state. Each key of noise is tried on each part, and the loader says
// whether that part takes it.
#include "analysis/fit/fitting.h"

#include <string.h>

// The first level of a candidate: too small to matter in any unit. choose_kinds() increases it until it does.
static const double DORMANT = 1e-12;

static const struct Key {
    const char *section, *name;
    bool is_map; // of `white`, `walk` and `time`
} KEYS[] = {{"bodies", "unknown", true},       {"elements", "unknown", true}, {"elements", "acceleration", true},
            {"signals", "acceleration", true}, {"elements", "slip", false},   {"sensors", "sd", false}};

// One key in the entries that were made from one line of the file, or at the top of the file.
typedef struct Site {
    Texts paths;
    const Node *node; // the first entry's; NULL if it is not stated
} Site;

static Fitted *level_at(const Fitting *fitting, const char *path) {
    FOR_EACH (level, fitting->levels)
        FOR_EACH (own, level->paths)
            if (!strcmp(*own, path))
                return level;
    return NULL;
}

// Whether the model loads with that level, and is still the same mechanism. Sets *sensor to the level's sensor, or -1.
static bool takes_level(const Fitting *fitting, const char *path, int *sensor) {
    const sheave_model *stated = fitting->study->model;
    Texts settings = study_settings(fitting->arena, fitting->study);
    texts_add(fitting->arena, &settings, arena_print(fitting->arena, "%s=1", path));
    sheave_model *model;
    sheave_status status = study_load(fitting->study, &settings, &model, NULL);
    if (status == SHEAVE_NO_MEMORY)
        arena_raise(fitting->arena, status, "%s", sheave_status_text(status));
    if (status != SHEAVE_OK)
        return false;
    int level;
    bool takes = model->kinematic == stated->kinematic && model->shape.coordinates == stated->shape.coordinates &&
                 sheave_model_find(model, SHEAVE_NOISE_LEVELS, path, &level, NULL) == SHEAVE_OK;
    *sensor = takes ? model->noise_levels.items[level].sensor : -1;
    sheave_model_free(model);
    return takes;
}

// Gives the level there, whether it was added or not; or NULL.
static Fitted *offer_level(Fitting *fitting, const Site *site, const char *ending, bool stated) {
    Arena *arena = fitting->arena;
    const char *first = arena_print(arena, "%s%s", site->paths.items[0], ending);
    int sensor;
    if (stated || level_at(fitting, first) || !takes_level(fitting, first, &sensor))
        return level_at(fitting, first);
    Fitted *level = PUSH(arena, fitting->levels);
    *level = new_noise_level(fitting->study->model, DORMANT, sensor);
    level->added = true;
    FOR_EACH (path, site->paths)
        *PUSH(arena, level->paths) = arena_print(arena, "%s%s", *path, ending);
    level->name = common_name(arena, level);
    return level;
}

static void offer_unknown(Fitting *fitting, const Site *site) {
    offer_level(fitting, site, ".white", node_get(site->node, "white"));
    if (node_get(site->node, "time"))
        return;
    Fitted *walk = offer_level(fitting, site, ".walk", node_get(site->node, "walk"));
    for (int i = 0; walk && i < site->paths.count; i++)
        texts_add(fitting->arena, &walk->time_paths, arena_print(fitting->arena, "%s.time", site->paths.items[i]));
}

static bool is_alike(const Node *section, int a, int b, const char *key) {
    const Node *first = node_get(section->items[a], key), *second = node_get(section->items[b], key);
    return same_origin(section->keys[a], section->keys[b]) &&
           (first && second ? same_origin(first, second) : first == second);
}

static void offer_in_section(Fitting *fitting, const Node *section, const struct Key *key) {
    bool *taken = NEW(fitting->arena, bool, section->count);
    for (int i = 0; i < section->count; i++) {
        if (taken[i] || section->items[i]->kind != NODE_MAP)
            continue;
        Site site = {.node = node_get(section->items[i], key->name)};
        for (int j = i; j < section->count; j++)
            if (j == i || is_alike(section, i, j, key->name)) {
                taken[j] = true;
                texts_add(fitting->arena, &site.paths,
                          arena_print(fitting->arena, "%s.%s", section->items[j]->path, key->name));
            }
        if (key->is_map)
            offer_unknown(fitting, &site);
        else
            offer_level(fitting, &site, "", site.node);
    }
}

void list_other_kinds(Fitting *fitting) {
    const Node *root = model_document(fitting->study->model)->root;
    Site whole = {.node = node_get(root, "unknown")};
    texts_add(fitting->arena, &whole.paths, "unknown");
    bool all = fitting->fit->goal == FIT_KINDS;
    if (all && fitting->study->model->shape.coordinates > 0)
        offer_unknown(fitting, &whole);
    for (const struct Key *key = KEYS; key < KEYS + sizeof KEYS / sizeof *KEYS; key++)
        if (node_get(root, key->section) && (all || !strcmp(key->section, "sensors")))
            offer_in_section(fitting, node_get(root, key->section), key);
}
