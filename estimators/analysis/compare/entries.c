// Lays a comparison out: its scenes, and the entries on each.
#include "analysis/compare/comparison.h"
#include "core/numbers.h"
#include "model/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ATTEMPTS = 2 * 1000 * 1000,
    MOST_MODELS = 5000
};

static const char *last_word(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, ".value") != 0 ? dot + 1 : path;
}

const char *axis_key(const Comparison *comparison, int axis) {
    const char *name = comparison->axes.items[axis].name;
    for (int i = METHOD_AXES; i < comparison->axes.count; i++)
        if (i != axis && strcmp(last_word(comparison->axes.items[i].name), last_word(name)) == 0)
            return name;
    return last_word(name);
}

// Whether the key only chooses how to estimate, so that all its values can share one truth.
static bool axis_is_method(const Axis *axis) {
    return strncmp(axis->path, "solver.", strlen("solver.")) == 0 ||
           strncmp(axis->path, "filter.", strlen("filter.")) == 0;
}

sheave_status comparison_load(const Comparison *comparison, const Texts *settings, bool simulation,
                              sheave_model **model, sheave_error *error) {
    const SourceFile *file = model_document(comparison->study.model)->files.items;
    sheave_model_options options = {sizeof options, settings->items, comparison->scoring.columns.items, simulation};
    return sheave_model_parse(file->text, file->name, &options, model, error);
}

static double combinations(const Comparison *comparison, bool methods) {
    double count = 1;
    FOR_EACH (axis, comparison->axes)
        count *= axis_is_method(axis) == methods ? axis->values.count : 1;
    return count;
}

// One combination of the axes of methods, or of the others, laid over `base`. The last axis turns fastest.
static const char **combination(Comparison *comparison, bool methods, int index, const char **base) {
    const char **values = NEW(&comparison->arena, const char *, comparison->axes.count);
    for (int i = comparison->axes.count - 1; i >= 0; i--) {
        const Axis *axis = &comparison->axes.items[i];
        values[i] = base ? base[i] : NULL;
        if (axis_is_method(axis) == methods) {
            values[i] = axis->values.items[index % axis->values.count];
            index /= axis->values.count;
        }
    }
    return values;
}

static Texts settings_for(Comparison *comparison, const char **values) {
    Arena *arena = &comparison->arena;
    Texts settings = study_settings(arena, &comparison->study);
    if (sheave_model_count(comparison->study.model, SHEAVE_ALARMS) > 0) // a look-ahead would slow the timed steps
        texts_add(arena, &settings, "alarms.*.within=0");
    for (int i = 0; i < comparison->axes.count; i++)
        if (values[i])
            texts_add(arena, &settings, arena_print(arena, "%s=%s", comparison->axes.items[i].path, values[i]));
    return settings;
}

// The loader takes every setting for a --set, but a sweep's was not given as one.
static void load(Comparison *comparison, const char **values, const Texts *settings, bool simulation,
                 sheave_model **model) {
    Arena *arena = &comparison->arena;
    sheave_error error;
    if (comparison_load(comparison, settings, simulation, model, &error) == SHEAVE_OK)
        return;
    for (int i = METHOD_AXES; i < comparison->axes.count; i++) {
        const Axis *axis = &comparison->axes.items[i];
        const char *place = arena_print(arena, "--set %s=", axis->path);
        if (values[i] && strncmp(error.message, place, strlen(place)) == 0)
            arena_raise(arena, error.status, "--sweep %s=%s", axis->name, error.message + strlen(place));
    }
    arena_raise(arena, error.status, "%s", error.message);
}

static Contender *add_entry(Comparison *comparison, EntryKind kind, const char *name) {
    int scene = comparison->scenes.count - 1;
    EntryResult *attempts = NEW(&comparison->arena, EntryResult, comparison->seeds);
    Contender *entry = PUSH(&comparison->arena, comparison->entries);
    *entry = (Contender){kind, name, scene, comparison->scenes.items[scene].values, .attempts = attempts};
    return entry;
}

