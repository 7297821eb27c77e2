// A load falls on to its line: the moment, the peak and the impulse, with their error bars.
#include "support/rig.h"

#define G 9.81
#define MASS 60
#define DROP 0.4

// Only the height is uncertain.
static const char *dropped(const char *keys) {
    return text_of("bodies: {load: {joint: slide, axis: z, mass: 60, start: {position: {value: -2.6, sd: 2 mm}, rate: "
                   "{value: 0, sd: 0}}}}\n"
                   "elements: {rope: {type: line, from: [0, 0, 0], to: load, length: 3, %s}}\nunknown: {white: 0}\n",
                   keys);
}

static Rig *simulator_or_observer(bool observes, const char *model, const char *const *settings) {
    Rig *rig = observes ? rig_observer(model, settings) : rig_simulator(model, settings, 0);
    rig_step(rig, 0);
    return rig;
}

// J = m sqrt(2 g h), so its sd is J sd(h) / 2h.
START_TEST(a_rigid_line_takes_the_impulse_of_the_fall_in_one_row) {
    Rig *rig = simulator_or_observer(_i % 2, dropped("start: slack"), SETTINGS(formulation(_i / 2)));
    double exact = MASS * sqrt(2 * G * DROP);
    rig_step(rig, 0.25);
    assert_value(rig, "rope.impulse", 0, 0);
    rig_step(rig, 0.3);
    assert_value(rig, "rope.impulse", exact, 1e-4 * exact);
    if (rig->observer)
        assert_near(rig_sd(rig, "rope.impulse") / (exact * 0.002 / (2 * DROP)), 1, 0.02);
    rig_step(rig, 0.35);
    assert_value(rig, "rope.impulse", 0, 0);
    assert_value(rig, "rope.peak", MASS * G, 1e-6);
}

// The bounce is over between two rows. By energy, T = m g + sqrt((m g)^2 + 2 k m g h).
START_TEST(an_elastic_line_keeps_its_peak_between_rows) {
    double stiffness = _i / 4 ? 1e9 : 2e5, root = sqrt(pow(MASS * G, 2) + 2 * stiffness * MASS * G * DROP);
    Rig *rig = simulator_or_observer(_i % 2, dropped(text_of("stiffness: %g", stiffness)),
                                     SETTINGS(_i / 2 % 2 ? "solver.integrator=implicit" : "solver.integrator=auto"));
    rig_step(rig, 0.2);
    rig_step(rig, 0.45);
    assert_value(rig, "rope.tension", 0, 0);
    assert_value(rig, "rope.peak", MASS * G + root, 2e-3 * root);
    if (!rig->observer)
        return;
    sheave_health health = {.size = sizeof health};
    ck_assert(!sheave_observer_health(rig->observer, &health, NULL));
    ck_assert_uint_eq(health.events, SHEAVE_EVENT_TAUT | SHEAVE_EVENT_SLACK);
    // On steel the moment is uncertain by more than the bounce lasts, and some of that is left in the sd.
    double ratio = rig_sd(rig, "rope.peak") / (stiffness * MASS * G * 0.002 / root);
    ck_assert_msg(ratio > 0.9 && ratio < (_i / 4 ? 10 : 1.1), "the sd is %g times the exact one", ratio);
}

// A lift that grows as 100 t^2 takes the weight off a rigid line at t0, and from then on z'' = 100 (t^2 - t0^2) / m.
START_TEST(a_release_is_found_inside_a_long_step) {
    Rig *rig =
        rig_started("bodies: {load: {joint: slide, axis: z, mass: 60, force: 100 * t^2, start: {position: -30}}}\n"
                    "elements: {rope: {type: line, from: [0, 0, 0], to: load, length: 30}}\n",
                    SETTINGS("solver.max_step=1", formulation(_i)));
    double t0 = sqrt(MASS * G / 100);
    rig_step(rig, 3);
    assert_value(rig, "load.vz", 100.0 / MASS * ((27 - pow(t0, 3)) / 3 - t0 * t0 * (3 - t0)), 1e-5);
}

