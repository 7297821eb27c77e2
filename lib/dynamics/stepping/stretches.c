// Carries a correction of the state along the curves on which taut elastic lines keep their stretch.
//
// A stiff line's stretch is known far better than its swing. A correction along a straight line swings the line, and so
// stretches it at second order; and it leaves the thin direction of the covariance pointing the old way, so that the
// next reading of the tension would seem to show the swing. So each stretch, and its rate, is given the value that the
// linear correction foretold, and the covariance is turned with it: H F = H0, with H0 the derivatives before and H
// those after. The corrections are weighted by the masses, as if the stretches were coordinates.
#include "dynamics/stepping/inner.h"
#include "linalg/product.h"

// Nothing is done until the turn would add this share to a stretch's variance.
static const double NOTICEABLE = 1e-5;

// A slack line counts too while its gap is under this many sds.
static const double NEARLY_TAUT = 5;

// A line is skipped if the lines before it leave less than this share of its stretch free.
static const double DEPENDENT = 1e-6;

static const ProbeRow *stretch_row(const Motion *motion, ptrdiff_t line, bool of_rate) {
    return &motion->model->lines.rows[(LINE_STRETCH + of_rate) * motion->shape.lines + line];
}

static ptrdiff_t place_of(const Motion *motion, ptrdiff_t line, bool of_rate) {
    return 2 * (line - motion->shape.one_sided_rows) + of_rate;
}

static double *derivatives_before(const Motion *motion, ptrdiff_t line, bool of_rate) {
    return motion->stretches->before + place_of(motion, line, of_rate) * motion->shape.stride;
}

// Works out the stretches and their rates that the linear correction predicts, and their derivatives before it. Leaves
// the lines' probe at the present state.
static void foretell(Motion *motion, const double *from) {
    const Shape *shape = &motion->shape;
    double *state = motion_state(motion), *present = motion->stretches->present;
    row_scaled(present, 1, state, PADDED(shape->states));
    row_scaled(state, 1, from, PADDED(shape->states));
    motion_run(motion, TAPE_LINES);
    row_scaled(state, 1, present, PADDED(shape->states));
    for (ptrdiff_t line = shape->one_sided_rows; line < shape->lines; line++) {
        for (int of_rate = 0; of_rate < 2; of_rate++) {
            const ProbeRow *probed = stretch_row(motion, line, of_rate);
            SparseRow row = motion_row(motion, probed);
            row_clear(derivatives_before(motion, line, of_rate), shape->stride);
            add_sparse_row(derivatives_before(motion, line, of_rate), 1, row);
            motion->stretches->targets[place_of(motion, line, of_rate)] =
                motion->memory[probed->value_at] + sparse_row_dot(row, present) - sparse_row_dot(row, from);
        }
    }
    motion_run(motion, TAPE_LINES);
}

// The taut lines come first, since those that come later give way where they cannot all be met.
static int list_lines(Motion *motion, const Uncertainty *uncertainty) {
    int count = 0;
    for (int of_slack = 0; of_slack < 2; of_slack++) {
        for (int line = motion->shape.one_sided_rows; line < motion->shape.lines; line++) {
            double stretch = motion->stretches->targets[place_of(motion, line, false)];
            SparseRow row = motion_row(motion, stretch_row(motion, line, false));
            if (!row.count || (stretch <= 0) != of_slack)
                continue;
            if (!of_slack || -stretch < NEARLY_TAUT * sqrt(uncertainty->variance(uncertainty->context, row, false)))
                motion->stretches->listed[count++] = line;
        }
    }
    return count;
}

static bool turns_noticeably(Motion *motion, const Uncertainty *uncertainty, ptrdiff_t line) {
    SparseRow row = motion_row(motion, stretch_row(motion, line, false));
    const double *before = derivatives_before(motion, line, false);
    double *values = motion->dense_row;
    for (int k = 0; k < row.count; k++)
        values[k] = before[row.columns[k]];
    SparseRow other = {row.count, row.columns, values};
    double variance = uncertainty->variance(uncertainty->context, other, false);
    for (int k = 0; k < row.count; k++)
        values[k] -= row.values[k];
    return uncertainty->variance(uncertainty->context, other, false) > NOTICEABLE * variance;
}

