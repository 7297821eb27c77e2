// Every filter with every formulation on every model in datasets/. A new filter or model is picked up by itself.
#include "analysis/score.h"
#include "filters/filter.h"
#include "model/model.h"
#include "support/allocations.h"
#include "support/examples.h"
#include "support/rail.h"
#include "support/snapshots.h"

#include <sheave/smoother.h>

#include <stdlib.h>

enum {
    MOST_COLUMNS = 200,
    MOST_STATES = 64,
    SAMPLED_ROWS = 100 // a filter that samples is slow
};

// The sanitizers slow a step sevenfold, so under them only the default methods run through whole logs.
#ifdef __SANITIZE_ADDRESS__
static const bool SANITIZED = true;
#else
static const bool SANITIZED = false;
#endif

typedef struct Reading {
    double values[MOST_COLUMNS], sds[MOST_COLUMNS];
} Reading;

static int filter_count(void) {
    int count = 0;
    while (filter_method(count))
        count++;
    return count;
}

static const char *filter_setting(int filter) {
    return text_of("filter.method=%s", filter_method(filter)->name);
}

static int columns_of(const Rig *rig) {
    return sheave_model_count(rig->model, SHEAVE_COLUMNS);
}

static Example *open_example(int index, const char *const *settings) {
    Example *example = example_open(example_path(index), settings);
    ck_assert_int_le(columns_of(example->rig), MOST_COLUMNS);
    ck_assert_int_le(sheave_model_count(example->rig->model, SHEAVE_STATES), MOST_STATES);
    return example;
}

static Reading reading_of(Rig *rig) {
    Reading reading = {0};
    if (sheave_observer_read(rig->observer, reading.values, reading.sds, &rig->error))
        ck_abort_msg("%s", rig->error.message);
    return reading;
}

static void score_row(const Example *example, int64_t row, const Reading *reading, Score *score) {
    const Cell *truth = recording_row(&example->truth, row).cells;
    for (int i = 0; i < example->truth.width; i++)
        if (truth[i].present)
            score_add(score, reading->values[i] - truth[i].value, reading->sds[i]);
}

// One short log allows no tighter test; the Monte Carlo runs have that.
static void assert_sound(const Score *score, const char *label) {
    ck_assert_msg(score_nees(score) < 3 && score_inside(score) > 0.9, "%s: NEES %.3g, %.3g within three sds", label,
                  score_nees(score), score_inside(score));
}

// Only uk may refuse, and only a massless body.
static bool starts(const Example *example) {
    Rig *rig = example->rig;
    if (sheave_observer_step(rig->observer, example_feed(example, rig, 0), &rig->error) == SHEAVE_OK)
        return true;
    assert_contains(rig->error.message, "which the formulation uk needs");
    return false;
}

// The default method's reading after each row.
static Reading *usual_readings(Example *usual) {
    Reading *readings = calloc((size_t)usual->log.count, sizeof *readings);
    for (int64_t row = 0; row < usual->log.count; row++) {
        example_step(usual, usual->rig, row);
        readings[row] = reading_of(usual->rig);
    }
    return readings;
}

static void assert_follows(Example *example, const Reading *expected, bool samples, const char *label) {
    Score score = {0}, apart = {0};
    for (int64_t row = 1; row < example->log.count && (row < SAMPLED_ROWS || !(samples || SANITIZED)); row++) {
        example_step(example, example->rig, row);
        Reading reading = reading_of(example->rig);
        score_row(example, row, &reading, &score);
        for (int i = 0; i < columns_of(example->rig); i++)
            score_add(&apart, reading.values[i] - expected[row].values[i], expected[row].sds[i]);
    }
    assert_sound(&score, label);
    double distance = sqrt(score_nees(&apart));
    ck_assert_msg(distance < (samples ? 0.5 : 1e-3), "%s: %.3g sds apart", label, distance);
}

START_TEST(every_method_follows_the_truth_and_agrees_with_the_default) {
    Example *example = open_example(_i, NULL);
    Reading *expected = usual_readings(example);
    for (int filter = 0; filter < filter_count(); filter++) {
        for (int k = 0; k < FORMULATIONS; k++) {
            example->rig = example_observer(example_path(_i), SETTINGS(filter_setting(filter), formulation(k)));
            if (starts(example))
                assert_follows(example, expected, filter_method(filter)->samples,
                               text_of("%s %s %s", example_path(_i), filter_setting(filter), formulation(k)));
        }
    }
    free(expected);
}

START_TEST(the_smoother_follows_the_truth_and_ends_where_the_filter_does) {
    Example *example = open_example(_i, SETTINGS("alarms=off"));
    sheave_smoother *smoother;
    ck_assert(!sheave_smoother_create(example->rig->observer, NULL, &smoother, NULL));
    for (int64_t row = 0; row < example->log.count; row++)
        ck_assert(!sheave_smoother_step(smoother, example_feed(example, example->rig, row), NULL));
    int64_t rows = 0, time;
    ck_assert_msg(!sheave_smoother_finish(smoother, &rows, &example->rig->error), "%s", example->rig->error.message);
    ck_assert_int_eq(rows, example->log.count);
    Score score = {0};
    Reading smoothed = {0}, filtered = reading_of(example->rig);
    for (int64_t row = 0; row < rows; row++) {
        ck_assert(!sheave_smoother_read(smoother, row, &time, smoothed.values, smoothed.sds, NULL, NULL) &&
                  time == example->log.rows[row].time);
        score_row(example, row, &smoothed, &score);
    }
    assert_sound(&score, example_path(_i));
    for (int i = 0; i < columns_of(example->rig); i++) {
        assert_near(smoothed.values[i], filtered.values[i], 0);
        assert_near(smoothed.sds[i], filtered.sds[i], 1e-6 * filtered.sds[i] + 1e-9);
    }
    sheave_smoother_free(smoother);
}

