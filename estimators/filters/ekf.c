// The extended Kalman filter, which keeps P itself.
#include "filters/methods.h"

#include "linalg/covariance_kernel.h"

#include <float.h>
#include <string.h>

void plain_transform(Filter *filter, const Transition *transition) {
    if (!filter->kernels->propagate(filter->uncertainty, transition, filter->scratch))
        covariance_kernels()->propagate(filter->uncertainty, transition, filter->scratch);
}

static double triangle_variance(const Filter *filter, SparseRow row) {
    double half = 0;
    for (int k = 0; k < row.count; k++) {
        const double *entries = filter->uncertainty + (ptrdiff_t)row.columns[k] * PADDED(filter->states);
        double before = sparse_row_dot((SparseRow){k, row.columns, row.values}, entries);
        half += row.values[k] * (before + 0.5 * row.values[k] * entries[row.columns[k]]);
    }
    return 2 * half;
}

// Most rows pick out one state, and those of forces are dense.
double plain_variance(const Filter *filter, const SparseRow *row) {
    double variance;
    if (row->count == 1)
        variance = *row->values * *row->values * filter->uncertainty[*row->columns * (PADDED(filter->states) + 1L)];
    else if (2 * row->count > filter->states)
        variance = filter->kernels->variance(filter->uncertainty, filter->states, row, filter->scratch);
    else
        variance = triangle_variance(filter, *row);
    return variance < 0 ? 0 : variance;
}

const double *plain_covariance(Filter *filter) {
    return filter->uncertainty;
}

void plain_set_covariance(Filter *filter, const double *covariance) {
    memmove(filter->uncertainty, covariance, sizeof(double) * filter->states * PADDED(filter->states));
}

void plain_allow_for_rounding(Filter *filter, const double *gain, double innovation_variance, double variance) {
    for (ptrdiff_t i = 0; innovation_variance > 0.01 * ROUNDED_AWAY * variance && i < filter->states; i++)
        filter->uncertainty[i * (PADDED(filter->states) + 1)] +=
            4 * DBL_EPSILON * gain[i] * gain[i] * innovation_variance;
}

static bool predict(Filter *filter, const Transition *transition, const double *before, double *after,
                    const Sampler *sampler) {
    (void)before, (void)after, (void)sampler;
    plain_transform(filter, transition);
    return true;
}

static bool update(Filter *filter, const Measurement *measurement, double *state, double *gain,
                   double *innovation_variance, const Sampler *sampler) {
    (void)sampler;
    *innovation_variance = filter->kernels->update(filter->uncertainty, filter->states, &measurement->jacobian,
                                                   measurement->variance, gain);
    plain_allow_for_rounding(filter, gain, *innovation_variance, measurement->variance);
    add_scaled(state, measurement->innovation, gain, PADDED(filter->states));
    return true;
}

const FilterMethod ekf_method = {.name = "ekf",
                                 .scratch_size = covariance_scratch_size,
                                 .transform = plain_transform,
                                 .predict = predict,
                                 .variance = plain_variance,
                                 .update = update,
                                 .covariance = plain_covariance,
                                 .set_covariance = plain_set_covariance};
