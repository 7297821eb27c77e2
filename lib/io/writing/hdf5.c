// HDF5: one dataset a column, at the root. Rows gather in a block, and each column of a full block is one chunk.
#include "io/format.h"
#include "io/hdf5_library.h"
#include "io/stamps.h"
#include "io/writing/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4 << 20,
    MOST_BLOCK_ROWS = 8192,
    LINE_WORDS = 8,            // in a cache line
    METADATA_BYTES = 16 << 10, // more than a dataset's header and the growth of its index by one chunk
    TIME_SERIES = 2,           // t and t_ns come before the columns
};

typedef union Word {
    double value;
    int64_t count;
} Word;

typedef struct Series {
    const char *name, *unit;
    bool count;
    hsize_t side; // of a matrix in each row, or 0 for a number
    Word *block;
    hid_t dataset;
} Series;

typedef struct Hdf5Writer {
    hid_t file;
    Series *series;
    int series_count;
    hsize_t block_rows, held, first_held;
    size_t row_bytes;
    bool created; // the datasets exist
    off_t reserved;
} Hdf5Writer;

// Properties for an object that does not record when it was made, so that the same run gives the same bytes.
static hid_t timeless(hid_t class) {
    hid_t properties = H5Pcreate(class);
    if (H5Pset_obj_track_times(properties, false) >= 0)
        return properties;
    hdf5_release(properties);
    return H5I_INVALID_HID;
}

// ---- Attributes ----

// Takes over `space`.
static bool put_attribute(hid_t object, const char *name, hid_t type, hid_t space, const void *value) {
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool done = H5Awrite(attribute, type, value) >= 0;
    hdf5_release(attribute);
    hdf5_release(space);
    return done;
}

static bool put_count(hid_t object, const char *name, int64_t count) {
    return put_attribute(object, name, H5T_NATIVE_INT64, H5Screate(H5S_SCALAR), &count);
}

// Strings of variable length have no limit of 64 kB, and h5py gives them as str.
static hid_t text_type(void) {
    hid_t type = H5Tcopy(H5T_C_S1);
    if (H5Tset_size(type, H5T_VARIABLE) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0)
        return type;
    hdf5_release(type);
    return H5I_INVALID_HID;
}

static bool put_text(hid_t object, const char *name, const char *text) {
    hid_t type = text_type();
    bool done = put_attribute(object, name, type, H5Screate(H5S_SCALAR), (const void *)&text);
    hdf5_release(type);
    return done;
}

static bool put_states(hid_t file, const ResultRequest *request) {
    hsize_t count = (hsize_t)request->state_count;
    hid_t type = text_type(), space = H5Screate_simple(1, &count, NULL);
    hid_t layout = timeless(H5P_DATASET_CREATE);
    hid_t dataset = H5Dcreate2(file, "states", type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    // So small a write is only buffered, and would otherwise fail unseen as the dataset is closed.
    bool done = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, (const void *)request->states) >= 0 &&
                H5Dflush(dataset) >= 0;
    hdf5_release(dataset);
    hdf5_release(layout);
    hdf5_release(space);
    hdf5_release(type);
    return done;
}

static bool describe(hid_t file, const ResultRequest *request) {
    bool done = put_count(file, FORMAT_MARK, FORMAT_VERSION) && put_text(file, "sheave_version", SHEAVE_VERSION);
    for (int i = 0; i < request->attribute_count; i++)
        done = done && put_text(file, request->attributes[i].name, request->attributes[i].text);
    if (request->origin)
        done = done && put_count(file, "t_origin_ns", request->origin) &&
               put_text(file, "t_origin", stamp_date(request->origin).text);
    return done && (!request->state_count || put_states(file, request));
}

// ---- Datasets ----

static hid_t type_of(const Series *series) {
    return series->count ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
}

static size_t row_words(const Series *series) {
    return series->side ? (size_t)(series->side * series->side) : 1;
}

// A result that ends within its first block has a shorter chunk, and takes no more room than it needs.
static bool create_dataset(hid_t file, Series *series, hsize_t chunk_rows) {
    int rank = series->side ? 3 : 1;
    hsize_t size[] = {0, series->side, series->side}, limit[] = {H5S_UNLIMITED, series->side, series->side};
    hsize_t chunk[] = {chunk_rows, series->side, series->side};
    hid_t space = H5Screate_simple(rank, size, limit);
    hid_t link = H5Pcreate(H5P_LINK_CREATE), layout = timeless(H5P_DATASET_CREATE);
    if (H5Pset_char_encoding(link, H5T_CSET_UTF8) >= 0 && H5Pset_chunk(layout, rank, chunk) >= 0)
        series->dataset = H5Dcreate2(file, series->name, type_of(series), space, link, layout, H5P_DEFAULT);
    hdf5_release(layout);
    hdf5_release(link);
    hdf5_release(space);
    return series->dataset > 0 && (!series->unit || put_text(series->dataset, "units", series->unit)) &&
           (!series->count || put_count(series->dataset, FORMAT_FILL_ATTRIBUTE, FORMAT_NO_COUNT));
}

