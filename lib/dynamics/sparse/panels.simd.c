// Applies the Jacobian, the transition and the projection to a few columns at a time, through their sparse factors. A
// panel has one row for each variable, and is narrow enough to stay in the cache through all of them.
#include "dynamics/sparse/sparse.h"
#include "linalg/covariance_kernel.h"

#include <string.h>

enum {
    PANEL_VECTORS = PANEL_WIDTH / LANES
};

typedef struct PanelRow {
    Lanes lanes[PANEL_VECTORS];
} PanelRow;

// The last three are laid out as states, with room for a solve's multipliers after the accelerations.
typedef struct Panels {
    PanelRow *rows; // [variables]: what is transformed, in place
    PanelRow *rates, *series, *product;
} Panels;

// Panel 0 is for passing work. Those after it hold the first pass over a covariance.
static Panels panels_of(const Motion *motion, ptrdiff_t index) {
    PanelRow *first = (PanelRow *)motion->sparse->panels;
    ptrdiff_t height = panel_height(&motion->shape);
    return (Panels){first + (3 + index) * height, first, first + height, first + 2 * height};
}

static double *entries_of(PanelRow *row) {
    return (double *)row;
}

// sum + scale * row
KERNEL PanelRow add_row(PanelRow sum, double scale, const PanelRow *row) {
    UNROLLED for (int j = 0; j < PANEL_VECTORS; j++) {
        sum.lanes[j] += scale * row->lanes[j];
    }
    return sum;
}

KERNEL PanelRow scaled_row(double scale, const PanelRow *row) {
    PanelRow scaled;
    UNROLLED for (int j = 0; j < PANEL_VECTORS; j++) {
        scaled.lanes[j] = scale * row->lanes[j];
    }
    return scaled;
}

// Vector by vector, or the compiler would pass the row through the stack.
KERNEL void store_row(PanelRow *to, PanelRow row) {
    UNROLLED for (int j = 0; j < PANEL_VECTORS; j++) {
        to->lanes[j] = row.lanes[j];
    }
}

// sum + (a row of the matrix) * panel
KERNEL PanelRow add_product(PanelRow sum, SparseMatrix matrix, int row, const PanelRow *panel) {
    for (int at = matrix.starts[row], end = matrix.ends[row]; at < end; at++)
        sum = add_row(sum, matrix.values[at], panel + matrix.columns[at]);
    return sum;
}

// to = from + factor * more, for `count` rows.
static void add_rows(PanelRow *to, const PanelRow *from, double factor, const PanelRow *more, int count) {
    for (int i = 0; i < count; i++)
        store_row(to + i, add_row(scaled_row(1, from + i), factor, more + i));
}

// joint <- K^-1 (matrix * panel). A matrix with no entries in the coordinates' rows saves half of the work.
static void solve_for(const Ldl *ldl, SparseMatrix matrix, const PanelRow *panel, PanelRow *joint) {
    const int *order = ldl->order, count = ldl->count, skipped = matrix.first_row < ldl->early ? 0 : ldl->early;
    const SparseMatrix lower = skipped ? ldl->late : ldl->lower, upper = ldl->upper;
    const double *inverses = ldl->inverses;
    for (int k = skipped; k < count; k++) {
        int i = order[k];
        store_row(joint + i, add_product(add_product((PanelRow){0}, matrix, i, panel), lower, i, joint));
    }
    for (int k = count - 1; k >= skipped; k--) {
        int i = order[k];
        store_row(joint + i, add_product(scaled_row(inverses[i], joint + i), upper, i, joint));
    }
    for (int k = skipped - 1; k >= 0; k--)
        store_row(joint + order[k], add_product((PanelRow){0}, upper, order[k], joint));
}

// ---- One panel ----

// product <- the Jacobian times a panel, less the coordinates' rows.
static void multiply_panel(const Motion *motion, const SparseJacobian *jacobian, const PanelRow *panel,
                           PanelRow *product) {
    solve_for(&motion->sparse->linearized, jacobian->residuals, panel, product + motion->shape.coordinates);
    for (int i = 2 * motion->shape.coordinates; i < motion->shape.states; i++)
        store_row(product + i, add_product((PanelRow){0}, jacobian->extras, i, panel));
}

