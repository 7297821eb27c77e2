// sheave compare: what makes the truth, what a sweep or a name stands for, and who is said to win.
#include "support/comparison.h"

#include <math.h>

START_TEST(mismatch_draws_the_true_parameters_with_their_sds) {
    put_pushed_cart("type: gaussian, of: cart.position, sd: 1e6");
    succeed(
        "sheave compare cart.yaml --seeds 200 --duration 1 --step 0.5 --from 1 --mismatch 0.2 -o out.json" ONE_FILTER);
    assert_within_share(figure("out.json", "sheave", 0, "position_error"), 0.2 * 0.1 * sqrt(2 / M_PI), 0.15);
}

START_TEST(mismatch_alone_draws_the_parameters_where_it_is_given) {
    put_pushed_cart("type: gaussian, of: cart.position, sd: 1e6");
    const char *command = "sheave compare cart.yaml --seeds 200 --duration 1 --step 0.5 --from 1 -o out.json" ONE_FILTER
                          " --set parameters.mass.fixed=false --set simulate.random_start=true"
                          " --set 'bodies.cart.start={position: {value: 0, sd: 1e-9}, rate: {value: 0, sd: 1e-9}}'";
    const struct {
        const char *flag;
        double sd;
    } cases[] = {{"", 0.1}, {"--mismatch 1", 0.1}, {"--mismatch 0.2", 0.02}, {"--mismatch 0", 0}};
    for (int i = 0; i < COUNT(cases); i++) {
        succeed("%s %s", command, cases[i].flag);
        ck_assert_double_eq_tol(figure("out.json", "sheave", 0, "position_error"), cases[i].sd * sqrt(2 / M_PI),
                                0.15 * cases[i].sd + 1e-6);
    }
}

// A pendulum on a rod of 1 m, watched by a fine encoder of x.
static void put_pendulum(const char *more) {
    put_file("pendulum.yaml",
             "sheave: 1\n"
             "gravity: [0, -9.81]\n"
             "bodies:\n"
             "  arm: {joint: hinge, mass: 1, centre: [0.5, 0], inertia: 0.1, start: {angle: -1, sd: 0.01}}\n"
             "  tip: {joint: fixed, parent: arm, at: [1, 0]}\n"
             "sensors:\n"
             "  enc: {type: encoder, of: arm.angle, counts_per_turn: 1000}\n"
             "%s\n",
             more);
}

#define ROBOT "datasets/cable-robot/model.yaml --seeds 1 --duration 1 --filter ekf --quantization edge"
#define WEAK "formulation: penalty, stabilization: feedback, passes: 1, alpha: 1"

START_TEST(the_solver_of_the_filters_does_not_make_the_truth) {
    succeed("sheave compare " ROBOT " --formulation uk -o sound.json");
    succeed("sheave compare " ROBOT " --set 'solver={" WEAK "}' -o weak.json");
    for (int i = 0; i < 2; i++)
        ck_assert_double_eq(figure("weak.json", i ? "tracker" : "differences", 0, "position_error"),
                            figure("sound.json", i ? "tracker" : "differences", 0, "position_error"));
    double uk = figure("sound.json", "sheave", 0, "position_error");
    assert_within_share(figure("weak.json", "sheave", 0, "position_error"), uk, 0.05);
    ck_assert_double_gt(figure("weak.json", "sheave", 2, "position_error"), 10 * uk);

    succeed("sheave compare " ROBOT " --formulation uk --set 'simulate.set.solver={" WEAK "}' -o asked.json");
    ck_assert_double_gt(figure("asked.json", "sheave", 0, "position_error"), 10 * uk);
}

START_TEST(the_truth_takes_the_shortest_of_the_steps) {
    put_pendulum("");
    const char *command = "sheave compare pendulum.yaml --seeds 1 --duration 2 --step 0.5 --position tip" ONE_FILTER;
    const char *const pairs[][2] = {{"--set solver.max_step=0.25", "0.01"},
                                    {"--sweep solver.max_step=0.25,1ms", "1ms"}};
    for (int i = 0; i < COUNT(pairs); i++) {
        succeed("%s %s -o a.json", command, pairs[i][0]);
        succeed("%s --set simulate.set.solver.max_step=%s -o b.json", command, pairs[i][1]);
        ck_assert_double_eq(figure("a.json", "differences", 0, "velocity_error"),
                            figure("b.json", "differences", 0, "velocity_error"));
    }
}

START_TEST(the_flag_and_the_setting_both_replace_a_formulation_that_cannot_work) {
    put_file("light.yaml", "sheave: 1\nextends: " AXLE "\nsolver: {formulation: uk}\n");
    const char *command = "sheave compare light.yaml --set 'elements.*.inertia=0' --seeds 1 --duration 0.5";
    succeed("%s --formulation ukp -o flag.json", command);
    succeed("%s --set solver.formulation=ukp -o set.json", command);
    ck_assert_double_eq(figure("flag.json", "sheave", 0, "velocity_error"),
                        figure("set.json", "sheave", 0, "velocity_error"));
    ck_assert_double_eq(figure("flag.json", "tracker", 0, "failed"), 0);
}

START_TEST(an_input_without_a_value_is_warned_of) {
    put_pushed_cart(NOISY);
    const char *command = "sheave compare cart.yaml --duration 0.1" ONE_FILTER;
    assert_contains(succeed("%s --set 'simulate={}'", command).err, "the input f has no value, and is taken as 0");
    ck_assert_str_eq(succeed("%s", command).err, "");
}

