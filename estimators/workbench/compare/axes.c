// Turns the lists of methods and the sweeps into a comparison's axes.
#include "workbench/compare/compare.h"

#include "core/names.h"
#include "model/model.h"

#include <string.h>

static void add_value(Arena *arena, Axis *axis, const char *value) {
    if (texts_hold(&axis->values, value))
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "%s is given twice for %s; keep one", value, axis->name);
    texts_add(arena, &axis->values, value);
}

// What the last --set gives the key, or NULL.
static const char *set_value(const Words *settings, const char *path) {
    size_t length = strlen(path);
    for (int i = settings->count - 1; i >= 0; i--)
        if (strncmp(settings->items[i], path, length) == 0 && settings->items[i][length] == '=')
            return settings->items[i] + length + 1;
    return NULL;
}

static void add_method_axis(Compare *compare, MethodAxis which) {
    Arena *arena = &compare->comparison.arena;
    Axis all = axis_of_methods(arena, which), axis = {.name = all.name, .path = all.path};
    const char *set = set_value(&compare->workbench.task->settings, all.path);
    Words chosen = compare->options.methods[which];
    if (set && chosen.count)
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--%s and --set %s say the same; keep one", all.name, all.path);
    chosen = set ? (Words){&set, 1} : chosen;
    for (int i = 0; i < chosen.count; i++) {
        Spelling spelling = {.wrong = chosen.items[i]};
        FOR_EACH (name, all.values)
            spelling_offer(&spelling, *name);
        if (!texts_hold(&all.values, chosen.items[i]))
            arena_raise(arena, SHEAVE_BAD_ARGUMENT, "there is no %s '%s'; %s", all.name, chosen.items[i],
                        spelling_advice(&spelling));
        add_value(arena, &axis, chosen.items[i]);
    }
    *PUSH(arena, compare->comparison.axes) = chosen.count ? axis : all;
}

// Up to the first comma outside brackets, so that a value may be a list or a call.
static int value_length(const char *text) {
    int length = 0;
    for (int depth = 0; text[length] && (depth > 0 || text[length] != ','); length++)
        depth += (strchr("([{", text[length]) != NULL) - (strchr(")]}", text[length]) != NULL);
    return length;
}

static bool may_set(Comparison *comparison, const char *path, const char *value) {
    Texts settings = study_settings(&comparison->arena, &comparison->study);
    texts_add(&comparison->arena, &settings, arena_print(&comparison->arena, "%s=%s", path, value));
    sheave_model *model;
    bool valid = study_load(&comparison->study, &settings, &model, NULL) == SHEAVE_OK;
    sheave_model_free(model);
    return valid;
}

// A key without its section is refused with the path that would work.
static void check_word(Comparison *comparison, const Axis *axis) {
    static const char *const sections[] = {"solver", "filter", "simulate", "sensors.*", "elements.*", "bodies.*"};
    Arena *arena = &comparison->arena;
    if (strcmp(axis->path, "solver") == 0 || strcmp(axis->path, "filter") == 0)
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--sweep cannot replace all of %s; sweep its keys, each as %s.KEY",
                    axis->path, axis->path);
    if (strchr(axis->path, '.') || may_set(comparison, axis->path, axis->values.items[0]))
        return;
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        const char *path = arena_print(arena, "%s.%s", sections[i], axis->path);
        if (may_set(comparison, path, axis->values.items[0]))
            arena_raise(arena, SHEAVE_BAD_INPUT, "--sweep %s: the key needs its section; did you mean '%s'?",
                        axis->path, path);
    }
}

// A sweep of a parameter's value keeps its sd and its bounds.
static const char *path_of(Comparison *comparison, const Axis *axis) {
    const Node *parameters = node_get(model_document(comparison->study.model)->root, "parameters");
    bool bare = node_get(parameters, axis->name) != NULL;
    if (!bare && (!name_matches("parameters.*", axis->name) || name_matches("parameters.*.*", axis->name)))
        return axis->name;
    int whole = 0;
    FOR_EACH (value, axis->values)
        whole += **value == '{' || strcmp(*value, "off") == 0;
    if (whole && whole < axis->values.count)
        arena_raise(&comparison->arena, SHEAVE_BAD_ARGUMENT,
                    "--sweep %s mixes values with whole parameters; write each as {value: ...}", axis->name);
    return arena_print(&comparison->arena, "%s%s%s", bare ? "parameters." : "", axis->name, whole ? "" : ".value");
}

static void check_new(Comparison *comparison, const Axis *axis) {
    for (int i = 0; i < comparison->axes.count; i++) {
        const Axis *other = &comparison->axes.items[i];
        if (strcmp(other->path, axis->path) == 0)
            arena_raise(&comparison->arena, SHEAVE_BAD_ARGUMENT, "%s is swept already; give its values with %s%s",
                        axis->name, i < METHOD_AXES ? "--" : "one --sweep", i < METHOD_AXES ? other->name : "");
    }
}

static void add_sweep(Comparison *comparison, const char *sweep) {
    Arena *arena = &comparison->arena;
    const char *rest = sweep + strcspn(sweep, "=");
    Axis axis = {.name = arena_print(arena, "%.*s", (int)(rest - sweep), sweep)};
    do {
        rest += *rest ? 1 + strspn(rest + 1, " ") : 0;
        int length = value_length(rest);
        if (length == 0)
            arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--sweep %s lacks a value; write --sweep PATH=A,B", sweep);
        add_value(arena, &axis, arena_print(arena, "%.*s", length, rest));
        rest += length;
    } while (*rest);
    axis.path = path_of(comparison, &axis);
    check_new(comparison, &axis);
    check_word(comparison, &axis);
    *PUSH(arena, comparison->axes) = axis;
}

void choose_axes(Compare *compare) {
    for (MethodAxis axis = 0; axis < METHOD_AXES; axis++)
        add_method_axis(compare, axis);
    for (int i = 0; i < compare->options.sweeps.count; i++)
        add_sweep(&compare->comparison, compare->options.sweeps.items[i]);
}
