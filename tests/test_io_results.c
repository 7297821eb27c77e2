// Results in each format, and what is left when writing them fails.
#include "io/hdf5_library.h"
#include "io/output.h"
#include "io/result.h"
#include "support/allocations.h"
#include "support/command.h"
#include "support/logs.h"

#include <math.h>
#include <sys/resource.h>

static const char *const PATHS[] = {"out.csv", "out.h5", "out.jsonl"};
static const char *const PARTIAL_PATHS[] = {"out.partial.csv", "out.partial.h5", "out.partial.jsonl"};
static const ResultColumn COLUMNS[] = {{"load.x", "m", false}, {"enc", NULL, true}};
static const char TWO_ROWS[] = "0 0.1 9007199254740993; 50000001 - -";

static ResultRequest request_for(const char *path) {
    return (ResultRequest){.path = path, .columns = COLUMNS, .column_count = COUNT(COLUMNS)};
}

static sheave_status write_two_rows(const ResultRequest *request, Result **result, sheave_error *error) {
    const int64_t counts[] = {0, 9007199254740993};
    TRY(result_open(request, result, error));
    TRY(result_write(*result, &(ResultRow){0, (double[]){0.1, 0}, counts, (double[]){1, 2, 2, 5}}, error));
    TRY(result_event(*result, &(Event){50000001, "slack", "line1", .message = "\"caf\xe9\""}, error));
    return result_write(*result, &(ResultRow){50000001, (double[]){NAN, NAN}, counts, (double[]){6, 7, 7, 9}}, error);
}

static void save_two_rows(ResultRequest request) {
    Result *result;
    sheave_error error;
    ck_assert_msg(!write_two_rows(&request, &result, &error) && !result_commit(result, &error), "%s", error.message);
    result_free(result);
}

static void assert_only_files(const char *names) {
    ck_assert_str_eq(succeed("printf '%%s ' $(ls | grep '^out')").out, names);
}

START_TEST(text_formats_are_as_documented) {
    save_two_rows(request_for("out.CSV"));
    ck_assert_str_eq(file_text("out.CSV"), "t,load.x,enc\n0,0.1,9007199254740993\n0.050000001,,\n");
    ResultRequest request = request_for("out.txt");
    request.format = "jsonl";
    request.origin = 1700000000000000001;
    save_two_rows(request);
    ck_assert_str_eq(file_text("out.txt"),
                     "{\"t\":0,\"load.x\":0.1,\"enc\":9007199254740993,\"t_epoch\":1700000000.000000001}\n"
                     "{\"t\":0.050000001,\"event\":\"slack\",\"name\":\"line1\",\"message\":\"\\\"caf?\\\"\"}\n"
                     "{\"t\":0.050000001,\"load.x\":null,\"enc\":null,\"t_epoch\":1700000000.050000002}\n");
}

START_TEST(names_stay_text) {
    ResultRequest request = request_for("out.csv");
    request.columns = (ResultColumn[]){{"=1+1", NULL, false}, {"a,\"b\"/é", NULL, true}};
    save_two_rows(request);
    assert_contains(file_text("out.csv"), "t,'=1+1,\"a,\"\"b\"\"/é\"\n");
    request.path = "out.jsonl";
    save_two_rows(request);
    assert_contains(file_text("out.jsonl"), "\"a,\\\"b\\\"/é\":");
    request.path = "out.h5";
    Result *result;
    ck_assert_int_eq(result_open(&request, &result, NULL), SHEAVE_BAD_INPUT);
}

START_TEST(wrong_requests_are_refused) {
    const ResultRequest requests[] = {
        {.path = "out.xlsx"},          {.path = "out.csv", .format = "xml"},
        {.path = "-", .format = "h5"}, {.path = "out.csv", .states = (const char *[]){"x"}, .state_count = 1},
        {.path = "nowhere/out.csv"},   {.path = "out.csv", .columns = &(ResultColumn){.name = "t"}, .column_count = 1}};
    const char *const messages[] = {"end it with .csv", "no format 'xml'",   "to a stream",
                                    "only HDF5",        "create its folder", "two columns"};
    for (int i = 0; i < COUNT(requests); i++) {
        Result *result;
        sheave_error error;
        ck_assert(result_open(&requests[i], &result, &error) != SHEAVE_OK && !result);
        assert_contains(error.message, messages[i]);
    }
    assert_only_files(" ");
}

START_TEST(a_simulated_log_reads_back_whatever_the_mapping) {
    ResultRequest request = request_for(PATHS[_i]);
    request.as_log = true;
    save_two_rows(request);
    static const char *const sections[] = {
        "{time: {unit: ms, modulus: 10}, columns: {load.x: {unit: mm, offset: 3, missing: 0.1}}}",
        "{time: {column: 3}, columns: {load.x: 1, enc: 2}, separator: semicolon, decimal: comma}",
        "{time: {rate: 5}, columns: {load.x: enc, enc: load.x}, dataset: /run}"};
    for (int i = 0; i < COUNT(sections); i++) {
        Trial trial = read_log(sections[i], "load.x #enc", PATHS[_i]);
        assert_rows(&trial, TWO_ROWS);
    }
}

