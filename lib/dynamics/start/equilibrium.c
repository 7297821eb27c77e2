// Static equilibrium, by letting the coordinates creep along their accelerations with implicit steps:
//
//     (damping I - da/dq) step = a
//
// Strong damping follows the forces downhill, to a stable rest. As it fades, this becomes Newton's method. Steps grow
// for as long as da/dq foretells the accelerations well.
#include "dynamics/start/assembler.h"
#include "dynamics/stepping/stepping.h"

#include <string.h>

enum {
    MOST_STEPS = 1000
};
static const double FIRST_REACH = 0.1, SHORTEST_REACH = 1e-3, LONGEST_REACH = 100, FADING = 0.7, AT_REST = 1e-8;

typedef struct Creep {
    Assembler *assembler;
    Motion *motion;
    int n;
    const double *accelerations;
    double *foretold; // [n]: the accelerations that the last step should have left
    double damping, reach;
} Creep;

static double largest_of(const double *values, int count) {
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fabs(values[i]) <= largest ? largest : fabs(values[i]);
    return largest;
}

static const double *stiffness_row(const Creep *creep, ptrdiff_t i) {
    const Shape *shape = &creep->motion->shape;
    return creep->motion->memory + shape->rates_at + (creep->n + i) * shape->stride;
}

static double stiffest(const Creep *creep) {
    double largest = 1e-3;
    for (int i = 0; i < creep->n; i++)
        largest = fmax(largest, largest_of(stiffness_row(creep, i), creep->n));
    return largest;
}

static bool find_step(const Creep *creep) {
    Assembler *assembler = creep->assembler;
    assembler->count = creep->n;
    row_clear(assembler->errors, PADDED(creep->n));
    for (ptrdiff_t i = 0; i < creep->n; i++) {
        double *row = assembler->slopes + i * assembler->width;
        row_clear(row, assembler->width);
        memcpy(row, stiffness_row(creep, i), sizeof(double) * (size_t)creep->n);
        row[i] -= creep->damping;
        assembler->errors[i] = creep->accelerations[i];
    }
    if (!factor_equations(assembler, 1e-13))
        return motion_fail(creep->motion, FAULT_DIVERGED, 0);
    solve_equations(assembler, assembler->errors);
    return true;
}

// step' M a. Near an unstable balance too little damping makes it negative.
static double work_of_step(const Creep *creep) {
    const Shape *shape = &creep->motion->shape;
    const double *mass = creep->motion->memory + shape->mass_at;
    double work = 0;
    for (ptrdiff_t i = 0; i < creep->n; i++)
        work += creep->assembler->step[i] *
                (shape->diagonal_mass ? mass[i] * creep->accelerations[i]
                                      : row_dot(mass + i * PADDED(creep->n), creep->accelerations, PADDED(creep->n)));
    return work;
}

// Returning to one line may close another. A step that closes any may have gone too far, so the next is shorter.
static bool settle_fully(Creep *creep) {
    Motion *motion = creep->motion;
    for (int pass = 0; pass <= motion->shape.one_sided_rows + 1; pass++) {
        if (!motion_settle(motion, false, NULL))
            return false;
        creep->reach *= motion->impact ? 0.5 : 1;
        if (pass && !motion->impact)
            break;
    }
    return true;
}

// A step may close more lines at once than can all be taut. It is then taken back, and gives false.
static bool take_step(Creep *creep) {
    Assembler *assembler = creep->assembler;
    Motion *motion = creep->motion;
    double share = fmin(1, creep->reach / largest_of(assembler->step, creep->n));
    for (int i = 0; i < creep->n; i++)
        creep->foretold[i] = (1 - share) * creep->accelerations[i] + share * creep->damping * assembler->step[i];
    row_scaled(assembler->origin, 1, motion_state(motion), assembler->width);
    row_scaled(motion->saved_modes, 1, motion_modes(motion), PADDED(motion->shape.rows));
    add_scaled(motion_state(motion), share, assembler->step, assembler->width);
    if (settle_fully(creep))
        return true;
    row_scaled(motion_state(motion), 1, assembler->origin, assembler->width);
    row_scaled(motion_modes(motion), 1, motion->saved_modes, PADDED(motion->shape.rows));
    creep->reach /= 4;
    return false;
}

static void adapt_reach(Creep *creep, double last_unrest) {
    for (int i = 0; i < creep->n; i++)
        creep->foretold[i] -= creep->accelerations[i];
    double surprise = largest_of(creep->foretold, creep->n) / last_unrest;
    bool used = largest_of(creep->assembler->step, creep->n) > creep->reach / 4;
    creep->reach *= surprise < 0.05 && used ? 1.5 : surprise < 0.3 ? 1 : 0.5;
    creep->reach = fmin(fmax(creep->reach, SHORTEST_REACH), LONGEST_REACH);
}

static sheave_status refuse_unrest(const Creep *creep, sheave_error *error) {
    const sheave_model *model = creep->assembler->model;
    int worst = 0;
    while (worst < creep->n - 1 && fabs(creep->accelerations[worst]) != largest_of(creep->accelerations, creep->n))
        worst++;
    return fail(error, SHEAVE_BAD_INPUT,
                "%s: there is no static equilibrium near the start, for %s keeps moving; guess a nearer start, or "
                "remove 'start: equilibrium'",
                model->name, model->lists[SHEAVE_STATES].items[worst].name);
}

sheave_status find_equilibrium(Assembler *assembler, sheave_error *error) {
    Motion *motion = assembler->motion;
    int n = motion->shape.coordinates;
    Creep creep = {assembler,           motion, n,          motion->memory + motion->shape.solution_at,
                   assembler->previous, 0,      FIRST_REACH};
    for (int j = 0; j < assembler->states; j++)
        assembler->freedom[j] = j < n;
    double unrest = 0;
    bool moved = false;
    for (int step = 0; step < MOST_STEPS; step++) {
        if (!motion_solve(motion))
            return motion_report(motion, error);
        motion->kernels->linearize(motion);
        if (moved)
            adapt_reach(&creep, unrest);
        unrest = largest_of(creep.accelerations, n);
        double stiffness = stiffest(&creep);
        if (unrest < AT_REST + 1e-14 * stiffness * largest_of(motion_state(motion), n))
            return SHEAVE_OK;
        creep.damping =
            fmax(step ? FADING * creep.damping : 2 * stiffness, fmax(1e-7 * stiffness, unrest / creep.reach));
        if (!find_step(&creep))
            return motion_report(motion, error);
        moved = work_of_step(&creep) >= 0 && take_step(&creep);
        creep.damping *= moved ? 1 : 4;
    }
    return refuse_unrest(&creep, error);
}
