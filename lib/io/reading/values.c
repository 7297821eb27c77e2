#include "io/reading/values.h"

#include "core/numbers.h"
#include "io/format.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

double datum_number(Datum datum) {
    return datum.kind == DATUM_SIGNED     ? (double)datum.whole
           : datum.kind == DATUM_UNSIGNED ? (double)datum.natural
           : datum.kind >= DATUM_DATE     ? 1e-9 * (double)datum.whole
                                          : datum.value;
}

// The decimal that a float was made from: 0.01, not 0.009999999776.
static NumberText single_text(double value) {
    NumberText text = number_rounded(value, FLT_DIG);
    for (int digits = FLT_DIG + 1; digits <= FLT_DECIMAL_DIG && (float)number_read(text.text, NULL) != value; digits++)
        text = number_rounded(value, digits);
    return text;
}

DatumText datum_text(Datum datum) {
    DatumText result = {""};
    if (datum.kind == DATUM_TEXT)
        snprintf(result.text, sizeof result.text, "%.60s", datum.text);
    else if (datum.kind == DATUM_SIGNED)
        decimal_write_count(result.text, datum.whole);
    else if (datum.kind == DATUM_SINGLE)
        snprintf(result.text, sizeof result.text, "%s", single_text(datum.value).text);
    else if (datum.kind != DATUM_NONE)
        decimal_write(result.text, datum_number(datum));
    return result;
}

void fault_describe(const Table *table, const Record *record, Fault fault, const char *heading, int number,
                    sheave_error *error) {
    char column[16] = "";
    if (number)
        snprintf(column, sizeof column, ":%d", number);
    error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 "%s: '%s' in column '%.60s' %s", table->name, record->line, column,
              datum_text(fault.binding->datum).text, heading, fault.text);
}

void check_format_version(Arena *arena, const Table *table, Datum mark) {
    if (number_read(datum_text(mark).text, NULL) > FORMAT_VERSION)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s: a later version of Sheave wrote this file; upgrade to read it",
                    table->name);
}

// ---- Cells ----

static bool is_same(Datum datum, double number, double stated) {
    return number == (datum.kind == DATUM_SINGLE ? (float)stated : stated);
}

static bool is_missing(const Binding *binding, double number) {
    for (int i = 0; i < binding->missing.count; i++)
        if (is_same(binding->datum, number, binding->missing.items[i].number))
            return true;
    return isnan(number);
}

bool count_of_value(double value, int64_t *count) {
    if (!(value == floor(value) && value >= -0x1p63 && value < 0x1p64))
        return false;
    *count = value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
    return true;
}

// Increments that are not whole are left in the cell's value, for shaping.c.
static const char *read_cell(Table *table, const Binding *binding, Cell *cell) {
    Datum datum = binding->datum;
    Decimal number;
    bool text = datum.kind == DATUM_TEXT, present = datum.kind != DATUM_NONE;
    *cell = (Cell){0};
    const char *fault = text ? cell_read(&table->notation, binding, datum.text, &number, &present) : NULL;
    if (fault || !present)
        return fault;
    bool counts = binding->count && binding->scale == 1;
    if (text && counts && !binding->missing.count && decimal_count(&number, &cell->count)) { // no need of a double
        cell->present = true;
        return NULL;
    }
    double value = text ? decimal_value(&number, datum.text) : datum_number(datum);
    if (is_missing(binding, value))
        return NULL;
    cell->present = true;
    if (counts && (datum.kind == DATUM_SIGNED || datum.kind == DATUM_UNSIGNED)) {
        cell->count = datum.whole;
        return NULL;
    }
    if (counts && (text ? decimal_count(&number, &cell->count) : count_of_value(value, &cell->count)))
        return NULL;
    if (binding->count && !binding->increments)
        return NOT_A_COUNT;
    cell->value = value * binding->scale + binding->offset;
    return isfinite(cell->value) ? NULL : NOT_FINITE;
}

// ---- Stamps ----

// 23:59:60 reads as the first second of the next day. The stamps after it are moved on, so that time stays true.
static void heed_leap_second(Table *table, const Record *record, const char *text, int64_t *stamp) {
    if (strstr(text, ":60")) {
        int64_t start = *stamp - *stamp % NANOSECONDS_PER_SECOND;
        if (start == table->leap_second || !stamp_may_be_leap_second(start))
            return;
        table->leap_second = start;
        tally_warn(table->tally, 1, "%s:%" PRId64 ": this is a leap second; t counts it, so later dates are 1 s ahead",
                   table->name, record->line);
    } else if (table->leap_second && *stamp >= table->leap_second && *stamp < INT64_MAX - NANOSECONDS_PER_SECOND) {
        *stamp += NANOSECONDS_PER_SECOND;
    }
}

