// What a log's readings say about some unknowns, from filters that run side by side with each unknown nudged.
//
// Unknowns are counted in their prior standard deviations.
#ifndef ANALYSIS_CHECK_EVIDENCE_H
#define ANALYSIS_CHECK_EVIDENCE_H

#include "analysis/replay.h"

// The variants of a pass.
enum {
    VARIANT_ANCHOR, // weighs and gates the readings for all the others
    VARIANT_CENTRE,
    VARIANT_NUDGED // and on, one for each unknown
};

typedef struct Evidence {
    int n, sensors;
    double nudge;      // the step from the centre to each nudged variant
    double *curvature; // [n][n], the lower triangle
    double *gradient;  // [n] scratch
    int64_t *readings; // [sensors]
} Evidence;

// Raises.
Evidence evidence_create(Arena *arena, int n, int sensors, double nudge);

void evidence_take(Evidence *evidence, const Stretch *stretch);

// [n][n], with the prior. Raises.
double *evidence_covariance(Arena *arena, const Evidence *evidence);

#endif
