// A body that turns about one axis of its parent.
#include "model/joints/joint.h"

static void build(Part *part) {
    Body *body = mount_body(part);
    Coordinate *turn = part->data = add_coordinate(part, "angle", "rate", "rad");
    offer(part, "angle", "rad", turn->position.variable, SHEAVE_KIND_ANGLE | USUAL);
    offer(part, "rate", "rad/s", turn->velocity.variable, SHEAVE_KIND_VELOCITY | USUAL);
    offer(part, "acceleration", "rad/s^2", turn->acceleration, SHEAVE_KIND_ACCELERATION);
    Vector axis = read_direction(part, optional(part, "axis"), LEVEL_PARAMETER, vector_axis(part->graph, 2));
    turn_body(body, axis, turn->position.variable);
    offer_body(part, "");
}

static void load(Part *part) {
    Coordinate *turn = part->data;
    load_body(part);
    add_drive(part, turn->velocity.variable, "torque", "N m");
    node_check_keys(part->arena, optional(part, "start"), "angle rate sd");
    start_scalar(part, "angle", &turn->position, &turn->velocity);
}

static void draw(Part *part) {
    draw_jointed_body(part, GLYPH_PIVOT, 2);
}

const PartType hinge_joint = {"hinge", "axis torque friction unknown start", build, load, draw};
