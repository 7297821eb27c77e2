// What tolerances add to the error bars, against differences of whole runs and against draws of the true dimensions.
#include "core/random.h"
#include "support/rail.h"
#include "support/snapshots.h"

#include <sheave/smoother.h>

// A bob swings on two lines. A protractor with an unknown zero sees the swing, and a load cell one tension.
static const char SWING[] =
    "parameters: {left: 1.2, span: 0.8, mass: 2, arm: 1}\n"
    "bodies: {bob: {joint: point, mass: mass, start: {position: [0, 0, -0.8]}}}\n"
    "elements:\n"
    "  a: {type: line, from: [-span, 0.1, 0], to: bob, length: left}\n"
    "  b: {type: line, from: [0.8, 0, 0], to: bob, length: 1.1}\n"
    "  push: {type: force, at: bob, force: [0, 2 * sin(3 * t), 0], unknown: {white: 0.003}}\n"
    "sensors:\n"
    "  angle: {type: encoder, of: \"arm * atan2(bob.y, -bob.z)\", step: 1e-4, sd: 1e-3, zero: unknown}\n"
    "  cell: {type: load_cell, of: a, sd: 0.5}\n"
    "outputs: {x: bob.x, y: bob.y, vy: bob.vy, pull: b.tension}\n"
    "start: equilibrium\n"
    "filter: {quantization: gaussian}\n"
    "simulate: {disturbances: true}\n";

static const char TOLERANCES[] =
    "tolerances={lengths: {of: [left, span], sd: [5 mm, 3 mm], correlation: [[1, 0.6], [0.6, 1]]},"
    " load: {of: bodies.*.mass, sd: 2%}, scale: {of: arm, sd: 0.03}}";

static const char *const OUTPUTS[] = {"x", "y", "vy", "pull"};

enum {
    ROWS = 100,
    ERRORS = 4,
    MOST_COLUMNS = 32
};

// The settings of the dimensions that four independent errors give, in sds.
static const char *dimensions(const double *errors) {
    return text_of("parameters={left: %.12g, span: %.12g, mass: %.12g, arm: %.12g}", 1.2 + 0.005 * errors[0],
                   0.8 + 0.003 * (0.6 * errors[0] + 0.8 * errors[1]), 2 + 0.04 * errors[2], 1 + 0.03 * errors[3]);
}

typedef struct Rows {
    double values[ROWS][MOST_COLUMNS], sds[ROWS][MOST_COLUMNS], truths[ROWS][COUNT(OUTPUTS)];
    double shares[COUNT(OUTPUTS)][4]; // of the last row, or the smoother's mean
    int columns[COUNT(OUTPUTS)];
} Rows;

static void run(Rows *rows, Rig *truth, const char *const *settings, bool smooths) {
    Rig *rig = rig_observer(SWING, settings);
    sheave_smoother *smoother = NULL;
    ck_assert(!smooths || !sheave_smoother_create(rig->observer, NULL, &smoother, NULL));
    for (int row = 0; row < ROWS; row++) {
        rig_step(truth, 0.02 * row);
        rig_pass_on(truth, rig);
        int64_t time = row * INT64_C(20000000);
        bool failed =
            smooths ? sheave_smoother_step(smoother, time, NULL) : sheave_observer_step(rig->observer, time, NULL);
        if (failed || sheave_observer_read(rig->observer, rows->values[row], rows->sds[row], NULL))
            ck_abort_msg("row %d failed", row);
        for (int i = 0; i < COUNT(OUTPUTS); i++)
            rows->truths[row][i] = rig_value(truth, OUTPUTS[i]);
    }
    ck_assert(!smooths || !sheave_smoother_finish(smoother, NULL, NULL));
    for (int row = 0; smooths && row < ROWS; row++)
        sheave_smoother_read(smoother, row, NULL, rows->values[row], rows->sds[row], NULL, NULL);
    for (int i = 0; i < COUNT(OUTPUTS); i++) {
        rows->columns[i] = rig_index(rig, SHEAVE_COLUMNS, OUTPUTS[i]);
        int quantity = rig_index(rig, SHEAVE_QUANTITIES, OUTPUTS[i]);
        ck_assert(!(smooths ? sheave_smoother_budget(smoother, rows->columns[i], rows->shares[i], NULL)
                            : sheave_observer_budget(rig->observer, quantity, rows->shares[i], NULL)));
    }
    sheave_smoother_free(smoother);
}

static const struct {
    const char *setting;
    bool smooths;
} METHODS[] = {{"filter.method=ekf", false},
               {"filter.method=ekf", true},
               {"filter.method=sqrt", true},
               {"filter.method=ukf", false},
               {"solver.formulation=penalty", false}};

