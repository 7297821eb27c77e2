// Sub-steps and integrators: motion of any speed gets the right mean and the right variance, in bounded work.
#include "core/random.h"
#include "support/rig.h"

#define G 9.81

static const char *integrator(int index) {
    return (const char *[]){"solver.integrator=auto", "solver.integrator=implicit",
                            "solver.integrator=explicit"}[index];
}

static void step_rows(Rig *rig, int rows, double interval) {
    for (int row = 0; row <= rows; row++)
        rig_step(rig, row * interval);
}

// The rate settles at the variance q / (2 c m), and the position diffuses by q / c^2 in a second.
START_TEST(any_friction_gives_the_settled_variance) {
    double friction = pow(10, 1.5 + 0.375 * (_i - _i % 2));
    Rig *rig = rig_observer(text_of("bodies: {cart: {joint: slide, mass: 2, friction: %g, unknown: {white: 3},\n"
                                    "                start: {position: 0, rate: 0, sd: 0}}}\n",
                                    friction),
                            SETTINGS(integrator(_i % 2)));
    step_rows(rig, 200, 0.01);
    assert_near(rig_sd(rig, "cart.rate") / sqrt(9 / (4 * friction)), 1, 0.02);
    assert_near(rig_sd(rig, "cart.position") / (3 / friction * sqrt(2 - 1.5 * 2 / friction)), 1, 0.02);
}

START_TEST(a_force_that_dies_at_once_keeps_its_sd) {
    Rig *rig = rig_observer(
        text_of("bodies: {cart: {joint: slide, mass: 1, unknown: {sd: 4, time: %g}}}\n", pow(10, -2 - _i)), NULL);
    step_rows(rig, 50, 0.01);
    assert_near(rig_sd(rig, "cart.unknown"), 4, 0.08);
}

// A mass on a spring and a damper under a decaying force, each drawn over six decades. The truth takes its own draws.
START_TEST(error_bars_hold_over_six_decades) {
    Random random = {(uint64_t)_i};
    double drawn[4];
    for (int i = 0; i < 4; i++)
        drawn[i] = pow(10, 6 * (double)(random_bits(&random) >> 11) * 0x1p-53 - 3);
    double mass = drawn[0], stiffness = 1e3 * drawn[1], friction = 10 * drawn[2], time = drawn[3] / 100;
    // The sensor is about as good as one row's motion is large, so that it matters.
    double rate = sqrt(fmin(0.01 / mass, 0.5 / friction) / mass), sd = rate * fmin(0.01, sqrt(mass / stiffness));
    const char *model =
        text_of("bodies: {cart: {joint: slide, mass: %g, friction: %g, unknown: {white: 1, sd: 3, time: %g},\n"
                "                start: {position: 0, rate: 0, sd: 0}}}\n"
                "elements: {spring: {type: spring, of: cart.position, stiffness: %g}}\n"
                "sensors: {ruler: {type: gaussian, of: cart.position, sd: %g}}\n"
                "simulate: {disturbances: true, random_start: true}\n",
                mass, friction, time, stiffness, sd);
    static const char *const NAMES[] = {"cart.position", "cart.rate", "cart.unknown"};
    double squares[3] = {0};
    int runs = 24, count = 0;
    for (int run = 0; run < runs; run++) {
        Rig *truth = rig_simulator(model, NULL, 100 * (uint64_t)_i + (uint64_t)run), *rig = rig_observer(model, NULL);
        for (int row = 0; row <= 12; row++) {
            rig_step(truth, row / 100.0);
            rig_pass_on(truth, rig);
            rig_step(rig, row / 100.0);
            count += row > 2;
            for (int i = 0; row > 2 && i < 3; i++)
                squares[i] += pow((rig_value(rig, NAMES[i]) - rig_value(truth, NAMES[i])) / rig_sd(rig, NAMES[i]), 2);
        }
    }
    // A slow state gives one independent error a run, and the mean of 24 squares lies in this range but for 1 in
    // 10,000.
    for (int i = 0; i < 3; i++)
        ck_assert_msg(squares[i] / count > 0.25 && squares[i] / count < 2.5, "%s: NEES %g in\n%s", NAMES[i],
                      squares[i] / count, model);
}

