// What netCDF, xarray, pandas and MATLAB mean by the HDF5 that they write.
#include "support/command.h"
#include "support/hdf5_logs.h"

#include <unistd.h>

static const char USUAL[] = "0 0.5 7; 10000000 -1.25 8";
#define DOUBLES(a, b)                                                                                                  \
    H5T_NATIVE_DOUBLE, 2, 0, (double[]) {                                                                              \
        a, b                                                                                                           \
    }
#define SHORTS(a, b)                                                                                                   \
    H5T_NATIVE_INT16, 2, 0, (int16_t[]) {                                                                              \
        a, b                                                                                                           \
    }

// With the usual columns, but for the one named.
static hid_t create_without(const char *name) {
    hid_t file = create(0);
    if (strcmp(name, "t") != 0)
        put(file, "t", DOUBLES(0, 0.01));
    if (strcmp(name, "tau") != 0)
        put(file, "tau", DOUBLES(0.5, -1.25));
    if (strcmp(name, "enc") != 0)
        put(file, "enc", SHORTS(7, 8));
    return file;
}

static void put_text(hid_t file, const char *path, const char *name, const char *text) {
    hid_t type = text_type(strlen(text));
    put_attribute(file, path, name, type, text);
    H5Tclose(type);
}

static void put_number(hid_t file, const char *path, const char *name, float number) {
    put_attribute(file, path, name, H5T_NATIVE_FLOAT, &number);
}

static const struct {
    const char *units;
    double step;
    int64_t origin;
} TIMES[] = {{"milliseconds since 2026-03-01 10:00:00", 10, 1772359200000000000},
             {"microseconds since 2026-03-01T11:00:00.5+01:00", 1e4, 1772359200500000000},
             {"days since 1900-1-1", 0.01 / 86400, -2208988800000000000},
             {"minutes since start", 0.01 / 60, 0}};

START_TEST(a_time_counts_its_units_since_its_epoch) {
    hid_t file = create_without("t");
    put(file, "time", DOUBLES(0, TIMES[_i].step));
    put_text(file, "time", "units", TIMES[_i].units);
    H5Fclose(file);
    Trial trial = read_log(NULL, "tau #enc", "log.h5");
    assert_rows(&trial, USUAL);
    ck_assert_int_eq(trial.clock.origin, TIMES[_i].origin);
}

START_TEST(months_are_no_unit) {
    hid_t file = create_without("");
    put_text(file, "t", "units", "months since 2026-01-01");
    H5Fclose(file);
    expect_refusal(NULL, "/t counts months, which is no known unit of time; state log.time.unit");
}

START_TEST(packed_numbers_are_unpacked_once) {
    hid_t file = create_without("tau");
    put(file, "tau", SHORTS(-500, -2250));
    put_number(file, "tau", "scale_factor", 0.001F);
    put_number(file, "tau", "add_offset", 1);
    H5Fclose(file);
    expect_rows(NULL, USUAL);
    expect_rows("{columns: {tau: {scale: 0.001, offset: 1}}}", USUAL);
    expect_rows("{columns: {tau: {scale: 0.001}}}", USUAL);
    expect_rows("{columns: {tau: {unit: kNm, scale: -1, missing: -500}}}", "0 - 7; 10000000 1250 8");
}

