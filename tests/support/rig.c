#include "rig.h"

#include "core/arena.h"

#include <stdarg.h>
#include <stdio.h>

// Unlike ck_assert, it does not write to the runner when all is well, so it is cheap inside loops.
#define MUST(call, error)                                                                                              \
    do {                                                                                                               \
        if ((call) != SHEAVE_OK)                                                                                       \
            ck_abort_msg("%s", (error).message);                                                                       \
    } while (0)

static Arena kept;

const char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = NEW(&kept, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *formulation(int index) {
    static const char *const NAMES[FORMULATIONS] = {"uk", "ukp", "penalty"};
    return text_of("solver.formulation=%s", NAMES[index]);
}

static sheave_status load(Rig *rig, const char *model, const char *const *settings, bool simulation) {
    sheave_model_options options = {.size = sizeof options, .settings = settings, .simulation = simulation};
    const char *extension = strrchr(model, '.');
    if (extension && !strcmp(extension, ".yaml"))
        return sheave_model_load(model, &options, &rig->model, &rig->error);
    return sheave_model_parse(text_of("%s\nsheave: 1\n", model), "rig.yaml", &options, &rig->model, &rig->error);
}

static sheave_status create_simulator(Rig *rig, const char *model, const char *const *settings, uint64_t seed) {
    sheave_simulator_options options = {.size = sizeof options, .seed = seed};
    TRY(load(rig, model, settings, true));
    return sheave_simulator_create(rig->model, &options, &rig->simulator, &rig->error);
}

const sheave_model *rig_model(const char *model, const char *const *settings) {
    Rig *rig = NEW(&kept, Rig, 1);
    MUST(load(rig, model, settings, false), rig->error);
    return rig->model;
}

Rig *rig_simulator(const char *model, const char *const *settings, uint64_t seed) {
    Rig *rig = NEW(&kept, Rig, 1);
    MUST(create_simulator(rig, model, settings, seed), rig->error);
    return rig;
}

Rig *rig_observing(const sheave_model *model) {
    Rig *rig = NEW(&kept, Rig, 1);
    rig->model = (sheave_model *)model;
    MUST(sheave_observer_create(model, NULL, &rig->observer, &rig->error), rig->error);
    return rig;
}

Rig *rig_observer(const char *model, const char *const *settings) {
    return rig_observing(rig_model(model, settings));
}

const char *rig_refusal(const char *model, const char *const *settings) {
    Rig *rig = NEW(&kept, Rig, 1);
    if (create_simulator(rig, model, settings, 0) == SHEAVE_OK && rig_try_step(rig, 0) == SHEAVE_OK)
        ck_abort_msg("this is not refused: %.900s", model);
    return rig->error.message;
}

int rig_index(const Rig *rig, sheave_list list, const char *name) {
    int index;
    sheave_error error;
    MUST(sheave_model_find(rig->model, list, name, &index, &error), error);
    return index;
}

static bool counts(const Rig *rig, int sensor) {
    sheave_sensor_info info = {.size = sizeof info};
    sheave_error error;
    MUST(sheave_model_sensor(rig->model, sensor, &info, &error), error);
    return info.counts;
}

static sheave_status feed(Rig *rig, const char *name, double value) {
    int index;
    if (rig->observer && sheave_model_find(rig->model, SHEAVE_SENSORS, name, &index, NULL) == SHEAVE_OK)
        return counts(rig, index) ? sheave_observer_feed_count(rig->observer, index, (int64_t)value, &rig->error)
                                  : sheave_observer_feed_value(rig->observer, index, value, &rig->error);
    index = rig_index(rig, SHEAVE_INPUTS, name);
    return rig->observer ? sheave_observer_feed_input(rig->observer, index, value, &rig->error)
                         : sheave_simulator_feed_input(rig->simulator, index, value, &rig->error);
}

void rig_feed(Rig *rig, const char *name, double value) {
    MUST(feed(rig, name, value), rig->error);
}

void rig_pass_on(const Rig *truth, Rig *rig) {
    for (sheave_list list = SHEAVE_INPUTS; list <= SHEAVE_SENSORS; list++) {
        for (int i = 0, own; i < sheave_model_count(truth->model, list); i++) {
            const char *name = sheave_model_name(truth->model, list, i);
            double value =
                list == SHEAVE_INPUTS ? sheave_simulator_input(truth->simulator, i) : rig_reading(truth, name);
            if (!isnan(value) && sheave_model_find(rig->model, list, name, &own, NULL) == SHEAVE_OK)
                rig_feed(rig, name, value);
        }
    }
}

sheave_status rig_try_step(Rig *rig, double seconds) {
    int64_t time = llround(seconds * 1e9);
    return rig->observer ? sheave_observer_step(rig->observer, time, &rig->error)
                         : sheave_simulator_step(rig->simulator, time, &rig->error);
}

void rig_step(Rig *rig, double seconds) {
    MUST(rig_try_step(rig, seconds), rig->error);
}

Rig *rig_started(const char *model, const char *const *settings) {
    Rig *rig = rig_simulator(model, settings, 0);
    rig_step(rig, 0);
    return rig;
}

double rig_value(Rig *rig, const char *quantity) {
    double value;
    int index = rig_index(rig, SHEAVE_QUANTITIES, quantity);
    MUST(rig->observer ? sheave_observer_quantity(rig->observer, index, &value, NULL, &rig->error)
                       : sheave_simulator_quantity(rig->simulator, index, &value, &rig->error),
         rig->error);
    return value;
}

double rig_sd(Rig *rig, const char *quantity) {
    double sd;
    int index = rig_index(rig, SHEAVE_QUANTITIES, quantity);
    MUST(sheave_observer_quantity(rig->observer, index, NULL, &sd, &rig->error), rig->error);
    return sd;
}

double rig_reading(const Rig *rig, const char *sensor) {
    int index = rig_index(rig, SHEAVE_SENSORS, sensor);
    int64_t count;
    double value;
    if (!sheave_simulator_reading(rig->simulator, index, &count, &value))
        return NAN;
    return counts(rig, index) ? (double)count : value;
}

sheave_health health_of(const Rig *rig) {
    sheave_health health = {.size = sizeof health};
    sheave_error error;
    MUST(sheave_observer_health(rig->observer, &health, &error), error);
    return health;
}

sheave_sensor_health sensor_health_of(const Rig *rig, const char *sensor) {
    sheave_sensor_health health = {.size = sizeof health};
    if (sheave_observer_sensor_health(rig->observer, rig_index(rig, SHEAVE_SENSORS, sensor), &health, NULL))
        ck_abort_msg("%s has no health", sensor);
    return health;
}
