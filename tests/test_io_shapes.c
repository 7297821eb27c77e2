// The shapes that logs come in, each with the keys that it needs, and the refusals that name those keys.
#include "core/random.h"
#include "support/allocations.h"
#include "support/command.h"
#include "support/logs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct Case {
    const char *text, *section, *expected;
} Case;

static Trial read_case(const Case *given, const char *columns) {
    put_file("log.csv", "%s", given->text);
    return read_log(given->section, columns, "log.csv");
}

#define BY_NUMBER "time: {column: 1}, columns: {tau: 2, enc: 3}}"
#define LONG "long: {name: key, value: value}"
#define TAGGED "columns: {tau: {from: 3, where: {1: drive, 4: 105}}, enc: {from: 3, where: {1: wheel}}}}"
static const char USUAL[] = "0 0.5 7; 10000000 -1.25 8";
static const Case SAME[] = {
    {.text = ",t,tau,enc\n0,0,0.5,7\n#1,0.005,999,0\n2,0.01,-1.25,8\n"},
    {"id,t,tau,enc\n#1,0,0.5,7\n#2,0.01,-1.25,8\n", "{comments: false}", NULL},
    {"t,tau,enc,note\n0,0.5,7,\"big\n0.01,-1.25,8,5\"\n", "{quotes: false}", NULL},
    {.text = "t,tau,enc,note\n0,0.5,7,\"2 wheels,\n1 frame\"\n0.01,-1.25,8,\n"},
    {.text = "t,\"tau\r\n(Nm)\",enc,\"Operator\r\nnote\"\r\n0,0.5,7,a\r\n0.01,-1.25,8,b\r\n"},
    {.text = "\ufefft,tau,enc\n0,0.5,7\n\ufefft,tau,enc\n0.01,-1.25,8\n"},
    {"\ufeff0,0.5,7\n\ufeff0.01,-1.25,8\n", "{" BY_NUMBER, NULL},
    {"%time,tau,enc\n0,0.5,7\n10,-1.25,8\n", "{time: {column: '%time', unit: ms}}", NULL},
    {"t,1,2,3\n0,9,0.5,7\n0.01,9,-1.25,8\n", "{columns: {tau: '2', enc: {from: \"3\"}}}", NULL},
    {"t,a,b\n0,0.5,7\n0.01,-1.25,8\n", "{columns: {tau: '2', enc: '3'}}", NULL},
    {"0,1,2\n0,0.5,7\n0.01,-1.25,8\n", "{header: true, " BY_NUMBER, NULL},
    {",0,1,2\n0,0,0.5,7\n1,0.01,-1.25,8\n", "{header: true, time: {column: '0'}, columns: {tau: '1', enc: '2'}}", NULL},
    {.text = "t,tau,enc\n1900-01-01 10:00:00,0.5,7\n1900-01-01 10:00:00.01,-1.25,8\n"},
    {.text = "t,tau,enc\n1970-01-02T00:00:00Z,0.5,7\n1970-01-02T00:00:00.01Z,-1.25,8\n"},
    {"d;h;tau;enc\n2026-03-01;23:59:59,995;0,5;7\n2026-03-02;00:00:00,005;-1,25;8\n", "{time: {column: [d, h]}}", NULL},
    {"[12:00:01] t,tau,enc\n[12:00:02] 0,0.5,7\n[12:00:02] 0.01,-1.25,8\n", "{prefix: ']'}", NULL},
    {"boot ok\nt: 0 tau: 0.5 enc: 7\nbattery: low\nenc:8\ttau:-1.25\tt:0.01\n", "{labels: colon}", NULL},
    {"t=0; Left torque=0,5; enc=7\nt=0,01; Left torque=-1,25; enc=8\n",
     "{labels: '=', decimal: comma, columns: {tau: Left torque}}", NULL},
    {"t:2026-03-01 10:00:00 tau:0.5 enc:7\nt:2026-03-01 10:00:00.01 tau:-1.25 enc:8\n", "{labels: colon}", NULL},
    {.text = "{\"t\": 0, \"tau\": 0.5, \"enc\": 7}\n\n{\"event\": \"x\"}\n{\"enc\":8,\"tau\":\"-1.25\",\"t\":1e-2}"},
    {.text = "{\"rig\": 1, \"enc\": \"AS5048\"}\nt,tau,enc\n0,0.5,7\n0.01,-1.25,8\n"},
    {"{\"h\":{\"s\":0,\"n\":0},\"m\":{\"L\\u00e4nge\":[9,0.5],\"a\\\"\":[{},[]]},\"enc\":7}\n"
     "{\"h\":{\"s\":0,\"n\":10000000},\"m\":{\"Länge\":[NaN,-1.25]},\"enc\":8}\n",
     "{time: {column: [h.s, h.n], unit: [s, ns]}, columns: {tau: 'm.Länge[1]'}}", NULL},
    {"rig/a {\"t\":0,\"tau\":0.5,\"enc\":7}\nrig/a {\"t\":0.01,\"tau\":-1.25,\"enc\":8}\n", "{prefix: ' '}", NULL},
    {"t,key,value\n0,enc,7\n0,mode,idle\n0,tau,0.5\n0.005,volts,12\n0.01,tau,-1.25\n0.01,enc,8\n", "{" LONG "}", NULL},
    {"{\"t\":0,\"key\":\"enc\",\"value\":7}\n{\"t\":0.01,\"key\":\"enc\",\"value\":8}\n"
     "{\"t\":0,\"key\":12,\"value\":0.5}\n{\"t\":0.01,\"key\":12.0,\"value\":-1.25}\n",
     "{" LONG ", time: {backward: sort}, columns: {tau: 12}}", NULL},
    {"truth 0 1\ndrive 0 0.5 105\ndrive 0 9 107\ndrive 0.01 -1.25 105 \nwheel 0 7 0 0 0\nwheel 0.01 8\n",
     "{time: {column: 2, backward: sort}, " TAGGED, NULL},
    {"t,tau,enc\n0.01,-1.25,8\n0,0.5,7\n", "{time: {backward: sort}}", NULL},
    {"t,a,b (mm),hi,lo\n0,1,500,0,7\n0.01,0.25,1500,1,-8\n",
     "{columns: {tau: {formula: a - c, with: {c: {from: b, unit: mm}}}, enc: {formula: 16 * hi + lo}}}", NULL},
    {"t,tau,enc,sheave_format\n0,0.5,7,1\n0.01,-1.25,8,1\n",
     "{encoding: utf-16, labels: colon, " LONG ", columns: {tau: {formula: 2 * a, delay: 1}}}", NULL},
    {"{\"t\":0,\"tau\":0.5,\"enc\":7,\"sheave_format\":1}\n{\"t\":0.01,\"tau\":-1.25,\"enc\":8,\"sheave_format\":1}\n",
     "{time: {column: [a, b]}, columns: {tau: {unit: mNm}}}", NULL},
};

