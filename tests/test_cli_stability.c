// sheave check --sweep.
#include "support/command.h"
#include "support/rig.h"

#include <stdio.h>

// The speeds of Meijaard, Papadopoulos, Ruina and Schwab, Proc. R. Soc. A 463 (2007).
START_TEST(a_sweep_finds_the_bicycles_two_critical_speeds) {
    const char *text = succeed("sheave check datasets/bicycle/push.yaml --set lean_rate=0 --sweep speed=3:7:3 "
                               "--duration 0 --summary summary.json")
                           .out;
    assert_contains(text, "Over speed it is stable from 4.29238 to 6.02426.");
    double from, to;
    const char *range = strstr(file_text("summary.json"), "\"from\"");
    ck_assert_int_eq(sscanf(range, "\"from\": %lf, \"to\": %lf", &from, &to), 2); // NOLINT(cert-err34-c)
    assert_near(from, 4.29238254, 1e-6);
    assert_near(to, 6.02426202, 2e-6);
}

// A pendulum on its head is held by a spring of more than m g l.
START_TEST(a_second_sweep_shows_how_the_range_moves) {
    put_file("model.yaml",
             "sheave: 1\nparameters: {spring: 0, weight: 1}\ngravity: [0, -10, 0]\n"
             "bodies: {arm: {joint: hinge, mass: weight, centre: [0, 1], torque: -spring * arm.angle}}\n");
    const char *text =
        succeed("sheave check model.yaml --sweep spring=0:25:4 --sweep 'weight=500 gram,2,3' | tr -s ' '").out;
    assert_contains(text, "\n0.5 from 5 to 25\n2 from 20 to 25\n3 at none of the values tried\n");
}

START_TEST(a_start_that_is_not_steady_is_not_called_stable) {
    put_file("model.yaml", "sheave: 1\nparameters: {push: 0}\n"
                           "bodies: {bob: {joint: slide, mass: 1, force: push - bob.position}}\n");
    const char *text = succeed("sheave check model.yaml --sweep push=0,1,2 | tr '\\n' ' '").out;
    assert_contains(text, "Over push it is stable at 0.");
    assert_contains(text, "At 2 of the values swept the start is neither at rest nor in a steady motion");
    assert_contains(succeed("sheave check model.yaml --sweep push=0,1,2 --set start=equilibrium").out,
                    "stable from 0 to 2.");
}

START_TEST(bad_sweeps_are_refused) {
    static const char *const CASES[][2] = {{"speed", "lacks its values"},
                                           {"speed=5:1", "must rise"},
                                           {"speed=1:5:1", "give a count"},
                                           {"sped=1:5", "'sped'"},
                                           {"speed=1,2 --sweep speed=3,4", "swept twice"}};
    assert_contains(succeed("! sheave check datasets/bicycle/model.yaml --duration 0 --sweep %s", CASES[_i][0]).err,
                    CASES[_i][1]);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, a_sweep_finds_the_bicycles_two_critical_speeds);
    tcase_add_test(tests, a_second_sweep_shows_how_the_range_moves);
    tcase_add_test(tests, a_start_that_is_not_steady_is_not_called_stable);
    tcase_add_loop_test(tests, bad_sweeps_are_refused, 0, 5);
}
