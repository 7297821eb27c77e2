#include "model/sensors/sensor.h"

#include "model/parts/builder.h"
#include "model/sensors/backlash.h"
#include "model/sensors/delay.h"

static const Node *channel_key(const Part *part, const Channel *channel, const char *key) {
    return node_get(channel->keys, key) ? node_get(channel->keys, key) : optional(part, key);
}

static const char *channel_quantity(const Part *part, const Channel *channel, const char *name) {
    return *channel->name ? arena_print(part->arena, "%s_%s", name, channel->name) : name;
}

// An offset that keeps returning to its value. An unknown zero does not, so that needs a state of its own.
static Expr passing_offset(Part *part, const Channel *channel, SensorChannel *reading, Expr offset) {
    State *passing = read_wander(part, channel_key(part, channel, "offset"),
                                 channel_quantity(part, channel, "offset_passing"), channel->size_unit, channel->axis);
    if (passing) {
        passing->kind = SHEAVE_KIND_OFFSET;
        offset = add(offset, passing->variable);
    }
    if (!reading->sensor.unknown_zero)
        return offset;
    reading->offset = add_extra(part, channel_quantity(part, channel, "zero"), channel->size_unit, ON_EXTRA);
    reading->offset->sd = part->graph->zero;
    reading->offset->firmness = START_STATED;
    return add(offset, reading->offset->variable);
}

static Expr read_offset(Part *part, const Channel *channel, SensorChannel *reading) {
    const Node *node = channel_key(part, channel, "offset");
    int axis = channel->axis;
    bool is_map = node && node->kind == NODE_MAP;
    if (is_map)
        node_check_keys(part->arena, node, "value sd walk time");
    Expr known = read_value(part, on_axis(part, is_map ? node_get(node, "value") : node, axis), LEVEL_PARAMETER, 0);
    if (node_get(node, "time"))
        return passing_offset(part, channel, reading, known);
    if (!node_get(node, "sd") && !node_get(node, "walk") && !reading->sensor.unknown_zero)
        return known;
    State *state = reading->offset =
        add_extra(part, channel_quantity(part, channel, "offset"), channel->size_unit, ON_EXTRA);
    state->start = known;
    state->sd = read_amount(part, on_axis(part, node_get(node, "sd"), axis), 0);
    state->firmness = START_STATED;
    state->rate =
        white_noise(part, read_noise_level(part, on_axis(part, node_get(node, "walk"), axis), SHEAVE_KIND_WALK_NOISE));
    return state->variable;
}

static Expr read_sd(Part *part, const Channel *channel) {
    const Node *node = channel_key(part, channel, "sd");
    if (!node && channel->sensor.step == 0)
        node_require(part->arena, channel->keys ? channel->keys : part->node, "sd");
    node = on_axis(part, node, channel->axis);
    Expr sd = read_noise_level(part, node, SHEAVE_KIND_READING_NOISE);
    if (channel->sensor.step == 0 && is_zero(sd) && !part->builder->model->simulation)
        refuse(part, node, "%s is 0, but no sensor is exact; give a small sd, or use a constraint", node->path);
    return sd;
}

static double read_period(Part *part, const SensorChannel *reading) {
    const Node *node = optional(part, "period");
    bool wraps = reading->kind == SHEAVE_KIND_ANGLE && !reading->sensor.counts;
    double period = read_number(part, node, wraps ? 2 * M_PI : reading->sensor.period);
    if (period < 0)
        refuse(part, node, "the period of %s is negative; give one such as 1 turn", part->name);
    if (period > 0 && reading->sensor.counts)
        refuse(part, node, "'period' is for values, but %s reads counts; use 'modulus'", part->name);
    return period;
}

// Marks the coordinate that an encoder reads, if it reads just one.
static void mark_measured(Builder *builder, Expr value) {
    Coordinate *found = NULL;
    graph_order(builder->graph, &value, 1);
    FOR_EACH (coordinate, builder->coordinates) {
        if ((*coordinate)->position.variable->visit != builder->graph->visit)
            continue;
        if (found)
            return;
        found = *coordinate;
    }
    if (found)
        found->measured = true;
}

