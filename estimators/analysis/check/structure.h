// What a mechanism is at an observer's present state: its freedom and its redundant constraints.
#ifndef ANALYSIS_CHECK_STRUCTURE_H
#define ANALYSIS_CHECK_STRUCTURE_H

#include "analysis/study.h"

#include <sheave/observer.h>

typedef struct Structure {
    int coordinates, constraints, freedom; // a slack line is no constraint
    int redundant, quaternions;            // of the constraints
    Texts redundant_parts;                 // those whose constraints depend on each other
    Texts slack_parts;
} Structure;

RAISES Structure structure_of(Arena *arena, const sheave_model *model, sheave_observer *observer);

// [rows] whether each constraint could give way with no sensor of position and no other constraint resisting or
// noticing.
RAISES const bool *can_open_unseen(Arena *arena, const sheave_model *model, sheave_observer *observer);

#endif