static void assert_text(hid_t file, const char *object, const char *name, const char *expected) {
    hid_t attribute = H5Aopen_by_name(file, object, name, H5P_DEFAULT, H5P_DEFAULT), type = H5Aget_type(attribute);
    char *text;
    ck_assert_int_ge(H5Aread(attribute, type, (void *)&text), 0);
    ck_assert_str_eq(text, expected);
    H5free_memory(text), H5Tclose(type), H5Aclose(attribute);
}

static void read_whole(hid_t file, const char *name, hssize_t count, double *values) {
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    ck_assert_int_eq(H5Sget_simple_extent_npoints(space), count);
    ck_assert_int_ge(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
    H5Sclose(space), H5Dclose(dataset);
}

static void assert_full_layout(const char *path) {
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    assert_text(file, "/", "model", "sheave: 1 # é\n");
    assert_text(file, "/", "t_origin", "2023-11-14T22:13:20.000000001Z");
    assert_text(file, "load.x", "units", "m");
    double times[2], covariance[8];
    read_whole(file, "t", 2, times);
    read_whole(file, "covariance", 8, covariance);
    ck_assert(times[1] == 0.050000001 && covariance[3] == 5 && covariance[4] == 6 && covariance[7] == 9);
    ck_assert_int_gt(H5Lexists(file, "states", H5P_DEFAULT), 0);
    H5Fclose(file);
    Trial trial = read_log(NULL, "load.x #enc", path);
    assert_rows(&trial, TWO_ROWS);
}

START_TEST(hdf5_is_as_documented) {
    ResultRequest request = request_for("out.h5");
    request.attributes = &(ResultAttribute){"model", "sheave: 1 # é\n"};
    request.attribute_count = 1;
    request.states = (const char *[]){"load.x", "load.vx"};
    request.state_count = 2;
    request.origin = 1700000000000000001;
    save_two_rows(request);
    assert_full_layout("out.h5");
}

// Version 1.0.0 wrote this file from the request above. Never write it again.
START_TEST(the_first_release_s_result_still_opens) {
    assert_full_layout("datasets/../tests/fixtures/result-1.0.h5");
}

START_TEST(an_older_file_stands_until_the_new_one_is_complete) {
    put_file(PATHS[_i], "older");
    ResultRequest request = request_for(PATHS[_i]);
    Result *result;
    ck_assert_int_eq(write_two_rows(&request, &result, NULL), SHEAVE_OK);
    ck_assert_str_eq(file_text(PATHS[_i]), "older");
    ck_assert_str_eq(result_keep(result), PARTIAL_PATHS[_i]);
    result_free(result);
    ck_assert_str_eq(file_text(PATHS[_i]), "older");
    Trial trial = read_log(NULL, "load.x #enc", PARTIAL_PATHS[_i]);
    assert_rows(&trial, TWO_ROWS);

    ck_assert(!remove(PARTIAL_PATHS[_i]) && result_open(&request, &result, NULL) == SHEAVE_OK);
    ck_assert_ptr_null(result_keep(result));
    result_free(result);
    assert_only_files(_i ? "out.h5 " : "out.csv ");
}

START_TEST(an_input_is_never_replaced) {
    succeed("echo log > out.partial.csv; ln out.partial.csv hard.csv; ln -s hard.csv soft.csv");
    const char *const inputs[] = {"absent.csv", "out.partial.csv", NULL}, *const names[] = {"./out.partial.csv",
                                                                                            "hard.csv", "soft.csv"};
    for (int i = 0; i < COUNT(names); i++)
        ck_assert_int_eq(output_save(names[i], inputs, "x", 1, NULL), SHEAVE_BAD_INPUT);
    Output output;
    ck_assert_int_eq(output_open(&output, "out.csv", inputs, NULL), SHEAVE_OK);
    assert_contains(output_keep(&output), "out.partial-");
    ck_assert_str_eq(file_text("out.partial.csv"), "log\n");
}

START_TEST(a_replaced_file_keeps_its_link_and_mode) {
    succeed("echo older > real.txt; chmod 640 real.txt; ln -s real.txt link.txt");
    ck_assert_int_eq(output_save("link.txt", NULL, "newer\n", 6, NULL), SHEAVE_OK);
    ck_assert_str_eq(succeed("cat real.txt; readlink link.txt; stat -c %%a real.txt").out, "newer\nreal.txt\n640\n");
}

START_TEST(a_live_result_passes_each_row_on) {
    ck_assert(freopen("stream.txt", "w", stdout));
    ResultRequest request = request_for("-");
    request.live = true;
    Result *result;
    ck_assert_int_eq(write_two_rows(&request, &result, NULL), SHEAVE_OK);
    assert_contains(file_text("stream.txt"), "0.050000001,,\n");
    result_free(result);
}

enum {
    MANY_ROWS = 20000
};

static sheave_status write_many_rows(const ResultRequest *request, Result **result, sheave_error *error) {
    TRY(result_open(request, result, error));
    for (int64_t i = 0; i < MANY_ROWS; i++)
        TRY(result_write(*result, &(ResultRow){i, (double[]){(double)i / 8, 0}, (int64_t[]){0, -i}, NULL}, error));
    return result_commit(*result, error);
}

static int64_t count_right_rows(const char *path) {
    Trial trial;
    trial_prepare(&trial, NULL, "load.x #enc", path);
    ck_assert_msg(!log_open(&trial.request, &trial.log, &trial.error), "%s", trial.error.message);
    RowSource *source = log_rows(trial.log);
    int64_t right = 0;
    Row row;
    for (bool more; (trial.status = source->next(source, &row, &more, NULL)) == SHEAVE_OK && more;)
        right += row.time == right && row.cells[0].value == (double)right / 8 && row.cells[1].count == -right;
    ck_assert(trial.status == SHEAVE_OK && right == log_counts(trial.log).rows && !*trial.warnings);
    trial_end(&trial);
    return right;
}

// A limit on the size of files stands for a disk that fills. Its steps are smaller than any write of rows.
START_TEST(any_write_may_fail) {
    struct rlimit usual;
    ck_assert(!getrlimit(RLIMIT_FSIZE, &usual) && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    put_file(PATHS[_i], "older");
    ResultRequest request = request_for(PATHS[_i]);
    int64_t kept_rows = 0;
    for (rlim_t limit = 0;; limit += 20011) {
        Result *result;
        sheave_error error;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max});
        sheave_status status = write_many_rows(&request, &result, &error);
        bool kept = status != SHEAVE_OK && result_keep(result);
        result_free(result);
        setrlimit(RLIMIT_FSIZE, &usual);
        if (status == SHEAVE_OK)
            break;
        ck_assert_int_eq(status, SHEAVE_IO_FAILED);
        assert_contains(error.message, "cannot be written: File too large");
        ck_assert_str_eq(file_text(PATHS[_i]), "older");
        int64_t rows = kept ? count_right_rows(PARTIAL_PATHS[_i]) : 0;
        ck_assert_int_ge(rows, kept_rows);
        kept_rows = rows;
    }
    ck_assert_int_gt(kept_rows, MANY_ROWS / 2);
    ck_assert_int_eq(count_right_rows(PATHS[_i]), MANY_ROWS);
    assert_only_files(_i ? "out.h5 out.partial.h5 " : "out.csv out.partial.csv ");
}