// The spacing of floats near the stamp, in seconds.
static double resolution_of(const Binding *time) {
    float size = fabsf((float)time->datum.value);
    return (nextafterf(size, INFINITY) - size) * time->scale;
}

// A float is taken as its shortest decimal, so that 1700000000.01 is the stamp that it would be in CSV.
static const char *read_stamp(Table *table, const Binding *time, int64_t *stamp) {
    const Mapping *mapping = table->mapping;
    Datum datum = time->datum;
    if (datum.kind == DATUM_TEXT)
        return cell_read_stamp(&table->notation, mapping, time, stamp, &table->dated);
    if (datum.kind >= DATUM_DATE) {
        table->dated |= datum.kind == DATUM_DATE;
        *stamp = datum.whole;
        return NULL;
    }
    bool negative = datum.kind == DATUM_SIGNED && datum.whole < 0;
    Decimal number = {.digits = negative ? -datum.natural : datum.natural, .negative = negative};
    if (datum.kind != DATUM_SIGNED && datum.kind != DATUM_UNSIGNED && !decimal_scan(datum_text(datum).text, &number))
        return NOT_A_TIME;
    if (datum.kind == DATUM_SINGLE && (table->resolution = resolution_of(time)) > 1 && fabs(datum.value) > 0x1p24)
        return "is a 32-bit float, too coarse for so large a stamp; save the time in 64 bits, or give log.time.rate";
    return mapping_stamp(mapping, time, &number, stamp) ? NULL : STAMP_TOO_LARGE;
}

static Fault read_time(Table *table, Record *record) {
    const Mapping *mapping = table->mapping;
    const char *last_text = NULL;
    record->stamp = 0;
    for (const Binding *part = mapping->time; part >= mapping->bindings + mapping->time_parts.first; part--) {
        int64_t stamp;
        const char *fault = read_stamp(table, part, &stamp);
        if (fault || __builtin_add_overflow(record->stamp, stamp, &record->stamp))
            return (Fault){part, fault ? fault : STAMP_TOO_LARGE};
        last_text = part->datum.kind == DATUM_TEXT ? part->datum.text : last_text;
    }
    if (table->dated && last_text)
        heed_leap_second(table, record, last_text, &record->stamp);
    return (Fault){0};
}

// ---- Rows ----

static bool matches(const Table *table, Binding *tag) {
    Datum datum = tag->datum;
    Decimal number;
    if (tag->source < 0 || datum.kind == DATUM_NONE)
        return false;
    if (table->sightings && table->sightings->tag == tag)
        sightings_add(table->sightings, datum.kind == DATUM_TEXT ? datum.text : datum_text(datum).text);
    bool same = datum.kind != DATUM_TEXT ? is_same(datum, datum_number(datum), tag->tag.number)
                : isnan(tag->tag.number) ? !strcasecmp(datum.text, tag->tag.text)
                                         : decimal_scan(datum.text, &number) &&
                                               decimal_value(&number, datum_text(datum).text) == tag->tag.number;
    tag->seen |= same;
    return same;
}

// Takes away the data of the cells whose tags do not match, and tells whether any cell is left.
static bool select_cells(const Table *table, Fault *fault) {
    const Mapping *mapping = table->mapping;
    bool any = false;
    for (Binding *b = mapping->bindings; b < mapping->time; b++) {
        if (b->role != ROLE_CELL || b->source < 0)
            continue;
        int tag = b->tags.first;
        while (tag < b->tags.end && matches(table, &mapping->bindings[tag]))
            tag++;
        if (tag < b->tags.end)
            b->datum.kind = DATUM_NONE;
        else if (b->datum.kind == DATUM_NONE && !table->keyed && table->notation.separator)
            *fault = (Fault){b, "is missing from the row; correct it, or set log.bad_rows to skip"};
        b->seen |= b->datum.kind != DATUM_NONE || fault->binding == b;
        any |= b->datum.kind != DATUM_NONE;
    }
    return any || fault->binding;
}

ReadStatus values_read(Table *table, Record *record, Fault *fault) {
    const Mapping *mapping = table->mapping;
    *fault = (Fault){0};
    table->notation.in_doubt = false;
    if ((mapping->tagged || table->keyed) && !select_cells(table, fault))
        return READ_OTHER;
    if (!fault->binding && mapping->time->source >= 0)
        *fault = read_time(table, record);
    for (int i = 0; i < mapping->column_count && !fault->binding; i++) {
        const Binding *binding = &mapping->bindings[i];
        if (binding->source >= 0 && binding->role == ROLE_CELL &&
            (fault->text = read_cell(table, binding, &record->cells[i])))
            fault->binding = binding;
    }
    return !fault->binding ? READ_ROW : table->notation.in_doubt ? READ_FAILED : READ_BAD_ROW;
}
