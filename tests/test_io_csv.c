// CSV as people and loggers save it: the same rows, or a message that names the cause.
#include "io/reading/limits.h"
#include "support/allocations.h"
#include "support/command.h"
#include "support/logs.h"

#include <stdio.h>

typedef struct Case {
    const char *text, *section, *expected;
} Case;

static Trial read_case(const Case *given) {
    put_file("log.csv", "%s", given->text);
    return read_log(given->section, "tau #enc", "log.csv");
}

#define BY_NUMBER "{time: {column: 1}, columns: {tau: 2, enc: 3}}"
static const char USUAL[] = "0 0.5 7; 10000000 -1.25 8";
static const Case SAME[] = {
    {.text = "t,tau,enc\n0,0.5,7\n0.01,-1.25,8\n"},
    {.text = "\xef\xbb\xbft,tau,enc\r\n0,0.5,7\r\n0.01,-1.25,8\r\n"},
    {.text = "t,tau,enc\r0,0.5,7\r0.01,-1.25,8\r"},
    {.text = "t;tau;enc\n0;0,5;7\n0,01;-1,25;8\n"},
    {.text = "t\ttau\tenc\n0\t0,5\t7\n0,01\t\u22121,25\t8\n"},
    {.text = "t|tau|enc\n0|0.5|7\n0.01|-1.25|8\n"},
    {.text = "  t   tau \t enc \n  0   0.5  7\n0.01 -1.25\t8  \n"},
    {.text = "t, tau , enc\n0, 0.5 , 7\n0.01, -1.25 , 8\n"},
    {.text = "\"T\",\"TAU \",\"Enc\"\n\"0\",\"0,5\",\"7\"\n\"0,01\",\"-1,25\",\"8\"\n"},
    {.text = "Trial 7, 5\" wheel\n\"unclosed\nTime,10:00\n\nsep=,\nt,tau,enc\n0,0.5,7\n0.01,-1.25,8\n"},
    {.text = "# t tau enc\n0.0e0 5.0e-1 7.0e+0\n# \"paused\n1E-2 -1.25 +8.00\n"},
    {.text = "t,tau,enc\n\n,,\n0,0.5,7\n   \n,,\n#0.005,9,9\n0.01,-1.25,8\n\n,,\n"},
    {.text = "note,enc,tau,t\n\"ok, dry\nand \"\"calm\"\"\",7,0.5,0\nonly a note,,,\nno. 2,8,-1.25,0.01\n"},
    {.text = "t,tau,enc,note\n0,0.5,7,start\n0.01,-1.25,8\n"},
    {.text = "t,tau,enc\n0,0.5,7,\n0.01,-1.25,8,,\n"},
    {.text = "Time (s),tau [Nm],enc (counts)\n0,0.5,7\n0.01,-1.25,8\n"},
    {.text = "t,tau,enc\ns,N m,counts\n0,0.5,7\n0.01,-1.25,8\n"},
    {.text = "t,tau,enc\n0,0.5,7\nt,tau,enc\n0.01,-1.25,8\n"},
    {.text = "T,t,Tau,tau,enc\n9,0,9,0.5,7\n9,0.01,9,-1.25,8\n"},
    {.text = "t,tau,enc,caf\xe9\n0,0.5,7,\xe9\n0.01,-1.25,8,\xff\n"},
    {"0,0.5,7\n0.01,-1.25,8\n", BY_NUMBER, NULL},
    {"\xef\xbb\xbf"
     "0;0,5;7\r\n0,01;-1,25;8\r\n",
     BY_NUMBER, NULL},
    {"0 0,5 7\n0,01 -1,25 8\n", BY_NUMBER, NULL},
    {"Trial 7\n2026-03-01 10:00:00\nzeit,moment,takt\n0,0.5,7\n0.01,-1.25,8\n", BY_NUMBER, NULL},
    {"t,tau,enc\n0,0.5,7\n0.01,-1.25,8\n", BY_NUMBER, NULL},
    {"t,a,enc\n0,0.5,7\n0.01,-1.25,8\n", "{columns: {tau: 2, gyro: {from: 9, unit: deg/s}}}", NULL},
    {"stamp,/drives/1/torque (mNm),/joint/left\n0,500,7\n10,-1250,8\n",
     "{time: {column: stamp, unit: ms}, columns: {tau: {from: /drives/1/torque (mNm), unit: mNm}, enc: /joint/left}}",
     NULL},
    {"t,tau,enc\n0,700,7\n0.01,-175,8\n", "{columns: {tau: {scale: 2, offset: -900, unit: mN}}}", NULL},
    {"tau,enc\n0.5,7\n-1.25,8\n", "{time: {rate: 100}}", NULL},
};

