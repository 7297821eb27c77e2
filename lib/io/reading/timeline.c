#include "io/reading/timeline.h"

#include "io/reading/limits.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Before any row has been passed. The capacity stays a power of two, since the ring wraps by a mask.
static bool grow(Timeline *timeline, int capacity) {
    _Static_assert((MOST_REORDERED_ROWS & (MOST_REORDERED_ROWS - 1)) == 0, "the ring wraps by a mask");
    size_t width = (size_t)timeline->clock.table->mapping->column_count;
    Record *ring = NEW(timeline->arena, Record, capacity);
    Cell *cells = NEW(timeline->arena, Cell, (size_t)(capacity - timeline->capacity) * width);
    if (!ring || !cells)
        return false;
    for (int i = 0; i < capacity; i++)
        ring[i] = i < timeline->capacity ? timeline->ring[i]
                                         : (Record){.cells = cells + (size_t)(i - timeline->capacity) * width};
    timeline->ring = ring;
    timeline->capacity = capacity;
    return true;
}

void timeline_open(Arena *arena, Timeline *timeline, Table *table) {
    const Mapping *mapping = table->mapping;
    clock_open(arena, &timeline->clock, table);
    timeline->arena = arena;
    timeline->doubts.columns = NEW(arena, Suspect, mapping->column_count);
    grow(timeline, mapping->backward >= BACKWARD_REORDER || mapping->steady ? MOST_REORDERED_ROWS : 1);
}

static Record *held(const Timeline *timeline, int index) {
    return &timeline->ring[(timeline->first + index) & (timeline->capacity - 1)];
}

// ---- Order ----

// Gives an error unless the row may be dropped.
static sheave_status go_back(const Timeline *timeline, const Record *record, int64_t from, sheave_error *error) {
    const Table *table = timeline->clock.table;
    const Mapping *mapping = table->mapping;
    const char *advice = mapping->backward == BACKWARD_DROP      ? "log.time.backward is drop"
                         : mapping->backward == BACKWARD_REORDER ? "widen log.time.window, or set log.bad_rows to skip"
                         : mapping->tagged ? "set log.time.backward to sort if the rows are not in order of time"
                         : mapping->modulus
                             ? "check log.time.modulus, or set log.time.backward to drop or reorder"
                             : "set log.time.backward to drop, reorder or sort, or log.time.modulus if the clock wraps";
    error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": time goes back from %s s to %s s; %s", table->name,
              record->line, stamp_seconds(from).text, stamp_seconds(record->stamp).text, advice);
    if (mapping->backward == BACKWARD_STOP || (mapping->backward != BACKWARD_DROP && !mapping->skip_bad_rows))
        return SHEAVE_BAD_INPUT;
    tally_pass_over(table->tally, &table->tally->counts.backward, "dropped", error);
    return SHEAVE_OK;
}

// Sinks the row just read to its place, behind any with the same time.
static void insert(Timeline *timeline) {
    int at = timeline->count++;
    Record record = *held(timeline, at);
    for (; at > 0 && held(timeline, at - 1)->stamp > record.stamp; at--)
        *held(timeline, at) = *held(timeline, at - 1);
    *held(timeline, at) = record;
    timeline->clock.table->tally->counts.reordered += at < timeline->count - 1;
}

static int by_time(const void *left, const void *right) {
    const Record *a = left, *b = right;
    return a->stamp != b->stamp ? (a->stamp > b->stamp ? 1 : -1) : (a->index > b->index) - (a->index < b->index);
}

// Whether the first row held can be given out: no row still to come could go before it.
static bool is_settled(const Timeline *timeline) {
    const Mapping *mapping = timeline->clock.table->mapping;
    if (timeline->ended || mapping->backward == BACKWARD_SORT)
        return timeline->ended;
    return timeline->count == timeline->capacity ||
           (timeline->count > 0 &&
            (uint64_t)held(timeline, timeline->count - 1)->stamp - (uint64_t)held(timeline, 0)->stamp >=
                (uint64_t)mapping->window);
}

