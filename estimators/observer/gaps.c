#include "observer/gaps.h"

#include "linalg/covariance_kernel.h"

#include <string.h>

// A reading is late after LATE_INTERVALS times the usual interval and LATE_JITTERS times the sensor's jitter.
static const double LATE_INTERVALS = 1.5, LATE_JITTERS = 4;

// With no reading from any sensor for this many intervals, the estimate is blind. A sensor with no steady cadence is
// late only after UNEVEN_INTERVALS.
static const double BLIND_INTERVALS = 3, UNEVEN_INTERVALS = 20;

// After a gap of this many intervals, a reading this many sds off shows that the model did not hold through it.
static const double LONG_BLIND_INTERVALS = 20, REFUTING_SDS = 4;

// With a heading's sd above this, in radians, the path's second-order error matters.
static const double BENDING_SD = 0.05;

// An acceleration is wild if it is this many times the last rate, or 1, in each second.
static const double WILD_ACCELERATION = 300;

enum {
    LEAST_READINGS = 16 // before a sensor has a cadence
};

static bool can_miss(const Sensor *sensor) {
    return sensor->increments || sensor->modulus;
}

int missed_rows(const sheave_model *model) {
    int count = 0;
    for (int i = 0; i < model->lists[SHEAVE_SENSORS].count; i++)
        count += can_miss(&model->sensors[i]);
    return count;
}

size_t missed_size(const sheave_observer *observer) {
    return sizeof(double) * (size_t)missed_rows(observer->model) * (size_t)PADDED(observer->states);
}

// A log that is written only on change, or stamped in bursts, has long intervals with nothing lost in them.
static bool is_late(const Track *track, double interval) {
    if (track->watch.readings < LEAST_READINGS || !(track->cadence > 0))
        return false;
    if (2 * track->jitter > track->cadence)
        return interval > UNEVEN_INTERVALS * track->cadence;
    return interval > LATE_INTERVALS * track->cadence + LATE_JITTERS * track->jitter &&
           interval > 1.2 * track->watch.interval;
}

bool gap_in_readings(sheave_observer *observer, int64_t time) {
    bool any = false;
    for (int i = 0; i < observer->sensors; i++) {
        Track *track = &observer->tracks[i];
        if (!observer->fed[observer->inputs + i].present || !track->watch.readings)
            continue;
        double interval = seconds_between(track->watch.last_time, time), early = track->cadence - interval;
        if (is_late(track, interval)) {
            any = true;
            continue;
        }
        track->jitter = early > 0.99 * track->jitter ? early : 0.99 * track->jitter + 1e-12;
        track->cadence -= track->cadence > 0 ? 0.1 * early : early;
    }
    return any;
}

// The time since any sensor read, or 0 if that is no more than so many usual intervals.
static double blind_time(const sheave_observer *observer, int64_t time, double intervals) {
    double blind = INFINITY, usual = INFINITY;
    for (const Track *track = observer->tracks; track < observer->tracks + observer->sensors; track++) {
        if (track->watch.interval > 0 && !track->disabled) {
            blind = fmin(blind, seconds_between(track->watch.last_time, time));
            usual = fmin(usual, track->watch.interval);
        }
    }
    return blind > intervals * usual ? blind : 0;
}

bool is_long_blind(const sheave_observer *observer, int64_t time) {
    return blind_time(observer, time, LONG_BLIND_INTERVALS) > 0;
}

// Each reading is held against the prediction as the readings before it correct that, on a copy of the covariance: two
// angles may each be very uncertain, and their difference not. A sensor that has been missing its predictions all along
// is held to that size of miss.
bool readings_refute_prediction(sheave_observer *observer) {
    const double *memory = observer->motion->memory;
    double *covariance = observer->matrices[0], *moved = observer->predicted;
    memcpy(covariance, observer->filter.method->covariance(&observer->filter), square_size(observer));
    row_clear(moved, PADDED(observer->states));
    motion_run(observer->motion, TAPE_SENSORS);
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        const ProbeRow *probed = &observer->model->readings.rows[i];
        if (probed->solution_at >= 0 || !was_heard(&observer->tracks[i]))
            continue;
        SparseRow row = direct_row(observer, probed);
        double miss = fed_reading(observer, i) - memory[probed->value_at] - sparse_row_dot(row, moved);
        if (isnan(miss))
            continue;
        double variance = observer->filter.kernels->update(covariance, observer->states, &row,
                                                           reading_noise(observer, i), observer->gain);
        if (pow(miss / REFUTING_SDS, 2) >
            variance * fmax(1, observer->tracks[i].recent_nis) + sensor->step * sensor->step)
            return true;
        add_scaled(moved, miss, observer->gain, PADDED(observer->states));
    }
    return false;
}

