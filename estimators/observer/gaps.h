// What a silence of the sensors does to the error bars, beyond what the linearised prediction says.
#ifndef OBSERVER_GAPS_H
#define OBSERVER_GAPS_H

#include "observer/start.h"

// Whether a reading that was fed comes later than its sensor's readings usually do. It notes the sensors' cadence too.
bool gap_in_readings(sheave_observer *observer, int64_t time);

// Whether no sensor has read for many times as long as usual.
bool is_long_blind(const sheave_observer *observer, int64_t time);

// After the prediction through such a gap, in which the inputs too were unknown and were held.
bool readings_refute_prediction(sheave_observer *observer);

// After the prediction: widens what was dead-reckoned through the gap.
void widen_dead_reckoning(sheave_observer *observer, int64_t time);

// Finds the counters that may have missed some travel, after the prediction or else before a restart; and then, with
// the estimate at `time`, keeps that travel in the error bars.
void find_missed_counts(sheave_observer *observer, int64_t time, bool predicted);
void allow_for_missed_counts(sheave_observer *observer);

// Each counter's wraps are chosen alone at a restart, so two that a spring joins may have wound it up by many turns.
// `before` has the tracks from before the restart. The remedy is to give those counters new zeros, and start once more.
bool is_wound_up(sheave_observer *observer, const Track *before);
void forget_wraps(sheave_observer *observer);

#endif
