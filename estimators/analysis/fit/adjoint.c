// The smoother's backward variables l and L are the filter's discrete adjoint (Koopman and Shephard, 1992). With S a
// reading's innovation variance, e its innovation and k its gain, and g a column of a transition's G:
//
//     a reading:   u = e / S - k'l,  D = 1 / S + k'L k      the cost changes by (D - u^2) dR
//     a noise:     w = g'l                                  the cost changes by (g'L g - w^2) d log(variance)
//
// Uncertain parameters add a row of l for each column of the root of their covariance, whose w^2 and u^2 count too.
// The Hessian's stand-in is the average information (Gilmour, Thompson and Cullis, 1995): the innovations that each
// level's smoothed noise would cause by itself, multiplied in pairs.
#include "analysis/fit/adjoint.h"

#include "linalg/covariance_kernel.h"
#include "linalg/dense.h"

#include <string.h>

typedef struct Kept {
    double *variance, *pull, *residual, *gain;
} Kept;

static size_t kept_width(const FitLayout *layout) {
    return 2 + (size_t)PADDED(1 + layout->parameters) + (size_t)PADDED(layout->states);
}

static Kept kept_at(const Adjoint *adjoint, size_t reading) {
    const FitLayout *layout = adjoint->transcript->layout;
    double *at = adjoint->kept + reading * kept_width(layout);
    return (Kept){at, at + 1, at + 2, at + 2 + PADDED(1 + layout->parameters)};
}

static size_t count_readings(const Transcript *transcript) {
    size_t count = 0;
    for (size_t i = 0; i < transcript->used.events; i++)
        count += transcript->events[i].kind == EVENT_READING;
    return count;
}

Adjoint adjoint_create(Arena *arena, const Transcript *transcript) {
    const FitLayout *layout = transcript->layout;
    size_t states = (size_t)layout->states, rows = states + 1 + (size_t)layout->parameters;
    size_t levels = PADDED(layout->levels + 1);
    return (Adjoint){.transcript = transcript,
                     .filter = linear_create(arena, layout),
                     .gram = NEW(arena, double, gram_size(layout->parameters)),
                     .fix_gram = NEW(arena, double, gram_size(layout->parameters)),
                     .expected = NEW(arena, double, levels),
                     .found = NEW(arena, double, levels),
                     .information = NEW(arena, double, levels *levels),
                     .shared = NEW(arena, double, levels *PADDED(1 + (size_t)layout->parameters)),
                     .kept = NEW(arena, double, count_readings(transcript) * kept_width(layout)),
                     .pulls = NEW(arena, double, transcript->used.indices),
                     .later = NEW(arena, double, rows *PADDED(states)),
                     .product = NEW(arena, double, rows *PADDED(states + (size_t)layout->most_noises)),
                     .transposed = NEW(arena, double, states *PADDED(states)),
                     .errors = NEW(arena, double, states *levels),
                     .spare = NEW(arena, double, states *levels),
                     .row = NEW(arena, double, PADDED(states) + levels)};
}

void adjoint_forward(Adjoint *adjoint, View view) {
    const Transcript *transcript = adjoint->transcript;
    LinearFilter *filter = &adjoint->filter;
    int parameters = transcript->layout->parameters;
    filter->view = view;
    row_clear(adjoint->gram, (ptrdiff_t)gram_size(parameters));
    row_clear(adjoint->fix_gram, (ptrdiff_t)gram_size(parameters));
    adjoint->log_variances = adjoint->fix_log_variances = 0;
    adjoint->readings = adjoint->fixes = 0;
    for (size_t i = 0, reading = 0; i < transcript->used.events; i++) {
        const TranscriptEvent *event = &transcript->events[i];
        bool used = linear_take(filter, transcript, event);
        if (event->kind != EVENT_READING)
            continue;
        Kept kept = kept_at(adjoint, reading++);
        *kept.variance = used ? filter->variance : 0;
        if (!used)
            continue;
        bool fix = filter->ahead;
        row_scaled(kept.residual, 1, filter->residual, PADDED(1 + parameters));
        row_scaled(kept.gain, 1, filter->gain, PADDED(transcript->layout->states));
        gram_add(fix ? adjoint->fix_gram : adjoint->gram, parameters, 1 / filter->variance, filter->residual);
        *(fix ? &adjoint->fix_log_variances : &adjoint->log_variances) += log(filter->variance);
        adjoint->readings++;
        adjoint->fixes += fix;
    }
    gram_merge(adjoint->gram, parameters, 1, adjoint->fix_gram);
    adjoint->log_variances += adjoint->fix_log_variances;
}

