// Starts that the file leaves out, parameters' bounds, rounding, and the status of a failed step.
#include "support/rig.h"

#include <sheave/smoother.h>

static const char *const FILTERS[] = {"filter.method=ekf", "filter.method=sqrt", "filter.method=ukf"};

// It stands still, so that the answer is the plain mean of the fixes.
static const char PARKED[] = "bodies: {car: {joint: slide, start: {rate: {value: 0, sd: 0}}}}\n"
                             "unknown: {white: 0}\n"
                             "sensors: {fix: {type: gaussian, of: car.position, sd: 10}}";

START_TEST(two_fixes_give_their_mean_whenever_and_however_they_come) {
    static const double PLACES[] = {0, 500, 7e6};
    for (int variant = 0; variant < 12; variant++) {
        double place = PLACES[variant % 3], scale = variant / 3 % 2 ? -3 : 1;
        Rig *rig = rig_observer(PARKED, SETTINGS(FILTERS[_i], text_of("sensors.fix.of=%g * car.position + 40", scale),
                                                 text_of("sensors.fix.sd=%g", 10 * fabs(scale))));
        for (int row = 0; variant >= 6 && row < 5; row++) {
            rig_step(rig, row - 5);
            ck_assert_double_gt(rig_sd(rig, "car.position"), 1000);
        }
        for (int row = 0; row < 2; row++) {
            rig_feed(rig, "fix", scale * (place + 20 * row) + 40);
            rig_step(rig, row);
        }
        assert_value(rig, "car.position", place + 10, 0.01);
        assert_near(rig_sd(rig, "car.position"), 10 / sqrt(2), 0.01);
    }
}

START_TEST(first_readings_of_two_sensors_are_weighed_by_their_sds) {
    Rig *rig = rig_observer(PARKED, SETTINGS("sensors.other={type: gaussian, of: car.position, sd: 20}"));
    rig_feed(rig, "fix", 500);
    if (_i)
        rig_step(rig, 0);
    rig_feed(rig, "other", 550);
    rig_step(rig, 1);
    assert_value(rig, "car.position", 510, 0.01);
    assert_near(rig_sd(rig, "car.position"), sqrt(80), 0.01);
}

START_TEST(a_stated_start_keeps_its_say) {
    Rig *rig = rig_observer(PARKED, SETTINGS("bodies.car.start.position={value: 500, sd: 10}"));
    rig_feed(rig, "fix", 520);
    rig_step(rig, 0);
    assert_value(rig, "car.position", 510, 1e-9);
}

START_TEST(sensors_that_each_see_a_mixture_place_the_start_between_them) {
    Rig *rig = rig_observer("bodies: {p: {joint: point, start: {velocity: {value: [0, 0, 0], sd: 0}}}}\n"
                            "unknown: {white: 0}\n"
                            "sensors:\n"
                            "  sum: {type: gaussian, of: p.x + p.y, sd: 6}\n"
                            "  difference: {type: gaussian, of: p.x - p.y, sd: 8}",
                            NULL);
    rig_feed(rig, "sum", 9000);
    rig_step(rig, 0);
    rig_feed(rig, "difference", 1000);
    rig_step(rig, 1);
    assert_value(rig, "p.x", 5000, 0.01);
    assert_value(rig, "p.y", 4000, 0.01);
    assert_near(rig_sd(rig, "p.y"), 5, 0.01);
}

START_TEST(a_first_reading_of_a_rate_places_it) {
    Rig *rig =
        rig_observer("bodies: {car: {joint: slide}}\nsensors: {speed: {type: gaussian, of: car.rate, sd: 2}}", NULL);
    rig_feed(rig, "speed", 30);
    rig_step(rig, 0);
    assert_value(rig, "car.rate", 30, 1e-6);
    assert_near(rig_sd(rig, "car.rate"), 2, 1e-3);
}

