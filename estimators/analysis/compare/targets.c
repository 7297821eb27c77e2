// Chooses the quantities that a comparison scores.
#include "analysis/compare/comparison.h"
#include "core/names.h"
#include "model/model.h"

#include <string.h>

typedef struct TargetChoice {
    Comparison *comparison;
    Arena *arena;
    const sheave_model *model;
    const bool *known;
    LIST(Target) targets;
} TargetChoice;

static Target *find_target(TargetChoice *choice, const char *name) {
    FOR_EACH (target, choice->targets)
        if (strcmp(target->name, name) == 0)
            return target;
    return NULL;
}

static void add_column(TargetChoice *choice, ScoredVector vector, int column) {
    const char *name = sheave_model_name(choice->model, SHEAVE_COLUMNS, column);
    const char *unit = sheave_model_unit(choice->model, SHEAVE_COLUMNS, column);
    const char **common = &choice->comparison->scoring.units[vector];
    const Target *earlier = find_target(choice, name);
    if (earlier && earlier->vector != vector)
        arena_raise(choice->arena, SHEAVE_BAD_ARGUMENT, "%s is in both --position and --velocity; keep it in one",
                    name);
    if (*common && strcmp(*common, unit) != 0)
        arena_raise(choice->arena, SHEAVE_BAD_ARGUMENT,
                    "--%s mixes '%s' with %s in '%s', so the error has no length; give quantities of one unit",
                    vector_names[vector], *common, name, unit);
    *common = unit;
    if (!earlier)
        *PUSH(choice->arena, choice->targets) = (Target){name, vector, column, -1, turns_of(choice->model, column)};
}

// Adds the columns that have a truth, fit the pattern and have the unit, if one is given. Tells if there were any.
static bool add_matches(TargetChoice *choice, ScoredVector vector, const char *pattern, const char *unit) {
    bool any = false;
    for (int i = 0; i < sheave_model_count(choice->model, SHEAVE_COLUMNS); i++)
        if ((!choice->known || choice->known[i]) &&
            name_matches(pattern, sheave_model_name(choice->model, SHEAVE_COLUMNS, i)) &&
            (!unit || strcmp(unit, sheave_model_unit(choice->model, SHEAVE_COLUMNS, i)) == 0)) {
            add_column(choice, vector, i);
            any = true;
        }
    return any;
}

static bool add_first_body(TargetChoice *choice) {
    const Node *bodies = node_get(model_document(choice->model)->root, "bodies");
    for (int body = 0; bodies && body < bodies->count && choice->targets.count == 0; body++)
        for (ScoredVector vector = 0; vector < VECTORS; vector++)
            for (int axis = 0; axis < 3; axis++) {
                int quantity = component_of(choice->model, bodies->keys[body]->text, vector, axis);
                if (quantity >= 0)
                    add_matches(choice, vector, sheave_model_name(choice->model, SHEAVE_QUANTITIES, quantity), NULL);
            }
    return choice->targets.count > 0;
}

static bool add_all_in(TargetChoice *choice, const char *position_unit, const char *velocity_unit) {
    add_matches(choice, POSITION, "*", position_unit);
    add_matches(choice, VELOCITY, "*", velocity_unit);
    return choice->targets.count > 0;
}

static void add_named(TargetChoice *choice, ScoredVector vector, const Texts *patterns) {
    FOR_EACH (pattern, *patterns)
        if (!add_matches(choice, vector, *pattern, NULL))
            arena_raise(choice->arena, SHEAVE_BAD_INPUT, "the truth has no column %s; leave it out of --%s", *pattern,
                        vector_names[vector]);
}

static bool has_truth(const TargetChoice *choice, const Texts *names) {
    FOR_EACH (name, *names)
        if (choice->known && !choice->known[find_name(choice->model, SHEAVE_COLUMNS, *name)])
            return false;
    return true;
}

// The baselines need the position behind each velocity, whether it is scored or not.
static void add_integrals(TargetChoice *choice) {
    for (int i = 0, count = choice->targets.count; i < count; i++) {
        const char *name = integral_of(choice->arena, choice->model, choice->targets.items[i].name);
        if (choice->targets.items[i].vector == VELOCITY && name && !find_target(choice, name))
            *PUSH(choice->arena, choice->targets) = (Target){name, POSITION, -1, -1, TURNS_COUNT};
    }
}

// Puts the targets in the order of a model that has them for its columns.
static void order_targets(TargetChoice *choice) {
    Comparison *comparison = choice->comparison;
    Scoring *scoring = &comparison->scoring;
    FOR_EACH (target, choice->targets) {
        texts_add(choice->arena, &scoring->columns, target->name);
        *PUSH(choice->arena, scoring->targets) = *target;
    }
    Texts settings = study_settings(choice->arena, &comparison->study);
    const char **integrals = NEW(choice->arena, const char *, choice->targets.count);
    for (int i = 0; i < choice->targets.count; i++)
        integrals[i] = integral_of(choice->arena, choice->model, choice->targets.items[i].name);
    sheave_model *model;
    sheave_error error;
    insist(choice->arena, comparison_load(comparison, &settings, false, &model, &error), &error);
    for (int i = 0; i < choice->targets.count; i++) {
        Target target = choice->targets.items[i];
        int column = find_name(model, SHEAVE_COLUMNS, target.name);
        target.cell = target.cell >= 0 && !choice->known ? column : target.cell;
        target.integral = target.vector == VELOCITY ? find_name(model, SHEAVE_COLUMNS, integrals[i]) : -1;
        scoring->targets.items[column] = target;
    }
    sheave_model_free(model);
}

void comparison_choose_targets(Comparison *comparison, const ScoredPatterns *wanted, const bool *known) {
    TargetChoice choice = {comparison, &comparison->arena, comparison->study.model, known, {0}};
    add_named(&choice, POSITION, &wanted->patterns[POSITION]);
    if (!wanted->rates_implied || has_truth(&choice, &wanted->patterns[VELOCITY]))
        add_named(&choice, VELOCITY, &wanted->patterns[VELOCITY]);
    if (choice.targets.count == 0 && !add_first_body(&choice) && !add_all_in(&choice, "m", "m/s") &&
        !add_all_in(&choice, "rad", "rad/s"))
        arena_raise(choice.arena, SHEAVE_BAD_ARGUMENT,
                    "no column of the truth is plainly a position or a velocity; name them with --position and "
                    "--velocity");
    add_integrals(&choice);
    order_targets(&choice);
}
