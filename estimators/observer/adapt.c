// Moves the logarithm of each noise scale up the gradient of the full likelihood, one reading at a time. The gain is
// one over the information gathered, which is capped so that the past is forgotten. Too little noise shows far more
// plainly than too much, so a scale rises faster than it falls.
//
// After a long calm a scale may be too small to have a gradient. So a run of misses to one side is an alarm, which
// brings it back to the stated level at once, and on from there.
#include "observer/adapt.h"

// A scale stays within this factor of 1. Those of a sensor's sd and of slip never fall below 1: most of such errors
// change slowly, and from one reading to the next would pass for no noise at all.
static const double WIDEST = 1000;

// A miss counts as this many sds at most, so that it takes three in a row to raise an alarm.
static const double LARGEST_MISS = 3.5;

// The sum of a run's misses, each less the slack, at which it is an alarm; in sds.
static const double SLACK = 1.5, ALARM = 4.1;

// An alarm puts the logarithm this far above what the covariance reflects, and takes this much of a rise as reflected.
static const double ALARM_RISE = 1.5, ALARM_FEELING = 0.05;

// Alarms raise a scale no higher. A sensor that sticks raises them too, and no process noise would end those.
static const double ALARM_REACH = 20;

// What is taken as known of a logarithm at the start, after an alarm, and at most.
static const double FIRST_INFORMATION = 2, ALARMED_INFORMATION = 4, MOST_INFORMATION = 50;

// The same for a sensor's sd, which is steadier, are this many times as large.
static const double STEADINESS = 4;

// Too little process noise does more harm than too much, so its logarithm settles this far above the likeliest.
static const double CAUTION = 0.25;

// The largest change of a logarithm for one reading, and the least that is worth refreshing the motion for.
static const double LARGEST_CHANGE = 0.3, LEAST_CHANGE = 0.02;

size_t gauges_size(const sheave_observer *observer) {
    return adapts(observer) ? sizeof(Gauge) * (size_t)observer->model->scales.count : 0;
}

