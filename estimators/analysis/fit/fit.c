// A fit settles on a sample of the logs. Then passes over all of them finish the parameters, and judge the result.
#include "analysis/fit/fit.h"

#include "analysis/fit/survey.h"
#include "analysis/fit/tuning.h"

enum {
    MOST_SURVEYS = 8,
    CAUTION = 4
};

typedef struct FitState {
    Fitting fitting;
    Survey survey;
    GramSums tally;
    Quadratic quadratic; // of the parameters, from the last survey
    double *step;        // [parameters] its best
    double *ratios;      // [levels] of the stated variances to the fitted
    View ahead;
} FitState;

static void lay_out(void *context) {
    FitState *progress = context;
    Fitting *fitting = &progress->fitting;
    Arena *arena = fitting->arena;
    int parameters = fitting->place.n, levels = fitting->noise.n;
    fitting->tuner = tuner_create(arena, parameters, levels);
    sample_plan(fitting, fitting->fit->goal == FIT_KINDS ? (FIFTHS - 1.0) / FIFTHS : 1);
    progress->survey = survey_create(fitting);
    progress->tally = tally_create(arena, parameters);
    progress->quadratic = quadratic_create(arena, parameters);
    progress->step = NEW(arena, double, parameters);
    progress->ratios = NEW(arena, double, levels);
}

// The usual view has the levels that `ratios` gives.
static sheave_status survey(FitState *progress, const double *ratios, sheave_error *error) {
    Fitting *fitting = &progress->fitting;
    Survey *survey = &progress->survey;
    survey->views[VIEW_FITTED] = (View){.horizon = fitting->tuner->horizon, .dwells = fitting->sample.dwells};
    survey->views[VIEW_USUAL] = (View){.ratios = ratios};
    survey->views[VIEW_AHEAD] = progress->ahead;
    survey->views[VIEW_AHEAD].ratios = ratios;
    TRY(survey_run(survey, error));
    survey_tally(survey, VIEW_FITTED, 0, survey_blocks(survey), EVERY_SENSOR, &progress->tally);
    quadratic_of_gram(&progress->quadratic, progress->tally.scaled, fitting->place.x);
    if (!quadratic_minimise(&progress->quadratic, &fitting->place, progress->step))
        return fail(error, SHEAVE_ESTIMATE_FAILED, TOO_SENSITIVE);
    return SHEAVE_OK;
}

static sheave_status settle_on_sample(FitState *progress, sheave_error *error) {
    Fitting *fitting = &progress->fitting;
    TRY(settle(fitting, error));
    if (fitting->fit->goal == FIT_PARAMETERS)
        TRY(dispel_mirages(fitting, error));
    if (fitting->fit->goal == FIT_KINDS)
        TRY(choose_kinds(fitting, error));
    if (fit_is_of_noise(fitting->fit))
        TRY(cover_horizons(fitting, error));
    else
        TRY(blend_horizons(fitting, &progress->survey.blend, error));
    progress->ahead = (View){.horizon = fix_spacing(fitting).longest};
    fitting->fit->horizon = fitting->tuner->horizon;
    sample_free(&fitting->sample);
    return SHEAVE_OK;
}

// ---- Parameters ----

static BlockGradients block_gradients(FitState *progress) {
    const Survey *survey = &progress->survey;
    int n = progress->fitting.place.n;
    double *gradients = NEW(progress->fitting.arena, double, (size_t)survey_blocks(survey) * (size_t)n);
    for (int block = 0; block < survey_blocks(survey); block++) {
        survey_tally(survey, VIEW_FITTED, block, 1, EVERY_SENSOR, &progress->tally);
        for (int i = 0; i < n; i++)
            gradients[block * n + i] = gram_gradient(progress->tally.scaled, n, progress->step, i);
    }
    return (BlockGradients){progress->fitting.study->log_count, survey->blocks, gradients};
}

static void conclude_parameters(void *context) {
    FitState *progress = context;
    Fitting *fitting = &progress->fitting;
    Fit *fit = fitting->fit;
    int n = fitting->place.n;
    fit->before = survey_misfits(&progress->survey, step_to_stated(fitting));
    fit->held_out = cross_validate(&progress->survey);
    fit->after = fit->held_out.worse ? fit->before : survey_misfits(&progress->survey, progress->step);
    fit->correlations = NEW(fitting->arena, double, (size_t)n *n);
    BlockGradients by_block = block_gradients(progress);
    const Interval *intervals = find_intervals(fitting->arena, &progress->quadratic, &by_block, fit->correlations);
    for (int i = 0; i < n; i++)
        fitting->place.x[i] += progress->step[i];
    fit->values = fitting->parameters;
    judge_unknowns(fitting->arena, fit, fitting->place.x, intervals);
}

