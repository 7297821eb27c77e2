// What sheave fit does where a simpler method would go wrong, on simulated logs.
#include "support/cart.h"
#include "support/command.h"

#include <math.h>
#include <stdlib.h>

#define ROBOT "datasets/cable-robot/model.yaml"
#define WEIGHED "--set 'parameters.mass={value: 3.24, sd: 0.3}'"

// The number that follows some text in a file.
static double number_after(const char *path, const char *text) {
    const char *found = strstr(file_text(path), text);
    ck_assert_msg(found, "no '%s' in %s", text, file_text(path));
    return strtod(found + strlen(text), NULL);
}

static void assert_within(double value, double truth, double factor) {
    ck_assert_msg(fabs(log(value / truth)) < log(factor), "%g is not near %g", value, truth);
}

static double last_of(const char *path, const char *column) {
    Sheet sheet = read_sheet(path);
    return sheet_column(&sheet, column)[sheet.rows - 1];
}

// ---- Parameters ----

// The simulated payload weighs 3.1 kg, and has none of the gusts that the model allows.
START_TEST(too_much_noise_does_not_bias_a_mass_in_a_fit_nor_unannounced_in_a_run) {
    succeed("sheave simulate " ROBOT " --duration 30 --log-only -o log.csv");
    succeed("sheave fit " ROBOT " log.csv " WEIGHED " -o fitted.yaml");
    ck_assert_double_eq_tol(number_after("fitted.yaml", "mass: {value: "), 3.1, 0.005);
    assert_contains(succeed("sheave run " ROBOT " log.csv " WEIGHED " -o result.csv").err, "bias the estimate of mass");
    succeed("sheave simulate " ROBOT " --duration 30 --log-only --set simulate.disturbances=true -o gusty.csv");
    ck_assert(!strstr(succeed("sheave run " ROBOT " gusty.csv " WEIGHED " -o result.csv").err, "bias the estimate"));
}

// Any mass swings alike under an unknown torque of any size.
START_TEST(a_mass_that_only_scales_the_noise_stays_as_stated) {
    put_file("model.yaml",
             "sheave: 1\n"
             "gravity: [0, -9.81, 0]\n"
             "parameters: {mass: {value: 1.2, sd: 0.3}, length: {value: 0.5, sd: 0.02}}\n"
             "bodies:\n"
             "  arm: {joint: hinge, mass: mass, centre: [0, -length], unknown: {white: 0.01, walk: 0.1},\n"
             "        start: {angle: 0.6, rate: 0, sd: 0.01}}\n"
             "sensors: {enc: {type: encoder, of: arm.angle, counts_per_turn: 2000}}\n"
             "simulate: {set: {mass: 1, length: 0.51}, disturbances: true}\n");
    succeed("sheave simulate model.yaml --duration 40 --seed %d --log-only -o log.csv", _i + 2);
    assert_contains(succeed("sheave fit model.yaml log.csv -o fitted.yaml").err, "The logs cannot determine mass.");
    assert_contains(file_text("fitted.yaml"), "mass: {value: 1.2, sd: 0.3}");
    ck_assert_double_eq_tol(number_after("fitted.yaml", "length: {value: "), 0.51, 0.004);
}

// The counts are read early and late by turns, which no noise of the model describes.
START_TEST(more_fixes_do_not_spoil_a_calibration) {
    put_cart();
    drive_cart("log.csv", "--duration 60 --set simulate.set.unknown.white=0.3 --set 'elements.*.slip=0.001' --set "
                          "'sensors.x.sd=1 mm' --set 'sensors.y.sd=1 mm'");
    succeed("awk -F, -v OFS=, 'NR > 2 { $4 += NR %% 2 ? 8 : -8 } 1' log.csv > dense.csv");
    succeed("awk -F, -v OFS=, 'NR > 1 && NR %% 40 != 2 { $2 = $3 = \"\" } 1' dense.csv > sparse.csv");
    succeed("sheave fit cart.yaml dense.csv -o dense.yaml && sheave fit cart.yaml sparse.csv -o sparse.yaml");
    double sd = number_after("dense.yaml", " mm, sd: ");
    ck_assert_double_eq_tol(number_after("dense.yaml", "radius: {value: "), 1000 * CART_RADIUS, 3 * sd);
    ck_assert_double_lt(sd, 1.2 * number_after("sparse.yaml", " mm, sd: "));
}

