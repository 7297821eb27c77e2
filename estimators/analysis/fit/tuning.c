// Newton's method on the logarithms of the noise levels. At each point the parameters take their best step.
#include "analysis/fit/tuning.h"

#include "core/jobs.h"

#include <string.h>

enum {
    MOST_EVALUATIONS = 40,
    MOST_SETBACKS = 4 // in a row
};

// Derivatives come by the logarithm of a variance, which is this many times x.
static const double PER_X = 2 * NOISE_LOG_SD;

static const double LONGEST_STEP = 4 / PER_X;

// A smaller gain ends the search. The cost is a chi-square, so the first is about half an sd. The second stops a long
// log's search within a few percent of each level.
static const double NEGLIGIBLE_GAIN = 0.2, NEGLIGIBLE_GAIN_PER_READING = 2e-5;

// A level that explains fewer degrees of freedom than this has next to no gradient.
static const double ASLEEP = 0.05;

static Tuned tuned_create(Arena *arena, int parameters, int levels) {
    return (Tuned){.x = NEW(arena, double, levels),
                   .step = NEW(arena, double, parameters),
                   .parameters = quadratic_create(arena, parameters),
                   .gram = NEW(arena, double, gram_size(parameters)),
                   .fix_gram = NEW(arena, double, gram_size(parameters)),
                   .expected = NEW(arena, double, levels),
                   .found = NEW(arena, double, levels),
                   .levels = quadratic_create(arena, levels)};
}

Tuner *tuner_create(Arena *arena, int parameters, int levels) {
    Tuner *tuner = NEW(arena, Tuner, 1);
    *tuner = (Tuner){.best = tuned_create(arena, parameters, levels),
                     .trial = tuned_create(arena, parameters, levels),
                     .each_row = NEW(arena, double, levels),
                     .ahead = NEW(arena, double, levels),
                     .near_step = NEW(arena, double, parameters),
                     .last_levels = NEW(arena, double, levels),
                     .centres = NEW(arena, double, levels),
                     .weights = NEW(arena, double, levels),
                     .ratios = NEW(arena, double, levels),
                     .move = NEW(arena, double, levels),
                     .last_step = NEW(arena, double, parameters),
                     .leftover = 1,
                     .damped = quadratic_create(arena, levels)};
    for (int i = 0; i < levels; i++)
        tuner->weights[i] = 1;
    return tuner;
}

// ---- One point ----

typedef struct Evaluation {
    Excerpt *excerpts;
    View view;
    const Tuned *tuned;
} Evaluation;

static sheave_status go_forward(void *context, int index, int worker, sheave_error *error) {
    (void)worker, (void)error;
    const Evaluation *evaluation = context;
    adjoint_forward(&evaluation->excerpts[index].adjoint, evaluation->view);
    return SHEAVE_OK;
}

static sheave_status go_back(void *context, int index, int worker, sheave_error *error) {
    (void)worker, (void)error;
    const Evaluation *evaluation = context;
    const Tuned *tuned = evaluation->tuned;
    adjoint_backward(&evaluation->excerpts[index].adjoint, tuned->step, tuned->parameters.factor);
    return SHEAVE_OK;
}

// Leaves the cost infinite where the filter broke down.
static void sum_cost(const Fitting *fitting, double horizon, Tuned *tuned) {
    const Tuner *tuner = fitting->tuner;
    int parameters = fitting->place.n;
    row_clear(tuned->gram, (ptrdiff_t)gram_size(parameters));
    row_clear(tuned->fix_gram, (ptrdiff_t)gram_size(parameters));
    tuned->readings = tuned->fixes = 0;
    double cost = tuned->fix_log_variances = 0;
    FOR_EACH (excerpt, fitting->sample.excerpts) {
        gram_merge(tuned->gram, parameters, 1, excerpt->adjoint.gram);
        gram_merge(tuned->fix_gram, parameters, 1, excerpt->adjoint.fix_gram);
        tuned->readings += excerpt->adjoint.readings;
        tuned->fixes += excerpt->adjoint.fixes;
        tuned->fix_log_variances += excerpt->adjoint.fix_log_variances;
        cost += excerpt->adjoint.log_variances;
    }
    quadratic_of_gram(&tuned->parameters, tuned->gram, fitting->place.x);
    bool solved = quadratic_minimise(&tuned->parameters, &fitting->place, tuned->step);
    if (horizon == 0 || fitting->dead_reckons) {
        cost += quadratic_inverse_root(&tuned->parameters);
    } else { // the parameters are taken as known
        memcpy(tuned->step, tuner->near_step, sizeof(double) * (size_t)parameters);
        memset(tuned->parameters.factor, 0, sizeof(double) * (size_t)parameters * (size_t)parameters);
    }
    cost += gram_value(tuned->gram, parameters, tuned->step);
    for (int i = 0; i < parameters; i++)
        cost += pow(fitting->place.x[i] + tuned->step[i], 2);
    for (int i = 0; i < fitting->noise.n; i++)
        if (fitting->noise.low[i] < fitting->noise.high[i])
            cost += tuner->weights[i] * pow(tuned->x[i] - tuner->centres[i], 2);
    tuned->cost = solved && isfinite(cost) && isfinite(tuned->gram[0]) ? cost : INFINITY;
}

