// Operations on rows whose widths are padded to four.
#ifndef LINALG_ROWS_H
#define LINALG_ROWS_H

#include "linalg/simd.h"

#include <stddef.h>

// The index of the first entry of each vector in a row.
#define FOR_LANES(at, width) for (ptrdiff_t at = 0; at < (width); at += LANES)

// The vector at `at` of a row that is 1 before the column `end`, and 0 from there on.
KERNEL Lanes lanes_before(ptrdiff_t at, ptrdiff_t end) {
    static const double EDGE[] = {1, 1, 1, 1, 0, 0, 0, 0};
    return lanes_load(EDGE + 4 - (end <= at ? 0 : end - at > 4 ? 4 : end - at));
}

KERNEL void row_clear(double *to, ptrdiff_t width) {
    FOR_LANES (j, width) {
        Lanes zero = {0};
#ifdef __x86_64__
        __asm__("" : "+x"(zero)); // or the compiler calls memset() for a few bytes
#endif
        lanes_store(to + j, zero);
    }
}

// to = scale * from
KERNEL void row_scaled(double *to, double scale, const double *from, ptrdiff_t width) {
    FOR_LANES (j, width)
        lanes_store(to + j, scale * lanes_load(from + j));
}

// to += scale * from
KERNEL void add_scaled(double *to, double scale, const double *from, ptrdiff_t width) {
    FOR_LANES (j, width)
        lanes_store(to + j, lanes_load(to + j) + scale * lanes_load(from + j));
}

// to = scale * a * b, entry by entry
KERNEL void row_product(double *to, double scale, const double *a, const double *b, ptrdiff_t width) {
    FOR_LANES (j, width)
        lanes_store(to + j, scale * lanes_load(a + j) * lanes_load(b + j));
}

// The products of two rows' entries, added up in each lane.
KERNEL Lanes row_products(const double *a, const double *b, ptrdiff_t width) {
    Lanes sums = {0};
    FOR_LANES (j, width)
        sums += lanes_load(a + j) * lanes_load(b + j);
    return sums;
}

KERNEL double row_dot(const double *a, const double *b, ptrdiff_t width) {
    return lanes_sum(row_products(a, b, width));
}

// to = the sum of `count` rows, each times its factor
KERNEL void row_combination(double *restrict to, const double *factors, const double *rows, ptrdiff_t stride,
                            ptrdiff_t count, ptrdiff_t width) {
    FOR_LANES (j, width) {
        Lanes sums = {0};
        for (ptrdiff_t i = 0; i < count; i++)
            sums += factors[i] * lanes_load(rows + i * stride + j);
        lanes_store(to + j, sums);
    }
}

#endif
