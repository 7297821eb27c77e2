// On a linear model the answers are known exactly: the Kalman filter's, and a batch least-squares solution's.
#include "core/random.h"
#include "support/rig.h"

#include <sheave/smoother.h>

#include <lapacke.h>
#include <stdlib.h>

// Two carts tied together, so that the covariance is singular, make one oscillator.
static const char CARTS[] =
    "gravity: [0, 0, 0]\n"
    "parameters: {stiffness: 18}\n"
    "bodies:\n"
    "  front: {joint: slide, mass: 1.5, force: log.push - stiffness * front.position, unknown: {white: 0.6},\n"
    "          start: {position: {value: 0.2, sd: 0.1}, rate: {value: 0, sd: 0.3}}}\n"
    "  rear: {joint: slide, mass: 0.5, at: [-1, 0, 0]}\n"
    "elements: {tie: {type: rod, from: front, to: rear, length: 1}}\n"
    "sensors:\n"
    "  place: {type: gaussian, of: rear.position, sd: 0.02}\n"
    "  speed: {type: gaussian, of: front.rate, sd: 0.1}\n"
    "solver: {max_step: 0.2 ms}\n"
    "filter: {max_gap: 1}\n";
static const double MASS = 2, STIFFNESS = 18, WHITE = 0.6, SDS[2] = {0.02, 0.1};
static const char *const SENSORS[] = {"place", "speed"}, *const QUANTITIES[] = {"front.position", "front.rate"};
static const char *const FILTERS[] = {"ekf", "sqrt", "ukf"};

// In sds. What is left is the sub-steps' own error.
static const double TOLERANCE = 1e-4;

typedef struct Estimate {
    double mean[2], covariance[2][2];
} Estimate;
static const Estimate START = {{0.2, 0}, {{0.01, 0}, {0, 0.09}}};

typedef struct Sample {
    double time, push, readings[2];
    double stiffness; // on the way here
} Sample;

// Uneven and equal stamps, and any subset of the sensors.
static Sample next_sample(Random *random, const Sample *last) {
    Sample sample = {.push = random_normal(random), .stiffness = last ? last->stiffness : STIFFNESS};
    if (last)
        sample.time = last->time + (random_bits(random) % 5 ? 1e-3 * (double)(10 + random_bits(random) % 20) : 0);
    double motion[2] = {0.2 * cos(3 * sample.time), -0.6 * sin(3 * sample.time)};
    for (int i = 0; i < 2; i++)
        sample.readings[i] = random_bits(random) % 3 ? motion[i] + SDS[i] * random_normal(random) : NAN;
    return sample;
}

static void feed(Rig *rig, const Sample *sample) {
    rig_feed(rig, "push", sample->push);
    for (int i = 0; i < 2; i++)
        rig_feed(rig, SENSORS[i], sample->readings[i]);
}

// x <- map x + shift + noise, in closed form.
typedef struct Move {
    double map[2][2], shift[2], noise[2][2];
} Move;

static Move move_between(const Sample *from, const Sample *to) {
    double t = to->time - from->time, w = sqrt(to->stiffness / MASS), c = cos(w * t), s = sin(w * t);
    double q = pow(WHITE / MASS, 2), rest = from->push / to->stiffness, cross = q * s * s / (2 * w * w);
    return (Move){{{c, s / w}, {-w * s, c}},
                  {rest * (1 - c), rest * w * s},
                  {{q * (t - s * c / w) / (2 * w * w), cross}, {cross, q * (t + s * c / w) / 2}}};
}

static Estimate kalman_predict(Estimate old, Move move) {
    Estimate next;
    for (int i = 0; i < 2; i++) {
        next.mean[i] = move.shift[i] + move.map[i][0] * old.mean[0] + move.map[i][1] * old.mean[1];
        for (int j = 0; j < 2; j++) {
            next.covariance[i][j] = move.noise[i][j];
            for (int k = 0; k < 4; k++)
                next.covariance[i][j] += move.map[i][k / 2] * old.covariance[k / 2][k % 2] * move.map[j][k % 2];
        }
    }
    return next;
}

