// Static equilibrium, by letting the coordinates creep along their accelerations with implicit steps:
//
//     (damping I - da/dq) step = a
//
// Strong damping follows the forces downhill, to a stable rest. As it fades, this becomes Newton's method. Steps grow
// for as long as da/dq foretells the accelerations well. A step that swings a stiff line also stretches it, to second
// order, and would have to be tiny; so that stretch is taken back, and does not count against the step.
#include "dynamics/start/assembler.h"
#include "dynamics/stepping/stepping.h"
#include "linalg/lu.h"

#include <string.h>

enum {
    MOST_STEPS = 1000,
    MOST_CORRECTIONS = 4
};
static const double FIRST_REACH = 0.1, SHORTEST_REACH = 1e-3, LONGEST_REACH = 100, FADING = 0.7, AT_REST = 1e-8;
static const double TOUCHING_GAP = 1e-6;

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
    for (ptrdiff_t i = 0; i < creep->n; i++) {
        double *row = assembler->jacobian + i * PADDED(creep->n);
        for (int j = 0; j < creep->n; j++)
            row[j] = (i == j) * creep->damping - stiffness_row(creep, i)[j];
    }
    row_clear(assembler->step, assembler->width);
    memcpy(assembler->step, creep->accelerations, sizeof(double) * (size_t)creep->n);
    if (!lu_factor(assembler->jacobian, assembler->pivots, creep->n))
        return false;
    lu_solve(assembler->jacobian, assembler->pivots, creep->n, assembler->step);
    return true;
}

// Entry i of M a.
static double inertial_force(const Motion *motion, const double *accelerations, ptrdiff_t i) {
    const double *mass = motion->memory + motion->shape.mass_at;
    ptrdiff_t width = PADDED(motion->shape.coordinates);
    return motion->shape.diagonal_mass ? mass[i] * accelerations[i] : row_dot(mass + i * width, accelerations, width);
}

// step' M a. Near an unstable balance too little damping makes it negative.
static double work_of_step(const Creep *creep) {
    double work = 0;
    for (ptrdiff_t i = 0; i < creep->n; i++)
        work += creep->assembler->step[i] * inertial_force(creep->motion, creep->accelerations, i);
    return work;
}

// In a tow, an impact may let go of a line because of the rates, which have no say in which lines bear the load.
static void hold_touching(Motion *motion) {
    for (int i = 0; i < motion->shape.one_sided_rows; i++)
        if (motion->memory[motion->shape.position_error_at + i] < TOUCHING_GAP)
            motion_modes(motion)[i] = 1;
}

// Returning to one line may close another. A step that closes any may have gone too far, so the next is shorter.
static bool settle_fully(Creep *creep) {
    Motion *motion = creep->motion;
    for (int pass = 0; pass <= motion->shape.one_sided_rows + 1; pass++) {
        if (!motion_settle(motion, false, NULL))
            return false;
        creep->reach *= motion->impact ? 0.5 : 1;
        if (motion->impact)
            hold_touching(motion);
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
    double misprediction = largest_of(creep->foretold, creep->n) / last_unrest;
    bool used = largest_of(creep->assembler->step, creep->n) > creep->reach / 4;
    creep->reach *= misprediction < 0.05 && used ? 1.5 : misprediction < 0.3 ? 1 : 0.5;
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

// What hangs from an anchor that accelerates cannot stand still, but the forces on it can balance. So the accelerations
// that the constraints dictate are left out.
static bool solve_unbalanced(Motion *motion) {
    if (!motion_solve(motion))
        return false;
    double *forcing = motion->memory + motion->shape.forcing_at, *unbalanced = motion->probe_row;
    ptrdiff_t left = PADDED(motion->shape.coordinates);
    row_scaled(unbalanced, 1, forcing, left);
    row_clear(unbalanced + left, PADDED(motion->shape.rows));
    motion->formulation->solve(motion, unbalanced, motion->memory + motion->shape.solution_at);
    return true;
}

// The constraints have turned with the step, and nothing can accelerate across them.
static void turn_foretold(Creep *creep) {
    Motion *motion = creep->motion;
    double *forcing = motion->probe_row, *along = creep->assembler->roots;
    row_clear(forcing, PADDED(creep->n) + PADDED(motion->shape.rows));
    for (ptrdiff_t i = 0; i < creep->n; i++)
        forcing[i] = inertial_force(motion, creep->foretold, i);
    motion->formulation->solve(motion, forcing, along);
    memcpy(creep->foretold, along, sizeof(double) * (size_t)creep->n);
}

// Corrects what the step did not foretell, while that takes a move far smaller than its share of the accelerations.
static bool take_back_stretch(Creep *creep, double last_unrest) {
    Assembler *assembler = creep->assembler;
    double *move = assembler->errors, length = fmin(largest_of(assembler->step, creep->n), creep->reach);
    turn_foretold(creep);
    for (int pass = 0; pass < MOST_CORRECTIONS; pass++) {
        for (int i = 0; i < creep->n; i++)
            move[i] = creep->accelerations[i] - creep->foretold[i];
        double misprediction = largest_of(move, creep->n) / last_unrest;
        lu_solve(assembler->jacobian, assembler->pivots, creep->n, move);
        if (misprediction < 0.02 || !(largest_of(move, creep->n) < 0.2 * fmin(misprediction, 1) * length))
            break;
        for (int i = 0; i < creep->n; i++)
            motion_state(creep->motion)[i] += move[i];
        if (!settle_fully(creep) || !solve_unbalanced(creep->motion))
            return false;
    }
    return true;
}

sheave_status find_equilibrium(Assembler *assembler, sheave_error *error) {
    Motion *motion = assembler->motion;
    int n = motion->shape.coordinates;
    Creep creep = {assembler,           motion, n,          motion->memory + motion->shape.solution_at,
                   assembler->previous, 0,      FIRST_REACH};
    double unrest = 0;
    bool moved = false;
    for (int step = 0; step < MOST_STEPS; step++) {
        if (!solve_unbalanced(motion) || (moved && !take_back_stretch(&creep, unrest)))
            return motion_report(motion, error);
        motion_linearize(motion);
        if (moved)
            adapt_reach(&creep, unrest);
        unrest = largest_of(creep.accelerations, n);
        double stiffness = stiffest(&creep);
        if (unrest < AT_REST + 1e-14 * stiffness * largest_of(motion_state(motion), n))
            return SHEAVE_OK;
        creep.damping =
            fmax(step ? FADING * creep.damping : 2 * stiffness, fmax(1e-10 * stiffness, unrest / creep.reach));
        moved = find_step(&creep) && work_of_step(&creep) >= 0 && take_step(&creep);
        creep.damping *= moved ? 1 : 4;
    }
    return refuse_unrest(&creep, error);
}