// Recalls are kept with the unwrapped angles, and before them, since both last from step to step.
Expr add_recall(Part *part) {
    Builder *builder = part->builder;
    Expr recall = variable(part->graph, ON_TURN, NOTHING_RECALLED);
    PUSH(part->arena, builder->turns);
    Turn *place = builder->turns.items + builder->model->recalls++;
    builder->turns.items[builder->turns.count - 1] = *place;
    *place = (Turn){recall, recall};
    return recall;
}

Expr recalled(Expr recall) {
    Graph *graph = recall->graph;
    return choose(apply2(OP_EQUAL, recall, constant(graph, NOTHING_RECALLED)), graph->zero, recall);
}

static int recall_index(const Builder *builder, Expr recall) {
    for (int i = 0; i < builder->model->recalls; i++)
        if (builder->turns.items[i].last == recall)
            return i;
    return -1;
}

void add_channel(Part *part, Channel channel) {
    Builder *builder = part->builder;
    const Quantity *same = quantity_of(channel.value);
    const char *unit = channel.unit ? channel.unit : same ? same->unit : "";
    Expr size = channel.size ? channel.size : part->graph->one;
    channel.size_unit = channel.size ? channel.size_unit : unit;
    SensorChannel *reading = NEW(part->arena, SensorChannel, 1);
    *reading = (SensorChannel){part, full_name(part, channel.name), unit, .sensor = channel.sensor};
    reading->kind = same && !channel.kind ? same->kind : channel.kind;
    if (channel.sensor.step != 0)
        mark_measured(builder, channel.value);
    reading->sensor.period = read_period(part, reading);
    reading->sensor.gate = read_gate(part, channel_key(part, &channel, "gate"), builder->model->methods.gate);
    reading->sensor.sees_motion = channel.value->kinds & ~(unsigned)LEVEL_POSITION;
    reading->sensor.size = nominal_value(size);
    reading->sensor.recall = recall_index(builder, channel.recall);
    reading->delay = estimated_delay(part, channel.name, &reading->sensor.delay_partial);
    describe_delay(part, channel.name, channel.value, &reading->sensor);

    Expr offset = read_offset(part, &channel, reading);
    Expr value = channel.delayed ? channel.delayed : delayed(part, channel.name, channel.value);
    reading->value = add(with_backlash(part, reading, value), divide(offset, size));
    zero_variables(part->graph, &reading->value, 1, ON_NOISE);
    reading->sd = divide(read_sd(part, &channel), size);
    offer(part, channel_quantity(part, &channel, "value"), unit, reading->value, SHEAVE_KIND_READING);
    if (!channel.has_no_offset)
        offer(part, channel_quantity(part, &channel, "offset"), channel.size_unit, offset,
              SHEAVE_KIND_OFFSET | (offset->kinds & ON_EXTRA && channel_key(part, &channel, "offset") ? USUAL : 0));
    Expr delay = solved_delay(part, channel.name, channel.value);
    if (!is_zero(delay)) {
        reading->change = variable(part->graph, ON_TURN, 0);
        reading->value = sub(reading->value, mul(delay, reading->change));
    }
    *PUSH(part->arena, builder->readings) = reading;
}

void add_reading(Part *part, const char *axis, const char *unit, Expr value, const Sensor *quantization) {
    add_channel(part, (Channel){axis, *axis ? *axis - 'x' : -1, unit, value,
                                .sensor = quantization ? *quantization : (Sensor){0}});
}

Vector seen_from_frame(Part *part, Point point) {
    const Body *frame = read_body(part, optional(part, "frame"));
    return matrix_apply(transposed(frame->rotation), vector_sub(point.position, frame->position));
}

void draw_sensor_at_point(Part *part) {
    draw_at(part, GLYPH_SENSOR, read_point(part, required(part, "at")));
}

void draw_sensor_on_body(Part *part) {
    Body *body = read_body(part, required(part, "body"));
    draw_at(part, GLYPH_SENSOR, (Point){body, body->position});
}

void draw_sensor_beside(Part *part) {
    FOR_EACH (reading, part->builder->readings)
        if ((*reading)->part == part)
            draw_beside(part, GLYPH_SENSOR, (*reading)->value);
}
