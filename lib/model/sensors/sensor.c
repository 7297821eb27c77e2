#include "model/sensors/sensor.h"

#include "model/parts/builder.h"

static Expr read_offset(Part *part, Reading *reading, const char *name, int axis) {
    const Node *node = optional(part, "offset");
    bool is_map = node && node->kind == NODE_MAP;
    if (is_map)
        node_check_keys(part->arena, node, "value sd walk");
    Expr known = read_value(part, on_axis(part, is_map ? node_get(node, "value") : node, axis), LEVEL_PARAMETER, 0);
    if (!node_get(node, "sd") && !node_get(node, "walk") && !reading->sensor.unknown_zero)
        return known;
    State *state = reading->offset = add_extra(part, name, reading->unit, ON_EXTRA);
    state->start = known;
    state->sd = read_amount(part, on_axis(part, node_get(node, "sd"), axis), 0);
    state->firmness = START_STATED;
    state->rate =
        white_noise(part, read_noise_level(part, on_axis(part, node_get(node, "walk"), axis), SHEAVE_KIND_WALK_NOISE));
    return state->variable;
}

static Expr read_sd(Part *part, const Reading *reading, int axis) {
    const Node *node = on_axis(part, reading->sensor.step != 0 ? optional(part, "sd") : required(part, "sd"), axis);
    Expr sd = read_noise_level(part, node, SHEAVE_KIND_READING_NOISE);
    if (reading->sensor.step == 0 && is_zero(sd) && !part->builder->model->simulation)
        refuse(part, node, "%s is 0, but no sensor is exact; give a small sd, or use a constraint", node->path);
    return sd;
}

// Marks the coordinate that an encoder reads, if it reads just one.
static void mark_measured(Builder *builder, Expr value) {
    Coordinate *found = NULL;
    FOR_EACH (coordinate, builder->coordinates) {
        if (!depends_on(value, (*coordinate)->position.variable))
            continue;
        if (found)
            return;
        found = *coordinate;
    }
    if (found)
        found->measured = true;
}

void add_reading(Part *part, const char *axis, const char *unit, Expr value, const Sensor *quantization) {
    Builder *builder = part->builder;
    const Quantity *same = quantity_of(builder, value);
    Reading *reading = NEW(part->arena, Reading, 1);
    *reading = (Reading){part, full_name(part, axis), .unit = unit ? unit : same ? same->unit : ""};
    reading->kind = same ? same->kind : SHEAVE_KIND_OTHER;
    if (quantization) {
        reading->sensor = *quantization;
        mark_measured(builder, value);
    }
    bool wraps = reading->kind == SHEAVE_KIND_ANGLE && !reading->sensor.counts;
    reading->sensor.period = read_number(part, optional(part, "period"), wraps ? 2 * M_PI : 0);
    if (reading->sensor.period < 0)
        refuse(part, optional(part, "period"), "the period of %s is negative; give one such as 1 turn", part->name);
    if (reading->sensor.period > 0 && reading->sensor.counts)
        refuse(part, optional(part, "period"), "'period' is for values, but %s reads counts; use 'modulus'",
               part->name);
    reading->sensor.gate = read_gate(part, optional(part, "gate"), builder->model->methods.gate);
    reading->sensor.sees_motion = value->kinds & ~(unsigned)LEVEL_POSITION;

    const char *offset_name = *axis ? arena_print(part->arena, "offset_%s", axis) : "offset";
    int index = *axis ? *axis - 'x' : -1;
    Expr offset = read_offset(part, reading, offset_name, index);
    reading->value = add(value, offset);
    zero_variables(part->graph, &reading->value, 1, ON_NOISE);
    reading->sd = read_sd(part, reading, index);
    offer(part, *axis ? arena_print(part->arena, "value_%s", axis) : "value", reading->unit, reading->value,
          SHEAVE_KIND_READING);
    offer(part, offset_name, reading->unit, offset,
          SHEAVE_KIND_OFFSET | (reading->offset && optional(part, "offset") ? USUAL : 0));
    *PUSH(part->arena, builder->readings) = reading;
}
