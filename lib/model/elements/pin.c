// Holds two points together, and lets them turn: it closes a loop.
#include "model/parts/part.h"

static void build(Part *part) {
    Point from = read_point(part, required(part, "from")), to = read_point(part, required(part, "to"));
    Vector gap = vector_sub(from.position, to.position), force = vector_zero(part->graph);
    bool holds = vector_kinds(gap) & ON_POSITION;
    for (int axis = 0; axis < 3; axis++) {
        // A planar linkage needs no row across its plane.
        bool constant_gap = !(gap.at[axis]->kinds & ~(unsigned)LEVEL_PARAMETER);
        if (!holds || !constant_gap)
            force.at[axis] = add_constraint(part, gap.at[axis], false)->multiplier;
        else if (fabs(nominal_value(gap.at[axis])) > 1e-9)
            refuse(part, NULL, "the ends of %s can never meet along %c; check their places", part->name, 'x' + axis);
    }
    add_reaction(from, force);
    add_reaction(to, vector_neg(force));
    offer_vector(part, "f", "N", force, SHEAVE_KIND_FORCE);
}

static void draw(Part *part) {
    draw_between(part, GLYPH_PIVOT, read_point(part, required(part, "from")), read_point(part, required(part, "to")));
}

const PartType pin_element = {"pin", "from to", build, NULL, draw};
