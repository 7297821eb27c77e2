#include "io/reading/headings.h"

#include "core/names.h"
#include "core/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef enum HeadingMatch {
    MATCH_NONE,
    MATCH_SYNONYM, // "time" for "t"
    MATCH_LOOSE,   // but for case, spaces in place of underscores, or a unit in brackets
    MATCH_EXACT
} HeadingMatch;

static int fold(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == ' ' ? '_' : c;
}

static bool is_bracketed(const char *text) {
    return (*text == '(' || *text == '[') && strchr(")]", text[strlen(text) - 1]);
}

static bool fits_loosely(const char *heading, const char *wanted) {
    for (; *wanted; heading++, wanted++)
        if (fold(*heading) != fold(*wanted))
            return false;
    heading += strspn(heading, " ");
    // "enc[2]" is an element of an array, not "enc" in some unit.
    return !*heading || (is_bracketed(heading) && heading[1 + strspn(heading + 1, "0123456789") + 1]);
}

static const char *wanted_name(const Binding *binding) {
    return binding->from ? binding->from : binding->name;
}

// Whether a binding asks for exactly this heading. With both t and T in a model, neither may take the other's column.
static bool is_spoken_for(const Mapping *mapping, const char *heading) {
    for (const Binding *other = mapping->bindings; other <= mapping->time; other++)
        if (!other->position && !strcmp(heading, wanted_name(other)))
            return true;
    return false;
}

static HeadingMatch fit_of(const Mapping *mapping, const Binding *binding, const char *heading) {
    bool any_time = binding == mapping->time && !binding->from && !binding->position;
    HeadingMatch fit = fits_loosely(heading, wanted_name(binding)) ? MATCH_LOOSE
                       : any_time && (fits_loosely(heading, "time") || fits_loosely(heading, "timestamp"))
                           ? MATCH_SYNONYM
                           : MATCH_NONE;
    if (fit == MATCH_LOOSE && !strcmp(heading, wanted_name(binding)))
        return MATCH_EXACT;
    return fit != MATCH_NONE && is_spoken_for(mapping, heading) ? MATCH_NONE : fit;
}

// Whether a heading that spells its name would be the same column.
static bool binding_is_named(const Mapping *mapping, const Binding *binding) {
    return binding == mapping->time || (binding->role == ROLE_CELL && binding->tags.first == binding->tags.end);
}

int headings_find(const Headings *headings, const Mapping *mapping, const Binding *binding, int *rival) {
    int found = *rival = -1;
    if (binding->position && !binding_is_named(mapping, binding))
        return -1;
    HeadingMatch best = MATCH_NONE;
    for (int i = 0; i < headings->count; i++) {
        HeadingMatch fit = fit_of(mapping, binding, headings->names[i]);
        if (i == 0 && headings->marked && binding->from && !strcmp(binding->from + 1, headings->names[0]) &&
            strchr("#%", *binding->from)) // as ROS heads its first column %time
            fit = MATCH_EXACT;
        if (fit > best) {
            best = fit;
            found = i;
            *rival = -1;
        } else if (fit == best && fit != MATCH_NONE) {
            *rival = i;
        }
    }
    return found;
}

void headings_raise_missing(Arena *arena, const Headings *headings, const Mapping *mapping, const Binding *binding) {
    bool *used = NEW(arena, bool, headings->count);
    for (const Binding *other = mapping->bindings; other <= mapping->time; other++) {
        int rival, found = headings_find(headings, mapping, other, &rival);
        if (found >= 0)
            used[found] = true;
    }
    Spelling spelling = {.wrong = wanted_name(binding)};
    for (int i = 0; i < headings->count; i++)
        if (!used[i] && *headings->names[i])
            spelling_offer(&spelling, headings->names[i]);
    for (int i = 0; i < headings->count; i++)
        if (!used[i] && !is_utf8(headings->names[i], strlen(headings->names[i])))
            arena_raise(arena, SHEAVE_BAD_INPUT,
                        "%s: there is no column '%s', and the heading '%.60s' is not UTF-8; " SAVE_AS_UTF8
                        ", or say where the column is in %s",
                        headings->place, spelling.wrong, headings->names[i], binding->key);
    const char *rate = binding == mapping->time ? arena_print(arena, ", or give %s.time.rate", mapping->section) : "";
    if (!spelling.nearest)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s: there is no column '%s'; add it, or say where it is in %s%s",
                    headings->place, spelling.wrong, binding->key, rate);
    arena_raise(arena, SHEAVE_BAD_INPUT, "%s: there is no column '%s'; say where it is in %s%s (%s)", headings->place,
                spelling.wrong, binding->key, rate, spelling_advice(&spelling));
}

void heed_number_as_heading(const Table *table, const Headings *header, Binding *binding) {
    char number[DECIMAL_ROOM] = "";
    decimal_write_count(number, binding->position);
    for (int i = 0; binding->position && i < header->count; i++) {
        if (strcmp(header->names[i], binding->quoted ? binding->quoted : number) != 0)
            continue;
        if (binding->quoted) {
            binding->from = binding->quoted;
            binding->position = 0;
        } else if (i + 1 != binding->position && table->mapping->header == UNSTATED) {
            tally_warn(table->tally, 1,
                       "%s: '%s' is read from column number %s, not from the one headed so; for that one, write \"%s\" "
                       "in %s, and otherwise set %s.header to true",
                       header->place, binding->name, number, number, binding->key, table->mapping->section);
        }
    }
}