static Estimate kalman_update(Estimate old, int sensor, double reading, double *log_likelihood) {
    Estimate next;
    double variance = old.covariance[sensor][sensor] + pow(SDS[sensor], 2), innovation = reading - old.mean[sensor];
    for (int i = 0; i < 2; i++) {
        double gain = old.covariance[i][sensor] / variance;
        next.mean[i] = old.mean[i] + gain * innovation;
        for (int j = 0; j < 2; j++)
            next.covariance[i][j] = old.covariance[i][j] - gain * old.covariance[sensor][j];
    }
    *log_likelihood -= (innovation * innovation / variance + log(2 * M_PI * variance)) / 2;
    return next;
}

static Estimate estimate_of(Rig *rig) {
    Estimate estimate;
    int quantities[2];
    for (int i = 0; i < 2; i++) {
        quantities[i] = rig_index(rig, SHEAVE_QUANTITIES, QUANTITIES[i]);
        estimate.mean[i] = rig_value(rig, QUANTITIES[i]);
    }
    ck_assert(!sheave_observer_covariance(rig->observer, quantities, 2, &estimate.covariance[0][0], NULL));
    return estimate;
}

static void assert_same(const Estimate *found, const Estimate *exact) {
    for (int i = 0; i < 2; i++) {
        assert_near(found->mean[i], exact->mean[i], TOLERANCE * sqrt(exact->covariance[i][i]));
        for (int j = 0; j < 2; j++)
            assert_near(found->covariance[i][j], exact->covariance[i][j],
                        TOLERANCE * sqrt(exact->covariance[i][i] * exact->covariance[j][j]));
    }
}

static Rig *carts(const char *filter, const char *setting) {
    return rig_observer(CARTS, SETTINGS(text_of("filter.method=%s", filter), setting));
}

START_TEST(every_filter_is_the_kalman_filter) {
    Rig *rig = carts(FILTERS[_i / FORMULATIONS], formulation(_i % FORMULATIONS));
    Random random = {1};
    Estimate exact = START;
    Sample last;
    double log_likelihood = 0;
    for (int k = 0; k < 60; k++) {
        Sample sample = next_sample(&random, k ? &last : NULL);
        if (k)
            exact = kalman_predict(exact, move_between(&last, &sample));
        for (int i = 0; i < 2; i++)
            if (!isnan(sample.readings[i]))
                exact = kalman_update(exact, i, sample.readings[i], &log_likelihood);
        feed(rig, &sample);
        rig_step(rig, sample.time);
        Estimate found = estimate_of(rig);
        assert_same(&found, &exact);
        last = sample;
    }
    sheave_health health = {.size = sizeof health};
    ck_assert(!sheave_observer_health(rig->observer, &health, NULL));
    assert_near(health.log_likelihood, log_likelihood, 1e-3);
}

static Estimate part_of_state(const Rig *rig, const double *state, const double *covariance) {
    Estimate estimate;
    for (int i = 0; i < 2; i++) {
        int row = rig_index(rig, SHEAVE_STATES, QUANTITIES[i]);
        estimate.mean[i] = state[row];
        for (int j = 0; j < 2; j++)
            estimate.covariance[i][j] = covariance[4 * row + rig_index(rig, SHEAVE_STATES, QUANTITIES[j])];
    }
    return estimate;
}

START_TEST(looking_ahead_is_the_kalman_prediction) {
    Rig *rig = carts(FILTERS[_i], NULL);
    Sample now = {0, 1.5, {NAN, NAN}, STIFFNESS}, later = {.time = 0.25, .stiffness = STIFFNESS};
    feed(rig, &now);
    rig_step(rig, 0);
    Estimate exact = kalman_predict(START, move_between(&now, &later));

    double values[8], sds[8];
    ck_assert_int_le(sheave_model_count(rig->model, SHEAVE_COLUMNS), COUNT(values));
    ck_assert(!sheave_observer_predict(rig->observer, 250000000, values, sds, NULL));
    for (int i = 0; i < 2; i++) {
        int column = rig_index(rig, SHEAVE_COLUMNS, QUANTITIES[i]);
        assert_near(values[column], exact.mean[i], 1e-9);
        assert_near(sds[column], sqrt(exact.covariance[i][i]), 1e-6);
    }

    // A host's own filter: F P F' + Q.
    double state[4], before[16], map[16], after[16];
    ck_assert(!sheave_observer_get_state(rig->observer, NULL, before, NULL));
    ck_assert(!sheave_observer_transition(rig->observer, 250000000, state, map, after, NULL));
    for (int entry = 0; entry < 16; entry++)
        for (int k = 0; k < 16; k++)
            after[entry] += map[entry / 4 * 4 + k / 4] * before[k] * map[entry % 4 * 4 + k % 4];
    Estimate found = part_of_state(rig, state, after);
    assert_same(&found, &exact);
}

