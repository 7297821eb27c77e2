// Vectors of doubles, as wide as the file that includes this is compiled for.
//
// A *.simd.c file is compiled for any processor, and on x86-64 again for AVX2 and FMA. It names what it exports with
// SIMD_NAME(), and its users pick with SIMD_CHOICE(). Rows of matrices are padded to four doubles at either width, and
// padding holds zeros.
#ifndef LINALG_SIMD_H
#define LINALG_SIMD_H

#ifdef __AVX__
#define LANES 4
#elif defined __SSE2__ || defined __aarch64__
#define LANES 2
#else
#define LANES 1 // a microcontroller has no vectors, and GCC imitates them badly
#endif

#ifdef SIMD_WIDEST // for AVX-512; the covariance kernels alone are built a third time
#define SIMD_NAME(name) name##_widest
#elif defined SIMD_WIDE
#define SIMD_NAME(name) name##_wide
#else
#define SIMD_NAME(name) name##_narrow
#endif

#ifdef __x86_64__
#define SIMD_CHOICE(name)                                                                                              \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &name##_wide : &name##_narrow)
#else
#define SIMD_CHOICE(name) (&name##_narrow)
#endif

// Kernels are inlined into their callers, so that sizes known there become constants.
#ifdef __OPTIMIZE_SIZE__
#define KERNEL static inline
#else
#define KERNEL static inline __attribute__((always_inline))
#endif
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)") // given a count, it would unroll before it inlines, and badly
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#define PADDED(count) (((count) + 3) & ~3)

#if LANES == 1
typedef double Lanes;
#else
typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));
#endif

// With AVX-512 the products of matrices take two vectors at a time, and give the same bits.
#ifdef __AVX512F__
typedef double Doubled __attribute__((vector_size(2 * sizeof(Lanes)), aligned(sizeof(double))));
#endif

KERNEL Lanes lanes_load(const double *from) {
    return *(const Lanes *)from;
}

KERNEL void lanes_store(double *to, Lanes lanes) {
    *(Lanes *)to = lanes;
}

KERNEL double lanes_sum(Lanes lanes) {
#if LANES == 4
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
#elif LANES == 2
    return lanes[0] + lanes[1];
#else
    return lanes;
#endif
}

#endif
