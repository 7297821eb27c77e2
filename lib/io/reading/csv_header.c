// The header is the first line that holds the model's columns under some separator. Where all of them go by number
// there need be none, and the table starts at the first line with numbers in those places.
#include "core/names.h"
#include "io/format.h"
#include "io/reading/csv.h"
#include "io/reading/limits.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

// A comma can also be a decimal mark and a space can pad, so the others are tried first.
static const char SEPARATORS[] = ";\t|, ";

enum {
    MOST_NUMERIC_TITLES = 20 // lines in a row; any more are the data, and the header has been missed
};

typedef struct Search {
    Arena *arena;
    Csv *csv;
    const Table *table;
    Mapping *mapping;
    Line line;
    bool foreign;   // some line was not UTF-8
    bool by_number; // no header is needed
    struct {
        char *text;
        size_t length;
        int64_t number;
        int score;
        char separator;
    } best; // the line most like a header so far
} Search;

bool csv_is_comment(const char *line) {
    bool error_value = line[0] == '#' && line[1] >= 'A' && line[1] <= 'Z' &&
                       strchr("!?", line[1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")]);
    return (line[0] == '#' && !error_value) || line[0] == '%' || !strncmp(line, "//", 2) || !strncmp(line, "```", 3);
}

static void must(Search *search, sheave_status status, const sheave_error *error) {
    if (status != SHEAVE_OK)
        arena_raise(search->arena, status, "%s", error->message);
}

static bool next_line(Search *search) {
    static const char ORDER_MARK[] = "\xef\xbb\xbf";
    sheave_error error;
    Line *line = &search->line;
    must(search, lines_next(&search->csv->lines, line, &error), &error);
    if (line->text && !strncmp(line->text, ORDER_MARK, strlen(ORDER_MARK))) {
        line->text += strlen(ORDER_MARK);
        line->length -= strlen(ORDER_MARK);
    }
    search->foreign |= line->text && !is_utf8(line->text, line->length);
    return line->text != NULL;
}

static Headings split(Search *search, const char *text, size_t length, char separator) {
    Csv *csv = search->csv;
    sheave_error error;
    fields_restart(&csv->fields, separator);
    must(search, fields_split(&csv->fields, text, length, &error), &error);
    if (csv->fields.too_large && separator != ' ')
        arena_raise(search->arena, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": there are more than %d columns; leave some out",
                    csv->lines.name, csv->lines.number, MOST_COLUMNS);
    return (Headings){.names = csv->fields.texts, .count = csv->fields.count};
}

// NumPy and MATLAB write the header as a comment.
static Headings split_header(Search *search, const char *text, size_t length, char separator) {
    size_t prefix = strspn(text, "#%");
    return split(search, text + prefix, length - prefix, separator);
}

// The separators worth trying on the line: those in it, or for a single column any one that is no decimal mark.
static void list_separators(const Search *search, char list[sizeof SEPARATORS]) {
    const Mapping *mapping = search->mapping;
    char *end = list;
    if (mapping->separator)
        *end++ = mapping->separator;
    for (const char *c = SEPARATORS; *c && !mapping->separator; c++)
        if (memchr(search->line.text, *c, search->line.length))
            *end++ = *c;
    if (end == list || (mapping->decimal == ',' && !mapping->separator && *list == ',' && mapping->time->excluded))
        *(end = list) = mapping->decimal == ',' ? ';' : ',', end++;
    *end = '\0';
}

static bool has_format_mark(Search *search) {
    const Line *line = &search->line;
    for (const char *c = SEPARATORS; *c && memmem(line->text, line->length, "_", 1); c++) {
        Headings headings = split_header(search, line->text, line->length, *c);
        for (int i = 1; i < headings.count; i++)
            if (!strcasecmp(headings.names[i], FORMAT_MARK) && !csv_is_comment(line->text))
                return true;
    }
    return false;
}

// ---- Judging a line ----

static bool needs_no_header(const Mapping *mapping) {
    bool any = false;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        if (b->required && !b->position)
            return false;
        any |= b->position && !b->excluded;
    }
    return any;
}

// Remembers the line if it is the best so far, and tells whether it has all that is required.
static bool try_as_header(Search *search, char separator) {
    const Mapping *mapping = search->mapping;
    const Line *line = &search->line;
    Headings headings = split_header(search, line->text, line->length, separator);
    int found = 0, columns = 0, wanted = 0, rival;
    bool complete = true;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        bool named = !b->excluded && headings_find(&headings, mapping, b, &rival) >= 0;
        bool here = b->position ? !b->excluded && b->position <= headings.count : named;
        found += named;
        complete &= here || !b->required;
        wanted += b != mapping->time && !b->excluded;
        columns += b != mapping->time && here;
    }
    complete &= found > 0 && (columns > 0 || wanted == 0) && !search->by_number;
    if (complete || found > search->best.score) {
        search->best.text = memcpy(NEW(search->arena, char, line->length + 2), line->text, line->length + 1);
        search->best.length = line->length;
        search->best.number = search->csv->lines.number;
        search->best.score = found;
        search->best.separator = separator;
    }
    return complete;
}

