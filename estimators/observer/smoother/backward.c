// The modified Bryson-Frazier smoother, which inverts no covariance. With the filter's x and P after a step,
//
//     smoothed x = x + P l        smoothed P = P - P L P
//
// where l and L sum up all later readings. Going back through a step whose chain has the map F, the sensitivities U and
// the evidence e:  l <- F' l + e,  L <- F' L F + U'U.
#include "linalg/dense.h"
#include "observer/smoother/smoother.h"

#include <string.h>

static sheave_status retake(sheave_smoother *smoother, Segment *segment, sheave_error *error) {
    sheave_observer *observer = smoother->observer;
    TRY(rewind_to(smoother, segment, error));
    for (int64_t i = 0; i < segment->steps; i++) {
        Retaken *step = &smoother->retaken[i];
        step->time = feed_again(smoother, segment, i);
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

static sheave_status keep_stretches(sheave_smoother *smoother, const Retaken *step, sheave_error *error) {
    Motion *motion = smoother->observer->motion;
    Lender lender = {smoother->observer, &smoother->smoothed};
    Uncertainty uncertainty = lent_uncertainty(&lender);
    bool carried = false;
    if (motion->stretches &&
        !motion_carry_stretches(motion, step->memory + motion->shape.state_at, &uncertainty, &carried))
        return motion_report(motion, error);
    Transition transition = motion_transition(motion);
    transition.noises = 0;
    if (carried)
        smoother->smoothed.method->transform(&smoother->smoothed, &transition);
    return SHEAVE_OK;
}

static sheave_status smooth_row(sheave_smoother *smoother, const Retaken *step, char *result, sheave_error *error) {
    sheave_observer *observer = smoother->observer;
    ptrdiff_t states = observer->states, width = PADDED(states), columns = observer->model->columns.count;
    double *covariance = smoother->smoothed.uncertainty, *numbers = (double *)(result + sizeof step->time);
    memcpy(observer->motion->memory, step->memory, kept_size(observer));
    dense_kernels()->multiply(smoother->spare_evidence, smoother->evidence, 0, step->covariance, width, 1, states);
    add_scaled(motion_state(observer->motion), 1, smoother->spare_evidence, width);
    dense_kernels()->multiply(smoother->product, step->covariance, width, smoother->later.uncertainty, width, states,
                              states);
    dense_kernels()->multiply(covariance, smoother->product, width, step->covariance, width, states, states);
    for (ptrdiff_t i = 0; i < states * width; i++)
        covariance[i] = step->covariance[i] - covariance[i];
    observer->spread_rows = step->spread_rows;
    row_scaled(observer->spread, 1, step->spread, step->spread_rows * width);
    if (observer->model->bounds.count)
        observer_keep_bounds(observer, &smoother->smoothed);
    TRY(keep_stretches(smoother, step, error));
    memcpy(result, &step->time, sizeof step->time);
    for (ptrdiff_t i = 0; smoother->keeps_covariance && i < states; i++)
        for (ptrdiff_t j = 0; j < states; j++)
            numbers[2 * columns + i * states + j] = (covariance[i * width + j] + covariance[j * width + i]) / 2;
    if (smoother->keeps_covariance)
        add_spread(observer, numbers + 2 * columns, observer->states);
    if (has_tolerances(observer)) {
        memcpy(observer->sensitivity, step->sensitivity, sensitivity_size(observer));
        tolerances_smooth(observer, smoother->product);
    }
    TRY(observer_read_columns(observer, &smoother->smoothed, numbers, numbers + columns, error));
    for (ptrdiff_t i = 0; has_tolerances(observer) && i < columns; i++)
        add_budget(observer, &smoother->smoothed, motion_row(observer->motion, &observer->model->columns.rows[i]),
                   smoother->budgets + (size_t)i * budget_width(observer));
    return SHEAVE_OK;
}

static void step_back(sheave_smoother *smoother, const Chain *chain) {
    ptrdiff_t states = chain->states, width = PADDED(states), stride = backward_stride(smoother->observer);
    dense_kernels()->multiply(smoother->spare_evidence, smoother->evidence, 0, chain->map, width, 1, states);
    for (ptrdiff_t i = 0; i < states; i++) {
        double *row = smoother->backward + i * stride;
        smoother->evidence[i] = smoother->spare_evidence[i] + chain->evidence[i];
        for (ptrdiff_t j = 0; j < states; j++)
            row[j] = chain->map[j * width + i];
        for (ptrdiff_t k = 0; k < stride - states; k++)
            row[states + k] = k < chain->readings ? chain->sensitivities[k * width + i] : 0;
    }
    Transition transition = {smoother->backward, chain->states, chain->readings, (int)stride, chain->states};
    smoother->later.method->transform(&smoother->later, &transition);
}

static void forget_later(sheave_smoother *smoother) {
    ptrdiff_t states = smoother->observer->states;
    row_clear(smoother->evidence, PADDED(states));
    row_clear(smoother->later.uncertainty, states * PADDED(states));
}

// Of the steps to one time, the last gives the row. `unwritten` counts the rows before those already done.
static sheave_status smooth_segment(sheave_smoother *smoother, Segment *segment, int64_t *unwritten,
                                    int64_t *later_time, sheave_error *error) {
    TRY(retake(smoother, segment, error));
    int64_t rows = 0;
    char *result = smoother->block + (size_t)smoother->length * smoother->results.record;
    for (int64_t i = segment->steps - 1; i >= 0; i--) {
        const Retaken *step = &smoother->retaken[i];
        if (*unwritten - rows == smoother->rows || step->time != *later_time) {
            result -= smoother->results.record;
            rows++;
            TRY(smooth_row(smoother, step, result, error));
        }
        *later_time = step->time;
        step_back(smoother, &step->chain);
    }
    if (segment->steps && !segment->follows)
        forget_later(smoother);
    *unwritten -= rows;
    return spill_write(&smoother->results, *unwritten, rows, result, error);
}

sheave_status smooth_all(sheave_smoother *smoother, sheave_error *error) {
    int64_t unwritten = smoother->rows, later_time = 0;
    forget_later(smoother);
    smoother->joined = false;
    memset(smoother->budgets, 0,
           sizeof(double) * (size_t)smoother->observer->model->columns.count * budget_width(smoother->observer));
    TRY(smooth_segment(smoother, smoother->open, &unwritten, &later_time, error));
    for (int64_t index = smoother->closed - 1; index >= 0; index--) {
        TRY(spill_read(&smoother->segments, index, 1, smoother->replayed, error));
        TRY(smooth_segment(smoother, smoother->replayed, &unwritten, &later_time, error));
    }
    return SHEAVE_OK;
}
