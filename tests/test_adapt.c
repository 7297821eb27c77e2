// filter.adapt: noise levels that follow the log.
#include "observer/adapt.h"
#include "support/rail.h"
#include "support/snapshots.h"

#include <sheave/smoother.h>

static const char CART[] = "bodies:\n"
                           "  cart: {joint: slide, axis: x, mass: 2, friction: 1, unknown: {walk: 0.5, sd: 0.5},\n"
                           "         start: {position: {value: 0.0033, sd: 0.01}, rate: {value: 0, sd: 0.01}}}\n"
                           "sensors: {tape: {type: gaussian, of: cart.x, sd: 1 mm}}\n";
#define ADAPT "filter.adapt=true"
#define DISTURBED "simulate.disturbances=true"
#define COUNTING "sensors.tape={type: encoder, of: cart.x, step: 2 mm}"

typedef struct Errors {
    double rms, nees;
} Errors;

// Of the rate, from row `scored` on.
static Errors follow(Rig *truth, Rig *rig, int from, int scored, int to) {
    Errors errors = {0};
    for (int row = from; row < to; row++) {
        rig_step(truth, 0.01 * row);
        rig_pass_on(truth, rig);
        rig_step(rig, 0.01 * row);
        if (row < scored)
            continue;
        double miss = rig_value(rig, "cart.rate") - rig_value(truth, "cart.rate");
        errors.rms += miss * miss / (to - scored);
        errors.nees += pow(miss / rig_sd(rig, "cart.rate"), 2) / (to - scored);
    }
    errors.rms = sqrt(errors.rms);
    return errors;
}

static const struct {
    const char *sensor, *mistake;
} MISTAKES[] = {{NULL, "bodies.cart.unknown.walk=0.5"},
                {NULL, "bodies.cart.unknown.walk=0.01"},
                {NULL, "bodies.cart.unknown.walk=20"},
                {NULL, "sensors.tape.sd=0.1 mm"},
                {COUNTING, "bodies.cart.unknown.walk=0.01"},
                {COUNTING, "bodies.cart.unknown.walk=20"},
                {NULL, "filter.method=sqrt"},
                {NULL, "filter.method=ukf"}};

// The peer is the filter that knows the true levels.
START_TEST(wrong_levels_do_nearly_as_well_as_the_right_ones) {
    const char *sensor = MISTAKES[_i].sensor;
    Rig *rig = rig_observer(CART, SETTINGS(MISTAKES[_i].mistake, ADAPT, sensor));
    Errors best = follow(rig_simulator(CART, SETTINGS(DISTURBED, sensor), 1), rig_observer(CART, SETTINGS(sensor)), 0,
                         1500, 4000);
    Errors found = follow(rig_simulator(CART, SETTINGS(DISTURBED, sensor), 1), rig, 0, 1500, 4000);
    ck_assert_double_lt(found.rms, 1.12 * best.rms);
    assert_near(log(found.nees), 0, log(1.7));
}

// The default walk dies away. That suits a passing force, and costs a little against one that wanders off for good.
START_TEST(no_noise_stated_does_nearly_as_well_as_the_true_kind) {
    const char *kind = _i ? "bodies.cart.unknown={walk: 0.5, sd: 0.5}" : "bodies.cart.unknown={walk: 0.5, time: 0.5}";
    Rig *rig = rig_observer(CART, SETTINGS("bodies.cart.unknown={}", ADAPT));
    Errors best =
        follow(rig_simulator(CART, SETTINGS(DISTURBED, kind), 1), rig_observer(CART, SETTINGS(kind)), 0, 1500, 4000);
    Errors found = follow(rig_simulator(CART, SETTINGS(DISTURBED, kind), 1), rig, 0, 1500, 4000);
    ck_assert_double_lt(found.rms, (_i ? 1.25 : 1.12) * best.rms);
    assert_near(log(found.nees), 0, log(1.7));
}

