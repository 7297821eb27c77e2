// Eigenvalues about a rest or a steady motion, against closed forms.
#include "analysis/check/stability.h"
#include "support/rig.h"

static Arena arena;

static Stability stability(const char *model, const char *const *settings) {
    Rig *rig = rig_observer(model, settings);
    rig_step(rig, 0);
    return stability_of(&arena, rig->model, rig->observer);
}

static void assert_eigenvalue(const Stability *found, double real, double imaginary, double tolerance) {
    double nearest = INFINITY;
    FOR_EACH (mode, found->modes)
        nearest = fmin(nearest, hypot(mode->real - real, mode->imaginary - imaginary));
    ck_assert_msg(nearest < tolerance, "%g + %g i is missed by %g", real, imaginary, nearest);
}

// Meijaard, Papadopoulos, Ruina and Schwab, Proc. R. Soc. A 463 (2007), table 2.
START_TEST(the_bicycle_has_the_published_eigenvalues) {
    static const double ROWS[][5] = {{3, 1.70675606, 2.31582447, -2.63366137, -10.35101467},
                                     {5, -0.77534188, 4.46486771, -0.32286643, -14.07838969},
                                     {8, -2.69348684, 8.46037971, 0.14327880, -20.27940894}};
    const double *row = ROWS[_i / FORMULATIONS];
    Stability found = stability("datasets/bicycle/push.yaml",
                                SETTINGS("lean_rate=0", text_of("speed=%g", row[0]), formulation(_i % FORMULATIONS)));
    ck_assert(found.steady && found.moving && !found.turning);
    ck_assert_int_eq(found.modes.count, 3);
    assert_eigenvalue(&found, row[1], row[2], 2e-8);
    assert_eigenvalue(&found, row[3], 0, 2e-8);
    assert_eigenvalue(&found, row[4], 0, 2e-8);
    ck_assert_int_eq(found.unstable.count, row[0] != 5);
}

START_TEST(a_rider_holds_up_a_bicycle_that_is_too_slow) {
    ck_assert(stability("datasets/bicycle/model.yaml", SETTINGS("speed=4")).unstable.count);
    ck_assert(
        !stability("datasets/bicycle/model.yaml", SETTINGS("speed=4", "lean_gain=10", "rate_gain=10")).unstable.count);
}

START_TEST(an_overdamped_spring_has_two_real_eigenvalues) {
    Stability found = stability("bodies: {bob: {joint: slide, mass: 1, friction: 5, force: -6 * bob.position}}", NULL);
    ck_assert(found.steady && !found.moving);
    assert_eigenvalue(&found, -2, 0, 1e-12);
    assert_eigenvalue(&found, -3, 0, 1e-12);
}

START_TEST(a_pendulum_that_passes_its_lowest_point_is_not_steady) {
    ck_assert(!stability("bodies: {arm: {joint: hinge, axis: y, mass: 1, centre: [0, 0, -1], start: {rate: 1}}}", NULL)
                   .steady);
}

// With A and C its inertias across and about the axle: A (A + m r^2) s^2 = A m g r - C (C + m r^2) w^2.
START_TEST(a_rolling_disc_wobbles_or_falls_by_its_speed) {
    double spin = _i ? 10 : 5, squared = (0.12 * 2 * 9.80665 * 0.3 - 0.06 * 0.24 * spin * spin) / (0.12 * 0.3);
    Stability found =
        stability("datasets/rolling-disc/model.yaml", SETTINGS(text_of("bodies.disc.start.spin=[0, %g, 0]", spin)));
    ck_assert(found.steady);
    assert_eigenvalue(&found, sqrt(fmax(squared, 0)), sqrt(fmax(-squared, 0)), 1e-6);
    ck_assert_int_eq(found.unstable.count, squared > 0);
}

// It circles at the rate W with W^2 = g / (L cos a), and nods at W sqrt(1 + 3 cos^2 a).
START_TEST(a_conical_pendulum_nods) {
    Stability found = stability("bodies: {bob: {joint: point, mass: 2,\n"
                                "  start: {position: [0.6, 0, -0.8], velocity: [0, 0.6 * sqrt(9.81 / 0.8), 0]}}}\n"
                                "elements: {cord: {type: line, from: [0, 0, 0], to: bob, length: 1}}",
                                SETTINGS(formulation(_i)));
    ck_assert(found.steady && found.turning && !found.unstable.count);
    ck_assert_int_eq(found.modes.count, 1);
    assert_eigenvalue(&found, 0, sqrt(9.81 / 0.8 * (1 + 3 * 0.64)), 1e-6);
}