START_TEST(ordinary_files_give_the_same_rows) {
    Trial trial = read_case(&SAME[_i]);
    assert_rows(&trial, USUAL);
    ck_assert_str_eq(trial.warnings, "");
}

static const Case VALUES[] = {
    {"t,tau,enc\n0,,NaN\n1,n/a,\n2,#N/A,null\n", NULL, "0 - -; 1000000000 - -; 2000000000 - -"},
    {"t,tau,enc\n0,-999.0,---\n1,1,65535\n", "{columns: {tau: {missing: -999}, enc: {missing: ['---', 65535]}}}",
     "0 - -; 1000000000 1 -"},
    {"t,tau,enc\n0,1,9007199254740993\n0,1,18446744073709551615\n", NULL, "0 1 9007199254740993; 0 1 -1"},
    {"t;tau;enc\n0;1.234,5;1.234\n1;2 000,25;1.234.567\n", NULL, "0 1234.5 1234; 1000000000 2000.25 1234567"},
    {"t,tau,enc\n0,\"1,234.5\",\"1,234\"\n", NULL, "0 1234.5 1234"},
    {"t;tau;enc\n0;1,500;1\n", NULL, "0 1.5 1"},
    {"t\ttau\tenc\n0\t1.500\t1\n", NULL, "0 1.5 1"},
    {"t\ttau\tenc\n0\t1,500\t1\n1\t0,250\t1\n", NULL, "0 1.5 1; 1000000000 0.25 1"},
    {"t\ttau\tenc\n0\t1,500\t1\n", "{decimal: point}", "0 1500 1"},
    {"t\ttau\tenc\n0\t1,500\t1\n", "{decimal: ','}", "0 1.5 1"},
    {"0,,7\n1,,8\n", BY_NUMBER, "0 - 7; 1000000000 - 8"},
    {"0,5 1,5 7\n", "{separator: space, time: {column: 1}, columns: {tau: 2, enc: 3}}", "500000000 1.5 7"},
    {"tau,enc\n,\n1,1\n\nx,1\n,\n2,2\n", "{time: {rate: 1}, bad_rows: skip}",
     "0 - -; 1000000000 1 1; 3000000000 - -; 4000000000 2 2"},
};

START_TEST(cells_mean_what_they_say) {
    Trial trial = read_case(&VALUES[_i]);
    assert_rows(&trial, VALUES[_i].expected);
}

