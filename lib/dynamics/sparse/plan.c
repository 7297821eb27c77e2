// Works out a model's sparse patterns, and whether they make its step cheaper than the dense kernels do.
#include "dynamics/pattern.h"
#include "dynamics/sparse/sparse.h"

// With fewer states the dense kernels are always faster, and no plan is made.
enum {
    FEWEST_SPARSE_STATES = 30
};

// The cost of a multiplication in a panel, and of a scalar one, relative to one in a dense product.
static const double PANEL_COST = 2, SCALAR_COST = 20;

typedef struct Planning {
    Arena *arena;
    const Shape *shape;
    const bool *used;
} Planning;

static Gathered plan_gathered(const Planning *planning, int rows, int columns, DenseRows dense) {
    return (Gathered){sparse_plan(planning->arena, rows, columns, planning->used, dense), dense};
}

static void link_rows(const Planning *planning, bool *linked, DenseRows dense) {
    ptrdiff_t size = joint_width(planning->shape);
    for (ptrdiff_t i = dense.first; i < dense.end; i++)
        for (ptrdiff_t j = 0; j < planning->shape->coordinates; j++)
            if (planning->used[dense.at + (i - dense.first) * dense.stride + j])
                linked[i * size + j] = linked[j * size + i] = true;
}

// `matrix` is A, and `mass` is M or has no rows.
static Ldl plan_solve(const Planning *planning, DenseRows matrix, DenseRows mass) {
    int size = joint_width(planning->shape);
    bool *linked = NEW(planning->arena, bool, (size_t)size *(size_t)size);
    link_rows(planning, linked, matrix);
    link_rows(planning, linked, mass);
    return ldl_plan(planning->arena, linked, planning->shape->coordinates, planning->shape->rows);
}

static SparseMatrix plan_slips(Arena *arena, const Motion *motion) {
    const Shape *shape = &motion->shape;
    int *starts = NEW(arena, int, joint_width(shape) + 1), *columns = NEW(arena, int, shape->slips + 1), count = 0;
    for (int i = 0; i < joint_width(shape); starts[++i] = count) {
        if (count < shape->slips && i == PADDED(shape->coordinates) + motion->slip_rows[count]) {
            columns[count] = variable_count(shape) - shape->slips + count;
            count++;
        }
    }
    return sparse_matrix(joint_width(shape), starts, columns, NEW(arena, double, shape->slips + 1));
}

static void plan_patterns(const Planning *planning, SparseWork *work) {
    const Shape *shape = planning->shape;
    int n = shape->coordinates, joint = joint_width(shape), variables = variable_count(shape);
    DenseRows extras = {2 * n, shape->states, shape->rates_at + 2L * n * shape->stride, shape->stride};
    work->extras = plan_gathered(planning, shape->states, variables, extras);
    work->residuals =
        plan_gathered(planning, joint, variables, (DenseRows){0, joint, shape->jacobian_at, shape->stride});
    for (int of_rates = 0; of_rates < 2; of_rates++)
        work->errors[of_rates] = plan_gathered(planning, joint, shape->states, error_jacobian(shape, of_rates));
    DenseRows mass = {0, shape->diagonal_mass ? 0 : n, shape->mass_at, PADDED(n)};
    work->solve = plan_solve(planning, solve_matrix(shape), mass);
    work->projections[0] = plan_solve(planning, projection_matrix(shape), (DenseRows){0});
}

// ---- The costs of one sub-step, in multiplications of a dense product ----

static double dense_cost(const Shape *shape) {
    double n = shape->coordinates, m = shape->rows, s = shape->states, columns = variable_count(shape);
    double factors = 5 * 3 * m * m * (n + m) + (shape->diagonal_mass ? 0 : 4 * 3 * n * (n * n + 2 * m * n));
    double transition = n * (n + m) * (m + columns) + (shape->moving - n) * (s - n) * columns + 2 * n * m * columns;
    return factors + transition + shape->moving * (s * s + shape->moving * columns / 2);
}

static double solve_cost(const Ldl *ldl) {
    return 2.0 * ldl->lower.count + 4.0 * ldl->count;
}

static double sparse_cost(const Shape *shape, const SparseWork *work) {
    double term = work->residuals.matrix.count + solve_cost(&work->solve) + 2.0 * shape->states;
    double projection = work->errors[0].matrix.count + work->errors[1].matrix.count +
                        (shape->rows ? 2 * solve_cost(&work->projections[0]) : 0);
    int panels = panels_for(work->groups.states.largest) + panels_for(work->groups.variables.largest);
    return PANEL_COST * panels * PANEL_WIDTH * (2 * term + projection) +
           SCALAR_COST * (4 * work->solve.work + work->projections[0].work + 8 * term);
}

static SparseWork *plan_work(Arena *arena, const Motion *motion) {
    SparseWork *work = NEW(arena, SparseWork, 1);
    plan_patterns(&(Planning){arena, &motion->shape, places_in_use(arena, motion->model)}, work);
    work->slips = plan_slips(arena, motion);
    work->groups = find_groups(arena, motion, work);
    return work;
}

static SparseJacobian jacobian_by(Arena *arena, const SparseWork *work, int first, int end) {
    return (SparseJacobian){sparse_columns(arena, work->residuals.matrix, first, end),
                            sparse_columns(arena, work->extras.matrix, first, end)};
}

static void adopt(Arena *arena, Motion *motion, SparseWork *work) {
    const Shape *shape = &motion->shape;
    size_t panels = SCRATCH_PANELS + (size_t)panels_for(variable_count(shape)) + (size_t)panels_for(joint_width(shape));
    work->linearized = ldl_twin(arena, &work->solve);
    work->projections[1] = ldl_twin(arena, &work->projections[0]);
    work->by_variables = jacobian_by(arena, work, 0, variable_count(shape));
    work->by_states = jacobian_by(arena, work, 0, shape->states);
    work->by_rest = jacobian_by(arena, work, shape->coordinates, shape->states);
    work->whole = one_group(arena, shape);
    work->group_numbers = NEW(arena, double, PADDED(shape->states));
    for (int i = 0; i < shape->states; i++)
        work->group_numbers[i] = work->groups.states.group[i];
    work->panels = NEW(arena, double, panels *(size_t)panel_height(shape) * PANEL_WIDTH);
    work->joint = NEW(arena, double, joint_width(shape));
    adopt_sparse_kernels(arena, motion, work);
}

void use_sparse_kernels(Arena *arena, Motion *motion) {
    adopt(arena, motion, plan_work(arena, motion));
}

void consider_sparse_kernels(Arena *arena, Motion *motion) {
    if (motion->shape.states < FEWEST_SPARSE_STATES || !motion->shape.coordinates)
        return;
    SparseWork *work = plan_work(arena, motion);
    if (sparse_cost(&motion->shape, work) < dense_cost(&motion->shape))
        adopt(arena, motion, work);
}
