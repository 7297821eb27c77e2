// The poses that a check shows: the start as it is assembled and as it is stated, and its natural modes.
// They are made in the poser's arena.
#ifndef ANALYSIS_POSES_START_H
#define ANALYSIS_POSES_START_H

#include "analysis/check/stability.h"
#include "analysis/poses/poser.h"

// One pose, or several at even steps of time.
typedef struct Clip {
    double *poses; // [count][width]; NULL if there is nothing to show
    int count;
    double *misses; // [glyphs] by how many metres each one's constraints are missed; or NULL
} Clip;

// This and the next leave the poser at that start.
RAISES Clip clip_of_start(Poser *poser, const sheave_observer *observer);

// Where the search ends for a start that cannot be assembled: with what the observer was fed, or if that is NULL, with
// the inputs that the model simulates. Nothing, if an input that places the mechanism has no value.
RAISES Clip clip_of_failed_start(Poser *poser, const sheave_observer *observer);

// Gives each coordinate the start that the file states or guesses for it, if it does; nothing, if the eye would see no
// difference. The poser is left as it was.
RAISES Clip clip_as_stated(Poser *poser);

// One cycle of an oscillation, from its farthest point; or the growth of a mode that does not oscillate. Its size is
// chosen to be seen, and its lines are marked as they are at rest. It leaves the poser at that rest.
RAISES Clip clip_of_mode(Poser *poser, const Stability *stability, const Mode *mode);

enum {
    MODE_POSES = 24
};

#endif