// ---- The smoother ----

enum {
    SAMPLES = 600 // over two of its segments
};

// The normal equations of all the states of one unbroken run, two for each distinct time.
typedef struct Batch {
    int size;
    double *matrix, *vector;
} Batch;

// Adds |coefficients x - target|^2 / variance, x being `count` unknowns from `first` on.
static void add_equation(Batch *batch, int first, int count, const double *coefficients, double target,
                         double variance) {
    for (int i = 0; i < count; i++) {
        batch->vector[first + i] += coefficients[i] * target / variance;
        for (int j = 0; j < count; j++)
            batch->matrix[(first + i) * batch->size + first + j] += coefficients[i] * coefficients[j] / variance;
    }
}

// Two equations whose errors are correlated: the second is freed of the first's.
static void add_pair(Batch *batch, int first, int count, double coefficients[2][4], const double *targets,
                     double covariance[2][2]) {
    double share = covariance[0][1] / covariance[0][0];
    for (int i = 0; i < count; i++)
        coefficients[1][i] -= share * coefficients[0][i];
    add_equation(batch, first, count, coefficients[0], targets[0], covariance[0][0]);
    add_equation(batch, first, count, coefficients[1], targets[1] - share * targets[0],
                 covariance[1][1] - share * covariance[0][1]);
}