// With the gap at 0 give or take 2 mm, the tension is max(0, normal), whose mean square is half the variance.
START_TEST(a_slack_elastic_line_that_may_be_taut_has_an_sd) {
    const char *model = dropped("stiffness: 1e5");
    Rig *near = simulator_or_observer(true, model, SETTINGS("elements.rope.length=2.6000001"));
    Rig *far = simulator_or_observer(true, model, NULL);
    assert_value(near, "rope.tension", 0, 0);
    assert_near(rig_sd(near, "rope.tension"), 1e5 * 0.002 / sqrt(2), 0.1);
    assert_near(rig_sd(far, "rope.tension"), 0, 0);
}

// A lift of the weight and a hair, give or take 50 N.
START_TEST(a_rigid_line_that_is_just_unloaded_has_an_sd) {
    Rig *rig = simulator_or_observer(
        true,
        "bodies: {load: {joint: slide, axis: z, mass: 60, force: 60 * 9.81 + 0.001, unknown: {sd: 50},\n"
        "                start: {position: -3}}}\n"
        "elements: {rope: {type: line, from: [0, 0, 0], to: load, length: 3}}\n",
        NULL);
    assert_value(rig, "rope.tension", 0, 0);
    assert_near(rig_sd(rig, "rope.tension"), 50 / sqrt(2), 0.1);
}

// A beam hangs from a hook on two legs. A pull lifts one end and lets it go, under gusts that only load cells can see.
START_TEST(the_filter_follows_a_snatch_that_its_load_cells_see) {
    static const char *const BRIDLE =
        "gravity: [0, -9.81, 0]\n"
        "tables: {legs: [[i, x], [1, 1], [2, -1]]}\n"
        "bodies:\n"
        "  hook: {joint: planar, mass: 20, inertia: 1, start: {position: [0, -5]}}\n"
        "  beam: {joint: planar, mass: 500, inertia: 300, start: {position: [0, -7]}}\n"
        "elements:\n"
        "  hoist: {type: line, from: [0, 0], to: hook, length: 5, stiffness: 3e5, damping: 500}\n"
        "  leg$i: {type: line, from: hook, to: {body: beam, at: [$x, 0]}, length: 2.2, stiffness: 5e5, damping: 200}\n"
        "  pull: {type: force, at: {body: beam, at: [1, 0]}, force: [0, '2900 * clamp(t - 2, 0, 1) * clamp(40 - 10 * "
        "t, 0, 1)', 0]}\n"
        "  gusts: {type: force, at: beam, unknown: {white: 10, sd: 40, time: 2}}\n"
        "sensors:\n"
        "  top: {type: load_cell, of: hoist, sd: 20}\n"
        "  cell$i: {type: load_cell, of: leg$i, sd: 20}\n"
        "start: equilibrium\nsimulate: {disturbances: true}\n";
    Rig *truth = rig_simulator(BRIDLE, NULL, (uint64_t)_i), *rig = rig_observer(BRIDLE, NULL);
    double highest = 0, lowest = INFINITY, squares = 0;
    for (int row = 0; row <= 350; row++) {
        rig_step(truth, row / 50.0);
        rig_pass_on(truth, rig);
        rig_step(rig, row / 50.0);
        double tension = rig_value(truth, "leg1.tension");
        highest = fmax(highest, tension);
        lowest = fmin(lowest, tension);
        squares += pow(rig_value(rig, "leg1.tension") - tension, 2);
    }
    ck_assert(lowest == 0 && highest > 2 * 500 * G / 2);
    assert_near(sqrt(squares / 351), 0, 60);
}

