// Dense linear algebra for checking a model, on LAPACK.
#ifndef ANALYSIS_CHECK_SPACES_H
#define ANALYSIS_CHECK_SPACES_H

#include "core/arena.h"

// A constraint matrix's singular value counts as zero below this share of the largest, as in the dynamics.
#define CONSTRAINT_RANK_TOLERANCE 1e-4

typedef struct Dense {
    int rows, columns;
    double *entries; // row by row, which LAPACK reads as the transpose
} Dense;

RAISES Dense dense_zeros(Arena *arena, int rows, int columns);
RAISES Dense dense_identity(Arena *arena, int size);

static inline double *dense_row(Dense matrix, int row) {
    return matrix.entries + (size_t)row * (size_t)matrix.columns;
}

static inline Dense dense_rows(Dense matrix, int first, int end) {
    return (Dense){end - first, matrix.columns, dense_row(matrix, first)};
}

// B M B', which is M within the space of the orthonormal rows B; and the product A B.
RAISES Dense dense_within(Arena *arena, Dense matrix, Dense basis);
RAISES Dense dense_product(Arena *arena, Dense a, Dense b);

// A singular value decomposition. The vectors from `rank` on span the matrix's null spaces.
typedef struct Svd {
    int rank;
    Dense right;    // [columns][columns], a vector to a row
    Dense left;     // [rows][rows], a vector to a column
    double *values; // [columns] the singular values, the largest first
} Svd;

// Singular values under `tolerance` times the largest count as zero.
RAISES Svd svd_of(Arena *arena, Dense matrix, double tolerance);

// The shortest x that brings x' M nearest to `target`.
RAISES double *least_squares(Arena *arena, Dense matrix, const double *target, double tolerance);

// Of a conjugate pair, the one with the positive imaginary part comes first, and its vector fills both their rows.
typedef struct Eigensystem {
    double *real, *imaginary;
    Dense vectors;
} Eigensystem;

RAISES Eigensystem eigensystem_of(Arena *arena, Dense matrix);

#endif
