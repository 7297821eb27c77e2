#include "io/reading/shaping.h"

#include "graph/graph.h"
#include "io/reading/limits.h"
#include "io/reading/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void shaper_open(Arena *arena, Shaper *shaper, Table *table) {
    const Mapping *mapping = table->mapping;
    timeline_open(arena, &shaper->timeline, table);
    shaper->needed = mapping->tagged || mapping->period;
    for (const Binding *b = mapping->bindings; b < mapping->time; b++)
        shaper->needed |= b->formula || b->logged || b->increments;
    shaper->row.cells = NEW(arena, Cell, mapping->column_count);
    shaper->last = NEW(arena, Cell, mapping->column_count);
    shaper->carried = NEW(arena, double, mapping->column_count);
}

static const Table *table_of(const Shaper *shaper) {
    return shaper->timeline.clock.table;
}

// ---- Cells ----

static void heed_logging(Logged logged, Cell *cell, Cell *last) {
    bool same = last->present && cell->count == last->count && cell->value == last->value;
    if (!cell->present && logged == LOGGED_CHANGES)
        *cell = *last;
    else if (cell->present && same && logged == LOGGED_HELD)
        *cell = (Cell){0};
    else if (cell->present)
        *last = *cell;
}

// A computed column has a value only in the rows where all its operands have one.
static const char *compute(const Mapping *mapping, const Binding *binding, const Cell *cells, Cell *cell) {
    *cell = (Cell){0};
    for (int i = binding->operands.first; i < binding->operands.end; i++) {
        Expr variable = mapping->bindings[i].variable;
        if (variable && !cells[i].present)
            return NULL;
        if (variable)
            variable->value = cells[i].value;
    }
    double value = nominal_value(binding->formula) * binding->scale + binding->offset;
    if (!isfinite(value))
        return "no finite number";
    cell->present = true;
    if (!binding->count || binding->increments)
        cell->value = value;
    else if (fabs(value) > 0x1p53 || !count_of_value(value, &cell->count))
        return "no whole count below 2^53";
    return NULL;
}

// The counts given out then add up to the increments logged, to within half a count.
static const char *make_whole(Cell *cell, double *carried) {
    if (cell->value == 0)
        return NULL;
    double total = *carried + cell->value;
    if (fabs(total) > 0x1p53)
        return "too large an increment";
    *cell = (Cell){.present = true, .count = llround(total)};
    *carried = total - (double)cell->count;
    return NULL;
}

// Backwards, since operands stand after the columns that are computed from them.
static sheave_status shape(Shaper *shaper, sheave_error *error) {
    const Table *table = table_of(shaper);
    const Mapping *mapping = table->mapping;
    for (int i = mapping->column_count - 1; i >= 0; i--) {
        const Binding *binding = &mapping->bindings[i];
        Cell *cell = &shaper->row.cells[i];
        const char *fault = binding->formula ? compute(mapping, binding, shaper->row.cells, cell) : NULL;
        if (!fault && binding->logged)
            heed_logging(binding->logged, cell, &shaper->last[i]);
        if (!fault && binding->increments)
            fault = make_whole(cell, &shaper->carried[i]);
        if (!fault)
            continue;
        error_set(error, SHEAVE_BAD_INPUT,
                  "%s:%" PRId64 ": '%s' comes out as %s; check %s, or set log.bad_rows to skip", table->name,
                  shaper->row.line, binding->name, fault, binding->key);
        if (!mapping->skip_bad_rows)
            return SHEAVE_BAD_INPUT;
        *cell = (Cell){0};
        tally_pass_over(table->tally, &table->tally->counts.bad, "read without it", error);
    }
    return SHEAVE_OK;
}

// ---- Rows ----

static sheave_status look_on(Shaper *shaper, sheave_error *error) {
    bool taken = shaper->taken;
    shaper->taken = false;
    return taken ? timeline_advance(&shaper->timeline, error) : SHEAVE_OK;
}

static bool is_full(const Mapping *mapping, const Cell *cells) {
    for (int i = 0; i < mapping->column_count; i++)
        if (mapping->bindings[i].role == ROLE_CELL && mapping->bindings[i].source >= 0 && !cells[i].present)
            return false;
    return true;
}

static bool continues(const Mapping *mapping, const Record *row, const Record *next) {
    for (int i = 0; next && i < mapping->column_count; i++)
        if (row->cells[i].present && next->cells[i].present)
            return false;
    return next && next->stamp == row->stamp;
}

// The rows of a long table that share a stamp become the one row that a wide table would have.
static sheave_status join(Shaper *shaper, sheave_error *error) {
    const Mapping *mapping = table_of(shaper)->mapping;
    while (!is_full(mapping, shaper->row.cells)) {
        TRY(look_on(shaper, error));
        const Record *next = shaper->timeline.head;
        if (!continues(mapping, &shaper->row, next))
            break;
        for (int i = 0; i < mapping->column_count; i++)
            if (next->cells[i].present)
                shaper->row.cells[i] = next->cells[i];
        shaper->taken = true;
    }
    return SHEAVE_OK;
}

// For a logger that writes only changes, every log.time.period: whether a scan with no row came before the next row.
static bool is_silent_scan(const Shaper *shaper, const Record *next) {
    uint64_t period = (uint64_t)table_of(shaper)->mapping->period;
    uint64_t gap = (uint64_t)next->stamp - (uint64_t)shaper->row.stamp;
    return period && gap > period + period / 2 && gap / period <= MOST_FILLED_ROWS;
}

sheave_status shaper_advance(Shaper *shaper, sheave_error *error) {
    const Mapping *mapping = table_of(shaper)->mapping;
    bool started = shaper->head != NULL;
    shaper->head = NULL;
    TRY(look_on(shaper, error));
    const Record *next = shaper->timeline.head;
    if (!next)
        return SHEAVE_OK;
    shaper->taken = !started || !is_silent_scan(shaper, next);
    if (!shaper->needed) {
        shaper->head = next;
        return SHEAVE_OK;
    }
    if (shaper->taken) {
        record_copy(mapping, &shaper->row, next);
        TRY(mapping->tagged ? join(shaper, error) : SHEAVE_OK);
    } else {
        memset(shaper->row.cells, 0, (size_t)mapping->column_count * sizeof(Cell));
        shaper->row.stamp += mapping->period;
    }
    TRY(shape(shaper, error));
    shaper->head = &shaper->row;
    return SHEAVE_OK;
}

sheave_status shaper_start(Shaper *shaper, const int64_t *resumed, sheave_error *error) {
    size_t count = (size_t)table_of(shaper)->mapping->column_count;
    memset(shaper->last, 0, count * sizeof *shaper->last);
    memset(shaper->carried, 0, count * sizeof *shaper->carried);
    shaper->head = NULL;
    shaper->taken = false;
    TRY(timeline_start(&shaper->timeline, resumed, error));
    return shaper_advance(shaper, error);
}
