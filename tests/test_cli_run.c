// sheave run on one log: its rows, its summary, and what is kept when it cannot finish.
#include "support/command.h"

#include <sheave/sheave.h>

#include <hdf5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RUN "sheave run " AXLE " "

static void feed_from_sheet(const sheave_model *model, sheave_observer *observer, const Sheet *log, int row) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_INPUTS); i++) {
        double value = sheet_column(log, sheave_model_name(model, SHEAVE_INPUTS, i))[row];
        ck_assert_int_eq(sheave_observer_feed_input(observer, i, value, NULL), SHEAVE_OK);
    }
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        double count = sheet_column(log, sheave_model_name(model, SHEAVE_SENSORS, i))[row];
        ck_assert_int_eq(sheave_observer_feed_count(observer, i, (int64_t)count, NULL), SHEAVE_OK);
    }
}

static void assert_row_is(const sheave_model *model, const Sheet *out, int row, const double *values,
                          const double *sds) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_COLUMNS); i++) {
        ck_assert_str_eq(out->names[1 + 2 * i], sheave_model_name(model, SHEAVE_COLUMNS, i));
        ck_assert_double_eq(sheet_column(out, out->names[1 + 2 * i])[row], values[i]);
        ck_assert_double_eq(sheet_column(out, out->names[2 + 2 * i])[row], sds[i]);
    }
}

