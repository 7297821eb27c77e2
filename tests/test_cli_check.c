// sheave check, on rigs whose freedom, frequencies and observability are known in closed form.
#include "support/cart.h"
#include "support/command.h"

#include <math.h>
#include <stdio.h>

// The output on one line, so that it does not matter where a sentence is wrapped.
static const char *check(const char *arguments) {
    return succeed("sheave check %s > out.txt && tr '\\n' ' ' < out.txt", arguments).out;
}

// Reads the numbers that follow `mark`.
#define scan_after(text, mark, count, ...)                                                                             \
    ck_assert_msg(strstr(text, mark) && sscanf(strstr(text, mark) + strlen(mark), __VA_ARGS__) == (count), "%s", text)

#define assert_lacks(text, part) ck_assert_msg(!strstr((text), (part)), "\"%s\" has \"%s\"", (text), (part))

START_TEST(a_pendulum_has_its_weight_and_its_frequency) {
    put_file("model.yaml", "sheave: 1\n"
                           "gravity: [0, 0, -9.81]\n"
                           "bodies: {bob: {joint: point, mass: 3, start: {position: [0, 0, -2]}}}\n"
                           "elements: {cord: {type: line, from: [0, 0, 0], to: bob, length: 2}}\n");
    const char *text = check("model.yaml");
    assert_contains(text, "3 coordinates and 1 constraint leave 2 degrees of freedom.");
    assert_contains(text, "With no sensors, nothing is seen.");
    double tension, first, second;
    scan_after(text, "cord.tension", 1, "%lf", &tension);
    ck_assert_double_eq_tol(tension, 3 * 9.81, 1e-3);
    scan_after(text, "mostly in", 2, "%lf %*f %*s %lf", &first, &second);
    ck_assert_double_eq_tol(first, sqrt(9.81 / 2) / (2 * M_PI), 1e-4);
    ck_assert_double_eq_tol(second, first, 1e-4);
}

// Two oscillators side by side, with a sensor on the first.
static void put_oscillators(const char *coupling) {
    put_file("model.yaml",
             "sheave: 1\n"
             "gravity: [0, 0, 0]\n"
             "bodies:\n"
             "  a: {joint: slide, axis: [1, 0, 0], mass: 2, start: {position: 0.3, rate: 0, sd: 0.01}}\n"
             "  b: {joint: slide, axis: [1, 0, 0], mass: 1, start: {position: 0.2, rate: 0, sd: 0.01}}\n"
             "elements:\n"
             "  on_a: {type: force, at: a, force: [-50 * a.x - 2 * a.vx - %s * (a.x - b.x), 0, 0]}\n"
             "  on_b: {type: force, at: b, force: [-100 * b.x - 0.5 * b.vx + %s * (a.x - b.x), 0, 0]}\n"
             "sensors: {ruler: {type: gaussian, of: a.x, sd: 1 mm}}\n",
             coupling, coupling);
}

START_TEST(an_oscillator_is_seen_only_if_it_is_coupled_to_the_sensor) {
    put_oscillators("0");
    const char *text = check("model.yaml");
    double frequency, damping;
    scan_after(text, "mostly in", 2, "%lf %lf", &frequency, &damping);
    ck_assert_double_eq_tol(frequency, sqrt(50 / 2.0) / (2 * M_PI), 1e-4);
    ck_assert_double_eq_tol(damping, 2 / (2 * sqrt(50 * 2)), 1e-3);
    assert_contains(text, "note: b.position cannot be seen");
    put_oscillators("20");
    assert_contains(check("model.yaml"), "The sensors see every motion.");
}

// To first order, a swing across the plane of the crank does nothing to the crank.
START_TEST(a_swing_across_the_plane_of_a_linkage_is_unseen) {
    put_file("model.yaml", "sheave: 1\n"
                           "gravity: [0, -9.81, 0]\n"
                           "bodies:\n"
                           "  crank: {joint: hinge, inertia: 0.01, friction: 0.02, start: {angle: -1, sd: 0.03}}\n"
                           "  bob: {joint: point, mass: 0.1, start: {position: [0.1, -0.45]}}\n"
                           "elements: {link: {type: rod, from: {body: crank, at: [0.2, 0]}, to: bob, length: 0.3}}\n"
                           "sensors: {enc: {type: encoder, of: crank.angle, counts_per_turn: 512}}\n");
    assert_contains(check("model.yaml"), "note: bob.z ");
}

START_TEST(a_pendulum_on_its_head_is_unstable) {
    put_file("model.yaml", "sheave: 1\n"
                           "gravity: [0, -9.81, 0]\n"
                           "bodies: {arm: {joint: hinge, mass: 1, centre: [0, 1], inertia: 0.1, start: {angle: 0}}}\n");
    assert_contains(check("model.yaml"), "unstable: a small error in arm.angle");
}

