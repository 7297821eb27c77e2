// What the headers promise of each call: refusals, failures that change nothing, restarts, and inputs.
#include "support/allocations.h"
#include "support/rail.h"
#include "support/snapshots.h"

#include <sheave/smoother.h>

#include <stdlib.h>

static const char *const FILTERS[] = {"filter.method=ekf", "filter.method=sqrt", "filter.method=ukf"};

// A bob on a line, pushed by a logged force.
static const char BOB[] =
    "parameters:\n"
    "  mass: {value: 2, min: 0.1}\n"
    "  drag: {value: 0.1, sd: 0.05}\n"
    "  weight: 9.81 * mass\n"
    "bodies: {bob: {joint: point, mass: mass, start: {position: [0, 0, -1], velocity: [0, 0, 0], sd: 0.01}}}\n"
    "elements:\n"
    "  rope: {type: line, from: [0, 0, log.height], to: bob, length: 1}\n"
    "  push: {type: force, at: bob, force: [log.side, 0, log.up], unknown: {white: 0.1}}\n"
    "  air: {type: drag, at: bob, linear: drag}\n"
    "sensors:\n"
    "  enc: {type: encoder, of: bob.x, step: 1 mm, increments: true}\n"
    "  sway: {type: gaussian, of: bob.y, sd: 0.01}\n"
    "filter: {max_gap: 2}\n";

static Rig *hanging_bob(const char *const *settings) {
    Rig *rig = rig_observer(BOB, settings);
    for (int row = 0; row <= 10; row++) {
        rig_feed(rig, "height", 0);
        rig_feed(rig, "sway", 0);
        cart_count(rig, row, 0);
    }
    return rig;
}

static void restart_on_failure(Rig *rig) {
    Snapshot snapshot = snapshot_of(rig);
    sheave_observer_free(rig->observer);
    sheave_observer_options options = {.size = sizeof options, .restart_on_failure = true};
    ck_assert(!sheave_observer_create(rig->model, &options, &rig->observer, NULL));
    ck_assert(!snapshot_restore(rig, snapshot));
}

#define assert_refused(call, expected, part)                                                                           \
    do {                                                                                                               \
        error = (sheave_error){0};                                                                                     \
        ck_assert_int_eq((call), (expected));                                                                          \
        ck_assert_int_eq(error.status, (expected));                                                                    \
        assert_contains(error.message, (part));                                                                        \
    } while (0)

static void refuse_indices(sheave_observer *observer, int index, const char *part) {
    sheave_error error;
    sheave_sensor_health sensor = {.size = sizeof sensor};
    sheave_input_health input = {.size = sizeof input};
    const sheave_status bad = SHEAVE_BAD_ARGUMENT;
    assert_refused(sheave_observer_feed_input(observer, index, 0, &error), bad, part);
    assert_refused(sheave_observer_feed_count(observer, index, 0, &error), bad, part);
    assert_refused(sheave_observer_feed_value(observer, index, 0, &error), bad, part);
    assert_refused(sheave_observer_quantity(observer, index, NULL, NULL, &error), bad, part);
    assert_refused(sheave_observer_covariance(observer, &index, 1, NULL, &error), bad, part);
    assert_refused(sheave_observer_sensor_health(observer, index, &sensor, &error), bad, part);
    assert_refused(sheave_observer_input_health(observer, index, &input, &error), bad, part);
    assert_refused(sheave_observer_set_parameter(observer, index, 1, &error), bad, part);
    assert_refused(sheave_observer_enable_sensor(observer, index, true, &error), bad, part);
    assert_refused(sheave_observer_zero_sensor(observer, index, &error), bad, part);
    assert_refused(sheave_observer_measurement(observer, index, NULL, NULL, &error), bad, part);
}

static void refuse_reads(sheave_observer *observer, const char *part) {
    sheave_error error;
    const sheave_status bad = SHEAVE_BAD_ARGUMENT;
    assert_refused(sheave_observer_read(observer, NULL, NULL, &error), bad, part);
    assert_refused(sheave_observer_quantity(observer, 0, NULL, NULL, &error), bad, part);
    assert_refused(sheave_observer_covariance(observer, &(int){0}, 1, NULL, &error), bad, part);
    assert_refused(sheave_observer_predict(observer, 0, NULL, NULL, &error), bad, part);
    assert_refused(sheave_observer_get_state(observer, NULL, NULL, &error), bad, part);
    assert_refused(sheave_observer_set_state(observer, NULL, NULL, &error), bad, part);
    assert_refused(sheave_observer_transition(observer, 0, NULL, NULL, NULL, &error), bad, part);
    assert_refused(sheave_observer_measurement(observer, 0, NULL, NULL, &error), bad, part);
}

