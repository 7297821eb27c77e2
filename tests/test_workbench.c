// The workbench's public interface, against the command.
#include "support/allocations.h"
#include "support/command.h"

#include <sheave/workbench.h>

#include <math.h>
#include <stdlib.h>

#define AXLE_LOG "datasets/axle/log.csv"

static const sheave_source axle_log = {.size = sizeof axle_log, .path = AXLE_LOG};
static const sheave_task axle = {.size = sizeof axle, .model = AXLE, .logs = &axle_log, .log_count = 1};
static sheave_error error;

#define assert_done(call) ck_assert_msg((call) == SHEAVE_OK, "%s", error.message)

static void assert_rows_are(sheave_result *result, const char *path) {
    Sheet sheet = read_sheet(path);
    sheave_rows rows = {.size = sizeof rows};
    assert_done(sheave_result_rows(result, &rows, &error));
    ck_assert_int_eq(rows.count, sheet.rows);
    ck_assert_int_eq(rows.columns, sheet.columns - 1 - sheet_has(&sheet, "sheave_format"));
    int differences = 0;
    for (int i = 0; i < rows.columns; i++) {
        const double *expected = sheet_column(&sheet, rows.names[i]), *times = sheet_column(&sheet, "t");
        for (ptrdiff_t row = 0, at = i; row < rows.count; row++, at += rows.columns)
            differences += (rows.is_count[i] ? (double)rows.counts[at] : rows.values[at]) != expected[row] ||
                           (double)rows.times[row] / 1e9 != times[row];
    }
    ck_assert_int_eq(differences, 0);
    sheave_result_free(result);
}

START_TEST(a_run_gives_the_commands_rows) {
    succeed("sheave run " AXLE " " AXLE_LOG " -o out.csv %s", _i ? "--smooth --every 3 --from 1 --to 4" : "");
    sheave_run_options options = {sizeof options, .smooth = true, .every = 3, .from = &(int64_t){1000000000},
                                  .to = &(int64_t){4000000000}};
    sheave_result *result;
    assert_done(sheave_run(&axle, _i ? &options : NULL, &result, &error));
    ck_assert_int_eq(sheave_result_verdict(result), SHEAVE_VERDICT_SOUND);
    ck_assert_ptr_null(sheave_result_document(result, SHEAVE_DOCUMENT_REPORT));
    assert_rows_are(result, "out.csv");
}
END_TEST

START_TEST(a_simulation_gives_the_commands_rows) {
    succeed("sheave simulate " AXLE " --duration 1 --seed 7 -o out.csv");
    sheave_simulate_options options = {sizeof options, .duration = &(int64_t){1000000000}, .seed = 7};
    sheave_result *result;
    assert_done(sheave_simulate(&(sheave_task){sizeof axle, .model_text = file_text(AXLE)}, &options, &result, &error));
    assert_rows_are(result, "out.csv");
}
END_TEST

// The log: section renames one of the arrays.
START_TEST(arrays_serve_as_a_file_does) {
    Sheet log = read_sheet(AXLE_LOG);
    int64_t *counts = calloc(log.rows, sizeof *counts);
    for (int i = 0; i < log.rows; i++)
        counts[i] = (int64_t)sheet_column(&log, "enc_left")[i];
    static const char *const names[] = {"t", "tau_left", "tau_right", "enc_right"};
    sheave_array arrays[5] = {[4] = {sizeof *arrays, "ticks", SHEAVE_ARRAY_INT64, .items = counts}};
    for (int i = 0; i < COUNT(names); i++)
        arrays[i] =
            (sheave_array){sizeof *arrays, names[i], SHEAVE_ARRAY_DOUBLE, .items = sheet_column(&log, names[i])};
    sheave_task task = axle;
    task.logs = &(sheave_source){sizeof axle_log, .arrays = arrays, .array_count = 5, .rows = log.rows};
    task.settings = (const char *[]){"log.columns.enc_left=ticks", NULL};
    sheave_result *result;
    assert_done(sheave_run(&task, NULL, &result, &error));
    free(counts);
    succeed("sheave run " AXLE " " AXLE_LOG " -o out.csv");
    assert_rows_are(result, "out.csv");
}
END_TEST

