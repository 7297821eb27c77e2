// Gathers rows into blocks, searches each, and thins it into the next level.
#include "analysis/cycles/blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 2,
    LEVELS = 3,
    THINNING = 64,        // from one level's step to the next one's
    REACH = 3 * THINNING, // of the filter that smooths before thinning, to each side
    COARSE_CYCLE = 16,    // a cycle of more than this many of the next level's steps is left to that level
    FEWEST_ROWS = FEWEST_CYCLES * ROWS_A_CYCLE,
    THINNED_ROWS = GRID_CELLS / THINNING
};

// Of a peak's frequency, as shares: one that is not worth another fit, and one that leads to another peak.
static const double IDLE_CORRECTION = 5e-4, LARGEST_CORRECTION = 0.12;

// A row has these cells for each channel, and a channel is an axis of a signal. Each sd follows its value.
enum {
    CELL_VALUE,
    CELL_SD,
    CELL_RATE,
    CELL_RATE_SD,
    CHANNEL_CELLS
};

typedef struct CycleLevel {
    int rows;
    bool thins; // a block has been full, so the next level is in use
    int64_t stamps[BLOCK_ROWS];
    double *cells; // [BLOCK_ROWS][channels][CHANNEL_CELLS]
} CycleLevel;

typedef struct SignalTotals {
    int channel, axes;
    CycleTally tallies[MOST_TALLIES];
    double energies[3][BANDS], seconds[BANDS]; // the blocks' squared amplitudes times their durations, and those
} SignalTotals;

struct CycleFinder {
    CyclicSignal *signals;
    SignalTotals *totals; // [count]
    int count, width;     // the second is of a row
    double *latest;       // [width] the last row that was taken
    int64_t latest_time, rows, blocks;
    CycleLevel levels[LEVELS];

    // Scratch for one block.
    BlockTimes times;
    BlockSignal signal;
    BlockSpectrum spectrum;
    CycleWindows windows;
    double taken[MOST_PEAKS][3][BLOCK_ROWS]; // each peak's steady sinusoid, which has been taken out of the signal
};

// A point keeps its three axes in their places, and one that is missing stays 0.
static int axes_of(const CyclicSignal *signal) {
    return signal->is_point ? 3 : 1;
}

sheave_status cycles_create(CyclicSignal *signals, int count, CycleFinder **finder, sheave_error *error) {
    // calloc() leaves the pages untouched, so a short log takes little memory and no time.
    CycleFinder *made = *finder = calloc(1, sizeof *made);
    if (!made || !(made->totals = calloc((size_t)count + 1, sizeof *made->totals)))
        return out_of_memory(error);
    made->signals = signals;
    made->count = count;
    for (int i = 0; i < count; i++) {
        made->totals[i].channel = made->width / CHANNEL_CELLS;
        made->totals[i].axes = axes_of(&signals[i]);
        made->width += CHANNEL_CELLS * axes_of(&signals[i]);
    }
    size_t width = (size_t)made->width, block = BLOCK_ROWS * width;
    if (!(made->latest = calloc(width + LEVELS * block + 1, sizeof(double))))
        return out_of_memory(error);
    for (size_t k = 0; k < LEVELS; k++)
        made->levels[k].cells = made->latest + width + k * block;
    return SHEAVE_OK;
}

void cycles_free(CycleFinder *finder) {
    if (finder) {
        free(finder->totals);
        free(finder->latest);
    }
    free(finder);
}

// ---- One block ----

static void load_signal(CycleFinder *finder, const CycleLevel *level, const SignalTotals *totals) {
    finder->signal.axes = totals->axes;
    for (ptrdiff_t row = 0; row < level->rows; row++) {
        const double *cells = level->cells + row * finder->width + CHANNEL_CELLS * (ptrdiff_t)totals->channel;
        for (ptrdiff_t axis = 0; axis < totals->axes; axis++, cells += CHANNEL_CELLS) {
            finder->signal.values[axis][row] = cells[CELL_VALUE];
            finder->signal.sds[axis][row] = cells[CELL_SD];
            finder->signal.rates[axis][row] = cells[CELL_RATE];
            finder->signal.rate_sds[axis][row] = cells[CELL_RATE_SD];
        }
    }
}

static bool answers_for(const BlockTimes *times, double frequency) {
    return frequency >= times->lowest && frequency < times->highest;
}

