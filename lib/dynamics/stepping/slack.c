// Which rigid lines are taut, and what happens when one snaps so. A slack line's row is masked, so nothing changes
// size.
#include "dynamics/stepping/inner.h"

// A line that has been released this often in one solve stays so, which ends any cycle.
static const double MOST_RELEASES = 3;

static double largest_of(const double *values, int count) {
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    return largest;
}

// The line that pushes hardest, if any pushes by more than rounding; or -1.
static ptrdiff_t pushing_line(const Motion *motion, const double *pulls) {
    ptrdiff_t hardest = -1;
    double least = 0, largest = 0;
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++) {
        largest = pulls[i] > largest ? pulls[i] : largest;
        if (pulls[i] < least && motion_modes(motion)[i] != 0)
            least = pulls[hardest = i];
    }
    return least < -1e-9 * largest - 1e-14 ? hardest : -1;
}

static ptrdiff_t line_to_release(Motion *motion, const double *forcing, const double *solution) {
    int n = motion->shape.coordinates;
    if (motion->redundant && has_surplus_line(motion, forcing + PADDED(n), motion->shape.rows, largest_of(solution, n)))
        return surplus_line(motion, solution + PADDED(n));
    return pushing_line(motion, solution + PADDED(n));
}

// Of the lines released in this solve, the one that the solution would stretch most; or -1.
static ptrdiff_t line_to_take_back(const Motion *motion, const double *forcing, const double *solution) {
    const Shape *shape = &motion->shape;
    ptrdiff_t width = PADDED(shape->coordinates), worst = -1;
    double least = -1e-7 * (1 + largest_of(solution, shape->coordinates));
    for (ptrdiff_t i = 0; i < shape->one_sided_rows; i++) {
        double releases = motion->lines->releases[i];
        if (motion_modes(motion)[i] != 0 || releases == 0 || releases >= MOST_RELEASES)
            continue;
        double opening = row_dot(motion->memory + shape->matrix_at + i * width, solution, width) + forcing[width + i];
        if (opening < least) {
            least = opening;
            worst = i;
        }
    }
    return worst;
}

static bool factor_and_solve(Motion *motion, const double *forcing, double *solution) {
    if (!motion->formulation->factor(motion))
        return false;
    motion->formulation->solve(motion, forcing, solution);
    return true;
}

// From a solution with the taut lines held, changes one line at a time until none pushes and none is stretched.
static bool choose_taut_lines(Motion *motion, const double *forcing, double *solution) {
    ptrdiff_t line = line_to_release(motion, forcing, solution);
    if (line >= 0)
        row_clear(motion->lines->releases, PADDED(motion->shape.rows));
    while (line >= 0) {
        motion->lines->releases[line] += motion_modes(motion)[line];
        motion_modes(motion)[line] = 1 - motion_modes(motion)[line];
        if (!factor_and_solve(motion, forcing, solution))
            return false;
        line = line_to_release(motion, forcing, solution);
        line = line >= 0 ? line : line_to_take_back(motion, forcing, solution);
    }
    return true;
}

bool motion_solve(Motion *motion) {
    const Shape *shape = &motion->shape;
    const double *forcing = motion->memory + shape->forcing_at;
    double *solution = motion->memory + shape->solution_at, *tensions = motion_multipliers(motion);
    motion_run(motion, TAPE_MOTION);
    for (int i = 0; i < shape->guards; i++)
        if (!(motion->memory[shape->guard_at + i] > 0))
            return motion_fail(motion, FAULT_GUARD, i);
    if (!factor_and_solve(motion, forcing, solution))
        return false;
    if (motion->frozen || !motion->model->shape.one_sided_rows)
        return true;
    if (!choose_taut_lines(motion, forcing, solution))
        return false;
    for (ptrdiff_t i = 0; i < shape->one_sided_rows; i++)
        tensions[i] = tensions[i] <= 0 ? 0 : tensions[i];
    return true;
}

static bool is_closed(const Motion *motion, ptrdiff_t line) {
    return motion_modes(motion)[line] == 0 && motion->memory[motion->shape.position_error_at + line] < CLOSED_GAP;
}

bool any_line_closed(const Motion *motion) {
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++)
        if (is_closed(motion, i))
            return true;
    return false;
}

