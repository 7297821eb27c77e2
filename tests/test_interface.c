// What the public interface promises to programs built against other versions, to wrong calls, and when memory runs
// out.
#include "support/allocations.h"
#include "support/suite.h"

#include <sheave/sheave.h>

#include <math.h>
#include <stdlib.h>

static const char SLED[] = "sheave: 1\n"
                           "parameters: {mass: {value: 2, sd: 0.1}}\n"
                           "bodies: {sled: {joint: point, mass: mass, start: {position: [0, 0, -1], sd: 0.01}}}\n"
                           "elements:\n"
                           "  rope: {type: line, from: [0, 0, 0], to: sled, length: 1}\n"
                           "  push: {type: force, at: sled, force: [log.push, 0, 0]}\n"
                           "sensors: {tape: {type: encoder, of: sled.x, step: 0.001}}\n";

static sheave_error error;
static sheave_model *model, *truth;
static sheave_observer *observer;
static sheave_smoother *smoother;
static sheave_simulator *simulator;
static char *text;

static sheave_status create_all(void) {
    sheave_model_options simulation = {.size = sizeof simulation, .simulation = true};
    bool failed = sheave_model_parse(SLED, "sled", NULL, &model, &error) ||
                  sheave_model_parse(SLED, "sled", &simulation, &truth, &error) ||
                  sheave_observer_create(model, NULL, &observer, &error) ||
                  sheave_smoother_create(observer, NULL, &smoother, &error) ||
                  sheave_simulator_create(truth, NULL, &simulator, &error) ||
                  sheave_model_compile(model, "sled", &text, &error);
    return failed ? error.status : SHEAVE_OK;
}

static void set_up(void) {
    sheave_status status = create_all();
    ck_assert_msg(status == SHEAVE_OK, "%s", error.message);
}

static void free_all(void) {
    free(text);
    sheave_simulator_free(simulator);
    sheave_smoother_free(smoother);
    sheave_observer_free(observer);
    sheave_model_free(truth);
    sheave_model_free(model);
    text = NULL, simulator = NULL, smoother = NULL, observer = NULL, truth = model = NULL;
}

