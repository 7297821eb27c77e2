// Error bars after a gap: one that is crossed, one that loses counts, and one that needs a restart.
#include "support/rover.h"

#include <sheave/smoother.h>

#define KNOWN_START "bodies.rover.start={position: [0, 0], angle: 0, sd: 1e-4}"

// The axle is driven by just the noise that its model states, so its errors should be of the size of its sds.
START_TEST(dead_reckoning_through_a_long_gap_has_honest_error_bars) {
    double squares = 0;
    int runs = 30;
    for (int seed = 0; seed < runs; seed++) {
        Rig *truth = rig_simulator("datasets/axle/model.yaml",
                                   SETTINGS("simulate.set={}", "simulate.inputs={tau_left: 0.6, tau_right: 0.5}",
                                            "simulate.disturbances=true"),
                                   seed);
        Rig *rig = rig_observer("datasets/axle/model.yaml", NULL);
        for (int row = 0; row < 460; row++) {
            rig_step(truth, 0.01 * row);
            if (row > 150 && row < 450)
                continue;
            rig_pass_on(truth, rig);
            rig_step(rig, 0.01 * row);
        }
        ck_assert_int_eq(health_of(rig).long_gaps, 1);
        for (const char *axis = "xy"; *axis; axis++) {
            const char *name = text_of("chassis.%c", *axis);
            squares += pow((rig_value(rig, name) - rig_value(truth, name)) / rig_sd(rig, name), 2) / (2 * runs);
        }
    }
    ck_assert_msg(squares > 0.1 && squares < 2, "the mean squared error is %g sds", squares);
}

// The force is held through the gap, but in truth it turns round. The mass that was learnt must not pay for that.
START_TEST(a_gap_that_the_readings_refute_is_a_restart) {
    Rig *rig = rig_observer("parameters: {m: {value: 2.2, sd: 0.3}}\n"
                            "bodies: {cart: {joint: slide, mass: m, force: log.push, unknown: {white: 1e-3}}}\n"
                            "sensors: {place: {type: gaussian, of: cart.position, sd: 1e-3}}",
                            NULL);
    for (int row = 0; row < 400; row += row == 99 ? 200 : 1) {
        double time = 0.01 * row, since = fmax(time - 1, 0) * _i;
        rig_feed(rig, "push", since > 0 ? -1 : 1);
        rig_feed(rig, "place", time * time / 4 - since * since / 2);
        rig_step(rig, time);
    }
    ck_assert_int_eq(health_of(rig).restarts, _i);
    assert_value(rig, "m.value", 2, 0.01);
    assert_value(rig, "cart.rate", 3.99 / 2 - 2.99 * _i, 3 * rig_sd(rig, "cart.rate"));
}

static const char DRIVE[] =
    "bodies:\n"
    "  motor: {joint: hinge, inertia: 0.05, torque: log.u, friction: 0.02}\n"
    "  screw: {joint: hinge, inertia: 0.4, friction: 0.3, unknown: {walk: 5}}\n"
    "elements: {shaft: {type: spring, of: motor.angle - screw.angle, stiffness: 120, damping: 1}}\n"
    "sensors:\n"
    "  near: {type: encoder, of: motor.angle, step: 0.005, modulus: 65536}\n"
    "  far: {type: encoder, of: screw.angle, step: 0.013, modulus: 65536}\n";

// Turning steadily, with the shaft's torque.
static void turn_drive(Rig *rig, double from, double rate, double torque) {
    for (int row = 0; row < 300; row++) {
        double time = from + 0.01 * row;
        rig_feed(rig, "u", torque + 0.02 * rate);
        rig_feed(rig, "near", fmod(floor((rate * time + torque / 120) / 0.005), 65536));
        rig_feed(rig, "far", fmod(floor(rate * time / 0.013), 65536));
        rig_step(rig, time);
    }
}

// After 1.6 s either angle may be anywhere within radians, but the twist between them may not.
START_TEST(readings_refute_a_gap_together) {
    Rig *rig = rig_observer(DRIVE, NULL);
    turn_drive(rig, 0, 2, 1);
    turn_drive(rig, 4.6, 2, _i ? 20 : 1);
    ck_assert_int_eq(health_of(rig).restarts, _i);
    assert_value(rig, "shaft.tension", _i ? 20 : 1, 3 * rig_sd(rig, "shaft.tension"));
}

