// The extended Kalman filter that an expert would write by hand for datasets/cable-robot/model.yaml, and for it alone.
#ifndef BENCH_PEERS_LEAN_EKF_H
#define BENCH_PEERS_LEAN_EKF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LEAN_WINCHES = 4,
    LEAN_STATES = 9 // the payload's position and velocity, and the unknown force on it
};

typedef struct LeanRow {
    double torques[LEAN_WINCHES];
    int64_t counts[LEAN_WINCHES];
} LeanRow;

typedef struct LeanEkf LeanEkf;

// It goes through the rows over and over. They are `interval` seconds apart, and must outlast it. NULL without memory.
LeanEkf *lean_ekf_create(const LeanRow *rows, int count, double interval);
void lean_ekf_free(void *filter);

void lean_ekf_steps(void *filter, long repeats);
void lean_ekf_read(const LeanEkf *filter, int state, double *value, double *sd);

#ifdef __cplusplus
}
#endif

#endif