static const Case REFUSED[] = {
    {"", NULL, "log.csv: the log is empty"},
    {"t,tau,enc\n", NULL, "log.csv: the log has no rows"},
    {"t,tau\n0,1\n", NULL, "log.csv:1: there is no column 'enc'"},
    {"title\nt,tau,encc\n0,1,2\n", NULL,
     "log.csv:2: there is no column 'enc'; say where it is in log.columns.enc (did you mean 'encc'?)"},
    {"tau,enc\n0,1\n", NULL, "log.time.column, or give log.time.rate"},
    {"0,1,2\n", NULL, "no header names the model's columns (tau, enc, t)"},
    {"t,tau,enc,tau\n0,1,2,3\n", NULL, "columns 2 and 4 could both be 'tau'"},
    {"t,tau,enc\n0,1,2\n1,1,12x\n", NULL, "log.csv:3:3: '12x' in column 'enc' is not a number"},
    {"t,tau,enc\r\n\r\n0,1,2.5\r\n", NULL, "log.csv:3:3: '2.5' in column 'enc' is not a whole count"},
    {"t,tau,enc\n0,inf,2\n", NULL, "'inf' in column 'tau'"},
    {"t,tau,enc\n0,1e999,2\n", NULL, "is too large"},
    {"t,tau,enc\n0,\x1b[2J,2\n", NULL, "'?[2J'"},
    {"tau,t,enc\n1,0,2\n#DIV/0!,1,2\n", NULL, "log.csv:3:1: '#DIV/0!'"},
    {"t,tau,enc\n,1,2\n", NULL, "log.csv:2:1: '' in column 't' is not a time"},
    {"t,tau,enc\n01/02/2026 10:00:00,1,2\n", NULL, "is not a time"},
    {"t,tau,enc\n1700000000000,1,2\n", NULL, "log.time.unit"},
    {"t,tau,enc\n0,1,2\n1,1\n2,1,2\n", NULL, "log.csv:3: the row has 2 cells, not 3"},
    {"t,tau,enc,volts\n0,1,2,12\n1,2,12\n", NULL, "log.csv:3: the row has 3 cells, not 4"},
    {"t,tau,enc\n0,0,5,7\n", NULL, "log.csv:2: the row has 4 cells, not 3"},
    {"t,tau,enc\n0,1,2\n1,\"1,2\n2,1,2\n", "{bad_rows: skip}", "log.csv:3: a quote is never closed"},
    {"t\ttau\tenc\n0\t1,500\t1\n", NULL, "set log.decimal"},
    {"t;tau;enc\n0;999;1\n1;1.000;1\n", "{bad_rows: skip}", "set log.decimal"},
    {"t;tau;enc\n0;0,5;1\n1;0.5;1\n", NULL, "does not have the file's decimal mark"},
    {"t (ms),tau,enc\n0,1,2\n", NULL,
     "the file has 't' in ms, but the model would read it in SI units; state log.time.unit"},
    {"t,tau,enc\ns,[mNm],\n0,1,2\n", NULL, "log.csv:2: the file has 'tau' in mNm"},
    {"t,tau [mNm],enc\n0,1,2\n", "{columns: {tau: {scale: -1}}}", "in SI units; state log.columns.tau.unit"},
    {"t,tau [\xb0],enc\n0,1,2\n", NULL,
     "log.csv:1: the file has 'tau' in ?, which is not UTF-8; save the file as UTF-8"},
    {"t,tau,enc\ns,\xb0/s,\n0,1,2\n", NULL, "log.csv:2: the file has 'tau' in ?/s, which is not UTF-8"},
    {"t,L\xe4nge,enc\n0,1,2\n", "{columns: {tau: Länge}}", "'L?nge' is not UTF-8; save the file as UTF-8"},
    {"\xe4,\xf6,\xfc\n0,1,2\n", "{time: {column: ä}, columns: {tau: ö, enc: ü}}", "; save the file as UTF-8"},
    {"Uhrzeit;tau;enc\n25.12.2026 14:59:00,000;1;2\n", "{time: {column: Uhrzeit}}",
     "in column 'Uhrzeit' is not a time in a form that is read; save it as a number, as 14:59:00.5, or year first"},
    {"t,enc,tau\n0,1,2\n", BY_NUMBER, "the header has 'tau' in column 3, but log.columns.tau says column 2"},
    {"0,1\n1,2\n", BY_NUMBER, "log.csv:1: there is no column 3 for 'enc'"},
    {"0,1x,2\n1,1,2\n", BY_NUMBER, "log.csv:1:2: '1x'"},
    {"x0,1,2\n1,1,2\n", BY_NUMBER, "log.csv:1:1: 'x0'"},
    {"t,tau,enc,sheave_format\n0,1,2,2\n", NULL, "a later version of Sheave"},
    {"{\"t\":0,\"tau\":1,\"enc\":2,\"sheave_format\":2}\n", NULL, "a later version of Sheave"},
    {"", "{colums: {}}", "model.yaml:1:7: "},
    {"", "{columns: {tau: {scal: 2}}}", "did you mean 'scale'?"},
    {"", "{columns: {tau: 0}}", "numbered from 1"},
    {"", "{columns: {tau: {unit: furlong}}}", "'furlong' is not a unit"},
    {"", "{columns: {tau: {scale: 0}}}", "a scale of 0"},
    {"", "{columns: {enc: {scale: 2}}}", "whole counts"},
    {"", "{columns: [tau]}", "log.columns must be a map"},
    {"", "{time: {unit: mm}}", "not a unit of time"},
    {"", "{time: {rate: 0}}", "log.time.rate is 0"},
    {"", "{time: {rate: 5, column: t}}", "both a column and a rate"},
};

