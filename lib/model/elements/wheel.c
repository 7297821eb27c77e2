// A wheel that a body carries, rolling on a plane. With n the plane's normal and a the axle:
//
//     e_long = (n x a) / |n x a|      e_lat = e_long x n      u = a x e_long      v_contact = v + w x (-r u)
//
// and v_contact has no part along e_long, nor along e_lat if `lateral`. The contact is the rim's lowest point, so u is
// n while the wheel is upright. All is worked out in the carrier's axes, where the wheel's own angle never appears.
#include "model/parts/builder.h"

static const double USUAL_RADIUS = 0.3, FLATTEST = 0.99, STEEPEST_ROLLERS = 80 * M_PI / 180;

typedef struct Wheel {
    Point centre;
    Coordinate *turn; // NULL if it does not turn on its carrier
    bool rolls;       // else it only keeps its carrier from sliding sideways
    Vector up, axle, spin;
    Vector offset; // where it grips, in the carrier's axes
} Wheel;

// The ground's force, along e_long and e_lat.
typedef struct Grip {
    Expr along, across;
} Grip;

// The wheel steers about the carrier's own axis that points up while every joint is at zero.
static Vector steered_axle(Part *part, Wheel *wheel, Vector normal) {
    int upright = nearest_axis(normal);
    Vector up = vector_scale(constant(part->graph, copysign(1, nominal_value(normal.at[upright]))),
                             vector_axis(part->graph, upright));
    wheel->up = up;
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
    Expr root = apply(OP_SQRT, apply(OP_ABS, speed));
    // Without `slip`, add_default_slips() supplies the level.
    constraint->slip = optional(part, "slip") ? mul(slip, root) : root;
    return constraint->multiplier;
}

// Rollers turn freely across their own axis, so the wheel grips along that axis alone.
static Grip grip_by_rollers(Part *part, const Wheel *wheel, Grip sliding, Expr speed) {
    const Node *node = optional(part, "rollers");
    Expr angle = read_value(part, node, LEVEL_PARAMETER, 0), slant = apply(OP_TAN, angle);
    if (fabs(nominal_value(angle)) > STEEPEST_ROLLERS)
        refuse(part, node, "%s is over 80 deg from the way the wheel rolls; give an angle such as 45 deg", node->path);
    if (!wheel->rolls || node_flag(part->arena, optional(part, "lateral"), false))
        refuse(part, node, "%s has rollers, so it rolls and cannot grip sideways; remove 'rolls' and 'lateral'",
               part->name);
    Expr force = hold(part, sub(sliding.along, mul(slant, sliding.across)), speed);
    return (Grip){force, neg(mul(slant, force))};
}

static Grip grip_by_tread(Part *part, const Wheel *wheel, Grip sliding, Expr speed) {
    Grip force = {part->graph->zero, part->graph->zero};
    if (wheel->rolls)
        force.along = hold(part, sliding.along, speed);
    if (node_flag(part->arena, optional(part, "lateral"), true))
        force.across = hold(part, sliding.across, speed);
    return force;
}

// Gives the normal force. The contact is `drop` below the centre.
static Expr stand_on_ground(Part *part, const Wheel *wheel, Vector world_normal, Expr drop) {
    const Node *node = optional(part, "ground");
    if (!node)
        return part->graph->zero;
    Expr ground = read_value(part, node, LEVEL_POSITION, 0);
    if (ground->kinds & ON_POSITION)
        refuse(part, node, "%s depends on a position, but the ground is a plane; tilt it with 'normal'", node->path);
    Expr height = sub(sub(dot(world_normal, wheel->centre.position), drop), ground);
    if (!(height->kinds & ON_POSITION))
        refuse(part, node, "the joints already hold %s at one height; remove 'ground'", part->name);
    Expr force = add_constraint(part, height, false)->multiplier;
    offer(part, "f_normal", "N", force, SHEAVE_KIND_FORCE | USUAL);
    return force;
}

