// The nearest state at which some columns have given values and the constraints are met as well as before. Each
// Gauss-Newton step is the shortest that does so, and thus what no equation mentions stays as it is.
#include "analysis/poses/poser.h"

#include "analysis/check/spaces.h"
#include "analysis/score.h"
#include "core/numbers.h"
#include "dynamics/dynamics.h"

#include <string.h>

enum {
    MOST_STEPS = 12
};

// Where a wrong dimension sets the truth against a constraint, the truth is to win.
static const double TARGET_WEIGHT = 100;

// In metres or radians. The first keeps a search on its branch of a linkage.
static const double LONGEST_TURN = 0.5, NEGLIGIBLE_STEP = 1e-6;

// Of the Jacobian's singular values, relative to the largest.
static const double LEAST_SINGULAR = 1e-7;

typedef struct NearestSearch {
    Arena arena;
    Poser *poser;
    const double *errors;    // [columns] to add to their present values, NaN for the others; or NULL
    const double *departure; // [coordinates] to begin with, or NULL
    double *targets;         // [columns]
    double *gaps;            // [position rows] as they were
    int *unknowns;           // [states]: each one's place among the free ones, or -1
    int free, equations;
} NearestSearch;

bool poser_is_placed_by(const Poser *poser, int column) {
    const ProbeRow *row = &poser->model->columns.rows[column];
    const Entry *entry = &poser->model->lists[SHEAVE_COLUMNS].items[column];
    bool places = row->solution_at < 0 && row->count > 0 && (!strcmp(entry->unit, "m") || !strcmp(entry->unit, "rad"));
    for (int k = 0; k < row->count; k++)
        places &= !model_is_rate(poser->model, row->columns[k]);
    return places && entry->kind != SHEAVE_KIND_ROTATION && entry->kind != SHEAVE_KIND_READING &&
           entry->kind != SHEAVE_KIND_OFFSET;
}

static bool has_target(const NearestSearch *search, int column) {
    return search->errors && !isnan(search->errors[column]);
}

// The truth may have a line slack where the estimate has it taut.
static bool holds(const NearestSearch *search, int row) {
    const Motion *motion = search->poser->motion;
    return row >= motion->shape.one_sided_rows || (search->departure && motion_modes(motion)[row] != 0);
}

// A departure is mended by the coordinates. A truth also moves signals, and any dimension that it gives itself.
static void choose_unknowns(NearestSearch *search) {
    const sheave_model *model = search->poser->model;
    bool *given = NEW(&search->arena, bool, model->shape.states);
    for (int i = 0; i < search->poser->columns; i++)
        if (has_target(search, i) && model->columns.rows[i].count == 1)
            given[model->columns.rows[i].columns[0]] = true;
    search->unknowns = NEW(&search->arena, int, model->shape.states);
    for (int i = 0; i < model->shape.states; i++) {
        bool free = search->departure ? i < model->shape.coordinates : model_is_position(model, i) || given[i];
        search->unknowns[i] = free ? search->free++ : -1;
    }
}

static void set_targets(NearestSearch *search) {
    Motion *motion = search->poser->motion;
    const sheave_model *model = search->poser->model;
    search->targets = NEW(&search->arena, double, search->poser->columns);
    search->gaps = NEW(&search->arena, double, model->shape.position_rows);
    motion_run(motion, model->columns.tape);
    for (int i = 0; i < search->poser->columns; i++) {
        if (!has_target(search, i))
            continue;
        double period = turns_of(model, i) == TURNS_FORGIVEN ? 2 * M_PI : 0;
        search->targets[i] = motion->memory[model->columns.rows[i].value_at] + wrapped(search->errors[i], period);
        search->equations++;
    }
    motion_run(motion, TAPE_CONSTRAINTS);
    for (int i = 0; i < model->shape.position_rows; i++) {
        search->gaps[i] = motion->memory[model->shape.position_error_at + i];
        search->equations += holds(search, i);
    }
}