static bool set_rows(const Series *series, hsize_t rows) {
    return H5Dset_extent(series->dataset, (hsize_t[]){rows, series->side, series->side}) >= 0;
}

// Writes the rows held of some of the series, and flushes them.
static bool put_chunks(Hdf5Writer *hdf5, Series *series, const Series *end, hsize_t chunk_rows) {
    hsize_t rows = hdf5->held, first = hdf5->first_held;
    for (; rows && series < end; series++) {
        size_t row_bytes = row_words(series) * sizeof(Word);
        memset((char *)series->block + rows * row_bytes, 0, (size_t)(chunk_rows - rows) * row_bytes);
        if (!set_rows(series, first + rows) || H5Dwrite_chunk(series->dataset, H5P_DEFAULT, 0, (hsize_t[]){first, 0, 0},
                                                              (size_t)chunk_rows * row_bytes, series->block) < 0)
            return false;
    }
    return H5Fflush(hdf5->file, H5F_SCOPE_LOCAL) >= 0;
}

// A file whose metadata could not be written is lost whole. So room is claimed ahead of HDF5, and a full disk shows
// here.
static int reserve(Result *result, size_t bytes) {
    Hdf5Writer *hdf5 = result->state;
    haddr_t used = 0;
    if (hdf5->file > 0 && H5Fget_eoa(hdf5->file, &used) < 0)
        return EIO;
    off_t wanted = (off_t)(used + bytes) + (off_t)METADATA_BYTES * (hdf5->series_count + 1);
    int number = 0;
    if (wanted > hdf5->reserved)
        do
            number = posix_fallocate(result->output.descriptor, hdf5->reserved, wanted - hdf5->reserved);
        while (number == EINTR);
    if (!number && wanted > hdf5->reserved)
        hdf5->reserved = wanted;
    return number;
}

// A kill can come in the middle of a flush. So the columns are flushed before the times: whatever rows `t` has, every
// column has too. A block that is not full stays held, and is written again.
static sheave_status write_block(Result *result, sheave_error *error) {
    Hdf5Writer *hdf5 = result->state;
    hsize_t rows = hdf5->held, first = hdf5->first_held;
    hsize_t chunk_rows = hdf5->created || !result->finished ? hdf5->block_rows : rows ? rows : 1;
    if (hdf5->created && first + rows == (hsize_t)result->stored)
        return SHEAVE_OK;
    hdf5_begin(); // HDF5 keeps its error settings for each thread
    int number = reserve(result, (size_t)chunk_rows * hdf5->row_bytes);
    if (number)
        return output_failure(&result->output, number, error);
    bool done = true;
    for (int i = 0; i < hdf5->series_count && done; i++)
        done = hdf5->created || create_dataset(hdf5->file, &hdf5->series[i], chunk_rows);
    hdf5->created = true;
    Series *columns = hdf5->series + TIME_SERIES;
    if (done && put_chunks(hdf5, columns, hdf5->series + hdf5->series_count, chunk_rows) &&
        put_chunks(hdf5, hdf5->series, columns, chunk_rows)) {
        result->stored = (int64_t)(first + rows);
        hdf5->held = rows == hdf5->block_rows ? 0 : rows;
        hdf5->first_held = first + rows - hdf5->held;
        return SHEAVE_OK;
    }
    number = errno;
    for (int i = 0; i < hdf5->series_count; i++)
        set_rows(&hdf5->series[i], (hsize_t)result->stored);
    return output_failure(&result->output, number, error);
}

static sheave_status write_row(Result *result, const ResultRow *row, sheave_error *error) {
    Hdf5Writer *hdf5 = result->state;
    hsize_t at = hdf5->held++;
    hdf5->series[0].block[at].value = (double)row->time / (double)NANOSECONDS_PER_SECOND;
    hdf5->series[1].block[at].count = row->time;
    Series *series = hdf5->series + TIME_SERIES;
    for (int i = 0; i < result->request.column_count; i++, series++) {
        if (series->count)
            series->block[at].count = isnan(row->values[i]) ? FORMAT_NO_COUNT : row->counts[i];
        else
            series->block[at].value = row->values[i];
    }
    if (result->request.state_count)
        memcpy(series->block + at * row_words(series), row->covariance, row_words(series) * sizeof(Word));
    return hdf5->held == hdf5->block_rows ? write_block(result, error) : SHEAVE_OK;
}