START_TEST(faults_are_named) {
    Trial trial = read_case(&REFUSED[_i]);
    assert_refused(&trial, REFUSED[_i].expected);
}

static const Case UNITS[] = {
    {"tau [m]", "{unit: mm}", "log.csv:1: the file has 'tau' in m, but it is read as the model says"},
    {"tau [°/s]", "{unit: deg/min}", "correct log.columns.tau.unit or the file"},
    {"tau [mm]", "{scale: 1.02}", "in another unit"},
    {"tau [Grad]", "{}", "in Grad, which is no known unit, so it is read as SI; state log.columns.tau.unit"},
    {"tau [\xb0]", "{unit: deg}", "log.columns.tau.unit is unchecked; save the file as UTF-8"},
    {"tau [Grad]", "{unit: deg}", NULL},
    {"tau [°]", "{unit: deg, scale: -1.02}", NULL},
    {"tau [deg]", "{scale: -0.01745}", NULL},
    {"tau [mm]", "{unit: cm, scale: 0.1}", NULL},
    {"tau [Nm]", "{scale: 30}", NULL},
    {"tau [g]", "{unit: gram}", NULL},
    {"tau [m/s²]", "{}", NULL},
    {"tau [-]", "{}", NULL},
};

START_TEST(a_unit_in_doubt_is_warned_of) {
    char section[100];
    snprintf(section, sizeof section, "{columns: {tau: %s}}", UNITS[_i].section);
    put_file("log.csv", "time (hh:mm:ss),%s\n10:00:00,1\n", UNITS[_i].text);
    Trial trial = read_log(section, "tau", "log.csv");
    ck_assert_int_eq(trial.counts.rows, 1);
    if (UNITS[_i].expected)
        assert_contains(trial.warnings, UNITS[_i].expected);
    else
        ck_assert_str_eq(trial.warnings, "");
}

START_TEST(advice_names_the_keys_of_the_file_at_fault) {
    static const char *const cases[][2] = {{"clock,x\n0,1\n", "log.files.truth.time.column"},
                                           {"t (ms),x\n0,1\n", "state log.files.truth.time.unit"},
                                           {"t,x (mm)\n0,1\n", "state log.files.truth.columns.x.unit"}};
    put_file("truth.csv", "%s", cases[_i][0]);
    Trial trial = read_log(NULL, "?x", "truth=truth.csv");
    assert_refused(&trial, cases[_i][1]);
}

