// Fits a sinusoid of one frequency to each window of a block, at the rows' own times.
#include "analysis/cycles/blocks.h"

#include <math.h>

static const double LEAST_COVER = 0.7;     // of a window's cycle by its rows; see fit_window()
static const double LEAST_SHARE = 0.01;    // of the largest window's size, for another to count
static const double CALM = 0.3;            // of the largest window's size, for all before a knock
static const double ROUNDING = 1e-9;       // of a value, or of its unit
static const double LEAST_COHERENCE = 0.5; // the share of a window's power that the one before must explain

static void fill_turns(CycleWindows *windows, const BlockTimes *times) {
    double complex *turns = windows->turns, advance = 1;
    uint64_t known = 0; // the interval that `advance` is for
    turns[0] = 1;
    for (int row = 1; row < times->rows; row++) {
        uint64_t interval = (uint64_t)times->stamps[row] - (uint64_t)times->stamps[row - 1];
        if (interval != known)
            advance = cexp(2 * M_PI * I * windows->frequency * ((double)interval / 1e9));
        known = interval;
        turns[row] = times_complex(turns[row - 1], advance);
    }
}

// Least squares of y = centre + Re(phasor u), where u is a row's turn. With means written <>, v = u - <u>,
// p = <|v|^2>, q = <v^2> and r = <y v>:
//
//     phasor = 2 (p conj(r) - conj(q) r) / (p^2 - |q|^2)        centre = <y> - Re(phasor <u>)
//
// The denominator is 1 if the rows go evenly round, and falls as a gap takes part of the cycle away.
typedef struct SineFit {
    const double complex *turns;
    int rows;
    double complex mean, q;
    double p, cover;
} SineFit;

static SineFit prepare_fit(const double complex *turns, int rows) {
    double complex sum = 0, squares = 0;
    for (int i = 0; i < rows; i++) {
        sum += turns[i];
        squares += times_complex(turns[i], turns[i]);
    }
    SineFit fit = {turns, rows, .mean = sum / rows};
    fit.p = 1 - squared_size(fit.mean);
    fit.q = squares / rows - times_complex(fit.mean, fit.mean);
    fit.cover = fit.p * fit.p - squared_size(fit.q);
    return fit;
}

// From the sums of y and of y u.
static void solve_fit(const SineFit *fit, double sum, double complex turned, double *centre, double complex *phasor) {
    double complex r = (turned - sum * fit->mean) / fit->rows;
    *phasor = 2 * (fit->p * conj(r) - times_complex(conj(fit->q), r)) / fit->cover;
    *centre = sum / fit->rows - creal(times_complex(*phasor, fit->mean));
}

// Gives the mean of the sds.
static double fit_values(const SineFit *fit, const double *values, const double *sds, double *centre,
                         double complex *phasor) {
    double sum = 0, sd_sum = 0;
    double complex turned = 0;
    for (int i = 0; i < fit->rows; i++) {
        sum += values[i] - values[0];
        turned += (values[i] - values[0]) * fit->turns[i];
        sd_sum += sds[i];
    }
    solve_fit(fit, sum, turned, centre, phasor);
    *centre += values[0];
    return sd_sum / fit->rows;
}

static void fit_axis(const SineFit *fit, const BlockSignal *signal, int first, CycleWindow *window, int axis) {
    window->sd[axis] = fit_values(fit, signal->values[axis] + first, signal->sds[axis] + first, &window->centre[axis],
                                  &window->phasor[axis]);
    window->rate_sd[axis] = INFINITY;
    if (isfinite(signal->rate_sds[axis][first]))
        window->rate_sd[axis] = fit_values(fit, signal->rates[axis] + first, signal->rate_sds[axis] + first,
                                           &(double){0}, &window->rate_phasor[axis]);
}

static void fit_drifts(const SineFit *fit, const double *seconds, CycleWindow *window) {
    double sums[2] = {0};
    double complex turned[2] = {0};
    for (int i = 0; i < fit->rows; i++) {
        double t = seconds[i] - window->time;
        sums[0] += t;
        sums[1] += t * t;
        turned[0] += t * fit->turns[i];
        turned[1] += t * t * fit->turns[i];
    }
    for (int k = 0; k < 2; k++)
        solve_fit(fit, sums[k], turned[k], &window->drift_centre[k], &window->drift_phasor[k]);
}

// A drift would pass for part of a sinusoid. It is taken from the parabola through the centres of three windows.
static void remove_drifts(CycleWindows *windows) {
    for (int i = 0; windows->count >= 3 && i < windows->count; i++) {
        CycleWindow *window = &windows->items[i];
        const CycleWindow *trio = window - (i == 0 ? 0 : i == windows->count - 1 ? 2 : 1);
        double t[3];
        for (int k = 0; k < 3; k++)
            t[k] = trio[k].time + trio[k].drift_centre[0] - window->time;
        for (int axis = 0; axis < windows->axes; axis++) {
            double earlier = (trio[1].centre[axis] - trio[0].centre[axis]) / (t[1] - t[0]);
            double later = (trio[2].centre[axis] - trio[1].centre[axis]) / (t[2] - t[1]);
            double bend = (later - earlier) / (t[2] - t[0]), slope = earlier - bend * (t[0] + t[1]);
            window->phasor[axis] -= slope * window->drift_phasor[0] + bend * window->drift_phasor[1];
        }
    }
}

