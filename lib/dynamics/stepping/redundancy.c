// Rows that are not independent. A combination t of them with t'A = 0 has an error t'c that no motion can change: a
// misfit. Where the misfit would leave a line too long, that line can go slack. Where it would not, it shows that
// lengths or anchors are wrong.
#include "dynamics/stepping/inner.h"

#include <string.h>

// Below these sizes a misfit, and a row's coefficient in a combination, are taken for rounding errors.
static const double NO_MISFIT = 1e-9, NO_PART = 1e-6;

static ptrdiff_t joint_width(const Shape *shape) {
    return PADDED(shape->coordinates) + PADDED(shape->rows);
}

static double *combination(const Motion *motion, ptrdiff_t index) {
    const Basis *basis = &motion->lines->basis;
    return basis->rows + (basis->rank + index) * joint_width(&motion->shape) + PADDED(motion->shape.coordinates);
}

// Finds the combinations that vanish among the first `count` rows, leaving out those that are slack in `modes`. The
// rank rule is that of step/rank.h.
static void find_combinations(Motion *motion, const double *modes, ptrdiff_t count) {
    const Shape *shape = &motion->shape;
    LineWork *work = motion->lines;
    BasisSize size = {count, PADDED(shape->coordinates), PADDED(shape->rows)};
    for (ptrdiff_t i = 0; i < count; i++) {
        double *row = work->basis.rows + i * joint_width(shape);
        row_scaled(row, modes[i], motion->memory + shape->matrix_at + i * size.left, size.left);
        row_scaled(row + size.left, modes[i], motion->unit - i, size.right);
    }
    basis_extend(&work->basis, size, RANK_TOLERANCE * basis_begin(&work->basis, size) + 1e-30, count);
    basis_share(&work->basis, size);
    work->combinations = 0;
    work->nearness = 0;
    for (ptrdiff_t k = 0; k < count - work->basis.rank; k++) {
        const double *found = combination(motion, k);
        double square = row_dot(found, found, size.right);
        if (!(square > 0))
            continue;
        work->nearness = fmax(work->nearness, sqrt(fmax(work->basis.weights[work->basis.rank + k], 0) / square));
        row_scaled(combination(motion, work->combinations++), 1 / sqrt(square), found, size.right);
    }
}

static void find_misfits(Motion *motion, const double *errors) {
    ptrdiff_t width = PADDED(motion->shape.rows);
    row_clear(motion->lines->misfits, width);
    for (int k = 0; k < motion->lines->combinations; k++)
        add_scaled(motion->lines->misfits, row_dot(combination(motion, k), errors, width), combination(motion, k),
                   width);
}

// Rows that are only nearly dependent disagree a little in any motion, which is no reason to let one go.
bool has_surplus_line(Motion *motion, const double *errors, ptrdiff_t count, double size) {
    LineWork *work = motion->lines;
    find_combinations(motion, motion_modes(motion), count);
    find_misfits(motion, errors);
    double least = (NO_MISFIT + work->nearness) * (1 + size);
    bool found = false;
    for (int i = 0; i < motion->shape.one_sided_rows; i++) {
        work->misfits[i] = work->misfits[i] > least ? work->misfits[i] : 0;
        found |= work->misfits[i] > 0;
    }
    return found;
}

// Were the lines a little elastic, each would lose tension in proportion to its misfit. This is the ratio test of the
// dual simplex method, and leaves no other line pushing.
ptrdiff_t surplus_line(const Motion *motion, const double *pulls) {
    const double *misfits = motion->lines->misfits;
    ptrdiff_t first = -1;
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++)
        if (misfits[i] > 0 && (first < 0 || pulls[i] * misfits[first] < pulls[first] * misfits[i]))
            first = i;
    return first;
}

static bool takes_part(const Motion *motion, ptrdiff_t row) {
    for (int k = 0; k < motion->lines->combinations; k++)
        if (fabs(combination(motion, k)[row]) > NO_PART)
            return true;
    return false;
}

// The line with the most to spare among those that a misfit does not stretch, or -1.
static ptrdiff_t unstretched_line(const Motion *motion) {
    const double *misfits = motion->lines->misfits;
    ptrdiff_t loosest = -1;
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++)
        if (misfits[i] > -NO_MISFIT && takes_part(motion, i) && (loosest < 0 || misfits[i] > misfits[loosest]))
            loosest = i;
    return loosest;
}

// A call with `on_rates` must follow one without, whose choice of rows it reuses.
int motion_find_misfits(Motion *motion, bool on_rates) {
    const Shape *shape = &motion->shape;
    LineWork *work = motion->lines;
    motion_run(motion, TAPE_MOTION);
    motion_run(motion, TAPE_CONSTRAINTS);
    const double *gaps = motion->memory + shape->position_error_at;
    for (int i = 0; !on_rates && i < shape->position_rows; i++)
        work->selected[i] = motion_modes(motion)[i] != 0 || gaps[i] < CLOSED_GAP;
    for (;;) {
        find_combinations(motion, work->selected, shape->position_rows);
        find_misfits(motion, on_rates ? motion->memory + shape->velocity_error_at : gaps);
        ptrdiff_t line = unstretched_line(motion);
        if (line < 0)
            return work->combinations;
        work->selected[line] = 0;
    }
}

SparseRow motion_misfit(Motion *motion, int index, bool on_rates, double *value) {
    const Shape *shape = &motion->shape;
    const double *weights = combination(motion, index), *memory = motion->memory;
    int width = PADDED(shape->states), first = 2 * shape->coordinates;
    *value = row_dot(weights, memory + (on_rates ? shape->velocity_error_at : shape->position_error_at),
                     PADDED(shape->rows));
    row_combination(motion->dense_row, weights,
                    memory + (on_rates ? shape->velocity_jacobian_at : shape->position_jacobian_at), width,
                    shape->position_rows, width);
    // A misfit in rate does change with the pose.
    for (int j = on_rates ? shape->coordinates : 0; j < first; j++)
        motion->dense_row[j] = 0;
    return (SparseRow){shape->states, motion->all_states, motion->dense_row};
}

int motion_misfit_row(const Motion *motion, int index) {
    const double *weights = combination(motion, index);
    int largest = 0;
    for (int i = 1; i < motion->shape.position_rows; i++)
        largest = fabs(weights[i]) > fabs(weights[largest]) ? i : largest;
    return largest;
}

int motion_nearly_parallel_line(Motion *motion) {
    if (!motion->shape.one_sided_rows)
        return -1;
    motion_run(motion, TAPE_MOTION);
    find_combinations(motion, motion_modes(motion), motion->shape.position_rows);
    for (int i = 0; motion->lines->nearness > NO_MISFIT && i < motion->shape.one_sided_rows; i++)
        if (takes_part(motion, i))
            return i;
    return -1;
}