// A load is lowered steadily until a second line catches it. Up to then the first bore its weight.
START_TEST(a_line_that_an_impact_releases_keeps_the_sd_of_its_peak) {
    Rig *rig = rig_observer("parameters: {m: {value: 50, sd: 5}}\nunknown: {white: 0}\n"
                            "bodies: {load: {joint: slide, axis: z, mass: m, start: {position: -3}}}\n"
                            "elements:\n"
                            "  fall: {type: line, from: [0, 0, 0], to: load, length: 3 + t}\n"
                            "  strop: {type: line, from: [0, 0, 0], to: load, length: 3.105, start: slack}\n",
                            NULL);
    for (int row = 0; row <= 11; row++)
        rig_step(rig, 0.01 * row);
    assert_value(rig, "fall.tension", 0, 0);
    assert_value(rig, "fall.peak", 50 * G, 1e-3);
    assert_near(rig_sd(rig, "fall.peak"), 5 * G, 0.05);
}

// The range from a beacon 1 m to the side is far from linear over a prior of 3 m. One update would end 0.5 m off.
START_TEST(a_far_reading_is_reached_by_iterating) {
    Rig *rig =
        rig_observer("bodies: {cart: {joint: slide, start: {position: {value: 1, sd: 3}, rate: {value: 0, sd: 0}}}}\n"
                     "sensors: {beacon: {type: gaussian, of: 'hypot(cart.position, 1)', sd: 1 mm}}\n",
                     SETTINGS("filter.hypotheses=1"));
    rig_step(rig, 0);
    rig_feed(rig, "beacon", hypot(3, 1));
    rig_step(rig, 0.01);
    assert_value(rig, "cart.position", 3, 2e-3);
}

// The stated start leaves out the stretch, so the line starts slack. At rest its tension is the weight.
START_TEST(a_first_reading_can_make_an_elastic_line_taut) {
    Rig *rig = rig_observer("bodies: {car: {joint: slide, axis: z, mass: 900, start: {position: -30, sd: 0.1}}}\n"
                            "elements: {rope: {type: line, from: [0, 0, 0], to: car, length: 30, stiffness: 2e5}}\n"
                            "sensors: {pin: {type: load_cell, of: rope, sd: 30}}\n",
                            NULL);
    rig_feed(rig, "pin", 900 * G);
    rig_step(rig, 0);
    assert_value(rig, "rope.tension", 900 * G, 1);
    assert_value(rig, "car.position", -30 - 900 * G / 2e5, 1e-4);
}

// At rest the accelerometer and the pin give the mass. Linearised at no tension, the acceleration would not depend on
// it.
START_TEST(a_start_without_its_stretch_does_not_bias_the_mass) {
    Rig *rig = rig_observer("parameters: {m: {value: 800, sd: 200}}\n"
                            "bodies: {car: {joint: slide, axis: z, mass: m, start: {position: -30.001, sd: 0.1}}}\n"
                            "elements: {rope: {type: line, from: [0, 0, 0], to: car, length: 30, stiffness: 2e5}}\n"
                            "sensors:\n"
                            "  pin: {type: load_cell, of: rope, sd: 30}\n"
                            "  level: {type: accelerometer, at: car, axis: z, sd: 0.03}\n",
                            NULL);
    rig_feed(rig, "pin", 900 * G);
    rig_feed(rig, "level", G);
    rig_step(rig, 0);
    assert_value(rig, "m.value", 900, 2);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_rigid_line_takes_the_impulse_of_the_fall_in_one_row, 0, 2 * FORMULATIONS);
    tcase_add_loop_test(tests, an_elastic_line_keeps_its_peak_between_rows, 0, 8);
    tcase_add_loop_test(tests, a_release_is_found_inside_a_long_step, 0, FORMULATIONS);
    tcase_add_test(tests, a_slack_elastic_line_that_may_be_taut_has_an_sd);
    tcase_add_test(tests, a_rigid_line_that_is_just_unloaded_has_an_sd);
    tcase_add_loop_test(tests, the_filter_follows_a_snatch_that_its_load_cells_see, 0, 6);
    tcase_add_test(tests, a_line_that_an_impact_releases_keeps_the_sd_of_its_peak);
    tcase_add_test(tests, a_far_reading_is_reached_by_iterating);
    tcase_add_test(tests, a_first_reading_can_make_an_elastic_line_taut);
    tcase_add_test(tests, a_start_without_its_stretch_does_not_bias_the_mass);
}
