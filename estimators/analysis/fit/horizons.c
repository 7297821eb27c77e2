// The noise levels that best predict the next reading are not always the best in use. That likelihood is dominated by
// jitter in the timing, or by fixes that were smoothed, which bias both the geometry and the slip. So a result must
// also hold at longer horizons, where only fixes that are far apart are used.
#include "analysis/chi_square.h"
#include "analysis/fit/tuning.h"

#include <string.h>

enum {
    HORIZON_RATIO = 4,
    MANY_SAMPLES = 3,
    PRIOR_FIXES = 2,
    COVERED_HALVINGS = 4,
    MOST_RAISES = 8
};

// The fixes' mean NIS may be off by this factor, beyond chance, and do no harm. The second is for logs with no fixes,
// where the horizon leaves out every sensor, as real use seldom does.
static const double HARMLESS_MISFIT = 1.3, HARMLESS_UNREAD = 2;

// A level is raised if it explains at least this share of what the most important level does, in the fixes' variance.
static const double TELLING_SHARE = 0.3;

// Raising a level by the factor f must shrink the misfit by f to this power. Otherwise that noise was not the cause,
// and the raise is undone.
static const double LEAST_HELP = 0.2;

// A chi-square exceeds this once in a thousand.
static double rare_chi_square(double freedom) {
    return freedom * mean_square_quantile(freedom, 3.09);
}

// Evaluates the trial at the fit's levels, and gives the mean square of its fixes at the best parameters; or NaN.
static sheave_status look_ahead(Fitting *fitting, double horizon, bool with_derivatives, double *misfit,
                                sheave_error *error) {
    Tuner *tuner = fitting->tuner;
    Tuned *ahead = &tuner->trial;
    memcpy(ahead->x, fitting->noise.x, sizeof(double) * (size_t)fitting->noise.n);
    TRY(tuner_evaluate(fitting, horizon, with_derivatives, ahead, error));
    double squares = gram_value(ahead->fix_gram, fitting->place.n, tuner->best.step);
    *misfit = isfinite(ahead->cost) && ahead->fixes > 0 ? squares / (double)ahead->fixes : NAN;
    return SHEAVE_OK;
}

// Whether the fixes' innovations have the wrong size, or call for other parameters than `near` has.
static bool contradicts(Tuned *ahead, const Tuned *near, double misfit, double harmless) {
    int parameters = ahead->parameters.n;
    if (fabs(log(misfit)) > log(harmless) + 3 * sqrt(2 / (double)ahead->fixes))
        return true;
    double *difference = ahead->parameters.aim;
    for (int i = 0; i < parameters; i++)
        difference[i] = ahead->step[i] - near->step[i];
    return parameters > 0 && quadratic_size(&ahead->parameters, difference) > misfit * rare_chi_square(parameters);
}

// If the logs are much longer than the sample, a bias too small for the sample to show may still exceed the intervals.
// The longest horizon is then used untested.
double forced_horizon(const Fitting *fitting) {
    bool plenty = study_rows(fitting->study) > MANY_SAMPLES * fitting->fit->sampled_rows;
    return plenty && fitting->dead_reckons && !fit_is_of_noise(fitting->fit) ? fix_spacing(fitting).longest : 0;
}

sheave_status find_horizon(Fitting *fitting, sheave_error *error) {
    Tuner *tuner = fitting->tuner;
    Spacing fixes = fix_spacing(fitting);
    for (double horizon = fixes.longest, misfit; horizon > 2 * fixes.usual; horizon /= HORIZON_RATIO) {
        TRY(look_ahead(fitting, horizon, false, &misfit, error));
        if (contradicts(&tuner->trial, &tuner->best, misfit, fitting->fixless ? HARMLESS_UNREAD : HARMLESS_MISFIT)) {
            tuner->horizon = horizon;
            break;
        }
    }
    return SHEAVE_OK;
}

// A few fixes give their variance only roughly, so each weight is shrunk towards 1, as if by PRIOR_FIXES more fixes.
sheave_status blend_horizons(Fitting *fitting, Blend *blend, sheave_error *error) {
    const Tuner *tuner = fitting->tuner;
    const Tuned *ahead = &tuner->trial;
    double whole = fix_spacing(fitting).whole, horizon = tuner->horizon, misfit;
    for (int i = 0; horizon > 0 && horizon <= whole && i < MOST_BLENDED; i++, horizon *= 2) {
        TRY(look_ahead(fitting, horizon, false, &misfit, error));
        double freedom = (double)ahead->fixes - fitting->place.n;
        if (isnan(misfit) || freedom < PRIOR_FIXES)
            break;
        blend->fix_weights[i] =
            (freedom + PRIOR_FIXES) / (gram_value(ahead->fix_gram, fitting->place.n, ahead->step) + PRIOR_FIXES);
        blend->count = i + 1;
    }
    return SHEAVE_OK;
}

