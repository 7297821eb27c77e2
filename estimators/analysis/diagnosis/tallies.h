// What a diagnosis remembers. Each file gathers its own part with a watch_ function, and judges it with a judge_ one.
#ifndef ANALYSIS_DIAGNOSIS_TALLIES_H
#define ANALYSIS_DIAGNOSIS_TALLIES_H

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/diagnosis/thresholds.h"
#include "analysis/wording.h"
#include "observer/observer.h"

enum {
    MARKS = 4,
    SPANS = 3 // lengths of the blocks in which innovations are summed
};

typedef struct Occasions {
    int64_t count, first, latest; // the last two are times
    double largest;
} Occasions;

// Of a sensor's innovations over their sds.
typedef struct Innovations {
    int64_t count, within_two, wild;
    int64_t readings, rejections, discounted, resets;
    double squares, tame_squares; // in the second, each is cut off at WILD_SDS
    double sum;                   // of those cut off
    int64_t summed;
    struct Span {
        double start;   // `sum` as the open block began
        double squares; // of the closed blocks' sums, each over its length
    } spans[SPANS];
    double recent;        // a running mean of the squares
    int64_t calm_time;    // when that was last as it should be
    int64_t upsets;       // spells in which it was far too large
    int64_t first_upset;  // when the first began,
    int64_t latest_upset; // and the latest
    bool upset, far_off;  // now
} Innovations;

// Of the way in which a sensor's readings were logged.
typedef struct Logging {
    int64_t readings, last_time;
    double value;          // the last reading
    double change, finest; // the last change that was not 0, and the smallest
    int64_t repeats;       // of the last reading, since `moved_time`
    int64_t moved_time;
    int64_t all_repeats, stale; // before that; those that came between two large changes
    double onset_nis; // the largest squared innovation of any sensor as the repeats began, if all was calm till then;
                      // or -1
    double bend, jitter;         // the readings' last second difference, and the sum of the products of successive ones
    int64_t frozen, frozen_time; // the longest spell of repeats that cannot be chance
    double interval;             // a running mean
    int64_t crowded;             // intervals that were far shorter
    Occasions losses;            // of counts; the figure is 1 for one in a gap
    int64_t known_losses;
} Logging;

// Of a sensor with a delay.
typedef struct DelayTally {
    double delay;
    double times[4], readings[4]; // the latest first
    int64_t kept, count;          // readings since its last zero, and remainders
    double squares, noise_gain;   // of the remainders, and what a noise of variance 1 adds to those
} DelayTally;

// A state at one moment.
typedef struct Mark {
    double value, variance;
} Mark;

// Of an unknown force. Ratios are of its squared size, or change, to what its stated level allows.
typedef struct Unknown {
    double allowed, allowed_change; // variances, since the start and since the mark
    double kept;                    // the share of the marked value that has not died away
    Mark mark;
    double size_ratios, change_ratios;
    double change_squares;
    double *with_inputs; // [inputs] sums of its change times the input's
} Unknown;

// Of a coordinate or a signal.
typedef struct ValueTally {
    double low, high;
    int64_t wide;                // looks at which its sd had outgrown the rig
    double widest, least_sd;     // of those sds, and of all
    double earlier_sd, later_sd; // the peak between the last two marks, and since
    double *pulls;               // [sensors][2] sums of its correlation with each innovation, and of that squared
} ValueTally;

typedef struct StateTally {
    Mark now;
    Unknown unknown;
    Mark marks[MARKS]; // of a parameter, whenever the number of looks has doubled; the latest first
    ValueTally place;
} StateTally;

typedef struct LineTally {
    int quantity; // its mode
    bool slack;
    int64_t spells;
    double slack_time; // in seconds
} LineTally;

// Of a constraint's row.
typedef struct RowTally {
    int64_t unmet, first_unmet; // looks
    double worst;
} RowTally;

