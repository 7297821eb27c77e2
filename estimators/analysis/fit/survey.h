// One pass over all the logs, in constant memory. It leaves sums of squares that are functions of the parameters, block
// by block: enough for their next step, their intervals, and their judgement on blocks that are held out.
#ifndef ANALYSIS_FIT_SURVEY_H
#define ANALYSIS_FIT_SURVEY_H

#include "analysis/fit/fitting.h"

enum {
    FIFTHS = 5 // a log's blocks are a multiple of this
};

typedef enum ViewName {
    VIEW_FITTED, // by which the parameters are fitted
    VIEW_USUAL,  // as a run would see the logs
    VIEW_AHEAD,  // the same with fixes far apart
    VIEW_COUNT
} ViewName;

typedef struct Survey {
    Fitting *fitting;
    View views[VIEW_COUNT];
    Blend blend;              // of VIEW_FITTED
    int blocks;               // in each log
    double *sums;             // [views][logs][blocks][sensors + 1], each a count and two sums of squares
    int64_t *rejected;        // [logs][sensors]
    struct SurveyLane *lanes; // [logs]
} Survey;

// The readings of one sensor, or of all, in some blocks.
typedef struct GramSums {
    double readings;
    double *scaled, *plain; // squares of the innovations over their sds, and as they are
} GramSums;

enum {
    EVERY_SENSOR = -1
};

RAISES Survey survey_create(Fitting *fitting);
RAISES GramSums tally_create(Arena *arena, int parameters);

// With the views that the caller has set.
sheave_status survey_run(Survey *survey, sheave_error *error);

// Sums `count` blocks, numbered through all the logs.
void survey_tally(const Survey *survey, ViewName view, int first, int count, int sensor, GramSums *tally);

static inline int survey_blocks(const Survey *survey) {
    return survey->blocks * survey->fitting->study->log_count;
}

// ---- judgement.c. `step` is that of the parameters from where they were surveyed ----

// The step back to the priors' values. Those of an earlier fit may have seen the very readings that are held out.
RAISES double *step_to_stated(const Fitting *fitting);

// For each sensor, over all the logs.
RAISES Misfit *survey_misfits(const Survey *survey, const double *step);

// Over the last fifth of each log, in VIEW_AHEAD: the misfits of the fixes, or of all sensors if there are no fixes.
RAISES Misfit *misfits_at_ends(const Survey *survey, const double *step);

// Fits the parameters to all but one part of the logs in turn, and predicts that.
RAISES HeldOut cross_validate(const Survey *survey);

#endif
