// Which snapshots are opened, and which refused. That they continue bit for bit is part of the conformance suite.
#include "core/hash.h"
#include "support/rail.h"
#include "support/snapshots.h"

#include <sheave/alarms.h>

#include <endian.h>
#include <stdio.h>

static const char MODEL[] = "tests/fixtures/snapshot-1.yaml";

enum {
    SAVED_AT = 50
};

static void run(Rig *rig, int from, int to) {
    for (int row = from; row < to; row++) {
        rig_feed(rig, "trolley", 2e-5 * row * row);
        rig_feed(rig, "wind", 1);
        rig_feed(rig, "compass", 0.01);
        cart_count(rig, row, (4090 + row / 3) % 4096);
    }
}

// This made the fixture.
static Rig *running_crane(const char *const *settings) {
    Rig *rig = rig_observer(MODEL, settings);
    ck_assert(!sheave_observer_set_parameter(rig->observer, rig_index(rig, SHEAVE_PARAMETERS, "mass"), 3, NULL));
    run(rig, 0, SAVED_AT);
    ck_assert(!sheave_observer_enable_sensor(rig->observer, rig_index(rig, SHEAVE_SENSORS, "compass"), false, NULL));
    return rig;
}

// `tolerance` is in sds.
static void assert_same_estimate(Rig *found, Rig *expected, double tolerance) {
    static const char *const QUANTITIES[] = {"crate.x", "crate.vy", "crate.yaw", "hoist.rate", "drag.value"};
    for (int i = 0; i < COUNT(QUANTITIES); i++) {
        double sd = rig_sd(expected, QUANTITIES[i]);
        assert_near(rig_value(found, QUANTITIES[i]), rig_value(expected, QUANTITIES[i]), tolerance * sd);
        assert_near(rig_sd(found, QUANTITIES[i]), sd, tolerance * sd);
    }
}

START_TEST(every_damaged_byte_and_every_cut_is_refused) {
    Snapshot snapshot = snapshot_of(running_crane(NULL));
    Rig *rig = rig_observer(MODEL, NULL);
    run(rig, 0, 3);
    Snapshot before = snapshot_of(rig);
    int refused = 0;
    for (size_t at = 0; at < snapshot.size; at++) {
        snapshot.bytes[at] ^= 1 << at % 7;
        refused += snapshot_restore(rig, snapshot) == SHEAVE_BAD_INPUT;
        snapshot.bytes[at] ^= 1 << at % 7;
        refused += snapshot_restore(rig, (Snapshot){snapshot.bytes, at}) == SHEAVE_BAD_INPUT;
    }
    ck_assert_int_eq(refused, 2 * snapshot.size);
    assert_contains(rig->error.message, "damaged or cut short");
    ck_assert_int_eq(snapshot_restore(rig, (Snapshot){NULL, snapshot.size}), SHEAVE_BAD_INPUT);
    ck_assert(snapshot_matches(rig, before));
    ck_assert_int_eq(snapshot_restore(rig, snapshot), SHEAVE_OK);
}

START_TEST(a_later_format_is_refused_as_such) {
    Rig *rig = running_crane(NULL);
    Snapshot snapshot = snapshot_of(rig);
    snapshot.bytes[8]++;
    uint64_t checksum = htole64(hash_bytes(HASH_START, snapshot.bytes, snapshot.size - 8));
    memcpy(snapshot.bytes + snapshot.size - 8, &checksum, 8);
    ck_assert_int_eq(snapshot_restore(rig, snapshot), SHEAVE_BAD_INPUT);
    assert_contains(rig->error.message, "later format");
}

static const char *const OTHER_MECHANISMS[] = {
    "elements.rope.type=rod",       "elements.rope.to.at=[0, 0, 0.3]",       "elements.air=off",
    "elements.wind.unknown.walk=1", "bodies.crate.inertia=[0.2, 0.1, 0.25]", "sensors.enc.step=2 mm",
    "sensors.enc.reversed=true",    "sensors.compass.of=crate.roll",         "sensors.compass=off",
    "parameters.drag=0.3"};

START_TEST(another_mechanism_is_refused) {
    Rig *other = rig_observer(MODEL, SETTINGS(OTHER_MECHANISMS[_i]));
    ck_assert_int_eq(snapshot_restore(other, snapshot_of(running_crane(NULL))), SHEAVE_BAD_INPUT);
    assert_contains(other->error.message, "another mechanism");
}

static const char *const RETUNINGS[] = {"filter.method=ekf",
                                        "filter.method=ukf",
                                        "filter.gate=0.999",
                                        "filter.quantization=gaussian",
                                        "solver.formulation=penalty",
                                        "solver.stabilization=both",
                                        "solver.max_step=2 ms",
                                        "sensors.compass.sd=0.1",
                                        "sensors.enc.sd=1 mm",
                                        "signals.hoist.acceleration.white=0.2",
                                        "elements.wind.unknown.white=0.3",
                                        "bodies.crate.start.sd=0.1",
                                        "parameters.drag={value: 0.5, sd: 0.2}",
                                        "parameters.mass=5",
                                        "parameters={spare: 1, drag: {value: 0.3, sd: 0.1}, mass: 2}",
                                        "outputs.lean=crate.roll + rope.tension"};

