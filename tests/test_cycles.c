// Orbits and vibrations against their closed forms, and motions in which none must be found.
#include "analysis/cycles/cycles.h"
#include "core/random.h"
#include "support/command.h"

#include <math.h>

typedef struct Sampling {
    double duration, step;
    double jitter;         // of each stamp, as a share of the step
    double gap_every, gap; // in seconds; 0 for none
    double noise, sd;      // what is added to each axis, and what is claimed
} Sampling;

typedef void Course(double t, double *place);

static CycleFinder *finder;

static CyclicSignal search(Course *course, Sampling sampling, bool is_point) {
    static CyclicSignal signal;
    signal = (CyclicSignal){.columns = {0, 1, 2}, .is_point = is_point};
    cycles_free(finder);
    ck_assert_int_eq(cycles_create(&signal, 1, &finder, NULL), SHEAVE_OK);
    Random random = {7};
    for (int row = 0; row * sampling.step <= sampling.duration; row++) {
        int64_t time = llround(1e9 * sampling.step * (row + sampling.jitter * random_uniform(&random)));
        double t = (double)time / 1e9, place[3] = {0}, sds[3] = {sampling.sd, sampling.sd, sampling.sd};
        if (sampling.gap > 0 && fmod(t, sampling.gap_every) > sampling.gap_every - sampling.gap)
            continue;
        course(t, place);
        for (int axis = 0; sampling.noise > 0 && axis < 3; axis++)
            place[axis] += sampling.noise * random_normal(&random);
        cycles_add(finder, time, place, sds);
    }
    cycles_finish(finder);
    return signal;
}

#define assert_near(value, expected, share) ck_assert_double_eq_tol(value, expected, (share)*fabs((double)(expected)))

static const Sampling SAMPLINGS[] = {
    {30, 0.01, .sd = 1e-3},
    {30, 0.01, .jitter = 0.9, .sd = 1e-3},
    {30, 0.3, .jitter = 0.5, .sd = 1e-3}, // under five rows a cycle
    {60, 0.01, .gap_every = 13, .gap = 2.9, .sd = 1e-3},
    {60, 0.01, .gap_every = 1, .gap = 0.1, .sd = 1e-3},
    {9000, 0.01, .gap_every = 4000, .gap = 3980, .sd = 1e-3},
    {30, 0.01, .noise = 1e-3, .sd = 1e-3},
    {100, 0.002, .jitter = 0.2, .sd = 1e-3}, // several blocks
};

// About (1, 2, -3), with half axes of 0.5 along (0.6, 0, 0.8) and 0.2 along y; so it turns about (-0.8, 0, 0.6).
static void ellipse(double t, double *place) {
    double phase = 2 * M_PI * 0.7 * t + 1;
    place[0] = 1 + 0.3 * cos(phase);
    place[1] = 2 + 0.2 * sin(phase);
    place[2] = -3 + 0.4 * cos(phase);
}

START_TEST(an_ellipse_is_measured_however_it_is_sampled) {
    CyclicSignal signal = search(ellipse, SAMPLINGS[_i], true);
    const Oscillation *orbit = signal.oscillations;
    ck_assert_int_eq(signal.count, 1);
    ck_assert(orbit->circles && orbit->steadiness == SIZE_STEADY);
    assert_near(orbit->frequency, 0.7, 1e-4);
    assert_near(orbit->major, 0.5, 1e-3);
    assert_near(orbit->minor, 0.2, 1e-3);
    for (int axis = 0; axis < 3; axis++) {
        ck_assert_double_eq_tol(orbit->centre[axis], ((double[]){1, 2, -3})[axis], 2e-4);
        ck_assert_double_eq_tol(orbit->direction[axis], ((double[]){-0.8, 0, 0.6})[axis], 1e-3);
    }
    ck_assert(orbit->scatter < 1e-3 && orbit->wander < 1e-3);
}

static void drifting_ellipse(double t, double *place) {
    ellipse(t, place);
    place[0] += 2 * t;
    place[1] += 0.05 * t * t;
}

START_TEST(a_drift_moves_the_centre_and_leaves_the_size) {
    CyclicSignal signal = search(drifting_ellipse, SAMPLINGS[_i], true);
    const Oscillation *orbit = signal.oscillations;
    ck_assert(signal.count == 1 && orbit->circles && orbit->steadiness == SIZE_STEADY);
    assert_near(orbit->major, 0.5, 0.005);
    assert_near(orbit->minor, 0.2, 0.005);
    assert_near(orbit->centre[0], 1 + 2 * 15.0, 0.005);
    // Over 30 s, the variances of 2 t and of 0.05 t^2.
    assert_near(orbit->wander, sqrt(4 * 900 / 12.0 + 0.0025 * 810000 * 4 / 45), 0.01);
}