static void add_spectrum(const CycleFinder *finder, SignalTotals *totals) {
    double duration = finder->times.cells * finder->times.step;
    for (int band = 0; band < BANDS; band++) {
        if (isnan(finder->spectrum.power[0][band]) || !answers_for(&finder->times, band_frequency(band)))
            continue;
        totals->seconds[band] += duration;
        for (int axis = 0; axis < totals->axes; axis++)
            totals->energies[axis][band] += duration * finder->spectrum.power[axis][band];
    }
}

// Takes the windows' mean sinusoid out of the signal, and keeps it.
static void take_out(CycleFinder *finder, int peak) {
    const CycleWindows *windows = &finder->windows;
    for (int axis = 0; axis < windows->axes; axis++) {
        double complex mean = 0;
        for (int i = 0; i < windows->count; i++)
            mean += windows->items[i].phasor[axis] / windows->count;
        for (int row = 0; row < finder->times.rows; row++) {
            finder->taken[peak][axis][row] = creal(times_complex(mean, windows->turns[row]));
            finder->signal.values[axis][row] -= finder->taken[peak][axis][row];
        }
    }
}

static void put_back(CycleFinder *finder, int peak) {
    for (int axis = 0; axis < finder->signal.axes; axis++)
        for (int row = 0; row < finder->times.rows; row++)
            finder->signal.values[axis][row] += finder->taken[peak][axis][row];
}

// Fits the windows at a peak's frequency, or at the one that they show if that is far from it. Few cycles make a broad
// peak. The chance is 1 if they belong to another peak.
static Regularity fit_peak(CycleFinder *finder, double frequency, bool corrects) {
    windows_fit(&finder->windows, &finder->times, &finder->signal, frequency);
    Regularity regularity = windows_regularity(&finder->windows);
    double correction = fabs(regularity.frequency / frequency - 1);
    if (regularity.chance == 1 || correction > LARGEST_CORRECTION)
        return (Regularity){frequency, 1};
    if (!corrects || correction < IDLE_CORRECTION)
        return regularity;
    windows_fit(&finder->windows, &finder->times, &finder->signal, regularity.frequency);
    return windows_regularity(&finder->windows);
}

// One peak's cycles disturb the fit of another's. So where there are several, earlier rounds take them all out, and the
// last measures each with only itself put back.
static void search_signal(CycleFinder *finder, SignalTotals *totals) {
    double peaks[MOST_PEAKS];
    bool taken[MOST_PEAKS] = {0};
    int count = spectrum_peaks(&finder->spectrum, &finder->times, peaks);
    for (int round = count > 1 ? 1 : ROUNDS; round <= ROUNDS; round++)
        for (int peak = 0; peak < count; peak++) {
            if (taken[peak])
                put_back(finder, peak);
            Regularity regularity = fit_peak(finder, peaks[peak], round == ROUNDS);
            taken[peak] = count > 1 && regularity.chance < 1;
            if (taken[peak])
                take_out(finder, peak);
            if (round == ROUNDS && regularity.chance < FALSE_CHANCE &&
                answers_for(&finder->times, regularity.frequency))
                tallies_add(totals->tallies, &finder->windows, regularity, (double)finder->times.stamps[0] / 1e9);
        }
}

// ---- The levels ----

// A low-pass filter: the sinc function under Blackman's window. It passes what the next level answers for, and stops
// what thinning would fold onto that.
static void lay_out_filter(double weights[2 * REACH + 1]) {
    double sum = 0;
    for (int i = -REACH; i <= REACH; i++) {
        double x = M_PI * i / THINNING, window = 0.42 + 0.5 * cos(M_PI * i / REACH) + 0.08 * cos(2 * M_PI * i / REACH);
        sum += weights[i + REACH] = window * (i ? sin(x) / x : 1);
    }
    for (int i = 0; i <= 2 * REACH; i++)
        weights[i] /= sum;
}

// The smoothed row at a cell of the grid, with the sds of the row there. False if gaps weigh more than a tenth in it.
static bool smooth_at(const CycleFinder *finder, const CycleLevel *level, const double *weights, int middle,
                      double *row) {
    const BlockTimes *times = &finder->times;
    ptrdiff_t width = finder->width;
    const double *own = level->cells + times->row_before[middle] * width;
    double missing = 0;
    memcpy(row, own, (size_t)width * sizeof *row);
    for (int cell = middle - REACH; cell <= middle + REACH; cell++) {
        const double *before = level->cells + times->row_before[cell] * width, *after = before + width;
        double weight = weights[cell - middle + REACH], onward = times->onward[cell];
        missing += times->in_gap[cell] ? fabs(weight) : 0;
        for (ptrdiff_t i = 0; i < width; i += 2)
            row[i] += weight * (before[i] - own[i] + onward * (after[i] - before[i]));
    }
    return missing < 0.1;
}

