// Formulations, filters and baselines side by side.
#include "workbench/compare/compare.h"

#include <inttypes.h>

static sheave_status reserve_outputs(Compare *compare, sheave_error *error) {
    Task *task = compare->workbench.task;
    const CompareOptions *options = &compare->options;
    if (options->truth)
        TRY(words_add(task->arena, &task->inputs, options->truth->path, error));
    for (int i = 0; i < options->result_count; i++)
        TRY(words_add(task->arena, &task->inputs, options->results[i].path, error));
    return workbench_reserve(&compare->workbench, options->output, error);
}

static sheave_status check_scored(const Compare *compare, sheave_error *error) {
    bool ran = false;
    FOR_EACH (entry, compare->comparison.entries) {
        if (entry->kind == ENTRY_FILTER && entry->attempts[0].marks.moments > 0)
            return SHEAVE_OK;
        ran |= entry->kind == ENTRY_FILTER && !entry->failures;
    }
    if (!ran || !compare->options.truth)
        return SHEAVE_OK;
    return fail(error, SHEAVE_BAD_INPUT, "%s: no true value falls within the time that is scored; check both clocks",
                compare->options.truth->path);
}

static void conclude(void *context) {
    Compare *compare = context;
    Comparison *comparison = &compare->comparison;
    Ruling ruling = rule_on_comparison(comparison);
    present_comparison(compare, &ruling);
    compare->best = ruling.best;
    compare->chosen = ruling.choice != NULL;
    chart_comparison(compare);
    if (ruling.best)
        compare->shown = entry_label(comparison, ruling.best);
    if (ruling.best && comparison->simulating)
        compare->shown =
            arena_print(&comparison->arena, "%s, seed %" PRId64, compare->shown, comparison->simulating->first_seed);
}

sheave_status compare_find(Compare *compare, sheave_error *error) {
    Task *task = compare->workbench.task;
    TRY(settle_compare_options(task, &compare->options, error));
    TRY(choose_columns(compare, error));
    TRY(workbench_open(&compare->workbench, error));
    TRY(set_comparison_up(compare, error));
    TRY(check_interrupt(task, error));
    TRY(reserve_outputs(compare, error));
    TRY(comparison_run(&compare->comparison, error));
    if (compare->comparison.simulating)
        warn_of_idle_inputs(task, compare->comparison.scenes.items[0].truth);
    TRY(check_scored(compare, error));
    TRY(arena_guard(&compare->comparison.arena, conclude, compare, error));
    summarize_comparison(put_object(summary_root(&task->summary), "comparison"), compare);
    return task_adopt(task, &compare->account.findings, error);
}

sheave_status compare_save(Compare *compare, sheave_error *error) {
    Task *task = compare->workbench.task;
    const Contender *best = compare->best;
    if (compare->options.output)
        TRY(write_records(compare, error));
    if (task->report && best && !best->attempts[0].problem)
        TRY(chart_entry(compare, best, compare->shown, error));
    TRY(task_write_page(task, error));
    if (best)
        return SHEAVE_OK;
    const EntryResult *failure = compare->comparison.entries.items[0].first_failure;
    return fail(error, failure->status, "%s", failure->problem);
}

void compare_free(Compare *compare) {
    comparison_free(&compare->comparison);
    workbench_close(&compare->workbench);
}