static double clamped(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

// The derivatives of a reading's log-likelihood by its prediction, and by that one's variance. The cell lies `distance`
// ahead of the prediction and reaches `half` to either side; both are in sds.
static RowGradient likelihood_gradient(double distance, double half, double variance) {
    if (half < 0.01)
        return (RowGradient){distance / sqrt(variance), (distance * distance - 1) / (2 * variance)};
    double near = fabs(distance) - half, far = fabs(distance) + half;
    double probability = sqrt(M_PI / 2) * (erfc(near * M_SQRT1_2) - erfc(far * M_SQRT1_2)); // times the root of 2 pi
    double at_near = exp(-near * near / 2) / probability, at_far = exp(-far * far / 2) / probability;
    return (RowGradient){copysign(at_near - at_far, distance) / sqrt(variance),
                         (near * at_near - far * at_far) / (2 * variance)};
}

static double change_for(Gauge *gauge, double score, double information, double steadiness) {
    gauge->information = fmin(gauge->information + information, steadiness * MOST_INFORMATION);
    return clamped(score / (steadiness * FIRST_INFORMATION + gauge->information), -LARGEST_CHANGE, LARGEST_CHANGE);
}

static bool is_of_slip(const sheave_model *model, int scale) {
    for (int k = model->shape.noises - model->shape.slips; k < model->shape.noises; k++)
        if (model->scales.of_noises[k] == scale)
            return true;
    return false;
}

// Readings go on asking for a change until the covariance reflects it, so one that is under way is damped.
static void follow_process(sheave_observer *observer, int scale, double score, double information) {
    Gauge *gauge = &observer->gauges[scale];
    double change = change_for(gauge, score + CAUTION * information, information, 1),
           ahead = gauge->wanted - gauge->felt;
    if (change * ahead > 0)
        change *= exp(ahead > 0 ? -2 * ahead : ahead / 2);
    gauge->wanted = clamped(gauge->wanted + change, is_of_slip(observer->model, scale) ? 0 : -log(WIDEST), log(WIDEST));
}

// A sensor's own noise shows in how its miss changes from one reading to the next, where a lagging estimate does not.
static void follow_sensor(const Correction *correction, Gauge *gauge, double miss, double variance) {
    double jitter = (miss - correction->track->last_miss) / sqrt(2 * variance), share = correction->noise / variance;
    double score = share * (fmin(jitter * jitter, LARGEST_MISS * LARGEST_MISS) - 1);
    gauge->wanted = clamped(gauge->wanted + change_for(gauge, score, 2 * share * share, STEADINESS), 0, log(WIDEST));
    correction->track->last_miss = miss;
}

// Page's cumulative sum, of how far the prediction lies outside the cell.
static bool is_alarming(Track *track, double outside) {
    double sum = track->unease * outside >= 0 ? track->unease + outside : outside, size = fmax(fabs(sum) - SLACK, 0);
    track->unease = copysign(size > ALARM ? size / 2 : size, sum);
    return size > ALARM;
}

// `total` is the sum of the gradients of the reading's variance. Noise that the reading cannot see stays as it is.
static void raise_alarm(const Correction *correction, double total) {
    sheave_observer *observer = correction->observer;
    for (int scale = 0; scale < observer->model->scales.of_process; scale++) {
        Gauge *gauge = &observer->gauges[scale];
        double share = row_gradient(observer, scale, correction->row).variance / total;
        if (!(share > 1e-6))
            continue;
        gauge->felt += ALARM_FEELING * (gauge->wanted - gauge->felt);
        gauge->wanted = fmax(clamped(gauge->felt + ALARM_RISE * sqrt(share), 0, log(ALARM_REACH)), gauge->wanted);
        if (gauge->felt < log(ALARM_REACH))
            gauge->information = fmin(gauge->information, ALARMED_INFORMATION);
    }
}

void adapt_to_reading(const Correction *correction) {
    sheave_observer *observer = correction->observer;
    const Scales *scales = &observer->model->scales;
    double own = variance_of(observer, correction->row), variance = own + correction->noise, sd = sqrt(variance);
    double whole = own + cell_variance(correction), miss = correction->track->reading - correction->predicted;
    if (!(sd > 0 && isfinite(miss / sd)))
        return;
    double half = correction->width / 2 / sd, total = 0;
    double distance = clamped(miss / sd, -half - LARGEST_MISS, half + LARGEST_MISS);
    RowGradient by = likelihood_gradient(distance, half, variance);
    for (int scale = 0; scale < scales->of_process; scale++) {
        RowGradient of = row_gradient(observer, scale, correction->row);
        follow_process(observer, scale, by.mean * of.mean + by.variance * of.variance,
                       (of.mean * of.mean + of.variance * of.variance / (2 * whole)) / whole);
        total += of.variance;
    }
    if (scales->of_sensors[correction->index] >= 0)
        follow_sensor(correction, &observer->gauges[scales->of_sensors[correction->index]], miss, whole);
    if (is_alarming(correction->track, copysign(fmax(fabs(distance) - half, 0), distance)) && total > 0)
        raise_alarm(correction, total);
}

void adapt_apply(sheave_observer *observer) {
    bool changed = false;
    for (int i = 0; i < observer->model->scales.count; i++) {
        Gauge *gauge = &observer->gauges[i];
        if (fabs(gauge->wanted - gauge->applied) > LEAST_CHANGE) {
            gauge->applied = gauge->wanted;
            changed = true;
        }
    }
    if (changed)
        adapt_reapply(observer);
}

void adapt_reapply(sheave_observer *observer) {
    const Scales *scales = &observer->model->scales;
    for (int i = 0; i < scales->count; i++)
        observer->motion->memory[scales->value_at[i]] = exp(observer->gauges[i].applied);
    motion_refresh(observer->motion);
}
