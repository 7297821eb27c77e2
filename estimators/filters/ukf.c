// The unscented Kalman filter, with Julier's scaled transform (beta = 2, kappa = 0) and additive noise.
//
// With P = U'U, each row u of U gives two points x +- s u, at which the model is d+ and d- away from its value at x:
//
//     slope a = (d+ - d-) / 2s      bend b = (d+ + d-) / 2s^2      shift m = sum of b
//     covariance = sum of (a a' + s^2 b b') + (2 - s^2 / rank) m m'
//
// These are the usual weighted sums, arranged so that no weight is negative. Directions without variance get no points.
#include "filters/methods.h"

#include <math.h>
#include <string.h>

// s, in standard deviations. Points much farther out would leave the constraints' reach when an angle is known only to
// a radian; points much nearer would magnify the error of the projection, since the bend divides it by s^2.
#define SPREAD 0.1

typedef struct Workspace {
    double *factor, *sum;                    // [states][width]
    double *centre, *ahead, *behind, *shift; // [width]
    ptrdiff_t states, width;
    int rank;
} Workspace;

static size_t scratch_size(int states, int most_noises) {
    return covariance_scratch_size(states, most_noises) + 4 * (size_t)PADDED(states);
}

static Workspace begin(Filter *filter) {
    ptrdiff_t states = filter->states, width = PADDED(states);
    double *matrices = filter->scratch, *vectors = matrices + 2 * states * width;
    Workspace work = {matrices,
                      matrices + states * width,
                      vectors,
                      vectors + width,
                      vectors + 2 * width,
                      vectors + 3 * width,
                      states,
                      width,
                      0};
    work.rank = covariance_factor(work.factor, filter->uncertainty, filter->states, work.sum);
    memset(vectors, 0, sizeof(double) * 4 * width);
    return work;
}

static void place_points(const Workspace *work, const double *mean, ptrdiff_t direction) {
    for (ptrdiff_t i = 0; i < work->states; i++) {
        double offset = SPREAD * work->factor[direction * work->width + i];
        work->ahead[i] = mean[i] + offset;
        work->behind[i] = mean[i] - offset;
    }
}

static double shift_weight(const Workspace *work) {
    return work->rank ? 2 - SPREAD * SPREAD / work->rank : 0;
}

// Adds one direction's a a' + s^2 b b' to the sum, and its b to the shift.
static void add_direction(const Workspace *work) {
    double *slope = work->ahead, *scaled_bend = work->behind;
    for (ptrdiff_t i = 0; i < work->states; i++) {
        double ahead = work->ahead[i] - work->centre[i], behind = work->behind[i] - work->centre[i];
        slope[i] = (ahead - behind) * (0.5 / SPREAD);
        scaled_bend[i] = (ahead + behind) * (0.5 / SPREAD);
    }
    add_outer(work->sum, 1, slope, work->states);
    add_outer(work->sum, 1, scaled_bend, work->states);
    add_scaled(work->shift, 1 / SPREAD, scaled_bend, work->width);
}

static bool predict(Filter *filter, const Transition *transition, const double *before, double *after,
                    const Sampler *sampler) {
    Workspace work = begin(filter);
    // The centre is advanced by the same code as the points, not taken from `after`: the bend would magnify any
    // difference between the two.
    memcpy(work.centre, before, sizeof(double) * work.states);
    if (work.rank && !sampler->advance(sampler->context, work.centre))
        return false;
    memset(work.sum, 0, sizeof(double) * work.states * work.width);
    for (int k = 0; k < work.rank; k++) {
        place_points(&work, before, k);
        if (!sampler->advance(sampler->context, work.ahead) || !sampler->advance(sampler->context, work.behind))
            return false;
        add_direction(&work);
    }

    double weight = sqrt(shift_weight(&work)), *column = work.centre;
    for (ptrdiff_t i = 0; i < work.states; i++) {
        after[i] += work.shift[i];
        column[i] = weight * work.shift[i];
    }
    add_outer(work.sum, 1, column, work.states);
    for (ptrdiff_t k = 0; k < transition->noises; k++) {
        for (ptrdiff_t i = 0; i < work.states; i++)
            column[i] = transition->matrix[i * transition->stride + work.states + k];
        add_outer(work.sum, 1, column, work.states);
    }
    plain_set_covariance(filter, work.sum);
    return true;
}

static bool update(Filter *filter, const Measurement *measurement, double *state, double *gain,
                   double *innovation_variance, const Sampler *sampler) {
    Workspace work = begin(filter);
    double total = measurement->variance, shift = 0, *cross = work.centre;
    for (int k = 0; k < work.rank; k++) {
        double ahead, behind;
        place_points(&work, state, k);
        if (!sampler->deviation(sampler->context, work.ahead, &ahead) ||
            !sampler->deviation(sampler->context, work.behind, &behind))
            return false;
        double slope = (ahead - behind) * (0.5 / SPREAD), scaled_bend = (ahead + behind) * (0.5 / SPREAD);
        total += slope * slope + scaled_bend * scaled_bend;
        shift += scaled_bend / SPREAD;
        add_scaled(cross, slope, work.factor + k * work.width, work.width);
    }
    total += shift_weight(&work) * shift * shift;

    double scale = total > 0 ? 1 / sqrt(total) : 0;
    for (ptrdiff_t i = 0; i < work.width; i++) {
        cross[i] *= scale;
        gain[i] = cross[i] * scale;
    }
    add_outer(filter->uncertainty, -1, cross, work.states);
    plain_allow_for_rounding(filter, gain, total, measurement->variance);
    add_scaled(state, measurement->innovation - shift, gain, work.width);
    *innovation_variance = total;
    return true;
}

const FilterMethod ukf_method = {.name = "ukf",
                                 .samples = true,
                                 .scratch_size = scratch_size,
                                 .transform = plain_transform,
                                 .predict = predict,
                                 .variance = plain_variance,
                                 .update = update,
                                 .covariance = plain_covariance,
                                 .set_covariance = plain_set_covariance};
