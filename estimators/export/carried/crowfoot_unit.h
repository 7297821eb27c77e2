
// ---- The stateless crowfoot as a unit of co-simulation. The AT_ constants tell where each group begins. ----

typedef struct Unit {
    sheave_crowfoot crowfoot;
} Unit;

static void unit_reset(Unit *unit) {
    unit->crowfoot = (sheave_crowfoot){.lines = (AT_POINT - AT_LINES) / 4};
}

// Each line has four inputs, its fastening and its length, and four outputs, its force and its tension.
static sheave_status unit_step(Unit *unit, Value *values, const Value *before, int64_t time, int64_t end,
                               sheave_error *error) {
    sheave_crowfoot_input input = {.size = sizeof input};
    sheave_crowfoot_result result = {.size = sizeof result};
    (void)before, (void)end;
    memcpy(input.force, values + AT_FORCE, sizeof input.force);
    for (int line = 0; line < unit->crowfoot.lines; line++) {
        memcpy(input.fastenings[line], values + AT_LINES + 4 * line, sizeof input.fastenings[line]);
        input.lengths[line] = values[AT_LINES + 4 * line + 3].real;
    }
    TRY(sheave_crowfoot_accept(&unit->crowfoot, time, &input, &result, error));
    memcpy(values + AT_POINT, result.position, sizeof result.position);
    memcpy(values + AT_POINT + 3, result.velocity, sizeof result.velocity);
    for (int line = 0; line < unit->crowfoot.lines; line++) {
        memcpy(values + AT_PULLS + 4 * line, result.forces[line], sizeof result.forces[line]);
        values[AT_PULLS + 4 * line + 3].real = result.tensions[line];
    }
    return SHEAVE_OK;
}

static size_t unit_state_size(const Unit *unit) {
    return sizeof *unit;
}

static sheave_status unit_save(const Unit *unit, void *bytes, sheave_error *error) {
    (void)error;
    memcpy(bytes, unit, sizeof *unit);
    return SHEAVE_OK;
}

static sheave_status unit_restore(Unit *unit, const void *bytes, sheave_error *error) {
    Unit stored;
    memcpy(&stored, bytes, sizeof stored);
    if (stored.crowfoot.lines != unit->crowfoot.lines)
        return fail(error, SHEAVE_BAD_INPUT, "the state is damaged; use another");
    *unit = stored;
    return SHEAVE_OK;
}
