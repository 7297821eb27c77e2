// A model in motion: its memory, and the workspace of a step. Generated code shares this layout.
#ifndef DYNAMICS_STEP_MOTION_H
#define DYNAMICS_STEP_MOTION_H

#include "graph/operations.h"
#include "linalg/basis.h"
#include "linalg/covariance.h"
#include "model/shape.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Motion Motion;

// A state beyond this has diverged.
#define LARGEST_STATE 1e15

// The rank rule: squares of sizes, relative to the largest row's. Redundant rows are only nearly dependent once an
// estimate leaves the constraints, so the tolerance is wide. Weights by mass can make a sound row small: between SURE
// and ROUNDING it is the unweighted rows that decide.
#define RANK_SURE 1e-6
#define RANK_TOLERANCE 1e-8
#define RANK_ROUNDING 1e-26

// After a Newton step of the projection that is this short, what is left is of the order of its square.
#define PROJECTION_CLOSE 1e-6
#define PROJECTION_PASSES 12

// The transition is I + f1 h A (I + f2 h A (I + ...)). With three terms, 1/4 in place of 1/3 keeps an oscillation's
// amplitude as well as four terms do.
KERNEL double series_factor(int order, int term) {
    return order == 3 && term == 3 ? 0.25 : 1.0 / term;
}

// Hands out pieces of one block. With no block it only counts, so the same code measures a workspace and lays it out.
typedef struct Space {
    double *block;
    ptrdiff_t used;
} Space;

KERNEL double *space_take(Space *space, ptrdiff_t count) {
    double *piece = space->block ? space->block + space->used : NULL;
    space->used += PADDED(count);
    return piece;
}

KERNEL Basis space_take_basis(Space *space, ptrdiff_t rows, ptrdiff_t width) {
    double *entries = space_take(space, rows * width);
    return (Basis){.rows = entries, .weights = space_take(space, rows)};
}

// A way to solve  M a = Q + A' lambda,  A a + e = 0  for the joint vector [a | lambda], given the joint vector [Q | e].
// That map is linear and symmetric. With redundant rows it meets them in least squares, with the lambda of least norm.
typedef struct Formulation {
    const char *name;
    void (*lay_out)(Motion *motion, Space *space); // its workspace
    bool (*factor)(Motion *motion);                // at the mass, matrix and modes in the memory; false after a fault
    void (*solve)(Motion *motion, const double *forcing, double *solution);
    void (*respond)(Motion *motion); // fills `response`
} Formulation;

enum {
    FORMULATION_COUNT = 3
};

// A way to cross one sub-step, which ends at the motion's time. It begins with the motion solved at the sub-step's
// start, and no line goes slack or taut on the way.
typedef struct Integrator {
    int order;       // its error in one step grows as the step's length to this power
    double farthest; // the longest step that it can take, as a multiple of the fastest motion's time constant

    // Moves the state, and fills `trial`. If `linearized`, it leaves the Jacobian near mid-step. False after a fault.
    bool (*integrate)(Motion *motion, double duration, bool linearized);

    // Makes [F G] from that Jacobian, whose largest eigenvalue has the size `rate`.
    Transition (*discretize)(Motion *motion, double duration, double rate);
} Integrator;

typedef enum FaultKind {
    FAULT_SINGULAR_MASS, // a coordinate has no mass, and the formulation needs one
    FAULT_UNDETERMINED,  // a coordinate has no mass, and nothing holds it
    FAULT_LET_GO,        // the same, with a line slack
    FAULT_GUARD,
    FAULT_CONSTRAINT, // a row cannot be met
    FAULT_DIVERGED,   // a state is out of all bounds
    FAULT_TOO_FAST    // a state moves too fast for the sub-steps that one row may take
} FaultKind;

// What a step spends its time in. The code that decides what to do with them is ordinary C, in dynamics/stepping.
typedef struct StepKernels {
    const Formulation *formulations[FORMULATION_COUNT];
    const Integrator *runge_kutta;

    // Sets the time and the smooth inputs to `lag` seconds before the motion's time.
    void (*set_clock)(Motion *motion, double lag);

    // After a solve: fills the Jacobian of the state's rates.
    void (*linearize)(Motion *motion);

    // An upper bound, for most mechanisms, on the size of that Jacobian's largest eigenvalue.
    double (*rate_bound)(Motion *motion);

    // Fills `transition` from that Jacobian, by a series of the given order.
    void (*sum_series)(Motion *motion, double duration, int order);

    // Fills `dense_row` with the sum of the residuals' derivatives by the states, each times its weight.
    void (*combine_residuals)(Motion *motion, const double *weights);

    // The next four need the constraints' tape to have run, and multiply `transition` if `linearized`.
    void (*factor_projection)(Motion *motion);                         // comes before `project`
    bool (*project)(Motion *motion, double duration, bool linearized); // wheels have slipped for `duration`
    void (*slip)(Motion *motion, double duration);                     // the same noise, where nothing is projected
    void (*absorb)(Motion *motion, bool on_rates, bool linearized);    // cancels the errors through `response`
} StepKernels;

