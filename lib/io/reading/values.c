#include "io/reading/values.h"

#include "core/numbers.h"
#include "io/reading/cells.h"
#include "io/stamps.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static double number_of(Datum datum) {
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
        decimal_write(result.text, number_of(datum));
    return result;
}

static bool is_missing(const Binding *binding, Datum datum, double number) {
    for (int i = 0; i < binding->missing.count; i++) {
        double missing = binding->missing.items[i].number;
        if (number == (datum.kind == DATUM_SINGLE ? (float)missing : missing))
            return true;
    }
    return isnan(number);
}

static const char *read_cell(Table *table, const Binding *binding, Cell *cell) {
    Datum datum = binding->datum;
    if (datum.kind == DATUM_TEXT)
        return cell_read(&table->notation, binding, datum.text, cell);
    double value = number_of(datum);
    *cell = (Cell){.present = datum.kind != DATUM_NONE && !is_missing(binding, datum, value)};
    if (!cell->present)
        return NULL;
    if (!binding->count) {
        cell->value = value * binding->scale + binding->offset;
        return isfinite(cell->value) ? NULL : NOT_FINITE;
    }
    if (datum.kind == DATUM_SIGNED || datum.kind == DATUM_UNSIGNED)
        cell->count = datum.whole;
    else if (value == floor(value) && value >= -0x1p63 && value < 0x1p64)
        cell->count = value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
    else
        return NOT_A_COUNT;
    return NULL;
}

// A float is taken as its shortest decimal, so that 1700000000.01 is the stamp that it would be in CSV.
static const char *read_stamp(Table *table, Datum datum, int64_t *stamp) {
    if (datum.kind == DATUM_TEXT)
        return cell_read_stamp(&table->notation, table->mapping, datum.text, stamp);
    if (datum.kind >= DATUM_DATE) {
        *stamp = datum.whole;
        return NULL;
    }
    bool negative = datum.kind == DATUM_SIGNED && datum.whole < 0;
    Decimal number = {.digits = negative ? -datum.natural : datum.natural, .negative = negative};
    if (datum.kind != DATUM_SIGNED && datum.kind != DATUM_UNSIGNED && !decimal_scan(datum_text(datum).text, &number))
        return NOT_A_TIME;
    return mapping_stamp(table->mapping, &number, stamp) ? NULL : STAMP_TOO_LARGE;
}

Fault values_read(Table *table, Record *record) {
    const Mapping *mapping = table->mapping;
    const char *fault;
    if (mapping->time->source >= 0 && (fault = read_stamp(table, mapping->time->datum, &record->stamp)))
        return (Fault){mapping->time, fault};
    for (int i = 0; i < mapping->column_count; i++) {
        const Binding *binding = &mapping->bindings[i];
        if (binding->source >= 0 && (fault = read_cell(table, binding, &record->cells[i])))
            return (Fault){binding, fault};
    }
    return (Fault){0};
}