// rows += h (I + h A / 2 + ...) [A B] rows, by Horner's rule. If `still`, the coordinates stay where they are.
static void add_series(const Motion *motion, Panels panels, bool still) {
    const SparseWork *work = motion->sparse;
    int n = motion->shape.coordinates, states = motion->shape.states, first = still ? n : 0;
    double duration = work->duration;
    multiply_panel(motion, &work->by_variables, panels.rows, panels.rates);
    memcpy(panels.rates + first, panels.rows + n, sizeof(PanelRow) * (size_t)(n - first));
    const PanelRow *series = panels.rates;
    for (int term = work->order;; term--, series = panels.series) {
        multiply_panel(motion, still ? &work->by_rest : &work->by_states, series, panels.product);
        memcpy(panels.product + first, series + n, sizeof(PanelRow) * (size_t)(n - first));
        if (term == 2)
            break;
        add_rows(panels.series + first, panels.rates + first, duration * series_factor(work->order, term),
                 panels.product + first, states - first);
    }
    for (int i = first; i < states; i++) {
        PanelRow sum = add_row(scaled_row(1, panels.rows + i), duration, panels.rates + i);
        store_row(panels.rows + i, add_row(sum, duration * duration / 2, panels.product + i));
    }
}

static void project_panel(const Motion *motion, Panels panels) {
    const SparseWork *work = motion->sparse;
    int n = motion->shape.coordinates;
    if (motion->shape.position_rows) {
        solve_for(projection_factors(motion, false), work->errors[false].matrix, panels.rows, panels.product);
        add_rows(panels.rows, panels.rows, 1, panels.product, n);
    }
    if (motion->shape.slips) { // each moves the pose as an error in its row would
        solve_for(projection_factors(motion, true), work->slips, panels.rows, panels.product);
        add_rows(panels.rows, panels.rows, 1, panels.product, n);
    }
    solve_for(projection_factors(motion, true), work->errors[true].matrix, panels.rows, panels.product);
    add_rows(panels.rows + n, panels.rows + n, 1, panels.product, n);
}

// rows <- [F G] rows. A white noise of unit variance is a force of 1 / sqrt(h), held over the step.
//
// Most entries of the Jacobian are by the coordinates. A short step needs them only once, as in the leapfrog method:
// the coordinates drift for half of it, stand still while the rest moves, and drift on. That keeps the amplitude of an
// oscillation exactly, and its phase as well as a series of three terms does.
static void transform_panel(const Motion *motion, Panels panels) {
    const Shape *shape = &motion->shape;
    const SparseWork *work = motion->sparse;
    int drifting = work->order <= 3 ? shape->coordinates : 0;
    double per_root = 1 / sqrt(work->duration);
    for (int i = shape->states; i < variable_count(shape) - shape->slips; i++)
        store_row(panels.rows + i, scaled_row(per_root, panels.rows + i));
    add_rows(panels.rows, panels.rows, work->duration / 2, panels.rows + drifting, drifting);
    add_series(motion, panels, drifting);
    add_rows(panels.rows, panels.rows, work->duration / 2, panels.rows + drifting, drifting);
    if (work->projected)
        project_panel(motion, panels);
}

// ---- Dense matrices, for those who need them ----

// How many of a panel's columns, from `column` on, a matrix has.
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
// In two passes:  V = [F G] diag(P, I),  and then  P = [F G] V'.  Column c of a panel stands for member c of each
// group.

// The states of a group that a panel has columns for.
typedef struct Members {
    const int *states;
    int count;
} Members;

static Members members_from(const Groups *groups, int group, int column) {
    int left = groups->states[group] - column;
    return (Members){groups->members + groups->starts[group] + (left > 0 ? column : 0),
                     left < PANEL_WIDTH ? left : PANEL_WIDTH};
}

static bool fills_panel_in_a_run(Members members) {
    return members.count == PANEL_WIDTH && members.states[PANEL_WIDTH - 1] - members.states[0] == PANEL_WIDTH - 1;
}

