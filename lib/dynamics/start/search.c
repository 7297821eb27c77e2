// Damped least squares over constraints and readings. The damping lets rows be redundant and states be undetermined.
#include "dynamics/start/assembler.h"

#include <string.h>

enum {
    MOST_TRIALS = 200,
    FEW_EQUATIONS = 32
};
static const double MET = 1e-7, FIRST_DAMPING = 1e-3, LEAST_DAMPING = 1e-12, MOST_DAMPING = 1e6;

Assembler *assembler_create(Arena *arena, Motion *motion) {
    const Shape *shape = &motion->shape;
    int width = PADDED(shape->states);
    int most = 2 * shape->rows + motion->model->lists[SHEAVE_SENSORS].count + shape->coordinates + shape->lines -
               shape->one_sided_rows;
    Assembler *assembler = NEW(arena, Assembler, 1);
    *assembler = (Assembler){.motion = motion, .model = motion->model, .states = shape->states, .width = width};
    assembler->priors = NEW(arena, Prior, shape->states);
    assembler->stretches = NEW(arena, double, shape->lines);
    assembler->firmness = NEW(arena, Firmness, shape->states);
    assembler->jacobian = NEW(arena, double, (size_t)most *width);
    assembler->errors = NEW(arena, double, PADDED(most));
    assembler->roots = NEW(arena, double, (size_t)most * 2 * PADDED(most));
    assembler->scratch = NEW(arena, double, 2 * PADDED(most));
    assembler->pivots = NEW(arena, int, shape->coordinates);
    assembler->sources = NEW(arena, double, shape->states *width);
    double **vectors[] = {&assembler->values, &assembler->sds,    &assembler->freedom,
                          &assembler->step,   &assembler->origin, &assembler->previous};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = NEW(arena, double, width);
    return assembler;
}

static double *add_equation(Assembler *assembler, double error, const double *jacobian) {
    double *row = assembler->jacobian + (ptrdiff_t)assembler->count * assembler->width;
    if (jacobian)
        row_scaled(row, 1, jacobian, assembler->width);
    else
        row_clear(row, assembler->width);
    assembler->errors[assembler->count++] = error;
    return row;
}

double reading_error(const Assembler *assembler, int sensor) {
    const Sensor *own = &assembler->model->sensors[sensor];
    double predicted = assembler->motion->memory[assembler->model->readings.rows[sensor].value_at];
    return wrapped(predicted - assembler->readings[sensor], own->period);
}

static void gather_readings(Assembler *assembler) {
    Motion *motion = assembler->motion;
    motion_run(motion, TAPE_SENSORS);
    for (int i = 0; i < assembler->model->lists[SHEAVE_SENSORS].count; i++) {
        if (isnan(assembler->readings[i]))
            continue;
        SparseRow jacobian = motion_row(motion, &assembler->model->readings.rows[i]);
        double size = assembler->model->sensors[i].size;
        double *row = add_equation(assembler, size * reading_error(assembler, i), NULL);
        for (int k = 0; k < jacobian.count; k++)
            row[jacobian.columns[k]] = size * jacobian.values[k];
    }
}

// Over a short way a row on velocities holds for the displacements, with its Jacobian taken half way.
static void gather_rolling(Assembler *assembler) {
    Motion *motion = assembler->motion;
    const Shape *shape = &motion->shape;
    double *state = motion_state(motion), *way = assembler->step;
    for (int j = 0; j < assembler->states; j++) {
        way[j] = state[j] - assembler->origin[j];
        state[j] -= way[j] / 2;
    }
    motion_run(motion, TAPE_CONSTRAINTS);
    add_scaled(state, 0.5, way, assembler->width);
    for (int i = shape->position_rows; i < shape->rows; i++) {
        double *row = add_equation(assembler, 0, NULL);
        memcpy(row, motion->memory + shape->velocity_jacobian_at + (ptrdiff_t)i * assembler->width + shape->coordinates,
               sizeof(double) * (size_t)shape->coordinates);
        assembler->errors[assembler->count - 1] = row_dot(row, way, assembler->width);
    }
}

