// What a host may change between steps.
#include "core/numbers.h"
#include "observer/hypotheses.h"

static sheave_status check_parameter(const sheave_model *model, int index, double value, sheave_error *error) {
    const Parameter *parameter = &model->parameters[index];
    const char *name = sheave_model_name(model, SHEAVE_PARAMETERS, index);
    if (parameter->value_at < 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s is computed from other parameters; set those", name);
    if (parameter->frozen)
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s took the value of %s at loading; load the model with a setting",
                    parameter->frozen, name);
    if (parameter->amount && value < 0)
        return fail(error, SHEAVE_BAD_INPUT, "%s is %s, which cannot be negative; give 0 or more", name,
                    parameter->amount);
    if (!(isfinite(value) && value >= parameter->info.min && value <= parameter->info.max))
        return fail(error, SHEAVE_BAD_INPUT, "%s cannot be %s; give a number within its min and max", name,
                    number_text(value).text);
    return SHEAVE_OK;
}

sheave_status sheave_observer_set_parameter(sheave_observer *observer, int index, double value, sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_PARAMETERS, index, error));
    TRY(check_parameter(observer->model, index, value, error));
    const Parameter *parameter = &observer->model->parameters[index];
    observer->motion->memory[parameter->value_at] = value;
    if (parameter->state >= 0) {
        motion_state(observer->motion)[parameter->state] = value;
        for (int slot = 0; has_rivals(observer) && slot < slot_count(observer); slot++)
            slot_state(observer, slot)[parameter->state] = value;
        spread_refresh(observer);
        observer->breaks++;
    }
    observer->set_by_host[index] = true;
    observer->revision++;
    motion_refresh(observer->motion);
    return SHEAVE_OK;
}

void observer_put_level(sheave_observer *observer, int level, double value) {
    const NoiseLevel *own = &observer->model->noise_levels.items[level];
    observer->host_levels[level] = value;
    observer->motion->memory[own->value_at] = isnan(value) ? own->value : value;
}

sheave_status sheave_observer_set_noise_level(sheave_observer *observer, int level, double value, sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_NOISE_LEVELS, level, error));
    const NoiseLevel *own = &observer->model->noise_levels.items[level];
    bool may_vanish = own->sensor < 0 || observer->model->sensors[own->sensor].step != 0;
    if (!(isfinite(value) && (value > 0 || (value == 0 && may_vanish))))
        return fail(error, SHEAVE_BAD_INPUT, "%s cannot be %s; give %s", own->path, number_text(value).text,
                    may_vanish ? "0 or more" : "more than 0");
    observer_put_level(observer, level, value);
    observer->revision++;
    motion_refresh(observer->motion);
    return SHEAVE_OK;
}

sheave_status sheave_observer_noise_level(const sheave_observer *observer, int level, double *value,
                                          sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_NOISE_LEVELS, level, error));
    const NoiseLevel *own = &observer->model->noise_levels.items[level];
    const double *memory = observer->motion->memory;
    if (value)
        *value = memory[own->value_at] * (own->scale < 0 ? 1 : memory[observer->model->scales.value_at[own->scale]]);
    return SHEAVE_OK;
}

sheave_status sheave_observer_enable_sensor(sheave_observer *observer, int sensor, bool enabled, sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_SENSORS, sensor, error));
    observer->tracks[sensor].disabled = !enabled;
    observer->revision++;
    return SHEAVE_OK;
}

sheave_status sheave_observer_zero_sensor(sheave_observer *observer, int sensor, sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_SENSORS, sensor, error));
    observer->tracks[sensor].wants_zero = true;
    observer->revision++;
    return SHEAVE_OK;
}
