#include "inject.h"

#include "model/mechanism.h"

#include <string.h>

const char *const INJECTION_NAMES[INJECTIONS] = {
    "no mistake",     "reversed sensor",  "reversed input", "swapped columns", "factor of 2",  "factor of 4",
    "factor of 2 pi", "factor of 180/pi", "factor of 1000", "delay",           "stuck sensor", "spinning wheel"};

static int inputs_of(const Case *own) {
    return sheave_model_count(own->model, SHEAVE_INPUTS);
}

static const Sensor *sensor_of(const Case *own, int channel) {
    return channel < inputs_of(own) ? NULL : &own->model->sensors[channel - inputs_of(own)];
}

static bool counts(const Case *own, int channel) {
    return sensor_of(own, channel) && sensor_of(own, channel)->counts;
}

static const Entry *entry_of(const Case *own, int channel) {
    const Entries *lists = own->model->lists;
    return sensor_of(own, channel) ? &lists[SHEAVE_SENSORS].items[channel - inputs_of(own)]
                                   : &lists[SHEAVE_INPUTS].items[channel];
}

static Cell *cell_at(const Case *own, int64_t row, int channel) {
    return &own->log.cells[row * own->log.width + channel];
}

static double truth_at(const Case *own, int64_t row, int channel) {
    return own->truth[row * own->log.width + channel];
}

// The wheel whose turns a sensor counts, or NULL.
static const char *wheel_of(const Case *own, int channel) {
    if (!counts(own, channel))
        return NULL;
    const char *part = own->model->states[own->model->readings.rows[channel - inputs_of(own)].columns[0]].part;
    for (int i = 0; entry_of(own, channel)->kind == SHEAVE_KIND_ROTATION && i < own->model->shape.rows; i++)
        if (own->model->rows[i].on_velocity && strcmp(own->model->rows[i].part, part) == 0)
            return part;
    return NULL;
}

// People swap columns that look alike.
static bool are_alike(const Case *own, int a, int b) {
    return a != b && !sensor_of(own, a) == !sensor_of(own, b) && counts(own, a) == counts(own, b);
}

static bool suits(const Case *own, Injection injection, int channel) {
    bool has_like = false;
    for (int other = 0; other < own->log.width; other++)
        has_like |= are_alike(own, channel, other);
    switch (injection) {
    case REVERSED_SENSOR:
    case STUCK:
        return sensor_of(own, channel);
    case REVERSED_INPUT:
        return !sensor_of(own, channel);
    case SWAPPED:
        return has_like;
    case SPINNING:
        return wheel_of(own, channel);
    case DELAYED:
        return !own->model->methods.still;
    default:
        return true;
    }
}

static double between(Case *own, double low, double high) {
    return low + (high - low) * random_uniform(&own->random);
}

// Any channel that suits the injection, or with `like` any that is like that one; or -1.
static int draw_channel(Case *own, Injection injection, int like) {
    int drawn = -1;
    for (int channel = 0, seen = 0; channel < own->log.width; channel++)
        if ((like < 0 ? suits(own, injection, channel) : are_alike(own, like, channel)) && between(own, 0, ++seen) < 1)
            drawn = channel;
    return drawn;
}

// A count is misread by the model, and a value is logged wrongly.
static void scale(Case *own, int channel, double factor) {
    const char *part = entry_of(own, channel)->part;
    own->invisible = factor < 0 || !sensor_of(own, channel);
    for (int64_t row = 0; row < own->log.count; row++) {
        cell_at(own, row, channel)->value *= factor;
        own->invisible &= fabs(truth_at(own, row, channel)) < 1e-12;
    }
    if (!counts(own, channel))
        return;
    const Node *ratio = node_get(node_get(node_get(own->model->document->root, "sensors"), part), "ratio");
    texts_add(own->arena, &own->settings,
              factor < 0 ? arena_print(own->arena, "sensors.%s.reversed=%s", part,
                                       sensor_of(own, channel)->step > 0 ? "true" : "false")
                         : arena_print(own->arena, "sensors.%s.ratio=%.17g", part,
                                       (ratio ? node_number(own->arena, ratio) : 1) / factor));
}

