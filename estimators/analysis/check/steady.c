// With x' = f(x) and its Jacobian A, departures follow d' = A d. In a steady turn, or while a body spins, A changes as
// the coordinates turn, and its eigenvalues say nothing. The motion is steady in axes that turn by a constant B if
//
//     f' = B f      A' = B A - A B
//
// and in those axes the departures follow d' = (A - B) d. B is a sum of rotations among each joint's own coordinates.
// The conditions are linear in it, so it is found by least squares.
#include "analysis/check/steady.h"

#include "analysis/study.h"
#include "model/model.h"
#include "observer/inspection.h"

#include <math.h>
#include <string.h>

static const double DIFFERENCE_TIME = 1e-5, ROTATION_TOLERANCE = 1e-7;

// A slow turn is nearly steady without turning axes, but its eigenvalues are far surer with them.
static const double EXACT_MISS = 1e-7;

enum {
    MOST_ENTRIES = 4000000 // of the least-squares problem
};

// Each is the rates f as row 0, and then the rows of A.
typedef struct Flow {
    Dense present, change;
    double rate_size, jacobian_size;
} Flow;

// The rate at which coordinate `from` turns into coordinate `to`, in one plane or two.
typedef struct Rotation {
    int planes, from[2], to[2];
} Rotation;
typedef LIST(Rotation) Rotations;

static double size_of(Dense matrix) {
    double squares = 0;
    for (int i = 0; i < matrix.rows * matrix.columns; i++)
        squares += matrix.entries[i] * matrix.entries[i];
    return sqrt(squares);
}

static Dense flow_at(Arena *arena, sheave_observer *observer, int size, double lead) {
    Dense flow = dense_zeros(arena, 1 + size, size);
    sheave_error error;
    insist(arena, observer_linear_dynamics(observer, lead, flow.entries, dense_row(flow, 1), &error), &error);
    return flow;
}

static Flow flow_of(Arena *arena, sheave_observer *observer, int size) {
    Flow flow = {flow_at(arena, observer, size, 0), flow_at(arena, observer, size, DIFFERENCE_TIME), 0, 0};
    Dense before = flow_at(arena, observer, size, -DIFFERENCE_TIME);
    for (int i = 0; i < (1 + size) * size; i++)
        flow.change.entries[i] = (flow.change.entries[i] - before.entries[i]) / (2 * DIFFERENCE_TIME);
    flow.rate_size = 1 + size_of(dense_rows(flow.change, 0, 1));
    flow.jacobian_size = size_of(dense_rows(flow.present, 1, 1 + size));
    return flow;
}

// Makes the two conditions relative, so that they weigh alike.
static void weigh(const Flow *flow, Dense change) {
    for (int i = 0; i < change.rows * change.columns; i++)
        change.entries[i] /= i < change.columns ? flow->rate_size : flow->jacobian_size;
}

// Adds B f and B A - A B for the B whose one entry is `value`, in row `to` and column `from`.
static void add_turning(const Flow *flow, int to, int from, double value, Dense change) {
    change.entries[to] += value * flow->present.entries[from];
    for (int k = 0; k < change.columns; k++) {
        dense_row(change, 1 + to)[k] += value * dense_row(flow->present, 1 + from)[k];
        dense_row(change, 1 + k)[from] -= value * dense_row(flow->present, 1 + k)[to];
    }
}

// The rotation acts on the coordinates and on their rates alike. Either of `change` and `turning` may be empty.
static void add_rotation(const Flow *flow, const Rotation *rotation, double rate, Dense change, Dense turning) {
    int n = flow->present.columns / 2;
    for (int k = 0; k < 2 * rotation->planes; k++) {
        int from = rotation->from[k / 2] + k % 2 * n, to = rotation->to[k / 2] + k % 2 * n;
        if (change.entries) {
            add_turning(flow, to, from, rate, change);
            add_turning(flow, from, to, -rate, change);
        }
        if (turning.entries) {
            dense_row(turning, to)[from] += rate;
            dense_row(turning, from)[to] -= rate;
        }
    }
}

