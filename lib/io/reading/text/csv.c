// The rows of a CSV file.
#include "io/reading/text/csv.h"

#include "io/reading/limits.h"
#include "io/reading/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool csv_is_comment(const Mapping *mapping, const char *line) {
    bool error_value = line[0] == '#' && line[1] >= 'A' && line[1] <= 'Z' &&
                       strchr("!?", line[1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")]);
    return !mapping->no_comments &&
           ((line[0] == '#' && !error_value) || line[0] == '%' || (line[0] == '/' && line[1] == '/') ||
            (line[0] == '`' && !strncmp(line, "```", 3)));
}

static bool starts_as_number(const char *text) {
    text += strspn(text, "+-.\" ");
    return *text >= '0' && *text <= '9';
}

bool csv_is_metadata(const Csv *csv, const Mapping *mapping) {
    const Fields *fields = &csv->fields;
    int first = 0, time = mapping->time->source;
    while (first < fields->count && !*fields->texts[first])
        first++;
    return first < fields->count && !starts_as_number(fields->texts[first]) &&
           (time < 0 || time >= fields->count || !starts_as_number(fields->texts[time]));
}

// ---- Splitting ----

// Whether it would be a row with a number in each column that is read, were quotes nothing special.
static bool looks_like_row(const Csv *csv, const Mapping *mapping, const TextLine *line) {
    const char *at = line->text, *end = at + line->length;
    int numbers = 0;
    for (int field = 0; field <= csv->last_used; field++) {
        if (!at)
            return false;
        for (const Binding *b = mapping->bindings; b <= mapping->time; b++)
            if (b->source == field && starts_as_number(at))
                numbers++;
            else if (b->source == field && b == mapping->time)
                return false;
        at = memchr(at, csv->fields.separator, (size_t)(end - at));
        at = at ? at + 1 + (*at == ' ' ? strspn(at + 1, " ") : 0) : NULL;
    }
    return numbers > 0;
}

static ReadStatus refuse_quote(Csv *csv, const Table *table, int64_t number, const char *what, sheave_error *error) {
    fields_restart(&csv->fields, csv->fields.separator);
    error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": a quote %s; close or remove it, or set %s.quotes to false",
              table->name, number, what, table->mapping->section);
    return READ_FAILED;
}

// Splits the row that starts at `line`. Quotes can spread it over more lines, but not over what look like other rows.
static ReadStatus split_row(Csv *csv, const Table *table, TextLine *line, sheave_error *error) {
    int64_t first = csv->lines->number;
    for (bool in_row = false;;) {
        if (fields_split(&csv->fields, line->text, line->length, error))
            return READ_FAILED;
        if (csv->fields.too_large) {
            error_set(error, SHEAVE_BAD_INPUT,
                      "%s:%" PRId64
                      ": the row has more than %d columns or %d bytes; look for a quote that is never closed",
                      table->name, first, MOST_COLUMNS, LONGEST_LINE);
            return READ_FAILED;
        }
        if (!csv->fields.open)
            return READ_ROW;
        if (line->cut && csv->lines->number == first) { // half written
            refuse_quote(csv, table, first, "is never closed", error);
            return READ_BAD_ROW;
        }
        in_row = in_row || looks_like_row(csv, table->mapping, line);
        if (lines_next(csv->lines, line, error))
            return READ_FAILED;
        if (!line->text)
            return csv->lines->input.stopped ? READ_END : refuse_quote(csv, table, first, "is never closed", error);
        if (in_row && looks_like_row(csv, table->mapping, line))
            return refuse_quote(csv, table, first, "is never closed in its row, and would swallow the next", error);
    }
}

// ---- Rows ----

static ReadStatus read_cells(Csv *csv, Table *table, Record *record, sheave_error *error) {
    const Fields *fields = &csv->fields;
    Mapping *mapping = table->mapping;
    if (fields->count < csv->fewest || (fields->count > csv->most && fields_filled(fields) > csv->most)) {
        bool commas = fields->count > csv->most && fields->separator == ',';
        error_set(error, SHEAVE_BAD_INPUT,
                  "%s:%" PRId64 ": the row has %d cell%s, not %d; %s, or set log.bad_rows to skip", table->name,
                  record->line, fields->count, fields->count == 1 ? "" : "s", csv->most,
                  commas ? "quote any cell that has a comma in it" : "correct it");
        return READ_BAD_ROW;
    }
    for (Binding *b = mapping->bindings; b <= mapping->time; b++)
        b->datum = b->source >= 0 && b->source < fields->count ? (Datum){DATUM_TEXT, .text = fields->texts[b->source]}
                                                               : (Datum){0};
    Fault fault;
    ReadStatus reading = values_read(table, record, &fault);
    if (fault.binding) {
        int source = fault.binding->source;
        const char *heading = source < csv->header.count ? csv->header.names[source] : "";
        fault_describe(table, record, fault, *heading ? heading : fault.binding->name, source + 1, error);
    }
    return reading;
}