START_TEST(the_command_and_the_library_give_identical_numbers) {
    bool smooth = _i;
    simulate_axle(2);
    succeed(RUN "log.csv -o out.csv %s", smooth ? "--smooth" : "");
    Sheet log = read_sheet("log.csv"), out = read_sheet("out.csv");
    ck_assert_int_eq(out.rows, 201);

    sheave_model *model;
    sheave_observer *observer;
    sheave_smoother *smoother;
    double values[100], sds[100];
    int64_t rows;
    ck_assert_int_eq(sheave_model_load(AXLE, NULL, &model, NULL), SHEAVE_OK);
    ck_assert_int_le(sheave_model_count(model, SHEAVE_COLUMNS), COUNT(values));
    ck_assert_int_eq(sheave_observer_create(model, NULL, &observer, NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_smoother_create(observer, NULL, &smoother, NULL), SHEAVE_OK);
    for (int row = 0; row < log.rows; row++) {
        int64_t time = INT64_C(10000000) * row;
        feed_from_sheet(model, observer, &log, row);
        ck_assert(!(smooth ? sheave_smoother_step(smoother, time, NULL) : sheave_observer_step(observer, time, NULL)));
        ck_assert_int_eq(sheave_observer_read(observer, values, sds, NULL), SHEAVE_OK);
        if (!smooth)
            assert_row_is(model, &out, row, values, sds);
    }
    ck_assert(!smooth || sheave_smoother_finish(smoother, &rows, NULL) == SHEAVE_OK);
    for (int row = 0; smooth && row < log.rows; row++) {
        ck_assert_int_eq(sheave_smoother_read(smoother, row, NULL, values, sds, NULL, NULL), SHEAVE_OK);
        assert_row_is(model, &out, row, values, sds);
    }
    sheave_smoother_free(smoother);
    sheave_observer_free(observer);
    sheave_model_free(model);
}

START_TEST(a_window_of_rows_is_part_of_the_whole) {
    const char *method = _i ? "--smooth" : "";
    simulate_axle(2);
    succeed(RUN "log.csv -o whole.csv %s", method);
    succeed(RUN "log.csv -o part.csv %s --from 500ms --to 1.5 --every 25 --columns chassis.vx", method);
    Sheet whole = read_sheet("whole.csv"), part = read_sheet("part.csv");
    ck_assert_int_eq(part.columns, 3);
    ck_assert_int_eq(part.rows, 5);
    for (int row = 0; row < part.rows; row++)
        for (int i = 0; i < part.columns; i++)
            ck_assert_double_eq_tol(sheet_column(&part, part.names[i])[row],
                                    sheet_column(&whole, part.names[i])[50 + 25 * row], 1e-12);
}

START_TEST(rows_with_one_stamp_give_one_result) {
    simulate_axle(1);
    succeed("awk -F, 'NR == 1; NR > 1 { print $1 \",\" $2 \",\" $3 \",\" $4 \",\"; print $1 \",,,,\" $5 }' log.csv > "
            "split.csv");
    succeed(RUN "log.csv -o whole.csv && " RUN "split.csv -o out.csv");
    Sheet whole = read_sheet("whole.csv"), out = read_sheet("out.csv");
    ck_assert_int_eq(out.rows, 101);
    ck_assert_double_eq_tol(sheet_column(&out, "chassis.x")[100], sheet_column(&whole, "chassis.x")[100], 1e-4);
}

START_TEST(named_files_merge_into_one_run) {
    simulate_axle(1);
    succeed("cut -d, -f1-3 log.csv > a.csv && cut -d, -f1,4,5 log.csv > b.csv && cp log.csv speed=3.csv");
    succeed(RUN "speed=3.csv -o whole.csv && " RUN
                "drives=a.csv wheels=b.csv -o merged.csv && cmp whole.csv merged.csv");
}

START_TEST(the_summary_gives_the_error_that_the_files_show) {
    simulate_axle(4);
    const char *summary = succeed(RUN "log.csv --truth truth.csv --from 1 -o out.csv").err;
    Sheet truth = read_sheet("truth.csv"), out = read_sheet("out.csv");
    double squares = 0, nees = 0;
    for (int row = 0; row < out.rows; row++) {
        double miss = sheet_column(&out, "chassis.vx")[row] - sheet_column(&truth, "chassis.vx")[100 + row];
        squares += miss * miss / out.rows;
        nees += pow(miss / sheet_column(&out, "chassis.vx_sd")[row], 2) / out.rows;
    }
    assert_contains(summary, "401 rows from 0 to 4 s");
    assert_contains(summary, "agrees with the model");
    assert_contains(summary, "\nchassis.vx ");
    char *rest;
    ck_assert_double_eq_tol(strtod(strstr(summary, "\nchassis.vx ") + strlen("\nchassis.vx "), &rest),
                            1e3 * sqrt(squares), 10 * sqrt(squares));
    ck_assert_int_eq(strncmp(rest, " mm/s", 5), 0);
    ck_assert_double_eq_tol(strtod(strstr(rest + 5, "m/s") + 3, NULL), nees, 0.006);
}

START_TEST(without_an_output_there_is_only_the_summary) {
    simulate_axle(1);
    Outcome outcome = succeed(RUN "log.csv");
    ck_assert_str_eq(outcome.out, "");
    assert_contains(outcome.err, "enc_right");
    ck_assert_ptr_null(strchr(outcome.err, '\r')); // no progress bar in a pipe
    ck_assert_str_eq(succeed(RUN "log.csv --quiet").err, "");
}

static const struct {
    const char *edit, *flags, *words; // the edit is an awk rule over log.csv
} oddities[] = {
    {"NR == 50 { $4 = \"x\" }", "--skip-bad-rows", "1 bad row skipped"},
    {"NR == 50 { $1 = 0.1 }", "--backward drop", "1 row dropped where time went back"},
    {"NR > 1 { $5 = \"\" }", "", "the sensor enc_right has no value in any row"},
    {"NR > 1 { $2 = \"\" }", "", "the input tau_left has no value in any row"},
    {"NR > 101 { $5 = \"\" }", "", "silent since 0.99 s"},
    {"NR > 101 && NR < 151 { next }", "", "odd.csv:102: a gap of 500 ms ends here; it was crossed"},
    {"NR > 101 { $1 += 100 }", "--set filter.max_gap=10", "1 restart after a long gap"},
    {"NR == 150 { $4 += 40 }", "--gate 0.999999", "1 rejection"},
    {"NR == 190 { zero = $4 } { $4 = NR < 190 ? $4 : $4 - zero }", "", "1 counter reset"},
    {"NR > 1 { $4 += 3 * (NR % 2) }", "", "disagrees with the model"},
    {"", "--from 5", "no row lies between --from and --to"},
    {"NR > 1 { $1 += 100 }", "--truth truth.csv", "check the truth's clock"},
};

START_TEST(whatever_is_odd_is_said) {
    simulate_axle(2);
    succeed("awk -F, -v OFS=, '%s 1' log.csv > odd.csv", oddities[_i].edit);
    const char *said = succeed(RUN "odd.csv %s", oddities[_i].flags).err;
    assert_contains(said, oddities[_i].words);
}

START_TEST(an_end_before_the_first_row_says_where_the_log_starts) {
    simulate_axle(1);
    succeed("awk -F, -v OFS=, 'NR > 1 { $1 += 500 } 1' log.csv > late.csv");
    Outcome outcome = shell(RUN "late.csv --to 60");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "late.csv: the log starts at t = 500 s, after --to 60");
}

