// What the formulations share.
#ifndef DYNAMICS_FORMULATIONS_SHARED_H
#define DYNAMICS_FORMULATIONS_SHARED_H

#include "dynamics/step/rank.h"

KERNEL Rows constraint_matrix(Motion *motion) {
    return (Rows){AT(matrix), N_WIDTH, motion->ones};
}

// to = scale * row i of M
KERNEL void mass_row(Motion *motion, double *to, double scale, ptrdiff_t i) {
    if (SHAPE(diagonal_mass))
        row_product(to, scale, AT(mass), motion->unit - i, N_WIDTH);
    else
        row_scaled(to, scale, AT(mass) + i * N_WIDTH, N_WIDTH);
}

// to = M from
KERNEL void mass_times(Motion *motion, double *to, const double *from) {
    if (SHAPE(diagonal_mass))
        row_product(to, 1, AT(mass), from, N_WIDTH);
    else
        row_combination(to, from, AT(mass), N_WIDTH, COORDINATES, N_WIDTH);
}

// Or 1, if there is no mass at all.
KERNEL double largest_mass(Motion *motion) {
    double largest = 0;
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        double mass = AT(mass)[SHAPE(diagonal_mass) ? i : i * N_WIDTH + i];
        largest = mass > largest ? mass : largest;
    }
    return largest > 0 ? largest : 1;
}

static bool fail_undetermined(Motion *motion, int coordinate) {
    bool slack = false;
    for (ptrdiff_t i = 0; i < SHAPE(one_sided_rows); i++)
        slack |= AT(mode)[i] == 0;
    return motion_fail(motion, slack ? FAULT_LET_GO : FAULT_UNDETERMINED, coordinate);
}

// The map is symmetric, so the solution for a unit force is a row of it.
static void respond_by_solving(Motion *motion) {
    for (ptrdiff_t i = 0; i < COORDINATES; i++)
        motion->formulation->solve(motion, motion->unit - i, motion->response + i * JOINT_WIDTH);
}

#endif
