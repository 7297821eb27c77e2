// A wrong model is refused with its file, its line, and what to do.
#include "support/rig.h"

// Each case follows this, with its fault on the fifth line.
static const char OPENING[] = "bodies:\n"
                              "  load: {joint: point, mass: 1, start: {position: [0, 0, -1]}}\n"
                              "  arm: {joint: hinge, inertia: 1}\n";

#define BODY(keys) "\n  it: {" keys "}"
#define ELEMENT(keys) "elements:\n  it: {" keys "}"
#define SENSOR(keys) "sensors:\n  it: {" keys "}"
#define ENCODER(keys) SENSOR("type: encoder, of: arm.angle, " keys)
#define LINE(keys) ELEMENT("type: line, from: [0, 0, 0], to: load, " keys)

static const char *const CASES[][2] = {
    // Keys and names.
    {"\nsensor: {}", "did you mean 'sensors'?"},
    {BODY("joint: hinge, intertia: 1"), "did you mean 'inertia'?"},
    {BODY("joint: hinje"), "did you mean 'hinge'?"},
    {BODY("jiont: hinge"), "did you mean 'joint'?"},
    {BODY("mass: 1"), "'joint'"},
    {BODY("joint: point, torque: 1"), "'torque'"},
    {BODY("joint: hinge, mass: 1, mass: 2"), "'mass'"},
    {BODY("joint: hinge, start: {angel: 1}"), "did you mean 'angle'?"},
    {BODY("joint: hinge, unknown: {wlak: 1}"), "did you mean 'walk'?"},
    {BODY("joint: hinge, parent: amr"), "did you mean 'arm'?"},
    {"\nsolver: {maxstep: 1}", "did you mean 'max_step'?"},
    {"\nsolver: {formulation: penality}", "did you mean 'penalty'?"},
    {"outputs:\n  it: laod.z", "did you mean 'load'?"},
    {"outputs:\n  it: arm.angel", "did you mean 'angle'?"},
    {BODY("joint: hinge, torque: -it.angel"), "did you mean 'angle'?"},
    {"outputs:\n  it: coss(t)", "did you mean 'cos'?"},
    {"outputs:\n  it: arm", "add a quantity, as in arm.angle"},
    {"outputs:\n  arm: 1", "already the name of the body at rig.yaml:3"},
    {"outputs:\n  t: 1", "a meaning of its own"},
    {"outputs:\n  a-b: 1", "cannot be a name"},
    {"tables: {path: [[x, height], [0, 1], [1, 2]]}\noutputs: {it: path.heigth(t)}", "did you mean 'height'?"},
    {"simulate:\n  inputs: {drive: 1}", "no input 'drive'"},
    {"simulate:\n  rates: {gyro: 1}", "no sensor 'gyro'"},
    {"simulate:\n  signals: {heave: 1}", "no signal 'heave'"},
    // Values.
    {BODY("joint: point, mass: -1"), "bodies.it.mass is negative"},
    {BODY("joint: point, mass: 1 - m") "\nparameters: {m: 2}", "bodies.it.mass is negative"},
    {BODY("joint: point, mass: 1 / m") "\nparameters: {m: 0}", "infinite or undefined"},
    {BODY("joint: point, mass: t"), "changes with time"},
    {BODY("joint: free, inertia: [1, 1, 1, 2, 0, 0]"), "negative about some axis"},
    {BODY("joint: hinge, axis: [0, 0, 0]"), "has no length"},
    {BODY("joint: hinge, at: [1, 2, 3, 4]"), "is not a vector"},
    {BODY("joint: hinge, at: [arm.rate, 0]"), "depends on a rate"},
    {BODY("joint: hinge, torque: load.az"), "depends on an acceleration"},
    {BODY("joint: hinge, torque: system.energy"), "sensors and outputs alone"},
    {BODY("joint: hinge, unknown: {time: 1}"), "add sd"},
    {ELEMENT("type: wheel, body: arm, radius: 0"), "zero or negative"},
    {LINE("length: -1"), "zero or negative"},
    {"parameters:\n  it: {value: 3, max: 2}", "outside its min and max"},
    {"tables: {path: [[x, z], [1, 1],\n  [0, 2]]}\noutputs: {it: path(t)}", "does not rise"},
    {ENCODER("counts_per_turn: 100, step: 1"), "either 'counts_per_turn' or 'step'"},
    {ENCODER("step: 1, modulus: 2.5"), "a whole number"},
    {ENCODER("step: n") "\nparameters: {n: {value: 1, sd: 1}}", "must be known, but n has an sd"},
    {SENSOR("type: gyro, body: arm"), "'sd'"},
    {SENSOR("type: gyro, body: arm, sd: 1, gate: 3"), "is the probability"},
    // What would be ignored or misread.
    {"parameters:\n  it: {value: 36, unit: mm}", "write values as '5 mm'"},
    {"signals:\n  it: {unit: deg}", "converts nothing"},
    {"outputs:\n  it: {value: arm.angle, unit: deg}", "divide the value by (1 deg)"},
    {BODY("joint: planar, start: {position: [0, 0, 1]}"), "leaves the directions in which it moves"},
    {BODY("joint: point, orientation: [0, 0, 1], start: {position: load}"), "starts from its joint"},
    {BODY("joint: dictated, moves: [x, yaw], start: {orientation: [0.1, 0, 0]}"), "does not turn about x"},
    {BODY("joint: hinge, friction: {viscous: 1, smoothing: 1}"), "add 'dry'"},
    {LINE("length: 1, stiffness: 1, start: slack"), "remove 'start'"},
    {LINE("length: 1, damping: 1"), "'stiffness'"},
    {ELEMENT("type: wheel, body: arm, rolls: false, torque: 1"), "does not roll, so it takes no torque"},
    {ELEMENT("type: spring, of: arm.angle, to: load, stiffness: 1"), "both 'of' and two ends"},
    {ELEMENT("type: torque, body: load, torque: [0, 0, 1]"), "cannot move"},
    {ELEMENT("type: drag, at: [0, 0, 0], linear: 1"), "cannot move"},
    {ELEMENT("type: spring, from: [0, 0, 0], to: arm, length: 1, stiffness: 1"), "the same point"},
    {ELEMENT("type: damper, from: [1, 0, 0], to: arm, damping: 1"), "cannot move"},
    {ENCODER("step: 1, period: 1 turn"), "use 'modulus'"},
    {ENCODER("step: 1, reads: values, modulus: 8"), "is for counts"},
    {"outputs: {it: log.a + log.b}\nsimulate: {inputs: {a: t, b: 2 * log.a}}", "b depends on log.a"},
    {"elements: {it: {type: rod, from: arm, to: load, length: log.a}}\nsimulate: {inputs: {a: load.z}}",
     "an expression of t"},
    {ELEMENT("type: winch, radius: 1, length: 1, acceleration: {white: 1}, torque: 1"), "takes no torque"},
    // Geometry.
    {ELEMENT("type: rod, from: [5, 0, 0], to: {body: arm, at: [1, 0]}, length: 1"), "it misses by 3;"},
    {ELEMENT("type: line, from: [5, 0, 0], to: {body: arm, at: [1, 0]}, length: 1"), "it misses by 3;"},
    {ELEMENT("type: pin, from: [1, 0, 1], to: {body: arm, at: [1, 0]}"), "can never meet along z"},
    {ELEMENT("type: rod, from: [1, 0, 0], to: arm, length: 1"), "holds nothing that can move"},
    {LINE("length: 1, pulley: {radius: 0.1, axis: x, zero: x}"), "zero lies along its axis"},
    // Circular definitions.
    {"parameters:\n  it: 2 * it", "depends on itself"},
    {"parameters: {a: b,\n  b: a}", "depends on itself"},
    {"outputs:\n  it: it + 1", "depends on itself"},
    {"  a: {joint: hinge, parent: b}\n  b: {joint: hinge, parent: a}", "close a loop with a pin or a rod"},
    {BODY("joint: hinge, torque: it.torque"), "depends on itself"},
    {LINE("length: it.length"), "depends on itself"},
    {BODY("joint: slide, start: {position: b.x + 1}") "\n  b: {joint: slide, start: {position: it.x}}",
     "the start of it.position depends on itself"},
};

