// Alarms: their rules on values that are known exactly, their odds on seeded lifts, and their look-ahead.
#include "support/hoist.h"
#include "support/snapshots.h"

#include <sheave/alarms.h>

// The inputs a and b are known exactly. The slider starts at 0 with an sd of 1, and nothing reads it.
#define BENCH                                                                                                          \
    "bodies: {slider: {joint: slide, axis: x, mass: 1, start: {position: {value: 0, sd: 1}, rate: 0, sd: 0}}}\n"       \
    "unknown: {white: 0}\noutputs: {a: log.a, b: log.b}\n"

static Rig *bench(const char *alarm) {
    return rig_observer(text_of(BENCH "alarms: {it: {%s}}\n", alarm), NULL);
}

static sheave_alarm alarm_of(const Rig *rig, int index) {
    sheave_alarm alarm = {.size = sizeof alarm};
    ck_assert_int_eq(sheave_observer_alarm(rig->observer, index, &alarm, NULL), SHEAVE_OK);
    return alarm;
}

// One step of 0.1 s for each digit of `a` and `b`. Gives the first letter of each state.
static const char *states_over(Rig *rig, const char *a, const char *b) {
    const char *states = "";
    for (int i = 0; a[i]; i++) {
        rig_feed(rig, "a", a[i] - '0');
        rig_feed(rig, "b", b ? b[i] - '0' : 0);
        rig_step(rig, 0.1 * i);
        sheave_alarm alarm = alarm_of(rig, 0);
        sheave_health health = {.size = sizeof health};
        sheave_observer_health(rig->observer, &health, NULL);
        char letter = *sheave_alarm_state_text(alarm.state);
        ck_assert_int_eq(alarm.changed, letter != (i ? states[i - 1] : 'u'));
        ck_assert_int_eq(alarm.changed, !!(health.events & SHEAVE_EVENT_ALARM));
        states = text_of("%s%c", states, letter);
    }
    return states;
}

static const struct {
    const char *alarm, *a, *b, *states;
} RULES[] = {
    {"of: a, above: 4", "345654", NULL, "ccrrrc"},
    {"of: a, below: 4", "543234", NULL, "ccrrrc"},
    {"of: a, below: 2, above: 6", "147", NULL, "rcr"},
    {"of: a, above: b", "555", "465", "rcc"},
    {"of: a, above: 4, for: 0.2 s", "5505555", NULL, "cccccrr"},
    {"of: a, above: 4, hysteresis: 2.5", "45432145", NULL, "crrrrccr"},
    {"of: a, above: 4, hysteresis: 2.5, for: 0.2", "5333", NULL, "cccc"},
    {"of: a, above: 4, latch: true", "05050", NULL, "crlrl"},
    {"of: a, above: 4, latch: true, acknowledge: b", "050005000", "000111122", "crlccrlcc"},
    {"of: a, above: 4, latch: true, acknowledge: b", "05550", "00100", "crrrc"},
    {"of: a, above: 4, latch: true, acknowledge: b", "0500", "0111", "crll"},
    {"when: a > 4 and b <= 2", "5550", "3210", "crrc"},
    {"when: not (a > 4 or b >= 2)", "4540", "1120", "rccr"},
    {"when: a == 3 or b != 0, hysteresis: 9", "3200", "0010", "rcrc"},
    {"when: log.a", "010", NULL, "crc"},
    {"of: 1 / a, above: 0.4", "20303", NULL, "rrcuc"},
    {"of: 1 / a, above: 0.4, for: 0.2", "30222302", NULL, "cuuurcuu"},
};

START_TEST(an_alarm_follows_its_rules) {
    ck_assert_str_eq(states_over(bench(RULES[_i].alarm), RULES[_i].a, RULES[_i].b), RULES[_i].states);
}

// The normal distribution passes -2.326 with 99%, and 1.645 with 5%.
START_TEST(the_probability_is_that_of_the_error_bars) {
    ck_assert_str_eq(states_over(bench("of: slider.x + a, above: 2.67, probability: 0.99"), "245432", NULL), "currrc");
    ck_assert_str_eq(states_over(bench("of: slider.x + a, above: 2.68, probability: 0.99"), "5", NULL), "u");
    ck_assert_str_eq(states_over(bench("when: slider.x + a > 2.64, probability: 0.05"), "010", NULL), "crc");
    ck_assert_str_eq(states_over(bench("when: slider.x + a > 2.65, probability: 0.05"), "1", NULL), "c");
    ck_assert_str_eq(states_over(bench("of: abs(slider.x + a), above: 1, probability: 0.05"), "0", NULL), "r");
    Rig *rig = bench("of: 2 * slider.x + a, above: 3");
    states_over(rig, "5", NULL);
    sheave_alarm alarm = alarm_of(rig, 0);
    assert_near(alarm.value, 5, 1e-12);
    assert_near(alarm.sd, 2, 1e-12);
    assert_near(alarm.margin, 2, 1e-12);
    assert_near(alarm.probability, 0.8413447, 1e-7);
}

