// The derivatives d of the estimate and D of its covariance by the logarithm of each scale of process noise:
//
//     a transition    d <- F d                          D <- F D F' + 2 G G', with the scale's own columns of G
//     an update       d <- (I - K h) (d + D h' v / S)   D <- (I - K h) D (I - K h)'
//
// Each scale has D as [states][PADDED(states)], and d as one row more.
#include "linalg/dense.h"
#include "observer/adapt.h"

#include <string.h>

// The share of the way to a changed level that the covariance goes in one update, where that scale's noise dominates.
static const double CATCHING_UP = 0.5;

size_t gradients_size(const sheave_observer *observer) {
    size_t each = square_size(observer) + sizeof(double) * (size_t)PADDED(observer->states);
    return adapts(observer) ? each * (size_t)observer->model->scales.of_process : 0;
}

static double *covariance_gradient(const sheave_observer *observer, ptrdiff_t scale) {
    return observer->gradients + scale * (observer->states + 1) * PADDED(observer->states);
}

static double *state_gradient(const sheave_observer *observer, ptrdiff_t scale) {
    return covariance_gradient(observer, scale) + (ptrdiff_t)observer->states * PADDED(observer->states);
}

void gradients_allocate(sheave_observer *observer) {
    if (!adapts(observer))
        return;
    const Shape *shape = &observer->model->shape;
    observer->gradient_transition = NEW(&observer->arena, double, observer->states * shape->stride);
    observer->gradient_scratch =
        NEW(&observer->arena, double, covariance_scratch_size(observer->states, shape->noises));
}

// Puts a scale's columns of G after the copy of F, and counts them.
static int gather_noises(const sheave_observer *observer, const Transition *transition, int scale) {
    const sheave_model *model = observer->model;
    const double *from = transition->matrix + observer->states;
    double *to = observer->gradient_transition + observer->states;
    int count = 0;
    for (int k = 0; k < model->shape.noises && k < transition->noises; k++) {
        if (model->scales.of_noises[k] != scale)
            continue;
        for (ptrdiff_t i = 0; i < observer->states; i++)
            to[i * model->shape.stride + count] = M_SQRT2 * from[i * transition->stride + k];
        count++;
    }
    return count;
}

void gradients_transform(sheave_observer *observer, const Transition *transition, bool of_process) {
    int states = observer->states, stride = observer->model->shape.stride;
    double *matrix = observer->gradient_transition, *scratch = observer->gradient_scratch;
    for (ptrdiff_t i = 0; i < states; i++)
        memcpy(matrix + i * stride, transition->matrix + i * transition->stride, sizeof(double) * (size_t)states);
    for (int scale = 0; scale < observer->model->scales.of_process; scale++) {
        Transition own = {matrix, states, of_process ? gather_noises(observer, transition, scale) : 0, stride,
                          transition->moving};
        covariance_kernels()->propagate(covariance_gradient(observer, scale), &own, scratch);
        double *shift = state_gradient(observer, scale);
        for (ptrdiff_t i = 0; i < own.moving; i++)
            scratch[i] = row_dot(matrix + i * stride, shift, PADDED(states));
        memcpy(shift, scratch, sizeof(double) * (size_t)own.moving);
    }
}

// With u = D h' - K (h D h') / 2, the new D is D - K u' - u K'.
void gradients_update(sheave_observer *observer, SparseRow row, const double *gain, double innovation,
                      double variance) {
    ptrdiff_t states = observer->states, width = PADDED(states);
    double *across = observer->gradient_scratch;
    for (int scale = 0; scale < observer->model->scales.of_process; scale++) {
        double *spread = covariance_gradient(observer, scale), *shift = state_gradient(observer, scale);
        sparse_row_times(across, row, spread, width);
        double own = sparse_row_dot(row, across);
        add_scaled(shift, innovation / variance, across, width);
        add_scaled(shift, -sparse_row_dot(row, shift), gain, width);
        add_scaled(across, -own / 2, gain, width);
        dense_kernels()->subtract_outer(spread, gain, across, states, width);
        dense_kernels()->subtract_outer(spread, across, gain, states, width);
        Gauge *gauge = &observer->gauges[scale];
        gauge->reflected += (gauge->applied - gauge->reflected) * fmin(fmax(CATCHING_UP * own / variance, 0), 1);
    }
}

RowGradient row_gradient(const sheave_observer *observer, int scale, SparseRow row) {
    double variance = covariance_kernels()->variance(covariance_gradient(observer, scale), observer->states, &row,
                                                     observer->gradient_scratch);
    return (RowGradient){sparse_row_dot(row, state_gradient(observer, scale)), variance > 0 ? variance : 0};
}