// With no innovations, it does not matter that the gains depend on the dimensions.
static Rig *calm_truth(void) {
    return rig_simulator(SWING, SETTINGS("sensors.angle.sd=0", "sensors.cell.sd=0", "simulate.disturbances=false"), 1);
}

START_TEST(the_added_variance_is_that_of_differences_of_whole_runs) {
    static const int GROUPS[ERRORS] = {0, 0, 1, 2};
    static Rows plain, widened, nudged[ERRORS];
    const char *method = METHODS[_i].setting;
    bool smooths = METHODS[_i].smooths;
    run(&plain, calm_truth(), SETTINGS(method), smooths);
    run(&widened, calm_truth(), SETTINGS(method, TOLERANCES), smooths);
    for (int k = 0; k < ERRORS; k++) {
        double errors[ERRORS] = {0};
        errors[k] = 0.01;
        run(&nudged[k], calm_truth(), SETTINGS(method, dimensions(errors)), smooths);
    }
    for (int i = 0; i < COUNT(OUTPUTS); i++) {
        double shares[4] = {0};
        for (int row = 0, at = plain.columns[i]; row < ROWS; row++) {
            double parts[4] = {[3] = pow(plain.sds[row][at], 2)};
            for (int k = 0; k < ERRORS; k++)
                parts[GROUPS[k]] += pow((nudged[k].values[row][at] - plain.values[row][at]) / 0.01, 2);
            double variance = parts[0] + parts[1] + parts[2] + parts[3];
            assert_near(widened.values[row][at], plain.values[row][at], 1e-4 * plain.sds[row][at]);
            assert_near(widened.sds[row][at], sqrt(variance), 0.02 * sqrt(variance));
            for (int k = 0; k < 4; k++)
                shares[k] = smooths ? shares[k] + parts[k] / variance / ROWS : parts[k] / variance;
        }
        for (int k = 0; k < 4; k++)
            assert_near(widened.shares[i][k], shares[k], 0.02);
    }
}

// With 150 draws, a variance is known to 12%.
START_TEST(the_widened_sd_holds_over_draws_of_the_true_dimensions) {
    enum {
        DRAWS = 150
    };
    static Rows rows;
    Random random = {7};
    double nees[COUNT(OUTPUTS)] = {0}, own_share = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        double errors[ERRORS];
        for (int k = 0; k < ERRORS; k++)
            errors[k] = random_normal(&random);
        run(&rows, rig_simulator(SWING, SETTINGS(dimensions(errors)), (uint64_t)draw), SETTINGS(TOLERANCES), _i);
        for (int i = 0; i < COUNT(OUTPUTS); i++) {
            for (int row = ROWS / 2, at = rows.columns[i]; row < ROWS; row++)
                nees[i] +=
                    pow((rows.values[row][at] - rows.truths[row][i]) / rows.sds[row][at], 2) / (DRAWS * ROWS / 2.0);
            own_share = fmax(own_share, rows.shares[i][3]);
        }
    }
    for (int i = 0; i < COUNT(OUTPUTS); i++)
        ck_assert_msg(fabs(nees[i] - 1) < 0.3, "%s has a NEES of %g", OUTPUTS[i], nees[i]);
    ck_assert_double_lt(own_share, 0.6); // or the tolerances would hardly have been tried
}

static const char BEAM[] = "parameters: {a: {value: 1, sd: 0.3, fixed: true}, b: {value: 2, sd: 0.4, fixed: true}}\n"
                           "bodies: {cart: {joint: slide, axis: x, mass: 1, at: [1, 2, 3]}}\n"
                           "elements: {pull: {type: force, at: cart, force: [1, 0, 0], unknown: {white: 1}}}\n"
                           "sensors: {enc: {type: encoder, of: cart.x, step: 0.01}}\n"
                           "outputs: {sum: a + b, across: cart.y + cart.z}\n";

static const struct {
    const char *settings[3], *quantity;
    double variance;
} CLOSED_FORMS[] = {{{"tolerances.fit={of: [a, b], correlation: [[1, -0.5], [-0.5, 1]]}"}, "sum", 0.09 + 0.16 - 0.12},
                    {{"tolerances.fit={of: [a, b], sd: 10%}"}, "sum", 0.01 + 0.04},
                    {{"tolerances.fit={of: [a, b], correlation: 0.5}", "parameters.a.fixed=false"}, "sum", 0.09 + 0.16},
                    {{"tolerances.place={of: bodies.cart.at, sd: 0.1}"}, "across", 0.02},
                    {{"tolerances.place={of: bodies.cart.at, sd: 0.1, correlation: 1}"}, "across", 0.04},
                    {{"tolerances.place={of: [elements.pull.force, a], sd: 0.1}", "elements.pull=off"}, "sum", 0.01},
                    {{"tolerances.fit={of: a}", "tolerances=off"}, "sum", 0},
                    {{"tolerances={fit: {of: a}, other: {of: b}}", "tolerances.fit=off"}, "sum", 0.16}};

