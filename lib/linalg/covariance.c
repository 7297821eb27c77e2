#include "linalg/covariance.h"

#include "linalg/simd.h"

const CovarianceKernels *covariance_kernels(void) {
#ifdef SIMD_HAS_WIDEST
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl"))
        return &covariance_kernels_widest;
#endif
    return SIMD_CHOICE(covariance_kernels);
}

size_t covariance_scratch_size(int states, int most_noises) {
    return 2 * (size_t)PADDED(states + most_noises) * (size_t)PADDED(states);
}
