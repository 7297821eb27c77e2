// The workspace of assembly: a system of equations in the states, solved by damped least squares.
#ifndef DYNAMICS_START_ASSEMBLER_H
#define DYNAMICS_START_ASSEMBLER_H

#include "dynamics/start/start.h"

// Which equations a search tries to meet, as bits.
enum {
    MEET_READINGS = 1,
    MEET_POSITIONS = 2,
    MEET_VELOCITIES = 4,
    MEET_ROLLING = 8,   // the rows on velocities, over the way from `origin`
    MEET_STRETCHES = 16 // elastic lines keep those in `stretches`
};

struct Assembler {
    Motion *motion;
    const sheave_model *model;
    int states, width;
    const double *readings;
    Prior *priors;        // [states] as they were given
    bool rests;           // the start goes on to an equilibrium
    Firmness *firmness;   // [states]
    double *values, *sds; // [width]: the priors as numbers
    double *stretches;    // [lines] of the elastic ones, at the priors

    int count;                 // of equations
    double *jacobian, *errors; // [count][width], [count]
    double *freedom;           // [width]: how readily each state moves; 0 holds it
    double *roots, *scratch;   // of the factored system
    double *step;              // [width]
    double *origin, *previous; // [width]
    int *pivots;               // [coordinates]
    double *sources;           // [states][width]: the state's change for each independent uncertainty
};

static inline bool is_from_file(const Assembler *assembler, int state) {
    return isnan(assembler->priors[state].value);
}

// Whether its start is given by other states.
static inline bool follows_others(const Assembler *assembler, int state) {
    return assembler->model->starts.rows[state].count && is_from_file(assembler, state);
}

// ---- search.c ----

// Fills the system at the present state, and gives its sum of squares.
double gather_equations(Assembler *assembler, unsigned equations);

// Factors it, with a damping relative to its largest row.
bool factor_equations(Assembler *assembler, double damping);

// Sets `step` to the least change that would cancel the given errors.
void solve_equations(Assembler *assembler, const double *errors);

// Levenberg-Marquardt. Gives whether the equations are met.
bool search(Assembler *assembler, unsigned equations);

// Fills `stretches` at the present state.
void note_stretches(Assembler *assembler);

// A reading's distance from its prediction; the sensors' tape must have run.
double reading_error(const Assembler *assembler, int sensor);

// ---- prior.c ----

// Fills `sources` from the stated uncertainties alone.
void spread_stated(Assembler *assembler);

// Makes them meet the constraints, and if `stretched` keep near the `stretches`. Leaves them in the transition matrix.
void spread_on_constraints(Assembler *assembler, bool stretched);

// ---- equilibrium.c ----

sheave_status find_equilibrium(Assembler *assembler, sheave_error *error);

// ---- massless.c ----

sheave_status find_equilibrium_with_lent_mass(Assembler *assembler, sheave_error *error);

#endif
