// sheave fit, on simulated logs whose true parameters and noise levels are known.
#include "support/cart.h"
#include "support/command.h"

#include <math.h>
#include <stdio.h>

typedef struct Found {
    double value, low, high;
} Found;

static Found found(Outcome outcome, const char *name) {
    char start[100];
    snprintf(start, sizeof start, "\n%s ", name);
    const char *line = strstr(outcome.err, start);
    Found result;
    ck_assert_msg(line &&
                      sscanf(line + strlen(start), "%*f %lf %lf %lf", &result.value, &result.low, &result.high) == 3,
                  "no interval for %s in %s", name, outcome.err);
    return result;
}

static bool covers(Found result, double truth) {
    return result.low <= truth && truth <= result.high;
}

static void prepare(void) {
    put_cart();
    drive_cart("log.csv", "");
}

// Of 20 true 95% intervals, four or more miss in one case of sixty; and they must be no wider than the errors warrant.
START_TEST(a_radius_error_of_one_percent_is_found_within_its_interval) {
    put_cart();
    int radii = 0, tracks = 0, runs = 20;
    double squares = 0, reaches = 0;
    for (int seed = 1; seed <= runs; seed++) {
        char flags[32];
        snprintf(flags, sizeof flags, "--seed %d", seed);
        drive_cart("log.csv", flags);
        Outcome outcome = succeed("sheave fit cart.yaml log.csv -j 1");
        Found radius = found(outcome, "radius");
        ck_assert(!covers(radius, 0.1));
        radii += covers(radius, CART_RADIUS);
        tracks += covers(found(outcome, "track"), CART_TRACK);
        squares += pow(radius.value - CART_RADIUS, 2);
        reaches += (radius.high - radius.low) / 2;
    }
    ck_assert_int_ge(radii, 17);
    ck_assert_int_ge(tracks, 17);
    ck_assert_double_lt(reaches / runs, 2 * 1.96 * sqrt(squares / runs));
}

START_TEST(without_fixes_the_geometry_is_undetermined_and_stays_as_stated) {
    prepare();
    succeed("awk -F, -v OFS=, 'NR > 1 { $2 = $3 = \"\" } 1' log.csv > blind.csv");
    Outcome outcome = succeed("sheave fit cart.yaml blind.csv -o fitted.yaml");
    assert_contains(outcome.err, "The logs cannot determine radius and track.");
    ck_assert_str_eq(file_text("fitted.yaml"), file_text("cart.yaml"));
}

START_TEST(two_factors_of_one_radius_cannot_be_told_apart) {
    prepare();
    Outcome outcome = succeed("sheave fit cart.yaml log.csv --set 'parameters.wear={value: 1, sd: 0.03}' "
                              "--set 'elements.*.radius=wear * radius'");
    assert_contains(outcome.err, "only a combination of radius and wear.");
    ck_assert_double_eq_tol(found(outcome, "radius").value * found(outcome, "wear").value, CART_RADIUS, 3e-4);
}

// One count is 3 too high and too low by turns, as if read early and late, and the model allows ten times the true
// slip.
START_TEST(jitter_in_the_counts_does_not_bias_the_geometry) {
    put_cart();
    drive_cart("log.csv", "--set 'elements.*.slip=0.001'");
    succeed("awk -F, -v OFS=, 'NR > 2 { $4 += NR %% 2 ? 3 : -3 } 1' log.csv > jittery.csv");
    Outcome outcome = succeed("sheave fit cart.yaml jittery.csv --set 'elements.*.slip=0.01'");
    ck_assert_double_eq_tol(found(outcome, "radius").value, CART_RADIUS, 3e-4);
    ck_assert_double_eq_tol(found(outcome, "track").value, CART_TRACK, 3e-3);
}

START_TEST(a_bound_holds_and_a_fixed_parameter_is_calibrated_yet_stays_fixed) {
    prepare();
    Outcome outcome = succeed("sheave fit cart.yaml log.csv --set parameters.radius.max=0.1005 -o bound.yaml");
    assert_contains(outcome.err, "A bound holds radius.");
    assert_contains(file_text("bound.yaml"), "value: 0.1005,");
    outcome = succeed("sheave fit cart.yaml log.csv --set parameters.radius.fixed=true -o held.yaml");
    ck_assert_double_eq_tol(found(outcome, "radius").value, CART_RADIUS, 3e-4);
    succeed("sheave run held.yaml log.csv -o result.csv");
    Sheet result = read_sheet("result.csv");
    const double *radii = sheet_column(&result, "radius.value");
    ck_assert_double_eq(radii[0], radii[result.rows - 1]);
}

