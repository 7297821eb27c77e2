// A filter owns the estimate's uncertainty, and nothing else: the observer integrates, projects and reads the sensors.
// The covariance P is singular by construction. Nothing here allocates.
#ifndef FILTERS_FILTER_H
#define FILTERS_FILTER_H

#include "linalg/covariance.h"
#include "linalg/shapes.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct FilterMethod FilterMethod;

typedef struct Filter {
    const FilterMethod *method;
    const CovarianceKernels *kernels;
    int states;
    int most_noises; // no transition has more noise columns
    // [states][PADDED(states)]: P, or a factor of it; all zeros is P = 0. It is all that a filter remembers between
    // calls, so the observer copies it to undo a step and to save a snapshot.
    double *uncertainty;
    double *scratch; // [method->scratch_size()], aligned
} Filter;

// For a filter that samples the model. Each gives false if the model cannot be evaluated at that state.
typedef struct Sampler {
    void *context;
    // Moves a state through the sub-step just taken by the mean, with the mean's line modes and rank.
    bool (*advance)(void *context, double *state);
    // What the sensor being updated would read at a state, less what it would read at the mean.
    bool (*deviation)(void *context, const double *state, double *deviation);
} Sampler;

typedef struct Measurement {
    SparseRow jacobian;
    double innovation; // the reading less the prediction at the present mean
    double variance;   // of the reading
} Measurement;

// If a prediction's variance is this many times the reading's, the update cancels every digit of an unfactored P.
#define ROUNDED_AWAY 1e15

struct FilterMethod {
    const char *name;
    bool factored;                                       // `uncertainty` is a factor of P, not P
    bool samples;                                        // it needs the Sampler, and the smoother cannot replay it
    size_t (*scratch_size)(int states, int most_noises); // in doubles

    // P <- F P F' + G G', exactly: for starts, projections, impacts and new zeros.
    void (*transform)(Filter *filter, const Transition *transition);

    // One sub-step, which took the mean from `before` to `after`. A filter that samples may move `after`.
    bool (*predict)(Filter *filter, const Transition *transition, const double *before, double *after,
                    const Sampler *sampler);

    // h P h', never negative.
    double (*variance)(const Filter *filter, const SparseRow *row);

    // Corrects `state` [PADDED(states)] and P with one reading. Fills `gain` [PADDED(states)] with the change of the
    // state per unit of innovation, and `innovation_variance`.
    bool (*update)(Filter *filter, const Measurement *measurement, double *state, double *gain,
                   double *innovation_variance, const Sampler *sampler);

    // P as [states][PADDED(states)], both triangles. It holds until the filter's next call.
    const double *(*covariance)(Filter *filter);
    void (*set_covariance)(Filter *filter, const double *covariance);
};

// The methods in turn, then NULL. The first is the default.
const FilterMethod *filter_method(int index);

#endif
