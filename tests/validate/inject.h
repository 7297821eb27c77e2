// A simulated log, and the mistakes that can be made with it.
#ifndef TESTS_VALIDATE_INJECT_H
#define TESTS_VALIDATE_INJECT_H

#include "analysis/recording.h"
#include "analysis/study.h"
#include "core/random.h"

typedef enum Injection {
    NO_MISTAKE,
    REVERSED_SENSOR,
    REVERSED_INPUT,
    SWAPPED,
    TIMES_2,
    TIMES_4,
    TIMES_2_PI,
    TIMES_DEGREES,
    TIMES_1000,
    DELAYED,
    STUCK,
    SPINNING,
    INJECTIONS
} Injection;

extern const char *const INJECTION_NAMES[INJECTIONS];

typedef struct Case {
    Arena *arena;
    const sheave_model *model; // as its file states it
    Recording log;
    const double *truth; // [rows][cells] what each cell would be without noise
    Random random;

    // What the injection did.
    Texts settings; // of the model that is to read the log
    Texts culprits; // the parts that may be blamed
    const char *text;
    bool invisible; // the readings without their noise are as they were
} Case;

// Gives false if the rig has nothing on which this mistake can be made. Raises.
bool inject(Case *own, Injection injection);

#endif
