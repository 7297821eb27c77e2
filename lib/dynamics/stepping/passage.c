// Chooses each sub-step and its integrator. A trial is refused, and taken again shorter, if its estimated error is too
// large, if it outruns the fastest motion, or if a line should have gone slack or taut within it. Nothing is remembered
// from one passage to the next, so a restored observer takes the same sub-steps.
#include "dynamics/stepping/inner.h"

#include <string.h>

enum {
    TRIALS_IN_A_STEP = 2048 // for each solver.max_step of a passage
};

// A rate may err by this much of 1 + itself in a sub-step, and by this share of its sd. A coordinate may err as much as
// that would move it in POSITION_TIME.
static const double TOLERANCE = 1e-5, SHARE_OF_SD = 3e-3, POSITION_TIME = 0.1;
static const double DAMPED_SHARE_OF_SD = 0.3;

// These two are shares of the usual sub-step: how closely a crossing is found, and the shortest that is ever tried.
static const double RESOLUTION = 2e-4, SHORTEST = 1e-8;

// With `integrator: auto`, a sub-step is implicit if it replaces at least this many explicit ones.
static const double WORTH_IMPLICIT = 16;

// The product of step and rate at which Runge-Kutta is no longer stable.
static const double UNSTABLE = 2.5;

// Cuts a duration into equal sub-steps. One may be 0.1% too long, so that a rounded time stamp costs no extra sub-step.
static double equal_share(double duration, double longest) {
    return duration <= 1.001 * longest ? duration : duration / ceil(duration / (1.001 * longest));
}

void passage_begin(Passage *passage, Motion *motion, double duration) {
    passage->left = duration;
    passage->usual = passage->reach[0] = passage->reach[1] = equal_share(duration, motion->model->methods.max_step);
    passage->rate = 0;
    passage->trials_left = duration > 0 ? TRIALS_IN_A_STEP * (int64_t)(duration / passage->usual + 0.5) : 0;
    passage->spare_trials = passage->trials_left / 2;
    if (duration > 0)
        motion_forget_records(motion);
    else
        motion_aim(motion, passage->histories, passage->time, 0);
}

// The largest error, as a multiple of what is allowed. NaN counts as large.
static double error_ratio(const Motion *motion, const Uncertainty *uncertainty) {
    int n = motion->shape.coordinates;
    const double *errors = motion->trial.errors, *state = motion_state(motion);
    double worst = 0, share = motion->model->methods.integrator == INTEGRATOR_DAMPED ? DAMPED_SHARE_OF_SD : SHARE_OF_SD;
    for (int i = 0; i < n; i++) {
        double error = fabs(errors[n + i]) + fabs(errors[i]) * (1 / POSITION_TIME);
        double allowed = TOLERANCE * (1 + fabs(state[n + i]));
        if (error <= 0.01 * allowed)
            continue;
        SparseRow rate = {1, &motion->all_states[n + i], motion->unit};
        allowed += uncertainty->variance ? share * sqrt(uncertainty->variance(uncertainty->context, rate, false)) : 0;
        worst = error <= worst * allowed ? worst : error < INFINITY ? error / allowed : INFINITY;
    }
    return worst;
}

static bool is_bounded(Motion *motion) {
    for (int i = 0; i < motion->shape.moving; i++)
        if (!(fabs(motion_state(motion)[i]) < LARGEST_STATE))
            return motion_fail(motion, FAULT_DIVERGED, i);
    return true;
}

static const Integrator *integrator_of(const Motion *motion, const Passage *passage) {
    return motion->model->shape.stiff && passage->implicit ? &implicit_integrator : motion->kernels->runge_kutta;
}

static double shortest_step(const Passage *passage) {
    if (passage->trials_left > passage->spare_trials)
        return SHORTEST * passage->usual;
    return passage->trials_left > 1 ? passage->left / (double)passage->trials_left : passage->left;
}

// Sets the next trial's integrator and duration. It is to end no later than `cut`.
static void plan_trial(const Motion *motion, Passage *passage, double cut) {
    double farthest = 0.95 * motion->kernels->runge_kutta->farthest, longest = passage->reach[0],
           shortest = shortest_step(passage);
    bool outrun = passage->rate * longest > farthest;
    longest = outrun ? farthest / passage->rate : longest;
    bool worth = passage->rate * shortest > farthest || passage->rate * passage->reach[1] > WORTH_IMPLICIT * farthest;
    passage->implicit =
        motion->model->shape.stiff && (worth || motion->model->methods.integrator >= INTEGRATOR_IMPLICIT);
    longest = passage->implicit ? passage->reach[1] : longest;
    passage->coarse = !(longest > shortest && cut > shortest);
    passage->duration = equal_share(passage->left, passage->coarse ? shortest : longest);
    passage->duration = !passage->coarse && cut < passage->duration ? cut : passage->duration;
    passage->trials_left--;
}

static bool begin_trial(Motion *motion, const Passage *passage) {
    motion_aim(motion, passage->histories, passage->time, passage->left - passage->duration);
    if (passage->aimed)
        passage->aimed(passage->context);
    motion->kernels->set_clock(motion, passage->duration);
    if (!motion_solve(motion))
        return false;
    if (motion->shape.lines)
        hold_lines(motion);
    return true;
}

