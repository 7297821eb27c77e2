// Assembly: what the file states, what follows from it, first readings and equilibrium.
#include "support/rig.h"

#include <stdio.h>

static const double DEGREE = M_PI / 180;

static Rig *observed(const char *model, const char *const *settings) {
    Rig *rig = rig_observer(model, settings);
    rig_step(rig, 0);
    return rig;
}

#define FOUR_BAR "datasets/four-bar/model.yaml"

// Where the circles of coupler and rocker meet, on the upper or the lower side.
static double rocker_angle(double crank, int side) {
    double x = 2 * cos(crank) - 10, y = 2 * sin(crank), reach = hypot(x, y);
    return atan2(y, x) - side * acos((25 + reach * reach - 64) / (10 * reach));
}

START_TEST(a_four_bar_keeps_its_stated_crank_and_the_rest_follows) {
    Rig *rig = observed(FOUR_BAR, NULL);
    double crank = M_PI / 3 + M_PI / 16, ratio = (rocker_angle(crank + 1e-6, 1) - rocker_angle(crank - 1e-6, 1)) / 2e-6;
    assert_value(rig, "crank.angle", crank, 1e-12);
    assert_value(rig, "rocker.angle", rocker_angle(crank, 1), 1e-9);
    assert_near(rig_sd(rig, "crank.angle"), 5 * DEGREE, 1e-9);
    assert_near(rig_sd(rig, "crank.rate"), 5 * DEGREE, 1e-9);
    assert_near(rig_sd(rig, "rocker.angle"), 5 * DEGREE * fabs(ratio), 1e-8);
}

START_TEST(a_guess_picks_the_branch) {
    Rig *rig = observed(FOUR_BAR, SETTINGS("bodies.rocker.start.angle=230 deg", "bodies.coupler.start.angle=-120 deg"));
    assert_value(rig, "rocker.angle", rocker_angle(M_PI / 3 + M_PI / 16, -1), 1e-9);
}

static const char FIVE_BAR[] =
    "parameters: {reach: 0.3}\n"
    "bodies:\n"
    "  left: {joint: hinge, at: [-0.1, 0], start: {angle: -120 deg, sd: 2 deg}}\n"
    "  right: {joint: hinge, at: [0.1, 0], start: {angle: -60 deg, sd: 2 deg}}\n"
    "  a: {joint: hinge, parent: left, at: [0.2, 0], start: {angle: -50 deg}}\n"
    "  b: {joint: hinge, parent: right, at: [0.2, 0], start: {angle: -130 deg}}\n"
    "elements: {tip: {type: pin, from: {body: a, at: [reach, 0]}, to: {body: b, at: [reach, 0]}}}";

START_TEST(an_angle_assembles_within_half_a_turn_of_its_guess) {
    for (int guess = -170; guess < 180; guess += 40) {
        Rig *rig = observed(FIVE_BAR, SETTINGS(text_of("bodies.a.start.angle=%d deg", guess)));
        assert_value(rig, "a.angle", guess * DEGREE, M_PI);
        assert_value(rig, "b.angle", -130 * DEGREE, M_PI);
        assert_value(rig, "left.angle", -120 * DEGREE, 1e-12);
    }
}

START_TEST(a_stated_start_is_not_moved_far_in_silence) {
    assert_contains(rig_refusal(FIVE_BAR, SETTINGS("parameters.reach=0.1")),
                    "rig.yaml:3:3: left.angle is stated as -2.0944");
    observed(FIVE_BAR, SETTINGS("parameters.reach=0.19"));
    observed(FIVE_BAR, SETTINGS("parameters.reach={value: 0.1, sd: 0.05}"));
}

START_TEST(two_stated_values_that_must_agree_are_weighed) {
    Rig *rig = observed("bodies:\n"
                        "  a: {joint: slide, start: {position: 0, sd: 0.3}}\n"
                        "  b: {joint: slide, start: {position: 0.5, sd: 0.4}}\n"
                        "elements: {tie: {type: pin, from: a, to: b}}",
                        NULL);
    assert_value(rig, "a.position", 0.5 * 0.09 / 0.25, 1e-9);
    assert_near(rig_sd(rig, "b.position"), 0.3 * 0.4 / 0.5, 1e-9);
}

