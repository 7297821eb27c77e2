// Lines that stretch, sag and drag, against the textbook catenary, a hanging chain's frequencies and their energy.
#include "analysis/check/stability.h"
#include "support/rig.h"

#include "core/random.h"

static const char SPAN[] =
    "parameters: {x: 1, z: 0, length: {value: 1, sd: 1}, ea: 1, weight: 1}\n"
    "elements:\n"
    "  it: {type: catenary, from: [0, 0, 0], to: [0.6 * x, 0.8 * x, z], length: length, ea: ea,\n"
    "       weight_per_metre: weight}";

// The span that the forces H and V at the first end give, as the textbooks have it.
static void textbook_span(double length, double ea, double weight, double h, double v, double span[2]) {
    long double last = v + (long double)weight * length;
    span[0] = (double)(h * length / ea + h / weight * (asinhl(last / h) - asinhl((long double)v / h)));
    span[1] = (double)((v + last) * length / (2 * ea) + (hypotl(h, last) - hypotl(h, v)) / weight);
}

static double decades(Random *random, double low, double high) {
    return pow(10, low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53);
}

// From nearly doubled to bar-taut, rubber to steel, and sinking or floating.
START_TEST(the_catenary_has_the_textbooks_forces) {
    Random random = {(uint64_t)_i};
    Rig *rig = rig_observer(SPAN, NULL);
    for (int trial = 0; trial < 200; trial++) {
        double weight = copysign(decades(&random, -2, 3), random_normal(&random)), size = fabs(weight);
        double ea = size * decades(&random, 0, 8), h = size * decades(&random, -4, 4), span[2];
        double v = random_normal(&random) * size * decades(&random, -1, 4);
        textbook_span(1, ea, weight, h, v, span);
        const double values[] = {span[0], span[1], 1, ea, weight};
        sheave_observer_reset(rig->observer);
        for (int i = 0; i < COUNT(values); i++)
            ck_assert_int_eq(sheave_observer_set_parameter(rig->observer, i, values[i], NULL), SHEAVE_OK);
        rig_step(rig, 0);
        double tolerance = 1e-9 * hypot(h, fabs(v) + size) + 1e-14 * ea;
        assert_value(rig, "it.fx", 0.6 * h, tolerance);
        assert_value(rig, "it.fz", v, tolerance);
        assert_value(rig, "it.to_tension", hypot(h, v + weight), tolerance);
    }
}

START_TEST(a_catenary_may_be_weightless_or_vertical) {
    assert_value(rig_started(SPAN, SETTINGS("weight=0", "x=1.01", "ea=1000")), "it.tension", 10, 1e-9);
    assert_value(rig_started(SPAN, SETTINGS("weight=0", "x=0.9", "ea=1000")), "it.tension", 0, 1e-9);
    assert_value(rig_started(SPAN, SETTINGS("x=0", "z=-1.01", "ea=1000")), "it.tension", 10.5, 1e-9);
    Rig *doubled = rig_started(SPAN, SETTINGS("x=0", "z=0.5", "ea=1e9"));
    assert_value(doubled, "it.tension", 0.25, 1e-7);
    assert_value(doubled, "it.to_tension", 0.75, 1e-7);
    assert_value(doubled, "it.lowest", -0.25, 1e-7);
}

// z = a cosh(x / a) with a = 1, from -1 to 1.
START_TEST(a_level_catenary_is_lowest_in_the_middle) {
    Rig *rig = rig_started(SPAN, SETTINGS("x=2", text_of("length=%.17g", 2 * sinh(1)), "ea=1e10"));
    assert_value(rig, "it.horizontal", 1, 1e-8);
    assert_value(rig, "it.lowest", 1 - cosh(1), 1e-8);
}

static const char SWING[] =
    "bodies: {bob: {joint: point, mass: 2, start: {position: [2, 0, 0], velocity: [0, 1, 1]}}}\n"
    "solver: {max_step: 0.5 ms}";