// The Jacobian has a row for each unknown, and a column for each equation.
static void put_gradient(const NearestSearch *search, Dense jacobian, int equation, SparseRow gradient, double weight) {
    for (int k = 0; k < gradient.count; k++)
        if (search->unknowns[gradient.columns[k]] >= 0)
            dense_row(jacobian, search->unknowns[gradient.columns[k]])[equation] = weight * gradient.values[k];
}

static const double *next_step(NearestSearch *search) {
    Motion *motion = search->poser->motion;
    const Shape *shape = &motion->shape;
    Dense jacobian = dense_zeros(&search->arena, search->free, search->equations);
    double *residuals = NEW(&search->arena, double, search->equations);
    int equation = 0;
    motion_run(motion, motion->model->columns.tape);
    for (int i = 0; i < search->poser->columns; i++) {
        if (!has_target(search, i))
            continue;
        const ProbeRow *row = &motion->model->columns.rows[i];
        put_gradient(search, jacobian, equation, motion_row(motion, row), TARGET_WEIGHT);
        residuals[equation++] = TARGET_WEIGHT * (search->targets[i] - motion->memory[row->value_at]);
    }
    motion_run(motion, TAPE_CONSTRAINTS);
    for (ptrdiff_t i = 0; i < shape->position_rows; i++) {
        if (!holds(search, (int)i))
            continue;
        const double *gradient = motion->memory + shape->position_jacobian_at + i * PADDED(shape->states);
        put_gradient(search, jacobian, equation, (SparseRow){shape->states, motion->all_states, gradient}, 1);
        residuals[equation++] = search->gaps[i] - motion->memory[shape->position_error_at + i];
    }
    return least_squares(&search->arena, jacobian, residuals, LEAST_SINGULAR);
}

// Gives the largest change.
static double take_step(const NearestSearch *search, const double *step) {
    const sheave_model *model = search->poser->model;
    double share = 1, largest = 0;
    for (int i = 0; i < model->shape.states; i++) {
        double size = search->unknowns[i] < 0 ? 0 : fabs(step[search->unknowns[i]]);
        largest = fmax(largest, size);
        if (!model->states[i].is_length && size * share > LONGEST_TURN)
            share = LONGEST_TURN / size;
    }
    for (int i = 0; i < model->shape.states; i++)
        if (search->unknowns[i] >= 0)
            motion_state(search->poser->motion)[i] += share * step[search->unknowns[i]];
    return largest;
}

static void search_nearest(void *context) {
    NearestSearch *search = context;
    Motion *motion = search->poser->motion;
    choose_unknowns(search);
    set_targets(search);
    for (int i = 0; search->departure && i < motion->shape.coordinates; i++)
        motion_state(motion)[i] += search->departure[i];
    for (int i = 0; i < MOST_STEPS && search->free && search->equations; i++)
        if (take_step(search, next_step(search)) < NEGLIGIBLE_STEP)
            return;
}

static sheave_status move_to_nearest(NearestSearch search, sheave_error *error) {
    sheave_status status = arena_guard(&search.arena, search_nearest, &search, error);
    arena_free(&search.arena);
    return status;
}

sheave_status poser_displace(Poser *poser, const double *departure, sheave_error *error) {
    return move_to_nearest((NearestSearch){.poser = poser, .departure = departure}, error);
}

sheave_status poser_place_truth(Poser *poser, const double *errors, double *pose, sheave_error *error) {
    TRY(move_to_nearest((NearestSearch){.poser = poser, .errors = errors}, error));
    const Probe *probe = &poser->model->columns;
    motion_run(poser->motion, probe->tape);
    for (int i = 0; i < poser->layout.truth_at; i++)
        pose[poser->layout.truth_at + i] = poser->motion->memory[probe->rows[poser->columns + i].value_at] - pose[i];
    return SHEAVE_OK;
}
