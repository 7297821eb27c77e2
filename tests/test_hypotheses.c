// Starts that the first readings leave open: an unknown heading, a mirror solution, a far swing.
#include "support/allocations.h"
#include "support/rover.h"
#include "support/snapshots.h"

#include <sheave/smoother.h>

static const char *const FILTERS[] = {"filter.method=ekf", "filter.method=sqrt", "filter.method=ukf"};

static double heading_error(double found, const Course *course, int row) {
    return remainder(found - rover_pose(course, row).heading, 2 * M_PI);
}

static void drive(Rig *rig, Course *course, int from, int to) {
    for (int row = from; row < to; row++) {
        rover_feed(rig, course, row, row % 10 == 0);
        rig_step(rig, row * ROVER_INTERVAL);
    }
}

START_TEST(any_heading_is_found_and_is_covered_until_then) {
    for (int degrees = -173 + 5 * _i; degrees < 180; degrees += _i ? 89 : 23) {
        Course course = {30, -70, degrees * M_PI / 180, .wait = 2, .random = {(uint64_t)(degrees + 200)}};
        Rig *rig = rig_observer(ROVER, SETTINGS(FILTERS[_i]));
        for (int row = 0; row < 160; row++) {
            drive(rig, &course, row, row + 1);
            assert_near(heading_error(rig_value(rig, "rover.yaw"), &course, row), 0, 4 * rig_sd(rig, "rover.yaw"));
            ck_assert_double_lt(rover_miss(rig, &course, row), 4.5);
            if (row == 35)
                ck_assert(health_of(rig).hypotheses > 4 && health_of(rig).ambiguity > 0.5);
        }
        ck_assert_int_eq(health_of(rig).hypotheses, 1);
        ck_assert_double_lt(rig_sd(rig, "rover.yaw"), 0.05);
    }
}

START_TEST(a_stated_heading_and_a_robot_with_no_fixes_need_one_hypothesis) {
    const char *const *settings = _i == 0   ? SETTINGS("bodies.rover.start.angle={value: 0, sd: 0.2}")
                                  : _i == 1 ? SETTINGS("sensors.fix=off")
                                            : SETTINGS("filter.hypotheses=1");
    Rig *rig = rig_observer(ROVER, settings);
    rig_step(rig, 0);
    ck_assert_int_eq(health_of(rig).hypotheses, 1);
}

START_TEST(the_heading_is_found_again_after_a_restart) {
    Course course = {0, 0, 1, .random = {3}};
    Rig *rig = rig_observer(ROVER, SETTINGS("filter.max_gap=5", "bodies.rover.start.angle={value: 1, sd: 0.01}"));
    drive(rig, &course, 0, 100);
    drive(rig, &course, 340, 341);
    ck_assert(health_of(rig).events & SHEAVE_EVENT_GAP && health_of(rig).hypotheses > 1);
    drive(rig, &course, 341, 460);
    assert_near(heading_error(rig_value(rig, "rover.yaw"), &course, 459), 0, 0.05);
    ck_assert_int_eq(health_of(rig).hypotheses, 1);
}

START_TEST(hypotheses_allocate_nothing_and_survive_a_snapshot) {
    Course course = {1, 2, 3, .wait = 1, .random = {5}};
    Rig *rig = rig_observer(ROVER, SETTINGS(FILTERS[_i])), *other = rig_observer(ROVER, SETTINGS(FILTERS[_i]));
    long before = allocations_made();
    bool sound = !sheave_observer_feed_value(rig->observer, 0, 1, NULL);
    for (int64_t row = -3; row < 0; row++)
        sound &= !sheave_observer_step(rig->observer, row * 50000000, NULL);
    ck_assert_int_eq(allocations_made() - before, 0);
    ck_assert(sound);
    drive(rig, &course, 0, 35);
    ck_assert_int_gt(health_of(rig).hypotheses, 1);
    ck_assert_int_eq(snapshot_restore(other, snapshot_of(rig)), SHEAVE_OK);
    ck_assert_double_eq(rig_sd(other, "rover.yaw"), rig_sd(rig, "rover.yaw"));
    Course same = course;
    drive(rig, &course, 35, 120);
    drive(other, &same, 35, 120);
    ck_assert(snapshot_matches(other, snapshot_of(rig)));
}