// ---- Back ----

static double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// L <- (I - k h)' L (I - k h) + h'h / S, which is L - h'v - v'h with v = k'L - h D / 2. Gives D.
static double absorb_reading(Adjoint *adjoint, SparseRow jacobian, Kept kept) {
    ptrdiff_t states = adjoint->transcript->layout->states, width = PADDED(states);
    double *later = adjoint->later, *v = adjoint->row;
    dense_kernels()->multiply(v, kept.gain, 0, later, width, 1, states);
    double d = 1 / *kept.variance + row_dot(v, kept.gain, width);
    for (int k = 0; k < jacobian.count; k++)
        v[jacobian.columns[k]] -= jacobian.values[k] * d / 2;
    for (int k = 0; k < jacobian.count; k++) {
        add_scaled(later + jacobian.columns[k] * width, -jacobian.values[k], v, width);
        for (ptrdiff_t i = 0; i < states; i++)
            later[i * width + jacobian.columns[k]] -= jacobian.values[k] * v[i];
    }
    return d;
}

static void back_through_reading(Adjoint *adjoint, const TranscriptEvent *event, Kept kept, const double *step,
                                 const double *root) {
    const FitLayout *layout = adjoint->transcript->layout;
    SparseRow jacobian = transcript_jacobian(adjoint->transcript, event);
    int parameters = layout->parameters, level = event_level(layout, event);
    ptrdiff_t width = PADDED(layout->states);
    double squares = 0, noise = event->scaled * view_ratio(adjoint->filter.view, level);
    for (ptrdiff_t r = 0; r <= parameters; r++) {
        double *l = adjoint->later + (layout->states + r) * width;
        double innovation = r ? dot(kept.residual + 1, root + (r - 1) * parameters, (int)r)
                              : kept.residual[0] + dot(kept.residual + 1, step, parameters);
        double u = innovation / *kept.variance - row_dot(kept.gain, l, width);
        for (int k = 0; k < jacobian.count; k++)
            l[jacobian.columns[k]] += jacobian.values[k] * u;
        squares += u * u;
        if (r == 0)
            *kept.pull = noise * u;
    }
    double d = absorb_reading(adjoint, jacobian, kept);
    if (level >= 0) {
        adjoint->expected[level] += noise * d;
        adjoint->found[level] += noise * squares;
    }
}

static void back_through_transition(Adjoint *adjoint, const TranscriptEvent *event) {
    const Transcript *transcript = adjoint->transcript;
    Transition transition = transcript_transition(transcript, event);
    ptrdiff_t states = transition.states, width = PADDED(states), stride = transition.stride;
    ptrdiff_t rows = states + 1 + transcript->layout->parameters, first = states & -LANES;
    double *product = adjoint->product, *expected = adjoint->filter.scales, *found = adjoint->filter.matrix;
    dense_kernels()->multiply(product, adjoint->later, width, transition.matrix, stride, rows, states);
    for (ptrdiff_t j = first; j < stride; j += LANES) {
        Lanes sums[2] = {{0}};
        for (ptrdiff_t i = 0; i < states; i++)
            sums[0] += lanes_load(transition.matrix + i * stride + j) * lanes_load(product + i * stride + j);
        for (ptrdiff_t i = states; i < rows; i++)
            sums[1] += lanes_load(product + i * stride + j) * lanes_load(product + i * stride + j);
        lanes_store(expected + j, sums[0]);
        lanes_store(found + j, sums[1]);
    }
    for (int k = 0; k < transition.noises; k++) {
        int level = transcript->indices[event->indices + (size_t)k];
        if (level < 0)
            continue;
        double ratio = view_ratio(adjoint->filter.view, level);
        adjoint->expected[level] += ratio * expected[states + k];
        adjoint->found[level] += ratio * found[states + k];
        adjoint->pulls[event->indices + (size_t)k] = ratio * product[states * stride + states + k];
    }
    for (ptrdiff_t i = states; i < rows; i++)
        memcpy(adjoint->later + i * width, product + i * stride, sizeof(double) * (size_t)states);
    for (ptrdiff_t i = 0; i < states; i++)
        for (ptrdiff_t j = 0; j < states; j++)
            adjoint->transposed[j * width + i] = transition.matrix[i * stride + j];
    Transition back = {adjoint->transposed, (int)states, 0, (int)width, (int)states};
    covariance_kernels()->propagate(adjoint->later, &back, adjoint->filter.scratch);
}

