// The rows of an HDF5 file, read a block at a time.
#include "core/numbers.h"
#include "io/format.h"
#include "io/reading/cells.h"
#include "io/reading/hdf5_columns.h"
#include "io/reading/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BLOCK_ROWS = 4096,
    TEXT_BYTES = 64,
    LARGEST_CHUNK_CACHE = 256 << 20
};

typedef enum Storage {
    AS_SIGNED,
    AS_UNSIGNED,
    AS_FLOAT,
    AS_FIXED_TEXT,
    AS_VARIABLE_TEXT
} Storage;

typedef union Item {
    int64_t whole;
    uint64_t natural;
    double value;
    char *text;
} Item;

typedef struct Column {
    const Binding *binding;
    Hdf5Place place;
    Storage storage;
    hid_t dataset, memory_type;
    bool has_fill;
    Item fill;
    Item *items; // [BLOCK_ROWS]
    char *texts; // [BLOCK_ROWS x TEXT_BYTES] for stamps that are text
} Column;

typedef struct Hdf5 {
    hid_t file;
    Column *columns;
    int count;
    hsize_t rows, next;
    Notation notation;
} Hdf5;

static bool recognises(const LogFile *log) {
    const char *path = log->path;
    static const char SIGNATURE[] = "\x89HDF\r\n\x1a\n";
    struct stat facts;
    FILE *file = strcmp(path, "-") != 0 && !stat(path, &facts) && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    // The signature follows a user block, if there is one, as in MATLAB's files. Starting HDF5 to ask takes
    // milliseconds.
    bool found = false;
    char bytes[sizeof SIGNATURE - 1];
    for (off_t at = 0; !found && !fseeko(file, at, SEEK_SET) && fread(bytes, sizeof bytes, 1, file);
         at = at ? 2 * at : 512)
        found = !memcmp(bytes, SIGNATURE, sizeof bytes);
    fclose(file);
    return found;
}

// ---- Rows ----

static bool read_block(Column *column, hsize_t first, hsize_t rows) {
    hsize_t start[H5S_MAX_RANK], count[H5S_MAX_RANK];
    for (int i = 0; i < H5S_MAX_RANK; i++) {
        start[i] = i == column->place.axis ? first : column->place.line;
        count[i] = i == column->place.axis ? rows : 1;
    }
    // HDF5 copies whole runs only between spaces of the same shape.
    hid_t from = H5Dget_space(column->dataset), to = H5Screate_simple(H5Sget_simple_extent_ndims(from), count, NULL);
    void *buffer = column->storage == AS_FIXED_TEXT ? (void *)column->texts : column->items;
    bool done = H5Sselect_hyperslab(from, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
                H5Dread(column->dataset, column->memory_type, to, from, H5P_DEFAULT, buffer) >= 0;
    hdf5_release(to);
    hdf5_release(from);
    for (hsize_t i = 0; done && column->storage == AS_VARIABLE_TEXT && i < rows; i++) {
        char *text = column->items[i].text;
        snprintf(column->texts + i * TEXT_BYTES, TEXT_BYTES, "%s", text ? text : "");
        H5free_memory(text);
    }
    return done;
}

static double value_of(const Column *column, Item item) {
    return column->storage == AS_FLOAT    ? item.value
           : column->storage == AS_SIGNED ? (double)item.whole
                                          : (double)item.natural;
}

static const char *read_cell(const Column *column, Item item, Cell *cell) {
    const Binding *binding = column->binding;
    double value = value_of(column, item);
    *cell = (Cell){0};
    if (isnan(value) || (column->has_fill && item.whole == column->fill.whole) || binding_is_missing(binding, value))
        return NULL;
    cell->present = true;
    if (!binding->count) {
        cell->value = value * binding->scale + binding->offset;
        return isfinite(cell->value) ? NULL : NOT_FINITE;
    }
    if (column->storage == AS_FLOAT && !(value == floor(value) && value >= -0x1p63 && value < 0x1p64))
        return NOT_A_COUNT;
    cell->count = column->storage != AS_FLOAT ? item.whole : value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
    return NULL;
}

// A float is taken as its shortest decimal, so that 1700000000.01 is the stamp that it would be in CSV.
static const char *read_stamp(Hdf5 *hdf5, const Mapping *mapping, const Column *column, size_t at, int64_t *stamp) {
    if (column->texts)
        return cell_read_stamp(&hdf5->notation, mapping, column->texts + at * TEXT_BYTES, stamp);
    Item item = column->items[at];
    bool negative = column->storage == AS_SIGNED && item.whole < 0;
    Decimal number = {.digits = negative ? -item.natural : item.natural, .negative = negative};
    if (column->has_fill && item.whole == column->fill.whole)
        return NOT_A_TIME;
    if (column->storage == AS_FLOAT) {
        char text[DECIMAL_ROOM + 1];
        *decimal_write(text, item.value) = '\0';
        if (!decimal_scan(text, &number))
            return NOT_A_TIME;
    }
    return mapping_stamp(mapping, &number, stamp) ? NULL : STAMP_TOO_LARGE;
}

static Reading next(Table *table, Record *record, sheave_error *error) {
    Hdf5 *hdf5 = table->state;
    const Mapping *mapping = table->mapping;
    if (hdf5->next == hdf5->rows)
        return READ_END;
    size_t at = (size_t)(hdf5->next % BLOCK_ROWS);
    hsize_t left = hdf5->rows - hdf5->next;
    for (Column *column = hdf5->columns; at == 0 && column < hdf5->columns + hdf5->count; column++)
        if (!read_block(column, hdf5->next, left < BLOCK_ROWS ? left : BLOCK_ROWS)) {
            error_set(error, SHEAVE_BAD_INPUT,
                      "%s:%" PRId64
                      ": %s cannot be read; the file is damaged, or needs a compression plug-in in HDF5_PLUGIN_PATH",
                      table->name, (int64_t)hdf5->next + 1, column->place.dataset);
            return READ_FAILED;
        }
    record->line = (int64_t)++hdf5->next;
    for (const Column *column = hdf5->columns; column < hdf5->columns + hdf5->count; column++) {
        const char *fault =
            column->binding == mapping->time
                ? read_stamp(hdf5, mapping, column, at, &record->stamp)
                : read_cell(column, column->items[at], &record->cells[column->binding - mapping->bindings]);
        if (!fault)
            continue;
        error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": '%s' in %s %s", table->name, record->line,
                  column->texts ? column->texts + at * TEXT_BYTES
                                : number_text(value_of(column, column->items[at])).text,
                  column->place.path, fault);
        return READ_BAD_ROW;
    }
    return READ_ROW;
}