static const ProbeRow *stretch_row(const Assembler *assembler, int line) {
    return &assembler->model->lines.rows[LINE_STRETCH * assembler->model->shape.lines + line];
}

void note_stretches(Assembler *assembler) {
    const Shape *shape = &assembler->model->shape;
    motion_run(assembler->motion, assembler->model->lines.tape);
    for (int i = shape->one_sided_rows; i < shape->lines; i++)
        assembler->stretches[i] = assembler->motion->memory[stretch_row(assembler, i)->value_at];
}

// One that was slack need only not be stretched.
static void gather_stretches(Assembler *assembler) {
    const Shape *shape = &assembler->model->shape;
    const double *memory = assembler->motion->memory;
    motion_run(assembler->motion, assembler->model->lines.tape);
    for (int i = shape->one_sided_rows; i < shape->lines; i++) {
        const ProbeRow *stretch = stretch_row(assembler, i);
        if (!(assembler->stretches[i] > 0 || memory[stretch->value_at] > 0))
            continue;
        double *row = add_equation(assembler, memory[stretch->value_at] - fmax(assembler->stretches[i], 0), NULL);
        for (int k = 0; k < stretch->count; k++)
            row[stretch->columns[k]] = memory[stretch->jacobian_at + k];
    }
}

// A slack line counts only where it would be too short.
double gather_equations(Assembler *assembler, unsigned equations) {
    Motion *motion = assembler->motion;
    const Shape *shape = &motion->shape;
    const double *memory = motion->memory, *modes = motion_modes(motion);
    assembler->count = 0;
    if (equations & MEET_READINGS)
        gather_readings(assembler);
    if (equations & MEET_STRETCHES)
        gather_stretches(assembler);
    if (equations & MEET_ROLLING)
        gather_rolling(assembler);
    motion_run(motion, TAPE_CONSTRAINTS);
    for (ptrdiff_t i = 0; i < shape->rows; i++) {
        double error = memory[shape->position_error_at + i];
        if (equations & MEET_POSITIONS && i < shape->position_rows && (modes[i] != 0 || error < 0))
            add_equation(assembler, error, memory + shape->position_jacobian_at + i * assembler->width);
        if (equations & MEET_VELOCITIES && modes[i] != 0)
            add_equation(assembler, memory[shape->velocity_error_at + i],
                         memory + shape->velocity_jacobian_at + i * assembler->width);
    }
    for (int i = assembler->count; i < PADDED(assembler->count); i++)
        assembler->errors[i] = 0;
    return row_dot(assembler->errors, assembler->errors, PADDED(assembler->count));
}

// With J the Jacobian and F the freedom, the step is -F F J' (J F F J' + damping I)^-1 errors, which is also
// -F (F J' J F + damping I)^-1 F J' errors. The second form is the smaller when there are many sensors.
static bool is_tall(const Assembler *assembler) {
    return assembler->count > 2 * assembler->states + FEW_EQUATIONS;
}

// Each of these fills the left half of `roots`, and gives the largest squared length of a row of J F.
static double multiply_rows(Assembler *assembler) {
    ptrdiff_t count = assembler->count, width = assembler->width;
    double largest = 1e-30, *weighted = assembler->step;
    for (ptrdiff_t i = 0; i < count; i++) {
        double *row = assembler->roots + 2 * i * PADDED(count);
        row_product(weighted, 1, assembler->freedom, assembler->jacobian + i * width, width);
        row_product(weighted, 1, assembler->freedom, weighted, width);
        for (ptrdiff_t k = 0; k < count; k++)
            row[k] = row_dot(weighted, assembler->jacobian + k * width, width);
        largest = fmax(largest, row[i]);
    }
    return largest;
}

static double multiply_columns(Assembler *assembler) {
    ptrdiff_t width = assembler->width;
    double largest = 1e-30, *weighted = assembler->step;
    for (ptrdiff_t i = 0; i < assembler->count; i++) {
        row_product(weighted, 1, assembler->freedom, assembler->jacobian + i * width, width);
        for (ptrdiff_t k = 0; k < assembler->states; k++)
            add_scaled(assembler->roots + 2 * k * width, weighted[k], weighted, width);
        largest = fmax(largest, row_dot(weighted, weighted, width));
    }
    return largest;
}

