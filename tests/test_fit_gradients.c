// The derivatives that a fit uses, against finite differences of whole runs of the observer.
#include "analysis/feed.h"
#include "analysis/fit/tuning.h"
#include "support/simulated_log.h"

// Linear, so that the observer's own likelihood is exact; and in sub-steps so short that their transitions are too.
static const char *const SPRING =
    "gravity: [0, 0, 0]\n"
    "parameters: {push: 0.3, bias: 0}\n"
    "bodies:\n"
    "  cart: {joint: slide, mass: 2, friction: 0.5, force: push - 30 * cart.position,\n"
    "         unknown: {white: 0.2, walk: 0.5}, start: {position: 0.1, rate: 0, sd: 0.05}}\n"
    "sensors:\n"
    "  ruler: {type: gaussian, of: cart.x, sd: 0.004}\n"
    "  speed: {type: gaussian, of: cart.vx, sd: 0.03, offset: bias}\n"
    "solver: {max_step: 1 ms}\n"
    "simulate: {disturbances: true}\n";

static const char *const WHEELS = "parameters: {radius: {value: 0.1, sd: 0.003}, track: {value: 0.5, sd: 0.02}}\n"
                                  "tables: {sides: [[side, sign, rate], [left, 1, 6], [right, -1, 8]]}\n"
                                  "bodies: {chassis: {joint: planar, start: {position: [0, 0], angle: 0, sd: 1e-3}}}\n"
                                  "elements:\n"
                                  "  $side: {type: wheel, body: chassis, at: [0, $sign * track / 2], radius: radius, "
                                  "slip: 0.003, start: {rate: $rate}}\n"
                                  "sensors:\n"
                                  "  x: {type: gaussian, of: chassis.x, sd: 5 mm}\n"
                                  "  y: {type: gaussian, of: chassis.y, sd: 5 mm}\n"
                                  "  enc_$side: {type: encoder, of: $side.angle, counts_per_turn: 1000, sd: 0.002}\n"
                                  "simulate: {set: {radius: 0.101}, disturbances: true}\n";

// With no noise and a start that is known, no reading moves it: its innovations are the errors of a simulation.
static const char *const PENDULUM =
    "gravity: [0, -9.81, 0]\n"
    "parameters: {length: {value: 0.5, sd: 0.01, fixed: true}, drag: {value: 0.05, sd: 0.01, fixed: true}}\n"
    "unknown: {white: 0}\n"
    "filter: {hypotheses: 1}\n"
    "bodies:\n"
    "  arm: {joint: hinge, mass: 1, centre: [0, -length], friction: drag, start: {angle: 2 * length, rate: 0, sd: "
    "1e-9}}\n"
    "sensors: {angle: {type: gaussian, of: arm.angle, sd: 0.01}}\n"
    "solver: {max_step: 2 ms}\n"
    "simulate: {set: {length: 0.505, drag: 0.06}}\n";

typedef struct Bench {
    Arena arena;
    SimulatedLog log;
    Study study;
    Fit fit;
    Fitting fitting;
} Bench;

static void lay_out(void *context) {
    Fitting *fitting = context;
    fitting->tuner = tuner_create(fitting->arena, fitting->place.n, fitting->noise.n);
    sample_plan(fitting, 1);
}

static void record(Bench *bench, const char *model, const char *const *settings, int rows) {
    simulate_log(&bench->log, rig_simulator(model, NULL, 1), rows, 0.03);
    bench->study = study_of(&bench->log, rig_model(model, settings), settings);
    bench->fit.goal = FIT_FORECAST;
    bench->fitting = (Fitting){.arena = &bench->arena, .study = &bench->study, .fit = &bench->fit};
    sheave_error error;
    if (hold_model(&bench->fitting, &error) || arena_guard(&bench->arena, lay_out, &bench->fitting, &error) ||
        sample_record(&bench->fitting, &error))
        ck_abort_msg("%s", error.message);
}

static void finish(Bench *bench) {
    sample_free(&bench->fitting.sample);
    sheave_model_free(bench->fitting.model);
    recording_free(&bench->log.recording);
    arena_free(&bench->arena);
}

static const Tuned *evaluated(Bench *bench, double horizon) {
    ck_assert_int_eq(tuner_evaluate(&bench->fitting, horizon, true, &bench->fitting.tuner->best, NULL), SHEAVE_OK);
    return &bench->fitting.tuner->best;
}

