// A line, which pulls and never pushes: length >= reeving * distance. It may stretch, and may leave `from` over a
// pulley that swivels about the line's way in.
#include "model/elements/span.h"

typedef struct Pulley {
    Expr radius, wrap; // NULL if there is none; the angle through which the line turns on it
    Vector axis;       // the line's way in, in the axes of the body at `from`
} Pulley;

typedef struct Line {
    Span span;
    Pulley pulley;
    Expr length, reeving, slack;
} Line;

// An angle, its cosine and its sine, as primitives: the last two change through the first alone.
typedef struct Angle {
    Expr value, cos, sin;
} Angle;

static Angle angle_of(Expr value, Expr cos, Expr sin) {
    Angle angle = {primitive(value), primitive(cos), primitive(sin)};
    state_partial(angle.cos, angle.value, neg(angle.sin));
    state_partial(angle.sin, angle.value, angle.cos);
    return angle;
}

// The swivel of the pulley's plane that takes it through the far end, and how far out that is from the axis.
static Angle swivel_to(Vector end, Expr *out) {
    *out = primitive(safe_root(add(square(end.x), square(end.y))));
    Angle swivel = angle_of(apply2(OP_ATAN2, end.y, end.x), divide(end.x, *out), divide(end.y, *out));
    state_partial(*out, end.x, swivel.cos);
    state_partial(*out, end.y, swivel.sin);
    state_partial(swivel.value, end.x, divide(neg(swivel.sin), *out));
    state_partial(swivel.value, end.y, divide(swivel.cos, *out));
    return swivel;
}

// In the pulley's plane, its centre is r out from where the line comes in, and the far end is at (out, along). The line
// wraps through the angle w, and goes on straight for s. With t = (sin w, cos w), n = (cos w, -sin w) and the end's
// move e,
//
//     d(s + r w) = t.e + (w - sin w) dr        s dw = n.e + (1 - cos w) dr
static Angle wrap_to(Part *part, Expr radius, Expr out, Expr along, Expr *distance) {
    Expr beyond = sub(out, radius), straight_squared = add(mul(out, sub(beyond, radius)), square(along));
    add_guard(
        part, straight_squared,
        arena_print(part->arena, "the end of %s is inside its pulley; check the start and the length", part->name));
    Expr straight = safe_root(straight_squared), from_centre = add(square(beyond), square(along));
    Angle wrap = angle_of(plus(times(-2, apply2(OP_ATAN2, add(along, straight), out)), M_PI),
                          divide(sub(mul(straight, along), mul(radius, beyond)), from_centre),
                          divide(add(mul(straight, beyond), mul(radius, along)), from_centre));
    state_partial(wrap.value, out, divide(wrap.cos, straight));
    state_partial(wrap.value, along, divide(neg(wrap.sin), straight));
    state_partial(wrap.value, radius, divide(sub(part->graph->one, wrap.cos), straight));
    *distance = primitive(add(straight, mul(radius, wrap.value)));
    state_partial(*distance, out, wrap.sin);
    state_partial(*distance, along, wrap.cos);
    state_partial(*distance, radius, sub(wrap.value, wrap.sin));
    return wrap;
}

static Pulley lead_over_pulley(Part *part, const Node *pulley, Span *span) {
    node_check_keys(part->arena, pulley, "radius axis zero");
    Expr radius = read_amount(part, node_require(part->arena, pulley, "radius"), 0);
    Vector none = vector_zero(part->graph);
    Vector k = read_direction(part, node_require(part->arena, pulley, "axis"), LEVEL_PARAMETER, none);
    Vector first = vector_axis(part->graph, fabs(nominal_value(k.x)) > 0.9);
    Vector j = cross(k, read_direction(part, node_get(pulley, "zero"), LEVEL_PARAMETER, first));
    if (nominal_value(norm(j)) < 1e-3)
        refuse(part, node_get(pulley, "zero"), "the pulley's zero lies along its axis; give a direction across it");
    j = unit(j);
    Matrix frame = matrix_product((Matrix){{opaque_vector(cross(j, k)), opaque_vector(j), opaque_vector(k)}},
                                  transposed(span->from.body->rotation));
    Vector end = matrix_apply(frame, vector_sub(span->to.position, span->from.position));
    Expr out, distance;
    Angle swivel = swivel_to(end, &out), wrap = wrap_to(part, opaque(radius), out, end.z, &distance);
    if (!is_zero(radius)) { // or else the straight span stands, which is smooth on the axis too
        Vector tangent = vector(mul(wrap.sin, swivel.cos), mul(wrap.sin, swivel.sin), wrap.cos);
        span->distance = distance;
        span->direction = matrix_apply(transposed(frame), tangent);
    }
    offer(part, "swivel", "rad", unwrapped(part, swivel.value), SHEAVE_KIND_ANGLE);
    return (Pulley){radius, wrap.value, k};
}

