// The implicit integrator, TR-BDF2 (Bank and others, 1985; the error estimate is Hosea and Shampine's, 1996). It is of
// second order and L-stable: motion that is too fast for the step dies out. With d = 1 - 1/sqrt(2) and w = sqrt(2)/4,
//
//     z2 = y + h (d k1 + d k2)            at 2 d h
//     z3 = y + h (w k1 + w k2 + d k3)     at h, which is the result
//
// where k is the state's rate at y, z2 and z3. Both stages are solved by Newton's method with the one matrix I - d h A.
#include "dynamics/stepping/inner.h"
#include "linalg/lu.h"

#include <string.h>

#define DIAGONAL (1 - M_SQRT1_2)
#define WEIGHT (M_SQRT2 / 4)
#define STAGE (2 * DIAGONAL)

enum {
    MOST_ITERATIONS = 10
};

// Newton's method has converged when it moves no state by more than this much of 1 + itself.
static const double CONVERGED = 1e-8;

static const double *jacobian_row(const Motion *motion, ptrdiff_t state) {
    return motion->memory + motion->shape.rates_at + state * motion->shape.stride;
}

// A coordinate's row of I - s A says only that it moves by s times its rate's change, so those rows are eliminated.
static bool factor_newton(Motion *motion, double scale) {
    ptrdiff_t n = motion->shape.coordinates, count = motion->shape.moving - n;
    for (ptrdiff_t i = 0; i < count; i++) {
        const double *from = jacobian_row(motion, n + i);
        double *row = motion->implicit->newton + i * PADDED(count);
        for (ptrdiff_t j = 0; j < count; j++)
            row[j] = (i == j) - scale * (from[n + j] + (j < n ? scale * from[j] : 0));
    }
    return lu_factor(motion->implicit->newton, motion->implicit->pivots, count);
}

// vector <- (I - s A)^-1 vector, with the Jacobian that was factored.
static void solve_newton(const Motion *motion, double scale, double *vector) {
    ptrdiff_t n = motion->shape.coordinates;
    for (ptrdiff_t i = n; i < motion->shape.moving; i++) {
        const double *from = jacobian_row(motion, i);
        double sum = 0;
        for (ptrdiff_t j = 0; j < n; j++)
            sum += from[j] * vector[j];
        vector[i] += scale * sum;
    }
    lu_solve(motion->implicit->newton, motion->implicit->pivots, motion->shape.moving - n, vector + n);
    for (ptrdiff_t i = 0; i < n; i++)
        vector[i] += scale * vector[n + i];
}

// Copies out the rates of the moving states. The motion must have been solved.
static void copy_rates(const Motion *motion, double *rates) {
    const Shape *shape = &motion->shape;
    size_t n = (size_t)shape->coordinates;
    memcpy(rates, motion_state(motion) + n, sizeof(double) * n);
    memcpy(rates + n, motion->memory + shape->solution_at, sizeof(double) * n);
    memcpy(rates + 2 * n, motion->memory + shape->extra_rates_at, sizeof(double) * ((size_t)shape->moving - 2 * n));
}

// Solves z = base + s k(z), from the present state carried on at its rates for `ahead`. Leaves k in `rates`.
static bool solve_stage(Motion *motion, double scale, double ahead, double *rates) {
    const Shape *shape = &motion->shape;
    double *state = motion_state(motion), *base = motion->implicit->base, *change = motion->implicit->change;
    for (int i = 0; i < shape->coordinates; i++)
        state[i] += ahead * state[shape->coordinates + i];
    int worst = 0;
    for (int iteration = 0; worst >= 0; iteration++) {
        if (iteration == MOST_ITERATIONS)
            return motion_fail(motion, FAULT_DIVERGED, worst);
        if (!motion_solve_held(motion))
            return false;
        copy_rates(motion, rates);
        for (int i = 0; i < shape->moving; i++)
            change[i] = base[i] + scale * rates[i] - state[i];
        solve_newton(motion, scale, change);
        worst = -1;
        for (int i = 0; i < shape->moving; i++) {
            state[i] += change[i];
            worst = fabs(change[i]) <= CONVERGED * (1 + fabs(state[i])) ? worst : i;
        }
    }
    for (int i = 0; i < shape->moving; i++)
        rates[i] = (state[i] - base[i]) / scale;
    return true;
}

