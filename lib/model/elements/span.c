#include "model/elements/span.h"

#include "model/parts/builder.h"

Span read_span(Part *part) {
    Span span = {.from = read_point(part, required(part, "from"))};
    span.to = read_point(part, required(part, "to"));
    Vector between = vector_sub(span.to.position, span.from.position);
    if (is_zero(dot(between, between)))
        refuse(part, NULL, "the two ends of %s are the same point; change 'from' or 'to'", part->name);
    span.distance = safe_root(dot(between, between));
    span.direction = vector_scale(divide(part->graph->one, span.distance), between);
    return span;
}

Span read_span_or_value(Part *part) {
    const Node *of = optional(part, "of");
    if (of && (optional(part, "from") || optional(part, "to")))
        refuse(part, of, "%s has both 'of' and two ends; keep one or the other", part->name);
    Span span = of ? (Span){.distance = read_value(part, of, LEVEL_POSITION, 0)} : read_span(part);
    require_motion(part, rate_of(span.distance)->kinds);
    return span;
}

void offer_pull(Part *part, const Span *span, Expr tension, Expr parts) {
    offer(part, "tension", span->from.body ? "N" : "", tension, SHEAVE_KIND_TENSION | USUAL);
    if (!span->from.body)
        return;
    Vector force = vector_scale(mul(parts, tension), span->direction);
    offer_vector(part, "f", "N", force, SHEAVE_KIND_FORCE);
    add_reaction((Point){span->from.body, span->to.position}, force);
    add_reaction(span->to, vector_neg(force));
}

Expr read_line_length(Part *part, const Span *span) {
    Expr length = kept_positive(part, read_value(part, required(part, "length"), LEVEL_POSITION, 0));
    add_guard(part, length,
              arena_print(part->arena, "the length of %s is zero or negative; check it, and its sign", part->name));
    offer(part, "length", "m", length, SHEAVE_KIND_POSITION);
    offer(part, "distance", "m", span->distance, SHEAVE_KIND_POSITION);
    return length;
}

void offer_end_pulls(Part *part, Vector on_from, Vector on_to) {
    // Such a line pulls even where nothing can move, so the model is not kinematic.
    part->builder->has_forces |= !part->builder->coordinates.count;
    offer(part, "tension", "N", add_loaded_line(part, safe_root(dot(on_from, on_from))), SHEAVE_KIND_TENSION | USUAL);
    offer(part, "to_tension", "N", safe_root(dot(on_to, on_to)), SHEAVE_KIND_FORCE | USUAL);
    offer_vector(part, "f", "N", on_from, SHEAVE_KIND_FORCE);
    offer_vector(part, "to_f", "N", on_to, SHEAVE_KIND_FORCE);
}

void draw_span(Part *part, GlyphKind kind) {
    Span span = optional(part, "of") ? read_span_or_value(part) : read_span(part);
    if (span.from.body)
        draw_between(part, kind, span.from, span.to);
    else
        draw_beside(part, GLYPH_EFFECT, span.distance);
}
