#include "observer/chain.h"

#include "linalg/covariance_kernel.h"
#include "linalg/dense.h"

#include <string.h>

static size_t map_size(const Chain *chain) {
    return sizeof(double) * (size_t)chain->states * (size_t)PADDED(chain->states);
}

void chain_end(Chain *chain) {
    if (!chain->fresh)
        return;
    memset(chain->map, 0, map_size(chain));
    for (ptrdiff_t i = 0; i < chain->states; i++)
        chain->map[i * PADDED(chain->states) + i] = 1;
    chain->fresh = false;
}

static void transformed(Recorder *recorder, const Transition *transition) {
    Chain *chain = (Chain *)recorder;
    ptrdiff_t states = chain->states, width = PADDED(states);
    if (chain->fresh) {
        memset(chain->map, 0, map_size(chain));
        for (ptrdiff_t i = 0; i < states; i++)
            memcpy(chain->map + i * width, transition->matrix + i * transition->stride,
                   sizeof(double) * (size_t)states);
    } else {
        dense_kernels()->multiply(chain->spare, transition->matrix, transition->stride, chain->map, width,
                                  transition->moving, states);
        memcpy(chain->map, chain->spare, sizeof(double) * (size_t)(transition->moving * width));
    }
    chain->fresh = false;
}

static void updated(Recorder *recorder, SparseRow row, const double *gain, double innovation, double variance) {
    Chain *chain = (Chain *)recorder;
    ptrdiff_t width = PADDED(chain->states);
    chain_end(chain);
    double *sensitivity = chain->sensitivities + chain->readings++ * width;
    sparse_row_times(sensitivity, row, chain->map, width);
    dense_kernels()->subtract_outer(chain->map, gain, sensitivity, chain->states, width);
    add_scaled(chain->evidence, innovation / variance, sensitivity, width);
    row_scaled(sensitivity, 1 / sqrt(variance), sensitivity, width);
}

static void started(Recorder *recorder) {
    Chain *chain = (Chain *)recorder;
    chain_begin(chain);
    memset(chain->map, 0, map_size(chain));
    chain->fresh = false;
}

void chain_begin(Chain *chain) {
    chain->recorder = (Recorder){.transformed = transformed, .updated = updated, .started = started};
    chain->fresh = true;
    chain->readings = 0;
    if (chain->evidence)
        row_clear(chain->evidence, PADDED(chain->states));
}
