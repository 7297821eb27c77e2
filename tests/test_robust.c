// Readings with heavy tails, wild counts, offsets that pass, and backlash.
#include "core/random.h"
#include "support/rail.h"
#include "support/snapshots.h"

#define ROBUST "filter.robust=true"

static const char CART[] = "bodies:\n"
                           "  cart: {joint: slide, axis: x, mass: 1, unknown: {white: 0.05},\n"
                           "         start: {position: {value: 0, sd: 0.01}, rate: {value: 0, sd: 0.01}}}\n"
                           "sensors: {tape: {type: gaussian, of: cart.position, sd: 0.01}}\n";

typedef struct Errors {
    double rms, nees;
} Errors;

static void add_error(Errors *errors, Rig *rig, double truth, int rows) {
    double miss = rig_value(rig, "cart.position") - truth;
    errors->rms = sqrt(errors->rms * errors->rms + miss * miss / rows);
    errors->nees += pow(miss / rig_sd(rig, "cart.position"), 2) / rows;
}

// A share of the readings has an error of up to 30 sds more.
static Errors contaminated(double share, const char *setting) {
    Rig *truth = rig_simulator(CART, SETTINGS("simulate.disturbances=true"), 1),
        *rig = rig_observer(CART, SETTINGS(setting));
    Random random = {5};
    Errors errors = {0};
    for (int row = 0; row < 5000; row++) {
        rig_step(truth, 0.01 * row);
        bool wild = random_uniform(&random) < share;
        rig_feed(rig, "tape", rig_reading(truth, "tape") + wild * 0.6 * (random_uniform(&random) - 0.5));
        rig_step(rig, 0.01 * row);
        add_error(&errors, rig, rig_value(truth, "cart.position"), 5000);
    }
    sheave_sensor_health health = sensor_health_of(rig, "tape");
    assert_near((double)health.discounted, setting ? 0.82 * share * 5000 : 0, 0.1 * share * 5000);
    return errors;
}

START_TEST(heavy_tails_cost_little_and_so_does_robustness) {
    Errors clean = contaminated(0, NULL), robust = contaminated(0.1, ROBUST);
    ck_assert_double_gt(contaminated(0.1, NULL).rms, 4 * clean.rms);
    ck_assert_double_lt(robust.rms, 1.25 * clean.rms);
    assert_near(robust.nees, 1, 0.35);
    ck_assert_double_lt(contaminated(0, ROBUST).rms, 1.02 * clean.rms);
}

START_TEST(a_lasting_step_is_followed_a_few_readings_late) {
    double size = pow(10, _i) * 0.01;
    Rig *rig = rig_observer(CART, SETTINGS(ROBUST)), *late = rig_observer(CART, NULL);
    for (int row = 0; row < 130; row++) {
        rig_feed(rig, "tape", row < 100 ? 0 : size);
        rig_feed(late, "tape", row < 106 ? 0 : size);
        rig_step(rig, 0.01 * row);
        rig_step(late, 0.01 * row);
        if (row == 100)
            ck_assert_double_lt(sensor_health_of(rig, "tape").weight, 0.1);
    }
    ck_assert_double_ge(rig_value(rig, "cart.position"), rig_value(late, "cart.position"));
    ck_assert_double_gt(rig_value(rig, "cart.position"), 0.9 * size);
}

// A speed that changes in jumps of 10 sds of the prediction, and now and then is read wildly.
static double odometry_error(const char *setting, bool spikes) {
    Rig *rig = rig_observer(CART, SETTINGS("sensors={speed: {type: gaussian, of: cart.rate, sd: 1e-3}}", setting));
    Random random = {2};
    double position = 0, speed = 0, drift = 0;
    for (int row = 0; row < 3000; row++) {
        double change = row % 20 == 19 ? 0.05 * random_normal(&random) : 0;
        position += row ? 0.01 * (speed + change / 2) : 0;
        speed += change;
        rig_feed(rig, "speed", speed + 1e-3 * random_normal(&random) + (spikes && row % 500 == 250 ? 5 : 0));
        rig_step(rig, 0.01 * row);
        drift += pow(rig_value(rig, "cart.rate") - speed, 2) / 3000;
    }
    assert_near(rig_value(rig, "cart.position"), position, setting || !spikes ? 0.01 : 1);
    return sqrt(drift);
}

// A gate that held back three readings of each jump would leave an error of 0.019.
START_TEST(the_odometry_that_carries_the_estimate_is_not_rejected) {
    ck_assert_double_gt(odometry_error(NULL, true), 0.1);
    ck_assert_double_lt(odometry_error(_i ? ROBUST : "filter.gate=0.999", true), 0.005);
}

static const char SHAFT[] = "bodies: {shaft: {joint: hinge}}\n"
                            "unknown: {white: 3}\n"
                            "sensors: {enc: {type: encoder, of: shaft.angle, counts_per_turn: 4096, modulus: 4096}}\n";

START_TEST(no_wild_count_locks_an_absolute_encoder_on_to_another_turn) {
    static const int PACES[] = {0, 45, -700};
    int pace = PACES[_i / 2];
    for (int wild = 100; wild < 4096; wild += 177) {
        Rig *rig = rig_observer(SHAFT, SETTINGS(_i % 2 ? ROBUST : NULL));
        for (int row = 0; row < 60; row++)
            cart_count(rig, row, (1000 + pace * row + (row == 30 ? wild : 0)) & 4095);
        assert_near(rig_value(rig, "shaft.angle"), (1000.5 + pace * 59) * 2 * M_PI / 4096, 0.01);
        assert_near(rig_value(rig, "shaft.rate"), 100 * pace * 2 * M_PI / 4096, 0.5);
    }
}

