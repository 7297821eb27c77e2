// A force at a point and a torque on a body, each known, unknown or both.
#include "model/parts/part.h"

// An unknown gets no state along an axis in which nothing can move, since nothing could ever reveal it.
static Vector read_effort(Part *part, const char *key, const char *unit, Vector motion) {
    if (!optional(part, "unknown"))
        required(part, key);
    require_motion(part, vector_kinds(motion));
    Vector known = read_vector(part, optional(part, key), LEVEL_FORCE), unknown = vector_zero(part->graph);
    for (int axis = 0; axis < 3; axis++) {
        const char *name = arena_print(part->arena, "unknown_%c", 'x' + axis);
        if (motion.at[axis]->kinds & ON_VELOCITY)
            unknown.at[axis] = read_unknown(part, optional(part, "unknown"), name, unit, axis);
        offer(part, name, unit, unknown.at[axis],
              SHEAVE_KIND_UNKNOWN_FORCE | (unknown.at[axis]->kinds & ON_EXTRA ? USUAL : 0));
    }
    return vector_add(known, unknown);
}

static bool in_body_axes(Part *part) {
    return node_choice(part->arena, optional(part, "axes"), "world body") == 1;
}

static void load_force(Part *part) {
    Point point = read_point(part, required(part, "at"));
    Matrix axes = in_body_axes(part) ? point.body->rotation : matrix_identity(part->graph);
    Vector velocity = matrix_apply(transposed(axes), vector_rate(point.position));
    Vector force = matrix_apply(axes, read_effort(part, "force", "N", velocity));
    add_force(part, point, force);
    offer_vector(part, "f", "N", force, SHEAVE_KIND_FORCE);
}

static void load_torque(Part *part) {
    Body *body = read_body(part, required(part, "body"));
    Matrix axes = in_body_axes(part) ? matrix_identity(part->graph) : body->rotation;
    Vector torque = matrix_apply(transposed(axes), read_effort(part, "torque", "N m", matrix_apply(axes, body->spin)));
    add_torque(part, body, torque);
    offer_vector(part, "m", "N m", matrix_apply(body->rotation, torque), SHEAVE_KIND_FORCE);
}

static void draw_torque(Part *part) {
    Body *body = read_body(part, required(part, "body"));
    draw_at(part, GLYPH_TORQUE, (Point){body, body->position});
    draw_direction(part, offered_vector(part, "m"));
}

const PartType force_element = {"force", "at force axes unknown", NULL, load_force, draw_force};
const PartType torque_element = {"torque", "body torque axes unknown", NULL, load_torque, draw_torque};
