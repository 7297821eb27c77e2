
// ---- The observer as a unit of co-simulation. The AT_ constants tell where each group of variables begins. ----

typedef struct Unit {
    PREFIX_observer *observer;
    char memory[FIXED_MEMORY_SIZE];
} Unit;

static void unit_reset(Unit *unit) {
    unit->observer = PREFIX_create(unit->memory, sizeof unit->memory, true);
}

static sheave_status adjust_unit(Unit *unit, const Value *values, const Value *before, sheave_error *error) {
    for (int i = 0; i < AT_INPUTS - AT_PARAMETERS; i++)
        if (values[AT_PARAMETERS + i].real != before[AT_PARAMETERS + i].real)
            TRY(PREFIX_set_parameter(unit->observer, SETTABLE[i], values[AT_PARAMETERS + i].real, error));
    for (int i = 0; i < fixed_model.lists[SHEAVE_ALARMS].count; i++)
        if (values[AT_BUTTONS + i].integer && !before[AT_BUTTONS + i].integer)
            TRY(PREFIX_acknowledge(unit->observer, i, error));
    return SHEAVE_OK;
}

static sheave_status feed_reading(Unit *unit, int sensor, double value, sheave_error *error) {
    if (!fixed_model.sensors[sensor].counts)
        return PREFIX_feed_value(unit->observer, sensor, value, error);
    if (fabs(value) > 0x1p53)
        return fail(error, SHEAVE_BAD_INPUT, "%s is too large to be an exact count; give it a modulus",
                    PREFIX_name(SHEAVE_SENSORS, sensor));
    return isnan(value) ? SHEAVE_OK : PREFIX_feed_count(unit->observer, sensor, llround(value), error);
}

static sheave_status feed_unit(Unit *unit, const Value *values, sheave_error *error) {
    PREFIX_discard(unit->observer);
    for (int i = 0; i < fixed_model.shape.inputs; i++)
        if (values[AT_FRESH + i].integer)
            TRY(PREFIX_feed_input(unit->observer, i, values[AT_INPUTS + i].real, error));
    for (int i = 0, at = fixed_model.shape.inputs; i < fixed_model.lists[SHEAVE_SENSORS].count; i++, at++)
        if (values[AT_FRESH + at].integer)
            TRY(feed_reading(unit, i, values[AT_INPUTS + at].real, error));
    return SHEAVE_OK;
}

static void report_unit(Unit *unit, Value *values) {
    sheave_health health = {.size = sizeof health};
    PREFIX_health(unit->observer, &health, NULL);
    values[AT_HEALTH].integer = health.events;
    values[AT_HEALTH + 1].real = health.consistency;
    for (int i = 0; i < fixed_model.lists[SHEAVE_ALARMS].count; i++) {
        sheave_alarm alarm = {.size = sizeof alarm};
        PREFIX_alarm(unit->observer, i, &alarm, NULL);
        values[AT_ALARMS + i].integer = alarm.state;
    }
}

// The inputs are the readings at `time`. Until those that place the mechanism have come, there is nothing to do.
static sheave_status unit_step(Unit *unit, Value *values, const Value *before, int64_t time, int64_t end,
                               sheave_error *error) {
    TRY(adjust_unit(unit, values, before, error));
    TRY(feed_unit(unit, values, error));
    if (!PREFIX_ready(unit->observer))
        return SHEAVE_OK;
    sheave_status status = PREFIX_step(unit->observer, time, error);
    report_unit(unit, values);
    TRY(status);
    double *columns = &values[AT_COLUMNS].real, *sds = &values[AT_SDS].real;
    if (values[AT_PREDICT].integer)
        return PREFIX_predict(unit->observer, end, columns, sds, error);
    return PREFIX_read(unit->observer, columns, sds, error);
}

static size_t unit_state_size(const Unit *unit) {
    return PREFIX_snapshot_size(unit->observer);
}

static sheave_status unit_save(const Unit *unit, void *bytes, sheave_error *error) {
    return PREFIX_save(unit->observer, bytes, unit_state_size(unit), error);
}

static sheave_status unit_restore(Unit *unit, const void *bytes, sheave_error *error) {
    return PREFIX_restore(unit->observer, bytes, unit_state_size(unit), error);
}
