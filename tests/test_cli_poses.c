// Logs of still poses, and junctions with no mass at rest.
#include "core/random.h"
#include "support/command.h"
#include "support/rig.h"

#include <sheave/smoother.h>

#include <stdio.h>

// A pen hangs on two strings from (0, 0) and (span, 0). A ruler may give its x.
static const char PLOTTER[] = "motion: still\n"
                              "gravity: [0, -9.81, 0]\n"
                              "parameters: {span: {value: 2, sd: 0.05}}\n"
                              "bodies: {pen: {joint: planar, start: {position: [1, -3], angle: {sd: 0}}}}\n"
                              "sensors:\n"
                              "  left: {type: range, from: [0, 0], to: pen, sd: 1 mm}\n"
                              "  right: {type: range, from: [span, 0], to: pen, sd: 1 mm}\n"
                              "  ruler: {type: gaussian, of: pen.x, sd: 1 mm}\n";
static const double SPAN = 2.03;

typedef struct Place {
    double x, y, left, right, ruler;
} Place;

static Place next_place(Random *random) {
    double x = 0.2 + 1.6 * random_uniform(random), y = -1.5 - random_uniform(random);
    return (Place){x, y, hypot(x, y) + 1e-3 * random_normal(random), hypot(SPAN - x, y) + 1e-3 * random_normal(random),
                   x + 1e-3 * random_normal(random)};
}

// The poses with a ruler calibrate the span, which then serves those without.
START_TEST(poses_are_unrelated_whatever_their_times_and_share_the_parameters) {
    Rig *rig = rig_observer(PLOTTER, NULL);
    Random random = {1};
    double squares = 0;
    for (int row = 0; row < 200; row++) {
        Place place = next_place(&random);
        rig_feed(rig, "left", place.left);
        rig_feed(rig, "right", place.right);
        rig_feed(rig, "ruler", row < 100 ? place.ruler : NAN);
        rig_step(rig, row * (_i ? 1e4 : 1e-3));
        squares += pow((rig_value(rig, "pen.x") - place.x) / rig_sd(rig, "pen.x"), 2);
        assert_value(rig, "pen.y", place.y, 4 * rig_sd(rig, "pen.y"));
        assert_value(rig, "pen.vx", 0, 0);
    }
    assert_near(squares / 200, 1, 0.3);
    assert_value(rig, "span.value", SPAN, 3 * rig_sd(rig, "span.value"));
    ck_assert_double_lt(rig_sd(rig, "span.value"), 1e-3);
    sheave_health health = {.size = sizeof health};
    ck_assert_int_eq(sheave_observer_health(rig->observer, &health, NULL), SHEAVE_OK);
    ck_assert_int_eq(health.restarts, 0);
}

