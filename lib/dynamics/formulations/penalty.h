// The penalty formulation, with passes of the augmented Lagrangian:
//
//     (M + alpha A'A) a = Q + A' lambda + alpha A' b      lambda += alpha (b - A a)
//
// One pass is the classical form. Each pass solves for the change of a, which also refines away the rounding that a
// large alpha causes. M + alpha A'A is positive definite whenever the motion is determined.
//
// The passes converge slowly on rows that are nearly dependent, and never on redundant rows that disagree. Unless the
// model states their number, such a solve is done again without the disagreement, and finished by conjugate gradients.
#ifndef DYNAMICS_FORMULATIONS_PENALTY_H
#define DYNAMICS_FORMULATIONS_PENALTY_H

#include "dynamics/formulations/shared.h"

enum {
    USUAL_PASSES = 3
};

// The square of the last pass's change of the multipliers, relative to the forces, below which the passes have
// converged.
#define PENALTY_CONVERGED 1e-14

static void penalty_lay_out(Motion *motion, Space *space) {
    PenaltyWork *work = &motion->penalty;
    work->elimination = space_take(space, COORDINATES * 2 * N_WIDTH);
    work->held = space_take(space, M_WIDTH);
    work->masked = space_take(space, ROWS * N_WIDTH);
    work->force = space_take(space, N_WIDTH);
    work->change = space_take(space, N_WIDTH);
    work->pulls = space_take(space, M_WIDTH);
    work->direction = space_take(space, M_WIDTH);
    work->product = space_take(space, M_WIDTH);
    work->basis = space_take_basis(space, ROWS, JOINT_WIDTH);
}

// So that the user's alpha is the ratio of the two terms' sizes, whatever the units and the lengths of the levers.
KERNEL double penalty_weight(Motion *motion) {
    double largest = 0;
    for (ptrdiff_t k = 0; k < ROWS; k++) {
        double square = row_dot(AT(matrix) + k * N_WIDTH, AT(matrix) + k * N_WIDTH, N_WIDTH);
        largest = square > largest ? square : largest;
    }
    return motion->alpha * largest_mass(motion) / (largest > 1e-12 ? largest : 1);
}

static bool penalty_factor(Motion *motion) {
    PenaltyWork *work = &motion->penalty;
    work->weight = penalty_weight(motion);
    work->ranked = motion->redundant = false;
    motion->ranks[RANK_OF_SOLVE] = motion->frozen ? motion->ranks[RANK_OF_SOLVE] : (int)ROWS;
    row_scaled(work->held, 1, AT(mode), M_WIDTH);
    for (ptrdiff_t k = 0; k < ROWS; k++)
        row_scaled(work->masked + k * N_WIDTH, work->held[k], AT(matrix) + k * N_WIDTH, N_WIDTH);
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        double *row = work->elimination + 2 * i * N_WIDTH;
        mass_row(motion, row, 1, i);
        for (ptrdiff_t k = 0; k < ROWS; k++)
            add_scaled(row, work->weight * work->masked[k * N_WIDTH + i], work->masked + k * N_WIDTH, N_WIDTH);
        row_scaled(row + N_WIDTH, 1, motion->unit - i, N_WIDTH);
    }
    int failed = inverse_root(work->elimination, work->force, COORDINATES, N_WIDTH);
    return failed < 0 || fail_undetermined(motion, failed);
}

// From the `pulls` that no acceleration at all would leave.
static void penalty_passes(Motion *motion, const double *forces, double *solution) {
    PenaltyWork *work = &motion->penalty;
    double *multipliers = solution + N_WIDTH;
    row_clear(solution, JOINT_WIDTH);
    for (int pass = 0; pass < (motion->passes ? motion->passes : USUAL_PASSES); pass++) {
        mass_times(motion, work->change, solution);
        row_scaled(work->force, 1, forces, N_WIDTH);
        add_scaled(work->force, -1, work->change, N_WIDTH);
        for (ptrdiff_t k = 0; k < ROWS; k++)
            add_scaled(work->force, multipliers[k] + work->pulls[k], work->masked + k * N_WIDTH, N_WIDTH);
        inverse_times(work->change, work->elimination, work->force, COORDINATES, N_WIDTH);
        add_scaled(solution, 1, work->change, N_WIDTH);
        for (ptrdiff_t k = 0; k < ROWS; k++) {
            work->pulls[k] -= work->weight * row_dot(work->masked + k * N_WIDTH, work->change, N_WIDTH);
            multipliers[k] += work->pulls[k];
        }
    }
}