START_TEST(a_check_and_a_fit_give_the_commands_summary) {
    static const char model[] = "datasets/differential-drive/model.yaml";
    succeed("head -n 300 datasets/differential-drive/log.csv > log.csv");
    succeed("sheave %s %s log.csv --summary summary.json", _i ? "fit" : "check", model);
    sheave_task task = {sizeof task, model, .logs = &(sheave_source){sizeof axle_log, .path = "log.csv"},
                        .log_count = 1};
    sheave_result *result;
    assert_done(_i ? sheave_fit(&task, NULL, &result, &error) : sheave_check(&task, NULL, &result, &error));
    ck_assert(strcmp(sheave_result_document(result, SHEAVE_DOCUMENT_SUMMARY), file_text("summary.json")) == 0);
    sheave_finding finding = {.size = sizeof finding};
    int count = sheave_result_finding_count(result);
    for (int i = 0; i < count; i++) {
        assert_done(sheave_result_finding(result, i, &finding, &error));
        assert_contains(file_text("summary.json"), finding.kind);
        for (const char *const *subject = finding.subjects; *subject; subject++)
            assert_contains(file_text("summary.json"), *subject);
    }
    ck_assert_int_eq(sheave_result_finding(result, count, &finding, &error), SHEAVE_BAD_ARGUMENT);
    sheave_result_free(result);
}
END_TEST

START_TEST(a_failed_estimate_leaves_its_rows_and_its_page) {
    put_file("log.csv", "t,length\n0,1\n0.01,1\n0.02,-1\n0.03,1\n");
    sheave_task task = {sizeof task,
                        .model_text =
                            "sheave: 1\nbodies: {a: {joint: point, mass: 1}}\noutputs: {root: sqrt(log.length)}\n",
                        .logs = &(sheave_source){sizeof axle_log, .path = "log.csv"}, .log_count = 1, .report = true};
    sheave_result *result;
    ck_assert_int_eq(sheave_run(&task, NULL, &result, &error), SHEAVE_ESTIMATE_FAILED);
    sheave_rows rows = {.size = sizeof rows};
    sheave_finding finding = {.size = sizeof finding};
    ck_assert(!sheave_result_rows(result, &rows, NULL) && !sheave_result_finding(result, 0, &finding, NULL));
    ck_assert_int_eq(rows.count, 2);
    ck_assert_str_eq(finding.text, error.message);
    ck_assert_int_eq(sheave_result_verdict(result), SHEAVE_VERDICT_UNRELIABLE);
    assert_contains(sheave_result_document(result, SHEAVE_DOCUMENT_REPORT), "Do not rely on this estimate.");
    sheave_result_free(result);
}
END_TEST

static sheave_status call(int which, sheave_task task, sheave_result **result) {
    switch (which) {
    case 0:
        return sheave_run(&task, NULL, result, &error);
    case 1:
        return sheave_simulate(&task, NULL, result, &error);
    case 2:
        return sheave_check(&task, NULL, result, &error);
    case 3:
        return sheave_fit(&task, &(sheave_fit_options){sizeof(sheave_fit_options), .noise = true}, result, &error);
    default:
        return sheave_compare(&task, NULL, result, &error);
    }
}

static bool cancel(void *calls, const char *stage, double done) {
    ck_assert(*stage && !(done < 0 || done > 1));
    ++*(int *)calls;
    return false;
}

START_TEST(any_work_can_be_cancelled) {
    int calls = 0;
    sheave_task task = axle;
    task.progress = cancel;
    task.context = &calls;
    sheave_result *result;
    ck_assert_int_eq(call(_i, task, &result), SHEAVE_CANCELLED);
    ck_assert(!result && calls == 1);
}
END_TEST

