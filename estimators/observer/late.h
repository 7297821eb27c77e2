// The steps that an observer keeps, so that it can take them again after a late reading.
#ifndef OBSERVER_LATE_H
#define OBSERVER_LATE_H

#include <sheave/observer.h>

// A ring of steps in order of time. Each is its time, what was fed to it, and the memento from before it.
typedef struct PastSteps {
    char *steps; // [filter.history + 1]: a late step needs a place before the oldest can go
    size_t step_size;
    int first, count;
    bool started;     // there were steps before the first that is kept
    int64_t since;    // the time of the last of those
    int64_t revision; // the observer's revision after the last step; if it differs, the host has edited the estimate
    void *pending;    // what was fed to the late step
    struct Track *tracks; // as the late step left them
} PastSteps;

RAISES void past_steps_allocate(sheave_observer *observer);

// A step that is not late, with its alarms. It is not kept.
sheave_status observer_step_in_order(sheave_observer *observer, int64_t time, sheave_error *error);

#endif