START_TEST(the_host_acknowledges) {
    Rig *rig = bench("of: a, above: 4, latch: true");
    ck_assert_int_eq(alarm_of(rig, 0).doubt, SHEAVE_DOUBT_NOT_STARTED);
    ck_assert_str_eq(states_over(rig, "0500", NULL), "crll");
    ck_assert_int_eq(sheave_observer_acknowledge(rig->observer, 1, NULL), SHEAVE_BAD_ARGUMENT);
    ck_assert_int_eq(sheave_observer_acknowledge(rig->observer, 0, NULL), SHEAVE_OK);
    sheave_alarm alarm = alarm_of(rig, 0);
    ck_assert(alarm.state == SHEAVE_ALARM_CLEAR && alarm.changed && alarm.acknowledged);
    ck_assert(alarm.raises == 1 && alarm.raised_at == 100000000);
}

START_TEST(a_latch_outlasts_a_snapshot_and_new_alarms) {
    Rig *rig = bench("of: a, above: 4, latch: true");
    Rig *grown = rig_observer(BENCH "alarms: {new: {of: b, above: 4}, it: {of: a, above: 6, latch: true}}\n", NULL);
    states_over(rig, "050", NULL);
    ck_assert_int_eq(snapshot_restore(grown, snapshot_of(rig)), SHEAVE_OK);
    ck_assert(alarm_of(grown, 0).state == SHEAVE_ALARM_UNKNOWN && alarm_of(grown, 1).state == SHEAVE_ALARM_LATCHED);
    sheave_observer_reset(grown->observer);
    ck_assert_int_eq(alarm_of(grown, 1).state, SHEAVE_ALARM_UNKNOWN);
}

static void lift_step(Rig *truth, Rig *rig, int step, bool with_cell) {
    rig_step(truth, 0.01 * step);
    rig_feed(rig, "payout", rig_reading(truth, "payout"));
    if (with_cell)
        rig_feed(rig, "cell", rig_reading(truth, "cell"));
    rig_step(rig, 0.01 * step);
}

START_TEST(what_cannot_be_judged_is_not_clear) {
    const char *model = HOIST "alarms:\n  any: {of: wire.tension, above: 1e6}\n"
                              "  own: {of: paid, below: 1, needs: payout}\n";
    Rig *truth = rig_simulator(model, NULL, 1), *rig = rig_observer(model, NULL);
    int step = 0;
    for (; step < 40; step++)
        lift_step(truth, rig, step, step < 20);
    ck_assert(alarm_of(rig, 0).state == SHEAVE_ALARM_UNKNOWN && alarm_of(rig, 0).doubt == SHEAVE_DOUBT_SILENT);
    ck_assert_str_eq(alarm_of(rig, 0).source, "cell");
    ck_assert_int_eq(alarm_of(rig, 1).state, SHEAVE_ALARM_CLEAR);
    lift_step(truth, rig, step++, true);
    ck_assert_int_eq(alarm_of(rig, 0).state, SHEAVE_ALARM_CLEAR);

    sheave_observer_enable_sensor(rig->observer, rig_index(rig, SHEAVE_SENSORS, "payout"), false, NULL);
    lift_step(truth, rig, step++, true);
    ck_assert(alarm_of(rig, 0).state == SHEAVE_ALARM_CLEAR && alarm_of(rig, 1).state == SHEAVE_ALARM_UNKNOWN);

    for (int i = 0; i < 10; i++) {
        rig_feed(rig, "cell", i % 2 ? 5e3 : 15e3);
        rig_step(rig, 0.01 * step++);
    }
    ck_assert(alarm_of(rig, 0).state == SHEAVE_ALARM_UNKNOWN && alarm_of(rig, 0).doubt == SHEAVE_DOUBT_INCONSISTENT);
}

START_TEST(a_failed_step_leaves_no_alarm_clear) {
    Rig *rig = rig_observer(BENCH "elements: {push: {type: force, at: slider, force: [sqrt(log.a - 1) / log.b, 0]}}\n"
                                  "alarms: {it: {of: slider.x, above: 100}}\n",
                            NULL);
    ck_assert_str_eq(states_over(rig, "22", "10"), "cc");
    ck_assert_int_eq(rig_try_step(rig, 0.2), SHEAVE_ESTIMATE_FAILED);
    sheave_alarm alarm = alarm_of(rig, 0);
    ck_assert(alarm.state == SHEAVE_ALARM_UNKNOWN && alarm.doubt == SHEAVE_DOUBT_FAILED && alarm.changed);
}