START_TEST(correlations_shares_and_estimated_parameters_have_their_closed_forms) {
    Rig *rig = rig_observer(BEAM, CLOSED_FORMS[_i].settings);
    rig_step(rig, 0);
    int quantity = rig_index(rig, SHEAVE_QUANTITIES, CLOSED_FORMS[_i].quantity);
    double covariance[4];
    ck_assert(!sheave_observer_covariance(rig->observer, (int[]){quantity, quantity}, 2, covariance, NULL));
    assert_near(pow(rig_sd(rig, CLOSED_FORMS[_i].quantity), 2), CLOSED_FORMS[_i].variance, 1e-12);
    assert_near(covariance[1], CLOSED_FORMS[_i].variance, 1e-12);
}

static const char *const MISTAKES[][2] = {{"{of: bodies.cart.mas, sd: 1}", "did you mean 'bodies.cart.mass'"},
                                          {"{of: bodies.cart, sd: 1}", "holds keys"},
                                          {"{of: bodies.cart.joint, sd: 1}", "cannot have a tolerance"},
                                          {"{of: elements.pull.unknown.white, sd: 1}", "cannot have a tolerance"},
                                          {"{of: sensors.enc.step, sd: 1}", "must be known"},
                                          {"{of: bodies.cart.mass}", "no sd of its own"},
                                          {"{of: a, sd: -1}", "negative"},
                                          {"{of: [a, a]}", "already has a tolerance"},
                                          {"{of: [a, b], sd: [1]}", "one for each"},
                                          {"{of: [a, b], correlation: [[1, 0]]}", "not 2 rows of 2"},
                                          {"{of: [a, b], correlation: [[1, 0.5], [0.4, 1]]}", "symmetric"},
                                          {"{of: bodies.cart.at, sd: 1, correlation: -0.9}", "no errors can have"},
                                          {"{of: bodies.cart.at, sd: 1, correlation: [[1]]}", "names several"}};

START_TEST(a_mistake_is_refused_with_its_remedy) {
    sheave_model *model = NULL;
    sheave_error error;
    sheave_model_options options = {sizeof options, .settings = SETTINGS(text_of("tolerances.x=%s", MISTAKES[_i][0]))};
    ck_assert_int_eq(sheave_model_parse(text_of("%ssheave: 1", BEAM), "rig.yaml", &options, &model, &error),
                     SHEAVE_BAD_INPUT);
    assert_contains(error.message, MISTAKES[_i][1]);
}

static void follow(Rig *truth, Rig *const *rigs, int count, int from, int to) {
    for (int row = from; row < to; row++) {
        rig_step(truth, 0.02 * row);
        for (int i = 0; i < count; i++) {
            rig_pass_on(truth, rigs[i]);
            rig_step(rigs[i], 0.02 * row);
        }
    }
}

START_TEST(they_outlast_a_snapshot_and_may_be_added_to_a_running_observer) {
    Rig *truth = rig_simulator(SWING, NULL, 1), *plain = rig_observer(SWING, NULL), *rigs[3];
    for (int i = 0; i < 3; i++)
        rigs[i] = rig_observer(SWING, SETTINGS(TOLERANCES));
    follow(truth, (Rig *[]){rigs[0], plain}, 2, 0, 30);
    ck_assert(!snapshot_restore(rigs[1], snapshot_of(rigs[0])) && !snapshot_restore(rigs[2], snapshot_of(plain)));
    follow(truth, rigs, 3, 30, ROWS);
    ck_assert(snapshot_matches(rigs[1], snapshot_of(rigs[0])));
    assert_near(rig_sd(rigs[2], "x"), rig_sd(rigs[0], "x"), 0.02 * rig_sd(rigs[0], "x"));
    ck_assert(!snapshot_restore(plain, snapshot_of(rigs[0])));
    assert_near(rig_value(plain, "y"), rig_value(rigs[0], "y"), 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_added_variance_is_that_of_differences_of_whole_runs, 0, COUNT(METHODS));
    tcase_add_loop_test(tests, the_widened_sd_holds_over_draws_of_the_true_dimensions, 0, 2);
    tcase_add_loop_test(tests, correlations_shares_and_estimated_parameters_have_their_closed_forms, 0,
                        COUNT(CLOSED_FORMS));
    tcase_add_loop_test(tests, a_mistake_is_refused_with_its_remedy, 0, COUNT(MISTAKES));
    tcase_add_test(tests, they_outlast_a_snapshot_and_may_be_added_to_a_running_observer);
}