START_TEST(an_sd_covers_positions_and_the_rates_that_are_written) {
    static const char BOX[] =
        "bodies: {box: {joint: free, mass: 1, inertia: 1, start: {orientation: [0, 0, 1], spin: [0, 0, 0], sd: 0.01,\n"
        "                                                             position: {sd: [1, 2, 3]}}}}";
    Rig *rig = observed(BOX, NULL);
    assert_near(rig_sd(rig, "box.y"), 2, 1e-12);
    assert_near(rig_sd(rig, "box.yaw"), 0.01, 1e-9);
    assert_near(rig_sd(rig, "box.roll"), 0.01, 1e-9);
    assert_near(rig_sd(rig, "box.wx"), 0.01, 1e-9);
    assert_near(rig_sd(rig, "box.vx"), 1, 1e-12);
}

static const char TOW[] = "bodies:\n"
                          "  fish: {joint: point, start: {position: {body: ship, at: [-10, 0, -2]}, sd: 0.4}}\n"
                          "  ship: {joint: dictated, moves: [x, y, yaw]}\n"
                          "sensors:\n"
                          "  gnss: {type: marker, at: {body: ship, at: [1, 0, 5]}, axes: [x, y], sd: 0.01}\n"
                          "  compass: {type: gaussian, of: ship.yaw, sd: 0.001}\n"
                          "outputs: {behind: ship.y - fish.y}";

START_TEST(a_relative_start_shares_the_others_motion_and_uncertainty) {
    Rig *rig = observed(
        TOW,
        SETTINGS(
            "bodies.ship.start={position: {value: [5, 7, 0], sd: 0.3}, orientation: {value: [0, 0, 90 deg], sd: 0},"
            " velocity: [0, 2, 0], rates: [0, 0, 0.1]}"));
    assert_value(rig, "fish.y", -3, 1e-12);
    assert_value(rig, "fish.vy", 2, 1e-12);
    assert_value(rig, "fish.vx", 1, 1e-12);
    assert_near(rig_sd(rig, "fish.y"), 0.5, 1e-12);
    assert_near(rig_sd(rig, "behind"), 0.4, 1e-12);
}

START_TEST(what_is_left_out_starts_from_the_first_readings) {
    Rig *rig = rig_observer(TOW, NULL);
    rig_feed(rig, "gnss.x", 500000 + cos(3));
    rig_feed(rig, "gnss.y", 7000000 + sin(3));
    rig_feed(rig, "compass", 3);
    rig_step(rig, 0);
    assert_value(rig, "ship.x", 500000, 1e-6);
    assert_value(rig, "ship.yaw", 3, 1e-6);
    assert_value(rig, "fish.y", 7000000 - 10 * sin(3), 1e-5);
    assert_near(rig_sd(rig, "ship.yaw"), 0.001, 1e-5);
}

START_TEST(a_guess_far_from_the_first_readings_does_not_spin_the_ship) {
    Rig *rig = rig_observer(
        TOW, SETTINGS("bodies.fish.start={position: [0, 0, -2]}",
                      "elements.warp={type: line, from: {body: ship, at: [-3, 1, 0]}, to: fish, length: 10}"));
    rig_feed(rig, "gnss.x", 5000 + cos(1));
    rig_feed(rig, "gnss.y", 7000 + sin(1));
    rig_feed(rig, "compass", 1);
    rig_step(rig, 0);
    assert_value(rig, "ship.yaw", 1, 1e-6);
    assert_value(rig, "warp.distance", 10, 1e-6);
}

