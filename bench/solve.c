// Udwadia and Kalaba's solve against LAPACK's least-squares solver by singular values, on a moving model's matrices.
// Sheave starts from M, A and the forces, and gives accelerations and multipliers. LAPACK is handed A M^-1/2 and the
// right-hand side ready made, and gives only the weighted correction.
#include "rig.h"

#include "observer/observer.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum {
    WORKSPACE = 1 << 14
};

// All column by column, with M = L L'.
typedef struct LeastSquares {
    int m, n, rank;
    double *root;            // [n][n]: L
    double *free;            // [n]: L^-1 Q
    double *matrix, *side;   // A L'^-1, and -e - A M^-1 Q
    double *spoilt, *answer; // their copies, which LAPACK overwrites
    double *singular, *work;
    lapack_int *integer_work;
} LeastSquares;

void replay_solves(void *replay, long repeats) {
    Motion *motion = ((const BenchReplay *)replay)->observer->motion;
    motion_run(motion, TAPE_MOTION);
    for (long repeat = 0; repeat < repeats; repeat++)
        if (motion->formulation->factor(motion))
            motion->formulation->solve(motion, motion->memory + motion->shape.forcing_at,
                                       motion->memory + motion->shape.solution_at);
}

static void lapack_solves(void *context, long repeats) {
    LeastSquares *problem = context;
    int m = problem->m, n = problem->n;
    for (long repeat = 0; repeat < repeats; repeat++) {
        memcpy(problem->spoilt, problem->matrix, sizeof(double) * m * n);
        memcpy(problem->answer, problem->side, sizeof(double) * m);
        LAPACKE_dgelsd_work(LAPACK_COL_MAJOR, m, n, 1, problem->spoilt, m, problem->answer, m + n, problem->singular,
                            1e-4, &problem->rank, problem->work, WORKSPACE, problem->integer_work);
    }
}

static LeastSquares least_squares(Arena *arena, const Motion *motion) {
    const Shape *shape = &motion->shape;
    const double *mass = motion->memory + shape->mass_at, *forcing = motion->memory + shape->forcing_at;
    int m = shape->rows, n = shape->coordinates, width = PADDED(n);
    LeastSquares problem = {m,
                            n,
                            .root = NEW(arena, double, n *n),
                            .free = NEW(arena, double, n),
                            .matrix = NEW(arena, double, m *n),
                            .side = NEW(arena, double, m),
                            .spoilt = NEW(arena, double, m *n),
                            .answer = NEW(arena, double, m + n),
                            .singular = NEW(arena, double, m),
                            .work = NEW(arena, double, WORKSPACE),
                            .integer_work = NEW(arena, lapack_int, WORKSPACE)};
    for (int j = 0; j < n; j++) {
        problem.free[j] = forcing[j];
        for (int i = j; i < n; i++)
            problem.root[j * n + i] = shape->diagonal_mass ? (i == j) * mass[i] : mass[i * width + j];
        for (int i = 0; i < m; i++)
            problem.matrix[j * m + i] = motion_modes(motion)[i] * motion->memory[shape->matrix_at + i * width + j];
    }
    memcpy(problem.side, forcing + width, sizeof(double) * m);
    LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, problem.root, n);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, problem.root, n, problem.free, 1);
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, m, n, 1, problem.root, n,
                problem.matrix, m);
    cblas_dgemv(CblasColMajor, CblasNoTrans, m, n, -1, problem.matrix, m, problem.free, 1, -1, problem.side, 1);
    return problem;
}

static void require_agreement(Bench *bench, const Motion *motion, LeastSquares *problem) {
    int n = problem->n;
    cblas_daxpy(n, 1, problem->free, 1, problem->answer, 1);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, n, problem->root, n, problem->answer, 1);
    for (int i = 0; i < n; i++)
        if (!(fabs(motion->memory[motion->shape.solution_at + i] - problem->answer[i]) < 1e-6))
            arena_raise(&bench->arena, SHEAVE_ESTIMATE_FAILED, "%s: LAPACK's accelerations differ",
                        motion->model->name);
}

static BenchReplay *moving(const BenchLog *recording, bool compiled) {
    BenchReplay *replay = replay_create(recording, (ReplayOptions){.formulation = "uk", .compiled = compiled});
    replay_steps(replay, recording->rows);
    replay_solves(replay, 1);
    return replay;
}

static void compare_with_lapack(Bench *bench, const char *name, const char *path) {
    const BenchLog *recording = record(bench, path, 10 * MILLISECOND, 100);
    BenchReplay *replay = moving(recording, false);
    const Motion *motion = replay->observer->motion;
    LeastSquares problem = least_squares(&bench->arena, motion);
    Timed field[] = {{.work = lapack_solves, .context = &problem},
                     {.work = replay_solves, .context = replay},
                     {.work = replay_solves, .context = moving(recording, true)}};
    race(bench, field, COUNT(field), 1);
    require_agreement(bench, motion, &problem);
    printf("| %s | %d × %d, rank %d | %.2f | %.3f | %s | %.3f |\n", name, problem.m, problem.n, problem.rank,
           field[0].microseconds, field[1].microseconds,
           at_least(bench, field[0].microseconds / field[1].microseconds, 10), field[2].microseconds);
}

void bench_solve(Bench *bench) {
    puts("| Model | Constraints | `dgelsd`, µs | Sheave, µs | Times `dgelsd` | Compiled, µs |\n"
         "|---|---|---|---|---|---|");
    compare_with_lapack(bench, "Cable robot", CABLE_ROBOT);
    compare_with_lapack(bench, "Axle", "datasets/axle/model.yaml");
    compare_with_lapack(bench, "Free platform", FREE_PLATFORM);
}