bool factor_equations(Assembler *assembler, double damping) {
    bool tall = is_tall(assembler);
    ptrdiff_t size = tall ? assembler->states : assembler->count, padded = PADDED(size);
    memset(assembler->roots, 0, sizeof(double) * (size_t)(2 * size * padded));
    double largest = tall ? multiply_columns(assembler) : multiply_rows(assembler);
    for (ptrdiff_t i = 0; i < size; i++) {
        double *row = assembler->roots + 2 * i * padded;
        row[i] += fmax(damping * largest, tall ? LEAST_DAMPING * row[i] : 0); // a sum over many rows outgrows each
        row[padded + i] = 1;
    }
    return inverse_root(assembler->roots, assembler->scratch, size, padded) < 0;
}

void solve_equations(Assembler *assembler, const double *errors) {
    double *step = assembler->step, *scratch = assembler->scratch;
    ptrdiff_t count = assembler->count, width = assembler->width;
    if (is_tall(assembler)) {
        row_combination(scratch, errors, assembler->jacobian, width, count, width);
        row_product(scratch, 1, scratch, assembler->freedom, width);
        inverse_times(step, assembler->roots, scratch, assembler->states, width);
    } else {
        inverse_times(scratch, assembler->roots, errors, count, PADDED(count));
        row_combination(step, scratch, assembler->jacobian, width, count, width);
        row_product(step, 1, step, assembler->freedom, width);
    }
    row_product(step, -1, step, assembler->freedom, width);
}

bool search(Assembler *assembler, unsigned equations) {
    double *state = motion_state(assembler->motion), damping = equations & MEET_ROLLING ? 1e-9 : FIRST_DAMPING;
    double cost = gather_equations(assembler, equations);
    for (int trial = 0; trial < MOST_TRIALS && cost > 1e-26 && damping < MOST_DAMPING; trial++) {
        if (!factor_equations(assembler, damping))
            break;
        solve_equations(assembler, assembler->errors);
        row_scaled(assembler->previous, 1, state, assembler->width);
        add_scaled(state, 1, assembler->step, assembler->width);
        double tried = gather_equations(assembler, equations);
        if (fabs(tried - cost) < 1e-9 * cost && damping < 1e-8)
            break;
        damping = tried < cost ? fmax(damping / 10, LEAST_DAMPING) : damping * 10;
        if (!(tried < cost))
            row_scaled(state, 1, assembler->previous, assembler->width);
        cost = tried < cost ? tried : gather_equations(assembler, equations);
    }
    return cost < MET * MET;
}

// The system determines a state if it can undo any error in that state alone.
static bool determines_positions(Assembler *assembler) {
    if (!factor_equations(assembler, LEAST_DAMPING))
        return false;
    for (int j = 0; j < assembler->states; j++) {
        if (!model_is_position(assembler->model, j))
            continue;
        for (ptrdiff_t i = 0; i < assembler->count; i++)
            assembler->errors[i] = assembler->jacobian[i * assembler->width + j];
        solve_equations(assembler, assembler->errors);
        if (!(fabs(assembler->step[j] + 1) < 0.01))
            return false;
    }
    return true;
}

bool follow_readings(Assembler *assembler, const double *readings) {
    Motion *motion = assembler->motion;
    assembler->readings = readings;
    row_scaled(assembler->origin, 1, motion_state(motion), assembler->width);
    for (int j = 0; j < assembler->states; j++)
        assembler->freedom[j] = model_is_position(assembler->model, j);
    for (int i = 0; i < motion->shape.one_sided_rows; i++)
        motion_modes(motion)[i] = 1;
    search(assembler, MEET_READINGS | MEET_POSITIONS | MEET_ROLLING);
    gather_equations(assembler, MEET_READINGS | MEET_POSITIONS | MEET_ROLLING);
    motion_track(motion);
    return determines_positions(assembler);
}
