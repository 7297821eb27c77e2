// Every threshold by which a run is judged. docs/checking.md gives the reasons.
//
// No model is exact, so a long log makes any flaw significant. A test therefore asks two things: that the flaw is large
// enough to matter, and that chance cannot account for its being so large.
#ifndef ANALYSIS_DIAGNOSIS_THRESHOLDS_H
#define ANALYSIS_DIAGNOSIS_THRESHOLDS_H

#include "analysis/chi_square.h"
#include "observer/upset.h"

#include <math.h>
#include <stdbool.h>

// Chance exceeds this many sds once in 10,000 tests, so a run of a hundred tests is doubted once in a hundred.
#define CHANCE_SDS 3.72

// The ratio of variances for error bars that are 3 times too wide. Those for narrow ones are in observer/upset.h.
#define TOO_SMALL (1.0 / 9)

// A noise level that filter.adapt keeps at this many times the model's is no longer just a poor guess.
#define FAR_ADAPTED 50.0
#define FAR_SLIPPING 10.0

// A miss of this many sds is no Gaussian error.
#define WILD_SDS 5.0

// A share of a sensor's readings or of a run's rows: enough to matter, and enough to spoil the whole.
#define SOME_SHARE 0.01
#define LARGE_SHARE 0.2

// The log-odds, about 500 million to one, needed to conclude that a sensor has frozen or that a mistake was made.
#define DECISIVE 20.0

enum {
    FEWEST_JUDGED = 10,              // readings or rows
    GAP_IN_STEPS = 20,               // a gap is this many usual steps,
    SHORTEST_GAP = 100 * 1000 * 1000 // and at least this many nanoseconds
};

// Whether a sum of `count` squares, each of which should be near 1, shows their variance to be over `ratio`.
static inline bool exceeds(double squares, double count, double ratio) {
    return count >= 1 && squares > ratio * count * mean_square_quantile(count, CHANCE_SDS);
}

#endif
