#include "model/joints/joint.h"

#include <string.h>

enum {
    DEEPEST_TREE = 100 // the work of deriving a chain grows with a high power of its length
};

void move_body(Body *body, Vector offset) {
    body->position = point_on(body, offset).position;
}

// The Euler angle that a turn about this axis simply adds to, or -1.
static int continued_angle(const Body *body, Vector axis) {
    for (int i = 0; i < 3 && body->angles.x; i++) {
        if (is_zero(axis.at[(i + 1) % 3]) && is_zero(axis.at[(i + 2) % 3]))
            return i;
        if (!is_zero(body->angles.at[i]))
            break;
    }
    return -1;
}

// Turns about one axis add up as angles, so that fewer products of sines and cosines enter the graph.
void turn_body(Body *body, Vector axis, Expr angle) {
    if (is_zero(angle))
        return;
    Matrix turn = rotation_about(axis, angle);
    body->spin = vector_add(matrix_apply(transposed(turn), body->spin), vector_scale(rate_of(angle), axis));
    body->attitude = (Quaternion){0};
    int continued = continued_angle(body, axis);
    if (continued < 0) {
        body->angles = (Vector){0};
        body->rotation = matrix_product(body->rotation, turn);
        return;
    }
    body->angles.at[continued] = add(body->angles.at[continued], mul(axis.at[continued], angle));
    body->rotation = euler_rotation(body->angles);
}

void orient_body(Body *body, Vector angles) {
    for (int axis = 2; axis >= 0; axis--)
        turn_body(body, vector_axis(angles.x->graph, axis), angles.at[axis]);
}

Body *mount_body(Part *part) {
    Body *parent = read_body(part, optional(part, "parent")), *body = NEW(part->arena, Body, 1);
    int depth = 1;
    for (const Body *carrier = parent; carrier->parent; carrier = carrier->parent)
        if (++depth > DEEPEST_TREE)
            refuse(part, part->node, "over %d bodies carry one another here; split the mechanism", DEEPEST_TREE);
    *body = *parent;
    body->part = part;
    body->parent = parent;
    body->force = body->moment = vector_zero(part->graph);
    move_body(body, read_vector(part, optional(part, "at"), LEVEL_POSITION));
    orient_body(body, read_vector(part, optional(part, "orientation"), LEVEL_POSITION));
    return part->body = body;
}

void translate_freely(Part *part, Translation *translation) {
    static const char *const NAMES[][2] = {{"x", "vx"}, {"y", "vy"}, {"z", "vz"}};
    Vector offset;
    for (int axis = 0; axis < 3; axis++) {
        Coordinate *coordinate = add_coordinate(part, NAMES[axis][0], NAMES[axis][1], "m");
        translation->positions[axis] = &coordinate->position;
        translation->velocities[axis] = &coordinate->velocity;
        translation->directions[axis] = vector_axis(part->graph, axis);
        offset.at[axis] = coordinate->position.variable;
    }
    move_body(part->body, offset);
}

static Vector euler_angles(Part *part) {
    const Body *body = part->body;
    if (body->angles.x)
        return body->angles;
    Vector angles = euler_angles_of(body->rotation);
    return vector(unwrapped(part, angles.x), angles.y, unwrapped(part, angles.z));
}

void offer_body(Part *part, const char *usual) {
    const Body *body = part->body;
    Vector velocity = vector_rate(body->position), angles = euler_angles(part);
    offer_vector(part, "", "m", body->position, SHEAVE_KIND_POSITION);
    offer(part, "roll", "rad", angles.x, SHEAVE_KIND_ANGLE);
    offer(part, "pitch", "rad", angles.y, SHEAVE_KIND_ANGLE);
    offer(part, "yaw", "rad", angles.z, SHEAVE_KIND_ANGLE);
    offer_vector(part, "v", "m/s", velocity, SHEAVE_KIND_VELOCITY);
    offer_vector(part, "w", "rad/s", matrix_apply(body->rotation, body->spin), SHEAVE_KIND_VELOCITY);
    offer_vector(part, "a", "m/s^2", vector_rate(velocity), SHEAVE_KIND_ACCELERATION);
    offer_vector(part, "alpha_", "rad/s^2", matrix_apply(body->rotation, vector_rate(body->spin)),
                 SHEAVE_KIND_ACCELERATION);
    offer(part, "speed", "m/s", safe_root(dot(velocity, velocity)), SHEAVE_KIND_VELOCITY);
    FOR_EACH (quantity, part->quantities)
        if (strstr(usual, arena_print(part->arena, " %s ", quantity->name)))
            quantity->usual = true;
}

