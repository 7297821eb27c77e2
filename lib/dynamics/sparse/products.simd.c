// What the rest of the step asks of the sparse factors: products with a covariance or a vector, and dense matrices.
#include "dynamics/sparse/panel.h"
#include "linalg/covariance_kernel.h"

// ---- Dense matrices, for those who need them ----

// The bytes in a panel's row that lie within a matrix of that width, when the panel starts at `column`.
static size_t bytes_within(ptrdiff_t width, ptrdiff_t column) {
    return sizeof(double) * (size_t)(width - column < PANEL_WIDTH ? width - column : PANEL_WIDTH);
}

static void fill_identity(const Motion *motion, PanelRow *panel, int column) {
    int variables = variable_count(&motion->shape);
    memset(panel, 0, sizeof(PanelRow) * (size_t)variables);
    for (int j = 0; j < PANEL_WIDTH && column + j < variables; j++)
        entries_of(panel + column + j)[j] = 1;
}

static void copy_out(double *matrix, ptrdiff_t stride, int column, const PanelRow *panel, int rows) {
    for (ptrdiff_t i = 0; i < rows; i++)
        memcpy(matrix + i * stride + column, panel + i, bytes_within(stride, column));
}

static void form_jacobian(Motion *motion) {
    const Shape *shape = &motion->shape;
    double *accelerations = motion->memory + shape->rates_at + (ptrdiff_t)shape->coordinates * shape->stride;
    Panels panels = panels_of(motion, 0);
    for (int column = 0; column < shape->stride; column += PANEL_WIDTH) {
        fill_identity(motion, panels.rows, column);
        solve_for(&motion->sparse->linearized, motion->sparse->residuals.matrix, panels.rows, panels.product);
        copy_out(accelerations, shape->stride, column, panels.product, shape->coordinates);
    }
}

static void form_transition(Motion *motion) {
    Panels panels = panels_of(motion, 0);
    for (int column = 0; column < motion->shape.stride; column += PANEL_WIDTH) {
        fill_identity(motion, panels.rows, column);
        transform_panel(motion, panels);
        copy_out(motion->transition, motion->shape.stride, column, panels.rows, motion->shape.states);
    }
}

static void project_transition(Motion *motion) {
    const Shape *shape = &motion->shape;
    Panels panels = panels_of(motion, 0);
    for (int column = 0; column < shape->stride; column += PANEL_WIDTH) {
        fill_identity(motion, panels.rows, column);
        for (ptrdiff_t i = 0; i < shape->states; i++)
            memcpy(panels.rows + i, motion->transition + i * shape->stride + column,
                   bytes_within(shape->stride, column));
        project_panel(motion, panels);
        copy_out(motion->transition, shape->stride, column, panels.rows, 2 * shape->coordinates);
    }
}

// ---- The covariance ----
//
// S P S' takes two passes, V = S P and then S V'. Column c of a panel stands for member c of each group.

// The members of a group that a panel has columns for.
typedef struct Members {
    const int *indices;
    int count;
} Members;

static Members members_from(const Partition *partition, int group, int column) {
    int left = partition->ends[group] - partition->starts[group] - column;
    return (Members){partition->members + partition->starts[group] + (left > 0 ? column : 0),
                     left < PANEL_WIDTH ? left : PANEL_WIDTH};
}

static bool fills_panel_in_a_run(Members members) {
    return members.count == PANEL_WIDTH && members.indices[PANEL_WIDTH - 1] - members.indices[0] == PANEL_WIDTH - 1;
}

// Columns of diag(P, I).
static void fill_covariance(const StateGroups *groups, PanelRow *panel, const double *covariance, int column) {
    int states = groups->states.size;
    for (int i = 0; i < states; i++, covariance += PADDED(states)) {
        Members members = members_from(&groups->states, groups->states.group[i], column);
        bool run = fills_panel_in_a_run(members);
        store_row(panel + i, run ? scaled_row(1, (const PanelRow *)(covariance + *members.indices)) : (PanelRow){0});
        for (int j = 0; !run && j < members.count; j++)
            entries_of(panel + i)[j] = covariance[members.indices[j]];
    }
    for (int i = states; i < groups->variables.size; i++) {
        int slot = groups->variables.slot[i];
        store_row(panel + i, (PanelRow){0});
        if (slot >= column && slot < column + PANEL_WIDTH)
            entries_of(panel + i)[slot - column] = 1;
    }
}

// One group's share of some columns of V', into panel 0. `rows` are those of V, and `variables` its columns.
static void fill_transposed(const Motion *motion, Members rows, const Partition *variables, int group) {
    PanelRow *panel = panels_of(motion, 0).rows;
    const int *members = variables->members + variables->starts[group];
    int count = variables->ends[group] - variables->starts[group];
    for (int slot = 0; slot < count; slot += LANES) {
        const PanelRow *from = panels_of(motion, 1 + slot / PANEL_WIDTH).rows;
        UNROLLED for (int j = 0; j < PANEL_VECTORS; j++) {
            Square square;
            UNROLLED for (int k = 0; k < LANES; k++) {
                int row = j * LANES + k;
                square.rows[k] =
                    row < rows.count ? from[rows.indices[row]].lanes[slot / LANES % PANEL_VECTORS] : (Lanes){0};
            }
            square = square_transposed(square);
            UNROLLED for (int k = 0; k < LANES; k++) {
                if (slot + k < count)
                    panel[members[slot + k]].lanes[j] = square.rows[k];
            }
        }
    }
}

