#include "io/reading/doubts.h"

#include <inttypes.h>

enum {
    MANY_REPEATS = 3,
    STEPS_JUDGED = 4,
    STAMPS_TO_SEE_ALL = 500,
    FLIPS_TO_BE_SURE = 500,
    FLIPS_IN_A_WHOLE_LOG = 6,
    FIRST_DAY = 36526, // a spreadsheet's numbers for the years 2000 and 2100
    LAST_DAY = 73051,
    LONGEST_DAY_STEP = 40000 // nanoseconds: 25 kHz if the stamps are seconds, and 3.5 s if they are days
};

// Rows may share a stamp because each holds another sensor. Several values of one column mean a coarse clock.
static void weigh_repeat(Doubts *doubts, const Table *table, const Record *record) {
    const Mapping *mapping = table->mapping;
    for (int i = 0; i < mapping->column_count && !doubts->told_of_repeats; i++) {
        Suspect *suspect = &doubts->columns[i];
        suspect->repeats = (doubts->repeating ? suspect->repeats : 0) + record->cells[i].present;
        doubts->told_of_repeats = suspect->repeats == MANY_REPEATS;
        if (doubts->told_of_repeats)
            tally_warn(table->tally, 1,
                       "%s:%" PRId64 ": several values of '%s' share one stamp, and are taken as one instant; save the "
                       "time with more digits, or give %s.time.rate in place of its column",
                       table->name, record->line, mapping->bindings[i].name, mapping->section);
    }
}

// Day numbers are as large as an afternoon's seconds from midnight, so only the size of their steps tells them apart.
static void weigh_days(const Doubts *doubts, const Table *table, const Record *record) {
    const Mapping *mapping = table->mapping;
    int64_t day = doubts->first / NANOSECONDS_PER_SECOND;
    if (!mapping->time->unit_stated && !mapping->rate && !table->dated && day >= FIRST_DAY && day < LAST_DAY &&
        record->stamp - doubts->first < (int64_t)STEPS_JUDGED * LONGEST_DAY_STEP)
        tally_warn(table->tally, 1,
                   "%s:%" PRId64 ": stamps such as %s are read as seconds, but look like a spreadsheet's day numbers; "
                   "set %s.time.unit to 24 h and its epoch to spreadsheet if they are, or else to s",
                   table->name, record->line, stamp_seconds(record->stamp).text, mapping->section);
}

static void weigh_resolution(Doubts *doubts, const Table *table, const Record *record) {
    double step = 1e-9 * (double)((uint64_t)record->stamp - (uint64_t)doubts->last);
    if (doubts->told_of_resolution || table->resolution < step / 20)
        return;
    doubts->told_of_resolution = true;
    tally_warn(table->tally, 1,
               "%s:%" PRId64 ": the stamps are 32-bit floats, good to only %.2g s here; save them in 64 bits, or give "
               "%s.time.rate in place of their column",
               table->name, record->line, table->resolution, table->mapping->section);
}

// One channel of a quadrature encoder goes between 0 and one other level. So does a count that trembles at rest, which
// is why this waits long and only warns.
static void weigh_levels(Suspect *suspect, const Table *table, const Binding *binding, int flips) {
    if (suspect->cleared || suspect->flips < flips)
        return;
    suspect->cleared = true;
    tally_warn(table->tally, 1,
               "%s: '%s' is only ever 0 or %" PRId64
               ", like a quadrature channel and not a count; for channels A and B "
               "of 0 and 1, set %s.formula to 2 * B + abs(A - B), and the sensor's modulus to 4",
               table->name, binding->name, suspect->level, binding->key);
}

static void watch_levels(Doubts *doubts, const Table *table, const Record *record) {
    for (int i = 0; i < table->mapping->wanted_count; i++) {
        const Binding *binding = &table->mapping->bindings[i];
        Suspect *suspect = &doubts->columns[i];
        if (suspect->cleared || !binding->count || binding->increments || !record->cells[i].present)
            continue;
        int64_t count = record->cells[i].count;
        suspect->level = suspect->level ? suspect->level : count;
        suspect->cleared = count < 0 || (count && count != suspect->level);
        suspect->flips += suspect->high != (count != 0);
        suspect->high = count != 0;
        weigh_levels(suspect, table, binding, FLIPS_TO_BE_SURE);
    }
}

// A stream cannot be searched for its columns beforehand, so warn of those that no row has had.
static void weigh_unseen(const Table *table) {
    const Mapping *mapping = table->mapping;
    for (const Binding *b = mapping->bindings; table->stream && b < mapping->time; b++)
        if (b->role == ROLE_CELL && b->source >= 0 && !b->seen && (table->keyed || mapping->tagged))
            tally_warn(table->tally, 1, "%s: no row so far has had '%s'; check %s", table->name,
                       binding_label(mapping, b), b->key);
}

void doubts_conclude(Doubts *doubts, const Table *table) {
    for (int i = 0; i < table->mapping->wanted_count; i++)
        weigh_levels(&doubts->columns[i], table, &table->mapping->bindings[i], FLIPS_IN_A_WHOLE_LOG);
    if (doubts->stamps > 0 && doubts->stamps <= STAMPS_TO_SEE_ALL)
        weigh_unseen(table);
}

void doubts_weigh(Doubts *doubts, const Table *table, const Record *record) {
    bool repeated = doubts->stamps > 0 && record->stamp == doubts->last;
    if (repeated)
        weigh_repeat(doubts, table, record);
    else if (doubts->stamps == 0)
        doubts->first = record->stamp;
    else if (doubts->stamps == STEPS_JUDGED)
        weigh_days(doubts, table, record);
    else if (doubts->stamps == STAMPS_TO_SEE_ALL)
        weigh_unseen(table);
    if (table->resolution > 0 && doubts->stamps > 0 && !repeated)
        weigh_resolution(doubts, table, record);
    watch_levels(doubts, table, record);
    doubts->stamps += !repeated;
    doubts->repeating = repeated;
    doubts->last = record->stamp;
}