static bool is_dead_reckoned(const StateInfo *info) {
    return info->inert && info->is_length && !info->measured;
}

// Going at v with the errors dv and, in the heading, da, a vehicle strays at the rate v da^2 / 2 + dv da from what the
// linearisation says. No later reading of its wheels or its heading takes that back. That rate grows about as the cube
// of the time, which gives a quarter of its final size over the gap; half of that falls on each axis.
void widen_dead_reckoning(sheave_observer *observer, int64_t time) {
    Motion *motion = observer->motion;
    const StateInfo *states = observer->model->states;
    double duration = blind_time(observer, time, BLIND_INTERVALS), turn = 0, speed = 0, surge = 0;
    for (int i = 0; duration > 0 && i < observer->states; i++) {
        if (states[i].is_angle && !states[i].inert)
            turn = fmax(turn, sqrt(state_variance(observer, i)));
        if (is_dead_reckoned(&states[i])) {
            speed = hypot(speed, motion_state(motion)[states[i].rate]);
            surge = hypot(surge, sqrt(state_variance(observer, states[i].rate)));
        }
    }
    if (!(turn > BENDING_SD))
        return;
    observer->ledger->reopening = START_WIDENED;
    observer->ledger->long_gaps++;
    observer->ledger->events |= SHEAVE_EVENT_LONG_GAP;
    for (ptrdiff_t i = 0; i < observer->states; i++) {
        if (!is_dead_reckoned(&states[i]))
            continue;
        row_clear(observer->gain, PADDED(observer->states));
        observer->gain[i] = 1;
        observer_widen(observer, observer->gain, (SparseRow){0}, pow(duration / 8 * turn * (speed * turn + surge), 2));
    }
}

static double cost_of(double miss, double variance) {
    return miss * miss / variance + log(variance);
}

// Whether the increment after a gap covers one interval, because rows were lost, or the whole gap, because the logger
// went on counting. The likelier is taken. With no prediction, the rate is only known to be of about its last size.
static bool increments_were_lost(sheave_observer *observer, int index, double interval, bool predicted) {
    Motion *motion = observer->motion;
    const Sensor *sensor = &observer->model->sensors[index];
    const Track *track = &observer->tracks[index];
    const ProbeRow *own = &observer->model->readings.rows[index], *of_rate = own + observer->sensors;
    int64_t count = observer->fed[observer->inputs + index].count;
    if (!sensor->has_rate || (2 * track->jitter > track->cadence && count >= -1 && count <= 1))
        return false;
    SparseRow row = direct_row(observer, own), rate_row = direct_row(observer, of_rate);
    double rate = motion->memory[of_rate->value_at], travel = (double)count * sensor->step;
    double rate_variance =
        observer->filter.method->variance(&observer->filter, &rate_row) + !predicted * (rate * rate + 1);
    double whole =
        predicted ? observer->filter.method->variance(&observer->filter, &row) : interval * interval * rate_variance;
    double noise = sensor->step * sensor->step + 2 * pow(motion->memory[sensor->sd_at], 2);
    return cost_of(travel - rate * track->cadence,
                   pow(track->cadence, 2) * (rate_variance + 0.1 * rate * rate) + noise) <
           cost_of(travel - (motion->memory[own->value_at] - track->reading), whole + noise) + 4;
}

void find_missed_counts(sheave_observer *observer, int64_t time, bool predicted) {
    motion_run(observer->motion, TAPE_SENSORS);
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        Track *track = &observer->tracks[i];
        double interval = seconds_between(track->watch.last_time, time);
        if (!can_miss(sensor) || !observer->fed[observer->inputs + i].present || track->wants_zero ||
            !is_late(track, interval))
            continue;
        track->may_have_missed = !sensor->increments || increments_were_lost(observer, i, interval, predicted);
        track->wants_zero = sensor->increments && track->may_have_missed;
    }
}

// The row's entry for the position that the sensor reads, if it reads just one and no other state depends on that one;
// or -1.
static int lone_entry(const sheave_observer *observer, SparseRow row) {
    int entry = -1;
    for (int k = 0; k < row.count; k++) {
        if (!model_is_position(observer->model, row.columns[k]))
            continue;
        if (entry >= 0 || !observer->model->states[row.columns[k]].inert || row.values[k] == 0)
            return -1;
        entry = k;
    }
    return entry;
}

