// Scores against a truth whose errors are known by construction.
#include "analysis/score.h"
#include "support/suite.h"

#include <math.h>

#define MS INT64_C(1000000)

// A ramp of 2 units a second, sampled evenly but for a hole.
typedef struct Ramp {
    RowSource source;
    int64_t time, step, end, hole_from, hole_to;
    bool wraps;
    Cell cell;
} Ramp;

static sheave_status next_of_ramp(RowSource *source, Row *row, bool *more, sheave_error *error) {
    (void)error;
    Ramp *ramp = (Ramp *)source;
    while (ramp->time > ramp->hole_from && ramp->time < ramp->hole_to)
        ramp->time += ramp->step;
    double value = 2e-9 * (double)ramp->time;
    ramp->cell = (Cell){.present = true, .value = ramp->wraps ? remainder(value, 2 * M_PI) : value};
    *row = (Row){.time = ramp->time, .cells = &ramp->cell};
    *more = ramp->time <= ramp->end;
    ramp->time += ramp->step;
    return SHEAVE_OK;
}

// The estimates are the same ramp plus 0.3, with an sd of 0.2, every 10 ms for 10 s.
static Score score_against(Ramp ramp, int64_t from, int64_t to) {
    ramp.source.next = next_of_ramp;
    ScoreRequest request = {
        &ramp.source, &(ScoredColumn){.column = 1, .turns = ramp.wraps ? TURNS_FORGIVEN : TURNS_COUNT}, 1, from, to};
    Scorer *scorer;
    ck_assert_int_eq(scorer_create(&request, &scorer, NULL), SHEAVE_OK);
    for (int k = 0; k <= 1000; k++)
        ck_assert_int_eq(scorer_add(scorer, 10 * MS * k, (double[]){7, 0.02 * k + 0.3}, (double[]){7, 0.2}, NULL),
                         SHEAVE_OK);
    Score score = *scorer_scores(scorer);
    scorer_free(scorer);
    return score;
}

static const struct {
    Ramp truth;
    int count;
} samplings[] = {
    {{.step = 10 * MS, .end = 10000 * MS}, 1001},                                               // the same stamps
    {{.step = 70 * MS, .end = 10000 * MS}, 143},                                                // every seventh
    {{.time = 5 * MS, .step = 100 * MS, .end = 20000 * MS}, 99},                                // coarse, in between
    {{.time = -999 * MS / 2, .step = 3 * MS, .end = 20000 * MS}, 1000},                         // fine, in between
    {{.time = 4 * MS, .step = 10 * MS, .end = 20000 * MS}, 1000},                               // as fine, but shifted
    {{.step = MS, .end = 10000 * MS, .hole_from = 2000 * MS, .hole_to = 3000 * MS}, 1001 - 99}, // a hole is not filled
    {{.time = 4 * MS, .step = 10 * MS, .end = 20000 * MS, .wraps = true}, 1000},                // an angle that wraps
};

START_TEST(any_sampling_gives_the_same_errors) {
    Score score = score_against(samplings[_i].truth, INT64_MIN, INT64_MAX);
    ck_assert_int_eq(score.count, samplings[_i].count);
    ck_assert_double_eq_tol(score_rms(&score), 0.3, 1e-9);
    ck_assert_double_eq_tol(score_mean(&score), 0.3, 1e-9);
    ck_assert_double_eq_tol(score.largest, 0.3, 1e-9);
    ck_assert_double_eq_tol(score_nees(&score), 2.25, 1e-8);
    ck_assert_double_eq(score_inside(&score), 1);
}

START_TEST(only_the_window_is_scored) {
    ck_assert_int_eq(score_against(samplings[0].truth, 2000 * MS, 3000 * MS).count, 101);
}

START_TEST(a_truth_of_another_time_scores_nothing) {
    Score score = score_against((Ramp){.time = 11000 * MS, .step = MS, .end = 12000 * MS}, INT64_MIN, INT64_MAX);
    ck_assert_double_nan(score_rms(&score));
}

START_TEST(an_exact_quantity_stays_out_of_the_nees) {
    Score score = {0}, other = {0};
    score_add(&score, 3, 0);
    score_add(&other, -4, 1);
    score_merge(&score, &other);
    ck_assert_double_eq_tol(score_rms(&score), sqrt(12.5), 1e-12);
    ck_assert_double_eq(score.largest, 4);
    ck_assert_double_eq(score_nees(&score), 16);
    ck_assert_double_eq(score_inside(&score), 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_sampling_gives_the_same_errors, 0, COUNT(samplings));
    tcase_add_test(tests, only_the_window_is_scored);
    tcase_add_test(tests, a_truth_of_another_time_scores_nothing);
    tcase_add_test(tests, an_exact_quantity_stays_out_of_the_nees);
}
