// A fluid's drag on a point that moves at u through it: force = -(linear + quadratic * |u|) u.
#include "model/parts/part.h"

static void load(Part *part) {
    Point point = read_point(part, required(part, "at"));
    if (!optional(part, "quadratic"))
        required(part, "linear");
    require_motion(part, vector_kinds(vector_rate(point.position)));
    Vector flow = vector_sub(read_vector(part, optional(part, "current"), LEVEL_FORCE), vector_rate(point.position));
    Expr growing = mul(read_amount(part, optional(part, "quadratic"), 0), safe_root(dot(flow, flow)));
    Vector force = vector_scale(add(read_amount(part, optional(part, "linear"), 0), growing), flow);
    add_force(part, point, force);
    offer_vector(part, "f", "N", force, SHEAVE_KIND_FORCE);
}

const PartType drag_element = {"drag", "at linear quadratic current", NULL, load, draw_force};
