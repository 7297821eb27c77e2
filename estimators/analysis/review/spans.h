#ifndef ANALYSIS_REVIEW_SPANS_H
#define ANALYSIS_REVIEW_SPANS_H

#include <stdint.h>

enum {
    SPANS_LIMIT = 512
};

// The times during which something held. When there are too many, the nearest are joined; none is dropped.
typedef struct Spans {
    int count;
    int64_t gap; // spans no further apart than this are joined
    struct Span {
        int64_t from, to;
    } items[SPANS_LIMIT];
} Spans; // starts zeroed

// Spans come in order of time.
void spans_add(Spans *spans, int64_t from, int64_t to);

#endif
