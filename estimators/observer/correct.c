// Corrects the estimate with a step's readings, one after another. The sensors are linearised once, before the first.
#include "observer/adapt.h"
#include "observer/tolerances.h"

enum {
    RECENT_UPDATES = 100
};

// An encoder's edges are taken to be this sharp, in steps, unless its own sd is larger.
static const double EDGE_SD = 0.1;

// A coordinate that is corrected by this much leaves the curved constraints, and must be projected back.
static const double LARGE_CORRECTION = 0.02;

// A count says only that the value lies in a cell. Just after a change of one it lies near the edge that was crossed,
// and an unchanged count adds nothing to a prediction that is well inside. Gives false in that case.
static bool interpret(const Correction *correction, Measurement *measurement) {
    double step = correction->width, innovation = correction->track->reading - correction->predicted;
    *measurement = (Measurement){correction->row, innovation, cell_variance(correction)};
    if (step == 0 || !correction->track->trusted || !correction->observer->model->methods.edge_aware)
        return true;
    if (correction->moved == 0 || step > fabs(correction->sensor->step))
        return fabs(innovation) > step / 2 || variance_of(correction->observer, correction->row) >= step * step / 6;
    if (fabs(correction->moved) == 1) {
        double reach = travel(correction), width = reach < step ? reach : step;
        measurement->innovation += correction->moved * (width - step) / 2;
        measurement->variance = width * width / 12 + correction->noise;
    }
    return true;
}

// The variances are multiplied together, so that one logarithm serves many updates.
static void count_update(Ledger *ledger, Track *track, double innovation, double variance) {
    double nis = innovation * innovation / variance;
    track->outcome = SHEAVE_READING_USED;
    track->innovation = innovation;
    track->innovation_variance = variance;
    track->updates++;
    track->nis_sum += nis;
    double share = track->updates < RECENT_UPDATES ? 1 / (double)track->updates : 1.0 / RECENT_UPDATES;
    track->recent_nis += share * (nis - track->recent_nis);
    ledger->log_likelihood -= nis / 2;
    ledger->variance_product *= 2 * M_PI * variance;
    if (ledger->variance_product < 1e-150 || ledger->variance_product > 1e150) {
        ledger->log_likelihood -= log(ledger->variance_product) / 2;
        ledger->variance_product = 1;
    }
}

// The ukf stores P as the ekf (method 0) does, and so can fall back on it where the model cannot be sampled.
static void update_filter(sheave_observer *observer, const Measurement *measurement, const Sampler *sampler,
                          double *variance) {
    const FilterMethod *method = observer->filter.method;
    double *state = motion_state(observer->motion);
    if (method->samples) {
        if (sampler && method->update(&observer->filter, measurement, state, observer->gain, variance, sampler))
            return;
        if (sampler)
            note_fallback(observer->ledger);
        method = filter_method(0);
    }
    method->update(&observer->filter, measurement, state, observer->gain, variance, NULL);
}

bool observer_update(sheave_observer *observer, const Measurement *measurement, const Sampler *sampler,
                     double *variance) {
    SparseRow row = measurement->jacobian;
    update_filter(observer, measurement, sampler, variance);
    if (!(*variance > 0 && *variance < INFINITY))
        return false;
    observer->ledger->roundings += !observer->filter.method->factored &&
                                   *variance > ROUNDED_AWAY * measurement->variance && measurement->variance > 0;
    if (has_tolerances(observer))
        tolerances_update(observer, row, observer->gain);
    if (adapts(observer))
        gradients_update(observer, row, observer->gain, measurement->innovation, *variance);
    if (observer->recorder)
        observer->recorder->updated(observer->recorder, row, observer->gain, measurement->innovation, *variance);
    return true;
}

static bool update(const Correction *correction, const Measurement *measurement) {
    sheave_observer *observer = correction->observer;
    double variance;
    Sampling sampling;
    bool sampled =
        observer->sampled && !observer->relinearized && sampling_for_sensor(&sampling, observer, correction->index);
    if (observer->sampled && !sampled)
        note_fallback(observer->ledger);
    if (!observer_update(observer, measurement, sampled ? &sampling.sampler : NULL, &variance))
        return false;
    count_update(observer->ledger, correction->track, measurement->innovation, variance);
    count_likelihood(correction, fmax(variance - measurement->variance, 0) + correction->noise);
    return true;
}

static bool weigh_reading(const Correction *correction) {
    Track *track = correction->track;
    Measurement measurement;
    track->discount = 0;
    if (adapts(correction->observer))
        adapt_to_reading(correction);
    if (!interpret(correction, &measurement)) {
        track->outcome = SHEAVE_READING_AGREED;
        track->outliers_in_a_row = 0;
    } else if (!handled_as_outlier(correction, &measurement)) {
        return update(correction, &measurement);
    }
    return true;
}

