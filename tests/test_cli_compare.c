// sheave compare: its figures, against closed forms and against what simulate and run give one at a time.
#include "support/comparison.h"

#include <math.h>

START_TEST(differences_of_noisy_readings_have_the_textbook_error) {
    put_pushed_cart(NOISY);
    succeed("sheave compare cart.yaml --seeds 4 --duration 10 -o out.json" ONE_FILTER);
    assert_within_share(figure("out.json", "differences", 0, "position_error"), 0.01, 0.04);
    assert_within_share(figure("out.json", "differences", 0, "velocity_error"), sqrt(2) * 0.01 / 0.01, 0.04);
}

START_TEST(a_sweep_of_the_resolution_scales_the_rounding_error) {
    put_pushed_cart("type: encoder, of: cart.position, step: 0.01");
    succeed(
        "sheave compare cart.yaml --seeds 1 --sweep sensors.ruler.step=0.00141421,0.0141421 -o out.json" ONE_FILTER);
    assert_within_share(figure("out.json", "differences", 0, "position_error"), 0.00141421 / sqrt(12), 0.05);
    assert_within_share(figure("out.json", "differences", 1, "position_error"), 0.0141421 / sqrt(12), 0.05);
    ck_assert_str_eq(json_string_value(json_object_get(record("out.json", "sheave", 1), "sweep.sensors.ruler.step")),
                     "0.0141421");
}

// Counts so fine that only the baseline's own integration errs: the axle's path must be the simulator's.
START_TEST(kinematics_follows_rolling_wheels_round_their_curves) {
    succeed("sheave compare " AXLE
            " --seeds 1 --duration 5 --set 'sensors.*.counts_per_turn=1e8' -o out.json" ONE_FILTER);
    ck_assert_double_lt(figure("out.json", "differences", 0, "position_error"), 2e-6);
}

START_TEST(kinematics_finds_a_point_from_its_lines) {
    succeed("sheave compare datasets/crowfoot/model.yaml --seeds 1 --duration 1 --set 'sensors.*.step=1e-7' "
            "-o out.json" ONE_FILTER);
    ck_assert_double_lt(figure("out.json", "differences", 0, "position_error"), 3e-7);
}

static double tracker_error(const Sheet *log, double alpha, double beta, double gamma) {
    const double *readings = sheet_column(log, "ruler"), *truth = sheet_column(log, "cart.vx"), h = 0.01;
    double x = readings[0], v = 0, a = 0, squares = pow(truth[0], 2);
    for (int row = 1; row < log->rows; row++) {
        double expected = x + h * v + h * h * a / 2, miss = readings[row] - expected;
        x = expected + alpha * miss;
        v += h * a + beta * miss / h;
        a += gamma * miss / (h * h);
        squares += pow(v - truth[row], 2);
    }
    return sqrt(squares / log->rows);
}

START_TEST(the_tracker_is_as_good_as_the_best_of_a_grid_of_gains) {
    put_pushed_cart(NOISY);
    succeed("sheave simulate cart.yaml --set 'simulate.inputs.f=3*sin(2*t)' --duration 5 --columns cart.x,cart.vx -o "
            "log.csv");
    succeed("sheave compare cart.yaml log.csv --truth log.csv --velocity cart.vx -o out.json" ONE_FILTER);
    Sheet log = read_sheet("log.csv");
    double least = INFINITY;
    for (int i = 0; i < 20 * 25 * 30; i++)
        least = fmin(least, tracker_error(&log, pow(0.8, i % 20), pow(0.7, i / 20 % 25), pow(0.6, floor(i / 500.0))));
    double tuned = figure("out.json", "tracker", 0, "velocity_error");
    ck_assert_double_lt(tuned, 1.01 * least);
    ck_assert_double_gt(tuned, 0.95 * least);
}

