// The spectrum of one block, and its peaks.
#include "analysis/cycles/blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LOWEST_DECADE = -7;
static const double GAP_STEPS = 4;  // a longer interval between rows is a gap
static const double TAPERED = 0.1;  // the share at each end, kept small so that a ring-down at the start is seen
static const double PROMINENCE = 6; // of a peak's power over that on either side

enum {
    PADDING = 8,                  // a short block is padded with zeros to this many times its length
    NEAR = BANDS_PER_DECADE / 10, // the bands within SAME_FREQUENCY
    OCTAVE = 3 * BANDS_PER_DECADE / 10
};

double band_frequency(int band) {
    return pow(10, LOWEST_DECADE + (band + 0.5) / BANDS_PER_DECADE);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Sorts them.
static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

void grid_lay_out(BlockTimes *times) {
    int last = times->rows - 1;
    for (int i = 0; i <= last; i++)
        times->seconds[i] = (double)((uint64_t)times->stamps[i] - (uint64_t)times->stamps[0]) / 1e9;
    double *intervals = times->onward, duration = times->seconds[last];
    for (int i = 0; i < last; i++)
        intervals[i] = times->seconds[i + 1] - times->seconds[i];
    times->step = fmax(median(intervals, last), duration / (GRID_CELLS - 1));
    times->cells = (int)fmin(duration / times->step + 1.001, GRID_CELLS);
    for (int cell = 0, row = 0; cell < times->cells; cell++) {
        double time = cell * times->step;
        while (row < last - 1 && times->seconds[row + 1] <= time)
            row++;
        double interval = times->seconds[row + 1] - times->seconds[row];
        times->row_before[cell] = row;
        times->onward[cell] = interval > 0 ? (time - times->seconds[row]) / interval : 0;
        times->in_gap[cell] = interval > GAP_STEPS * times->step;
    }
}

static double frequency_of_term(const BlockSpectrum *spectrum, const BlockTimes *times, double term) {
    return term / (spectrum->length * times->step);
}

void spectrum_prepare(BlockSpectrum *spectrum, const BlockTimes *times) {
    int length = 2;
    while (length < GRID_CELLS && length < PADDING * times->cells)
        length *= 2;
    for (int i = 0; length != spectrum->length && i < length / 2; i++)
        spectrum->twiddles[i] = cexp(-2 * M_PI * I * i / length);
    spectrum->length = length;

    // Tukey's window.
    double present = 0;
    for (int cell = 0; cell < times->cells; cell++) {
        double inward = fmin(cell + 0.5, times->cells - cell - 0.5) / (TAPERED * times->cells);
        spectrum->taper[cell] = inward < 1 ? (1 - cos(M_PI * inward)) / 2 : 1;
        present += times->in_gap[cell] ? 0 : spectrum->taper[cell];
    }
    spectrum->gain = 2 / present;
    for (int term = 0; term < length / 2; term++) {
        double band = (log10(frequency_of_term(spectrum, times, term)) - LOWEST_DECADE) * BANDS_PER_DECADE;
        bool whole_cycle = term * times->cells >= length;
        spectrum->bands[term] = whole_cycle && band >= 0 && band < BANDS ? (int)band : -1;
    }
}

// The fast Fourier transform of Cooley and Tukey, in place.
static void transform(double complex *terms, const double complex *twiddles, ptrdiff_t length) {
    for (ptrdiff_t i = 1, reversed = 0; i < length; i++) {
        ptrdiff_t bit = length / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        if (i < reversed) {
            double complex kept = terms[i];
            terms[i] = terms[reversed];
            terms[reversed] = kept;
        }
    }
    for (ptrdiff_t half = 1, stride = length / 2; half < length; half *= 2, stride /= 2)
        for (double complex *low = terms; low < terms + length; low += 2 * half)
            for (ptrdiff_t k = 0; k < half; k++) {
                double complex turned = times_complex(low[half + k], twiddles[k * stride]);
                low[half + k] = low[k] - turned;
                low[k] += turned;
            }
}

// Fills the terms with the values on the grid, less their straight line of least squares, and tapered.
static void load_terms(BlockSpectrum *spectrum, const BlockTimes *times, const double *values) {
    double cells = times->cells, middle = (cells - 1) / 2, sum = 0, moment = 0;
    for (int cell = 0; cell < times->cells; cell++) {
        double value = grid_value(times, values, cell) - values[0];
        spectrum->terms[cell] = value;
        sum += value;
        moment += value * (cell - middle);
    }
    double mean = sum / cells, slope = moment / (cells * (cells * cells - 1) / 12);
    for (int cell = 0; cell < times->cells; cell++)
        spectrum->terms[cell] = (creal(spectrum->terms[cell]) - mean - slope * (cell - middle)) * spectrum->taper[cell];
    memset(spectrum->terms + times->cells, 0, (size_t)(spectrum->length - times->cells) * sizeof *spectrum->terms);
}

static bool is_constant(const double *values, int count) {
    return memcmp(values, values + 1, (size_t)(count - 1) * sizeof *values) == 0; // NOLINT: the same bits are meant
}

void spectrum_take(BlockSpectrum *spectrum, const BlockTimes *times, const BlockSignal *signal) {
    memset(spectrum->total, 0, (size_t)spectrum->length / 2 * sizeof *spectrum->total);
    for (int axis = 0; axis < signal->axes; axis++) {
        double *bands = spectrum->power[axis];
        for (int band = 0; band < BANDS; band++)
            bands[band] = NAN;
        load_terms(spectrum, times, signal->values[axis]);
        if (!is_constant(signal->values[axis], times->rows))
            transform(spectrum->terms, spectrum->twiddles, spectrum->length);
        for (int term = 0; term < spectrum->length / 2; term++) {
            double power = squared_size(spectrum->terms[term]) * spectrum->gain * spectrum->gain;
            int band = spectrum->bands[term];
            spectrum->total[term] += power;
            if (band >= 0 && !(bands[band] >= power))
                bands[band] = power;
        }
    }
}

// The median of the bands from `first` up to an octave from the peak; 0 where the spectrum has none. A band that holds
// no term has a power of -1.
static double flank(const double *powers, int first) {
    double found[OCTAVE];
    int count = 0;
    for (int band = first; band < first + OCTAVE - NEAR; band++)
        if (band >= 0 && band < BANDS && powers[band] >= 0)
            found[count++] = powers[band];
    return count ? median(found, count) : 0;
}

static bool stands_out(const double *powers, int peak) {
    for (int band = peak - NEAR; band <= peak + NEAR; band++)
        if (band >= 0 && band < BANDS && powers[band] > powers[peak])
            return false;
    return powers[peak] > PROMINENCE * fmax(flank(powers, peak - OCTAVE), flank(powers, peak + NEAR + 1));
}

// At the top of the parabola through a term's log power and its neighbours'.
static double frequency_of_peak(const BlockSpectrum *spectrum, const BlockTimes *times, int term) {
    const double *power = spectrum->total + term;
    double rise = log(power[0] / power[-1]), fall = log(power[0] / power[1]), shift = (rise - fall) / (rise + fall) / 2;
    return frequency_of_term(spectrum, times, term + (fabs(shift) <= 0.5 ? shift : 0));
}

int spectrum_peaks(const BlockSpectrum *spectrum, const BlockTimes *times, double frequencies[MOST_PEAKS]) {
    double powers[BANDS];
    int tops[BANDS] = {0}, chosen[MOST_PEAKS + 1], count = 0; // terms
    for (int band = 0; band < BANDS; band++)
        powers[band] = -1;
    for (int term = 0; term < spectrum->length / 2; term++) {
        int band = spectrum->bands[term];
        if (band >= 0 && spectrum->total[term] > powers[band]) {
            powers[band] = spectrum->total[term];
            tops[band] = term;
        }
    }
    // The limits are loose, since a peak's frequency may yet be corrected.
    double lowest = fmax(times->lowest, FEWEST_CYCLES / (times->cells * times->step)) / 1.1;
    double highest = 1.1 * fmin(times->highest, 1 / (ROWS_A_CYCLE * times->step));
    for (int band = 0; band < BANDS; band++) {
        double frequency = frequency_of_term(spectrum, times, tops[band]);
        if (frequency < lowest || frequency > highest || !stands_out(powers, band))
            continue;
        int place = count;
        for (; place > 0 && spectrum->total[chosen[place - 1]] < powers[band]; place--)
            chosen[place] = chosen[place - 1];
        chosen[place] = tops[band];
        count += count < MOST_PEAKS;
    }
    for (int i = 0; i < count; i++)
        frequencies[i] = frequency_of_peak(spectrum, times, chosen[i]);
    return count;
}
