// How well the readings were predicted before and after a fit, and whether that holds for those that took no part.
#include "analysis/fit/survey.h"

enum {
    ENOUGH_LOGS = 3 // with so many, whole logs are held out in place of blocks
};

// A misfit holds sums until it is finished.
static void add_misfit(Misfit *misfit, const GramSums *tally, int parameters, const double *step) {
    misfit->readings += (int64_t)tally->readings;
    misfit->rms += gram_value(tally->plain, parameters, step);
    misfit->consistency += gram_value(tally->scaled, parameters, step);
}

static Misfit *finished(Misfit *misfits, int sensors) {
    for (Misfit *misfit = misfits; misfit < misfits + sensors; misfit++) {
        misfit->rms = misfit->readings ? sqrt(misfit->rms / (double)misfit->readings) : NAN;
        misfit->consistency = misfit->readings ? misfit->consistency / (double)misfit->readings : NAN;
    }
    return misfits;
}

Misfit *survey_misfits(const Survey *survey, const double *step) {
    const Fitting *fitting = survey->fitting;
    int sensors = fitting->layout.sensors;
    Misfit *misfits = NEW(fitting->arena, Misfit, sensors);
    GramSums tally = tally_create(fitting->arena, fitting->place.n);
    for (int i = 0; i < sensors; i++) {
        survey_tally(survey, VIEW_USUAL, 0, survey_blocks(survey), i, &tally);
        add_misfit(&misfits[i], &tally, fitting->place.n, step);
        for (int log = 0; log < fitting->study->log_count; log++)
            misfits[i].rejected += survey->rejected[log * sensors + i];
    }
    return finished(misfits, sensors);
}

// Where there are fixes, they tell how far the estimate strays. The other sensors only tell their own noise.
static void add_judged(const Survey *survey, int first, int count, const double *step, GramSums *tally,
                       Misfit *misfits) {
    const FitLayout *layout = &survey->fitting->layout;
    for (int i = 0; i < layout->sensors; i++) {
        survey_tally(survey, VIEW_AHEAD, first, count, i, tally);
        if (layout->fixes[i])
            add_misfit(&misfits[i], tally, layout->parameters, step);
    }
}

Misfit *misfits_at_ends(const Survey *survey, const double *step) {
    const Fitting *fitting = survey->fitting;
    Misfit *misfits = NEW(fitting->arena, Misfit, fitting->layout.sensors);
    GramSums tally = tally_create(fitting->arena, fitting->place.n);
    int count = survey->blocks / FIFTHS;
    for (int log = 0; log < fitting->study->log_count; log++)
        add_judged(survey, (log + 1) * survey->blocks - count, count, step, &tally, misfits);
    return finished(misfits, fitting->layout.sensors);
}

// On held-out rows, a fit costs about 1 more for each parameter than even the true values do. That much is chance.
static bool is_worse(double loss, int parameters) {
    return loss > 10 + 3 * parameters;
}

// Whether the judged sensors' errors have grown, on the geometric mean, by more than chance and a tenth.
static bool strays_further(const HeldOut *held, int sensors) {
    double growth = 0, judged = 0, readings = 0;
    for (int i = 0; i < sensors; i++) {
        if (!(held->before[i].rms > 0 && held->after[i].rms > 0))
            continue;
        growth += log(held->after[i].rms / held->before[i].rms);
        judged++;
        readings += (double)held->after[i].readings;
    }
    return growth / judged > fmax(2 / sqrt(readings), log(1.1));
}

HeldOut cross_validate(const Survey *survey) {
    const Fitting *fitting = survey->fitting;
    Arena *arena = fitting->arena;
    int n = fitting->place.n, sensors = fitting->layout.sensors;
    HeldOut held = {NEW(arena, Misfit, sensors), NEW(arena, Misfit, sensors), survey->views[VIEW_AHEAD].horizon,
                    .by_logs = fitting->study->log_count >= ENOUGH_LOGS};
    GramSums rest = tally_create(arena, n), part = tally_create(arena, n);
    Quadratic quadratic = quadratic_create(arena, n);
    double *step = NEW(arena, double, n), *back = step_to_stated(fitting), loss = 0;
    survey_tally(survey, VIEW_FITTED, 0, survey_blocks(survey), EVERY_SENSOR, &rest);
    for (int first = 0, count = held.by_logs ? survey->blocks : 1; first < survey_blocks(survey); first += count) {
        survey_tally(survey, VIEW_FITTED, first, count, EVERY_SENSOR, &part);
        gram_merge(rest.scaled, n, -1, part.scaled);
        quadratic_of_gram(&quadratic, rest.scaled, fitting->place.x);
        gram_merge(rest.scaled, n, 1, part.scaled);
        if (!quadratic_minimise(&quadratic, &fitting->place, step))
            return (HeldOut){0};
        loss += gram_value(part.scaled, n, step) - gram_value(part.scaled, n, back);
        add_judged(survey, first, count, back, &part, held.before);
        add_judged(survey, first, count, step, &part, held.after);
    }
    finished(held.before, sensors);
    finished(held.after, sensors);
    held.worse = is_worse(loss, n) || strays_further(&held, sensors);
    return held;
}

double *step_to_stated(const Fitting *fitting) {
    double *step = NEW(fitting->arena, double, fitting->place.n);
    for (int i = 0; i < fitting->place.n; i++)
        step[i] = -fitting->place.x[i];
    return step;
}
