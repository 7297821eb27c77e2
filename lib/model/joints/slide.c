// A body that moves along one axis of its parent.
#include "model/joints/joint.h"

static void build(Part *part) {
    Body *body = mount_body(part);
    Coordinate *travel = part->data = add_coordinate(part, "position", "rate", "m");
    offer(part, "position", "m", travel->position.variable, SHEAVE_KIND_POSITION | USUAL);
    offer(part, "rate", "m/s", travel->velocity.variable, SHEAVE_KIND_VELOCITY | USUAL);
    offer(part, "acceleration", "m/s^2", travel->acceleration, SHEAVE_KIND_ACCELERATION);
    Vector axis = read_direction(part, optional(part, "axis"), LEVEL_PARAMETER, vector_axis(part->graph, 0));
    move_body(body, vector_scale(travel->position.variable, axis));
    offer_body(part, "");
}

static void load(Part *part) {
    Coordinate *travel = part->data;
    load_body(part);
    add_drive(part, travel->velocity.variable, "force", "N");
    node_check_keys(part->arena, optional(part, "start"), "position rate sd");
    start_scalar(part, "position", &travel->position, &travel->velocity);
}

static void draw(Part *part) {
    draw_jointed_body(part, GLYPH_RAIL, 0);
}

const PartType slide_joint = {"slide", "axis force friction unknown start", build, load, draw};
