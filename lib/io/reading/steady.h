// The times at which a steady source took its samples, from stamps that were put on them late and in bursts.
//
// Sample k arrives at a_k = t_k + latency, and no latency is negative. So the times t_k = t_0 + k T are the highest
// line that stays under the arrivals. It starts there, and once in each block of rows its offset and its period T are
// steered by the least latency that the block showed. That follows a source whose clock drifts against the logger's.
#ifndef IO_READING_STEADY_H
#define IO_READING_STEADY_H

#include <stdbool.h>
#include <stdint.h>

// Times are in nanoseconds, from the start of the line.
typedef struct Steady {
    double nominal, period; // between samples: as stated, and as found
    double slew;            // added to each period of this block
    double time;            // of the last sample
    double least;           // latency in this block
    int64_t rows, block;    // in this block, and in a whole one
} Steady;

// `window` is the longest usual latency.
Steady steady_begin(double rate, double window);

// Moves on by so many samples, and gives the time of the last.
double steady_advance(Steady *steady, int64_t samples);

// Takes the arrival of that sample.
void steady_observe(Steady *steady, double arrival);

// Starts the line afresh at time 0, with the period found so far.
void steady_restart(Steady *steady);

#endif