START_TEST(a_seed_scores_as_simulate_and_run_would) {
    const char *varied = "--set simulate.random_start=true --set simulate.disturbances=true --duration 2";
    succeed("sheave compare " AXLE " %s --seeds 7-7 --from 0.5 -o out.json --formulation ukp --filter sqrt "
            "--quantization gaussian",
            varied);
    succeed("sheave simulate " AXLE " %s --seed 7 -o log.csv", varied);
    succeed("sheave run " AXLE " log.csv -o result.csv --formulation ukp --filter sqrt --quantization gaussian");
    Sheet truth = read_sheet("log.csv"), result = read_sheet("result.csv");
    const char *const names[][2] = {{"chassis.vx", "chassis.vx_sd"}, {"chassis.vy", "chassis.vy_sd"}};
    double squares = 0, scaled = 0, rows = truth.rows - 50;
    for (int axis = 0; axis < 2; axis++)
        for (int row = 50; row < truth.rows; row++) {
            double miss = sheet_column(&result, names[axis][0])[row] - sheet_column(&truth, names[axis][0])[row];
            squares += miss * miss;
            scaled += pow(miss / sheet_column(&result, names[axis][1])[row], 2);
        }
    assert_within_share(figure("out.json", "sheave", 0, "velocity_error"), sqrt(squares / rows), 1e-9);
    assert_within_share(figure("out.json", "sheave", 0, "velocity_nees"), scaled / rows / 2, 1e-9);

    succeed("sheave compare " AXLE
            " log.csv --truth log.csv --from 0.5 --result mine=result.csv -o log.json" ONE_FILTER);
    assert_within_share(figure("log.json", "mine", 0, "velocity_error"), sqrt(squares / rows), 1e-9);
    assert_within_share(figure("log.json", "mine", 0, "velocity_nees"), scaled / rows / 2, 1e-9);
}

START_TEST(the_spread_is_that_of_the_seeds) {
    put_pushed_cart(NOISY);
    succeed("sheave compare cart.yaml --seeds 3 --duration 1 -o all.json" ONE_FILTER);
    succeed("sheave compare cart.yaml --seeds 3 --duration 1 --each-seed -o each.json" ONE_FILTER);
    double errors[3], mean = 0, squares = 0;
    for (int seed = 0; seed < 3; seed++)
        mean += (errors[seed] = figure("each.json", "sheave", seed, "position_error")) / 3;
    for (int seed = 0; seed < 3; seed++)
        squares += pow(errors[seed] - mean, 2);
    ck_assert_double_gt(squares, 0);
    assert_within_share(figure("all.json", "sheave", 0, "position_error"), mean, 1e-12);
    assert_within_share(figure("all.json", "sheave", 0, "position_error_spread"), sqrt(squares / 2), 1e-9);
    ck_assert_double_eq(figure("all.json", "sheave", 0, "position_error_min"),
                        fmin(errors[0], fmin(errors[1], errors[2])));
    ck_assert_double_eq(figure("all.json", "sheave", 0, "position_error_max"),
                        fmax(errors[0], fmax(errors[1], errors[2])));
    ck_assert_double_gt(figure("all.json", "sheave", 0, "time_per_step"), 0);
}

START_TEST(neither_jobs_nor_a_split_of_the_seeds_changes_a_figure) {
    put_pushed_cart(NOISY);
    const char *command = "sheave compare cart.yaml --duration 0.3 --mismatch 1 --each-seed -o - ";
    const char *untimed = "| cut -d, -f1-11,13-";
    succeed("%s --seeds 5 -j 1 %s > whole.csv", command, untimed);
    succeed("%s --seeds 1-2 -j 4 %s > parts.csv", command, untimed);
    succeed("%s --seeds 3-5 -j 2 %s | tail -n +2 >> parts.csv", command, untimed);
    ck_assert_str_eq(succeed("wc -l < whole.csv").out, "101\n"); // 3 x 3 x 2 filters and 2 baselines, 5 times
    assert_contains(file_text("whole.csv"),
                    "estimator,formulation,filter,quantization,seed,position_error,velocity_error,"
                    "position_nees,velocity_nees,consistency,constraint_error,moments,problem\n");
    succeed("cmp whole.csv parts.csv");
}

// With no sensor to speak of, the error after 1 s is 1 / mass - 1: about the mass's own error.
START_TEST(the_verdict_says_when_seeds_do_not_differ_and_how_rivals_fare) {
    assert_contains(succeed("sheave compare " AXLE " --duration 0.5" ONE_FILTER).out, "Every seed gave the same log");
    simulate_axle(1);
    succeed("sheave run " AXLE " log.csv --smooth -o smooth.csv && head -n 30 smooth.csv > short.csv");
    Outcome outcome = succeed("sheave compare " AXLE " log.csv --truth truth.csv --result smooth.csv --result "
                              "short.csv --sweep elements.left.radius=0.3,0.4" ONE_FILTER);
    assert_contains(outcome.out, "Against smooth.csv, uk ekf edge, radius=");
    assert_contains(outcome.out, "short.csv was scored at only 29 moments, and the filters at 101.");
}

