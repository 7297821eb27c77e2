// --summary and --require, and what a truth scores.
#include "support/command.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DRIVE "datasets/differential-drive/model.yaml datasets/differential-drive/log.csv"
#define AXLE_LOG "datasets/axle/log.csv"
#define CONICAL "datasets/../tests/support/conical.yaml"
#define FIXTURES "datasets/../tests/fixtures/"
#define DROP FIXTURES "summary-1-more.yaml"

static json_t *loaded[8];
static int loaded_count;

// It lasts until the test ends.
static json_t *load(const char *path) {
    json_error_t problem;
    json_t *root = loaded[loaded_count++] = json_load_file(path, 0, &problem);
    ck_assert_msg(root, "%s:%d: %s", path, problem.line, problem.text);
    return root;
}

// Follows a path such as "runs/0/log".
static json_t *at(json_t *json, const char *path) {
    char copy[100], *rest = copy;
    snprintf(copy, sizeof copy, "%s", path);
    for (char *key; (key = strsep(&rest, "/"));)
        json = json_is_array(json) ? json_array_get(json, strtoul(key, NULL, 10)) : json_object_get(json, key);
    ck_assert_msg(json, "there is no %s", path);
    return json;
}

static const char *text_at(json_t *json, const char *path) {
    return json_string_value(at(json, path));
}

// The entry of a list with that name, or NULL.
static json_t *named(json_t *list, const char *name) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(text_at(json_array_get(list, i), "name"), name) == 0)
            return json_array_get(list, i);
    return NULL;
}

// ---- The layout ----

// In the order of the fixture.
static const char *const lines[] = {
    "run " DRIVE " --truth datasets/differential-drive/log.csv --to 2",
    "check " DRIVE " --duration 2",
    "fit " DRIVE,
    "compare " AXLE " --seeds 2 --duration 0.5 --formulation uk --filter ekf",
};

// Lists are compared by their first entries, and a null may stand for anything.
static void assert_keeps_layout(json_t *older, json_t *newer, const char *key) {
    ck_assert_msg(newer, "%s is gone", key);
    if (json_is_null(older) || json_is_null(newer))
        return;
    ck_assert_msg(json_typeof(older) == json_typeof(newer) || (json_is_boolean(older) && json_is_boolean(newer)),
                  "%s has changed its type", key);
    if (json_array_size(older) > 0 && json_array_size(newer) > 0)
        assert_keeps_layout(json_array_get(older, 0), json_array_get(newer, 0), key);
    json_t *value;
    json_object_foreach(older, key, value) {
        assert_keeps_layout(value, json_object_get(newer, key), key);
    }
}

// A comparison's records and their units have a page of their own.
static void assert_documented(json_t *json, const char *page) {
    for (size_t i = 0; i < json_array_size(json); i++)
        assert_documented(json_array_get(json, i), page);
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value) {
        char quoted[80];
        snprintf(quoted, sizeof quoted, "`%s`", key);
        ck_assert_msg(strstr(page, quoted), "docs/summary.md lacks %s", quoted);
        if (strcmp(key, "records") != 0 && strcmp(key, "units") != 0)
            assert_documented(value, page);
    }
}

START_TEST(a_summary_keeps_its_layout_and_says_what_the_terminal_does) {
    const char *said = succeed("sheave %s --summary summary.json 2>&1", lines[_i]).out;
    json_t *summary = load("summary.json"), *findings = at(summary, "findings");
    assert_keeps_layout(json_array_get(load(FIXTURES "summary-1.json"), _i), summary, "the summary");
    assert_documented(summary, file_text("datasets/../docs/summary.md"));
    ck_assert_int_eq(json_integer_value(at(summary, "sheave_summary")), 1);

    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *text = text_at(json_array_get(findings, i), "text");
        assert_contains(said, text);
        said = strstr(said, text) + strlen(text);
    }
    char verdict[40];
    snprintf(verdict, sizeof verdict, "\nVerdict: %s. ", text_at(summary, "verdict"));
    assert_contains(said, verdict);
    ck_assert_str_eq(strchr(strstr(said, verdict) + 1, '\n'), "\n");
}
END_TEST

// In the order of summary-1-more.json. They bring out the keys that only some models and options have.
static const char *const more_lines[] = {
    "simulate " DROP " --duration 1 -o log.csv && sheave run " DROP " log.csv",
    "simulate " CONICAL " --duration 12 --step 20ms -o log.csv && sheave run " CONICAL " log.csv --columns bob.z",
    "check datasets/double-pendulum/model.yaml --duration 0.2 --sweep bodies.upper.mass=0.09,0.1",
    ("fit " DRIVE),
};

START_TEST(a_summary_keeps_the_keys_of_every_feature) {
    succeed("sheave %s --summary summary.json", more_lines[_i]);
    json_t *summary = load("summary.json");
    assert_keeps_layout(json_array_get(load(FIXTURES "summary-1-more.json"), _i), summary, "the summary");
    assert_documented(summary, file_text("datasets/../docs/summary.md"));
}
END_TEST