static sheave_status rewind_rows(Table *table, sheave_error *error) {
    (void)error;
    ((Hdf5 *)table->state)->next = 0;
    return SHEAVE_OK;
}

static double progress(const Table *table) {
    const Hdf5 *hdf5 = table->state;
    return hdf5->rows ? (double)hdf5->next / (double)hdf5->rows : 1;
}

static void close_file(Table *table) {
    Hdf5 *hdf5 = table->state;
    for (int i = 0; i < hdf5->count; i++) {
        hdf5_release(hdf5->columns[i].memory_type);
        hdf5_release(hdf5->columns[i].dataset);
    }
    hdf5_release(hdf5->file);
}

// ---- Opening ----

// The type in which to hold items of the type `stored`; negative if they are neither numbers nor text.
static hid_t choose_storage(hid_t stored, Storage *storage) {
    H5T_class_t class = H5Tget_class(stored);
    if (class == H5T_INTEGER || class == H5T_ENUM || class == H5T_FLOAT) {
        *storage = class == H5T_FLOAT ? AS_FLOAT : H5Tget_sign(stored) == H5T_SGN_NONE ? AS_UNSIGNED : AS_SIGNED;
        return H5Tcopy(*storage == AS_FLOAT    ? H5T_NATIVE_DOUBLE
                       : *storage == AS_SIGNED ? H5T_NATIVE_INT64
                                               : H5T_NATIVE_UINT64);
    }
    if (class != H5T_STRING)
        return H5I_INVALID_HID;
    *storage = H5Tis_variable_str(stored) > 0 ? AS_VARIABLE_TEXT : AS_FIXED_TEXT;
    hid_t type = H5Tcopy(stored);
    if (*storage == AS_VARIABLE_TEXT ||
        (H5Tset_size(type, TEXT_BYTES) >= 0 && H5Tset_strpad(type, H5T_STR_NULLTERM) >= 0))
        return type;
    hdf5_release(type);
    return H5I_INVALID_HID;
}

// Reads an attribute of one item, as `type`, or as text into TEXT_BYTES if `type` is 0.
static bool read_attribute(hid_t object, const char *name, hid_t type, void *item) {
    if (H5Aexists(object, name) <= 0)
        return false;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute),
          stored = H5Aget_type(attribute);
    Storage storage = AS_SIGNED;
    hid_t text_type = type ? H5I_INVALID_HID : choose_storage(stored, &storage);
    char *text = NULL;
    bool done = H5Sget_simple_extent_npoints(space) == 1 && (type || storage >= AS_FIXED_TEXT) &&
                H5Aread(attribute, type ? type : text_type, storage == AS_VARIABLE_TEXT ? (void *)&text : item) >= 0;
    if (text) {
        snprintf(item, TEXT_BYTES, "%s", text);
        H5free_memory(text);
    }
    hdf5_release(text_type);
    hdf5_release(stored);
    hdf5_release(space);
    hdf5_release(attribute);
    return done;
}

