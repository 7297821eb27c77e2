#include "io/reading/text/keyed.h"

#include "core/hash.h"
#include "io/format.h"
#include "io/reading/text/csv.h"
#include "io/reading/values.h"

#include <inttypes.h>

enum {
    MOST_JSON_TITLES = 2 // lines in a row; any more are the table
};

void keyed_open(Arena *arena, Keyed *keyed, Lines *lines, const Mapping *mapping) {
    keyed->lines = lines;
    keyed->places = NEW(arena, int, mapping->column_count + 1);
    pairs_open(arena, &keyed->pairs);
}

// Column numbers are ignored here. A name with a unit must be asked for as it is, or have the unit stated, since a key
// can first appear at any row, too late to refuse the file.
static int find_place(Keyed *keyed, const Mapping *mapping, const Binding *binding) {
    Headings headings = {.names = keyed->pairs.names, .count = keyed->pairs.count};
    int rival, place = binding->excluded ? -1 : headings_find(&headings, mapping, binding, &rival);
    if (place >= 0 && rival >= 0)
        keyed->doubled = binding;
    bool unchecked = place >= 0 && !binding->unit_stated && !binding->count && strpbrk(headings.names[place], "([") &&
                     !(binding->from && !strcmp(binding->from, headings.names[place]));
    return unchecked ? -1 : place;
}

// Most lines have the same names as the one before, and reuse its places.
static void place_bindings(Keyed *keyed, const Mapping *mapping) {
    uint64_t layout = HASH_START;
    for (int i = 0; i < keyed->pairs.count; i++)
        layout = hash_text(layout, keyed->pairs.names[i]);
    if (layout == keyed->layout)
        return;
    keyed->layout = layout;
    keyed->doubled = NULL;
    for (int i = 0; i <= mapping->column_count; i++)
        keyed->places[i] = find_place(keyed, mapping, &mapping->bindings[i]);
}

static bool has_name(const Pairs *pairs, const char *name) {
    for (int i = 0; i < pairs->count; i++)
        if (!strcmp(pairs->names[i], name))
            return true;
    return false;
}

// A line of JSON may also be the title of a CSV file, so one alone must have the time and a column.
bool keyed_starts(Keyed *keyed, Table *table, const TextLine *line) {
    Mapping *mapping = table->mapping;
    if (!line->text)
        return keyed->objects > 0;
    bool json = !pairs_from_json(&keyed->pairs, line);
    if (json && has_name(&keyed->pairs, FORMAT_MARK))
        mapping_make_plain(mapping);
    if (mapping->label) {
        keyed->pairs.count = 0;
        return !memmem(line->text, line->length, FORMAT_MARK, strlen(FORMAT_MARK));
    }
    keyed->first_object = keyed->objects ? keyed->first_object : keyed->lines->number;
    keyed->objects = json ? keyed->objects + 1 : line->length ? 0 : keyed->objects;
    if (!json)
        return false;
    keyed->layout = 0;
    place_bindings(keyed, mapping);
    bool any = false;
    for (int i = 0; i < mapping->time_parts.first; i++)
        any |= keyed->places[i] >= 0;
    return (any && (mapping->time->excluded || keyed->places[mapping->column_count] >= 0)) ||
           keyed->objects > MOST_JSON_TITLES;
}

void keyed_bind(Keyed *keyed, Table *table) {
    Mapping *mapping = table->mapping;
    table->keyed = true;
    table->notation.mark = mapping->label ? mapping->decimal : '.';
    table->notation.stated = table->notation.mark != 0;
    for (Binding *b = mapping->bindings; b <= mapping->time; b++) {
        b->source = b->excluded ? -1 : 0;
        b->from = b->quoted ? b->quoted : b->from;
        b->position = 0;
    }
    keyed->layout = 0;
    place_bindings(keyed, mapping);
    for (int i = 0; i < mapping->column_count; i++) // a stream cannot be surveyed, so its first line must do
        mapping->bindings[i].seen = table->stream && !mapping->tagged && keyed->places[i] >= 0;
}

static ReadStatus read_pairs(Keyed *keyed, Table *table, Record *record, sheave_error *error) {
    Mapping *mapping = table->mapping;
    const Pairs *pairs = &keyed->pairs;
    for (int i = 0; table->sightings && !table->sightings->tag && i < pairs->count; i++)
        sightings_add(table->sightings, pairs->names[i]);
    place_bindings(keyed, mapping);
    for (int i = 0; i <= mapping->column_count; i++)
        mapping->bindings[i].datum =
            keyed->places[i] < 0 ? (Datum){0} : (Datum){DATUM_TEXT, .text = pairs->texts[keyed->places[i]]};
    Fault fault;
    ReadStatus reading = values_read(table, record, &fault);
    if (keyed->doubled && reading != READ_OTHER) {
        error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": two cells could be '%s'; give the right one's name in %s",
                  table->name, record->line, keyed->doubled->name, keyed->doubled->key);
        return READ_BAD_ROW;
    }
    if (!fault.binding)
        return reading;
    int place = keyed->places[fault.binding - mapping->bindings];
    if (place >= 0)
        fault_describe(table, record, fault, pairs->names[place], 0, error);
    else
        error_set(error, SHEAVE_BAD_INPUT,
                  "%s:%" PRId64 ": the row has no '%s'; say where the time is in %s, or give %s.time.rate", table->name,
                  record->line, binding_label(mapping, fault.binding), fault.binding->key, mapping->section);
    return reading;
}

ReadStatus keyed_next(Keyed *keyed, Table *table, Record *record, TextLine *line, sheave_error *error) {
    const Mapping *mapping = table->mapping;
    if (lines_next(keyed->lines, line, error))
        return READ_FAILED;
    if (!line->text)
        return READ_END;
    record->line = keyed->lines->number;
    char first = line->text[strspn(line->text, " \t")];
    if (first == '\n' || csv_is_comment(mapping, line->text) ||
        (!mapping->label && first != '{' && mapping->skip_metadata))
        return READ_OTHER;
    const char *fault =
        mapping->label ? pairs_from_labels(&keyed->pairs, line, mapping) : pairs_from_json(&keyed->pairs, line);
    if (!fault)
        return read_pairs(keyed, table, record, error);
    error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": the line %s; correct it, or set log.%s to skip", table->name,
              record->line, fault, mapping->label || first == '{' ? "bad_rows" : "metadata");
    return READ_BAD_ROW;
}
