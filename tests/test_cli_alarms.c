// Alarms, stalls and late rows, as the command tells of them.
#include "support/command.h"
#include "support/rig.h"

#include <jansson.h>

#define UNTIL_TOLD(text) UNTIL("grep -q '" text "' out.jsonl")
#define START(flags)                                                                                                   \
    "mkfifo in; : > out.jsonl; sheave run m.yaml - -o - --format jsonl " flags " < in > out.jsonl & exec 3> in; "

// The level is an input, so it is known exactly: it passes 4 from 0.2 s to 0.6 s, and is highest at 0.3 s.
static void write_gauge(void) {
    put_file(
        "m.yaml",
        "sheave: 1\nbodies: {slider: {joint: slide, axis: x, mass: 1}}\n"
        "outputs: {level: {value: log.height, unit: m}}\n"
        "alarms: {high: {of: level, above: 4, for: 0.2, latch: true, severity: critical, message: '<b>Stop</b>'}}\n");
    put_file("log.csv", "t,height\n0,1\n0.1,2\n0.2,5\n0.3,9\n0.4,6\n0.5,5\n0.6,3\n0.7,1\n");
}

// The events of out.jsonl other than findings, as "time:event" or "time:state".
static const char *events_told(void) {
    const char *told = "";
    for (const char *line = file_text("out.jsonl"); *line; line = strchr(line, '\n') + 1) {
        json_t *object = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        ck_assert_ptr_nonnull(object);
        const char *event = json_string_value(json_object_get(object, "event"));
        const char *state = json_string_value(json_object_get(object, "state"));
        if (event && strcmp(event, "finding") != 0)
            told = text_of("%s%g:%s ", told, json_number_value(json_object_get(object, "t")), state ? state : event);
        json_decref(object);
    }
    return told;
}

START_TEST(events_summary_and_page_tell_the_same) {
    write_gauge();
    Outcome outcome = succeed("sheave run m.yaml log.csv -o out.jsonl --summary s.json --report page.html");
    ck_assert_str_eq(events_told(), "0:clear 0.4:raised 0.6:latched ");
    assert_contains(file_text("out.jsonl"), "\"severity\":\"critical\",\"value\":6,\"sd\":0,\"probability\":1");
    assert_contains(outcome.err, "9 m (sd 0 m) at 0.3 s");
    assert_contains(file_text("page.html"), "9 m (sd 0 m) at 0.3 s");

    json_t *summary = json_load_file("s.json", 0, NULL);
    const char *state;
    int raises;
    double raised_for, from, to, when, extreme;
    ck_assert_int_eq(json_unpack(summary, "{s:[{s:[{s:s,s:i,s:F,s:[{s:F,s:F,s:{s:F,s:F}}!]}!]}]}", "runs", "alarms",
                                 "state", &state, "raises", &raises, "raised_for", &raised_for, "spans", "from", &from,
                                 "to", &to, "extreme", "time", &when, "value", &extreme),
                     0);
    ck_assert_str_eq(text_of("%s %d %g %g %g %g %g", state, raises, raised_for, from, to, when, extreme),
                     "latched 1 0.2 0.4 0.6 0.3 9");
    json_decref(summary);
    assert_contains(succeed("cat log.csv | sheave run m.yaml - -o - -q").err,
                    "t = 0.4: critical: high is raised at 6 m (sd 0 m): <b>Stop</b>");
}

START_TEST(a_stall_is_told_by_the_wall_clock_and_no_alarm_stays_clear) {
    write_gauge();
    succeed(START("--stall 300ms") "head -n 3 log.csv >&3; " UNTIL_TOLD("unknown") "sed -n 4p log.csv >&3; " UNTIL_TOLD(
        "\"t\":0.2,\"slider") "exec 3>&-; wait $!");
    assert_contains(events_told(), "0:clear 0.1:stalled 0.1:unknown 0.2:resumed 0.2:clear ");
    assert_contains(file_text("out.jsonl"), "high cannot be judged: the stream has stalled");
}

START_TEST(a_latch_outlasts_a_restart_until_a_signal_acknowledges_it) {
    write_gauge();
    succeed("sheave run m.yaml log.csv --state s");
    succeed(START("--state s --stall 1h") "printf 't,height\\n0.8,1\\n' >&3; " UNTIL_TOLD(
        "latched") "kill -USR1 $!; " UNTIL_TOLD("is clear") "kill -TERM $!; wait $!");
    ck_assert_str_eq(events_told(), "0.8:latched 0.8:clear 0.8:unknown ");
}

