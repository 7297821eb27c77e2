// How fast the fastest motion is: the size of the largest eigenvalue of the Jacobian A that was last worked out.
#include "dynamics/stepping/inner.h"

#include <string.h>

enum {
    POWER_ROUNDS = 6
};

// Below this product of step and rate, a mere bound on the rate will do.
static const double PLAINLY_SHORT = 0.33;

// rates <- X M rates, with X the response to forces: the part that the constraints allow. What they forbid is projected
// away after each sub-step, and near a singular position it would pass for a motion of any speed.
static void keep_allowed(const Motion *motion, double *rates) {
    const Shape *shape = &motion->shape;
    const double *mass = motion->memory + shape->mass_at;
    ptrdiff_t n = shape->coordinates, width = PADDED(n), joint = width + PADDED(shape->rows);
    double *momenta = motion->probe_row;
    row_clear(momenta, joint);
    for (ptrdiff_t i = 0; i < n; i++) {
        if (shape->diagonal_mass)
            momenta[i] = mass[i] * rates[i];
        else
            add_scaled(momenta, rates[i], mass + i * width, width);
    }
    if (motion->sparse_jacobian)
        motion->sparse_kernels->accelerate(motion, momenta);
    for (ptrdiff_t i = 0; i < n; i++)
        rates[i] = motion->sparse_jacobian ? momenta[i] : row_dot(motion->response + i * joint, momenta, width);
}

// vector <- A vector, over the moving states. Gives its size before that, with rates scaled to the way they go in
// `duration`.
static double apply_jacobian(const Motion *motion, double *vector, double duration) {
    const Shape *shape = &motion->shape;
    const double *jacobian = motion->memory + shape->rates_at;
    double *next = motion->dense_row, square = 0;
    ptrdiff_t n = shape->coordinates;
    if (shape->rows && motion->projects)
        keep_allowed(motion, vector + n);
    for (ptrdiff_t i = 0; i < shape->moving; i++)
        square += vector[i] * vector[i] * (i < n ? 1 : duration * duration);
    memcpy(next, vector + n, sizeof(double) * (size_t)n);
    if (motion->sparse_jacobian)
        motion->sparse_kernels->apply_jacobian(motion, vector, next);
    for (ptrdiff_t i = n; !motion->sparse_jacobian && i < shape->moving; i++)
        next[i] = row_dot(jacobian + i * shape->stride, vector, PADDED(shape->moving));
    memcpy(vector, next, sizeof(double) * (size_t)shape->moving);
    return sqrt(square);
}

// The growth of a vector in the later rounds gives the rate. The earlier ones let the slower modes die away.
static double power_method(Motion *motion, double duration) {
    const Shape *shape = &motion->shape;
    double *vector = motion->scratch_row, size = 0, halfway = 0;
    for (int i = 0; i < shape->stride; i++)
        vector[i] = i < shape->coordinates || i >= shape->moving ? 0 : (i * i * 7 + i * 5) % 11 - 4.5;
    for (int round = 0; round <= 2 * POWER_ROUNDS; round++) {
        size = apply_jacobian(motion, vector, duration);
        halfway = round == POWER_ROUNDS ? size : halfway;
    }
    return halfway > 0 ? pow(size / halfway, 1.0 / POWER_ROUNDS) : 0;
}

// The bound is cheap, but it grows with the number of bodies, and it needs the Jacobian's entries.
double fastest_rate(Motion *motion, double usual) {
    if (motion->sparse_jacobian) {
        double rate = power_method(motion, usual);
        return rate < INFINITY ? rate : 0;
    }
    double bound = motion->kernels->rate_bound(motion);
    if (!(bound * usual > PLAINLY_SHORT && bound < INFINITY))
        return bound < INFINITY ? bound : 0;
    double rate = power_method(motion, 1 / bound);
    return rate < 1.5 * bound ? rate : bound;
}

int fastest_state(const Motion *motion) {
    const Shape *shape = &motion->shape;
    int fastest = 0;
    double largest = 0;
    for (int i = shape->coordinates; i < shape->moving; i++) {
        const double *row = motion->memory + shape->rates_at + (ptrdiff_t)i * shape->stride;
        double square = row[i] * row[i] + (i < 2 * shape->coordinates ? fabs(row[i - shape->coordinates]) : 0);
        fastest = square > largest ? i : fastest;
        largest = fmax(largest, square);
    }
    return fastest;
}
