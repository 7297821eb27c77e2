#include "hdf5_logs.h"

#include "suite.h"

hid_t create(hsize_t user_block) {
    hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_userblock(creation, user_block);
    hid_t file = H5Fcreate("log.h5", H5F_ACC_TRUNC, creation, H5P_DEFAULT);
    H5Pclose(creation);
    return file;
}

void put(hid_t file, const char *path, hid_t type, hsize_t rows, hsize_t columns, const void *data) {
    int rank = columns ? 2 : 1;
    hid_t space = H5Screate_simple(rank, (hsize_t[]){rows, columns}, NULL);
    hid_t link = H5Pcreate(H5P_LINK_CREATE), layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(link, 1);
    H5Pset_chunk(layout, rank, (hsize_t[]){rows < 1000 ? rows : 1000, columns});
    H5Pset_deflate(layout, 1);
    hid_t dataset = H5Dcreate2(file, path, type, space, link, layout, H5P_DEFAULT);
    ck_assert_int_ge(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), 0);
    H5Dclose(dataset), H5Pclose(layout), H5Pclose(link), H5Sclose(space);
}

void put_attribute(hid_t file, const char *path, const char *name, hid_t type, const void *value) {
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate_by_name(file, path, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert_int_ge(H5Awrite(attribute, type, value), 0);
    H5Aclose(attribute), H5Sclose(space);
}

hid_t text_type(size_t size) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    return type;
}

static Trial read_h5(const char *section) {
    Trial trial = read_log(section, "tau #enc", "log.h5");
    ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET | H5F_OBJ_ATTR), 0);
    return trial;
}

void expect_rows(const char *section, const char *rows) {
    Trial trial = read_h5(section);
    assert_rows(&trial, rows);
}

void expect_refusal(const char *section, const char *message) {
    Trial trial = read_h5(section);
    assert_refused(&trial, message);
}
