#include "trace.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// Moves the samples worth keeping of [first, end) down to `kept`, and gives the new number kept.
static int keep_extremes(Trace *trace, int first, int end, int kept) {
    Sample *samples = trace->samples;
    int lowest[TRACE_CHANNELS], highest[TRACE_CHANNELS];
    for (int c = 0; c < trace->channels; c++) {
        lowest[c] = highest[c] = first;
        for (int i = first + 1; i < end; i++) {
            if (samples[i].channels[c] < samples[lowest[c]].channels[c])
                lowest[c] = i;
            if (samples[i].channels[c] > samples[highest[c]].channels[c])
                highest[c] = i;
        }
    }
    for (int i = first; i < end; i++) {
        bool keep = i == 0 || i == trace->count - 1;
        for (int c = 0; c < trace->channels; c++)
            keep |= i == lowest[c] || i == highest[c];
        if (keep)
            samples[kept++] = samples[i];
    }
    return kept;
}

static void compact(Trace *trace) {
    int kept = 0;
    for (int first = 0, end = 0; first < trace->count; first = end) {
        int64_t group = trace->samples[first].row >> trace->shift;
        while (end < trace->count && trace->samples[end].row >> trace->shift == group)
            end++;
        kept = keep_extremes(trace, first, end, kept);
    }
    trace->count = kept;
}

static void compact_to(Trace *trace, int count) {
    compact(trace);
    while (trace->count > count) {
        trace->shift++;
        compact(trace);
    }
}

static bool resize(Trace *trace, int capacity) {
    Sample *moved = realloc(trace->samples, (size_t)capacity * sizeof *moved);
    if (moved) {
        trace->samples = moved;
        trace->capacity = capacity;
    }
    return moved;
}

bool trace_add(Trace *trace, int64_t time, const double *channels) {
    Sample sample = {.row = trace->rows, .time = time};
    for (int c = 0; c < trace->channels; c++) {
        if (!isfinite(channels[c]))
            return true;
        sample.channels[c] = channels[c];
    }
    // Freeing a quarter at a time keeps the cost of a row constant.
    if (trace->count >= trace->limit)
        compact_to(trace, trace->limit - trace->limit / 4);
    int doubled = trace->capacity ? 2 * trace->capacity : TRACE_LEAST;
    if (trace->count == trace->capacity && !resize(trace, doubled < trace->limit ? doubled : trace->limit))
        return false;
    trace->samples[trace->count++] = sample;
    trace->rows++;
    return true;
}

void trace_thin(Trace *trace, int limit) {
    compact_to(trace, limit > TRACE_LEAST ? limit : TRACE_LEAST);
    if (trace->count > 0)
        resize(trace, trace->count);
}

static uint64_t interval_before(const Trace *trace, int sample) {
    return sample ? (uint64_t)trace->samples[sample].time - (uint64_t)trace->samples[sample - 1].time : 0;
}

void trace_print_times(const Trace *trace, FILE *stream) {
    // The tick is the intervals' greatest common divisor.
    uint64_t tick = 0;
    for (int i = 0; i < trace->count; i++)
        for (uint64_t other = interval_before(trace, i); other;) {
            uint64_t rest = tick % other;
            tick = other;
            other = rest;
        }
    fprintf(stream, "%" PRId64 " %" PRIu64, trace->count ? trace->samples[0].time : 0, tick);
    for (int i = 0; i < trace->count; i++)
        fprintf(stream, " %" PRIu64, tick ? interval_before(trace, i) / tick : 0);
}

void trace_print_channel(const Trace *trace, int channel, int digits, FILE *stream) {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < trace->count; i++) {
        low = fmin(low, trace->samples[i].channels[channel]);
        high = fmax(high, trace->samples[i].channels[channel]);
    }
    double offset = high > low ? fmax(fabs(low), fabs(high)) / (high - low) : 1;
    digits += (int)fmin(log10(fmax(offset, 1)), 15 - digits);
    for (int i = 0; i < trace->count; i++)
        fprintf(stream, "%s%.*g", i ? " " : "", digits, trace->samples[i].channels[channel]);
}

void trace_free(Trace *trace) {
    free(trace->samples);
}