START_TEST(the_smoother_gives_early_poses_what_later_ones_taught) {
    Rig *rig = rig_observer(PLOTTER, NULL);
    sheave_smoother *smoother;
    ck_assert_int_eq(sheave_smoother_create(rig->observer, NULL, &smoother, NULL), SHEAVE_OK);
    Random random = {2};
    Place first = {0};
    for (int row = 0; row < 30; row++) {
        Place place = next_place(&random);
        first = row ? first : place;
        rig_feed(rig, "left", place.left);
        rig_feed(rig, "right", place.right);
        rig_feed(rig, "ruler", row ? place.ruler : NAN);
        ck_assert_int_eq(sheave_smoother_step(smoother, row, NULL), SHEAVE_OK);
    }
    double values[8], sds[8];
    ck_assert_int_eq(sheave_smoother_finish(smoother, NULL, NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_smoother_read(smoother, 0, NULL, values, sds, NULL, NULL), SHEAVE_OK);
    assert_near(values[0], first.x, 3 * sds[0]);
    ck_assert_double_lt(sds[0], 3e-3);
    sheave_smoother_free(smoother);
}

START_TEST(a_log_without_times_is_fitted_run_and_scored) {
    put_file("plotter.yaml", "sheave: 1\n%s", PLOTTER);
    FILE *log = fopen("poses.csv", "w");
    ck_assert_ptr_nonnull(log);
    fprintf(log, "left,right,ruler,pen.y\n");
    Random random = {3};
    for (int row = 0; row < 40; row++) {
        Place place = next_place(&random);
        fprintf(log, "%.6f,%.6f,%.6f,%.6f\n", place.left, place.right, place.ruler, place.y);
    }
    fclose(log);
    succeed("sheave fit plotter.yaml poses.csv -o fitted.yaml");
    sheave_parameter_info span = {.size = sizeof span};
    ck_assert_int_eq(sheave_model_parameter(rig_model("fitted.yaml", NULL), 0, &span, NULL), SHEAVE_OK);
    assert_near(span.value, SPAN, 3e-3);
    succeed("sheave run fitted.yaml poses.csv --truth poses.csv --require sound -o out.csv");
    Sheet out = read_sheet("out.csv");
    ck_assert(out.rows == 40 && sheet_column(&out, "t")[39] == 39 && !sheet_has(&out, "pen.vx"));
    assert_contains(shell("sheave run plotter.yaml poses.csv --set motion=continuous").err, "log.time");
}

START_TEST(a_simulation_draws_each_pose_afresh_for_one_rig) {
    Rig *rig = rig_simulator(
        PLOTTER, SETTINGS("simulate.random_start=true", "bodies.pen.start.position={value: [1, -3], sd: 0.2}"), 1);
    double squares = 0, span = 0;
    for (int row = 0; row < 400; row++) {
        rig_step(rig, row);
        squares += pow(rig_value(rig, "pen.x") - 1, 2);
        span = row ? span : rig_value(rig, "span.value");
        assert_value(rig, "span.value", span, 0);
    }
    ck_assert(span != 2);
    assert_near(sqrt(squares / 400), 0.2, 0.02);
}

// Three legs of 5 m from a circle of radius 3 m meet 4 m below it, and each carries a third of the load times 5/4.
START_TEST(a_junction_with_no_mass_starts_at_equilibrium) {
    static const char BRIDLE[] = "start: equilibrium\n"
                                 "bodies:\n"
                                 "  ring: {joint: point, start: {position: [1, 0.5, -2]}}\n"
                                 "  load: {joint: point, mass: 120, start: {position: [3, 1, -3]}}\n"
                                 "elements:\n"
                                 "  a: {type: line, from: [3, 0, 0], to: ring, length: 5}\n"
                                 "  b: {type: line, from: [-1.5, 1.5 * sqrt(3), 0], to: ring, length: 5}\n"
                                 "  c: {type: line, from: [-1.5, -1.5 * sqrt(3), 0], to: ring, length: 5}\n"
                                 "  sling: {type: line, from: ring, to: load, length: 2}";
    static const char *const VARIANTS[][3] = {
        {"bodies.ring.mass=0", "bodies.load.mass=120"},
        {"bodies.ring.start={}", "solver.formulation=penalty"},
        {"bodies.load=off", "elements.sling={type: force, at: ring, force: [0, 0, -1177.2]}"}};
    for (int observed = 0; observed < 2; observed++) {
        Rig *rig = observed ? rig_observer(BRIDLE, VARIANTS[_i]) : rig_simulator(BRIDLE, VARIANTS[_i], 0);
        for (int time = 0; time < 2; time++) {
            rig_step(rig, 0.1 * time);
            assert_value(rig, "ring.z", -4, 1e-6);
            assert_value(rig, "b.tension", 120 * 9.81 / 3 * 5 / 4, 0.01);
        }
    }
}

// For three rows the log puts the two ends farther apart than the rods reach.
START_TEST(restart_leaves_out_the_rows_that_cannot_even_be_assembled) {
    put_file("rods.yaml", "sheave: 1\n"
                          "bodies: {knot: {joint: point, start: {position: [1, 0, -1]}}}\n"
                          "elements:\n"
                          "  a: {type: rod, from: [0, 0, 0], to: knot, length: 2}\n"
                          "  b: {type: rod, from: [log.span, 0, 0], to: knot, length: 2}\n"
                          "sensors: {side: {type: gaussian, of: knot.y, sd: 0.01}}\n");
    put_file("log.csv", "t,span,side\n0,2,0\n0.01,2,0\n0.02,9,0\n0.03,9,0\n0.04,9,0\n0.05,2,0\n0.06,2,0\n");
    assert_status(shell("sheave run rods.yaml log.csv"), 3);
    succeed("sheave run rods.yaml log.csv --restart -o out.csv");
    Sheet out = read_sheet("out.csv");
    ck_assert_int_eq(out.rows, 4);
    assert_near(sheet_column(&out, "knot.z")[3], -sqrt(3), 1e-3);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, poses_are_unrelated_whatever_their_times_and_share_the_parameters, 0, 2);
    tcase_add_test(tests, the_smoother_gives_early_poses_what_later_ones_taught);
    tcase_add_test(tests, a_log_without_times_is_fitted_run_and_scored);
    tcase_add_test(tests, a_simulation_draws_each_pose_afresh_for_one_rig);
    tcase_add_loop_test(tests, a_junction_with_no_mass_starts_at_equilibrium, 0, 3);
    tcase_add_test(tests, restart_leaves_out_the_rows_that_cannot_even_be_assembled);
}