// `prior` holds at the first sample, its readings included. Gives the number of rows.
static int solve_batch(const Sample *samples, int count, Estimate prior, Estimate *rows) {
    Batch batch = {.size = 2};
    for (int k = 1; k < count; k++)
        batch.size += 2 * (samples[k].time > samples[k - 1].time);
    int size = batch.size;
    batch.matrix = calloc((size_t)size * (size_t)(size + 1), sizeof(double));
    batch.vector = batch.matrix + (ptrdiff_t)size * size;
    add_pair(&batch, 0, 2, (double[2][4]){{1, 0}, {0, 1}}, prior.mean, prior.covariance);
    for (int k = 1, at = 0; k < count; k++) {
        if (samples[k].time > samples[k - 1].time) {
            Move move = move_between(&samples[k - 1], &samples[k]);
            double coefficients[2][4] = {{-move.map[0][0], -move.map[0][1], 1, 0},
                                         {-move.map[1][0], -move.map[1][1], 0, 1}};
            add_pair(&batch, at, 4, coefficients, move.shift, move.noise);
            at += 2;
        }
        for (int i = 0; i < 2; i++)
            if (!isnan(samples[k].readings[i]))
                add_equation(&batch, at + i, 1, &(double){1}, samples[k].readings[i], pow(SDS[i], 2));
    }
    ck_assert_int_eq(LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', size, 1, batch.matrix, size, batch.vector, size), 0);
    ck_assert_int_eq(LAPACKE_dpotri(LAPACK_COL_MAJOR, 'L', size, batch.matrix, size), 0);
    for (int at = 0; at < size; at += 2) {
        const double *block = batch.matrix + (ptrdiff_t)at * (size + 1);
        rows[at / 2] =
            (Estimate){{batch.vector[at], batch.vector[at + 1]}, {{block[0], block[1]}, {block[1], block[size + 1]}}};
    }
    free(batch.matrix);
    return size / 2;
}

typedef enum Disturbance {
    NOTHING,
    EQUAL_STAMPS, // across the end of a segment
    HOST_EDITS,
    EARLY_FINISH,
    NEW_STATE, // from here on they break the run in two
    GAP,
    FAILURE,
    DISTURBANCES
} Disturbance;

enum {
    BREAK_AT = 300
};

static void shift_state(Rig *rig) {
    double state[4];
    ck_assert(!sheave_observer_get_state(rig->observer, state, NULL, NULL));
    state[0] += 0.05;
    state[1] += 0.05;
    ck_assert(!sheave_observer_set_state(rig->observer, state, NULL, NULL));
}

static void edit(Rig *rig, int k, Sample *sample) {
    if (k % 100 == 56) {
        sample->stiffness += 2;
        ck_assert(!sheave_observer_set_parameter(rig->observer, 0, sample->stiffness, NULL));
    }
    if (k == 120 || k == 140)
        ck_assert(!sheave_observer_enable_sensor(rig->observer, 0, k == 140, NULL));
    if (k >= 120 && k < 140) {
        sample->readings[0] = NAN;
        rig_feed(rig, "place", 99);
    }
}

static void disturb(Disturbance disturbance, Rig *rig, sheave_smoother *smoother, int k, Sample *sample) {
    if (disturbance == EQUAL_STAMPS && k > 250 && k < 260)
        sample->time = sample[-1].time;
    if (disturbance == HOST_EDITS)
        edit(rig, k, sample);
    if (disturbance == EARLY_FINISH && k % 128 == 0) {
        feed(rig, sample);
        ck_assert(!sheave_smoother_finish(smoother, NULL, NULL));
        ck_assert_int_eq(sheave_smoother_step(smoother, -1, NULL), SHEAVE_BAD_INPUT);
    }
    if (disturbance == FAILURE && k == BREAK_AT - 1)
        sample->push = 1e200;
    if (disturbance >= NEW_STATE && k == BREAK_AT)
        sample->time += disturbance == GAP ? 5 : 0.01;
    if (disturbance == NEW_STATE && k == BREAK_AT)
        shift_state(rig);
}

static void assert_rows(const Rig *rig, sheave_smoother *smoother, const Estimate *exact, int count) {
    int64_t rows;
    ck_assert(!sheave_smoother_finish(smoother, &rows, NULL));
    ck_assert_int_eq(rows, count);
    for (int row = 0; row < count; row++) {
        double values[8], sds[8], state[4], covariance[16];
        ck_assert(!sheave_smoother_read(smoother, row, NULL, values, sds, covariance, NULL));
        for (int i = 0; i < 2; i++) {
            int column = rig_index(rig, SHEAVE_COLUMNS, QUANTITIES[i]);
            state[rig_index(rig, SHEAVE_STATES, QUANTITIES[i])] = values[column];
            assert_near(sds[column] / sqrt(exact[row].covariance[i][i]), 1, TOLERANCE);
        }
        Estimate found = part_of_state(rig, state, covariance);
        assert_same(&found, &exact[row]);
    }
}

START_TEST(the_smoother_is_the_batch_solution) {
    Disturbance disturbance = _i / 2;
    Rig *rig = carts(FILTERS[_i % 2], NULL);
    sheave_observer_free(rig->observer);
    sheave_observer_options restarting = {.size = sizeof restarting, .restart_on_failure = true};
    ck_assert(!sheave_observer_create(rig->model, &restarting, &rig->observer, NULL));
    sheave_smoother *smoother;
    sheave_smoother_options options = {.size = sizeof options, .covariance = true};
    ck_assert(!sheave_smoother_create(rig->observer, &options, &smoother, NULL));

    static Sample samples[SAMPLES];
    static Estimate filtered[SAMPLES], exact[SAMPLES];
    Random random = {2};
    for (int k = 0; k < SAMPLES; k++) {
        samples[k] = next_sample(&random, k ? &samples[k - 1] : NULL);
        if (k)
            disturb(disturbance, rig, smoother, k, &samples[k]);
        feed(rig, &samples[k]);
        ck_assert(!sheave_smoother_step(smoother, llround(samples[k].time * 1e9), NULL));
        filtered[k] = estimate_of(rig);
    }
    int unbroken = disturbance >= NEW_STATE ? BREAK_AT : SAMPLES;
    int rows = solve_batch(samples, unbroken, filtered[0], exact);
    if (unbroken < SAMPLES)
        rows += solve_batch(samples + unbroken, SAMPLES - unbroken, filtered[unbroken], exact + rows);
    assert_rows(rig, smoother, exact, rows);
    Estimate left = estimate_of(rig);
    ck_assert_mem_eq(&left, &filtered[SAMPLES - 1], sizeof left);
    sheave_smoother_free(smoother);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_filter_is_the_kalman_filter, 0, COUNT(FILTERS) * FORMULATIONS);
    tcase_add_loop_test(tests, looking_ahead_is_the_kalman_prediction, 0, COUNT(FILTERS));
    tcase_add_loop_test(tests, the_smoother_is_the_batch_solution, 0, 2 * DISTURBANCES);
}