START_TEST(other_noise_levels_and_methods_are_no_obstacle) {
    Rig *plain = running_crane(NULL), *retuned = rig_observer(MODEL, SETTINGS(RETUNINGS[_i]));
    ck_assert_msg(!snapshot_restore(retuned, snapshot_of(plain)), "%s", retuned->error.message);
    assert_same_estimate(retuned, plain, 1e-9);
    assert_near(rig_value(retuned, "mass.value"), 3, 0); // what the host set beats the file

    run(retuned, SAVED_AT, SAVED_AT + 5);
    ck_assert_msg(!snapshot_restore(plain, snapshot_of(retuned)), "%s", plain->error.message);
    assert_same_estimate(plain, retuned, 1e-9);
}

START_TEST(what_the_host_did_not_set_comes_from_the_new_file) {
    Rig *old = rig_observer(MODEL, NULL), *rig = running_crane(SETTINGS("parameters.mass=5", "sensors.compass.sd=7"));
    run(old, 0, 5);
    ck_assert(!snapshot_restore(rig, snapshot_of(old)));
    run(rig, 5, 6);
    assert_near(rig_value(rig, "mass.value"), 5, 0);
    assert_near(sensor_health_of(rig, "compass").innovation_sd, 7, 0.01);
}

// It lasts until the next call.
static Snapshot fixture(const char *path) {
    static unsigned char bytes[1 << 17];
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    Snapshot snapshot = {bytes, fread(bytes, 1, sizeof bytes, file)};
    ck_assert_int_eq(fclose(file), 0);
    return snapshot;
}

START_TEST(the_first_release_s_snapshot_opens) {
    Snapshot snapshot = fixture("tests/fixtures/snapshot-1.bin");
    Rig *rig = rig_observer(MODEL, NULL), *unbroken = running_crane(NULL);
    ck_assert_msg(!snapshot_restore(rig, snapshot), "%s", rig->error.message);
    ck_assert_int_eq(health_of(rig).steps, SAVED_AT);
    ck_assert_int_eq(health_of(rig).time, 490000000);
    ck_assert_int_eq(sensor_health_of(rig, "enc").wraps, 1);
    ck_assert(!sensor_health_of(rig, "compass").enabled);
    assert_near(rig_value(rig, "mass.value"), 3, 0);
    run(rig, SAVED_AT, 100);
    run(unbroken, SAVED_AT, 100);
    assert_same_estimate(rig, unbroken, 0.1); // later versions may estimate a little differently
}

static const char MODEL_2[] = "tests/fixtures/snapshot-2.yaml";

// This made the fixture of format 2.
static Rig *adapting_crane(void) {
    Rig *rig = rig_observer(MODEL_2, NULL);
    int level = rig_index(rig, SHEAVE_NOISE_LEVELS, "signals.hoist.acceleration.white");
    ck_assert(!sheave_observer_set_noise_level(rig->observer, level, 0.5, NULL));
    run(rig, 0, SAVED_AT);
    return rig;
}

START_TEST(the_second_format_s_snapshot_opens_whole) {
    Rig *rig = rig_observer(MODEL_2, NULL), *unbroken = adapting_crane();
    ck_assert_msg(!snapshot_restore(rig, fixture("tests/fixtures/snapshot-2.bin")), "%s", rig->error.message);
    sheave_alarm alarm = {.size = sizeof alarm};
    ck_assert(!sheave_observer_alarm(rig->observer, 0, &alarm, NULL) && alarm.raises == 1);
    double likelihood = health_of(unbroken).full_log_likelihood,
           level = rig_value(unbroken, "hoist.acceleration_white");
    assert_near(health_of(rig).full_log_likelihood, likelihood, 0.1 * fabs(likelihood));
    assert_near(rig_value(rig, "hoist.acceleration_white"), level, 0.1 * level);
    assert_same_estimate(rig, unbroken, 0.1);
    run(rig, SAVED_AT, 100);
    run(unbroken, SAVED_AT, 100);
    assert_same_estimate(rig, unbroken, 0.1);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_damaged_byte_and_every_cut_is_refused);
    tcase_add_test(tests, a_later_format_is_refused_as_such);
    tcase_add_loop_test(tests, another_mechanism_is_refused, 0, COUNT(OTHER_MECHANISMS));
    tcase_add_loop_test(tests, other_noise_levels_and_methods_are_no_obstacle, 0, COUNT(RETUNINGS));
    tcase_add_test(tests, what_the_host_did_not_set_comes_from_the_new_file);
    tcase_add_test(tests, the_first_release_s_snapshot_opens);
    tcase_add_test(tests, the_second_format_s_snapshot_opens_whole);
}
