// Pseudo-inverses by pivoted Gram-Schmidt, and inverses of positive definite matrices, as inline functions of their
// sizes.
//
// Gram-Schmidt on the rows of [B | I] leaves rows [u | t] with u = t'B and the u orthogonal. With w = 1 / |u|^2,
//
//     pinv(B) = sum of w u t'
//
// once each combination t has been made orthogonal to the combinations of the rows that vanished. Without that last
// step a redundant row would simply be dropped, and its load would fall on the others.
#ifndef LINALG_BASIS_H
#define LINALG_BASIS_H

#include "linalg/rows.h"

#include <math.h>

typedef struct Basis {
    double *rows;    // [count][left + right]
    double *weights; // w for the first `rank` rows; |u|^2 for the rest
    int rank;
    double trusted; // a |u|^2 above this can be had by subtraction, with two digits lost at most
} Basis;

typedef struct BasisSize {
    ptrdiff_t count, left, right;
} BasisSize;

// Starts on rows that have been filled in, and gives the largest |u|^2.
KERNEL double basis_begin(Basis *basis, BasisSize size) {
    double largest = 0;
    for (ptrdiff_t i = 0; i < size.count; i++) {
        const double *row = basis->rows + i * (size.left + size.right);
        double square = basis->weights[i] = row_dot(row, row, size.left);
        largest = square > largest ? square : largest;
    }
    basis->rank = 0;
    basis->trusted = 0.01 * largest;
    return largest;
}

// The largest |u|^2 from a row on.
KERNEL double basis_largest(const Basis *basis, BasisSize size, ptrdiff_t from) {
    double largest = 0;
    for (ptrdiff_t i = from; i < size.count; i++)
        largest = basis->weights[i] > largest ? basis->weights[i] : largest;
    return largest;
}

KERNEL void basis_bring_forward(Basis *basis, BasisSize size, ptrdiff_t to, double square) {
    ptrdiff_t width = size.left + size.right, from = to;
    while (basis->weights[from] != square)
        from++;
    FOR_LANES (j, width) {
        Lanes displaced = lanes_load(basis->rows + to * width + j);
        lanes_store(basis->rows + to * width + j, lanes_load(basis->rows + from * width + j));
        lanes_store(basis->rows + from * width + j, displaced);
    }
    basis->weights[from] = basis->weights[to];
    basis->weights[to] = square;
}

// Takes rows until the rank is `most` or no |u|^2 is above `least`. A row stays in its turn if it is nearly the
// largest, so that the processor can foresee the branches.
KERNEL void basis_extend(Basis *basis, BasisSize size, double least, ptrdiff_t most) {
    ptrdiff_t width = size.left + size.right, k = basis->rank;
    for (; k < most; k++) {
        double largest = basis_largest(basis, size, k);
        if (!(largest > least))
            break;
        if (!(basis->weights[k] > 0.1 * largest))
            basis_bring_forward(basis, size, k, largest);
        const double *pivot = basis->rows + k * width;
        double weight = basis->weights[k] = 1 / basis->weights[k];
        for (ptrdiff_t i = k + 1; i < size.count; i++) {
            double *row = basis->rows + i * width;
            double along = row_dot(row, pivot, size.left), rest = basis->weights[i] - along * along * weight;
            if (along == 0) // as between rows that share no coordinate
                continue;
            add_scaled(row, -weight * along, pivot, width);
            basis->weights[i] = rest > basis->trusted ? rest : row_dot(row, row, size.left);
        }
    }
    basis->rank = (int)k;
}

// Makes the combinations those of the least norm. A row that was left out from the start must have no combination.
KERNEL void basis_share(Basis *basis, BasisSize size) {
    ptrdiff_t width = size.left + size.right;
    for (ptrdiff_t k = size.count - 1; k >= basis->rank; k--) {
        const double *vanished = basis->rows + k * width + size.left;
        double square = row_dot(vanished, vanished, size.right);
        for (ptrdiff_t i = 0; square > 0 && i < k; i++) {
            double *combination = basis->rows + i * width + size.left;
            add_scaled(combination, -row_dot(combination, vanished, size.right) / square, vanished, size.right);
        }
    }
}

// Turns the rows [S | I], each twice `width` wide, into rows whose right halves are R, with R'R the inverse of S. Gives
// -1, or the first row in which S proves not to be positive definite. `diagonal` is scratch.
KERNEL int inverse_root(double *rows, double *diagonal, ptrdiff_t count, ptrdiff_t width) {
    for (ptrdiff_t k = 0; k < count; k++)
        diagonal[k] = rows[k * 2 * width + k];
    for (ptrdiff_t k = 0; k < count; k++) {
        double *pivot = rows + k * 2 * width;
        if (!(pivot[k] > 1e-14 * diagonal[k] && pivot[k] > 0))
            return (int)k;
        double inverse = 1 / pivot[k];
        // Entries left of the diagonal are not needed again, and R is lower triangular.
        ptrdiff_t first = k & -4, span = width + 4;
        for (ptrdiff_t i = k + 1; i < count; i++)
            add_scaled(rows + i * 2 * width + first, -inverse * pivot[i], pivot + first, span);
        row_scaled(pivot + width, sqrt(inverse), pivot + width, first + 4);
    }
    return -1;
}

// to = R'R from, with the rows that inverse_root() left.
KERNEL void inverse_times(double *restrict to, const double *rows, const double *from, ptrdiff_t count,
                          ptrdiff_t width) {
    row_clear(to, width);
    for (ptrdiff_t k = 0; k < count; k++) {
        const double *root = rows + (2 * k + 1) * width;
        add_scaled(to, row_dot(root, from, width), root, width);
    }
}

#endif
