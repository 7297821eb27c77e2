// Every joint, element and sensor under every formulation: the step's Jacobian, and the gradient of every quantity and
// reading, against central differences. A new type needs one line in CASES.
#include "support/rig.h"

#include "core/random.h"
#include "model/parts/builder.h"

// Every axis is skewed and everything moves, and there are an estimated parameter and a signal, so that no term
// vanishes.
static const char STAGE[] =
    "parameters: {p: {value: 1.1, sd: 0.1}}\n"
    "signals: {u: {acceleration: {walk: 1}, start: {value: 0.2, rate: 0.3, sd: 0.1}}}\n"
    "bodies:\n"
    "  arm: {joint: hinge, at: [0.1, 0.2, 3], axis: [1, 2, 1], mass: 30, centre: [0.1, 0, -0.1], inertia: [9, 8, 7],\n"
    "        start: {angle: 0.4, rate: 0.8, sd: 0.1}}\n"
    "  box: {joint: free, mass: 2 * p, centre: [0.1, 0, 0.05], inertia: [0.3, 0.4, 0.5, 0.01, 0.02, 0.03],\n"
    "        start: {position: [0.3, 0.1, 1], orientation: [0.3, -0.2, 0.5], velocity: [0.5, -0.3, 0.1],\n"
    "                spin: [0.4, 0.7, -0.6]}}\n"
    "  cart: {joint: planar, mass: 3, centre: [0.1, 0.2], inertia: 0.5, start: {angle: 0.3, velocity: [1, 0.2], rate: "
    "1}}\n";

#define ON_ARM "{body: arm, at: [0.3 * p, 0.1, u]}"
#define ON_BOX "{body: box, at: [0.1, -0.1, 0.2]}"
#define SPAN "from: " ON_ARM ", to: " ON_BOX
#define MOUNTED                                                                                                        \
    "parent: arm, at: [p, u, 0.3], orientation: [0.1, u, 0.3], mass: p, centre: [0.1, 0.2, 0], inertia: [1, 2, p], "
#define DRIVEN "friction: {viscous: 0.1 * p, dry: 0.2, smoothing: 1}, unknown: {walk: 1, time: 2}, "