// At 2 rad/s the first counter wraps in the longer pause, and the second does not. In the shorter, neither does.
START_TEST(a_restart_does_not_wind_a_spring_up_by_wraps) {
    Rig *rig = rig_observer(DRIVE, SETTINGS("filter.max_gap=10"));
    turn_drive(rig, 0, 2, 1);
    turn_drive(rig, _i ? 150 : 50, 2, 1);
    assert_value(rig, "screw.rate", 2, 0.3);
    assert_value(rig, "shaft.tension", 1, fmin(3 * rig_sd(rig, "shaft.tension"), 2));
    ck_assert_int_eq(rig_sd(rig, "shaft.tension") > 2, _i);
}

static const char DRUM[] = "bodies: {drum: {joint: hinge, start: {angle: 0, sd: 1e-3}}}\n"
                           "unknown: {white: 0.5}\n"
                           "sensors: {enc: {type: encoder, of: drum.angle, step: 0.01, increments: true}}";

static double drum_count(double time) {
    return floor(100 * (5 * time + 0.3 * sin(time)));
}

static void count_drum(Rig *rig, double since, double time) {
    rig_feed(rig, "enc", drum_count(time) - drum_count(since));
    rig_step(rig, time);
}

START_TEST(increments_that_were_lost_stay_in_the_error_bars) {
    static const int LOST[] = {1, 10, 200, 200, 200};
    static const char *const MORE[] = {"filter.max_gap=100", "filter.max_gap=100", "filter.max_gap=100",
                                       "sensors.enc.offset={sd: 0}", "filter.max_gap=1"};
    Rig *rig = rig_observer(DRUM, SETTINGS(MORE[_i]));
    for (int row = 1; row <= 600; row += row == 200 ? LOST[_i] + 1 : 1)
        count_drum(rig, 0.01 * (row - 1), 0.01 * row);
    sheave_sensor_health health = {.size = sizeof health};
    ck_assert_int_eq(sheave_observer_sensor_health(rig->observer, 0, &health, NULL), SHEAVE_OK);
    ck_assert_int_eq(health.count_losses, 1);
    double sd = rig_sd(rig, "drum.angle");
    assert_value(rig, "drum.angle", drum_count(6) / 100, 3 * sd + 0.01);
    if (_i == 2 || _i == 3) {
        // White acceleration w leaves w sqrt(T^3 / 3); an offset also learns from the rate after the gap, which halves
        // it.
        assert_near(health.lost_sd, 0.5 * sqrt(8.0 / 3), 0.05);
        assert_near(sd, 0.5 * sqrt(8.0 / 3) / (_i - 1), 0.05);
    }
}

// The ratio's tolerance moves the angle by 0.003 rad at most, and the lost counts by 0.8.
START_TEST(lost_counts_have_their_share_of_the_budget) {
    Rig *rig =
        rig_observer(DRUM, SETTINGS("filter.max_gap=100", "parameters={ratio: 1}", "sensors.enc.of=ratio * drum.angle",
                                    "tolerances={gear: {of: ratio, sd: 1e-4}}"));
    for (int row = 1; row <= 600; row += row == 200 ? 201 : 1)
        count_drum(rig, 0.01 * (row - 1), 0.01 * row);
    double shares[2];
    ck_assert(!sheave_observer_budget(rig->observer, rig_index(rig, SHEAVE_QUANTITIES, "drum.angle"), shares, NULL));
    ck_assert_double_lt(shares[0], 1e-4);
}

START_TEST(increments_that_a_logger_added_up_are_not_lost) {
    Rig *rig = rig_observer(DRUM, SETTINGS(_i ? "filter.max_gap=1" : "filter.max_gap=100"));
    for (int row = 1, last = 0; row <= 600; last = row, row += row == 200 ? 200 : 1)
        count_drum(rig, 0.01 * last, 0.01 * row);
    ck_assert_int_eq(health_of(rig).count_losses, 0);
    assert_value(rig, "drum.angle", drum_count(6) / 100, 0.02);
    ck_assert_double_lt(rig_sd(rig, "drum.angle"), 0.01);
}