START_TEST(levels_are_quantities_and_stay_within_bounds) {
    Rig *rig = rig_observer(CART, SETTINGS(ADAPT, "bodies.cart.unknown.walk=0.02", "sensors.tape.sd=0.2 mm"));
    follow(rig_simulator(CART, SETTINGS(DISTURBED), 2), rig, 0, 0, 3000);
    assert_near(log(rig_value(rig, "cart.unknown_walk") / 0.5), 0, log(1.6));
    assert_near(rig_value(rig, "tape.sd"), 1e-3, 2e-4);
    double level = 0;
    ck_assert(!sheave_observer_noise_level(rig->observer, rig_index(rig, SHEAVE_NOISE_LEVELS, "sensors.tape.sd"),
                                           &level, NULL));
    assert_near(level, rig_value(rig, "tape.sd"), 0);

    for (int row = 3000; row < 3500; row++) {
        rig_feed(rig, "tape", 1e3 * sin(0.1 * row));
        rig_step(rig, 0.01 * row);
    }
    assert_near(rig_value(rig, "cart.unknown_walk"), 1000 * 0.02, 0.5);
    sheave_observer_reset(rig->observer);
    rig_step(rig, 0);
    assert_near(rig_value(rig, "cart.unknown_walk"), 0.02, 0);
}

// The calm is logged at 10 Hz, to keep the test short.
START_TEST(a_push_after_an_hour_s_calm_is_followed_within_a_second) {
    const char *sensor = _i ? COUNTING : NULL, *step = "solver.max_step=0.1";
    Rig *truth = rig_simulator(CART, SETTINGS("bodies.cart.force=2 * (t > 3600)", step, sensor), 3);
    Rig *rig = rig_observer(CART, SETTINGS(ADAPT, step, sensor));
    for (int row = 0; row < 36000; row++) {
        rig_step(truth, 0.1 * row);
        rig_pass_on(truth, rig);
        rig_step(rig, 0.1 * row);
    }
    ck_assert_double_lt(rig_value(rig, "cart.unknown_walk"), 0.005);
    ck_assert_double_ge(rig_value(rig, "cart.unknown_walk"), 0.000499);
    Errors errors = follow(truth, rig, 360000, 360090, 360200);
    ck_assert_double_gt(rig_value(truth, "cart.rate"), 1);
    ck_assert_double_lt(errors.rms, 0.02);
    ck_assert_double_lt(errors.nees, 2);
}

START_TEST(a_lone_spike_does_not_raise_the_level) {
    Rig *truth = rig_simulator(CART, SETTINGS(DISTURBED), 4),
        *rig = rig_observer(CART, SETTINGS(ADAPT, "filter.gate=0.9999"));
    follow(truth, rig, 0, 0, 1000);
    double before = rig_value(rig, "cart.unknown_walk");
    rig_feed(rig, "tape", 100);
    rig_step(rig, 10);
    assert_near(rig_value(rig, "cart.unknown_walk"), before, 0.2 * before);
}

// The scales are put back after each step, while their gradients go on.
START_TEST(the_gradients_are_those_of_differences) {
    Rig *rigs[3] = {rig_observer(CART, SETTINGS(ADAPT)),
                    rig_observer(CART, SETTINGS("bodies.cart.unknown.walk=0.5001")),
                    rig_observer(CART, SETTINGS("bodies.cart.unknown.walk=0.4999"))};
    Rig *truth = rig_simulator(CART, SETTINGS(DISTURBED), 5);
    sheave_observer *observer = rigs[0]->observer;
    for (int row = 0; row < 100; row++) {
        rig_step(truth, 0.01 * row);
        for (int i = 0; i < 3; i++) {
            rig_pass_on(truth, rigs[i]);
            rig_step(rigs[i], 0.01 * row);
        }
        memset(observer->gauges, 0, gauges_size(observer));
        adapt_reapply(observer);
    }
    int rate = rig_index(rigs[0], SHEAVE_STATES, "cart.rate");
    RowGradient found = row_gradient(observer, 0, (SparseRow){1, &rate, &(double){1}});
    double mean = (rig_value(rigs[1], "cart.rate") - rig_value(rigs[2], "cart.rate")) / 4e-4;
    double variance = (pow(rig_sd(rigs[1], "cart.rate"), 2) - pow(rig_sd(rigs[2], "cart.rate"), 2)) / 4e-4;
    assert_near(found.mean, mean, 1e-3 * fabs(mean)); // F is of second order, and the mean of fourth
    assert_near(found.variance, variance, 1e-4 * variance);
}

