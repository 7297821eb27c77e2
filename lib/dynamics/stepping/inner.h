// What the files of this folder share. Sizes are named as in step/motion.h.
#ifndef DYNAMICS_STEPPING_INNER_H
#define DYNAMICS_STEPPING_INNER_H

#include "dynamics/stepping/stepping.h"

// A line that has just been released has a gap of rounding, of either sign. In metres.
#define CLOSED_GAP (-1e-9)

typedef struct LineWork {
    Basis basis;      // [m][J]: its rows from `rank` on hold the combinations that vanish
    int combinations; // how many of those there are; they have unit length
    double nearness;  // the size of the largest of them, which is 0 if the rows are truly dependent
    double *misfits;  // [M]: the part of the rows' errors that no motion can remove
    double *selected; // [M]: modes
    double *releases; // [M]: how often each line has been released in one solve
    double *delays;   // [M]: how a closing line's speed at impact changes with its gap
    double *tensions; // [M]
    double *forcing;  // [J]
    double *solution; // [J]
} LineWork;

// With e the number of lines that have no row.
typedef struct StretchWork {
    int *listed;                // [e]: the lines that are carried
    double *targets;            // [e][2]: each stretch and its rate, as a linear correction foretells them
    double *before;             // [e][2][stride]: their derivatives before it
    double *directions;         // [e][N]
    double *present;            // [states]
    double *forcing, *solution; // [J]
} StretchWork;

typedef struct ImplicitWork {
    double *newton;                         // [m'][PADDED(m')], with m' the moving states less the coordinates
    int *pivots;                            // [m']
    double *base, *change, *stage_rates[3]; // [states]
    double *wide;                           // [states][wide_stride()]
    double *rest, *factor;                  // [states][PADDED(states)]
    double *scratch;                        // for covariance_kernels()
} ImplicitWork;

static inline double uncertain_variance(const Uncertainty *uncertainty, SparseRow row) {
    return uncertainty->variance ? uncertainty->variance(uncertainty->context, row, true) : 0;
}

static inline void add_sparse_row(double *dense, double scale, SparseRow row) {
    for (int k = 0; k < row.count; k++)
        dense[row.columns[k]] += scale * row.values[k];
}

static inline int wide_stride(const Shape *shape) {
    return PADDED(2 * shape->states + shape->noises);
}

static inline double *motion_multipliers(const Motion *motion) {
    return motion->memory + motion->shape.solution_at + PADDED(motion->shape.coordinates);
}

static inline double *trial_sample(const Motion *motion, double *samples, int index) {
    return samples + (ptrdiff_t)index * PADDED(motion->shape.lines);
}

// ---- implicit.c, exponential.c ----

extern const Integrator implicit_integrator;
Transition exponential_transition(Motion *motion, double duration, double rate);

// ---- stretches.c ----

// A transition from one Jacobian, taken at `middle` and `lag` seconds ago, has the elastic lines point one way
// throughout. An error in their swing would then enter as one in their stretch, and ring. This turns the error into
// that Jacobian's frame at the start, and out of it at the end.
void turn_with_stretches(Motion *motion, double *matrix, ptrdiff_t stride, const double *middle, double lag,
                         double duration);

// ---- fastest.c ----

// The size of the Jacobian's largest eigenvalue, in 1/s. A cheap upper bound is given if that allows the sub-step
// `usual`.
double fastest_rate(Motion *motion, double usual);
int fastest_state(const Motion *motion);

// ---- crossings.c ----

// After the solve at a trial's start: takes the first sample, and keeps each elastic line as it is until let go.
void hold_lines(Motion *motion);
void hold_elastic_lines(Motion *motion, const double *margins);
void let_go_elastic_lines(Motion *motion);

// After a trial: the share of it that passed before the first line should have gone slack or taut, or more than 1.
double first_crossing(Motion *motion, double duration);

// The greatest value between the first and the last of a line's three samples.
double sampled_peak(const Motion *motion, ptrdiff_t line);

// ---- slack.c ----

// The motion's constraints' tape has run.
bool any_line_closed(const Motion *motion);

// ---- redundancy.c. The motion's tape has run. ----

// If the first `count` rows cannot all hold with these errors, fills `misfits` and gives whether a line could help by
// going slack. `size` is that of the motion which the errors go with.
bool has_surplus_line(Motion *motion, const double *errors, ptrdiff_t count, double size);

// After that: the line to go, which is the first to lose its pull as the misfit builds up.
ptrdiff_t surplus_line(const Motion *motion, const double *pulls);

// ---- records.c ----

// Before lines are caught; and after the lines that take the impact have been factored.
bool note_closing_lines(Motion *motion, const Uncertainty *uncertainty);
void record_impulses(Motion *motion, const Uncertainty *uncertainty);

#endif
