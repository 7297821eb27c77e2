// The step's kernels on sparse factors. Each one falls back on the dense kernel where those cannot be trusted.
#include "dynamics/sparse/sparse.h"

// A pivot of M below this share of its diagonal entry has lost too many digits.
static const double LEAST_MASS_PIVOT = 1e-9;

// ---- Factoring ----

// Fills in -A for the first `count` rows, of those that hold.
static void fill_constraints(const Motion *motion, Ldl *ldl, DenseRows matrix, int count) {
    const double *entries = motion->memory + matrix.at;
    for (int i = matrix.first, row = 0; i < matrix.end; i++, row++, entries += matrix.stride) {
        double scale = row < count ? -motion_modes(motion)[row] : 0;
        for (int at = ldl->lower.starts[i]; at < ldl->lower.ends[i]; at++)
            ldl->lower.values[at] = ldl->lower.columns[at] < matrix.first ? scale * entries[ldl->lower.columns[at]] : 0;
        ldl->pivots[i] = 0;
    }
}

// A row's entry on the diagonal of A M^-1 A'.
static double weighted_square(const Ldl *ldl, int i, int first_row) {
    SparseRow row = sparse_row(&ldl->lower, i);
    double square = 0;
    for (int k = 0; k < row.count && row.columns[k] < first_row; k++)
        square += row.values[k] * row.values[k] * ldl->pivots[row.columns[k]];
    return square;
}

// Gives whether the rows that hold are surely independent, by the measure of the dense kernels' first test.
static bool factor_independent(Motion *motion, Ldl *ldl, DenseRows matrix, int count, int which) {
    fill_constraints(motion, ldl, matrix, count);
    ldl_factor(ldl);
    double largest = 0, least = INFINITY;
    int held = 0;
    for (int row = 0; row < count; row++) {
        if (motion_modes(motion)[row] == 0)
            continue;
        double square = weighted_square(ldl, matrix.first + row, matrix.first),
               pivot = -ldl->pivots[matrix.first + row];
        largest = square <= largest ? largest : square;
        least = pivot >= least ? least : pivot;
        held++;
    }
    if (!(least > RANK_SURE * largest + 1e-30) || (motion->frozen && motion->ranks[which] < held))
        return false;
    motion->ranks[which] = motion->frozen ? motion->ranks[which] : held;
    motion->redundant = false;
    return true;
}

// ---- The formulation ----

static double own_mass(const Motion *motion, ptrdiff_t i) {
    const Shape *shape = &motion->shape;
    return motion->memory[shape->mass_at + (shape->diagonal_mass ? i : i * PADDED(shape->coordinates) + i)];
}

static bool factor(Motion *motion) {
    const Shape *shape = &motion->shape;
    SparseWork *work = motion->sparse;
    int n = shape->coordinates;
    if (!shape->diagonal_mass)
        sparse_gather(&work->solve.lower, motion->memory, (DenseRows){0, n, shape->mass_at, PADDED(n)});
    for (int i = 0; i < n; i++)
        work->solve.pivots[i] = own_mass(motion, i);
    work->solves_sparsely = factor_independent(motion, &work->solve, solve_matrix(shape), shape->rows, RANK_OF_SOLVE);
    for (int i = 0; i < n; i++)
        work->solves_sparsely &= work->solve.pivots[i] > LEAST_MASS_PIVOT * fabs(own_mass(motion, i));
    return work->solves_sparsely || work->dense_formulation->factor(motion);
}

static void solve(Motion *motion, const double *forcing, double *solution) {
    if (!motion->sparse->solves_sparsely) {
        motion->sparse->dense_formulation->solve(motion, forcing, solution);
        return;
    }
    row_scaled(solution, 1, forcing, joint_width(&motion->shape));
    ldl_solve(&motion->sparse->solve, solution);
}

static void respond(Motion *motion) {
    if (!motion->sparse->solves_sparsely)
        motion->sparse->dense_formulation->respond(motion);
    for (ptrdiff_t i = 0; motion->sparse->solves_sparsely && i < motion->shape.coordinates; i++)
        solve(motion, motion->unit - i, motion->response + i * joint_width(&motion->shape));
}

// ---- The transition ----

static void gather(const Motion *motion, Gathered *gathered) {
    sparse_gather(&gathered->matrix, motion->memory, gathered->dense);
}

static void linearize(Motion *motion) {
    SparseWork *work = motion->sparse;
    motion->sparse_jacobian = work->solves_sparsely;
    if (!motion->sparse_jacobian) {
        work->dense->linearize(motion);
        return;
    }
    motion_run(motion, TAPE_JACOBIAN);
    gather(motion, &work->residuals);
    gather(motion, &work->extras);
    ldl_copy(&work->linearized, &work->solve);
}

static void sum_series(Motion *motion, double duration, int order) {
    SparseWork *work = motion->sparse;
    motion->deferred = motion->sparse_jacobian;
    work->duration = duration;
    work->order = order;
    work->projected = false;
    if (!motion->deferred)
        work->dense->sum_series(motion, duration, order);
}

static void combine_residuals(Motion *motion, const double *weights) {
    const SparseMatrix *pattern = &motion->sparse->residuals.matrix;
    const double *entries = motion->memory + motion->shape.jacobian_at;
    row_clear(motion->dense_row, motion->shape.stride);
    for (int i = 0; i < pattern->rows; i++, entries += motion->shape.stride)
        for (int at = pattern->starts[i]; weights[i] != 0 && at < pattern->ends[i]; at++)
            motion->dense_row[pattern->columns[at]] += weights[i] * entries[pattern->columns[at]];
}

