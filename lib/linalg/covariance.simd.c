// The covariance kernels for sizes that are known only at run time.
#include "linalg/covariance.h"
#include "linalg/covariance_kernel.h"

#include <cblas.h>
#include <math.h>

enum {
    BLAS_STATES = 192,  // from here on the matrices outgrow the caches, and OpenBLAS's packing pays
    SIFTED_STATES = 48, // from here on an update looks for states that its reading does not touch
    MOST_TOUCHED = 32,  // in fours; if there are more, it takes all
    BLAS_BAND = 64      // rows of the triangle in one call
};

static void blas_band(Product product, ptrdiff_t row, ptrdiff_t rows, ptrdiff_t columns) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rows, (int)columns, (int)product.depth, 1,
                product.a + row * product.a_stride, (int)product.a_stride, product.b, (int)product.width, 0,
                product.c + row * product.width, (int)product.width);
}

static void propagate_large(double *covariance, const Transition *transition, double *scratch) {
    Propagation propagation = propagation_begin(covariance, *transition, scratch);
    blas_band(propagation.right, 0, transition->states, propagation.columns);
    for (ptrdiff_t row = 0; row < propagation.rows; row += BLAS_BAND) {
        ptrdiff_t end = row + BLAS_BAND < propagation.rows ? row + BLAS_BAND : propagation.rows;
        blas_band(propagation.left, row, end - row, PADDED(end));
    }
    propagation_end(covariance, *transition, propagation);
}

static bool propagate(double *covariance, const Transition *transition, double *scratch) {
    if (transition->moving >= BLAS_STATES)
        propagate_large(covariance, transition, scratch);
    else
        covariance_propagate(covariance, *transition, scratch);
    return true;
}

// Lists the fours of a vector that are not all zeros. Gives their number, or more than fit.
static int list_touched(const double *vector, ptrdiff_t width, ptrdiff_t *touched) {
    int count = 0;
    for (ptrdiff_t j = 0; j < width && count <= MOST_TOUCHED; j += 4) {
        touched[count] = j;
        count += fabs(vector[j]) + fabs(vector[j + 1]) + fabs(vector[j + 2]) + fabs(vector[j + 3]) != 0;
    }
    return count;
}

// Where parts of a mechanism never touch, a reading of one leaves the covariances of the others as they are.
static void downdate_touched(double *covariance, ptrdiff_t states, const double *vector) {
    ptrdiff_t touched[MOST_TOUCHED + 1] = {0}, width = PADDED(states);
    int count = list_touched(vector, width, touched);
    if (count > MOST_TOUCHED || 8L * count > width) {
        covariance_downdate(covariance, states, vector);
        return;
    }
    for (int band = 0; band < count; band++)
        for (ptrdiff_t i = touched[band]; i < touched[band] + 4; i++)
            for (int k = 0; vector[i] != 0 && k < count; k++)
                for (ptrdiff_t j = touched[k]; j < touched[k] + 4; j += LANES)
                    lanes_store(covariance + i * width + j,
                                lanes_load(covariance + i * width + j) - vector[i] * lanes_load(vector + j));
}

static double update(double *covariance, int states, const SparseRow *row, double noise, double *gain) {
    if (states >= SIFTED_STATES)
        return covariance_update(covariance, states, *row, noise, gain, downdate_touched);
    return covariance_update(covariance, states, *row, noise, gain, covariance_downdate);
}

static double variance(const double *covariance, int states, const SparseRow *row, double *scratch) {
    return covariance_variance(covariance, states, *row, scratch);
}

const CovarianceKernels SIMD_NAME(covariance_kernels) = {propagate, update, variance};
