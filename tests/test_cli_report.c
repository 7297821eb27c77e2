// What can be told of reports without a browser. tests/browser/ has the rest.
#include "analysis/review/spans.h"
#include "core/random.h"
#include "report/trace.h"
#include "support/command.h"

enum {
    ROWS = 100000,
    SPIKES = 20
};

static bool holds_row(const Trace *trace, int64_t row) {
    for (int i = 0; i < trace->count; i++)
        if (trace->samples[i].row == row)
            return true;
    return false;
}

static int spike_row(int spike) {
    return 777 + 4931 * spike;
}

START_TEST(thinning_keeps_real_rows_with_the_ends_and_every_spike) {
    static double values[ROWS][2];
    Random random = {1};
    for (int row = 0; row < ROWS; row++)
        for (int channel = 0; channel < 2; channel++)
            values[row][channel] = random_normal(&random);
    for (int spike = 0; spike < SPIKES; spike++)
        values[spike_row(spike)][spike % 2] = spike % 3 ? 9 : -9;

    Trace trace = {.channels = 2, .limit = 2000};
    bool added = true;
    for (int row = 0; row < ROWS; row++)
        added &= trace_add(&trace, 10 * (int64_t)row, values[row]) && trace.capacity <= trace.limit;
    ck_assert(added);
    trace_thin(&trace, 300);
    ck_assert(trace.count > 100 && trace.count <= 300);
    ck_assert(holds_row(&trace, 0) && holds_row(&trace, ROWS - 1));
    for (int spike = 0; spike < SPIKES; spike++)
        ck_assert(holds_row(&trace, spike_row(spike)));
    for (const Sample *sample = trace.samples; sample < trace.samples + trace.count; sample++)
        ck_assert(sample->time == 10 * sample->row && sample->channels[1] == values[sample->row][1]);
    trace_free(&trace);
}

START_TEST(too_many_spans_are_joined_where_they_are_nearest) {
    static Spans spans;
    for (int64_t burst = 0; burst < 30; burst++)
        for (int64_t time = 0; time < 1000; time += 10)
            spans_add(&spans, 5000 * burst + time, 5000 * burst + time + 1);
    ck_assert_int_eq(spans.count, 30);
    for (int64_t burst = 0; burst < 30; burst++)
        ck_assert(spans.items[burst].from == 5000 * burst && spans.items[burst].to == 5000 * burst + 991);
}

START_TEST(a_report_that_cannot_be_made_is_refused_before_the_work) {
    simulate_axle(1);
    const char *const cases[][3] = {{"SHEAVE_DYGRAPHS=absent.js", "page.html", "absent.js: cannot read dygraphs"},
                                    {"SHEAVE_DYGRAPHS=log.csv", "page.html", "this is some other file"},
                                    {"SHEAVE_DYGRAPHS=", "nowhere/page.html", "nowhere/page.html: "},
                                    {"SHEAVE_DYGRAPHS=", "log.csv", "would replace the input"}};
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        const char *const *own = cases[i / 2];
        Outcome outcome = shell("export %s; sheave %s " AXLE " log.csv -o out.csv --report %s", own[0],
                                i % 2 ? "run" : "compare", own[1]);
        assert_status(outcome, 1);
        assert_contains(outcome.err, own[2]);
        ck_assert(!file_exists("out.csv") && !file_exists("page.html"));
    }
}

START_TEST(drawing_changes_no_result) {
    const char *run = "sheave run datasets/lifting-bridle/model.yaml datasets/lifting-bridle/log.csv --to 1 --set "
                      "alarms.side.within=0";
    const char *flags = _i ? "--smooth" : "";
    succeed("%s %s -o plain.csv && %s %s -o drawn.csv --report page.html && cmp plain.csv drawn.csv", run, flags, run,
            flags);
    assert_contains(file_text("page.html"), "\"film\":{\"count\":");
}

START_TEST(a_check_of_a_log_that_cannot_be_read_leaves_no_page) {
    assert_status(shell("sheave check " AXLE " absent.csv --report page.html"), 1);
    ck_assert(!file_exists("page.html"));
    assert_contains(shell("sheave check " AXLE " --report -").err, "give --report a file");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, thinning_keeps_real_rows_with_the_ends_and_every_spike);
    tcase_add_test(tests, too_many_spans_are_joined_where_they_are_nearest);
    tcase_add_test(tests, a_report_that_cannot_be_made_is_refused_before_the_work);
    tcase_add_loop_test(tests, drawing_changes_no_result, 0, 2);
    tcase_add_test(tests, a_check_of_a_log_that_cannot_be_read_leaves_no_page);
}