// Releases the lines that the others leave too long, or that are about to be.
static bool shed_surplus(Motion *motion, bool on_rates) {
    const Shape *shape = &motion->shape;
    const double *errors = motion->memory + (on_rates ? shape->velocity_error_at : shape->position_error_at);
    double size = on_rates ? largest_of(motion_state(motion) + shape->coordinates, shape->coordinates) : 0;
    motion_run(motion, TAPE_MOTION);
    while (has_surplus_line(motion, errors, on_rates ? shape->rows : shape->position_rows, size)) {
        if (!motion_solve_held(motion))
            return false;
        motion_modes(motion)[surplus_line(motion, motion_multipliers(motion))] = 0;
    }
    return true;
}

// A line is released only if its impulse and its pull over `horizon` together would push. Impulse alone would release
// lines that the next instant pulls taut again, and they would chatter.
static bool choose_lines_at_impact(Motion *motion, double horizon) {
    const Shape *shape = &motion->shape;
    ptrdiff_t n_width = PADDED(shape->coordinates), m_width = PADDED(shape->rows);
    double *forcing = motion->lines->forcing, *solution = motion->lines->solution;
    motion_run(motion, TAPE_MOTION);
    row_scaled(forcing, horizon, motion->memory + shape->forcing_at, n_width + m_width);
    add_scaled(forcing + n_width, 1, motion->memory + shape->velocity_error_at, m_width);
    return factor_and_solve(motion, forcing, solution) && choose_taut_lines(motion, forcing, solution);
}

// Inelastic, and weighted by the true masses: positions first, then rates.
static bool collide(Motion *motion, double horizon, bool linearized, const Uncertainty *uncertainty) {
    if (uncertainty && !note_closing_lines(motion, uncertainty))
        return false;
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++)
        motion_modes(motion)[i] = is_closed(motion, i) ? 1 : motion_modes(motion)[i];
    if (!shed_surplus(motion, false) || !motion->formulation->factor(motion))
        return false;
    motion->kernels->absorb(motion, false, linearized);
    motion_run(motion, TAPE_CONSTRAINTS);
    if (!choose_lines_at_impact(motion, horizon))
        return false;
    if (uncertainty)
        record_impulses(motion, uncertainty);
    motion->kernels->absorb(motion, true, linearized);
    motion_run(motion, TAPE_CONSTRAINTS);
    return true;
}

static bool project(Motion *motion, double duration, bool linearized) {
    motion->kernels->factor_projection(motion);
    if (motion->model->shape.one_sided_rows && motion->redundant && !motion->frozen) {
        if (!shed_surplus(motion, false) || !shed_surplus(motion, true))
            return false;
        motion->kernels->factor_projection(motion);
    }
    motion->overconstrained = motion->redundant || motion->impact;
    return motion->kernels->project(motion, duration, linearized);
}

static bool constrain(Motion *motion, const Passage *passage, bool projects, const Uncertainty *uncertainty) {
    const Shape *shape = &motion->model->shape;
    motion->impact = false;
    motion->overconstrained = !projects && shape->position_rows && motion->redundant;
    if (shape->rows && (projects || shape->one_sided_rows || shape->slips)) {
        motion_run(motion, TAPE_CONSTRAINTS);
        motion->impact = shape->one_sided_rows && !motion->frozen && any_line_closed(motion);
        // The impact may release a line, whose peak could then no longer be given a variance.
        if (motion->impact && passage->duration > 0 && !motion_record_peaks(motion, passage))
            return false;
        if (motion->impact && !collide(motion, passage->usual, passage->linearized, uncertainty))
            return false;
        if (projects && !project(motion, passage->duration, passage->linearized))
            return false;
        if (!projects && passage->linearized && shape->slips)
            motion->kernels->slip(motion, passage->duration);
    }
    if (shape->turns)
        motion_track(motion);
    return true;
}

bool motion_constrain(Motion *motion, const Passage *passage) {
    return constrain(motion, passage, motion->projects, &passage->uncertainty);
}

bool motion_settle(Motion *motion, bool linearized, const Uncertainty *uncertainty) {
    return constrain(motion, &(Passage){.linearized = linearized}, true, uncertainty);
}