START_TEST(what_stands_for_no_value_is_none) {
    hid_t file = create(0);
    put_text(file, "/", "_NCProperties", "version=2");
    put(file, "t", DOUBLES(0, 1e-9));
    put(file, "tau", H5T_NATIVE_FLOAT, 2, 0, (float[]){9.96921e36F, -999.9F});
    put(file, "enc", SHORTS(-32767, -2));
    put(file, "stated", H5T_NATIVE_FLOAT, 2, 0, (float[]){1, -999.9F});
    put_attribute(file, "stated", "missing_value", H5T_NATIVE_DOUBLE, &(double){-999.9});
    put(file, "unsigned", SHORTS(-1, -2));
    put_text(file, "unsigned", "_Unsigned", "true");
    put_attribute(file, "unsigned", "_FillValue", H5T_NATIVE_INT16, &(int16_t){-1});
    put(file, "bounded", DOUBLES(1, 11));
    put_number(file, "bounded", "valid_max", 10);
    H5Fclose(file);
    expect_rows("{columns: {tau: {missing: -999.9}}}", "0 - -; 1 - -2");
    expect_rows("{columns: {tau: stated, enc: unsigned}}", "0 1 -; 1 - 65534");
    expect_rows("{columns: {tau: bounded}}", "0 1 -; 1 - -2");
}

START_TEST(a_float_is_the_stamp_that_it_was_made_from) {
    hid_t file = create_without("t");
    put(file, "t", H5T_NATIVE_FLOAT, 2, 0, (float[]){0, 0.01F});
    put(file, "late", H5T_NATIVE_FLOAT, 2, 0, (float[]){40000, 40000.01F});
    put(file, "epoch", H5T_NATIVE_FLOAT, 2, 0, (float[]){1.7e9F, 1.7e9F});
    H5Fclose(file);
    expect_rows(NULL, USUAL);
    expect_refusal("{time: {column: epoch}}", "is a 32-bit float, too coarse");
    assert_contains(read_log("{time: {column: late}}", "tau", "log.h5").warnings, "good to only 0.0039 s");
}

static const char *const NO_READINGS[][3] = {
    {"MATLAB_class", "char", "/tau is a MATLAB char"},
    {"MATLAB_class", "datetime", "/tau is a MATLAB datetime"},
    {"MATLAB_empty", NULL, "/tau is an empty MATLAB array"},
    {"NAME", "This is a netCDF dimension but not a netCDF variable.         2", "there is no column 'tau'"}};

START_TEST(numbers_that_are_no_readings_are_refused) {
    hid_t file = create_without("");
    put_text(file, "enc", "MATLAB_class", "int16");
    if (NO_READINGS[_i][1])
        put_text(file, "tau", NO_READINGS[_i][0], NO_READINGS[_i][1]);
    else
        put_number(file, "tau", NO_READINGS[_i][0], 1);
    H5Fclose(file);
    expect_refusal(NULL, NO_READINGS[_i][2]);
}

START_TEST(a_virtual_dataset_needs_its_source) {
    H5Fclose(create_without(""));
    succeed("mkdir folder; mv log.h5 folder/source.h5");
    hid_t file = create_without("tau"), layout = H5Pcreate(H5P_DATASET_CREATE);
    hid_t space = H5Screate_simple(1, &(hsize_t){2}, NULL);
    H5Pset_virtual(layout, space, "source.h5", "tau", space);
    H5Dclose(H5Dcreate2(file, "tau", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, layout, H5P_DEFAULT));
    H5Sclose(space), H5Pclose(layout), H5Fclose(file);
    expect_refusal(NULL, "/tau is virtual, and its source tau in source.h5 is absent");
    succeed("mv log.h5 folder");
    Trial trial = read_log(NULL, "tau #enc", "folder/log.h5");
    assert_rows(&trial, USUAL);
}

// A table with a compound inside it, in the group `log`.
static hid_t create_table(void) {
    typedef struct Drive {
        double tau;
    } Drive;
    typedef struct Sample {
        int64_t t;
        Drive drive;
        int32_t enc;
    } Sample;
    hid_t file = create(0), type = H5Tcreate(H5T_COMPOUND, sizeof(Sample)),
          inner = H5Tcreate(H5T_COMPOUND, sizeof(Drive));
    H5Tinsert(inner, "tau", 0, H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "t", offsetof(Sample, t), H5T_NATIVE_INT64);
    H5Tinsert(type, "drive", offsetof(Sample, drive), inner);
    H5Tinsert(type, "enc", offsetof(Sample, enc), H5T_NATIVE_INT32);
    put(file, "/log/table", type, 2, 0, (Sample[]){{0, {0.5}, 7}, {10000, {-1.25}, 8}});
    H5Tclose(inner), H5Tclose(type);
    return file;
}

