// Turns the options' words and files into a comparison.
#include "workbench/compare/compare.h"

#include "io/stamps.h"
#include "workbench/outputs.h"
#include "workbench/truth.h"

#include <string.h>

typedef struct Setup {
    Compare *compare;
    const Truth *truth; // NULL if there is none
} Setup;

// ---- Targets and entries ----

typedef struct Naming {
    Compare *compare;
    sheave_model *model;
} Naming;

static void read_vectors(void *context) {
    const Naming *naming = context;
    Compare *compare = naming->compare;
    Arena *arena = &compare->comparison.arena;
    Texts words[VECTORS] = {{0}};
    for (ScoredVector vector = 0; vector < VECTORS; vector++)
        for (int i = 0; i < compare->options.vectors[vector].count; i++)
            texts_add(arena, &words[vector], compare->options.vectors[vector].items[i]);
    compare->wanted = vectors_wanted(arena, naming->model, words);
}

sheave_status choose_columns(Compare *compare, sheave_error *error) {
    Task *task = compare->workbench.task;
    Naming naming = {.compare = compare};
    TRY(load_model(task, false, &naming.model, error));
    sheave_status status = arena_guard(&compare->comparison.arena, read_vectors, &naming, error);
    sheave_model_free(naming.model);
    TRY(status);
    for (ScoredVector vector = 0; vector < VECTORS; vector++)
        FOR_EACH (pattern, compare->wanted.patterns[vector])
            TRY(words_add(task->arena, &task->columns, *pattern, error));
    return SHEAVE_OK;
}

static void choose_targets(Compare *compare, const Truth *truth) {
    Arena *arena = &compare->comparison.arena;
    bool *known = truth ? NEW(arena, bool, sheave_model_count(compare->workbench.model, SHEAVE_COLUMNS)) : NULL;
    for (int i = 0; truth && i < truth->count; i++)
        known[truth->columns[i].column] = true;
    comparison_choose_targets(&compare->comparison, &compare->wanted, known);
}

static void lay_out(void *context) {
    const Setup *setup = context;
    Compare *compare = setup->compare;
    Comparison *comparison = &compare->comparison;
    choose_axes(compare);
    if (setup->truth || comparison->simulating)
        choose_targets(compare, setup->truth);
    for (int i = 0; i < compare->options.result_count; i++) {
        LogFile file = compare->options.results[i];
        *PUSH(&comparison->arena, comparison->rivals) =
            (Rival){.name = file.name ? file.name : file.path, .path = file.path};
    }
    comparison_lay_out(comparison);
}

// ---- Files ----

// A recording keeps its rows' file names, which belong to the log.
static sheave_status record(Compare *compare, RowSource *rows, Recording *recording, sheave_error *error) {
    Arena *arena = &compare->comparison.arena;
    TRY(recording_read(recording, rows, error));
    const char *theirs = NULL, *ours = NULL;
    for (int64_t i = 0; i < recording->count; i++) {
        Row *row = &recording->rows[i];
        if (row->file != theirs && (!ours || strcmp(row->file, ours) != 0))
            ours = arena_print(arena, "%s", row->file);
        theirs = row->file;
        row->file = ours;
    }
    return SHEAVE_OK;
}

// Each scene reads the log anew, since a sweep may change how it is read.
static sheave_status read_scene(Compare *compare, Scene *scene, sheave_error *error) {
    const sheave_model *model = scene->model;
    Log *log;
    scene->log.width = sheave_model_count(model, SHEAVE_INPUTS) + sheave_model_count(model, SHEAVE_SENSORS);
    TRY(log_check_section(model, error));
    TRY(open_log(compare->workbench.task, model, compare->workbench.task->runs.items, (LogClock){0}, &log, error));
    sheave_status status = record(compare, log_rows(log), &scene->log, error);
    log_close(log);
    if (status == SHEAVE_OK && scene->log.count > 0 &&
        (scene->log.rows[0].time > compare->options.to ||
         scene->log.rows[scene->log.count - 1].time < compare->options.from))
        return fail(error, SHEAVE_BAD_INPUT, "%s: no row lies between --from and --to; the log runs from %s to %s s",
                    scene->log.rows[0].file, stamp_seconds(scene->log.rows[0].time).text,
                    stamp_seconds(scene->log.rows[scene->log.count - 1].time).text);
    return status;
}

