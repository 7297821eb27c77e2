#include "workbench/advice.h"

#include "model/mechanism.h"

#include <string.h>

// A linearised filter finds an angle only from about this near, in radians.
static const double ANGLE_REACH = 0.8;

static bool is_read_directly(const sheave_model *model, int state) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        const ProbeRow *row = &model->readings.rows[i];
        if (row->count == 1 + (model->sensors[i].offset >= 0) && row->columns[0] == state)
            return true;
    }
    return false;
}

// One that neither the file, a sensor nor a closed loop gives at the start; or NULL.
static const char *unknown_angle(const sheave_model *model) {
    for (int i = 0; !model->shape.position_rows && i < model->shape.coordinates; i++) {
        bool wide = model->states[i].firmness == START_UNSTATED ||
                    (model->states[i].firmness == START_STATED && model->memory[model->start_sd_at + i] > ANGLE_REACH);
        const char *name = sheave_model_name(model, SHEAVE_STATES, i);
        bool spins_freely = strstr(name, ".angle") && model->shape.rows; // a wheel's own angle matters to nothing
        if (wide && !spins_freely && !strcmp(sheave_model_unit(model, SHEAVE_STATES, i), "rad") &&
            !is_read_directly(model, i))
            return name;
    }
    return NULL;
}

Advice disagreement_advice(const sheave_model *model) {
    Advice advice;
    const char *angle = unknown_angle(model);
    snprintf(advice.text, sizeof advice.text,
             "%s%.100s%sLook for a wrong sign (an encoder may need 'reversed: true'), unit or dimension.",
             angle ? "The filter cannot find " : "", angle ? angle : "",
             angle ? " unless its start is given to within about 45 deg. " : "");
    return advice;
}
