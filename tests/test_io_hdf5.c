// HDF5 logs in the layouts that h5py, pandas and MATLAB write.
#include "support/allocations.h"
#include "support/command.h"
#include "support/hdf5_logs.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const double TIMES[] = {0, 0.01}, TORQUES[] = {0.5, -1.25};
static const int16_t COUNTS[] = {-7, 8};
static const char USUAL[] = "0 0.5 -7; 10000000 -1.25 8";

static hid_t create_usual(void) {
    hid_t file = create(0);
    put(file, "/run/t", H5T_NATIVE_DOUBLE, 2, 0, TIMES);
    put(file, "/run/drives/Tau", H5T_NATIVE_DOUBLE, 2, 0, TORQUES);
    put(file, "/run/enc", H5T_NATIVE_INT16, 2, 0, COUNTS);
    return file;
}

START_TEST(datasets_are_found_by_name_or_path) {
    H5Fclose(create_usual());
    expect_rows(NULL, USUAL);
    expect_rows("{time: {column: 1}, columns: {tau: 2, enc: 3}}", USUAL);
    expect_refusal("{columns: {tau: /run/drive/Tau}}", "did you mean '/run/drives/Tau'?");

    hid_t file = create_usual();
    put(file, "/other/tau", H5T_NATIVE_DOUBLE, 3, 0, (double[]){1, 2, 3});
    put(file, "/other/enc", H5T_NATIVE_DOUBLE, 2, 0, TORQUES);
    H5Fclose(file);
    expect_refusal(NULL, "/other/enc and /run/enc could both be 'enc'");
    expect_refusal("{columns: {enc: run/enc}}", "/other/tau has 3 rows and /run/t has 2");
    expect_refusal("{dataset: run, columns: {enc: /other/enc}}", "log.h5:1: '0.5' in /other/enc is not a whole count");
    expect_refusal("{dataset: nowhere}", "no dataset in '/nowhere/'");
    expect_rows("{dataset: /run/}", USUAL);
}

START_TEST(matlab_vectors_lie_either_way) {
    hid_t file = create(512);
    put(file, "t", H5T_NATIVE_DOUBLE, 1, 2, TIMES);
    put(file, "tau", H5T_NATIVE_FLOAT, 2, 1, (float[]){0.5F, -1.25F});
    put(file, "enc", H5T_NATIVE_DOUBLE, 1, 2, (double[]){-7, 8});
    H5Fclose(file);
    expect_rows(NULL, USUAL);
}

static void create_table(void) {
    typedef struct Sample {
        char stamp[24];
        int32_t enc;
        float tau;
    } Sample;
    hid_t file = create(0), type = H5Tcreate(H5T_COMPOUND, sizeof(Sample)), text = text_type(24);
    H5Tinsert(type, "time", offsetof(Sample, stamp), text);
    H5Tinsert(type, "enc", offsetof(Sample, enc), H5T_NATIVE_INT32);
    H5Tinsert(type, "tau", offsetof(Sample, tau), H5T_NATIVE_FLOAT);
    put(file, "/log", type, 2, 0,
        (Sample[]){{"2026-03-01T10:00:00Z", -7, 0.5F}, {"2026-03-01T10:00:00.01Z", 8, -1.25F}});
    H5Tclose(text), H5Tclose(type), H5Fclose(file);
}

START_TEST(a_table_gives_its_members) {
    create_table();
    expect_rows(NULL, USUAL);
    expect_rows("{time: {column: 1}, columns: {tau: /log/tau, enc: 2}}", USUAL);
    expect_refusal("{columns: {enc: 3}}", "there is /log/enc, but log.columns.enc says column 3");
    expect_refusal("{columns: {enc: /log/time}}", "/log/time does not hold plain numbers");
}

START_TEST(an_array_needs_its_time_axis) {
    hid_t file = create(0);
    put(file, "/tall", H5T_NATIVE_DOUBLE, 2, 3, (double[]){0, 0.5, -7, 0.01, -1.25, 8});
    put(file, "/wide", H5T_NATIVE_DOUBLE, 3, 2, (double[]){0, 0.01, 0.5, -1.25, -7, 8});
    H5Fclose(file);
#define NUMBERED "time: {column: 1}, columns: {tau: 2, enc: 3}}"
    expect_refusal("{" NUMBERED, "could refer to /tall or /wide");
    expect_refusal("{dataset: tall, " NUMBERED, "/tall is a 2 x 3 array; set log.time_axis");
    expect_refusal("{dataset: tall, time_axis: columns, " NUMBERED, "/tall has no column 3");
    expect_refusal("{columns: {tau: tall}}", "/tall has several columns");
    expect_rows("{dataset: tall, time_axis: rows, " NUMBERED, USUAL);
    expect_rows("{dataset: wide, time_axis: columns, " NUMBERED, USUAL);
    expect_rows("{time_axis: rows, time: {rate: 100}, columns: {tau: /tall/2, enc: /tall/3}}", USUAL);
}

