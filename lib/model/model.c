// What a loaded model tells of itself.
#include "core/names.h"
#include "model/mechanism.h"

#include <string.h>

static const double GAP_SUB_STEPS = 300;

static const char *const NOUNS[] = {"input", "sensor",      "parameter", "quantity", "column",
                                    "state", "noise level", "tolerance", "alarm"};

int sheave_model_count(const sheave_model *model, sheave_list list) {
    return model && (unsigned)list < LIST_COUNT ? model->lists[list].count : 0;
}

static const Entry *entry_at(const sheave_model *model, sheave_list list, int index) {
    return index >= 0 && index < sheave_model_count(model, list) ? &model->lists[list].items[index] : NULL;
}

const char *sheave_model_name(const sheave_model *model, sheave_list list, int index) {
    const Entry *entry = entry_at(model, list, index);
    return entry ? entry->name : NULL;
}

const char *sheave_model_unit(const sheave_model *model, sheave_list list, int index) {
    const Entry *entry = entry_at(model, list, index);
    return entry ? entry->unit : NULL;
}

sheave_kind sheave_model_kind(const sheave_model *model, sheave_list list, int index) {
    const Entry *entry = entry_at(model, list, index);
    return entry ? entry->kind : SHEAVE_KIND_OTHER;
}

const char *sheave_kind_text(sheave_kind kind) {
    static const char *const NAMES[] = {"other",        "position",      "angle",        "rotation",    "velocity",
                                        "acceleration", "force",         "tension",      "taut",        "unknown_force",
                                        "offset",       "parameter",     "reading",      "white_noise", "walk_noise",
                                        "slip_noise",   "reading_noise", "peak_tension", "impulse"};
    return NAMES[(size_t)kind < sizeof NAMES / sizeof *NAMES ? kind : SHEAVE_KIND_OTHER];
}

const char *sheave_model_part(const sheave_model *model, sheave_list list, int index) {
    const Entry *entry = entry_at(model, list, index);
    return entry ? entry->part : NULL;
}

int model_find_kind(const sheave_model *model, sheave_list list, const char *part, sheave_kind kind, int axis) {
    for (int i = 0; i < sheave_model_count(model, list); i++) {
        const Entry *entry = entry_at(model, list, i);
        if (entry->kind == kind && entry->axis == axis && !strcmp(entry->part, part))
            return i;
    }
    return -1;
}

int model_integral(const sheave_model *model, sheave_list list, int index) {
    return model->lists[list].items[index].integral;
}

sheave_status model_refuse_index(const sheave_model *model, sheave_list list, int index, sheave_error *error) {
    return fail(error, SHEAVE_BAD_ARGUMENT, "there is no %s number %d among the model's %d; use sheave_model_find()",
                NOUNS[list], index, sheave_model_count(model, list));
}

sheave_status sheave_model_find(const sheave_model *model, sheave_list list, const char *name, int *index,
                                sheave_error *error) {
    if (!model || (unsigned)list >= LIST_COUNT || !name || !index)
        return fail(error, SHEAVE_BAD_ARGUMENT, "an argument is NULL, or the list is none of sheave_list; give all");
    const Entries *entries = &model->lists[list];
    for (int i = 0; i < entries->count; i++) {
        if (!strcmp(entries->items[i].name, name)) {
            *index = i;
            return SHEAVE_OK;
        }
    }
    Spelling spelling = {.wrong = name};
    for (int i = 0; error && i < entries->count; i++)
        spelling_offer(&spelling, entries->items[i].name);
    return fail(error, SHEAVE_BAD_ARGUMENT, "%s: there is no %s '%s'; %s", model->name, NOUNS[list], name,
                spelling_advice(&spelling));
}

sheave_status sheave_model_sensor(const sheave_model *model, int sensor, sheave_sensor_info *info,
                                  sheave_error *error) {
    if (!entry_at(model, SHEAVE_SENSORS, sensor))
        return model_refuse_index(model, SHEAVE_SENSORS, sensor, error);
    const Sensor *own = &model->sensors[sensor];
    sheave_sensor_info whole = {sizeof whole, own->counts, fabs(own->step), own->nominal_sd, own->period};
    return sized_write(info, &whole, sizeof whole, error);
}

sheave_status sheave_model_parameter(const sheave_model *model, int parameter, sheave_parameter_info *info,
                                     sheave_error *error) {
    if (!entry_at(model, SHEAVE_PARAMETERS, parameter))
        return model_refuse_index(model, SHEAVE_PARAMETERS, parameter, error);
    return sized_write(info, &model->parameters[parameter].info, sizeof *info, error);
}

sheave_status sheave_model_noise_level(const sheave_model *model, int level, sheave_noise_level_info *info,
                                       sheave_error *error) {
    if (!entry_at(model, SHEAVE_NOISE_LEVELS, level))
        return model_refuse_index(model, SHEAVE_NOISE_LEVELS, level, error);
    const NoiseLevel *own = &model->noise_levels.items[level];
    sheave_noise_level_info whole = {sizeof whole, own->value, own->sensor, own->node != NULL};
    return sized_write(info, &whole, sizeof whole, error);
}

sheave_status sheave_model_alarm(const sheave_model *model, int alarm, sheave_alarm_info *info, sheave_error *error) {
    if (!entry_at(model, SHEAVE_ALARMS, alarm))
        return model_refuse_index(model, SHEAVE_ALARMS, alarm, error);
    return sized_write(info, &model->alarms[alarm].info, sizeof *info, error);
}

const char *sheave_severity_text(sheave_severity severity) {
    return severity == SHEAVE_SEVERITY_NOTICE ? "notice" : severity == SHEAVE_SEVERITY_WARNING ? "warning" : "critical";
}

const Document *model_document(const sheave_model *model) {
    return model->document;
}

const NoiseLevel *model_noise_levels(const sheave_model *model, int *count) {
    *count = model->noise_levels.count;
    return model->noise_levels.items;
}

int model_coordinates(const sheave_model *model) {
    return model->shape.coordinates;
}

bool model_same_list(const sheave_model *a, const sheave_model *b, sheave_list list) {
    bool same = sheave_model_count(a, list) == sheave_model_count(b, list);
    for (int i = 0; same && i < sheave_model_count(a, list); i++)
        same = strcmp(sheave_model_name(a, list, i), sheave_model_name(b, list, i)) == 0;
    return same;
}

bool model_quantity_moves(const sheave_model *model, int quantity) {
    return model->lists[SHEAVE_QUANTITIES].items[quantity].moves;
}

double model_parameter_least(const sheave_model *model, int parameter) {
    const Parameter *own = &model->parameters[parameter];
    return own->amount ? fmax(own->info.min, 1e-6 * own->info.value) : own->info.min;
}

double model_shortest_gap(const sheave_model *model) {
    return fmin(model->methods.max_gap, GAP_SUB_STEPS * model->methods.max_step);
}

int model_history(const sheave_model *model) {
    return model->methods.history;
}

bool model_is_still(const sheave_model *model) {
    return model->methods.still;
}

bool model_is_kinematic(const sheave_model *model) {
    return model->kinematic;
}