static double power_of(const CycleWindow *window) {
    return squared_size(window->phasor[0]) + squared_size(window->phasor[1]) + squared_size(window->phasor[2]);
}

bool window_resolves(const CycleWindow *window, const double *vector) {
    double squares = 0, weighted = 0;
    for (int axis = 0; axis < 3; axis++) {
        squares += vector[axis] * vector[axis];
        weighted += vector[axis] * vector[axis] * window->sd[axis] * window->sd[axis];
    }
    return squares * squares > 4 * weighted;
}

// Much of an sd may be an offset that is not known, which does not oscillate. The rate is free of that, so a phasor is
// also as certain as the rate's integral, as far as the two agree. The ripple of a coarse count is not in the rate.
static double phasor_sd(const CycleWindow *window, int axis, double frequency) {
    double omega = 2 * M_PI * frequency;
    double disagreement =
        sqrt(squared_size(window->rate_phasor[axis] - omega * times_complex(I, window->phasor[axis])));
    return fmin(window->sd[axis], (window->rate_sd[axis] + disagreement) / omega) +
           ROUNDING * (1 + fabs(window->centre[axis]));
}

static void mark_those_that_count(CycleWindows *windows) {
    double most = 0;
    for (int i = 0; i < windows->count; i++) {
        CycleWindow *window = &windows->items[i];
        for (int axis = 0; axis < windows->axes; axis++) {
            window->sd[axis] = phasor_sd(window, axis, windows->frequency);
            window->counts |= squared_size(window->phasor[axis]) > 4 * window->sd[axis] * window->sd[axis];
        }
        most = fmax(most, window->counts ? power_of(window) : 0);
    }
    for (int i = 0; i < windows->count; i++)
        windows->items[i].counts &= power_of(&windows->items[i]) > LEAST_SHARE * LEAST_SHARE * most;
}

// Nothing foretells a knock, so the calm before one would count against the ring-down that follows it. The window just
// before the largest may hold part of the knock.
static void start_at_knock(CycleWindows *windows) {
    CycleWindow *items = windows->items;
    int largest = 0;
    for (int i = 1; i < windows->count; i++)
        largest = power_of(&items[i]) > power_of(&items[largest]) ? i : largest;
    for (int i = 0; i < largest - 1; i++)
        if (power_of(&items[i]) > CALM * CALM * power_of(&items[largest]))
            return;
    for (int i = 0; largest > 1 && i < largest; i++)
        items[i].counts = false;
}

void windows_fit(CycleWindows *windows, const BlockTimes *times, const BlockSignal *signal, double frequency) {
    windows->frequency = frequency;
    windows->cycles = (int)ceil(ROWS_A_WINDOW * times->step * frequency);
    windows->seconds = windows->cycles / frequency;
    windows->axes = signal->axes;
    windows->count = 0;
    fill_turns(windows, times);
    for (int first = 0, end; first < times->rows; first = end) {
        int number = (int)(times->seconds[first] / windows->seconds);
        for (end = first + 1; end < times->rows && (int)(times->seconds[end] / windows->seconds) == number;)
            end++;
        SineFit fit = prepare_fit(windows->turns + first, end - first);
        if (fit.rows < ROWS_A_CYCLE || fit.cover < LEAST_COVER)
            continue;
        CycleWindow *window = &windows->items[windows->count++];
        *window = (CycleWindow){.number = number, .time = (number + 0.5) * windows->seconds};
        for (int axis = 0; axis < signal->axes; axis++)
            fit_axis(&fit, signal, first, window, axis);
        fit_drifts(&fit, times->seconds + first, window);
    }
    remove_drifts(windows);
    mark_those_that_count(windows);
    start_at_knock(windows);
}

// The coherence c of n pairs of independent phasors exceeds x with the chance (1 - x)^(n - 1). Where their sizes
// differ, n is the number of equal pairs that would weigh as much.
Regularity windows_regularity(const CycleWindows *windows) {
    double complex advance = 0;
    double earlier = 0, later = 0, weights = 0, weight_squares = 0;
    for (int i = 1; i < windows->count; i++) {
        const CycleWindow *window = &windows->items[i], *before = window - 1;
        if (!window->counts || !before->counts || window->number != before->number + 1)
            continue;
        for (int axis = 0; axis < windows->axes; axis++)
            advance += times_complex(window->phasor[axis], conj(before->phasor[axis]));
        earlier += power_of(before);
        later += power_of(window);
        weights += sqrt(power_of(before) * power_of(window));
        weight_squares += power_of(before) * power_of(window);
    }
    double coherence = squared_size(advance) / (earlier * later), pairs = weights * weights / weight_squares;
    bool judged = coherence >= LEAST_COHERENCE && pairs > FEWEST_CYCLES - 1.2;
    return (Regularity){windows->frequency + carg(advance) / (2 * M_PI * windows->seconds),
                        judged ? pow(fmax(1 - coherence, 1e-12), pairs - 1) : 1};
}
