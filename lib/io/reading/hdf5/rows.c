// The rows of an HDF5 file, read a block at a time.
#include "io/format.h"
#include "io/reading/hdf5/conventions.h"
#include "io/reading/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BLOCK_ROWS = 4096,
    LARGEST_CHUNK_CACHE = 256 << 20
};

typedef struct Hdf5Reader {
    hid_t file;
    Hdf5Column *columns;
    int count;
    hsize_t rows, next;
} Hdf5Reader;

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

static bool read_block(const Table *table, Hdf5Column *column, hsize_t first, hsize_t rows) {
    hsize_t start[H5S_MAX_RANK], count[H5S_MAX_RANK];
    for (int i = 0; i < H5S_MAX_RANK; i++) {
        start[i] = i == column->place.axis ? first : column->place.line;
        count[i] = i == column->place.axis ? rows : 1;
    }
    vigil_parse(table->tally->request->vigil, table->name);
    // With a memory space of the same rank, HDF5 copies in bulk and not item by item.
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
    vigil_parse(table->tally->request->vigil, NULL);
    return done;
}

static ReadStatus next(Table *table, Record *record, sheave_error *error) {
    Hdf5Reader *hdf5 = table->state;
    if (hdf5->next == hdf5->rows)
        return READ_END;
    size_t at = (size_t)(hdf5->next % BLOCK_ROWS);
    hsize_t left = hdf5->rows - hdf5->next;
    for (Hdf5Column *column = hdf5->columns; at == 0 && column < hdf5->columns + hdf5->count; column++)
        if (!read_block(table, column, hdf5->next, left < BLOCK_ROWS ? left : BLOCK_ROWS)) {
            error_set(error, SHEAVE_BAD_INPUT,
                      "%s:%" PRId64
                      ": %s cannot be read; the file is damaged, or needs a compression plug-in in HDF5_PLUGIN_PATH",
                      table->name, (int64_t)hdf5->next + 1, column->place.dataset);
            return READ_FAILED;
        }
    record->line = (int64_t)++hdf5->next;
    for (const Hdf5Column *column = hdf5->columns; column < hdf5->columns + hdf5->count; column++)
        column->binding->datum = column_datum(column, at);
    Fault fault;
    ReadStatus reading = values_read(table, record, &fault);
    for (const Hdf5Column *column = hdf5->columns; fault.binding && column < hdf5->columns + hdf5->count; column++)
        if (column->binding == fault.binding)
            error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": '%s' in %s %s", table->name, record->line,
                      datum_text(fault.binding->datum).text, column->place.path, fault.text);
    return reading;
}

static sheave_status rewind_rows(Table *table, sheave_error *error) {
    (void)error;
    ((Hdf5Reader *)table->state)->next = 0;
    return SHEAVE_OK;
}

static double progress(const Table *table) {
    const Hdf5Reader *hdf5 = table->state;
    return hdf5->rows ? (double)hdf5->next / (double)hdf5->rows : 1;
}

static void close_file(Table *table) {
    Hdf5Reader *hdf5 = table->state;
    vigil_parse(table->tally->request->vigil, table->name);
    for (int i = 0; i < hdf5->count; i++) {
        hdf5_release(hdf5->columns[i].memory_type);
        hdf5_release(hdf5->columns[i].dataset);
    }
    hdf5_release(hdf5->file);
    vigil_parse(table->tally->request->vigil, NULL);
}

// ---- Opening ----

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

// A type that picks one member out of a compound, by the names that lead to it.
static hid_t type_for(Hdf5Column *column, hid_t stored, const char *const *members) {
    if (!members || !*members) {
        column->size = H5Tget_size(stored);
        return choose_storage(stored, &column->storage);
    }
    hid_t part = H5Tget_member_type(stored, (unsigned)H5Tget_member_index(stored, *members));
    hid_t item = type_for(column, part, members + 1);
    hid_t type =
        item > 0 ? H5Tcreate(H5T_COMPOUND, column->storage == AS_FIXED_TEXT ? TEXT_BYTES : sizeof(Hdf5Item)) : item;
    H5Tinsert(type, *members, 0, item);
    hdf5_release(item);
    hdf5_release(part);
    return type;
}

static void open_column(Arena *arena, Table *table, Binding *binding, Hdf5Place place) {
    Hdf5Reader *hdf5 = table->state;
    Hdf5Column *column = &hdf5->columns[hdf5->count++];
    *column = (Hdf5Column){.binding = binding, .place = place, .dataset = open_dataset(hdf5->file, &place)};
    hid_t stored = H5Dget_type(column->dataset);
    column->memory_type = type_for(column, stored, place.members);
    hdf5_release(stored);
    bool text = column->storage >= AS_FIXED_TEXT;
    if (column->memory_type < 0 || (text && binding->role == ROLE_CELL && !table->mapping->tagged))
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s: %s does not hold plain numbers; give another source in %s",
                    table->name, place.path, binding->key);
    const Hdf5Place *first = &hdf5->columns[0].place;
    if (place.rows != first->rows)
        arena_raise(
            arena, SHEAVE_BAD_INPUT,
            "%s: %s has %llu rows and %s has %llu; if each has its own time, give the file once for each, as NAME=FILE",
            table->name, place.path, (unsigned long long)place.rows, first->path, (unsigned long long)first->rows);
    hdf5->rows = place.rows;
    column->items = NEW(arena, Hdf5Item, BLOCK_ROWS);
    column->texts = text ? NEW(arena, char, BLOCK_ROWS *TEXT_BYTES) : NULL;
    heed_conventions(arena, table, hdf5->file, column);
}

static void heed_format_mark(Arena *arena, Table *table, hid_t file) {
    int version;
    if (!attribute_items(file, FORMAT_MARK, H5T_NATIVE_INT, &version, 1))
        return;
    check_format_version(arena, table, (Datum){DATUM_SIGNED, .whole = version});
    Mapping *mapping = table->mapping;
    mapping_make_plain(mapping);
    mapping->time->from = "t_ns";
    binding_set_tick(mapping->time, 1e-9);
}

static void open_file(Arena *arena, Table *table, const LogFile *log) {
    Mapping *mapping = table->mapping;
    Hdf5Reader *hdf5 = table->state = NEW(arena, Hdf5Reader, 1);
    hdf5->columns = NEW(arena, Hdf5Column, mapping->column_count + 1);
    table->next = next;
    table->rewind = rewind_rows;
    table->progress = progress;
    table->close = close_file;
    hdf5_begin();
    vigil_parse(table->tally->request->vigil, table->name);
    hdf5->file = H5Fopen(log->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (hdf5->file < 0)
        arena_raise(arena, SHEAVE_BAD_INPUT, HDF5_DAMAGED, table->name);
    heed_format_mark(arena, table, hdf5->file);
    const Hdf5Place *places = hdf5_find_columns(arena, hdf5->file, table);
    for (int i = mapping->column_count; i >= 0; i--)
        if (places[i].path)
            open_column(arena, table, &mapping->bindings[i], places[i]);
    vigil_parse(table->tally->request->vigil, NULL);
}

const SourceKind hdf5_source = {recognises, open_file};