// ---- Covering ----

// Marks in the tuner's `move` the process noise behind the fixes' variance: the levels that explain more with the fixes
// than without them. Sets *any if there is one.
static sheave_status mark_drifts(Fitting *fitting, double horizon, bool *any, sheave_error *error) {
    Tuner *tuner = fitting->tuner;
    double *shares = tuner->move, misfit, most = 0;
    TRY(look_ahead(fitting, horizon, true, &misfit, error));
    memcpy(shares, tuner->trial.expected, sizeof(double) * (size_t)fitting->noise.n);
    TRY(look_ahead(fitting, INFINITY, true, &misfit, error));
    for (int i = 0; i < fitting->noise.n; i++) {
        bool open = fitting->levels.items[i].sensor < 0 && !is_dropped(fitting, i);
        shares[i] = open ? shares[i] - tuner->trial.expected[i] : 0;
        most = fmax(most, shares[i]);
    }
    for (int i = 0; i < fitting->noise.n; i++)
        shares[i] = shares[i] > TELLING_SHARE * most;
    *any = most > 0;
    return SHEAVE_OK;
}

// Multiplies the marked levels' variances by the factor.
static void raise_marked(Fitting *fitting, double factor) {
    for (int i = 0; i < fitting->noise.n; i++)
        fitting->noise.x[i] += fitting->tuner->move[i] * log(factor) / (2 * NOISE_LOG_SD);
}

static sheave_status cover(Fitting *fitting, double horizon, sheave_error *error) {
    Tuner *tuner = fitting->tuner;
    double misfit;
    TRY(look_ahead(fitting, horizon, false, &misfit, error));
    double count = (double)tuner->trial.fixes;
    bool raising = misfit * count > HARMLESS_MISFIT * rare_chi_square(count);
    if (raising)
        TRY(mark_drifts(fitting, horizon, &raising, error));
    for (int turn = 0; raising && turn < MOST_RAISES && misfit > 1.05; turn++) {
        double before = misfit;
        raise_marked(fitting, before);
        TRY(look_ahead(fitting, horizon, false, &misfit, error));
        raising = misfit < pow(before, 1 - LEAST_HELP);
        if (raising)
            fitting->fit->covered = horizon;
        else
            raise_marked(fitting, 1 / before);
    }
    return SHEAVE_OK;
}

// Whether the estimate strays ever further between fixes, as dead reckoning does.
static sheave_status strays(Fitting *fitting, Spacing fixes, bool *growing, sheave_error *error) {
    const Tuned *ahead = &fitting->tuner->trial;
    double misfit;
    TRY(look_ahead(fitting, fixes.whole / HORIZON_RATIO, false, &misfit, error));
    double nearer = ahead->fix_log_variances / (double)ahead->fixes;
    TRY(look_ahead(fitting, fixes.whole, false, &misfit, error));
    *growing = ahead->fix_log_variances / (double)ahead->fixes - nearer > log(1.2);
    return SHEAVE_OK;
}

// If no one level suits all horizons, the errors come from something that the model lacks, and so depend on the motion.
// Logs of one motion can then show that a level is too low, but not that it is too high for other motions. So no such
// level is lowered below its stated value.
static sheave_status keep_stated_drifts(Fitting *fitting, Spacing fixes, sheave_error *error) {
    bool any;
    TRY(strays(fitting, fixes, &any, error));
    if (any)
        TRY(mark_drifts(fitting, fixes.longest, &any, error));
    for (int i = 0; any && i < fitting->noise.n; i++) {
        Fitted *level = &fitting->levels.items[i];
        if (fitting->tuner->move[i] && level->text && fitting->noise.x[i] < 0) {
            level->needed = unknown_value(level, fitting->noise.x[i]);
            fitting->noise.x[i] = 0;
        }
    }
    return SHEAVE_OK;
}

sheave_status cover_horizons(Fitting *fitting, sheave_error *error) {
    Spacing fixes = fix_spacing(fitting);
    for (int halvings = COVERED_HALVINGS; fixes.whole > 0 && halvings >= 0; halvings--)
        TRY(cover(fitting, ldexp(fixes.whole, -halvings), error));
    bool inexact = fitting->tuner->horizon > 0 || fitting->fit->covered > 0;
    return inexact && fixes.whole > 0 ? keep_stated_drifts(fitting, fixes, error) : SHEAVE_OK;
}
