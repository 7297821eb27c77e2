// A model with simulated readings, and observers that replay them.
#ifndef BENCH_RIG_H
#define BENCH_RIG_H

#include "bench.h"
#include "peers/mujoco_route.h"

#include "analysis/feed.h"

#include <sheave/sheave.h>

#include <stdio.h>

#define CABLE_ROBOT "datasets/cable-robot/model.yaml"
#define CABLE_ROBOT_PEER "bench/peers/cable-robot.xml"
#define FREE_PLATFORM "bench/platform.yaml"
#define PULLEY_PLATFORM "bench/pulley-platform.yaml"
#define MILLISECOND INT64_C(1000000)

// Whatever is made here lasts until the benchmark ends.
sheave_model *load_model(Bench *bench, const char *path, sheave_model_options options);
const sheave_kernel *compile_model(Bench *bench, const sheave_model *model);
sheave_observer *observer_create(Bench *bench, const sheave_model *model, bool compiled);

// Both raise if the file cannot be written.
FILE *create_file(Bench *bench, const char *path);
void close_file(Bench *bench, FILE *file, const char *path);

// Masses of 1 kg that hang on lines of 0.5 m, a little aslant. A marker is on each one that holds no other.
typedef enum Hanging {
    HANGING_CHAIN,
    HANGING_TREE,    // each mass holds two more; only the last has a marker
    HANGING_WATCHED, // the same tree with all its markers
    HANGING_APART    // each on a line of its own
} Hanging;

// Gives the model file's path.
const char *write_hanging_masses(Bench *bench, Hanging hanging, int count);

// The true mechanism of a model file, giving rows as the file's filter takes them.
typedef struct Rig {
    Bench *bench;
    const sheave_model *model, *truth;
    sheave_simulator *simulator;
    Feed feed;
    int *sources; // [inputs + sensors] each cell's place in the truth's lists
} Rig;

Rig rig_create(Bench *bench, const char *path, bool compiled);
void rig_step(const Rig *rig, int64_t time, Cell *cells);

// A log as a data logger would write it: whole counts, and other numbers to seven digits.
void print_header(const Rig *rig, FILE *log);
void print_row(const Rig *rig, int64_t time, const Cell *cells, FILE *log);

typedef struct BenchLog {
    const char *path;
    Rig rig;
    int64_t interval;
    int rows, width;
    Cell *cells; // [rows][width]
} BenchLog;

BenchLog *record(Bench *bench, const char *path, int64_t interval, int rows);

typedef struct ReplayOptions {
    const char *formulation, *filter; // NULL for the model's own
    bool compiled;
    const char *setting; // or NULL
    bool reads;          // take every column and its sd after each step
} ReplayOptions;

// An observer that goes through a recording over and over.
typedef struct BenchReplay {
    const BenchLog *recording;
    const sheave_model *model;
    sheave_observer *observer;
    double *values, *sds; // NULL unless it reads
    int row;
} BenchReplay;

BenchReplay *replay_create(const BenchLog *recording, ReplayOptions options);
void replay_steps(void *replay, long repeats);

// Factors and solves the constrained equations of a replay, where it stands.
void replay_solves(void *replay, long repeats);

// MuJoCo's route under the recording's inputs.
MujocoRoute *peer_create(const BenchLog *recording, const char *path);

#endif
