// Quantiles of the chi-square distribution, by the approximation of Wilson and Hilferty (1931).
#ifndef ANALYSIS_CHI_SQUARE_H
#define ANALYSIS_CHI_SQUARE_H

#include <math.h>

// The mean of `count` squared standard normal variables exceeds this as rarely as one such variable exceeds `sds`.
static inline double mean_square_quantile(double count, double sds) {
    double spread = 2 / (9 * count);
    return pow(1 - spread + sds * sqrt(spread), 3);
}

#endif