START_TEST(each_shape_gives_the_same_rows_every_time) {
    put_file("log.csv", "%s", SAME[_i].text);
    Trial trial;
    trial_prepare(&trial, SAME[_i].section, "tau #enc", "log.csv");
    for (int pass = 0; pass < 2; pass++) {
        trial_read(&trial);
        assert_rows(&trial, USUAL);
        ck_assert_str_eq(trial.warnings, "");
        ck_assert_int_eq(log_rows(trial.log)->rewind(log_rows(trial.log), NULL), SHEAVE_OK);
    }
    trial_end(&trial);
}

START_TEST(any_allocation_may_fail) {
    put_file("log.csv", "%s", SAME[COUNT(SAME) - 3 - _i].text);
    for (long index = 0;; index++) {
        Trial trial;
        trial_prepare(&trial, SAME[COUNT(SAME) - 3 - _i].section, "tau #enc", "log.csv");
        allocations_fail_at(index, true);
        trial_read(&trial);
        bool failed = allocations_recover();
        trial_end(&trial);
        if (trial.status != SHEAVE_NO_MEMORY)
            assert_rows(&trial, USUAL);
        if (!failed)
            break;
    }
}

static const Case REFUSED[] = {
    {"t,tau,enc,note\n0,1,0,\"big\" wheel\n1,1,0,ok\n2,1,0,now 5\"\n", NULL,
     "log.csv:2: a quote is never closed in its row"},
    {"0,1,2\n0,0.5,7\n", "{" BY_NUMBER, "set log.header to true or false"},
    {"t:0,tau:1,enc:2\n", NULL, "set log.labels to colon"},
    {"t=0 tau=1 enc=2\n", NULL, "set log.labels to equals"},
    {"t:0,tau:0,5,enc:2\n", "{labels: colon}", "no row has 'tau'"},
    {"t:0,tau:1,enc:2\nt:1,tau:0,5,enc:2\n", "{labels: colon}", "log.csv:2: the line has a number with no label"},
    {"t:0,tau:5 mNm,enc:2\n", "{labels: colon}", "'5 mNm' in column 'tau' is not a number"},
    {"10:00:00.000 -> t,tau,enc\n10:00:00.000 -> 0,1,2\n", NULL, "log.prefix"},
    {"rig {\"t\":0,\"tau\":1,\"enc\":2}\n", NULL, "log.prefix"},
    {"[{\"t\":0,\"tau\":1,\"enc\":2}]\n", NULL, "a JSON array"},
    {"t,key,value\n0,tau,1\n0,enc,2\n", NULL, "log.long"},
    {"t,key,value\n0,tau,1\n0,encc,2\n", "{" LONG "}",
     "no row has 'enc'; say where 'enc' is in log.columns.enc (did you mean 'encc'?)"},
    {"t,key,value\n0,tau,1\n1,tau,1\n0,enc,2\n", "{" LONG "}", "set log.time.backward to sort"},
    {"drive 0 1 105\nwheel 0\n", "{time: {column: 2}, " TAGGED,
     "log.csv:2:3: '' in column 'enc' is missing from the row"},
    {"t,tau,enc\n0,1,2\nEOF\n", NULL, "log.metadata"},
    {"t,tau,enc\n0,1,2\n1,oops,2\n", "{metadata: skip}", "'oops'"},
    {"t,tau,enc\n0,1,2\n,1,2\n", "{metadata: skip}", "is not a time"},
    {"t,tau,enc\n134168328000000000,1,2\n", "{time: {unit: 100 ns}}", "log.time.epoch"},
    {"{\"t\":0,\"a\":{\"tau\":1},\"enc\":2}\n", NULL,
     "no row has 'tau'; say where 'tau' is in log.columns.tau (use one of: t, a.tau, enc)"},
    {"{\"t\":0,\"tau (mNm)\":1,\"enc\":2}\n", NULL, "no row has 'tau'"},
    {"{\"ms\":0,\"tau\":1,\"enc\":2}\n", NULL,
     "log.csv:1: the row has no 't'; say where the time is in log.time.column"},
    {"{\"t\":0,\"tau\":1,\"enc\":2}\n{\"t\":1,\"tau\":1\n{\"t\":2}\n", NULL,
     "log.csv:2: the line is not one whole JSON object"},
    {"{\"t\":0,\"tau\":1,\"enc\":2,\"tau\":3}\n", NULL, "two cells could be 'tau'"},
    {"t,a,enc\n0,0,1\n", "{columns: {tau: {formula: 1 / a}}}", "log.csv:2: 'tau' comes out as no finite number"},
    {"t,tau,a\n0,0,1\n", "{columns: {enc: {formula: a / 2}}}", "no whole count"},
    {"t,a,enc\n0,0,1\n", "{columns: {tau: {formula: a + b}}}",
     "no column 'b'; add it, or say where it is in log.columns.tau.with.b"},
    {"t,a (mm),enc\n0,0,1\n", "{columns: {tau: {formula: 2 * a}}}", "state log.columns.tau.with.a.unit"},
    {"", "{columns: {tau: {formula: 2}}}", "names no column"},
    {"", "{columns: {tau: {formula: a, from: b}}}", "has no `from`"},
    {"", "{time: {column: [a, b], unit: s}}", "one unit for each"},
    {"", "{time: {epoch: window}}", "did you mean 'windows'?"},
    {"t\n", "{encoding: klingon}", "'klingon' is no known encoding"},
    {"t,tau,enc\n0,1,2\n1,1,\xe9\n", "{encoding: ascii}", "log.csv:3: this is not ascii"},
};

