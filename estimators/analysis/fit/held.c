// The model that a fit runs. Each parameter is a state whose variance is too small for any reading to move it. The step
// then gives the derivatives by it with the rest of the Jacobian, and the covariance holds the estimate's dependence on
// it.
#include "analysis/fit/fitting.h"

#include "core/numbers.h"

#include <string.h>

static const double HELD_SHARE = 1e-6; // of the stated sd

typedef struct ObserverLoading {
    Fitting *fitting;
    bool as_stated;
    Texts settings;
    sheave_observer *observer;
} ObserverLoading;

static void set_number(Arena *arena, Texts *settings, const char *path, double value) {
    texts_add(arena, settings, arena_print(arena, "%s=%s", path, number_text(value).text));
}

static void word_filter(Arena *arena, const sheave_model *model, Texts *settings) {
    const Node *root = model_document(model)->root;
    if (node_get(root, "tolerances"))
        texts_add(arena, settings, "tolerances=off");
    for (int i = 0; filter_method(i); i++)
        if (model->methods.filter.name && !strcmp(filter_method(i)->name, model->methods.filter.name) &&
            filter_method(i)->samples)
            texts_add(arena, settings, arena_print(arena, "filter.method=%s", filter_method(0)->name));
    if (!model->methods.adapt)
        return;
    texts_add(arena, settings, "filter.adapt=false");
    FOR_EACH (level, model->noise_levels)
        set_number(arena, settings, level->path, level->value);
}

static void word_settings(void *context) {
    ObserverLoading *loading = context;
    const Fitting *fitting = loading->fitting;
    Arena *arena = fitting->arena;
    Texts *settings = &loading->settings;
    *settings = study_smooth_settings(arena, fitting->study, false);
    word_filter(arena, fitting->study->model, settings);
    FOR_EACH (parameter, fitting->parameters) {
        const char *entry = arena_print(arena, "parameters.%s", parameter->name);
        texts_add(arena, settings, arena_print(arena, "%s.fixed=false", entry));
        set_number(arena, settings, arena_print(arena, "%s.sd", entry), HELD_SHARE * parameter->stated_sd);
        if (parameter_walks(fitting->study->model, parameter->parameter))
            texts_add(arena, settings, arena_print(arena, "%s.walk=off", entry));
    }
    FOR_EACH (level, fitting->levels) {
        bool written = !loading->as_stated && (level->added || (fitting->fit->goal == FIT_KINDS && !level->text));
        for (int i = 0; written && i < level->paths.count; i++)
            set_number(arena, settings, level->paths.items[i], level->stated);
        for (int i = 0; !loading->as_stated && level->time > 0 && i < level->time_paths.count; i++)
            set_number(arena, settings, level->time_paths.items[i], level->time);
    }
}

static int group_of(const Fitting *fitting, const char *path) {
    for (int i = 0; i < fitting->levels.count; i++)
        FOR_EACH (own, fitting->levels.items[i].paths)
            if (!strcmp(*own, path))
                return i;
    return -1;
}

// Whether a sensor gives fixes: it reads a body's position, and is not quantized. Encoders and sensors of motion carry
// the estimate between fixes.
static bool gives_fixes(const sheave_model *model, int sensor) {
    const ProbeRow *row = &model->readings.rows[sensor];
    bool sees_body = false;
    for (int k = 0; k < row->count; k++)
        sees_body |= row->columns[k] < model->shape.coordinates;
    sheave_kind kind = sheave_model_kind(model, SHEAVE_SENSORS, sensor);
    bool of_place = !model->sensors[sensor].sees_motion || kind == SHEAVE_KIND_POSITION || kind == SHEAVE_KIND_ANGLE;
    return sees_body && of_place && model->sensors[sensor].step == 0 && kind != SHEAVE_KIND_ROTATION;
}

static void run_sds(Motion *motion) {
    motion_run(motion, TAPE_SENSORS);
    motion_run(motion, TAPE_START);
}

// The level that scales each of some sds in the memory, or -1: found by doubling each level in turn.
static const int *find_levels(const Fitting *fitting, sheave_observer *observer, const int *places, int count) {
    const sheave_model *model = fitting->model;
    const double *memory = observer->motion->memory;
    int *levels = NEW(fitting->arena, int, count);
    double *stated = NEW(fitting->arena, double, count);
    run_sds(observer->motion);
    for (int i = 0; i < count; i++) {
        levels[i] = -1;
        stated[i] = memory[places[i]];
    }
    for (int k = 0; k < model->noise_levels.count; k++) {
        sheave_observer_set_noise_level(observer, k, 2 * model->noise_levels.items[k].value, NULL);
        run_sds(observer->motion);
        for (int i = 0; i < count; i++)
            levels[i] = memory[places[i]] > 1.5 * stated[i] ? fitting->level_groups[k] : levels[i];
        sheave_observer_set_noise_level(observer, k, model->noise_levels.items[k].value, NULL);
    }
    return levels;
}

