// Quantities and their derivatives at the present state.
#include "dynamics/dynamics.h"

#include <string.h>

double motion_state_rate(const Motion *motion, int state) {
    const Shape *shape = &motion->shape;
    int n = shape->coordinates;
    if (state < n)
        return motion_state(motion)[n + state];
    return motion->memory[state < 2 * n ? shape->solution_at + state - n : shape->extra_rates_at + state - 2 * n];
}

// A delayed acceleration or constraint force is carried back at its rate: its gradient times the states' rates.
static void find_changes(Motion *motion, const Probe *probe) {
    const sheave_model *model = motion->model;
    for (int i = 0; i < model->lists[SHEAVE_SENSORS].count; i++) {
        if (!model->sensors[i].change_at)
            continue;
        const double *gradient = motion_solved_gradient(motion, &probe->rows[i]);
        double change = 0;
        for (int state = 0; state < motion->shape.moving; state++)
            change += gradient[state] * motion_state_rate(motion, state);
        motion->memory[model->sensors[i].change_at] = change;
    }
}

static void run_solved(Motion *motion, const Probe *probe, bool with_gradients) {
    bool delayed = motion->model->readings.needs_changes && probe->needs_changes;
    if (with_gradients || delayed)
        motion_run(motion, TAPE_JACOBIAN);
    motion_run(motion, probe->tape);
    if (delayed) {
        find_changes(motion, probe);
        motion_run(motion, probe->tape);
    }
}

bool motion_probe(Motion *motion, const Probe *probe, bool solved, bool with_gradients) {
    size_t modes = sizeof(double) * (size_t)motion->shape.one_sided_rows;
    if (!solved) {
        motion_run(motion, probe->tape);
        return true;
    }
    memcpy(motion->saved_modes, motion_modes(motion), modes);
    bool sound = motion_solve(motion);
    if (sound)
        run_solved(motion, probe, with_gradients);
    memcpy(motion_modes(motion), motion->saved_modes, modes);
    return sound;
}

bool motion_probe_held(Motion *motion, const Probe *probe) {
    if (!motion_solve_held(motion))
        return false;
    run_solved(motion, probe, true);
    return true;
}

// The solution changes by K times the residuals' Jacobian, and K is symmetric: one solve gives the whole row.
const double *motion_solved_gradient(Motion *motion, const ProbeRow *row) {
    double *weights = motion->probe_row;
    motion->formulation->solve(motion, motion->memory + row->solution_at, weights);
    motion->kernels->combine_residuals(motion, weights);
    for (int k = 0; k < row->count; k++)
        motion->dense_row[row->columns[k]] += motion->memory[row->jacobian_at + k];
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
