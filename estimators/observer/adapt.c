// Moves the logarithm of each noise scale up the gradient of the full likelihood, one reading at a time. The gain is
// one over the information gathered, which is capped so that the past is forgotten. Too little noise shows far more
// plainly than too much, so a scale rises faster than it falls.
//
// After a long calm a scale may be too small to have a gradient. So a change detector watches for a run of innovations
// to one side. When it fires, the scale jumps back to the stated level, and further if it fires again.
#include "observer/adapt.h"

// A scale stays within this factor of 1. Those of a sensor's sd and of slip never fall below 1: most of such errors
// change slowly, and from one reading to the next would pass for no noise at all.
static const double WIDEST = 1000;

// An innovation counts as this many sds at most, so that it takes three in a row to fire the detector.
static const double LARGEST_MISS = 3.5;

// The detector sums the innovations, each less DRIFT, and fires above THRESHOLD; both are in sds.
static const double DRIFT = 1.5, THRESHOLD = 4.1;

// A jump puts the logarithm JUMP_RISE above what the covariance reflects. Each jump also counts the share JUMP_ABSORBED
// of the outstanding rise as reflected, so that repeated jumps climb.
static const double JUMP_RISE = 1.5, JUMP_ABSORBED = 0.05;

// Jumps raise a scale no higher. A stuck sensor fires the detector too, and no process noise would end that.
static const double JUMP_REACH = 20;

// The information on a logarithm at the start, after a jump, and at most.
static const double FIRST_INFORMATION = 2, INFORMATION_AFTER_JUMP = 4, MOST_INFORMATION = 50;

// A sensor's sd changes more slowly, so for it those figures are this many times as large.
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

// The derivatives of a reading's log-likelihood by its prediction, and by the prediction's variance. The cell lies
// `distance` ahead of the prediction and reaches `half` to either side; both are in sds.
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
           ahead = gauge->wanted - gauge->reflected;
    if (change * ahead > 0)
        change *= exp(ahead > 0 ? -2 * ahead : ahead / 2);
    gauge->wanted = clamped(gauge->wanted + change, is_of_slip(observer->model, scale) ? 0 : -log(WIDEST), log(WIDEST));
}

// A sensor's noise is judged by the difference of successive innovations, in which a lagging estimate cancels.
static void follow_sensor(const Correction *correction, Gauge *gauge, double miss, double variance) {
    double jitter = (miss - correction->track->last_miss) / sqrt(2 * variance), share = correction->noise / variance;
    double score = share * (fmin(jitter * jitter, LARGEST_MISS * LARGEST_MISS) - 1);
    gauge->wanted = clamped(gauge->wanted + change_for(gauge, score, 2 * share * share, STEADINESS), 0, log(WIDEST));
    correction->track->last_miss = miss;
}

// Page's cumulative sum (CUSUM) test, on the distance by which the prediction lies outside the reading's cell.
static bool detects_change(Track *track, double outside) {
    double sum = track->unease * outside >= 0 ? track->unease + outside : outside, size = fmax(fabs(sum) - DRIFT, 0);
    track->unease = copysign(size > THRESHOLD ? size / 2 : size, sum);
    return size > THRESHOLD;
}

// `total` is the sum of the gradients of the reading's variance. Noise that the reading cannot see stays as it is.
static void jump_scales(const Correction *correction, double total) {
    sheave_observer *observer = correction->observer;
    for (int scale = 0; scale < observer->model->scales.of_process; scale++) {
        Gauge *gauge = &observer->gauges[scale];
        double share = row_gradient(observer, scale, correction->row).variance / total;
        if (!(share > 1e-6))
            continue;
        gauge->reflected += JUMP_ABSORBED * (gauge->wanted - gauge->reflected);
        gauge->wanted = fmax(clamped(gauge->reflected + JUMP_RISE * sqrt(share), 0, log(JUMP_REACH)), gauge->wanted);
        if (gauge->reflected < log(JUMP_REACH))
            gauge->information = fmin(gauge->information, INFORMATION_AFTER_JUMP);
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
    if (detects_change(correction->track, copysign(fmax(fabs(distance) - half, 0), distance)) && total > 0)
        jump_scales(correction, total);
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
