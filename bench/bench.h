// What the benchmarks share. They print Markdown, in the form of docs/performance.md.
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "core/arena.h"

#include <time.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct Deferred {
    void (*release)(void *thing);
    void *thing;
} Deferred;

// Each benchmark runs inside a guard on the arena, and raises whatever goes wrong.
typedef struct Bench {
    Arena arena;
    sheave_error error;
    const char *folder; // for files; it is removed at the end
    LIST(Deferred) deferred;
    int targets, missed;
} Bench;

void bench_step(Bench *bench);
void bench_lean(Bench *bench);
void bench_work(Bench *bench);
void bench_command(Bench *bench);
void bench_python(Bench *bench);
void bench_covariance(Bench *bench);
void bench_solve(Bench *bench);
void bench_methods(Bench *bench);
void bench_options(Bench *bench);
void bench_latency(Bench *bench);
void bench_growth(Bench *bench);
void bench_masses(Bench *bench);
void bench_stiff(Bench *bench);
void bench_warp(Bench *bench);
void bench_endurance(Bench *bench);

// Raises bench->error unless the status is SHEAVE_OK.
void require(Bench *bench, sheave_status status);

// Releases a thing when the benchmark ends, the latest first.
void defer(Bench *bench, void (*release)(void *thing), void *thing);

// Table cells such as "12.3 (at least 10)", which are counted, and marked if they miss.
const char *at_least(Bench *bench, double value, double target);
const char *at_most(Bench *bench, double value, double target);

double seconds_on(clockid_t clock);

// Sorts the values.
double percentile(double *values, int count, double percent);

typedef struct Timed {
    void (*work)(void *context, long repeats);
    void *context;
    double microseconds; // for one repeat, as race() finds it
} Timed;

// Runs the contenders in turns of a few milliseconds, for about `seconds` in all, so that other load on the machine
// slows them alike. Each one's result is the median of its processor times.
void race(Bench *bench, Timed *contenders, int count, double seconds);

#endif
