// Starts and restarts. One mechanism serves them all: each state gets a prior, and assembly meets the constraints.
#ifndef OBSERVER_START_H
#define OBSERVER_START_H

#include "observer/observer.h"

// A position or rate that has no stated start counts as open while its variance is above this, in SI units.
#define OPEN_VARIANCE 0.2

// An angle with a greater variance is too wide to linearise.
#define WIDE_ANGLE 0.25

// Snapshots hold these numbers.
typedef enum StartKind {
    START_FIRST,
    START_POSE,          // the next of a log's still poses
    START_AFTER_GAP,     // from the last estimate
    START_AFTER_FAILURE, // likewise, but the parameters are the file's again
    START_AFRESH,        // from the file, since the last estimate is itself what went wrong
    START_PLACING,       // a sensor's first reading shows where something is that was left out
    START_WIDENED,       // a gap has left an angle too wide to linearise
    START_SWINGING       // the first readings contradict the start of something that swings
} StartKind;

// Whether the step has been predicted already, so that only some states begin again.
static inline bool is_partial(StartKind kind) {
    return kind >= START_PLACING;
}

static inline double state_variance(const sheave_observer *observer, int state) {
    return observer->filter.method->variance(&observer->filter, &(SparseRow){1, &state, &(double){1}});
}

// A probe row's derivatives, without those that come through the accelerations.
static inline SparseRow direct_row(const sheave_observer *observer, const ProbeRow *row) {
    return (SparseRow){row->count, row->columns, observer->motion->memory + row->jacobian_at};
}

// Whether what the file says of the start still holds: in the first second, that is.
static inline bool is_near_start(const sheave_observer *observer) {
    const Ledger *ledger = observer->ledger;
    return !ledger->restarts && seconds_between(ledger->first_time, ledger->time) < 1;
}

// The variance of one reading, its step included. The sensors' tape must have run.
static inline double reading_noise(const sheave_observer *observer, int sensor) {
    const Sensor *own = &observer->model->sensors[sensor];
    return pow(observer->motion->memory[own->sd_at], 2) + own->step * own->step / 12;
}

// ---- priors.c ----

// Fills `priors` [states] from the file and the present estimate.
void plan_start(sheave_observer *observer, StartKind kind, int64_t time, Prior *priors);

// Whether an angle that readings could find has grown too wide to linearise.
bool has_wide_angle(const sheave_observer *observer);

// ---- start.c ----

// Assembles the estimate from the priors, at `time`.
sheave_status observer_start(sheave_observer *observer, StartKind kind, int64_t time, const Prior *priors,
                             sheave_error *error);

// What a sensor's fed reading means, given the value that the sensors' tape predicts; NaN if it is not to be used.
double fed_reading(const sheave_observer *observer, int sensor);

// ---- placing.c ----

// Whether the sensor has given a usable reading since the last start or restart.
static inline bool was_heard(const Track *track) {
    return track->watch.readings && !track->outdated && !track->disabled && !track->wants_zero;
}

// Marks with 1, in [PADDED(states)], the positions and rates that are as good as unknown and have no stated start.
void find_open(const sheave_observer *observer, double *open);

// Whether a position was outdated by a restart, and stretches an elastic line. It cannot then be moved alone.
bool is_tied(const sheave_observer *observer, int state);

// The estimate's error e becomes  e - d (h e) + d w,  with the direction d, the row h, which may be empty, and a new
// error w of the given variance. If h d = 1, that forgets what was known of h e.
void observer_widen(sheave_observer *observer, const double *direction, SparseRow row, double variance);

// Moves the open states to meet each sensor's first reading. Gives false if that needs a nonlinear move, and so a new
// assembly; with `assembled`, one has been tried already, and it does what it can.
bool observer_place(sheave_observer *observer, bool assembled);

// After a step's readings.
void note_heard_sensors(sheave_observer *observer);

// ---- step.c ----

// Corrects with what was fed, and closes the step's accounts.
sheave_status observer_finish_step(sheave_observer *observer, int64_t time, sheave_error *error);

#endif