static void lay_out(void *context) {
    const ObserverLoading *loading = context;
    Fitting *fitting = loading->fitting;
    Arena *arena = fitting->arena;
    const sheave_model *model = fitting->model;
    int sensors = sheave_model_count(model, SHEAVE_SENSORS), parameters = fitting->parameters.count;
    int *states = NEW(arena, int, parameters), *noises = NEW(arena, int, model->shape.noises);
    int *groups = NEW(arena, int, model->noise_levels.count);
    bool *fixes = fitting->fixes = NEW(arena, bool, sensors);
    for (int i = 0; i < parameters; i++)
        states[i] = model->parameters[fitting->parameters.items[i].parameter].state;
    int *sd_places = NEW(arena, int, sensors), *start_places = NEW(arena, int, model->shape.states);
    for (int i = 0; i < sensors; i++) {
        fixes[i] = fitting->fixless || reads_truth(fitting, i) || gives_fixes(model, i);
        sd_places[i] = model->sensors[i].sd_at;
    }
    for (int i = 0; i < model->shape.states; i++)
        start_places[i] = model->start_sd_at + i;
    for (int i = 0; i < model->noise_levels.count; i++)
        groups[i] = group_of(fitting, model->noise_levels.items[i].path);
    for (int i = 0; i < model->shape.noises; i++)
        noises[i] = model->noise_sources[i] < 0 ? -1 : groups[model->noise_sources[i]];
    fitting->level_groups = groups;
    fitting->values = NEW(arena, double, sheave_model_count(model, SHEAVE_PARAMETERS));
    fitting->layout =
        (FitLayout){.states = model->shape.states,
                    .sensors = sensors,
                    .parameters = parameters,
                    .levels = fitting->levels.count,
                    .most_noises = MOST_MERGED * model->shape.noises + 2 * model->shape.states,
                    .parameter_states = states,
                    .mixing = fitting->mixing,
                    .noise_levels = noises,
                    .sensor_levels = find_levels(fitting, loading->observer, sd_places, sensors),
                    .start_levels = find_levels(fitting, loading->observer, start_places, model->shape.states),
                    .fixes = fixes};
}

sheave_status load_held_model(Fitting *fitting, bool as_stated, sheave_error *error) {
    const Study *study = fitting->study;
    ObserverLoading loading = {.fitting = fitting, .as_stated = as_stated};
    TRY(arena_guard(fitting->arena, word_settings, &loading, error));
    sheave_model_free(fitting->model);
    fitting->model = NULL;
    TRY(study_load(study, &loading.settings, &fitting->model, error));
    if (study->compile)
        TRY(study->compile(study->context, fitting->model, &fitting->kernel, error));
    TRY(sheave_observer_create(fitting->model, NULL, &loading.observer, error));
    sheave_status status = arena_guard(fitting->arena, lay_out, &loading, error);
    sheave_observer_free(loading.observer);
    return status;
}

static Unknowns unknowns_of(Arena *arena, const FittedList *list) {
    Unknowns unknowns = unknowns_create(arena, list->count);
    for (int i = 0; i < list->count; i++) {
        const Fitted *unknown = &list->items[i];
        unknowns.low[i] = unknown_position(unknown, unknown->min);
        unknowns.high[i] =
            unknown->added && unknown->sensor < 0 ? unknowns.low[i] : unknown_position(unknown, unknown->max);
        unknowns.x[i] = fmin(fmax(unknown_position(unknown, unknown->former), unknowns.low[i]), unknowns.high[i]);
    }
    return unknowns;
}

static void list_unknowns(void *context) {
    Fitting *fitting = context;
    Fit *fit = fitting->fit;
    fitting->parameters = list_parameters(fitting->arena, fitting->study->model, fit_is_of_noise(fit));
    fitting->levels = list_noise_levels(fitting->arena, fitting->study->model, &fit->zero_levels);
    if (fit->goal == FIT_KINDS || fit->goal == FIT_PARAMETERS)
        list_other_kinds(fitting);
    fitting->place = unknowns_of(fitting->arena, &fitting->parameters);
    fitting->noise = unknowns_of(fitting->arena, &fitting->levels);
    ptrdiff_t n = fitting->place.n;
    fitting->mixing = NEW(fitting->arena, double, n *n);
    for (ptrdiff_t i = 0; i < n; i++)
        fitting->mixing[i * n + i] = fitting->parameters.items[i].stated_sd;
}

sheave_status hold_model(Fitting *fitting, sheave_error *error) {
    TRY(arena_guard(fitting->arena, list_unknowns, fitting, error));
    return load_held_model(fitting, false, error);
}

// ---- Passes ----

sheave_status hold_levels(const Fitting *fitting, sheave_observer *observer, sheave_error *error) {
    for (int i = 0; i < fitting->model->noise_levels.count; i++) {
        int group = fitting->level_groups[i];
        if (group >= 0)
            TRY(sheave_observer_set_noise_level(
                observer, i, unknown_value(&fitting->levels.items[group], fitting->noise.x[group]), error));
    }
    return SHEAVE_OK;
}

sheave_status run_pass(Fitting *fitting, Replay replay, sheave_error *error) {
    for (int i = 0; i < sheave_model_count(fitting->model, SHEAVE_PARAMETERS); i++)
        fitting->values[i] = NAN;
    for (int i = 0; i < fitting->parameters.count; i++) {
        const Fitted *parameter = &fitting->parameters.items[i];
        fitting->values[parameter->parameter] = unknown_value(parameter, fitting->place.x[i]);
    }
    Variant variant = {.model = fitting->model, .kernel = fitting->kernel, .parameters = fitting->values};
    if (!fitting->lineages && fitting->model->methods.hypotheses > 1)
        TRY(scout_hypotheses(fitting, &variant, error));
    replay.lineages = fitting->lineages;
    replay.variants = &variant;
    replay.count = 1;
    replay.pass = ++fitting->fit->passes;
    return replay_run(&replay, error);
}

void note_pass(Fitting *fitting, double squares, int64_t readings) {
    if (readings == 0)
        arena_raise(fitting->arena, SHEAVE_BAD_INPUT,
                    "%s: no sensor has a reading that the filter can use; check the log's columns",
                    fitting->study->logs[0]->name);
    *PUSH(fitting->arena, fitting->fit->history) = (FitPass){fitting->fit->passes, squares / (double)readings};
}