static void ring_down(double t, double *place) {
    place[0] = 5 + exp(-0.05 * 2 * M_PI * 2 * t) * cos(2 * M_PI * 2 * t);
}

START_TEST(a_ring_down_gives_its_rate_of_decay) {
    CyclicSignal signal = search(ring_down, (Sampling){20, 0.01, .noise = 1e-4, .sd = 1e-4}, false);
    ck_assert(signal.count == 1 && signal.oscillations[0].steadiness == SIZE_DYING);
    assert_near(signal.oscillations[0].frequency, 2, 0.002);
    assert_near(signal.oscillations[0].growth, -0.05 * 2 * M_PI * 2, 0.01);
    assert_near(signal.oscillations[0].largest, exp(-0.05 * M_PI), 0.02);
}

// The knock comes at another point of a window each time.
static double knock_time;

static void knock(double t, double *place) {
    double since = t - knock_time;
    place[0] = 0.2 * sin(0.9 * t) + (since > 0 ? exp(-since / 4) * sin(2 * M_PI * 1.5 * since) : 0);
}

START_TEST(a_ring_down_is_found_after_a_calm) {
    knock_time = 10 + _i / 12.0;
    CyclicSignal signal = search(knock, (Sampling){20, 0.04, .noise = 0.005, .sd = 0.005}, false);
    ck_assert(signal.count == 1 && signal.oscillations[0].steadiness == SIZE_DYING);
    assert_near(signal.oscillations[0].frequency, 1.5, 0.005);
    assert_near(signal.oscillations[0].growth, -0.25, 0.05);
}

static double TONES[3][2]; // the frequency and the amplitude

static void tones(double t, double *place) {
    for (int i = 0; i < 3; i++)
        place[0] += TONES[i][1] * sin(2 * M_PI * TONES[i][0] * t + i);
}

static void assert_tones(const double (*given)[2], Sampling sampling) {
    memcpy(TONES, given, sizeof TONES);
    CyclicSignal signal = search(tones, sampling, false);
    ck_assert_int_eq(signal.count, 3);
    for (int i = 0; i < 3; i++) {
        assert_near(signal.oscillations[i].frequency, TONES[i][0], 0.002);
        assert_near(signal.oscillations[i].major, TONES[i][1], 0.02);
        double peak = 0;
        for (int band = 0; band < BANDS; band++)
            if (fabs(band_frequency(band) / TONES[i][0] - 1) < 0.03)
                peak = fmax(peak, cycles_amplitude(finder, 0, 0, band));
        assert_near(peak, TONES[i][1], 0.12);
    }
}

START_TEST(three_tones_are_told_apart_and_stand_in_the_spectrum) {
    assert_tones((const double[][2]){{1, 2}, {1.5, 0.7}, {9.3, 0.002}}, (Sampling){40, 0.01, .sd = 1e-4});
}

// The fastest would fold onto 0.05 Hz if it were thinned without smoothing, and the slowest outlasts a block.
START_TEST(a_long_log_gives_its_slowest_and_its_fastest_cycles) {
    assert_tones((const double[][2]){{1000.0 / 64 * 7 + 0.05, 1}, {0.021, 0.5}, {2.2, 0.01}},
                 (Sampling){400, 0.001, .sd = 1e-3});
}

static void line_swing(double t, double *place) {
    place[0] = 0.3 * sin(5 * t);
    place[1] = -0.4 * sin(5 * t);
}

static void figure_of_eight(double t, double *place) {
    place[0] = sin(3 * t);
    place[1] = 0.5 * sin(6 * t);
}

// Its ellipse turns one way, flattens, and turns the other.
static void beat(double t, double *place) {
    place[0] = sin(6 * t);
    place[1] = sin(6.4 * t);
}

START_TEST(what_does_not_keep_going_round_does_not_circle) {
    Sampling sampling = {32, 0.01, .noise = 0.005, .sd = 0.005};
    CyclicSignal swing = search(line_swing, sampling, true), eight = search(figure_of_eight, sampling, true);
    ck_assert(swing.count == 1 && !swing.oscillations[0].circles);
    assert_near(swing.oscillations[0].major, 0.5, 0.002);
    assert_near(swing.oscillations[0].direction[0], -0.6, 0.002);
    ck_assert(eight.count == 2 && !eight.oscillations[0].circles && !eight.oscillations[1].circles);
    CyclicSignal beating = search(beat, sampling, true);
    ck_assert(beating.count == 1 && !beating.oscillations[0].circles);
}