// ---- The projection, as in step/project.h. It is the same solve, with weights for M and no forces. ----

static bool factor_gain(Motion *motion, bool of_rates) {
    const Shape *shape = &motion->shape;
    Ldl *ldl = projection_factors(motion, of_rates);
    for (int i = 0; i < shape->coordinates; i++)
        ldl->pivots[i] = 1 / (motion->freedom[i] * motion->freedom[i]);
    return factor_independent(motion, ldl, projection_matrix(shape), of_rates ? shape->rows : shape->position_rows,
                              of_rates ? RANK_OF_VELOCITIES : RANK_OF_POSITIONS);
}

static void factor_projection(Motion *motion) {
    motion->sparse->projects_sparsely = factor_gain(motion, false);
    if (!motion->sparse->projects_sparsely)
        motion->sparse->dense->factor_projection(motion);
}

// Adds the coordinates' part of a joint vector to n values, and gives its largest entry. NaN counts as large.
static double add_changes(const Motion *motion, double *values, const double *changes) {
    double largest = 0;
    for (int i = 0; i < motion->shape.coordinates; i++) {
        values[i] += changes[i];
        largest = fabs(changes[i]) <= largest ? largest : fabs(changes[i]);
    }
    return largest;
}

// Leaves the last change of the coordinates in `joint`.
static bool project_positions(Motion *motion) {
    const Shape *shape = &motion->shape;
    double *changes = motion->sparse->joint;
    for (int pass = 1;; pass++) {
        row_clear(changes, PADDED(shape->coordinates));
        row_scaled(changes + PADDED(shape->coordinates), 1, motion->memory + shape->position_error_at,
                   PADDED(shape->rows));
        ldl_solve(projection_factors(motion, false), changes);
        if (add_changes(motion, motion_state(motion), changes) < PROJECTION_CLOSE)
            return true;
        motion_run(motion, TAPE_CONSTRAINTS);
        if (pass == PROJECTION_PASSES || !factor_gain(motion, false))
            return false;
    }
}

// The velocity errors are carried over the coordinates' last change to first order.
static bool project_rates(Motion *motion) {
    const Shape *shape = &motion->shape;
    SparseWork *work = motion->sparse;
    double *forcing = motion->projection.forcing, *changes = work->joint;
    row_clear(forcing, joint_width(shape));
    for (int row = 0, i = PADDED(shape->coordinates); row < shape->rows; row++, i++) {
        SparseRow jacobian = sparse_row(&work->errors[true].matrix, i);
        forcing[i] = motion->memory[shape->velocity_error_at + row];
        for (int k = 0; k < jacobian.count && jacobian.columns[k] < shape->coordinates; k++)
            forcing[i] += jacobian.values[k] * changes[jacobian.columns[k]];
    }
    if (motion->keeps_momentum) {
        motion_run(motion, TAPE_MOTION);
        if (!factor(motion))
            return false;
        solve(motion, forcing, changes);
    } else {
        row_scaled(changes, 1, forcing, joint_width(shape));
        ldl_solve(projection_factors(motion, true), changes);
    }
    add_changes(motion, motion_state(motion) + shape->coordinates, changes);
    return true;
}

static bool project_densely(Motion *motion, double duration, bool linearized) {
    motion_form_transition(motion);
    if (motion->sparse->projects_sparsely) {
        motion_run(motion, TAPE_CONSTRAINTS);
        motion->sparse->dense->factor_projection(motion);
    }
    return motion->sparse->dense->project(motion, duration, linearized);
}

static bool project(Motion *motion, double duration, bool linearized) {
    const Shape *shape = &motion->shape;
    SparseWork *work = motion->sparse;
    if (!work->projects_sparsely || !project_positions(motion) ||
        (shape->rows > shape->position_rows && !factor_gain(motion, true)))
        return project_densely(motion, duration, linearized);
    gather(motion, &work->errors[false]);
    gather(motion, &work->errors[true]);
    for (int k = 0; k < shape->slips; k++)
        work->slips.values[k] = sqrt(duration) * motion->memory[shape->slip_at + motion->slip_rows[k]];
    work->projected = linearized && motion->deferred;
    if (linearized && !motion->deferred)
        motion->sparse_kernels->project_transition(motion);
    return project_rates(motion);
}

// ---- Rare work, which is left to the dense kernels ----

static void slip(Motion *motion, double duration) {
    motion_form_transition(motion);
    motion->sparse->dense->slip(motion, duration);
}

static void absorb(Motion *motion, bool on_rates, bool linearized) {
    motion_form_transition(motion);
    motion->sparse->dense->absorb(motion, on_rates, linearized);
}

void adopt_sparse_kernels(Arena *arena, Motion *motion, SparseWork *work) {
    StepKernels *kernels = NEW(arena, StepKernels, 1);
    Formulation *formulation = NEW(arena, Formulation, 1);
    work->dense = SIMD_CHOICE(step_kernels);
    work->dense_formulation = work->dense->formulations[0];
    *formulation = (Formulation){work->dense_formulation->name, NULL, factor, solve, respond};
    *kernels = *work->dense;
    kernels->linearize = linearize;
    kernels->sum_series = sum_series;
    kernels->combine_residuals = combine_residuals;
    kernels->factor_projection = factor_projection;
    kernels->project = project;
    kernels->slip = slip;
    kernels->absorb = absorb;
    motion->sparse = work;
    motion->kernels = kernels;
    motion->formulation = formulation;
    motion->sparse_kernels = SIMD_CHOICE(sparse_kernels);
}
