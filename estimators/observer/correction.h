// One reading on its way into the estimate.
#ifndef OBSERVER_CORRECTION_H
#define OBSERVER_CORRECTION_H

#include "linalg/covariance_kernel.h"
#include "observer/observer.h"

typedef struct Correction {
    sheave_observer *observer;
    const Sensor *sensor;
    Track *track;
    int index;
    SparseRow row;
    double predicted, noise;                    // `noise` is the sensor's variance
    int64_t last_count, last_total, last_wraps; // the track's, before this reading
    double interval, moved;                     // since the sensor's last reading, in seconds and in steps
    double width;                               // of the reading's cell: a step, and what backlash leaves open
} Correction;

static inline double variance_of(const sheave_observer *observer, SparseRow row) {
    return observer->filter.method->variance(&observer->filter, &row);
}

// A probe row's value now that earlier readings have moved the state.
static inline double corrected_value(const sheave_observer *observer, const ProbeRow *probed, SparseRow row) {
    const double *state = motion_state(observer->motion);
    double value = observer->motion->memory[probed->value_at];
    for (int k = 0; k < row.count; k++)
        value += row.values[k] * (state[row.columns[k]] - observer->predicted[row.columns[k]]);
    return value;
}

// The rate of the quantity that is read: as predicted, and after the row's earlier readings.
typedef struct ReadingRate {
    double predicted, corrected, variance;
} ReadingRate;

static inline ReadingRate reading_rate(const Correction *correction) {
    const sheave_observer *observer = correction->observer;
    const ProbeRow *own = &observer->model->readings.rows[correction->index], *probed = own + observer->sensors;
    SparseRow row = motion_row(observer->motion, probed);
    ReadingRate rate = {observer->motion->memory[probed->value_at], corrected_value(observer, probed, row),
                        variance_of(observer, row)};
    if (probed->solution_at >= 0) // solved rows share one buffer, so put the reading's own row back
        motion_row(observer->motion, own);
    return rate;
}

// A delayed reading holds the product of the delay and the rate. While both are unsure, the linearisation misses the
// product of their errors, and would learn a false delay; so that product counts as noise.
static inline double delay_variance(const Correction *correction) {
    const Sensor *sensor = correction->sensor;
    ReadingRate rate = reading_rate(correction);
    double moved = rate.corrected - rate.predicted;
    return variance_of(correction->observer, (SparseRow){1, &sensor->delay, &sensor->delay_partial}) *
           (moved * moved + rate.variance);
}

// How far the quantity may have gone since the last reading.
static inline double travel(const Correction *correction) {
    if (!correction->sensor->has_rate)
        return INFINITY;
    ReadingRate rate = reading_rate(correction);
    return correction->interval * sqrt(rate.corrected * rate.corrected + 3 * rate.variance);
}

static inline double cell_variance(const Correction *correction) {
    return correction->width * correction->width / 12 + correction->noise;
}

// ---- likelihood.c ----

// `variance` is that of the prediction and the sensor's noise together, without the cell's.
void count_likelihood(const Correction *correction, double variance);

// ---- faults.c. Each handled_as_ gives true if the reading is not to correct the estimate. ----

// Takes the reading as agreeing with the prediction.
void take_zero(const Correction *correction);

bool handled_as_reset(const Correction *correction);
void reject_reading(const Correction *correction, double variance);

// ---- outliers.c ----

// Gives true if the gate rejects the reading. Otherwise it may widen the measurement's variance. It notes
// whether the reading is trusted.
bool handled_as_outlier(const Correction *correction, Measurement *measurement);

// ---- backlash.c ----

// Before the readings' probe: updates each sensor's place in its play from its fed reading.
void observer_follow_backlash(sheave_observer *observer);

// How much of its play the sensor's reading leaves open.
double backlash_width(const Correction *correction);

#endif
