// Stability over a range of one of a model's keys.
#include "analysis/check/stability.h"

#include "core/numbers.h"
#include "model/model.h"

#include <math.h>
#include <string.h>

enum {
    MOST_VALUES = 1000,
    HALVINGS = 24
};

// Takes a number, which may have a unit, and the separator after it.
static double take_number(Arena *arena, const char *whole, const char **text, const char *separator) {
    int length = (int)strcspn(*text, separator);
    Node node = {NODE_TEXT, arena_print(arena, "%.*s", length, *text), .path = "the value",
                 .file = arena_print(arena, "--sweep %s", whole)};
    *text += length + ((*text)[length] != 0);
    double value = node_number(arena, &node);
    if (!isfinite(value))
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--sweep %s: '%s' is not finite; give a number", whole, node.text);
    return value;
}

Sweep sweep_parse(Arena *arena, const char *text, int usual_count) {
    const char *rest = strchr(text, '=');
    if (!rest || rest == text || !rest[1])
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--sweep %s lacks its values; write PATH=FROM:TO or PATH=A,B", text);
    Sweep sweep = {.path = arena_print(arena, "%.*s", (int)(rest - text), text)};
    if (strchr(++rest, ':')) {
        double from = take_number(arena, text, &rest, ":"), to = take_number(arena, text, &rest, ":");
        double count = *rest ? take_number(arena, text, &rest, "") : usual_count;
        if (count != floor(count) || count < 2 || count > MOST_VALUES)
            arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--sweep %s: give a count from 2 to %d", text, MOST_VALUES);
        for (int i = 0; i < count; i++)
            *PUSH(arena, sweep.values) = from + (to - from) * i / (count - 1);
    }
    while (*rest) {
        double value = take_number(arena, text, &rest, ",");
        *PUSH(arena, sweep.values) = value;
    }
    for (int i = 1; i < sweep.values.count; i++)
        if (!(sweep.values.items[i] > sweep.values.items[i - 1]))
            arena_raise(arena, SHEAVE_BAD_ARGUMENT, "--sweep %s: the values must rise; put the lowest first", text);
    return sweep;
}

typedef struct Sweeper {
    Arena *arena;
    const Study *study;
    const char *path, *setting;
    double done;
} Sweeper;

static sheave_status examine(const Sweeper *scanner, const sheave_model *model, Stability *stability,
                             sheave_error *error) {
    const Study *study = scanner->study;
    if (study->progress)
        TRY(study->progress(study->context, 1, scanner->done, error));
    if (!model_same_list(model, study->model, SHEAVE_INPUTS) || !model_same_list(model, study->model, SHEAVE_SENSORS))
        return fail(error, SHEAVE_BAD_ARGUMENT, "this changes the inputs or the sensors; sweep another key");
    return stability_of_start(scanner->arena, model, study->logs[0], NULL, stability, error);
}

static Stability stability_at(const Sweeper *scanner, double value) {
    Arena *arena = scanner->arena;
    Texts settings = study_settings(arena, scanner->study);
    if (scanner->setting)
        texts_add(arena, &settings, scanner->setting);
    const char *setting = arena_print(arena, "%s=%s", scanner->path, number_text(value).text);
    texts_add(arena, &settings, setting);
    sheave_model *model;
    sheave_error error;
    insist(arena, study_load(scanner->study, &settings, &model, &error), &error);
    Stability stability = {0};
    sheave_status status = examine(scanner, model, &stability, &error);
    sheave_model_free(model);
    if (status != SHEAVE_OK)
        arena_raise(arena, status, "with %s: %s", setting, error.message);
    return stability;
}

static bool is_stable(const Stability *stability) {
    return stability->steady && !stability->unstable.count;
}

static double boundary(const Sweeper *scanner, double stable, double unstable) {
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (stable + unstable) / 2;
        Stability there = stability_at(scanner, middle);
        *(is_stable(&there) ? &stable : &unstable) = middle;
    }
    return (stable + unstable) / 2;
}

StabilityScan stability_scan(Arena *arena, const Study *study, const Sweep *sweep, const char *setting) {
    Sweeper scanner = {arena, study, sweep->path, setting, 0};
    StabilityScan scan = {.points = NEW(arena, Stability, sweep->values.count)};
    const double *values = sweep->values.items;
    for (int i = 0; i < sweep->values.count; i++) {
        scanner.done = (double)i / sweep->values.count;
        scan.points[i] = stability_at(&scanner, values[i]);
        scan.unsteady += !scan.points[i].steady;
        bool stable = is_stable(&scan.points[i]), was_stable = i && is_stable(&scan.points[i - 1]);
        // A change of stability is sought only between two starts that are both steady.
        bool comparable = i && scan.points[i].steady && scan.points[i - 1].steady;
        if (stable && !was_stable) {
            double from = comparable ? boundary(&scanner, values[i], values[i - 1]) : values[i];
            *PUSH(arena, scan.ranges) = (StableRange){from, values[i]};
        } else if (stable || (was_stable && comparable)) {
            scan.ranges.items[scan.ranges.count - 1].to =
                stable ? values[i] : boundary(&scanner, values[i - 1], values[i]);
        }
    }
    return scan;
}
