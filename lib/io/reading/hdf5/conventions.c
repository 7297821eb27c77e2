#include "io/reading/hdf5/conventions.h"

#include "io/format.h"
#include "io/reading/values.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static _Noreturn void refuse(Arena *arena, const Table *table, const Hdf5Column *column, const char *why) {
    arena_raise(arena, SHEAVE_BAD_INPUT, "%s: %s %s, or give another source in %s", table->name, column->place.path,
                why, column->binding->key);
}

// ---- MATLAB and pandas ----

// MATLAB stores an empty array as its dimensions, and text and objects as numbers; none may pass for readings. The
// search for the class also finds int8 to int64, as the ends of the unsigned names.
static void heed_matlab(Arena *arena, const Table *table, const Hdf5Column *column) {
    AttributeText class = attribute_text(column->dataset, "MATLAB_class");
    if (attribute_number(column->dataset, "MATLAB_empty", 0) != 0)
        refuse(arena, table, column, "is an empty MATLAB array; save it with its values");
    if (*class.text &&
        !strstr(" double single logical uint8 uint16 uint32 uint64 ", arena_print(arena, "%s ", class.text)))
        refuse(arena, table, column, arena_print(arena, "is a MATLAB %s; save it as numbers", class.text));
}

static AttributeText pandas_attribute(Arena *arena, const Hdf5Column *column, const char *name) {
    const char *member = column->place.member;
    return attribute_text(column->dataset, member ? arena_print(arena, "%s_%s", member, name) : name);
}

// Times are whole ticks of a type such as timedelta64 or datetime64[us].
static void heed_pandas(Arena *arena, const Table *table, Hdf5Column *column) {
    if (!strcmp(pandas_attribute(arena, column, "meta").text, "category"))
        refuse(arena, table, column, "holds the codes of a pandas categorical; save it after astype(float)");
    static const char *const NAMES[] = {"dtype", "kind", "value_type"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES && column->storage == AS_SIGNED; i++) {
        AttributeText type = pandas_attribute(arena, column, NAMES[i]);
        bool date = !strncmp(type.text, "datetime64", strlen("datetime64"));
        if (!date && strncmp(type.text, "timedelta64", strlen("timedelta64")) != 0)
            continue;
        column->moment = date ? DATUM_DATE : DATUM_SPAN;
        column->tick = strstr(type.text, "[s")    ? 1000000000
                       : strstr(type.text, "[ms") ? 1000000
                       : strstr(type.text, "[us") ? 1000
                                                  : 1;
    }
    if (column->moment && column->binding->role == ROLE_CELL &&
        (column->binding->unit_stated || column->binding->count))
        column->moment = DATUM_NONE; // the model says what the ticks are
}

// ---- netCDF and CF ----

// What netCDF puts where nothing was written. Bytes have no default fill.
static void add_default_fill(Hdf5Column *column) {
    uint64_t top = UINT64_C(1) << (8 * column->size - 1);
    int wide = column->size == 8;
    Hdf5Item *fill = &column->fills[column->fill_count++];
    if (column->storage == AS_SIGNED)
        fill->natural = -top + 1 + wide;
    else if (column->storage == AS_UNSIGNED)
        fill->natural = 2 * top - 1 - wide;
    else
        fill->value = 0x1.ep+122;
}

static void heed_fills(hid_t file, Hdf5Column *column) {
    hid_t dataset = column->dataset;
    column->fill_count = attribute_items(dataset, FORMAT_FILL_ATTRIBUTE, column->memory_type, column->fills, 1);
    bool netcdf = H5Aexists(file, "_NCProperties") > 0 || H5Aexists(dataset, "_Netcdf4Coordinates") > 0 ||
                  H5Aexists(dataset, "_Netcdf4Dimid") > 0;
    if (!column->fill_count && netcdf && column->size > 1 && column->size <= 8)
        add_default_fill(column);
    column->fill_count += attribute_items(dataset, "missing_value", column->memory_type,
                                          column->fills + column->fill_count, MOST_FILLS - 1);
    for (int i = 0; i < column->fill_count && column->storage == AS_SINGLE; i++)
        column->fills[i].value = (float)column->fills[i].value;
    if (column->storage == AS_SIGNED && column->size < 8 &&
        !strcasecmp(attribute_text(dataset, "_Unsigned").text, "true"))
        column->mask = (UINT64_C(1) << 8 * column->size) - 1;
    double range[2] = {-INFINITY, INFINITY};
    if (attribute_items(dataset, "valid_range", H5T_NATIVE_DOUBLE, range, 2) != 2) {
        attribute_items(dataset, "valid_min", H5T_NATIVE_DOUBLE, &range[0], 1);
        attribute_items(dataset, "valid_max", H5T_NATIVE_DOUBLE, &range[1], 1);
    }
    column->least = range[0];
    column->most = column->mask && range[1] < 0 ? range[1] + (double)column->mask + 1 : range[1];
}

static bool is_near(double value, double other) {
    return fabs(fabs(value / other) - 1) < 1e-3;
}

// A model may repeat the file's scale and offset, as version 1.0 needed. They are not applied twice.
static void heed_packing(const Table *table, Hdf5Column *column, const char *unit) {
    Binding *binding = column->binding;
    double scale = attribute_number(column->dataset, "scale_factor", 1);
    double offset = attribute_number(column->dataset, "add_offset", 0);
    double unit_size = binding->unit_size ? binding->unit_size : 1;
    bool is_files_unit = unit && is_near(unit_in_file(unit), unit_size) && binding->unit_size;
    if (binding->unit_stated &&
        (is_near(binding->scale / unit_size, scale) || (is_near(binding->scale, scale) && !is_files_unit))) {
        offset = binding->offset != 0 ? 0 : offset / scale;
        scale = 1;
    } else if (scale != 1 && !is_near(binding->scale, unit_size)) {
        tally_warn(table->tally, 1, "%s: %s is unpacked by its scale_factor of %g, and then scaled as %s says",
                   table->name, column->place.path, scale, binding->key);
    }
    if (binding->role == ROLE_CELL && !binding->count) { // so that `missing` meets the number as it is stored
        binding->offset += offset * binding->scale;
        binding->scale *= scale;
    } else {
        column->scale = scale;
        column->offset = offset;
    }
}