static sheave_status read_rival(Compare *compare, Rival *rival, int64_t origin, sheave_error *error) {
    Comparison *comparison = &compare->comparison;
    int count = comparison->scoring.targets.count;
    LogColumn *columns = NEW(&comparison->arena, LogColumn, 2 * count);
    for (int i = 0; columns && i < count; i++) {
        const char *name = comparison->scoring.targets.items[i].name;
        columns[i] = (LogColumn){name, .optional = true};
        columns[count + i] = (LogColumn){arena_print(&comparison->arena, "%s_sd", name), .optional = true};
        columns = columns[count + i].name ? columns : NULL;
    }
    if (!columns)
        return out_of_memory(error);
    Log *log;
    LogFile file = compare->options.results[rival - comparison->rivals.items];
    file.name = NULL;
    RunFiles files = {&file, 1};
    TRY(open_columns(compare->workbench.task, &files, columns, 2 * count, NULL, (LogClock){.origin = origin}, &log,
                     error));
    bool any = false;
    for (int i = 0; i < count; i++)
        any |= log_found(log, i);
    rival->rows.width = 2 * count;
    sheave_status status =
        any ? record(compare, log_rows(log), &rival->rows, error)
            : fail(error, SHEAVE_BAD_INPUT, "%s: no column has the name of a scored one, such as %s; rename them",
                   rival->path, columns[0].name);
    log_close(log);
    return status;
}

// The truth and the rivals count their time from the log's first row.
static sheave_status find_origin(Compare *compare, int64_t *origin, sheave_error *error) {
    const RunList *runs = &compare->workbench.task->runs;
    if (runs->count > 1)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there are %d logs; give one, or NAME=FILE to merge them", runs->count);
    for (int i = 0; i < runs->items->count; i++)
        if (is_stream_file(&runs->items->files[i]))
            return fail(error, SHEAVE_BAD_ARGUMENT, "%s cannot be read twice; give LOG as a plain file",
                        runs->items->files[i].path);
    Log *log;
    TRY(open_log(compare->workbench.task, compare->workbench.model, runs->items, (LogClock){0}, &log, error));
    *origin = log_clock(log).origin;
    log_close(log);
    return SHEAVE_OK;
}

static sheave_status set_recorded_up(Compare *compare, Truth *truth, sheave_error *error) {
    Comparison *comparison = &compare->comparison;
    const sheave_model *model = compare->workbench.model;
    int64_t origin;
    TRY(find_origin(compare, &origin, error));
    if (compare->options.truth) {
        TRY(truth_open(compare->workbench.task, model, compare->options.truth, origin, truth, error));
        comparison->truth.width = sheave_model_count(model, SHEAVE_COLUMNS);
        TRY(record(compare, &truth->held.rows, &comparison->truth, error));
    }
    TRY(arena_guard(&comparison->arena, lay_out, &(Setup){compare, truth->log ? truth : NULL}, error));
    FOR_EACH (scene, comparison->scenes)
        TRY(read_scene(compare, scene, error));
    FOR_EACH (rival, comparison->rivals)
        TRY(read_rival(compare, rival, origin, error));
    return SHEAVE_OK;
}

sheave_status set_comparison_up(Compare *compare, sheave_error *error) {
    Comparison *comparison = &compare->comparison;
    comparison->study = compare->workbench.study;
    comparison->scoring = (Scoring){.from = compare->options.from, .to = compare->options.to};
    comparison->seeds = compare->options.seeds;
    if (compare->workbench.task->runs.count == 0) {
        comparison->simulating = &compare->options.simulating;
        return arena_guard(&comparison->arena, lay_out, &(Setup){.compare = compare}, error);
    }
    Truth truth = {0};
    sheave_status status = set_recorded_up(compare, &truth, error);
    truth_close(&truth);
    return status;
}
