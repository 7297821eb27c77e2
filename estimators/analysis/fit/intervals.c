// Confidence intervals that hold when errors are correlated, or differ between logs.
//
// The inverse curvature assumes that all innovations are independent. So each group of readings also gives its own
// gradient, and the scatter of those gives a second covariance (the cluster-robust "sandwich" estimate). The groups are
// first blocks of rows, and then whole logs. In each direction the widest covariance is kept.
#include "analysis/fit/intervals.h"

#include "analysis/chi_square.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

static const double NORMAL_QUANTILE = 1.96, ONE_IN_A_HUNDRED = 2.326; // in sds

// Student's 97.5% point: in closed form for 1 and 2 degrees of freedom, beyond that by its series, to within 1%.
static double student_quantile(int freedom) {
    if (freedom <= 2)
        return freedom == 1 ? tan(0.475 * M_PI) : 0.95 * sqrt(2 / (1 - 0.95 * 0.95));
    double v = 1.0 / freedom;
    return NORMAL_QUANTILE + v * (2.372 + v * (2.823 + v * 2.556));
}

static double *duplicate(Arena *arena, const double *matrix, int n) {
    return memcpy(NEW(arena, double, (size_t)n *n), matrix, sizeof(double) * (size_t)n * (size_t)n);
}

// A^-1 (I + S) A^-1, with A the curvature, I the prior's part in it, and S the scatter of groups of `size` blocks.
static double *sandwich(Arena *arena, int n, const double *inverse, const BlockGradients *by_block, int size) {
    int groups = by_block->logs * by_block->blocks / size;
    double *moves = NEW(arena, double, (size_t)groups *n), *mean = NEW(arena, double, n);
    for (ptrdiff_t block = 0; block < (ptrdiff_t)groups * size; block++)
        cblas_dsymv(CblasRowMajor, CblasUpper, n, 1, inverse, n, by_block->gradients + block * n, 1, 1,
                    moves + block / size * n, 1);
    for (ptrdiff_t at = 0; at < (ptrdiff_t)groups * n; at++)
        mean[at % n] += moves[at] / groups;
    for (ptrdiff_t at = 0; at < (ptrdiff_t)groups * n; at++)
        moves[at] -= mean[at % n];
    double *covariance = NEW(arena, double, (size_t)n *n);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, n, 1, inverse, n, inverse, n, 0, covariance, n);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, groups, groups / (groups - 1.0), moves, n, moves, n, 1,
                covariance, n);
    return covariance;
}

// Widens the covariance C wherever `other` is wider. For each generalised eigenvector, with other v = lambda C v and v'
// C v = 1, a lambda over 1 adds (lambda - 1) u u', where u = C v.
static void widen(Arena *arena, int n, double *covariance, const double *other) {
    double *vectors = duplicate(arena, other, n), *values = NEW(arena, double, n), *u = NEW(arena, double, n);
    const double *before = duplicate(arena, covariance, n);
    if (LAPACKE_dsygv_work(LAPACK_COL_MAJOR, 1, 'V', 'U', n, vectors, n, duplicate(arena, covariance, n), n, values,
                           NEW(arena, double, 3 * n), 3 * n) != 0)
        arena_raise(arena, SHEAVE_ESTIMATE_FAILED, TOO_SENSITIVE);
    for (ptrdiff_t k = 0; k < n; k++) {
        cblas_dsymv(CblasRowMajor, CblasUpper, n, 1, before, n, vectors + k * n, 1, 0, u, 1);
        cblas_dger(CblasRowMajor, n, n, fmax(values[k] - 1, 0), u, 1, u, 1, covariance, n);
    }
}

// `from_prior` is the part of the variance that is known exactly, and so takes the normal quantile, not Student's.
static void set_half_width(Interval *interval, double variance, double from_prior, double quantile) {
    interval->sd = sqrt(variance);
    double from_logs = fmax(variance - from_prior, 0);
    interval->half_width =
        sqrt(NORMAL_QUANTILE * NORMAL_QUANTILE * (variance - from_logs) + quantile * quantile * from_logs);
}

static void widen_by_scatter(Arena *arena, int n, double *covariance, const BlockGradients *by_block,
                             Interval *intervals) {
    const double *inverse = duplicate(arena, covariance, n), *between = NULL;
    widen(arena, n, covariance, sandwich(arena, n, inverse, by_block, 1));
    if (by_block->logs > 1)
        between = sandwich(arena, n, inverse, by_block, by_block->blocks);
    // Student's quantile for a few logs is large, 12.7 for two. So it is used only if the logs clearly differ.
    for (int i = 0; between && i < n; i++)
        intervals[i].logs_differ =
            between[i * n + i] > mean_square_quantile(by_block->logs - 1, ONE_IN_A_HUNDRED) * covariance[i * n + i];
    if (between)
        widen(arena, n, covariance, between);
    for (int i = 0; i < n; i++) {
        int groups = intervals[i].logs_differ ? by_block->logs : by_block->logs * by_block->blocks;
        set_half_width(&intervals[i], covariance[i * n + i], intervals[i].prior_share * inverse[i * n + i],
                       student_quantile(groups - 1));
    }
}

double *covariance_of(Arena *arena, Quadratic *quadratic) {
    int n = quadratic->n;
    double *covariance = NEW(arena, double, (size_t)n *n), *root = quadratic->factor;
    if (!isfinite(quadratic_inverse_root(quadratic)))
        arena_raise(arena, SHEAVE_ESTIMATE_FAILED, TOO_SENSITIVE);
    if (n > 0)
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, n, 1, root, n, root, n, 0, covariance, n);
    return covariance;
}

Interval *find_intervals(Arena *arena, Quadratic *quadratic, const BlockGradients *by_block, double *correlations) {
    int n = quadratic->n;
    Interval *intervals = NEW(arena, Interval, n);
    if (n == 0)
        return intervals;
    const double *curvature = quadratic->curvature;
    double *covariance = covariance_of(arena, quadratic);
    for (ptrdiff_t i = 0; i < n; i++) {
        const double *row = covariance + i * n;
        intervals[i] = (Interval){.prior_share = cblas_ddot(n, row, 1, row, 1) / row[i],
                                  .alone_sd = 1 / sqrt(curvature[i * n + i]),
                                  .partial_correlations = NEW(arena, double, n)};
        set_half_width(&intervals[i], row[i], 0, NORMAL_QUANTILE);
        for (int j = 0; j < n; j++)
            intervals[i].partial_correlations[j] =
                -curvature[i * n + j] / sqrt(curvature[i * n + i] * curvature[j * n + j]);
    }
    if (by_block)
        widen_by_scatter(arena, n, covariance, by_block, intervals);
    for (int at = 0; correlations && at < n * n; at++)
        correlations[at] = covariance[at] / (intervals[at / n].sd * intervals[at % n].sd);
    return intervals;
}
