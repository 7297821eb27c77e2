// Forces, inertia and constraints. By d'Alembert's principle all forces, inertial ones too, are pairs of a rate and the
// force that works at it; the equations of motion are their virtual power.
#include "model/parts/builder.h"

static const double USUAL_SMOOTHING = 0.01;

void add_power(Part *part, Expr rate, Expr force) {
    if (is_zero(force) || !(rate->kinds & ON_VELOCITY))
        return;
    part->builder->has_forces = true;
    *PUSH(part->arena, part->builder->powers) = (Power){rate, force};
}

void add_reaction(Point point, Vector force) {
    Body *body = point.body;
    body->force = vector_add(body->force, force);
    body->moment = vector_add(body->moment, cross(vector_sub(point.position, body->position), force));
}

void add_force(Part *part, Point point, Vector force) {
    for (int axis = 0; axis < 3; axis++)
        add_power(part, rate_of(point.position.at[axis]), force.at[axis]);
    add_reaction(point, force);
}

static void add_torque_at_spin(Part *part, Body *body, Vector spin, Vector torque) {
    for (int axis = 0; axis < 3; axis++)
        add_power(part, spin.at[axis], torque.at[axis]);
    body->moment = vector_add(body->moment, matrix_apply(body->rotation, torque));
}

void add_torque(Part *part, Body *body, Vector torque) {
    add_torque_at_spin(part, body, body->spin, torque);
}

void require_motion(Part *part, unsigned kinds) {
    if (!(kinds & ON_VELOCITY))
        refuse(part, NULL, "%s acts on something that it cannot move; name a body with a joint that lets it",
               part->name);
}

void add_energy(Part *part, Expr energy) {
    part->builder->potential_energy = add(part->builder->potential_energy, energy);
    part->builder->springy = true;
}

void add_mass(Part *part, Point centre, Expr mass) {
    Builder *builder = part->builder;
    if (is_zero(mass))
        return;
    Vector velocity = vector_rate(centre.position);
    add_force(part, centre, vector_scale(mass, vector_sub(builder->gravity, vector_rate(velocity))));
    builder->mass = add(builder->mass, mass);
    builder->mass_moment = vector_add(builder->mass_moment, vector_scale(mass, centre.position));
    builder->kinetic_energy = add(builder->kinetic_energy, times(0.5, mul(mass, dot(velocity, velocity))));
    builder->potential_energy = sub(builder->potential_energy, mul(mass, dot(builder->gravity, centre.position)));
}

void add_rotary_inertia(Part *part, Body *carrier, Vector spin, Vector momentum) {
    Vector change = vector_add(vector_rate(momentum), cross(carrier->spin, momentum));
    add_torque_at_spin(part, carrier, spin, vector_neg(change));
    part->builder->kinetic_energy = add(part->builder->kinetic_energy, times(0.5, dot(spin, momentum)));
}

Expr read_friction(Part *part, const Node *map, Expr rate) {
    Expr viscous = read_amount(part, node_get(map, "viscous"), 0), dry = read_amount(part, node_get(map, "dry"), 0);
    if (node_get(map, "smoothing") && !node_get(map, "dry"))
        refuse(part, node_get(map, "smoothing"), "'smoothing' shapes dry friction, but %s has none; add 'dry'",
               part->name);
    Expr smoothing = read_size(part, node_get(map, "smoothing"), USUAL_SMOOTHING);
    part->builder->springy |= !is_zero(dry);
    return add(mul(viscous, rate), mul(dry, apply(OP_TANH, divide(rate, smoothing))));
}

static Expr drive_friction(Part *part, Expr rate) {
    const Node *node = optional(part, "friction");
    if (!node || node->kind != NODE_MAP)
        return mul(read_amount(part, node, 0), rate);
    node_check_keys(part->arena, node, "viscous dry smoothing");
    return read_friction(part, node, rate);
}

void add_drive(Part *part, Expr rate, const char *effort, const char *unit) {
    Expr unknown = read_unknown(part, optional(part, "unknown"), "unknown", unit, -1);
    Expr total =
        sub(add(read_value(part, optional(part, effort), LEVEL_FORCE, 0), unknown), drive_friction(part, rate));
    add_power(part, rate, total);
    offer(part, effort, unit, total, SHEAVE_KIND_FORCE);
    offer(part, "unknown", unit, unknown, SHEAVE_KIND_UNKNOWN_FORCE | (unknown->kinds & ON_EXTRA ? USUAL : 0));
}

Constraint *add_constraint(Part *part, Expr value, bool on_velocity) {
    if (!(value->kinds & (on_velocity ? ON_VELOCITY : ON_POSITION)))
        refuse(part, NULL, "%s holds nothing that can move; attach it to a body that has a joint", part->name);
    Constraint *constraint = NEW(part->arena, Constraint, 1);
    constraint->row = (ConstraintRow){part->name, node_place(part->arena, part->key), .on_velocity = on_velocity,
                                      .taut = true, .scale = 1};
    constraint->value = value;
    constraint->multiplier = variable(part->graph, ON_MULTIPLIER, 0);
    constraint->mode = variable(part->graph, ON_MODE, 1);
    *PUSH(part->arena, part->builder->constraints) = constraint;
    return constraint;
}

void add_guard(Part *part, Expr margin, const char *message) {
    if (!(margin->kinds & ~(unsigned)LEVEL_PARAMETER) && !(nominal_value(margin) > 0))
        refuse(part, NULL, "%s", message);
    if (!is_constant(margin))
        *PUSH(part->arena, part->builder->guards) = (Guard){margin, {message, node_place(part->arena, part->key)}};
}