static sheave_status calibrate(FitState *progress, sheave_error *error) {
    Fitting *fitting = &progress->fitting;
    TRY(settle_on_sample(progress, error));
    for (int i = 0; i < fitting->noise.n; i++) {
        const Fitted *level = &fitting->levels.items[i];
        progress->ratios[i] =
            reads_truth(fitting, level->sensor) ? 1 : pow(level->stated / unknown_value(level, fitting->noise.x[i]), 2);
    }
    for (int turn = 1;; turn++) {
        TRY(survey(progress, progress->ratios, error));
        // A last pass is not needed if the error expected after this step, judged by how the earlier steps shrank, is
        // far under an sd.
        double leftover = fmin(CAUTION * fitting->tuner->leftover, 1);
        fitting->fit->converged = leftover * quadratic_size(&progress->quadratic, progress->step) < 1;
        if (fitting->fit->converged || turn == MOST_SURVEYS)
            return arena_guard(fitting->arena, conclude_parameters, progress, error);
        take_step(fitting, &progress->quadratic, progress->step);
    }
}

// Away from the optimum the scatter of the readings means nothing, and is left out.
static void conclude_forecast(void *context) {
    FitState *progress = context;
    Fitting *fitting = &progress->fitting;
    Fit *fit = fitting->fit;
    double *no_step = NEW(fitting->arena, double, fitting->place.n);
    fit->before = fit->after = survey_misfits(&progress->survey, no_step);
    fit->values = fitting->parameters;
    judge_unknowns(fitting->arena, fit, no_step, find_intervals(fitting->arena, &progress->quadratic, NULL, NULL));
}

static sheave_status forecast(FitState *progress, sheave_error *error) {
    TRY(survey(progress, NULL, error));
    return arena_guard(progress->fitting.arena, conclude_forecast, progress, error);
}

// ---- Noise ----

static void conclude_noise(void *context) {
    FitState *progress = context;
    Fitting *fitting = &progress->fitting;
    Fit *fit = fitting->fit;
    fit->after = survey_misfits(&progress->survey, progress->step);
    if (fit->goal == FIT_KINDS)
        fit->held_out =
            (HeldOut){.after = misfits_at_ends(&progress->survey, NEW(fitting->arena, double, fitting->place.n)),
                      .horizon = progress->ahead.horizon};
    FOR_EACH (level, fitting->levels)
        *PUSH(fitting->arena, fit->values) = *level;
    judge_unknowns(fitting->arena, fit, fitting->noise.x,
                   find_intervals(fitting->arena, &fitting->tuner->best.levels, NULL, NULL));
    fit->values.count = 0;
    for (int i = 0; i < fitting->noise.n; i++)
        if (!is_dropped(fitting, i) && !reads_truth(fitting, fitting->levels.items[i].sensor))
            fit->values.items[fit->values.count++] = fit->values.items[i];
    fit->before = NEW(fitting->arena, Misfit, fitting->layout.sensors);
    for (int i = 0; i < fitting->layout.sensors; i++)
        fit->before[i] = (Misfit){.rms = NAN, .consistency = NAN};
}

static void note_stated_noise(void *context) {
    FitState *progress = context;
    Fitting *fitting = &progress->fitting;
    Fit *fit = fitting->fit;
    fit->before = survey_misfits(&progress->survey, progress->step);
    if (fit->held_out.after)
        fit->held_out.before = misfits_at_ends(&progress->survey, NEW(fitting->arena, double, fitting->place.n));
}

// A filter may well fail with the stated noise. Then there is nothing to compare the result with.
static sheave_status tune(FitState *progress, sheave_error *error) {
    Fitting *fitting = &progress->fitting;
    TRY(settle_on_sample(progress, error));
    TRY(survey(progress, NULL, error));
    TRY(arena_guard(fitting->arena, conclude_noise, progress, error));
    for (int i = 0; i < fitting->noise.n; i++)
        fitting->noise.x[i] *= reads_truth(fitting, fitting->levels.items[i].sensor);
    TRY(load_held_model(fitting, true, error));
    sheave_error failure = {0};
    sheave_status status = survey(progress, NULL, &failure);
    if (status == SHEAVE_OK)
        return arena_guard(fitting->arena, note_stated_noise, progress, error);
    return status == SHEAVE_ESTIMATE_FAILED ? SHEAVE_OK : fail(error, status, "%s", failure.message);
}

static sheave_status pursue(FitState *progress, sheave_error *error) {
    Fitting *fitting = &progress->fitting;
    TRY(hold_model(fitting, error));
    if (fitting->place.n == 0 && !fit_is_of_noise(fitting->fit))
        return SHEAVE_OK;
    TRY(arena_guard(fitting->arena, lay_out, progress, error));
    FitGoal goal = fitting->fit->goal;
    return (goal == FIT_PARAMETERS ? calibrate : goal == FIT_FORECAST ? forecast : tune)(progress, error);
}

sheave_status fit_run(Arena *arena, const Study *study, FitGoal goal, Fit *fit, sheave_error *error) {
    *fit = (Fit){.goal = goal};
    FitState progress = {.fitting = {.arena = arena, .study = study, .fit = fit}};
    sheave_status status = pursue(&progress, error);
    sample_free(&progress.fitting.sample);
    sheave_model_free(progress.fitting.model);
    return status;
}