START_TEST(wheel_encoders_alone_give_neither_place_nor_geometry) {
    put_cart();
    const char *text = check("cart.yaml " WITHOUT_FIXES);
    assert_contains(text, "5 coordinates and 4 constraints leave 2 degrees of freedom.");
    assert_contains(text, "1 constraint is redundant, in left and right.");
    assert_contains(text, "note: chassis.x, chassis.y and chassis.yaw drift without bound");
    assert_contains(text, "radius and track cannot be found from enc_left and enc_right alone.");
}

// A heading shows only the ratio of radius to track.
START_TEST(a_compass_holds_the_heading_but_not_the_place) {
    put_cart();
    const char *text =
        check("cart.yaml " WITHOUT_FIXES " --set 'sensors.compass={type: gaussian, of: chassis.yaw, sd: 0.01}'");
    assert_contains(text, "note: chassis.x and chassis.y drift without bound");
    assert_contains(text, "radius and track cannot be told apart");
}

START_TEST(fixes_show_the_heading_only_while_the_cart_moves) {
    put_cart();
    const char *text = check("cart.yaml");
    assert_contains(text, "good: The sensors see every motion. good: radius (to an sd of ");
    assert_lacks(text, "cannot");
    text = check("cart.yaml --set simulate=off");
    assert_contains(text, "hardly moves");
    assert_contains(text, "does. note: chassis.yaw cannot be seen");
}

// The first moves freely from row to row, and the second is read only up to an offset.
START_TEST(what_a_sensor_reads_in_every_row_is_seen) {
    put_file("model.yaml", "sheave: 1\n"
                           "signals: {level: {unit: m, acceleration: {white: 1e4}}}\n"
                           "bodies: {drum: {joint: hinge}}\n"
                           "sensors:\n"
                           "  gauge: {type: gaussian, of: level, sd: 1 mm}\n"
                           "  enc: {type: encoder, of: drum.angle, counts_per_turn: 1000, zero: unknown}\n");
    assert_contains(check("model.yaml --duration 2"), "The sensors see every motion.");
}

START_TEST(ranges_fix_a_heading_though_the_wheels_slip_much) {
    put_cart();
    assert_lacks(check("cart.yaml " WITHOUT_FIXES " --set 'elements.*.slip=0.05'"
                       " --set 'sensors.a={type: range, from: [5, 0], to: chassis, sd: 0.1}'"
                       " --set 'sensors.b={type: range, from: [0, 5], to: chassis, sd: 0.1}'"
                       " --set 'sensors.c={type: range, from: [-5, -5], to: chassis, sd: 0.1}'"),
                 "cannot be seen");
}

// Turning the whole path about the beacon changes no reading, though the filter's own Jacobians seem to show it.
START_TEST(one_beacon_does_not_place_a_cart) {
    assert_contains(check("datasets/differential-drive/model.yaml --duration 60 --set sensors.x=off"
                          " --set sensors.y=off --set sensors.heading=off"
                          " --set 'sensors.beacon={type: range, from: [1, 1], to: chassis, sd: 0.01}'"),
                    "note: chassis.x and chassis.y ");
}

// The same with three symmetries, and forces that are far from linear.
START_TEST(ranges_to_its_tether_do_not_place_a_tumbling_pair) {
    put_file("model.yaml",
             "sheave: 1\n"
             "gravity: [0, 0, 0]\n"
             "bodies:\n"
             "  a: {joint: point, mass: 1, start: {position: [1, 0, 0], velocity: [0, 1, 0], sd: 0.05}}\n"
             "  b: {joint: point, mass: 1, start: {position: [-1, 0, 0], velocity: [0, -1, 0.3], sd: 0.05}}\n"
             "elements:\n"
             "  link: {type: line, from: a, to: b, length: 1.5, stiffness: 5}\n"
             "  tether: {type: line, from: [0, 0, 0], to: a, length: 0.5, stiffness: 5}\n"
             "  on_a: {type: force, at: a, unknown: {white: 0.05}}\n"
             "  on_b: {type: force, at: b, unknown: {white: 0.05}}\n"
             "sensors:\n"
             "  apart: {type: range, from: a, to: b, sd: 0.002}\n"
             "  to_b: {type: range, from: [0, 0, 0], to: b, sd: 0.002}\n"
             "  to_a: {type: range, from: [0, 0, 0], to: a, sd: 0.002}\n"
             "simulate: {disturbances: true}\n");
    assert_lacks(check("model.yaml"), "The sensors see every motion.");
}

START_TEST(a_filter_that_samples_can_be_asked_for_by_a_setting) {
    assert_contains(check("datasets/four-bar/model.yaml --duration 1 --set filter.method=ukf"), "Verdict: sound.");
}

START_TEST(two_fixed_axles_are_told_of_skid_steering) {
    const char *text = check("datasets/skid-steer/model.yaml --duration 0 --set 'elements.*.skid=off'");
    assert_contains(text, "front_left, front_right, rear_left and rear_right keep their body from turning.");
    assert_contains(text, "'skid: ");
    assert_lacks(check("datasets/skid-steer/model.yaml --duration 0"), "turning");
    assert_lacks(check("datasets/car/model.yaml --duration 0"), "turning");
    assert_lacks(check("datasets/tricycle/model.yaml --duration 0"), "turning");
}

