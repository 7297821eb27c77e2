// The step of a large mechanism whose parts each touch few others: a chain, a tree, or several machines side by side.
//
// The Jacobian of the accelerations is dense even then, since a pull on one link moves them all. But it is the product
// of two sparse things: the residuals' Jacobian, and the solve of
//
//     [ M  -A' ] [ a      ]   [ Q ]
//     [ -A  0  ] [ lambda ] = [ e ]
//
// Eliminating the coordinates first leaves A M^-1 A', so this is Udwadia and Kalaba's solution where the rows are
// independent. The transition is kept as those factors and applied to the covariance, never multiplied out. Where the
// rows are redundant, or nearly, each kernel hands over to its dense counterpart, which owns the rank rule.
//
// Sizes are named as in step/motion.h. A "variable" is a state or a noise: a column of [F G].
#ifndef DYNAMICS_SPARSE_SPARSE_H
#define DYNAMICS_SPARSE_SPARSE_H

#include "dynamics/dynamics.h"
#include "linalg/sparse.h"

enum {
    PANEL_WIDTH = 32,  // this many columns go through the transition together
    PASSING_PANELS = 4 // those that one such passage works in
};

// A sparse copy of a matrix that the tapes write into the memory.
typedef struct Gathered {
    SparseMatrix matrix;
    DenseRows dense;
} Gathered;

// Some columns of the Jacobian of the state's rates. The accelerations' rows are the solve for the residuals'.
typedef struct SparseJacobian {
    SparseMatrix residuals, extras;
} SparseJacobian;

// Some indices, sorted into groups.
typedef struct Partition {
    int size;
    int *starts, *ends; // [groups], into `members`
    int *members;       // group by group, in rising order
    int *group, *slot;  // for each index: its group, and its place among the members
    int largest;        // the most members in one group
} Partition;

// The parts that neither the mechanics nor a sensor connects. Their covariances with each other are zero, so one column
// of a panel can carry a column of every group at once.
typedef struct Groups {
    int count;
    Partition states, variables, joint; // a state has the same slot in the first two
} Groups;

typedef struct SparseWork {
    const StepKernels *dense;
    const Formulation *dense_formulation;

    Ldl solve;            // at the present state
    Ldl linearized;       // where the Jacobian was taken
    Ldl projections[2];   // of positions and of rates, with the projection's weights for M
    bool solves_sparsely; // or else the dense formulation holds the factors
    bool projects_sparsely;

    Gathered residuals; // [J][variables]
    Gathered extras;    // [states][variables]: the Jacobian of the rates of the states after the coordinates' rates
    Gathered errors[2]; // [J][states]: of the position errors and of the velocity errors, in the constraints' rows
    SparseMatrix slips; // [J][variables]: the error in each row that slips, for a unit of its noise
    SparseJacobian by_variables, by_states, by_rest; // the last leaves out the coordinates and the noises

    // The deferred transition: a series, and perhaps the projection after it.
    double duration;
    int order;
    bool projected;

    Groups groups, whole;  // the second has one group, for a covariance that ties the others together
    const Groups *in_use;  // in the panels
    double *group_numbers; // [PADDED(states)]
    double *panels;        // [the passing ones, and enough for variables + J][panel_height()][PANEL_WIDTH]
    double *joint;         // [J]
} SparseWork;

static inline int joint_width(const Shape *shape) {
    return PADDED(shape->coordinates) + PADDED(shape->rows);
}

static inline int variable_count(const Shape *shape) {
    return shape->states + shape->noises;
}

static inline int panels_for(int columns) {
    return (columns + PANEL_WIDTH - 1) / PANEL_WIDTH;
}

static inline int panel_height(const Shape *shape) {
    int solved = shape->coordinates + joint_width(shape);
    return solved > variable_count(shape) ? solved : variable_count(shape);
}

// Where the tapes keep the constraints' matrices, as rows of a joint matrix: A for the solve, the same for the
// projection, and the Jacobians of the errors.
static inline DenseRows constraint_rows(const Shape *shape, ptrdiff_t at, ptrdiff_t stride) {
    return (DenseRows){PADDED(shape->coordinates), PADDED(shape->coordinates) + shape->rows, at, stride};
}

static inline DenseRows solve_matrix(const Shape *shape) {
    return constraint_rows(shape, shape->matrix_at, PADDED(shape->coordinates));
}

static inline DenseRows projection_matrix(const Shape *shape) {
    return constraint_rows(shape, shape->velocity_jacobian_at + shape->coordinates, PADDED(shape->states));
}

static inline DenseRows error_jacobian(const Shape *shape, bool of_rates) {
    return constraint_rows(shape, of_rates ? shape->velocity_jacobian_at : shape->position_jacobian_at,
                           PADDED(shape->states));
}

// The factors of the projection of positions serve for rates too, unless there are rows on velocities.
static inline Ldl *projection_factors(const Motion *motion, bool of_rates) {
    return &motion->sparse->projections[of_rates && motion->shape.rows > motion->shape.position_rows];
}

// ---- groups.c ----

// With the work's matrices planned, and the pattern of the constrained solve in `solve`.
RAISES Groups find_groups(Arena *arena, const Motion *motion, const SparseWork *work);
RAISES Groups one_group(Arena *arena, const Shape *shape);

// ---- kernels.c ----

// Replaces the motion's kernels and its formulation.
RAISES void adopt_sparse_kernels(Arena *arena, Motion *motion, SparseWork *work);

// ---- products.simd.c ----

extern const SparseKernels sparse_kernels_narrow, sparse_kernels_wide;

#endif
