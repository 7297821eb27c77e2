#include "rig.h"

#include "cli/native.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void free_model(void *model) {
    sheave_model_free(model);
}

static void free_simulator(void *simulator) {
    sheave_simulator_free(simulator);
}

static void free_observer(void *observer) {
    sheave_observer_free(observer);
}

sheave_model *load_model(Bench *bench, const char *path, sheave_model_options options) {
    sheave_model *model;
    options.size = sizeof options;
    require(bench, sheave_model_load(path, &options, &model, &bench->error));
    defer(bench, free_model, model);
    return model;
}

const sheave_kernel *compile_model(Bench *bench, const sheave_model *model) {
    const sheave_kernel *kernel;
    require(bench, native_kernel(&(Invocation){.native = true}, model, &kernel, &bench->error));
    return kernel;
}

sheave_observer *observer_create(Bench *bench, const sheave_model *model, bool compiled) {
    sheave_observer *observer;
    sheave_observer_options options = {.size = sizeof options, .kernel = compiled ? compile_model(bench, model) : NULL};
    require(bench, sheave_observer_create(model, &options, &observer, &bench->error));
    defer(bench, free_observer, observer);
    return observer;
}

FILE *create_file(Bench *bench, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        arena_raise(&bench->arena, SHEAVE_IO_FAILED, "%s: %s", path, strerror(errno));
    return file;
}

void close_file(Bench *bench, FILE *file, const char *path) {
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        arena_raise(&bench->arena, SHEAVE_IO_FAILED, "%s: cannot write it; set TMPDIR to a disk with 4 GB free", path);
}

static const char *cell_name(const Rig *rig, int cell, sheave_list *list) {
    *list = cell < rig->feed.inputs ? SHEAVE_INPUTS : SHEAVE_SENSORS;
    return sheave_model_name(rig->model, *list, *list == SHEAVE_INPUTS ? cell : cell - rig->feed.inputs);
}

Rig rig_create(Bench *bench, const char *path, bool compiled) {
    Rig rig = {.bench = bench,
               .model = load_model(bench, path, (sheave_model_options){0}),
               .truth = load_model(bench, path, (sheave_model_options){.simulation = true})};
    sheave_simulator_options options = {sizeof options, 1, compiled ? compile_model(bench, rig.truth) : NULL};
    require(bench, sheave_simulator_create(rig.truth, &options, &rig.simulator, &bench->error));
    defer(bench, free_simulator, rig.simulator);
    require(bench, feed_create(rig.model, &rig.feed, &bench->error));
    defer(bench, free, rig.feed.counts);
    int width = rig.feed.inputs + rig.feed.sensors;
    rig.sources = NEW(&bench->arena, int, width);
    for (int cell = 0; cell < width; cell++) {
        sheave_list list;
        const char *name = cell_name(&rig, cell, &list);
        require(bench, sheave_model_find(rig.truth, list, name, &rig.sources[cell], &bench->error));
    }
    return rig;
}

void rig_step(const Rig *rig, int64_t time, Cell *cells) {
    require(rig->bench, sheave_simulator_step(rig->simulator, time, &rig->bench->error));
    for (int i = 0; i < rig->feed.inputs; i++) {
        cells[i].value = sheave_simulator_input(rig->simulator, rig->sources[i]);
        cells[i].present = !isnan(cells[i].value);
    }
    for (int i = rig->feed.inputs; i < rig->feed.inputs + rig->feed.sensors; i++)
        cells[i].present = sheave_simulator_reading(rig->simulator, rig->sources[i], &cells[i].count, &cells[i].value);
}

void print_header(const Rig *rig, FILE *log) {
    sheave_list list;
    fputc('t', log);
    for (int i = 0; i < rig->feed.inputs + rig->feed.sensors; i++)
        fprintf(log, ",%s", cell_name(rig, i, &list));
    fputc('\n', log);
}

void print_row(const Rig *rig, int64_t time, const Cell *cells, FILE *log) {
    fprintf(log, "%" PRId64 ".%03" PRId64, time / (1000 * MILLISECOND), time / MILLISECOND % 1000);
    for (int i = 0; i < rig->feed.inputs + rig->feed.sensors; i++) {
        if (!cells[i].present)
            fputc(',', log);
        else if (i >= rig->feed.inputs && rig->feed.counts[i - rig->feed.inputs])
            fprintf(log, ",%" PRId64, cells[i].count);
        else
            fprintf(log, ",%.7g", cells[i].value);
    }
    fputc('\n', log);
}

BenchLog *record(Bench *bench, const char *path, int64_t interval, int rows) {
    BenchLog *recording = NEW(&bench->arena, BenchLog, 1);
    Rig rig = rig_create(bench, path, false);
    int width = rig.feed.inputs + rig.feed.sensors;
    *recording = (BenchLog){path, rig, interval, rows, width, NEW(&bench->arena, Cell, (size_t)rows * width)};
    for (int64_t row = 0; row < rows; row++)
        rig_step(&rig, row * interval, recording->cells + row * width);
    return recording;
}

BenchReplay *replay_create(const BenchLog *recording, ReplayOptions options) {
    Bench *bench = recording->rig.bench;
    Arena *arena = &bench->arena;
    const char *settings[4] = {options.setting}, **next = settings + (options.setting != NULL);
    if (options.formulation)
        *next++ = arena_print(arena, "solver.formulation=%s", options.formulation);
    if (options.filter)
        *next = arena_print(arena, "filter.method=%s", options.filter);

    BenchReplay *replay = NEW(arena, BenchReplay, 1);
    replay->recording = recording;
    replay->model = load_model(bench, recording->path, (sheave_model_options){.settings = settings});
    replay->observer = observer_create(bench, replay->model, options.compiled);
    if (options.reads) {
        replay->values = NEW(arena, double, sheave_model_count(replay->model, SHEAVE_COLUMNS));
        replay->sds = NEW(arena, double, sheave_model_count(replay->model, SHEAVE_COLUMNS));
    }
    return replay;
}

void replay_steps(void *context, long repeats) {
    BenchReplay *replay = context;
    const BenchLog *recording = replay->recording;
    Bench *bench = recording->rig.bench;
    for (long repeat = 0; repeat < repeats; repeat++) {
        if (replay->row == recording->rows) {
            sheave_observer_reset(replay->observer);
            replay->row = 0;
        }
        int64_t index = replay->row++;
        Row row = {index * recording->interval, recording->cells + index * recording->width, recording->path, index};
        require(bench, feed_row(&recording->rig.feed, replay->observer, &row, &bench->error));
        require(bench, sheave_observer_step(replay->observer, row.time, &bench->error));
        if (replay->values)
            require(bench, sheave_observer_read(replay->observer, replay->values, replay->sds, &bench->error));
    }
}

MujocoRoute *peer_create(const BenchLog *recording, const char *path) {
    Arena *arena = &recording->rig.bench->arena;
    ptrdiff_t count = recording->rig.feed.inputs;
    double *inputs = NEW(arena, double, count * recording->rows);
    for (ptrdiff_t row = 0; row < recording->rows; row++)
        for (ptrdiff_t i = 0; i < count; i++)
            inputs[row * count + i] = recording->cells[row * recording->width + i].value;
    return mujoco_route_create(arena, path, inputs, (int)count, recording->rows);
}
