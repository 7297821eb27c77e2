// The covariance kernels, as inline functions of their sizes.
//
// Generated code pastes this file after those that it includes, and then says
//
//     FIXED_COVARIANCE_KERNELS(name, 17, 6, 24, 14) // states, and the time step's noises, stride and moving
//
// which defines `static const CovarianceKernels name` with those sizes as constants.
#ifndef LINALG_COVARIANCE_KERNEL_H
#define LINALG_COVARIANCE_KERNEL_H

#include "linalg/product.h"
#include "linalg/rows.h"

#include <math.h>

#ifdef __clang__
#define LANES_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#elif LANES > 1
typedef long long LanePicks __attribute__((vector_size(sizeof(Lanes))));
#define LANES_PICK(a, b, ...) __builtin_shuffle(a, b, (LanePicks){__VA_ARGS__})
#endif

typedef struct Square {
    Lanes rows[LANES];
} Square;

// Rows from `rows` on are not there, and count as zeros.
KERNEL Square square_load(const double *from, ptrdiff_t stride, ptrdiff_t rows) {
    Square square;
    UNROLLED for (ptrdiff_t i = 0; i < LANES; i++) {
        square.rows[i] = i < rows ? lanes_load(from + i * stride) : (Lanes){0};
    }
    return square;
}

KERNEL void square_store(double *to, ptrdiff_t stride, ptrdiff_t rows, Square square) {
    UNROLLED for (ptrdiff_t i = 0; i < LANES; i++) {
        if (i < rows)
            lanes_store(to + i * stride, square.rows[i]);
    }
}

KERNEL Square square_transposed(Square s) {
#if LANES == 4
    Lanes even01 = LANES_PICK(s.rows[0], s.rows[1], 0, 4, 2, 6), odd01 = LANES_PICK(s.rows[0], s.rows[1], 1, 5, 3, 7);
    Lanes even23 = LANES_PICK(s.rows[2], s.rows[3], 0, 4, 2, 6), odd23 = LANES_PICK(s.rows[2], s.rows[3], 1, 5, 3, 7);
    return (Square){{LANES_PICK(even01, even23, 0, 1, 4, 5), LANES_PICK(odd01, odd23, 0, 1, 4, 5),
                     LANES_PICK(even01, even23, 2, 3, 6, 7), LANES_PICK(odd01, odd23, 2, 3, 6, 7)}};
#elif LANES == 2
    return (Square){{LANES_PICK(s.rows[0], s.rows[1], 0, 2), LANES_PICK(s.rows[0], s.rows[1], 1, 3)}};
#else
    return s;
#endif
}

// The lower triangle, and its mirror image above.
KERNEL Square square_symmetric(Square s) {
    Square t = square_transposed(s);
#if LANES == 4
    return (Square){{t.rows[0], LANES_PICK(s.rows[1], t.rows[1], 0, 5, 6, 7),
                     LANES_PICK(s.rows[2], t.rows[2], 0, 1, 6, 7), s.rows[3]}};
#elif LANES == 2
    return (Square){{t.rows[0], s.rows[1]}};
#else
    return t;
#endif
}

// [F G]', as [stride][PADDED(states)].
KERNEL void transition_transpose(double *restrict to, Transition transition) {
    ptrdiff_t width = PADDED(transition.states), stride = transition.stride;
    ptrdiff_t columns = transition.states + transition.noises;
    for (ptrdiff_t i = 0; i < width; i += LANES) {
        const double *from = transition.matrix + (i < transition.states ? i * stride : 0);
        // Of the identity's rows, only G is needed.
        ptrdiff_t first = i < PADDED(transition.moving) ? 0 : transition.states & -LANES;
        for (ptrdiff_t j = first; j < columns; j += LANES) {
            Square square = square_load(from + j, stride, transition.states - i);
            square_store(to + j * width + i, width, LANES, square_transposed(square));
        }
    }
}

// Copies the lower triangle over the upper, so that rounding cannot make P unsymmetric.
KERNEL void covariance_mirror(double *covariance, ptrdiff_t states) {
    ptrdiff_t width = PADDED(states);
    for (ptrdiff_t i = 0; i < states; i += LANES) {
        double *band = covariance + i * width;
        for (ptrdiff_t j = 0; j < i; j += LANES) {
            Square square = square_load(band + j, width, states - i);
            square_store(covariance + j * width + i, width, LANES, square_transposed(square));
        }
        square_store(band + i, width, states - i, square_symmetric(square_load(band + i, width, states - i)));
    }
}

// One propagation, as two products:  V = P F',  then the lower triangle of  P = [F G] [V; G'].
// Both leave out the identity's rows, from `columns` on.
typedef struct Propagation {
    Product right, left;
    ptrdiff_t rows, columns; // of `left`; `right` has a row for every state
} Propagation;