START_TEST(the_figures_are_those_of_the_result) {
    succeed("sheave run " AXLE " " AXLE_LOG " --truth " AXLE_LOG " -o out.csv --summary summary.json");
    Sheet result = read_sheet("out.csv"), truth = read_sheet(AXLE_LOG);
    json_t *run = at(load("summary.json"), "runs/0");
    const double *ours = sheet_column(&result, "chassis.x"), *theirs = sheet_column(&truth, "chassis.x");
    double squares = 0;
    for (int i = 0; i < result.rows; i++)
        squares += pow(ours[i] - theirs[i], 2);
    ck_assert_int_eq(json_integer_value(at(run, "rows")), truth.rows);
    ck_assert_double_eq(json_real_value(at(named(at(run, "last"), "chassis.x"), "value")), ours[result.rows - 1]);
    ck_assert_double_eq_tol(json_real_value(at(named(at(run, "errors"), "chassis.x"), "rms")),
                            sqrt(squares / result.rows), 1e-12);
}
END_TEST

// ---- Verdicts ----

// A row that cannot be read calls for care.
static void spoil_a_row(void) {
    succeed("sed '100s/,/,oops/' " AXLE_LOG " > spoilt.csv");
}

START_TEST(a_verdict_fails_a_script_only_when_asked) {
    spoil_a_row();
    const char *line = "sheave run " AXLE " spoilt.csv --skip-bad-rows -q -o out.csv --summary summary.json";
    succeed("%s && %s --require care && rm out.csv summary.json", line, line);
    Outcome strict = shell("%s --require sound", line);
    assert_status(strict, 4);
    assert_contains(strict.err, "Verdict: care.");
    ck_assert(file_exists("out.csv"));
    json_t *summary = load("summary.json");
    ck_assert_str_eq(text_at(summary, "findings/0/kind"), "bad_rows");
    assert_contains(text_at(summary, "warnings/0"), "spoilt.csv:100");
    succeed("sheave run " AXLE " " AXLE_LOG " --require sound");
}
END_TEST

START_TEST(a_failure_replaces_an_older_summary) {
    spoil_a_row();
    succeed("sheave run " AXLE " " AXLE_LOG " --summary summary.json");
    Outcome failed = shell("sheave %s " AXLE " spoilt.csv --summary summary.json --require sound",
                           (const char *[]){"run", "check"}[_i]);
    assert_status(failed, 1);
    json_t *summary = load("summary.json");
    ck_assert_str_eq(text_at(summary, "verdict"), "unreliable");
    ck_assert_str_eq(text_at(summary, "findings/0/kind"), "failed");
    assert_contains(failed.err, text_at(summary, "findings/0/text"));
}
END_TEST

START_TEST(a_batch_has_each_log_in_order_and_the_worst_verdict) {
    spoil_a_row();
    Outcome batch =
        shell("sheave run " AXLE " " AXLE_LOG " spoilt.csv --skip-bad-rows --summary summary.json --require sound %s",
              _i ? "--report page.html" : "-j 2");
    assert_status(batch, 4);
    json_t *summary = load("summary.json");
    ck_assert_str_eq(text_at(summary, "verdict"), "care");
    ck_assert_str_eq(text_at(summary, "runs/0/verdict"), "sound");
    ck_assert_str_eq(text_at(summary, "runs/1/findings/0/kind"), "bad_rows");
    assert_contains(text_at(summary, "findings/0/text"), "spoilt.csv: ");
    ck_assert_uint_eq(json_array_size(at(summary, "warnings")), 1);
}
END_TEST

START_TEST(a_summary_replaces_no_input_or_other_output) {
    succeed("cp " AXLE_LOG " log.csv");
    ck_assert_int_ne(shell("sheave run " AXLE " log.csv --summary log.csv").status, 0);
    ck_assert_int_ne(shell("sheave check " AXLE " log.csv --summary ./log.csv").status, 0);
    succeed("cmp log.csv " AXLE_LOG);
    assert_contains(shell("sheave run " AXLE " log.csv -o a.csv --summary a.csv").err, "two outputs");
}
END_TEST

// ---- Truths ----

START_TEST(a_truth_scores_what_is_not_among_the_columns) {
    const char *smooth = _i ? "--smooth" : "";
    succeed("sheave run " AXLE " " AXLE_LOG " --truth " AXLE_LOG " --summary all.json %s", smooth);
    succeed("sheave run " AXLE " " AXLE_LOG " --truth " AXLE_LOG
            " --columns left.angle -o out.csv --summary few.json %s",
            smooth);
    ck_assert_str_eq(succeed("head -n 1 out.csv").out, "t,left.angle,left.angle_sd\n");
    json_t *all = named(at(load("all.json"), "runs/0/errors"), "chassis.vx"),
           *few = named(at(load("few.json"), "runs/0/errors"), "chassis.vx");
    ck_assert(all && few);
    ck_assert_double_eq_tol(json_real_value(at(few, "rms")), json_real_value(at(all, "rms")), 1e-12);
}
END_TEST

