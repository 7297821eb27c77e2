#include "io/reading/stagger.h"

#include "io/reading/limits.h"

#include <inttypes.h>
#include <string.h>

static const Table *table_of(const Stagger *stagger) {
    return stagger->shaper.timeline.clock.table;
}

static void add_lane(Arena *arena, Stagger *stagger, int64_t delay) {
    FOR_EACH (lane, stagger->lanes)
        if (lane->delay == delay)
            return;
    PUSH(arena, stagger->lanes)->delay = delay;
}

void stagger_open(Arena *arena, Stagger *stagger, Table *table) {
    const Mapping *mapping = table->mapping;
    shaper_open(arena, &stagger->shaper, table);
    bool any = false;
    for (int i = 0; i < mapping->wanted_count; i++)
        any |= mapping->bindings[i].delay != 0;
    if (!any)
        return;
    for (int i = 0; i < mapping->wanted_count; i++)
        if (mapping_has(mapping, &mapping->bindings[i]))
            add_lane(arena, stagger, mapping->bindings[i].delay);
    size_t width = (size_t)mapping->column_count;
    stagger->row.cells = NEW(arena, Cell, (MOST_REORDERED_ROWS + 1) * width);
    stagger->ring = NEW(arena, Record, MOST_REORDERED_ROWS);
    for (size_t i = 0; i < MOST_REORDERED_ROWS; i++)
        stagger->ring[i].cells = stagger->row.cells + (i + 1) * width;
}

static Record *held(const Stagger *stagger, int64_t index) {
    return &stagger->ring[index % MOST_REORDERED_ROWS];
}

static sheave_status hold_row(Stagger *stagger, sheave_error *error) {
    const Table *table = table_of(stagger);
    if (stagger->count && stagger->shaper.head)
        TRY(shaper_advance(&stagger->shaper, error));
    const Record *row = stagger->shaper.head;
    if (!row)
        return SHEAVE_OK;
    FOR_EACH (lane, stagger->lanes)
        if (stagger->count - lane->next == MOST_REORDERED_ROWS ||
            __builtin_sub_overflow(row->stamp, lane->delay, &(int64_t){0}))
            return fail(error, SHEAVE_BAD_INPUT,
                        "%s:%" PRId64
                        ": the columns' delays span more than %d rows; give the file twice, as NAME=FILE, "
                        "each with its own log.files.NAME.delay",
                        table->name, row->line, MOST_REORDERED_ROWS);
    record_copy(table->mapping, held(stagger, stagger->count++), row);
    return SHEAVE_OK;
}

// Moves a lane's cells into the row, and tells whether the row must be given out for their sake.
static bool take_cells(Stagger *stagger, Lane *lane) {
    const Mapping *mapping = table_of(stagger)->mapping;
    const Record *row = held(stagger, lane->next++);
    bool any = lane->delay == 0;
    for (int i = 0; i < mapping->wanted_count; i++)
        if (mapping->bindings[i].delay == lane->delay) {
            stagger->row.cells[i] = row->cells[i];
            any |= row->cells[i].present;
        }
    stagger->row.line = row->line;
    return any;
}

static int64_t time_of(const Stagger *stagger, const Lane *lane) {
    return held(stagger, lane->next)->stamp - lane->delay;
}

static sheave_status merge_lanes(Stagger *stagger, sheave_error *error) {
    while (!stagger->head) {
        const Lane *earliest = NULL;
        FOR_EACH (lane, stagger->lanes) {
            TRY(lane->next == stagger->count ? hold_row(stagger, error) : SHEAVE_OK);
            if (lane->next < stagger->count && (!earliest || time_of(stagger, lane) < time_of(stagger, earliest)))
                earliest = lane;
        }
        if (!earliest)
            break;
        stagger->row.stamp = time_of(stagger, earliest);
        memset(stagger->row.cells, 0, (size_t)table_of(stagger)->mapping->column_count * sizeof(Cell));
        FOR_EACH (lane, stagger->lanes)
            if (lane->next < stagger->count && time_of(stagger, lane) == stagger->row.stamp &&
                take_cells(stagger, lane))
                stagger->head = &stagger->row;
    }
    return SHEAVE_OK;
}

sheave_status stagger_advance(Stagger *stagger, sheave_error *error) {
    stagger->head = NULL;
    if (stagger->lanes.count)
        return merge_lanes(stagger, error);
    TRY(shaper_advance(&stagger->shaper, error));
    stagger->head = stagger->shaper.head;
    return SHEAVE_OK;
}

sheave_status stagger_start(Stagger *stagger, const int64_t *resumed, sheave_error *error) {
    stagger->count = 0;
    stagger->head = NULL;
    FOR_EACH (lane, stagger->lanes)
        lane->next = 0;
    TRY(shaper_start(&stagger->shaper, resumed, error));
    if (!stagger->lanes.count) {
        stagger->head = stagger->shaper.head;
        return SHEAVE_OK;
    }
    // On resuming, the first readings of a late column belong to times that have been passed.
    do
        TRY(stagger_advance(stagger, error));
    while (resumed && stagger->head && stagger->head->stamp < *resumed);
    return SHEAVE_OK;
}
