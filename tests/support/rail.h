// The simplest rig: a cart of 1 kg on a rail, under an unknown force, with an encoder `enc` of 1 cm a count.
#ifndef TESTS_SUPPORT_RAIL_H
#define TESTS_SUPPORT_RAIL_H

#include "rig.h"

#define CART_STEP 0.01

// `keys` are more of the encoder's, each followed by a comma. `settings` may be NULL.
Rig *cart_observer(const char *keys, const char *const *settings);

// Feeds a count, steps to row `row` of a log at 100 Hz, and gives the encoder's health.
sheave_sensor_health cart_count(Rig *rig, int row, int64_t count);

#endif
