// Factors the constraint rows that hold, and decides their rank.
#ifndef DYNAMICS_STEP_RANK_H
#define DYNAMICS_STEP_RANK_H

#include "dynamics/step/sizes.h"

typedef struct Rows {
    const double *entries;
    ptrdiff_t stride;
    const double *weights; // of the columns
} Rows;

KERNEL double fill_basis(Motion *motion, Basis *basis, Rows rows, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++) {
        double *row = basis->rows + i * JOINT_WIDTH, mode = AT(mode)[i];
        row_product(row, mode, rows.entries + i * rows.stride, rows.weights, N_WIDTH);
        row_scaled(row + N_WIDTH, mode, motion->unit - i, M_WIDTH);
    }
    return basis_begin(basis, (BasisSize){count, N_WIDTH, M_WIDTH});
}

static __attribute__((noinline)) void finish_deficient(Motion *motion, Basis *basis, Rows plain, ptrdiff_t count,
                                                       double largest, int which) {
    BasisSize size = {count, N_WIDTH, M_WIDTH};
    if (basis_largest(basis, size, basis->rank) > RANK_ROUNDING * largest + 1e-30) {
        if (!motion->frozen)
            basis_extend(&motion->unweighted, size,
                         RANK_TOLERANCE * fill_basis(motion, &motion->unweighted, plain, count), count);
        basis_extend(basis, size, RANK_ROUNDING * largest,
                     motion->frozen ? motion->ranks[which] : motion->unweighted.rank);
    }
    basis_share(basis, size);
    double held = 0;
    for (ptrdiff_t i = 0; i < count; i++)
        held += AT(mode)[i];
    motion->redundant = basis->rank < held;
}

// Leaves the first `count` rows, as weighted, in the basis. `plain` are the same rows without weights.
KERNEL void factor_rows(Motion *motion, Basis *basis, Rows weighted, Rows plain, ptrdiff_t count, int which) {
    motion->redundant = false;
    double largest = fill_basis(motion, basis, weighted, count);
    basis_extend(basis, (BasisSize){count, N_WIDTH, M_WIDTH}, RANK_SURE * largest + 1e-30, count);
    if (motion->frozen && basis->rank > motion->ranks[which])
        basis->rank = motion->ranks[which];
    if (basis->rank < count)
        finish_deficient(motion, basis, plain, count, largest, which);
    if (!motion->frozen)
        motion->ranks[which] = basis->rank;
}

#endif