static sheave_status read_row(Timeline *timeline, sheave_error *error) {
    Backward backward = timeline->clock.table->mapping->backward;
    if (timeline->count == timeline->capacity &&
        (timeline->capacity > INT32_MAX / 2 || !grow(timeline, 2 * timeline->capacity)))
        return out_of_memory(error);
    Record *record = held(timeline, timeline->count);
    ReadStatus reading = clock_next(&timeline->clock, record, error);
    timeline->ended = reading == READ_END;
    if (timeline->ended && backward == BACKWARD_SORT)
        qsort(timeline->ring, (size_t)timeline->count, sizeof *timeline->ring, by_time);
    if (reading != READ_ROW)
        return timeline->ended ? SHEAVE_OK : error->status;
    bool follows = backward < BACKWARD_REORDER && timeline->count > 0;
    int64_t floor = follows ? held(timeline, timeline->count - 1)->stamp : timeline->floor;
    bool passes = backward < BACKWARD_REORDER && timeline->clock.table->tally->request->passes_late;
    if ((follows || timeline->has_floor) && record->stamp < floor && !passes)
        return go_back(timeline, record, floor, error);
    if (backward == BACKWARD_SORT)
        timeline->count++;
    else
        insert(timeline);
    return SHEAVE_OK;
}

// ---- A steady source ----

// The least latency among the rows held, supposing that the first had none. So it is never above 0.
static double least_latency(const Timeline *timeline) {
    const Record *first = held(timeline, 0);
    double least = 0;
    for (int i = 1; i < timeline->count; i++)
        least = fmin(least, (double)((uint64_t)held(timeline, i)->stamp - (uint64_t)first->stamp) -
                                i * timeline->steady.period);
    return least;
}

static sheave_status steady_head(Timeline *timeline, sheave_error *error) {
    const Table *table = timeline->clock.table;
    const Record *head = held(timeline, 0);
    Steady *steady = &timeline->steady;
    double window = (double)table->mapping->window, arrival = (double)((long double)head->stamp - timeline->start);
    int64_t samples = head->index - timeline->steadied.index;
    bool in_turn = table->mapping->backward < BACKWARD_REORDER; // so that a row which was skipped leaves its place
    double latency = timeline->lines ? arrival - steady_advance(steady, in_turn ? samples : 1) : INFINITY;
    if (latency < -window)
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s:%" PRId64 ": rows come faster than %g a second; correct %s.time.steady", table->name,
                    head->line, table->mapping->steady, table->mapping->section);
    if (latency > window && latency + least_latency(timeline) > window) {
        if (timeline->lines++)
            tally_warn(table->tally, timeline->lines - 1,
                       "%s:%" PRId64 ": %.3g s of rows are missing here, or else %s.time.steady is too high",
                       table->name, head->line, 1e-9 * (latency + least_latency(timeline)), table->mapping->section);
        arrival = -least_latency(timeline);
        timeline->start = llrintl(fmaxl(head->stamp - (long double)arrival, -9e18L));
        steady_restart(steady);
    }
    steady_observe(steady, arrival);
    int64_t time = llrintl(fminl(timeline->start + (long double)steady->time, 9e18L)), last = timeline->steadied.stamp;
    timeline->steadied = *head;
    timeline->steadied.stamp = timeline->has_floor && time < last ? last : time;
    timeline->head = &timeline->steadied;
    return SHEAVE_OK;
}

// ---- Rows ----

static sheave_status fill(Timeline *timeline, sheave_error *error) {
    const Table *table = timeline->clock.table;
    timeline->head = NULL;
    while (!is_settled(timeline))
        TRY(read_row(timeline, error));
    if (!timeline->count) {
        doubts_conclude(&timeline->doubts, table);
        return SHEAVE_OK;
    }
    if (table->mapping->steady)
        TRY(steady_head(timeline, error));
    else
        timeline->head = held(timeline, 0);
    doubts_weigh(&timeline->doubts, table, timeline->head);
    return SHEAVE_OK;
}

sheave_status timeline_start(Timeline *timeline, const int64_t *resumed, sheave_error *error) {
    const Mapping *mapping = timeline->clock.table->mapping;
    Suspect *suspects = memset(timeline->doubts.columns, 0, (size_t)mapping->column_count * sizeof *suspects);
    *timeline = (Timeline){.clock = timeline->clock,
                           .arena = timeline->arena,
                           .ring = timeline->ring,
                           .capacity = timeline->capacity,
                           .has_floor = resumed != NULL,
                           .floor = resumed ? *resumed : 0,
                           .steadied.stamp = resumed ? *resumed : 0,
                           .doubts.columns = suspects};
    if (mapping->steady)
        timeline->steady = steady_begin(mapping->steady, (double)mapping->window);
    clock_start(&timeline->clock, resumed);
    return fill(timeline, error);
}

sheave_status timeline_advance(Timeline *timeline, sheave_error *error) {
    if (timeline->head) {
        timeline->has_floor = true;
        timeline->floor = held(timeline, 0)->stamp;
        timeline->first = (timeline->first + 1) & (timeline->capacity - 1);
        timeline->count--;
    }
    return fill(timeline, error);
}
