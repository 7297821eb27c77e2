// The Whipple bicycle: its published nonlinear motion, and its observer's error bars.
#include "analysis/score.h"
#include "support/rig.h"

// In the papers' own axes, x forward, y right and z down, and with their angles as coordinates.
static const char BENCHMARK[] =
    "gravity: [0, 0, 9.81]\n"
    "bodies:\n"
    "  hub: {joint: point}\n"
    "  yaw: {joint: hinge, parent: hub, axis: z, start: {angle: 0, sd: 0}}\n"
    "  roll: {joint: hinge, parent: yaw, axis: x, start: {angle: 0.6206670416477, rate: -0.6068425835418, sd: 0}}\n"
    "  pitch: {joint: hinge, parent: roll, axis: y, mass: 85, centre: [0.3, 0, -0.6], inertia: [9.2, 11, 2.8, 0, 2.4, "
    "0]}\n"
    "  steer: {joint: hinge, parent: pitch, at: [1.1, 0, 0.3], axis: [sin(pi / 10), 0, cos(pi / 10)], mass: 4,\n"
    "          centre: [-0.2, 0, -0.7], inertia: [0.05892, 0.06, 0.00708, 0, -0.00756, 0],\n"
    "          start: {angle: -0.2311385135743, rate: -0.4859824687093, sd: 0}}\n"
    "elements:\n"
    "  rear: {type: wheel, body: pitch, axis: y, radius: 0.3, ground: 0, mass: 2, inertia: [0.12, 0.0603],\n"
    "         start: {rate: -8.9129896614890, sd: 0}}\n"
    "  front: {type: wheel, body: steer, at: [-0.08, 0, -0.35], axis: y, radius: 0.35, ground: 0, mass: 3,\n"
    "          inertia: [0.28, 0.1405]}";

// Basu-Mandal, Chatterjee and Papadopoulos, Proc. R. Soc. A 463 (2007).
START_TEST(the_nine_accelerations_are_those_published) {
    static const struct {
        const char *name;
        double value;
    } PUBLISHED[] = {{"hub.z", -0.2440472102925},
                     {"pitch.angle", 0.0158853521004},
                     {"yaw.rate", -0.7830033527065},
                     {"front.rate", -8.0133620584155},
                     {"hub.ax", 0.5041626315047},
                     {"hub.ay", -0.3449706619454},
                     {"hub.az", 1.4604528332980},
                     {"yaw.acceleration", -0.8353281706379},
                     {"roll.acceleration", 7.8555281128244},
                     {"pitch.acceleration", -0.1205543897884},
                     {"steer.acceleration", 4.6198904039403},
                     {"rear.acceleration", -1.8472554144217},
                     {"front.acceleration", -2.4548072904550}};
    Rig *rig = rig_started(BENCHMARK, SETTINGS(formulation(_i)));
    for (int i = 0; i < COUNT(PUBLISHED); i++)
        assert_value(rig, PUBLISHED[i].name, PUBLISHED[i].value, 1e-9);
}

// The end state is that of a separate Newton-Euler model.
START_TEST(it_rights_itself_after_a_push) {
    Rig *rig = rig_started("datasets/bicycle/push.yaml", SETTINGS(formulation(_i), "solver.max_step=5 ms"));
    rig_step(rig, 5);
    assert_value(rig, "hub_x", 22.58388665, 1e-5);
    assert_value(rig, "hub_y", -4.83121297, 1e-5);
    assert_value(rig, "lean", 0.01034244, 1e-6);
}

// The truth has just the noise that the observer states, so no rider; the bicycle is fast enough to balance itself.
START_TEST(the_observer_has_honest_error_bars) {
    static const char *const NAMES[] = {"lean", "forward", "frame.wz", "front.f_normal"};
    const char *model = "datasets/bicycle/model.yaml";
    Rig *rig = rig_observer(model, NULL);
    Score scores[COUNT(NAMES)] = {0};
    for (uint64_t seed = 1; seed <= 24; seed++) {
        Rig *truth = rig_simulator(model, SETTINGS("simulate.set={}", "simulate.random_start=true"), seed);
        sheave_observer_reset(rig->observer);
        for (int row = 0; row < 120; row++) {
            rig_step(truth, 0.01 * row);
            rig_pass_on(truth, rig);
            rig_step(rig, 0.01 * row);
            for (int i = 0; row % 5 == 4 && i < COUNT(NAMES); i++)
                score_add(&scores[i], rig_value(rig, NAMES[i]) - rig_value(truth, NAMES[i]), rig_sd(rig, NAMES[i]));
        }
    }
    for (int i = 0; i < COUNT(NAMES); i++)
        ck_assert_msg(score_nees(&scores[i]) > 0.6 && score_nees(&scores[i]) < 1.5, "%s: NEES %.3g", NAMES[i],
                      score_nees(&scores[i]));
    ck_assert_double_lt(score_rms(&scores[0]), 0.01);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_nine_accelerations_are_those_published, 0, FORMULATIONS);
    tcase_add_loop_test(tests, it_rights_itself_after_a_push, 0, FORMULATIONS);
    tcase_add_test(tests, the_observer_has_honest_error_bars);
}