START_TEST(each_fault_is_placed_and_explained) {
    const char *message = rig_refusal(text_of("%s%s", OPENING, CASES[_i][0]), NULL);
    assert_contains(message, "rig.yaml:5:");
    assert_contains(message, CASES[_i][1]);
    assert_contains(message, "; ");
}

START_TEST(the_format_is_checked) {
    static const char *const TEXTS[][2] = {{"bodies: {}", "begin the file with 'sheave: 1'"},
                                           {"sheave: 2\nnovelty: 1", "get a later Sheave"},
                                           {"sheave: 1", "nothing in this model can move"}};
    for (int i = 0; i < COUNT(TEXTS); i++) {
        sheave_model *model;
        sheave_error error;
        ck_assert_int_eq(sheave_model_parse(TEXTS[i][0], "m.yaml", NULL, &model, &error), SHEAVE_BAD_INPUT);
        assert_contains(error.message, "m.yaml:1:");
        assert_contains(error.message, TEXTS[i][1]);
    }
}

START_TEST(a_model_without_masses_offers_no_forces) {
    assert_contains(rig_refusal("bodies: {load: {joint: point, start: {position: [0, 0, -1]}}}\n"
                                "elements: {line: {type: line, from: [0, 0, 0], to: load, length: 1}}\n"
                                "sensors: {cell: {type: load_cell, of: line, sd: 1}}",
                                NULL),
                    "rig.yaml:3:11: cell depends on a force, but the model has no masses");
}

