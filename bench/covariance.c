// The covariance step against Eigen, OpenBLAS and the processor's peak. F is dense, so no identity rows help Sheave.
#include "bench.h"
#include "peers/peers.h"

#include "core/random.h"
#include "linalg/covariance.h"
#include "linalg/simd.h"

#include <math.h>
#include <stdio.h>

#define VARIANCE 0.1

typedef struct OurProblem {
    Transition transition;
    double *covariance, *scratch;
} OurProblem;

static void our_steps(void *context, long repeats) {
    const OurProblem *problem = context;
    const CovarianceKernels *kernels = covariance_kernels();
    const double one = 1;
    for (long repeat = 0; repeat < repeats; repeat++) {
        kernels->propagate(problem->covariance, &problem->transition, problem->scratch);
        for (int reading = 0; reading < PEER_READINGS; reading++)
            kernels->update(problem->covariance, problem->transition.states, &(SparseRow){1, &reading, &one}, VARIANCE,
                            problem->scratch);
    }
}

// F is stable, so that every contender settles at the same P, however many steps it takes.
static OurProblem our_problem(Arena *arena, int n) {
    Random random = {(uint64_t)n};
    int stride = PADDED(n + PEER_NOISES);
    double *matrix = NEW(arena, double, n *stride);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n + PEER_NOISES; j++)
            matrix[i * stride + j] = 0.4 * random_normal(&random) / sqrt(n);
    return (OurProblem){{matrix, n, PEER_NOISES, stride, n},
                        NEW(arena, double, n *PADDED(n)),
                        NEW(arena, double, covariance_scratch_size(n, PEER_NOISES))};
}

static CovarianceProblem peer_problem(Arena *arena, Transition transition) {
    int n = transition.states;
    CovarianceProblem problem = {n,
                                 VARIANCE,
                                 NEW(arena, double, n *n),
                                 NEW(arena, double, n *PEER_NOISES),
                                 NEW(arena, double, n *n),
                                 NEW(arena, double, n *n + n)};
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            problem.transition[i * n + j] = transition.matrix[i * transition.stride + j];
        for (int j = 0; j < PEER_NOISES; j++)
            problem.noise[i * PEER_NOISES + j] = transition.matrix[i * transition.stride + n + j];
    }
    return problem;
}

static void require_agreement(Bench *bench, const OurProblem *ours, const CovarianceProblem *peer) {
    int n = peer->states;
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            if (!(fabs(ours->covariance[i * PADDED(n) + j] - peer->covariance[i * n + j]) < 1e-10))
                arena_raise(&bench->arena, SHEAVE_ESTIMATE_FAILED, "a peer's covariance differs at n = %d", n);
}

// What the result needs: one full product, one triangle of another, and a triangle for each noise and reading.
static double operations(double n) {
    return 2 * n * n * n + n * (n + 1) * (n + PEER_NOISES + PEER_READINGS);
}

static void compare_at_size(Bench *bench, int n, bool with_eigen) {
    enum {
        OURS,
        PEAK,
        BLAS,
        EIGEN = BLAS + 2,
        ALL = EIGEN + 3
    };
    OurProblem ours = our_problem(&bench->arena, n);
    CovarianceProblem problems[ALL];
    double sink = 0;
    Timed field[ALL] = {{.work = our_steps, .context = &ours},
                        {.work = peak_work, .context = &sink},
                        {.work = blas_general},
                        {.work = blas_symmetric},
                        {.work = eigen_general},
                        {.work = eigen_triangular},
                        {.work = eigen_unblocked}};
    int count = with_eigen ? ALL : EIGEN;
    for (int i = BLAS; i < count; i++) {
        problems[i] = peer_problem(&bench->arena, ours.transition);
        field[i].context = &problems[i];
    }
    race(bench, field, count, 1.2);

    double blas = INFINITY, eigen = INFINITY, our_time = field[OURS].microseconds;
    for (int i = BLAS; i < count; i++) {
        require_agreement(bench, &ours, &problems[i]);
        double *best = i < EIGEN ? &blas : &eigen;
        *best = fmin(*best, field[i].microseconds);
    }
    Arena *arena = &bench->arena;
    double gain = fmin(blas, eigen) / our_time;
    double share = 100 * (operations(n) / our_time) / (peak_operations() / field[PEAK].microseconds);
    printf("| %d | %.2f | %s | %.2f | %s | %s |\n", n, our_time, with_eigen ? arena_print(arena, "%.2f", eigen) : "",
           blas, with_eigen ? at_least(bench, gain, 1.5) : arena_print(arena, "%.3g", gain),
           n == 40 ? at_least(bench, share, 50) : arena_print(arena, "%.3g", share));
}

void bench_covariance(Bench *bench) {
    puts("| States | Sheave, µs | Eigen, µs | OpenBLAS, µs | Times the better peer | % of the core's peak |\n"
         "|---|---|---|---|---|---|");
#define COMPARE_WITH_EIGEN(n) compare_at_size(bench, n, true);
    EIGEN_SIZES(COMPARE_WITH_EIGEN)
    for (int n = 80; n <= 320; n *= 2)
        compare_at_size(bench, n, false);
}
