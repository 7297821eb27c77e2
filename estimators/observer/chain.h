// A Recorder that accumulates the linear map from the estimate's error at an earlier moment to its error now, and the
// information that the readings since then give on that earlier error.
#ifndef OBSERVER_CHAIN_H
#define OBSERVER_CHAIN_H

#include "observer/observer.h"

typedef struct Chain {
    Recorder recorder;
    int states;
    bool fresh;            // the map is the identity, and has not been written
    double *map, *spare;   // [states][PADDED(states)]
    int readings;          // how many rows of `sensitivities` there are
    double *sensitivities; // [sensors][PADDED(states)]: each innovation's gradient, in sds; or NULL
    double *evidence;      // [PADDED(states)]: their sum, each times its innovation in sds
} Chain;

// Begins with the identity, in the buffers that the caller has set.
void chain_begin(Chain *chain);

// Leaves the whole map in `map`.
void chain_end(Chain *chain);

#endif