START_TEST(a_refusal_names_the_key) {
    Trial trial = read_case(&REFUSED[_i], "tau #enc");
    assert_refused(&trial, REFUSED[_i].expected);
}

#define NS "time: {unit: ns"
static const struct {
    Case given;
    const char *columns, *warning;
} MEANINGS[] = {
    {{"t,a,b\n0,-nan(ind),1.#QNAN\n1,-1.#IND00,<NA>\n", "{" NS "}}", "0 - -; 1 - -"}, "a #b", ""},
    {{"t,a\n0,\n1,5\n2,\n3,6\n", "{" NS "}, logged: changes}", "0 -; 1 5; 2 5; 3 6"}, "#a", ""},
    {{"t,a\n0,5\n31,6\n", "{" NS ", period: 10 ns}, logged: changes}", "0 5; 10 5; 20 5; 31 6"}, "#a", ""},
    {{"t,a,b\n0,5,1\n1,5,1\n2,6,1\n", "{" NS "}, columns: {a: {logged: held}}}", "0 5 1; 1 - 1; 2 6 1"}, "a b", ""},
    {{"t,a\n0,0.4\n1,0.4\n2,\n3,-2.5\n4,3\n", "{" NS "}}", "0 0; 1 1; 2 -; 3 -3; 4 3"}, "+a", ""},
    {{"t,a\n0,0.003993056\n", "{columns: {a: {scale: 11520}}}", "0 46"}, "+a", ""},
    {{"t,a,b\n0,1,\n1,1,2\n", "{" NS "}, columns: {c: {formula: a * b}}}", "0 -; 1 2"}, "c", ""},
    {{"t,a,b\n0,0,0\n1,1,0\n2,1,1\n3,0,1\n", "{" NS "}, columns: {c: {formula: 2 * b + abs(a - b)}}}",
      "0 0; 1 1; 2 2; 3 3"},
     "#c",
     ""},
    {{"t,a\n0,0\n1,1\n2,0\n3,1\n4,0\n5,1\n6,0\n", "{" NS "}}", "0 0; 1 1; 2 0; 3 1; 4 0; 5 1; 6 0"},
     "#a",
     "like a quadrature channel"},
    {{"t,a\n0,0\n1,1\n2,0\n3,1\n4,0\n5,1\n6,0\n", "{" NS "}}", "0 0; 1 1; 2 0; 3 1; 4 0; 5 1; 6 0"}, "+a", ""},
    {{"t,a,b\n10,1,4\n20,2,\n30,3,6\n", "{" NS "}, columns: {b: {delay: 10 ns}}}", "0 - 4; 10 1 -; 20 2 6; 30 3 -"},
     "a b",
     ""},
    {{"t,a,b\n10,1,4\n20,2,5\n", "{" NS "}, columns: {b: {delay: -3 ns}}}", "10 1 -; 13 - 4; 20 2 -; 23 - 5"},
     "a b",
     ""},
    {{"note,t,a\nok,0,1\n#ok,1,9\n", NULL, "0 1"}, "a", "set log.comments to false"},
    {{"t,1,2\n0,5,6\n", "{columns: {a: 2}}", "0 5"}, "a", "for that one, write \"2\""},
    {{"t,a\n0,1\n10,2\n9000,3\n30,4\n40,5\n", "{" NS "}}", "0 1; 10 2; 30 4; 40 5"},
     "a",
     "log.csv:4: the stamp 0.000009 s leaps ahead"},
    {{"t,a\n0,1\n10,2\n9000,3\n30,4\n40,5\n", "{" NS ", backward: reorder, window: 15 ns}}", "0 1; 10 2; 30 4; 40 5"},
     "a",
     "leaps"},
    {{"t,a\n0,1\n10,2\n400,3\n30,4\n950,5\n", "{" NS ", backward: drop, modulus: 1000}}", "0 1; 10 2; 30 4"},
     "a",
     "leaps"},
    {{"t,a\n9000,1\n10,2\n20,3\n", "{" NS "}}", "10 2; 20 3"}, "a", "log.csv:2: "},
    {{"t,a\n0,1\n10,2\n9000,3\n9010,4\n", "{" NS "}}", "0 1; 10 2; 9000 3; 9010 4"}, "a", ""},
    {{"t,a\n2016-12-31T23:59:59.5Z,1\n2016-12-31T23:59:60.5Z,2\n2017-01-01T00:00:00Z,3\n", NULL,
      "0 1; 1000000000 2; 1500000000 3"},
     "a",
     "leap second"},
    {{"t,a\n2016-03-01T10:00:60Z,1\n2016-03-01T10:01:01Z,2\n", NULL, "0 1; 1000000000 2"}, "a", ""},
    {{"{\"t\":0,\"a\":true,\"b\":18446744073709551615}\n{\"t\":1,\"a\":null}\n{\"t\":2,\"a\":1", "{" NS "}}",
      "0 1 -1; 1 - -"},
     "a #b",
     "half written"},
    {{"{\"t\":0,\"a\":1}\n{\"t\":1,\"b\":2}\n", "{" NS "}}", "0 1 - -; 1 - 2 -"}, "a ?b ?c", ""},
};

