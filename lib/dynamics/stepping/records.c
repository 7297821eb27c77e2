// What a line's present state does not show: its peak and its impulse since the last row, and the tension that it would
// have if it were not slack after all. Each is a value in the memory with a variance beside it. That variance counts as
// independent of the state's, and readings that come later do not correct it.
#include "dynamics/stepping/inner.h"

#include <string.h>

// Probabilities that an unloaded line is in fact taut. Below the first it is ignored. Above the second it is also tried
// together with the other such lines.
static const double UNLIKELY = 1e-6, DOUBTFUL = 3e-3;

void motion_forget_records(Motion *motion) {
    double *first = motion_records(motion, RECORD_PEAK_VARIANCE), *end = motion_records(motion, RECORD_COUNT);
    memset(first, 0, sizeof(double) * (size_t)(end - first));
}

static double probed_variance(Motion *motion, const Uncertainty *uncertainty, ptrdiff_t row) {
    return uncertain_variance(uncertainty, motion_row(motion, &motion->model->lines.rows[row]));
}

// ---- Peaks ----

// After a solve: the derivative by time of what a row is the derivative of, through the coordinates and their rates.
static double rate_along(const Motion *motion, SparseRow row) {
    int n = motion->shape.coordinates;
    double rate = 0;
    for (int k = 0; k < row.count && row.columns[k] < 2 * n; k++)
        rate += row.values[k] * (row.columns[k] < n ? motion_state(motion)[n + row.columns[k]]
                                                    : motion->memory[motion->shape.solution_at + row.columns[k] - n]);
    return rate;
}

// Just after an elastic line's peak, its tension is uncertain mostly because the peak's moment is. That does not change
// the peak, so as much of the stretch's rate is taken off as cancels a shift in time.
static double peak_variance(Motion *motion, const Passage *passage, ptrdiff_t line) {
    const ProbeRow *rows = motion->model->lines.rows + line;
    ptrdiff_t lines = motion->shape.lines;
    SparseRow tension = motion_row(motion, rows), rate = motion_row(motion, rows + LINE_STRETCH_RATE * lines);
    double share = rate.count && rows->solution_at < 0 ? rate_along(motion, tension) / rate_along(motion, rate) : 0;
    if (!(share > 0 && share < 2 * passage->duration * motion->memory[rows[LINE_STIFFNESS * lines].value_at]))
        return uncertain_variance(&passage->uncertainty, tension);
    row_clear(motion->dense_row, motion->shape.stride);
    add_sparse_row(motion->dense_row, 1, tension);
    add_sparse_row(motion->dense_row, -share, rate);
    return uncertain_variance(&passage->uncertainty,
                              (SparseRow){motion->shape.states, motion->all_states, motion->dense_row});
}

// A filter keeps the last sub-step's peak as an excess over the tension at its end, so that the row's readings correct
// the two alike. A tension that is still rising is left to the next sub-step.
bool motion_record_peaks(Motion *motion, const Passage *passage) {
    const Probe *probe = &motion->model->lines;
    const double *last = trial_sample(motion, motion->trial.tensions, 2);
    bool uncertain = passage->uncertainty.variance, probed = false;
    for (ptrdiff_t i = 0; i < motion->shape.lines; i++) {
        double peak = sampled_peak(motion, i), *recorded = motion_records(motion, RECORD_PEAK) + i;
        if (uncertain && !(passage->left > 0) && !passage->crossed && !motion->impact) {
            motion_records(motion, RECORD_EXCESS)[i] = peak - last[i];
            continue;
        }
        if (!(peak > *recorded) || (uncertain && !(peak > last[i]) && !passage->crossed && !motion->impact))
            continue;
        *recorded = peak;
        if (uncertain && !probed && !(probed = motion_probe(motion, probe, true, probe->needs_solution)))
            return false;
        if (uncertain)
            motion_records(motion, RECORD_PEAK_VARIANCE)[i] = peak_variance(motion, passage, i);
    }
    return true;
}

// ---- Impulses ----

static SparseRow gap_jacobian(const Motion *motion, ptrdiff_t line) {
    const Shape *shape = &motion->shape;
    return (SparseRow){shape->states, motion->all_states,
                       motion->memory + shape->position_jacobian_at + line * PADDED(shape->states)};
}

