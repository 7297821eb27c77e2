// The likelihood of every reading, whatever the filter then does with it. Two models can be compared by it on one log,
// which the likelihood of the readings that each chose to use does not allow.
#include "observer/correction.h"

#include <float.h>

// Beyond this many sds a reading's cost grows only as a logarithm, so that one wild reading cannot decide a comparison.
static const double TAIL = 5;

// A cell's edge that is FAR sds away is ignored. Over a cell that is NARROW sds wide, the density is taken as constant.
static const double FAR = 6, NARROW = 0.01;

static double softened(double distance) {
    return distance > TAIL ? TAIL * sqrt(1 + 2 * log(distance / TAIL)) : distance;
}

static double upper_tail(double z) {
    return z > FAR ? 0 : z < -FAR ? 1 : erfc(z * M_SQRT1_2) / 2;
}

// The same to 1.5e-7 and several times as fast: formula 26.2.19 of Abramowitz and Stegun.
static double rough_upper_tail(double z) {
    double x = fabs(z), square = x * x;
    double base =
        1 + 0.0498673470 * x +
        square * (0.0211410061 + 0.0032776263 * x + square * (0.0000380036 + 0.0000488906 * x + 0.0000053830 * square));
    for (int i = 0; i < 4; i++)
        base *= base;
    return x > FAR ? z < 0 : z < 0 ? 1 - 0.5 / base : 0.5 / base;
}

// Likelihoods are multiplied together, so that one logarithm serves many readings.
static void multiply_in(Track *track, double likelihood) {
    double product = track->pending_likelihood > 0 ? track->pending_likelihood * likelihood : likelihood;
    bool extreme = product < 1e-100 || product > 1e100;
    track->full_log_likelihood += extreme ? log(fmax(product, DBL_MIN)) : 0;
    track->pending_likelihood = extreme ? 0 : product;
}

// `distance` is from the prediction to the middle of the cell, and `half` is half the cell's width; both in sds.
static double cell_probability(double distance, double half) {
    double near = distance - half;
    if (near < 1 && half > 0.5) // the usual case, where the probability is over 0.1
        return rough_upper_tail(near) - (near + 2 * half > FAR ? 0 : rough_upper_tail(near + 2 * half));
    if (near < TAIL - 2)
        return upper_tail(near) - upper_tail(near + 2 * half);
    near = softened(near);
    return (erfc(near * M_SQRT1_2) - erfc((near + 2 * half) * M_SQRT1_2)) / 2;
}

void count_likelihood(const Correction *correction, double variance) {
    Track *track = correction->track;
    double inverse_sd = 1 / sqrt(variance), step = fabs(correction->sensor->step), width = correction->width;
    double distance = fabs(track->reading - correction->predicted) * inverse_sd;
    if (!(distance < INFINITY))
        return;
    if (width * inverse_sd > NARROW) {
        multiply_in(track, cell_probability(distance, width * inverse_sd / 2) *
                               (step == width ? 1 : (step > 0 ? step : 1) / width));
        return;
    }
    distance = softened(distance);
    track->full_log_likelihood -= distance * distance / 2;
    multiply_in(track, (step > 0 ? step : 1) * inverse_sd / sqrt(2 * M_PI));
}

double track_log_likelihood(const Track *track) {
    return track->full_log_likelihood + (track->pending_likelihood > 0 ? log(track->pending_likelihood) : 0);
}