// Each seventh row of the log is held back for three.
START_TEST(late_rows_give_the_sorted_logs_estimates) {
    simulate_axle(2);
    succeed("awk 'NR %% 7 == 0 {held = $0; next} {print} NR %% 7 == 3 && held {print held}' log.csv | head -n 199 > "
            "late.csv");
    Outcome outcome = succeed("cat late.csv | sheave run " AXLE " - -o - --history 3 > live.csv");
    assert_contains(outcome.err, "28 late rows applied");
    succeed("head -n 199 log.csv | sheave run " AXLE " - -o sorted.csv && sheave run " AXLE
            " late.csv --history 3 -o file.csv");
    ck_assert_int_eq(read_sheet("live.csv").rows, 198);
    ck_assert_str_eq(succeed("grep ^0.08, live.csv | tail -n 1; tail -n 1 live.csv").out,
                     succeed("grep ^0.08, sorted.csv; tail -n 1 sorted.csv").out);
    ck_assert_str_eq(succeed("tail -n 1 file.csv").out, succeed("tail -n 1 sorted.csv").out);

    outcome = succeed("cat late.csv | sheave run " AXLE " - -o - --history 1 --format jsonl > out.jsonl");
    assert_contains(outcome.err, "28 late rows left out");
    assert_contains(outcome.err, "lengthen filter.history");
    assert_contains(events_told(), "0.08:too_late");
}

// The right encoder jumps to and fro, and each of its readings comes two rows late.
START_TEST(a_sensor_that_is_always_late_is_diagnosed_too) {
    simulate_axle(3);
    succeed("awk -F, -v OFS=, 'NR == 1 {print; next} {print $1, $2, $3, $4, \"\"; late[NR] = $1 \",,,,\" ($5 + 20 * "
            "(NR %% 2))} "
            "NR > 3 {print late[NR - 2]}' log.csv > late.csv");
    Outcome outcome = shell("sheave run " AXLE " late.csv --history 5 --require care");
    assert_status(outcome, 4);
    ck_assert_ptr_null(strstr(outcome.err, "no readings"));
}

START_TEST(dropping_what_goes_back_still_applies_late_rows_and_survives_a_leap) {
    simulate_axle(2);
    succeed(
        "awk 'NR == 9 {held = $0; next} {print} NR == 11 {print held}' log.csv | sed '50s/^[^,]*,/900,/' > late.csv");
    Outcome outcome = succeed("cat late.csv | sheave run " AXLE " - -o - --history 3 --backward drop > live.csv");
    assert_contains(outcome.err, "1 late row applied");
    succeed("sed 50d log.csv | sheave run " AXLE " - -o sorted.csv");
    ck_assert_str_eq(succeed("tail -n 1 live.csv").out, succeed("tail -n 1 sorted.csv").out);
}

START_TEST(a_late_row_can_show_an_alarm_that_has_ended) {
    write_gauge();
    put_file("log.csv", "t,height\n0,1\n0.1,1\n0.2,1\n0.15,7\n0.3,1\n");
    succeed("sheave run m.yaml log.csv -o out.jsonl --history 5 --set alarms.high.for=0 --set alarms.high.latch=false");
    ck_assert_str_eq(events_told(), "0:clear 0.15:raised 0.2:clear ");
}

START_TEST(a_stamp_that_leaps_ahead_does_not_make_every_row_late_in_silence) {
    simulate_axle(2);
    Outcome outcome = shell("sed '5s/^0.03,/2.5,/' log.csv | sheave run " AXLE " - -o - --history 5");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "a stamp has leapt ahead");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, events_summary_and_page_tell_the_same);
    tcase_add_test(tests, a_stall_is_told_by_the_wall_clock_and_no_alarm_stays_clear);
    tcase_add_test(tests, a_latch_outlasts_a_restart_until_a_signal_acknowledges_it);
    tcase_add_test(tests, late_rows_give_the_sorted_logs_estimates);
    tcase_add_test(tests, a_sensor_that_is_always_late_is_diagnosed_too);
    tcase_add_test(tests, dropping_what_goes_back_still_applies_late_rows_and_survives_a_leap);
    tcase_add_test(tests, a_late_row_can_show_an_alarm_that_has_ended);
    tcase_add_test(tests, a_stamp_that_leaps_ahead_does_not_make_every_row_late_in_silence);
}