KERNEL bool penalty_converged(Motion *motion, const double *forces, const double *multipliers) {
    const double *pulls = motion->penalty.pulls;
    double size = row_dot(forces, forces, N_WIDTH) + row_dot(multipliers, multipliers, M_WIDTH);
    return !(row_dot(pulls, pulls, M_WIDTH) > PENALTY_CONVERGED * size);
}

// Removes from a vector over the rows what lies outside the range of A.
static void penalty_keep_range(Motion *motion, double *vector) {
    const Basis *basis = &motion->penalty.basis;
    for (ptrdiff_t k = basis->rank; k < ROWS; k++) {
        const double *vanished = basis->rows + k * JOINT_WIDTH + N_WIDTH;
        double square = row_dot(vanished, vanished, M_WIDTH);
        if (square > 0)
            add_scaled(vector, -row_dot(vector, vanished, M_WIDTH) / square, vanished, M_WIDTH);
    }
}

// A change d of the multipliers changes a by u = (M + alpha A'A)^-1 A' d, and the pulls by -alpha A u.
static void penalty_conjugate_gradients(Motion *motion, const double *forces, double *solution) {
    PenaltyWork *work = &motion->penalty;
    double *multipliers = solution + N_WIDTH, last_square = INFINITY;
    penalty_keep_range(motion, work->pulls);
    row_clear(work->direction, M_WIDTH);
    for (ptrdiff_t round = 0; round < 2 * ROWS && !penalty_converged(motion, forces, multipliers); round++) {
        double square = row_dot(work->pulls, work->pulls, M_WIDTH);
        row_scaled(work->direction, square / last_square, work->direction, M_WIDTH);
        add_scaled(work->direction, 1, work->pulls, M_WIDTH);
        row_combination(work->force, work->direction, work->masked, N_WIDTH, ROWS, N_WIDTH);
        inverse_times(work->change, work->elimination, work->force, COORDINATES, N_WIDTH);
        for (ptrdiff_t k = 0; k < ROWS; k++)
            work->product[k] = work->weight * row_dot(work->masked + k * N_WIDTH, work->change, N_WIDTH);
        penalty_keep_range(motion, work->product);
        double step = square / row_dot(work->direction, work->product, M_WIDTH);
        if (!(step > 0 && step < INFINITY))
            break;
        add_scaled(solution, step, work->change, N_WIDTH);
        add_scaled(multipliers, step, work->direction, M_WIDTH);
        add_scaled(multipliers, -step, work->product, M_WIDTH);
        add_scaled(work->pulls, -step, work->product, M_WIDTH);
        last_square = square;
    }
    penalty_keep_range(motion, multipliers);
}

static __attribute__((noinline)) void penalty_solve_slowly(Motion *motion, const double *forcing, double *solution) {
    PenaltyWork *work = &motion->penalty;
    if (!work->ranked)
        factor_rows(motion, &work->basis, constraint_matrix(motion), constraint_matrix(motion), ROWS, RANK_OF_SOLVE);
    work->ranked = true;
    row_product(work->pulls, -work->weight, work->held, forcing + N_WIDTH, M_WIDTH);
    penalty_keep_range(motion, work->pulls);
    penalty_passes(motion, forcing, solution);
    penalty_conjugate_gradients(motion, forcing, solution);
}

static void penalty_solve(Motion *motion, const double *forcing, double *solution) {
    PenaltyWork *work = &motion->penalty;
    row_product(work->pulls, -work->weight, work->held, forcing + N_WIDTH, M_WIDTH);
    penalty_passes(motion, forcing, solution);
    if (!motion->passes && !penalty_converged(motion, forcing, solution + N_WIDTH))
        penalty_solve_slowly(motion, forcing, solution);
}

static const Formulation penalty_formulation = {"penalty", penalty_lay_out, penalty_factor, penalty_solve,
                                                respond_by_solving};

#endif
