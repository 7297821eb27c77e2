// The inner parts of the search for cycles.
#ifndef ANALYSIS_CYCLES_BLOCKS_H
#define ANALYSIS_CYCLES_BLOCKS_H

#include "analysis/cycles/cycles.h"

#include <complex.h>

enum {
    BLOCK_ROWS = 16000,
    GRID_CELLS = 32768, // the most that a block is spread over, and the longest Fourier transform
    FEWEST_CYCLES = 3,
    ROWS_A_CYCLE = 4,  // the fewest
    ROWS_A_WINDOW = 6, // the fewest to which a sinusoid is fitted; a window is as many whole cycles as that takes
    MOST_PEAKS = 4,    // that are tried in one block of one signal
    MOST_TALLIES = 8   // of one signal
};

// Frequencies within this factor are taken as one, whose size varies.
static const double SAME_FREQUENCY = 1.25;

// The times of a block's rows, and an even grid over them.
typedef struct BlockTimes {
    const int64_t *stamps; // [rows] in nanoseconds
    int rows;
    double seconds[BLOCK_ROWS]; // since the first row
    double step;                // of the grid: the usual interval between rows
    int cells;
    int row_before[GRID_CELLS];
    double onward[GRID_CELLS]; // how far each cell lies from that row towards the next, as a share
    bool in_gap[GRID_CELLS];
    double lowest, highest; // the frequencies that this block answers for
} BlockTimes;

// One signal's rows in a block. A rate that is not known has an infinite sd.
typedef struct BlockSignal {
    int axes;
    double values[3][BLOCK_ROWS], sds[3][BLOCK_ROWS];
    double rates[3][BLOCK_ROWS], rate_sds[3][BLOCK_ROWS];
} BlockSignal;

// ---- spectrum.c ----

typedef struct BlockSpectrum {
    int length;  // of the transform
    double gain; // from a term's size to an amplitude
    double complex twiddles[GRID_CELLS / 2], terms[GRID_CELLS];
    double taper[GRID_CELLS], total[GRID_CELLS / 2]; // the last is the terms' squared amplitude, over all axes
    int bands[GRID_CELLS / 2];                       // of each term, or -1
    double power[3][BANDS];                          // the largest squared amplitude in each band, or NaN
} BlockSpectrum;                                     // starts zeroed

// Lays the grid over the `stamps` and `rows`.
void grid_lay_out(BlockTimes *times);

// Gives the value in each cell, on the straight line between the rows around it.
static inline double grid_value(const BlockTimes *times, const double *values, int cell) {
    const double *pair = values + times->row_before[cell];
    return pair[0] + times->onward[cell] * (pair[1] - pair[0]);
}

// The first is for each block, and the second for each of its signals.
void spectrum_prepare(BlockSpectrum *spectrum, const BlockTimes *times);
void spectrum_take(BlockSpectrum *spectrum, const BlockTimes *times, const BlockSignal *signal);

// Gives the number of peaks that stand out, and their frequencies, the highest peak first.
int spectrum_peaks(const BlockSpectrum *spectrum, const BlockTimes *times, double frequencies[MOST_PEAKS]);

// ---- windows.c ----

// Within one window, each axis is: centre + Re(phasor exp(2 pi i frequency t)) + a drift that has been taken out.
typedef struct CycleWindow {
    int number;  // those with too few rows are left out
    double time; // of its middle, in seconds since the block's first row
    double centre[3], sd[3];
    double complex phasor[3];
    double complex rate_phasor[3];
    double rate_sd[3];
    bool counts; // it is large enough to be believed

    // What the fit makes of a drift of t and of t^2, where t is 0 at `time`.
    double drift_centre[2];
    double complex drift_phasor[2];
} CycleWindow;

typedef struct CycleWindows {
    double frequency, seconds; // the length of a window
    int cycles;                // in each
    int axes, count;
    CycleWindow items[GRID_CELLS / ROWS_A_WINDOW + 2];
    double complex turns[BLOCK_ROWS]; // exp(2 pi i frequency t) at each row
} CycleWindows;

void windows_fit(CycleWindows *windows, const BlockTimes *times, const BlockSignal *signal, double frequency);

// Whether a vector is longer than two of the window's sds in its direction.
bool window_resolves(const CycleWindow *window, const double *vector);

// How well each window that counts foretells the next.
typedef struct Regularity {
    double frequency; // corrected by the advance of their phase
    double chance;    // that noise would do as well; 1 where too few count, or they do too badly
} Regularity;
Regularity windows_regularity(const CycleWindows *windows);

// ---- tally.c ----

// Sums over the windows of one frequency, in all blocks.
typedef struct CycleTally {
    double windows, cycles, least_chance;
    double from, to;
    double frequencies, weights;
    double majors, major_squares, minors, largest;
    double origin[3], centres[3], centre_squares; // the sums are of the centres less the origin
    double axes[3], normals[3], areas, round_windows;
    double times, time_squares, logs, log_squares, timed_logs; // of log(major) and the time since `epoch`
    double epoch;
} CycleTally;

// Adds the windows that count to the tally of their frequency. `start` is the time of the block's first row.
void tallies_add(CycleTally tallies[MOST_TALLIES], const CycleWindows *windows, Regularity regularity, double start);

// Sets the signal's oscillations. The more blocks were searched, the more chances noise has had.
void tallies_conclude(const CycleTally tallies[MOST_TALLIES], int64_t blocks, CyclicSignal *signal);

// The chance with which noise may pass for an oscillation.
static const double FALSE_CHANCE = 1e-4;

static inline double squared_size(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

// The plain product. C's own also looks after infinities, which takes twice as long.
static inline double complex times_complex(double complex a, double complex b) {
    union { // in place of CMPLX(), which glibc does not give to clang
        double parts[2];
        double complex whole;
    } product = {{creal(a) * creal(b) - cimag(a) * cimag(b), creal(a) * cimag(b) + cimag(a) * creal(b)}};
    return product.whole;
}

#endif
