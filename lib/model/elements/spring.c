// A linear spring: tension = stiffness * (distance - length) + damping * the distance's rate.
#include "model/elements/span.h"

static void load(Part *part) {
    Span span = read_span_or_value(part);
    Expr stretch = sub(span.distance, read_value(part, optional(part, "length"), LEVEL_POSITION, 0));
    Expr stiffness = read_amount(part, required(part, "stiffness"), 0);
    Expr damping = read_amount(part, optional(part, "damping"), 0);
    Expr tension = add(mul(stiffness, stretch), mul(damping, rate_of(stretch)));
    add_power(part, rate_of(stretch), neg(tension));
    add_energy(part, times(0.5, mul(stiffness, square(stretch))));
    offer(part, "stretch", span.from.body ? "m" : "", stretch, SHEAVE_KIND_POSITION);
    offer_pull(part, &span, tension, part->graph->one);
}

static void draw(Part *part) {
    draw_span(part, GLYPH_SPRING);
}

const PartType spring_element = {"spring", "from to of stiffness length damping", NULL, load, draw};
