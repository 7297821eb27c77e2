// The modified Bryson-Frazier smoother, which inverts no covariance. With the filter's x and P after a step,
//
//     smoothed x = x + P l        smoothed P = P - P L P
//
// where l and L sum up all later readings. Going back through a step whose chain has the map F, the sensitivities U and
// the evidence e:  l <- F' l + e,  L <- F' L F + U'U.
#include "linalg/covariance_kernel.h"
#include "linalg/dense.h"
#include "observer/smoother/sector.h"

#include <string.h>

sheave_status retake_steps(Sector *sector, sheave_error *error) {
    sheave_observer *observer = sector->observer;
    rewind_segment(sector);
    for (int64_t i = 0; i < sector->segment->steps; i++) {
        Retaken *step = &sector->retaken[i];
        step->time = feed_again(sector, i);
        chain_begin(&step->chain);
        observer->recorder = &step->chain.recorder;
        TRY(observer_step(observer, step->time, error));
        chain_end(&step->chain);
        step->spread_rows = observer->spread_rows;
        row_scaled(step->spread, 1, observer->spread, (ptrdiff_t)step->spread_rows * PADDED(observer->states));
        memcpy(step->memory, observer->motion->memory, kept_size(observer));
        memcpy(step->covariance, observer->filter.method->covariance(&observer->filter), square_size(observer));
        if (has_tolerances(observer))
            memcpy(step->sensitivity, observer->sensitivity, sensitivity_size(observer));
    }
    return SHEAVE_OK;
}

// Leaves in the chain the L and l that held after the step.
static void step_back(Sector *sector, Border *border, Chain *chain) {
    int states = chain->states, width = PADDED(states);
    Filter *information = &border->information;
    dense_kernels()->multiply(sector->correction, border->evidence, 0, chain->map, width, 1, states);
    add_scaled(sector->correction, 1, chain->evidence, width);
    row_scaled(chain->evidence, 1, border->evidence, width);
    row_scaled(border->evidence, 1, sector->correction, width);

    transition_transpose(sector->transposed, (Transition){chain->map, states, 0, width, states});
    memcpy(chain->map, information->uncertainty, square_size(sector->observer));
    information->method->transform(information, &(Transition){sector->transposed, states, 0, width, states});
    for (ptrdiff_t k = 0; k < chain->readings; k++) {
        const double *sensitivity = chain->sensitivities + k * width;
        row_scaled(sector->correction, -1, sensitivity, width);
        dense_kernels()->subtract_outer(information->uncertainty, sector->correction, sensitivity, states, width);
    }
}

void clear_adjoint(Border *border) {
    ptrdiff_t states = border->information.states;
    row_clear(border->evidence, PADDED(states));
    row_clear(border->information.uncertainty, states * PADDED(states));
}

void carry_adjoint(Sector *sector, Border *border) {
    const Segment *segment = sector->segment;
    for (int64_t i = segment->steps - 1; i >= 0; i--)
        step_back(sector, border, &sector->retaken[i].chain);
    if (segment->steps && !segment->follows)
        clear_adjoint(border);
}

static sheave_status keep_stretches(Sector *sector, const Retaken *step, sheave_error *error) {
    Motion *motion = sector->observer->motion;
    Lender lender = {sector->observer, &sector->smoothed};
    Uncertainty uncertainty = lent_uncertainty(&lender);
    bool carried = false;
    if (motion->stretches &&
        !motion_carry_stretches(motion, step->memory + motion->shape.state_at, &uncertainty, &carried))
        return motion_report(motion, error);
    Transition transition = motion_transition(motion);
    transition.noises = 0;
    if (carried)
        sector->smoothed.method->transform(&sector->smoothed, &transition);
    return SHEAVE_OK;
}

static sheave_status smooth_row(Sector *sector, const Retaken *step, char *result, sheave_error *error) {
    sheave_observer *observer = sector->observer;
    ptrdiff_t states = observer->states, width = PADDED(states), columns = observer->model->columns.count;
    double *covariance = sector->smoothed.uncertainty, *numbers = (double *)(result + sizeof step->time);
    memcpy(observer->motion->memory, step->memory, kept_size(observer));
    dense_kernels()->multiply(sector->correction, step->chain.evidence, 0, step->covariance, width, 1, states);
    add_scaled(motion_state(observer->motion), 1, sector->correction, width);
    dense_kernels()->multiply(sector->product, step->covariance, width, step->chain.map, width, states, states);
    dense_kernels()->multiply(covariance, sector->product, width, step->covariance, width, states, states);
    for (ptrdiff_t i = 0; i < states * width; i += LANES)
        lanes_store(covariance + i, lanes_load(step->covariance + i) - lanes_load(covariance + i));
    observer->spread_rows = step->spread_rows;
    row_scaled(observer->spread, 1, step->spread, step->spread_rows * width);
    if (observer->model->bounds.count)
        observer_keep_bounds(observer, &sector->smoothed);
    TRY(keep_stretches(sector, step, error));
    memcpy(result, &step->time, sizeof step->time);
    for (ptrdiff_t i = 0; sector->smoother->keeps_covariance && i < states; i++)
        for (ptrdiff_t j = 0; j < states; j++)
            numbers[2 * columns + i * states + j] = (covariance[i * width + j] + covariance[j * width + i]) / 2;
    if (sector->smoother->keeps_covariance)
        add_spread(observer, numbers + 2 * columns, observer->states);
    if (has_tolerances(observer)) {
        memcpy(observer->sensitivity, step->sensitivity, sensitivity_size(observer));
        tolerances_smooth(observer, sector->product);
    }
    TRY(observer_read_columns(observer, &sector->smoothed, numbers, numbers + columns, error));
    for (ptrdiff_t i = 0; has_tolerances(observer) && i < columns; i++)
        add_budget(observer, &sector->smoothed, motion_row(observer->motion, &observer->model->columns.rows[i]),
                   sector->budgets + (size_t)i * budget_width(observer));
    const RowVisitor *visitor = &sector->smoother->visitor;
    if (visitor->visit)
        visitor->visit(visitor->context, step->time, observer, &sector->smoothed);
    return SHEAVE_OK;
}

sheave_status smooth_rows(Sector *sector, sheave_error *error) {
    size_t record = sector->smoother->results.record;
    char *result = sector->results + (size_t)sector->rows * record;
    memset(sector->budgets, 0, sizeof(double) * budgets_count(sector->observer));
    for (int64_t i = sector->segment->steps - 1; i >= 0; i--)
        if (sector->retaken[i].gives_row)
            TRY(smooth_row(sector, &sector->retaken[i], result -= record, error));
    return SHEAVE_OK;
}