START_TEST(what_was_logged_becomes_readings) {
    Trial trial = read_case(&MEANINGS[_i].given, MEANINGS[_i].columns);
    assert_rows(&trial, MEANINGS[_i].given.expected);
    if (*MEANINGS[_i].warning)
        assert_contains(trial.warnings, MEANINGS[_i].warning);
    else
        ck_assert_str_eq(trial.warnings, "");
}

// Each is 2026-03-01T12:00:00Z.
static const char *const EPOCHS[][2] = {{"{unit: 100 ns, epoch: windows}", "134168400000000000"},
                                        {"{unit: 100 ns, epoch: dotnet}", "639079632000000000"},
                                        {"{unit: 24 h, epoch: spreadsheet}", "46082.5"},
                                        {"{unit: 24 h, epoch: matlab}", "740042.5"},
                                        {"{epoch: labview}", "3855211200"},
                                        {"{epoch: ntp}", "3981355200"},
                                        {"{unit: h, epoch: 2026-03-01}", "12"},
                                        {"{epoch: '2026-03-01 12:59:00+01:00'}", "60"}};

START_TEST(a_time_may_count_from_any_epoch) {
    char section[100];
    snprintf(section, sizeof section, "{time: %s}", EPOCHS[_i][0]);
    put_file("log.csv", "t,a\n%s,1\n", EPOCHS[_i][1]);
    Trial trial = read_log(section, "a", "log.csv");
    assert_rows(&trial, "0 1");
    ck_assert_int_lt(llabs(trial.clock.origin - 1772366400000000000), 16);
}