// x = sin(t) reaches 0.9 at asin(0.9), though its rate alone would have it there far sooner.
START_TEST(a_look_ahead_follows_the_motion) {
    const char *model = "bodies: {mass: {joint: slide, axis: x, mass: 1, start: {position: 0, rate: 1, sd: 0.01}}}\n"
                        "elements: {spring: {type: force, at: mass, force: [-mass.x, 0]}}\n";
    Rig *plain = rig_observer(model, NULL);
    Rig *rig = rig_observer(text_of("%salarms:\n  wall: {of: mass.x, above: 0.9, within: 0.5 s}\n"
                                    "  far: {of: mass.x, above: 1.05, within: 2 s}\n",
                                    model),
                            NULL);
    for (int step = 0; step < 300; step++) {
        double t = 0.01 * step, reached = asin(0.9);
        rig_step(plain, t);
        rig_step(rig, t);
        sheave_alarm wall = alarm_of(rig, 0);
        if (t < reached - 0.5 || t > M_PI - reached + 0.06)
            ck_assert_int_eq(wall.state, SHEAVE_ALARM_CLEAR);
        if (t > reached - 0.48 && t < M_PI - reached) {
            ck_assert_int_eq(wall.state, SHEAVE_ALARM_RAISED);
            assert_near(wall.ahead, fmax(reached - t, 0), 0.011);
        }
        ck_assert(rig_value(rig, "mass.x") == rig_value(plain, "mass.x"));
        ck_assert(rig_sd(rig, "mass.x") == rig_sd(plain, "mass.x"));
    }
    ck_assert_int_eq(alarm_of(rig, 0).raises, 1);
    ck_assert_int_eq(alarm_of(rig, 1).raises, 0);
}

// The slider's sd is 0.5 t, so a limit of 1 is 2.326 sds away, and passed with 1%, at t = 0.86 s.
START_TEST(a_look_ahead_has_error_bars_that_grow) {
    Rig *rig =
        rig_observer("bodies: {slider: {joint: slide, axis: x, mass: 1,\n"
                     "                  start: {position: {value: 0, sd: 0}, rate: {value: 0, sd: 0.5}}}}\n"
                     "unknown: {white: 0}\nalarms: {it: {of: slider.x, above: 1, probability: 0.01, within: 0.5}}\n",
                     NULL);
    for (int step = 0; step <= 38; step++) {
        rig_step(rig, 0.01 * step);
        if (step <= 35)
            ck_assert_int_eq(alarm_of(rig, 0).state, SHEAVE_ALARM_CLEAR);
    }
    ck_assert_int_eq(alarm_of(rig, 0).state, SHEAVE_ALARM_RAISED);
    assert_near(alarm_of(rig, 0).ahead, 0.86 - 0.38, 0.011);
}

// 1 kg falls 5 cm onto a line of 1e5 N/m, and bounces off it within 10 ms, between two rows. By its energy, the peak is
// m g (1 + sqrt(1 + 2 k h / (m g))).
START_TEST(a_peak_between_rows_raises_an_alarm) {
    Rig *rig =
        rig_observer("bodies: {weight: {joint: slide, axis: z, mass: 1, start: {position: -0.95, rate: 0, sd: 1e-5}}}\n"
                     "elements: {rope: {type: line, from: [0, 0, 0], to: weight, length: 1, stiffness: 1e5}}\n"
                     "unknown: {white: 0}\nalarms:\n  rows: {of: rope.tension, above: 200}\n"
                     "  peak: {of: rope.peak, above: 200, probability: 0.99}\n",
                     NULL);
    for (int step = 0; step <= 2; step++)
        rig_step(rig, 0.08 * step);
    ck_assert(alarm_of(rig, 0).raises == 0 && alarm_of(rig, 1).state == SHEAVE_ALARM_RAISED);
    assert_near(alarm_of(rig, 1).value, 9.81 * (1 + sqrt(1 + 1e4 / 9.81)), 3);
}

enum {
    LIFTS = 300,
    ROWS = 200,
    HOLD_ROWS = 10
};

typedef struct Lift {
    double tension[ROWS], sd[ROWS], cell[ROWS], payout[ROWS];
} Lift;

static void follow_lift(Rig *rig, Lift *lift, double limit) {
    sheave_observer_reset(rig->observer);
    ck_assert_int_eq(sheave_observer_set_parameter(rig->observer, 0, limit, NULL), SHEAVE_OK);
    bool sound = true;
    for (int row = 0; row < ROWS; row++) {
        sheave_alarm alarm = {.size = sizeof alarm};
        sound &= !sheave_observer_feed_value(rig->observer, 0, lift->cell[row], NULL) &&
                 !sheave_observer_feed_count(rig->observer, 1, (int64_t)lift->payout[row], NULL) &&
                 !sheave_observer_step(rig->observer, row * INT64_C(10000000), NULL) &&
                 !sheave_observer_alarm(rig->observer, 0, &alarm, NULL);
        lift->sd[row] = alarm.sd;
    }
    ck_assert(sound);
}