START_TEST(ranges_that_come_one_at_a_time_place_a_far_start) {
    static const double ANCHORS[][2] = {{100, 20}, {180, 30}, {150, 90}};
    Rig *rig = rig_observer("bodies: {tag: {joint: planar}}\n"
                            "unknown: {white: 0.01}\n"
                            "sensors:\n"
                            "  r0: {type: range, from: [100, 20], to: tag, sd: 0.05}\n"
                            "  r1: {type: range, from: [180, 30], to: tag, sd: 0.05}\n"
                            "  r2: {type: range, from: [150, 90], to: tag, sd: 0.05}",
                            SETTINGS(FILTERS[_i]));
    for (int row = 0; row < 9; row++) {
        rig_feed(rig, text_of("r%d", row % 3), hypot(140 - ANCHORS[row % 3][0], 55 - ANCHORS[row % 3][1]));
        rig_step(rig, 0.1 * row);
    }
    assert_value(rig, "tag.x", 140, 0.02);
    assert_value(rig, "tag.y", 55, 0.02);
    ck_assert_double_lt(rig_sd(rig, "tag.y"), 0.1);
}

START_TEST(a_late_first_count_places_a_hanging_load) {
    Rig *rig = rig_observer("bodies: {load: {joint: slide, axis: -z, mass: 1, start: {position: 1, rate: 0}}}\n"
                            "elements:\n"
                            "  winch: {type: winch, radius: 0.1, length: 20, inertia: 1, torque: 0.981}\n"
                            "  line: {type: line, from: [0, 0, 0], to: load, length: winch.length}\n"
                            "sensors: {encoder: {type: encoder, of: winch.angle, step: 0.01}}",
                            NULL);
    rig_step(rig, 0);
    rig_feed(rig, "encoder", 5000);
    rig_step(rig, 0.1);
    assert_value(rig, "load.position", 20 - 0.1 * 50.005, 1e-4);
}