// The next level has room for THINNED_ROWS.
static void thin_into_next(const CycleFinder *finder, CycleLevel *level) {
    CycleLevel *next = level + 1;
    double weights[2 * REACH + 1];
    lay_out_filter(weights);
    for (int cell = REACH; cell + REACH < finder->times.cells; cell += THINNING) {
        next->stamps[next->rows] = (int64_t)((uint64_t)level->stamps[0] + (uint64_t)(1e9 * cell * finder->times.step));
        next->rows += smooth_at(finder, level, weights, cell, next->cells + (ptrdiff_t)next->rows * finder->width);
    }
}

static void search_block(CycleFinder *finder, CycleLevel *level) {
    BlockTimes *times = &finder->times;
    times->stamps = level->stamps;
    times->rows = level->rows;
    grid_lay_out(times);
    times->lowest = level->thins ? 1 / (COARSE_CYCLE * THINNING * times->step) : 0;
    times->highest = level > finder->levels ? 1 / (COARSE_CYCLE * times->step) : INFINITY;
    spectrum_prepare(&finder->spectrum, times);
    finder->blocks++;
    for (SignalTotals *totals = finder->totals; totals < finder->totals + finder->count; totals++) {
        load_signal(finder, level, totals);
        spectrum_take(&finder->spectrum, times, &finder->signal);
        add_spectrum(finder, totals);
        search_signal(finder, totals);
    }
    if (level->thins)
        thin_into_next(finder, level);
}

// Ends a level's block if `more` rows from that time on would not fit, or would follow a gap that is longer than it.
static void make_room(CycleFinder *finder, CycleLevel *level, int64_t time, int more) { // NOLINT: LEVELS deep at most
    if (level->rows < FEWEST_ROWS)
        return;
    uint64_t last = (uint64_t)level->stamps[level->rows - 1];
    bool full = level->rows + more > BLOCK_ROWS;
    if (!full && (uint64_t)time - last <= last - (uint64_t)level->stamps[0])
        return;
    level->thins |= full && level < finder->levels + LEVELS - 1;
    if (level->thins)
        make_room(finder, level + 1, level->stamps[0], THINNED_ROWS);
    search_block(finder, level);
    level->rows = 0;
}

void cycles_add(CycleFinder *finder, int64_t time, const double *values, const double *sds) {
    if (finder->rows > 0 && time <= finder->latest_time)
        return;
    CycleLevel *level = finder->levels;
    make_room(finder, level, time, 1);
    double *row = level->cells + (ptrdiff_t)level->rows * finder->width, *cell = row, sum = 0;
    for (const CyclicSignal *signal = finder->signals; signal < finder->signals + finder->count; signal++)
        for (int axis = 0; axis < axes_of(signal); axis++, cell += CHANNEL_CELLS) {
            int column = signal->columns[axis], rate = signal->rates ? signal->rates[axis] : -1;
            cell[CELL_VALUE] = column < 0 ? 0 : values[column];
            cell[CELL_SD] = column < 0 ? 0 : sds[column];
            cell[CELL_RATE] = rate < 0 ? 0 : values[rate];
            cell[CELL_RATE_SD] = rate < 0 ? INFINITY : sds[rate];
            if (signal->wraps && finder->rows > 0)
                cell[CELL_VALUE] -= 2 * M_PI * round((cell[CELL_VALUE] - finder->latest[cell - row]) / (2 * M_PI));
            sum += cell[CELL_VALUE] + cell[CELL_SD] + cell[CELL_RATE];
        }
    if (!isfinite(sum))
        return;
    memcpy(finder->latest, row, (size_t)finder->width * sizeof *row);
    finder->latest_time = level->stamps[level->rows++] = time;
    finder->rows++;
}

void cycles_finish(CycleFinder *finder) {
    for (CycleLevel *level = finder->levels; level < finder->levels + LEVELS; level++) {
        if (level->rows < FEWEST_ROWS)
            continue;
        if (level->thins)
            make_room(finder, level + 1, level->stamps[0], THINNED_ROWS);
        search_block(finder, level);
    }
    for (int i = 0; i < finder->count; i++)
        tallies_conclude(finder->totals[i].tallies, finder->blocks, &finder->signals[i]);
}

double cycles_amplitude(const CycleFinder *finder, int signal, int axis, int band) {
    const SignalTotals *totals = &finder->totals[signal];
    return totals->seconds[band] > 0 ? sqrt(totals->energies[axis][band] / totals->seconds[band]) : NAN;
}
