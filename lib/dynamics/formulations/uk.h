// Udwadia-Kalaba:  a = M^-1 Q + M^-1/2 pinv(A M^-1/2) (b - A M^-1 Q).  It needs M positive definite.
//
// With R'R = M^-1, the basis z = [u | t] of A R' and S = diag(R, I), the whole map is  S' (diag(I, 0) - sum of w z z')
// S.
#ifndef DYNAMICS_FORMULATIONS_UK_H
#define DYNAMICS_FORMULATIONS_UK_H

#include "dynamics/formulations/shared.h"

static void uk_lay_out(Motion *motion, Space *space) {
    UkWork *work = &motion->uk;
    ptrdiff_t full = !SHAPE(diagonal_mass), mass_rows = full ? N_WIDTH : 1;
    work->basis = space_take_basis(space, ROWS, JOINT_WIDTH);
    work->elimination = space_take(space, full * COORDINATES * 2 * N_WIDTH);
    work->root = space_take(space, mass_rows * N_WIDTH);
    work->weighted = space_take(space, full * ROWS * N_WIDTH);
    work->factors = space_take(space, COORDINATES * M_WIDTH);
    work->inner = space_take(space, full * COORDINATES * JOINT_WIDTH);
    work->row = space_take(space, N_WIDTH);
}

static bool uk_factor_diagonal_mass(Motion *motion) {
    UkWork *work = &motion->uk;
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        if (!(AT(mass)[i] > 0))
            return motion_fail(motion, FAULT_SINGULAR_MASS, (int)i);
        work->root[i] = sqrt(1 / AT(mass)[i]);
    }
    return true;
}

static bool uk_factor_full_mass(Motion *motion) {
    UkWork *work = &motion->uk;
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        mass_row(motion, work->elimination + 2 * i * N_WIDTH, 1, i);
        row_scaled(work->elimination + (2 * i + 1) * N_WIDTH, 1, motion->unit - i, N_WIDTH);
    }
    int failed = inverse_root(work->elimination, work->row, COORDINATES, N_WIDTH);
    if (failed >= 0)
        return motion_fail(motion, FAULT_SINGULAR_MASS, failed);
    for (ptrdiff_t i = 0; i < COORDINATES; i += LANES)
        for (ptrdiff_t j = 0; j <= i; j += LANES) {
            Square square = square_load(work->elimination + (2 * i + 1) * N_WIDTH + j, 2 * N_WIDTH, COORDINATES - i);
            square_store(work->root + j * N_WIDTH + i, N_WIDTH, LANES, square_transposed(square));
        }
    return true;
}

static bool uk_factor(Motion *motion) {
    UkWork *work = &motion->uk;
    bool diagonal = SHAPE(diagonal_mass);
    if (!motion->mass_factored && !(diagonal ? uk_factor_diagonal_mass(motion) : uk_factor_full_mass(motion)))
        return false;
    motion->mass_factored = SHAPE(settled_mass);
    if (!diagonal)
        multiply(work->weighted, AT(matrix), N_WIDTH, work->root, N_WIDTH, ROWS, COORDINATES);
    Rows weighted = diagonal ? (Rows){AT(matrix), N_WIDTH, work->root} : (Rows){work->weighted, N_WIDTH, motion->ones};
    factor_rows(motion, &work->basis, weighted, constraint_matrix(motion), ROWS, RANK_OF_SOLVE);
    return true;
}

static void uk_solve(Motion *motion, const double *forcing, double *solution) {
    UkWork *work = &motion->uk;
    const Basis *basis = &work->basis;
    double *restrict weighted = work->row, *restrict shares = work->factors;
    if (SHAPE(diagonal_mass))
        row_product(weighted, 1, work->root, forcing, N_WIDTH);
    else
        row_combination(weighted, forcing, work->root, N_WIDTH, COORDINATES, N_WIDTH);
    for (ptrdiff_t k = 0; k < basis->rank; k++) {
        const double *row = basis->rows + k * JOINT_WIDTH;
        shares[k] = -basis->weights[k] * lanes_sum(row_products(row, weighted, N_WIDTH) +
                                                   row_products(row + N_WIDTH, forcing + N_WIDTH, M_WIDTH));
    }
    row_combination(solution, shares, basis->rows, JOINT_WIDTH, basis->rank, JOINT_WIDTH);
    add_scaled(weighted, 1, solution, N_WIDTH);
    if (SHAPE(diagonal_mass))
        row_product(solution, 1, work->root, weighted, N_WIDTH);
    else
        row_combination(solution, weighted, work->elimination + N_WIDTH, 2 * N_WIDTH, COORDINATES, N_WIDTH);
}

// The first n rows of the map.
static void uk_respond(Motion *motion) {
    UkWork *work = &motion->uk;
    const Basis *basis = &work->basis;
    double *inner = SHAPE(diagonal_mass) ? motion->response : work->inner;
    for (ptrdiff_t i = 0; i < COORDINATES; i++)
        for (ptrdiff_t k = 0; k < basis->rank; k++)
            work->factors[i * M_WIDTH + k] = -basis->weights[k] * basis->rows[k * JOINT_WIDTH + i];
    multiply(inner, work->factors, M_WIDTH, basis->rows, JOINT_WIDTH, COORDINATES, basis->rank);
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        double *row = inner + i * JOINT_WIDTH;
        add_scaled(row, 1, motion->unit - i, N_WIDTH);
        if (SHAPE(diagonal_mass)) {
            row_product(row, work->root[i], row, work->root, N_WIDTH);
            row_scaled(row + N_WIDTH, work->root[i], row + N_WIDTH, M_WIDTH);
        } else {
            row_combination(work->row, row, work->elimination + N_WIDTH, 2 * N_WIDTH, COORDINATES, N_WIDTH);
            row_scaled(row, 1, work->row, N_WIDTH);
        }
    }
    if (!SHAPE(diagonal_mass))
        multiply(motion->response, work->root, N_WIDTH, inner, JOINT_WIDTH, COORDINATES, COORDINATES);
}

static const Formulation uk_formulation = {"uk", uk_lay_out, uk_factor, uk_solve, uk_respond};

#endif