START_TEST(null_handles_are_refused) {
    sheave_error error;
    sheave_health health = {.size = sizeof health};
    sheave_observer *observer;
    sheave_smoother *smoother;
    const sheave_status bad = SHEAVE_BAD_ARGUMENT;
    refuse_indices(NULL, 0, "NULL");
    refuse_reads(NULL, "NULL");
    assert_refused(sheave_observer_create(NULL, NULL, &observer, &error), bad, "NULL");
    assert_refused(sheave_observer_step(NULL, 0, &error), bad, "NULL");
    assert_refused(sheave_observer_health(NULL, &health, &error), bad, "NULL");
    assert_refused(sheave_observer_save(NULL, &health, sizeof health, &error), bad, "NULL");
    assert_refused(sheave_observer_restore(NULL, &health, sizeof health, &error), bad, "NULL");
    assert_refused(sheave_smoother_create(NULL, NULL, &smoother, &error), bad, "NULL");
    assert_refused(sheave_smoother_step(NULL, 0, &error), bad, "NULL");
    assert_refused(sheave_smoother_finish(NULL, NULL, &error), bad, "NULL");
    assert_refused(sheave_smoother_read(NULL, 0, NULL, NULL, NULL, NULL, &error), bad, "NULL");
    sheave_observer_reset(NULL);
    sheave_observer_discard(NULL);
    sheave_observer_free(NULL);
    sheave_smoother_free(NULL);
    ck_assert(!observer && !smoother && !sheave_observer_ready(NULL) && !sheave_observer_snapshot_size(NULL));
}

START_TEST(the_first_step_waits_for_what_places_the_mechanism) {
    Rig *rig = rig_observer(BOB, NULL);
    refuse_reads(rig->observer, "step the observer first");
    ck_assert(!sheave_observer_ready(rig->observer));
    ck_assert_int_eq(rig_try_step(rig, 0), SHEAVE_BAD_INPUT);
    assert_contains(rig->error.message, "height");
    rig_feed(rig, "height", NAN);
    ck_assert(!sheave_observer_ready(rig->observer));
    rig_feed(rig, "height", 0);
    ck_assert(sheave_observer_ready(rig->observer));
    rig_step(rig, -5);
    assert_near(rig_value(rig, "rope.tension"), 2 * 9.81, 0.01); // the forces count as 0
}

START_TEST(a_refused_call_changes_nothing) {
    Rig *rig = hanging_bob(SETTINGS("filter.hypotheses=1")); // so that its snapshot has no room to spare
    sheave_observer *observer = rig->observer;
    Snapshot before = snapshot_of(rig);
    sheave_error error;
    const sheave_status bad = SHEAVE_BAD_ARGUMENT, wrong = SHEAVE_BAD_INPUT;
    refuse_indices(observer, -1, "there is no");
    refuse_indices(observer, 1000, "there is no");
    assert_refused(sheave_observer_feed_value(observer, 0, 0, &error), bad, "sheave_observer_feed_count");
    assert_refused(sheave_observer_feed_count(observer, 1, 0, &error), bad, "sheave_observer_feed_value");
    assert_refused(sheave_observer_feed_value(observer, 1, INFINITY, &error), wrong, "sway is infinite");
    assert_refused(sheave_observer_feed_input(observer, 0, -INFINITY, &error), wrong, "infinite");
    assert_refused(sheave_observer_step(observer, 99999999, &error), wrong, "the time goes back");
    assert_refused(sheave_observer_predict(observer, 0, NULL, NULL, &error), bad, "before the last step");
    assert_refused(sheave_observer_transition(observer, INT64_MAX, NULL, NULL, NULL, &error), bad, "max_gap");
    assert_refused(sheave_observer_set_parameter(observer, 0, 0.05, &error), wrong, "min and max");
    assert_refused(sheave_observer_set_parameter(observer, 0, NAN, &error), wrong, "mass cannot be");
    assert_refused(sheave_observer_set_parameter(observer, 2, 1, &error), bad, "weight is computed");
    assert_refused(sheave_observer_set_state(observer, (double[7]){[6] = NAN}, NULL, &error), wrong, "drag");
    assert_refused(sheave_observer_set_state(observer, (double[7]){0}, (double[49]){-1}, &error), wrong, "bob.x");
    assert_refused(sheave_observer_covariance(observer, NULL, 1, NULL, &error), bad, "missing");
    assert_refused(sheave_observer_health(observer, &(sheave_health){0}, &error), bad, "size");
    assert_refused(sheave_observer_health(observer, NULL, &error), bad, "missing");
    assert_refused(sheave_observer_save(observer, before.bytes, before.size - 1, &error), bad, "no room");
    ck_assert(snapshot_matches(rig, before));
}