START_TEST(the_run_starts_once_the_mechanism_is_placed) {
    succeed("sheave simulate datasets/crowfoot/model.yaml --duration 1 --log-only -o log.csv");
    put_file("blank.awk", "NR == 1 { while ($++i != \"a1x\"); } NR > 1 && NR <= last { $i = \"\" } 1");
    succeed("awk -F, -v OFS=, -v last=4 -f blank.awk log.csv > late.csv");
    const char *said = succeed("sheave run datasets/crowfoot/model.yaml late.csv -o out.csv").err;
    assert_contains(said, "late.csv:5: the estimate starts here");
    ck_assert_int_eq(read_sheet("out.csv").rows, 98);

    succeed("awk -F, -v OFS=, -v last=999 -f blank.awk log.csv > never.csv");
    Outcome outcome = shell("sheave run datasets/crowfoot/model.yaml never.csv");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "a1x");
}

START_TEST(a_bad_row_keeps_the_older_output_and_the_rows_before) {
    simulate_axle(1);
    put_file("out.csv", "older\n");
    Outcome outcome = shell("sed '52s/$/x/' log.csv > bad.csv && " RUN "bad.csv -o out.csv %s", _i ? "--smooth" : "");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "bad.csv:52");
    assert_contains(outcome.err, "out.partial.csv");
    ck_assert_str_eq(file_text("out.csv"), "older\n");
    ck_assert_int_eq(read_sheet("out.partial.csv").rows, 50);
}

START_TEST(a_failed_estimate_names_the_row_unless_it_may_restart) {
    simulate_axle(1);
    succeed("awk -F, -v OFS=, 'NR == 51 { $2 = 1e300 } 1' log.csv > wild.csv");
    Outcome outcome = shell(RUN "wild.csv -o out.csv");
    assert_status(outcome, 3);
    assert_contains(outcome.err, "wild.csv:5");
    assert_contains(outcome.err, "--restart");
    ck_assert_int_ge(read_sheet("out.partial.csv").rows, 49);
    ck_assert_ptr_null(strcasestr(file_text("out.partial.csv"), "nan"));
    const char *said = succeed(RUN "wild.csv --restart -o out.csv").err;
    assert_contains(said, "1 row left out");
    ck_assert_int_eq(read_sheet("out.csv").rows, 100);
    assert_contains(said, "after a failure");
}

START_TEST(no_output_replaces_an_input) {
    simulate_axle(1);
    succeed("cp " AXLE " model.yaml && ln -s truth.csv link.csv && cksum log.csv truth.csv model.yaml > before");
    const char *const outputs[] = {"-o ./log.csv", "-o link.csv", "-o .", "--report model.yaml", "--state log.csv"};
    for (int i = 0; i < COUNT(outputs); i++) {
        Outcome outcome = shell("sheave run model.yaml log.csv --truth truth.csv %s", outputs[i]);
        assert_status(outcome, 1);
        assert_contains(outcome.err, "would replace the input");
    }
    succeed("cksum log.csv truth.csv model.yaml | cmp - before");
}

START_TEST(a_full_disk_is_an_error) {
    simulate_axle(1);
    Outcome outcome = shell(RUN "log.csv -o - > /dev/full");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "No space");
}

