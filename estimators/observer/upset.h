// Thresholds for a sensor that has lately disagreed with the estimate. Alarms and the diagnosis of a run share them.
#ifndef OBSERVER_UPSET_H
#define OBSERVER_UPSET_H

// Ratios of a variance that was found to the one that was claimed: error bars that are 2 and 5 times too narrow.
#define TOO_LARGE 4.0
#define FAR_TOO_LARGE 25.0

// The running mean remembers about this many readings, and scatters as the mean of twice as many does.
#define RECENT 16.0

// Adds one NIS to the running mean. It is capped, so that one outlier cannot cross a threshold.
static inline double recent_mean(double mean, double square) {
    return mean + ((square < 2 * FAR_TOO_LARGE ? square : 2 * FAR_TOO_LARGE) - mean) / RECENT;
}

#endif