static void simulate_lift(const Rig *truth, uint64_t seed, Lift *lift) {
    sheave_simulator *simulator;
    sheave_simulator_options options = {.size = sizeof options, .seed = seed};
    ck_assert_int_eq(sheave_simulator_create(truth->model, &options, &simulator, NULL), SHEAVE_OK);
    Rig own = {truth->model, .simulator = simulator};
    for (int row = 0; row < ROWS; row++) {
        rig_step(&own, 0.01 * row);
        lift->tension[row] = rig_value(&own, "wire.tension");
        lift->cell[row] = rig_reading(&own, "cell");
        lift->payout[row] = rig_reading(&own, "payout");
    }
    sheave_simulator_free(simulator);
}

// Each lift gets the two hardest limits: the highest that it clears by five sds for the hold time, and the lowest that
// it stays three sds below.
START_TEST(an_alarm_at_99_percent_misses_no_overload_and_is_seldom_false) {
    const char *model = HOIST "alarms:\n  held: {of: wire.tension, above: limit, probability: 0.99, for: 0.1 s}\n"
                              "  instant: {of: wire.tension, above: limit, probability: 0.99}\n";
    Rig *truth = rig_simulator(model, NULL, 0), *rig = rig_observer(model, NULL);
    int false_alarms = 0;
    for (int seed = 0; seed < LIFTS; seed++) {
        Lift lift;
        simulate_lift(truth, (uint64_t)seed, &lift);
        follow_lift(rig, &lift, 0);
        double cleared = -INFINITY, stayed_below = -INFINITY;
        for (int row = 0; row < ROWS; row++) {
            double least = row < HOLD_ROWS ? -INFINITY : INFINITY;
            for (int k = row; row >= HOLD_ROWS && k >= row - HOLD_ROWS; k--)
                least = fmin(least, lift.tension[k] - 5 * lift.sd[k]);
            cleared = fmax(cleared, least);
            stayed_below = fmax(stayed_below, lift.tension[row] + 3 * lift.sd[row]);
        }
        follow_lift(rig, &lift, cleared);
        ck_assert_msg(alarm_of(rig, 0).raises > 0, "lift %d went unnoticed", seed);
        follow_lift(rig, &lift, stayed_below);
        false_alarms += alarm_of(rig, 0).raises || alarm_of(rig, 1).raises;
    }
    ck_assert_int_lt(false_alarms, LIFTS / 100);
}

static const struct {
    const char *alarm, *message;
} MISTAKES[] = {
    {"of: a", "rig.yaml:4:14: alarms.it has nothing to watch"},
    {"of: a, abov: 3", "did you mean 'above'?"},
    {"of: a, above: 1, below: 2", "would always be raised"},
    {"when: slider.x", "is a quantity, not a condition"},
    {"when: a > 1, above: 2", "takes no 'above'"},
    {"of: a, above: 1, probability: 99", "between 0 and 1"},
    {"of: a, above: 1, for: -1", "is negative"},
    {"of: a, above: 1, within: 1 h", "solver.max_step ahead"},
    {"of: a, above: 1, needs: [c]", "no sensor or input 'c'"},
    {"of: a, above: 1, severity: grave", "critical"},
};

START_TEST(a_mistake_in_an_alarm_is_refused) {
    assert_contains(rig_refusal(text_of(BENCH "alarms: {it: {%s}}\n", MISTAKES[_i].alarm), NULL), MISTAKES[_i].message);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_alarm_follows_its_rules, 0, COUNT(RULES));
    tcase_add_test(tests, the_probability_is_that_of_the_error_bars);
    tcase_add_test(tests, the_host_acknowledges);
    tcase_add_test(tests, a_latch_outlasts_a_snapshot_and_new_alarms);
    tcase_add_test(tests, what_cannot_be_judged_is_not_clear);
    tcase_add_test(tests, a_failed_step_leaves_no_alarm_clear);
    tcase_add_test(tests, a_look_ahead_follows_the_motion);
    tcase_add_test(tests, a_look_ahead_has_error_bars_that_grow);
    tcase_add_test(tests, a_peak_between_rows_raises_an_alarm);
    tcase_add_test(tests, an_alarm_at_99_percent_misses_no_overload_and_is_seldom_false);
    tcase_add_loop_test(tests, a_mistake_in_an_alarm_is_refused, 0, COUNT(MISTAKES));
}