// Makes every call that only reads. They must agree with each other in any order. Gives whether all went well.
static bool look_at(Rig *rig, int64_t later) {
    static double state[MOST_STATES], matrices[2][MOST_STATES * MOST_STATES];
    static char bytes[1 << 16];
    static Reading reading;
    sheave_observer *observer = rig->observer;
    sheave_health health = {.size = sizeof health};
    int last = columns_of(rig) - 1, quantities[2] = {0};
    double first[2], again[2];
    return !sheave_model_find(rig->model, SHEAVE_QUANTITIES, sheave_model_name(rig->model, SHEAVE_COLUMNS, last),
                              quantities, NULL) &&
           !sheave_observer_predict(observer, later, reading.values, reading.sds, NULL) &&
           !sheave_observer_transition(observer, later, state, matrices[0], matrices[1], NULL) &&
           !sheave_observer_quantity(observer, quantities[0], &first[0], &first[1], NULL) &&
           !sheave_observer_read(observer, reading.values, reading.sds, NULL) &&
           !sheave_observer_health(observer, &health, NULL) &&
           !sheave_observer_measurement(observer, 0, NULL, state, NULL) &&
           !sheave_observer_get_state(observer, state, matrices[0], NULL) &&
           !sheave_observer_covariance(observer, quantities, 2, matrices[0], NULL) &&
           !sheave_observer_quantity(observer, quantities[0], &again[0], &again[1], NULL) &&
           !sheave_observer_save(observer, bytes, sizeof bytes, NULL) && first[0] == again[0] && first[1] == again[1] &&
           fabs(first[0] - reading.values[last]) + fabs(first[1] - reading.sds[last]) +
                   fabs(first[1] - sqrt(matrices[0][0])) <
               1e-6 * first[1] + 1e-9;
}

START_TEST(nothing_allocates_and_looking_changes_nothing) {
    Example *example = open_example(_i / filter_count(), SETTINGS(filter_setting(_i % filter_count())));
    Rig *unwatched = rig_observing(example->rig->model);
    bool sound = true;
    long before = allocations_made();
    for (int64_t row = 0; row < 12; row++) {
        example_step(example, example->rig, row);
        example_step(example, unwatched, row);
        sound &= look_at(example->rig, example->log.rows[row + 2].time);
    }
    ck_assert_int_eq(allocations_made() - before, 0);
    ck_assert(sound);
    ck_assert(snapshot_matches(example->rig, snapshot_of(unwatched)));
}

// The observer that restores the snapshot has already taken other steps.
START_TEST(a_snapshot_continues_bit_for_bit_and_a_reset_starts_afresh) {
    Example *example = open_example(_i / filter_count(), SETTINGS(filter_setting(_i % filter_count())));
    Rig *other = rig_observing(example->rig->model);
    Snapshot fresh = snapshot_of(other);
    for (int64_t row = 0; row < 20; row++)
        example_step(example, example->rig, row);
    Snapshot halfway = snapshot_of(example->rig);
    example_step(example, other, 0);
    example_feed(example, other, 50);
    ck_assert_int_eq(snapshot_restore(other, halfway), SHEAVE_OK);
    for (int64_t row = 20; row < 40; row++) {
        Reading expected = reading_of(example->rig), found = reading_of(other);
        ck_assert_mem_eq(&found, &expected, sizeof found);
        example_step(example, example->rig, row);
        example_step(example, other, row);
    }
    ck_assert(snapshot_matches(other, snapshot_of(example->rig)));

    sheave_observer_reset(other->observer);
    ck_assert(snapshot_matches(other, fresh));
    for (int64_t row = 0; row < 20; row++)
        example_step(example, other, row);
    ck_assert(snapshot_matches(other, halfway));
}

// Where the readings do not place the whole mechanism, the first steps are linearised far off, and the error bars come
// out too narrow by up to four times.
START_TEST(a_restart_after_a_gap_finds_the_motion_again) {
    Example *example = open_example(_i, SETTINGS("filter.max_gap=0.25"));
    Score score = {0};
    int64_t count = example->log.count;
    for (int64_t row = 0; row < count; row += row == count / 5 ? count / 5 : 1) {
        example_step(example, example->rig, row);
        Reading reading = reading_of(example->rig);
        if (row > 4 * count / 5)
            score_row(example, row, &reading, &score);
    }
    ck_assert_int_eq(health_of(example->rig).restarts, !model_is_still(example->rig->model));
    ck_assert_msg(score_nees(&score) < 25, "%s: NEES %.3g", example_path(_i), score_nees(&score));
}

void add_tests(TCase *tests) {
    int pairs = example_count() * filter_count();
    tcase_add_loop_test(tests, every_method_follows_the_truth_and_agrees_with_the_default, 0, example_count());
    tcase_add_loop_test(tests, the_smoother_follows_the_truth_and_ends_where_the_filter_does, 0, example_count());
    tcase_add_loop_test(tests, nothing_allocates_and_looking_changes_nothing, 0, pairs);
    tcase_add_loop_test(tests, a_snapshot_continues_bit_for_bit_and_a_reset_starts_afresh, 0, pairs);
    tcase_add_loop_test(tests, a_restart_after_a_gap_finds_the_motion_again, 0, example_count());
}
