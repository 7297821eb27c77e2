// The live stream: answers as rows arrive, events, and stopping and resuming.
#include "support/command.h"

#include <jansson.h>
#include <signal.h>
#include <stdio.h>

#define RUN "sheave run " AXLE " "
#define STREAM RUN "- -o - --quiet "

// Starts the command on a pipe that stays open, and writes the first 51 rows there.
#define START(flags) "mkfifo in; : > out.csv; " RUN "- " flags " < in > out.csv & exec 3> in; head -n 52 log.csv >&3; "
#define UNTIL_ANSWERED UNTIL("[ $(wc -l < out.csv) -eq 52 ]")

START_TEST(rows_are_answered_before_the_stream_ends_and_a_signal_saves_the_state) {
    simulate_axle(1);
    succeed(START("-o - --state s") UNTIL_ANSWERED "kill -TERM $!; wait $!");
    succeed("sed 2,52d log.csv | " STREAM "--state s | sed 1d >> out.csv");
    succeed(RUN "log.csv -o whole.csv && cmp out.csv whole.csv");
}

START_TEST(the_state_is_saved_along_the_way) {
    simulate_axle(1);
    succeed("head -n 52 log.csv | " STREAM "--state expected");
    succeed(START("-o - --state s --save-every 0") UNTIL("cmp -s s expected") "kill -KILL $!");
    Outcome outcome = shell(STREAM "--state s < log.csv");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "time goes back from 0.5 s");
}

START_TEST(an_interrupt_keeps_the_rows_of_a_file_as_partial) {
    simulate_axle(1);
    put_file("result.csv", "older\n");
    Outcome outcome = shell(START("-o result.csv --state s") UNTIL("[ -e s ]") "kill -TERM $!; wait $!");
    assert_status(outcome, 128 + SIGTERM);
    assert_contains(outcome.err, "result.partial.csv");
    ck_assert_str_eq(file_text("result.csv"), "older\n");
    ck_assert_int_eq(read_sheet("result.partial.csv").rows, 51);
}

static const struct {
    const char *edit, *flags; // the edit is an awk rule over log.csv
} clocks[] = {
    {"NR > 1 { $1 = sprintf(\"1700000%05d0000001\", NR) }", "--set log.time.unit=ns --every 7"},
    {"NR > 1 { $1 = NR * 10 % 300 }", "--set log.time.unit=ms --set log.time.modulus=300"},
    {"{ sub(/^[^,]*,/, \"\") }", "--set log.time.rate=100"},
    {"NR > 40 && NR < 80 { $5 = \"\" }", "--format jsonl"},
};

START_TEST(a_resumed_stream_equals_an_unbroken_one) {
    const char *flags = clocks[_i].flags;
    simulate_axle(1);
    succeed("awk -F, -v OFS=, '%s 1' log.csv > in.csv", clocks[_i].edit);
    succeed(STREAM "%s < in.csv | grep '^{*[\"0-9]' > whole", flags);
    succeed("head -n 65 in.csv | " STREAM "%s --state s > broken", flags);
    succeed("sed 2,65d in.csv | " STREAM "%s --state s >> broken", flags);
    succeed("grep '^{*[\"0-9]' broken | cmp - whole");
}

START_TEST(a_damaged_or_foreign_state_is_refused_and_kept) {
    simulate_axle(1);
    succeed(STREAM "--state s < log.csv");
    const char *const damages[] = {
        "head -c 40 s > bad",
        "head -c 200 s > bad",
        "cp log.csv bad",
        "cp s bad; printf x | dd of=bad bs=1 seek=25 conv=notrunc",
        "cp s bad; printf x | dd of=bad bs=1 seek=8 conv=notrunc",
        "cp s bad; printf xyz | dd of=bad bs=1 seek=300 conv=notrunc",
        "rm bad; m=datasets/crowfoot/model.yaml; sheave simulate $m --duration 0.1 | sheave run $m - --state bad"};
    for (int i = 0; i < COUNT(damages); i++) {
        succeed("%s && cp bad before", damages[i]);
        Outcome outcome = shell(STREAM "--state bad < log.csv");
        assert_status(outcome, 1);
        ck_assert_msg(strncmp(outcome.err, "bad: ", 5) == 0, "%s", outcome.err);
        succeed("cmp bad before");
    }
}

START_TEST(a_stream_answers_every_row_of_a_stamp) {
    simulate_axle(1);
    succeed("sed '5{p;s/,.*/,,,,/}' log.csv | " STREAM "> out.csv");
    ck_assert_int_eq(read_sheet("out.csv").rows, 102);
}

// The events of a file of JSON Lines, as "silent enc_right;gap;". Every line must be an object with a time.
static void list_events(const char *path, char *list, size_t size) {
    FILE *stream = fmemopen(list, size, "w");
    for (const char *line = file_text(path); *line; line = strchr(line, '\n') + 1) {
        json_t *object = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        ck_assert(json_is_number(json_object_get(object, "t")));
        const char *event = json_string_value(json_object_get(object, "event"));
        const char *name = json_string_value(json_object_get(object, "name"));
        if (event)
            ck_assert_int_gt(fprintf(stream, "%s%s%s;", event, name ? " " : "", name ? name : ""), 0);
        json_decref(object);
    }
    ck_assert_int_eq(fclose(stream), 0);
}

START_TEST(events_come_among_the_rows_or_beside_them) {
    char events[4000] = "";
    simulate_axle(3);
    succeed("awk -F, -v OFS=, 'NR > 40 && NR < 60 { $5 = \"\" } NR == 150 { $4 += 40 } NR > 250 { $1 += 100 } 1' "
            "log.csv > in.csv");
    succeed(STREAM "--format jsonl --gate 0.999999 --set filter.max_gap=10 < in.csv > out.jsonl");
    list_events("out.jsonl", events, sizeof events);
    assert_contains(events, "silent enc_right;heard enc_right;rejection enc_left;");
    assert_contains(events, "restart;");
    const char *beside = succeed(STREAM "--set filter.max_gap=10 < in.csv > out.csv").err;
    assert_contains(beside, "enc_right fell silent");
    ck_assert_int_eq(read_sheet("out.csv").rows, 301);
}

START_TEST(hdf5_in_a_pipe_is_refused) {
    Outcome outcome = shell("sheave simulate " AXLE " --duration 1 -o log.h5 && cat log.h5 | " STREAM);
    assert_status(outcome, 1);
    assert_contains(outcome.err, "give an HDF5 file by its name");
}

START_TEST(a_closed_pipe_ends_the_command_quietly) {
    simulate_axle(10);
    ck_assert(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    ck_assert_str_eq(succeed(RUN "log.csv -o - | head -n 1").err, "");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, rows_are_answered_before_the_stream_ends_and_a_signal_saves_the_state);
    tcase_add_test(tests, the_state_is_saved_along_the_way);
    tcase_add_test(tests, an_interrupt_keeps_the_rows_of_a_file_as_partial);
    tcase_add_loop_test(tests, a_resumed_stream_equals_an_unbroken_one, 0, COUNT(clocks));
    tcase_add_test(tests, a_damaged_or_foreign_state_is_refused_and_kept);
    tcase_add_test(tests, a_stream_answers_every_row_of_a_stamp);
    tcase_add_test(tests, events_come_among_the_rows_or_beside_them);
    tcase_add_test(tests, hdf5_in_a_pipe_is_refused);
    tcase_add_test(tests, a_closed_pipe_ends_the_command_quietly);
}
