// Turns a sensor's raw count or value into a reading: unwrapped, scaled, and measured from its zero.
#include "observer/observer.h"

// After a prediction misses by this share of a wrap, it may not choose the wraps for ASTRAY_READINGS readings.
static const double ASTRAY_SHARE = 1.0 / 16;
enum {
    ASTRAY_READINGS = 5
};

static double cell_middle(const Sensor *sensor, const Track *track) {
    return ((double)track->total + sensor->bias) * sensor->step + track->shift;
}

// The whole wraps of the counter that bring a reading nearest to the prediction.
static int64_t missed_wraps(const Sensor *sensor, const Track *track, double predicted) {
    double wraps = round((predicted - cell_middle(sensor, track)) / sensor->step / (double)sensor->modulus);
    return fabs(wraps) * (double)sensor->modulus < 0x1p62 ? (int64_t)wraps : 0;
}

// A counter is taken to have gone the short way round, unless the prediction has moved by over a quarter of a wrap.
static int64_t follow_count(const Sensor *sensor, Track *track, int64_t count, double predicted) {
    bool first = !track->watch.readings;
    predicted += track->lead;
    int64_t plain = sensor->increments || first ? count : subtract_counts(count, track->count);
    int64_t change = sensor->increments || first ? plain : shortest_count(plain, sensor->modulus);
    track->count = count;
    track->total = add_counts(track->total, change);
    if (sensor->modulus && !sensor->increments && !track->wants_zero &&
        (first || fabs(predicted - track->reading) > fabs(sensor->step) * (double)sensor->modulus / 4)) {
        int64_t missed = missed_wraps(sensor, track, predicted) * sensor->modulus;
        track->total = add_counts(track->total, missed);
        change = add_counts(change, missed);
    }
    track->wraps += !first && change != plain;
    return change;
}

double track_reading(const Sensor *sensor, Track *track, Fed fed, double predicted) {
    if (sensor->counts) {
        int64_t change = follow_count(sensor, track, fed.count, predicted);
        track->reading = cell_middle(sensor, track);
        return sensor->step > 0 ? (double)change : -(double)change;
    }
    double last = track->reading, value = fed.value + sensor->bias * sensor->step + track->shift;
    track->reading = sensor->period > 0 ? predicted + wrapped(value - predicted, sensor->period) : value;
    return sensor->step != 0 ? round((track->reading - last) / sensor->step) : 0;
}

void track_pace(const Sensor *sensor, Track *track, double last, double predicted, double interval) {
    bool running = track->watch.readings > 1 && interval > 0 && !track->disabled;
    double miss = fabs(track->reading - predicted), step = fabs(sensor->step);
    bool far = miss > step * (ASTRAY_SHARE * (double)sensor->modulus + 2);
    track->astray = !running ? 0 : far ? ASTRAY_READINGS : track->astray - (track->astray > 0);
    if (!running)
        return;
    double pace = (track->reading - last) / interval;
    track->pace_3 = track->pace_interval > 0 ? track->pace_2 : pace;
    track->pace_2 = track->pace_interval > 0 ? track->pace : pace;
    track->pace = pace;
    track->pace_interval = interval;
}

// An estimate that has followed a wild count overshoots. If it then chose the wraps, it could settle on one extra wrap
// for each reading, and every count would agree with it. So the counts are extrapolated instead, at the median of their
// last three rates: from the last count or from the one before it, whichever fits the new count better.
double track_guide(const Sensor *sensor, const Track *track, Fed fed, double interval) {
    double pace = fmax(fmin(track->pace, track->pace_2), fmin(fmax(track->pace, track->pace_2), track->pace_3));
    double onward = track->reading + pace * interval, back = onward - (track->pace - pace) * track->pace_interval;
    double reading = track->reading + sensor->step * (double)subtract_counts(fed.count, track->count);
    double wrap = fabs(sensor->step) * (double)sensor->modulus;
    return fabs(wrapped(reading - back, wrap)) < fabs(wrapped(reading - onward, wrap)) ? back : onward;
}

// Counting afresh from here keeps a huge first count out of the arithmetic.
void track_zero(const Sensor *sensor, Track *track, double value) {
    if (sensor->counts) {
        track->total = 0;
        track->shift = value - sensor->bias * sensor->step;
    } else {
        track->shift += value - track->reading;
    }
    track->reading = value;
    track->wants_zero = false;
}

// A counter's edges stay where they are when it resets.
void track_recount(const Sensor *sensor, Track *track, double value) {
    track->total = 0;
    track->shift += sensor->step * round((value - cell_middle(sensor, track)) / sensor->step);
    track->reading = cell_middle(sensor, track);
}

Track track_as_before(const Sensor *sensor, const Track *track, double predicted) {
    Track former = *track;
    former.count = track->former_count;
    former.total = track->former_total;
    former.shift = track->former_shift;
    former.reading = cell_middle(sensor, &former);
    track_reading(sensor, &former, (Fed){true, .count = track->count}, predicted);
    return former;
}
