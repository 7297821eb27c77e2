// Writes a fit's result as settings, rounded as a person would and in the file's own units.
#include "analysis/fit/unknowns.h"

#include "core/names.h"
#include "core/numbers.h"
#include "core/units.h"

#include <math.h>
#include <string.h>

#define OWN_TOLERANCE "calibration"

typedef struct Wording {
    Arena *arena;
    const sheave_model *model;
    const Fit *fit;
    Texts settings;
    LIST(int) tolerated; // the values that go into the fit's own tolerance
    double fineness;     // of their digits
} Wording;

// The value to the second digit of `precision`, in the unit that the file used if `stated` is a number with one.
static const char *worded(Arena *arena, double value, double precision, const char *stated) {
    char *unit = NULL;
    const char *text = stated ? stated : "";
    number_read(text, &unit);
    double scale = unit != text && unit[strspn(unit, " ")] ? unit_scale(unit + strspn(unit, " ")) : 0;
    double size = scale > 0 ? scale : 1;
    if (precision > 0) {
        double places = 1 - floor(log10(precision / size)), power = pow(10, fabs(places));
        value = places > 0 ? round(value / size * power) / power : round(value / size / power) * power;
    } else {
        value /= size;
    }
    return arena_print(arena, "%s%s", number_text(value + 0.0).text, scale > 0 ? unit : "");
}

static void set(Wording *wording, const char *path, const char *key, const char *value) {
    texts_add(wording->arena, &wording->settings, arena_print(wording->arena, "%s%s=%s", path, key, value));
}

// ---- Parameters ----

static bool names_parameter(Arena *arena, const Node *of, const char *name) {
    bool named = of && of->kind == NODE_TEXT &&
                 (name_matches(of->text, name) || name_matches(of->text, arena_print(arena, "parameters.%s", name)) ||
                  name_matches(of->text, arena_print(arena, "parameters.%s.value", name)));
    for (int i = 0; of && i < of->count; i++)
        named |= names_parameter(arena, of->items[i], name);
    return named;
}

static bool has_other_tolerance(const Wording *wording, const char *name) {
    const Node *groups = node_get(model_document(wording->model)->root, "tolerances");
    for (int i = 0; groups && groups->kind == NODE_MAP && i < groups->count; i++)
        if (strcmp(groups->keys[i]->text, OWN_TOLERANCE) != 0 &&
            names_parameter(wording->arena, node_get(groups->items[i], "of"), name))
            return true;
    return false;
}

// One that these logs leave undetermined keeps what an earlier fit found. One that walks is still estimated.
static bool is_tolerated(const Wording *wording, const Fitted *fitted) {
    const Node *entry = parameter_entry(wording->model, fitted->parameter);
    return (fitted->verdict != FIT_UNDETERMINED || node_get(entry, "prior")) &&
           !parameter_walks(wording->model, fitted->parameter) && !has_other_tolerance(wording, fitted->name);
}

static void add_parameter(Wording *wording, const Fitted *fitted) {
    Arena *arena = wording->arena;
    const Node *entry = parameter_entry(wording->model, fitted->parameter);
    const char *value = node_get(entry, "value")->text, *sd = node_get(entry, "sd")->text;
    // Next to a bound the value is given exactly, lest rounding carry it over.
    double precision = fitted->sd * wording->fineness;
    bool near_bound = fitted->value - precision < fitted->min || fitted->value + precision > fitted->max;
    set(wording, entry->path, ".value",
        worded(arena, fitted->value, near_bound ? 0 : precision / 10, near_bound ? NULL : value));
    set(wording, entry->path, ".sd", worded(arena, fitted->sd, precision, sd));
    if (!parameter_walks(wording->model, fitted->parameter))
        set(wording, entry->path, ".fixed", "true");
    if (node_get(entry, "prior"))
        return;
    set(wording, entry->path, ".prior.value", worded(arena, fitted->stated, 1e-10 * fabs(fitted->stated), value));
    set(wording, entry->path, ".prior.sd", worded(arena, fitted->stated_sd, 1e-10 * fitted->stated_sd, sd));
}

static const char *correlation_row(const Wording *wording, int row) {
    const Fit *fit = wording->fit;
    const char *text = NULL;
    FOR_EACH (column, wording->tolerated) {
        int first = row < *column ? row : *column, second = row + *column - first;
        bool found = fit->values.items[first].verdict != FIT_UNDETERMINED &&
                     fit->values.items[second].verdict != FIT_UNDETERMINED;
        double value = first == second ? 1 : found ? fit->correlations[first * fit->values.count + second] : 0;
        const char *entry = worded(wording->arena, value, pow(wording->fineness, 2) / 11, NULL);
        text = text ? arena_print(wording->arena, "%s, %s", text, entry) : entry;
    }
    return text;
}

static void add_tolerance(Wording *wording) {
    Arena *arena = wording->arena;
    const char *names = "", *rows = "";
    FOR_EACH (index, wording->tolerated) {
        const char *comma = *names ? ", " : "";
        names = arena_print(arena, "%s%s%s", names, comma, wording->fit->values.items[*index].name);
        rows = arena_print(arena, "%s%s[%s]", rows, comma, correlation_row(wording, *index));
    }
    set(wording, "tolerances." OWN_TOLERANCE, ".of", arena_print(arena, "[%s]", names));
    set(wording, "tolerances." OWN_TOLERANCE, ".correlation", arena_print(arena, "[%s]", rows));
}

// Correlated parameters are known far better together than alone, and their digits must keep that.
static void add_parameters(Wording *wording) {
    const Fit *fit = wording->fit;
    bool any = false;
    wording->fineness = 1;
    for (int i = 0; i < fit->values.count; i++) {
        const Fitted *fitted = &fit->values.items[i];
        if (is_tolerated(wording, fitted))
            *PUSH(wording->arena, wording->tolerated) = i;
        if (fitted->verdict != FIT_UNDETERMINED)
            wording->fineness = fmin(wording->fineness, 2 * fitted->alone_sd / fitted->sd);
    }
    FOR_EACH (fitted, fit->values)
        if (fitted->verdict != FIT_UNDETERMINED) {
            add_parameter(wording, fitted);
            any = true;
        }
    if (any && wording->tolerated.count > 0)
        add_tolerance(wording);
}

// ---- Noise ----

// A default lasts only while the file states nothing in its place, so it is written even if it is undetermined.
static void add_noise_level(Wording *wording, const Fitted *level) {
    if (level->verdict == FIT_KEPT || (level->verdict == FIT_UNDETERMINED && level->text))
        return;
    FOR_EACH (path, level->paths)
        set(wording, *path, "", worded(wording->arena, level->value, level->value, level->text));
    for (int i = 0; level->time > 0 && i < level->time_paths.count; i++)
        set(wording, level->time_paths.items[i], "", worded(wording->arena, level->time, level->time, NULL));
}

Texts fit_settings(Arena *arena, const Study *study, const Fit *fit) {
    Wording wording = {.arena = arena, .model = study->model, .fit = fit, .settings = study_settings(arena, study)};
    if (!fit_is_of_noise(fit))
        add_parameters(&wording);
    else
        FOR_EACH (level, fit->values)
            add_noise_level(&wording, level);
    return wording.settings;
}