// A program may have set aside a fixed buffer, before there were hypotheses to make room for.
START_TEST(a_snapshot_fits_less_room_once_the_readings_have_chosen) {
    Course course = {0, 0, 2, .random = {5}};
    Rig *rig = rig_observer(ROVER, NULL), *other = rig_observer(ROVER, NULL);
    static char bytes[8192];
    drive(rig, &course, 0, 5);
    ck_assert_int_eq(sheave_observer_save(rig->observer, bytes, sizeof bytes, NULL), SHEAVE_BAD_ARGUMENT);
    drive(rig, &course, 5, 200);
    ck_assert_int_eq(sheave_observer_save(rig->observer, bytes, sizeof bytes, NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_observer_restore(other->observer, bytes, sizeof bytes, NULL), SHEAVE_OK);
    ck_assert(snapshot_matches(other, snapshot_of(rig)));
}

START_TEST(a_late_fix_is_weighed_by_every_hypothesis) {
    Rig *sorted = rig_observer(ROVER, NULL), *late = rig_observer(ROVER, SETTINGS("filter.history=8"));
    Course course = {0, 0, 2.5, .random = {5}}, same = course;
    drive(sorted, &course, 0, 15);
    drive(late, &same, 0, 10);
    drive(late, &same, 11, 15);
    drive(late, &same, 10, 11);
    ck_assert_int_gt(health_of(late).hypotheses, 1);
    ck_assert_double_eq(health_of(late).ambiguity, health_of(sorted).ambiguity);
    ck_assert_double_eq(rig_sd(late, "rover.yaw"), rig_sd(sorted, "rover.yaw"));
}

// The wait lasts several of the smoother's segments, and a restart makes new hypotheses.
START_TEST(the_smoother_follows_the_winner_from_the_first_row) {
    Course course = {5, 5, -2.9 + 1.3 * _i, .wait = 30, .random = {7}};
    Rig *rig = rig_observer(ROVER, SETTINGS("filter.max_gap=5"));
    sheave_smoother *smoother;
    ck_assert_int_eq(sheave_smoother_create(rig->observer, NULL, &smoother, NULL), SHEAVE_OK);
    for (int row = 0; row < 1100; row += row == 749 ? 201 : 1) {
        rover_feed(rig, &course, row, row % 10 == 0);
        ck_assert_int_eq(sheave_smoother_step(smoother, row * 50000000LL, NULL), SHEAVE_OK);
    }
    int64_t rows, time;
    ck_assert_int_eq(sheave_smoother_finish(smoother, &rows, NULL), SHEAVE_OK);
    int yaw = rig_index(rig, SHEAVE_COLUMNS, "rover.yaw");
    for (int row = 0; row < rows; row += 10) {
        double values[16], sds[16];
        ck_assert_int_eq(sheave_smoother_read(smoother, row, &time, values, sds, NULL, NULL), SHEAVE_OK);
        assert_near(heading_error(values[yaw], &course, (int)(time / 50000000)), 0, 0.06);
        ck_assert_double_lt(sds[yaw], 0.05);
    }
    sheave_smoother_free(smoother);
}

// The anchors lie in the plane z = 3, so the tag at z = 1 has an image at z = 5.
static const char BEACONS[] = "bodies: {tag: {joint: point}}\n"
                              "unknown: {white: 0.05}\n"
                              "sensors:\n"
                              "  a: {type: range, from: [0, 0, 3], to: tag, sd: 0.02}\n"
                              "  b: {type: range, from: [6, 0, 3], to: tag, sd: 0.02}\n"
                              "  c: {type: range, from: [2, 5, 3], to: tag, sd: 0.02}\n"
                              "  floor: {type: range, from: [1, 1, 0], to: tag, sd: 0.02}\n";

static void range_tag(Rig *rig, Random *random, int row, bool one_by_one) {
    static const double SQUARES[] = {9 + 4 + 4, 9 + 4 + 4, 1 + 9 + 4}; // of the ranges from (3, 2, 1)
    for (int i = 0; i < 3; i++)
        if (!one_by_one || row % 3 == i)
            rig_feed(rig, text_of("%c", 'a' + i), sqrt(SQUARES[i]) + 0.02 * random_normal(random));
}

START_TEST(a_mirror_solution_is_covered_until_a_reading_rules_it_out) {
    static const char *const STARTS[] = {"{}", "{position: [2, 2, 3]}", "{position: [2, 2, 3.3]}",
                                         "{position: [2, 2, 4], sd: 5}"};
    Rig *rig = rig_observer(BEACONS, SETTINGS(text_of("bodies.tag.start=%s", STARTS[_i % 4])));
    Random random = {1};
    for (int row = 0; row < 300; row++) {
        range_tag(rig, &random, row, _i >= 4);
        rig_step(rig, 0.02 * row);
    }
    ck_assert_int_eq(health_of(rig).hypotheses, 2);
    ck_assert_double_gt(health_of(rig).ambiguity, 0.05);
    assert_value(rig, "tag.z", 1, 3 * rig_sd(rig, "tag.z"));
    assert_value(rig, "tag.x", 3, 0.03);
    ck_assert_double_lt(rig_sd(rig, "tag.x"), 0.03);

    double values[6], sds[6], covariance[36];
    ck_assert_int_eq(sheave_observer_predict(rig->observer, 6100000000, values, sds, NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_observer_get_state(rig->observer, NULL, covariance, NULL), SHEAVE_OK);
    assert_near(sds[2], rig_sd(rig, "tag.z"), 0.02);
    assert_near(sqrt(covariance[14]), rig_sd(rig, "tag.z"), 1e-9);
    for (int row = 300; row < 310; row++) {
        rig_feed(rig, "floor", sqrt(4 + 1 + 1));
        rig_step(rig, 0.02 * row);
    }
    ck_assert_int_eq(health_of(rig).hypotheses, 1);
    assert_value(rig, "tag.z", 1, 0.05);
}

START_TEST(the_smoother_covers_a_mirror_solution_that_is_never_ruled_out) {
    Rig *rig = rig_observer(BEACONS, NULL);
    sheave_smoother *smoother;
    ck_assert_int_eq(sheave_smoother_create(rig->observer, NULL, &smoother, NULL), SHEAVE_OK);
    Random random = {2};
    for (int row = 0; row < 600; row++) {
        range_tag(rig, &random, row, false);
        ck_assert_int_eq(sheave_smoother_step(smoother, row * 20000000LL, NULL), SHEAVE_OK);
    }
    ck_assert_int_eq(sheave_smoother_finish(smoother, NULL, NULL), SHEAVE_OK);
    for (int row = 0; row < 600; row += 37) {
        double values[6], sds[6];
        ck_assert_int_eq(sheave_smoother_read(smoother, row, NULL, values, sds, NULL, NULL), SHEAVE_OK);
        assert_near(fabs(values[2] - 3), 2, 0.03);
        assert_near(sds[2], 4 / sqrt(2), 0.1); // the other is 4 m away, and as likely
    }
    ck_assert_int_eq(health_of(rig).hypotheses, 2);
    sheave_smoother_free(smoother);
}

// The search begins on the line through both anchors. The turn tells the path from its mirror image.
START_TEST(a_heading_and_a_side_are_found_together) {
    Course course = {-2 + 3 * _i, _i % 2 ? -8 : 8, 0.4 + 2 * _i, .random = {9}};
    Rig *rig =
        rig_observer(ROVER, SETTINGS("sensors.fix=off", "sensors.a={type: range, from: [0, 0], to: rover, sd: 0.03}",
                                     "sensors.b={type: range, from: [10, 0], to: rover, sd: 0.03}"));
    for (int row = 0; row < 300; row++) {
        Pose pose = rover_pose(&course, row);
        rover_feed(rig, &course, row, false);
        rig_feed(rig, "a", row % 4 ? NAN : hypot(pose.x, pose.y) + 0.03 * random_normal(&course.random));
        rig_feed(rig, "b", row % 4 ? NAN : hypot(pose.x - 10, pose.y) + 0.03 * random_normal(&course.random));
        rig_step(rig, row * ROVER_INTERVAL);
        ck_assert_double_lt(rover_miss(rig, &course, row), 5);
    }
    assert_value(rig, "rover.y", rover_pose(&course, 299).y, 0.1);
}

START_TEST(a_stated_side_has_no_image) {
    Rig *rig = rig_observer(BEACONS, SETTINGS("bodies.tag.start={position: [3, 2, 1.2], sd: [3, 3, 0.5]}"));
    range_tag(rig, &(Random){1}, 0, false);
    rig_step(rig, 0);
    ck_assert_int_eq(health_of(rig).hypotheses, 1);
}

// With the crank known, the linkage can close above or below the ground line. The coupler's gyro tells which.
START_TEST(a_linkage_with_no_guess_closes_the_way_that_the_readings_say) {
    static const char LINKAGE[] =
        "gravity: [0, 0, 0]\n"
        "bodies:\n"
        "  crank: {joint: hinge, inertia: 100, start: {angle: 1, rate: 1, sd: 0.01}}\n"
        "  coupler: {joint: hinge, parent: crank, at: [1, 0], inertia: 1}\n"
        "  rocker: {joint: hinge, at: [4, 0], inertia: 1}\n"
        "elements: {tie: {type: pin, from: {body: coupler, at: [4, 0]}, to: {body: rocker, at: [3, 0]}}}\n"
        "sensors: {gyro: {type: gyro, body: coupler, sd: 0.01}}\n";
    Rig *truth = rig_simulator(LINKAGE,
                               SETTINGS(text_of("bodies.rocker.start.angle=%g", _i ? -1.8 : 1.8),
                                        text_of("bodies.coupler.start.angle=%g", _i ? -2.0 : -0.5)),
                               1);
    Rig *rig = rig_observer(LINKAGE, NULL);
    for (int row = 0; row < 150; row++) {
        rig_step(truth, 0.02 * row);
        rig_pass_on(truth, rig);
        rig_step(rig, 0.02 * row);
    }
    ck_assert_int_eq(sin(rig_value(truth, "rocker.angle")) < 0, _i);
    assert_near(remainder(rig_value(rig, "rocker.angle") - rig_value(truth, "rocker.angle"), 2 * M_PI), 0, 0.05);
}

// The file says that it hangs at rest. One filter alone locks on to a wrong motion from some of these starts.
START_TEST(a_far_swing_of_a_link_with_no_sensor_is_found) {
    static const char PENDULUM[] =
        "bodies:\n"
        "  arm: {joint: hinge, axis: y, mass: 0.3, centre: [0, 0, -0.15], inertia: 2e-3, friction: 1e-3,\n"
        "        start: {angle: 0, rate: 0, sd: 0.1}}\n"
        "  tip: {joint: hinge, axis: y, parent: arm, at: [0, 0, -0.3], mass: 0.2, centre: [0, 0, -0.12],\n"
        "        inertia: 1e-3, start: {angle: 0, rate: 0, sd: 0.1}}\n"
        "sensors: {count: {type: encoder, of: arm.angle, counts_per_turn: 500}}\n";
    Random random = {4};
    int lost[2] = {0};
    for (int trial = 0; trial < 12; trial++) {
        Rig *truth = rig_simulator(PENDULUM,
                                   SETTINGS(text_of("bodies.arm.start={angle: %g, rate: %g}", random_normal(&random),
                                                    3 * random_normal(&random)),
                                            text_of("bodies.tip.start={angle: %g, rate: %g}",
                                                    2 * random_normal(&random), 6 * random_normal(&random))),
                                   0);
        Rig *rigs[] = {rig_observer(PENDULUM, NULL), rig_observer(PENDULUM, SETTINGS("filter.hypotheses=1"))};
        for (int row = 0; row < 250; row++) {
            rig_step(truth, 0.01 * row);
            for (int i = 0; i < 2; i++) {
                rig_pass_on(truth, rigs[i]);
                rig_try_step(rigs[i], 0.01 * row);
            }
        }
        for (int i = 0; i < 2; i++)
            lost[i] += fabs(remainder(rig_value(rigs[i], "tip.angle") - rig_value(truth, "tip.angle"), 2 * M_PI)) > 0.1;
    }
    ck_assert_int_eq(lost[0], 0);
    ck_assert_int_gt(lost[1], 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_heading_is_found_and_is_covered_until_then, 0, COUNT(FILTERS));
    tcase_add_loop_test(tests, a_stated_heading_and_a_robot_with_no_fixes_need_one_hypothesis, 0, 3);
    tcase_add_test(tests, the_heading_is_found_again_after_a_restart);
    tcase_add_loop_test(tests, hypotheses_allocate_nothing_and_survive_a_snapshot, 0, 2);
    tcase_add_test(tests, a_snapshot_fits_less_room_once_the_readings_have_chosen);
    tcase_add_test(tests, a_late_fix_is_weighed_by_every_hypothesis);
    tcase_add_loop_test(tests, the_smoother_follows_the_winner_from_the_first_row, 0, 3);
    tcase_add_loop_test(tests, a_mirror_solution_is_covered_until_a_reading_rules_it_out, 0, 8);
    tcase_add_test(tests, the_smoother_covers_a_mirror_solution_that_is_never_ruled_out);
    tcase_add_loop_test(tests, a_heading_and_a_side_are_found_together, 0, 3);
    tcase_add_test(tests, a_stated_side_has_no_image);
    tcase_add_loop_test(tests, a_linkage_with_no_guess_closes_the_way_that_the_readings_say, 0, 2);
    tcase_add_test(tests, a_far_swing_of_a_link_with_no_sensor_is_found);
}
