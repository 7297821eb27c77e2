// filter.adapt: noise levels that follow the log. gradients.c finds how the filter depends on them, and adapt.c moves
// them.
#ifndef OBSERVER_ADAPT_H
#define OBSERVER_ADAPT_H

#include "observer/correction.h"

// The state of one of the model's Scales. The first three fields are logarithms of the scale.
typedef struct Gauge {
    double wanted, applied;
    double reflected;   // the level that the covariance reflects so far; it lags `applied`
    double information; // the Fisher information that the readings have given on the logarithm
} Gauge;

static inline bool adapts(const sheave_observer *observer) {
    return observer->model->methods.adapt && observer->model->scales.count > 0;
}

// ---- gradients.c ----

RAISES void gradients_allocate(sheave_observer *observer);

// `of_process` says that the transition's first noise columns are the model's own noises.
void gradients_transform(sheave_observer *observer, const Transition *transition, bool of_process);
void gradients_update(sheave_observer *observer, SparseRow row, const double *gain, double innovation, double variance);

// The derivatives of a row's prediction, and of the prediction's variance, by the logarithm of a scale of process
// noise.
typedef struct RowGradient {
    double mean, variance;
} RowGradient;
RowGradient row_gradient(const sheave_observer *observer, int scale, SparseRow row);

// ---- adapt.c ----

// Learns from a reading, before it is used.
void adapt_to_reading(const Correction *correction);

// Write the scales into the motion's memory. The first does so only if one has moved enough; the second writes the
// values last applied, after a restore.
void adapt_apply(sheave_observer *observer);
void adapt_reapply(sheave_observer *observer);

#endif
