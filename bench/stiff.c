// A tonne that swings on a steel wire, filtered with each integrator.
#include "rig.h"

#include <math.h>

enum {
    ROWS = 600
};
static const int64_t INTERVAL = 100 * MILLISECOND;

static const char MODEL[] =
    "sheave: 1\n"
    "bodies:\n"
    "  load: {joint: point, mass: 1000, start: {position: [0.3, 0, '-sqrt((10 + 9.81e-6)^2 - 0.09)'], sd: 1e-6}}\n"
    "elements:\n"
    "  wire: {type: line, from: [0, 0, 0], to: load, length: 10, stiffness: 1e9, damping: 2e4}\n"
    "  wind: {type: force, at: load, unknown: {white: [20, 20, 0]}}\n"
    "sensors: {camera: {type: marker, at: load, axes: [x, y], sd: 1 cm}}\n"
    "solver: {max_step: 0.1}\n"
    "simulate: {disturbances: true, set: {solver.integrator: explicit}}\n";

// RMS, against the simulation that the readings came from.
static double position_error(Bench *bench, const BenchLog *recording, const char *setting) {
    BenchReplay *replay = replay_create(recording, (ReplayOptions){.setting = setting, .reads = true});
    Rig truth = rig_create(bench, recording->path, false);
    Cell *cells = NEW(&bench->arena, Cell, recording->width);
    double *values = NEW(&bench->arena, double, sheave_model_count(truth.truth, SHEAVE_COLUMNS)), squares = 0;
    for (int row = 0; row < recording->rows; row++) {
        rig_step(&truth, row * recording->interval, cells);
        require(bench, sheave_simulator_read(truth.simulator, values, &bench->error));
        replay_steps(replay, 1);
        for (int axis = 0; axis < 3; axis++)
            squares += pow(replay->values[axis] - values[axis], 2);
    }
    return sqrt(squares / recording->rows);
}

void bench_stiff(Bench *bench) {
    static const char *const SETTINGS[] = {"solver.integrator=explicit", "solver.integrator=implicit"};
    const char *path = arena_print(&bench->arena, "%s/steel.yaml", bench->folder);
    FILE *file = create_file(bench, path);
    fputs(MODEL, file);
    close_file(bench, file, path);
    const BenchLog *recording = record(bench, path, INTERVAL, ROWS);
    Timed field[2];
    double errors[2];
    for (int i = 0; i < 2; i++) {
        errors[i] = position_error(bench, recording, SETTINGS[i]);
        field[i] =
            (Timed){.work = replay_steps, .context = replay_create(recording, (ReplayOptions){.setting = SETTINGS[i]})};
    }
    race(bench, field, COUNT(field), 2);
    printf("| Integrator | Row, µs | Times the explicit one's speed | Position error, mm | Times its error "
           "|\n|---|---|---|---|---|\n"
           "| Explicit | %.1f | 1 | %.3f | 1 |\n",
           field[0].microseconds, 1e3 * errors[0]);
    printf("| Implicit | %.1f | %s | %.3f | %s |\n", field[1].microseconds,
           at_least(bench, field[0].microseconds / field[1].microseconds, 10), 1e3 * errors[1],
           at_most(bench, errors[1] / errors[0], 1.01));
}