static void build(Part *part) {
    Line *line = PART_DATA(part, Line);
    line->span = read_span(part);
    part->remedies.misfit = "check its length and its two ends, or give it a 'stiffness'";
    if (optional(part, "pulley"))
        line->pulley = lead_over_pulley(part, optional(part, "pulley"), &line->span);
    line->reeving = read_size(part, optional(part, "reeving"), 1);
    line->length = read_line_length(part, &line->span);
    line->slack = sub(line->length, mul(line->reeving, line->span.distance));
    offer(part, "slack", "m", line->slack, SHEAVE_KIND_POSITION);
}

static Expr read_stiffness(Part *part, const Line *line) {
    const Node *ea = optional(part, "ea");
    if (ea && optional(part, "stiffness"))
        refuse(part, ea, "%s has both 'ea' and 'stiffness', which say the same; keep one", part->name);
    return ea ? divide(read_size(part, ea, 0), line->length) : read_size(part, required(part, "stiffness"), 0);
}

static Expr elastic_tension(Part *part, const Line *line) {
    if (optional(part, "start"))
        refuse(part, optional(part, "start"), "%s is elastic, so its stretch says whether it is taut; remove 'start'",
               part->name);
    Expr zero = part->graph->zero, stretch = neg(line->slack), stretched = apply2(OP_LESS, zero, stretch);
    Expr stiffness = read_stiffness(part, line);
    Expr tension = add_elastic_line(part, stretch, stiffness, read_amount(part, optional(part, "damping"), 0));
    add_power(part, rate_of(line->slack), tension);
    add_energy(part, mul(stretched, times(0.5, mul(stiffness, square(stretch)))));
    offer(part, "taut", "", stretched, SHEAVE_KIND_TAUT);
    return tension;
}

static Expr rigid_tension(Part *part, const Line *line) {
    Constraint *constraint = add_constraint(part, line->slack, false);
    constraint->row.one_sided = true;
    constraint->row.taut = node_choice(part->arena, optional(part, "start"), "taut slack") == 0;
    offer(part, "taut", "", constraint->mode, SHEAVE_KIND_TAUT);
    return add_rigid_line(part, constraint);
}

static void load(Part *part) {
    const Line *line = part->data;
    bool elastic = optional(part, "stiffness") || optional(part, "ea") || optional(part, "damping");
    offer_pull(part, &line->span, elastic ? elastic_tension(part, line) : rigid_tension(part, line), line->reeving);
}

// The line's way around the pulley is drawn in two pieces.
static void draw_over_pulley(Part *part, const Span *span, const Pulley *pulley) {
    Vector in = matrix_apply(span->from.body->rotation, pulley->axis);
    Vector axle = cross(in, vector_sub(span->to.position, span->from.position));
    axle = vector_scale(divide(part->graph->one, safe_root(dot(axle, axle))), axle);
    Vector spoke = vector_scale(pulley->radius, cross(in, axle)), centre = vector_sub(span->from.position, spoke);
    Point path[] = {span->from, {0}, {0}, span->to};
    for (int i = 1; i <= 2; i++)
        path[i].position = vector_add(centre, matrix_apply(rotation_about(axle, times(0.5 * i, pulley->wrap)), spoke));
    draw_at(part, GLYPH_DISC, (Point){NULL, centre});
    draw_direction(part, axle);
    draw_direction(part, spoke);
    draw_path(part, GLYPH_LINE, path, 4);
}

static void draw(Part *part) {
    const Line *line = part->data;
    if (line->pulley.radius)
        draw_over_pulley(part, &line->span, &line->pulley);
    else
        draw_between(part, GLYPH_LINE, line->span.from, line->span.to);
    draw_spare_length(part, divide(line->slack, line->reeving));
}

const PartType line_element = {"line", "from to length reeving pulley stiffness ea damping start", build, load, draw};