static void sum_derivatives(const Fitting *fitting, Tuned *tuned) {
    const Tuner *tuner = fitting->tuner;
    int n = fitting->noise.n;
    for (int i = 0; i < n; i++) {
        double *curvature = memset(tuned->levels.curvature + (ptrdiff_t)i * n, 0, sizeof(double) * (size_t)n);
        tuned->expected[i] = tuned->found[i] = 0;
        FOR_EACH (excerpt, fitting->sample.excerpts) {
            tuned->expected[i] += excerpt->adjoint.expected[i];
            tuned->found[i] += excerpt->adjoint.found[i];
            for (int j = 0; j < n; j++)
                curvature[j] += PER_X * PER_X / 2 * excerpt->adjoint.information[i * PADDED(n) + j];
        }
        curvature[i] += tuner->weights[i];
        tuned->levels.gradient[i] =
            PER_X / 2 * (tuned->expected[i] - tuned->found[i]) + tuner->weights[i] * (tuned->x[i] - tuner->centres[i]);
    }
}

sheave_status tuner_evaluate(Fitting *fitting, double horizon, bool with_derivatives, Tuned *tuned,
                             sheave_error *error) {
    const Study *study = fitting->study;
    const LogSample *sample = &fitting->sample;
    if (study->progress)
        TRY(study->progress(study->context, fitting->fit->passes, 1, error));
    for (int i = 0; i < fitting->noise.n; i++)
        fitting->tuner->ratios[i] = pow(unknown_value(&fitting->levels.items[i], tuned->x[i]) / sample->levels[i], 2);
    Evaluation evaluation = {sample->excerpts.items,
                             {.horizon = horizon, .ratios = fitting->tuner->ratios, .dwells = sample->dwells},
                             tuned};
    TRY(jobs_run(study->jobs, sample->excerpts.count, go_forward, &evaluation, error));
    sum_cost(fitting, horizon, tuned);
    if (!with_derivatives || !isfinite(tuned->cost) || fitting->noise.n == 0)
        return SHEAVE_OK;
    TRY(jobs_run(study->jobs, sample->excerpts.count, go_back, &evaluation, error));
    sum_derivatives(fitting, tuned);
    return SHEAVE_OK;
}

// ---- The search ----

// If one level explained everything, the best step of its log variance would be log(found / expected), and its
// information `found`. So found * log(expected / found) replaces the gradient: the two agree near the optimum, and this
// one reaches it from far off in a step or two. After a setback the true gradient is safer. Gives the hoped-for gain.
static double propose(Fitting *fitting, int setbacks) {
    Tuner *tuner = fitting->tuner;
    const Tuned *best = &tuner->best;
    Quadratic *damped = &tuner->damped;
    int n = damped->n;
    memcpy(damped->curvature, best->levels.curvature, sizeof(double) * (size_t)n * (size_t)n);
    for (int i = 0; i < n; i++) {
        double expected = best->expected[i], found = best->found[i];
        damped->gradient[i] = best->levels.gradient[i];
        if (setbacks < 2 && expected > 0 && found > 0)
            damped->gradient[i] += PER_X / 2 * (found * log(expected / found) - (expected - found));
        damped->curvature[i * n + i] += fabs(damped->gradient[i]) / LONGEST_STEP;
    }
    if (!quadratic_minimise(damped, &fitting->noise, tuner->move))
        return 0;
    double gain = 0, longest = 0;
    for (int i = 0; i < n; i++)
        longest = fmax(longest, fabs(tuner->move[i]));
    double share = fmin(1, LONGEST_STEP / longest) / pow(3, setbacks);
    for (int i = 0; i < n; i++) {
        gain -= damped->gradient[i] * tuner->move[i];
        tuner->trial.x[i] = best->x[i] + share * tuner->move[i];
    }
    return gain;
}

static void keep_trial(Fitting *fitting) {
    Tuner *tuner = fitting->tuner;
    Tuned spare = tuner->best;
    tuner->best = tuner->trial;
    tuner->trial = spare;
    memcpy(fitting->noise.x, tuner->best.x, sizeof(double) * (size_t)fitting->noise.n);
}

// Raises the levels that are ASLEEP although the readings ask for more. While a level is that small, what it explains
// is in proportion to its variance.
static bool wake(Fitting *fitting) {
    Tuned *best = &fitting->tuner->best;
    bool woken = false;
    for (int i = 0; i < fitting->noise.n; i++) {
        double expected = best->expected[i];
        double x = fmin(best->x[i] + log(10 * ASLEEP / expected) / PER_X, fitting->noise.high[i]);
        if (expected > 0 && expected < ASLEEP && best->found[i] > 2 * expected && x < fitting->noise.high[i]) {
            fitting->noise.x[i] = best->x[i] = x;
            woken = true;
        }
    }
    return woken;
}

static double negligible_gain(const Tuner *tuner) {
    return NEGLIGIBLE_GAIN + NEGLIGIBLE_GAIN_PER_READING * (double)tuner->best.readings;
}

sheave_status tune_levels(Fitting *fitting, bool waking, sheave_error *error) {
    Tuner *tuner = fitting->tuner;
    memcpy(tuner->best.x, fitting->noise.x, sizeof(double) * (size_t)fitting->noise.n);
    TRY(tuner_evaluate(fitting, tuner->horizon, true, &tuner->best, error));
    for (int turn = 0, setbacks = 0; turn < MOST_EVALUATIONS && setbacks < MOST_SETBACKS; turn++) {
        if (!isfinite(tuner->best.cost))
            break;
        if (!(propose(fitting, setbacks) > negligible_gain(tuner))) {
            if (!waking || !wake(fitting))
                break;
            waking = false;
            TRY(tuner_evaluate(fitting, tuner->horizon, true, &tuner->best, error));
            continue;
        }
        TRY(tuner_evaluate(fitting, tuner->horizon, true, &tuner->trial, error));
        setbacks = tuner->trial.cost < tuner->best.cost ? 0 : setbacks + 1;
        if (setbacks == 0)
            keep_trial(fitting);
    }
    return isfinite(tuner->best.cost) ? SHEAVE_OK : fail(error, SHEAVE_ESTIMATE_FAILED, TOO_SENSITIVE);
}