START_TEST(members_may_be_nested) {
    H5Fclose(create_table());
    expect_rows("{time: {unit: us}, columns: {tau: drive.tau, enc: 3}}", USUAL);
    expect_rows("{time: {unit: us}, columns: {tau: /log/table/drive/tau}}", USUAL);
    expect_refusal("{time: {unit: us}}", "drive.tau");
}

START_TEST(the_types_of_pandas_are_read_or_refused) {
    hid_t file = create_table();
    put_text(file, "/log", "pandas_type", "frame_table");
    put_text(file, "/log/table", "t_dtype", _i ? "datetime64[us]" : "timedelta64");
    put_text(file, "/log/table", "enc_meta", "category");
    H5Fclose(file);
    expect_refusal(NULL, "this layout of pandas's own");
    expect_refusal("{columns: {tau: drive.tau}}", "/log/table/enc holds the codes of a pandas categorical");
    Trial trial = read_log(NULL, "drive.tau", "log.h5");
    assert_rows(&trial, _i ? "0 0.5; 10000000 -1.25" : "0 0.5; 10000 -1.25");
}

START_TEST(a_linked_group_is_found_under_either_name) {
    hid_t file = create(0);
    put(file, "/run/t", DOUBLES(0, 0.01));
    put(file, "/run/tau", DOUBLES(0.5, -1.25));
    put(file, "/run/enc", SHORTS(7, 8));
    H5Lcreate_soft("/run", file, "latest", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_soft("/run/t", file, "t", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_soft("/", file, "/run/loop", H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_hard(file, "/run", file, "twin", H5P_DEFAULT, H5P_DEFAULT);
    H5Fclose(file);
    static const char *const SECTIONS[] = {NULL, "{dataset: latest}", "{dataset: twin}",
                                           "{columns: {tau: /latest/tau}}"};
    for (int i = 0; i < COUNT(SECTIONS); i++)
        expect_rows(SECTIONS[i], USUAL);
    succeed("mv log.h5 other.h5");
    file = create(0);
    H5Lcreate_external("other.h5", "/run", file, "far", H5P_DEFAULT, H5P_DEFAULT);
    H5Fclose(file);
    expect_refusal(NULL, "log.dataset");
    expect_rows("{dataset: far}", USUAL);
}

START_TEST(a_table_may_be_long) {
    hid_t file = create(0), text = text_type(H5T_VARIABLE);
    put(file, "t", DOUBLES(0, 0));
    put(file, "name", text, 2, 0, (const char *[]){"enc", "tau"});
    put(file, "value", DOUBLES(7, 0.5));
    H5Tclose(text), H5Fclose(file);
    expect_rows("{long: {name: name, value: value}}", "0 0.5 7");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_time_counts_its_units_since_its_epoch, 0, COUNT(TIMES));
    tcase_add_test(tests, months_are_no_unit);
    tcase_add_test(tests, packed_numbers_are_unpacked_once);
    tcase_add_test(tests, what_stands_for_no_value_is_none);
    tcase_add_test(tests, a_float_is_the_stamp_that_it_was_made_from);
    tcase_add_loop_test(tests, numbers_that_are_no_readings_are_refused, 0, COUNT(NO_READINGS));
    tcase_add_test(tests, a_virtual_dataset_needs_its_source);
    tcase_add_test(tests, members_may_be_nested);
    tcase_add_loop_test(tests, the_types_of_pandas_are_read_or_refused, 0, 2);
    tcase_add_test(tests, a_linked_group_is_found_under_either_name);
    tcase_add_test(tests, a_table_may_be_long);
}