// Ranges from a grid of anchors say nothing of the heading, so the equations are many and still not enough.
START_TEST(hundreds_of_sensors_place_a_body) {
    char sensors[20000] = "";
    for (int i = 0; i < 200; i++)
        snprintf(strchr(sensors, 0), 100, "  r%d: {type: range, from: [%d, %d], to: cart, sd: 0.1}\n", i, i % 20,
                 i / 20);
    Rig *rig =
        rig_observer(text_of("bodies: {cart: {joint: planar}}\nfilter: {gate: false}\nsensors:\n%s", sensors), NULL);
    for (int row = 0; row < 10; row++)
        for (int column = 0; column < 20; column++)
            rig_feed(rig, text_of("r%d", 20 * row + column), hypot(7.3 - column, 4.6 - row));
    rig_step(rig, 0);
    assert_value(rig, "cart.x", 7.3, 1e-4);
    assert_value(rig, "cart.y", 4.6, 1e-4);
}

START_TEST(first_counts_place_a_hanging_load) {
    Rig *rig = rig_observer("bodies: {load: {joint: slide, axis: -z, mass: 1, start: {position: 1}}}\n"
                            "elements:\n"
                            "  winch: {type: winch, radius: 0.1, length: 20, inertia: 1}\n"
                            "  line: {type: line, from: [0, 0, 0], to: load, length: winch.length}\n"
                            "sensors: {encoder: {type: encoder, of: winch.angle, step: 0.01}}",
                            NULL);
    rig_feed(rig, "encoder", 5000);
    rig_step(rig, 0);
    assert_value(rig, "load.position", 20 - 0.1 * 50.005, 1e-6);
}

START_TEST(a_long_chain_of_starts_is_followed_to_its_end) {
    const char *model = "bodies:\n  b0: {joint: slide, start: {position: 1, rate: 2, sd: 0.5}}";
    for (int i = 20; i > 0; i--)
        model = text_of("%s\n  b%d: {joint: slide, start: {position: b%d.x + 1, sd: 0}}", model, i, i - 1);
    Rig *rig = observed(model, NULL);
    assert_value(rig, "b20.x", 21, 1e-12);
    assert_value(rig, "b20.vx", 2, 1e-12);
    assert_near(rig_sd(rig, "b20.x"), 0.5, 1e-12);
}

START_TEST(a_line_starts_slack_when_told_or_clearly_so) {
    static const char HANGING[] = "bodies: {load: {joint: point, mass: 1, start: {position: [0, 0, -0.5]}}}\n"
                                  "elements: {line: {type: line, from: [0, 0, 0], to: load, length: 1}}";
    assert_value(observed(HANGING, NULL), "load.z", -1, 1e-9);
    assert_value(observed(HANGING, SETTINGS("bodies.load.start.sd=0.2")), "load.z", -1, 1e-9);
    assert_value(observed(HANGING, SETTINGS("bodies.load.start.sd=0.01")), "line.slack", 0.5, 1e-9);
    assert_value(observed(HANGING, SETTINGS("elements.line.start=slack")), "line.slack", 0.5, 1e-9);
    Rig *rig = observed(
        HANGING, SETTINGS("elements.spare={type: line, from: [0, 0, 0], to: load, length: 2}", "start=equilibrium"));
    assert_value(rig, "spare.taut", 0, 0);
    assert_value(rig, "line.tension", 9.81, 1e-6);
}

START_TEST(a_hung_body_comes_to_rest_with_its_centre_below_the_hook) {
    Rig *rig = rig_started("bodies: {box: {joint: free, mass: 5, centre: [0.3, 0, -0.4], inertia: [0.1, 0.2, 0.3], "
                           "start: {position: [0.8, 0.5, -1]}}}\n"
                           "elements: {line: {type: line, from: [0, 0, 0], to: box, length: 2}}\n"
                           "start: equilibrium",
                           SETTINGS(formulation(_i)));
    for (int time = 0; time < 2; time++) {
        rig_step(rig, time);
        assert_value(rig, "system.x", 0, 1e-6);
        assert_value(rig, "system.z", -2.5, 1e-6);
        assert_value(rig, "line.tension", 5 * 9.81, 1e-5);
    }
}

