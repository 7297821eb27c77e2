// Returns a state to its constraints, positions first, and carries the transition matrix along.
#ifndef DYNAMICS_STEP_PROJECT_H
#define DYNAMICS_STEP_PROJECT_H

#include "dynamics/step/rank.h"

// How the coordinates, or their rates, change for each unit of the rows' errors.
typedef struct Gain {
    const double *entries;
    ptrdiff_t stride, rows;
} Gain;

KERNEL Gain projection_gain(Motion *motion, ptrdiff_t count, int which) {
    ProjectionWork *work = &motion->projection;
    Rows plain = {AT(velocity_jacobian) + COORDINATES, PADDED(SHAPE(states)), motion->ones};
    factor_rows(motion, &work->basis, (Rows){plain.entries, plain.stride, motion->freedom}, plain, count, which);
    for (ptrdiff_t k = 0; k < work->basis.rank; k++) {
        const double *row = work->basis.rows + k * JOINT_WIDTH;
        for (ptrdiff_t i = 0; i < COORDINATES; i++)
            work->directions[i * M_WIDTH + k] = motion->freedom[i] * row[i];
        row_scaled(work->combinations + k * M_WIDTH, -work->basis.weights[k], row + N_WIDTH, M_WIDTH);
    }
    multiply(work->gain, work->directions, M_WIDTH, work->combinations, M_WIDTH, COORDINATES, work->basis.rank);
    return (Gain){work->gain, M_WIDTH, count};
}

static void factor_projection(Motion *motion) {
    motion->redundant = false;
    if (SHAPE(position_rows))
        projection_gain(motion, SHAPE(position_rows), RANK_OF_POSITIONS);
}

// Moves n values, leaves their changes in `changes`, and gives the largest. NaN counts as large.
KERNEL double correct_values(Motion *motion, Gain gain, const double *errors, double *values, double *changes) {
    double largest = 0;
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        changes[i] = row_dot(gain.entries + i * gain.stride, errors, M_WIDTH);
        values[i] += changes[i];
        largest = fabs(changes[i]) <= largest ? largest : fabs(changes[i]);
    }
    return largest;
}

// The same for n rows of [F G]. The errors are differentiated by every state: a rate's error by the positions too, and
// all errors by signals and estimated parameters, which would otherwise never be learnt.
KERNEL void correct_transition(Motion *motion, Gain gain, bool of_rates) {
    const double *jacobian = of_rates ? AT(velocity_jacobian) : AT(position_jacobian);
    ptrdiff_t stride = SHAPE(stride);
    for (ptrdiff_t i = 0; i < gain.rows; i++, jacobian += PADDED(SHAPE(states))) {
        Pattern pattern = motion->error_patterns[of_rates][i];
        picked_row_times(motion->products[0] + i * stride, (SparseRow){pattern.count, pattern.columns, jacobian}, true,
                         motion->transition, stride);
    }
    multiply_add(motion->transition + of_rates * COORDINATES * stride, gain.entries, gain.stride, motion->products[0],
                 stride, COORDINATES, gain.rows);
}

// Slip moves the pose as an error in its row would, and leaves the rates to the projection.
KERNEL void add_slip(Motion *motion, Gain gain, double duration) {
    double *columns = motion->transition + SHAPE(states) + SHAPE(noises) - SHAPE(slips), root = sqrt(duration);
    for (ptrdiff_t k = 0; k < SHAPE(slips); k++) {
        int row = motion->slip_rows[k];
        for (ptrdiff_t i = 0; i < COORDINATES; i++)
            columns[i * SHAPE(stride) + k] += gain.entries[i * gain.stride + row] * AT(slip)[row] * root;
    }
}

static int worst_row(Motion *motion) {
    int worst = 0;
    for (int i = 1; i < SHAPE(position_rows); i++)
        if (fabs(AT(mode)[i] * AT(position_error)[i]) > fabs(AT(mode)[worst] * AT(position_error)[worst]))
            worst = i;
    return worst;
}

// Leaves the last change of the coordinates in `changes`. Where redundant rows disagree, Newton's steps need not die
// out: the pose is then as near as it will come, and what is left is for the filter to weigh.
static bool project_positions(Motion *motion, Gain gain, double *changes) {
    double largest = correct_values(motion, gain, AT(position_error), AT(state), changes);
    for (int pass = 1; !(largest < PROJECTION_CLOSE); pass++) {
        if (pass == PROJECTION_PASSES)
            return (motion->redundant && isfinite(largest)) || motion_fail(motion, FAULT_CONSTRAINT, worst_row(motion));
        motion_run(motion, TAPE_CONSTRAINTS);
        factor_projection(motion);
        largest = correct_values(motion, gain, AT(position_error), AT(state), changes);
    }
    return true;
}

// Near a singular position a row may lapse for one stage. The rates then stray along that row's own force, and an
// impulse takes back just that, where any other projection would change the energy.
static __attribute__((noinline)) bool correct_by_impulse(Motion *motion, const double *errors) {
    double *forcing = motion->projection.forcing, *changes = motion->projection.solution;
    row_clear(forcing, N_WIDTH);
    row_scaled(forcing + N_WIDTH, 1, errors, M_WIDTH);
    motion_run(motion, TAPE_MOTION);
    if (!motion->formulation->factor(motion))
        return false;
    motion->formulation->solve(motion, forcing, changes);
    for (ptrdiff_t i = 0; i < COORDINATES; i++)
        AT(state)[COORDINATES + i] += changes[i];
    return true;
}

static bool project(Motion *motion, double duration, bool linearized) {
    double *changes = motion->projection.changes, *errors = motion->projection.errors;
    Gain gain = {motion->projection.gain, M_WIDTH, SHAPE(position_rows)};
    row_clear(changes, N_WIDTH);
    if (SHAPE(position_rows)) {
        if (!project_positions(motion, gain, changes))
            return false;
        if (linearized)
            correct_transition(motion, gain, false);
    }
    row_clear(errors, M_WIDTH);
    for (ptrdiff_t i = 0; i < ROWS; i++)
        errors[i] =
            AT(velocity_error)[i] + row_dot(AT(velocity_jacobian) + i * PADDED(SHAPE(states)), changes, N_WIDTH);
    if (ROWS > SHAPE(position_rows))
        projection_gain(motion, ROWS, RANK_OF_VELOCITIES);
    gain.rows = ROWS;
    if (!motion->keeps_momentum)
        correct_values(motion, gain, errors, AT(state) + COORDINATES, changes);
    else if (!correct_by_impulse(motion, errors))
        return false;
    if (linearized) {
        add_slip(motion, gain, duration);
        correct_transition(motion, gain, true);
    }
    return true;
}

static void slip(Motion *motion, double duration) {
    add_slip(motion, projection_gain(motion, ROWS, RANK_OF_VELOCITIES), duration);
}

// The formulation's own response to the rows' errors, which is weighted by the true masses.
static void absorb(Motion *motion, bool on_rates, bool linearized) {
    Gain gain = {motion->response + N_WIDTH, JOINT_WIDTH, ROWS};
    motion->formulation->respond(motion);
    correct_values(motion, gain, on_rates ? AT(velocity_error) : AT(position_error), AT(state) + on_rates * COORDINATES,
                   motion->projection.changes);
    if (linearized)
        correct_transition(motion, gain, on_rates);
}

#endif
