// The rows of a CSV file.
#include "io/reading/csv.h"

#include "io/reading/limits.h"
#include "io/reading/values.h"

#include <inttypes.h>
#include <string.h>

// Splits the next row, which quotes can spread over several lines. `line` is left as the last of them.
static Reading split_row(Csv *csv, Line *line, int64_t *first_line, sheave_error *error) {
    *first_line = csv->lines.number + 1;
    do {
        bool was_cut = csv->fields.open && line->cut;
        if (lines_next(&csv->lines, line, error))
            return READ_FAILED;
        if (!line->text && (!csv->fields.open || csv->lines.stopped))
            return READ_END;
        if (!line->text) {
            line->cut = was_cut && csv->lines.number == *first_line;
            fields_restart(&csv->fields, csv->fields.separator);
            error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": a quote is never closed; close or remove it",
                      csv->lines.name, *first_line);
            return line->cut ? READ_BAD_ROW : READ_FAILED;
        }
        if (fields_split(&csv->fields, line->text, line->length, error))
            return READ_FAILED;
        if (csv->fields.too_large) {
            error_set(error, SHEAVE_BAD_INPUT,
                      "%s:%" PRId64
                      ": the row has more than %d columns or %d bytes; look for a quote that is never closed",
                      csv->lines.name, *first_line, MOST_COLUMNS, LONGEST_LINE);
            return READ_FAILED;
        }
        if (csv->fields.open && csv->lines.number == *first_line && csv_is_comment(line->text))
            fields_restart(&csv->fields, csv->fields.separator);
    } while (csv->fields.open);
    return READ_ROW;
}

static bool bad_cell(const Csv *csv, const Record *record, const Binding *binding, const char *fault,
                     sheave_error *error) {
    const char *heading = binding->source < csv->header.count ? csv->header.names[binding->source] : "";
    error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ":%d: '%.60s' in column '%.60s' %s", csv->lines.name, record->line,
              binding->source + 1, csv->fields.texts[binding->source], *heading ? heading : binding->name, fault);
    return false;
}

static bool read_cells(Table *table, Record *record, sheave_error *error) {
    const Csv *csv = table->state;
    const Fields *fields = &csv->fields;
    if (fields->count < csv->fewest || (fields->count > csv->most && fields_filled(fields) > csv->most)) {
        bool commas = fields->count > csv->most && fields->separator == ',';
        error_set(error, SHEAVE_BAD_INPUT,
                  "%s:%" PRId64 ": the row has %d cell%s, not %d; %s, or set log.bad_rows to skip", csv->lines.name,
                  record->line, fields->count, fields->count == 1 ? "" : "s", csv->most,
                  commas ? "quote any cell that has a comma in it" : "correct it");
        return false;
    }
    for (Binding *b = table->mapping->bindings; b <= table->mapping->time; b++)
        if (b->source >= 0)
            b->datum = (Datum){DATUM_TEXT, .text = fields->texts[b->source]};
    Fault fault = values_read(table, record);
    return !fault.binding || bad_cell(csv, record, fault.binding, fault.text, error);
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
static bool ends_short(const Csv *csv, size_t width) {
    for (int i = 0; i < WIDTHS_KEPT && i < csv->width_count; i++)
        if (csv->widths[i] <= width)
            return false;
    return width > 0 && csv->width_count > 0;
}

static Reading next(Table *table, Record *record, sheave_error *error) {
    Csv *csv = table->state;
    const Mapping *mapping = table->mapping;
    for (Line line = {0};;) {
        Reading reading = split_row(csv, &line, &record->line, error);
        if (reading == READ_ROW) {
            // With one column and no stamps, an empty line is a sample without a value.
            if (csv->fields.count == 0 && csv->most == 1 && mapping->time->excluded)
                csv->fields.texts[csv->fields.count++] = memset(csv->fields.store, 0, 1);
            table->notation.ahead = line.text;
            table->notation.ahead_end = csv->lines.end + line.cut;
            if (!read_cells(table, record, error)) {
                if (is_empty(csv, mapping) || csv_is_comment(line.text) || repeats_header(csv))
                    continue;
                reading = table->notation.in_doubt ? READ_FAILED : READ_BAD_ROW;
            }
        }
        size_t width = reading == READ_ROW ? last_width(csv) : 0;
        if (line.cut && (reading == READ_BAD_ROW || ends_short(csv, width))) {
            tally_warn(table->tally, ++table->tally->counts.cut, "%s:%" PRId64 ": the last line %s, and was dropped",
                       table->name, record->line,
                       width ? "seems half written, with a short last number and no line end" : "is half written");
            return READ_END;
        }
        if (line.cut && reading == READ_ROW && csv->fields.count == csv->last_used + 1)
            tally_warn(table->tally, 1,
                       "%s:%" PRId64
                       ": the last line has no line end; if the log was cut short, so may its last number be",
                       table->name, record->line);
        if (width)
            csv->widths[csv->width_count++ % WIDTHS_KEPT] = width;
        return reading;
    }
}

static sheave_status rewind_rows(Table *table, sheave_error *error) {
    Csv *csv = table->state;
    fields_restart(&csv->fields, csv->fields.separator);
    csv->width_count = 0;
    return lines_return(&csv->lines, csv->first_row, error);
}

static double progress(const Table *table) {
    const Lines *lines = &((const Csv *)table->state)->lines;
    int64_t done = lines_mark(lines).offset + lines->after_return;
    return done < lines->size ? (double)done / (double)lines->size : 1;
}

static void close_file(Table *table) {
    Csv *csv = table->state;
    fields_close(&csv->fields);
    lines_close(&csv->lines);
}

static void open_file(Arena *arena, Table *table, const LogFile *file) {
    Csv *csv = table->state = NEW(arena, Csv, 1);
    csv->lines = (Lines){.name = table->name, .stop = table->tally->request->stop, .descriptor = -1};
    table->next = next;
    table->rewind = rewind_rows;
    table->progress = progress;
    table->close = close_file;
    lines_open(arena, &csv->lines, file->path);
    fields_open(arena, &csv->fields);
    table->stream = csv->lines.stream;
    csv_find_columns(arena, csv, table);
    csv->first_row = lines_mark(&csv->lines);
    char mark = table->mapping->decimal;
    table->notation = (Notation){.mark = mark, .stated = mark != 0, .separator = csv->fields.separator};
}

const SourceKind text_source = {NULL, open_file};
