// Udwadia-Kalaba:  a = M^-1 Q + M^-1/2 pinv(A M^-1/2) (b - A M^-1 Q).  It needs M positive definite.
//
// With the basis [u | t] of A M^-1/2 and z = [M^-1/2 u | t], the whole map is  diag(M^-1, 0) - sum of w z z'.
#ifndef DYNAMICS_FORMULATIONS_UK_H
#define DYNAMICS_FORMULATIONS_UK_H

#include "dynamics/formulations/shared.h"

static void uk_lay_out(Motion *motion, Space *space) {
    UkWork *work = &motion->uk;
    ptrdiff_t full = !SHAPE(diagonal_mass), mass_rows = full ? COORDINATES : 1;
    work->basis = space_take_basis(space, ROWS, JOINT_WIDTH);
    work->elimination = space_take(space, full * COORDINATES * 2 * N_WIDTH);
    work->root = space_take(space, mass_rows * N_WIDTH);
    work->inverse = space_take(space, mass_rows * N_WIDTH);
    work->weighted = space_take(space, full * ROWS * N_WIDTH);
    work->factors = space_take(space, COORDINATES * M_WIDTH);
    work->row = space_take(space, N_WIDTH);
}

static bool uk_factor_diagonal_mass(Motion *motion) {
    UkWork *work = &motion->uk;
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        if (!(AT(mass)[i] > 0))
            return motion_fail(motion, FAULT_SINGULAR_MASS, (int)i);
        work->inverse[i] = 1 / AT(mass)[i];
        work->root[i] = sqrt(work->inverse[i]);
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
    for (ptrdiff_t i = 0; i < COORDINATES; i++)
        for (ptrdiff_t k = i; k < COORDINATES; k++)
            work->root[i * N_WIDTH + k] = work->elimination[(2 * k + 1) * N_WIDTH + i];
    for (ptrdiff_t i = 0; i < COORDINATES; i++)
        row_combination(work->inverse + i * N_WIDTH, work->root + i * N_WIDTH + i,
                        work->elimination + (2 * i + 1) * N_WIDTH, 2 * N_WIDTH, COORDINATES - i, N_WIDTH);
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
    for (ptrdiff_t k = 0; k < work->basis.rank; k++) {
        double *row = work->basis.rows + k * JOINT_WIDTH;
        if (!diagonal)
            row_combination(work->row, row, work->elimination + N_WIDTH, 2 * N_WIDTH, COORDINATES, N_WIDTH);
        row_product(row, 1, diagonal ? row : work->row, diagonal ? work->root : motion->ones, N_WIDTH);
    }
    return true;
}

static void uk_solve(Motion *motion, const double *forcing, double *solution) {
    UkWork *work = &motion->uk;
    const Basis *basis = &work->basis;
    if (SHAPE(diagonal_mass))
        row_product(solution, 1, work->inverse, forcing, N_WIDTH);
    else
        row_combination(solution, forcing, work->inverse, N_WIDTH, COORDINATES, N_WIDTH);
    row_clear(solution + N_WIDTH, M_WIDTH);
    for (ptrdiff_t k = 0; k < basis->rank; k++) {
        const double *row = basis->rows + k * JOINT_WIDTH;
        add_scaled(solution, -basis->weights[k] * row_dot(row, forcing, JOINT_WIDTH), row, JOINT_WIDTH);
    }
}

static void uk_respond(Motion *motion) {
    UkWork *work = &motion->uk;
    const Basis *basis = &work->basis;
    for (ptrdiff_t i = 0; i < COORDINATES; i++)
        for (ptrdiff_t k = 0; k < basis->rank; k++)
            work->factors[i * M_WIDTH + k] = -basis->weights[k] * basis->rows[k * JOINT_WIDTH + i];
    multiply(motion->response, work->factors, M_WIDTH, basis->rows, JOINT_WIDTH, COORDINATES, basis->rank);
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        if (SHAPE(diagonal_mass))
            motion->response[i * JOINT_WIDTH + i] += work->inverse[i];
        else
            add_scaled(motion->response + i * JOINT_WIDTH, 1, work->inverse + i * N_WIDTH, N_WIDTH);
    }
}

static const Formulation uk_formulation = {"uk", uk_lay_out, uk_factor, uk_solve, uk_respond};

#endif