// Only the lower triangle is sure to be written.
static void store_covariance(const Partition *states, PanelRow *panel, double *covariance, int column) {
    for (int i = 0; i < states->size; i++, covariance += PADDED(states->size)) {
        if (states->slot[i] < column)
            continue;
        Members members = members_from(states, states->group[i], column);
        if (fills_panel_in_a_run(members))
            store_row((PanelRow *)(covariance + *members.indices), scaled_row(1, panel + i));
        else
            for (int j = 0; j < members.count; j++)
                covariance[members.indices[j]] = entries_of(panel + i)[j];
    }
}

static void mirror_groups(const StateGroups *groups, double *covariance) {
    const Partition *states = &groups->states;
    ptrdiff_t width = PADDED(states->size);
    if (groups->count == 1)
        covariance_mirror(covariance, states->size);
    for (ptrdiff_t i = 0; groups->count > 1 && i < states->size; i++)
        for (const int *j = states->members + states->starts[states->group[i]]; *j < i; j++)
            covariance[*j * width + i] = covariance[i * width + *j];
}

// Whether any two groups have a covariance. Group numbers are compared as doubles, so that they can be in vectors.
static bool ties_groups(const Motion *motion, const double *covariance) {
    const double *numbers = motion->sparse->group_numbers;
    Lanes sum = {0};
    for (int i = 0; i < motion->shape.states; i++, covariance += PADDED(motion->shape.states)) {
        Lanes row_sum = {0};
        FOR_LANES (j, i) {
            Lanes tie = (lanes_load(numbers + j) - numbers[i]) * lanes_load(covariance + j);
            row_sum += tie * tie;
        }
        sum += row_sum;
    }
    return lanes_sum(sum) != 0;
}

static const StateGroups *groups_for(const Motion *motion, const double *covariance) {
    SparseWork *work = motion->sparse;
    return work->in_use = work->groups.count > 1 && ties_groups(motion, covariance) ? &work->whole : &work->groups;
}

static void propagate(Motion *motion, double *covariance) {
    const StateGroups *groups = groups_for(motion, covariance);
    for (int column = 0; column < groups->variables.largest; column += PANEL_WIDTH) {
        Panels panels = panels_of(motion, 1 + column / PANEL_WIDTH);
        fill_covariance(groups, panels.rows, covariance, column);
        transform_panel(motion, panels);
    }
    for (int column = 0; column < groups->states.largest; column += PANEL_WIDTH) {
        for (int group = 0; group < groups->count; group++)
            fill_transposed(motion, members_from(&groups->states, group, column), &groups->variables, group);
        transform_panel(motion, panels_of(motion, 0));
        store_covariance(&groups->states, panels_of(motion, 0).rows, covariance, column);
    }
    mirror_groups(groups, covariance);
}

// With S the solution's Jacobian, leaves S P in the panels from 1 on, and S P S' in those after.
static bool cover_solution(Motion *motion, const double *covariance) {
    SparseWork *work = motion->sparse;
    if (!work->solves_sparsely)
        return false;
    const StateGroups *groups = groups_for(motion, covariance);
    PanelRow *scratch = panels_of(motion, 0).rows;
    ptrdiff_t next = 1;
    sparse_gather(&work->residuals.matrix, motion->memory, work->residuals.dense);
    for (int column = 0; column < groups->states.largest; column += PANEL_WIDTH) {
        fill_covariance(groups, scratch, covariance, column);
        solve_for(&work->solve, work->by_states.residuals, scratch, panels_of(motion, next++).rows);
    }
    for (int column = 0; column < groups->joint.largest; column += PANEL_WIDTH) {
        for (int group = 0; group < groups->count; group++)
            fill_transposed(motion, members_from(&groups->joint, group, column), &groups->states, group);
        solve_for(&work->solve, work->by_states.residuals, scratch, panels_of(motion, next++).rows);
    }
    return true;
}

// The covariance of an entry of the solution with a state, or with another entry.
static double covered(const Motion *motion, int entry, const Partition *others, int other) {
    const StateGroups *groups = motion->sparse->in_use;
    int first = 1 + (others == &groups->joint ? panels_for(groups->states.largest) : 0), slot = others->slot[other];
    if (groups->joint.group[entry] != others->group[other])
        return 0;
    return entries_of(panels_of(motion, first + slot / PANEL_WIDTH).rows + entry)[slot % PANEL_WIDTH];
}

static double solution_variance(const Motion *motion, const double *weights, SparseRow direct) {
    const StateGroups *groups = motion->sparse->in_use;
    double half = 0;
    for (int i = 0; i < groups->joint.size; i++) {
        if (weights[i] == 0)
            continue;
        double sum = weights[i] * covered(motion, i, &groups->joint, i) / 2;
        for (int j = 0; j < i; j++)
            sum += weights[j] != 0 ? weights[j] * covered(motion, i, &groups->joint, j) : 0;
        for (int k = 0; k < direct.count; k++)
            sum += direct.values[k] * covered(motion, i, &groups->states, direct.columns[k]);
        half += weights[i] * sum;
    }
    return 2 * half;
}

// ---- One vector ----

static void accelerate(const Motion *motion, double *joint) {
    ldl_solve(&motion->sparse->linearized, joint);
}

static void apply_jacobian(const Motion *motion, const double *vector, double *product) {
    const SparseWork *work = motion->sparse;
    int n = motion->shape.coordinates;
    for (int i = 0; i < joint_width(&motion->shape); i++)
        work->joint[i] = sparse_row_dot(sparse_row(&work->residuals.matrix, i), vector);
    accelerate(motion, work->joint);
    for (int i = n; i < motion->shape.moving; i++)
        product[i] = i < 2 * n ? work->joint[i - n] : sparse_row_dot(sparse_row(&work->extras.matrix, i), vector);
}

const SparseKernels SIMD_NAME(sparse_kernels) = {form_jacobian,  form_transition,   project_transition, propagate,
                                                 cover_solution, solution_variance, accelerate,         apply_jacobian};
