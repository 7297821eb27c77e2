// The charts of a comparison's report.
#include "workbench/compare/compare.h"

#include "report/rig.h"

#include "analysis/wording.h"
#include "core/numbers.h"

#include <math.h>

typedef struct Chart {
    Measure measure;
    const char *title, *axis;
    double factor; // from SI to the axis's unit
} Chart;

static Chart chart_of(Comparison *comparison, Measure measure, const char *title) {
    const char *unit = measure_unit(comparison, measure);
    Prefix prefix = measure_prefix(comparison, measure);
    Chart chart = {measure, title, measure_names[measure].heading, prefix.factor};
    if (*unit)
        chart.axis =
            arena_print(&comparison->arena, "%s (%s%s)", chart.axis, *prefix.symbol == 'u' ? "µ" : prefix.symbol, unit);
    return chart;
}

static void chart_entries(Compare *compare, Chart chart) {
    Comparison *comparison = &compare->comparison;
    report_intervals(compare->workbench.task->report, chart.title, chart.axis, true, NAN);
    FOR_EACH (entry, comparison->entries) {
        const Spread *spread = &entry->spreads[chart.measure];
        if (!isnan(spread->mean))
            report_interval(compare->workbench.task->report, entry_label(comparison, entry),
                            spread->mean * chart.factor, spread->least * chart.factor, spread->most * chart.factor,
                            entry->kind != ENTRY_FILTER);
    }
}

// NaN unless the text is a plain number.
static double as_number(const char *text) {
    char *end;
    double number = number_read(text, &end);
    return *end ? NAN : number;
}

// Whether there is just one sweep, and it is over numbers: then it can be the x axis.
static bool sweeps_numbers(const Comparison *comparison) {
    if (comparison->axes.count != METHOD_AXES + 1)
        return false;
    const Texts *values = &comparison->axes.items[METHOD_AXES].values;
    FOR_EACH (value, *values)
        if (!isfinite(as_number(*value)))
            return false;
    return values->count > 1;
}

static void chart_sweep(Compare *compare, Chart chart) {
    Comparison *comparison = &compare->comparison;
    report_curves(compare->workbench.task->report, chart.title, comparison->axes.items[METHOD_AXES].name, chart.axis,
                  true);
    FOR_EACH (entry, comparison->entries) {
        const Texts *values = &comparison->axes.items[METHOD_AXES].values;
        const Spread *spread = &entry->spreads[chart.measure];
        // What the sweep does not bear on is a level line.
        FOR_EACH (value, *values)
            if (!entry->values[METHOD_AXES] || entry->values[METHOD_AXES] == *value)
                report_ranged_point(compare->workbench.task->report, entry_name(comparison, entry), as_number(*value),
                                    spread->mean * chart.factor, spread->least * chart.factor,
                                    spread->most * chart.factor);
    }
}

void chart_comparison(Compare *compare) {
    static const char *const titles[MEASURES] = {[MEASURE_ERROR + POSITION] = "Position error",
                                                 [MEASURE_ERROR + VELOCITY] = "Velocity error",
                                                 [MEASURE_STEP_TIME] = "Time per step"};
    Comparison *comparison = &compare->comparison;
    for (Measure measure = 0; measure < MEASURES; measure++) {
        if (!titles[measure] || !is_measured(comparison, measure))
            continue;
        Chart chart = chart_of(comparison, measure, titles[measure]);
        if (sweeps_numbers(comparison))
            chart_sweep(compare, chart);
        else
            chart_entries(compare, chart);
        if (compare->chosen)
            report_choice(compare->workbench.task->report,
                          (sweeps_numbers(comparison) ? entry_name : entry_label)(comparison, compare->best));
    }
}

typedef struct Showing {
    Report *report;
    Review *review;
    double *values, *sds; // [columns]
} Showing;

static void see_step(void *context, sheave_observer *observer, int64_t time, const Judge *judge) {
    const Showing *showing = context;
    report_step(showing->report, observer);
    if (!judge || sheave_observer_read(observer, showing->values, showing->sds, NULL) != SHEAVE_OK)
        return;
    review_add(showing->review, time, showing->values, showing->sds);
    report_pose(showing->report, time, observer);
    report_result(showing->report, time, showing->values, showing->sds, judge->count ? judge->true_values : NULL);
}

sheave_status chart_entry(Compare *compare, const Contender *entry, const char *label, sheave_error *error) {
    int columns = sheave_model_count(entry->model, SHEAVE_COLUMNS);
    double *values = NEW(&compare->comparison.arena, double, 2 * columns);
    if (!values)
        return out_of_memory(error);
    Showing showing = {compare->workbench.task->report, .values = values, .sds = values + columns};
    report_begin_run(showing.report, entry->model, columns, label);
    sheave_status status = review_create(entry->model, &showing.review, error);
    if (status == SHEAVE_OK)
        status = comparison_show(&compare->comparison, entry, &(Spectator){see_step, &showing}, error);
    if (status == SHEAVE_OK) {
        review_finish(showing.review);
        report_review(showing.report, showing.review);
    }
    review_free(showing.review);
    return status;
}