START_TEST(a_failed_step_changes_nothing_and_keeps_what_was_fed) {
    Rig *rig = hanging_bob(SETTINGS(FILTERS[_i])), *spared = hanging_bob(SETTINGS(FILTERS[_i]));
    Snapshot before = snapshot_of(rig);
    double tension = rig_value(rig, "rope.tension");
    rig_feed(rig, "height", 0.001);
    rig_feed(rig, "enc", 2);
    rig_feed(rig, "sway", 1e100);
    ck_assert_int_eq(rig_try_step(rig, 0.15), SHEAVE_ESTIMATE_FAILED);
    assert_contains(rig->error.message, "at t = 0.15 s");
    ck_assert(snapshot_matches(rig, before));
    assert_near(rig_value(rig, "rope.tension"), tension, 0);

    rig_feed(spared, "height", 0.001);
    rig_feed(spared, "enc", 2);
    Rig *both[] = {rig, spared};
    for (int i = 0; i < 2; i++) {
        rig_feed(both[i], "sway", 0);
        rig_step(both[i], 0.12);
    }
    rig_feed(rig, "enc", 50);
    sheave_observer_discard(rig->observer);
    for (int i = 0; i < 2; i++)
        rig_step(both[i], 0.13);
    ck_assert(snapshot_matches(rig, snapshot_of(spared)));
}

static void assert_no_nan(Rig *rig) {
    double numbers[2][32] = {0};
    ck_assert_int_le(sheave_model_count(rig->model, SHEAVE_COLUMNS), 32);
    sheave_status status = sheave_observer_read(rig->observer, numbers[0], numbers[1], NULL);
    ck_assert(status == SHEAVE_OK || status == SHEAVE_ESTIMATE_FAILED);
    for (int i = 0; i < 64; i++)
        if (!isfinite(numbers[i / 32][i % 32]))
            ck_abort_msg("number %d is not finite", i);
    sheave_health health = health_of(rig);
    ck_assert(isfinite(health.consistency + health.constraint_error + health.log_likelihood));
}

START_TEST(wild_values_end_in_a_message_and_never_in_nan) {
    static const char *const NAMES[] = {"side", "up", "height", "sway"};
    int failures = 0;
    for (int exponent = 1; exponent < 308; exponent += exponent < 20 ? 2 : 47) {
        Rig *rig = hanging_bob(SETTINGS(FILTERS[_i / COUNT(NAMES)]));
        rig_feed(rig, NAMES[_i % COUNT(NAMES)], pow(10, exponent));
        sheave_status status = SHEAVE_OK;
        for (int row = 11; row < 20 && status == SHEAVE_OK; row++) {
            status = rig_try_step(rig, 0.01 * row);
            assert_no_nan(rig);
        }
        if (status != SHEAVE_OK) {
            ck_assert_int_eq(status, SHEAVE_ESTIMATE_FAILED);
            assert_contains(rig->error.message, "at t = ");
            failures++;
        }
    }
    ck_assert_int_gt(failures, 0);
}