static const struct {
    const char *rig, *body, *moved;
} rigs[] = {
    {"axle", "chassis", "bodies: {chassis: {start: {position: [7e6, 5e5]}}}"},
    {"cable-robot", "payload",
     "bodies: {payload: {start: {position: [7e6 + 0.005, 5e5 - 0.005, 0.805]}}}\n"
     "elements: {cable$i: {from: [7e6 + $x, 5e5 + $y, 1.9]}}"},
    {"crowfoot", "point",
     "bodies: {point: {start: {position: {value: [7e6, 5e5, -3.5]}}}}\n"
     "log: {columns: {a$(i)x: {offset: 7e6}, a$(i)y: {offset: 5e5}}}"},
};

// A double near 7,000,000 is good to a nanometre, which is far below any of these standard deviations.
START_TEST(a_rig_at_map_coordinates_moves_alike) {
    const char *rig = rigs[_i / 2].rig, *method = _i % 2 ? "--smooth" : "";
    put_file("moved.yaml", "extends: datasets/%s/model.yaml\n%s\n", rig, rigs[_i / 2].moved);
    succeed("sed 1s/sheave_format/other/ datasets/%s/log.csv > log.csv", rig);
    succeed("sheave run datasets/%s/model.yaml log.csv -o near.csv %s", rig, method);
    succeed("sheave run moved.yaml log.csv -o far.csv %s", method);
    Sheet near = read_sheet("near.csv"), far = read_sheet("far.csv");
    ck_assert_int_eq(far.rows, near.rows);
    for (int column = 1; column < near.columns; column += 2) {
        const char *name = near.names[column], *sd_name = near.names[column + 1];
        const char *quantity = name + (strstr(name, rigs[_i / 2].body) == name ? strlen(rigs[_i / 2].body) : 0);
        double shift = !strcmp(quantity, ".x") ? 7e6 : !strcmp(quantity, ".y") ? 5e5 : 0, worst = 0;
        for (int row = 0; row < near.rows; row++) {
            double sd = sheet_column(&near, sd_name)[row];
            double miss = fabs(sheet_column(&far, name)[row] - shift - sheet_column(&near, name)[row]);
            worst = fmax(worst, (miss + fabs(sheet_column(&far, sd_name)[row] - sd)) / (sd + 1e-6));
        }
        ck_assert_msg(worst < 0.01, "%s of the %s is off by %g sd", name, rig, worst);
    }
}

static const struct {
    const char *lines, *words; // awk that prints the model
} excesses[] = {
    {"print \"bodies:\"; while (i++ < 400) print \"  b\" i \": {joint: point, mass: 1}\"", "over 2000 states"},
    {"print \"parameters:\"; while (i++ < 6000) print \"  p\" i \": 1\"", "over 5000 named parts"},
    {"print \"parameters:\"; while (i++ < 200) print \"  p\" i \": \" (i < 200 ? \"p\" i + 1 : 1)", "over 100 parts"},
    {"print \"bodies:\"; while (i++ < 500) print \"  b\" i \": {joint: hinge, axis: z, parent: \" "
     "(i > 1 ? \"b\" i - 1 : \"world\") \"}\"",
     "over 100 bodies"},
    {"print \"extends: " AXLE "\"; print \"filter: {max_gap: 1e9}\"", "over 10000000 sub-steps"},
};

START_TEST(a_model_past_a_limit_is_refused) {
    succeed("awk 'BEGIN { print \"sheave: 1\"; %s }' > model.yaml", excesses[_i].lines);
    Outcome outcome = shell("sheave run model.yaml log.csv");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "model.yaml:");
    assert_contains(outcome.err, excesses[_i].words);
}