static void swap(Case *own, int channel, int other) {
    own->invisible = true;
    for (int64_t row = 0; row < own->log.count; row++) {
        Cell kept = *cell_at(own, row, channel);
        *cell_at(own, row, channel) = *cell_at(own, row, other);
        *cell_at(own, row, other) = kept;
        own->invisible &= fabs(truth_at(own, row, channel) - truth_at(own, row, other)) < 1e-12;
    }
    texts_include(own->arena, &own->culprits, entry_of(own, other)->part);
}

// An input that places the mechanism must be there from the start, so inputs hold their first value.
static void delay(Case *own, int channel, int64_t rows) {
    own->invisible = true;
    for (int64_t row = own->log.count - 1; row >= 0; row--) {
        *cell_at(own, row, channel) = row >= rows               ? *cell_at(own, row - rows, channel)
                                      : sensor_of(own, channel) ? (Cell){0}
                                                                : *cell_at(own, 0, channel);
        own->invisible &= fabs(truth_at(own, row, channel) - truth_at(own, 0, channel)) < 1e-12;
    }
}

// From a row on, the reading changes by this share of what it should.
static void change_pace(Case *own, int channel, int64_t onset, double share) {
    const Sensor *sensor = sensor_of(own, channel);
    Cell first = {0};
    int64_t total = 0;
    own->invisible = sensor->step != 0 && sensor->nominal_sd == 0;
    for (int64_t row = onset; row < own->log.count; row++) {
        Cell *cell = cell_at(own, row, channel), was = *cell;
        if (!cell->present)
            continue;
        first = first.present ? first : *cell;
        if (sensor->increments) {
            cell->count = llround(share * (double)(total + was.count)) - llround(share * (double)total);
            total += was.count;
        } else {
            cell->count = first.count + llround(share * (double)(cell->count - first.count));
            cell->value = first.value + share * (cell->value - first.value);
        }
        own->invisible &= sensor->counts ? cell->count == was.count : cell->value == was.value;
    }
}

// Whether every sensor reads only what moves by itself, as a signal does. No input can then touch a reading, and a
// signal that comes late is as likely as one that is on time.
static bool readings_ignore_inputs(const Case *own) {
    const sheave_model *model = own->model;
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        const ProbeRow *row = &model->readings.rows[i];
        if (row->solution_at >= 0 || row->count != 1 || !model->states[row->columns[0]].is_signal)
            return false;
    }
    return true;
}

bool inject(Case *own, Injection injection) {
    static const double FACTORS[] = {2, 4, 2 * M_PI, 180 / M_PI, 1000};
    own->text = "";
    int channel = injection == NO_MISTAKE ? -1 : draw_channel(own, injection, -1);
    if (channel < 0)
        return injection == NO_MISTAKE;
    const char *name = own->text = entry_of(own, channel)->name;
    texts_add(own->arena, &own->culprits, entry_of(own, channel)->part);
    int64_t onset = (int64_t)(between(own, 0.3, 0.7) * (double)own->log.count);
    if (injection == REVERSED_SENSOR || injection == REVERSED_INPUT) {
        scale(own, channel, -1);
    } else if (injection == SWAPPED) {
        int other = draw_channel(own, injection, channel);
        swap(own, channel, other);
        own->text = arena_print(own->arena, "%s and %s", name, entry_of(own, other)->name);
    } else if (injection == DELAYED) {
        int64_t step = own->log.rows[1].time - own->log.rows[0].time,
                rows = llround(between(own, 0.1e9, 0.4e9) / (double)step);
        delay(own, channel, rows);
        own->text = arena_print(own->arena, "%s by %g s", name, (double)(rows * step) / 1e9);
    } else if (injection == STUCK || injection == SPINNING) {
        change_pace(own, channel, onset, injection == STUCK ? 0 : between(own, 1.5, 3));
        if (injection == SPINNING)
            texts_include(own->arena, &own->culprits, wheel_of(own, channel));
        own->text = arena_print(own->arena, "%s from %g s", name, (double)own->log.rows[onset].time / 1e9);
    } else {
        double factor = pow(FACTORS[injection - TIMES_2], between(own, 0, 1) < 0.5 ? 1 : -1);
        scale(own, channel, factor);
        own->text = arena_print(own->arena, "%s times %.3g", name, factor);
    }
    own->invisible |= (!sensor_of(own, channel) || injection == DELAYED) && readings_ignore_inputs(own);
    return true;
}
