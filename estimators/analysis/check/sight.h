// Observability: what a model's sensors cannot see along one log. docs/methods.md describes the method.
#ifndef ANALYSIS_CHECK_SIGHT_H
#define ANALYSIS_CHECK_SIGHT_H

#include "analysis/study.h"

typedef struct Sight {
    Texts reading, silent; // sensors with and without readings
    Texts drifting;        // states that are unseen, and ever less certain
    Texts unseen;          // the others that are unseen
    Texts hidden_slack;    // lines
    bool moved;            // some coordinate or signal changed by far more than its uncertainty
} Sight;

// The study has one log, and its model has sensors. The result lives in the arena.
sheave_status sight_run(Arena *arena, const Study *study, Sight *sight, sheave_error *error);

#endif