START_TEST(a_wrong_task_is_refused) {
    const sheave_source nothing = {.size = sizeof nothing},
                        unnamed[] = {axle_log, {sizeof nothing, AXLE_LOG, .joins = true}};
    const sheave_source itemless = {sizeof nothing, .arrays = &(sheave_array){sizeof(sheave_array), .name = "t"},
                                    .array_count = 1, .rows = 2};
    const sheave_task tasks[] = {{.model = AXLE},
                                 {.size = sizeof axle},
                                 {sizeof axle, AXLE, .log_count = 1},
                                 {sizeof axle, AXLE, .logs = &axle_log, .log_count = -1},
                                 {sizeof axle, AXLE, .logs = &nothing, .log_count = 1},
                                 {sizeof axle, AXLE, .logs = unnamed, .log_count = 2},
                                 {sizeof axle, AXLE, .logs = &itemless, .log_count = 1}};
    sheave_result *result;
    for (int i = 0; i < COUNT(tasks); i++)
        ck_assert_msg(call(_i, tasks[i], &result) == SHEAVE_BAD_ARGUMENT && !result, "task %d: %s", i, error.message);
    ck_assert_int_eq(call(_i, axle, NULL), SHEAVE_BAD_ARGUMENT);
    ck_assert_int_eq(sheave_run(NULL, NULL, &result, NULL), SHEAVE_BAD_ARGUMENT);
}
END_TEST

START_TEST(any_allocation_of_a_run_may_fail) {
    static const double times[] = {0, 0.01, 0.02};
    sheave_array array = {sizeof array, "t", .items = times};
    sheave_task task = {sizeof task, .model_text = "sheave: 1\nbodies: {a: {joint: slide, axis: [1, 0, 0], mass: 1}}\n",
                        .logs = &(sheave_source){sizeof axle_log, .arrays = &array, .array_count = 1, .rows = 3},
                        .log_count = 1};
    long index = 0;
    for (bool failed = true; failed; index++) {
        sheave_result *result;
        allocations_fail_at(index, false);
        sheave_status status = sheave_run(&task, NULL, &result, &error);
        failed = allocations_recover();
        ck_assert_msg(status == SHEAVE_OK || (failed && status == SHEAVE_NO_MEMORY && !result), "%ld: %s", index,
                      error.message);
        sheave_result_free(result);
    }
    ck_assert_int_gt(index, 100);
}
END_TEST

// Programs that are already built hold these numbers, so within libsheave-workbench.so.1 none may change.
START_TEST(fields_and_constants_stay_where_version_1_1_put_them) {
    ck_assert(SHEAVE_ARRAY_DOUBLE == 0 && SHEAVE_ARRAY_INT64 == 1 && SHEAVE_ARRAY_DATETIME == 2 &&
              SHEAVE_ARRAY_DURATION == 3 && SHEAVE_ARRAY_UINT64 == 4 && SHEAVE_ARRAY_FLOAT == 5 &&
              SHEAVE_ARRAY_TEXT == 6);
    ck_assert(SHEAVE_VERDICT_SOUND == 0 && SHEAVE_VERDICT_CARE == 1 && SHEAVE_VERDICT_UNRELIABLE == 2);
    ck_assert(SHEAVE_DOCUMENT_SUMMARY == 0 && SHEAVE_DOCUMENT_REPORT == 1 && SHEAVE_DOCUMENT_MODEL == 2);
#ifdef __LP64__
    ck_assert_int_eq(offsetof(sheave_array, absent), 32);
    ck_assert_int_eq(offsetof(sheave_source, rows), 48);
    ck_assert_int_eq(offsetof(sheave_task, context), 96);
    ck_assert_int_eq(offsetof(sheave_run_options, to), 32);
    ck_assert_int_eq(offsetof(sheave_simulate_options, log_only), 32);
    ck_assert_int_eq(offsetof(sheave_check_options, sweeps), 16);
    ck_assert_int_eq(offsetof(sheave_fit_options, noise), 8);
    ck_assert_int_eq(offsetof(sheave_compare_options, mismatch), 120);
    ck_assert_int_eq(offsetof(sheave_finding, time), 56);
    ck_assert_int_eq(offsetof(sheave_rows, covariances), 96);
#endif
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_run_gives_the_commands_rows, 0, 2);
    tcase_add_test(tests, a_simulation_gives_the_commands_rows);
    tcase_add_test(tests, arrays_serve_as_a_file_does);
    tcase_add_loop_test(tests, a_check_and_a_fit_give_the_commands_summary, 0, 2);
    tcase_add_test(tests, a_failed_estimate_leaves_its_rows_and_its_page);
    tcase_add_loop_test(tests, any_work_can_be_cancelled, 0, 5);
    tcase_add_loop_test(tests, a_wrong_task_is_refused, 0, 5);
    tcase_add_test(tests, any_allocation_of_a_run_may_fail);
    tcase_add_test(tests, fields_and_constants_stay_where_version_1_1_put_them);
}
