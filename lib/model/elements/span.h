// What lies between two points: shared by lines, rods, springs and dampers.
#ifndef MODEL_ELEMENTS_SPAN_H
#define MODEL_ELEMENTS_SPAN_H

#include "model/parts/part.h"

typedef struct Span {
    Point from, to;
    Expr distance;
    Vector direction; // in which `to` would have to move to lengthen it
} Span;

// The keys `from` and `to`.
Span read_span(Part *part);

// The same, or else any position under `of`, which has no points.
Span read_span_or_value(Part *part);

// Offers a pull along the span as `tension` and as the force on `from`, and lets the joints feel it.
void offer_pull(Part *part, const Span *span, Expr tension, Expr parts);

// Reads the `length` of a line, which must stay positive. Offers it, and the span's `distance`.
Expr read_line_length(Part *part, const Span *span);

// Offers the tensions and forces of a line whose two ends feel different pulls.
void offer_end_pulls(Part *part, Vector on_from, Vector on_to);

// Draws what read_span_or_value() reads.
void draw_span(Part *part, GlyphKind kind);

#endif