static const struct {
    const char *rows;
    int kept;
    const char *warning;
} ENDINGS[] = {
    {"0,1234\n1,\n2,1235\n3,123", 3, "log.csv:5: the last line seems half written"},
    {"0,1.5e-05\n1,NaN\n2,1.5", 2, "seems half written"},
    {"0,1234\n1,1235", 2, "log.csv:3: the last line has no line end"},
    {"0,0.5\n1,0.25\n2,0.5", 3, "has no line end"},
    {"0,1234\n1,NaN", 2, "has no line end"},
    {"0,1", 1, "has no line end"},
};

START_TEST(an_unended_last_line_is_dropped_if_its_number_is_short) {
    put_file("log.csv", "t,a\n%s", ENDINGS[_i].rows);
    Trial trial = read_log(NULL, "a", "log.csv");
    ck_assert_int_eq(trial.counts.rows, ENDINGS[_i].kept);
    assert_contains(trial.warnings, ENDINGS[_i].warning);
}

START_TEST(bad_rows_can_be_skipped_and_counted) {
    put_file("log.csv", "t,tau,enc\n0,1,1\nx\nx\nx\nx\nx\nx\n1,oops,2\n2,3,3\n");
    Trial trial = read_log("{bad_rows: skip}", "tau #enc", "log.csv");
    assert_rows(&trial, "0 1 1; 2000000000 3 3");
    ck_assert_int_eq(trial.counts.bad, 7);
    assert_contains(trial.warnings, "log.csv:3: the row has 1 cell, not 3; the row was skipped\n");
    ck_assert(!strstr(trial.warnings, "oops"));
}

START_TEST(optional_columns_may_be_absent) {
    put_file("truth.csv", "0,1.5,2.5\n");
    Trial trial;
    trial_prepare(&trial, "{time: {column: 1}, columns: {fix_x: 2, chassis.x: 2, chassis.z: 4}}",
                  "?chassis.x ?chassis.y ?chassis.z", "truth=truth.csv");
    trial_read(&trial);
    assert_rows(&trial, "0 1.5 - -");
    ck_assert(log_found(trial.log, 0) && !log_found(trial.log, 1) && !log_found(trial.log, 2));
    trial_end(&trial);
}

START_TEST(a_name_in_another_case_is_not_taken_from_its_owner) {
    put_file("log.csv", "t,f\n0,1\n");
    Trial trial = read_log(NULL, "f F", "log.csv");
    assert_refused(&trial, "no column 'F'");
}

START_TEST(other_encodings_and_oversized_lines_are_refused) {
    put_file("log.csv", "\xff\xfet%c,%ca%c\n%c", 0, 0, 0, 0);
    Trial trial = read_log(NULL, "a", "log.csv");
    assert_refused(&trial, "save it as CSV in UTF-8");
    put_file("log.csv", "t,a\n0,1%c2\n", 0);
    trial = read_log(NULL, "a", "log.csv");
    assert_refused(&trial, "'1?2'");
    put_file("log.csv", "t,a\n0,%*d\n", LONGEST_LINE, 1);
    trial = read_log(NULL, "a", "log.csv");
    assert_refused(&trial, "log.csv:2: the line is longer than");
    succeed("seq -s, 0 %d > log.csv", MOST_COLUMNS);
    trial = read_log(NULL, "a", "log.csv");
    assert_refused(&trial, "columns; leave some out");
}

// Whatever is left of the log, each row given out is right, unless a warning says that it may not be.
START_TEST(a_log_cut_at_any_byte_is_never_misread) {
    static const char text[] =
        "\xef\xbb\xbfTrial\r\nt,note,tau,enc\r\n0,a,0.5,123\r\n0.25,\"b, \"\"c\"\"\",-1.5e-1,456\r\n0.5,,2.75,789\r\n";
    static const char *const rows[] = {"0 0.5 123", "; 250000000 -0.15 456", "; 500000000 2.75 789"};
    for (int length = 0; length < (int)sizeof text; length++) {
        put_file("log.csv", "%.*s", length, text);
        Trial trial = read_log(NULL, "tau #enc", "log.csv");
        int whole = -2;
        for (int i = 0; i < length; i++)
            whole += text[i] == '\r';
        if (trial.status != SHEAVE_OK) {
            ck_assert_int_le(whole, 0);
            assert_refused(&trial, "log.csv");
            continue;
        }
        const char *rest = trial.rows;
        for (int i = 0; i < whole && i < COUNT(rows); rest += strlen(rows[i++]))
            ck_assert_msg(!strncmp(rest, rows[i], strlen(rows[i])), "%d bytes: %s", length, trial.rows);
        if (length > 0 && strchr("\r\n", text[length - 1]))
            ck_assert_msg(!*rest && !*trial.warnings, "%d bytes", length);
        else
            assert_contains(trial.warnings, *rest ? "no line end" : "half written");
    }
}