// A skidding wheel drives its carrier as would one that gripped at the point `skid`, at the same height.
static Vector gripping_offset(Part *part, const Wheel *wheel, Vector offset) {
    if (!optional(part, "skid"))
        return offset;
    Vector place = read_vector(part, optional(part, "skid"), LEVEL_POSITION);
    return vector_add(place, vector_scale(dot(vector_sub(offset, place), wheel->up), wheel->up));
}

static void roll(Part *part, const Wheel *wheel, Vector world_normal, Vector offset) {
    Body *carrier = wheel->centre.body;
    Matrix into_carrier = transposed(carrier->rotation);
    Expr radius = read_size(part, optional(part, "radius"), USUAL_RADIUS);
    Vector normal = matrix_apply(into_carrier, world_normal), level = cross(normal, wheel->axle);
    Vector along = unit(level), across = cross(along, normal);
    bool upright = is_zero(dot(normal, wheel->axle));
    Vector arm = vector_scale(neg(radius), upright ? normal : cross(wheel->axle, along));
    Vector velocity = vector_add(matrix_apply(into_carrier, vector_rate(carrier->position)),
                                 vector_add(cross(carrier->spin, offset), vector_rate(offset)));
    Vector sliding = vector_add(velocity, cross(wheel->spin, arm));
    Grip slides = {dot(sliding, along), dot(sliding, across)};
    Expr speed = neg(dot(velocity, along));
    Grip grip = optional(part, "rollers") ? grip_by_rollers(part, wheel, slides, safe_root(dot(velocity, velocity)))
                                          : grip_by_tread(part, wheel, slides, speed);

    Vector force =
        matrix_apply(carrier->rotation, vector_add(vector_scale(grip.along, along), vector_scale(grip.across, across)));
    add_reaction(point_on(carrier, vector_add(offset, arm)), force);
    offer(part, "speed", "m/s", speed, SHEAVE_KIND_VELOCITY);
    offer(part, "f_long", "N", grip.along, SHEAVE_KIND_FORCE | (is_zero(grip.along) ? 0 : USUAL));
    offer(part, "f_lat", "N", grip.across, SHEAVE_KIND_FORCE | (is_zero(grip.across) ? 0 : USUAL));
    Vector support = vector_scale(stand_on_ground(part, wheel, world_normal, mul(radius, norm(level))), world_normal);
    add_reaction((Point){carrier, vector_add(wheel->centre.position, matrix_apply(carrier->rotation, arm))}, support);
    offer_vector(part, "f", "N", vector_add(force, support), SHEAVE_KIND_FORCE);
    offer_vector(part, "long_", "", matrix_apply(carrier->rotation, along), 0);
    offer_vector(part, "lat_", "", matrix_apply(carrier->rotation, across), 0);
    offer_vector(part, "contact_v", "m/s", matrix_apply(carrier->rotation, sliding), SHEAVE_KIND_VELOCITY);
    offer(part, "lean", "rad", apply(OP_ASIN, dot(normal, wheel->axle)), SHEAVE_KIND_ANGLE);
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
    Vector world_normal = read_direction(part, optional(part, "normal"), LEVEL_PARAMETER, upward(part));
    Vector normal = matrix_apply(transposed(carrier->rotation), world_normal);
    part->remedies.misfit = "check its radius, place and axis, or give it a 'slip', or 'skid' for skid steering";
    wheel->centre = point_on(carrier, offset);
    wheel->axle = steered_axle(part, wheel, normal);
    wheel->rolls = node_flag(part->arena, optional(part, "rolls"), true);
    if (wheel->rolls && !node_flag(part->arena, optional(part, "locked"), false))
        add_spin(part, wheel);

    add_guard(
        part, plus(neg(apply(OP_ABS, dot(normal, wheel->axle))), FLATTEST),
        arena_print(part->arena, "the wheel %s lies nearly flat; check its axis, and the ground's normal", part->name));
    wheel->offset = gripping_offset(part, wheel, offset);
    roll(part, wheel, world_normal, wheel->offset);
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

// A locked wheel still turns with its carrier, so it may have inertia.
static void refuse_keys_of_spin(Part *part, const Wheel *wheel) {
    for (int i = 0; i < part->node->count; i++)
        if (node_is_among(part->node->keys[i], "torque friction unknown start") ||
            (!wheel->rolls && node_is_among(part->node->keys[i], "inertia locked")))
            refuse(part, part->node->items[i], "%s %s, so it takes no %s; remove one key or the other", part->name,
                   wheel->rolls ? "is locked" : "does not roll", part->node->keys[i]->text);
}

static bool grips_sideways_unsteered(Part *part) {
    const Wheel *wheel = part->data;
    return !optional(part, "rollers") && node_flag(part->arena, optional(part, "lateral"), true) &&
           !(dot(wheel->axle, wheel->offset)->kinds & ON_POSITION) && is_zero(norm(vector_rate(wheel->axle)));
}

// Two such wheels on parallel axles, one ahead of the other, keep their carrier straight.
static void note_locked_turning(Part *part, const Wheel *wheel) {
    if (!grips_sideways_unsteered(part) || is_zero(dot(wheel->centre.body->spin, wheel->up)))
        return;
    FOR_EACH (other, part->builder->parts) {
        const Wheel *its = (*other)->type == part->type ? (*other)->data : NULL;
        if (!its || its->centre.body != wheel->centre.body || !grips_sideways_unsteered(*other))
            continue;
        double ahead = nominal_value(dot(vector_sub(its->offset, wheel->offset), cross(wheel->axle, wheel->up)));
        if (fabs(ahead) > 1e-9 && nominal_value(norm(cross(its->axle, wheel->axle))) < 1e-9)
            part->remedies.locked =
                "For skid steering, give each wheel 'skid: [0, Y]', with Y half the effective track "
                "to its side; else give one axle's wheels 'steer' or 'lateral: false'";
    }
}

static void load(Part *part) {
    const Wheel *wheel = part->data;
    note_locked_turning(part, wheel);
    add_mass(part, wheel->centre, read_amount(part, optional(part, "mass"), 0));
    if (!wheel->turn)
        refuse_keys_of_spin(part, wheel);
    load_inertia(part, wheel);
    if (!wheel->turn)
        return;
    add_drive(part, wheel->turn->velocity.variable, "torque", "N m");
    node_check_keys(part->arena, optional(part, "start"), "angle rate sd");
    start_scalar(part, "angle", &wheel->turn->position, &wheel->turn->velocity);
}

// A wheel that only keeps an upright carrier from sliding needs no radius. It is then drawn as large as a neighbour.
static Expr drawn_radius(Part *part) {
    const Wheel *wheel = part->data;
    Part *sized = part;
    bool leans = !is_zero(norm(cross(wheel->centre.body->spin, wheel->up)));
    FOR_EACH (other, part->builder->parts)
        if (!wheel->rolls && !leans && !optional(part, "ground") && !optional(sized, "radius") &&
            (*other)->type == part->type)
            sized = *other;
    return read_size(sized, optional(sized, "radius"), USUAL_RADIUS);
}

static void draw(Part *part) {
    const Wheel *wheel = part->data;
    Matrix axes = wheel->centre.body->rotation;
    Expr radius = drawn_radius(part);
    Vector spoke = vector_scale(radius, unit(cross(wheel->axle, wheel->up))), axle = matrix_apply(axes, wheel->axle);
    if (wheel->turn)
        spoke = matrix_apply(rotation_about(wheel->axle, wheel->turn->position.variable), spoke);
    draw_at(part, GLYPH_DISC, wheel->centre);
    draw_direction(part, axle);
    draw_direction(part, matrix_apply(axes, spoke));
    Vector drop = vector_scale(radius, cross(axle, offered_vector(part, "long_")));
    draw_at(part, GLYPH_GROUND, (Point){NULL, vector_sub(wheel->centre.position, drop)});
    draw_direction(part, read_direction(part, optional(part, "normal"), LEVEL_PARAMETER, upward(part)));
}

const PartType wheel_element = {"wheel",
                                "body at radius axis normal ground steer lateral rolls locked rollers skid slip mass "
                                "inertia torque friction unknown start",
                                build, load, draw};