// A source at 100 Hz by a clock that is off, read through a buffer that empties every 25 to 40 ms. It stalls once for
// half a second, and later loses a second of rows.
START_TEST(bursts_are_spread_to_the_times_of_their_samples) {
    double period = 0.01 * (1 + (_i - 1) * 0.002), emptied = 0;
    Random random = {7};
    FILE *file = fopen("log.csv", "w");
    fprintf(file, "t,k\n");
    for (int k = 0; k < 6000; k += k == 4000 ? 100 : 1) {
        while (emptied < k * period)
            emptied += k == 2500 ? 0.5 : 0.025 + 0.015 * random_uniform(&random);
        fprintf(file, "%.6f,%d\n", emptied, k);
    }
    fclose(file);
    Trial trial;
    trial_prepare(&trial, "{time: {steady: 100}}", "#k", "log.csv");
    ck_assert_int_eq(log_open(&trial.request, &trial.log, NULL), SHEAVE_OK);
    RowSource *source = log_rows(trial.log);
    Row row;
    double worst = 0, worst_step = 0, last = NAN;
    for (bool more; source->next(source, &row, &more, NULL) == SHEAVE_OK && more;) {
        double late = 1e-9 * (double)row.time - (double)row.cells[0].count * period;
        worst = fmax(worst, fabs(late));
        worst_step = row.cells[0].count == 4100 ? worst_step : fmax(worst_step, fabs(late - last));
        last = late;
    }
    ck_assert_int_eq(log_counts(trial.log).rows, 5901);
    ck_assert_double_lt(worst, period);
    ck_assert_double_lt(worst_step, 0.01 * period);
    assert_contains(trial.warnings, "log.csv:4003: 0.99");
    trial_end(&trial);
    trial = read_log("{time: {steady: 50}}", "#k", "log.csv");
    assert_refused(&trial, "rows come faster than 50 a second");
}

