#include "analysis/fit/linear.h"

#include "linalg/covariance_kernel.h"
#include "linalg/dense.h"

#include <string.h>

LinearFilter linear_create(Arena *arena, const FitLayout *layout) {
    size_t states = (size_t)layout->states, columns = PADDED(1 + layout->parameters);
    size_t stride = PADDED(layout->states + layout->most_noises);
    return (LinearFilter){.layout = layout,
                          .covariance = NEW(arena, double, states *PADDED(states)),
                          .shifts = NEW(arena, double, states *columns),
                          .spare = NEW(arena, double, states *columns),
                          .matrix = NEW(arena, double, states *stride),
                          .scales = NEW(arena, double, stride),
                          .scratch = NEW(arena, double, covariance_scratch_size(layout->states, layout->most_noises)),
                          .due = NEW(arena, double, layout->sensors),
                          .gain = NEW(arena, double, PADDED(states)),
                          .residual = NEW(arena, double, columns)};
}

// The state's derivative by a parameter is its regression on that parameter: their covariance over the parameter's
// variance.
static void start(LinearFilter *filter, const double *covariance) {
    const FitLayout *layout = filter->layout;
    ptrdiff_t states = layout->states, width = PADDED(states), columns = PADDED(1 + layout->parameters);
    memcpy(filter->covariance, covariance, sizeof(double) * (size_t)(states * width));
    row_clear(filter->shifts, states * columns);
    for (int j = 0; j < layout->parameters; j++) {
        const double *row = covariance + layout->parameter_states[j] * width;
        const double *mixing = layout->mixing + (ptrdiff_t)j * layout->parameters;
        for (ptrdiff_t i = 0; i < states; i++)
            for (int k = 0; k < layout->parameters; k++)
                filter->shifts[i * columns + 1 + k] += row[i] / row[layout->parameter_states[j]] * mixing[k];
    }
    for (int i = 0; i < layout->sensors; i++)
        filter->due[i] = -INFINITY;
}

static Transition with_noises_scaled(LinearFilter *filter, Transition transition, const int *levels) {
    for (int j = 0; j < transition.stride; j++) {
        int noise = j - transition.states;
        filter->scales[j] = noise >= 0 && noise < transition.noises ? sqrt(view_ratio(filter->view, levels[noise])) : 1;
    }
    for (ptrdiff_t at = 0; at < (ptrdiff_t)transition.states * transition.stride; at += transition.stride)
        row_product(filter->matrix + at, 1, transition.matrix + at, filter->scales, transition.stride);
    transition.matrix = filter->matrix;
    return transition;
}

static void transform(LinearFilter *filter, Transition transition, const int *levels) {
    ptrdiff_t columns = PADDED(1 + filter->layout->parameters);
    dense_kernels()->multiply(filter->spare, transition.matrix, transition.stride, filter->shifts, columns,
                              transition.moving, transition.states);
    memcpy(filter->shifts, filter->spare, sizeof(double) * (size_t)(transition.moving * columns));
    if (filter->view.ratios)
        transition = with_noises_scaled(filter, transition, levels);
    covariance_kernels()->propagate(filter->covariance, &transition, filter->scratch);
}

// Fixes of different sensors fall due together, so that the path between them is predicted without any.
static bool is_due(LinearFilter *filter, const TranscriptEvent *reading) {
    if (reading->sensor < 0)
        return true;
    const View *view = &filter->view;
    double horizon = is_fix(filter->layout, reading) ? view->horizon : 0;
    horizon = view->dwells ? fmax(horizon, view->dwells[reading->sensor]) : horizon;
    if (horizon == 0) {
        filter->due[reading->sensor] = 0;
        return true;
    }
    if (horizon == INFINITY || reading->time < filter->due[reading->sensor])
        return false;
    filter->due[reading->sensor] = (floor(reading->time / horizon) + 1) * horizon;
    return true;
}

static void update(LinearFilter *filter, SparseRow row, const TranscriptEvent *reading) {
    const FitLayout *layout = filter->layout;
    ptrdiff_t columns = PADDED(1 + layout->parameters);
    double noise = reading->steady + reading->scaled * view_ratio(filter->view, event_level(layout, reading));
    filter->variance = covariance_kernels()->update(filter->covariance, layout->states, &row, noise, filter->gain);
    sparse_row_times(filter->residual, row, filter->shifts, columns);
    filter->residual[0] -= reading->innovation;
    dense_kernels()->subtract_outer(filter->shifts, filter->gain, filter->residual, layout->states, columns);
    row_scaled(filter->residual, -1, filter->residual, columns);
}

bool linear_take(LinearFilter *filter, const Transcript *transcript, const TranscriptEvent *event) {
    const double *numbers = transcript->numbers + event->numbers;
    if (event->kind == EVENT_START)
        start(filter, numbers);
    if (event->kind == EVENT_TRANSITION)
        transform(filter, transcript_transition(transcript, event), transcript->indices + event->indices);
    if (event->kind != EVENT_READING)
        return false;
    filter->ahead = is_fix(filter->layout, event) && filter->due[event->sensor] > -INFINITY;
    bool due = is_due(filter, event);
    if (due)
        update(filter, transcript_jacobian(transcript, event), event);
    for (ptrdiff_t i = 0, columns = PADDED(1 + filter->layout->parameters); i < filter->layout->states; i++)
        filter->shifts[i * columns] -= numbers[i];
    return due;
}

// ---- Sums of squares ----

void gram_add(double *gram, int parameters, double weight, const double *residual) {
    for (ptrdiff_t i = 0, width = PADDED(1 + parameters); i <= parameters; i++)
        add_scaled(gram + i * width, weight * residual[i], residual, width);
}

void gram_merge(double *gram, int parameters, double weight, const double *other) {
    add_scaled(gram, weight, other, (ptrdiff_t)gram_size(parameters));
}

double gram_gradient(const double *gram, int parameters, const double *step, int parameter) {
    double sum = gram_at(gram, parameters, 1 + parameter, 0);
    for (int j = 0; j < parameters; j++)
        sum += gram_at(gram, parameters, 1 + parameter, 1 + j) * step[j];
    return sum;
}

double gram_value(const double *gram, int parameters, const double *step) {
    double sum = gram[0];
    for (int i = 0; i < parameters; i++)
        sum += step[i] * (gram[1 + i] + gram_gradient(gram, parameters, step, i));
    return fmax(sum, 0);
}