// ---- The file ----

static Hdf5Writer *lay_out(Arena *arena, const ResultRequest *request) {
    Hdf5Writer *hdf5 = NEW(arena, Hdf5Writer, 1);
    Series *next = hdf5->series = NEW(arena, Series, TIME_SERIES + request->column_count + 1);
    *next++ = (Series){.name = "t", .unit = "s"};
    *next++ = (Series){.name = "t_ns", .unit = "ns", .count = true};
    for (const ResultColumn *column = request->columns; column < request->columns + request->column_count; column++) {
        if (strchr(column->name, '/'))
            arena_raise(arena, SHEAVE_BAD_INPUT, "%s: HDF5 would take the name '%s' for a path; rename it in the model",
                        request->path, column->name);
        *next++ = (Series){.name = column->name, .unit = column->unit, .count = column->count};
    }
    if (request->state_count)
        *next++ = (Series){.name = "covariance", .side = (hsize_t)request->state_count};
    hdf5->series_count = (int)(next - hdf5->series);

    for (Series *series = hdf5->series; series < next; series++)
        hdf5->row_bytes += row_words(series) * sizeof(Word);
    hdf5->block_rows = MOST_BLOCK_ROWS;
    while (hdf5->block_rows > 1 && hdf5->block_rows * hdf5->row_bytes > BLOCK_BYTES)
        hdf5->block_rows /= 2;
    // Columns a power of two apart would compete for the same few cache lines.
    Word *words =
        NEW(arena, Word, hdf5->block_rows * hdf5->row_bytes / sizeof(Word) + (size_t)hdf5->series_count * LINE_WORDS);
    for (Series *series = hdf5->series; series < next; series++) {
        series->block = words;
        words += hdf5->block_rows * row_words(series) + LINE_WORDS;
    }
    return hdf5;
}

static hid_t create_file(const char *path) {
    hid_t creation = timeless(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS), file = H5I_INVALID_HID;
    // Readers can then list the columns in the order of the CSV form. Nobody else knows the working name, so no lock is
    // needed.
    if (H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED) >= 0 &&
        H5Pset_file_locking(access, false, true) >= 0)
        file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    hdf5_release(access);
    hdf5_release(creation);
    return file;
}

static size_t description_bytes(const ResultRequest *request) {
    size_t bytes = 0;
    for (int i = 0; i < request->attribute_count; i++)
        bytes += strlen(request->attributes[i].text);
    for (int i = 0; i < request->state_count; i++)
        bytes += strlen(request->states[i]) + 64;
    return 2 * bytes;
}

static void start(Result *result) {
    Hdf5Writer *hdf5 = result->state = lay_out(&result->arena, &result->request);
    hdf5_begin();
    // Creating the file truncates it and loses the reservation, so the first one only tests for room.
    int number = reserve(result, description_bytes(&result->request));
    hdf5->reserved = 0;
    if (!number && (hdf5->file = create_file(result->output.working)) < 0)
        number = errno ? errno : EIO;
    if (!number)
        number = reserve(result, description_bytes(&result->request));
    if (!number && (!describe(hdf5->file, &result->request) || H5Fflush(hdf5->file, H5F_SCOPE_LOCAL) < 0))
        number = errno ? errno : EIO;
    if (number) {
        sheave_error error;
        result->failed = true;
        output_failure(&result->output, number, &error);
        arena_raise(&result->arena, error.status, "%s", error.message);
    }
}

static sheave_status finish(Result *result, sheave_error *error) {
    Hdf5Writer *hdf5 = result->state;
    if (hdf5->file <= 0)
        return SHEAVE_OK;
    sheave_status status = !result->failed ? write_block(result, error) : SHEAVE_OK;
    haddr_t used = 0;
    bool whole = H5Fflush(hdf5->file, H5F_SCOPE_LOCAL) >= 0 && H5Fget_eoa(hdf5->file, &used) >= 0;
    for (int i = 0; i < hdf5->series_count; i++)
        hdf5_release(hdf5->series[i].dataset);
    // What was claimed and not used is given back.
    if (H5Fclose(hdf5->file) >= 0 && whole && !ftruncate(result->output.descriptor, (off_t)used))
        return status;
    result->stored = 0;
    return output_failure(&result->output, errno, error);
}

const Writer HDF5_WRITER = {.name = "h5", .start = start, .write = write_row, .flush = write_block, .finish = finish};
