// The explicit integrator: Runge-Kutta of fourth order, and a transition from the Jacobian at mid-step.
#ifndef DYNAMICS_STEP_RUNGE_KUTTA_H
#define DYNAMICS_STEP_RUNGE_KUTTA_H

#include "dynamics/step/transition.h"

// Up to this product of step and rate, G's one column for each noise gives a decaying state's sd within 1.5%.
#define RUNGE_KUTTA_FARTHEST 0.6

// Up to these products, a series of that order changes an oscillation's amplitude by less than 1e-5 in a step, and its
// phase by about 1e-4.
#define FARTHEST_OF_ORDER_2 0.09
#define FARTHEST_OF_ORDER_3 0.14
#define FARTHEST_OF_ORDER_4 0.33

KERNEL void set_clock(Motion *motion, double lag) {
    *AT(time) = motion->time - lag;
    ptrdiff_t width = PADDED(SHAPE(inputs));
    FOR_LANES (j, SHAPE(smooth_inputs) ? width : 0) {
        Lanes rate = lanes_load(motion->path + width + j), change = lag * lanes_load(AT(input) + 2 * width + j);
        lanes_store(AT(input) + j, lanes_load(motion->path + j) - lag * (rate - 0.5 * change));
        lanes_store(AT(input) + width + j, rate - change);
    }
}

// Adds the present rates to their weighted sum, and to their second difference k1 - k2 - k3 + k4. The state moves
// `reach` along them, or at the last stage along the sum.
KERNEL void take_stage(Motion *motion, int stage, double reach) {
    double *restrict sum = motion->stage_sums, *restrict bend = sum + SHAPE(states), *state = AT(state);
    const double *accelerations = AT(solution), *extra_rates = AT(extra_rates), *begin = motion->trial.begin;
    ptrdiff_t n = COORDINATES;
    bool outer = stage == 1 || stage == 4;
#define TAKE(i, rate)                                                                                                  \
    do {                                                                                                               \
        double present = (rate), total = stage == 1 ? present : sum[i] + (outer ? 1 : 2) * present;                    \
        sum[i] = total;                                                                                                \
        state[i] = begin[i] + reach * (stage == 4 ? total : present);                                                  \
    } while (0)
    for (ptrdiff_t i = 0; i < n; i++) {
        bend[i] = (stage == 1 ? 0 : bend[i]) + (outer ? accelerations[i] : -accelerations[i]);
        bend[n + i] = stage == 1 ? accelerations[i] : bend[n + i];
        TAKE(i, state[n + i]);
        TAKE(n + i, accelerations[i]);
    }
    for (ptrdiff_t i = 2 * n; i < SHAPE(moving); i++)
        TAKE(i, extra_rates[i - 2 * n]);
#undef TAKE
}

// An acceleration of amplitude K and frequency w has the second difference D = K (h w)^2 / 4, and leaves the rate with
// the error h K (h w)^4 / 120 = h D^2 / (7.5 K). So the stages give an estimate with no further evaluation.
KERNEL void estimate_errors(Motion *motion, double duration) {
    const double *bend = motion->stage_sums + SHAPE(states), *first = bend + COORDINATES, *last = AT(solution);
    for (ptrdiff_t i = 0; i < COORDINATES; i++) {
        double amplitude = fabs(first[i]) + fabs(last[i]) + 2 * fabs(bend[i]) + 1e-300;
        motion->trial.errors[i] = 0;
        motion->trial.errors[COORDINATES + i] = duration * (1 / 3.75) * bend[i] * bend[i] / amplitude;
    }
}

// The second and third stages err in opposite senses, so their mean is good to third order.
static bool runge_kutta(Motion *motion, double duration, bool linearized) {
    take_stage(motion, 1, duration / 2);
    set_clock(motion, duration / 2);
    if (!motion_solve_held(motion))
        return false;
    motion_sample_lines(motion, 1, 0, 1);
    take_stage(motion, 2, duration / 2);
    if (!motion_solve_held(motion))
        return false;
    motion_sample_lines(motion, 1, 0.5, 0.5);
    if (linearized)
        CHOSEN(linearize)(motion);
    take_stage(motion, 3, duration);
    set_clock(motion, 0);
    if (!motion_solve_held(motion))
        return false;
    motion_sample_lines(motion, 2, 0, 1);
    take_stage(motion, 4, duration / 6);
    estimate_errors(motion, duration);
    return true;
}

static Transition series_transition(Motion *motion, double duration, double rate) {
    double reach = duration * rate;
    int order = reach > FARTHEST_OF_ORDER_4 ? 6 : reach > FARTHEST_OF_ORDER_3 ? 4 : reach > FARTHEST_OF_ORDER_2 ? 3 : 2;
    CHOSEN(sum_series)(motion, duration, order > SHAPE(order) ? order : (int)SHAPE(order));
    return motion_transition(motion);
}

static const Integrator runge_kutta_integrator = {5, RUNGE_KUTTA_FARTHEST, runge_kutta, series_transition};

#endif