// With A about its point: it precesses and nutates at (C w +- sqrt(C^2 w^2 - 4 A m g l)) / 2 A.
START_TEST(an_upright_top_precesses_and_nutates) {
    Stability found =
        stability("bodies: {top: {joint: free, mass: 1, centre: [0, 0, 0.1], inertia: [0.01, 0.01, 0.015],\n"
                  "               start: {spin: [0, 0, 30]}}}\n"
                  "elements: {point: {type: pin, from: top, to: [0, 0, 0]}}",
                  NULL);
    double root = sqrt(0.45 * 0.45 - 4 * 0.02 * 0.981);
    ck_assert(found.steady && !found.unstable.count);
    assert_eigenvalue(&found, 0, (0.45 + root) / 0.04, 1e-5);
    assert_eigenvalue(&found, 0, (0.45 - root) / 0.04, 1e-5);
}

// By Euler's equations, s^2 = w^2 (B - A) (C - B) / A C about the middle axis.
START_TEST(a_spin_about_the_middle_axis_is_unstable) {
    Stability found = stability("gravity: [0, 0, 0]\n"
                                "bodies: {book: {joint: free, mass: 1, inertia: [2, 3, 4], start: {spin: [0, 5, 0]}}}",
                                NULL);
    ck_assert(found.steady && found.unstable.count);
    assert_eigenvalue(&found, 5 / sqrt(8), 0, 1e-6);
}

// A load at the end of a rigid line L, towed at U against the drag c: across the tow, m s^2 + c s + c U / L = 0.
START_TEST(a_tow_behind_a_moving_point_is_steady) {
    Stability found = stability("gravity: [0, 0, 0]\n"
                                "bodies: {load: {joint: point, mass: 2, start: {position: [-4, 0, 0]}}}\n"
                                "elements:\n"
                                "  tow: {type: rod, from: [3 * t, 0, 0], to: load, length: 4}\n"
                                "  water: {type: drag, at: load, linear: 2}",
                                NULL);
    ck_assert(found.steady && found.moving);
    assert_eigenvalue(&found, -0.5, sqrt(0.5), 1e-9);
}

// Hitched at the axle of a cart that circles at the speed v, a trailer of length L settles at the rate v cos(angle) /
// L.
START_TEST(a_trailer_in_a_circle_follows_and_jackknifes_in_reverse) {
    static const double SPEEDS[] = {3, -3, -0.02};
    Stability found =
        stability("bodies:\n"
                  "  cart: {joint: planar, mass: 10, inertia: 1, centre: [0.5, 0]}\n"
                  "  trailer: {joint: hinge, parent: cart, mass: 5, inertia: 0.5, start: {angle: -asin(tan(0.3))}}\n"
                  "elements:\n"
                  "  front: {type: wheel, body: cart, at: [1, 0], steer: 0.3, rolls: false}\n"
                  "  rear: {type: wheel, body: cart, rolls: false}\n"
                  "  tail: {type: wheel, body: trailer, at: [-1, 0], rolls: false}",
                  SETTINGS(text_of("bodies.cart.start={velocity: [%g, 0], sd: 0}", SPEEDS[_i])));
    ck_assert(found.steady && found.turning);
    assert_eigenvalue(&found, -SPEEDS[_i] * cos(asin(tan(0.3))), 0, 1e-6);
    ck_assert_int_eq(found.unstable.count, SPEEDS[_i] < 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_trailer_in_a_circle_follows_and_jackknifes_in_reverse, 0, 3);
    tcase_add_loop_test(tests, the_bicycle_has_the_published_eigenvalues, 0, 3 * FORMULATIONS);
    tcase_add_test(tests, a_rider_holds_up_a_bicycle_that_is_too_slow);
    tcase_add_test(tests, an_overdamped_spring_has_two_real_eigenvalues);
    tcase_add_test(tests, a_pendulum_that_passes_its_lowest_point_is_not_steady);
    tcase_add_loop_test(tests, a_rolling_disc_wobbles_or_falls_by_its_speed, 0, 2);
    tcase_add_loop_test(tests, a_conical_pendulum_nods, 0, FORMULATIONS);
    tcase_add_test(tests, an_upright_top_precesses_and_nutates);
    tcase_add_test(tests, a_spin_about_the_middle_axis_is_unstable);
    tcase_add_test(tests, a_tow_behind_a_moving_point_is_steady);
}
