// The square-root extended Kalman filter. It keeps U, with P = U'U, so P cannot lose its sign and holds twice the range
// of variances. Predictions are reduced by Householder reflections, and updates are Potter's; U need not be triangular.
#include "filters/methods.h"

#include "linalg/covariance_kernel.h"

#include <float.h>
#include <math.h>
#include <string.h>

static size_t scratch_size(int states, int most_noises) {
    return covariance_scratch_size(states, most_noises) + 2 * (size_t)PADDED(states + most_noises);
}

// result = weights' M, from column `first` on.
KERNEL void combine_rows(double *restrict result, const double *weights, const double *matrix, ptrdiff_t rows,
                         ptrdiff_t first, ptrdiff_t width) {
    for (ptrdiff_t j = first; j < width; j += LANES) {
        Lanes even = {0}, odd = {0};
        ptrdiff_t i = 0;
        for (; i + 1 < rows; i += 2) {
            even += weights[i] * lanes_load(matrix + i * width + j);
            odd += weights[i + 1] * lanes_load(matrix + (i + 1) * width + j);
        }
        if (i < rows)
            even += weights[i] * lanes_load(matrix + i * width + j);
        lanes_store(result + j, even + odd);
    }
}

// M -= scale * weights across', from column `first` on.
KERNEL void subtract_outer(double *restrict matrix, double scale, const double *weights, const double *across,
                           ptrdiff_t rows, ptrdiff_t first, ptrdiff_t width) {
    for (ptrdiff_t j = first; j < width; j += LANES) {
        Lanes scaled = scale * lanes_load(across + j);
        for (ptrdiff_t i = 0; i < rows; i++)
            lanes_store(matrix + i * width + j, lanes_load(matrix + i * width + j) - weights[i] * scaled);
    }
}

// Reflects the rows so that only the first has an entry in `column`. The columns before it are zero already.
static void reflect(double *matrix, ptrdiff_t rows, ptrdiff_t column, ptrdiff_t width, double *scratch) {
    double *across = scratch, *normal = scratch + width;
    ptrdiff_t first = column & -LANES;
    for (ptrdiff_t i = 0; i < rows; i++)
        normal[i] = matrix[i * width + column];
    combine_rows(across, normal, matrix, rows, first, width);
    if (!(across[column] < DBL_MIN)) {
        double length = copysign(sqrt(across[column]), normal[0]);
        normal[0] += length;
        add_scaled(across + first, length, matrix + first, width - first);
        subtract_outer(matrix, 1 / (length * normal[0]), normal, across, rows, first, width);
    }
    for (ptrdiff_t i = 1; i < rows; i++)
        matrix[i * width + column] = 0;
}

// [U F'; G'] is a factor of F P F' + G G', with too many rows.
static void transform(Filter *filter, const Transition *transition) {
    ptrdiff_t states = filter->states, width = PADDED(states), rows = states + transition->noises;
    Propagation propagation = propagation_begin(filter->uncertainty, *transition, filter->scratch);
    double *stacked = propagation.right.c;
    product_blocks(propagation.right, states, propagation.columns, false);
    for (ptrdiff_t i = 0; i < states; i++)
        for (ptrdiff_t j = propagation.columns; j < width; j += LANES)
            lanes_store(stacked + i * width + j, lanes_load(filter->uncertainty + i * width + j));
    for (ptrdiff_t k = 0; k < states && rows > states; k++)
        reflect(stacked + k * width, rows - k, k, width, stacked + rows * width);
    memcpy(filter->uncertainty, stacked, sizeof(double) * states * width);
}

static bool predict(Filter *filter, const Transition *transition, const double *before, double *after,
                    const Sampler *sampler) {
    (void)before, (void)after, (void)sampler;
    transform(filter, transition);
    return true;
}

// Leaves U h' at the start of the scratch.
static double variance(const Filter *filter, const SparseRow *row) {
    double sum = 0;
    for (ptrdiff_t i = 0; i < filter->states; i++) {
        double part = sparse_row_dot(*row, filter->uncertainty + i * PADDED(filter->states));
        filter->scratch[i] = part;
        sum += part * part;
    }
    return sum;
}

// With f = U h' and S = f'f + R:  K = U'f / S,  U <- U - f K' / (1 + sqrt(R / S)).
static bool update(Filter *filter, const Measurement *measurement, double *state, double *gain,
                   double *innovation_variance, const Sampler *sampler) {
    (void)sampler;
    ptrdiff_t states = filter->states, width = PADDED(states);
    double total = variance(filter, &measurement->jacobian) + measurement->variance;
    double inverse = total > 0 ? 1 / total : 0, *parts = filter->scratch;
    combine_rows(gain, parts, filter->uncertainty, states, 0, width);
    for (ptrdiff_t j = 0; j < width; j += LANES)
        lanes_store(gain + j, inverse * lanes_load(gain + j));
    subtract_outer(filter->uncertainty, 1 / (1 + sqrt(measurement->variance * inverse)), parts, gain, states, 0, width);
    add_scaled(state, measurement->innovation, gain, width);
    *innovation_variance = total;
    return true;
}

static const double *covariance(Filter *filter) {
    ptrdiff_t states = filter->states, width = PADDED(states);
    memset(filter->scratch, 0, sizeof(double) * states * width);
    for (ptrdiff_t i = 0; i < states; i++)
        add_outer(filter->scratch, 1, filter->uncertainty + i * width, states);
    return filter->scratch;
}

// `given` may overlap the scratch, where covariance() leaves its result.
static void set_covariance(Filter *filter, const double *given) {
    ptrdiff_t states = filter->states;
    covariance_factor(filter->uncertainty, given, filter->states, filter->scratch + states * PADDED(states));
}

const FilterMethod SIMD_NAME(sqrt_method) = {.name = "sqrt",
                                             .factored = true,
                                             .scratch_size = scratch_size,
                                             .transform = transform,
                                             .predict = predict,
                                             .variance = variance,
                                             .update = update,
                                             .covariance = covariance,
                                             .set_covariance = set_covariance};
