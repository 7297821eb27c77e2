// The covariance kernels against OpenBLAS. Every array has exactly its stated size, so a sanitizer sees any overrun.
#include "support/suite.h"

#include "core/random.h"
#include "linalg/covariance.h"
#include "linalg/covariance_kernel.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

FIXED_COVARIANCE_KERNELS(fixed_kernels, 17, 6, 24, 14)

static const CovarianceKernels *kernels_of_width(int width) {
    return width == 2 ? covariance_kernels() : width ? SIMD_CHOICE(covariance_kernels) : &covariance_kernels_narrow;
}

static double *filled(int count, double value) {
    double *array = malloc((size_t)count * sizeof *array);
    ck_assert_ptr_nonnull(array);
    for (int i = 0; i < count; i++)
        array[i] = value;
    return array;
}

// Singular, as the filter's are.
static double *random_covariance(Random *random, int n) {
    int rank = (n + 1) / 2, width = PADDED(n);
    double *factor = filled(n * rank, 0), *covariance = filled(n * width, 0);
    for (int i = 0; i < n * rank; i++)
        factor[i] = random_normal(random) / sqrt(rank);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, rank, 1, factor, rank, 0, covariance, width);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            covariance[j * width + i] = covariance[i * width + j];
    free(factor);
    return covariance;
}

static void assert_covariance(const double *found, const double *expected, int n) {
    int width = PADDED(n), faults = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < width; j++) {
            faults += !(fabs(found[i * width + j] - expected[i * width + j]) < 1e-12);
            faults += found[i * width + j] != (j < n ? found[j * width + i] : 0);
        }
    ck_assert_msg(faults == 0, "%d entries are wrong or unsymmetric at n = %d", faults, n);
}

static void check_propagation(const CovarianceKernels *kernels, int n, int noises, int stride, int moving) {
    Random random = {(uint64_t)n * 1000 + (uint64_t)moving};
    int width = PADDED(n);
    double *matrix = filled(n * stride, 0), *covariance = random_covariance(&random, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n + noises; j++)
            matrix[i * stride + j] = i >= moving && j < n ? i == j : random_normal(&random) / sqrt(n);

    double *half = filled(n * n, 0), *expected = filled(n * width, 0);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, matrix, stride, covariance, width, 0, half, n);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, half, n, matrix, stride, 0, expected, width);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, noises, 1, matrix + n, stride, matrix + n, stride, 1,
                expected, width);

    double *scratch = filled((int)covariance_scratch_size(n, noises), NAN);
    ck_assert(kernels->propagate(covariance, &(Transition){matrix, n, noises, stride, moving}, scratch));
    assert_covariance(covariance, expected, n);
    free(matrix), free(covariance), free(half), free(expected), free(scratch);
}

static void check_update(const CovarianceKernels *kernels, int n, int count) {
    Random random = {(uint64_t)n * 1000 + (uint64_t)count};
    int width = PADDED(n), columns[64];
    double values[64], *dense = filled(n, 0), *covariance = random_covariance(&random, n);
    for (int k = 0; k < count; k++) {
        columns[k] = n - 1 - k * n / count;
        values[k] = dense[columns[k]] = random_normal(&random);
    }

    double *cross = filled(width, 0), *expected = filled(n * width, 0), *gain = filled(width, NAN);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, covariance, width, dense, 1, 0, cross, 1);
    double total = cblas_ddot(n, dense, 1, cross, 1) + 0.25;
    cblas_dcopy(n * width, covariance, 1, expected, 1);
    cblas_dger(CblasRowMajor, n, n, -1 / total, cross, 1, cross, 1, expected, width);

    ck_assert_double_eq_tol(kernels->variance(covariance, n, &(SparseRow){count, columns, values}, gain), total - 0.25,
                            1e-12 * total);
    double found = kernels->update(covariance, n, &(SparseRow){count, columns, values}, 0.25, gain);
    ck_assert_double_eq_tol(found, total, 1e-12 * total);
    for (int i = 0; i < width; i++)
        ck_assert_double_eq_tol(gain[i], cross[i] / total, 1e-12);
    assert_covariance(covariance, expected, n);
    free(dense), free(covariance), free(cross), free(expected), free(gain);
}

START_TEST(propagation_matches_blas_at_every_small_shape) {
    for (int n = 1; n <= 42; n++)
        for (int moving = 0; moving <= n; moving++) {
            int noises = (n + moving) % 8;
            check_propagation(kernels_of_width(_i), n, noises, PADDED(n + noises) + 4 * (moving % 2), moving);
        }
}

START_TEST(large_propagation_matches_blas) {
    check_propagation(kernels_of_width(_i), 101, 30, 132, 90);
    check_propagation(kernels_of_width(_i), 263, 9, 272, 263);
    check_propagation(kernels_of_width(_i), 301, 41, 344, 270);
}

START_TEST(update_matches_blas) {
    for (int n = 1; n <= 42; n++)
        for (int count = 0; count <= n; count += 1 + count / 2)
            check_update(kernels_of_width(_i), n, count);
}

START_TEST(a_perfect_reading_of_a_known_state_changes_nothing) {
    double covariance[] = {0, 0, 0, 0, 0, 2, 0, 0}, gain[4];
    SparseRow row = {1, (int[]){0}, (double[]){1}};
    ck_assert_double_eq(kernels_of_width(_i)->update(covariance, 2, &row, 0, gain), 0);
    assert_covariance(covariance, (double[]){0, 0, 0, 0, 0, 2, 0, 0}, 2);
    ck_assert(gain[0] == 0 && gain[1] == 0);
}

START_TEST(fixed_sizes_take_their_own_shape_alone) {
    check_propagation(&fixed_kernels, 17, 6, 24, 14);
    check_update(&fixed_kernels, 17, 3);
    ck_assert(!fixed_kernels.propagate(NULL, &(Transition){NULL, 17, 0, 24, 14}, NULL));
    ck_assert(!fixed_kernels.propagate(NULL, &(Transition){NULL, 17, 6, 28, 14}, NULL));
    ck_assert(!fixed_kernels.propagate(NULL, &(Transition){NULL, 17, 6, 24, 17}, NULL));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, propagation_matches_blas_at_every_small_shape, 0, 3);
    tcase_add_loop_test(tests, large_propagation_matches_blas, 0, 3);
    tcase_add_loop_test(tests, update_matches_blas, 0, 3);
    tcase_add_loop_test(tests, a_perfect_reading_of_a_known_state_changes_nothing, 0, 3);
    tcase_add_test(tests, fixed_sizes_take_their_own_shape_alone);
}
