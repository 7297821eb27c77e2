// Quantities and their derivatives at the present state.
#include "dynamics/dynamics.h"

#include <string.h>

bool motion_probe(Motion *motion, const Probe *probe, bool solved, bool with_slopes) {
    size_t modes = sizeof(double) * (size_t)motion->shape.one_sided_rows;
    if (!solved) {
        motion_run(motion, probe->tape);
        return true;
    }
    memcpy(motion->saved_modes, motion_modes(motion), modes);
    bool sound = motion_solve(motion);
    if (sound && with_slopes)
        motion_run(motion, TAPE_SLOPES);
    if (sound)
        motion_run(motion, probe->tape);
    memcpy(motion_modes(motion), motion->saved_modes, modes);
    return sound;
}

bool motion_probe_held(Motion *motion, const Probe *probe) {
    if (!motion_solve_held(motion))
        return false;
    motion_run(motion, TAPE_SLOPES);
    motion_run(motion, probe->tape);
    return true;
}

// The solution changes by K times the residuals' slopes, and K is symmetric: one solve gives the whole row.
const double *motion_solved_slopes(Motion *motion, const ProbeRow *row) {
    double *weights = motion->probe_row;
    motion->formulation->solve(motion, motion->memory + row->solution_at, weights);
    motion->kernels->combine_residuals(motion, weights);
    for (int k = 0; k < row->count; k++)
        motion->dense_row[row->columns[k]] += motion->memory[row->slopes_at + k];
    return motion->dense_row;
}

double motion_constraint_error(Motion *motion) {
    const Shape *shape = &motion->shape;
    motion_run(motion, TAPE_CONSTRAINTS);
    double largest = 0;
    for (int i = 0; i < shape->rows; i++) {
        int at = i < shape->position_rows ? shape->position_error_at : shape->velocity_error_at;
        largest = fmax(largest, fabs(motion_modes(motion)[i] * motion->memory[at + i] / motion->model->rows[i].scale));
    }
    return largest;
}
