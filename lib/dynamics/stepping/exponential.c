// The transition and the process noise of a linear system over a step of any length, by scaling and squaring.
//
// Over a step h the noise has the covariance Q = G G' + R. G has one column for each noise: the effect of its mean over
// the step. R is what its changes within the step add, and matters only to motion that is faster than the step. A
// series gives F and G for a short step, where R is negligible. Each doubling of the step is then exact:
//
//     R <- R + F R F' + D D'  with  D = (G - F G) / sqrt(2)        G <- (G + F G) / sqrt(2)        F <- F F
#include "dynamics/stepping/inner.h"
#include "linalg/dense.h"
#include "linalg/factor.h"

#include <string.h>

enum {
    SERIES_ORDER = 7,
    MOST_DOUBLINGS = 48
};

// The product of step and rate for the series. R is then 0.3% of Q.
static const double SHORT = 0.2;

static void double_step(Motion *motion) {
    const Shape *shape = &motion->shape;
    const ImplicitWork *work = motion->implicit;
    ptrdiff_t stride = shape->stride, square = (ptrdiff_t)shape->states * PADDED(shape->states);
    double *once = motion->transition, *twice = motion->products[0];
    dense_kernels()->multiply(twice, once, stride, once, stride, shape->moving, shape->states);
    memcpy(twice + shape->moving * stride, once + shape->moving * stride,
           sizeof(double) * (size_t)((shape->states - shape->moving) * stride));
    for (ptrdiff_t i = 0; i < shape->states; i++) {
        for (ptrdiff_t at = i * stride + shape->states; at < i * stride + shape->states + shape->noises; at++) {
            double first = once[at], second = twice[at];
            once[at] = (first - second) * M_SQRT1_2;
            twice[at] = (first + second) * M_SQRT1_2;
        }
    }
    memcpy(work->factor, work->rest, sizeof(double) * (size_t)square);
    Transition transition = motion_transition(motion);
    covariance_kernels()->propagate(work->factor, &transition, work->scratch);
    add_scaled(work->rest, 1, work->factor, square);
    memcpy(once, twice, sizeof(double) * (size_t)(shape->states * stride));
}

// [F G] with a factor of R as further columns.
static Transition widen(const Motion *motion) {
    const Shape *shape = &motion->shape;
    const ImplicitWork *work = motion->implicit;
    int rank = covariance_factor(work->factor, work->rest, shape->states, work->scratch);
    int known = shape->states + shape->noises, stride = PADDED(known + rank);
    for (ptrdiff_t i = 0; i < shape->states; i++) {
        double *row = work->wide + i * stride;
        memcpy(row, motion->transition + i * shape->stride, sizeof(double) * (size_t)known);
        for (ptrdiff_t k = 0; k < stride - known; k++)
            row[known + k] = k < rank ? work->factor[k * PADDED(shape->states) + i] : 0;
    }
    return (Transition){work->wide, shape->states, shape->noises + rank, stride, shape->moving};
}

Transition exponential_transition(Motion *motion, double duration, double rate) {
    int doublings = 0;
    for (; doublings < MOST_DOUBLINGS && duration * rate > SHORT; doublings++)
        duration /= 2;
    motion->kernels->sum_series(motion, duration, SERIES_ORDER);
    motion_form_transition(motion);
    row_clear(motion->implicit->rest, (ptrdiff_t)motion->shape.states * PADDED(motion->shape.states));
    for (int i = 0; i < doublings; i++)
        double_step(motion);
    return widen(motion);
}
