// What the model's tolerances add to the error bars (tolerances.c).
//
// Their errors z are the last states, and are 0 with no variance in the filter. The sensitivity S is the derivative of
// the estimate of every other state by z: [other states][PADDED(tolerances)]. It goes through each linear change as the
// estimate does, by the gains that the filter uses anyway.
// A quantity with the row [h k] gains the variance |h S + k|^2.
#ifndef OBSERVER_TOLERANCES_H
#define OBSERVER_TOLERANCES_H

#include "observer/observer.h"

static inline bool has_tolerances(const sheave_observer *observer) {
    return observer->model->shape.tolerances > 0;
}

RAISES void tolerances_allocate(sheave_observer *observer);

// Finds the sensitivity of the start that this request assembles. It leaves the motion to be assembled again.
void tolerances_start(sheave_observer *observer, StartRequest request);

void tolerances_transform(sheave_observer *observer, const Transition *transition);
void tolerances_update(sheave_observer *observer, SparseRow row, const double *gain);

// Makes S the sensitivity of the smoothed estimate, (I - P L) S, given P L as [states][PADDED(states)].
void tolerances_smooth(sheave_observer *observer, const double *product);

double tolerance_variance(const sheave_observer *observer, SparseRow row);

// Adds to `covariances` [states] what the tolerances add to the row's covariance with each state.
void add_tolerance_covariances(const sheave_observer *observer, SparseRow row, double *covariances);

// Adds to `shares` [groups + 1] the part of a row's variance that each group of tolerances makes, and last the
// filter's.
void add_budget(const sheave_observer *observer, const Filter *filter, SparseRow row, double *shares);

#endif