typedef struct Told {
    const char *kind, *subject;
    Grade grade;
    int64_t time;
} Told;

// Of one of the model's Scales, over the looks.
typedef struct ScaleTally {
    double log_sum, least, most;
} ScaleTally;

struct Diagnosis {
    Arena arena;
    sheave_observer *observer;
    const sheave_model *model;
    int64_t steps, first_time, time;

    Innovations *innovations; // [sensors]
    Logging *logging;         // [sensors]
    DelayTally *delays;       // [sensors]
    double largest_nis;       // the largest squared innovation of the last step
    bool was_calm;            // every sensor agreed with the model before it

    // States are looked at every few steps, and unknown forces compared over periods of several looks.
    StateTally *states; // [states]
    int64_t looks, look_time, periods, period_time;
    double *inputs, *marked_inputs, *input_squares; // [inputs] the last is of their changes
    double size;                                    // of the rig, in metres
    double *products;                               // [PADDED(states)] scratch

    ScaleTally *scales;
    RowTally *rows; // [rows]
    LIST(LineTally) lines;
    double usual_step;
    bool crossed_gap;
    Occasions gaps, bent_gaps, restarts, failures;

    Arena news_arena;
    Findings news;
    LIST(Told) told;
    int64_t news_steps, news_time;
};

// One round of judging. Everything that takes it raises.
typedef struct Judging {
    Diagnosis *diagnosis;
    const sheave_model *model;
    Arena *arena;
    Findings *findings;
    bool live; // the run goes on
} Judging;

// The entries that a finding is about, the one with the largest figure first.
typedef struct Suspects {
    LIST(struct Suspect {
        int index;
        double figure;
    })
    ranked;
    sheave_list list;
} Suspects;

// ---- suspects.c ----

RAISES void suspect(const Judging *judging, Suspects *suspects, int index, double figure);
RAISES const char *suspect_names(const Judging *judging, const Suspects *suspects); // "a, b, c and 4 more"
RAISES const Texts *suspect_parts(const Judging *judging, const Suspects *suspects);
RAISES const char *suspect_figure(const Judging *judging, const Suspects *suspects); // "4.1"; of several, "up to 4.1"
RAISES const char *moment(const Judging *judging, int64_t time);                     // "t = 12.5 s"
void began_at(Finding *finding, int64_t time);
void count_occasion(Occasions *occasions, int64_t time, double figure);

static inline int worst(const Suspects *suspects) {
    return suspects->ranked.items[0].index;
}

// ---- innovations.c ----

void watch_innovations(Diagnosis *diagnosis);
RAISES void judge_innovations(const Judging *judging);
RAISES void judge_agreement(const Judging *judging); // last, since it speaks only where nothing else has

// ---- logging.c ----

void watch_logging(Diagnosis *diagnosis, const Row *row);
RAISES void judge_logging(const Judging *judging);

// The sd of the noise that a sensor's readings really have, in counts if it counts; or 0 if none shows.
double noise_of(const Logging *own);

// ---- delays.c ----

void watch_delays(Diagnosis *diagnosis);
RAISES void judge_delays(const Judging *judging);

// ---- forces.c ----

void look_at_forces(Diagnosis *diagnosis);
RAISES void judge_forces(const Judging *judging);
RAISES void judge_noiseless(const Judging *judging, int sensor); // for a sensor that disagrees

// ---- levels.c ----

void look_at_levels(Diagnosis *diagnosis);
RAISES void judge_levels(const Judging *judging);

// ---- states.c ----

RAISES void lay_out_states(Diagnosis *diagnosis);
void look_at_states(Diagnosis *diagnosis);
RAISES void judge_states(const Judging *judging);

// ---- course.c ----

void watch_course(Diagnosis *diagnosis);
void look_at_constraints(Diagnosis *diagnosis);
RAISES void judge_course(const Judging *judging);

// ---- truth.c ----

RAISES void judge_truth(const Judging *judging, Errors errors);

#endif