START_TEST(stamps_and_counts_stay_exact) {
    hid_t file = create(0), text = text_type(H5T_VARIABLE);
    put(file, "ns", H5T_NATIVE_INT64, 2, 0, (int64_t[]){1700000000000000001, 1700000000000000101});
    put(file, "seconds", H5T_NATIVE_DOUBLE, 2, 0, (double[]){1700000000.01, 1700000000.02});
    put(file, "dates", text, 2, 0, (const char *[]){"2026-03-01 10:00:00", "2026-03-01 10:00:00.000000007"});
    put(file, "tau", H5T_NATIVE_DOUBLE, 2, 0, (double[]){NAN, 1});
    put(file, "enc", H5T_NATIVE_UINT64, 2, 0, (uint64_t[]){9007199254740993, UINT64_MAX});
    H5Tclose(text), H5Fclose(file);
    expect_rows("{time: {column: ns, unit: ns}}", "0 - 9007199254740993; 100 1 -1");
    expect_rows("{time: {column: seconds}}", "0 - 9007199254740993; 10000000 1 -1");
    expect_rows("{time: {column: dates}}", "0 - 9007199254740993; 7 1 -1");
    expect_refusal("{time: {column: tau}}", "is not a time");
}

START_TEST(attributes_are_heeded) {
    hid_t file = create_usual(), text = text_type(3);
    put_attribute(file, "/run/drives/Tau", "units", text, "kNm");
    put_attribute(file, "/run/enc", "_FillValue", H5T_NATIVE_INT16, &COUNTS[0]);
    H5Tclose(text), H5Fclose(file);
    expect_refusal(NULL, "the file has 'tau' in kNm");
    expect_rows("{columns: {tau: {unit: kNm, missing: -1.25}}}", "0 500 -; 10000000 - 8");
}

START_TEST(rows_cross_blocks_and_can_be_read_again) {
    enum {
        ROWS = 10000
    };
    static int32_t cells[ROWS][2];
    for (int i = 0; i < ROWS; i++)
        cells[i][0] = i, cells[i][1] = -i;
    hid_t file = create(0);
    put(file, "data", H5T_NATIVE_INT32, ROWS, 2, cells);
    H5Fclose(file);
    Trial trial;
    trial_prepare(&trial, "{time_axis: rows, time: {column: 1, unit: ns}, columns: {a: 2}}", "#a", "log.h5");
    ck_assert_int_eq(log_open(&trial.request, &trial.log, NULL), SHEAVE_OK);
    RowSource *source = log_rows(trial.log);
    for (int pass = 0; pass < 2; pass++) {
        int right = 0;
        Row row;
        for (bool more; source->next(source, &row, &more, NULL) == SHEAVE_OK && more;)
            right += row.time == right && row.cells[0].count == -right;
        ck_assert_int_eq(right, ROWS);
        ck_assert_double_eq(log_progress(trial.log), 1);
        ck_assert_int_eq(source->rewind(source, NULL), SHEAVE_OK);
    }
    trial_end(&trial);
}

START_TEST(a_file_cut_short_is_refused_without_the_error_stack) {
    H5Fclose(create_usual());
    ck_assert(freopen("errors.txt", "w", stderr));
    for (off_t size = strtol(succeed("wc -c < log.h5").out, NULL, 10) - 1; size >= 8; size -= 37) {
        ck_assert(!truncate("log.h5", size));
        expect_refusal(NULL, "log.h5: the HDF5 file is damaged");
    }
    ck_assert(!fflush(stderr));
    ck_assert_str_eq(file_text("errors.txt"), "");
}

START_TEST(any_allocation_may_fail) {
    create_table();
    for (long index = 0;; index++) {
        Trial trial;
        trial_prepare(&trial, NULL, "tau #enc", "log.h5");
        allocations_fail_at(index, false);
        trial_read(&trial);
        bool failed = allocations_recover();
        trial_end(&trial);
        ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET), 0);
        ck_assert_int_eq(trial.status, failed ? SHEAVE_NO_MEMORY : SHEAVE_OK);
        if (!failed)
            break;
    }
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_test(tests, datasets_are_found_by_name_or_path);
    tcase_add_test(tests, matlab_vectors_lie_either_way);
    tcase_add_test(tests, a_table_gives_its_members);
    tcase_add_test(tests, an_array_needs_its_time_axis);
    tcase_add_test(tests, stamps_and_counts_stay_exact);
    tcase_add_test(tests, attributes_are_heeded);
    tcase_add_test(tests, rows_cross_blocks_and_can_be_read_again);
    tcase_add_test(tests, a_file_cut_short_is_refused_without_the_error_stack);
    tcase_add_test(tests, any_allocation_may_fail);
}