// What a large mechanism adds to its step kernels (dynamics/sparse/sparse.h).
typedef struct SparseKernels {
    // For those who need the matrices themselves.
    void (*form_jacobian)(Motion *motion);
    void (*form_transition)(Motion *motion);
    void (*project_transition)(Motion *motion);

    // P <- F P F' + G G', by the deferred transition.
    void (*propagate)(Motion *motion, double *covariance);

    // After a solve and the Jacobian's tape: works out the covariance of the whole solution, or gives false. The second
    // then gives what a weighted sum of the solution adds to the variance of a row over the states.
    bool (*cover_solution)(Motion *motion, const double *covariance);
    double (*solution_variance)(const Motion *motion, const double *weights, SparseRow direct);

    // If `sparse_jacobian`: the solve where it was taken, in place; and its product with a vector, less the
    // coordinates' rows.
    void (*accelerate)(const Motion *motion, double *joint);
    void (*apply_jacobian)(const Motion *motion, const double *vector, double *product);
} SparseKernels;

typedef void CompiledTape(double *memory, const Curve *curves);

// What generated code defines. The first field stays first in every version.
struct sheave_kernel {
    uint64_t fingerprint;
    uint64_t columns_fingerprint;
    CompiledTape *tapes[COMPILED_TAPES];
    const StepKernels *step;
    const CovarianceKernels *covariance;
};

// The columns in which a row of a matrix can be other than zero.
typedef struct Pattern {
    int count;
    const int *columns;
} Pattern;

struct Tape;

enum {
    RANK_OF_SOLVE,
    RANK_OF_POSITIONS,
    RANK_OF_VELOCITIES,
    RANK_COUNT
};

// Below, n and m are the numbers of coordinates and rows, N and M the same padded, and J = N + M.

typedef struct UkWork {
    Basis basis;         // [m][J]
    double *elimination; // [n][2 N], for inverse_root()
    double *root;        // [N][N]: R' with R'R = M^-1, or its diagonal
    double *inner;       // [n][J]: the response, but for its factor R'
    double *weighted;    // [m][N]: A R'
    double *factors;     // [n][M]
    double *row;         // [N]
} UkWork;

typedef struct UkpWork {
    Basis basis, stack; // [m][J], [n][J + N]
    double *side;       // [J + N]
    double mass_scale;
} UkpWork;

typedef struct PenaltyWork {
    double weight;               // alpha
    double *elimination;         // [n][2 N], for inverse_root()
    double *held, *masked;       // [M], [m][N]: the modes, and the rows that hold
    double *force, *change;      // [N]
    double *pulls;               // [M]: alpha (b - A a)
    double *direction, *product; // [M], for conjugate gradients
    Basis basis;                 // [m][J]
    bool ranked;                 // the basis is of the present rows
} PenaltyWork;

typedef struct ProjectionWork {
    Basis basis;                       // [m][J]
    double *directions, *combinations; // [n][M], [m][M]: the gain's two factors
    double *gain;                      // [n][M]
    double *changes, *errors;          // [N], [M]
    double *forcing, *solution;        // [J]
} ProjectionWork;

// What an integrator leaves of a sub-step, for the code that accepts or refuses it.
typedef struct TrialStep {
    double *begin;    // [states]: where it began
    double *errors;   // [2 n]: the estimated errors of the coordinates and rates
    double *tensions; // [3][PADDED(lines)]: at the start, the middle and the end
    double *margins;  // [3][PADDED(lines)]: likewise, for an elastic line; see shape.h
} TrialStep;

struct Motion {
    Shape shape;
    const struct sheave_model *model;
    const StepKernels *kernels;
    const SparseKernels *sparse_kernels; // or NULL
    const Formulation *formulation;
    double *memory;
    const Curve *curves;
    CompiledTape *compiled[TAPE_COUNT]; // NULL where the tape is interpreted
    const struct Tape *tapes[TAPE_COUNT];
    void (*interpret)(const struct Tape *tape, double *memory, const Curve *curves);

