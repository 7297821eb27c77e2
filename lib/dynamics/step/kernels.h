// All of a step's kernels, as the initialiser of a StepKernels.
#ifndef DYNAMICS_STEP_KERNELS_H
#define DYNAMICS_STEP_KERNELS_H

#include "dynamics/formulations/penalty.h"
#include "dynamics/formulations/uk.h"
#include "dynamics/formulations/ukp.h"
#include "dynamics/step/project.h"
#include "dynamics/step/runge_kutta.h"

#define STEP_KERNELS                                                                                                   \
    {                                                                                                                  \
        {&uk_formulation, &ukp_formulation, &penalty_formulation}, &runge_kutta_integrator, set_clock, linearize,      \
            rate_bound, sum_series, combine_residuals, factor_projection, project, slip, absorb                        \
    }

#endif
