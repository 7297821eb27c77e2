#include "analysis/check/structure.h"

#include "analysis/check/spaces.h"
#include "observer/inspection.h"

#include <math.h>
#include <string.h>

// The constraints' rows, with zeros for the slack ones, and room for `spare` more.
static Dense taut_rows(Arena *arena, const sheave_model *model, sheave_observer *observer, int spare) {
    Dense matrix = {.columns = model_coordinates(model)};
    const ConstraintRow *rows = observer_constraint_rows(observer, &matrix.rows);
    matrix.entries = NEW(arena, double, (size_t)(matrix.rows + spare) * matrix.columns);
    sheave_error error;
    insist(arena, observer_constraint_matrix(observer, matrix.entries, &error), &error);
    for (int i = 0; i < matrix.rows; i++)
        if (!rows[i].taut)
            memset(matrix.entries + (size_t)i * matrix.columns, 0, sizeof(double) * matrix.columns);
    return matrix;
}

// Whether a row is a combination of the others.
static bool is_dependent(const Svd *svd, int row) {
    double weight = 0;
    for (int k = svd->rank; k < svd->left.columns; k++)
        weight = hypot(weight, dense_row(svd->left, row)[k]);
    return weight > 0.01;
}

static void count_constraints(Arena *arena, sheave_observer *observer, const Svd *svd, Structure *structure) {
    int count;
    const ConstraintRow *rows = observer_constraint_rows(observer, &count);
    for (int i = 0; i < count; i++) {
        structure->constraints += rows[i].taut;
        structure->quaternions += rows[i].internal;
        if (!rows[i].taut)
            texts_include(arena, &structure->slack_parts, rows[i].part);
        else if (is_dependent(svd, i))
            texts_include(arena, &structure->redundant_parts, rows[i].part);
    }
    structure->redundant = structure->constraints - svd->rank;
    structure->freedom = structure->coordinates - svd->rank;
}

Structure structure_of(Arena *arena, const sheave_model *model, sheave_observer *observer) {
    Structure structure = {.coordinates = model_coordinates(model)};
    Svd svd = svd_of(arena, taut_rows(arena, model, observer, 0), CONSTRAINT_RANK_TOLERANCE);
    count_constraints(arena, observer, &svd, &structure);
    return structure;
}

// ---- Slack ----

static void add_sensor_row(Arena *arena, const sheave_model *model, sheave_observer *observer, int sensor,
                           Dense *matrix) {
    double *gradient = NEW(arena, double, sheave_model_count(model, SHEAVE_STATES)), size = 0;
    sheave_sensor_health health = {.size = sizeof health};
    sheave_error error;
    insist(arena, sheave_observer_sensor_health(observer, sensor, &health, &error), &error);
    insist(arena, sheave_observer_measurement(observer, sensor, NULL, gradient, &error), &error);
    for (int i = 0; i < matrix->columns; i++)
        size = hypot(size, gradient[i]);
    if (health.readings == 0 || size == 0 || model->sensors[sensor].sees_motion)
        return;
    for (int i = 0; i < matrix->columns; i++)
        matrix->entries[matrix->rows * matrix->columns + i] = gradient[i] / size;
    matrix->rows++;
}

const bool *can_open_unseen(Arena *arena, const sheave_model *model, sheave_observer *observer) {
    int sensors = sheave_model_count(model, SHEAVE_SENSORS);
    Dense matrix = taut_rows(arena, model, observer, sensors);
    for (int i = 0; i < sensors; i++)
        add_sensor_row(arena, model, observer, i, &matrix);
    Svd svd = svd_of(arena, matrix, CONSTRAINT_RANK_TOLERANCE);
    bool *can_open = NEW(arena, bool, model->shape.rows);
    for (int i = 0; i < model->shape.rows; i++)
        can_open[i] = svd.rank > 0 && !is_dependent(&svd, i);
    return can_open;
}
