// Late readings: the estimate after them is that of the sorted log.
#include "support/allocations.h"
#include "support/examples.h"
#include "support/hoist.h"

#include "core/random.h"

#include <sheave/alarms.h>
#include <sheave/smoother.h>

enum {
    ROWS = 60,
    HISTORY = 8,
    MOST_COLUMNS = 200
};

static void assert_same_estimate(Rig *expected, Rig *found) {
    double numbers[2][2][MOST_COLUMNS] = {0};
    ck_assert_int_le(sheave_model_count(found->model, SHEAVE_COLUMNS), MOST_COLUMNS);
    ck_assert_int_eq(sheave_observer_read(expected->observer, numbers[0][0], numbers[0][1], NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_observer_read(found->observer, numbers[1][0], numbers[1][1], NULL), SHEAVE_OK);
    ck_assert_mem_eq(numbers[0], numbers[1], sizeof numbers[0]);
}

// Rows are shuffled within blocks that the history just holds. The first stays first, as it may place the mechanism.
START_TEST(shuffled_rows_give_the_sorted_estimate) {
    Example *example = example_open(example_path(_i), NULL);
    Rig *rig = example_observer(example_path(_i), SETTINGS(text_of("filter.history=%d", HISTORY)));
    Random random = {(uint64_t)_i};
    example_step(example, example->rig, 0);
    example_step(example, rig, 0);
    for (int first = 1; first + HISTORY < ROWS; first += HISTORY + 1) {
        int order[HISTORY + 1] = {0}, failures = 0;
        for (int i = 0; i <= HISTORY; i++) {
            int other = (int)(random_uniform(&random) * (i + 1));
            order[i] = order[other];
            order[other] = first + i;
            example_step(example, example->rig, first + i);
        }
        long allocations = allocations_made();
        for (int i = 0; i <= HISTORY; i++)
            failures += sheave_observer_step(rig->observer, example_feed(example, rig, order[i]), NULL) != SHEAVE_OK;
        allocations = allocations_made() - allocations;
        ck_assert(!failures && !allocations);
        assert_same_estimate(example->rig, rig);
    }
}

static Rig *hoist_after(int rows, const char *const *settings) {
    Rig *rig = rig_observer(HOIST "alarms: {heavy: {of: wire.tension, above: 10.5 kN, latch: true}}\n", settings);
    for (int row = 0; row < rows; row++) {
        rig_feed(rig, "cell", 9810);
        rig_feed(rig, "payout", (10000 - 2 * row) % 256);
        rig_step(rig, 0.01 * row);
    }
    return rig;
}

static sheave_alarm_state alarm_state(const Rig *rig) {
    sheave_alarm alarm = {.size = sizeof alarm};
    sheave_observer_alarm(rig->observer, 0, &alarm, NULL);
    return alarm.state;
}

START_TEST(the_history_is_bounded) {
    Rig *rig = hoist_after(20, SETTINGS("filter.history=5"));
    ck_assert_int_eq(rig_try_step(rig, 0.139), SHEAVE_BAD_INPUT);
    assert_contains(rig->error.message, "goes back only to 0.14 s; lengthen filter.history");
    ck_assert_int_eq(alarm_state(rig), SHEAVE_ALARM_CLEAR);
    rig_feed(rig, "cell", 9910);
    rig_step(rig, 0.14);
    sheave_sensor_health cell = {.size = sizeof cell};
    sheave_observer_sensor_health(rig->observer, 0, &cell, NULL);
    ck_assert_int_eq(cell.outcome, SHEAVE_READING_USED);
    assert_near(cell.innovation, 100, 20);
    ck_assert(health_of(rig).events & SHEAVE_EVENT_LATE);
    ck_assert(health_of(rig).time == 190000000 && health_of(rig).steps == 21);
}

START_TEST(no_step_goes_back_over_an_edit) {
    Rig *rig = hoist_after(20, SETTINGS("filter.history=5"));
    sheave_observer_set_parameter(rig->observer, 0, 1, NULL);
    ck_assert_int_eq(rig_try_step(rig, 0.185), SHEAVE_BAD_INPUT);
    rig_step(rig, 0.2);
    rig_step(rig, 0.195);
    assert_value(rig, "limit.value", 1, 0);
}

START_TEST(a_late_step_that_fails_changes_nothing) {
    Rig *rig = hoist_after(20, SETTINGS("filter.history=5")), *plain = hoist_after(20, NULL);
    rig_feed(rig, "cell", 1e200);
    ck_assert_int_eq(rig_try_step(rig, 0.165), SHEAVE_ESTIMATE_FAILED);
    assert_same_estimate(plain, rig);
    sheave_observer_discard(rig->observer);
    rig_step(rig, 0.145);
}

START_TEST(a_late_overload_latches_and_no_later_one_unlatches_it) {
    Rig *rig = hoist_after(20, SETTINGS("filter.history=15"));
    rig_feed(rig, "cell", 12500);
    rig_step(rig, 0.105);
    ck_assert_int_eq(alarm_state(rig), SHEAVE_ALARM_LATCHED);
    rig_feed(rig, "cell", 7000);
    rig_step(rig, 0.104);
    ck_assert_int_eq(alarm_state(rig), SHEAVE_ALARM_LATCHED);
    sheave_observer_acknowledge(rig->observer, 0, NULL);
    rig_step(rig, 0.103);
    ck_assert_int_eq(alarm_state(rig), SHEAVE_ALARM_UNKNOWN); // after two such readings the cell is in doubt
}

START_TEST(the_smoother_takes_no_late_step) {
    Rig *rig = hoist_after(0, SETTINGS("filter.history=5"));
    sheave_smoother *smoother;
    ck_assert_int_eq(sheave_smoother_create(rig->observer, NULL, &smoother, NULL), SHEAVE_OK);
    ck_assert(!sheave_smoother_step(smoother, 0, NULL) && !sheave_smoother_step(smoother, 2000, NULL));
    ck_assert_int_eq(sheave_smoother_step(smoother, 1000, NULL), SHEAVE_BAD_INPUT);
    sheave_smoother_free(smoother);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, shuffled_rows_give_the_sorted_estimate, 0, example_count());
    tcase_add_test(tests, the_history_is_bounded);
    tcase_add_test(tests, no_step_goes_back_over_an_edit);
    tcase_add_test(tests, a_late_step_that_fails_changes_nothing);
    tcase_add_test(tests, a_late_overload_latches_and_no_later_one_unlatches_it);
    tcase_add_test(tests, the_smoother_takes_no_late_step);
}