// How many numbered columns hold numbers, or 0 if more hold words. One word is a fault to report, not a title to pass.
static int score_as_row(Search *search, char separator) {
    const Mapping *mapping = search->mapping;
    Headings cells = split(search, search->line.text, search->line.length, separator);
    int numbers = 0, words = 0;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        if (!b->position || b->excluded)
            continue;
        if (b->position > cells.count)
            words += b->required;
        else if (cell_is_numeric(cells.names[b->position - 1]))
            numbers += b == mapping->time ? 2 : 1;
        else if (!cell_is_missing(b, cells.names[b->position - 1]))
            words += b == mapping->time ? 2 : 1;
    }
    return numbers >= words && (cells.count > 1 || mapping->time->excluded) ? numbers : 0;
}

// Gives the separator if the table starts at this line, and otherwise 0.
static char try_line(Search *search) {
    if (has_format_mark(search)) {
        mapping_make_plain(search->mapping);
        search->by_number = false;
    }
    char separators[sizeof SEPARATORS], chosen = 0;
    list_separators(search, separators);
    int best = 0;
    for (const char *c = separators; *c; c++) {
        if (try_as_header(search, *c))
            return *c;
        int score = search->by_number && !csv_is_comment(search->line.text) ? score_as_row(search, *c) : 0;
        if (score > best) {
            best = score;
            chosen = *c;
        }
    }
    return chosen;
}

// ---- Binding ----

static void keep_header(Search *search, char separator) {
    Csv *csv = search->csv;
    Headings found = split_header(search, search->best.text, search->best.length, separator);
    char **names = NEW(search->arena, char *, found.count);
    for (int i = 0; i < found.count; i++)
        names[i] = arena_print(search->arena, "%s", found.names[i]);
    csv->header =
        (Headings){names, found.count, arena_print(search->arena, "%s:%" PRId64, csv->lines.name, search->best.number)};
}

static void bind_all(Search *search, int width) {
    Csv *csv = search->csv;
    csv->most = width;
    headings_bind(search->arena, search->table, &csv->header, width,
                  arena_print(search->arena, "%s:%" PRId64, csv->lines.name, csv->lines.number));
    for (const Binding *b = search->mapping->bindings; b <= search->mapping->time; b++)
        if (b->source > csv->last_used)
            csv->last_used = b->source;
}

static _Noreturn void raise_no_table(Search *search) {
    const Lines *lines = &search->csv->lines;
    const Mapping *mapping = search->mapping;
    if (lines->binary && lines->stream)
        arena_raise(search->arena, SHEAVE_BAD_INPUT,
                    "%s: this is not UTF-8 text; a stream must be CSV, so give an HDF5 file by its name", lines->name);
    if (lines->binary)
        arena_raise(search->arena, SHEAVE_BAD_INPUT,
                    "%s: this is neither UTF-8 text nor an HDF5 file; save it as CSV in UTF-8", lines->name);
    if (lines->number == 0)
        arena_raise(search->arena, SHEAVE_BAD_INPUT, "%s: the log is empty; check how it was saved", lines->name);
    if (search->by_number)
        arena_raise(
            search->arena, SHEAVE_BAD_INPUT,
            "%s: no row has numbers in the columns that the model's log: section gives; check those column numbers",
            lines->name);
    if (search->best.score) {
        keep_header(search, search->best.separator);
        bind_all(search, search->csv->header.count);
    }
    Spelling wanted = {.wrong = ""};
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++)
        if (!b->excluded)
            spelling_offer(&wanted, b->from ? b->from : b->name);
    arena_raise(search->arena, SHEAVE_BAD_INPUT,
                "%s: no header names the model's columns (%s); %s, or give headings or column numbers in "
                "%s and %s.columns",
                lines->name, wanted.choices,
                search->foreign      ? SAVE_AS_UTF8
                : search->best.score ? "rename the file's"
                                     : "add one",
                mapping->time->key, mapping->section);
}

