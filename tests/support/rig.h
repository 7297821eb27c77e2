// A model with its simulator or its observer, handled by names and in seconds. Whatever goes wrong fails the test.
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include "core/error.h"
#include "suite.h"

#include <sheave/observer.h>
#include <sheave/simulator.h>

#include <math.h>

typedef struct Rig {
    sheave_model *model;
    sheave_simulator *simulator; // one of these two is NULL
    sheave_observer *observer;
    sheave_error error; // of the last rig_try_step() that failed
} Rig;

// Everything returned below lasts until the test ends. A `model` that ends in ".yaml" is a file. Any other is a model's
// text, named rig.yaml, and gets its "sheave: 1" at the end so that lines keep their numbers. `settings` may be NULL.
#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

const sheave_model *rig_model(const char *model, const char *const *settings);
Rig *rig_simulator(const char *model, const char *const *settings, uint64_t seed);
Rig *rig_observer(const char *model, const char *const *settings);
Rig *rig_observing(const sheave_model *model); // spares loading a model twice

// The message with which the model is refused, on loading or at the first step of a simulation.
const char *rig_refusal(const char *model, const char *const *settings);

// The setting that chooses each formulation in turn. The first, uk, needs mass behind every coordinate.
enum {
    FORMULATIONS = 3
};
const char *formulation(int index);

const char *text_of(const char *format, ...) PRINTF_LIKE(1);

int rig_index(const Rig *rig, sheave_list list, const char *name);

// Feeds an input, or an observer's sensor of either kind.
void rig_feed(Rig *rig, const char *name, double value);

// Feeds an observer the inputs and readings of a simulator's last step, where it has any of the same name.
void rig_pass_on(const Rig *truth, Rig *rig);

sheave_status rig_try_step(Rig *rig, double seconds);
void rig_step(Rig *rig, double seconds);

// A simulator with the seed 0, after its first step at t = 0.
Rig *rig_started(const char *model, const char *const *settings);

// Any quantity's value, and an observer's sd of it.
double rig_value(Rig *rig, const char *quantity);
double rig_sd(Rig *rig, const char *quantity);

sheave_health health_of(const Rig *rig);
sheave_sensor_health sensor_health_of(const Rig *rig, const char *sensor);

// A simulator's last reading, be it a count or a value; NaN if there was none.
double rig_reading(const Rig *rig, const char *sensor);

#define assert_near(value, expected, tolerance)                                                                        \
    do {                                                                                                               \
        double near_value = (value), near_expected = (expected), near_tolerance = (tolerance);                         \
        if (!(fabs(near_value - near_expected) <= near_tolerance))                                                     \
            ck_abort_msg("%s is %.12g, not %.12g within %.3g", #value, near_value, near_expected, near_tolerance);     \
    } while (0)

#define assert_value(rig, quantity, expected, tolerance) assert_near(rig_value(rig, quantity), expected, tolerance)

#endif
