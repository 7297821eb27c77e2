// The step's kernels for sizes that are known only at run time.
#include "dynamics/dynamics.h"
#include "dynamics/step/kernels.h"

const StepKernels SIMD_NAME(step_kernels) = STEP_KERNELS;