START_TEST(a_failure_is_counted_and_the_rest_go_on) {
    succeed("sheave compare " AXLE
            " --seeds 2 --duration 0.5 --set 'elements.*.inertia=0' --set 'elements.*.friction=0' "
            "--filter ekf --quantization edge -o out.json");
    ck_assert_double_eq(figure("out.json", "sheave", 0, "failed"), 2);
    assert_contains(json_string_value(json_object_get(record("out.json", "sheave", 0), "problem")), "uk needs");
    ck_assert_double_nan(figure("out.json", "sheave", 0, "velocity_error"));
    ck_assert_double_eq(figure("out.json", "sheave", 1, "failed"), 0);
    assert_within_share(figure("out.json", "sheave", 1, "velocity_error"),
                        figure("out.json", "sheave", 2, "velocity_error"), 0.01);

    Outcome alone = shell("sheave compare " AXLE " --duration 0.5 --set 'elements.*.inertia=0'" ONE_FILTER);
    ck_assert_int_ne(alone.status, 0);
    assert_contains(alone.out, "Every filter failed.");
}

START_TEST(baselines_give_no_figure_where_kinematics_has_no_answer) {
    Outcome outcome = succeed(
        "sheave compare datasets/cable-robot/two-encoders.yaml --seeds 1 --duration 0.5 -o out.json" ONE_FILTER);
    assert_contains(outcome.out, "the readings alone do not determine the position");
    ck_assert_double_nan(figure("out.json", "tracker", 0, "position_error"));
}

START_TEST(a_log_without_a_truth_still_gives_consistency_and_time) {
    simulate_axle(1);
    Outcome outcome = succeed("sheave compare " AXLE " log.csv --set filter.method=sqrt -o out.json");
    assert_contains(outcome.out, "penalty sqrt gaussian");
    ck_assert(!strstr(outcome.out, "ekf") && !strstr(outcome.out, "tracker"));
    ck_assert_double_gt(figure("out.json", "sheave", 0, "consistency"), 0.1);
    ck_assert_double_nan(figure("out.json", "sheave", 0, "position_error"));
}

START_TEST(a_truth_and_a_result_with_epoch_stamps_follow_the_clock_of_the_log) {
    put_pushed_cart(NOISY);
    put_file("log.csv", "t,f,ruler\n1700000000,0,0\n1700000001,0,0\n1700000002,0,0\n1700000003,0,0\n");
    put_file("truth.csv", "t,cart.position\n1700000001,1\n1700000002,2\n1700000003,3\n");
    put_file("other.csv", "t,cart.position\n1700000002,2.5\n1700000003,3.5\n");
    succeed("sheave compare cart.yaml log.csv --truth truth.csv --result other.csv -o out.json" ONE_FILTER);
    assert_within_share(figure("out.json", "sheave", 0, "position_error"), sqrt((1 + 4 + 9) / 3.0), 1e-9);
    assert_within_share(figure("out.json", "other.csv", 0, "position_error"), 0.5, 1e-9);
}

START_TEST(texts_stay_text_in_csv) {
    put_pushed_cart(NOISY);
    succeed("sheave compare cart.yaml --seeds 1 --duration 0.1 --sweep 'simulate.inputs.f=-1, -sin(t),max(1, t)' -o "
            "out.csv" ONE_FILTER);
    assert_contains(file_text("out.csv"), "edge,-1,1,0,");
    assert_contains(file_text("out.csv"), "edge,\"'-sin(t)\",1,0,");
    assert_contains(file_text("out.csv"), "edge,\"max(1, t)\",1,0,");
}

