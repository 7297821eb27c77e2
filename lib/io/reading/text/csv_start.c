// From a CSV file's header to its first row: the columns, their units, and how many cells a row must have.
#include "io/format.h"
#include "io/reading/limits.h"
#include "io/reading/text/csv_search.h"
#include "io/reading/values.h"

#include <string.h>
#include <strings.h>

void search_bind(HeaderSearch *search, int width) {
    Csv *csv = search->csv;
    csv->most = search->mapping->tagged && !csv->header.count ? MOST_COLUMNS : width; // each tag has a row of its own
    headings_bind(search->arena, search->table, &csv->header, csv->most, search_place(search));
    for (const Binding *b = search->mapping->bindings; b <= search->mapping->time; b++)
        if (b->source > csv->last_used)
            csv->last_used = b->source;
}

// pandas heads columns without names 0,1,2, which could as well be a row.
static bool counts_from_zero(const Headings *cells) {
    int index = cells->count > 0 && !*cells->names[0];
    for (int i = index; i < cells->count; i++) {
        char number[DECIMAL_ROOM] = "";
        decimal_write_count(number, i - index);
        if (strcmp(cells->names[i], number) != 0)
            return false;
    }
    return cells->count - index > 1;
}

// Whether a file that starts with a line of numbers has that as its header.
static bool heads_by_number(HeaderSearch *search, const Headings *cells) {
    const Mapping *mapping = search->mapping;
    if (search->csv->lines->number > 1 || mapping->header != UNSTATED)
        return search->csv->lines->number == 1 && mapping->header == STATED_TRUE;
    if (!counts_from_zero(cells))
        return false;
    const char *doubt =
        arena_print(search->arena,
                    "%s: this could be a row, or a header of numbers as pandas writes; set %s.header to true or false",
                    search_place(search), mapping->section);
    if (cells->count > 2)
        arena_raise(search->arena, SHEAVE_BAD_INPUT, "%s", doubt);
    tally_warn(search->table->tally, 1, "%s (it was read as a row)", doubt);
    return false;
}

// A row of units has words, and no number, in the columns that are read.
static bool take_units(HeaderSearch *search, const Headings *cells) {
    const Mapping *mapping = search->mapping;
    int words = 0;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        const char *text = b->source >= 0 && b->source < cells->count ? cells->names[b->source] : "";
        if (cell_is_numeric(text) || (*text >= '0' && *text <= '9' && !strchr(text, '/')))
            return false;
        words += !cell_is_missing(b, text);
    }
    for (const Binding *b = mapping->bindings; words && b <= mapping->time; b++)
        if (b->source >= 0 && b->source < cells->count) {
            const char *text = cells->names[b->source], *inner = heading_unit(search->arena, text);
            if (!mapping->skip_metadata || unit_in_file(inner ? inner : text) > 0) // metadata may be any words
                binding_check_unit(search->arena, search->table, search_place(search), b, inner ? inner : text);
        }
    return words > 0;
}

// Sets how many cells a row must have. Trailing notes may be left out, but trailing numbers may not: any cell might be
// the lost one, and the rest would then be shifted.
static void take_first_row(HeaderSearch *search, const Headings *cells) {
    Csv *csv = search->csv;
    csv->fewest = csv->last_used + 1;
    for (int i = csv->fewest; i < cells->count && i < csv->most; i++)
        if (cell_is_numeric(cells->names[i]))
            csv->fewest = i + 1;
    csv->fewest = search->mapping->tagged ? 0 : csv->fields.separator == ' ' ? csv->most : csv->fewest;
    for (int i = 0; i < csv->header.count && i < cells->count; i++)
        if (!strcasecmp(csv->header.names[i], FORMAT_MARK))
            check_format_version(search->arena, search->table, (Datum){DATUM_TEXT, .text = cells->names[i]});
    lines_put_back(csv->lines);
}

static void find_first_row(HeaderSearch *search, char separator) {
    const Mapping *mapping = search->mapping;
    for (bool had_units = false; csv_search_line(search).text;) {
        Headings cells = search_split(search, &search->line, separator, false);
        bool sample = mapping->time->excluded && (cells.count > 0 || search->csv->most == 1);
        if ((!fields_filled(&search->csv->fields) && !sample) ||
            (csv_is_comment(mapping, search->line.text) && cells.count != search->csv->most))
            continue;
        if (!had_units && (had_units = take_units(search, &cells)))
            continue;
        if (!mapping->skip_metadata || !csv_is_metadata(search->csv, mapping) || mapping->time->excluded) {
            take_first_row(search, &cells);
            return;
        }
    }
}

void search_start_table(HeaderSearch *search, char separator) {
    Csv *csv = search->csv;
    Headings cells = search_split(search, &search->line, separator, false);
    search_bind(search, search->by_number ? cells.count : csv->header.count);
    if (search->by_number && !heads_by_number(search, &cells))
        take_first_row(search, &cells);
    else
        find_first_row(search, separator);
    fields_restart(&csv->fields, separator);
    csv->fields.count = 0;
    char mark = search->mapping->decimal;
    search->table->notation = (Notation){.mark = mark, .stated = mark != 0, .separator = separator};
}