static double *direction_of(const Motion *motion, ptrdiff_t line) {
    return motion->stretches->directions + (line - motion->shape.one_sided_rows) * PADDED(motion->shape.coordinates);
}

static double stretch_along(Motion *motion, ptrdiff_t line, const double *direction) {
    SparseRow row = motion_row(motion, stretch_row(motion, line, false));
    double sum = 0;
    for (int k = 0; k < row.count; k++)
        sum += row.columns[k] < motion->shape.coordinates ? row.values[k] * direction[row.columns[k]] : 0;
    return sum;
}

double *motion_line_response(Motion *motion, int line, double *mobility) {
    const Shape *shape = &motion->shape;
    double *forcing = motion->stretches->forcing, *solution = motion->stretches->solution;
    SparseRow row = motion_row(motion, stretch_row(motion, line, false));
    row_clear(forcing, PADDED(shape->coordinates) + PADDED(shape->rows));
    for (int k = 0; k < row.count; k++)
        if (row.columns[k] < shape->coordinates)
            forcing[row.columns[k]] = row.values[k];
    motion->formulation->solve(motion, forcing, solution);
    *mobility = stretch_along(motion, line, solution);
    return solution;
}

// The motion that stretches this line by 1, and none of those listed before it; or zeros.
static void find_direction(Motion *motion, const int *listed) {
    ptrdiff_t width = PADDED(motion->shape.coordinates), line = *listed;
    double alone, *solution = motion_line_response(motion, (int)line, &alone);
    for (const int *other = motion->stretches->listed; other < listed; other++)
        add_scaled(solution, -stretch_along(motion, *other, solution), direction_of(motion, *other), width);
    double own = stretch_along(motion, line, solution);
    row_scaled(direction_of(motion, line), own > DEPENDENT * alone && own > 0 ? 1 / own : 0, solution, width);
}

// The probe was at `present`, and the state may have moved since.
static void restore_stretch(Motion *motion, ptrdiff_t line, bool of_rate) {
    const Shape *shape = &motion->shape;
    const ProbeRow *probed = stretch_row(motion, line, of_rate);
    SparseRow row = motion_row(motion, probed);
    double *state = motion_state(motion), *missing = motion->dense_row;
    double miss = motion->stretches->targets[place_of(motion, line, of_rate)] - motion->memory[probed->value_at] -
                  sparse_row_dot(row, state) + sparse_row_dot(row, motion->stretches->present);
    row_scaled(missing, 1, derivatives_before(motion, line, of_rate), shape->stride);
    for (int k = 0; k < row.count; k++)
        add_scaled(missing, -row.values[k], motion->transition + (ptrdiff_t)row.columns[k] * shape->stride,
                   shape->stride);
    for (ptrdiff_t i = 0, at = of_rate ? shape->coordinates : 0; i < shape->coordinates; i++, at++) {
        state[at] += direction_of(motion, line)[i] * miss;
        add_scaled(motion->transition + at * shape->stride, direction_of(motion, line)[i], missing, shape->stride);
    }
}

bool motion_carry_stretches(Motion *motion, const double *from, const Uncertainty *uncertainty, bool *carried) {
    const Shape *shape = &motion->shape;
    foretell(motion, from);
    *carried = false;
    const int *listed = motion->stretches->listed, count = list_lines(motion, uncertainty);
    for (int k = 0; !*carried && k < count; k++)
        *carried = turns_noticeably(motion, uncertainty, listed[k]);
    if (!*carried)
        return true;
    motion_clear_transition(motion);
    if ((motion->projects && !motion_settle(motion, true, uncertainty)) || !motion_solve_held(motion))
        return false;
    motion_run(motion, TAPE_LINES);
    row_scaled(motion->stretches->present, 1, motion_state(motion), PADDED(shape->states));
    for (int k = 0; k < count; k++)
        find_direction(motion, &listed[k]);
    for (int of_rate = 0; of_rate < 2; of_rate++)
        for (int k = 0; k < count; k++)
            restore_stretch(motion, listed[k], of_rate);
    return true;
}