static void fill_covariance(const Motion *motion, const Groups *groups, PanelRow *given, const double *covariance,
                            int column) {
    int states = motion->shape.states;
    for (int i = 0; i < states; i++, covariance += PADDED(states)) {
        Members members = members_from(groups, groups->group[i], column);
        bool run = fills_panel_in_a_run(members);
        store_row(given + i, run ? scaled_row(1, (const PanelRow *)(covariance + *members.states)) : (PanelRow){0});
        for (int j = 0; !run && j < members.count; j++)
            entries_of(given + i)[j] = covariance[members.states[j]];
    }
    for (int i = states; i < variable_count(&motion->shape); i++) {
        store_row(given + i, (PanelRow){0});
        if (groups->slot[i] >= column && groups->slot[i] < column + PANEL_WIDTH)
            entries_of(given + i)[groups->slot[i] - column] = 1;
    }
}

static void fill_transposed(const Motion *motion, const Groups *groups, int group, int column) {
    PanelRow *given = panels_of(motion, 0).rows;
    Members members = members_from(groups, group, column);
    const int *variables = groups->members + groups->starts[group];
    int count = groups->starts[group + 1] - groups->starts[group];
    for (int slot = 0; slot < count; slot += LANES) {
        const PanelRow *from = panels_of(motion, 1 + slot / PANEL_WIDTH).rows;
        UNROLLED for (int j = 0; j < PANEL_VECTORS; j++) {
            Square square;
            UNROLLED for (int k = 0; k < LANES; k++) {
                int member = j * LANES + k;
                square.rows[k] = member < members.count
                                     ? from[members.states[member]].lanes[slot / LANES % PANEL_VECTORS]
                                     : (Lanes){0};
            }
            square = square_transposed(square);
            UNROLLED for (int k = 0; k < LANES; k++) {
                if (slot + k < count)
                    given[variables[slot + k]].lanes[j] = square.rows[k];
            }
        }
    }
}

// Only the lower triangle is sure to be written.
static void store_covariance(const Motion *motion, const Groups *groups, double *covariance, int column) {
    PanelRow *result = panels_of(motion, 0).rows;
    int states = motion->shape.states;
    for (int i = 0; i < states; i++, covariance += PADDED(states)) {
        Members members = members_from(groups, groups->group[i], column);
        if (groups->slot[i] < column)
            continue;
        if (fills_panel_in_a_run(members))
            store_row((PanelRow *)(covariance + *members.states), scaled_row(1, result + i));
        else
            for (int j = 0; j < members.count; j++)
                covariance[members.states[j]] = entries_of(result + i)[j];
    }
}

static void mirror_groups(const Groups *groups, double *covariance, ptrdiff_t states) {
    if (groups->count == 1)
        covariance_mirror(covariance, states);
    for (ptrdiff_t i = 0; groups->count > 1 && i < states; i++)
        for (const int *j = groups->members + groups->starts[groups->group[i]]; *j < i; j++)
            covariance[*j * PADDED(states) + i] = covariance[i * PADDED(states) + *j];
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

static void propagate(Motion *motion, double *covariance) {
    SparseWork *work = motion->sparse;
    const Groups *groups = work->groups.count > 1 && ties_groups(motion, covariance) ? &work->whole : &work->groups;
    for (int column = 0; column < groups->most_variables; column += PANEL_WIDTH) {
        Panels panels = panels_of(motion, 1 + column / PANEL_WIDTH);
        fill_covariance(motion, groups, panels.rows, covariance, column);
        transform_panel(motion, panels);
    }
    for (int column = 0; column < groups->most_states; column += PANEL_WIDTH) {
        for (int group = 0; group < groups->count; group++)
            fill_transposed(motion, groups, group, column);
        transform_panel(motion, panels_of(motion, 0));
        store_covariance(motion, groups, covariance, column);
    }
    mirror_groups(groups, covariance, motion->shape.states);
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

const SparseKernels SIMD_NAME(sparse_kernels) = {form_jacobian, form_transition, project_transition,
                                                 propagate,     accelerate,      apply_jacobian};