// A filter is entered only once for all the values of a sweep that does not bear on it.
static void add_filter(Comparison *comparison, const char **values) {
    Contender *entry = add_entry(comparison, ENTRY_FILTER, "sheave");
    Texts settings = settings_for(comparison, entry->values = values);
    load(comparison, values, &settings, false, &entry->model);
    bool repeats = false;
    for (int i = METHOD_AXES; i < comparison->axes.count; i++)
        if (axis_needs(&comparison->axes.items[i], entry->model)) {
            repeats |= values[i] != comparison->axes.items[i].values.items[0];
            values[i] = NULL;
        }
    if (repeats) {
        sheave_model_free(entry->model);
        comparison->entries.count--;
    }
}

static void load_scene(Comparison *comparison, Scene *scene) {
    Arena *arena = &comparison->arena;
    double step = truth_step_for(comparison->study.model);
    FOR_EACH (entry, comparison->entries)
        if (entry->model)
            step = fmin(step, truth_step_for(entry->model));
    scene->settings = settings_for(comparison, scene->values);
    texts_add(arena, &scene->settings, arena_print(arena, "solver={max_step: %s}", number_text(step).text));
    texts_add(arena, &scene->settings, "filter={}");
    load(comparison, scene->values, &scene->settings, false, &scene->model);
    if (comparison->simulating)
        load(comparison, scene->values, &scene->settings, true, &scene->truth);
}

static void add_scene(Comparison *comparison, int index) {
    Scene *scene = PUSH(&comparison->arena, comparison->scenes);
    scene->values = combination(comparison, false, index, NULL);
    for (int i = 0; i < combinations(comparison, true); i++)
        add_filter(comparison, combination(comparison, true, i, scene->values));
    load_scene(comparison, scene);
    if (comparison->scoring.targets.count > 0) {
        add_entry(comparison, ENTRY_DIFFERENCES, "differences");
        add_entry(comparison, ENTRY_TRACKER, "tracker");
    }
}

static void check_sweep_bears(Comparison *comparison, int index) {
    const Axis *axis = &comparison->axes.items[index];
    FOR_EACH (entry, comparison->entries)
        if (entry->values[index])
            return;
    arena_raise(&comparison->arena, SHEAVE_BAD_ARGUMENT, "--sweep %s changes none of these filters; give %s",
                axis->name, axis_needs(axis, comparison->entries.items[0].model));
}

static void check_mismatch_bears(Comparison *comparison) {
    FOR_EACH (scene, comparison->scenes)
        for (int i = 0; i < sheave_model_count(scene->truth, SHEAVE_PARAMETERS); i++) {
            sheave_parameter_info info = {.size = sizeof info};
            if (sheave_model_parameter(scene->truth, i, &info, NULL) == SHEAVE_OK && info.sd > 0)
                return;
        }
    arena_raise(&comparison->arena, SHEAVE_BAD_ARGUMENT,
                "no parameter has an sd, so --mismatch has nothing to draw; give one, as with --set "
                "parameters.NAME.sd=0.01");
}

void comparison_lay_out(Comparison *comparison) {
    double scenes = combinations(comparison, false), models = scenes * combinations(comparison, true);
    if (models > MOST_MODELS || models * comparison->seeds > MOST_ATTEMPTS)
        arena_raise(&comparison->arena, SHEAVE_BAD_ARGUMENT,
                    "%.0f combinations on %d seeds are too many for one command; split the sweeps or the seeds", models,
                    comparison->seeds);
    for (int i = 0; i < scenes; i++)
        add_scene(comparison, i);
    for (int i = METHOD_AXES; i < comparison->axes.count; i++)
        check_sweep_bears(comparison, i);
    if (comparison->simulating && comparison->simulating->mismatch > 0)
        check_mismatch_bears(comparison);
    // No setting bears on another program's result, so it is marked once, with the last scene.
    FOR_EACH (rival, comparison->rivals) {
        Contender *entry = add_entry(comparison, ENTRY_RIVAL, rival->name);
        entry->values = NEW(&comparison->arena, const char *, comparison->axes.count);
        entry->rival = rival;
    }
}

void comparison_free(Comparison *comparison) {
    FOR_EACH (entry, comparison->entries) {
        for (int seed = 0; seed < comparison->seeds; seed++)
            free(entry->attempts[seed].problem);
        sheave_model_free(entry->model);
    }
    FOR_EACH (scene, comparison->scenes) {
        recording_free(&scene->log);
        sheave_model_free(scene->model);
        sheave_model_free(scene->truth);
    }
    FOR_EACH (rival, comparison->rivals)
        recording_free(&rival->rows);
    recording_free(&comparison->truth);
    arena_free(&comparison->arena);
}