// A wider gap closes later, by its width over its speed, and has gathered more speed by then. The speed is taken as it
// would be one sd on, so that a line that barely closes gets no infinite variance.
bool note_closing_lines(Motion *motion, const Uncertainty *uncertainty) {
    const Shape *shape = &motion->shape;
    const double *memory = motion->memory;
    ptrdiff_t width = PADDED(shape->coordinates);
    if (!uncertainty->variance)
        return true;
    if (!motion_solve_held(motion))
        return false;
    for (ptrdiff_t i = 0; i < shape->one_sided_rows; i++) {
        double rate = memory[shape->velocity_error_at + i];
        double acceleration = memory[shape->forcing_at + width + i] +
                              row_dot(memory + shape->matrix_at + i * width, memory + shape->solution_at, width);
        double sd = sqrt(uncertain_variance(uncertainty, gap_jacobian(motion, i)));
        double speed = sqrt(rate * rate + 2 * fabs(acceleration) * sd);
        motion->lines->delays[i] = motion_modes(motion)[i] == 0 && speed > 0 ? acceleration / speed : 0;
    }
    return true;
}

// The multipliers that answer the given errors of the rows alone.
static const double *answer_errors(Motion *motion, const double *errors) {
    ptrdiff_t width = PADDED(motion->shape.coordinates);
    row_clear(motion->lines->forcing, width);
    row_scaled(motion->lines->forcing + width, 1, errors, PADDED(motion->shape.rows));
    motion->formulation->solve(motion, motion->lines->forcing, motion->lines->solution);
    return motion->lines->solution + width;
}

static double impulse_variance(Motion *motion, const Uncertainty *uncertainty, ptrdiff_t line) {
    const Shape *shape = &motion->shape;
    const double *weights = answer_errors(motion, motion->unit - line);
    ptrdiff_t width = PADDED(shape->states);
    row_combination(motion->dense_row, weights, motion->memory + shape->velocity_jacobian_at, width, shape->rows,
                    width);
    for (ptrdiff_t k = 0; k < shape->one_sided_rows; k++)
        add_scaled(motion->dense_row, weights[k] * motion->lines->delays[k], gap_jacobian(motion, k).values, width);
    return uncertain_variance(uncertainty, (SparseRow){shape->states, motion->all_states, motion->dense_row});
}

void record_impulses(Motion *motion, const Uncertainty *uncertainty) {
    const Shape *shape = &motion->shape;
    double *impulses = motion->lines->tensions;
    row_scaled(impulses, 1, answer_errors(motion, motion->memory + shape->velocity_error_at), PADDED(shape->rows));
    for (ptrdiff_t i = 0; i < shape->one_sided_rows; i++) {
        if (!(impulses[i] > 0))
            continue;
        motion_records(motion, RECORD_IMPULSE)[i] += impulses[i];
        if (uncertainty->variance)
            motion_records(motion, RECORD_IMPULSE_VARIANCE)[i] += impulse_variance(motion, uncertainty, i);
    }
}

// ---- Doubt ----

static double normal_below(double z) {
    return erfc(-z * M_SQRT1_2) / 2;
}

// The mean square of max(0, x), for a normal x.
static double positive_square(double mean, double variance) {
    double z = mean / sqrt(variance);
    if (!(fabs(z) < 8))
        return mean > 0 ? mean * mean + variance : 0;
    return fmax(variance * ((1 + z * z) * normal_below(z) + z * exp(-z * z / 2) / sqrt(2 * M_PI)), 0);
}

static void doubt_elastic_lines(Motion *motion, const Uncertainty *uncertainty) {
    const Probe *probe = &motion->model->lines;
    motion_run(motion, probe->tape);
    for (ptrdiff_t i = motion->shape.one_sided_rows; i < motion->shape.lines; i++) {
        double pull = motion->memory[probe->rows[LINE_PULL * motion->shape.lines + i].value_at];
        if (pull <= 0)
            motion_records(motion, RECORD_DOUBT_VARIANCE)[i] =
                positive_square(pull, probed_variance(motion, uncertainty, LINE_PULL * motion->shape.lines + i));
    }
}