// With a cache too small for the chunks that one block crosses, each would be decompressed again for every block.
static hid_t open_dataset(hid_t file, const Hdf5Place *place) {
    hid_t dataset = H5Dopen2(file, place->dataset, H5P_DEFAULT);
    hid_t layout = H5Dget_create_plist(dataset), type = H5Dget_type(dataset), space = H5Dget_space(dataset);
    hsize_t chunk[H5S_MAX_RANK], size[H5S_MAX_RANK];
    int rank = H5Pget_layout(layout) == H5D_CHUNKED && H5Sget_simple_extent_dims(space, size, NULL) > 0
                   ? H5Pget_chunk(layout, H5S_MAX_RANK, chunk)
                   : 0;
    double bytes = (double)H5Tget_size(type);
    for (int i = 0; i < rank; i++)
        bytes *= (double)chunk[i] + (i == place->axis ? BLOCK_ROWS + (double)chunk[i] : (double)size[i] - 1);
    hdf5_release(space);
    hdf5_release(type);
    hdf5_release(layout);
    hdf5_release(dataset);
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, (size_t)fmin(bytes, LARGEST_CHUNK_CACHE), 0);
    dataset = H5Dopen2(file, place->dataset, access);
    hdf5_release(access);
    return dataset;
}

static void choose_type(Column *column) {
    const char *member = column->place.member;
    hid_t whole = H5Dget_type(column->dataset);
    hid_t part = member ? H5Tget_member_type(whole, (unsigned)H5Tget_member_index(whole, member)) : H5I_INVALID_HID;
    hid_t item = column->memory_type = choose_storage(member ? part : whole, &column->storage);
    if (item > 0 && member) {
        column->memory_type = H5Tcreate(H5T_COMPOUND, column->storage == AS_FIXED_TEXT ? TEXT_BYTES : sizeof(Item));
        H5Tinsert(column->memory_type, member, 0, item);
        hdf5_release(item);
    }
    hdf5_release(part);
    hdf5_release(whole);
}

static void heed_attributes(Arena *arena, const Table *table, Column *column) {
    const Binding *binding = column->binding;
    char unit[TEXT_BYTES] = "";
    const char *stated = heading_unit(arena, column->place.path);
    if (!column->place.member &&
        (read_attribute(column->dataset, "units", 0, unit) || read_attribute(column->dataset, "unit", 0, unit)))
        stated = unit;
    binding_check_unit(arena, table, table->name, binding, stated);
    if (!binding->count && !binding->unit_stated && H5Aexists(column->dataset, "scale_factor") > 0)
        arena_raise(arena, SHEAVE_BAD_INPUT,
                    "%s: %s has a scale_factor, which is not applied unasked; give the scale and offset in %s",
                    table->name, column->place.path, binding->key);
    column->has_fill = !column->place.member && column->storage < AS_FIXED_TEXT &&
                       read_attribute(column->dataset, FORMAT_FILL_ATTRIBUTE, column->memory_type, &column->fill);
}

static void open_column(Arena *arena, Table *table, const Binding *binding, Hdf5Place place) {
    Hdf5 *hdf5 = table->state;
    Column *column = &hdf5->columns[hdf5->count++];
    *column = (Column){.binding = binding, .place = place, .dataset = open_dataset(hdf5->file, &place)};
    choose_type(column);
    bool text = column->storage >= AS_FIXED_TEXT;
    if (column->memory_type < 0 || (text && binding != table->mapping->time))
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s: %s does not hold plain numbers; give another source in %s",
                    table->name, place.path, binding->key);
    const Hdf5Place *first = &hdf5->columns[0].place;
    if (place.rows != first->rows)
        arena_raise(
            arena, SHEAVE_BAD_INPUT,
            "%s: %s has %llu rows and %s has %llu; if each has its own time, give the file once for each, as NAME=FILE",
            table->name, place.path, (unsigned long long)place.rows, first->path, (unsigned long long)first->rows);
    hdf5->rows = place.rows;
    column->items = NEW(arena, Item, BLOCK_ROWS);
    column->texts = text ? NEW(arena, char, BLOCK_ROWS *TEXT_BYTES) : NULL;
    heed_attributes(arena, table, column);
}

static void heed_format_mark(Arena *arena, Table *table, hid_t file) {
    int version;
    if (!read_attribute(file, FORMAT_MARK, H5T_NATIVE_INT, &version))
        return;
    if (version > FORMAT_VERSION)
        arena_raise(arena, SHEAVE_BAD_INPUT, FORMAT_TOO_NEW, table->name);
    Mapping *mapping = table->mapping;
    mapping_make_plain(mapping);
    mapping->time->from = "t_ns";
    mapping->time->unit_stated = true;
    mapping->time->unit_size = 1e-9;
    mapping->power = 0;
}

static void open_file(Arena *arena, Table *table, const LogFile *log) {
    Mapping *mapping = table->mapping;
    Hdf5 *hdf5 = table->state = NEW(arena, Hdf5, 1);
    hdf5->columns = NEW(arena, Column, mapping->column_count + 1);
    table->next = next;
    table->rewind = rewind_rows;
    table->progress = progress;
    table->close = close_file;
    hdf5_begin();
    hdf5->file = H5Fopen(log->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (hdf5->file < 0)
        arena_raise(arena, SHEAVE_BAD_INPUT, HDF5_DAMAGED, table->name);
    heed_format_mark(arena, table, hdf5->file);
    const Hdf5Place *places = hdf5_find_columns(arena, hdf5->file, table->name, mapping);
    for (int i = mapping->column_count; i >= 0; i--)
        if (places[i].path)
            open_column(arena, table, &mapping->bindings[i], places[i]);
}

const SourceKind hdf5_source = {recognises, open_file};
