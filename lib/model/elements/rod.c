// A massless rod, which pulls and pushes: distance = length.
#include "model/elements/span.h"

static void build(Part *part) {
    Span span = read_span(part);
    Expr length = kept_positive(part, read_value(part, required(part, "length"), LEVEL_POSITION, 0));
    add_guard(part, length, arena_print(part->arena, "the length of %s is zero or negative; use a pin", part->name));
    offer(part, "length", "m", length, SHEAVE_KIND_POSITION);
    offer_pull(part, &span, add_constraint(part, sub(length, span.distance), false)->multiplier, part->graph->one);
}

static void draw(Part *part) {
    draw_span(part, GLYPH_ROD);
}

const PartType rod_element = {"rod", "from to length", build, NULL, draw};