static void check_inertia(Part *part, const Node *node, Matrix inertia) {
    const Vector *rows = inertia.rows;
    double trace = nominal_value(add(add(rows[0].x, rows[1].y), rows[2].z));
    bool sound = nominal_value(dot(rows[0], cross(rows[1], rows[2]))) >= -1e-12 * pow(trace, 3);
    for (int axis = 0; axis < 3; axis++)
        sound &= nominal_value(cross(rows[(axis + 1) % 3], rows[(axis + 2) % 3]).at[axis]) >= -1e-12 * trace * trace;
    if (!sound)
        refuse(part, node, "%s is negative about some axis; check the order [xx, yy, zz, xy, xz, yz]", node->path);
}

static Matrix read_inertia(Part *part) {
    const Node *node = optional(part, "inertia");
    if (!node || node->kind != NODE_LIST) {
        Expr same = read_amount(part, node, 0);
        return matrix_diagonal(vector(same, same, same));
    }
    if (node->count != 3 && node->count != 6)
        refuse(part, node, "%s has %d entries; give one number, [xx, yy, zz] or [xx, yy, zz, xy, xz, yz]", node->path,
               node->count);
    Vector diagonal;
    for (int axis = 0; axis < 3; axis++)
        diagonal.at[axis] = read_amount(part, node->items[axis], 0);
    Matrix inertia = matrix_diagonal(diagonal);
    for (int k = 3; k < node->count; k++) {
        int i = k == 5, j = k == 3 ? 1 : 2;
        inertia.rows[i].at[j] = inertia.rows[j].at[i] = read_value(part, node->items[k], LEVEL_PARAMETER, 0);
    }
    check_inertia(part, node, inertia);
    return inertia;
}

Expr load_body(Part *part) {
    Body *body = part->body;
    Point centre = point_on(body, read_vector(part, optional(part, "centre"), LEVEL_PARAMETER));
    add_mass(part, centre, read_amount(part, optional(part, "mass"), 0));
    Matrix inertia = read_inertia(part);
    add_rotary_inertia(part, body, body->spin, matrix_apply(inertia, body->spin));
    return add(add(inertia.rows[0].x, inertia.rows[1].y), inertia.rows[2].z);
}

void draw_body(Part *part) {
    Body *body = part->body;
    Matrix axes = transposed(body->rotation);
    draw_at(part, GLYPH_BODY, (Point){body, body->position});
    draw_direction(part, axes.rows[0]);
    draw_direction(part, axes.rows[2]);
    if (optional(part, "mass") || optional(part, "centre"))
        draw_at(part, GLYPH_MASS, point_on(body, read_vector(part, optional(part, "centre"), LEVEL_PARAMETER)));
}

void draw_jointed_body(Part *part, GlyphKind joint, int usual_axis) {
    const Body *body = part->body;
    Point mount = point_on(body->parent, read_vector(part, optional(part, "at"), LEVEL_POSITION));
    draw_body(part);
    draw_path(part, joint, (Point[]){mount, {NULL, body->position}}, joint == GLYPH_RAIL ? 2 : 1);
    if (usual_axis < 0)
        return;
    Vector axis = read_direction(part, optional(part, "axis"), LEVEL_PARAMETER, vector_axis(part->graph, usual_axis));
    draw_direction(part, matrix_apply(body->rotation, axis));
}
