// Finds the noise levels and the parameters that make the sample most likely, and the horizon at which to judge them.
#ifndef ANALYSIS_FIT_TUNING_H
#define ANALYSIS_FIT_TUNING_H

#include "analysis/fit/fitting.h"

// The sample's likelihood at one set of levels.
typedef struct Tuned {
    double *x;                // [levels]
    double cost;              // minus twice the log-likelihood, with the priors
    double *step;             // [parameters] the best step from the values at which the sample was recorded
    Quadratic parameters;     // the cost about those values
    double *gram, *fix_gram;  // as in Adjoint
    double fix_log_variances; // likewise
    int64_t readings, fixes;  // that were used
    double *expected, *found; // [levels] as in Adjoint
    Quadratic levels;
} Tuned;

struct Tuner {
    Tuned best, trial;
    double horizon;
    double *centres, *weights; // [levels] the prior's cost is weight * (x - centre)^2
    double *ratios, *move;     // [levels] scratch
    double *each_row, *ahead;  // [levels] the best with every fix, and at the horizon
    double *near_step;         // [parameters] the best with every fix
    double *last_levels;       // [levels] with which the filter last ran
    double *last_step;         // [parameters] since then
    double leftover;           // the size of a step of the parameters over that of the last large one before it
    Quadratic damped;
};

// ---- tuning.c ----

RAISES Tuner *tuner_create(Arena *arena, int parameters, int levels);

// Fills `tuned` at its x. The derivatives by the levels cost a backward pass.
sheave_status tuner_evaluate(Fitting *fitting, double horizon, bool with_derivatives, Tuned *tuned,
                             sheave_error *error);

// Moves the fit's levels to the best at the tuner's horizon, and leaves that in its `best`. If `waking`, levels that
// are too small to show are first raised until they do.
sheave_status tune_levels(Fitting *fitting, bool waking, sheave_error *error);

// ---- horizons.c ----

// A horizon that is to be used without a test, or 0.
double forced_horizon(const Fitting *fitting);

// Sets the tuner's horizon to the longest at which the fixes contradict its best fit, if there is one.
sheave_status find_horizon(Fitting *fitting, sheave_error *error);

sheave_status blend_horizons(Fitting *fitting, Blend *blend, sheave_error *error);

// Raises the process noise until it covers the errors of the fixes, up to whole logs ahead. What a model lacks makes
// errors that grow faster than any noise, and the sensors that read in every row outweigh them in a likelihood.
sheave_status cover_horizons(Fitting *fitting, sheave_error *error);

// ---- mirage.c ----

// After settle(): removes from the parameters' gradients the information that comes only from the linearisation.
sheave_status dispel_mirages(Fitting *fitting, sheave_error *error);

// ---- rounds.c ----

// Moves the parameters by the step, or less. Tells whether that is more than about an sd.
bool take_step(Fitting *fitting, const Quadratic *quadratic, const double *step);

// Records the sample and moves the levels and the parameters, again and again until they converge.
sheave_status settle(Fitting *fitting, sheave_error *error);

#endif