START_TEST(a_load_keeps_its_energy_from_deep_sag_to_taut) {
    static const char *const LINES[] = {"catenary, weight_per_metre: 3", "catenary, weight_per_metre: -3",
                                        "rope, segments: 3, mass_per_metre: 0.3, weight_per_metre: 1"};
    Rig *rig = rig_started(
        SWING, SETTINGS(text_of("elements.it={from: [0, 0, 1], to: bob, length: 3, ea: 2000, type: %s}", LINES[_i])));
    double energy = rig_value(rig, "system.energy"), greatest = 0;
    for (int row = 1; row <= 150; row++) {
        rig_step(rig, 0.01 * row);
        assert_value(rig, "system.energy", energy, _i < 2 ? 1e-5 : 0.02);
        greatest = fmax(greatest, rig_value(rig, "it.tension"));
    }
    ck_assert_double_gt(greatest, 80);
}

// m s^2 + c s + EA / L = 0, whichever kind of line it is, and the winch bears the weight.
START_TEST(stiffness_is_ea_over_the_length_that_is_out) {
    static const char *const LINES[] = {"line", "catenary, weight_per_metre: 0",
                                        "rope, segments: 1, mass_per_metre: 1e-12"};
    double length = _i % 2 ? 40 : 10;
    Rig *rig = rig_observer(
        "bodies: {load: {joint: slide, axis: z, mass: 100, start: {position: -reel.length * 1.000981}}}\n"
        "elements: {reel: {type: winch, radius: 0.1, length: 1, inertia: 1e9, torque: 98.1}}",
        SETTINGS(
            text_of("elements.reel.length=%g", length),
            text_of("elements.it={from: [0, 0, 0], to: load, length: reel.length, ea: 1e6, damping: 300, type: %s}",
                    LINES[_i / 2])));
    rig_step(rig, 0);
    assert_value(rig, "it.tension", 981, 1e-5);
    assert_value(rig, "reel.acceleration", 0, 1e-14);
    Arena arena = {0};
    Stability found = stability_of(&arena, rig->model, rig->observer);
    const Mode *bounce = &found.modes.items[found.modes.count - 1];
    assert_near(2 * M_PI * bounce->frequency, sqrt(1e6 / length / 100), 1e-5);
    assert_near(bounce->real, -1.5, 1e-6);
    arena_free(&arena);
}

static double miss_from_catenary(int segments) {
    double span[2];
    textbook_span(100, 1e5, 10, 400, -300, span);
    Rig *rig = rig_started(
        "start: equilibrium",
        SETTINGS(text_of("elements.it={type: rope, from: [0, 0, 0], to: [%.15g, 0, %.15g], length: 100, ea: 1e5, "
                         "mass_per_metre: 2, weight_per_metre: 10, segments: %d}",
                         span[0], span[1], segments)));
    return hypot(rig_value(rig, "it.fx") - 400, rig_value(rig, "it.fz") + 300);
}

START_TEST(the_rope_converges_on_the_catenary_with_the_square_of_its_segments) {
    double coarse = miss_from_catenary(8), fine = miss_from_catenary(16);
    ck_assert_double_lt(fine, 1);
    assert_near(coarse / fine, 4, 0.3);
}

// Bernoulli's chain swings at (j / 2) sqrt(g / L), where j is a zero of the Bessel function J0.
static void miss_from_chain(int segments, double misses[2]) {
    static const double ZEROS[] = {2.404825557695773, 5.520078110286311};
    Rig *rig =
        rig_observer("start: equilibrium\n"
                     "bodies: {tip: {joint: point, start: {position: [0, 0, -2.00002]}}}\n"
                     "elements: {it: {type: rope, from: [0, 0, 0], to: tip, length: 2, ea: 1e6, mass_per_metre: 1}}",
                     SETTINGS(text_of("elements.it.segments=%d", segments)));
    rig_step(rig, 0);
    Arena arena = {0};
    Stability found = stability_of(&arena, rig->model, rig->observer);
    ck_assert(found.steady && !found.unstable.count);
    for (ptrdiff_t i = 0; i < 2; i++) // it swings in two planes
        misses[i] = fabs(found.modes.items[2 * i].imaginary / (ZEROS[i] / 2 * sqrt(9.81 / 2)) - 1);
    arena_free(&arena);
}

START_TEST(the_rope_converges_on_a_hanging_chains_frequencies) {
    double coarse[2], fine[2];
    miss_from_chain(8, coarse);
    miss_from_chain(16, fine);
    for (int i = 0; i < 2; i++) {
        ck_assert_double_lt(fine[i], 0.02);
        ck_assert_double_gt(coarse[i] / fine[i], 3);
    }
}

