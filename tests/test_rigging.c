// More lines than freedoms: the right ones go slack, and what no slackening mends is weighed as a reading.
#include "core/random.h"
#include "support/rig.h"

#include <sheave/smoother.h>

#define G 9.81

static double between(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

// ---- A load under line 0, with three lines around it. Winch 0 moves by `payout` in the first second. ----

static const char STAR[] =
    "parameters: {payout: 0.2}\n"
    "tables: {lines: [[i, x, y], [0, 0, 0], [1, 1.5, 0], [2, -0.9, 1.2], [3, -1.2, -0.9]]}\n"
    "signals: {out$i: {unit: m, acceleration: {white: 0.3}, start: {value: 0, rate: 0, sd: 1e-4}}}\n"
    "bodies: {load: {joint: point, mass: 8, start: {position: [0, 0, -2], velocity: [0, 0, 0], sd: 0.01}}}\n"
    "elements:\n"
    "  line$i: {type: line, from: [$x, $y, 0], to: load, length: 'hypot(hypot($x, $y), 2) + out$i'}\n"
    "sensors: {reel$i: {type: gaussian, of: out$i, sd: 0.05 mm}}\n"
    "simulate: {signals: {out0: 'payout * (1 - cos(pi * min(t, 1))) / 2', out1: 0, out2: 0, out3: 0}}\n";

// Paid out, the middle line leaves the load on the others, each at an angle whose cosine is 0.8. Reeled in, it lifts
// it.
static void assert_star(double payout, double z, const double tensions[4], double tolerance) {
    assert_near(z, -2 - fmin(payout, 0), tolerance);
    assert_near(tensions[0], payout > 0 ? 0 : 8 * G, 1e4 * tolerance);
    assert_near(0.8 * (tensions[1] + tensions[2] + tensions[3]), payout > 0 ? 8 * G : 0, 1e4 * tolerance);
}

static void assert_star_of(Rig *rig, double payout, double tolerance) {
    double tensions[4];
    for (int i = 0; i < 4; i++)
        tensions[i] = rig_value(rig, text_of("line%d.tension", i));
    assert_star(payout, rig_value(rig, "load.z"), tensions, tolerance);
}

START_TEST(the_simulator_the_filter_and_the_smoother_slacken_the_right_lines) {
    double payout = _i % 2 ? -0.2 : 0.2;
    const char *const *settings = SETTINGS(formulation(_i / 2), text_of("payout=%g", payout));
    Rig *truth = rig_simulator(STAR, settings, 1), *rig = rig_observer(STAR, settings);
    sheave_smoother *smoother;
    ck_assert(!sheave_smoother_create(rig->observer, NULL, &smoother, NULL));
    for (int row = 0; row <= 150; row++) {
        rig_step(truth, row / 100.0);
        rig_pass_on(truth, rig);
        ck_assert(!sheave_smoother_step(smoother, row * INT64_C(10000000), NULL));
    }
    assert_star_of(truth, payout, 1e-6);
    assert_star_of(rig, payout, 5e-4);

    double values[64], tensions[4];
    ck_assert(!sheave_smoother_finish(smoother, NULL, NULL));
    ck_assert(!sheave_smoother_read(smoother, 130, NULL, values, NULL, NULL, NULL));
    for (int i = 0; i < 4; i++)
        tensions[i] = values[rig_index(rig, SHEAVE_COLUMNS, text_of("line%d.tension", i))];
    assert_star(payout, values[rig_index(rig, SHEAVE_COLUMNS, "load.z")], tensions, 5e-4);
    sheave_smoother_free(smoother);
}

// The middle line is 3 cm too long for the stated start. Pulling it taut would move that by hundreds of sds.
START_TEST(a_start_that_one_slack_line_mends_is_not_refused) {
    Rig *rig = rig_observer(STAR, SETTINGS("elements.line0.from=[0, 0, -0.03]"));
    rig_step(rig, 0);
    assert_star_of(rig, 0.03, 1e-4);
}

// ---- Random rigs ----

typedef struct Hanging {
    int lines;
    double mass;
    const char *model;
} Hanging;

static Hanging random_hanging(Random *random, bool rigid_body) {
    Hanging rig = {4 + (int)(random_bits(random) % 5), between(random, 1, 50), NULL};
    const char *elements = text_of("  air: {type: drag, at: load, linear: %g}\n", 8 * rig.mass);
    for (int axis = 0; rigid_body && axis < 3; axis++)
        elements = text_of("%s  brake%d: {type: drag, at: {body: load, at: [%d, %d, %d]}, linear: %g}\n", elements,
                           axis, axis == 0, axis == 1, axis == 2, rig.mass);
    for (int i = 0; i < rig.lines; i++) {
        double turn = 2 * M_PI * (i + between(random, -0.3, 0.3)) / rig.lines, reach = between(random, 0.5, 3);
        double x = reach * cos(turn), y = reach * sin(turn), z = between(random, 2, 3);
        double u = rigid_body * between(random, -0.4, 0.4), v = rigid_body * between(random, -0.4, 0.4);
        double w = rigid_body * 0.3, length = sqrt(pow(x - u, 2) + pow(y - v, 2) + pow(z - w, 2));
        elements =
            text_of("%s  line%d: {type: line, from: [%.17g, %.17g, %.17g], to: {body: load, at: [%.17g, %.17g, %g]},\n"
                    "    length: '%.17g + %g * (1 - cos(pi * min(t, 1))) / 2'}\n",
                    elements, i, x, y, z, u, v, w, length, between(random, -0.1, 0.2));
    }
    rig.model =
        text_of("bodies: {load: {joint: %s, mass: %.17g, start: {position: [0, 0, 0]}}}\nelements:\n%s",
                rigid_body ? text_of("free, inertia: [%g, %g, %g]", rig.mass / 9, rig.mass / 8, rig.mass / 7) : "point",
                rig.mass, elements);
    return rig;
}

// No line is too long, none pushes, and a slack one carries nothing. Gives the lift of them all.
static double assert_lines_hold(Rig *rig, Hanging hanging) {
    double lift = 0;
    for (int i = 0; i < hanging.lines; i++) {
        double slack = rig_value(rig, text_of("line%d.slack", i)),
               tension = rig_value(rig, text_of("line%d.tension", i));
        ck_assert_msg(slack > -1e-6 && tension >= 0 && (slack < 1e-6 || tension == 0), "line %d: %g m, %g N in\n%s", i,
                      slack, tension, hanging.model);
        lift -= rig_value(rig, text_of("line%d.fz", i));
    }
    return lift;
}

START_TEST(every_formulation_brings_a_random_rig_to_the_same_rest) {
    Random random = {(uint64_t)_i + 40};
    Hanging hanging = random_hanging(&random, _i % 2);
    double height = NAN;
    for (int k = 0; k < FORMULATIONS; k++) {
        Rig *rig = rig_started(hanging.model, SETTINGS(formulation(k)));
        for (int row = 1; row <= 40; row++) {
            rig_step(rig, row < 30 ? row / 20.0 : row - 28);
            assert_lines_hold(rig, hanging);
        }
        assert_near(assert_lines_hold(rig, hanging) / (hanging.mass * G), 1, 2e-3);
        height = k ? height : rig_value(rig, "load.z");
        assert_value(rig, "load.z", height, 1e-4);
    }
}

// ---- Lines that are nearly parallel ----

// Two lines 2 w apart and 1000 m long, with a side force that loads them 4 to 1.
static const char PAIR[] = "parameters: {w: 0.4}\n"
                           "bodies: {load: {joint: point, mass: 50, start: {position: [0, 0, -1000], sd: 1e-3}}}\n"
                           "elements:\n"
                           "  near: {type: line, from: [w, 0, 0], to: load, length: 'hypot(1000, w)'}\n"
                           "  far: {type: line, from: [-w, 0, 0], to: load, length: 'hypot(1000, w)'}\n"
                           "  side: {type: force, at: load, force: [0.6 * 50 * 9.81 * w / 1000, 0, 0]}\n";

START_TEST(nearly_parallel_lines_take_the_tensions_of_statics) {
    Rig *rig = rig_started(PAIR, SETTINGS(formulation(_i)));
    rig_step(rig, 0.1);
    assert_value(rig, "far.tension", 0.8 * 50 * G, 0.01);
    assert_value(rig, "near.tension", 0.2 * 50 * G, 0.01);
}

// ---- A misfit ----

// A slide between two rods whose stated lengths are 10 mm too long together. The misfit is shared as their variances.
START_TEST(a_misfit_is_shared_among_the_uncertain_lengths) {
    Rig *rig = rig_observer("signals:\n"
                            "  a: {unit: m, acceleration: {white: 1}, start: {value: 1, rate: 0, sd: 1e-6}}\n"
                            "  b: {unit: m, acceleration: {white: 2}, start: {value: 1, rate: 0, sd: 1e-6}}\n"
                            "bodies: {cart: {joint: slide, start: {position: 0}}}\n"
                            "elements:\n"
                            "  left: {type: rod, from: [-1, 0, 0], to: cart, length: a + 0.01 * t^3}\n"
                            "  right: {type: rod, from: [1, 0, 0], to: cart, length: b}\n",
                            SETTINGS(formulation(_i)));
    rig_step(rig, 0);
    for (int row = 1; row <= 100; row++)
        rig_step(rig, row / 100.0);
    assert_value(rig, "a.value", 1 - 0.002, 2e-5);
    assert_value(rig, "b.value", 1 - 0.008, 2e-5);
    assert_near(health_of(rig).constraint_error, 0, 1e-6);
    ck_assert_int_eq(health_of(rig).constraint_updates, 100);
}

// A ring on four rods in a plane, whose winches are read 1% long. The camera and the misfit together find the 1%.
START_TEST(lengths_that_cannot_all_be_right_calibrate_or_count_against_the_model) {
    static const char *const RING =
        "tables: {rods: [[i, x, y], [0, 2, 1], [1, -2, 1], [2, -2, -1], [3, 2, -1]]}\n"
        "parameters: {scale: {value: 1, sd: 0.03}}\n"
        "signals: {out$i: {unit: m, acceleration: {white: 0.5}}}\n"
        "bodies: {rail: {joint: slide, axis: x}, ring: {joint: slide, parent: rail, axis: y}}\n"
        "elements: {rod$i: {type: rod, from: [$x, $y, 0], to: ring, length: scale * out$i}}\n"
        "sensors: {reel$i: {type: gaussian, of: out$i, sd: 0.2 mm}}\n";
    Rig *free = rig_observer(RING, NULL), *fixed = rig_observer(RING, SETTINGS("parameters.scale=1"));
    for (int row = 0; row <= 200; row++) {
        double t = row / 100.0, x = 0.5 * sin(t), y = 0.3 * sin(2 * t);
        for (int k = 0; k < 2; k++) {
            for (int i = 0; i < 4; i++)
                rig_feed(k ? fixed : free, text_of("reel%d", i),
                         1.01 * hypot(x - (i % 3 ? -2 : 2), y - (i < 2 ? 1 : -1)));
            rig_step(k ? fixed : free, t);
        }
    }
    assert_value(free, "scale.value", 1 / 1.01, 3 * rig_sd(free, "scale.value"));
    ck_assert_double_lt(rig_sd(free, "scale.value"), 1e-4);
    assert_value(free, "ring.x", 0.5 * sin(2), 1e-3);
    ck_assert_double_gt(health_of(free).full_log_likelihood, health_of(fixed).full_log_likelihood + 1000);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_simulator_the_filter_and_the_smoother_slacken_the_right_lines, 0, 2 * FORMULATIONS);
    tcase_add_test(tests, a_start_that_one_slack_line_mends_is_not_refused);
    tcase_add_loop_test(tests, every_formulation_brings_a_random_rig_to_the_same_rest, 0, 16);
    tcase_add_loop_test(tests, nearly_parallel_lines_take_the_tensions_of_statics, 0, FORMULATIONS);
    tcase_add_loop_test(tests, a_misfit_is_shared_among_the_uncertain_lengths, 0, FORMULATIONS);
    tcase_add_test(tests, lengths_that_cannot_all_be_right_calibrate_or_count_against_the_model);
}