static void parabola(double t, double *place) {
    place[0] = t * t;
    place[1] = 3 * t;
}

static void jump_bump_and_decay(double t, double *place) {
    place[0] = t > 11;
    place[1] = exp(-pow(t - 20, 2));
    place[2] = exp(-t / 3);
}

static void one_lap(double t, double *place) {
    place[0] = cos(t / 4);
    place[1] = sin(t / 4);
}

// The error of a count, which repeats at a steady speed.
static void ripple(double t, double *place) {
    place[0] = 1e-3 * sqrt(12) * floor(2.3 * t);
}

START_TEST(a_motion_without_cycles_has_none) {
    Course *courses[] = {parabola, jump_bump_and_decay, one_lap, ripple};
    Sampling sampling = SAMPLINGS[_i];
    sampling.duration = 30;
    for (int i = 0; i < COUNT(courses); i++)
        ck_assert_msg(search(courses[i], sampling, true).count == 0, "course %d", i);
}

static Random walker;
static int observed;             // the stage
static double memory, stages[2]; // each stage keeps this share of its last value

static void coloured_noise(double t, double *place) {
    (void)t;
    stages[0] = memory * stages[0] + random_normal(&walker);
    stages[1] = memory * stages[1] + stages[0];
    place[0] = stages[observed];
}

// The sd is 0, so only the test of significance can reject a cycle.
START_TEST(noise_of_any_colour_has_no_cycles) {
    const double memories[] = {0, 0.8, 0.97, 1};
    for (int seed = 0; seed < 40; seed++) {
        walker = (Random){seed};
        memory = memories[_i];
        observed = seed % 2;
        stages[0] = stages[1] = 0;
        ck_assert_msg(search(coloured_noise, (Sampling){50 + 25 * seed, 1, .sd = 0}, false).count == 0, "seed %d",
                      seed);
    }
}

START_TEST(a_heading_that_wraps_is_no_vibration) {
    CyclicSignal heading = {.wraps = true};
    ck_assert_int_eq(cycles_create(&heading, 1, &finder, NULL), SHEAVE_OK);
    for (int64_t row = 0; row < 2000; row++)
        cycles_add(finder, row * 10000000, &(double){remainder(0.05 * (double)row, 2 * M_PI)}, &(double){1e-3});
    cycles_finish(finder);
    ck_assert_int_eq(heading.count, 0);
}

// The position's sd is 1 m, and the rate's 1 mm/s. In the second case the rate does not show the vibration.
START_TEST(a_rate_vouches_for_a_vibration_that_the_sd_would_hide) {
    CyclicSignal signal = {.rates = (const int[]){1}};
    ck_assert_int_eq(cycles_create(&signal, 1, &finder, NULL), SHEAVE_OK);
    for (int64_t row = 0; row < 1000; row++) {
        double t = 0.01 * (double)row;
        cycles_add(finder, row * 10000000, (double[]){0.01 * sin(9 * t), _i ? 0 : 0.09 * cos(9 * t)},
                   (double[]){1, 1e-3});
    }
    cycles_finish(finder);
    ck_assert_int_eq(signal.count, !_i);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_ellipse_is_measured_however_it_is_sampled, 0, COUNT(SAMPLINGS));
    tcase_add_loop_test(tests, a_drift_moves_the_centre_and_leaves_the_size, 0, 2);
    tcase_add_test(tests, a_ring_down_gives_its_rate_of_decay);
    tcase_add_loop_test(tests, a_ring_down_is_found_after_a_calm, 0, 8);
    tcase_add_test(tests, three_tones_are_told_apart_and_stand_in_the_spectrum);
    tcase_add_test(tests, a_long_log_gives_its_slowest_and_its_fastest_cycles);
    tcase_add_test(tests, what_does_not_keep_going_round_does_not_circle);
    tcase_add_loop_test(tests, a_motion_without_cycles_has_none, 0, COUNT(SAMPLINGS));
    tcase_add_loop_test(tests, noise_of_any_colour_has_no_cycles, 0, 4);
    tcase_add_loop_test(tests, a_rate_vouches_for_a_vibration_that_the_sd_would_hide, 0, 2);
    tcase_add_test(tests, a_heading_that_wraps_is_no_vibration);
}
