#include "analysis/review/spans.h"

static void append_or_join(Spans *spans, struct Span span) {
    if (spans->count > 0 && span.from - spans->items[spans->count - 1].to <= spans->gap)
        spans->items[spans->count - 1].to = span.to;
    else
        spans->items[spans->count++] = span;
}

void spans_add(Spans *spans, int64_t from, int64_t to) {
    while (spans->count == SPANS_LIMIT) {
        spans->gap = 2 * spans->gap + 1;
        spans->count = 0;
        for (int i = 0; i < SPANS_LIMIT; i++)
            append_or_join(spans, spans->items[i]);
    }
    append_or_join(spans, (struct Span){from, to});
}