START_TEST(a_coordinate_that_nothing_determines_is_named) {
    const char *message = rig_refusal("bodies: {box: {joint: planar, mass: 1}}", SETTINGS(formulation(_i)));
    assert_contains(message, "rig.yaml:1:10: ");
    assert_contains(message, "box.yaw");
    assert_contains(message, "no mass or inertia");
}

START_TEST(a_huge_alpha_is_blamed_first) {
    assert_contains(rig_refusal("datasets/four-bar/model.yaml", SETTINGS("solver={formulation: penalty, alpha: 1e13}")),
                    "give 1e12 or less");
    assert_contains(rig_refusal("bodies:\n"
                                "  heavy: {joint: slide, mass: 1e6}\n"
                                "  a: {joint: slide, mass: 1e-3}\n"
                                "  b: {joint: slide, mass: 1e-3}\n"
                                "elements: {tie: {type: constraint, position: a.x - b.x}}\n",
                                SETTINGS("solver={formulation: penalty, alpha: 1e12}")),
                    "solver.alpha drowns");
}

START_TEST(a_bare_name_leads_to_its_quantity) {
    int index;
    sheave_error error;
    sheave_model_find(rig_model("datasets/four-bar/model.yaml", NULL), SHEAVE_QUANTITIES, "g", &index, &error);
    assert_contains(error.message, "did you mean 'g.value'?");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_huge_alpha_is_blamed_first);
    tcase_add_test(tests, a_bare_name_leads_to_its_quantity);
    tcase_add_loop_test(tests, each_fault_is_placed_and_explained, 0, COUNT(CASES));
    tcase_add_test(tests, the_format_is_checked);
    tcase_add_test(tests, a_model_without_masses_offers_no_forces);
    tcase_add_loop_test(tests, a_coordinate_that_nothing_determines_is_named, 0, FORMULATIONS);
}
