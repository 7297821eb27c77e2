// Histories of any length in bounded memory, which keep what the eye would look for.
#ifndef REPORT_TRACE_H
#define REPORT_TRACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    TRACE_CHANNELS = 3,
    TRACE_LEAST = 32 // the smallest limit
};

typedef struct Sample {
    int64_t row, time;
    double channels[TRACE_CHANNELS];
} Sample;

// Of each run of 2^shift rows it keeps those where a channel is lowest or highest, and it keeps the first and the last
// row of all. So every sample is a real one, and no peak is lost. Start with {.channels, .limit}.
typedef struct Trace {
    int channels, limit;
    int count, capacity, shift;
    int64_t rows;
    Sample *samples; // [count]
} Trace;

// Leaves out a row that is not finite. Returns false if memory ran out.
bool trace_add(Trace *trace, int64_t time, const double *channels);

// Thins to at most `limit` samples, and gives back the spare memory.
void trace_thin(Trace *trace, int limit);

// As words: the first time, a tick, then for each sample the ticks since the one before.
void trace_print_times(const Trace *trace, FILE *stream);

// As words, with `digits` digits for what varies: a path far from the origin keeps its detail.
void trace_print_channel(const Trace *trace, int channel, int digits, FILE *stream);

void trace_free(Trace *trace);

#endif
