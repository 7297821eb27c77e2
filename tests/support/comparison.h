// What the tests of sheave compare share.
#ifndef TESTS_SUPPORT_COMPARISON_H
#define TESTS_SUPPORT_COMPARISON_H

#include "command.h"

#include <jansson.h>

#define ONE_FILTER " --formulation uk --filter ekf --quantization edge"
#define assert_within_share(value, expected, share) ck_assert_double_eq_tol((value), (expected), (share)*fabs(expected))
#define NOISY "type: gaussian, of: cart.position, sd: 0.01"

// The record of an estimator: the `nth` of that name, from 0. It is valid until the next call.
json_t *record(const char *path, const char *estimator, int nth);

// One number of that record, or NaN for null.
double figure(const char *path, const char *estimator, int nth, const char *key);

// Writes cart.yaml: a cart on a rail, pushed so that x = t^2 when its mass is 1.
void put_pushed_cart(const char *sensor);

#endif
