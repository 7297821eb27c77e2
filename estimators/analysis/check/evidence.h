// What a log's readings say about an error in the estimate at one moment. The error is a sum of n unknowns, each of
// which is counted in its prior standard deviation.
//
// One filter, the centre, carries the error along by its own Jacobians. That gives every innovation's gradient by the
// unknowns, as the rows of a matrix A. But these Jacobians are taken at corrected estimates, and so can seem to show
// what a symmetry hides, such as a robot's turn about its only beacon. Whole copies of the filter keep the symmetry. A
// few are therefore nudged, along the columns of V, and their innovations give W, which would be A V if A were right.
#ifndef ANALYSIS_CHECK_EVIDENCE_H
#define ANALYSIS_CHECK_EVIDENCE_H

#include "analysis/check/spaces.h"
#include "analysis/replay.h"
#include "observer/chain.h"

// How far a copy is displaced, in prior sds.
#define NUDGE 1e-5

typedef struct RecordedUpdate {
    double variance; // of the innovation
    int64_t reading; // row * sensors + sensor, or -1 for an update that no sensor made
} RecordedUpdate;

typedef struct Evidence {
    Recorder recorder;
    Chain chain;
    Dense directions; // V, a direction to a row
    bool corrects;    // they are orthonormal, and A + (W - A V) V' takes the place of A
    Dense curvature;  // A'A, the lower triangle
    Dense dispute;    // (W - A V)' A
    bool *touched;    // [n] some reading has corrected that state

    // Since the last stretch.
    int recorded;
    RecordedUpdate *updates;
    double *gradients; // [recorded][PADDED(n)], the rows of A
} Evidence;

// For one pass over a log of so many rows, with a copy for each direction.
RAISES Evidence *evidence_create(Arena *arena, const sheave_model *model, int64_t rows, Dense directions,
                                 bool corrects);

// Starts recording the centre, whose error is `effects` [n][n] times the unknowns.
void evidence_begin(Evidence *evidence, sheave_observer *centre, const double *effects);

// After each later step of the centre.
void evidence_end_row(Evidence *evidence, const sheave_observer *centre, int64_t row);

// Adds a stretch of rows. Among its variants, the copies come straight after `centre`.
void evidence_take(Evidence *evidence, const Stretch *stretch, int centre, int sensors);

// The unknowns' covariance, given the prior and the readings.
RAISES Dense evidence_covariance(Arena *arena, const Evidence *evidence);

// Random directions, for a first pass.
RAISES Dense probing_directions(Arena *arena, int count, int n);

// After such a pass: orthonormal directions in which A may show what the copies do not. Often there are none.
RAISES Dense disputed_directions(Arena *arena, const Evidence *evidence, Dense covariance);

#endif