// Holds more lines beside those that pull, and in place of some of them if they are too many. `shortening` is -1 for
// each of the lines, and else 0.
static bool suppose_taut(Motion *motion, const double *shortening) {
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++)
        motion_modes(motion)[i] = shortening[i] != 0 || motion->lines->tensions[i] > 0;
    for (;;) {
        if (!motion_solve_held(motion))
            return false;
        if (!has_surplus_line(motion, shortening, motion->shape.rows, 0))
            return motion_probe_held(motion, &motion->model->lines);
        motion_modes(motion)[surplus_line(motion, motion_multipliers(motion))] = 0;
    }
}

// Supposes that the lines in `shortening` are taut. Adds to each tension's variance the square of the change that this
// would make, times the probability `chance`.
static void doubt_supposed(Motion *motion, const Uncertainty *uncertainty, const double *shortening, double chance) {
    if (!(chance > UNLIKELY) || !suppose_taut(motion, shortening))
        return;
    const double *supposed = motion_multipliers(motion);
    double *variances = motion_records(motion, RECORD_DOUBT_VARIANCE);
    bool pulls = false;
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++) {
        if (shortening[i] != 0)
            variances[i] += chance * positive_square(supposed[i], probed_variance(motion, uncertainty, i));
        pulls |= shortening[i] != 0 && supposed[i] > 0;
    }
    for (ptrdiff_t i = 0; pulls && i < motion->shape.one_sided_rows; i++)
        variances[i] += shortening[i] != 0 ? 0 : chance * pow(fmax(supposed[i], 0) - motion->lines->tensions[i], 2);
}

// A gap cannot be negative, so the chance that it is closed counts both tails.
static double chance_of_closed(const Motion *motion, const Uncertainty *uncertainty, ptrdiff_t line) {
    double gap = motion->memory[motion->shape.position_error_at + line] + CLOSED_GAP;
    return gap > 0 ? 2 * normal_below(-gap / sqrt(uncertain_variance(uncertainty, gap_jacobian(motion, line)))) : 1;
}

// Supposes each unloaded line taut in turn, and then the doubtful ones together, since some can pull only against each
// other.
static void doubt_rigid_lines(Motion *motion, const Uncertainty *uncertainty) {
    LineWork *work = motion->lines;
    ptrdiff_t width = PADDED(motion->shape.rows);
    double *together = work->solution, likeliest = 0, second = 0;
    row_scaled(work->tensions, 1, motion_multipliers(motion), width);
    row_scaled(work->selected, 1, motion_modes(motion), width);
    row_clear(together, width);
    motion_run(motion, TAPE_CONSTRAINTS);
    for (ptrdiff_t i = 0; i < motion->shape.one_sided_rows; i++) {
        double chance = work->tensions[i] <= 0 ? chance_of_closed(motion, uncertainty, i) : 0;
        row_scaled(work->forcing, -1, motion->unit - i, width);
        doubt_supposed(motion, uncertainty, work->forcing, chance);
        together[i] = chance > DOUBTFUL ? -1 : 0;
        second = fmax(second, fmin(chance, likeliest));
        likeliest = fmax(likeliest, chance);
    }
    doubt_supposed(motion, uncertainty, together, second > DOUBTFUL ? second : 0);
    row_scaled(motion_modes(motion), 1, work->selected, width);
}

bool motion_probe_doubting(Motion *motion, const Probe *probe, const Uncertainty *uncertainty) {
    const Shape *shape = &motion->model->shape;
    if (!shape->lines || !probe->needs_records)
        return motion_probe(motion, probe, probe->needs_solution, true);
    memset(motion_records(motion, RECORD_DOUBT_VARIANCE), 0, sizeof(double) * (size_t)shape->lines);
    if (shape->lines > shape->one_sided_rows)
        doubt_elastic_lines(motion, uncertainty);
    if (!motion_probe(motion, probe, probe->needs_solution, true))
        return false;
    if (!probe->needs_solution || !motion_any_unloaded(motion))
        return true;
    doubt_rigid_lines(motion, uncertainty);
    return motion_probe(motion, probe, true, true);
}