START_TEST(logs_that_differ_widen_the_interval_whatever_the_jobs) {
    put_cart();
    drive_cart("a.csv", "--set simulate.set.radius=0.1");
    drive_cart("b.csv", "--set simulate.set.radius=0.101 --seed 2");
    drive_cart("c.csv", "--set simulate.set.radius=0.102 --seed 3");
    Outcome one = succeed("sheave fit cart.yaml a.csv b.csv c.csv -j 1 -o -");
    Outcome three = succeed("sheave fit cart.yaml a.csv - c.csv -j 3 -o - < b.csv");
    ck_assert_str_eq(one.out, three.out);
    ck_assert_str_eq(one.err, three.err);
    ck_assert(covers(found(one, "radius"), 0.1005) && covers(found(one, "radius"), 0.1015));
}

START_TEST(the_fitted_file_keeps_comments_layout_and_units) {
    prepare();
    succeed("sheave fit cart.yaml log.csv -o fitted.yaml");
    double radius, sd;
    ck_assert_int_eq(
        sscanf(strstr(file_text("fitted.yaml"), "radius:"), "radius: {value: %lf mm, sd: %lf mm", &radius, &sd), 2);
    ck_assert_double_eq_tol(radius, 1000 * CART_RADIUS, 3 * sd);
    ck_assert_double_lt(sd, 0.3);
    assert_contains(file_text("fitted.yaml"), ", fixed: true, prior: {value: 100 mm, sd: 3 mm}}   # from the drawing");
    const char *without_additions = "sed -e 's/, fixed.*}}/}/' -e '/^    fixed/d; /^    prior/d; /^tolerances/d'";
    ck_assert_str_eq(succeed("%s fitted.yaml | tr -d 0-9.-", without_additions).out,
                     succeed("tr -d 0-9.- < cart.yaml").out);
}

START_TEST(what_is_inherited_is_overridden_from_any_folder) {
    prepare();
    put_file("child.yaml", "sheave: 1\r\nextends: cart.yaml # the base\r\n");
    const char *base = file_text("cart.yaml");
    Outcome first = succeed("mkdir out && sheave fit child.yaml log.csv -o out/fitted.yaml");
    assert_contains(file_text("out/fitted.yaml"), "extends: ../cart.yaml # the base\r\n");
    ck_assert_str_eq(file_text("cart.yaml"), base);
    succeed("sheave run out/fitted.yaml log.csv -o result.csv");
    Sheet result = read_sheet("result.csv");
    ck_assert_double_eq_tol(sheet_column(&result, "radius.value")[0], found(first, "radius").value, 1e-5);
}

static void assert_within_twice(Outcome outcome, const char *name, double truth) {
    ck_assert_msg(fabs(log(found(outcome, name).value / truth)) < log(2), "%s is not near %g: %s", name, truth,
                  outcome.err);
}

// The process noise and the sensors' start 100 times off, in each of the four ways.
START_TEST(noise_comes_within_twice_from_a_hundred_times_off) {
    double process = _i & 1 ? 100 : 0.01, sensors = _i & 2 ? 100 : 0.01;
    const char *model = "datasets/four-bar/model.yaml";
    succeed("sheave simulate %s --duration 10 --seed 3 --set simulate.disturbances=true "
            "--set bodies.crank.unknown.white=0.5 --set sensors.encoder.sd=0.02 --set sensors.gyro.sd=0.001 -o log.csv",
            model);
    Outcome outcome = succeed("sheave fit %s log.csv --noise --set bodies.crank.unknown.white=%g "
                              "--set sensors.encoder.sd=%g --set sensors.gyro.sd=%g",
                              model, 0.5 * process, 0.02 * sensors, 0.001 * sensors);
    assert_within_twice(outcome, "bodies.crank.unknown.white", 0.5);
    assert_within_twice(outcome, "sensors.encoder.sd", 0.02);
    assert_within_twice(outcome, "sensors.gyro.sd", 0.001);
}