START_TEST(a_monitor_can_restart_after_a_failure) {
    Rig *rig = hanging_bob(SETTINGS(FILTERS[_i]));
    rig_feed(rig, "side", 1e200);
    rig_step(rig, 0.11);
    rig_feed(rig, "side", 0);
    ck_assert_int_eq(rig_try_step(rig, 0.12), SHEAVE_ESTIMATE_FAILED);

    restart_on_failure(rig);
    rig_feed(rig, "side", 0);
    ck_assert_int_eq(rig_try_step(rig, 0), SHEAVE_BAD_INPUT); // a wrong call is no failure of the estimate
    for (int row = 12; row < 100; row++) {
        rig_feed(rig, "sway", 0);
        rig_feed(rig, "height", 0);
        cart_count(rig, row, 0);
        ck_assert_int_eq(health_of(rig).events & SHEAVE_EVENT_FAILURE, row == 12 ? SHEAVE_EVENT_FAILURE : 0);
    }
    ck_assert_int_eq(health_of(rig).restarts, 1);
    assert_near(rig_value(rig, "bob.z"), -1, 1e-3);
}

START_TEST(a_gap_is_crossed_or_restarted_from) {
    static const double GAPS[] = {99, 101, 9e9}; // the last is nearly all that 64 bits hold
    Rig *rig = cart_observer("zero: unknown,", SETTINGS("bodies.cart.start.position.sd=0.05"));
    for (int row = 0; row < 100; row++)
        cart_count(rig, row, 1000 + row);
    for (int row = 0; row < 100; row++) {
        rig_feed(rig, "enc", 1500 - row);
        rig_step(rig, 1 + GAPS[_i] + 0.01 * row);
        ck_assert_int_eq(health_of(rig).events, _i && !row ? SHEAVE_EVENT_GAP : 0);
    }
    assert_near(rig_value(rig, "cart.position"), 4.01, CART_STEP);
    assert_near(rig_value(rig, "cart.rate"), -1, 0.05);
    assert_near(rig_sd(rig, "cart.position"), 0.05, 0.005); // the zero is known no better than before
}

START_TEST(a_gap_keeps_what_was_learnt_of_a_parameter) {
    Rig *rig =
        cart_observer("", SETTINGS("parameters={scale: {value: 1, sd: 0.1}, bias: {value: 0, sd: 0.1, walk: 0.01}}",
                                   "sensors.tape={type: gaussian, of: scale * cart.position + bias, sd: 0.001}"));
    for (int row = 0; row < 200; row++) {
        rig_feed(rig, "tape", 1.1 * (row + 0.5) * CART_STEP + 0.05);
        cart_count(rig, row, row);
    }
    double scale = rig_value(rig, "scale.value"), sd = rig_sd(rig, "scale.value");
    double bias = rig_value(rig, "bias.value"), bias_sd = rig_sd(rig, "bias.value");
    assert_near(scale, 1.1, 0.01);
    cart_count(rig, 199 + 40000, 0);
    ck_assert_int_eq(health_of(rig).restarts, 1);
    assert_near(rig_value(rig, "scale.value"), scale, 1e-12);
    assert_near(rig_sd(rig, "scale.value"), sd, 1e-12);
    assert_near(rig_value(rig, "bias.value"), bias, 1e-12);
    assert_near(rig_sd(rig, "bias.value"), sqrt(bias_sd * bias_sd + 0.01 * 0.01 * 400), 1e-12);
}

START_TEST(a_set_parameter_acts_at_once_and_outlives_a_reset) {
    Rig *rig = hanging_bob(SETTINGS(FILTERS[_i]));
    double sd = rig_sd(rig, "drag.value");
    assert_near(rig_value(rig, "rope.tension"), 2 * 9.81, 0.01);
    ck_assert(!sheave_observer_set_parameter(rig->observer, 0, 3, NULL));
    ck_assert(!sheave_observer_set_parameter(rig->observer, 1, 0.2, NULL));
    assert_near(rig_value(rig, "rope.tension"), 3 * 9.81, 0.02);
    assert_near(rig_value(rig, "weight.value"), 3 * 9.81, 1e-12);
    assert_near(rig_value(rig, "drag.value"), 0.2, 0);
    assert_near(rig_sd(rig, "drag.value"), sd, 0);

    ck_assert(!sheave_observer_enable_sensor(rig->observer, 1, false, NULL));
    sheave_observer_reset(rig->observer);
    ck_assert_int_eq(health_of(rig).steps, 0);
    Rig *loaded = rig_observer(BOB, SETTINGS(FILTERS[_i], "parameters.mass.value=3", "parameters.drag.value=0.2"));
    rig_feed(rig, "sway", 0.5);
    Rig *both[] = {rig, loaded};
    for (int k = 0; k < 40; k++) {
        rig_feed(both[k % 2], "height", 0);
        rig_feed(both[k % 2], "side", 5);
        rig_step(both[k % 2], 0.01 * (k >> 1));
    }
    assert_near(rig_value(rig, "bob.x"), rig_value(loaded, "bob.x"), 1e-9);
    assert_near(rig_value(rig, "bob.y"), 0, 1e-9);
}

