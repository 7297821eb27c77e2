// A fit's 95% intervals over seeded trials, with every noise level stated wrongly.
#include "analysis/fit/fit.h"
#include "support/simulated_log.h"

typedef struct Scene {
    const char *model;
    const char *levels[3];
    double true_levels[3], true_values[2];
    int rows;
    double step;
} Scene;

static const Scene SCENES[] = {
    // Geometry, from counts and fixes.
    {"parameters: {radius: {value: 0.1, sd: 0.003}, track: {value: 0.5, sd: 0.02}}\n"
     "tables: {sides: [[side, sign, rate], [left, 1, 6], [right, -1, 8]]}\n"
     "unknown: {white: 1}\n"
     "bodies: {chassis: {joint: planar, start: {position: [0, 0], angle: 0, sd: 1e-3}}}\n"
     "elements: {$side: {type: wheel, body: chassis, at: [0, $sign * track / 2], radius: radius, slip: 0.003}}\n"
     "sensors:\n"
     "  x: {type: gaussian, of: chassis.x, sd: 5 mm}\n"
     "  y: {type: gaussian, of: chassis.y, sd: 5 mm}\n"
     "  wheel_$side: {type: encoder, of: $side.angle, counts_per_turn: 1000}\n"
     "solver: {max_step: 50 ms}\n"
     "simulate: {set: {radius: 0.101, track: 0.51, elements.$side.start: {rate: $rate}}, disturbances: true}\n",
     {"elements.*.slip", "sensors.x.sd", "sensors.y.sd"},
     {0.003, 0.005, 0.005},
     {0.101, 0.51},
     200,
     0.05},
    // A mass and a friction, under a known force and one that wanders.
    {"gravity: [0, 0, 0]\n"
     "parameters: {mass: {value: 3.24, sd: 0.3}, drag: {value: 4, sd: 1}}\n"
     "bodies:\n"
     "  cart: {joint: slide, mass: mass, friction: drag, force: 5 * sin(3 * t) - 20 * cart.position,\n"
     "         unknown: {white: 0.05, walk: 0.3}, start: {position: 0, rate: 0, sd: 1e-3}}\n"
     "sensors: {ruler: {type: gaussian, of: cart.x, sd: 1 mm}}\n"
     "solver: {max_step: 25 ms}\n"
     "simulate: {set: {mass: 3.1, drag: 4.5}, disturbances: true}\n",
     {"bodies.cart.unknown.white", "bodies.cart.unknown.walk", "sensors.ruler.sd"},
     {0.05, 0.3, 0.001},
     {3.1, 4.5},
     600,
     0.025}};

enum {
    TRIALS = 100
};

// They must also be no wider than the errors warrant.
START_TEST(intervals_hold_the_truth_with_the_noise_ten_times_off) {
    const Scene *scene = &SCENES[_i / 2];
    const char *settings[4] = {0};
    for (int i = 0; i < 3; i++)
        settings[i] = text_of("%s=%g", scene->levels[i], scene->true_levels[i] * (_i % 2 ? 10 : 0.1));
    const sheave_model *model = rig_model(scene->model, settings);
    int held[2] = {0};
    double squares[2] = {0}, reaches[2] = {0};
    for (int seed = 1; seed <= TRIALS; seed++) {
        SimulatedLog log;
        simulate_log(&log, rig_simulator(scene->model, NULL, (uint64_t)seed), scene->rows, scene->step);
        Study study = study_of(&log, model, settings);
        Arena arena = {0};
        Fit fit;
        sheave_error error;
        ck_assert_msg(fit_run(&arena, &study, FIT_PARAMETERS, &fit, &error) == SHEAVE_OK, "%s", error.message);
        for (int i = 0; i < 2; i++) {
            const Fitted *found = &fit.values.items[i];
            held[i] += fit.converged && found->low <= scene->true_values[i] && scene->true_values[i] <= found->high;
            squares[i] += pow(found->value - scene->true_values[i], 2);
            reaches[i] += (found->high - found->low) / 2;
        }
        arena_free(&arena);
        recording_free(&log.recording);
    }
    for (int i = 0; i < 2; i++) {
        ck_assert_int_ge(held[i], 90);
        ck_assert_double_lt(reaches[i] / TRIALS, 1.5 * 1.96 * sqrt(squares[i] / TRIALS));
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, intervals_hold_the_truth_with_the_noise_ten_times_off, 0, 4);
}
