// The start's covariance. What the file states is the prior, and the rest follows from it: the prior is conditioned on
// the constraints, since projecting it would widen what was stated.
#include "dynamics/start/assembler.h"
#include "linalg/covariance_kernel.h"

static double *source(const Assembler *assembler, ptrdiff_t index) {
    return assembler->sources + index * assembler->width;
}

void spread_stated(Assembler *assembler) {
    const Probe *starts = &assembler->model->starts;
    motion_run(assembler->motion, TAPE_START);
    for (int k = 0; k < assembler->states; k++) {
        double *changes = source(assembler, k);
        row_clear(changes, assembler->width);
        for (int pass = 0; pass < assembler->model->start_chain; pass++)
            for (int i = 0; i < assembler->states; i++)
                changes[i] = (i == k) * assembler->sds[i] +
                             (follows_others(assembler, i)
                                  ? sparse_row_dot(motion_row(assembler->motion, &starts->rows[i]), changes)
                                  : 0);
    }
}

// What is not stated goes along with what is, so that its own wide prior tells nothing about that.
static void carry_along(Assembler *assembler) {
    for (int j = 0; j < assembler->states; j++)
        assembler->freedom[j] = assembler->firmness[j] != START_STATED;
    if (!factor_equations(assembler, 1e-10))
        return;
    for (int k = 0; k < assembler->states; k++) {
        if (assembler->firmness[k] != START_STATED)
            continue;
        for (ptrdiff_t i = 0; i < assembler->count; i++)
            assembler->errors[i] =
                row_dot(assembler->jacobian + i * assembler->width, source(assembler, k), assembler->width);
        solve_equations(assembler, assembler->errors);
        add_scaled(source(assembler, k), 1, assembler->step, assembler->width);
    }
}

// A row whose terms cancel is met already, as a redundant one is.
static void condition_on(Assembler *assembler, const double *row) {
    double *effects = assembler->previous, *along = assembler->step, size = 0;
    row_clear(effects, assembler->width);
    for (int j = 0; j < assembler->states; j++) {
        for (int k = 0; row[j] != 0 && k < assembler->states; k++) {
            double term = row[j] * source(assembler, k)[j];
            effects[k] += term;
            size += term * term;
        }
    }
    double square = row_dot(effects, effects, assembler->width);
    if (!(square > 1e-16 * size + 1e-24))
        return;
    row_clear(along, assembler->width);
    for (int k = 0; k < assembler->states; k++)
        if (effects[k] != 0)
            add_scaled(along, effects[k], source(assembler, k), assembler->width);
    for (int k = 0; k < assembler->states; k++)
        if (effects[k] != 0)
            add_scaled(source(assembler, k), -effects[k] / square, along, assembler->width);
}

void spread_on_constraints(Assembler *assembler) {
    Motion *motion = assembler->motion;
    gather_equations(assembler, MEET_POSITIONS | MEET_VELOCITIES);
    carry_along(assembler);
    for (ptrdiff_t i = 0; i < assembler->count; i++)
        condition_on(assembler, assembler->jacobian + i * assembler->width);
    motion_clear_transition(motion);
    for (int i = 0; i < assembler->states; i++)
        for (int k = 0; k < assembler->states; k++)
            motion->transition[i * motion->shape.stride + k] = source(assembler, k)[i];
}
