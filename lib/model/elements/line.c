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

// In the pulley's plane, its centre is `radius` out from where the line comes in, and the far end is at (out, along).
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
    Matrix frame = matrix_product((Matrix){{cross(j, k), j, k}}, transposed(span->from.body->rotation));
    Vector end = matrix_apply(frame, vector_sub(span->to.position, span->from.position));

    Expr out = safe_root(add(square(end.x), square(end.y))), along = end.z, beyond = sub(out, radius);
    Expr straight_squared = add(mul(out, sub(beyond, radius)), square(along)), straight = safe_root(straight_squared);
    add_guard(
        part, straight_squared,
        arena_print(part->arena, "the end of %s is inside its pulley; check the start and the length", part->name));
    Expr wrap = plus(times(-2, apply2(OP_ATAN2, add(along, straight), out)), M_PI);
    span->distance = add(straight, mul(radius, wrap));

    Expr scale = divide(part->graph->one, add(square(beyond), square(along)));
    Expr outward = divide(add(mul(straight, beyond), mul(radius, along)), out);
    Vector tangent = vector(mul(outward, end.x), mul(outward, end.y), sub(mul(straight, along), mul(radius, beyond)));
    span->direction = matrix_apply(transposed(frame), vector_scale(scale, tangent));
    offer(part, "swivel", "rad", unwrapped(part, apply2(OP_ATAN2, end.y, end.x)), SHEAVE_KIND_ANGLE);
    return (Pulley){radius, wrap, k};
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
