// Which columns a table has, when only its rows can tell.
#include "io/reading/table.h"

#include <string.h>

enum {
    ROWS_FOR_ADVICE = 2000
};

void sightings_add(Sightings *sightings, const char *name) {
    char *at = sightings->names;
    for (; *at; at += strlen(at) + 1)
        if (!strcmp(at, name))
            return;
    if (strlen(name) + 2 <= (size_t)(sightings->names + sizeof sightings->names - at))
        memcpy(at, name, strlen(name) + 1);
}

const char *binding_label(const Mapping *mapping, const Binding *binding) {
    return binding->tags.first < binding->tags.end ? mapping->bindings[binding->tags.end - 1].tag.text
           : binding->from                         ? binding->from
                                                   : binding->name;
}

static bool is_unseen(const Table *table, const Binding *binding) {
    return binding->source >= 0 && !binding->seen && binding->role == ROLE_CELL &&
           (table->keyed || binding->tags.first < binding->tags.end);
}

static bool any_unseen(const Table *table) {
    for (const Binding *b = table->mapping->bindings; b < table->mapping->time; b++)
        if (is_unseen(table, b))
            return true;
    return false;
}

// Tells whether it came to the end, or saw all. A fault is left for the reading proper, after the rows before it.
static bool scan(Arena *arena, Table *table, int64_t most) {
    Record record = {.cells = NEW(arena, Cell, table->mapping->column_count)};
    LogTally *tally = table->tally;
    sheave_error error;
    table->tally = &(LogTally){.request = tally->request, .quiet = true};
    ReadStatus reading = READ_OTHER;
    for (; most > 0 && reading != READ_END && reading != READ_FAILED && any_unseen(table); most--)
        reading = table_is_stopped(table) ? READ_FAILED : table->next(table, &record, &error);
    table->tally = tally;
    if (table->rewind(table, &error))
        arena_raise(arena, error.status, "%s", error.message);
    return reading != READ_FAILED;
}

static _Noreturn void raise_unseen(Arena *arena, Table *table, const Binding *binding) {
    const Mapping *mapping = table->mapping;
    Sightings *sightings = table->sightings = NEW(arena, Sightings, 1);
    for (int i = binding->tags.end - 1; i >= binding->tags.first; i--)
        if (!sightings->tag || !mapping->bindings[i].seen)
            sightings->tag = &mapping->bindings[i];
    scan(arena, table, ROWS_FOR_ADVICE);
    Spelling spelling = {.wrong = sightings->tag ? sightings->tag->tag.text : binding_label(mapping, binding)};
    for (const char *name = sightings->names; *name; name += strlen(name) + 1)
        spelling_offer(&spelling, name);
    arena_raise(arena, SHEAVE_BAD_INPUT, "%s: no row has '%s'; say where '%s' is in %s (%s)", table->name,
                spelling.wrong, binding->name, binding->key, spelling_advice(&spelling));
}

void table_survey(Arena *arena, Table *table) {
    if (!any_unseen(table))
        return;
    bool surveyed = !table->stream && scan(arena, table, INT64_MAX);
    for (Binding *b = table->mapping->bindings; b < table->mapping->time; b++) {
        if (is_unseen(table, b) && b->required && surveyed)
            raise_unseen(arena, table, b);
        if (is_unseen(table, b) && !b->required)
            b->source = -1;
    }
}