START_TEST(equilibrium_is_the_stable_one) {
    static const char ARM[] =
        "bodies: {arm: {joint: hinge, axis: y, mass: 1, centre: [0, 0, 1], torque: 9.81 / 2, start: {angle: 0.1}}}\n"
        "start: equilibrium";
    assert_value(rig_started(ARM, NULL), "arm.angle", M_PI + M_PI / 6, 1e-7);
    assert_value(rig_started(ARM, SETTINGS("bodies.arm.torque=0", "bodies.arm.start.angle=1e-4")), "arm.angle", M_PI,
                 1e-7);
    assert_contains(rig_refusal(ARM, SETTINGS("bodies.arm={joint: slide, axis: z, mass: 1}")),
                    "arm.position keeps moving");
    assert_contains(rig_refusal(ARM, SETTINGS("bodies.arm.torque=20")),
                    "no static equilibrium near the start, for arm.angle");
}

START_TEST(equilibrium_is_found_with_stiff_and_soft_springs_together) {
    Rig *rig = rig_started("bodies:\n"
                           "  a: {joint: slide, axis: z, mass: 1}\n"
                           "  b: {joint: slide, axis: z, mass: 100}\n"
                           "elements:\n"
                           "  stiff: {type: spring, of: a.z, stiffness: 1e6}\n"
                           "  soft: {type: spring, of: b.z - a.z, stiffness: 200}\n"
                           "start: equilibrium",
                           NULL);
    assert_value(rig, "soft.tension", -981, 1e-3);
    assert_value(rig, "stiff.tension", -990.81, 1e-3);
}

START_TEST(equilibrium_is_found_on_an_elastic_line) {
    double stiffness = pow(10, 2 + 2 * _i);
    Rig *rig = rig_started("bodies: {load: {joint: point, mass: 1, start: {position: [0.7, 0, -0.3]}}}\n"
                           "elements: {line: {type: line, from: [0, 0, 0], to: load, length: 1}}\n"
                           "start: equilibrium",
                           SETTINGS(text_of("elements.line.stiffness=%g", stiffness)));
    assert_value(rig, "load.x", 0, 1e-6);
    assert_value(rig, "load.z", -1 - 9.81 / stiffness, 1e-9);
}

START_TEST(equilibrium_is_found_far_from_the_guess) {
    Rig *rig = rig_started("bodies: {net: {joint: point, mass: 300, start: {position: [0, 0, -500]}}}\n"
                           "elements:\n"
                           "  warp: {type: line, from: [0, 0, 0], to: net, length: 500}\n"
                           "  water: {type: drag, at: net, quadratic: 300 * 9.81, current: [-1, 0, 0]}\n"
                           "start: equilibrium",
                           NULL);
    assert_value(rig, "net.x", -500 * sqrt(0.5), 1e-3);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_four_bar_keeps_its_stated_crank_and_the_rest_follows);
    tcase_add_test(tests, a_guess_picks_the_branch);
    tcase_add_test(tests, an_angle_assembles_within_half_a_turn_of_its_guess);
    tcase_add_test(tests, a_stated_start_is_not_moved_far_in_silence);
    tcase_add_test(tests, two_stated_values_that_must_agree_are_weighed);
    tcase_add_test(tests, an_sd_covers_positions_and_the_rates_that_are_written);
    tcase_add_test(tests, a_relative_start_shares_the_others_motion_and_uncertainty);
    tcase_add_test(tests, what_is_left_out_starts_from_the_first_readings);
    tcase_add_test(tests, a_guess_far_from_the_first_readings_does_not_spin_the_ship);
    tcase_add_test(tests, hundreds_of_sensors_place_a_body);
    tcase_add_test(tests, first_counts_place_a_hanging_load);
    tcase_add_test(tests, a_long_chain_of_starts_is_followed_to_its_end);
    tcase_add_test(tests, a_line_starts_slack_when_told_or_clearly_so);
    tcase_add_loop_test(tests, a_hung_body_comes_to_rest_with_its_centre_below_the_hook, 0, FORMULATIONS);
    tcase_add_test(tests, equilibrium_is_the_stable_one);
    tcase_add_test(tests, equilibrium_is_found_with_stiff_and_soft_springs_together);
    tcase_add_loop_test(tests, equilibrium_is_found_on_an_elastic_line, 0, 3);
    tcase_add_test(tests, equilibrium_is_found_far_from_the_guess);
}
