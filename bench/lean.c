// The cable robot's step against a filter that is written by hand for that one rig.
#include "peers/lean_ekf.h"
#include "rig.h"

#include <math.h>

enum {
    ROWS = 10000
};

// How far the two filters may differ: values in Sheave's sds, and sds as a share of Sheave's. Their integrators differ,
// and so do the counts that they skip.
static const double MOST_DIFFERENCE = 0.05, MOST_SD_DIFFERENCE = 0.02;

static const char *const STATES[LEAN_STATES] = {"payload.x",       "payload.y",       "payload.z",
                                                "payload.vx",      "payload.vy",      "payload.vz",
                                                "gusts.unknown_x", "gusts.unknown_y", "gusts.unknown_z"};

static LeanEkf *lean_create(Bench *bench, const BenchLog *recording) {
    LeanRow *rows = NEW(&bench->arena, LeanRow, recording->rows);
    for (ptrdiff_t row = 0; row < recording->rows; row++)
        for (int i = 0; i < LEAN_WINCHES; i++) {
            rows[row].torques[i] = recording->cells[row * recording->width + i].value;
            rows[row].counts[i] = recording->cells[row * recording->width + LEAN_WINCHES + i].count;
        }
    LeanEkf *lean = lean_ekf_create(rows, recording->rows, 1e-9 * (double)recording->interval);
    if (!lean)
        arena_raise(&bench->arena, SHEAVE_NO_MEMORY, "out of memory");
    defer(bench, lean_ekf_free, lean);
    return lean;
}

typedef struct Agreement {
    double values, sds; // RMS over the rows and the states
} Agreement;

static Agreement require_agreement(Bench *bench, BenchReplay *replay, LeanEkf *lean) {
    Agreement squares = {0};
    for (int row = 0; row < ROWS; row++) {
        replay_steps(replay, 1);
        lean_ekf_steps(lean, 1);
        for (int i = 0, quantity; i < LEAN_STATES; i++) {
            double value, sd, lean_value, lean_sd;
            require(bench, sheave_model_find(replay->model, SHEAVE_QUANTITIES, STATES[i], &quantity, &bench->error));
            require(bench, sheave_observer_quantity(replay->observer, quantity, &value, &sd, &bench->error));
            lean_ekf_read(lean, i, &lean_value, &lean_sd);
            squares.values += pow((lean_value - value) / sd, 2);
            squares.sds += pow(lean_sd / sd - 1, 2);
        }
    }
    Agreement rms = {sqrt(squares.values / (ROWS * LEAN_STATES)), sqrt(squares.sds / (ROWS * LEAN_STATES))};
    if (!(rms.values < MOST_DIFFERENCE && rms.sds < MOST_SD_DIFFERENCE))
        arena_raise(&bench->arena, SHEAVE_ESTIMATE_FAILED,
                    "the hand-written filter differs from Sheave by %.2g sd, and its sds by a share of %.2g",
                    rms.values, rms.sds);
    return rms;
}

void bench_lean(Bench *bench) {
    const BenchLog *recording = record(bench, CABLE_ROBOT, MILLISECOND, ROWS);
    Timed field[] = {{.work = lean_ekf_steps, .context = lean_create(bench, recording)},
                     {.work = replay_steps, .context = replay_create(recording, (ReplayOptions){0})},
                     {.work = replay_steps, .context = replay_create(recording, (ReplayOptions){.compiled = true})}};
    Agreement agreement = require_agreement(bench, field[1].context, field[0].context);
    race(bench, field, COUNT(field), 2);
    printf("| Route | States | Step, µs | Time against the hand-written filter |\n|---|---|---|---|\n"
           "| By hand, on Eigen | %d | %.3f | 1 |\n",
           LEAN_STATES, field[0].microseconds);
    for (int i = 1; i < COUNT(field); i++)
        printf("| Sheave%s | %d | %.2f | %.3g |\n", i > 1 ? ", compiled" : "",
               sheave_model_count(recording->rig.model, SHEAVE_STATES), field[i].microseconds,
               field[i].microseconds / field[0].microseconds);
    printf("\nThe estimates differ by %.2g sd, and their sds by %.2g%% (RMS).\n", agreement.values,
           100 * agreement.sds);
}