// ---- Below the header ----

// A row of units has words, and no number, in the columns that are read.
static bool take_units(Search *search, const Headings *cells) {
    const Mapping *mapping = search->mapping;
    int words = 0;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        const char *text = b->source >= 0 && b->source < cells->count ? cells->names[b->source] : "";
        if (cell_is_numeric(text) || (*text >= '0' && *text <= '9' && !strchr(text, '/')))
            return false;
        words += !cell_is_missing(b, text);
    }
    if (!words)
        return false;
    const char *place = arena_print(search->arena, "%s:%" PRId64, search->csv->lines.name, search->csv->lines.number);
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++)
        if (b->source >= 0 && b->source < cells->count) {
            const char *text = cells->names[b->source], *inner = heading_unit(search->arena, text);
            binding_check_unit(search->arena, search->table, place, b, inner ? inner : text);
        }
    return true;
}

// A row may leave out notes at its end. One that lacks a number has lost a cell, and any cell may be the one.
static void take_first_row(Search *search, const Headings *cells) {
    Csv *csv = search->csv;
    csv->fewest = csv->last_used + 1;
    for (int i = csv->fewest; i < cells->count && i < csv->most; i++)
        if (cell_is_numeric(cells->names[i]) || csv->fields.separator == ' ')
            csv->fewest = i + 1;
    if (csv->fields.separator == ' ')
        csv->fewest = csv->most;
    for (int i = 0; i < csv->header.count && i < cells->count; i++) {
        Decimal version;
        if (!strcasecmp(csv->header.names[i], FORMAT_MARK) && decimal_scan(cells->names[i], &version) &&
            decimal_value(&version, cells->names[i]) > FORMAT_VERSION)
            arena_raise(search->arena, SHEAVE_BAD_INPUT, FORMAT_TOO_NEW, csv->lines.name);
    }
    lines_put_back(&csv->lines, &search->line);
}

static void find_first_row(Search *search, char separator) {
    for (bool had_units = false; next_line(search);) {
        Headings cells = split(search, search->line.text, search->line.length, separator);
        bool sample = search->mapping->time->excluded && (cells.count > 0 || search->csv->most == 1);
        if ((!fields_filled(&search->csv->fields) && !sample) ||
            (csv_is_comment(search->line.text) && cells.count != search->csv->most))
            continue;
        if (had_units || !take_units(search, &cells)) {
            take_first_row(search, &cells);
            return;
        }
        had_units = true;
    }
}

void csv_find_columns(Arena *arena, Csv *csv, const Table *table) {
    Mapping *mapping = table->mapping;
    Search search = {
        .arena = arena, .csv = csv, .table = table, .mapping = mapping, .by_number = needs_no_header(mapping)};
    char separator = 0;
    for (int numeric = 0; !separator;) {
        if (numeric > MOST_NUMERIC_TITLES || csv->lines.number > MOST_TITLE_LINES || !next_line(&search)) {
            if (csv->lines.stopped)
                return;
            raise_no_table(&search);
        }
        numeric = *search.line.text >= '0' && *search.line.text <= '9' ? numeric + 1 : 0;
        separator = try_line(&search);
    }
    if (search.best.score)
        keep_header(&search, separator);
    if (search.by_number) {
        Headings cells = split(&search, search.line.text, search.line.length, separator);
        bind_all(&search, cells.count);
        take_first_row(&search, &cells);
    } else {
        bind_all(&search, csv->header.count);
        find_first_row(&search, separator);
    }
    fields_restart(&csv->fields, separator);
}