START_TEST(a_force_is_held_from_its_row_to_the_next) {
    Rig *rig = cart_observer("", SETTINGS("bodies.cart.force=log.push"));
    const double pushes[] = {2, NAN, -1, 100}, rates[] = {0, 2, 4, 3};
    for (int row = 0; row < COUNT(pushes); row++) {
        rig_feed(rig, "push", pushes[row]);
        rig_step(rig, row);
        assert_near(rig_value(rig, "cart.rate"), rates[row], 1e-12);
    }
}

// Between its readings, at 10 Hz, the top of the line follows their quadratic: here its true path.
START_TEST(a_place_that_is_logged_slowly_moves_smoothly) {
    Rig *rig = rig_observer(BOB, SETTINGS(FILTERS[_i]));
    for (int row = 0; row < 100; row++) {
        double t = 0.01 * row;
        if (row % 10 == 0)
            rig_feed(rig, "height", 0.4 * t * t);
        rig_feed(rig, "sway", 0);
        cart_count(rig, row, 0);
        if (row > 20) {
            assert_near(rig_value(rig, "bob.z"), 0.4 * t * t - 1, 1e-4);
            assert_near(rig_value(rig, "bob.vz"), 0.8 * t, 1e-3);
            assert_near(rig_value(rig, "rope.tension"), 2 * (9.81 + 0.8) + 0.1 * 0.8 * t, 0.02);
        }
    }
    rig_step(rig, 2.9); // a curve is not followed for ever
    assert_near(rig_value(rig, "bob.z"), 0.4 * 1.1 * 1.1 - 1, 1e-3);
}

START_TEST(a_line_that_slackens_and_snaps_between_two_rows_is_reported) {
    Rig *rig = hanging_bob(SETTINGS("elements.push.force=[log.side, 0, log.up * (t < 0.3)]"));
    rig_feed(rig, "up", 30);
    rig_step(rig, 0.11);
    rig_step(rig, _i ? 1 : 0.2);
    unsigned lines = SHEAVE_EVENT_SLACK | SHEAVE_EVENT_TAUT;
    ck_assert_int_eq(health_of(rig).events & lines, _i ? lines : SHEAVE_EVENT_SLACK);
    ck_assert_int_eq(health_of(rig).slack_lines, !_i);
}

START_TEST(a_measurement_comes_with_its_derivatives) {
    Rig *rig = hanging_bob(SETTINGS("sensors.cell={type: load_cell, of: rope, sd: 1}"));
    double state[7] = {0.6, 0, -0.8, 0.8, 0.5, 0.6, 0.1}, value, gradient[7];
    ck_assert(!sheave_observer_set_state(rig->observer, state, NULL, NULL));
    ck_assert(!sheave_observer_measurement(rig->observer, 2, &value, gradient, NULL));
    assert_near(value, 2 * (9.81 * 0.8 + 1.25), 0.01);
    for (int i = 0; i < 7; i++) {
        double ends[2];
        for (int side = 0; side < 2; side++) {
            double moved[7];
            memcpy(moved, state, sizeof moved);
            moved[i] += side ? 1e-6 : -1e-6;
            ck_assert(!sheave_observer_set_state(rig->observer, moved, NULL, NULL));
            ck_assert(!sheave_observer_measurement(rig->observer, 2, &ends[side], NULL, NULL));
        }
        assert_near(gradient[i], (ends[1] - ends[0]) / 2e-6, 1e-6);
    }
}

