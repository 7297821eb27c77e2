#include "io/reading/clock.h"

#include <inttypes.h>
#include <math.h>

static const double SUSPECT_STEP = 2.5; // times the usual

void clock_open(Arena *arena, Clock *clock, Table *table) {
    clock->table = table;
    for (int i = 0; i < 2; i++)
        clock->ahead[i].cells = NEW(arena, Cell, table->mapping->column_count);
}

void clock_start(Clock *clock, const int64_t *resumed) {
    const Mapping *mapping = clock->table->mapping;
    *clock = (Clock){.table = clock->table, .ahead = {clock->ahead[0], clock->ahead[1]}, .ending = READ_ROW};
    clock->table->leap_second = 0;
    if (!resumed)
        return;
    clock->has_latest = clock->has_last = true;
    clock->last = *resumed;
    clock->latest = (int64_t)((uint64_t)*resumed + (uint64_t)mapping->delay);
    clock->index = llrintl(clock->latest * 1e-9L * mapping->rate) + 1;
}

// ---- Stamps ----

// Of the stamps that are equal modulo the clock's wrap, takes the one nearest to the latest.
static bool unwrap(Clock *clock, int64_t *stamp) {
    int64_t modulus = clock->table->mapping->modulus, latest = clock->latest;
    if (modulus && clock->has_latest) {
        int64_t from = latest % modulus, to = *stamp % modulus;
        from += from < 0 ? modulus : 0;
        to += to < 0 ? modulus : 0;
        int64_t step = to - from + (to < from ? modulus : 0);
        step -= step > modulus / 2 ? modulus : 0;
        clock->table->tally->counts.wraps += step > 0 && to < from;
        if (__builtin_add_overflow(latest, step, stamp))
            return false;
    }
    if (!clock->has_latest || *stamp > latest)
        clock->latest = *stamp;
    clock->has_latest = true;
    return true;
}

static ReadStatus read_good(Clock *clock, Record *record, sheave_error *error) {
    Table *table = clock->table;
    for (;;) {
        ReadStatus reading = table->next(table, record, error);
        if (reading == READ_OTHER)
            continue;
        record->index = clock->index++; // a bad row counts too, so a fixed rate stays true
        if (reading != READ_BAD_ROW)
            return reading;
        if (!table->mapping->skip_bad_rows)
            return READ_FAILED;
        tally_pass_over(table->tally, &table->tally->counts.bad, "skipped", error);
    }
}

static ReadStatus read_timed(Clock *clock, Record *record, sheave_error *error) {
    const Mapping *mapping = clock->table->mapping;
    ReadStatus reading = read_good(clock, record, error);
    if (reading != READ_ROW)
        return reading;
    bool fits = true;
    if (mapping->rate) {
        long double stamp = 1e9L * record->index / mapping->rate;
        fits = stamp < 9e18L;
        record->stamp = fits ? llrintl(stamp) : 0;
    }
    if (fits && unwrap(clock, &record->stamp) && !__builtin_sub_overflow(record->stamp, mapping->delay, &record->stamp))
        return READ_ROW;
    error_set(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": the stamp " STAMP_TOO_LARGE, clock->table->name, record->line);
    return READ_FAILED;
}

// ---- Leaps ----

// The next row, or the one after it; NULL if there is none.
static const Record *peek(Clock *clock, int index) {
    if (index == clock->ahead_count && clock->ending == READ_ROW) {
        clock->ending = read_timed(clock, &clock->ahead[index], &clock->error);
        clock->ahead_count += clock->ending == READ_ROW;
    }
    return index < clock->ahead_count ? &clock->ahead[index] : NULL;
}

static ReadStatus take(Clock *clock, Record *record, sheave_error *error) {
    if (clock->ahead_count) {
        Record first = clock->ahead[0];
        record_copy(clock->table->mapping, record, &first);
        clock->ahead[0] = clock->ahead[1];
        clock->ahead[1] = first;
        clock->ahead_count--;
        return READ_ROW;
    }
    if (clock->ending == READ_FAILED)
        *error = clock->error;
    return clock->ending == READ_ROW ? read_timed(clock, record, error) : clock->ending;
}

static double span(int64_t from, int64_t to) {
    return to >= from ? (double)((uint64_t)to - (uint64_t)from) : -(double)((uint64_t)from - (uint64_t)to);
}

// Only the next row can tell a stray stamp from a real gap. A stream waits for that row only if log.time.backward asks
// for its order to be mended.
static bool is_suspect(const Clock *clock, const Record *record) {
    const Mapping *mapping = clock->table->mapping;
    if (mapping->backward == BACKWARD_SORT || mapping->rate ||
        (mapping->backward == BACKWARD_STOP && clock->table->tally->request->passes_late) ||
        (clock->table->stream && (mapping->backward == BACKWARD_STOP || clock->usual_step == 0)))
        return false;
    return !clock->has_last || span(clock->last, record->stamp) > SUSPECT_STEP * clock->usual_step;
}

// Whether this row's stamp is a stray leap: the next row continues from the previous one, and lies nearer to it than to
// this one.
static bool leaps(Clock *clock, const Record *record) {
    const Mapping *mapping = clock->table->mapping;
    const Record *next = is_suspect(clock, record) ? peek(clock, 0) : NULL;
    if (!next || next->stamp >= record->stamp || (!clock->has_last && !peek(clock, 1)))
        return false;
    double step = clock->has_last ? span(clock->last, next->stamp) : span(next->stamp, peek(clock, 1)->stamp);
    double slack = mapping->backward == BACKWARD_REORDER ? (double)mapping->window : 0;
    return step >= -slack && (step > 0 || clock->usual_step > 0) &&
           span(next->stamp, record->stamp) > fmax(step, 2 * slack);
}

ReadStatus clock_next(Clock *clock, Record *record, sheave_error *error) {
    Table *table = clock->table;
    ReadStatus reading;
    while ((reading = take(clock, record, error)) == READ_ROW && leaps(clock, record)) {
        tally_warn(table->tally, ++table->tally->counts.bad,
                   "%s:%" PRId64 ": the stamp %s s leaps ahead of the next, %s s; the row was skipped", table->name,
                   record->line, stamp_seconds(record->stamp).text, stamp_seconds(clock->ahead[0].stamp).text);
        clock->latest =
            (int64_t)((uint64_t)clock->ahead[clock->ahead_count - 1].stamp + (uint64_t)table->mapping->delay);
    }
    if (reading != READ_ROW || (clock->has_last && record->stamp <= clock->last))
        return reading;
    if (clock->has_last) { // a gap must not hide a leap that comes soon after it
        double step = span(clock->last, record->stamp), usual = clock->usual_step ? clock->usual_step : step;
        clock->usual_step = usual + (fmin(step, 10 * usual) - usual) / 16;
    }
    clock->has_last = true;
    clock->last = record->stamp;
    return READ_ROW;
}