START_TEST(rows_cross_buffers_and_can_be_read_again) {
    succeed("{ echo t,a; seq 0 39999 | sed 's/.*/&,&/'; } | sed 's/$/\\r/' > log.csv");
    Trial trial;
    trial_prepare(&trial, NULL, "#a", "log.csv");
    ck_assert_int_eq(log_open(&trial.request, &trial.log, NULL), SHEAVE_OK);
    RowSource *source = log_rows(trial.log);
    for (int pass = 0; pass < 2; pass++) {
        ck_assert_double_lt(log_progress(trial.log), 0.001);
        long before = allocations_made(), right = 0;
        Row row;
        for (bool more; source->next(source, &row, &more, NULL) == SHEAVE_OK && more;)
            right += row.cells[0].count == right && row.time == right * 1000000000 && row.line == right + 2;
        long after = allocations_made();
        ck_assert_int_eq(after, before);
        ck_assert_int_eq(right, 40000);
        ck_assert_double_eq(log_progress(trial.log), 1);
        ck_assert_int_eq(source->rewind(source, NULL), SHEAVE_OK);
    }
    trial_end(&trial);
}

START_TEST(any_allocation_may_fail) {
    put_file("a.csv", "title\nt (s),tau\ns,Nm\n0,0.5\n0.01,-1.25\n");
    put_file("b.csv", "0;7\n10;8\n");
    for (long index = 0;; index++) {
        Trial trial;
        trial_prepare(&trial, "{files: {b: {time: {column: 1, unit: ms}, columns: {enc: {from: 2, missing: -1}}}}}",
                      "tau #enc", "a=a.csv b=b.csv");
        allocations_fail_at(index, true);
        trial_read(&trial);
        bool failed = allocations_recover();
        trial_end(&trial);
        if (trial.status != SHEAVE_NO_MEMORY)
            assert_rows(&trial, USUAL);
        if (!failed) {
            ck_assert(index > 20 && trial.status == SHEAVE_OK);
            break;
        }
    }
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, ordinary_files_give_the_same_rows, 0, COUNT(SAME));
    tcase_add_loop_test(tests, cells_mean_what_they_say, 0, COUNT(VALUES));
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT(REFUSED));
    tcase_add_loop_test(tests, a_unit_in_doubt_is_warned_of, 0, COUNT(UNITS));
    tcase_add_loop_test(tests, advice_names_the_keys_of_the_file_at_fault, 0, 3);
    tcase_add_loop_test(tests, an_unended_last_line_is_dropped_if_its_number_is_short, 0, COUNT(ENDINGS));
    tcase_add_test(tests, bad_rows_can_be_skipped_and_counted);
    tcase_add_test(tests, optional_columns_may_be_absent);
    tcase_add_test(tests, a_name_in_another_case_is_not_taken_from_its_owner);
    tcase_add_test(tests, other_encodings_and_oversized_lines_are_refused);
    tcase_add_test(tests, a_log_cut_at_any_byte_is_never_misread);
    tcase_add_test(tests, rows_cross_buffers_and_can_be_read_again);
    tcase_add_test(tests, any_allocation_may_fail);
}
