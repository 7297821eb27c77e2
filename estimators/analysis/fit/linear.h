// A Kalman filter on a transcript, with other noise levels than the observer had, and perhaps with fewer fixes.
//
// Its mean is kept as a shift from the observer's, and as a linear function of the parameters (de Jong's augmented
// filter, 1991). So each innovation comes as a row r: after a step d of the parameters it is r . [1, d].
#ifndef ANALYSIS_FIT_LINEAR_H
#define ANALYSIS_FIT_LINEAR_H

#include "analysis/fit/transcript.h"

typedef struct View {
    double horizon;       // a fix is used once in so many seconds; 0 for all, and infinity for none
    const double *ratios; // [levels] of each variance to the recorded one; NULL for 1
    const double *dwells; // [sensors] each is used at most once in so many seconds; or NULL
} View;

typedef struct LinearFilter {
    const FitLayout *layout;
    View view;
    double *covariance;      // [states][PADDED(states)]
    double *shifts, *spare;  // [states][PADDED(1 + parameters)]
    double *matrix, *scales; // for a transition with its noises scaled
    double *scratch;
    double *due; // [sensors] when the next fix is used

    // Of the last reading that was used.
    double *gain, *residual; // [PADDED(states)], [PADDED(1 + parameters)]
    double variance;
    bool ahead; // it was a fix, and not its sensor's first since a start
} LinearFilter;

RAISES LinearFilter linear_create(Arena *arena, const FitLayout *layout);

// Tells whether the event was a reading, and was used.
bool linear_take(LinearFilter *filter, const Transcript *transcript, const TranscriptEvent *event);

static inline double view_ratio(View view, int level) {
    return level >= 0 && view.ratios ? view.ratios[level] : 1;
}

static inline int event_level(const FitLayout *layout, const TranscriptEvent *reading) {
    return reading->sensor >= 0 ? layout->sensor_levels[reading->sensor] : -1;
}

static inline bool is_fix(const FitLayout *layout, const TranscriptEvent *reading) {
    return reading->sensor >= 0 && layout->fixes[reading->sensor];
}

// ---- Sums of squares, as functions of the parameters' step: [1 + parameters][PADDED(1 + parameters)] ----

static inline size_t gram_size(int parameters) {
    return (size_t)(1 + parameters) * PADDED(1 + parameters);
}

static inline double gram_at(const double *gram, int parameters, int row, int column) {
    return gram[row * PADDED(1 + parameters) + column];
}

// Adds weight * r r'.
void gram_add(double *gram, int parameters, double weight, const double *residual);
void gram_merge(double *gram, int parameters, double weight, const double *other);
double gram_value(const double *gram, int parameters, const double *step);

// Half the derivative by one parameter.
double gram_gradient(const double *gram, int parameters, const double *step, int parameter);

#endif
