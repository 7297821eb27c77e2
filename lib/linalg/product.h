// Products of matrices whose rows are padded to four, as inline functions of their sizes.
#ifndef LINALG_PRODUCT_H
#define LINALG_PRODUCT_H

#include "linalg/shapes.h"
#include "linalg/simd.h"

#include <stdbool.h>
#include <stddef.h>

// A tile of sums fills the sixteen vector registers, with room left for its operands.
enum {
    TILE_ROWS = 4,
    TILE_VECTORS = LANES == 4 ? 3 : 2
};

// C = A B, or C += A B, all row by row. B and C are equally wide.
typedef struct Product {
    double *c;
    const double *a, *b;
    ptrdiff_t a_stride, width, depth;
    bool adds;
} Product;

// Tuned for some processors, GCC would load the operand again for every row, and loads would set the pace.
KERNEL Lanes lanes_load_once(const double *from) {
    Lanes lanes = lanes_load(from);
#ifdef __AVX__
    __asm__("" : "+x"(lanes));
#endif
    return lanes;
}

KERNEL void product_tile(Product product, ptrdiff_t row, ptrdiff_t column, int rows, int vectors) {
    Lanes sums[TILE_ROWS][3] = {0};
    const double *a = product.a + row * product.a_stride, *b = product.b + column;
    for (const double *end = a + product.depth; a < end; a++, b += product.width) {
        Lanes across[3];
        UNROLLED for (ptrdiff_t j = 0; j < vectors; j++) {
            across[j] = lanes_load_once(b + j * LANES);
        }
        UNROLLED for (ptrdiff_t i = 0; i < rows; i++) {
            UNROLLED for (ptrdiff_t j = 0; j < vectors; j++) {
                sums[i][j] += a[i * product.a_stride] * across[j];
            }
        }
    }
    UNROLLED for (ptrdiff_t i = 0; i < rows; i++) {
        UNROLLED for (ptrdiff_t j = 0; j < vectors; j++) {
            double *c = product.c + (row + i) * product.width + column + j * LANES;
            lanes_store(c, product.adds ? lanes_load(c) + sums[i][j] : sums[i][j]);
        }
    }
}

#ifdef __AVX512F__
// The same with 32 registers of twice the width, each for two vectors. An odd vector comes last.
KERNEL void doubled_tile(Product product, ptrdiff_t row, ptrdiff_t column, int rows, int vectors) {
    Doubled sums[TILE_ROWS][3] = {0};
    Lanes odd_sums[TILE_ROWS] = {0};
    const double *a = product.a + row * product.a_stride, *b = product.b + column;
    ptrdiff_t odd_at = (ptrdiff_t)(vectors - 1) * LANES;
    for (const double *end = a + product.depth; a < end; a++, b += product.width) {
        Doubled across[3];
        UNROLLED for (ptrdiff_t j = 0; j < vectors / 2; j++) {
            across[j] = ((const Doubled *)b)[j];
            __asm__("" : "+v"(across[j]));
        }
        Lanes odd = vectors % 2 ? lanes_load_once(b + odd_at) : (Lanes){0};
        UNROLLED for (ptrdiff_t i = 0; i < rows; i++) {
            UNROLLED for (ptrdiff_t j = 0; j < vectors / 2; j++) {
                sums[i][j] += a[i * product.a_stride] * across[j];
            }
            odd_sums[i] += a[i * product.a_stride] * odd;
        }
    }
    UNROLLED for (ptrdiff_t i = 0; i < rows; i++) {
        double *c = product.c + (row + i) * product.width + column;
        UNROLLED for (ptrdiff_t j = 0; j < vectors / 2; j++) {
            ((Doubled *)c)[j] = product.adds ? ((Doubled *)c)[j] + sums[i][j] : sums[i][j];
        }
        if (vectors % 2)
            lanes_store(c + odd_at, product.adds ? lanes_load(c + odd_at) + odd_sums[i] : odd_sums[i]);
    }
}
#endif

// The first `columns` of a band of rows. A tile one vector wide waits on its own sums, so four go as two and two.
KERNEL void product_band(Product product, ptrdiff_t row, int rows, ptrdiff_t columns) {
    ptrdiff_t column = 0, left = columns / LANES;
#ifdef __AVX512F__
    for (; left > 7; left -= 6, column += (ptrdiff_t)6 * LANES)
        doubled_tile(product, row, column, rows, 6);
    UNROLLED for (int vectors = 1; vectors <= 7; vectors++) {
        if (left == vectors)
            doubled_tile(product, row, column, rows, vectors);
    }
#else
    for (; TILE_VECTORS == 3 && left >= 3 && left != 4; left -= 3, column += (ptrdiff_t)3 * LANES)
        product_tile(product, row, column, rows, 3);
    for (; left >= 2; left -= 2, column += (ptrdiff_t)2 * LANES)
        product_tile(product, row, column, rows, 2);
    if (left)
        product_tile(product, row, column, rows, 1);
#endif
}

// The first `rows` and `columns` of C; if `lower`, only the 4 x 4 blocks on and below the diagonal.
KERNEL void product_blocks(Product product, ptrdiff_t rows, ptrdiff_t columns, bool lower) {
    ptrdiff_t row = 0;
    for (; row + TILE_ROWS <= rows; row += TILE_ROWS)
        product_band(product, row, TILE_ROWS, lower ? row + TILE_ROWS : columns);
    if (rows - row == 3)
        product_band(product, row, 3, columns);
    else if (rows - row == 2)
        product_band(product, row, 2, columns);
    else if (rows - row == 1)
        product_band(product, row, 1, columns);
}

KERNEL void sparse_tile(double *restrict result, SparseRow row, bool dense, const double *matrix, ptrdiff_t width,
                        int vectors) {
    Lanes sums[6] = {0};
    for (int k = 0; k < row.count; k++) {
        const double *from = matrix + row.columns[k] * width, value = row.values[dense ? row.columns[k] : k];
        UNROLLED for (ptrdiff_t j = 0; j < vectors; j++) {
            sums[j] += value * lanes_load(from + j * LANES);
        }
    }
    UNROLLED for (ptrdiff_t j = 0; j < vectors; j++) {
        lanes_store(result + j * LANES, sums[j]);
    }
}

// h M, for a matrix of `width` columns. If h is `dense`, its values are a whole row, from which its columns pick.
KERNEL void picked_row_times(double *restrict result, SparseRow row, bool dense, const double *matrix,
                             ptrdiff_t width) {
    ptrdiff_t rest = width / LANES % 6, whole = width - rest * LANES;
    for (ptrdiff_t j = 0; j < whole; j += (ptrdiff_t)6 * LANES)
        sparse_tile(result + j, row, dense, matrix + j, width, 6);
    UNROLLED for (int vectors = 1; vectors < 6; vectors++) {
        if (rest == vectors)
            sparse_tile(result + whole, row, dense, matrix + whole, width, vectors);
    }
}

KERNEL void sparse_row_times(double *restrict result, SparseRow row, const double *matrix, ptrdiff_t width) {
    picked_row_times(result, row, false, matrix, width);
}

KERNEL double sparse_row_dot(SparseRow row, const double *vector) {
    double sum = 0;
    for (int k = 0; k < row.count; k++)
        sum += row.values[k] * vector[row.columns[k]];
    return sum;
}

#endif
