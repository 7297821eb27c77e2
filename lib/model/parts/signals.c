// Signals: motions that something outside dictates, as chains of states that noise drives and sensors observe.
#include "model/parts/builder.h"

#include <string.h>

static const DefaultNoise USUAL_ACCELERATION = {.alone = 1, .white = 0.03, .walk = 1};

static const Node *script_of(Part *part, const char *name) {
    Builder *builder = part->builder;
    *PUSH(part->arena, builder->signal_names) = name;
    const Node *scripts = node_get(node_get(builder->root, "simulate"), "signals");
    return builder->model->simulation ? node_get(scripts, name) : NULL;
}

Signal add_signal(Part *part, const char *name, const char *rate_name, const char *unit, const char *key, int axis) {
    bool alone = part->section == SECTION_SIGNALS;
    const Node *script = script_of(part, alone ? part->name : full_name(part, name));
    if (script) {
        Expr value = read_value(part, script, LEVEL_POSITION, 0);
        if (value->kinds & ON_POSITION)
            refuse(part, script, "%s depends on the mechanism, which cannot move a signal; use t and log columns",
                   script->path);
        return (Signal){.value = value};
    }
    State *position = add_extra(part, name, unit, ON_SIGNAL);
    State *velocity = add_extra(part, rate_name, rate_unit(part->arena, unit), ON_SIGNAL_RATE);
    const char *label = alone ? key : arena_print(part->arena, "%s_acceleration", name);
    const char *path = arena_print(part->arena, "%s.%s", part->node->path, key);
    const char *per_second = rate_unit(part->arena, velocity->unit);
    const Node *node = optional(part, key);
    velocity->rate = node ? read_unknown(part, node, label, per_second, axis)
                          : default_unknown(part, path, label, per_second, USUAL_ACCELERATION);
    velocity->variable->rate = velocity->rate;
    position->rate = position->variable->rate = velocity->variable;
    return (Signal){position->variable, position, velocity};
}

static void build(Part *part) {
    node_check_keys(part->arena, part->node, part->type->keys);
    const char *unit = read_unit(part, true, "");
    Signal *signal = PART_DATA(part, Signal);
    *signal = add_signal(part, "value", "rate", unit, "acceleration", -1);
    const char *per_second = rate_unit(part->arena, unit);
    offer(part, "value", unit, signal->value, SHEAVE_KIND_POSITION | USUAL);
    offer(part, "rate", per_second, rate_of(signal->value), SHEAVE_KIND_VELOCITY | USUAL);
    offer(part, "acceleration", rate_unit(part->arena, per_second), rate_of(rate_of(signal->value)),
          SHEAVE_KIND_ACCELERATION);
}

static void load(Part *part) {
    const Signal *signal = part->data;
    node_check_keys(part->arena, optional(part, "start"), "value rate sd");
    if (signal->position)
        start_scalar(part, "value", signal->position, signal->velocity);
}

const PartType signal_type = {"signal", "acceleration start unit", build, load, NULL};
