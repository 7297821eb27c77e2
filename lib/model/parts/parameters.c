// Named values: parameters, which become states when they have an sd, and outputs.
#include "core/units.h"
#include "model/parts/builder.h"

static const Node *value_node(Part *part) {
    if (part->node->kind != NODE_MAP)
        return part->node;
    node_check_keys(part->arena, part->node, part->type->keys);
    return required(part, "value");
}

static const char *unit_of(Part *part, Expr value) {
    const Quantity *same = quantity_of(value);
    return read_unit(part,
                     part->section == SECTION_PARAMETERS || (same && same->unit[0] && unit_scale(same->unit) == 1),
                     same ? same->unit : "");
}

static sheave_parameter_info read_info(Part *part, Expr value) {
    sheave_parameter_info info = {.size = sizeof info, .value = nominal_value(value)};
    info.sd = nominal_value(read_amount(part, optional(part, "sd"), 0));
    info.min = read_number(part, optional(part, "min"), -INFINITY);
    info.max = read_number(part, optional(part, "max"), INFINITY);
    if (info.value < info.min || info.value > info.max)
        refuse(part, value_node(part), "%s is outside its min and max; change it, or them", part->name);
    bool uncertain = info.sd > 0 || optional(part, "walk");
    info.estimated = !node_flag(part->arena, optional(part, "fixed"), false) && uncertain;
    return info;
}

// What was known before `sheave fit` replaced the value and the sd. Only a later fit reads it.
static bool has_prior(Part *part) {
    const Node *prior = optional(part, "prior");
    if (!prior)
        return false;
    node_check_keys(part->arena, prior, "value sd");
    if (!node_get(prior, "value") || !node_get(prior, "sd") || !optional(part, "sd"))
        refuse(part, prior, "%s needs a value and an sd, and an sd beside it; give them, or remove it", prior->path);
    node_number(part->arena, node_get(prior, "value"));
    if (!(node_number(part->arena, node_get(prior, "sd")) > 0))
        refuse(part, prior, "the sd of %s is not above 0; give how far off its value may be", prior->path);
    return true;
}

static State *estimated_state(Part *part, Expr start, const char *unit) {
    State *state = add_extra(part, "value", unit, ON_ESTIMATE);
    state->variable->value = nominal_value(start);
    state->start = start;
    state->sd = read_amount(part, optional(part, "sd"), 0);
    state->firmness = START_STATED;
    state->rate = white_noise(part, read_noise_level(part, optional(part, "walk"), SHEAVE_KIND_WALK_NOISE));
    return state;
}

static void build_parameter(Part *part) {
    Expr value = read_stated(part, value_node(part), LEVEL_PARAMETER);
    const char *unit = unit_of(part, value);
    ParameterVariable *known = PART_DATA(part, ParameterVariable);
    *known = (ParameterVariable){part, .parameter.info = read_info(part, value)};
    if (is_constant(value) || known->parameter.info.sd > 0)
        value = known->setting = add_setting(part, known->parameter.info.value);
    if (known->parameter.info.estimated) {
        known->state = estimated_state(part, value, unit);
        value = known->state->variable;
    }
    Dimension *dimension = dimension_at(part->builder, value_node(part));
    if (dimension && known->state)
        dimension->used = true; // its sd counts already
    else
        value = with_tolerance(part, dimension, value, known->parameter.info.sd);
    known->value = value;
    if (known->state && optional(part, "min"))
        *PUSH(part->arena, part->builder->bounds) = plus(known->state->variable, -known->parameter.info.min);
    if (known->state && optional(part, "max"))
        *PUSH(part->arena, part->builder->bounds) = plus(neg(known->state->variable), known->parameter.info.max);
    *PUSH(part->arena, part->builder->parameters) = known;
    offer(part, "value", unit, value, SHEAVE_KIND_PARAMETER | (has_prior(part) || known->state ? USUAL : 0));
}

static void build_output(Part *part) {
    Expr value = read_value(part, value_node(part), LEVEL_ANY, 0);
    const Quantity *same = quantity_of(value);
    bool is_motion = same && same->kind <= SHEAVE_KIND_ACCELERATION; // the other kinds speak of the part that has them
    offer(part, "", unit_of(part, value), value, (is_motion ? same->kind : SHEAVE_KIND_OTHER) | USUAL);
}

const PartType parameter_type = {"parameter", "value sd min max walk fixed prior unit", build_parameter, NULL, NULL};
const PartType output_type = {"output", "value unit", build_output, NULL, NULL};
