// Sparse matrices, and the factorisation K = L D L' of a symmetric one. Only the plans allocate.
#ifndef LINALG_SPARSE_H
#define LINALG_SPARSE_H

#include "core/arena.h"
#include "linalg/product.h"

// Compressed rows: row i has the entries from starts[i] up to ends[i]. No row before `first_row` has any.
typedef struct SparseMatrix {
    int rows, first_row;
    int count; // of the entries
    const int *starts, *ends, *columns;
    double *values;
} SparseMatrix;

KERNEL SparseRow sparse_row(const SparseMatrix *matrix, ptrdiff_t row) {
    int first = matrix->starts[row];
    return (SparseRow){matrix->ends[row] - first, matrix->columns + first, matrix->values + first};
}

// `starts` has one more entry than there are rows, and each row ends where the next starts.
SparseMatrix sparse_matrix(int rows, const int *starts, const int *columns, double *values);

// The entries in the columns from `first` up to `end`, which must stand together in each row. It shares their values.
RAISES SparseMatrix sparse_columns(Arena *arena, SparseMatrix matrix, int first, int end);

// A dense matrix, or the pattern of one, that stands for the rows from `first` up to `end` of a sparse one.
typedef struct DenseRows {
    int first, end;
    ptrdiff_t at, stride; // where row `first` begins in the dense array, and from one row to the next
} DenseRows;

// A matrix of `rows` rows that has an entry wherever `used` is true, in its first `columns`. Other rows are empty.
RAISES SparseMatrix sparse_plan(Arena *arena, int rows, int columns, const bool *used, DenseRows dense);

// Copies the entries' values out of the dense array.
void sparse_gather(SparseMatrix *matrix, const double *values, DenseRows dense);

// The unknowns are [PADDED(early) | PADDED(late)], and the early ones are eliminated first. There is no pivoting: the
// order is fixed by the plan, and the caller judges the pivots.
typedef struct Ldl {
    int early, count;   // `count` is of both kinds, without the padding
    const int *order;   // [count]: the order of their elimination
    SparseMatrix lower; // each unknown's entries at those before it, in that order: K's going in, and -L's coming out
    SparseMatrix late;  // those of them that are at late unknowns
    SparseMatrix upper; // the transpose of `lower`
    const int *mirror;  // for each entry of `upper`, its place in `lower`
    double *pivots;     // K's diagonal going in, and D coming out
    double *inverses;   // 1 / D. An unknown whose pivot is 0 drops out, and gets 0
    double *scratch;
    double work; // multiplications in one factorisation
} Ldl;

// `linked` is K's pattern, square and symmetric; it is overwritten. Of each kind the least linked unknown goes first,
// so that a chain or a tree gains no entries.
RAISES Ldl ldl_plan(Arena *arena, bool *linked, int early, int late);

// The same plan, with values of its own.
RAISES Ldl ldl_twin(Arena *arena, const Ldl *ldl);
void ldl_copy(Ldl *twin, const Ldl *ldl);

void ldl_factor(Ldl *ldl);

// vector <- K^-1 vector
void ldl_solve(const Ldl *ldl, double *vector);

#endif
