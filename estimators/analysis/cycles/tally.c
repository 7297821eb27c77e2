// Sums up the cycles of all blocks: their ellipses, their centres and how steady they are.
#include "analysis/cycles/blocks.h"

#include <math.h>
#include <string.h>

static const double STEADY_SCATTER = 0.1;
static const double TRENDING = 0.8;    // the share of the variance of log(major) that a straight line must explain
static const double LEAST_WIDTH = 0.1; // of an orbit, as a share of its length
static const double ONE_WAY = 0.8;     // the length of the mean normal, as a share of the mean of their lengths

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double length_of(const double *vector) {
    return sqrt(dot(vector, vector));
}

// Turned so that the sum of its squares is real, a phasor's real part is the major half axis of its ellipse. A quarter
// of a cycle later the point is at minus its imaginary part, the minor one.
static void half_axes(const double complex *phasor, double *major, double *minor) {
    double complex squares = 0;
    for (int axis = 0; axis < 3; axis++)
        squares += times_complex(phasor[axis], phasor[axis]);
    double complex root = csqrt(squares), turn = root == 0 ? 1 : conj(root) / sqrt(squared_size(root));
    for (int axis = 0; axis < 3; axis++) {
        major[axis] = creal(times_complex(phasor[axis], turn));
        minor[axis] = -cimag(times_complex(phasor[axis], turn));
    }
}

static void add_window(CycleTally *tally, const CycleWindow *window, double time) {
    double major[3], minor[3];
    half_axes(window->phasor, major, minor);
    double size = length_of(major), width = length_of(minor), side = dot(major, tally->axes) < 0 ? -1 : 1;
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        double offset = window->centre[axis] - tally->origin[axis];
        tally->centres[axis] += offset;
        tally->centre_squares += offset * offset;
        tally->axes[axis] += side * major[axis];
        tally->normals[axis] += major[next] * minor[last] - major[last] * minor[next];
    }
    tally->windows++;
    tally->majors += size;
    tally->major_squares += size * size;
    tally->largest = fmax(tally->largest, size);
    tally->minors += width;
    tally->areas += size * width;
    tally->round_windows += window_resolves(window, minor);
    double t = time - tally->epoch, logarithm = log(size);
    tally->times += t;
    tally->time_squares += t * t;
    tally->logs += logarithm;
    tally->log_squares += logarithm * logarithm;
    tally->timed_logs += t * logarithm;
}

// The tally of that frequency, or an empty one; or else the one with the least energy, emptied.
static CycleTally *tally_for(CycleTally tallies[MOST_TALLIES], double frequency) {
    CycleTally *least = tallies;
    for (CycleTally *tally = tallies; tally < tallies + MOST_TALLIES; tally++) {
        if (tally->windows > 0 && fabs(log(tally->frequencies / tally->weights / frequency)) < log(SAME_FREQUENCY))
            return tally;
        least = tally->major_squares < least->major_squares ? tally : least;
    }
    *least = (CycleTally){.least_chance = 1, .from = INFINITY, .to = -INFINITY};
    return least;
}

void tallies_add(CycleTally tallies[MOST_TALLIES], const CycleWindows *windows, Regularity regularity, double start) {
    CycleTally *tally = tally_for(tallies, regularity.frequency);
    double energy = tally->major_squares;
    for (const CycleWindow *window = windows->items; window < windows->items + windows->count; window++) {
        double time = start + window->time;
        if (!window->counts)
            continue;
        if (tally->windows == 0) {
            tally->epoch = time;
            memcpy(tally->origin, window->centre, sizeof tally->origin);
        }
        add_window(tally, window, time);
        tally->cycles += windows->cycles;
        tally->from = fmin(tally->from, time - windows->seconds / 2);
        tally->to = fmax(tally->to, time + windows->seconds / 2);
    }
    tally->weights += tally->major_squares - energy;
    tally->frequencies += (tally->major_squares - energy) * regularity.frequency;
    tally->least_chance = fmin(tally->least_chance, regularity.chance);
}

static void judge_steadiness(const CycleTally *tally, Oscillation *found) {
    double n = tally->windows, covariance = tally->timed_logs - tally->times * tally->logs / n;
    double of_time = tally->time_squares - tally->times * tally->times / n;
    double of_log = tally->log_squares - tally->logs * tally->logs / n;
    found->scatter = sqrt(fmax(tally->major_squares / n - found->major * found->major, 0)) / found->major;
    found->growth = covariance / of_time;
    if (found->scatter <= STEADY_SCATTER)
        found->steadiness = SIZE_STEADY;
    else if (covariance * covariance < TRENDING * of_time * of_log)
        found->steadiness = SIZE_VARYING;
    else
        found->steadiness = found->growth > 0 ? SIZE_GROWING : SIZE_DYING;
}

static Oscillation oscillation_of(const CycleTally *tally) {
    double n = tally->windows;
    Oscillation found = {.frequency = tally->frequencies / tally->weights,
                         .cycles = (int64_t)tally->cycles,
                         .from = tally->from,
                         .to = tally->to,
                         .major = tally->majors / n,
                         .minor = tally->minors / n,
                         .largest = tally->largest};
    found.circles = found.minor >= LEAST_WIDTH * found.major && tally->round_windows > n / 2 &&
                    length_of(tally->normals) > ONE_WAY * tally->areas;
    const double *direction = found.circles ? tally->normals : tally->axes;
    int leading = 0;
    for (int axis = 1; axis < 3; axis++)
        leading = fabs(direction[axis]) > fabs(direction[leading]) ? axis : leading;
    double length = length_of(direction) * (!found.circles && direction[leading] < 0 ? -1 : 1);
    for (int axis = 0; axis < 3; axis++) {
        found.direction[axis] = direction[axis] / length;
        found.centre[axis] = tally->origin[axis] + tally->centres[axis] / n;
    }
    found.wander = sqrt(fmax(tally->centre_squares / n - dot(tally->centres, tally->centres) / (n * n), 0));
    judge_steadiness(tally, &found);
    return found;
}

void tallies_conclude(const CycleTally tallies[MOST_TALLIES], int64_t blocks, CyclicSignal *signal) {
    Oscillation sorted[MOST_TALLIES];
    int count = 0;
    for (const CycleTally *tally = tallies; tally < tallies + MOST_TALLIES; tally++) {
        if (tally->windows == 0 || tally->least_chance * (double)blocks > FALSE_CHANCE)
            continue;
        Oscillation found = oscillation_of(tally);
        int place = count++;
        for (; place > 0 && sorted[place - 1].major < found.major; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = found;
    }
    signal->count = count < MOST_OSCILLATIONS ? count : MOST_OSCILLATIONS;
    memcpy(signal->oscillations, sorted, (size_t)signal->count * sizeof *sorted);
}
