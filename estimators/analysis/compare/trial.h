// One log with its truth, and the marks that an estimator gets on it.
#ifndef ANALYSIS_COMPARE_TRIAL_H
#define ANALYSIS_COMPARE_TRIAL_H

#include "analysis/recording.h"
#include "analysis/score.h"
#include "analysis/study.h"

#include <sheave/observer.h>

// The two vectors that are scored.
typedef enum ScoredVector {
    POSITION,
    VELOCITY,
    VECTORS
} ScoredVector;

typedef enum Measure {
    MEASURE_ERROR,                                // + ScoredVector: the RMS length of the error
    MEASURE_NEES = MEASURE_ERROR + VECTORS,       // + ScoredVector: the mean of (error / sd)^2 over its components
    MEASURE_CONSISTENCY = MEASURE_NEES + VECTORS, // the mean of (innovation / sd)^2, for the sensor where it is largest
    MEASURE_CONSTRAINT,                           // the largest violation after any step
    MEASURE_STEP_TIME,                            // processor seconds
    MEASURES
} Measure;

typedef struct Marks {
    double measures[MEASURES]; // NaN where one does not apply
    int64_t moments;           // that were scored
} Marks;

Marks no_marks(void);

// A column of the models that are compared.
typedef struct Target {
    const char *name;
    ScoredVector vector;
    int cell;     // in the truth's rows, or -1 if it is only there to be differenced
    int integral; // for a velocity: the target that it is the rate of, or -1
    Turns turns;
} Target;

typedef struct Scoring {
    Texts columns;              // every model is loaded with these
    LIST(Target) targets;       // one for each of those columns; none where there is no truth
    const char *units[VECTORS]; // NULL for a vector that is not scored
    int64_t from, to;
} Scoring;

// A callback that long work calls now and then. If it returns a failure, the work ends with that.
typedef struct Pulse {
    sheave_status (*beat)(void *context, sheave_error *error);
    void *context;
} Pulse;

static inline sheave_status pulse_at(const Pulse *pulse, int64_t row, sheave_error *error) {
    return pulse && row % 64 == 0 ? pulse->beat(pulse->context, error) : SHEAVE_OK;
}

typedef struct Trial {
    const Scoring *scoring;
    const Recording *log, *truth;
    const Pulse *pulse; // may be NULL
} Trial;

// Whether a row is the last of its stamp, and so the one to be scored.
static inline bool ends_stamp(const Recording *rows, int64_t index) {
    return index + 1 == rows->count || rows->rows[index + 1].time != rows->rows[index].time;
}

// ---- judge.c ----

typedef struct Judge {
    const Scoring *scoring;
    Playback truth;
    Scorer *scorer;
    ScoredColumn *columns; // [count]
    int count;
    double *values, *sds, *true_values; // [targets]
    Arena arena;
} Judge;

// The judge must stay in one place, and be freed even if this fails.
sheave_status judge_start(Judge *judge, const Trial *trial, sheave_error *error);

// Scores judge->values and judge->sds, which start as NaN, and fills judge->true_values.
void judge_add(Judge *judge, int64_t time);

// A vector gets a mark only if all of its components were scored.
void judge_mark(const Judge *judge, Marks *marks);
void judge_free(Judge *judge);

// Marks the rows of another program. Each holds the targets' values, then their sds.
sheave_status mark_result(const Trial *trial, const Recording *result, Marks *marks, sheave_error *error);

// ---- filtering.c ----

// Sees every step. `judge` is NULL for a row that is not scored.
typedef struct Spectator {
    void (*see)(void *context, sheave_observer *observer, int64_t time, const Judge *judge);
    void *context;
} Spectator;

// `spectator` may be NULL.
sheave_status mark_filter(const Trial *trial, const sheave_model *model, const sheave_kernel *kernel,
                          const Spectator *spectator, Marks *marks, sheave_error *error);

// ---- baselines.c: the positions that the readings alone give, and then ... ----

// ... their backward differences.
sheave_status mark_differences(const Trial *trial, const sheave_model *model, Marks *marks, sheave_error *error);

// ... an alpha-beta-gamma tracker, its gains tuned against this trial's truth for each vector on its own.
sheave_status mark_tracker(const Trial *trial, const sheave_model *model, Marks *marks, sheave_error *error);

#endif