static void bind(Arena *arena, const Table *table, const Headings *header, int width, const char *place,
                 Binding *binding) {
    heed_number_as_heading(table, header, binding);
    int rival, named = headings_find(header, table->mapping, binding, &rival);
    binding->source = !binding->position ? named : binding->position <= width ? binding->position - 1 : -1;
    if (binding->position && named >= 0 && rival < 0 && named != binding->position - 1)
        arena_raise(arena, SHEAVE_BAD_INPUT,
                    "%s: the header has '%s' in column %d, but %s says column %d; correct that key", header->place,
                    binding->name, named + 1, binding->key, binding->position);
    if (!binding->position && rival >= 0)
        arena_raise(arena, SHEAVE_BAD_INPUT,
                    "%s: columns %d and %d could both be '%s'; put the right one's number in %s", header->place,
                    named + 1, rival + 1, binding->name, binding->key);
    if (binding->source < 0 && binding->required && binding->position)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s: there is no column %d for '%s', only %d; correct %s", place,
                    binding->position, binding->name, width, binding->key);
    if (binding->source < 0 && binding->required)
        headings_raise_missing(arena, header, table->mapping, binding);
    if (binding->source >= 0 && binding->source < header->count)
        binding_check_unit(arena, table, header->place, binding, heading_unit(arena, header->names[binding->source]));
}

void number_rows_without_time(Mapping *mapping) {
    if (mapping->time->source >= 0 || mapping->time->excluded)
        return;
    mapping->time->excluded = true;
    mapping->rate = 1;
}

void headings_bind(Arena *arena, const Table *table, const Headings *header, int width, const char *place) {
    Mapping *mapping = table->mapping;
    for (int i = 0; i <= mapping->column_count; i++) {
        Binding *binding = i ? &mapping->bindings[i - 1] : mapping->time;
        if (!binding->excluded)
            bind(arena, table, header, width, place, binding);
    }
    number_rows_without_time(mapping);
}

const char *heading_unit(Arena *arena, const char *heading) {
    const char *bracket = strpbrk(heading, "([");
    return bracket && is_bracketed(bracket) ? arena_print(arena, "%.*s", (int)strlen(bracket) - 2, bracket + 1) : NULL;
}

// Spellings that files use and models do not.
static const char *usual_spelling(const char *unit) {
    static const char *const SPELLINGS[][2] = {
        {"msec", "ms"},        {"millis", "ms"},       {"milliseconds", "ms"}, {"usec", "us"},
        {"micros", "us"},      {"microseconds", "us"}, {"μs", "us"},           {"nsec", "ns"},
        {"nanoseconds", "ns"}, {"minutes", "min"},     {"degree", "deg"},      {"degrees", "deg"},
        {"dps", "deg/s"},      {"rpm", "rpm"},         {"rev", "turn"},        {"g", "gn"},
        {"sec", "s"},          {"1/s", "Hz"},          {"1/min", "rpm"},       {"seconds", "s"},
        {"radians", "rad"},    {"meters", "m"},        {"metres", "m"},        {"deg/sec", "deg/s"},
        {"°/sec", "deg/s"},    {"rad/sec", "rad/s"},   {"m/s²", "m/s^2"},      {"m/s2", "m/s^2"},
        {"N·m", "Nm"},         {"N-m", "Nm"},          {"N.m", "Nm"},          {"ms", "ms"},
        {"mm", "mm"},          {"second", "s"},        {"millisecond", "ms"},  {"microsecond", "us"},
        {"nanosecond", "ns"},  {"minute", "min"},      {"hours", "h"},         {"hour", "h"},
        {"deg", "deg"}};
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        if (!strcasecmp(unit, SPELLINGS[i][0]))
            return SPELLINGS[i][1];
    return unit;
}

double unit_in_file(const char *unit) {
    return unit_scale(usual_spelling(unit));
}

// Brackets also hold an index, a dash for no unit, or a clock's layout or zone.
static bool may_be_unit(const char *text) {
    return text[strspn(text, "0123456789- ")] && !strchr(text, ':') && strncmp(text, "UTC", 3) != 0;
}

// A scale may stand for the unit, rounded and with either sign.
static bool is_read_in(const Binding *binding, double size) {
    double stated = binding->unit_size ? binding->unit_size : 1;
    return fabs(stated / size - 1) < 1e-9 || fabs(fabs(binding->scale) / size - 1) < 1e-3;
}

void binding_check_unit(Arena *arena, const Table *table, const char *place, const Binding *binding, const char *unit) {
    if (!unit || binding->count || binding->role == ROLE_TAG || !may_be_unit(unit))
        return;
    const Mapping *mapping = table->mapping;
    const char *key = binding->role == ROLE_TIME ? arena_print(arena, "%s.time", mapping->section) : binding->key;
    const char *fact = arena_print(arena, "%s: the file has '%s' in %.60s", place, binding->name, unit);
    bool converted = binding->unit_size || fabs(binding->scale) != 1; // a change of sign says nothing of the unit
    if (!is_utf8(unit, strlen(unit))) {
        if (!converted)
            arena_raise(arena, SHEAVE_BAD_INPUT, "%s, which is not UTF-8; " SAVE_AS_UTF8, fact);
        tally_warn(table->tally, 1, "%s, which is not UTF-8, so %s.unit is unchecked; " SAVE_AS_UTF8, fact, key);
        return;
    }
    double size = unit_in_file(unit);
    if (size == 0 && !converted)
        tally_warn(table->tally, 1, "%s, which is no known unit, so it is read as SI; state %s.unit", fact, key);
    if (size == 0 || is_read_in(binding, size) || (!strcmp(unit, "g") && is_read_in(binding, unit_scale("gram"))))
        return;
    if (!converted)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s, but the model would read it in SI units; state %s.unit", fact, key);
    tally_warn(table->tally, 1, "%s, but it is read as the model says, in another unit; correct %s.unit or the file",
               fact, key);
}
