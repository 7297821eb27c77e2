// The poses of a run of any length, in bounded memory.
//
// Time is cut into cells of 2^shift nanoseconds, and each keeps the pose of one real row as its frame. A line is marked
// in a frame if it was slack or overloaded at any row of the cell. When there are too many, the cells double.
#ifndef ANALYSIS_POSES_FILM_H
#define ANALYSIS_POSES_FILM_H

#include "analysis/poses/poser.h"

#include <sheave/smoother.h>

#include <pthread.h>

typedef struct Frame {
    int64_t time;
    bool has_truth;
    double *state; // until film_finish(): the poser's memory, and then the truth minus the estimate, [columns]
    double pose[];
} Frame;

typedef struct Film {
    Poser *poser; // needed until film_finish()
    PoseLayout layout;
    Frame **frames; // [count], in order of time
    int count, limit, shift;
    int64_t rows;
    bool *given; // [columns]: the truth has had a value for it, and that places the mechanism
    bool out_of_memory;

    bool smoothed; // rows come from last to first, on several threads
    int64_t from, to;
    pthread_mutex_t lock;
} Film;

// This and film_finish() give false if memory ran out. Free the film even then.
bool film_start(Film *film, Poser *poser);
void film_free(Film *film);

// Takes the observer's present estimate as a row.
void film_add_row(Film *film, int64_t time, const sheave_observer *observer);

// In place of that: takes the rows between two times while the smoother finishes.
void film_watch_smoother(Film *film, sheave_smoother *smoother, int64_t from, int64_t to);

// After the row of that time: its columns, and their truth or NaN. A frame whose own row has no truth is shown with the
// errors of the first row in its cell that has.
void film_add_truth(Film *film, int64_t time, const double *values, const double *truth);

// Places the truth in each frame. After that the film can only be thinned.
bool film_finish(Film *film);
void film_thin(Film *film, int limit);

#endif