// ---- A long sub-step ----

// Runs the lines' tape at another state than the present one.
static void probe_lines_at(Motion *motion, const double *state, double lag) {
    ptrdiff_t moving = motion->shape.moving;
    double *present = motion->stretches->present;
    for (ptrdiff_t i = 0; i < moving; i++) {
        present[i] = motion_state(motion)[i];
        motion_state(motion)[i] = state[i];
    }
    motion->kernels->set_clock(motion, lag);
    motion_run(motion, TAPE_LINES);
    motion->kernels->set_clock(motion, 0);
    for (ptrdiff_t i = 0; i < moving; i++)
        motion_state(motion)[i] = present[i];
}

// Lists the lines that pull, each with the direction that stretches it alone. To a Jacobian A that stands still, a
// stretch with the derivatives H has the rate H A.
static int freeze_stretches(Motion *motion) {
    const Shape *shape = &motion->shape;
    int *listed = motion->stretches->listed, count = 0;
    for (int line = shape->one_sided_rows; line < shape->lines; line++) {
        SparseRow row = motion_row(motion, stretch_row(motion, line, false));
        if (!row.count || !(motion->trial.margins[line] > 0))
            continue;
        row_clear(derivatives_before(motion, line, false), shape->stride);
        add_sparse_row(derivatives_before(motion, line, false), 1, row);
        sparse_row_times(derivatives_before(motion, line, true), row, motion->memory + shape->rates_at, shape->stride);
        listed[count] = line;
        find_direction(motion, &listed[count++]);
    }
    for (int k = count - 1; k > 0; k--)
        for (int earlier = 0; earlier < k; earlier++)
            add_scaled(direction_of(motion, listed[earlier]),
                       -stretch_along(motion, listed[k], direction_of(motion, listed[earlier])),
                       direction_of(motion, listed[k]), PADDED(shape->coordinates));
    return count;
}

// The frozen derivatives less the probed ones.
static const double *turn_of(Motion *motion, int line, bool of_rate) {
    row_scaled(motion->dense_row, 1, derivatives_before(motion, line, of_rate), motion->shape.stride);
    add_sparse_row(motion->dense_row, -1, motion_row(motion, stretch_row(motion, line, of_rate)));
    return motion->dense_row;
}

// matrix <- (I + d turn) matrix
static void turn_rows(Motion *motion, double *matrix, ptrdiff_t stride, int line, bool of_rate) {
    ptrdiff_t n = motion->shape.coordinates;
    double *missing = motion->implicit->scratch;
    row_combination(missing, turn_of(motion, line, of_rate), matrix, stride, motion->shape.states, stride);
    for (ptrdiff_t i = 0; i < n; i++)
        add_scaled(matrix + (of_rate * n + i) * stride, direction_of(motion, line)[i], missing, stride);
}

// F <- F (I - d turn)
static void turn_columns(Motion *motion, double *matrix, ptrdiff_t stride, int line, bool of_rate) {
    ptrdiff_t n = motion->shape.coordinates;
    const double *turn = turn_of(motion, line, of_rate), *direction = direction_of(motion, line);
    for (double *row = matrix; row < matrix + motion->shape.moving * stride; row += stride) {
        double along = 0;
        for (ptrdiff_t i = 0; i < n; i++)
            along += row[of_rate * n + i] * direction[i];
        for (ptrdiff_t j = 0; j < motion->shape.states; j++)
            row[j] -= along * turn[j];
    }
}

void turn_with_stretches(Motion *motion, double *matrix, ptrdiff_t stride, const double *middle, double lag,
                         double duration) {
    const int *listed = motion->stretches->listed;
    probe_lines_at(motion, middle, lag);
    int count = freeze_stretches(motion);
    probe_lines_at(motion, motion->trial.begin, duration);
    for (int k = 0; k < 2 * count; k++)
        turn_columns(motion, matrix, stride, listed[k / 2], k % 2);
    motion_run(motion, TAPE_LINES);
    for (int k = 0; k < 2 * count; k++)
        turn_rows(motion, matrix, stride, listed[k / 2], k % 2);
}
