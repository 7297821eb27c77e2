// An observer's run, linearised: every transition and every reading, as a linear model of the error of its estimate.
// Other parameters and other noise levels can be tried on that model without integrating the motion again.
#ifndef ANALYSIS_FIT_TRANSCRIPT_H
#define ANALYSIS_FIT_TRANSCRIPT_H

#include "observer/observer.h"

enum {
    MOST_MERGED = 8 // consecutive transitions that are stored as one
};

// The least sd of a count, in steps, as in the observer's correct.c.
#define LEAST_SD_IN_STEPS 0.1

// What a fit moves, in the observer's terms. Parameters are among the states, with next to no variance.
typedef struct FitLayout {
    int states, sensors, parameters, levels;
    int most_noises;             // of a stored transition
    const int *parameter_states; // [parameters]
    const double *mixing;        // [parameters][parameters] multiplies their gradients; at first it holds their units
    const int *noise_levels;     // [the model's noises] the level that scales each, or -1
    const int *sensor_levels;    // [sensors] likewise
    const int *start_levels;     // [states] likewise, of the sd at the start
    const bool *fixes;           // [sensors] it gives a position outright, where the others carry the estimate along
} FitLayout;

typedef enum EventKind {
    EVENT_START,      // numbers: the covariance
    EVENT_TRANSITION, // numbers: [F G]; indices: the level of each column of G, or -1
    EVENT_READING     // numbers: the observer's change of state, then the Jacobian's entries; indices: their columns
} EventKind;

typedef struct TranscriptEvent {
    EventKind kind;
    int count;               // of indices
    int moving;              // of a transition
    bool restarted;          // its row began with a restart
    int sensor;              // -1 for an update that no sensor made
    size_t numbers, indices; // where they begin in the transcript's
    double time;             // of a reading, in seconds from the log's first row
    double reading, innovation;
    double steady, scaled; // the reading's variance: the part that no level changes, and the part that its level does
} TranscriptEvent;

typedef struct Transcript {
    Recorder recorder;
    const FitLayout *layout;
    sheave_observer *observer;
    TranscriptEvent *events;
    double *numbers;
    int *indices;
    struct TranscriptSize {
        size_t events, numbers, indices;
    } used, room, before_row;
    int64_t readings;
    double squares; // of the observer's innovations over their sds
    int unmerged;   // transitions at the end
    bool paused;    // until transcript_follow() is called again
    bool exhausted; // memory ran out
} Transcript;       // starts zeroed

// Records the observer's steps from now on. If it is under way, the transcript starts from its present covariance.
void transcript_follow(Transcript *transcript, const FitLayout *layout, sheave_observer *observer);

// Completes the events of the step just taken.
sheave_status transcript_end_row(Transcript *transcript, sheave_error *error);

size_t transcript_bytes(const Transcript *transcript);
void transcript_clear(Transcript *transcript);
void transcript_free(Transcript *transcript);

static inline Transition transcript_transition(const Transcript *transcript, const TranscriptEvent *event) {
    int states = transcript->layout->states;
    return (Transition){transcript->numbers + event->numbers, states, event->count, PADDED(states + event->count),
                        event->moving};
}

static inline SparseRow transcript_jacobian(const Transcript *transcript, const TranscriptEvent *event) {
    return (SparseRow){event->count, transcript->indices + event->indices,
                       transcript->numbers + event->numbers + PADDED(transcript->layout->states)};
}

#endif