START_TEST(slack_is_hidden_until_a_sensor_sees_the_gap_or_the_tension) {
    const char *crowfoot = "datasets/crowfoot/model.yaml --duration 4";
    char arguments[200];
    assert_contains(check(crowfoot), "Slack in line1, line2 and line3 would not show");
    snprintf(arguments, sizeof arguments, "%s --set 'sensors.cell={type: load_cell, of: line2, sd: 1}'", crowfoot);
    assert_contains(check(arguments), "Slack in line1 and line3 would not show");
    snprintf(arguments, sizeof arguments, "%s --set 'sensors.camera={type: marker, at: point, sd: 0.01}'", crowfoot);
    assert_lacks(check(arguments), "Slack");
    assert_lacks(check("datasets/trawl-bridle/model.yaml --duration 4"), "Slack");
}

// Kinematics has no answer with two encoders of four, but the logged torques tie the rest to them.
START_TEST(dynamics_shows_what_no_encoder_reads) {
    const char *text = check("datasets/cable-robot/two-encoders.yaml");
    assert_contains(text, "The sensors see every motion.");
    assert_lacks(text, "Slack");
}

START_TEST(a_log_contradicts_just_the_noise_level_that_is_wrong) {
    put_cart();
    drive_cart("log.csv", "");
    assert_contains(check("cart.yaml log.csv --set unknown.white=1"), "The innovations contradict no noise level.");
    const char *text =
        check("cart.yaml log.csv --set unknown.white=1 --set sensors.x.sd=0.0005 --set sensors.y.sd=0.05");
    double said;
    scan_after(text, "sensors.x.sd is too low: the model has 0.0005, and the log says", 1, "%lf", &said);
    ck_assert_double_eq_tol(said, 0.005, 0.001);
    assert_contains(text, "sensors.y.sd is too high");
    assert_lacks(text, "slip is too");
}

START_TEST(only_what_the_log_holds_counts) {
    put_cart();
    drive_cart("log.csv", "");
    succeed("awk -F, -v OFS=, 'NR > 1 { $2 = $3 = \"\" } 1' log.csv > blind.csv");
    const char *text = check("cart.yaml blind.csv --duration 5");
    assert_contains(
        text, "Over 101 rows of blind.csv (--duration takes in more):  care: The log holds no reading of x and y.");
    assert_contains(text, "drift without bound");
    assert_contains(check("cart.yaml log.csv --duration 0"), "too few rows");
    Outcome outcome = shell("sheave check cart.yaml log.csv blind.csv");
    assert_status(outcome, 2);
}

START_TEST(a_change_of_guess_at_an_open_heading_is_no_motion) {
    put_file("model.yaml", "sheave: 1\n"
                           "bodies: {cart: {joint: planar}}\n"
                           "elements: {drive: {type: wheel, body: cart, slip: 0.01}}\n"
                           "sensors:\n"
                           "  axle: {type: encoder, of: drive.angle, counts_per_turn: 96}\n"
                           "  gps: {type: gnss, at: {body: cart, at: [-2, 0, 3]}, axes: [lat, lon], sd: 0.02}\n");
    assert_contains(check("model.yaml"), "hardly moves");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, a_pendulum_has_its_weight_and_its_frequency);
    tcase_add_test(tests, an_oscillator_is_seen_only_if_it_is_coupled_to_the_sensor);
    tcase_add_test(tests, a_swing_across_the_plane_of_a_linkage_is_unseen);
    tcase_add_test(tests, a_pendulum_on_its_head_is_unstable);
    tcase_add_test(tests, wheel_encoders_alone_give_neither_place_nor_geometry);
    tcase_add_test(tests, a_compass_holds_the_heading_but_not_the_place);
    tcase_add_test(tests, fixes_show_the_heading_only_while_the_cart_moves);
    tcase_add_test(tests, what_a_sensor_reads_in_every_row_is_seen);
    tcase_add_test(tests, ranges_fix_a_heading_though_the_wheels_slip_much);
    tcase_add_test(tests, one_beacon_does_not_place_a_cart);
    tcase_add_test(tests, ranges_to_its_tether_do_not_place_a_tumbling_pair);
    tcase_add_test(tests, a_filter_that_samples_can_be_asked_for_by_a_setting);
    tcase_add_test(tests, two_fixed_axles_are_told_of_skid_steering);
    tcase_add_test(tests, slack_is_hidden_until_a_sensor_sees_the_gap_or_the_tension);
    tcase_add_test(tests, dynamics_shows_what_no_encoder_reads);
    tcase_add_test(tests, a_log_contradicts_just_the_noise_level_that_is_wrong);
    tcase_add_test(tests, a_change_of_guess_at_an_open_heading_is_no_motion);
    tcase_add_test(tests, only_what_the_log_holds_counts);
}