KERNEL Propagation propagation_begin(double *covariance, Transition transition, double *scratch) {
    ptrdiff_t states = transition.states, noises = transition.noises, width = PADDED(states);
    double *stacked = scratch, *transposed = scratch + (states + noises) * width;
    transition_transpose(transposed, transition);
    for (ptrdiff_t at = states * width; at < (states + noises) * width; at += LANES)
        lanes_store(stacked + at, lanes_load(transposed + at));
    ptrdiff_t columns = PADDED(transition.moving);
    return (Propagation){
        .right = {stacked, covariance, transposed, width, width, states, false},
        .left = {covariance, transition.matrix, stacked, transition.stride, width, states + noises, false},
        .rows = columns < states ? columns : states,
        .columns = columns};
}

// Where F's row is the identity's, P's is V's and then its own, plus G G'. Such a state has few noises, if any.
KERNEL void propagation_end(double *covariance, Transition transition, Propagation propagation) {
    ptrdiff_t states = transition.states, width = PADDED(states);
    const double *stacked = propagation.left.b;
    for (ptrdiff_t i = propagation.rows; i < states; i++) {
        double *row = covariance + i * width;
        for (ptrdiff_t j = 0; j < propagation.columns; j += LANES)
            lanes_store(row + j, lanes_load(stacked + i * width + j));
        for (ptrdiff_t k = states; k < states + transition.noises; k++) {
            double noise = transition.matrix[i * transition.stride + k];
            for (ptrdiff_t j = 0; noise != 0 && j <= i; j += LANES)
                lanes_store(row + j, lanes_load(row + j) + noise * lanes_load(stacked + k * width + j));
        }
    }
    covariance_mirror(covariance, states);
}

KERNEL void covariance_propagate(double *covariance, Transition transition, double *scratch) {
    Propagation propagation = propagation_begin(covariance, transition, scratch);
    product_blocks(propagation.right, transition.states, propagation.columns, false);
    product_blocks(propagation.left, propagation.rows, propagation.columns, true);
    propagation_end(covariance, transition, propagation);
}

// P -= u u' in a band of rows. Both triangles round alike.
KERNEL void downdate_band(double *restrict covariance, const double *restrict vector, ptrdiff_t width, ptrdiff_t row,
                          int rows) {
    for (ptrdiff_t j = 0; j < width; j += LANES) {
        Lanes across = lanes_load(vector + j);
        UNROLLED for (ptrdiff_t i = 0; i < rows; i++) {
            double *entry = covariance + (row + i) * width + j;
            lanes_store(entry, lanes_load(entry) - vector[row + i] * across);
        }
    }
}

KERNEL void covariance_downdate(double *covariance, ptrdiff_t states, const double *vector) {
    for (ptrdiff_t i = 0; i + 4 <= states; i += 4)
        downdate_band(covariance, vector, PADDED(states), i, 4);
    for (ptrdiff_t i = states & -4; i < states; i++)
        downdate_band(covariance, vector, PADDED(states), i, 1);
}

typedef void Downdate(double *covariance, ptrdiff_t states, const double *vector);

// With s the innovation's variance, u = P h / sqrt(s), and the gain is u / sqrt(s).
KERNEL double covariance_update(double *restrict covariance, ptrdiff_t states, SparseRow row, double variance,
                                double *restrict gain, Downdate *downdate) {
    ptrdiff_t width = PADDED(states);
    sparse_row_times(gain, row, covariance, width);
    double predicted = sparse_row_dot(row, gain);
    double total = (predicted < 0 ? 0 : predicted) + variance, scale = total > 0 ? 1 / sqrt(total) : 0;
    row_scaled(gain, scale, gain, width);
    downdate(covariance, states, gain);
    row_scaled(gain, scale, gain, width);
    return total;
}

KERNEL double covariance_variance(const double *covariance, ptrdiff_t states, SparseRow row, double *scratch) {
    sparse_row_times(scratch, row, covariance, PADDED(states));
    return sparse_row_dot(row, scratch);
}

#define FIXED_COVARIANCE_KERNELS(name, STATES, NOISES, STRIDE, MOVING)                                                 \
    static bool name##_propagate(double *covariance, const Transition *given, double *scratch) {                       \
        if (given->noises != (NOISES) || given->stride != (STRIDE) || given->moving != (MOVING))                       \
            return false;                                                                                              \
        covariance_propagate(covariance, (Transition){given->matrix, STATES, NOISES, STRIDE, MOVING}, scratch);        \
        return true;                                                                                                   \
    }                                                                                                                  \
    static double name##_update(double *covariance, int states, const SparseRow *row, double variance, double *gain) { \
        (void)states;                                                                                                  \
        return covariance_update(covariance, STATES, *row, variance, gain, covariance_downdate);                       \
    }                                                                                                                  \
    static double name##_variance(const double *covariance, int states, const SparseRow *row, double *scratch) {       \
        (void)states;                                                                                                  \
        return covariance_variance(covariance, STATES, *row, scratch);                                                 \
    }                                                                                                                  \
    static const CovarianceKernels name = {name##_propagate, name##_update, name##_variance};

#endif
