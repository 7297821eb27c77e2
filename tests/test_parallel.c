// One log on several threads gives a lone thread's estimates, bit for bit: ahead of a run, and in the smoother.
#include "analysis/forerunner.h"
#include "core/hash.h"
#include "io/log.h"
#include "observer/observer.h"
#include "support/rig.h"

#include <sheave/smoother.h>

#include <pthread.h>

// The linker sends the project's calls here.
static int threads_started;
int real_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __asm__("__real_pthread_create");
int counted_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __asm__("__wrap_pthread_create");
int counted_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *context) {
    threads_started++;
    return real_create(thread, attributes, work, context);
}

// Between them: rival hypotheses, restarts, still poses, slack and elastic lines, alarms, tolerances and adapting.
static const struct {
    const char *folder, *model, *settings[3];
    int rows;
} RIGS[] = {{"cable-robot", "model", {"filter.adapt=true"}, 300},
            {"crowfoot", "model", {"filter.method=sqrt", "filter.history=5"}, 300},
            {"double-pendulum", "model", {NULL}, 500},
            {"radio-anchors", "model", {NULL}, 150},
            {"hangprinter", "model", {NULL}, 60},
            {"lifting-bridle", "model", {NULL}, 60},
            {"swinging-platform", "4-cables", {NULL}, 50}};

typedef struct Example {
    const sheave_model *model;
    sheave_observer *observer;
    Log *log;
    Feed feed;
    double values[200], sds[200];
} Example;

static Example open_example(int rig) {
    Rig *made = rig_observer(text_of("datasets/%s/%s.yaml", RIGS[rig].folder, RIGS[rig].model), RIGS[rig].settings);
    Example example = {.model = made->model, .observer = made->observer};
    LogColumn columns[50];
    ck_assert(!feed_create(example.model, &example.feed, NULL));
    ck_assert(example.feed.inputs + example.feed.sensors <= COUNT(columns));
    ck_assert(sheave_model_count(example.model, SHEAVE_COLUMNS) <= COUNT(example.values));
    log_model_columns(example.model, columns);
    LogRequest request = {.files = &(LogFile){.path = text_of("datasets/%s/log.csv", RIGS[rig].folder)},
                          .file_count = 1,
                          .columns = columns,
                          .column_count = example.feed.inputs + example.feed.sensors,
                          .section = log_section(example.model),
                          .reads_ahead = rig % 2};
    sheave_error error;
    ck_assert_msg(!log_open(&request, &example.log, &error), "%s", error.message);
    return example;
}

static void close_example(Example *example) {
    log_close(example->log);
    feed_free(&example->feed);
}

static int64_t feed_next_row(Example *example) {
    Row row;
    bool more;
    ck_assert(!log_rows(example->log)->next(log_rows(example->log), &row, &more, NULL) && more);
    ck_assert(!feed_row(&example->feed, example->observer, &row, NULL));
    return row.time;
}

static uint64_t hash_columns(uint64_t hash, const Example *example) {
    return hash_bytes(hash_bytes(hash, example->values, sizeof example->values), example->sds, sizeof example->sds);
}

// A hash of every row's columns, and of all that the observer counts and judges.
static uint64_t filter(int rig, bool ahead, int *adopted) {
    Example example = open_example(rig);
    sheave_observer *observer = example.observer;
    Forerunner *forerunner = ahead ? forerunner_create(observer, &example.feed, log_rows(example.log), 0) : NULL;
    uint64_t hash = 0;
    for (int row = 0; row < RIGS[rig].rows; row++) {
        forerunner_prepare(forerunner);
        *adopted += observer->next_step != NULL;
        ck_assert(!sheave_observer_step(observer, feed_next_row(&example), NULL));
        ck_assert(!sheave_observer_read(observer, example.values, example.sds, NULL));
        hash = hash_bytes(hash_columns(hash, &example), observer->ledger, observer->ledger_size);
    }
    forerunner_free(forerunner);
    close_example(&example);
    return hash;
}

START_TEST(a_forerunner_changes_no_estimate) {
    int adopted = 0;
    uint64_t alone = filter(_i, false, &adopted);
    ck_assert(adopted == 0 && threads_started == 0);
    ck_assert(filter(_i, true, &adopted) == alone);
    ck_assert_int_gt(adopted, RIGS[_i].rows / 4);
}

// An edit every 40 rows ends a segment, so that even the shortest log has several.
static uint64_t smooth(int rig, const sheave_smoother_options *options) {
    Example example = open_example(rig);
    sheave_smoother *smoother;
    ck_assert(!sheave_smoother_create(example.observer, options, &smoother, NULL));
    for (int row = 0; row < RIGS[rig].rows; row++) {
        ck_assert(row % 40 || !sheave_observer_enable_sensor(example.observer, 0, true, NULL));
        ck_assert(!sheave_smoother_step(smoother, feed_next_row(&example), NULL));
    }
    int64_t rows, time;
    ck_assert(!sheave_smoother_finish(smoother, &rows, NULL) && rows == RIGS[rig].rows);
    uint64_t hash = 0;
    for (int64_t row = 0; row < rows; row++) {
        ck_assert(!sheave_smoother_read(smoother, row, &time, example.values, example.sds, NULL, NULL));
        hash = hash_bytes(hash_columns(hash, &example), &time, sizeof time);
    }
    ck_assert(!sheave_smoother_budget(smoother, 0, example.values, NULL));
    sheave_smoother_free(smoother);
    close_example(&example);
    return hash_columns(hash, &example);
}

// The first options are those of a program from before there were threads, whose padding may hold anything.
START_TEST(the_smoother_starts_threads_only_if_asked_and_they_change_nothing) {
    uint64_t alone = smooth(_i, &(sheave_smoother_options){offsetof(sheave_smoother_options, threads), .threads = 4});
    ck_assert_int_eq(threads_started, 0);
    ck_assert(smooth(_i, &(sheave_smoother_options){sizeof(sheave_smoother_options), .threads = 2 + _i % 3}) == alone);
    ck_assert_int_gt(threads_started, 0);
}

// The output is undefined from 25 to 45 s, which spans several sectors.
START_TEST(a_sector_that_fails_holds_up_no_other) {
    sheave_error errors[2];
    for (int i = 0; i < 2; i++) {
        Rig *rig = rig_observer("bodies: {cart: {joint: slide, axis: [1, 0, 0], mass: 1}}\n"
                                "outputs: {root: sqrt(abs(t - 35) - 10)}\n",
                                NULL);
        sheave_smoother *smoother;
        sheave_smoother_options options = {sizeof options, .threads = 1 + 3 * i};
        ck_assert(!sheave_smoother_create(rig->observer, &options, &smoother, NULL));
        for (int64_t row = 0; row < 2000; row++)
            ck_assert(!sheave_smoother_step(smoother, row * 40000000, NULL));
        ck_assert_int_eq(sheave_smoother_finish(smoother, NULL, &errors[i]), SHEAVE_ESTIMATE_FAILED);
        sheave_smoother_free(smoother);
    }
    assert_contains(errors[0].message, "at t = 44.96 s root is infinite or undefined");
    ck_assert_str_eq(errors[1].message, errors[0].message);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_forerunner_changes_no_estimate, 0, COUNT(RIGS));
    tcase_add_loop_test(tests, the_smoother_starts_threads_only_if_asked_and_they_change_nothing, 0, COUNT(RIGS));
    tcase_add_test(tests, a_sector_that_fails_holds_up_no_other);
}
