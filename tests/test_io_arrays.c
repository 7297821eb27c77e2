// Logs in memory.
#include "support/command.h"
#include "support/logs.h"

#include <math.h>
#include <stdio.h>

static void prepare(Trial *trial, const char *section, const char *columns, const LogArrays *arrays) {
    trial_prepare(trial, section, columns, "frame");
    ((LogFile *)trial->request.files)->arrays = arrays;
}

static Trial read_arrays(const char *section, const char *columns, const LogArray *arrays, int count) {
    Trial trial;
    LogArrays whole = {.arrays = arrays, .count = count, .rows = 2};
    prepare(&trial, section, columns, &whole);
    trial_read(&trial);
    trial_end(&trial);
    return trial;
}

#define ARRAY(name, type, Item, ...)                                                                                   \
    { name, type, (Item[]){__VA_ARGS__}, NULL }
static const LogArray FRAME[] = {
    ARRAY("Time", ARRAY_FLOAT64, const double, 0, 0.01),
    ARRAY("Torque (mNm)", ARRAY_FLOAT64, const double, 500, NAN),
    ARRAY("enc", ARRAY_INT64, const int64_t, 9007199254740993, -8),
    ARRAY("date", ARRAY_DATETIME, const int64_t, 1700000000000000001, 1700000000000000101),
    ARRAY("single", ARRAY_FLOAT32, const float, -999.9F, 0.01F),
    ARRAY("text", ARRAY_TEXT, const char *const, "1,5", NULL),
    ARRAY("span", ARRAY_DURATION, const int64_t, 5, INT64_MIN),
    {"masked", ARRAY_UINT64, (const uint64_t[]){1, 2}, (const uint8_t[]){1, 0}},
};

static const char *const CASES[][3] = {
    {"{columns: {tau: {from: torque, unit: mNm}}}", "tau #enc", "0 0.5 9007199254740993; 10000000 - -8"},
    {"{time: {column: date, unit: ms}}", "text #masked", "0 1.5 -; 100 - 2"},
    {"{time: {column: single}, columns: {a: 3}}", "#a", "-999900000000 9007199254740993; 10000000 -8"},
    {"{time: {rate: 1}, columns: {single: {missing: -999.9}}}", "single", "0 -; 1000000000 0.00999999977648"},
    {"{time: {column: span}, bad_rows: skip}", "#masked", "5 -"},
};

START_TEST(the_section_applies_as_to_a_file) {
    Trial trial = read_arrays(CASES[_i][0], CASES[_i][1], FRAME, COUNT(FRAME));
    assert_rows(&trial, CASES[_i][2]);
}

static const char *const REFUSED[][3] = {
    {NULL, "encc", "frame: there is no column 'encc'; say where it is in log.columns.encc (did you mean 'enc'?)"},
    {NULL, "torque", "frame: the file has 'torque' in mNm"},
    {NULL, "#single", "frame:1: '-999.9' in column 'single' is not a whole count"},
    {"{time: {column: span}}", "enc", "frame:2: '' in column 'span' is not a time"},
};

START_TEST(faults_are_named) {
    Trial trial = read_arrays(REFUSED[_i][0], REFUSED[_i][1], FRAME, COUNT(FRAME));
    assert_refused(&trial, REFUSED[_i][2]);
}

START_TEST(arrays_of_a_later_format_are_refused) {
    const LogArray arrays[] = {{.name = "t", .type = ARRAY_INT64, .items = (int64_t[]){0, 1}},
                               {.name = "enc", .type = ARRAY_INT64, .items = (int64_t[]){5, 6}},
                               {.name = "sheave_format", .type = ARRAY_INT64, .items = (int64_t[]){2, 2}}};
    Trial trial = read_arrays(NULL, "#enc", arrays, COUNT(arrays));
    assert_refused(&trial, "a later version of Sheave");
}

static void note_heading(void *context, const char *heading) {
    snprintf(strchr(context, 0), 40, "%s;", heading);
}

START_TEST(the_headings_that_are_wanted_can_be_listed) {
    Trial trial;
    char headings[200] = "";
    prepare(&trial, "{columns: {a: /imu/z, b: 3}}", "a b c", NULL);
    ck_assert_int_eq(log_list_headings(&trial.request, 0, note_heading, headings, NULL), SHEAVE_OK);
    ck_assert_str_eq(headings, "/imu/z;c;t;");
    trial_end(&trial);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_section_applies_as_to_a_file, 0, COUNT(CASES));
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT(REFUSED));
    tcase_add_test(tests, arrays_of_a_later_format_are_refused);
    tcase_add_test(tests, the_headings_that_are_wanted_can_be_listed);
}