static bool is_empty(const Csv *csv, const Mapping *mapping) {
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++)
        if (b->source >= 0 && b->source < csv->fields.count && *csv->fields.texts[b->source])
            return false;
    return csv->fields.count > csv->last_used || !fields_filled(&csv->fields);
}

// As where logs have been joined end to end.
static bool repeats_header(const Csv *csv) {
    for (int i = 0; i < csv->header.count; i++)
        if (i >= csv->fields.count || strcmp(csv->fields.texts[i], csv->header.names[i]) != 0)
            return false;
    return csv->header.count > 0;
}

// The length of the number that ends the row, or 0 if the last cell is unused or holds none.
static size_t last_width(const Csv *csv) {
    const char *text = csv->fields.count == csv->last_used + 1 ? csv->fields.texts[csv->last_used] : "";
    return strpbrk(text, "0123456789") ? strlen(text) : 0;
}

// Many editors leave out the last line end, so that alone does not show that a number has lost digits.
RowEnding csv_ending(const Csv *csv) {
    size_t width = last_width(csv);
    bool shorter = width > 0 && csv->width_count > 0;
    for (int i = 0; i < WIDTHS_KEPT && i < csv->width_count; i++)
        shorter &= width < csv->widths[i];
    return shorter ? ENDING_SHORT : csv->fields.count <= csv->last_used + 1 ? ENDING_OPEN : ENDING_WHOLE;
}

// Skips a comment. If the first column is unused it may hold notes such as #2, so a comment that looks like a row gets
// a warning.
static ReadStatus pass_comment(Csv *csv, const Table *table, const TextLine *line) {
    bool first_is_read = false;
    for (const Binding *b = table->mapping->bindings; b <= table->mapping->time; b++)
        first_is_read |= b->source == 0;
    bool after_number = csv->fields.count > 0 && cell_is_numeric(csv->fields.texts[0]);
    if (!first_is_read && !after_number && looks_like_row(csv, table->mapping, line))
        tally_warn(table->tally, ++csv->doubted_comments,
                   "%s:%" PRId64 ": the line was passed over as a comment; if it is a row, set %s.comments to false",
                   table->name, csv->lines->number, table->mapping->section);
    return READ_OTHER;
}

ReadStatus csv_next(Csv *csv, Table *table, Record *record, TextLine *line, sheave_error *error) {
    const Mapping *mapping = table->mapping;
    if (lines_next(csv->lines, line, error))
        return READ_FAILED;
    if (!line->text)
        return READ_END;
    if (csv_is_comment(mapping, line->text))
        return pass_comment(csv, table, line);
    record->line = csv->lines->number;
    ReadStatus reading = split_row(csv, table, line, error);
    if (reading != READ_ROW)
        return reading;
    // With one column and no stamps, an empty line is a sample without a value.
    if (csv->fields.count == 0 && csv->most == 1 && mapping->time->excluded)
        csv->fields.texts[csv->fields.count++] = memset(csv->fields.store, 0, 1);
    table->notation.ahead = line->text;
    table->notation.ahead_end = csv->lines->end + line->cut;
    reading = repeats_header(csv) ? READ_OTHER : read_cells(csv, table, record, error);
    size_t width = reading == READ_ROW && !line->cut ? last_width(csv) : 0;
    if (width)
        csv->widths[csv->width_count++ % WIDTHS_KEPT] = width;
    if (reading != READ_BAD_ROW)
        return reading;
    bool metadata = csv_is_metadata(csv, mapping);
    if (is_empty(csv, mapping) || (metadata && mapping->skip_metadata))
        return READ_OTHER;
    size_t used = strlen(error->message);
    if (metadata)
        snprintf(error->message + used, sizeof error->message - used, " (or log.metadata, for rows of words)");
    return READ_BAD_ROW;
}

void csv_restart(Csv *csv) {
    fields_restart(&csv->fields, csv->fields.separator);
    csv->width_count = csv->doubted_comments = 0;
}
