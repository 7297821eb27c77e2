// A rigid body in space: a position, and a quaternion whose unit norm is one more constraint.
#include "model/joints/joint.h"

typedef struct Free {
    Translation translation;
    Coordinate *components[4];
    Quaternion attitude;
} Free;

static void build(Part *part) {
    static const char *const NAMES[][2] = {{"qw", "qw_rate"}, {"qx", "qx_rate"}, {"qy", "qy_rate"}, {"qz", "qz_rate"}};
    Free *joint = PART_DATA(part, Free);
    Body *body = mount_body(part);
    translate_freely(part, &joint->translation);
    Expr values[4];
    for (int i = 0; i < 4; i++) {
        joint->components[i] = add_coordinate(part, NAMES[i][0], NAMES[i][1], "");
        values[i] = joint->components[i]->position.variable;
    }
    values[0]->value = 1; // unturned, for the parts that look at its nominal axes
    Quaternion attitude = joint->attitude = (Quaternion){values[0], vector(values[1], values[2], values[3])};
    add_constraint(part, times(0.5, plus(quaternion_dot(attitude, attitude), -1)), false)->row.internal = true;

    Matrix turn = quaternion_rotation(attitude);
    body->spin = vector_add(matrix_apply(transposed(turn), body->spin), quaternion_spin(attitude));
    body->mount = body->rotation;
    body->attitude = attitude;
    body->rotation = matrix_product(body->rotation, turn);
    body->angles = (Vector){0};
    offer_body(part, " x y z roll pitch yaw vx vy vz wx wy wz ");
    for (int i = 0; i < 4; i++)
        offer(part, NAMES[i][0], "", values[i], 0);
}

static Quaternion from_angles(Vector angles) {
    Graph *graph = angles.x->graph;
    Quaternion result = {graph->one, vector_zero(graph)};
    for (int axis = 2; axis >= 0; axis--) {
        Expr half = times(0.5, angles.at[axis]);
        result = quaternion_product(
            result, (Quaternion){apply(OP_COS, half), vector_scale(apply(OP_SIN, half), vector_axis(graph, axis))});
    }
    return result;
}

// A quaternion moves half as far as the angle. An attitude is at least guessed, since no constraint alone can find one.
static void start_attitude(Part *part, const Free *joint) {
    Start turn = read_start(part, "orientation", false), spin = read_start(part, "spin", true);
    turn.firmness = turn.firmness == START_UNSTATED ? START_GUESSED : turn.firmness;
    Quaternion attitude = from_angles(read_vector(part, turn.value, LEVEL_POSITION));
    Quaternion twice_rate = quaternion_product(
        joint->attitude, (Quaternion){part->graph->zero, read_vector(part, spin.value, LEVEL_VELOCITY)});
    for (int i = 0; i < 4; i++) {
        Coordinate *coordinate = joint->components[i];
        set_start(&coordinate->position, turn, quaternion_component(attitude, i), -1);
        set_start(&coordinate->velocity, spin, times(0.5, quaternion_component(twice_rate, i)), -1);
        coordinate->position.sd = times(0.5, coordinate->position.sd);
        coordinate->velocity.sd = times(0.5, coordinate->velocity.sd);
    }
}

// Inertia along the quaternion itself gives the mass matrix full rank, and changes only the norm's multiplier.
static void load(Part *part) {
    const Free *joint = part->data;
    Quaternion rate = quaternion_rate(joint->attitude);
    Expr trace = load_body(part);
    add_power(part, quaternion_dot(joint->attitude, rate),
              neg(mul(trace, quaternion_dot(joint->attitude, quaternion_rate(rate)))));
    node_check_keys(part->arena, optional(part, "start"), "position orientation velocity spin sd");
    const Translation *translation = &joint->translation;
    start_translation(part, translation->positions, translation->velocities, translation->directions, 3);
    start_attitude(part, joint);
}

const PartType free_joint = {"free", "start", build, load, draw_body};
