// Trial updates: what a row's readings would do to the estimate, worked out on a copy of the covariance.
#ifndef OBSERVER_TRIAL_H
#define OBSERVER_TRIAL_H

#include "observer/correction.h"

typedef struct TrialUpdate {
    sheave_observer *observer;
    Motion *motion;
    bool solved;                         // some reading depends on accelerations or multipliers
    double *prediction, *point, *result; // states: the filter's mean, where the sensors are probed, and the trial's end
    double *foretold;                    // [sensors]: what each should read at `result`, were it linear
} TrialUpdate;

// ---- linearize.c ----

// Moves the motion to a state, and probes the sensors there with the lines as they are. False after a fault.
bool trial_probe(const TrialUpdate *trial, const double *state);

// From the probe at `point`. Gives the readings' cost, which is minus twice their log-likelihood.
double trial_update(const TrialUpdate *trial);

// ---- snatch.c ----

// Gives each elastic line a bias that keeps it as the readings show it, slack or taut. It may widen the uncertainty.
// Gives whether any line is not as predicted.
bool choose_elastic_lines(const TrialUpdate *trial, double interval);

#endif