START_TEST(whole_turns_are_forgiven_only_in_an_angle_that_wraps) {
    static const struct {
        const char *quantity, *change;
        double error;
    } cases[] = {{"chassis.yaw", "$2 + 6.283185307", 0},
                 {"left.angle", "$2 + 6.283185307", 2 * M_PI},
                 {"left.angle", "atan2(sin($2), cos($2))", 0}};
    succeed("sheave simulate " AXLE " --duration 10 -o log.csv && sheave run " AXLE " log.csv --columns %s -o own.csv",
            cases[_i].quantity);
    succeed("awk -F, -v OFS=, 'NR == 1 {print $1, $2} NR > 1 {print $1, %s}' own.csv > truth.csv", cases[_i].change);
    succeed("sheave run " AXLE " log.csv --truth truth.csv --summary summary.json");
    ck_assert_double_eq_tol(json_real_value(at(load("summary.json"), "runs/0/errors/0/rms")), cases[_i].error, 1e-3);
}
END_TEST

static void assert_figure(json_t *json, const char *path, double expected, double tolerance) {
    double found = json_number_value(at(json, path));
    ck_assert_msg(fabs(found - expected) <= tolerance, "%s is %.9g, not %.9g", path, found, expected);
}

// A conical pendulum of height h turns at sqrt(g / h), and pulls with m g length / h. The bob is a quarter of the mass.
START_TEST(orbits_and_peaks_count_every_row_whatever_is_written) {
    succeed("sheave simulate " CONICAL " --duration 12 --step 20ms -o log.csv && sheave run " CONICAL " log.csv %s "
            "--columns bob.z --every 50 -o out.csv --summary summary.json",
            _i ? "--smooth --from 1" : "--from 1");
    json_t *run = at(load("summary.json"), "runs/0"), *orbit = named(at(run, "oscillations"), "system");
    double height = sqrt(4 - 0.36);
    ck_assert(json_array_size(at(run, "oscillations")) == 1 && json_is_true(at(orbit, "circles")));
    assert_figure(orbit, "frequency", sqrt(9.81 / height) / (2 * M_PI), 1e-4);
    assert_figure(orbit, "amplitude", 0.15, 2e-4);
    assert_figure(orbit, "minor_amplitude", 0.15, 2e-4);
    assert_figure(orbit, "centre/0", 3, 1e-3);
    assert_figure(orbit, "centre/2", -(height + 3) / 4, 1e-3);
    assert_figure(orbit, "direction/2", 1, 1e-6);
    assert_figure(named(at(run, "lines"), "cord"), "peak/value", 9.81 * 2 / height, 0.02);
    assert_figure(named(at(run, "lines"), "cord"), "slack_count", 0, 0);
    ck_assert(read_sheet("out.csv").columns == 3 && json_array_size(at(run, "last")) == 1);
}
END_TEST

// A fall of h takes sqrt(2 h / g), and ends with the impulse m sqrt(2 g h).
START_TEST(a_fall_on_to_a_rigid_line_is_a_slack_span_and_a_snatch) {
    put_file("drop.yaml",
             "sheave: 1\nbodies: {load: {joint: slide, axis: z, mass: 60, start: {position: {value: -2.6, sd: 2 mm}, "
             "rate: {value: 0, sd: 0}}}}\nunknown: {white: 0}\n"
             "elements: {rope: {type: line, from: [0, 0, 0], to: load, length: 3, start: slack}}\n");
    succeed("(echo t; seq 0 0.01 1) > log.csv && sheave run drop.yaml log.csv --summary summary.json");
    json_t *line = at(load("summary.json"), "runs/0/lines/0");
    double fall = sqrt(2 * 0.4 / 9.81), impulse = 60 * sqrt(2 * 9.81 * 0.4);
    assert_figure(line, "slack_for", fall, 0.01);
    assert_figure(line, "spans/0/to", fall, 0.01);
    assert_figure(line, "snatches", 1, 0);
    assert_figure(line, "impulse/value", impulse, 0.02);
    assert_figure(line, "impulse/sd", impulse * 0.002 / (2 * 0.4), 0.02);
    assert_figure(line, "peak/value", 60 * 9.81, 1e-3);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_summary_keeps_its_layout_and_says_what_the_terminal_does, 0, COUNT(lines));
    tcase_add_loop_test(tests, a_summary_keeps_the_keys_of_every_feature, 0, COUNT(more_lines));
    tcase_add_test(tests, the_figures_are_those_of_the_result);
    tcase_add_loop_test(tests, orbits_and_peaks_count_every_row_whatever_is_written, 0, 2);
    tcase_add_test(tests, a_fall_on_to_a_rigid_line_is_a_slack_span_and_a_snatch);
    tcase_add_test(tests, a_verdict_fails_a_script_only_when_asked);
    tcase_add_loop_test(tests, a_failure_replaces_an_older_summary, 0, 2);
    tcase_add_loop_test(tests, a_batch_has_each_log_in_order_and_the_worst_verdict, 0, 2);
    tcase_add_test(tests, a_summary_replaces_no_input_or_other_output);
    tcase_add_loop_test(tests, a_truth_scores_what_is_not_among_the_columns, 0, 2);
    tcase_add_loop_test(tests, whole_turns_are_forgiven_only_in_an_angle_that_wraps, 0, 3);
}
