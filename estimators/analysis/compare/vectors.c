// Which quantities the words of --position and --velocity stand for, and which is the rate of which.
#include "analysis/compare/comparison.h"
#include "core/names.h"
#include "model/model.h"

#include <string.h>

const char *const vector_names[VECTORS] = {"position", "velocity"};

int component_of(const sheave_model *model, const char *part, ScoredVector vector, int axis) {
    return model_find_kind(model, SHEAVE_QUANTITIES, part,
                           vector == POSITION ? SHEAVE_KIND_POSITION : SHEAVE_KIND_VELOCITY, axis);
}

int find_name(const sheave_model *model, sheave_list list, const char *name) {
    int index;
    return name && sheave_model_find(model, list, name, &index, NULL) == SHEAVE_OK ? index : -1;
}

// An output that only renames a quantity stands for that.
static const char *behind_output(const sheave_model *model, const char *name) {
    const Node *output = node_get(node_get(model_document(model)->root, "outputs"), name);
    bool renames = output && output->kind == NODE_TEXT && find_name(model, SHEAVE_QUANTITIES, output->text) >= 0;
    return renames ? output->text : name;
}

// Parts declare it. Outputs are the user's own, and are paired by the convention NAME_rate and NAME.
const char *integral_of(Arena *arena, const sheave_model *model, const char *name) {
    name = behind_output(model, name);
    int quantity = find_name(model, SHEAVE_QUANTITIES, name);
    int integral = quantity >= 0 ? model_integral(model, SHEAVE_QUANTITIES, quantity) : -1;
    if (integral < 0 && name_matches("*_rate", name))
        integral =
            find_name(model, SHEAVE_QUANTITIES, arena_print(arena, "%.*s", (int)(strrchr(name, '_') - name), name));
    return integral >= 0 ? arena_print(arena, "%s", sheave_model_name(model, SHEAVE_QUANTITIES, integral)) : NULL;
}

static const char *rate_of(Arena *arena, const sheave_model *model, const char *name) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_QUANTITIES); i++) {
        const char *rate = sheave_model_name(model, SHEAVE_QUANTITIES, i), *integral = integral_of(arena, model, rate);
        if (integral && (strcmp(integral, name) == 0 || strcmp(integral, behind_output(model, name)) == 0))
            return rate;
    }
    return NULL;
}

static Texts quantities_like(Arena *arena, const sheave_model *model, const char *pattern) {
    Texts names = {0};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_QUANTITIES); i++)
        if (name_matches(pattern, sheave_model_name(model, SHEAVE_QUANTITIES, i)))
            texts_add(arena, &names, arena_print(arena, "%s", sheave_model_name(model, SHEAVE_QUANTITIES, i)));
    return names;
}

static void add_word(Arena *arena, const sheave_model *model, ScoredVector vector, const char *word, Texts *patterns) {
    Texts own = quantities_like(arena, model, arena_print(arena, "%s.*", word));
    if (!is_name(word) || own.count == 0) {
        texts_add(arena, patterns, word);
        return;
    }
    int before = patterns->count;
    for (int axis = 0; axis < 3; axis++) {
        int quantity = component_of(model, word, vector, axis);
        if (quantity >= 0 && model_quantity_moves(model, quantity))
            texts_add(arena, patterns, arena_print(arena, "%s", sheave_model_name(model, SHEAVE_QUANTITIES, quantity)));
    }
    if (patterns->count == before)
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--%s %s names no point that moves; choose among %s",
                    vector_names[vector], word, texts_in_words(arena, &own));
}

// None, unless every position has one.
static Texts rates_of(Arena *arena, const sheave_model *model, const Texts *patterns) {
    Texts rates = {0};
    FOR_EACH (pattern, *patterns) {
        Texts names = quantities_like(arena, model, *pattern);
        FOR_EACH (name, names) {
            const char *rate = rate_of(arena, model, *name);
            if (!rate)
                return (Texts){0};
            texts_add(arena, &rates, arena_print(arena, "%s", rate));
        }
    }
    return rates;
}

ScoredPatterns vectors_wanted(Arena *arena, const sheave_model *model, const Texts words[VECTORS]) {
    ScoredPatterns wanted = {.rates_implied = words[VELOCITY].count == 0};
    for (ScoredVector vector = 0; vector < VECTORS; vector++)
        FOR_EACH (word, words[vector])
            add_word(arena, model, vector, *word, &wanted.patterns[vector]);
    if (wanted.rates_implied)
        wanted.patterns[VELOCITY] = rates_of(arena, model, &wanted.patterns[POSITION]);
    return wanted;
}