static bool use_reading(const Correction *correction) {
    Track *track = correction->track;
    if (track->wants_zero && !track->disabled) {
        take_zero(correction);
    } else if (correction->sensor->counts && handled_as_reset(correction)) {
        return true;
    } else if (track->disabled) {
        track->trusted = false;
    } else {
        return weigh_reading(correction);
    }
    return true;
}

static bool take_reading(sheave_observer *observer, int index, int64_t time) {
    const Sensor *sensor = &observer->model->sensors[index];
    const ProbeRow *probed = &observer->model->readings.rows[index];
    Track *track = &observer->tracks[index];
    SparseRow row = motion_row(observer->motion, probed);
    double sd = fabs(observer->motion->memory[sensor->sd_at]), least = EDGE_SD * fabs(sensor->step);
    Correction correction = {observer,
                             sensor,
                             track,
                             index,
                             row,
                             .predicted = corrected_value(observer, probed, row),
                             .noise = sd > least ? sd * sd : least * least,
                             .last_count = track->count,
                             .last_total = track->total,
                             .last_wraps = track->wraps,
                             .interval = seconds_between(track->watch.last_time, time)};
    if (!isfinite(correction.predicted)) {
        if (!track->disabled)
            return false;
        correction.predicted = track->reading;
    }
    if (sensor->delay >= 0)
        correction.noise += delay_variance(&correction);
    correction.width = fabs(sensor->step);
    if (observer->model->methods.backlash && sensor->backlash.present)
        correction.width += backlash_width(&correction);
    Fed fed = observer->fed[observer->inputs + index];
    double last = track->reading;
    double guide = track->astray ? track_guide(sensor, track, fed, correction.interval) : correction.predicted;
    correction.moved = track_reading(sensor, track, fed, guide);
    watch_reading(&track->watch, time);

    bool sound = use_reading(&correction);
    if (track->outcome == SHEAVE_READING_AGREED || track->outcome == SHEAVE_READING_REJECTED)
        count_likelihood(&correction, variance_of(observer, row) + correction.noise);
    if (sensor->modulus && !sensor->increments)
        track_pace(sensor, track, last, correction.predicted, correction.interval);
    track->lead = track->disabled && !track->wants_zero ? track->reading - correction.predicted : 0;
    return sound;
}

static sheave_status check_estimate(sheave_observer *observer, sheave_error *error) {
    Motion *motion = observer->motion;
    const double *state = motion_state(motion), *uncertainty = observer->filter.uncertainty;
    bool large = observer->relinearized, sound = true;
    if (observer->model->bounds.count)
        observer->ledger->bounded_steps += observer_keep_bounds(observer, &observer->filter);
    for (int i = 0; sound && i < observer->states; i++) {
        double spread = uncertainty[(ptrdiff_t)i * (PADDED(observer->states) + 1)];
        sound = (fabs(state[i]) < 1e15 && fabs(spread) < 1e60) || motion_fail(motion, FAULT_DIVERGED, i);
    }
    for (int i = 0; i < motion->shape.coordinates; i++)
        large |= !observer->model->states[i].measured && fabs(state[i] - observer->predicted[i]) > LARGE_CORRECTION;
    return sound && observer_follow_curves(observer, large) ? SHEAVE_OK : motion_report(motion, error);
}

sheave_status observer_correct(sheave_observer *observer, int64_t time, sheave_error *error) {
    const Probe *probe = &observer->model->readings;
    const Fed *fed = observer->fed + observer->inputs;
    bool any = false, solved = false;
    for (int i = 0; i < observer->sensors; i++) {
        observer->tracks[i].outcome = SHEAVE_READING_NONE;
        any |= fed[i].present;
        solved |= fed[i].present && probe->rows[i].solution_at >= 0;
    }
    if (observer->model->methods.backlash)
        observer_follow_backlash(observer);
    observer->relinearized = false;
    if (!any)
        row_scaled(observer->predicted, 1, motion_state(observer->motion), PADDED(observer->states));
    else if (!observer_linearize_readings(
                 observer, solved, observer->ledger->started ? seconds_between(observer->ledger->time, time) : 0))
        return motion_report(observer->motion, error);
    for (int i = 0; i < observer->sensors; i++)
        if (fed[i].present && !take_reading(observer, i, time))
            return motion_report_undefined(observer->motion, sheave_model_name(observer->model, SHEAVE_SENSORS, i),
                                           error);
    if (adapts(observer))
        adapt_apply(observer);
    TRY(check_estimate(observer, error));
    bool elastic = observer->model->shape.lines > observer->model->shape.one_sided_rows;
    return !any || !elastic || observer_keep_slack_lines(observer) ? SHEAVE_OK : motion_report(observer->motion, error);
}
