// Gaussian elimination with partial pivoting, on a square matrix whose rows are padded to four.
#ifndef LINALG_LU_H
#define LINALG_LU_H

#include <stdbool.h>
#include <stddef.h>

// In place. Rows are exchanged from the pivot's column on. False if the matrix is singular.
bool lu_factor(double *matrix, int *pivots, ptrdiff_t count);
void lu_solve(const double *matrix, const int *pivots, ptrdiff_t count, double *vector);

// The same for every column of a matrix, whose stride is a multiple of four.
void lu_solve_rows(const double *matrix, const int *pivots, ptrdiff_t count, double *rows, ptrdiff_t stride);

#endif
