// Noise levels, and the unknown forces and accelerations that they drive.
#include "model/parts/noise.h"

#include <string.h>

// In seconds. A default walk dies away, or where sensors are few it would settle on a false steady force.
static const double USUAL_TIME = 1.5;

// Of wheels on a hard floor, in root metres.
static const double USUAL_SLIP = 0.02;

static Expr known_level(const Builder *builder, const Node *node, const char *path) {
    for (int i = name_index_find(&builder->level_paths, path); i >= 0 && i < builder->levels.count; i++)
        if (builder->levels.items[i].node == node && !strcmp(builder->levels.items[i].path, path))
            return builder->levels.items[i].value;
    return NULL;
}

static Expr add_level(Part *part, NoiseLevel level) {
    Expr value = add_setting(part, level.value);
    name_index_add(part->arena, &part->builder->level_paths, level.path);
    *PUSH(part->arena, part->builder->levels) = (KnownLevel){level.node, level.path, .value = value};
    *PUSH(part->arena, part->builder->model->noise_levels) = level;
    return value;
}

static Expr stated_level(Part *part, const Node *node, sheave_kind kind) {
    Expr value = known_level(part->builder, node, node->path);
    if (value)
        return value;
    refuse_tolerance(part->builder, dimension_at(part->builder, node));
    value = read_value(part, node, LEVEL_FORCE, 0);
    if (!(value->kinds & ~(unsigned)LEVEL_PARAMETER))
        value = read_amount(part, node, 0);
    if (!is_constant(value) || is_zero(value))
        return value;
    int sensor = kind == SHEAVE_KIND_READING_NOISE ? part->builder->readings.count : -1;
    return add_level(part, (NoiseLevel){node->path, part->name, node, value->value, sensor, .kind = kind});
}

Expr read_noise_level(Part *part, const Node *node, sheave_kind kind) {
    return node ? adapted(part, node->path, kind, stated_level(part, node, kind)) : part->graph->zero;
}

Expr white_noise(Part *part, Expr level) {
    if (is_zero(level))
        return level;
    Expr noise = variable(part->graph, ON_NOISE, 0);
    *PUSH(part->arena, part->builder->noises) = noise;
    *PUSH(part->arena, part->builder->noise_sizes) = level;
    return mul(level, noise);
}

static State *add_walk(Part *part, const char *name, const char *unit, Expr sd, Expr walk) {
    State *state = add_extra(part, name, unit, ON_EXTRA);
    state->kind = SHEAVE_KIND_UNKNOWN_FORCE;
    state->firmness = START_STATED;
    state->sd = sd;
    state->rate = white_noise(part, walk);
    return state;
}

// A mean-reverting state settles at the variance walk^2 time / 2, so either of `walk` and `sd` gives the other. A plain
// walk starts with what it gathers in a second.
State *read_wander(Part *part, const Node *map, const char *name, const char *unit, int axis) {
    const Node *walk_node = on_axis(part, node_get(map, "walk"), axis),
               *sd_node = on_axis(part, node_get(map, "sd"), axis);
    const Node *time_node = on_axis(part, node_get(map, "time"), axis);
    if (time_node && !walk_node && !sd_node)
        refuse(part, time_node, "%s says how fast something dies away, but not its size; add sd", time_node->path);
    Expr time = read_size(part, time_node, 2), spread = apply(OP_SQRT, times(0.5, time));
    Expr walk = read_noise_level(part, walk_node, SHEAVE_KIND_WALK_NOISE);
    Expr sd = time_node && !walk_node ? read_noise_level(part, sd_node, SHEAVE_KIND_WALK_NOISE)
                                      : read_amount(part, sd_node, 0);
    if (is_zero(walk) && is_zero(sd))
        return NULL;
    State *state = add_walk(part, name, unit, sd_node ? sd : mul(walk, spread),
                            time_node && !walk_node ? divide(sd, spread) : walk);
    if (time_node)
        state->rate = sub(state->rate, divide(state->variable, time));
    return state;
}

Expr read_unknown(Part *part, const Node *node, const char *name, const char *unit, int axis) {
    node_check_keys(part->arena, node, "white walk sd time");
    Expr white = white_noise(
        part, read_noise_level(part, on_axis(part, node_get(node, "white"), axis), SHEAVE_KIND_WHITE_NOISE));
    const State *state = read_wander(part, node, name, unit, axis);
    return state ? add(white, state->variable) : white;
}

static Expr default_level(Part *part, NoiseLevel level) {
    Expr known = known_level(part->builder, NULL, level.path);
    return adapted(part, level.path, level.kind, known ? known : add_level(part, level));
}

// Most of what a model leaves out changes smoothly, which a walk follows far better than white noise does. But a walk
// at the wrong level does more harm, so it is the default only where the levels adapt.
Expr default_unknown(Part *part, const char *path, const char *name, const char *unit, DefaultNoise levels) {
    Arena *arena = part->arena;
    bool adapts = part->builder->model->methods.adapt;
    NoiseLevel white = {arena_print(arena, "%s.white", path), part->name, .value = adapts ? levels.white : levels.alone,
                        .sensor = -1, .kind = SHEAVE_KIND_WHITE_NOISE};
    Expr unknown = white_noise(part, default_level(part, white));
    if (!adapts)
        return unknown;
    NoiseLevel walk = {arena_print(arena, "%s.walk", path), part->name, .value = levels.walk, .sensor = -1,
                       .kind = SHEAVE_KIND_WALK_NOISE};
    Expr level = default_level(part, walk);
    State *state = add_walk(part, name, unit, level, level);
    state->rate = sub(state->rate, times(1 / USUAL_TIME, state->variable));
    return add(unknown, state->variable);
}

// A constraint that could slip, but does not, has its slip for a level of 1. Where a model has masses, slip would let
// the filter read a heading out of the unknown forces.
void add_default_slips(Builder *builder) {
    if (!builder->model->methods.adapt || !builder->model->kinematic)
        return;
    FOR_EACH (at, builder->constraints) {
        Constraint *constraint = *at;
        if (!constraint->slip || constraint->row.slips || is_zero(constraint->slip))
            continue;
        Part *part = find_part(builder, constraint->row.part);
        NoiseLevel level = {arena_print(part->arena, "%s.slip", part->node->path), part->name, .value = USUAL_SLIP,
                            .sensor = -1, .kind = SHEAVE_KIND_SLIP_NOISE};
        constraint->slip = mul(default_level(part, level), constraint->slip);
        constraint->row.slips = true;
    }
}
