// A wheel that a body carries, rolling upright on a plane. With n the plane's normal and a the axle:
//
//     e_long = (n x a) / |n x a|      e_lat = e_long x n      v_contact = v + w x (-r n)
//
// and v_contact has no part along e_long, nor along e_lat if `lateral`. All is worked out in the carrier's axes, where
// the wheel's own angle never appears.
#include "model/parts/part.h"

static const double USUAL_RADIUS = 0.3, FLATTEST = 0.99;

typedef struct Wheel {
    Point centre;
    Coordinate *turn; // NULL if it only keeps its carrier from sliding sideways
    Vector axle, spin;
} Wheel;

// The wheel steers about the carrier's own axis that points up while every joint is at zero.
static Vector steered_axle(Part *part, Wheel *wheel, Vector normal) {
    int upright = nearest_axis(normal);
    Vector up = vector_scale(constant(part->graph, copysign(1, nominal_value(normal.at[upright]))),
                             vector_axis(part->graph, upright));
    Vector forward = vector_axis(part->graph, upright == 0);
    Vector axle = read_direction(part, optional(part, "axis"), LEVEL_POSITION, cross(up, forward));
    Expr steer = read_value(part, optional(part, "steer"), LEVEL_POSITION, 0);
    wheel->spin = vector_add(wheel->centre.body->spin, vector_scale(rate_of(steer), up));
    offer(part, "steer", "rad", steer, SHEAVE_KIND_ROTATION);
    return is_zero(steer) ? axle : matrix_apply(rotation_about(up, steer), axle);
}

// The slip's variance grows with the distance rolled.
static Expr hold(Part *part, Expr sliding, Expr speed) {
    if (!(sliding->kinds & ON_VELOCITY))
        return part->graph->zero;
    Constraint *constraint = add_constraint(part, sliding, true);
    Expr slip = read_noise_level(part, optional(part, "slip"), SHEAVE_KIND_SLIP_NOISE);
    constraint->row.slips = !is_zero(slip);
    constraint->slip = mul(slip, apply(OP_SQRT, apply(OP_ABS, speed)));
    return constraint->multiplier;
}

static void roll(Part *part, const Wheel *wheel, Vector normal, Vector centre_velocity) {
    Body *carrier = wheel->centre.body;
    Expr radius = read_size(part, optional(part, "radius"), USUAL_RADIUS);
    Vector along = unit(cross(normal, wheel->axle)), across = cross(along, normal);
    Vector arm = vector_scale(neg(radius), normal), sliding = vector_add(centre_velocity, cross(wheel->spin, arm));
    Expr speed = neg(dot(centre_velocity, along)), zero = part->graph->zero;
    Expr f_long = wheel->turn ? hold(part, dot(sliding, along), speed) : zero;
    Expr f_lat =
        node_flag(part->arena, optional(part, "lateral"), true) ? hold(part, dot(sliding, across), speed) : zero;

    Vector force =
        matrix_apply(carrier->rotation, vector_add(vector_scale(f_long, along), vector_scale(f_lat, across)));
    add_reaction((Point){carrier, vector_add(wheel->centre.position, matrix_apply(carrier->rotation, arm))}, force);
    offer(part, "speed", "m/s", speed, SHEAVE_KIND_VELOCITY);
    offer(part, "f_long", "N", f_long, SHEAVE_KIND_FORCE | (is_zero(f_long) ? 0 : USUAL));
    offer(part, "f_lat", "N", f_lat, SHEAVE_KIND_FORCE | (is_zero(f_lat) ? 0 : USUAL));
    offer_vector(part, "f", "N", force, SHEAVE_KIND_FORCE);
    offer_vector(part, "long_", "", matrix_apply(carrier->rotation, along), 0);
    offer_vector(part, "lat_", "", matrix_apply(carrier->rotation, across), 0);
    offer_vector(part, "contact_v", "m/s", matrix_apply(carrier->rotation, sliding), SHEAVE_KIND_VELOCITY);
}

static void add_spin(Part *part, Wheel *wheel) {
    wheel->turn = add_coordinate(part, "angle", "rate", "rad");
    wheel->spin = vector_add(wheel->spin, vector_scale(wheel->turn->velocity.variable, wheel->axle));
    offer(part, "angle", "rad", wheel->turn->position.variable, SHEAVE_KIND_ROTATION | USUAL);
    offer(part, "rate", "rad/s", wheel->turn->velocity.variable, SHEAVE_KIND_VELOCITY | USUAL);
    offer(part, "acceleration", "rad/s^2", wheel->turn->acceleration, SHEAVE_KIND_ACCELERATION);
}

static void build(Part *part) {
    Wheel *wheel = PART_DATA(part, Wheel);
    Body *carrier = read_body(part, required(part, "body"));
    Vector offset = read_vector(part, optional(part, "at"), LEVEL_POSITION);
    Matrix into_carrier = transposed(carrier->rotation);
    Vector normal =
        matrix_apply(into_carrier, read_direction(part, optional(part, "normal"), LEVEL_PARAMETER, upward(part)));
    part->remedies.misfit = "check its radius, place and axis, or give it a 'slip'";
    wheel->centre = point_on(carrier, offset);
    wheel->axle = steered_axle(part, wheel, normal);
    if (node_flag(part->arena, optional(part, "rolls"), true))
        add_spin(part, wheel);

    add_guard(
        part, plus(neg(apply(OP_ABS, dot(normal, wheel->axle))), FLATTEST),
        arena_print(part->arena, "the wheel %s lies nearly flat; check its axis, and the ground's normal", part->name));
    Vector velocity = matrix_apply(into_carrier, vector_rate(carrier->position));
    roll(part, wheel, normal, vector_add(velocity, vector_add(cross(carrier->spin, offset), vector_rate(offset))));
}

static void load_inertia(Part *part, const Wheel *wheel) {
    const Node *node = optional(part, "inertia");
    bool pair = node && node->kind == NODE_LIST;
    if (pair && node->count != 2)
        refuse(part, node, "%s has %d entries; give one number, or [about the axle, across it]", node->path,
               node->count);
    Expr about = read_amount(part, pair ? node->items[0] : node, 0);
    Expr across = read_amount(part, pair ? node->items[1] : NULL, 0);
    Vector axial = vector_scale(mul(sub(about, across), dot(wheel->spin, wheel->axle)), wheel->axle);
    add_rotary_inertia(part, wheel->centre.body, wheel->spin, vector_add(axial, vector_scale(across, wheel->spin)));
}

static void load(Part *part) {
    static const char *const OF_SPIN[] = {"torque", "friction", "unknown", "start", "inertia"};
    const Wheel *wheel = part->data;
    add_mass(part, wheel->centre, read_amount(part, optional(part, "mass"), 0));
    for (size_t i = 0; i < sizeof OF_SPIN / sizeof *OF_SPIN; i++)
        if (!wheel->turn && optional(part, OF_SPIN[i]))
            refuse(part, optional(part, OF_SPIN[i]), "%s does not roll, so it takes no %s; remove one key or the other",
                   part->name, OF_SPIN[i]);
    if (!wheel->turn)
        return;
    load_inertia(part, wheel);
    add_drive(part, wheel->turn->velocity.variable, "torque", "N m");
    node_check_keys(part->arena, optional(part, "start"), "angle rate sd");
    start_scalar(part, "angle", &wheel->turn->position, &wheel->turn->velocity);
}

const PartType wheel_element = {
    "wheel", "body at radius axis normal steer lateral rolls slip mass inertia torque friction unknown start", build,
    load};