// With a free end it streams straight, at the angle where w cos a = c U^2 sin^2 a; here 30 degrees.
START_TEST(a_rope_in_a_current_streams_at_its_critical_angle) {
    Rig *rig =
        rig_started("start: equilibrium\n"
                    "bodies: {tip: {joint: point, start: {position: [8.5, 0, -5.3]}}}\n"
                    "elements: {it: {type: rope, from: [0, 0, 0], to: tip, length: 10, ea: 1e4, mass_per_metre: 1,\n"
                    "  segments: 4, weight_per_metre: 3 / cos(30 deg), drag: [3, 0.5], current: [2, 0, 0]}}\n"
                    "outputs: {angle: 'atan2(-tip.z, tip.x)'}",
                    NULL);
    assert_value(rig, "angle", M_PI / 6, 1e-6);
    assert_value(rig, "it.tension", 10 * (sqrt(3) + 0.5 * 3), 1e-4);
}

// A wire too stiff to swing in long steps, on a bridle behind a vessel that is turning and gathering way.
START_TEST(a_stiff_tow_finds_its_balance) {
    Rig *rig =
        rig_started("start: equilibrium\n"
                    "tables: {sides: [[side, y], [port, 2], [starboard, -2]]}\n"
                    "bodies:\n"
                    "  vessel: {joint: fixed, at: [2 * t + 0.1 * t^2, 0, 0], orientation: [0, 0, 0.001 * t]}\n"
                    "  apex: {joint: point, mass: 20, start: {position: [-10, 0, -1], velocity: [2, 0, 0]}}\n"
                    "  net: {joint: point, mass: 100, start: {position: [-105, 0, -10], velocity: [2, 0, 0]}}\n"
                    "elements:\n"
                    "  $side: {type: line, from: {body: vessel, at: [0, $y, 0]}, to: apex, length: 10}\n"
                    "  it: {type: rope, from: apex, to: net, length: 100, segments: 12, ea: 1e7, mass_per_metre: 1}\n"
                    "  pull: {type: force, at: net, force: [-8000, 0, 0]}",
                    NULL);
    assert_value(rig, "it.to_fx", 8000, 1e-3);
    assert_value(rig, "it.to_fz", 981, 1e-3);
    assert_value(rig, "it.fz", -2 * 981, 1e-3);
}

// A mass on a spring, pushed by white noise and by a force that wanders: the slow motion's variance is the exact one's.
START_TEST(the_damped_integrator_carries_slow_uncertainty_as_the_exponential_does) {
    static const char MODEL[] = "parameters: {spring: {value: 4, sd: 0.5}}\n"
                                "bodies: {bob: {joint: slide, mass: 1, force: -spring * bob.position, friction: 0.2,\n"
                                "  unknown: {white: 0.1, walk: 0.3}, start: {position: 1, rate: 0, sd: 0.05}}}\n"
                                "solver: {max_step: 0.05}";
    Rig *exact = rig_observer(MODEL, NULL), *damped = rig_observer(MODEL, SETTINGS("solver.integrator=damped"));
    for (int row = 0; row <= 6; row++) {
        rig_step(exact, 0.5 * row);
        rig_step(damped, 0.5 * row);
        assert_near(rig_sd(damped, "bob.position") / rig_sd(exact, "bob.position"), 1, 0.005);
        assert_near(rig_sd(damped, "bob.rate") / rig_sd(exact, "bob.rate"), 1, 0.005);
        assert_near(rig_sd(damped, "bob.unknown") / rig_sd(exact, "bob.unknown"), 1, 1e-9);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_stiff_tow_finds_its_balance);
    tcase_add_test(tests, the_damped_integrator_carries_slow_uncertainty_as_the_exponential_does);
    tcase_add_loop_test(tests, the_catenary_has_the_textbooks_forces, 0, 3);
    tcase_add_test(tests, a_catenary_may_be_weightless_or_vertical);
    tcase_add_test(tests, a_level_catenary_is_lowest_in_the_middle);
    tcase_add_loop_test(tests, a_load_keeps_its_energy_from_deep_sag_to_taut, 0, 3);
    tcase_add_loop_test(tests, stiffness_is_ea_over_the_length_that_is_out, 0, 6);
    tcase_add_test(tests, the_rope_converges_on_the_catenary_with_the_square_of_its_segments);
    tcase_add_test(tests, the_rope_converges_on_a_hanging_chains_frequencies);
    tcase_add_test(tests, a_rope_in_a_current_streams_at_its_critical_angle);
}