static const struct {
    const char *arguments;
    int status;
    const char *message;
} refusals[] = {
    {"--filter ekf,ukff", 2, "there is no filter 'ukff'; did you mean 'ukf'?"},
    {"--filter ekf,ekf", 2, "ekf is given twice"},
    {"--filter ekf --set filter.method=ukf", 2, "keep one"},
    {"--sweep solver.formulation=uk", 2, "give its values with --formulation"},
    {"--sweep solver.alpha", 2, "lacks a value"},
    {"--sweep solver.alpha=1,", 2, "lacks a value"},
    {"--sweep solver.alfa=1,2", 1, "--sweep solver.alfa=1: unknown key 'alfa' in solver; did you mean 'alpha'?"},
    {"--sweep alpha=1,100", 1, "--sweep alpha: the key needs its section; did you mean 'solver.alpha'?"},
    {"--sweep counts_per_turn=50,100", 1, "did you mean 'sensors.*.counts_per_turn'?"},
    {"--sweep 'solver={passes: 1}'", 2, "sweep its keys"},
    {"--sweep solver.alpha=1,2 --formulation uk", 2, "changes none of these filters; give --formulation penalty"},
    {"--sweep solver.frequency=1,2", 2, "give --set solver.stabilization=feedback"},
    {"--sweep solver.damping_ratio=1,2", 2, "give --set solver.stabilization=feedback"},
    {"--mismatch 1", 2, "no parameter has an sd"},
    {"--seeds 0", 2, "--seeds cannot be '0'"},
    {"--seeds 5-2", 2, "--seeds cannot be '5-2'"},
    {"--duration 100h", 2, "give more seeds of fewer rows"},
    {"--from 11", 2, "leave out the whole simulation"},
    {"--truth truth.csv", 2, "give the LOG too"},
    {"--position chassis.x,chassis.yaw", 2, "give quantities of one unit"},
    {"--position chasis.x", 1, "did you mean 'chassis.x'?"},
    {"log.csv --truth late.csv --position chassis.x,chassis.y", 1, "the truth has no column chassis.y"},
    {"-o nowhere/out.csv", 1, "create its folder first"},
    {"-o out.h5", 2, "give a .csv or .json file"},
    {"log.csv --seeds 2", 2, "leave them out, or the LOG"},
    {"log.csv log.csv", 2, "there are 2 logs"},
    {"- < log.csv", 2, "cannot be read twice"},
    {"log.csv --from 5", 1, "log.csv: no row lies between --from and --to"},
    {"log.csv --truth late.csv", 1, "late.csv: no true value falls within"},
    {"log.csv --truth truth.csv --result log.csv", 1, "log.csv: no header names the model's columns"},
    {"log.csv --truth truth.csv --result late.csv -o late.csv", 1, "would replace the input"},
};

START_TEST(bad_requests_are_refused) {
    simulate_axle(1);
    put_file("late.csv", "t,chassis.x\n50,0\n51,0\n");
    Outcome outcome = shell("sheave compare " AXLE " %s", refusals[_i].arguments);
    assert_status(outcome, refusals[_i].status);
    assert_contains(outcome.err, refusals[_i].message);
    ck_assert_str_eq(outcome.out, "");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, differences_of_noisy_readings_have_the_textbook_error);
    tcase_add_test(tests, a_sweep_of_the_resolution_scales_the_rounding_error);
    tcase_add_test(tests, kinematics_follows_rolling_wheels_round_their_curves);
    tcase_add_test(tests, kinematics_finds_a_point_from_its_lines);
    tcase_add_test(tests, the_tracker_is_as_good_as_the_best_of_a_grid_of_gains);
    tcase_add_test(tests, a_seed_scores_as_simulate_and_run_would);
    tcase_add_test(tests, the_spread_is_that_of_the_seeds);
    tcase_add_test(tests, neither_jobs_nor_a_split_of_the_seeds_changes_a_figure);
    tcase_add_test(tests, the_verdict_says_when_seeds_do_not_differ_and_how_rivals_fare);
    tcase_add_test(tests, a_failure_is_counted_and_the_rest_go_on);
    tcase_add_test(tests, baselines_give_no_figure_where_kinematics_has_no_answer);
    tcase_add_test(tests, a_log_without_a_truth_still_gives_consistency_and_time);
    tcase_add_test(tests, a_truth_and_a_result_with_epoch_stamps_follow_the_clock_of_the_log);
    tcase_add_test(tests, texts_stay_text_in_csv);
    tcase_add_loop_test(tests, bad_requests_are_refused, 0, COUNT(refusals));
}
