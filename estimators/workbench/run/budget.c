// The error budget of a run: where each column's variance comes from, as shares averaged over the rows.
#include "workbench/run/run.h"

enum {
    ROWS_A_SAMPLE = 32
};

static const char REST[] = "sensors and noise";

int budget_sources(const Run *run) {
    int groups = sheave_model_count(run->plan->model, SHEAVE_TOLERANCES);
    return groups ? groups + 1 : 0;
}

const char *budget_source(const Run *run, int source) {
    return source < budget_sources(run) - 1 ? sheave_model_name(run->plan->model, SHEAVE_TOLERANCES, source) : REST;
}

static double *sums_of(const Run *run, ptrdiff_t column) {
    return run->budget.sums + column * budget_sources(run);
}

sheave_status budget_open(Run *run, sheave_error *error) {
    const Plan *plan = run->plan;
    if (!budget_sources(run))
        return SHEAVE_OK;
    run->budget.sums = NEW(&run->arena, double, (size_t)(plan->given_columns + 1) * (size_t)budget_sources(run));
    run->budget.quantities = NEW(&run->arena, int, plan->given_columns);
    if (!run->budget.sums || !run->budget.quantities)
        return out_of_memory(error);
    for (int i = 0; i < plan->given_columns; i++)
        TRY(sheave_model_find(plan->model, SHEAVE_QUANTITIES, sheave_model_name(plan->model, SHEAVE_COLUMNS, i),
                              &run->budget.quantities[i], error));
    return SHEAVE_OK;
}

void budget_step(Run *run) {
    if (!budget_sources(run) || run->smoother || !in_window(run, run->last.time) || run->budget.rows++ % ROWS_A_SAMPLE)
        return;
    double *shares = sums_of(run, run->plan->given_columns);
    for (int i = 0; i < run->plan->given_columns; i++) {
        bool defined = sheave_observer_budget(run->observer, run->budget.quantities[i], shares, NULL) == SHEAVE_OK;
        for (int k = 0; defined && k < budget_sources(run); k++)
            sums_of(run, i)[k] += shares[k];
    }
}

const double *budget_shares(const Run *run, int column) {
    if (!budget_sources(run) ||
        (run->smoother && sheave_smoother_budget(run->smoother, column, sums_of(run, column), NULL) != SHEAVE_OK))
        return NULL;
    double *shares = sums_of(run, run->plan->given_columns), total = 0;
    for (int k = 0; k < budget_sources(run); k++)
        total += sums_of(run, column)[k];
    for (int k = 0; total > 0 && k < budget_sources(run); k++)
        shares[k] = sums_of(run, column)[k] / total;
    return total > 0 ? shares : NULL;
}

int budget_next(const Run *run, const double *shares, int last) {
    int next = -1;
    for (int k = 0; k < budget_sources(run); k++) {
        bool later = last < 0 || shares[k] < shares[last] || (shares[k] == shares[last] && k > last);
        if (later && shares[k] >= 0.005 && (next < 0 || shares[k] > shares[next]))
            next = k;
    }
    return next;
}

// Each quantity's leading source comes first, so that a table of many sources is read at a glance.
void budget_report(Run *run) {
    Report *report = run->plan->task->report;
    if (!budget_sources(run))
        report_fact(report, "Error budget (no tolerances)", "%s", REST);
    if (!report || !budget_sources(run))
        return;
    report_table(
        report, "Error budget",
        "The shares of each quantity's variance, averaged over the run. The largest is what to measure better.",
        (const char *[]){"Quantity", "Largest source", "Share", "Other sources", NULL});
    for (int i = 0; i < run->plan->given_columns; i++) {
        const double *shares = budget_shares(run, i);
        int largest = shares ? budget_next(run, shares, -1) : -1;
        if (largest < 0)
            continue;
        const char *others = "";
        for (int k = budget_next(run, shares, largest); k >= 0; k = budget_next(run, shares, k))
            others = arena_print(&run->arena, "%s%s%s %.0f%%", others, *others ? ", " : "", budget_source(run, k),
                                 100 * shares[k]);
        report_cell(report, "%s", sheave_model_name(run->plan->model, SHEAVE_COLUMNS, i));
        report_cell(report, "%s", budget_source(run, largest));
        report_cell(report, "%.0f%%", 100 * shares[largest]);
        report_cell(report, "%s", others);
    }
}