static void take_back(Motion *motion) {
    memcpy(motion_state(motion), motion->trial.begin, sizeof(double) * (size_t)motion->shape.moving);
}

// Shortens the next trial. The failed trial's Jacobian is useless, so the fastest rate is measured again at its start.
static void learn_from_error(Motion *motion, Passage *passage, double ratio) {
    double order = integrator_of(motion, passage)->order;
    double shrink = ratio < INFINITY ? fmax(0.8 * pow(ratio, -1 / order), 0.1) : 0.25;
    take_back(motion);
    motion->kernels->set_clock(motion, passage->duration);
    if (motion_solve_held(motion)) {
        motion_linearize(motion);
        passage->rate = fastest_rate(motion, passage->usual);
    }
    if (passage->implicit || !(passage->rate * passage->duration > UNSTABLE))
        passage->reach[passage->implicit] = shrink * passage->duration;
}

// Steps grow again while the error is small. The other integrator's limit grows slowly too, so that it is tried again.
static void lengthen(const Motion *motion, Passage *passage, double ratio) {
    double *own = &passage->reach[passage->implicit], *other = &passage->reach[!passage->implicit];
    if (*own < passage->usual) {
        double growth = fmin(0.8 * pow(ratio + 1e-9, -1.0 / integrator_of(motion, passage)->order), 4);
        *own = fmin(fmax(*own, growth * passage->duration), passage->usual);
    }
    *other = 1.05 * *other < passage->usual ? 1.05 * *other : passage->usual;
}

typedef enum Outcome {
    TRIAL_ACCEPTED,
    TRIAL_REFUSED,
    TRIAL_FAILED
} Outcome;

// A sub-step that may not be shortened any more is accepted, unless it has failed or is unstable.
static Outcome judge_coarse(Motion *motion, Passage *passage, bool moved, double ratio) {
    FaultKind fault = motion->fault;
    int culprit = motion->culprit;
    if (moved && ratio < INFINITY && (passage->implicit || passage->rate * passage->duration < UNSTABLE))
        return TRIAL_ACCEPTED;
    bool outrun = !passage->implicit && passage->rate * passage->duration >= UNSTABLE;
    if (outrun || moved)
        learn_from_error(motion, passage, INFINITY);
    motion_fail(motion, outrun || moved ? FAULT_TOO_FAST : fault, outrun || moved ? fastest_state(motion) : culprit);
    return TRIAL_FAILED;
}

static Outcome run_trial(Motion *motion, Passage *passage, double *cut) {
    const Integrator *integrator = integrator_of(motion, passage);
    double duration = passage->duration;
    bool moved = integrator->integrate(motion, duration, true) && is_bounded(motion);
    double ratio = moved ? error_ratio(motion, &passage->uncertainty) : INFINITY;
    if (ratio <= 1)
        passage->rate = fastest_rate(motion, passage->usual);
    bool sound = ratio <= 1 && passage->rate * duration <= integrator->farthest;
    double crossing = moved && motion->shape.lines ? first_crossing(motion, duration) * duration : INFINITY;
    passage->crossed = crossing <= duration;
    bool overshot = duration - crossing > RESOLUTION * passage->usual;
    if (sound && !overshot) {
        passage->coarse = false;
        lengthen(motion, passage, ratio);
        return TRIAL_ACCEPTED;
    }
    if (passage->coarse)
        return judge_coarse(motion, passage, moved, ratio);
    if (sound)
        *cut = crossing + RESOLUTION * passage->usual / 2;
    if (ratio > 1)
        learn_from_error(motion, passage, ratio);
    take_back(motion);
    return TRIAL_REFUSED;
}

bool motion_integrate(Motion *motion, Passage *passage) {
    memcpy(motion->trial.begin, motion_state(motion), sizeof(double) * (size_t)motion->shape.moving);
    double cut = INFINITY;
    Outcome outcome = TRIAL_REFUSED;
    while (outcome == TRIAL_REFUSED) {
        plan_trial(motion, passage, cut);
        outcome = begin_trial(motion, passage) ? run_trial(motion, passage, &cut) : TRIAL_FAILED;
        let_go_elastic_lines(motion);
    }
    if (outcome == TRIAL_FAILED)
        return false;
    passage->left -= passage->duration;
    if (passage->linearized)
        passage->transition = integrator_of(motion, passage)->discretize(motion, passage->duration, passage->rate);
    passage->apart = passage->implicit || any_line_closed(motion);
    if (passage->apart || !passage->defers)
        motion_form_transition(motion);
    return true;
}

bool motion_follow(Motion *motion, const Motion *mean, double duration) {
    memcpy(motion->trial.begin, motion_state(motion), sizeof(double) * (size_t)motion->shape.moving);
    motion->kernels->set_clock(motion, duration);
    hold_elastic_lines(motion, mean->trial.margins);
    bool moved = motion_solve(motion) && motion->kernels->runge_kutta->integrate(motion, duration, false);
    let_go_elastic_lines(motion);
    return moved && is_bounded(motion) && motion_constrain(motion, &(Passage){.duration = duration});
}