// Minus twice the log-likelihood of an ordinary run.
static double cost_of_run(const Bench *bench, const char *model, const char *const *settings) {
    Rig *rig = rig_observer(model, settings);
    Feed feed;
    ck_assert_int_eq(feed_create(rig->model, &feed, NULL), SHEAVE_OK);
    for (int64_t i = 0; i < bench->log.recording.count; i++) {
        Row row = recording_row(&bench->log.recording, i);
        ck_assert_int_eq(feed_and_step(&feed, rig->observer, &row, NULL, NULL), SHEAVE_OK);
    }
    feed_free(&feed);
    sheave_health health = {.size = sizeof health};
    ck_assert_int_eq(sheave_observer_health(rig->observer, &health, NULL), SHEAVE_OK);
    return -2 * health.log_likelihood;
}

// The filter integrates out parameters that it estimates, as the fit does. All levels are far from the recorded ones.
START_TEST(the_adjoint_gives_the_gradient_of_real_runs_by_every_noise_level) {
    const char *push = _i ? "parameters.push={value: 0.2, sd: 0.2}" : "parameters.push=0.3";
    const char *bias = _i ? "parameters.bias={value: 0.01, sd: 0.02}" : "parameters.bias=0";
    Bench bench = {0};
    record(&bench, SPRING, SETTINGS(push, bias), 200);
    const Fitted *levels = bench.fitting.levels.items;
    ck_assert_int_eq(bench.fitting.levels.count, 4);
    double *x = bench.fitting.tuner->best.x, factors[] = {3, 0.2, 0.5, 2}, nudge = 1e-4;
    const char *settings[7] = {push, bias};
    for (int i = 0; i < 4; i++) {
        x[i] = unknown_position(&levels[i], factors[i] * levels[i].stated);
        settings[2 + i] = text_of("%s=%.17g", levels[i].name, factors[i] * levels[i].stated);
    }
    const Tuned *tuned = evaluated(&bench, 0);
    for (int i = 0; i < 4; i++) {
        const char *unmoved = settings[2 + i];
        double slope = 0;
        for (int side = -1; side <= 1; side += 2) {
            settings[2 + i] =
                text_of("%s=%.17g", levels[i].name, factors[i] * levels[i].stated * exp(side * nudge / 2));
            slope += side * cost_of_run(&bench, SPRING, settings) / (2 * nudge);
        }
        settings[2 + i] = unmoved;
        ck_assert_double_gt(fabs(slope), 0.01);
        assert_near(tuned->expected[i] - tuned->found[i], slope, 1e-5 * fmax(fabs(slope), 1));
    }
    finish(&bench);
}

// Rolling constraints, slip, counts and parameters, with every fix and with fixes far apart.
START_TEST(the_adjoint_gives_the_gradient_of_the_cost_at_any_horizon) {
    Bench bench = {0};
    record(&bench, WHEELS, NULL, 200);
    double horizon = _i ? 0.5 : 0, *x = bench.fitting.tuner->best.x, nudge = 1e-5;
    ck_assert_int_eq(bench.fitting.noise.n, 5);
    for (int i = 0; i < 5; i++)
        x[i] = i % 2 ? 0.1 : -0.1;
    for (int i = 0; i < 5; i++) {
        double gradient = 2 * evaluated(&bench, horizon)->levels.gradient[i];
        x[i] += nudge;
        double above = evaluated(&bench, horizon)->cost;
        x[i] -= 2 * nudge;
        double slope = (above - evaluated(&bench, horizon)->cost) / (2 * nudge);
        x[i] += nudge;
        assert_near(gradient, slope, 1e-4 * fmax(fabs(slope), 1));
    }
    finish(&bench);
}

// The length acts through the start too.
START_TEST(one_run_gives_the_gradient_of_real_runs_by_every_parameter) {
    Bench bench = {0};
    record(&bench, PENDULUM, NULL, 100);
    const Tuned *tuned = evaluated(&bench, 0);
    ck_assert_int_eq(bench.fitting.parameters.count, 2);
    for (int i = 0; i < 2; i++) {
        const Fitted *parameter = &bench.fitting.parameters.items[i];
        double slope = 0, nudge = 1e-3;
        for (int side = -1; side <= 1; side += 2) {
            double value = unknown_value(parameter, side * nudge);
            const char *setting = text_of("parameters.%s.value=%.17g", parameter->name, value);
            slope += side * cost_of_run(&bench, PENDULUM, SETTINGS(setting)) / (2 * nudge);
        }
        assert_near(2 * tuned->parameters.gradient[i], slope, 1e-3 * fabs(slope));
    }
    finish(&bench);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_adjoint_gives_the_gradient_of_real_runs_by_every_noise_level, 0, 2);
    tcase_add_loop_test(tests, the_adjoint_gives_the_gradient_of_the_cost_at_any_horizon, 0, 2);
    tcase_add_test(tests, one_run_gives_the_gradient_of_real_runs_by_every_parameter);
}
