// Errors and NEES of estimates against a truth, matched by time, in constant memory.
//
// Stamps within a microsecond are the same moment. Otherwise the more finely sampled of the two is interpolated
// linearly to the other's stamps, so that a gap in the truth is never filled in.
#ifndef ANALYSIS_SCORE_H
#define ANALYSIS_SCORE_H

#include "core/rows.h"

#include <sheave/model.h>

// The sums for one quantity. Starts zeroed.
typedef struct Score {
    int64_t count, scaled, inside; // errors; those that had an sd; those of them within three of it
    double sum, squares, largest, scaled_squares;
    int64_t beyond_three, beyond_thousand; // sds, counted by a Scorer: an sd of 0 allows for the truth's rounding alone
} Score;

// Counts one error: estimate minus truth. An sd that is NaN or next to nothing leaves it out of the NEES.
void score_add(Score *score, double error, double sd);
void score_merge(Score *into, const Score *from);

// Each is NaN if nothing was counted.
double score_rms(const Score *score);
double score_mean(const Score *score);
double score_nees(const Score *score);   // the mean of (error / sd)^2: near 1 if the sds are right
double score_inside(const Score *score); // the share within three sds

// Whether whole turns are an error.
typedef enum Turns {
    TURNS_COUNT,         // it is no angle
    TURNS_FORGIVEN,      // a direction
    TURNS_UNLESS_WRAPPED // they count, as a drum's do, unless the truth is seen to wrap
} Turns;

Turns turns_of(const sheave_model *model, int column);

// Where a cell of the truth's rows belongs among the estimates.
typedef struct ScoredColumn {
    int cell, column;
    Turns turns;
} ScoredColumn;

typedef struct ScoreRequest {
    RowSource *truth; // in order of time; it is read once, from where it stands
    const ScoredColumn *columns;
    int count;
    int64_t from, to; // moments outside are not scored; INT64_MIN and INT64_MAX for all
} ScoreRequest;

typedef struct Scorer Scorer;

sheave_status scorer_create(const ScoreRequest *request, Scorer **scorer, sheave_error *error);
void scorer_free(Scorer *scorer);

// Takes the estimates of one moment, later than the last. `sds` may be NULL; a value that is NaN is not scored.
sheave_status scorer_add(Scorer *scorer, int64_t time, const double *values, const double *sds, sheave_error *error);

// For plots: the truth beside the last estimates, one for each of the request's columns; NaN where none was scored.
const double *scorer_truth(const Scorer *scorer);

// One score for each of the request's columns.
const Score *scorer_scores(const Scorer *scorer);

#endif