// How fast friction takes away a change of the rates.
static double damping_of(const Motion *motion, const double *rates) {
    ptrdiff_t n = motion->shape.coordinates;
    double power = 0, square = 1e-300;
    for (ptrdiff_t i = 0; i < n; i++) {
        for (ptrdiff_t j = 0; j < n; j++)
            power -= rates[i] * jacobian_row(motion, n + i)[n + j] * rates[j];
        square += rates[i] * rates[i];
    }
    return fmax(power / square, 0);
}

// Filtered once through Newton's matrix, the estimate holds all the fast motion that the step has damped away. That is
// an error only so far as the motion would have lasted. Filtered twice, it holds the error of the slow motion alone.
static void estimate_errors(Motion *motion, double duration) {
    const ImplicitWork *work = motion->implicit;
    double *const *k = work->stage_rates, *errors = motion->trial.errors;
    int n = motion->shape.coordinates;
    for (int i = 0; i < motion->shape.moving; i++)
        work->change[i] = duration / 3 * ((4 * WEIGHT - 1) * k[0][i] - k[1][i] + 2 * DIAGONAL * k[2][i]);
    solve_newton(motion, DIAGONAL * duration, work->change);
    double lasting = exp(-damping_of(motion, work->change + n) * duration / 2);
    for (int i = 0; i < 2 * n; i++)
        errors[i] = lasting * work->change[i];
    solve_newton(motion, DIAGONAL * duration, work->change);
    for (int i = 0; i < 2 * n; i++)
        errors[i] = fabs(work->change[i]) < fabs(errors[i]) ? errors[i] : work->change[i];
}

// The Jacobian is taken where the second stage was, which is as near to mid-step as the method comes. That state
// is left in `base`.
static bool linearize_at_stage(Motion *motion, double duration) {
    const ImplicitWork *work = motion->implicit;
    double *state = motion_state(motion);
    memcpy(work->change, state, sizeof(double) * (size_t)motion->shape.moving);
    for (int i = 0; i < motion->shape.moving; i++)
        state[i] = work->base[i] =
            motion->trial.begin[i] + DIAGONAL * duration * (work->stage_rates[0][i] + work->stage_rates[1][i]);
    motion->kernels->set_clock(motion, (1 - STAGE) * duration);
    bool solved = motion_solve_held(motion);
    if (solved)
        motion_linearize(motion);
    motion->kernels->set_clock(motion, 0);
    memcpy(state, work->change, sizeof(double) * (size_t)motion->shape.moving);
    return solved;
}

// The lines' middle sample is the parabola's through the three stages.
static bool integrate(Motion *motion, double duration, bool linearized) {
    const ImplicitWork *work = motion->implicit;
    double *const *k = work->stage_rates, scale = DIAGONAL * duration;
    copy_rates(motion, k[0]);
    motion_sample_lines(motion, 1, 0, (STAGE - 0.5) / (2 * STAGE));
    motion_linearize(motion);
    if (!factor_newton(motion, scale))
        return motion_fail(motion, FAULT_DIVERGED, 0);

    for (int i = 0; i < motion->shape.moving; i++)
        work->base[i] = motion->trial.begin[i] + scale * k[0][i];
    motion->kernels->set_clock(motion, (1 - STAGE) * duration);
    if (!solve_stage(motion, scale, STAGE * duration, k[1]))
        return false;
    motion_sample_lines(motion, 1, 1, 0.25 / (STAGE * (1 - STAGE)));

    for (int i = 0; i < motion->shape.moving; i++)
        work->base[i] = motion->trial.begin[i] + WEIGHT * duration * (k[0][i] + k[1][i]);
    motion->kernels->set_clock(motion, 0);
    if (!solve_stage(motion, scale, (1 - STAGE) * duration, k[2]))
        return false;
    motion_sample_lines(motion, 1, 1, (0.5 - STAGE) / (2 * (1 - STAGE)));
    motion_sample_lines(motion, 2, 0, 1);
    estimate_errors(motion, duration);
    return !linearized || linearize_at_stage(motion, duration);
}

