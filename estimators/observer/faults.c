// New zeros, and counters that reset or drop out.
//
// A count that jumps to about zero is held back, and the counter is given a provisional zero that matches the
// prediction. Its next change decides: after a reset it goes on from zero, and after a dropout it is back where it had
// been.
#include "observer/correction.h"

enum {
    MOST_DOUBTED = 20, // readings held back: after that the mechanism may simply be at rest
    SHAKEN_READINGS = 5
};

// A sound count lies within its travel, one step and this many sds of the prediction. Twice that distance is a jump.
static const double STRAY_SDS = 5;

// A count that leaves zero by this many times its allowed stray is the counter's first real reading.
static const double WAKING_STRAYS = 50;

// Changes a state's error e to e + slope * (the prediction's error) + noise of this variance. Does nothing for the
// state -1.
static void unsettle(const Correction *correction, int state, double slope, double variance) {
    Motion *motion = correction->observer->motion;
    if (state < 0)
        return;
    motion_clear_transition(motion);
    double *row = motion->transition + (ptrdiff_t)state * motion->shape.stride;
    for (int k = 0; k < correction->row.count; k++)
        row[correction->row.columns[k]] += slope * correction->row.values[k];
    Transition transition = motion_transition(motion);
    transition.moving = transition.states;
    transition.noises = 1;
    row[transition.states] = sqrt(variance);
    observer_disturb(correction->observer, transition);
}

void take_zero(const Correction *correction) {
    Track *track = correction->track;
    track_zero(correction->sensor, track, correction->predicted);
    track->outcome = SHEAVE_READING_ZEROED;
    track->trusted = true;
    track->doubted = 0;
    unsettle(correction, correction->sensor->offset, -1, cell_variance(correction));
}

void reject_reading(const Correction *correction, double variance) {
    Track *track = correction->track;
    track->trusted = false;
    if (track->disabled)
        return;
    track->outcome = SHEAVE_READING_REJECTED;
    track->innovation = track->reading - correction->predicted;
    track->innovation_variance = variance;
    track->rejections++;
    correction->observer->ledger->events |= SHEAVE_EVENT_REJECTION;
}

static double miss_variance(const Correction *correction) {
    return variance_of(correction->observer, correction->row) + cell_variance(correction);
}

// How far the count may lie from the prediction with no fault, in counts.
static double stray(const Correction *correction, double variance) {
    double reach = correction->sensor->has_rate ? travel(correction) : 0;
    return (reach + STRAY_SDS * sqrt(variance)) / fabs(correction->sensor->step) + 1;
}

// Whether the count has jumped to about zero. A wrap is no jump, and nor is the return from a spike that the estimate
// followed.
static bool fell_to_zero(const Correction *correction) {
    Track *track = correction->track;
    bool shaken = track->shaken > 0;
    track->shaken -= shaken;
    double miss = fabs((track->reading - correction->predicted) / correction->sensor->step);
    if (!(miss > STRAY_SDS && fabs(correction->moved) > STRAY_SDS) || track->watch.readings == 1)
        return false;
    double near = stray(correction, miss_variance(correction));
    if (!(miss > 2 * near))
        return false;
    if (!shaken && !track->astray && fabs((double)shortest_count(track->count, correction->sensor->modulus)) <= near)
        return true;
    track->shaken = SHAKEN_READINGS;
    return false;
}

// Many loggers write 0 until a counter's first message. With an unknown zero that would pass for a long way travelled.
static bool woke_up(const Correction *correction) {
    return correction->sensor->unknown_zero && !correction->last_count && !correction->last_total &&
           fabs(correction->moved) > WAKING_STRAYS &&
           fabs(correction->moved) > WAKING_STRAYS * stray(correction, miss_variance(correction));
}

static void begin_doubt(const Correction *correction) {
    Track *track = correction->track;
    track->recount_variance = miss_variance(correction);
    reject_reading(correction, track->recount_variance);
    track->doubted = 1;
    track->former_count = correction->last_count;
    track->former_total = correction->last_total;
    track->former_shift = track->shift;
    track->wraps = correction->last_wraps;
    track_recount(correction->sensor, track, correction->predicted);
}

static void declare_reset(const Correction *correction) {
    Track *track = correction->track;
    track->outcome = track->disabled ? SHEAVE_READING_NONE : SHEAVE_READING_ZEROED;
    track->trusted = !track->disabled;
    track->resets++;
    correction->observer->ledger->events |= SHEAVE_EVENT_RESET;
}

static bool hold_doubt(const Correction *correction) {
    int64_t doubted = ++correction->track->doubted;
    if (doubted <= MOST_DOUBTED)
        reject_reading(correction, miss_variance(correction));
    else if (doubted == MOST_DOUBTED + 1)
        declare_reset(correction);
    return doubted <= MOST_DOUBTED + 1;
}

static bool end_doubt(const Correction *correction) {
    Track *track = correction->track;
    bool declared = track->doubted > MOST_DOUBTED;
    track->doubted = 0;
    Track former = track_as_before(correction->sensor, track, correction->predicted);
    former.wraps += correction->last_wraps - track->wraps;
    if (fabs(former.reading - correction->predicted) < fabs(track->reading - correction->predicted)) {
        *track = former;
        track->trusted = false;
        return false;
    }
    unsettle(correction, correction->sensor->offset, 0, track->recount_variance);
    if (!declared)
        declare_reset(correction);
    return !declared;
}

bool handled_as_reset(const Correction *correction) {
    Track *track = correction->track;
    if (correction->sensor->increments || track->wants_zero)
        return false;
    if (track->doubted)
        return track->count == correction->last_count ? hold_doubt(correction) : end_doubt(correction);
    if (woke_up(correction)) {
        track->wraps = correction->last_wraps;
        take_zero(correction);
        declare_reset(correction);
        return true;
    }
    if (!fell_to_zero(correction))
        return false;
    begin_doubt(correction);
    return true;
}