START_TEST(a_whole_table_can_be_sorted) {
    succeed("{ echo t,a; seq 20000 -1 1 | sed 's/.*/&,&/'; } | iconv -t utf-16 | gzip > log.gz");
    Trial trial;
    trial_prepare(&trial, "{encoding: utf-16, time: {unit: ns, backward: sort}}", "#a", "log.gz");
    for (int pass = 0; pass < 2; pass++) {
        trial_read(&trial);
        ck_assert(!strncmp(trial.rows, "1 1; 2 2; 3 3", 13) && trial.counts.rows == 20000 && trial.clock.time == 20000);
        ck_assert_int_eq(log_rows(trial.log)->rewind(log_rows(trial.log), NULL), SHEAVE_OK);
    }
    trial_end(&trial);
}

START_TEST(a_gzip_file_that_is_cut_short_gives_its_rows_and_an_error) {
    succeed("{ echo t,a; seq 9999 | sed 's/.*/&,&/'; } | gzip | head -c 9000 > log.gz");
    Trial trial = read_log(NULL, "#a", "log.gz");
    assert_refused(&trial, "the gzip file is cut short");
    ck_assert_int_gt(trial.counts.rows, 1000);
}

static const char *const FOREIGN[][2] = {
    {"printf 'PAR1\\0' > f", "f: this is a Parquet file, which is not read; give pandas.read_parquet"},
    {"printf 'PK\\3\\4\\0' > f", "a spreadsheet"},
    {"printf '#ROSBAG V2.0\\n\\0' > f", "sheave-bag rows 'it'\\''s.yaml' f | sheave run 'it'\\''s.yaml' -"},
    {"printf '\\211MCAP0\\r\\n\\0' > f", "sheave-bag"},
    {"mkdir f; touch f/metadata.yaml", "the folder of a ROS bag"},
    {"echo t,a | iconv -t utf-16 > f", "set log.encoding"}};

START_TEST(a_format_that_is_not_read_is_named) {
    succeed("%s", FOREIGN[_i][0]);
    Trial trial;
    trial_prepare(&trial, NULL, "a", "f");
    trial.request.model = "it's.yaml";
    trial_read(&trial);
    trial_end(&trial);
    assert_refused(&trial, FOREIGN[_i][1]);
}

// The pipe stays open, so looking for the second key, or for a row to judge the gap by, would hang.
START_TEST(json_lines_are_live) {
    int ends[2];
    ck_assert(!pipe(ends) && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    ck_assert_int_gt(dprintf(ends[1], "{\"t\":0,\"a\":1}\n"), 0);
    Trial trial;
    trial_prepare(&trial, NULL, "a b c", "-");
    ck_assert_int_eq(log_open(&trial.request, &trial.log, NULL), SHEAVE_OK);
    RowSource *source = log_rows(trial.log);
    Row row;
    bool more;
    for (int k = 1; k < 5; k++) {
        ck_assert(source->next(source, &row, &more, NULL) == SHEAVE_OK && more && row.cells[k > 1].value == k);
        ck_assert_int_gt(dprintf(ends[1], "{\"t\":%d,\"b\":%d}\n", k * k * k * k, k + 1), 0);
    }
    close(ends[1]);
    trial_read(&trial);
    ck_assert_str_eq(trial.warnings, "standard input: no row so far has had 'c'; check log.columns.c\n");
    trial_end(&trial);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, each_shape_gives_the_same_rows_every_time, 0, COUNT(SAME));
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 3);
    tcase_add_loop_test(tests, a_refusal_names_the_key, 0, COUNT(REFUSED));
    tcase_add_loop_test(tests, what_was_logged_becomes_readings, 0, COUNT(MEANINGS));
    tcase_add_loop_test(tests, a_time_may_count_from_any_epoch, 0, COUNT(EPOCHS));
    tcase_add_loop_test(tests, bursts_are_spread_to_the_times_of_their_samples, 0, 3);
    tcase_add_test(tests, a_whole_table_can_be_sorted);
    tcase_add_test(tests, a_gzip_file_that_is_cut_short_gives_its_rows_and_an_error);
    tcase_add_loop_test(tests, a_format_that_is_not_read_is_named, 0, COUNT(FOREIGN));
    tcase_add_test(tests, json_lines_are_live);
}