START_TEST(stamps_that_jitter_or_come_in_bursts_lose_nothing) {
    Rig *rig = rig_observer(DRUM, NULL);
    Random random = {1};
    for (int row = 1; row <= 600; row++) {
        rig_feed(rig, "enc", drum_count(0.01 * row) - drum_count(0.01 * (row - 1)));
        rig_step(rig, _i ? 0.01 * (row - row % 5) + 1e-4 * (row % 5) : 0.01 * (row + 0.9 * random_uniform(&random)));
    }
    ck_assert_int_eq(health_of(rig).count_losses, 0);
}

START_TEST(a_robot_that_loses_increments_does_not_claim_to_know_its_place) {
    Course course = {.increments = true, .random = {2}};
    Rig *rig = rig_observer(ROVER, SETTINGS(KNOWN_START, "sensors.*_count.increments=true"));
    for (int row = 0; row < 300; row += row == 15 ? 30 : 1) {
        rover_feed(rig, &course, row, row > 150 && row % 10 == 0);
        rig_step(rig, row * ROVER_INTERVAL);
        ck_assert_double_lt(rover_miss(rig, &course, row), 4);
        ck_assert_int_eq(!!(health_of(rig).events & SHEAVE_EVENT_LOST_COUNTS), row == 45);
    }
    ck_assert_double_lt(rig_sd(rig, "rover.x"), 0.05);
}

START_TEST(a_restart_covers_the_way_that_may_have_been_driven) {
    Rig *rig =
        rig_observer("bodies: {car: {joint: slide}}\nsensors: {speed: {type: gaussian, of: car.rate, sd: 0.1}}", NULL);
    for (int row = 0; row < 20; row++) {
        rig_feed(rig, "speed", 15);
        rig_step(rig, 0.1 * row + (row < 10 ? 0 : 200));
    }
    ck_assert_int_eq(health_of(rig).restarts, 1);
    assert_value(rig, "car.position", 15 * 201.9, 2 * rig_sd(rig, "car.position"));
    assert_value(rig, "car.rate", 15, 0.01);
}

START_TEST(a_heading_keeps_its_whole_turns_through_a_restart) {
    static const char *const BODIES[] = {"planar", "dictated, moves: [yaw]", "free, mass: 1, inertia: 1"};
    Rig *rig = rig_observer(text_of("gravity: [0, 0, 0]\nfilter: {max_gap: 1}\nbodies: {top: {joint: %s}}\n"
                                    "sensors: {compass: {type: gaussian, of: top.yaw, sd: 0.01}}",
                                    BODIES[_i % 3]),
                            NULL);
    sheave_observer_free(rig->observer);
    sheave_observer_options options = {sizeof options, .restart_on_failure = true};
    ck_assert_int_eq(sheave_observer_create(rig->model, &options, &rig->observer, NULL), SHEAVE_OK);
    double yaw = 0;
    for (int row = 0; row < 420; row++) {
        yaw = 0.05 * row + (row < 400 || _i >= 3 ? 0 : 1.5);
        if (_i >= 3 && row == 400) {
            double state[16];
            ck_assert_int_eq(sheave_observer_get_state(rig->observer, state, NULL, NULL), SHEAVE_OK);
            state[sheave_model_count(rig->model, SHEAVE_STATES) - 1] = 1e30;
            ck_assert_int_eq(sheave_observer_set_state(rig->observer, state, NULL, NULL), SHEAVE_OK);
        }
        rig_feed(rig, "compass", remainder(yaw, 2 * M_PI));
        rig_step(rig, 0.02 * row + (row < 400 || _i >= 3 ? 0 : 2));
    }
    ck_assert_int_eq(health_of(rig).restarts, 1);
    assert_value(rig, "top.yaw", yaw, 0.1);
}

// The crane has hoisted by 2 m in the gap. Only it is read, and the load must not be left behind on its stiff wire.
START_TEST(a_restart_takes_a_load_along_on_its_elastic_line) {
    Rig *rig = rig_observer("signals: {lift: {start: {value: 0, rate: 0}}}\n"
                            "bodies: {load: {joint: point, mass: 100, start: {position: [0, 0, -5]}}}\n"
                            "elements: {wire: {type: line, from: [0, 0, lift], to: load, length: 5, stiffness: 1e5}}\n"
                            "sensors: {height: {type: gaussian, of: lift, sd: 1e-3}}\n"
                            "start: equilibrium",
                            NULL);
    for (int row = 0; row < 4; row++) {
        rig_feed(rig, "height", row < 3 ? 0 : 2);
        rig_step(rig, row < 3 ? 0.01 * row : 500);
    }
    assert_value(rig, "load.z", -3 - 981 / 1e5, 1e-3);
    assert_value(rig, "wire.tension", 981, 50);
}