static const struct Case {
    ModelSection section;
    const char *type, *keys;
} CASES[] = {
    {SECTION_BODIES, "fixed", MOUNTED},
    {SECTION_BODIES, "point", MOUNTED "start: {position: [0.1, 0.2, 0.3], velocity: [1, 2, -1]}"},
    {SECTION_BODIES, "planar",
     MOUNTED "axis: y, start: {position: [0.1, 0, 0.3], velocity: [1, 0, 2], angle: 1, rate: 2}"},
    {SECTION_BODIES, "hinge",
     MOUNTED DRIVEN "axis: [p, 1, 0], torque: sin(it.angle) * box.vx, start: {angle: 1, rate: 2}"},
    {SECTION_BODIES, "slide", MOUNTED DRIVEN "axis: [p, 1, 0], force: u * it.position, start: {position: 1, rate: 2}"},
    {SECTION_BODIES, "free", MOUNTED "start: {orientation: [0.2, 0.3, 1], velocity: [1, 0, 1], spin: [1, -1, 2]}"},
    {SECTION_BODIES, "dictated",
     MOUNTED "acceleration: {walk: 1}, start: {orientation: [0.2, 0.3, 1], rates: [1, -1, 2]}"},
    {SECTION_ELEMENTS, "wheel",
     DRIVEN "body: cart, at: [p, 0.4], radius: 0.2 * p, steer: u, mass: 1, inertia: [0.1, 0.05], torque: u"},
    {SECTION_ELEMENTS, "wheel", "body: box, at: [0.1, 0.4, 0], axis: [0.1, 1, 0.2], inertia: 0.1, lateral: false"},
    {SECTION_ELEMENTS, "wheel",
     "body: box, axis: [0.1, 1, 0.4], radius: 0.5 * p, ground: u, locked: true, inertia: 0.1"},
    {SECTION_ELEMENTS, "wheel", "body: cart, at: [p, 0.4], rollers: 0.7 * p, inertia: 0.1"},
    {SECTION_ELEMENTS, "wheel", "body: cart, at: [0.3, 0.4], skid: [0.1, p], mass: 1, inertia: 0.1"},
    {SECTION_ELEMENTS, "winch",
     DRIVEN "radius: 0.1 * p, growth: 0.01, length: 2, inertia: p, torque: it.length, start: {angle: 1, rate: 2}"},
    {SECTION_ELEMENTS, "winch", "radius: 0.1 * p, growth: 0.01, length: 2, acceleration: {walk: 1}, start: {rate: 2}"},
    {SECTION_ELEMENTS, "line", SPAN ", length: 4 * p + u, reeving: 2"},
    {SECTION_ELEMENTS, "line", SPAN ", length: 2 + u, pulley: {radius: 0.1 * p, axis: [1, 0.2, 0.1]}"},
    {SECTION_ELEMENTS, "line", SPAN ", length: 1 + u, stiffness: 20 * p, damping: 2"},
    {SECTION_ELEMENTS, "line", SPAN ", length: 1 + u, ea: 20 * p, damping: 2"},
    {SECTION_ELEMENTS, "catenary", SPAN ", length: 3 * p + u, ea: 200 * p, weight_per_metre: 4 * p, damping: 2"},
    {SECTION_ELEMENTS, "catenary", SPAN ", length: 1 + u, ea: 20 * p, weight_per_metre: -0.01 * p, damping: 2"},
    {SECTION_ELEMENTS, "rope",
     SPAN ", length: 1 + u, segments: 2, ea: 20 * p, mass_per_metre: p, weight_per_metre: 2 * p, "
          "damping: 1, drag: [p, 0.5], current: [2, u, 0]"},
    {SECTION_ELEMENTS, "rod", SPAN ", length: 2 * p + u"},
    {SECTION_ELEMENTS, "pin", SPAN},
    {SECTION_ELEMENTS, "spring", SPAN ", stiffness: 5 * p, length: u, damping: 2"},
    {SECTION_ELEMENTS, "damper", SPAN ", damping: 2 * p"},
    {SECTION_ELEMENTS, "force", "at: " ON_BOX ", axes: body, force: [p, box.x * box.vy, u], unknown: {walk: 1}"},
    {SECTION_ELEMENTS, "torque", "body: box, torque: [p, box.wx * box.y, u], unknown: {sd: 1, time: 3}"},
    {SECTION_ELEMENTS, "friction", "of: box.x * arm.angle, viscous: p, dry: 2, smoothing: 0.5"},
    {SECTION_ELEMENTS, "drag", "at: " ON_BOX ", linear: p, quadratic: 2, current: [u, box.z, 0]"},
    {SECTION_ELEMENTS, "constraint", "position: box.z - p * cos(box.x) + u * box.roll"},
    {SECTION_ELEMENTS, "constraint", "velocity: box.vz - p * box.vx * sin(arm.angle) + u"},
    {SECTION_SENSORS, "gaussian", "of: box.yaw * arm.acceleration, sd: 1, offset: {sd: 1}"},
    {SECTION_SENSORS, "encoder", "of: p * arm.angle, counts_per_turn: 100"},
    {SECTION_SENSORS, "gyro", "body: box, axis: [1, p, 3], sd: 1"},
    {SECTION_SENSORS, "accelerometer", "at: " ON_BOX ", axis: [1, p, 3], sd: 1"},
    {SECTION_SENSORS, "load_cell", "of: tie, sd: 1"},
    {SECTION_SENSORS, "range", SPAN ", sd: 1"},
    {SECTION_SENSORS, "marker", "at: " ON_BOX ", frame: arm, sd: 1"},
    {SECTION_SENSORS, "marker", "at: " ON_BOX ", sd: 1, delay: 0.1 * p"},
    {SECTION_SENSORS, "gnss",
     "at: {body: box, at: [30, -20, 40]}, datum: [p, 0.2, 50], frame: arm, sd: 1, offset: {sd: 1}, delay: 0.1 * p"},
    {SECTION_SENSORS, "orientation", "body: box, orientation: [p, 2, 0.3], frame: arm, sd: 1"},
    {SECTION_SENSORS, "orientation", "body: box, reads: angles, orientation: [p, 0.2, 0.3], sd: 1, delay: 0.1 * p"},
    {SECTION_SENSORS, "imu", "at: " ON_BOX ", orientation: [p, 0, 1], gyro: {sd: 1}, accelerometer: {sd: 1}"},
};

enum {
    MOST_STATES = 48,
    MOST_VALUES = 256,
    MOST_READINGS = 6,
    DIRECTIONS = 3
};
static const double NUDGE = 1e-5, STEP = 1e-4;

// A sensor watches a mechanism with a constraint, so that its gradient goes through the formulation.
static Rig *staged(const struct Case *chosen, int which) {
    const char *opening = chosen->section == SECTION_BODIES     ? "bodies.it={joint"
                          : chosen->section == SECTION_ELEMENTS ? "elements.it={type"
                                                                : "sensors.it={type";
    const char *tie = chosen->section == SECTION_SENSORS ? "elements.tie={type: rod, length: 2, " SPAN "}" : NULL;
    Rig *rig = rig_observer(
        STAGE, SETTINGS(text_of("%s: %s, %s}", opening, chosen->type, chosen->keys), formulation(which), tie));
    rig_step(rig, 0);
    return rig;
}

typedef struct Sample {
    double next[MOST_STATES], transition[MOST_STATES * MOST_STATES];
    double readings[MOST_READINGS], reading_gradient[MOST_READINGS][MOST_STATES];
    double values[MOST_VALUES], sds[MOST_VALUES];
} Sample;

