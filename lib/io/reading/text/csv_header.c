// The header is the first line that holds the model's columns under some separator. Where all of them go by number
// there need be none, and the table starts at the first line with numbers in those places.
#include "io/format.h"
#include "io/reading/limits.h"
#include "io/reading/text/csv_search.h"
#include "io/reading/text/hints.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

// A comma can also be a decimal mark and a space can pad, so the others are tried first.
static const char SEPARATORS[] = ";\t|, ";

enum {
    MOST_NUMERIC_TITLES = 20, // lines in a row; any more are the data, and the header has been missed
    MOST_HEADER_LINES = 64
};

static void must(HeaderSearch *search, sheave_status status, const sheave_error *error) {
    if (status != SHEAVE_OK)
        arena_raise(search->arena, status, "%s", error->message);
}

const char *search_place(HeaderSearch *search) {
    return arena_print(search->arena, "%s:%" PRId64, search->table->name, search->csv->lines->number);
}

TextLine csv_search_line(HeaderSearch *search) {
    sheave_error error;
    must(search, lines_next(search->csv->lines, &search->line, &error), &error);
    return search->line;
}

Headings search_split(HeaderSearch *search, const TextLine *line, char separator, bool marked) {
    Fields *fields = &search->csv->fields;
    size_t prefix = marked ? strspn(line->text, "#%") : 0;
    sheave_error error;
    fields_restart(fields, separator);
    must(search, fields_split(fields, line->text + prefix, line->length - prefix, &error), &error);
    if (fields->too_large && separator != ' ')
        arena_raise(search->arena, SHEAVE_BAD_INPUT, "%s: there are more than %d columns; leave some out",
                    search_place(search), MOST_COLUMNS);
    return (Headings){.names = fields->texts, .count = fields->count, .marked = prefix > 0};
}

// The separators worth trying on the line: those in it, or for a single column any one that is no decimal mark.
static void list_separators(const Mapping *mapping, const TextLine *line, char list[sizeof SEPARATORS]) {
    char *end = list;
    if (mapping->separator)
        *end++ = mapping->separator;
    for (const char *c = SEPARATORS; *c && !mapping->separator; c++)
        if (memchr(line->text, *c, line->length))
            *end++ = *c;
    if (end == list || (mapping->decimal == ',' && !mapping->separator && *list == ',' && mapping->time->excluded))
        *(end = list) = mapping->decimal == ',' ? ';' : ',', end++;
    *end = '\0';
}

// ---- Judging a line ----

static bool has_format_mark(HeaderSearch *search, const TextLine *line) {
    for (const char *c = SEPARATORS; *c && memchr(line->text, '_', line->length); c++) {
        Headings headings = search_split(search, line, *c, false);
        for (int i = 1; i < headings.count; i++)
            if (!strcasecmp(headings.names[i], FORMAT_MARK) && !csv_is_comment(search->mapping, line->text))
                return true;
    }
    return false;
}

static bool needs_no_header(const Mapping *mapping) {
    bool any = false;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        if (b->required && !b->excluded && !b->position)
            return false;
        any |= b->position && !b->excluded;
    }
    return any;
}

static void keep_header(HeaderSearch *search, const Headings *found) {
    char **names = NEW(search->arena, char *, found->count);
    for (int i = 0; i < found->count; i++)
        names[i] = arena_print(search->arena, "%s", found->names[i]);
    search->csv->header = (Headings){names, found->count, search_place(search), found->marked};
}

// Keeps the line if it is the best so far, and tells whether it has all that is required.
static bool try_as_header(HeaderSearch *search, const TextLine *line, char separator) {
    const Mapping *mapping = search->mapping;
    Headings headings = search_split(search, line, separator, true);
    int found = 0, columns = 0, wanted = 0, rival;
    bool complete = !search->csv->fields.open && !search->by_number;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        if (b->excluded)
            continue;
        bool named = headings_find(&headings, mapping, b, &rival) >= 0;
        bool there = b->position ? b->position <= headings.count || b->quoted : named;
        found += named;
        complete &= there || !b->required;
        wanted += b->role == ROLE_CELL;
        columns += b->role == ROLE_CELL && there;
    }
    complete &= found > 0 && (columns > 0 || wanted == 0);
    if (complete || found > search->score) {
        keep_header(search, &headings);
        search->score = found;
    }
    return complete;
}

// How many numbered columns hold numbers, or 0 if more hold words. So a row with one bad cell is reported, and not
// skipped as a title.
static int score_as_row(HeaderSearch *search, const TextLine *line, char separator) {
    const Mapping *mapping = search->mapping;
    Headings cells = search_split(search, line, separator, false);
    int numbers = 0, words = 0;
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++) {
        if (!b->position || b->excluded || (mapping->tagged && b->role != ROLE_TIME && !mapping->rate))
            continue;
        if (b->position > cells.count)
            words += b->required;
        else if (cell_is_numeric(cells.names[b->position - 1]))
            numbers += b == mapping->time ? 2 : 1;
        else if (!cell_is_missing(b, cells.names[b->position - 1]) && b->role != ROLE_TAG)
            words += b == mapping->time ? 2 : 1;
    }
    return numbers >= words && (cells.count > 1 || mapping->time->excluded) ? numbers : 0;
}

