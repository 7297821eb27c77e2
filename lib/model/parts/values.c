// Reads a part's keys as expressions, numbers and vectors, and checks what they may depend on.
#include "core/units.h"
#include "model/parts/builder.h"

#include <string.h>

const Node *optional(const Part *part, const char *key) {
    return node_get(part->node, key);
}

const Node *required(const Part *part, const char *key) {
    return node_require(part->arena, part->node, key);
}

void refuse(const Part *part, const Node *node, const char *format, ...) {
    sheave_error error;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&error, SHEAVE_BAD_INPUT, format, arguments);
    va_end(arguments);
    node_raise(part->arena, node ? node : part->key, "%s", error.message);
}

static const char *level_advice(Level level) {
    switch (level) {
    case LEVEL_PARAMETER:
        return "changes with time; give a number, or an expression of parameters";
    case LEVEL_POSITION:
        return "depends on a rate or a force; use positions, signals, parameters, t and log columns alone";
    case LEVEL_VELOCITY:
        return "depends on a force or an acceleration; use positions and rates alone";
    default:
        return "depends on an acceleration or a constraint force, which depend on it in turn; use positions and rates";
    }
}

Expr read_stated(Part *part, const Node *node, Level level) {
    Expr value = parse_in_model(part, node);
    if (value->kinds & ~(unsigned)level)
        refuse(part, node, "%s %s", node->path, level_advice(level));
    if (!(value->kinds & ~(unsigned)LEVEL_PARAMETER) && !isfinite(nominal_value(value)))
        refuse(part, node, "%s is infinite or undefined; look for a division by zero", node->path);
    return value;
}

Expr read_value(Part *part, const Node *node, Level level, double otherwise) {
    if (!node)
        return constant(part->graph, otherwise);
    return with_tolerance(part, dimension_at(part->builder, node), read_stated(part, node, level), 0);
}

static Expr own_variable(const ParameterVariable *known) {
    return known->state ? known->state->variable : known->setting;
}

// A thousandth of the stated value is left, since a mass or a radius of nothing at all has no motion.
Expr kept_positive(Part *part, Expr value) {
    if (!(value->kinds & ON_ESTIMATE) || value->kinds & ~(unsigned)LEVEL_PARAMETER || nominal_value(value) < 0)
        return value;
    Expr margin = plus(value, -1e-3 * nominal_value(value));
    FOR_EACH (bound, part->builder->bounds)
        if (*bound == margin)
            return value;
    FOR_EACH (known, part->builder->parameters) {
        if ((*known)->state && depends_on(value, (*known)->state->variable)) {
            *PUSH(part->arena, part->builder->bounds) = margin;
            break;
        }
    }
    return value;
}

// So that a host cannot set what the file could not state.
static Expr noted_as_amount(Part *part, const Node *node, Expr value) {
    FOR_EACH (known, part->builder->parameters)
        if (node && own_variable(*known) && (*known)->value == value)
            (*known)->parameter.amount = node->path;
    return kept_positive(part, value);
}

Expr read_amount(Part *part, const Node *node, double otherwise) {
    Expr value = read_value(part, node, LEVEL_PARAMETER, otherwise);
    if (node && nominal_value(value) < 0)
        refuse(part, node, "%s is negative; give 0 or more", node->path);
    return noted_as_amount(part, node, value);
}

Expr read_size(Part *part, const Node *node, double otherwise) {
    Expr value = read_value(part, node, LEVEL_PARAMETER, otherwise);
    if (node && nominal_value(value) <= 0)
        refuse(part, node, "%s is zero or negative; give more than 0", node->path);
    return noted_as_amount(part, node, value);
}

// The number is taken once, so a parameter in it must never change afterwards.
static double frozen(Part *part, const Node *node, Expr value) {
    FOR_EACH (at, part->builder->parameters) {
        ParameterVariable *known = *at;
        Expr own = own_variable(known);
        if (!value->kinds || !own || !depends_on(value, own))
            continue;
        if (known->parameter.info.sd > 0)
            refuse(part, node, "%s must be known, but %s has an sd; give a number here", node->path, known->part->name);
        known->parameter.frozen = node->path;
    }
    if (value->kinds & ON_ESTIMATE)
        refuse(part, node, "%s must be known, but has a tolerance; give that to what it measures or moves", node->path);
    return nominal_value(value);
}

double read_number(Part *part, const Node *node, double otherwise) {
    return node ? frozen(part, node, read_value(part, node, LEVEL_PARAMETER, 0)) : otherwise;
}

double read_positive(Part *part, const Node *node, double otherwise) {
    return node ? frozen(part, node, read_size(part, node, 0)) : otherwise;
}

const Node *on_axis(const Part *part, const Node *node, int axis) {
    if (!node || node->kind != NODE_LIST || axis < 0)
        return node;
    if (node->count != 3)
        refuse(part, node, "%s has %d entries; give one number, or [x, y, z]", node->path, node->count);
    return node->items[axis];
}

Vector read_vector(Part *part, const Node *node, Level level) {
    Vector result = vector_zero(part->graph);
    if (!node)
        return result;
    if (node->kind != NODE_LIST || node->count < 2 || node->count > 3)
        refuse(part, node, "%s is not a vector; write [x, y, z], or [x, y] where z is 0", node->path);
    for (int axis = 0; axis < node->count; axis++)
        result.at[axis] = read_value(part, node->items[axis], level, 0);
    return result;
}

Vector read_direction(Part *part, const Node *node, Level level, Vector otherwise) {
    if (!node)
        return otherwise;
    if (node->kind == NODE_TEXT) {
        int choice = node_choice(part->arena, node, "x y z -x -y -z");
        Vector axis = vector_axis(part->graph, choice % 3);
        return choice < 3 ? axis : vector_neg(axis);
    }
    Vector direction = read_vector(part, node, level);
    if (!(vector_kinds(direction) & ~(unsigned)LEVEL_PARAMETER) && nominal_value(dot(direction, direction)) == 0)
        refuse(part, node, "%s has no length; give a direction, such as [0, 0, 1] or z", node->path);
    return unit(direction);
}

const char *read_unit(Part *part, bool in_si, const char *otherwise) {
    const Node *node = optional(part, "unit");
    if (!node)
        return otherwise;
    double scale = unit_scale(node_text(part->arena, node));
    if (in_si && scale != 0 && scale != 1)
        refuse(part, node, "%s is in SI units, and 'unit' converts nothing; %s", part->name,
               part->section == SECTION_OUTPUTS
                   ? arena_print(part->arena, "divide the value by (1 %s)", node->text)
                   : arena_print(part->arena, "give an SI unit here, and write values as '5 %s'", node->text));
    return node->text;
}

unsigned read_subset(Part *part, const Node *node, const char *choices, unsigned otherwise) {
    if (!node)
        return otherwise;
    if (node->kind != NODE_LIST || !node->count)
        refuse(part, node, "%s is not a list of names; write [a, b] with any of: %s", node->path, choices);
    unsigned subset = 0;
    for (int i = 0; i < node->count; i++)
        subset |= 1U << node_choice(part->arena, node->items[i], choices);
    return subset;
}
