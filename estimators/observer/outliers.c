// Readings that miss by far more than the noise allows: the gate rejects them, and filter.robust weighs them less.
//
// Such a miss may also be real: a manoeuvre beyond the process noise. That matters most for a sensor that is more
// precise than its prediction, as a wheel's encoder is, because travel that it does not report is lost for good. So
// when the next reading confirms such a sensor's large miss, later misses are judged against an inflated prediction
// variance. The logarithm of that inflation is the leeway.
#include "observer/correction.h"

#include <float.h>

enum {
    MOST_OUTLIERS = 3, // in a row: after that it is the estimate that is wrong
    YIELDING = 4       // further readings, over which filter.robust restores the full weight
};

// Up to this many sds a reading has its full weight. Beyond, the weight falls as for Student's t with these degrees of
// freedom.
static const double CORE = 2, FREEDOM = 4;

// A miss of this many sds is large, and a reading with less than this weight is as good as rejected.
static const double LARGE = 3, SLIGHT_WEIGHT = 0.25;

// The leeway's largest rise for one miss, its largest value, and its fall for each reading.
static const double LEEWAY_RISE = 1.4, MOST_LEEWAY = 6, LEEWAY_FALL = 0.002;

// What is remembered of a sensor.
typedef struct Suspicion {
    double leeway;            // the logarithm of the factor on its prediction's variance
    double miss, taken;       // its last miss if that was suspect, or else 0; and how much of it the estimate took
    double excess;            // the leeway that would have made that miss an ordinary one
    int64_t misses_to_a_side; // large ones in a row, with their sign
} Suspicion;

size_t suspicions_size(const sheave_observer *observer) {
    bool any = observer->model->methods.robust;
    for (int i = 0; i < observer->sensors; i++)
        any |= observer->model->sensors[i].gate > 0;
    return any ? sizeof(Suspicion) * (size_t)observer->sensors : 0;
}

// Gives the variance by which to judge a miss. `own` is the prediction's.
static double judging_variance(Suspicion *suspicion, const Measurement *measurement, double own) {
    double miss = measurement->innovation;
    if (suspicion->miss != 0 && (miss + suspicion->taken) / suspicion->miss > 0.5)
        suspicion->leeway = fmin(suspicion->leeway + fmin(suspicion->excess, LEEWAY_RISE), MOST_LEEWAY);
    suspicion->leeway = fmax(suspicion->leeway - LEEWAY_FALL, 0);
    bool carries = own > measurement->variance;
    double variance = (carries && suspicion->leeway > 0 ? exp(suspicion->leeway) * own : own) + measurement->variance;
    bool suspect = carries && miss * miss > fmax(CORE * CORE * variance, LARGE * LARGE * (own + measurement->variance));
    suspicion->miss = suspect ? miss : 0;
    suspicion->excess = suspect ? log(miss * miss / (CORE * CORE * variance)) : 0;
    suspicion->taken = 0;
    return variance;
}

static bool is_gated(const Correction *correction, double distance) {
    Track *track = correction->track;
    bool outlier = correction->sensor->gate > 0 && fabs(distance) > correction->sensor->gate;
    track->outliers_in_a_row = outlier ? track->outliers_in_a_row + 1 : 0;
    return outlier && track->outliers_in_a_row <= MOST_OUTLIERS;
}

// A run of large misses to one side is a lasting step, and regains its weight.
static double robust_weight(Suspicion *suspicion, double distance) {
    int64_t side = distance > 0 ? 1 : -1, before = suspicion->misses_to_a_side * side;
    int64_t run = fabs(distance) < LARGE ? 0 : before > 0 ? before + 1 : 1;
    suspicion->misses_to_a_side = run * side;
    double yielded = (double)(run - MOST_OUTLIERS) / YIELDING;
    return fmin(fmax((FREEDOM + CORE * CORE) / (FREEDOM + distance * distance), yielded), 1);
}

bool handled_as_outlier(const Correction *correction, Measurement *measurement) {
    Track *track = correction->track;
    bool robust = correction->observer->model->methods.robust;
    track->trusted = true;
    if (correction->sensor->gate == 0 && !robust)
        return false;
    Suspicion *suspicion = &correction->observer->suspicions[correction->index];
    double own = variance_of(correction->observer, correction->row), variance = own + measurement->variance;
    double distance = measurement->innovation / sqrt(judging_variance(suspicion, measurement, own));
    double weight = robust ? robust_weight(suspicion, distance) : 1;
    if (is_gated(correction, distance)) {
        reject_reading(correction, variance);
        return true;
    }
    if (weight < 1)
        measurement->variance = fmin(variance / weight, DBL_MAX) - own;
    track->discount = 1 - weight;
    track->discounted += weight < SLIGHT_WEIGHT;
    track->trusted = weight >= SLIGHT_WEIGHT;
    suspicion->taken = measurement->innovation * weight * own / variance;
    return false;
}
