// The lift on a submerged float: force = -density * volume * gravity.
#include "model/parts/part.h"

static void load(Part *part) {
    Point point = read_point(part, required(part, "at"));
    Expr volume = read_amount(part, required(part, "volume"), 0);
    Expr density = read_amount(part, optional(part, "density"), 1025);
    Vector force = vector_scale(neg(mul(density, volume)), gravity_of(part));
    add_force(part, point, force);
    offer_vector(part, "f", "N", force, SHEAVE_KIND_FORCE);
}

const PartType buoyancy_element = {"buoyancy", "at volume density", NULL, load, draw_force};
