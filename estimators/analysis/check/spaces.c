#include "analysis/check/spaces.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

static void check_lapack(Arena *arena, lapack_int info) {
    if (info != 0)
        arena_raise(arena, SHEAVE_ESTIMATE_FAILED, "the equations are not finite at this state; check the start");
}

// The _work calls do not look for NaN, on which LAPACK may print, stop or loop.
static double *finite_copy(Arena *arena, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        check_lapack(arena, !isfinite(values[i]));
    return memcpy(NEW(arena, double, count), values, sizeof(double) * count);
}

Dense dense_zeros(Arena *arena, int rows, int columns) {
    return (Dense){rows, columns, NEW(arena, double, (size_t)rows *columns)};
}

Dense dense_identity(Arena *arena, int size) {
    Dense identity = dense_zeros(arena, size, size);
    for (int i = 0; i < size; i++)
        dense_row(identity, i)[i] = 1;
    return identity;
}

static Dense multiplied(Arena *arena, Dense a, Dense b, bool transposed) {
    Dense result = dense_zeros(arena, a.rows, transposed ? b.rows : b.columns);
    if (result.rows && result.columns && a.columns)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, transposed ? CblasTrans : CblasNoTrans, result.rows, result.columns,
                    a.columns, 1, a.entries, a.columns, b.entries, b.columns, 0, result.entries, result.columns);
    return result;
}

Dense dense_product(Arena *arena, Dense a, Dense b) {
    return multiplied(arena, a, b, false);
}

Dense dense_within(Arena *arena, Dense matrix, Dense basis) {
    return multiplied(arena, multiplied(arena, basis, matrix, false), basis, true);
}

Svd svd_of(Arena *arena, Dense matrix, double tolerance) {
    int m = matrix.columns, n = matrix.rows;
    Svd svd = {0, dense_identity(arena, m), dense_zeros(arena, n, n), NEW(arena, double, m)};
    if (m == 0 || n == 0)
        return svd;
    double *copy = finite_copy(arena, matrix.entries, (size_t)m * n), *values = svd.values, wanted;
    double *right = svd.right.entries, *left = svd.left.entries;
    check_lapack(
        arena, LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'A', 'A', m, n, copy, m, values, right, m, left, n, &wanted, -1));
    check_lapack(arena, LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'A', 'A', m, n, copy, m, values, right, m, left, n,
                                            NEW(arena, double, wanted), (lapack_int)wanted));
    while (svd.rank < m && values[svd.rank] > tolerance * values[0])
        svd.rank++;
    return svd;
}

double *least_squares(Arena *arena, Dense matrix, const double *target, double tolerance) {
    int m = matrix.columns, n = matrix.rows, longer = m > n ? m : n;
    double *copy = finite_copy(arena, matrix.entries, (size_t)m * n), *values = NEW(arena, double, longer), wanted;
    double *x = memcpy(NEW(arena, double, longer), finite_copy(arena, target, (size_t)m), sizeof(double) * (size_t)m);
    lapack_int rank;
    check_lapack(arena, LAPACKE_dgelss_work(LAPACK_COL_MAJOR, m, n, 1, copy, m, x, longer, values, tolerance, &rank,
                                            &wanted, -1));
    check_lapack(arena, LAPACKE_dgelss_work(LAPACK_COL_MAJOR, m, n, 1, copy, m, x, longer, values, tolerance, &rank,
                                            NEW(arena, double, wanted), (lapack_int)wanted));
    return x;
}

Eigensystem eigensystem_of(Arena *arena, Dense matrix) {
    int n = matrix.rows;
    Eigensystem eigen = {NEW(arena, double, n), NEW(arena, double, n), dense_zeros(arena, n, n)};
    if (n == 0)
        return eigen;
    double *copy = finite_copy(arena, matrix.entries, (size_t)n * n), *vectors = eigen.vectors.entries, wanted;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            copy[j * n + i] = dense_row(matrix, i)[j];
    check_lapack(arena, LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'V', n, copy, n, eigen.real, eigen.imaginary, NULL, 1,
                                           vectors, n, &wanted, -1));
    check_lapack(arena, LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'V', n, copy, n, eigen.real, eigen.imaginary, NULL, 1,
                                           vectors, n, NEW(arena, double, wanted), (lapack_int)wanted));
    return eigen;
}
