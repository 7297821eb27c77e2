// Judges a model on a log, tries the mistakes that people make, and ranks them by the likelihood of the readings.
// docs/methods.md describes the method.
#ifndef ANALYSIS_CULPRITS_CULPRITS_H
#define ANALYSIS_CULPRITS_CULPRITS_H

#include "analysis/diagnosis/finding.h"
#include "analysis/recording.h"

typedef struct Culprits {
    // The culprits, the likeliest first, and what is still in doubt once they are mended. If there is none, the
    // findings on the run as it is.
    Findings findings;
    int found, tried;
    Verdict unmended; // of the run as it is
} Culprits;

// The study gives the model, the jobs and the progress; its logs are not read. If the run over all of `log` gives no
// cause for doubt, mistakes are tried on its first `rows` alone. The result lives in the arena, and does not depend on
// the number of jobs.
sheave_status culprits_find(Arena *arena, const Study *study, const Recording *log, int64_t rows, Culprits *culprits,
                            sheave_error *error);

#endif
