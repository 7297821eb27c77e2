// The step's kernels are written once, over these names. In the library the sizes are read from the motion. Generated
// code defines FIXED_SHAPE and a constant `fixed_shape` first, and the compiler then unrolls the same kernels.
#ifndef DYNAMICS_STEP_SIZES_H
#define DYNAMICS_STEP_SIZES_H

#include "dynamics/step/motion.h"
#include "linalg/covariance_kernel.h"

#ifdef FIXED_SHAPE
#define SHAPE(field) ((void)motion, (ptrdiff_t)fixed_shape.field)
#define SIZED KERNEL
#define CHOSEN(kernel) kernel
#else
#define SHAPE(field) ((ptrdiff_t)motion->shape.field)
#define SIZED static __attribute__((noinline))
#define CHOSEN(kernel) motion->kernels->kernel // dense or sparse
#endif

// Each of these reads a variable `motion`. Rows of n and of m entries are padded to N_WIDTH and M_WIDTH.
#define AT(area) (motion->memory + SHAPE(area##_at))
#define COORDINATES SHAPE(coordinates)
#define ROWS SHAPE(rows)
#define N_WIDTH PADDED(COORDINATES)
#define M_WIDTH PADDED(ROWS)
#define JOINT_WIDTH (N_WIDTH + M_WIDTH)

// C = A B for the first `rows` rows.
SIZED void multiply(double *c, const double *a, ptrdiff_t a_stride, const double *b, ptrdiff_t width, ptrdiff_t rows,
                    ptrdiff_t depth) {
    product_blocks((Product){c, a, b, a_stride, width, depth, false}, rows, width, false);
}

// C += A B
SIZED void multiply_add(double *c, const double *a, ptrdiff_t a_stride, const double *b, ptrdiff_t width,
                        ptrdiff_t rows, ptrdiff_t depth) {
    product_blocks((Product){c, a, b, a_stride, width, depth, true}, rows, width, false);
}

#endif