static void read_dataset(hid_t file, const char *name, double *values, hssize_t count) {
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    ck_assert_int_eq(H5Sget_simple_extent_npoints(space), count);
    ck_assert_int_ge(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    H5Sclose(space);
    H5Dclose(dataset);
}

START_TEST(the_covariance_agrees_with_the_standard_deviations) {
    sheave_model *model;
    int x;
    ck_assert_int_eq(sheave_model_load(AXLE, NULL, &model, NULL), SHEAVE_OK);
    ck_assert_int_eq(sheave_model_find(model, SHEAVE_STATES, "chassis.x", &x, NULL), SHEAVE_OK);
    int states = sheave_model_count(model, SHEAVE_STATES);
    sheave_model_free(model);

    simulate_axle(1);
    succeed(RUN "log.csv -o out.h5 --covariance --from 0.5 --to 0.5 %s", _i ? "--smooth" : "");
    double covariance[1024], sd;
    ck_assert_int_le((int64_t)states * states, COUNT(covariance));
    hid_t file = H5Fopen("out.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    read_dataset(file, "covariance", covariance, (hssize_t)states * states);
    read_dataset(file, "chassis.x_sd", &sd, 1);
    ck_assert(H5Aexists(file, "model") > 0 && H5Aexists(file, "command") > 0);
    H5Fclose(file);
    ck_assert_double_eq_tol(sqrt(covariance[x * states + x]), sd, 1e-6 * sd);
}

// The cart sets off backwards from where the filter looks, and its gyro reads 0.02 too much.
START_TEST(an_unknown_heading_is_found_and_the_summary_gives_offsets) {
    put_file("cart.yaml", "sheave: 1\n"
                          "bodies: {cart: {joint: planar}}\n"
                          "elements: {wheel: {type: wheel, body: cart, start: {rate: 3}}}\n"
                          "sensors:\n"
                          "  enc: {type: encoder, of: wheel.angle, counts_per_turn: 1000}\n"
                          "  fix: {type: marker, at: cart, axes: [x, y], sd: 0.01}\n"
                          "  gyro: {type: gyro, body: cart, sd: 1e-3, offset: {sd: 0.1}}\n"
                          "simulate: {set: {bodies.cart.start.angle: pi, sensors.gyro.offset: 0.02}}\n");
    succeed("sheave simulate cart.yaml --duration 3 --log-only -o log.csv");
    assert_contains(succeed("sheave run cart.yaml log.csv").err, "Verdict: sound");
    const char *said = succeed("sheave run cart.yaml log.csv --set bodies.cart.start.angle=3").err;
    const char *offset = strstr(said, "gyro.offset");
    ck_assert_ptr_nonnull(offset);
    ck_assert_double_eq_tol(strtod(offset + strlen("gyro.offset"), NULL), 0.02, 0.005);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, an_unknown_heading_is_found_and_the_summary_gives_offsets);
    tcase_add_loop_test(tests, the_command_and_the_library_give_identical_numbers, 0, 2);
    tcase_add_loop_test(tests, a_window_of_rows_is_part_of_the_whole, 0, 2);
    tcase_add_test(tests, rows_with_one_stamp_give_one_result);
    tcase_add_test(tests, named_files_merge_into_one_run);
    tcase_add_test(tests, the_summary_gives_the_error_that_the_files_show);
    tcase_add_test(tests, without_an_output_there_is_only_the_summary);
    tcase_add_loop_test(tests, whatever_is_odd_is_said, 0, COUNT(oddities));
    tcase_add_test(tests, an_end_before_the_first_row_says_where_the_log_starts);
    tcase_add_test(tests, the_run_starts_once_the_mechanism_is_placed);
    tcase_add_loop_test(tests, a_bad_row_keeps_the_older_output_and_the_rows_before, 0, 2);
    tcase_add_test(tests, a_failed_estimate_names_the_row_unless_it_may_restart);
    tcase_add_test(tests, no_output_replaces_an_input);
    tcase_add_test(tests, a_full_disk_is_an_error);
    tcase_add_loop_test(tests, a_model_past_a_limit_is_refused, 0, COUNT(excesses));
    tcase_add_loop_test(tests, a_rig_at_map_coordinates_moves_alike, 0, 2 * COUNT(rigs));
    tcase_add_loop_test(tests, the_covariance_agrees_with_the_standard_deviations, 0, 2);
}
