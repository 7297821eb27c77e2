// Noise levels that a host sets, and the likelihood that counts every reading.
#include "support/rail.h"
#include "support/snapshots.h"

static const char SLIDE[] = "bodies: {cart: {joint: slide, axis: x, mass: 2, unknown: {white: 0.1, walk: 0.3},\n"
                            "                start: {position: {value: 0, sd: 0.02}, rate: {value: 0, sd: 0.1}}}}\n"
                            "sensors:\n"
                            "  enc: {type: encoder, of: cart.x, step: 0.01}\n"
                            "  tape: {type: gaussian, of: cart.x, sd: 0.05, gate: 0.999}\n";

static void run(Rig *rig, int from, int to) {
    for (int row = from; row < to; row++) {
        rig_feed(rig, "enc", floor(4 * sin(0.05 * row)));
        rig_feed(rig, "tape", 0.04 * sin(0.05 * row) + 0.03 * cos(7.0 * row));
        rig_step(rig, 0.01 * row);
    }
}

static sheave_status set_level(Rig *rig, const char *path, double value) {
    return sheave_observer_set_noise_level(rig->observer, rig_index(rig, SHEAVE_NOISE_LEVELS, path), value,
                                           &rig->error);
}

static const char *const LEVELS[] = {"bodies.cart.unknown.white", "bodies.cart.unknown.walk", "sensors.tape.sd"};

START_TEST(a_set_level_acts_as_a_stated_one_and_outlasts_a_snapshot) {
    Rig *stated = rig_observer(SLIDE, SETTINGS(text_of("%s=0.7", LEVELS[_i])));
    Rig *set = rig_observer(SLIDE, NULL), *restored = rig_observer(SLIDE, NULL);
    ck_assert(!set_level(set, LEVELS[_i], 0.7));
    run(stated, 0, 40);
    run(set, 0, 20);
    ck_assert(!snapshot_restore(restored, snapshot_of(set)));
    run(restored, 20, 40);
    assert_near(rig_value(restored, "cart.vx"), rig_value(stated, "cart.vx"), 0);
    assert_near(rig_sd(restored, "cart.vx"), rig_sd(stated, "cart.vx"), 0);
    assert_near(health_of(restored).full_log_likelihood, health_of(stated).full_log_likelihood, 0);

    int level = rig_index(set, SHEAVE_NOISE_LEVELS, LEVELS[_i]);
    sheave_noise_level_info info = {.size = sizeof info};
    double value = 0;
    ck_assert(!sheave_model_noise_level(set->model, level, &info, NULL) && info.stated);
    ck_assert_int_eq(info.sensor, _i == 2 ? 1 : -1);
    ck_assert(!snapshot_restore(set, snapshot_of(rig_observer(SLIDE, NULL))));
    ck_assert(!sheave_observer_noise_level(set->observer, level, &value, NULL));
    assert_near(value, info.value, 0);
}

START_TEST(a_level_that_no_file_could_state_is_refused) {
    Rig *rig = rig_observer(SLIDE, NULL);
    ck_assert_int_eq(set_level(rig, LEVELS[0], -1), SHEAVE_BAD_INPUT);
    ck_assert_int_eq(set_level(rig, LEVELS[0], NAN), SHEAVE_BAD_INPUT);
    ck_assert_int_eq(set_level(rig, LEVELS[2], 0), SHEAVE_BAD_INPUT);
    assert_contains(rig->error.message, "sensors.tape.sd cannot be 0");
    ck_assert_int_eq(set_level(rig, LEVELS[0], 0), SHEAVE_OK);
    ck_assert_int_eq(sheave_observer_set_noise_level(rig->observer, 3, 1, NULL), SHEAVE_BAD_ARGUMENT);
}

static double normal_below(double z) {
    return erfc(-z / sqrt(2)) / 2;
}

// Each reading has a step of its own, so that the prediction can be read before it.
START_TEST(the_full_likelihood_counts_skipped_and_rejected_readings) {
    Rig *rig = rig_observer(SLIDE, NULL);
    double of_counts = 0, of_values = 0;
    for (int row = 0; row < 400; row++) {
        double count = floor(2 * sin(0.01 * row)), value = row == 200 ? 50 : 0.02 * sin(0.01 * row);
        rig_step(rig, 0.01 * row);
        double x = rig_value(rig, "cart.x"), sd = hypot(rig_sd(rig, "cart.x"), 0.001);
        of_counts += log(normal_below((0.01 * (count + 1) - x) / sd) - normal_below((0.01 * count - x) / sd));
        rig_feed(rig, "enc", count);
        rig_step(rig, 0.01 * row);

        sd = hypot(rig_sd(rig, "cart.x"), 0.05);
        double z = fabs(value - rig_value(rig, "cart.x")) / sd;
        of_values -= (z > 5 ? 25 * (1 + 2 * log(z / 5)) : z * z) / 2 + log(sd * sqrt(2 * M_PI));
        rig_feed(rig, "tape", value);
        rig_step(rig, 0.01 * row);
    }
    ck_assert_int_lt(sensor_health_of(rig, "enc").updates, 300);
    ck_assert_int_eq(sensor_health_of(rig, "tape").rejections, 1);
    assert_near(sensor_health_of(rig, "enc").full_log_likelihood, of_counts, 1e-4);
    assert_near(sensor_health_of(rig, "tape").full_log_likelihood, of_values, 1e-8);
    assert_near(health_of(rig).full_log_likelihood, of_counts + of_values, 1e-4);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_set_level_acts_as_a_stated_one_and_outlasts_a_snapshot, 0, COUNT(LEVELS));
    tcase_add_test(tests, a_level_that_no_file_could_state_is_refused);
    tcase_add_test(tests, the_full_likelihood_counts_skipped_and_rejected_readings);
}
