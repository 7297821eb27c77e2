// Bodies as other parts see them: by name, as points, and the reactions in their joints.
#include "core/names.h"
#include "model/parts/builder.h"

#include <string.h>

Body *read_body(Part *part, const Node *node) {
    Builder *builder = part->builder;
    const char *name = node ? node_text(part->arena, node) : "world";
    if (!strcmp(name, "world"))
        return &builder->world;
    Part *other = find_part(builder, name);
    if (other && other->section == SECTION_BODIES) {
        advance_part(other, STAGE_BUILD, node);
        if (other->finished < STAGE_BUILD)
            refuse(part, node, "the place of %s depends on itself; close a loop with a pin or a rod instead", name);
        return other->body;
    }
    if (is_switched_off(builder, name))
        refuse(part, node, "the body '%s' is switched off; switch this off too, or name another", name);
    Spelling spelling = {.wrong = name};
    FOR_EACH (known, builder->parts)
        if ((*known)->section == SECTION_BODIES)
            spelling_offer(&spelling, (*known)->name);
    spelling_offer(&spelling, "world");
    refuse(part, node, "there is no body '%s'; %s", name, spelling_advice(&spelling));
}

Point point_on(Body *body, Vector offset) {
    Vector turned = body->attitude.scalar ? matrix_apply(body->mount, quaternion_turn(body->attitude, offset))
                                          : matrix_apply(body->rotation, offset);
    return (Point){body, vector_add(body->position, turned)};
}

Point read_point(Part *part, const Node *node) {
    if (node->kind == NODE_LIST)
        return (Point){&part->builder->world, read_vector(part, node, LEVEL_POSITION)};
    if (node->kind == NODE_TEXT)
        return point_on(read_body(part, node), vector_zero(part->graph));
    node_check_keys(part->arena, node, "body at");
    Body *body = read_body(part, node_require(part->arena, node, "body"));
    return point_on(body, read_vector(part, node_get(node, "at"), LEVEL_POSITION));
}

Vector gravity_of(const Part *part) {
    return part->builder->gravity;
}

// As a constant, so that estimating the strength of gravity does not reach into every wheel.
Vector upward(const Part *part) {
    Vector up;
    for (int axis = 0; axis < 3; axis++)
        up.at[axis] = constant(part->graph, -nominal_value(part->builder->gravity.at[axis]));
    return is_zero(dot(up, up)) ? vector_axis(part->graph, 2) : unit(up);
}

static bool carries(const Body *carrier, const Body *body) {
    while (body && body != carrier)
        body = body->parent;
    return body != NULL;
}

// A joint must balance everything that acts on its body and on the bodies which that carries.
static void offer_reaction(Builder *builder, Body *body) {
    Body total = {.position = body->position, .force = vector_zero(builder->graph)};
    total.moment = total.force;
    FOR_EACH (part, builder->parts) {
        const Body *other = (*part)->body;
        if (!other || !carries(body, other))
            continue;
        add_reaction((Point){&total, other->position}, other->force);
        total.moment = vector_add(total.moment, other->moment);
    }
    offer_vector(body->part, "reaction_f", "N", vector_neg(total.force), SHEAVE_KIND_FORCE);
    offer_vector(body->part, "reaction_m", "N m", vector_neg(total.moment), SHEAVE_KIND_FORCE);
}

void conclude_bodies(Builder *builder) {
    FOR_EACH (part, builder->parts)
        if ((*part)->body)
            offer_reaction(builder, (*part)->body);
}
