// A body that moves in a plane and turns about the plane's normal.
#include "model/joints/joint.h"

typedef struct Planar {
    Translation along;
    Coordinate *turn;
} Planar;

static void build(Part *part) {
    static const struct {
        const char *names[4], *usual;
    } PLANES[] = {{{"y", "vy", "z", "vz"}, " y z angle vy vz rate "},
                  {{"x", "vx", "z", "vz"}, " x z angle vx vz rate "},
                  {{"x", "vx", "y", "vy"}, " x y yaw vx vy wz "}};
    Planar *planar = PART_DATA(part, Planar);
    Body *body = mount_body(part);
    int normal = optional(part, "axis") ? node_choice(part->arena, optional(part, "axis"), "x y z") : 2;
    for (size_t i = 0; i < 2; i++) {
        const char *const *names = PLANES[normal].names + 2 * i;
        Coordinate *coordinate = add_coordinate(part, names[0], names[1], "m");
        planar->along.positions[i] = &coordinate->position;
        planar->along.velocities[i] = &coordinate->velocity;
        planar->along.directions[i] = vector_axis(part->graph, *names[0] - 'x');
        move_body(body, vector_scale(coordinate->position.variable, planar->along.directions[i]));
    }
    bool is_heading = normal == 2 && body->angles.x && is_zero(dot(body->angles, body->angles));
    planar->turn = add_coordinate(part, is_heading ? "yaw" : "angle", is_heading ? "wz" : "rate", "rad");
    turn_body(body, vector_axis(part->graph, normal), planar->turn->position.variable);
    offer(part, "angle", "rad", planar->turn->position.variable, SHEAVE_KIND_ANGLE);
    offer(part, "rate", "rad/s", planar->turn->velocity.variable, SHEAVE_KIND_VELOCITY);
    offer_body(part, PLANES[normal].usual);
}

static void load(Part *part) {
    Planar *planar = part->data;
    load_body(part);
    node_check_keys(part->arena, optional(part, "start"), "position angle velocity rate sd");
    start_translation(part, planar->along.positions, planar->along.velocities, planar->along.directions, 2);
    start_scalar(part, "angle", &planar->turn->position, &planar->turn->velocity);
}

const PartType planar_joint = {"planar", "axis start", build, load, draw_body};
