// Quantities with their uncertainties. Reading never changes the estimate.
#include "linalg/covariance_kernel.h"
#include "observer/hypotheses.h"
#include "observer/tolerances.h"

sheave_status observer_check_started(const sheave_observer *observer, sheave_error *error) {
    TRY(observer_check(observer, error));
    if (observer->ledger->started)
        return SHEAVE_OK;
    return fail(error, SHEAVE_BAD_ARGUMENT, "there is no estimate yet; step the observer first");
}

double probed_sd(const sheave_observer *observer, const Filter *filter, const ProbeRow *row) {
    SparseRow jacobian = motion_row(observer->motion, row);
    return sqrt(filter->method->variance(filter, &jacobian) + tolerance_variance(observer, jacobian) +
                spread_variance(observer, jacobian) + motion_record_variance(observer->motion, row));
}

// One force's variance costs O(states^2). The sparse kernels give them all at once, for a few times that cost.
static bool cover_solution(const sheave_observer *observer, const Filter *filter, const Probe *probe) {
    Motion *motion = observer->motion;
    return motion->sparse && probe->needs_solution && !filter->method->factored && !has_tolerances(observer) &&
           !observer->spread_rows && motion->sparse_kernels->cover_solution(motion, filter->uncertainty);
}

static double covered_sd(const Motion *motion, const Filter *filter, const ProbeRow *row) {
    SparseRow direct = {row->count, row->columns, motion->memory + row->jacobian_at};
    double variance = filter->method->variance(filter, &direct) +
                      motion->sparse_kernels->solution_variance(motion, motion->memory + row->solution_at, direct);
    return sqrt((variance < 0 ? 0 : variance) + motion_record_variance(motion, row));
}

static inline bool read_row(const sheave_observer *observer, const Filter *filter, const ProbeRow *row, bool covered,
                            double *value, double *sd) {
    double found = observer->motion->memory[row->value_at], spread = 0;
    if (sd)
        spread = covered && row->solution_at >= 0 ? covered_sd(observer->motion, filter, row)
                                                  : probed_sd(observer, filter, row);
    if (!isfinite(found + spread))
        return false;
    if (value)
        *value = found;
    if (sd)
        *sd = spread;
    return true;
}

bool observer_probe(sheave_observer *observer, const Filter *filter, const Probe *probe) {
    Lender lender = {observer, filter};
    Uncertainty uncertainty = lent_uncertainty(&lender);
    return motion_probe_doubting(observer->motion, probe, &uncertainty);
}

sheave_status observer_read_columns(sheave_observer *observer, const Filter *filter, double *values, double *sds,
                                    sheave_error *error) {
    const Probe *probe = &observer->model->columns;
    Motion *motion = observer->motion;
    if (!(sds ? observer_probe(observer, filter, probe) : motion_probe(motion, probe, probe->needs_solution, false)))
        return motion_report(motion, error);
    bool covered = sds && cover_solution(observer, filter, probe);
    for (int i = 0; i < probe->count; i++)
        if (!read_row(observer, filter, &probe->rows[i], covered, values ? values + i : NULL, sds ? sds + i : NULL))
            return motion_report_undefined(motion, sheave_model_name(observer->model, SHEAVE_COLUMNS, i), error);
    return SHEAVE_OK;
}

sheave_status sheave_observer_read(sheave_observer *observer, double *values, double *sds, sheave_error *error) {
    TRY(observer_check_started(observer, error));
    return observer_read_columns(observer, &observer->filter, values, sds, error);
}

// One run of the tape serves every quantity until the estimate changes.
static sheave_status probe_quantities(sheave_observer *observer, sheave_error *error) {
    const Probe *probe = &observer->model->quantities;
    TRY(observer_check_started(observer, error));
    if (observer->probed != observer->revision && !observer_probe(observer, &observer->filter, probe))
        return motion_report(observer->motion, error);
    observer->probed = observer->revision;
    return SHEAVE_OK;
}

sheave_status sheave_observer_quantity(sheave_observer *observer, int quantity, double *value, double *sd,
                                       sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_QUANTITIES, quantity, error));
    const sheave_model *model = observer->model;
    TRY(probe_quantities(observer, error));
    if (read_row(observer, &observer->filter, &model->quantities.rows[quantity], false, value, sd))
        return SHEAVE_OK;
    return motion_report_undefined(observer->motion, sheave_model_name(model, SHEAVE_QUANTITIES, quantity), error);
}

sheave_status sheave_observer_covariance(sheave_observer *observer, const int *quantities, int count,
                                         double *covariance, sheave_error *error) {
    TRY(observer_check_started(observer, error));
    if (count < 0 || (count && !quantities))
        return fail(error, SHEAVE_BAD_ARGUMENT, "the list of quantities is missing; give `count` of them");
    for (int i = 0; i < count; i++)
        TRY(sheave_observer_quantity(observer, quantities[i], NULL, NULL, error));
    const ProbeRow *rows = observer->model->quantities.rows;
    const double *states = observer->filter.method->covariance(&observer->filter);
    for (ptrdiff_t i = 0; covariance && i < count; i++) {
        SparseRow row = motion_row(observer->motion, &rows[quantities[i]]);
        sparse_row_times(observer->gain, row, states, PADDED(observer->states));
        if (has_tolerances(observer))
            add_tolerance_covariances(observer, row, observer->gain);
        add_spread_covariances(observer, row, observer->gain);
        for (ptrdiff_t j = 0; j <= i; j++)
            covariance[i * count + j] = covariance[j * count + i] =
                sparse_row_dot(motion_row(observer->motion, &rows[quantities[j]]), observer->gain);
        covariance[i * count + i] =
            fmax(covariance[i * count + i], 0) + motion_record_variance(observer->motion, &rows[quantities[i]]);
    }
    return SHEAVE_OK;
}

sheave_status sheave_observer_budget(sheave_observer *observer, int quantity, double *shares, sheave_error *error) {
    TRY(sheave_observer_quantity(observer, quantity, NULL, &(double){0}, error));
    const sheave_model *model = observer->model;
    for (int i = 0; shares && i <= model->lists[SHEAVE_TOLERANCES].count; i++)
        shares[i] = 0;
    if (shares)
        add_budget(observer, &observer->filter, motion_row(observer->motion, &model->quantities.rows[quantity]),
                   shares);
    return SHEAVE_OK;
}