// A tonne swings on a wire that it stretches by 0.01 mm, so as a rigid pendulum does. Small swings have the period
// 2 pi sqrt(L / g) (1 + a^2 / 16).
START_TEST(a_steel_wire_swings_as_a_rigid_one_under_every_formulation) {
    Rig *rig = rig_started("bodies:\n"
                           "  load: {joint: free, mass: 1000, inertia: [50, 50, 50],\n"
                           "         start: {position: ['(4 + 9.81e-6 * cos(0.05)) * sin(0.05)', 0, '-(4 + 9.81e-6 * "
                           "cos(0.05)) * cos(0.05)']}}\n"
                           "elements: {wire: {type: line, from: [0, 0, 0], to: load, length: 4, stiffness: 1e9}}\n",
                           SETTINGS(formulation(_i / 3), integrator(_i % 3)));
    rig_step(rig, 0.75 * 2 * M_PI * sqrt(4 / G) * (1 + 0.05 * 0.05 / 16));
    assert_value(rig, "load.x", 0, 5e-5);
    assert_value(rig, "wire.tension", 1000 * G * (3 - 2 * cos(0.05)), 3);
}

// The swing is uncertain by centimetres, and the stretch by far less than a micron. Short explicit steps are the
// reference.
START_TEST(long_implicit_steps_keep_the_doubt_in_a_swing_out_of_the_tension) {
    double sds[2];
    for (int i = 0; i < 2; i++) {
        Rig *rig = rig_observer(
            "bodies:\n"
            "  load: {joint: point, mass: 1000,\n"
            "         start: {position: [0.3, 0, '-sqrt((10 + 9.81e-6)^2 - 0.09)'], velocity: [0, 0, 0], sd: 0}}\n"
            "elements:\n"
            "  wire: {type: line, from: [0, 0, 0], to: load, length: 10, stiffness: 1e9, damping: 2e4}\n"
            "  wind: {type: force, at: load, unknown: {white: [20, 20, 0]}}\n",
            SETTINGS(integrator(1 + i), "solver.max_step=0.1"));
        step_rows(rig, 30, 0.1);
        sds[i] = rig_sd(rig, "wire.tension");
    }
    assert_near(sds[0] / sds[1], 1, 0.1);
}

// x'' = -x^3 from x = 100 has the quarter period 1.85407 / 100, and no stiffness at all where it is fastest.
START_TEST(the_error_shortens_a_step_that_the_jacobian_would_allow) {
    Rig *rig = rig_started("bodies: {cart: {joint: slide, mass: 1, force: -cart.position^3, start: {position: 100}}}\n",
                           SETTINGS(integrator(_i), "solver.max_step=1"));
    rig_step(rig, 4 * 1.8540746773 / 100);
    assert_value(rig, "cart.position", 100, 0.05);
}

START_TEST(a_motion_that_is_too_fast_is_named_and_so_is_the_remedy) {
    Rig *rig = rig_started("bodies: {pin: {joint: slide, mass: 1e-6, friction: 1e3, start: {position: 0, rate: 1}}}\n",
                           SETTINGS("solver.integrator=explicit"));
    ck_assert_int_eq(rig_try_step(rig, 0.01), SHEAVE_ESTIMATE_FAILED);
    assert_contains(rig->error.message, "pin.rate moves too fast");
    assert_contains(rig->error.message, "solver.integrator: implicit");
}

START_TEST(steps_that_the_bound_on_work_leaves_too_long_are_counted) {
    static const char *const SHAKEN = "bodies: {cart: {joint: slide, mass: 1, force: 1e7 * sin(w * t),\n"
                                      "                start: {position: 0, rate: 0, sd: 0}}}\nunknown: {white: 0}\n";
    for (int fast = 0; fast < 2; fast++) {
        Rig *rig = rig_observer(text_of("%sparameters: {w: %g}\n", SHAKEN, fast ? 1e6 : 1e3), NULL);
        step_rows(rig, 2, 0.01);
        sheave_health health = {.size = sizeof health};
        ck_assert(!sheave_observer_health(rig->observer, &health, NULL));
        ck_assert_int_eq(health.coarse_steps > 0, fast);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_friction_gives_the_settled_variance, 0, 18);
    tcase_add_loop_test(tests, a_force_that_dies_at_once_keeps_its_sd, 0, 6);
    tcase_add_loop_test(tests, error_bars_hold_over_six_decades, 0, 30);
    tcase_add_loop_test(tests, a_steel_wire_swings_as_a_rigid_one_under_every_formulation, 0, 3 * FORMULATIONS);
    tcase_add_test(tests, long_implicit_steps_keep_the_doubt_in_a_swing_out_of_the_tension);
    tcase_add_loop_test(tests, the_error_shortens_a_step_that_the_jacobian_would_allow, 0, 3);
    tcase_add_test(tests, a_motion_that_is_too_fast_is_named_and_so_is_the_remedy);
    tcase_add_test(tests, steps_that_the_bound_on_work_leaves_too_long_are_counted);
}