START_TEST(noise_is_tuned_from_coarse_counts_and_written_once_for_all_copies) {
    succeed("sheave simulate " AXLE " --duration 10 --set simulate.disturbances=true --set simulate.set=off "
            "--set 'elements.*.unknown={white: 0.05}' -o log.csv");
    succeed("sed 's/unknown: {.*}/unknown: {white: %g}/' " AXLE " > axle.yaml", _i ? 5 : 0.0005);
    Outcome outcome = succeed("sheave fit axle.yaml log.csv --noise -o tuned.yaml");
    assert_within_twice(outcome, "elements.*.unknown.white", 0.05);
    ck_assert_str_eq(succeed("tr -d 0-9. < tuned.yaml").out, succeed("tr -d 0-9. < axle.yaml").out);
    assert_contains(file_text("tuned.yaml"), "unknown: {white: 0.0");
}

START_TEST(the_report_holds_the_result) {
    prepare();
    succeed("sheave fit cart.yaml log.csv --report fit.html");
    assert_contains(file_text("fit.html"), "2 of 2 parameters determined from 301 rows in 1 log.");
}

static const struct {
    const char *arguments, *message;
    int status;
} refusals[] = {
    {"cart.yaml log.csv -o cart.yaml", "would replace the input", 1},
    {"cart.yaml log.csv -o other.csv", "give a name that ends in .yaml", 2},
    {"cart.yaml log.csv --set parameters.radius=0.1 --set parameters.track=0.5", "no parameter has an sd", 1},
    {"cart.yaml log.csv broken.csv -o fitted.yaml", "broken.csv:3", 1},
    {"cart.yaml empty.csv -o fitted.yaml", "no sensor has a reading", 1},
};

START_TEST(bad_input_is_refused_and_writes_nothing) {
    prepare();
    put_file("broken.csv", "t,x,y,enc_left,enc_right\n0,0,0,0,0\n1,what,0,0,0\n");
    put_file("empty.csv", "t,x,y,enc_left,enc_right\n0,,,,\n1,,,,\n");
    const char *model = file_text("cart.yaml");
    Outcome outcome = shell("sheave fit %s", refusals[_i].arguments);
    assert_status(outcome, refusals[_i].status);
    assert_contains(outcome.err, refusals[_i].message);
    ck_assert(!file_exists("fitted.yaml"));
    ck_assert_str_eq(file_text("cart.yaml"), model);
}

// The true cart speeds up by itself, which only a negative friction would explain.
START_TEST(a_friction_is_not_fitted_negative) {
    put_file("model.yaml", "sheave: 1\n"
                           "parameters: {drag: {value: 0.1, sd: 0.5}}\n"
                           "bodies: {cart: {joint: slide, mass: 1, friction: drag, start: {rate: 1}}}\n"
                           "sensors: {ruler: {type: gaussian, of: cart.x, sd: 0.001}}\n"
                           "simulate: {set: {drag: 0, bodies.cart.force: 0.3 * cart.rate}}\n");
    succeed("sheave simulate model.yaml --duration 5 -o log.csv");
    assert_contains(succeed("sheave fit model.yaml log.csv -o fitted.yaml").err, "A bound holds drag.");
    succeed("sheave run fitted.yaml log.csv");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, a_friction_is_not_fitted_negative);
    tcase_add_test(tests, a_radius_error_of_one_percent_is_found_within_its_interval);
    tcase_add_test(tests, without_fixes_the_geometry_is_undetermined_and_stays_as_stated);
    tcase_add_test(tests, two_factors_of_one_radius_cannot_be_told_apart);
    tcase_add_test(tests, jitter_in_the_counts_does_not_bias_the_geometry);
    tcase_add_test(tests, a_bound_holds_and_a_fixed_parameter_is_calibrated_yet_stays_fixed);
    tcase_add_test(tests, logs_that_differ_widen_the_interval_whatever_the_jobs);
    tcase_add_test(tests, the_fitted_file_keeps_comments_layout_and_units);
    tcase_add_test(tests, what_is_inherited_is_overridden_from_any_folder);
    tcase_add_loop_test(tests, noise_comes_within_twice_from_a_hundred_times_off, 0, 4);
    tcase_add_loop_test(tests, noise_is_tuned_from_coarse_counts_and_written_once_for_all_copies, 0, 2);
    tcase_add_test(tests, the_report_holds_the_result);
    tcase_add_loop_test(tests, bad_input_is_refused_and_writes_nothing, 0, COUNT(refusals));
}