START_TEST(fit_tune_and_fit_again_settles_and_counts_no_log_twice) {
    put_cart();
    drive_cart("log.csv", "");
    succeed("sheave fit cart.yaml log.csv -o fitted.yaml && sheave fit fitted.yaml log.csv --noise -o tuned.yaml && "
            "sheave fit tuned.yaml log.csv -o again.yaml");
    double sd = number_after("fitted.yaml", " mm, sd: ");
    ck_assert_double_eq_tol(number_after("again.yaml", "radius: {value: "),
                            number_after("fitted.yaml", "radius: {value: "), sd / 4);
    assert_within(number_after("again.yaml", " mm, sd: "), sd, 1.15);
    succeed("sheave run again.yaml log.csv -o result.csv");
    assert_within(1000 * last_of("result.csv", "radius.value_sd"), number_after("again.yaml", " mm, sd: "), 1.001);
}

// Each factor alone keeps most of its 3%, but their product is known as well as a plain radius would be.
START_TEST(a_later_run_has_the_correlations) {
    put_cart();
    drive_cart("log.csv", "");
    succeed("sheave fit cart.yaml log.csv -o plain.yaml");
    succeed(
        "sheave fit cart.yaml log.csv --set 'parameters.wear={value: 1, sd: 0.03}' --set 'outputs.whole=wear * radius' "
        "--set 'elements.*.radius=wear * radius' -o worn.yaml");
    succeed("sheave run worn.yaml log.csv -o result.csv");
    succeed("sheave run worn.yaml log.csv --set parameters.track=0.5 -o exact.csv");
    ck_assert_double_gt(last_of("result.csv", "wear.value_sd"), 0.015);
    assert_within(1000 * last_of("result.csv", "whole_sd"), number_after("plain.yaml", " mm, sd: "), 1.3);
}

START_TEST(the_gain_on_held_out_rows_is_told) {
    put_cart();
    drive_cart("log.csv", "--duration 60 --set simulate.set.radius=0.106");
    assert_contains(succeed("sheave fit cart.yaml log.csv").err, "On rows that it held out, the fit cut the error");
}

// Whichever log is held out, the other two lead away from it.
START_TEST(values_that_lose_on_held_out_logs_are_not_written) {
    put_cart();
    drive_cart("a.csv", "--set simulate.set.radius=0.097");
    drive_cart("b.csv", "--set simulate.set.radius=0.1 --seed 2");
    drive_cart("c.csv", "--set simulate.set.radius=0.103 --seed 3");
    Outcome outcome = succeed("sheave fit cart.yaml a.csv b.csv c.csv -o fitted.yaml");
    assert_contains(outcome.err, "worse than the stated ones, which are kept");
    ck_assert_str_eq(file_text("fitted.yaml"), file_text("cart.yaml"));
}

// ---- A truth ----

// The second truth has its rows between the log's.
START_TEST(a_truth_calibrates_a_model_that_has_no_sensor_for_it) {
    put_cart();
    succeed("grep -v gaussian cart.yaml > blind.yaml");
    succeed("sheave simulate blind.yaml --duration 30 --step 25ms -o all.csv");
    succeed("awk 'NR %% 2 == 0 || NR == 1' all.csv | cut -d, -f1-3 > log.csv");
    succeed("awk 'NR %% 2 == %d || NR == 1' all.csv > log.truth.csv", _i);
    succeed("sheave fit blind.yaml log.csv --truth %%.truth.csv -o fitted.yaml");
    ck_assert_double_eq_tol(number_after("fitted.yaml", "radius: {value: "), 1000 * CART_RADIUS, 0.3);
    ck_assert(!strstr(file_text("fitted.yaml"), "true_"));
    succeed("sheave fit fitted.yaml log.csv --truth - --noise -o tuned.yaml < log.truth.csv");
    assert_within(number_after("tuned.yaml", "slip: "), 0.003, 1.5);
    ck_assert(!strstr(file_text("tuned.yaml"), "true_"));
}

START_TEST(a_truth_that_does_not_meet_the_log_is_refused) {
    put_cart();
    drive_cart("log.csv", "");
    put_file("late.csv", "t,chassis.x\n100,0\n101,0\n");
    Outcome outcome = shell("sheave fit cart.yaml log.csv --truth late.csv");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "late.csv: it has no true value within the time of log.csv");
}

// ---- Noise ----

static void put_carts(void) {
    put_file("model.yaml",
             "sheave: 1\n"
             "gravity: [0, 0, 0]\n"
             "tables: {carts: [[name, mass], [calm, 1], [pushed, 2]]}\n"
             "bodies:\n"
             "  calm: {joint: slide, mass: 1, force: -10 * calm.position, start: {position: 1, rate: 0, sd: 0.01}}\n"
             "  pushed: {joint: slide, mass: 2, force: -10 * pushed.position, friction: 1, start: {position: 0, rate: "
             "0, sd: 0.01}}\n"
             "sensors: {$(name)_ruler: {type: gaussian, of: $name.x, sd: 1 mm}}\n"
             "simulate: {disturbances: true}\n");
}