#define PASSING "sensors.tape.offset={value: 0.5, sd: 0.03, time: 0.4}"

START_TEST(an_offset_with_a_time_returns_to_its_value) {
    Rig *rig = rig_observer(CART, SETTINGS(PASSING));
    rig_feed(rig, "tape", 0.55);
    rig_step(rig, 0);
    double excess = rig_value(rig, "tape.offset") - 0.5, variance = pow(rig_sd(rig, "tape.offset"), 2);
    assert_near(excess, 0.05 * 9 / 11, 1e-12);
    rig_step(rig, 0.4);
    assert_near(rig_value(rig, "tape.offset"), 0.5 + excess * exp(-1), 1e-8);
    assert_near(pow(rig_sd(rig, "tape.offset"), 2), 9e-4 + (variance - 9e-4) * exp(-2), 1e-6);
}

START_TEST(an_unknown_zero_does_not_pass_with_the_offset) {
    Rig *rig = cart_observer("zero: unknown, offset: {sd: 0.02, time: 0.1},", NULL);
    for (int row = 0; row < 200; row++)
        cart_count(rig, row, 77);
    assert_near(rig_sd(rig, "cart.position"), 1, 0.01);
}

// The cart goes back and forth by 10 cm, with 2 cm of play. The readings are worked out here, not simulated.
static Errors through_play(Rig *rig, bool drives, bool counts) {
    Random random = {3};
    Errors errors = {0};
    double follower = 0.004;
    for (int row = 0; row < 2000; row++) {
        double x = 0.1 * sin(0.01 * row), read = x + copysign(0.01, cos(0.01 * row));
        follower = fmin(fmax(follower, x - 0.01), x + 0.01);
        read = drives ? read : follower;
        rig_feed(rig, "tape", counts ? floor(read / 5e-4) : read + 1e-4 * random_normal(&random));
        rig_feed(rig, "laser", row % 10 ? NAN : x + 0.005 * random_normal(&random));
        rig_step(rig, 0.01 * row);
        if (row >= 1000)
            add_error(&errors, rig, x, 1000);
    }
    return errors;
}

static Rig *loose_cart(bool counts, const char *backlash, const char *more) {
    return rig_observer(
        CART, SETTINGS("bodies.cart.start.rate.sd=0.2", "sensors.laser={type: gaussian, of: cart.position, sd: 0.005}",
                       counts ? "sensors.tape={type: encoder, of: cart.position, step: 5e-4}" : "sensors.tape.sd=1e-4",
                       backlash, more));
}

START_TEST(backlash_is_taken_out_on_either_side) {
    bool drives = _i & 1, counts = _i & 2;
    const char *backlash = drives ? "sensors.tape.backlash={play: 2 cm, side: driving}" : "sensors.tape.backlash=2 cm";
    Errors found = through_play(loose_cart(counts, backlash, NULL), drives, counts);
    Errors plain = through_play(loose_cart(counts, NULL, NULL), drives, counts);
    ck_assert_msg(found.rms < 0.3 * plain.rms && found.nees < 2, "%g against %g, with a NEES of %g", found.rms,
                  plain.rms, found.nees);
}

START_TEST(the_play_can_be_estimated_and_outlasts_a_snapshot) {
    const char *backlash = text_of("sensors.tape.backlash={play: play, side: %s}", _i ? "driving" : "driven");
    Rig *rig = loose_cart(true, backlash, "parameters.play={value: 0.012, sd: 0.01}");
    Rig *resumed = loose_cart(true, backlash, "parameters.play={value: 0.012, sd: 0.01}");
    through_play(rig, _i, true);
    assert_near(rig_value(rig, "play.value"), 0.02, 0.002);
    ck_assert(!snapshot_restore(resumed, snapshot_of(rig)));
    for (int i = 0; i < 2; i++) {
        rig_feed(i ? rig : resumed, "tape", 160);
        rig_step(i ? rig : resumed, 20);
    }
    ck_assert(snapshot_matches(resumed, snapshot_of(rig)));
}

START_TEST(a_simulated_sensor_has_its_play) {
    const char *backlash = text_of("sensors.tape.backlash={play: 2 cm, side: %s}", _i ? "driving" : "driven");
    Rig *truth = rig_simulator(CART, SETTINGS(backlash, "sensors.tape.sd=0", "bodies.cart.force=0.1 * cos(t)"), 0);
    for (int row = 0; row <= 500; row++) {
        rig_step(truth, 0.01 * row);
        if (row == 200 || row == 500)
            assert_near(rig_reading(truth, "tape") - rig_value(truth, "cart.position"),
                        (row == 200) == _i ? 0.01 : -0.01, 1e-9);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, heavy_tails_cost_little_and_so_does_robustness);
    tcase_add_loop_test(tests, a_lasting_step_is_followed_a_few_readings_late, 1, 6);
    tcase_add_loop_test(tests, the_odometry_that_carries_the_estimate_is_not_rejected, 0, 2);
    tcase_add_loop_test(tests, no_wild_count_locks_an_absolute_encoder_on_to_another_turn, 0, 6);
    tcase_add_test(tests, an_offset_with_a_time_returns_to_its_value);
    tcase_add_test(tests, an_unknown_zero_does_not_pass_with_the_offset);
    tcase_add_loop_test(tests, backlash_is_taken_out_on_either_side, 0, 4);
    tcase_add_loop_test(tests, the_play_can_be_estimated_and_outlasts_a_snapshot, 0, 2);
    tcase_add_loop_test(tests, a_simulated_sensor_has_its_play, 0, 2);
}
