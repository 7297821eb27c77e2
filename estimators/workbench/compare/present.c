// The table of a comparison and its ruling, for people to read.
#include "workbench/compare/compare.h"

#include "analysis/wording.h"
#include "io/stamps.h"

#include <inttypes.h>
#include <math.h>

static const char *measure_cell(Comparison *comparison, const Contender *entry, Measure measure) {
    const Spread *spread = &entry->spreads[measure];
    const char *unit = measure_unit(comparison, measure);
    Arena *arena = &comparison->arena;
    if (isnan(spread->mean))
        return "-";
    if (!unit)
        return arena_print(arena, "%s", ratio_text(spread->mean).text);
    if (measure == MEASURE_CONSTRAINT)
        return spread->most == 0 ? "0" : arena_print(arena, "%.0e", spread->most);
    if (isnan(spread->sd) || spread->mean == 0)
        return arena_print(arena, "%s", mean_text(comparison, entry, measure).text);
    return arena_print(arena, "%s ±%.0f%%", mean_text(comparison, entry, measure).text,
                       100 * spread->sd / spread->mean);
}

// The headings, if `entry` is NULL.
static Texts row_of(Comparison *comparison, const Contender *entry) {
    Arena *arena = &comparison->arena;
    Texts row = {0};
    texts_add(arena, &row, entry ? entry_name(comparison, entry) : "estimator");
    for (int i = METHOD_AXES; i < comparison->axes.count; i++)
        texts_add(arena, &row, !entry ? axis_key(comparison, i) : entry->values[i] ? entry->values[i] : "-");
    for (Measure measure = 0; measure < MEASURES; measure++)
        if (is_measured(comparison, measure))
            texts_add(arena, &row, entry ? measure_cell(comparison, entry, measure) : measure_names[measure].heading);
    texts_add(arena, &row, entry ? arena_print(arena, "%d", entry->failures) : "failed");
    return row;
}

static void tabulate(Compare *compare) {
    Comparison *comparison = &compare->comparison;
    account_table(&comparison->arena, &compare->account, "Estimators",
                  "A filter is named by its formulation, method and quantization update. Errors are RMS; ± is the "
                  "standard deviation over the seeds. NEES and consistency should be near 1. The baselines take "
                  "positions from the readings alone, and the tracker's gains are tuned against the truth.",
                  row_of(comparison, NULL).items);
    FOR_EACH (entry, comparison->entries)
        account_row(&comparison->arena, &compare->account, row_of(comparison, entry).items);
}

static void state(Compare *compare, const char *label, const char *text) {
    *PUSH(&compare->comparison.arena, compare->account.facts) = (Fact){label, text};
}

static void state_facts(Compare *compare) {
    Comparison *comparison = &compare->comparison;
    Arena *arena = &comparison->arena;
    const Simulating *simulating = comparison->simulating;
    if (simulating) {
        int64_t first = simulating->first_seed, last = first + (comparison->seeds - 1);
        const char *seeds = first == last ? arena_print(arena, "seed %" PRId64, first)
                                          : arena_print(arena, "seeds %" PRId64 " to %" PRId64, first, last);
        state(compare, "Simulated",
              arena_print(arena, "%s, for %s s in steps of %s s", seeds, stamp_seconds(simulating->duration).text,
                          stamp_seconds(simulating->step).text));
    }
    for (ScoredVector vector = 0; vector < VECTORS; vector++) {
        Texts names = {0};
        FOR_EACH (target, comparison->scoring.targets)
            if (target->vector == vector && target->cell >= 0)
                texts_add(arena, &names, target->name);
        if (names.count)
            state(compare, vector == POSITION ? "Position" : "Velocity", texts_in_words(arena, &names));
    }
}

void present_comparison(Compare *compare, const Ruling *ruling) {
    state_facts(compare);
    tabulate(compare);
    Arena *arena = &compare->comparison.arena;
    compare->account.headline = ruling->headline;
    compare->account.findings = ruling->findings;
    if (!ruling->best)
        finding_add(arena, &compare->account.findings, FAILED_KIND, GRADE_UNRELIABLE, NULL, "%s", ruling->headline);
    if (ruling->choice)
        report_fact(compare->workbench.task->report, "Choose", "%s", ruling->choice);
    tabulate_sweeps(&compare->comparison, ruling, compare->workbench.task->report);
    account_report(arena, &compare->account, compare->workbench.task->report);
}