// A new zero makes the sensor agree with the prediction, and so inherit its error. If the sensor has an offset among
// the states, that holds the error. Otherwise the filter takes later counts for exact, so the error is kept outside it,
// in `missed`. A wheel's angle also loses its correlation with the vehicle's position, so that later counts do not seem
// to confirm that position.
static void keep_missed(sheave_observer *observer, SparseRow row, double variance, bool new_zero, double *missed) {
    int entry = lone_entry(observer, row);
    double *error = observer->gain;
    if (entry >= 0) {
        row_clear(error, PADDED(observer->states));
        error[row.columns[entry]] = 1 / row.values[entry];
    } else {
        sparse_row_times(error, row, observer->filter.method->covariance(&observer->filter), PADDED(observer->states));
        row_scaled(error, 1 / variance, error, PADDED(observer->states));
    }
    for (int i = 0; i < observer->states; i++)
        if (model_is_position(observer->model, i))
            missed[i] = copysign(hypot(missed[i], error[i] * sqrt(variance)), error[i]);
    if (entry >= 0 && new_zero)
        observer_widen(observer, error, row, 0);
}

// Whether a counter may have wrapped unnoticed in a way that matters. Its travel must be uncertain by a good part of a
// wrap, and it must read a position that is neither periodic nor held by the mechanism.
static bool may_have_lapped(const sheave_observer *observer, const Sensor *sensor, SparseRow row, double variance) {
    int entry = lone_entry(observer, row);
    return entry >= 0 && !observer->model->states[row.columns[entry]].is_angle &&
           4 * sqrt(variance) > fabs(sensor->step) * (double)sensor->modulus;
}

void allow_for_missed_counts(sheave_observer *observer) {
    motion_run(observer->motion, TAPE_SENSORS);
    for (ptrdiff_t i = 0, counter = -1; i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        Track *track = &observer->tracks[i];
        counter += can_miss(sensor);
        if (!track->may_have_missed)
            continue;
        track->may_have_missed = false;
        SparseRow row = direct_row(observer, &observer->model->readings.rows[i]);
        double variance = observer->filter.method->variance(&observer->filter, &row);
        if (!track->wants_zero && !may_have_lapped(observer, sensor, row, variance))
            continue;
        track->losses++;
        track->lost_variance += variance;
        observer->ledger->losses++;
        observer->ledger->events |= SHEAVE_EVENT_LOST_COUNTS;
        if (variance > 0 && (sensor->offset < 0 || !track->wants_zero))
            keep_missed(observer, row, variance, track->wants_zero,
                        observer->missed + counter * PADDED(observer->states));
    }
}

// ---- Wraps at a restart ----

static bool wraps(const sheave_observer *observer, int index) {
    const Sensor *sensor = &observer->model->sensors[index];
    return sensor->modulus && !sensor->increments && sensor->has_rate && !observer->tracks[index].disabled;
}

// Of what the counter reads, were that moved on by `shift`. It leaves out the terms in the squares of the rates.
static double acceleration_at(sheave_observer *observer, int index, double shift) {
    Motion *motion = observer->motion;
    const Probe *readings = &observer->model->readings;
    double *state = motion_state(motion), *present = observer->predicted, sum = 0;
    motion_run(motion, TAPE_SENSORS);
    SparseRow row = direct_row(observer, &readings->rows[index]);
    row_scaled(present, 1, state, PADDED(observer->states));
    for (int k = 0; k < row.count; k++)
        if (model_is_position(observer->model, row.columns[k]) && row.values[k] != 0)
            state[row.columns[k]] += shift / row.values[k];
    bool solved = motion_probe(motion, readings, true, false);
    SparseRow of_rate = direct_row(observer, &readings->rows[observer->sensors + index]);
    for (int k = 0; solved && k < of_rate.count; k++)
        if (model_is_rate(observer->model, of_rate.columns[k]))
            sum += of_rate.values[k] * motion_state_rate(motion, of_rate.columns[k]);
    row_scaled(state, 1, present, PADDED(observer->states));
    return sum;
}

// A stiff spring is flung about by the rounding of the counts alone, but not once it has given way by 1 m or 1 rad.
bool is_wound_up(sheave_observer *observer, const Track *before) {
    for (int i = 0; i < observer->sensors; i++) {
        if (!wraps(observer, i))
            continue;
        double wild = WILD_ACCELERATION * fmax(fabs(before[i].pace), 1), acceleration = acceleration_at(observer, i, 0);
        double way = copysign(1, acceleration);
        if (way * acceleration > wild && way * acceleration_at(observer, i, way) > wild)
            return true;
    }
    return false;
}

void forget_wraps(sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++)
        if (wraps(observer, i))
            observer->tracks[i].wants_zero = observer->tracks[i].may_have_missed = true;
}