#define assert_refused(call)                                                                                           \
    do {                                                                                                               \
        error = (sheave_error){0};                                                                                     \
        ck_assert_msg((call) == SHEAVE_BAD_ARGUMENT && error.status == SHEAVE_BAD_ARGUMENT, "not refused: %s", #call); \
        assert_contains(error.message, "; ");                                                                          \
    } while (0)

// Programs that are already built hold these numbers, so within libsheave.so.1 none may change.
START_TEST(fields_and_constants_stay_where_version_1_put_them) {
    ck_assert(SHEAVE_OK == 0 && SHEAVE_BAD_INPUT == 1 && SHEAVE_BAD_ARGUMENT == 2 && SHEAVE_ESTIMATE_FAILED == 3 &&
              SHEAVE_NO_MEMORY == 4 && SHEAVE_IO_FAILED == 5);
    ck_assert(SHEAVE_INPUTS == 0 && SHEAVE_SENSORS == 1 && SHEAVE_PARAMETERS == 2 && SHEAVE_QUANTITIES == 3 &&
              SHEAVE_COLUMNS == 4 && SHEAVE_STATES == 5);
    ck_assert(SHEAVE_EVENT_SLACK == 1 && SHEAVE_EVENT_TAUT == 2 && SHEAVE_EVENT_REJECTION == 4 &&
              SHEAVE_EVENT_RESET == 8 && SHEAVE_EVENT_SILENCE == 16 && SHEAVE_EVENT_GAP == 32 &&
              SHEAVE_EVENT_FAILURE == 64);
    ck_assert(SHEAVE_READING_NONE == 0 && SHEAVE_READING_USED == 1 && SHEAVE_READING_AGREED == 2 &&
              SHEAVE_READING_REJECTED == 3 && SHEAVE_READING_ZEROED == 4);
    ck_assert(SHEAVE_CROWFOOT_FIRST == 0 && SHEAVE_CROWFOOT_CENTROID == 1);
    ck_assert_int_eq(sizeof(sheave_error), 1024);
#ifdef __LP64__
    ck_assert_int_eq(offsetof(sheave_model_options, simulation), 24);
    ck_assert_int_eq(offsetof(sheave_sensor_info, period), 32);
    ck_assert_int_eq(offsetof(sheave_parameter_info, estimated), 40);
    ck_assert_int_eq(offsetof(sheave_observer_options, restart_on_failure), 16);
    ck_assert_int_eq(offsetof(sheave_health, log_likelihood), 80);
    ck_assert_int_eq(offsetof(sheave_sensor_health, recent_consistency), 96);
    ck_assert_int_eq(offsetof(sheave_input_health, silent), 24);
    ck_assert_int_eq(offsetof(sheave_smoother_options, covariance), 8);
    ck_assert_int_eq(offsetof(sheave_smoother_options, threads), 16); // not in the padding of the first release's
    ck_assert_int_eq(offsetof(sheave_simulator_options, kernel), 16);
    ck_assert_int_eq(offsetof(sheave_crowfoot_options, start), 8);
    ck_assert_int_eq(offsetof(sheave_crowfoot_input, lengths), 104);
    ck_assert_int_eq(offsetof(sheave_crowfoot_result, forces), 80);
#endif
}
END_TEST

START_TEST(fields_and_constants_stay_where_version_1_1_put_them) {
    ck_assert(SHEAVE_CANCELLED == 6);
    ck_assert(SHEAVE_NOISE_LEVELS == 6 && SHEAVE_TOLERANCES == 7 && SHEAVE_ALARMS == 8);
    ck_assert(SHEAVE_EVENT_ALARM == 128 && SHEAVE_EVENT_LATE == 256 && SHEAVE_EVENT_LONG_GAP == 512 &&
              SHEAVE_EVENT_LOST_COUNTS == 1024);
    ck_assert(SHEAVE_KIND_OTHER == 0 && SHEAVE_KIND_POSITION == 1 && SHEAVE_KIND_ANGLE == 2 &&
              SHEAVE_KIND_ROTATION == 3 && SHEAVE_KIND_VELOCITY == 4 && SHEAVE_KIND_ACCELERATION == 5 &&
              SHEAVE_KIND_FORCE == 6 && SHEAVE_KIND_TENSION == 7 && SHEAVE_KIND_TAUT == 8 &&
              SHEAVE_KIND_UNKNOWN_FORCE == 9 && SHEAVE_KIND_OFFSET == 10 && SHEAVE_KIND_PARAMETER == 11 &&
              SHEAVE_KIND_READING == 12 && SHEAVE_KIND_WHITE_NOISE == 13 && SHEAVE_KIND_WALK_NOISE == 14 &&
              SHEAVE_KIND_SLIP_NOISE == 15 && SHEAVE_KIND_READING_NOISE == 16 && SHEAVE_KIND_PEAK_TENSION == 17 &&
              SHEAVE_KIND_IMPULSE == 18);
    ck_assert(SHEAVE_SEVERITY_NOTICE == 0 && SHEAVE_SEVERITY_WARNING == 1 && SHEAVE_SEVERITY_CRITICAL == 2);
    ck_assert(SHEAVE_ALARM_UNKNOWN == 0 && SHEAVE_ALARM_CLEAR == 1 && SHEAVE_ALARM_RAISED == 2 &&
              SHEAVE_ALARM_LATCHED == 3);
    ck_assert(SHEAVE_DOUBT_NONE == 0 && SHEAVE_DOUBT_NOT_STARTED == 1 && SHEAVE_DOUBT_FAILED == 2 &&
              SHEAVE_DOUBT_SILENT == 3 && SHEAVE_DOUBT_INCONSISTENT == 4 && SHEAVE_DOUBT_UNDEFINED == 5 &&
              SHEAVE_DOUBT_UNSURE == 6);
#ifdef __LP64__
    ck_assert_int_eq(offsetof(sheave_noise_level_info, stated), 20);
    ck_assert_int_eq(offsetof(sheave_alarm_info, message), 48);
    ck_assert_int_eq(offsetof(sheave_alarm, ahead), 80);
    ck_assert_int_eq(offsetof(sheave_health, constraint_consistency), 168);
    ck_assert_int_eq(offsetof(sheave_sensor_health, discounted), 136);
#endif
}
END_TEST

START_TEST(a_shorter_struct_is_neither_read_nor_written_past_its_size) {
    sheave_parameter_info info = {.size = offsetof(sheave_parameter_info, sd), .sd = -1};
    ck_assert_int_eq(sheave_model_parameter(model, 0, &info, NULL), SHEAVE_OK);
    ck_assert(info.size == offsetof(sheave_parameter_info, sd) && info.value == 2 && info.sd == -1);

    sheave_model *other;
    sheave_model_options options = {.size = offsetof(sheave_model_options, columns),
                                    .columns = (const char *[]){"nothing.known", NULL}};
    ck_assert_int_eq(sheave_model_parse(SLED, NULL, &options, &other, NULL), SHEAVE_OK);
    sheave_model_free(other);
    options.size = sizeof options;
    ck_assert_int_ne(sheave_model_parse(SLED, NULL, &options, &other, NULL), SHEAVE_OK);
}
END_TEST

START_TEST(an_option_of_a_later_version_is_refused_only_if_it_is_set) {
    struct {
        sheave_observer_options known;
        int64_t later;
    } options = {{.size = sizeof options}, 0};
    sheave_observer *other;
    ck_assert_int_eq(sheave_observer_create(model, &options.known, &other, NULL), SHEAVE_OK);
    sheave_observer_free(other);
    options.later = 1;
    assert_refused(sheave_observer_create(model, &options.known, &other, &error));
    ck_assert_ptr_null(other);
}
END_TEST

START_TEST(a_struct_with_no_size_is_refused) {
    sheave_model *no_model;
    sheave_observer *no_observer;
    sheave_smoother *no_smoother;
    sheave_simulator *no_simulator;
    assert_refused(sheave_model_parse(SLED, NULL, &(sheave_model_options){0}, &no_model, &error));
    assert_refused(sheave_observer_create(model, &(sheave_observer_options){0}, &no_observer, &error));
    assert_refused(sheave_smoother_create(observer, &(sheave_smoother_options){0}, &no_smoother, &error));
    assert_refused(sheave_simulator_create(truth, &(sheave_simulator_options){0}, &no_simulator, &error));
    assert_refused(sheave_model_sensor(model, 0, &(sheave_sensor_info){0}, &error));
    assert_refused(sheave_model_parameter(model, 0, NULL, &error));
    assert_refused(sheave_observer_health(observer, &(sheave_health){0}, &error));
    assert_refused(sheave_observer_sensor_health(observer, 0, &(sheave_sensor_health){0}, &error));
    assert_refused(sheave_observer_input_health(observer, 0, NULL, &error));
}
END_TEST

// The model has one input, one sensor and one parameter.
START_TEST(an_index_out_of_range_is_refused) {
    int wrong = _i ? 1 : -1, quantity = _i ? sheave_model_count(model, SHEAVE_QUANTITIES) : -1;
    int64_t rows;
    ck_assert(!sheave_smoother_step(smoother, 0, NULL) && !sheave_smoother_finish(smoother, &rows, NULL));
    ck_assert(!sheave_simulator_step(simulator, 0, NULL));
    ck_assert(!sheave_model_name(model, SHEAVE_INPUTS, wrong) && !sheave_model_unit(model, SHEAVE_SENSORS, wrong));
    assert_refused(sheave_model_sensor(model, wrong, &(sheave_sensor_info){.size = 16}, &error));
    assert_refused(sheave_model_parameter(model, wrong, &(sheave_parameter_info){.size = 16}, &error));
    assert_refused(sheave_observer_feed_input(observer, wrong, 0, &error));
    assert_refused(sheave_observer_feed_count(observer, wrong, 0, &error));
    assert_refused(sheave_observer_feed_value(observer, wrong, 0, &error));
    assert_refused(sheave_observer_quantity(observer, quantity, NULL, NULL, &error));
    assert_refused(sheave_observer_covariance(observer, (int[]){0, quantity}, 2, NULL, &error));
    assert_refused(sheave_observer_sensor_health(observer, wrong, &(sheave_sensor_health){.size = 16}, &error));
    assert_refused(sheave_observer_input_health(observer, wrong, &(sheave_input_health){.size = 16}, &error));
    assert_refused(sheave_observer_set_parameter(observer, wrong, 1, &error));
    assert_refused(sheave_observer_enable_sensor(observer, wrong, false, &error));
    assert_refused(sheave_observer_zero_sensor(observer, wrong, &error));
    assert_refused(sheave_observer_measurement(observer, wrong, NULL, NULL, &error));
    assert_refused(sheave_smoother_read(smoother, wrong, NULL, NULL, NULL, NULL, &error));
    assert_refused(sheave_simulator_feed_input(simulator, wrong, 0, &error));
    assert_refused(sheave_simulator_quantity(simulator, quantity, NULL, &error));
    ck_assert(isnan(sheave_simulator_input(simulator, wrong)));
    ck_assert(!sheave_simulator_reading(simulator, wrong, NULL, NULL));
}
END_TEST

START_TEST(a_missing_model_simulator_or_crowfoot_is_refused) {
    sheave_crowfoot_input rig = {.size = sizeof rig};
    int index;
    ck_assert(sheave_model_count(NULL, SHEAVE_STATES) == 0 && !sheave_model_name(NULL, SHEAVE_STATES, 0));
    assert_refused(sheave_model_find(NULL, SHEAVE_INPUTS, "push", &index, &error));
    assert_refused(sheave_model_sensor(NULL, 0, &(sheave_sensor_info){.size = 16}, &error));
    assert_refused(sheave_model_compile(NULL, "sled", &text, &error));
    assert_refused(sheave_simulator_feed_input(NULL, 0, 0, &error));
    assert_refused(sheave_simulator_step(NULL, 0, &error));
    assert_refused(sheave_simulator_read(NULL, NULL, &error));
    assert_refused(sheave_simulator_quantity(NULL, 0, NULL, &error));
    ck_assert(isnan(sheave_simulator_input(NULL, 0)) && !sheave_simulator_reading(NULL, 0, NULL, NULL));
    assert_refused(sheave_crowfoot_solve(NULL, &rig, &(sheave_crowfoot_result){.size = 16}, &error));
    assert_refused(sheave_crowfoot_accept(NULL, 0, &rig, NULL, &error));
}
END_TEST

START_TEST(nothing_is_read_before_the_first_step) {
    assert_refused(sheave_observer_read(observer, NULL, NULL, &error));
    assert_refused(sheave_observer_quantity(observer, 0, NULL, NULL, &error));
    assert_refused(sheave_observer_predict(observer, 0, NULL, NULL, &error));
    assert_refused(sheave_observer_get_state(observer, NULL, NULL, &error));
    assert_refused(sheave_observer_set_state(observer, NULL, NULL, &error));
    assert_refused(sheave_observer_transition(observer, 0, NULL, NULL, NULL, &error));
    assert_refused(sheave_observer_measurement(observer, 0, NULL, NULL, &error));
    assert_refused(sheave_smoother_read(smoother, 0, NULL, NULL, NULL, NULL, &error));
    assert_refused(sheave_simulator_read(simulator, NULL, &error));
}
END_TEST

// LeakSanitizer sees whether a failure leaves anything behind.
START_TEST(every_allocation_may_fail) {
    long index = 0;
    for (bool failed = true; failed; index++) {
        free_all();
        allocations_fail_at(index, false);
        sheave_status status = create_all();
        failed = allocations_recover();
        ck_assert_msg(status == (failed ? SHEAVE_NO_MEMORY : SHEAVE_OK), "allocation %ld: %s", index, error.message);
    }
    ck_assert_int_gt(index, 5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, free_all);
    tcase_add_test(tests, fields_and_constants_stay_where_version_1_put_them);
    tcase_add_test(tests, fields_and_constants_stay_where_version_1_1_put_them);
    tcase_add_test(tests, a_shorter_struct_is_neither_read_nor_written_past_its_size);
    tcase_add_test(tests, an_option_of_a_later_version_is_refused_only_if_it_is_set);
    tcase_add_test(tests, a_struct_with_no_size_is_refused);
    tcase_add_loop_test(tests, an_index_out_of_range_is_refused, 0, 2);
    tcase_add_test(tests, a_missing_model_simulator_or_crowfoot_is_refused);
    tcase_add_test(tests, nothing_is_read_before_the_first_step);
    tcase_add_test(tests, every_allocation_may_fail);
}
