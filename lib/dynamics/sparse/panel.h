// Applies the Jacobian, the transition and the projection to a few columns at a time, through their sparse factors. A
// panel has one row for each variable, and is narrow enough to stay in the cache through all of them.
#ifndef DYNAMICS_SPARSE_PANEL_H
#define DYNAMICS_SPARSE_PANEL_H

#include "dynamics/sparse/sparse.h"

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

// Panel 0 is scratch. Those after it hold the results of one pass over a covariance for the next pass.
static inline Panels panels_of(const Motion *motion, ptrdiff_t index) {
    PanelRow *first = (PanelRow *)motion->sparse->panels;
    ptrdiff_t height = panel_height(&motion->shape);
    return (Panels){first + (SCRATCH_PANELS - 1 + index) * height, first, first + height, first + 2 * height};
}

static inline double *entries_of(PanelRow *row) {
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
static inline void add_rows(PanelRow *to, const PanelRow *from, double factor, const PanelRow *more, int count) {
    for (int i = 0; i < count; i++)
        store_row(to + i, add_row(scaled_row(1, from + i), factor, more + i));
}

// joint <- K^-1 (matrix * panel). A matrix with no entries in the coordinates' rows saves half of the work.
static inline void solve_for(const Ldl *ldl, SparseMatrix matrix, const PanelRow *panel, PanelRow *joint) {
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
static inline void multiply_panel(const Motion *motion, const SparseJacobian *jacobian, const PanelRow *panel,
                                  PanelRow *product) {
    solve_for(&motion->sparse->linearized, jacobian->residuals, panel, product + motion->shape.coordinates);
    for (int i = 2 * motion->shape.coordinates; i < motion->shape.states; i++)
        store_row(product + i, add_product((PanelRow){0}, jacobian->extras, i, panel));
}

// rows += h (I + h A / 2 + ...) [A B] rows, by Horner's rule. If `still`, the coordinates stay where they are.
static inline void add_series(const Motion *motion, Panels panels, bool still) {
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

static inline void project_panel(const Motion *motion, Panels panels) {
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
static inline void transform_panel(const Motion *motion, Panels panels) {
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

#endif