    double alpha; // of the penalty: how far its term outweighs the masses
    int passes;   // of the penalty; 0 for as many as it takes
    bool projects;
    bool keeps_momentum;              // rates are projected by the true masses, not by `freedom`
    const double *freedom;            // [N]: how readily projection moves each coordinate
    const double *ones;               // [N]
    const double *unit;               // 1 amid zeros, so that unit - i is row i of an identity matrix
    const int *slip_rows;             // [slips]
    const int *all_states;            // 0, 1, 2, ...
    const Pattern *error_patterns[2]; // [m]: of the Jacobians of the position errors, and of the velocity errors

    double time;  // in seconds
    double *path; // the inputs' values and rates at `time`, each PADDED(inputs)

    bool frozen; // modes and ranks stay as they are, for the sample points of a filter
    int ranks[RANK_COUNT];
    bool redundant;       // the rows that were factored last are not independent
    bool overconstrained; // those on positions were not in the last sub-step, or a line was caught
    bool mass_factored;
    bool sparse_jacobian; // `linearize` kept its factors, and filled neither the accelerations' rows nor `response`
    bool deferred;        // so did `sum_series`: `transition` is not filled
    bool impact;          // the last sub-step caught a line
    FaultKind fault;
    int culprit; // the coordinate, guard, row or state at fault

    // Results, which last until the next call that fills them.
    TrialStep trial;
    double *transition; // [states][stride]: [F G]
    double *response;   // [n][J]: the accelerations for each unit of the forcing
    double *dense_row;  // [stride]

    // Each method's own workspace. Only that of the chosen formulation is laid out.
    UkWork uk;
    UkpWork ukp;
    PenaltyWork penalty;
    ProjectionWork projection;
    Basis unweighted;       // [m][J]: for the rank rule
    double *stage_sums;     // [2][states]: for Runge-Kutta
    double *products[2];    // [max(states, m)][stride]: for products with `transition`
    double *scratch_row;    // [stride]: for the same
    double *probe_row;      // [J]
    double *saved_modes;    // [M]
    struct LineWork *lines; // these four are NULL where the model has no need of them
    struct StretchWork *stretches;
    struct ImplicitWork *implicit;
    struct SparseWork *sparse;
};

KERNEL void motion_run(Motion *motion, TapeName name) {
    if (motion->compiled[name])
        motion->compiled[name](motion->memory, motion->curves);
    else
        motion->interpret(motion->tapes[name], motion->memory, motion->curves);
}

// Notes where the unwrapped angles are, so that they go on from there.
KERNEL void motion_track(Motion *motion) {
    motion_run(motion, TAPE_TRACK);
    const Shape *shape = &motion->shape;
    row_scaled(motion->memory + shape->turn_at, 1, motion->memory + shape->tracked_at, PADDED(shape->turns));
}

// [F G] as it stands in `transition`.
KERNEL Transition motion_transition(const Motion *motion) {
    const Shape *shape = &motion->shape;
    return (Transition){motion->transition, shape->states, shape->noises, shape->stride, shape->moving};
}

// Solves at the present state with the lines as they are, even if one would push.
KERNEL bool motion_solve_held(Motion *motion) {
    motion_run(motion, TAPE_MOTION);
    if (!motion->formulation->factor(motion))
        return false;
    motion->formulation->solve(motion, motion->memory + motion->shape.forcing_at,
                               motion->memory + motion->shape.solution_at);
    return true;
}

// After a solve: adds a share of the lines' present tensions and margins to one of the trial's three samples.
KERNEL void motion_sample_lines(Motion *motion, int sample, double kept, double share) {
    const Shape *shape = &motion->shape;
    ptrdiff_t rigid = shape->one_sided_rows, first = (ptrdiff_t)sample * PADDED(shape->lines);
    const double *multipliers = motion->memory + shape->solution_at + PADDED(shape->coordinates);
    double *tensions = motion->trial.tensions + first, *margins = motion->trial.margins + first;
    for (ptrdiff_t i = 0; i < rigid; i++)
        tensions[i] = (kept != 0 ? kept * tensions[i] : 0) + share * multipliers[i];
    for (ptrdiff_t i = rigid; i < shape->lines; i++) {
        tensions[i] = (kept != 0 ? kept * tensions[i] : 0) + share * motion->memory[shape->tension_at + i];
        margins[i] = (kept != 0 ? kept * margins[i] : 0) + share * motion->memory[shape->margin_at + i];
    }
}

KERNEL bool motion_fail(Motion *motion, FaultKind fault, int culprit) {
    motion->fault = fault;
    motion->culprit = culprit;
    return false;
}

#endif
