// The Jacobian [A B] of the state's rates, by states and noises, and the transition [F G] that it gives over a
// sub-step.
#ifndef DYNAMICS_STEP_TRANSITION_H
#define DYNAMICS_STEP_TRANSITION_H

#include "dynamics/step/sizes.h"

// The factorisation stays as it is: a change of the state changes the residuals, and the same map solves for them.
static void linearize(Motion *motion) {
    motion_run(motion, TAPE_JACOBIAN);
    motion->formulation->respond(motion);
    multiply(AT(rates) + COORDINATES * SHAPE(stride), motion->response, JOINT_WIDTH, AT(jacobian), SHAPE(stride),
             COORDINATES, N_WIDTH + ROWS);
}

static void combine_residuals(Motion *motion, const double *weights) {
    multiply(motion->dense_row, weights, 0, AT(jacobian), SHAPE(stride), 1, N_WIDTH + ROWS);
}

// The rows of A times `last` that belong to the rates and the moving extras, leaving out A's columns before `first`.
// An extra's rate mostly depends on one or two states.
KERNEL void multiply_by_jacobian(Motion *motion, double *next, const double *last, ptrdiff_t first) {
    ptrdiff_t n = COORDINATES, stride = SHAPE(stride);
    const double *rates = AT(rates);
    multiply(next + n * stride, rates + n * stride + first, stride, last + first * stride, stride, n,
             SHAPE(states) - first);
    for (ptrdiff_t i = 2 * n; i < SHAPE(moving); i++) {
        row_clear(next + i * stride, stride);
        for (ptrdiff_t k = first; k < SHAPE(states); k++)
            if (rates[i * stride + k] != 0)
                add_scaled(next + i * stride, rates[i * stride + k], last + k * stride, stride);
    }
}

// next = [A B] + factor A last. The coordinates' rows of A are [0 I 0], so they just pick their rates' rows; and in the
// first term, where `last` is [A B] too, they just shift A's first columns. The states' columns are then
// multiplied by `duration`, and the noises' by its root.
KERNEL void add_series_term(Motion *motion, double *restrict next, const double *last, double factor, bool first,
                            double duration) {
    ptrdiff_t n = COORDINATES, stride = SHAPE(stride), top = n * stride;
    const double *rates = AT(rates);
    double root = sqrt(duration);
    multiply_by_jacobian(motion, next, last, first ? n : 0);
    FOR_LANES (j, stride) {
        Lanes of_states = lanes_before(j, SHAPE(states)), scale = duration * of_states + root * (1 - of_states);
        Lanes shifted = lanes_before(j, 2 * n) - lanes_before(j, n);
        ptrdiff_t at = j;
        for (; at < top; at += stride)
            lanes_store(next + at, scale * (lanes_load(rates + at) + factor * lanes_load(last + top + at)));
        for (; first && j + LANES > n && j < 2 * n && at < SHAPE(moving) * stride; at += stride)
            lanes_store(next + at, scale * (lanes_load(rates + at) +
                                            factor * (lanes_load(next + at) + shifted * lanes_load(rates + at - n))));
        for (; at < SHAPE(moving) * stride; at += stride)
            lanes_store(next + at, scale * (lanes_load(rates + at) + factor * lanes_load(next + at)));
        for (; at < SHAPE(states) * stride; at += stride)
            lanes_store(next + at, scale * lanes_load(rates + at));
    }
}

// With T = (I + h A / 2 + ...) [A B] by Horner's rule, F = I + h T and G = sqrt(h) T in their own columns.
static void sum_series(Motion *motion, double duration, int order) {
    double *series = order > 2 ? motion->products[order % 2] : motion->transition;
    add_series_term(motion, series, AT(rates), duration * series_factor(order, order), true, order > 2 ? 1 : duration);
    for (int term = order - 1; term >= 2; term--) {
        double *next = term > 2 ? motion->products[term % 2] : motion->transition;
        add_series_term(motion, next, series, duration * series_factor(order, term), false, term > 2 ? 1 : duration);
        series = next;
    }
    // By whole vectors, since a vector that is loaded just after one of its numbers was stored has to wait.
    for (ptrdiff_t i = 0; i < SHAPE(states); i++)
        add_scaled(series + i * SHAPE(stride) + (i & -LANES), 1, motion->unit - (i & (LANES - 1)), LANES);
}

// The squares of A's eigenvalues add up to the trace of A^2, which is the sum of A_ij A_ji and so has no units but
// time. An oscillation has two eigenvalues, and is counted once.
static double rate_bound(Motion *motion) {
    const double *rates = AT(rates);
    ptrdiff_t n = COORDINATES, stride = SHAPE(stride);
    double sum = 0;
    for (ptrdiff_t i = n; i < 2 * n; i++) {
        const double *row = rates + i * stride, *column = rates + n * stride + i;
        double coupled = 0;
        for (ptrdiff_t j = n; j < i; j++, column += stride)
            coupled += fabs(row[j] * *column);
        sum += 2 * coupled + row[i] * row[i] + fabs(row[i - n]);
    }
    for (ptrdiff_t i = 2 * n; i < SHAPE(moving); i++)
        sum += rates[i * stride + i] * rates[i * stride + i];
    return sqrt(sum);
}

#endif