// ---- Forward again, with each level's smoothed noise alone ----

static void carry_errors(Adjoint *adjoint, const TranscriptEvent *event) {
    const Transcript *transcript = adjoint->transcript;
    Transition transition = transcript_transition(transcript, event);
    ptrdiff_t width = PADDED(transcript->layout->levels);
    dense_kernels()->multiply(adjoint->spare, transition.matrix, transition.stride, adjoint->errors, width,
                              transition.moving, transition.states);
    memcpy(adjoint->errors, adjoint->spare, sizeof(double) * (size_t)(transition.moving * width));
    for (int k = 0; k < transition.noises; k++) {
        int level = transcript->indices[event->indices + (size_t)k];
        const double *column = transition.matrix + transition.states + k;
        double pull = adjoint->pulls[event->indices + (size_t)k];
        for (ptrdiff_t i = 0; level >= 0 && i < transition.states; i++)
            adjoint->errors[i * width + level] += pull * column[i * transition.stride];
    }
}

static void read_errors(Adjoint *adjoint, const TranscriptEvent *event, Kept kept) {
    const FitLayout *layout = adjoint->transcript->layout;
    ptrdiff_t width = PADDED(layout->levels);
    double *innovations = adjoint->row;
    sparse_row_times(innovations, transcript_jacobian(adjoint->transcript, event), adjoint->errors, width);
    if (event_level(layout, event) >= 0)
        innovations[event_level(layout, event)] += *kept.pull;
    dense_kernels()->subtract_outer(adjoint->errors, kept.gain, innovations, layout->states, width);
    for (ptrdiff_t i = 0, columns = PADDED(1 + layout->parameters); i < layout->levels; i++) {
        add_scaled(adjoint->information + i * width, innovations[i] / *kept.variance, innovations, width);
        add_scaled(adjoint->shared + i * columns, innovations[i] / *kept.variance, kept.residual, columns);
    }
}

static void gather_information(Adjoint *adjoint) {
    const Transcript *transcript = adjoint->transcript;
    ptrdiff_t width = PADDED(transcript->layout->levels);
    row_clear(adjoint->information, width * width);
    row_clear(adjoint->shared, width * PADDED(1 + transcript->layout->parameters));
    for (size_t i = 0, reading = 0; i < transcript->used.events; i++) {
        const TranscriptEvent *event = &transcript->events[i];
        if (event->kind == EVENT_START)
            row_clear(adjoint->errors, transcript->layout->states * width);
        else if (event->kind == EVENT_TRANSITION)
            carry_errors(adjoint, event);
        else if (*kept_at(adjoint, reading++).variance > 0)
            read_errors(adjoint, event, kept_at(adjoint, reading - 1));
    }
}

void adjoint_backward(Adjoint *adjoint, const double *step, const double *root) {
    const Transcript *transcript = adjoint->transcript;
    const FitLayout *layout = transcript->layout;
    ptrdiff_t size = (ptrdiff_t)(layout->states + 1 + layout->parameters) * PADDED(layout->states);
    row_clear(adjoint->later, size);
    row_clear(adjoint->expected, PADDED(layout->levels));
    row_clear(adjoint->found, PADDED(layout->levels));
    for (size_t i = transcript->used.events, reading = count_readings(transcript); i-- > 0;) {
        const TranscriptEvent *event = &transcript->events[i];
        if (event->kind == EVENT_START)
            row_clear(adjoint->later, size);
        else if (event->kind == EVENT_TRANSITION)
            back_through_transition(adjoint, event);
        else if (*kept_at(adjoint, --reading).variance > 0)
            back_through_reading(adjoint, event, kept_at(adjoint, reading), step, root);
    }
    gather_information(adjoint);
}
