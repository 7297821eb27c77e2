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

// next = rates + factor * more, in the rows from `first` to `end`, and each column times its scale if there are any.
KERNEL void sum_series_rows(Motion *motion, double *next, ptrdiff_t first, ptrdiff_t end, double factor,
                            const double *more, const double *scales) {
    const double *rates = AT(rates);
    ptrdiff_t stride = SHAPE(stride);
    FOR_LANES (j, stride) {
        Lanes scale = scales ? lanes_load(scales + j) : (Lanes){0} + 1;
        for (ptrdiff_t at = first * stride + j; at < end * stride; at += stride)
            lanes_store(next + at, scale * (lanes_load(rates + at) + factor * lanes_load(more + at)));
    }
}

// A [A B], less the coordinates' rows. Those rows of A are [0 I 0], so their share is a copy and needs no product.
KERNEL void square_jacobian(Motion *motion, double *square) {
    ptrdiff_t n = COORDINATES, stride = SHAPE(stride);
    const double *below = AT(rates) + n * stride;
    multiply(square + n * stride, below + n, stride, below, stride, SHAPE(moving) - n, SHAPE(states) - n);
    for (ptrdiff_t i = n; i < SHAPE(moving); i++) {
        double *row = square + i * stride + n;
        const double *by_coordinates = AT(rates) + i * stride;
        ptrdiff_t j = 0;
        for (; j + LANES <= n; j += LANES)
            lanes_store(row + j, lanes_load(row + j) + lanes_load(by_coordinates + j));
        for (; j < n; j++)
            row[j] += by_coordinates[j];
    }
}

// next = rates + factor * (the rates' state columns) * last. A coordinate's row just picks its rate's.
KERNEL void add_series_term(Motion *motion, double *next, const double *last, double factor, const double *scales) {
    ptrdiff_t stride = SHAPE(stride), top = COORDINATES * stride;
    if (last == AT(rates))
        square_jacobian(motion, next);
    else
        multiply(next + top, AT(rates) + top, stride, last, stride, SHAPE(moving) - COORDINATES, SHAPE(states));
    sum_series_rows(motion, next, 0, COORDINATES, factor, last + top, scales);
    sum_series_rows(motion, next, COORDINATES, SHAPE(moving), factor, next, scales);
    sum_series_rows(motion, next, SHAPE(moving), SHAPE(states), 0, last, scales);
}

// With T = (I + h A / 2 + ...) [A B] by Horner's rule, F = I + h T and G = sqrt(h) T in their own columns.
static void sum_series(Motion *motion, double duration, int order) {
    double *scales = motion->scratch_row, root = sqrt(duration);
    for (ptrdiff_t j = 0; j < SHAPE(stride); j++)
        scales[j] = j < SHAPE(states) ? duration : root;
    const double *series = AT(rates);
    for (int term = order; term > 2; term--) {
        add_series_term(motion, motion->products[term % 2], series, duration * series_factor(order, term), NULL);
        series = motion->products[term % 2];
    }
    add_series_term(motion, motion->transition, series, duration / 2, scales);
    for (ptrdiff_t i = 0; i < SHAPE(states); i++)
        motion->transition[i * SHAPE(stride) + i] += 1;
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
