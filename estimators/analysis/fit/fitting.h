// A fit under way.
#ifndef ANALYSIS_FIT_FITTING_H
#define ANALYSIS_FIT_FITTING_H

#include "analysis/fit/adjoint.h"
#include "analysis/fit/unknowns.h"
#include "analysis/replay.h"

// Part of one log, in windows that begin evenly along it.
typedef struct Excerpt {
    Transcript transcript;
    int log, windows;
    int64_t rows;      // over which the windows are spread
    size_t bytes;      // that each window may take
    int64_t *lengths;  // [windows] in rows, as the first recording found them
    int64_t row_count; // recorded
    Adjoint adjoint;
} Excerpt;

// As much of the logs as a bounded memory holds. The noise is tuned on this.
typedef struct LogSample {
    LIST(Excerpt) excerpts;
    Arena arena;    // of the adjoints
    double *levels; // [levels] as they were recorded
    double *dwells; // [sensors] as in a View
    bool measured;  // the windows have their lengths
} LogSample;

enum {
    MOST_BLENDED = 4
};

// The horizons at which the parameters are fitted: the tuner's, and then each twice the last. They are weighted
// equally, after each is scaled by how its fixes' errors compare with what the noise predicts.
typedef struct Blend {
    int count;
    double fix_weights[MOST_BLENDED];
} Blend;

typedef struct Tuner Tuner;

typedef struct Fitting {
    Arena *arena;
    const Study *study;
    Fit *fit;
    FittedList parameters, levels;
    Unknowns place, noise; // the search's position: in the parameters, and in the levels

    // The model with the parameters among its states, and held there.
    sheave_model *model;
    const sheave_kernel *kernel;
    FitLayout layout;
    bool *fixes;       // as in FitLayout
    bool dead_reckons; // other sensors carry the estimate between fixes, so distant fixes show the parameters
    bool fixless;      // the logs hold no fix, so every sensor counts as one
    int *level_groups; // [the model's levels] each one's among `levels`, or -1
    double *mixing;    // as in FitLayout
    double *values;    // [the model's parameters] scratch

    struct Lineage *lineages; // [logs]: which hypotheses won, once that is known

    LogSample sample;
    Tuner *tuner;
} Fitting;

static inline bool reads_truth(const Fitting *fitting, int sensor) {
    return sensor >= 0 &&
           sensor >= sheave_model_count(fitting->study->model, SHEAVE_SENSORS) - fitting->study->true_sensors;
}

// ---- held.c ----

// Lists the parameters and the levels that the model has, and loads it.
sheave_status hold_model(Fitting *fitting, sheave_error *error);

// Again, after levels were added or given a time; or with only the noise that the file states.
sheave_status load_held_model(Fitting *fitting, bool as_stated, sheave_error *error);

// Runs the model at the present parameters over the study's logs. The replay's `begin` must call hold_levels().
sheave_status run_pass(Fitting *fitting, Replay replay, sheave_error *error);
sheave_status hold_levels(const Fitting *fitting, sheave_observer *observer, sheave_error *error);

// Adds a pass to the fit's history. It is an error if there were no readings.
RAISES void note_pass(Fitting *fitting, double squares, int64_t readings);

// ---- scout.c ----

// Finds which hypothesis wins in each log, so that the passes record that one alone, from its first row.
sheave_status scout_hypotheses(Fitting *fitting, const Variant *variant, sheave_error *error);

// ---- sample.c ----

// Spreads the windows over a share of each log, from its beginning.
RAISES void sample_plan(Fitting *fitting, double share);

// At the present parameters and levels.
sheave_status sample_record(Fitting *fitting, sheave_error *error);

// Times between fixes, or between readings of any sensor. The times are 0 if there are too few.
typedef struct Spacing {
    bool any;
    double usual;
    double longest; // the longest horizon that leaves enough fixes to judge by
    double whole;   // the horizon that spans nearly a whole run
} Spacing;
Spacing sample_spacing(const LogSample *sample, bool any_sensor);

// The fixes' spacing. In logs with no fixes, the longest horizon is limited to a few rows.
Spacing fix_spacing(const Fitting *fitting);

void sample_free(LogSample *sample);

// ---- candidates.c and kinds.c ----

// Adds the levels that the model could have, too small to matter. A fit of parameters gets only those of sensors, which
// cost it nothing.
RAISES void list_other_kinds(Fitting *fitting);

static inline bool is_dropped(const Fitting *fitting, int level) {
    return fitting->levels.items[level].added && fitting->noise.low[level] == fitting->noise.high[level];
}

// After settle(): keeps the added levels that the sample needs, and drops the rest.
sheave_status choose_kinds(Fitting *fitting, sheave_error *error);

#endif