// The covariance is the direction's own square, so that each sd is the size of a derivative along it.
static void sample(Rig *rig, const double *centre, const double *direction, double distance, Sample *sample) {
    int n = sheave_model_count(rig->model, SHEAVE_STATES);
    double state[MOST_STATES], covariance[MOST_STATES * MOST_STATES];
    for (int i = 0; i < n; i++) {
        state[i] = centre[i] + distance * direction[i];
        for (int j = 0; j < n; j++)
            covariance[i * n + j] = direction[i] * direction[j];
    }
    bool failed = sheave_observer_set_state(rig->observer, state, covariance, &rig->error) ||
                  sheave_observer_transition(rig->observer, llround(STEP * 1e9), sample->next, sample->transition, NULL,
                                             &rig->error);
    for (int i = 0; i < sheave_model_count(rig->model, SHEAVE_SENSORS); i++)
        failed |= sheave_observer_measurement(rig->observer, i, &sample->readings[i], sample->reading_gradient[i],
                                              &rig->error) != SHEAVE_OK;
    for (int i = 0; i < sheave_model_count(rig->model, SHEAVE_QUANTITIES); i++)
        failed |= sheave_observer_quantity(rig->observer, i, &sample->values[i], distance == 0 ? &sample->sds[i] : NULL,
                                           &rig->error) != SHEAVE_OK;
    ck_assert_msg(!failed, "%s", rig->error.message);
}

static double along(const double *row, const double *direction, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += row[i] * direction[i];
    return sum;
}

static void compare(const Rig *rig, sheave_list list, int index, double slope, double difference) {
    if (!(fabs(slope - difference) < 1e-4 * (1 + fabs(difference))))
        ck_abort_msg("%s has the slope %g, but changes by %g", sheave_model_name(rig->model, list, index), slope,
                     difference);
}

static void check_direction(Rig *rig, const double *centre, const double *direction) {
    static Sample here, ahead, behind;
    sample(rig, centre, direction, 0, &here);
    sample(rig, centre, direction, NUDGE, &ahead);
    sample(rig, centre, direction, -NUDGE, &behind);
    int n = sheave_model_count(rig->model, SHEAVE_STATES);
    for (int i = 0; i < n; i++)
        compare(rig, SHEAVE_STATES, i, (along(here.transition + (ptrdiff_t)i * n, direction, n) - direction[i]) / STEP,
                ((ahead.next[i] - behind.next[i]) / (2 * NUDGE) - direction[i]) / STEP);
    for (int i = 0; i < sheave_model_count(rig->model, SHEAVE_SENSORS); i++)
        compare(rig, SHEAVE_SENSORS, i, along(here.reading_gradient[i], direction, n),
                (ahead.readings[i] - behind.readings[i]) / (2 * NUDGE));
    for (int i = 0; i < sheave_model_count(rig->model, SHEAVE_QUANTITIES); i++)
        compare(rig, SHEAVE_QUANTITIES, i, here.sds[i], fabs(ahead.values[i] - behind.values[i]) / (2 * NUDGE));
}

// The formulations differ off the constraints. The start's covariance spans the directions along them.
START_TEST(partials_match_differences) {
    Rig *rig = staged(&CASES[_i / FORMULATIONS], _i % FORMULATIONS);
    int n = sheave_model_count(rig->model, SHEAVE_STATES);
    ck_assert(n <= MOST_STATES && sheave_model_count(rig->model, SHEAVE_QUANTITIES) <= MOST_VALUES);
    double centre[MOST_STATES], covariance[MOST_STATES * MOST_STATES], weights[MOST_STATES],
        direction[MOST_STATES] = {0};
    ck_assert_int_eq(sheave_observer_get_state(rig->observer, centre, covariance, NULL), SHEAVE_OK);
    Random random = {(uint64_t)_i};
    for (int trial = 0; trial < DIRECTIONS; trial++) {
        for (int i = 0; i < n; i++)
            weights[i] = random_normal(&random) / sqrt(covariance[i * n + i] + 1e-6);
        for (int i = 0; i < n; i++)
            direction[i] = along(covariance + (ptrdiff_t)i * n, weights, n);
        check_direction(rig, centre, direction);
    }
}

START_TEST(every_type_has_a_case) {
    for (ModelSection section = SECTION_BODIES; section <= SECTION_SENSORS; section++) {
        for (int i = 0; part_type(section, i); i++) {
            bool found = false;
            for (int k = 0; k < COUNT(CASES); k++)
                found |= CASES[k].section == section && !strcmp(CASES[k].type, part_type(section, i)->name);
            ck_assert_msg(found, "%s has no line in CASES", part_type(section, i)->name);
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, partials_match_differences, 0, COUNT(CASES) * FORMULATIONS);
    tcase_add_test(tests, every_type_has_a_case);
}