START_TEST(creation_survives_every_failed_allocation) {
    Rig *rig = hanging_bob(NULL);
    long index = 0;
    for (bool failed = true; failed; index++) {
        sheave_observer *observer;
        sheave_smoother *smoother = NULL;
        allocations_fail_at(index, false);
        sheave_status status = sheave_observer_create(rig->model, NULL, &observer, NULL);
        if (status == SHEAVE_OK)
            status = sheave_smoother_create(observer, NULL, &smoother, NULL);
        failed = allocations_recover();
        ck_assert_int_eq(status, failed ? SHEAVE_NO_MEMORY : SHEAVE_OK);
        sheave_smoother_free(smoother);
        sheave_observer_free(observer);
    }
    ck_assert_int_gt(index, 2);
}

START_TEST(the_smoother_says_what_it_cannot_do) {
    sheave_error error;
    sheave_smoother *smoother;
    const sheave_status bad = SHEAVE_BAD_ARGUMENT;
    Rig *sampling = cart_observer("", SETTINGS("filter.method=ukf")), *rig = cart_observer("", NULL);
    assert_refused(sheave_smoother_create(sampling->observer, NULL, &smoother, &error), bad, "use ekf or sqrt");
    ck_assert(!sheave_smoother_create(rig->observer, NULL, &smoother, NULL));
    int64_t rows = -1;
    ck_assert(!sheave_smoother_finish(smoother, &rows, NULL) && rows == 0);
    ck_assert(!sheave_smoother_step(smoother, 0, NULL));
    assert_refused(sheave_smoother_read(smoother, 0, NULL, NULL, NULL, NULL, &error), bad, "no such row");

    Snapshot before = snapshot_of(rig);
    setenv("TMPDIR", "tests/no-such-folder", 1);
    assert_refused(sheave_smoother_finish(smoother, &rows, &error), SHEAVE_IO_FAILED, "tests/no-such-folder: ");
    ck_assert(snapshot_matches(rig, before));
    unsetenv("TMPDIR");
    ck_assert(!sheave_smoother_finish(smoother, &rows, NULL) && rows == 1);
    assert_refused(sheave_smoother_read(smoother, -1, NULL, NULL, NULL, NULL, &error), bad, "no such row");
    assert_refused(sheave_smoother_read(smoother, 0, NULL, NULL, NULL, (double[4]){0}, &error), bad, "not kept");
    sheave_smoother_free(smoother);
}

START_TEST(a_mass_cannot_be_set_negative) {
    Rig *rig = rig_observer("datasets/cable-robot/model.yaml", NULL);
    int mass = rig_index(rig, SHEAVE_PARAMETERS, "mass");
    ck_assert_int_eq(sheave_observer_set_parameter(rig->observer, mass, -1, &rig->error), SHEAVE_BAD_INPUT);
    assert_contains(rig->error.message, "bodies.payload.mass");
    ck_assert_int_eq(sheave_observer_set_parameter(rig->observer, mass, 1, &rig->error), SHEAVE_OK);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_mass_cannot_be_set_negative);
    tcase_add_test(tests, null_handles_are_refused);
    tcase_add_test(tests, the_first_step_waits_for_what_places_the_mechanism);
    tcase_add_test(tests, a_refused_call_changes_nothing);
    tcase_add_loop_test(tests, a_failed_step_changes_nothing_and_keeps_what_was_fed, 0, COUNT(FILTERS));
    tcase_add_loop_test(tests, wild_values_end_in_a_message_and_never_in_nan, 0, 4 * COUNT(FILTERS));
    tcase_add_loop_test(tests, a_monitor_can_restart_after_a_failure, 0, COUNT(FILTERS));
    tcase_add_loop_test(tests, a_gap_is_crossed_or_restarted_from, 0, 3);
    tcase_add_test(tests, a_gap_keeps_what_was_learnt_of_a_parameter);
    tcase_add_loop_test(tests, a_set_parameter_acts_at_once_and_outlives_a_reset, 0, COUNT(FILTERS));
    tcase_add_test(tests, a_force_is_held_from_its_row_to_the_next);
    tcase_add_loop_test(tests, a_place_that_is_logged_slowly_moves_smoothly, 0, COUNT(FILTERS));
    tcase_add_loop_test(tests, a_line_that_slackens_and_snaps_between_two_rows_is_reported, 0, 2);
    tcase_add_test(tests, a_measurement_comes_with_its_derivatives);
    tcase_add_test(tests, creation_survives_every_failed_allocation);
    tcase_add_test(tests, the_smoother_says_what_it_cannot_do);
}
