// The start's covariance. What the file states is the prior, and the rest follows from it: the prior is conditioned on
// the constraints, since projecting it would widen what was stated.
#include "dynamics/start/assembler.h"
#include "dynamics/stepping/inner.h"
#include "linalg/covariance_kernel.h"

// After a restart, the sd of a taut elastic line's stretch, as a share of it.
static const double BOUNCING_SHARE = 0.3;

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

// On a row that is met to within that sd, by Potter's form. One whose terms cancel is met already, as a redundant one
// is.
static void condition_on(Assembler *assembler, const double *row, double sd) {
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
    double total = square + sd * sd, divisor = total + sd * sqrt(total);
    row_clear(along, assembler->width);
    for (int k = 0; k < assembler->states; k++)
        if (effects[k] != 0)
            add_scaled(along, effects[k], source(assembler, k), assembler->width);
    for (int k = 0; k < assembler->states; k++)
        if (effects[k] != 0)
            add_scaled(source(assembler, k), -effects[k] / divisor, along, assembler->width);
}

static void condition_on_line(Assembler *assembler, LineValue value, int line, double sd) {
    Motion *motion = assembler->motion;
    SparseRow row = motion_row(motion, &assembler->model->lines.rows[(ptrdiff_t)value * motion->shape.lines + line]);
    row_clear(assembler->origin, assembler->width);
    add_sparse_row(assembler->origin, 1, row);
    condition_on(assembler, assembler->origin, sd);
}

// The two ends of a taut elastic line are lost together. Independent priors would make its tension uncertain by many
// times its size, where the line is far from linear. So it is taken to bounce, but by less than would slacken it.
static void hold_stretches(Assembler *assembler) {
    Motion *motion = assembler->motion;
    const Probe *lines = &assembler->model->lines;
    motion_run(motion, lines->tape);
    for (int i = motion->shape.one_sided_rows; i < motion->shape.lines; i++) {
        double stiffness = motion->memory[lines->rows[LINE_STIFFNESS * motion->shape.lines + i].value_at], mobility;
        double sd = BOUNCING_SHARE * assembler->stretches[i];
        motion_line_response(motion, i, &mobility);
        if (!(sd > 0 && stiffness * mobility > 0))
            continue;
        condition_on_line(assembler, LINE_STRETCH, i, sd);
        condition_on_line(assembler, LINE_STRETCH_RATE, i, sd * sqrt(stiffness * mobility));
    }
}

void spread_on_constraints(Assembler *assembler, bool stretched) {
    Motion *motion = assembler->motion;
    gather_equations(assembler, MEET_POSITIONS | MEET_VELOCITIES);
    carry_along(assembler);
    for (ptrdiff_t i = 0; i < assembler->count; i++)
        condition_on(assembler, assembler->jacobian + i * assembler->width, 0);
    if (stretched)
        hold_stretches(assembler);
    motion_clear_transition(motion);
    for (int i = 0; i < assembler->states; i++)
        for (int k = 0; k < assembler->states; k++)
            motion->transition[i * motion->shape.stride + k] = source(assembler, k)[i];
}