START_TEST(a_full_device_is_an_error) {
    Result *result;
    sheave_error error;
    ResultRequest request = request_for("/dev/full");
    ck_assert_int_eq(write_many_rows(&request, &result, &error), SHEAVE_IO_FAILED);
    assert_contains(error.message, "free some space");
    ck_assert_int_eq(result_commit(result, NULL), SHEAVE_IO_FAILED);
    ck_assert_ptr_null(result_keep(result));
    result_free(result);
    ck_assert_int_eq(output_save("/dev/full", NULL, "x", 1, NULL), SHEAVE_IO_FAILED);
}

START_TEST(any_allocation_may_fail) {
    ResultRequest request = request_for(PATHS[_i]);
    save_two_rows(request);
    succeed("mv %s expected", PATHS[_i]);
    for (long index = 0;; index++) {
        Result *result;
        allocations_fail_at(index, _i != 1); // HDF5 does not promise to survive its own
        sheave_status status = write_two_rows(&request, &result, NULL);
        status = status == SHEAVE_OK ? result_commit(result, NULL) : status;
        result_free(result);
        bool failed = allocations_recover();
        if (status == SHEAVE_OK)
            succeed("cmp expected %s && rm %s", PATHS[_i], PATHS[_i]);
        else
            ck_assert(failed && status == SHEAVE_NO_MEMORY);
        assert_only_files(" ");
        if (!failed)
            break;
    }
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, text_formats_are_as_documented);
    tcase_add_test(tests, names_stay_text);
    tcase_add_test(tests, wrong_requests_are_refused);
    tcase_add_loop_test(tests, a_simulated_log_reads_back_whatever_the_mapping, 0, 2);
    tcase_add_test(tests, hdf5_is_as_documented);
    tcase_add_test(tests, the_first_release_s_result_still_opens);
    tcase_add_loop_test(tests, an_older_file_stands_until_the_new_one_is_complete, 0, 2);
    tcase_add_test(tests, an_input_is_never_replaced);
    tcase_add_test(tests, a_replaced_file_keeps_its_link_and_mode);
    tcase_add_test(tests, a_live_result_passes_each_row_on);
    tcase_add_loop_test(tests, any_write_may_fail, 0, 2);
    tcase_add_test(tests, a_full_device_is_an_error);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 3);
}