static const struct {
    const char *truth, *key;
    double level, time;
} kinds[] = {
    {"{white: 0.3}", "white: ", 0.3, 0}, {"{walk: 2}", "walk: ", 2, 0}, {"{walk: 2, time: 0.3}", "walk: ", 2, 0.3}};

START_TEST(the_kind_of_noise_and_its_part_are_found) {
    put_carts();
    succeed("sheave simulate model.yaml --duration 60 --log-only --set 'bodies.pushed.unknown=%s' -o log.csv",
            kinds[_i].truth);
    succeed("sheave fit model.yaml log.csv --noise -o tuned.yaml && grep ' pushed:' tuned.yaml > pushed.txt");
    assert_within(number_after("pushed.txt", kinds[_i].key), kinds[_i].level, 1.3);
    ck_assert(!strstr(file_text("pushed.txt"), _i ? "white" : "walk"));
    if (kinds[_i].time > 0)
        assert_within(number_after("pushed.txt", "time: "), kinds[_i].time, 2.5);
    else
        ck_assert(!strstr(file_text("pushed.txt"), "time"));
    ck_assert(!strstr(succeed("grep ' calm:' tuned.yaml").out, "unknown"));
}

// The wheel's radius swells and shrinks by 2% over a minute: nothing in a row, and much between sparse fixes.
START_TEST(tuned_levels_hold_when_fixes_become_sparse) {
    put_cart();
    const char *exact = "--set parameters.radius=0.101 --set parameters.track=0.5 --set 'elements.*.slip=1e-4'";
    succeed("sheave simulate cart.yaml --duration 120 --step 50ms %s --set 'sensors.x.sd=0.5 mm' --set "
            "'sensors.y.sd=0.5 mm' "
            "--set 'simulate.set.unknown={white: 0.1}' -o all.csv",
            exact);
    succeed("awk -F, -v OFS=, 'NR > 1 { $4 += int(200 * sin($1 / 10)); $5 += int(270 * sin($1 / 10)) } 1' all.csv > "
            "log.csv");
    succeed("sheave fit cart.yaml log.csv --noise %s -o tuned.yaml", exact);
    succeed("awk -F, -v OFS=, 'NR > 1 && NR %% 100 != 2 { $2 = $3 = \"\" } 1' log.csv > sparse.csv");
    succeed("sheave run tuned.yaml sparse.csv -o result.csv");
    Sheet result = read_sheet("result.csv"), truth = read_sheet("all.csv");
    int inside = 0;
    for (int i = 0; i < result.rows; i++)
        inside += fabs(sheet_column(&result, "chassis.x")[i] - sheet_column(&truth, "chassis.x")[i]) <
                  3 * sheet_column(&result, "chassis.x_sd")[i];
    ck_assert_int_gt(inside, 0.95 * result.rows);
}

// Each count stays for some twenty rows.
START_TEST(slow_counts_do_not_pass_for_process_noise) {
    put_file(
        "model.yaml",
        "sheave: 1\n"
        "gravity: [0, 0, 0]\n"
        "bodies: {cart: {joint: slide, mass: 1, unknown: {white: 0.002}, start: {position: 0, rate: 0.05, sd: 1e-3}}}\n"
        "sensors: {enc: {type: encoder, of: cart.x, step: 10 mm}}\n"
        "simulate: {disturbances: true}\n");
    succeed("sheave simulate model.yaml --duration 100 --log-only -o log.csv");
    succeed("sheave fit model.yaml log.csv --noise --set bodies.cart.unknown.white=0.1 -o tuned.yaml");
    assert_within(number_after("tuned.yaml", "white: "), 0.002, 2.5);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, too_much_noise_does_not_bias_a_mass_in_a_fit_nor_unannounced_in_a_run);
    tcase_add_loop_test(tests, a_mass_that_only_scales_the_noise_stays_as_stated, 0, 3);
    tcase_add_test(tests, more_fixes_do_not_spoil_a_calibration);
    tcase_add_test(tests, fit_tune_and_fit_again_settles_and_counts_no_log_twice);
    tcase_add_test(tests, a_later_run_has_the_correlations);
    tcase_add_test(tests, the_gain_on_held_out_rows_is_told);
    tcase_add_test(tests, values_that_lose_on_held_out_logs_are_not_written);
    tcase_add_loop_test(tests, a_truth_calibrates_a_model_that_has_no_sensor_for_it, 0, 2);
    tcase_add_test(tests, a_truth_that_does_not_meet_the_log_is_refused);
    tcase_add_loop_test(tests, the_kind_of_noise_and_its_part_are_found, 0, COUNT(kinds));
    tcase_add_test(tests, tuned_levels_hold_when_fixes_become_sparse);
    tcase_add_test(tests, slow_counts_do_not_pass_for_process_noise);
}
