// Finds what circles or vibrates among any number of rows, in one pass and bounded memory.
//
// Rows are gathered in blocks. The peaks of a block's spectrum suggest frequencies, and at each a sinusoid is fitted to
// every cycle in turn, at the rows' own times. It counts only if each cycle foretells the next beyond chance, and only
// the cycles count that are larger than two sds of the estimate. A full block is also smoothed and thinned into a
// coarser level of blocks, which finds the cycles that are too long for it.
#ifndef ANALYSIS_CYCLES_CYCLES_H
#define ANALYSIS_CYCLES_CYCLES_H

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_OSCILLATIONS = 3, // of one signal
    BANDS_PER_DECADE = 100,
    BANDS = 14 * BANDS_PER_DECADE // of a spectrum, from 1e-7 Hz
};

typedef enum Steadiness {
    SIZE_STEADY, // its sd over the cycles is at most a tenth of its mean
    SIZE_GROWING,
    SIZE_DYING,
    SIZE_VARYING
} Steadiness;

// The motion at one frequency. Each cycle is an ellipse, and these are means over the cycles.
typedef struct Oscillation {
    double frequency; // in Hz
    int64_t cycles;
    double from, to;     // the times of the first cycle's start and the last one's end, in seconds
    double major, minor; // half axes. A scalar's amplitude is `major`
    double largest;      // of the cycles' `major`
    bool circles;        // it keeps going round one way, and is at least a tenth as wide as long
    double direction[3]; // a unit vector: the axis about which it circles, by the right hand; or else the major axis
    double centre[3];
    double wander;  // the RMS distance of the cycles' centres from `centre`
    double scatter; // the sd of `major` over the cycles, as a share of its mean
    double growth;  // the slope of log(major) against time, in 1/s
    Steadiness steadiness;
} Oscillation;

// A scalar, or a point in space, among the columns of the rows.
typedef struct CyclicSignal {
    const char *name, *unit;
    int columns[3];   // a scalar has the first alone; -1 for an axis that is missing
    const int *rates; // [3] the columns of their rates, or -1; it may be NULL
    bool is_point;
    bool wraps; // an angle that may jump by whole turns

    // Set by cycles_finish(), the largest first.
    Oscillation oscillations[MOST_OSCILLATIONS];
    int count;
} CyclicSignal;

typedef struct CycleFinder CycleFinder;

// The signals must outlive it.
sheave_status cycles_create(CyclicSignal *signals, int count, CycleFinder **finder, sheave_error *error);
void cycles_free(CycleFinder *finder);

// A row that is no later than the one before, or in which a signal is not finite, is passed over.
void cycles_add(CycleFinder *finder, int64_t time, const double *values, const double *sds);

// Call it once, after the last row.
void cycles_finish(CycleFinder *finder);

// The highest amplitude within a band of a signal's spectrum, as an RMS over the blocks; NaN if the rows do not resolve
// that band. A steady sinusoid gives a peak that is as high as its amplitude.
double cycles_amplitude(const CycleFinder *finder, int signal, int axis, int band);

// At the band's middle, in Hz.
double band_frequency(int band);

#endif