// Gives the separator if the table starts at this line, and otherwise 0.
static char try_line(HeaderSearch *search, const TextLine *line) {
    if (has_format_mark(search, line)) {
        mapping_make_plain(search->mapping);
        search->by_number = false;
    }
    char separators[sizeof SEPARATORS], chosen = 0;
    list_separators(search->mapping, line, separators);
    int best = 0;
    for (const char *c = separators; *c; c++) {
        if (search->mapping->header != STATED_FALSE && try_as_header(search, line, *c))
            return *c;
        int score =
            search->by_number && !csv_is_comment(search->mapping, line->text) ? score_as_row(search, line, *c) : 0;
        if (score > best) {
            best = score;
            chosen = *c;
        }
    }
    return chosen;
}

// A heading in quotes may hold a line break. Since a title may hold a lone quote, the lines are also tried one by one.
static char try_joined_lines(HeaderSearch *search) {
    const TextLine *line = &search->line;
    bool odd = false, was_open = search->open.text != NULL;
    for (size_t i = 0; i < line->length; i++)
        odd ^= line->text[i] == '"';
    if (search->by_number || (!odd && !was_open))
        return 0;
    char *text = arena_print(search->arena, "%.*s%s%.*s\n", (int)search->open.length, was_open ? search->open.text : "",
                             was_open ? " " : "", (int)line->length, line->text);
    TextLine joined = {.text = text, .length = strlen(text) - 1};
    bool closed = odd && was_open;
    search->open_count = closed ? 0 : search->open_count + 1;
    search->open = closed                                                                   ? (TextLine){0}
                   : search->open_count > MOST_HEADER_LINES || joined.length > LONGEST_LINE ? (TextLine){0}
                                                                                            : joined;
    return (char)(closed && joined.length <= LONGEST_LINE ? try_line(search, &joined) : 0);
}

// ---- Giving up ----

static void look_for_hint(HeaderSearch *search) {
    const Mapping *mapping = search->mapping;
    int rival;
    for (const Binding *b = mapping->bindings; b <= mapping->time && !search->hint; b++)
        if (!b->excluded && !b->position && headings_find(&search->csv->header, mapping, b, &rival) < 0)
            search->hint = hint_for_line(mapping, b, &search->line);
    if (!search->hint && !search->score && !is_utf8(search->line.text, search->line.length))
        search->hint = SAVE_AS_UTF8;
}

static _Noreturn void raise_no_table(HeaderSearch *search) {
    const Lines *lines = search->csv->lines;
    const Mapping *mapping = search->mapping;
    const char *name = search->table->name;
    if (lines->binary)
        arena_raise(search->arena, SHEAVE_BAD_INPUT,
                    "%s: this is neither UTF-8 text nor an HDF5 file; save it as CSV in UTF-8, or set %s.encoding, as "
                    "to utf-16",
                    name, mapping->section);
    if (lines->number == 0)
        arena_raise(search->arena, SHEAVE_BAD_INPUT, "%s: the log is empty; check how it was saved", name);
    if (search->by_number)
        arena_raise(search->arena, SHEAVE_BAD_INPUT,
                    "%s: no row has numbers in the columns that the model's log: section gives; check those column "
                    "numbers, or give log.prefix if each line has one",
                    name);
    if (search->score && !search->hint)
        search_bind(search, search->csv->header.count);
    Spelling wanted = {.wrong = ""};
    for (const Binding *b = mapping->bindings; b <= mapping->time; b++)
        if (!b->excluded)
            spelling_offer(&wanted, b->from ? b->from : b->name);
    arena_raise(search->arena, SHEAVE_BAD_INPUT,
                "%s: no header names the model's columns (%s); %s, or give headings or column numbers in %s and "
                "%s.columns",
                name, wanted.choices,
                search->hint    ? search->hint
                : search->score ? "rename the file's"
                                : "add one",
                mapping->time->key, mapping->section);
}

HeaderSearch *csv_search(Arena *arena, Csv *csv, Lines *lines, Table *table) {
    HeaderSearch *search = NEW(arena, HeaderSearch, 1);
    *search = (HeaderSearch){.arena = arena, .csv = csv, .table = table, .mapping = table->mapping};
    search->by_number = needs_no_header(table->mapping);
    csv->lines = lines;
    fields_open(arena, &csv->fields, !table->mapping->no_quotes);
    return search;
}

bool csv_starts(HeaderSearch *search) {
    const TextLine *line = &search->line;
    if (!line->text || search->numeric > MOST_NUMERIC_TITLES || search->csv->lines->number > MOST_TITLE_LINES + 1)
        raise_no_table(search);
    search->numeric = *line->text >= '0' && *line->text <= '9' ? search->numeric + 1 : 0;
    char separator = try_joined_lines(search);
    if (!separator)
        separator = try_line(search, line);
    if (separator)
        search_start_table(search, separator);
    else
        look_for_hint(search);
    return separator != 0;
}
