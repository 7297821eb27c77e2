// Fits a model to logs: its parameters, or its noise. docs/methods.md describes the method.
#ifndef ANALYSIS_FIT_FIT_H
#define ANALYSIS_FIT_FIT_H

#include "analysis/study.h"
#include "model/model.h"

// Parameters and noise levels are always found together. The goal says which are the result.
typedef enum FitGoal {
    FIT_PARAMETERS,
    FIT_NOISE,    // the levels of the noise that the model has
    FIT_FORECAST, // moves nothing, and tells how well the parameters would be determined
    FIT_KINDS     // chooses the kinds of noise that suit the logs, and their levels
} FitGoal;

typedef enum FitVerdict {
    FIT_DETERMINED,
    FIT_AT_BOUND,
    FIT_WEAK,        // the logs add to what the model stated, but say less than it did
    FIT_CONFOUNDED,  // the logs determine only a combination with others
    FIT_NEGLIGIBLE,  // a noise level that the logs only bound from above; the bound is its value
    FIT_KEPT,        // a noise level that the logs only bound from below; the stated value is higher, and stands
    FIT_UNDETERMINED // the logs say less than the model did, and the stated value stands
} FitVerdict;

// A parameter, or the noise levels that the file states in one place.
typedef struct Fitted {
    const char *name, *unit;
    LIST(const char *) paths; // of the values, as --set names them
    int parameter;            // -1 for a noise level
    int sensor;               // whose reading noise it is, or -1
    double stated, stated_sd; // the prior; for a noise level, both sds are those of its logarithm
    double min, max;
    double former; // the file's value, which after an earlier fit is not the prior's

    // Of a noise level.
    const char *text; // as the file has it, or NULL for a default
    bool added;       // the model had no such noise
    Texts time_paths; // of a walk that could be made to die away
    double needed;    // FIT_KEPT: the least that covers the logs; otherwise 0
    double time;      // in which that walk dies away, or 0

    double value, sd;
    double alone_sd;  // if all the others were known
    double low, high; // the 95% interval
    FitVerdict verdict;
    const char *partners; // FIT_CONFOUNDED: the others' names
    bool logs_differ;     // the spread between logs is more than their own scatter explains, and sets the interval
} Fitted;
typedef LIST(Fitted) FittedList;

// How well one sensor's readings were predicted.
typedef struct Misfit {
    int64_t readings, rejected;
    double rms;         // of the innovations
    double consistency; // the mean of (innovation / sd)^2
} Misfit;

// Predictions of readings that took no part in the fit. Parameters are fitted to all but one log, or stretch of a log,
// in turn. Noise is fitted to all but the last fifth of each log.
typedef struct HeldOut {
    Misfit *before, *after; // [sensors] with no readings for a sensor that was not judged; NULL if none was
    double horizon;         // how many seconds ahead, or 0 for one reading
    bool by_logs;
    bool worse; // the fit predicts worse than the stated values, beyond chance; so those are kept
} HeldOut;

typedef struct FitPass {
    int number;
    double consistency; // of all readings together
} FitPass;

typedef struct Fit {
    FitGoal goal;
    FittedList values;
    double *correlations;   // [values][values], of parameters
    Texts zero_levels;      // noise levels that the file states as 0, which no factor can change
    Misfit *before, *after; // [sensors]; after a fit of parameters, still with the stated noise
    HeldOut held_out;
    double horizon;        // the seconds between the fixes that were used, or 0 for all
    double covered;        // the seconds ahead for which the process noise had to be raised, or 0
    int64_t sampled_rows;  // on which the noise was tuned
    LIST(FitPass) history; // the passes that succeeded
    int passes;
    bool converged;
} Fit;

static inline bool fit_is_of_noise(const Fit *fit) {
    return fit->goal == FIT_NOISE || fit->goal == FIT_KINDS;
}

// The result lives in the arena, and does not depend on the number of jobs. It has no values if there is nothing to
// fit.
sheave_status fit_run(Arena *arena, const Study *study, FitGoal goal, Fit *fit, sheave_error *error);

// The study's settings followed by those that put the result into the model.
RAISES Texts fit_settings(Arena *arena, const Study *study, const Fit *fit);

// Whether the logs rule out the stated value.
bool fit_contradicts(const Fitted *fitted);

#endif
