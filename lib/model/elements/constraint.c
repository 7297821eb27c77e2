// A user's own equation: an expression of positions, or one that is linear in the rates, is held at zero.
#include "model/parts/part.h"

static void build(Part *part) {
    const Node *position = optional(part, "position"), *velocity = optional(part, "velocity");
    if (!position == !velocity)
        refuse(part, NULL, "%s needs one expression to hold at zero; give either 'position' or 'velocity'", part->name);
    bool one_sided = node_flag(part->arena, optional(part, "one_sided"), false);
    if (one_sided && velocity)
        refuse(part, velocity, "a one-sided constraint is on positions; give 'position' in place of 'velocity'");
    Expr value =
        position ? read_value(part, position, LEVEL_POSITION, 0) : read_value(part, velocity, LEVEL_VELOCITY, 0);
    Expr scale = add_setting(part, 1);
    Constraint *constraint = part->data = add_constraint(part, mul(scale, value), velocity != NULL);
    constraint->scale = scale;
    constraint->row.one_sided = one_sided;
    constraint->row.taut = !one_sided;
    offer(part, "value", "", value, 0);
    offer(part, "force", "", mul(scale, constraint->multiplier), SHEAVE_KIND_FORCE);
    offer(part, "taut", "", constraint->mode, SHEAVE_KIND_TAUT);
}

static void draw(Part *part) {
    draw_beside(part, GLYPH_EFFECT, ((const Constraint *)part->data)->value);
}

const PartType constraint_element = {"constraint", "position velocity one_sided", build, NULL, draw};