static bool are_alike(const sheave_model *model, int a, int b) {
    return b < model_coordinates(model) && model->states[a].part == model->states[b].part &&
           model->states[a].is_length == model->states[b].is_length;
}

// Four like coordinates of one part that are not lengths are a quaternion. These rotations spin its body about the
// body's own axes.
static Rotations spins(Arena *arena, const sheave_model *model) {
    Rotations rotations = {0};
    for (int w = 0; w < model_coordinates(model); w++)
        for (int i = 0; i < 3 && !model->states[w].is_length && are_alike(model, w, w + 3); i++)
            *PUSH(arena, rotations) = (Rotation){2, {w, w + 1 + (i + 2) % 3}, {w + 1 + i, w + 1 + (i + 1) % 3}};
    return rotations;
}

static Rotations all_rotations(Arena *arena, const sheave_model *model) {
    Rotations rotations = {0};
    for (int i = 0; i < model_coordinates(model); i++)
        for (int j = i + 1; j < i + (model->states[i].is_length ? 3 : 4) && are_alike(model, i, j); j++)
            *PUSH(arena, rotations) = (Rotation){1, {i}, {j}};
    return rotations;
}

// Sets the motion's miss, and its dynamics, for the best sum of the rotations.
static SteadyMotion fit_rotations(Arena *arena, const Flow *flow, Rotations rotations) {
    int size = flow->present.columns, length = (1 + size) * size;
    Dense effects = dense_zeros(arena, rotations.count, length), rest = dense_zeros(arena, 1 + size, size);
    memcpy(rest.entries, flow->change.entries, sizeof(double) * (size_t)length);
    weigh(flow, rest);
    for (int k = 0; k < rotations.count; k++) {
        Dense effect = {1 + size, size, dense_row(effects, k)};
        add_rotation(flow, &rotations.items[k], 1, effect, (Dense){0});
        weigh(flow, effect);
    }
    const double *rates = rotations.count ? least_squares(arena, effects, rest.entries, ROTATION_TOLERANCE) : NULL;
    SteadyMotion motion = {dense_zeros(arena, size, size), .turning = rotations.count > 0};
    memcpy(motion.dynamics.entries, dense_row(flow->present, 1), sizeof(double) * (size_t)size * (size_t)size);
    for (int k = 0; k < rotations.count; k++) {
        add_rotation(flow, &rotations.items[k], -rates[k], (Dense){0}, motion.dynamics);
        for (int i = 0; i < length; i++)
            rest.entries[i] -= rates[k] * dense_row(effects, k)[i];
    }
    motion.miss = size_of(rest);
    return motion;
}

// Turning keeps a speed as it is, which rules most motions out at no cost.
static bool keeps_speed(const Flow *flow) {
    int n = flow->present.columns / 2;
    const double *rates = flow->present.entries;
    double gain = 0;
    for (int i = 0; i < n; i++)
        gain += rates[i] * rates[n + i];
    return fabs(gain) < STEADY_MISS * flow->rate_size * size_of((Dense){1, n, flow->present.entries});
}

SteadyMotion steady_motion_of(Arena *arena, const sheave_model *model, sheave_observer *observer) {
    int n = model_coordinates(model);
    Flow flow = flow_of(arena, observer, 2 * n);
    SteadyMotion motion = fit_rotations(arena, &flow, (Rotations){0});
    // Where a spin will do, as for an upright top, frequencies then stay those that are seen from the ground.
    Rotations choices[] = {spins(arena, model), all_rotations(arena, model)};
    for (int i = 0; i < 2 && motion.miss > EXACT_MISS && keeps_speed(&flow); i++) {
        if (!choices[i].count || 4.0 * n * n * choices[i].count > MOST_ENTRIES)
            continue;
        SteadyMotion turning = fit_rotations(arena, &flow, choices[i]);
        motion = turning.miss <= fmin(STEADY_MISS, motion.miss / 10) ? turning : motion;
    }
    motion.moving = size_of((Dense){1, n, flow.present.entries}) > 1e-9;
    return motion;
}
