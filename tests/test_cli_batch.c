// sheave run on many logs, with the results in a folder.
#include "support/command.h"

#define RUN "sheave run " AXLE " "

static void make_logs(void) {
    simulate_axle(1);
    succeed("for n in 30 60 90; do head -n $n log.csv > day$n.csv; cp truth.csv day$n.truth; done");
}

START_TEST(results_equal_those_of_single_runs_whatever_the_jobs) {
    make_logs();
    const char *table = succeed(RUN "day*.csv -o out --jobs %d --truth %%.truth", _i).err;
    assert_contains(table, "NEES");
    assert_contains(table, "out/day60.csv");
    succeed("for log in day*.csv; do " RUN "$log -o - | cmp - out/$log || exit 1; done");
}

START_TEST(one_bad_log_does_not_stop_the_rest) {
    make_logs();
    Outcome outcome = shell("sed -i '40s/$/x/' day60.csv; " RUN "absent.csv day*.csv -o out/ --jobs 2");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "day60.csv:40");
    assert_contains(outcome.err, "2 of 4 logs failed");
    ck_assert_str_eq(succeed("ls out").out, "day30.csv\nday60.partial.csv\nday90.csv\n");
}

START_TEST(a_rerun_skips_only_what_is_finished_and_current) {
    make_logs();
    succeed("mkdir out; cd out; echo kept > day30.csv; echo stale > day60.csv; touch -t 200001010000 day60.csv");
    const char *table = succeed(RUN "day*.csv -o out --skip-finished").err;
    assert_contains(table, "finished earlier");
    ck_assert_str_eq(file_text("out/day30.csv"), "kept\n");
    ck_assert_int_eq(read_sheet("out/day60.csv").rows, 59);
    ck_assert_int_eq(read_sheet("out/day90.csv").rows, 89);
}

START_TEST(logs_of_one_name_get_results_of_their_own) {
    make_logs();
    succeed("mkdir -p logs/a logs/ab; cp day30.csv logs/a/run.csv; cp day60.csv logs/ab/run.csv");
    succeed(RUN "logs/*/run.csv -o out --format h5");
    ck_assert_str_eq(succeed("LC_ALL=C ls out").out, "a-run.h5\nab-run.h5\n");
    Outcome outcome = shell(RUN "day30.csv day30.csv -o out");
    assert_status(outcome, 2);
    assert_contains(outcome.err, "would both be written");
}

START_TEST(one_log_may_go_to_a_folder) {
    make_logs();
    succeed(RUN "day30.csv -o out/");
    ck_assert_int_eq(read_sheet("out/day30.csv").rows, 29);
}

START_TEST(one_report_covers_every_log) {
    make_logs();
    succeed(RUN "day*.csv --report all.html && grep -q day30.csv all.html && grep -q day90.csv all.html");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, results_equal_those_of_single_runs_whatever_the_jobs, 1, 4);
    tcase_add_test(tests, one_bad_log_does_not_stop_the_rest);
    tcase_add_test(tests, a_rerun_skips_only_what_is_finished_and_current);
    tcase_add_test(tests, logs_of_one_name_get_results_of_their_own);
    tcase_add_test(tests, one_log_may_go_to_a_folder);
    tcase_add_test(tests, one_report_covers_every_log);
}
