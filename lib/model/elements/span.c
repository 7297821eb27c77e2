#include "model/elements/span.h"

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