// "milliseconds since 2026-03-01 10:00:00". What the model states comes first. Cuts `units` down to the part that is
// still to be checked.
static void heed_time_units(Arena *arena, Table *table, const Hdf5Column *column, char *units) {
    Mapping *mapping = table->mapping;
    char *since = strcasestr(units, " since ");
    if (!since)
        return;
    *since = '\0';
    bool days = !strcasecmp(units, "days") || !strcasecmp(units, "day") || !strcmp(units, "d");
    double tick = days ? 86400 : unit_in_file(units);
    if (!column->binding->unit_stated && tick == 0)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s: %s counts %s, which is no known unit of time; state %s.time.unit",
                    table->name, column->place.path, units, mapping->section);
    if (!column->binding->unit_stated) {
        binding_set_tick(column->binding, tick);
        *units = '\0';
    }
    // In another calendar, or from such a moment as "start", the steps are still right.
    AttributeText calendar = attribute_text(column->dataset, "calendar");
    Epoch epoch;
    if (!mapping->has_epoch &&
        (!*calendar.text || strstr(calendar.text, "gregorian") || !strcmp(calendar.text, "standard")) &&
        stamp_read_epoch(since + strlen(" since "), &epoch)) {
        mapping->has_epoch = true;
        mapping->epoch = epoch;
    }
}

// ---- Virtual datasets ----

static bool has_dataset(const char *file_name, const char *dataset_name) {
    hid_t file = H5Fopen(file_name, H5F_ACC_RDONLY, H5P_DEFAULT), dataset = H5Dopen2(file, dataset_name, H5P_DEFAULT);
    hdf5_release(dataset);
    hdf5_release(file);
    return dataset > 0;
}

// In the places where HDF5 looks: as it is named, and beside the log.
static bool source_exists(const char *log, const char *file_name, const char *dataset_name) {
    if (!strcmp(file_name, "."))
        return has_dataset(log, dataset_name);
    char beside[2 * PATH_MAX];
    snprintf(beside, sizeof beside, "%.*s%s", (int)(basename(log) - log), log,
             *file_name == '/' ? basename(file_name) : file_name);
    return has_dataset(beside, dataset_name) || has_dataset(file_name, dataset_name);
}

// HDF5 gives zeros for a source that it cannot find. Sources named by a %b pattern are not checked, since any number of
// them may exist.
static void check_sources(Arena *arena, const Table *table, const Hdf5Column *column) {
    hid_t layout = H5Dget_create_plist(column->dataset);
    size_t count = 0;
    if (H5Pget_layout(layout) == H5D_VIRTUAL)
        H5Pget_virtual_count(layout, &count);
    char file_name[PATH_MAX] = "", dataset_name[PATH_MAX] = "";
    bool whole = true;
    for (size_t i = 0; whole && i < count; i++)
        whole = H5Pget_virtual_filename(layout, i, file_name, sizeof file_name - 1) >= 0 &&
                H5Pget_virtual_dsetname(layout, i, dataset_name, sizeof dataset_name - 1) >= 0 &&
                (strstr(file_name, "%b") || strstr(dataset_name, "%b") ||
                 source_exists(table->name, file_name, dataset_name));
    hdf5_release(layout);
    if (!whole)
        refuse(arena, table, column,
               arena_print(arena, "is virtual, and its source %.200s in %.200s is absent; put that beside the log",
                           dataset_name, file_name));
}

void heed_conventions(Arena *arena, Table *table, hid_t file, Hdf5Column *column) {
    column->scale = 1;
    column->least = -INFINITY;
    column->most = INFINITY;
    check_sources(arena, table, column);
    heed_matlab(arena, table, column);
    heed_pandas(arena, table, column);
    const char *unit = heading_unit(arena, column->place.path);
    AttributeText units = attribute_text(column->dataset, "units");
    if (!*units.text)
        units = attribute_text(column->dataset, "unit");
    bool own = !column->place.member; // a table's attributes are not any one member's
    if (own && column->binding == table->mapping->time)
        heed_time_units(arena, table, column, units.text);
    unit = own && *units.text ? units.text : unit;
    binding_check_unit(arena, table, table->name, column->binding, unit);
    if (own && column->storage < AS_FIXED_TEXT) {
        heed_fills(file, column);
        heed_packing(table, column, unit);
    }
}

Datum column_datum(const Hdf5Column *column, size_t at) {
    if (column->texts)
        return (Datum){DATUM_TEXT, .text = column->texts + at * TEXT_BYTES};
    Hdf5Item item = column->items[at];
    for (int i = 0; i < column->fill_count; i++)
        if (item.whole == column->fills[i].whole)
            return (Datum){0};
    item.natural &= column->mask ? column->mask : UINT64_MAX;
    Datum datum = item_datum(column->storage, item);
    double number = datum_number(datum);
    if (number < column->least || number > column->most)
        return (Datum){0};
    if (column->moment) {
        bool valid = item.whole != INT64_MIN && !__builtin_mul_overflow(item.whole, column->tick, &datum.whole);
        datum.kind = valid ? column->moment : DATUM_NONE;
    } else if (column->scale != 1 || column->offset != 0) {
        datum = (Datum){DATUM_DOUBLE, .value = number * column->scale + column->offset};
    }
    return datum;
}
