// Timing, and comparing figures with their targets.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

#define TURN 0.004 // seconds

void require(Bench *bench, sheave_status status) {
    if (status != SHEAVE_OK)
        arena_raise(&bench->arena, status, "%s", bench->error.message);
}

void defer(Bench *bench, void (*release)(void *thing), void *thing) {
    *PUSH(&bench->arena, bench->deferred) = (Deferred){release, thing};
}

static const char *verdict(Bench *bench, double value, const char *relation, double target, bool met) {
    bench->targets++;
    bench->missed += !met;
    return arena_print(&bench->arena, "%.3g (%s %g%s)", value, relation, target, met ? "" : ": MISSED");
}

const char *at_least(Bench *bench, double value, double target) {
    return verdict(bench, value, "at least", target, value >= target);
}

const char *at_most(Bench *bench, double value, double target) {
    return verdict(bench, value, "at most", target, value <= target);
}

double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double percentile(double *values, int count, double percent) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[lround(percent / 100 * (count - 1))];
}

static double take_turn(const Timed *contender, long repeats) {
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    contender->work(contender->context, repeats);
    return seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
}

static long repeats_in_a_turn(const Timed *contender) {
    take_turn(contender, 1); // the first pays for cold caches and lazy set-up
    long repeats = 1;
    while (take_turn(contender, repeats) < TURN / 2)
        repeats *= 2;
    return repeats;
}

void race(Bench *bench, Timed *contenders, int count, double seconds) {
    int rounds = (int)fmax(seconds / (TURN * count), 5);
    long *repeats = NEW(&bench->arena, long, count);
    double *times = NEW(&bench->arena, double, count *rounds);
    for (int i = 0; i < count; i++)
        repeats[i] = repeats_in_a_turn(&contenders[i]);
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            times[i * rounds + round] = take_turn(&contenders[i], repeats[i]) / (double)repeats[i];
    for (int i = 0; i < count; i++)
        contenders[i].microseconds = 1e6 * percentile(times + (ptrdiff_t)i * rounds, rounds, 50);
}
