#include "linalg/lu.h"

#include "linalg/rows.h"

#include <math.h>

bool lu_factor(double *matrix, int *pivots, ptrdiff_t count) {
    ptrdiff_t width = PADDED(count);
    for (ptrdiff_t k = 0; k < count; k++) {
        ptrdiff_t best = k;
        for (ptrdiff_t i = k + 1; i < count; i++)
            best = fabs(matrix[i * width + k]) > fabs(matrix[best * width + k]) ? i : best;
        pivots[k] = (int)best;
        double *pivot = matrix + k * width;
        for (ptrdiff_t j = k; best != k && j < count; j++) {
            double displaced = pivot[j];
            pivot[j] = matrix[best * width + j];
            matrix[best * width + j] = displaced;
        }
        if (!(fabs(pivot[k]) > 0))
            return false;
        for (double *row = pivot + width; row < matrix + count * width; row += width) {
            double factor = row[k] /= pivot[k];
            for (ptrdiff_t j = k + 1; factor != 0 && j < count; j++)
                row[j] -= factor * pivot[j];
        }
    }
    return true;
}

void lu_solve(const double *matrix, const int *pivots, ptrdiff_t count, double *vector) {
    ptrdiff_t width = PADDED(count);
    for (ptrdiff_t k = 0; k < count; k++) {
        double value = vector[pivots[k]];
        vector[pivots[k]] = vector[k];
        vector[k] = value;
        for (ptrdiff_t i = k + 1; i < count; i++)
            vector[i] -= matrix[i * width + k] * value;
    }
    for (ptrdiff_t k = count - 1; k >= 0; k--) {
        for (ptrdiff_t j = k + 1; j < count; j++)
            vector[k] -= matrix[k * width + j] * vector[j];
        vector[k] /= matrix[k * width + k];
    }
}

// Zeros are skipped, so a banded matrix costs little.
void lu_solve_rows(const double *matrix, const int *pivots, ptrdiff_t count, double *rows, ptrdiff_t stride) {
    ptrdiff_t width = PADDED(count);
    for (ptrdiff_t k = 0; k < count; k++) {
        double *row = rows + k * stride, *pivot = rows + pivots[k] * stride;
        for (ptrdiff_t j = 0; pivot != row && j < stride; j++) {
            double displaced = row[j];
            row[j] = pivot[j];
            pivot[j] = displaced;
        }
        for (ptrdiff_t i = k + 1; i < count; i++)
            if (matrix[i * width + k] != 0)
                add_scaled(rows + i * stride, -matrix[i * width + k], row, stride);
    }
    for (ptrdiff_t k = count - 1; k >= 0; k--) {
        double *row = rows + k * stride;
        for (ptrdiff_t j = k + 1; j < count; j++)
            if (matrix[k * width + j] != 0)
                add_scaled(row, -matrix[k * width + j], rows + j * stride, stride);
        row_scaled(row, 1 / matrix[k * width + k], row, stride);
    }
}