START_TEST(adapting_goes_on_from_a_snapshot_and_is_smoothed) {
    const char *const *settings = SETTINGS(ADAPT, "bodies.cart.unknown.walk=0.01");
    Rig *truth = rig_simulator(CART, SETTINGS(DISTURBED), 6), *rig = rig_observer(CART, settings),
        *resumed = rig_observer(CART, settings);
    follow(truth, rig, 0, 0, 300);
    ck_assert(!snapshot_restore(resumed, snapshot_of(rig)));
    sheave_smoother *smoother = NULL;
    ck_assert(!sheave_smoother_create(resumed->observer, NULL, &smoother, NULL));
    static double rates[1000], values[8], sds[8];
    for (int row = 0; row < COUNT(rates); row++) {
        follow(truth, rig, 300 + row, INT32_MAX, 301 + row);
        rates[row] = rig_value(truth, "cart.rate");
        rig_pass_on(truth, resumed);
        ck_assert(!sheave_smoother_step(smoother, health_of(rig).time, NULL));
    }
    ck_assert(!sheave_smoother_finish(smoother, NULL, NULL));
    ck_assert(snapshot_matches(resumed, snapshot_of(rig)));
    double nees = 0;
    for (int row = 0, rate = rig_index(rig, SHEAVE_COLUMNS, "cart.rate"); row < COUNT(rates); row++) {
        sheave_smoother_read(smoother, row, NULL, values, sds, NULL, NULL);
        nees += pow((values[rate] - rates[row]) / sds[rate], 2) / COUNT(rates);
    }
    assert_near(log(nees), 0, log(2));
    sheave_smoother_free(smoother);
}

static bool has_level(const sheave_model *model, const char *path) {
    return sheave_model_find(model, SHEAVE_NOISE_LEVELS, path, &(int){0}, NULL) == SHEAVE_OK;
}

START_TEST(a_model_that_states_no_noise_gets_the_kinds_that_suit_it) {
    static const char ROBOT[] = "signals: {steering: {unit: rad}}\n"
                                "bodies: {cart: {joint: planar}}\n"
                                "elements: {front: {type: wheel, body: cart, at: [1, 0], steer: steering},\n"
                                "           rear: {type: wheel, body: cart, slip: 0}}\n";
    static const char *const ADDED[] = {"unknown.walk", "signals.steering.acceleration.walk", "elements.front.slip"};
    const sheave_model *plain = rig_model(ROBOT, NULL), *adapting = rig_model(ROBOT, SETTINGS(ADAPT));
    for (int i = 0; i < COUNT(ADDED); i++)
        ck_assert(has_level(adapting, ADDED[i]) && !has_level(plain, ADDED[i]));
    ck_assert(!has_level(adapting, "elements.rear.slip"));
    ck_assert(!has_level(rig_model(ROBOT, SETTINGS(ADAPT, "bodies.cart.mass=1")), "elements.front.slip"));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_model_that_states_no_noise_gets_the_kinds_that_suit_it);
    tcase_add_loop_test(tests, wrong_levels_do_nearly_as_well_as_the_right_ones, 0, COUNT(MISTAKES));
    tcase_add_loop_test(tests, no_noise_stated_does_nearly_as_well_as_the_true_kind, 0, 2);
    tcase_add_test(tests, levels_are_quantities_and_stay_within_bounds);
    tcase_add_loop_test(tests, a_push_after_an_hour_s_calm_is_followed_within_a_second, 0, 2);
    tcase_add_test(tests, a_lone_spike_does_not_raise_the_level);
    tcase_add_test(tests, the_gradients_are_those_of_differences);
    tcase_add_test(tests, adapting_goes_on_from_a_snapshot_and_is_smoothed);
}
