// The filters, and what they share.
#ifndef FILTERS_METHODS_H
#define FILTERS_METHODS_H

#include "filters/filter.h"
#include "linalg/factor.h"

extern const FilterMethod ekf_method, sqrt_method_narrow, sqrt_method_wide, ukf_method;

// For a filter that keeps P itself.
void plain_transform(Filter *filter, const Transition *transition);
double plain_variance(const Filter *filter, const SparseRow *row);
const double *plain_covariance(Filter *filter);
void plain_set_covariance(Filter *filter, const double *covariance);

// After an update that cancelled most of P's digits: adds what rounding may have taken, so that P errs on the wide
// side.
void plain_allow_for_rounding(Filter *filter, const double *gain, double innovation_variance, double variance);

#endif