// Rows are 40 ms apart. The camera, which alone sees the swing, reads in the first row after the gap or 1 to 4 later.
START_TEST(a_restart_keeps_a_swinging_bridle_taut) {
    const char *model = "datasets/lifting-bridle/model.yaml";
    Rig *truth = rig_simulator(model, NULL, 1),
        *rig = rig_observer(model, SETTINGS("filter.max_gap=0.25", "alarms=off"));
    double squares = 0;
    for (int row = 0, back = 200 - _i; row < back + 40; row++) {
        rig_step(truth, 0.04 * row);
        if (row > 5 && row < back)
            continue;
        rig_pass_on(truth, rig);
        rig_step(rig, 0.04 * row);
        if (row >= back)
            squares += pow(rig_value(rig, "leg1.tension") / rig_value(truth, "leg1.tension") - 1, 2);
    }
    assert_near(sqrt(squares / 40), 0, 0.3);
    assert_value(rig, "skid.y", rig_value(truth, "skid.y"), 0.2);
}

// The readings give the sum of two parameters, and neither alone.
START_TEST(a_restart_keeps_the_correlations_of_what_was_learnt) {
    Rig *rig = rig_observer("parameters: {a: {value: 0, sd: 1}, b: {value: 0, sd: 1}}\n"
                            "bodies: {cart: {joint: slide}}\n"
                            "sensors: {both: {type: gaussian, of: a + b, sd: 0.01}}\n"
                            "outputs: {sum: a + b}",
                            NULL);
    sheave_smoother *smoother;
    ck_assert_int_eq(sheave_smoother_create(rig->observer, NULL, &smoother, NULL), SHEAVE_OK);
    for (int64_t row = 0; row < 4; row++) {
        rig_feed(rig, "both", 1 + 0.01 * (double)row);
        ck_assert_int_eq(sheave_smoother_step(smoother, row * 1000000000000, NULL), SHEAVE_OK);
    }
    ck_assert_int_eq(health_of(rig).restarts, 3);
    assert_near(rig_sd(rig, "sum"), 0.005, 1e-6);
    double values[5], sds[5];
    ck_assert_int_eq(sheave_smoother_finish(smoother, NULL, NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_smoother_read(smoother, 0, NULL, values, sds, NULL, NULL), SHEAVE_OK);
    assert_near(values[4], 1.015, 1e-4);
    assert_near(sds[4], 0.005, 1e-6);
    sheave_smoother_free(smoother);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, dead_reckoning_through_a_long_gap_has_honest_error_bars);
    tcase_add_loop_test(tests, a_gap_that_the_readings_refute_is_a_restart, 0, 2);
    tcase_add_loop_test(tests, increments_that_were_lost_stay_in_the_error_bars, 0, 5);
    tcase_add_test(tests, lost_counts_have_their_share_of_the_budget);
    tcase_add_loop_test(tests, increments_that_a_logger_added_up_are_not_lost, 0, 2);
    tcase_add_loop_test(tests, stamps_that_jitter_or_come_in_bursts_lose_nothing, 0, 2);
    tcase_add_test(tests, a_robot_that_loses_increments_does_not_claim_to_know_its_place);
    tcase_add_test(tests, a_restart_covers_the_way_that_may_have_been_driven);
    tcase_add_loop_test(tests, a_heading_keeps_its_whole_turns_through_a_restart, 0, 6);
    tcase_add_loop_test(tests, readings_refute_a_gap_together, 0, 2);
    tcase_add_loop_test(tests, a_restart_does_not_wind_a_spring_up_by_wraps, 0, 2);
    tcase_add_test(tests, a_restart_takes_a_load_along_on_its_elastic_line);
    tcase_add_loop_test(tests, a_restart_keeps_a_swinging_bridle_taut, 0, 5);
    tcase_add_test(tests, a_restart_keeps_the_correlations_of_what_was_learnt);
}
