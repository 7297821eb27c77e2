#include "io/reading/steady.h"

#include <math.h>

static const double OFFSET_GAIN = 0.75, PERIOD_GAIN = 0.25; // an error then halves with each block
static const double MOST_DRIFT = 0.05;
static const double WINDOWS_IN_A_BLOCK = 10, LEAST_BLOCK = 16;

Steady steady_begin(double rate, double window) {
    double period = 1e9 / rate;
    return (Steady){.nominal = period,
                    .period = period,
                    .least = INFINITY,
                    .block = llround(fmin(fmax(WINDOWS_IN_A_BLOCK * window / period, LEAST_BLOCK), 1e9))};
}

double steady_advance(Steady *steady, int64_t samples) {
    return steady->time += (double)samples * (steady->period + steady->slew);
}

static double limited(double value, double most) {
    return fmax(-most, fmin(value, most));
}

void steady_observe(Steady *steady, double arrival) {
    steady->least = fmin(steady->least, arrival - steady->time);
    if (++steady->rows < steady->block)
        return;
    double error = steady->least / (double)steady->block, most = MOST_DRIFT * steady->nominal;
    steady->period = steady->nominal + limited(steady->period + PERIOD_GAIN * error - steady->nominal, most);
    steady->slew = limited(OFFSET_GAIN * error, 2 * most);
    steady->rows = 0;
    steady->least = INFINITY;
}

void steady_restart(Steady *steady) {
    *steady = (Steady){.nominal = steady->nominal, .period = steady->period, .least = INFINITY, .block = steady->block};
}