START_TEST(the_smoother_takes_a_late_fix_back_to_the_first_row) {
    Rig *rig = rig_observer(PARKED, NULL);
    sheave_smoother *smoother;
    ck_assert_int_eq(sheave_smoother_create(rig->observer, NULL, &smoother, NULL), SHEAVE_OK);
    for (int row = 0; row < 4; row++) {
        rig_feed(rig, "fix", row < 2 ? NAN : 460 + 20 * row);
        ck_assert_int_eq(sheave_smoother_step(smoother, row * 1000000000LL, NULL), SHEAVE_OK);
    }
    double values[2], sds[2];
    ck_assert_int_eq(sheave_smoother_finish(smoother, NULL, NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_smoother_read(smoother, 0, NULL, values, sds, NULL, NULL), SHEAVE_OK);
    assert_near(values[0], 510, 0.01);
    assert_near(sds[0], 10 / sqrt(2), 0.01);
    sheave_smoother_free(smoother);
}

static const char TWO_PARAMETERS[] = "parameters: {a: {value: 1, sd: 1, min: 0.5}, b: {value: 1, sd: 1, max: 3}}\n"
                                     "bodies: {cart: {joint: slide}}\n"
                                     "sensors: {sum: {type: gaussian, of: a + b, sd: 1e-3}}";

// The reading fixes the sum, so the likeliest point within the bounds has the other parameter take up the rest.
START_TEST(a_parameter_stops_at_its_bound_and_takes_its_partner_along) {
    static const double CASES[][3] = {{-2, 0.5, -2.5}, {10, 7, 3}, {3, 1.5, 1.5}};
    for (int k = 0; k < COUNT(CASES); k++) {
        Rig *rig = rig_observer(TWO_PARAMETERS, SETTINGS(FILTERS[_i]));
        rig_feed(rig, "sum", CASES[k][0]);
        rig_step(rig, 0);
        assert_value(rig, "a.value", CASES[k][1], 1e-4);
        assert_value(rig, "b.value", CASES[k][2], 1e-4);
        ck_assert(rig_value(rig, "a.value") >= 0.5 && rig_value(rig, "b.value") <= 3);
        ck_assert_int_eq(health_of(rig).bounded_steps, k < 2);
    }
}

START_TEST(a_mass_stays_positive_in_the_filter_and_the_smoother_and_comes_back) {
    Rig *rig =
        rig_observer("parameters: {gross: {value: 50, sd: 20, walk: 60}}\n"
                     "bodies: {sack: {joint: slide, axis: -z, mass: gross - 8, start: {position: 1, sd: 1e-3}}}\n"
                     "elements: {hook: {type: rod, from: [0, 0, 0], to: sack, length: 1}}\n"
                     "sensors: {cell: {type: load_cell, of: hook, sd: 2}}",
                     SETTINGS(formulation(_i)));
    static const double READINGS[] = {412, 100, -30, -25, 0, 200, 294.3, 294.3};
    sheave_smoother *smoother;
    ck_assert_int_eq(sheave_smoother_create(rig->observer, NULL, &smoother, NULL), SHEAVE_OK);
    for (int row = 0; row < COUNT(READINGS); row++) {
        rig_feed(rig, "cell", READINGS[row]);
        ck_assert_int_eq(sheave_smoother_step(smoother, row * 100000000LL, NULL), SHEAVE_OK);
        ck_assert_double_gt(rig_value(rig, "gross.value"), 8);
    }
    assert_value(rig, "gross.value", 38, 0.01);
    ck_assert_int_eq(sheave_smoother_finish(smoother, NULL, NULL), SHEAVE_OK);
    for (int row = 0; row < COUNT(READINGS); row++) {
        double values[16];
        ck_assert_int_eq(sheave_smoother_read(smoother, row, NULL, values, NULL, NULL, NULL), SHEAVE_OK);
        ck_assert_double_gt(values[rig_index(rig, SHEAVE_COLUMNS, "gross.value")], 8);
    }
    sheave_smoother_free(smoother);
}

START_TEST(a_length_and_a_radius_stay_positive) {
    Rig *rig = rig_observer("parameters: {reach: {value: 1, sd: 2}, diameter: {value: 0.2, sd: 0.5}}\n"
                            "bodies: {bob: {joint: slide, start: {position: 1}}, cart: {joint: planar}}\n"
                            "elements:\n"
                            "  arm: {type: rod, from: [0, 0, 0], to: bob, length: reach}\n"
                            "  tyre: {type: wheel, body: cart, radius: diameter / 2}\n"
                            "sensors: {tape: {type: gaussian, of: reach + diameter, sd: 0.01}}",
                            NULL);
    rig_feed(rig, "tape", -0.1);
    rig_step(rig, 0);
    ck_assert_double_gt(rig_value(rig, "reach.value"), 0);
    ck_assert_double_gt(rig_value(rig, "diameter.value"), 0);
}

START_TEST(rounding_is_counted_and_leaves_the_covariance_on_the_wide_side) {
    Rig *rig = rig_observer("bodies: {stage: {joint: slide, start: {position: 0, rate: 0, sd: 3e3}}}\n"
                            "unknown: {white: 1e-7}\n"
                            "sensors: {laser: {type: gaussian, of: stage.position, sd: 1e-8}}",
                            SETTINGS(FILTERS[_i]));
    for (int row = 0; row < 100; row++) {
        rig_feed(rig, "laser", 2 + 0.7 * 0.01 * row + (row % 2 ? 1e-8 : -1e-8));
        rig_step(rig, 0.01 * row);
        ck_assert_double_ge(rig_sd(rig, "stage.position"), 1e-9);
        assert_value(rig, "stage.rate", 0.7, 4 * rig_sd(rig, "stage.rate"));
    }
    assert_value(rig, "stage.rate", 0.7, 1e-6);
    ck_assert_int_eq(health_of(rig).rounded_updates > 0, _i != 1);
}

// The model is sound at the start, and the log then takes its mass, or its reach, away.
START_TEST(whatever_goes_wrong_after_the_start_is_a_failed_estimate) {
    Rig *rig = rig_observer("parameters: {m: 1}\n"
                            "bodies: {cart: {joint: slide, mass: m}}\n"
                            "solver: {formulation: uk}",
                            NULL);
    rig_step(rig, 0);
    ck_assert_int_eq(sheave_observer_set_parameter(rig->observer, 0, 0, NULL), SHEAVE_OK);
    ck_assert_int_eq(rig_try_step(rig, 0.01), SHEAVE_ESTIMATE_FAILED);

    rig = rig_observer("bodies: {knot: {joint: point, start: {position: [1, 0, -1]}}}\n"
                       "elements:\n"
                       "  a: {type: rod, from: [0, 0, 0], to: knot, length: 2}\n"
                       "  b: {type: rod, from: [log.span, 0, 0], to: knot, length: 2}",
                       NULL);
    rig_feed(rig, "span", 2);
    rig_step(rig, 0);
    rig_feed(rig, "span", 9);
    ck_assert_int_eq(rig_try_step(rig, 1000), SHEAVE_ESTIMATE_FAILED);
}

START_TEST(a_restart_survives_the_reading_that_ruined_the_estimate) {
    Rig *rig = rig_observer(PARKED, SETTINGS("bodies.car.start={position: 3, rate: 0, sd: 1}"));
    sheave_observer_free(rig->observer);
    sheave_observer_options options = {sizeof options, .restart_on_failure = true};
    ck_assert_int_eq(sheave_observer_create(rig->model, &options, &rig->observer, NULL), SHEAVE_OK);
    static const double READINGS[] = {3, 1e30, 3};
    for (int row = 0; row < COUNT(READINGS); row++) {
        rig_feed(rig, "fix", READINGS[row]);
        rig_step(rig, 0.01 * row);
        ck_assert_uint_eq(health_of(rig).events, row == 1 ? SHEAVE_EVENT_FAILURE : 0);
    }
    assert_value(rig, "car.position", 3, 1e-6);
}

// Its sample points lie where the root is undefined.
START_TEST(the_unscented_filter_counts_the_steps_that_it_linearises) {
    Rig *rig = rig_observer("bodies: {float: {joint: slide, start: {position: 0.01, rate: 0, sd: 1}}}\n"
                            "sensors: {flow: {type: gaussian, of: float.position ^ 1.5, sd: 1e-5}}",
                            SETTINGS("filter.method=ukf", "unknown.white=1e-3", "bodies.float.start.rate={sd: 1e-3}"));
    for (int row = 0; row < 10; row++) {
        rig_feed(rig, "flow", 0.001);
        rig_step(rig, 0.01 * row);
    }
    assert_value(rig, "float.position", 0.01, 1e-4);
    ck_assert_int_eq(health_of(rig).ukf_fallbacks, 1);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, two_fixes_give_their_mean_whenever_and_however_they_come, 0, COUNT(FILTERS));
    tcase_add_loop_test(tests, first_readings_of_two_sensors_are_weighed_by_their_sds, 0, 2);
    tcase_add_test(tests, a_stated_start_keeps_its_say);
    tcase_add_test(tests, sensors_that_each_see_a_mixture_place_the_start_between_them);
    tcase_add_test(tests, a_first_reading_of_a_rate_places_it);
    tcase_add_loop_test(tests, ranges_that_come_one_at_a_time_place_a_far_start, 0, COUNT(FILTERS));
    tcase_add_test(tests, a_late_first_count_places_a_hanging_load);
    tcase_add_test(tests, the_smoother_takes_a_late_fix_back_to_the_first_row);
    tcase_add_loop_test(tests, a_parameter_stops_at_its_bound_and_takes_its_partner_along, 0, COUNT(FILTERS));
    tcase_add_loop_test(tests, a_mass_stays_positive_in_the_filter_and_the_smoother_and_comes_back, 0, FORMULATIONS);
    tcase_add_test(tests, a_length_and_a_radius_stay_positive);
    tcase_add_loop_test(tests, rounding_is_counted_and_leaves_the_covariance_on_the_wide_side, 0, COUNT(FILTERS));
    tcase_add_test(tests, whatever_goes_wrong_after_the_start_is_a_failed_estimate);
    tcase_add_test(tests, a_restart_survives_the_reading_that_ruined_the_estimate);
    tcase_add_test(tests, the_unscented_filter_counts_the_steps_that_it_linearises);
}
