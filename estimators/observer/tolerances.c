#include "observer/tolerances.h"

#include "linalg/dense.h"
#include "observer/hypotheses.h"

#include <string.h>

// The step of the finite differences, in sds: small enough to be linear, and large beside assembly's own error.
static const double NUDGE = 0.01;

static ptrdiff_t count_of(const sheave_observer *observer) {
    return observer->model->shape.tolerances;
}

static ptrdiff_t rows_of(const sheave_observer *observer) {
    return observer->states - count_of(observer);
}

size_t sensitivity_size(const sheave_observer *observer) {
    return sizeof(double) * (size_t)(rows_of(observer) * PADDED(count_of(observer)));
}

// The scratch holds a second S, or three states.
void tolerances_allocate(sheave_observer *observer) {
    if (has_tolerances(observer))
        observer->tolerance_scratch =
            NEW(&observer->arena, double, PADDED(observer->states) * PADDED(count_of(observer)));
}

// Sets `partials` to the change of the assembled state for each unit of a tolerance, and gives their sum of squares.
static double nudged_start(sheave_observer *observer, StartRequest request, int tolerance, double nudge,
                           double *partials) {
    const double *centre = observer->tolerance_scratch;
    double *setting = observer->motion->memory + observer->model->tolerances[tolerance].start_at, sum = 0;
    *setting = nudge;
    motion_refresh(observer->motion);
    bool assembled = assemble(observer->assembler, request, NULL) == SHEAVE_OK;
    *setting = 0;
    for (ptrdiff_t i = 0; i < rows_of(observer); i++) {
        partials[i] = assembled ? (motion_state(observer->motion)[i] - centre[i]) / nudge : 0;
        sum += partials[i] * partials[i];
    }
    return assembled ? sum : INFINITY;
}

// Assembly is an iterative search, so its derivative is taken by finite differences. A nudge may tip it into another
// solution, so both sides are tried and the smaller derivative is kept.
void tolerances_start(sheave_observer *observer, StartRequest request) {
    if (assemble(observer->assembler, request, NULL) != SHEAVE_OK)
        return;
    double *centre = observer->tolerance_scratch, *up = centre + observer->states, *down = up + observer->states;
    memcpy(centre, motion_state(observer->motion), sizeof(double) * (size_t)observer->states);
    for (int k = 0; k < count_of(observer); k++) {
        double above = nudged_start(observer, request, k, NUDGE, up);
        const double *partials = above <= nudged_start(observer, request, k, -NUDGE, down) ? up : down;
        for (ptrdiff_t i = 0; i < rows_of(observer); i++)
            observer->sensitivity[i * PADDED(count_of(observer)) + k] = partials[i];
    }
    motion_refresh(observer->motion);
}

// The scratch becomes the first `rows` rows of M [S; I].
static const double *mapped(const sheave_observer *observer, const double *matrix, ptrdiff_t stride, ptrdiff_t rows) {
    ptrdiff_t count = count_of(observer), width = PADDED(count), depth = rows_of(observer);
    double *product = observer->tolerance_scratch;
    dense_kernels()->multiply(product, matrix, stride, observer->sensitivity, width, rows, depth);
    for (ptrdiff_t i = 0; i < rows; i++) {
        const double *own = matrix + i * stride + depth;
        add_scaled(product + i * width, 1, own, count & -4);
        for (ptrdiff_t k = count & -4; k < count; k++)
            product[i * width + k] += own[k];
    }
    return product;
}

void tolerances_transform(sheave_observer *observer, const Transition *transition) {
    ptrdiff_t rows = transition->moving < rows_of(observer) ? transition->moving : rows_of(observer);
    memcpy(observer->sensitivity, mapped(observer, transition->matrix, transition->stride, rows),
           sizeof(double) * (size_t)(rows * PADDED(count_of(observer))));
}

void tolerances_smooth(sheave_observer *observer, const double *product) {
    add_scaled(observer->sensitivity, -1, mapped(observer, product, PADDED(observer->states), rows_of(observer)),
               rows_of(observer) * PADDED(count_of(observer)));
}

// h S + k, in the scratch.
static const double *tolerance_effects(const sheave_observer *observer, SparseRow row) {
    ptrdiff_t width = PADDED(count_of(observer)), rows = rows_of(observer);
    double *effects = observer->tolerance_scratch;
    row_clear(effects, width);
    for (int k = 0; k < row.count; k++) {
        if (row.columns[k] < rows)
            add_scaled(effects, row.values[k], observer->sensitivity + row.columns[k] * width, width);
        else
            effects[row.columns[k] - rows] += row.values[k];
    }
    return effects;
}

void tolerances_update(sheave_observer *observer, SparseRow row, const double *gain) {
    dense_kernels()->subtract_outer(observer->sensitivity, gain, tolerance_effects(observer, row), rows_of(observer),
                                    PADDED(count_of(observer)));
}

double tolerance_variance(const sheave_observer *observer, SparseRow row) {
    if (!has_tolerances(observer))
        return 0;
    const double *effects = tolerance_effects(observer, row);
    return row_dot(effects, effects, PADDED(count_of(observer)));
}

void add_tolerance_covariances(const sheave_observer *observer, SparseRow row, double *covariances) {
    ptrdiff_t width = PADDED(count_of(observer)), rows = rows_of(observer);
    const double *effects = tolerance_effects(observer, row);
    for (ptrdiff_t i = 0; i < observer->states; i++)
        covariances[i] += i < rows ? row_dot(observer->sensitivity + i * width, effects, width) : effects[i - rows];
}

void add_budget(const sheave_observer *observer, const Filter *filter, SparseRow row, double *shares) {
    double own = filter->method->variance(filter, &row) + spread_variance(observer, row);
    double total = own + tolerance_variance(observer, row);
    if (!(total > 0))
        return;
    const double *effects = has_tolerances(observer) ? tolerance_effects(observer, row) : NULL;
    for (int k = 0; effects && k < count_of(observer); k++)
        shares[observer->model->tolerances[k].group] += effects[k] * effects[k] / total;
    shares[observer->model->lists[SHEAVE_TOLERANCES].count] += own / total;
}
