// Udwadia-Kalaba-Phohomsiri:  a = pinv([N M; A]) [N Q; b],  with N = I - pinv(A) A.  M may be singular, so long as
// the stack has full rank. M is scaled to its largest entry first, or a heavy load would drown its constraints.
#ifndef DYNAMICS_FORMULATIONS_UKP_H
#define DYNAMICS_FORMULATIONS_UKP_H

#include "dynamics/formulations/shared.h"

static void ukp_lay_out(Motion *motion, Space *space) {
    motion->ukp.basis = space_take_basis(space, ROWS, JOINT_WIDTH);
    motion->ukp.stack = space_take_basis(space, COORDINATES, JOINT_WIDTH + N_WIDTH);
    motion->ukp.side = space_take(space, JOINT_WIDTH + N_WIDTH);
}

// vector <- N vector
KERNEL void ukp_free_part(Motion *motion, double *vector) {
    const Basis *basis = &motion->ukp.basis;
    for (ptrdiff_t k = 0; k < basis->rank; k++) {
        const double *row = basis->rows + k * JOINT_WIDTH;
        add_scaled(vector, -basis->weights[k] * row_dot(row, vector, N_WIDTH), row, N_WIDTH);
    }
}

// The coordinate that moves most in a motion which neither mass nor constraints resist.
static int ukp_loosest(Motion *motion) {
    const double *combination = motion->ukp.stack.rows + motion->ukp.stack.rank * (JOINT_WIDTH + N_WIDTH) + JOINT_WIDTH;
    int loosest = 0;
    for (int i = 1; i < COORDINATES; i++)
        loosest = fabs(combination[i]) > fabs(combination[loosest]) ? i : loosest;
    return loosest;
}

// Gram-Schmidt runs over the stack's columns.
static bool ukp_factor(Motion *motion) {
    factor_rows(motion, &motion->ukp.basis, constraint_matrix(motion), constraint_matrix(motion), ROWS, RANK_OF_SOLVE);
    motion->ukp.mass_scale = 1 / largest_mass(motion);
    for (ptrdiff_t j = 0; j < COORDINATES; j++) {
        double *column = motion->ukp.stack.rows + j * (JOINT_WIDTH + N_WIDTH);
        mass_row(motion, column, motion->ukp.mass_scale, j);
        ukp_free_part(motion, column);
        row_clear(column + N_WIDTH, M_WIDTH);
        for (ptrdiff_t i = 0; i < ROWS; i++)
            column[N_WIDTH + i] = AT(mode)[i] * AT(matrix)[i * N_WIDTH + j];
        row_scaled(column + JOINT_WIDTH, 1, motion->unit - j, N_WIDTH);
    }
    BasisSize size = {COORDINATES, JOINT_WIDTH, N_WIDTH};
    basis_extend(&motion->ukp.stack, size, 1e-24 * basis_begin(&motion->ukp.stack, size), COORDINATES);
    return motion->ukp.stack.rank == COORDINATES || fail_undetermined(motion, ukp_loosest(motion));
}

// Sweeping the right-hand side as one more column leaves -a as its combination. Then A' lambda = M a - Q.
static void ukp_solve(Motion *motion, const double *forcing, double *solution) {
    double *side = motion->ukp.side, *excess = side;
    row_scaled(side, motion->ukp.mass_scale, forcing, N_WIDTH);
    ukp_free_part(motion, side);
    row_scaled(side + N_WIDTH, -1, forcing + N_WIDTH, M_WIDTH);
    row_clear(side + JOINT_WIDTH, N_WIDTH);
    for (ptrdiff_t k = 0; k < COORDINATES; k++) {
        const double *column = motion->ukp.stack.rows + k * (JOINT_WIDTH + N_WIDTH);
        add_scaled(side, -motion->ukp.stack.weights[k] * row_dot(column, side, JOINT_WIDTH), column,
                   JOINT_WIDTH + N_WIDTH);
    }
    row_scaled(solution, -1, side + JOINT_WIDTH, N_WIDTH);

    mass_times(motion, excess, solution);
    add_scaled(excess, -1, forcing, N_WIDTH);
    row_clear(solution + N_WIDTH, M_WIDTH);
    for (ptrdiff_t k = 0; k < motion->ukp.basis.rank; k++) {
        const double *row = motion->ukp.basis.rows + k * JOINT_WIDTH;
        add_scaled(solution + N_WIDTH, motion->ukp.basis.weights[k] * row_dot(row, excess, N_WIDTH), row + N_WIDTH,
                   M_WIDTH);
    }
}

static const Formulation ukp_formulation = {"ukp", ukp_lay_out, ukp_factor, ukp_solve, respond_by_solving};

#endif
