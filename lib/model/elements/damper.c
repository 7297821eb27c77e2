// A linear damper: tension = damping * the distance's rate.
#include "model/elements/span.h"

static void load(Part *part) {
    Span span = read_span_or_value(part);
    Expr tension = mul(read_amount(part, required(part, "damping"), 0), rate_of(span.distance));
    add_power(part, rate_of(span.distance), neg(tension));
    offer_pull(part, &span, tension, part->graph->one);
}

static void draw(Part *part) {
    draw_span(part, GLYPH_DAMPER);
}

const PartType damper_element = {"damper", "from to of damping", NULL, load, draw};