// rows <- (I - s A)^-1 rows, for the moving states. The other states, and the noises, are constants with the rows of I.
static void solve_newton_rows(const Motion *motion, double scale, double *rows) {
    ptrdiff_t n = motion->shape.coordinates, moving = motion->shape.moving, stride = motion->shape.stride;
    for (ptrdiff_t i = n; i < moving; i++) {
        const double *from = jacobian_row(motion, i);
        for (ptrdiff_t j = moving; j < stride; j++)
            rows[i * stride + j] += scale * from[j];
        for (ptrdiff_t j = 0; j < n; j++)
            if (from[j] != 0)
                add_scaled(rows + i * stride, scale * from[j], rows + j * stride, stride);
    }
    lu_solve_rows(motion->implicit->newton, motion->implicit->pivots, moving - n, rows + n * stride, stride);
    add_scaled(rows, scale, rows + n * stride, n * stride);
}

// Turns the response to steady noises into G. A state that only wanders acts on the others with half its change.
static void scale_noises(Motion *motion, double duration) {
    const Shape *shape = &motion->shape;
    double root = sqrt(duration), *transition = motion->transition;
    for (ptrdiff_t j = shape->states, stride = shape->stride; j < shape->states + shape->noises; j++) {
        for (ptrdiff_t i = 0; i < shape->moving; i++)
            transition[i * stride + j] /= root;
        for (ptrdiff_t k = shape->moving; k < shape->states; k++) {
            double change = transition[k * stride + j] = root * jacobian_row(motion, k)[j];
            for (ptrdiff_t i = 0; change != 0 && i < shape->moving; i++)
                transition[i * stride + j] += transition[i * stride + k] * change / 2;
        }
    }
}

// The method's own step on the linearised motion, with each noise held over it: F = ((1 - d) W - (1 - 2 d) I) W / d for
// W = (I - d h A)^-1. It costs far less than the exponential, and the variance of fast motion dies out with that
// motion.
static Transition damped_transition(Motion *motion, double duration, double rate) {
    const Shape *shape = &motion->shape;
    double scale = DIAGONAL * duration, *twice = motion->transition, *once = motion->products[0];
    ptrdiff_t stride = shape->stride, size = shape->moving * stride;
    if (!factor_newton(motion, scale))
        return exponential_transition(motion, duration, rate);
    motion_clear_transition(motion);
    solve_newton_rows(motion, scale, twice);
    row_scaled(once, -(1 - 2 * DIAGONAL) / DIAGONAL, twice, size);
    solve_newton_rows(motion, scale, twice);
    row_scaled(twice, (1 - DIAGONAL) / DIAGONAL, twice, size);
    add_scaled(twice, 1, once, size);
    scale_noises(motion, duration);
    return motion_transition(motion);
}

static Transition discretize(Motion *motion, double duration, double rate) {
    if (motion->model->methods.integrator == INTEGRATOR_DAMPED)
        return damped_transition(motion, duration, rate);
    const ImplicitWork *work = motion->implicit;
    Transition transition = exponential_transition(motion, duration, rate);
    if (motion->stretches)
        turn_with_stretches(motion, work->wide, transition.stride, work->base, (1 - STAGE) * duration, duration);
    return transition;
}

const Integrator implicit_integrator = {3, INFINITY, integrate, discretize};