START_TEST(a_swept_parameter_keeps_its_sd) {
    put_pushed_cart(NOISY);
    const char *command = "sheave compare cart.yaml --seeds 1 --duration 1 --set parameters.mass.fixed=false "
                          "--set simulate.set.mass=1.2" ONE_FILTER;
    succeed("%s --set parameters.mass.value=1.1 -o set.json", command);
    const char *const paths[] = {"mass", "parameters.mass", "'parameters.*'", "parameters.mass.value"};
    for (int i = 0; i < COUNT(paths); i++) {
        succeed("%s --sweep %s=1,1.1 -o out.json", command, paths[i]);
        ck_assert_double_eq(figure("out.json", "sheave", 1, "velocity_error"),
                            figure("set.json", "sheave", 0, "velocity_error"));
    }
}

START_TEST(a_body_stands_for_its_moving_axes_and_positions_bring_their_rates) {
    put_pendulum("outputs: {ex: tip.x, ey: tip.y, evx: tip.vx, evy: tip.vy, twice: 2 * tip.vx}");
    const char *command = "sheave compare pendulum.yaml --seeds 1 --duration 0.5" ONE_FILTER;
    succeed("%s --position tip.x,tip.y --velocity tip.vx,tip.vy -o full.json", command);
    assert_contains(succeed("%s --position tip", command).out, "tip.x and tip.y\nVelocity: tip.vx and tip.vy\n");
    const char *const flags[] = {"--position tip", "--position tip.x,tip.y", "--velocity tip", "--position ex,ey",
                                 "--position ex,ey --velocity evx,evy"};
    for (int i = 0; i < COUNT(flags); i++) {
        succeed("%s %s -o out.json", command, flags[i]);
        assert_within_share(figure("out.json", "differences", 0, "velocity_error"),
                            figure("full.json", "differences", 0, "velocity_error"), 1e-12);
    }
    assert_contains(succeed("%s --velocity twice", command).out, "do not know what twice is the rate of");
    assert_contains(shell("%s --position arm", command).err, "names no point that moves; choose among arm.");

    succeed("sheave simulate pendulum.yaml --duration 0.5 --columns tip.x,tip.y -o log.csv");
    Outcome outcome = succeed("sheave compare pendulum.yaml log.csv --truth log.csv --position tip" ONE_FILTER);
    ck_assert(strstr(outcome.out, "position error") && !strstr(outcome.out, "velocity error"));
}

START_TEST(a_sweep_repeats_only_the_filters_that_it_bears_on) {
    Outcome outcome = succeed("sheave compare " ROBOT " --sweep solver.alpha=1e4,1e6 -o out.csv");
    ck_assert_str_eq(succeed("grep ^sheave out.csv | cut -d, -f2,5").out, "uk,\nukp,\npenalty,1e4\npenalty,1e6\n");
    assert_contains(outcome.out, "No filter is clearly ahead: 4 tie");
}

// The seeds' own figures say whether a lead is clear: over 1%, and over three standard errors or a half.
START_TEST(a_lead_within_the_scatter_of_the_seeds_is_a_tie) {
    const char *command = "sheave compare " AXLE " --duration 1 --formulation uk --filter ekf --each-seed -o out.json "
                          "--set simulate.disturbances=true --velocity chassis";
    int ties = 0, wins = 0;
    for (int first = 1; first < 24; first += 2) {
        Outcome outcome = succeed("%s --seeds %d-%d", command, first, first + 1);
        double errors[4];
        for (int i = 0; i < 4; i++)
            errors[i] = figure("out.json", "sheave", i, "velocity_error");
        double one = errors[0] - errors[1], two = errors[2] - errors[3], lead = fabs(one + two) / 2;
        double least = fmin(errors[0] + errors[2], errors[1] + errors[3]) / 2;
        bool large = lead > 0.01 * least, clear = large && (lead > 3 * fabs(one - two) / 2 || lead > least / 2);
        assert_contains(outcome.out, clear ? "has the smallest velocity error" : "No filter is clearly ahead");
        ties += large && !clear;
        wins += clear;
    }
    ck_assert(ties > 0 && wins > 0);
}

START_TEST(filters_are_ranked_within_each_simulated_scene) {
    put_pushed_cart("type: encoder, of: cart.position, step: 0.01");
    Outcome outcome = succeed("sheave compare cart.yaml --seeds 1 --duration 1 --filter ekf --quantization edge "
                              "--sweep sensors.ruler.step=0.1,0.001");
    assert_contains(outcome.out, "With step=0.1: No filter is clearly ahead: 3 tie");
    assert_contains(outcome.out, "With step=0.001: No filter is clearly ahead: 3 tie");
    ck_assert(!strstr(outcome.out, "smallest"));
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, mismatch_draws_the_true_parameters_with_their_sds);
    tcase_add_test(tests, mismatch_alone_draws_the_parameters_where_it_is_given);
    tcase_add_test(tests, the_solver_of_the_filters_does_not_make_the_truth);
    tcase_add_test(tests, the_truth_takes_the_shortest_of_the_steps);
    tcase_add_test(tests, the_flag_and_the_setting_both_replace_a_formulation_that_cannot_work);
    tcase_add_test(tests, an_input_without_a_value_is_warned_of);
    tcase_add_test(tests, a_swept_parameter_keeps_its_sd);
    tcase_add_test(tests, a_body_stands_for_its_moving_axes_and_positions_bring_their_rates);
    tcase_add_test(tests, a_sweep_repeats_only_the_filters_that_it_bears_on);
    tcase_add_test(tests, a_lead_within_the_scatter_of_the_seeds_is_a_tie);
    tcase_add_test(tests, filters_are_ranked_within_each_simulated_scene);
}
