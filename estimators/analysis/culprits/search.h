// The parts of the search for culprits. A channel is a cell of a row: the model's inputs, then its sensors.
#ifndef ANALYSIS_CULPRITS_SEARCH_H
#define ANALYSIS_CULPRITS_SEARCH_H

#include "analysis/culprits/culprits.h"
#include "analysis/feed.h"
#include "model/mechanism.h"

enum {
    MOST_MISTAKES = 3, // in one log
    BLOCK_ROWS = 16    // between the points of a likelihood's curve
};

typedef LIST(int) Indices;

typedef enum MistakeKind {
    MISTAKE_SCALE,    // the channels should be multiplied by `factor`, which is -1 if they are reversed
    MISTAKE_SWAP,     // of two channels
    MISTAKE_DELAY,    // they come `lag` of their own readings late
    MISTAKE_STUCK,    // a sensor repeats itself from the row `onset` on
    MISTAKE_ASTRAY,   // a sensor is not to be believed from there on
    MISTAKE_DISTURBED // the noise levels of a part are `factor` times as large from there on
} MistakeKind;

typedef struct Mistake {
    MistakeKind kind;
    Indices members; // channels, or for MISTAKE_DISTURBED noise levels
    double factor;
    int lag;
    bool only_drops; // a delay's first `lag` readings, and leaves the rest where they are
    int64_t onset;
    double cost; // how much less likely it is beforehand than the likeliest, as a logarithm
} Mistake;

// One account of the log, and how well it does.
typedef struct Attempt {
    Mistake mistakes[MOST_MISTAKES];
    int count;
    const double *noise; // [noise levels] factors, or NULL
    double score;        // the log-likelihood less the mistakes' costs; -INFINITY if it was given up
    double departure; // of the prediction from the reading of a sensor that is taken for stuck, in sds, at its largest
    double *curve;    // [blocks] the log-likelihood so far, or NULL
} Attempt;
typedef LIST(Attempt) Attempts;

typedef struct Search {
    Arena *arena;
    const Study *study;
    const sheave_model *model;
    const Recording *log;
    int64_t rows;
    Feed feed;
    int channels;
    int64_t *readings; // [channels] within the rows
    double *misfits;   // [sensors] the consistency of each in the run as it is
    int passes;
} Search;

static inline int64_t blocks_in(int64_t rows) {
    return (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

// A delay of so many readings is beforehand as likely as 1 / lag^2, so the search pays for choosing the best.
static inline double cost_of(const Mistake *mistake) {
    return mistake->only_drops ? 0 : mistake->cost + (mistake->kind == MISTAKE_DELAY ? 2 * log(mistake->lag) : 0);
}

static inline Mistake *last_mistake(Attempt *attempt) {
    return &attempt->mistakes[attempt->count - 1];
}

static inline bool same_indices(Indices a, Indices b) {
    int same = 0;
    while (a.items && b.items && same < a.count && same < b.count && a.items[same] == b.items[same])
        same++;
    return same == a.count && same == b.count;
}

// The channel's sensor, or NULL for an input.
static inline const Sensor *channel_sensor(const Search *search, int channel) {
    return channel < search->feed.inputs ? NULL : &search->model->sensors[channel - search->feed.inputs];
}

static inline bool channel_counts(const Search *search, int channel) {
    return channel_sensor(search, channel) && channel_sensor(search, channel)->counts;
}

static inline const Entry *channel_entry(const Search *search, int channel) {
    int inputs = search->feed.inputs;
    const Entries *lists = search->model->lists;
    return channel < inputs ? &lists[SHEAVE_INPUTS].items[channel] : &lists[SHEAVE_SENSORS].items[channel - inputs];
}

// ---- attempt.c ----

// Scores each over the first `rows`, on every core. One that falls far behind `leader`, which has a curve or is NULL,
// is given up.
RAISES void score_attempts(Search *search, Attempt *attempts, int count, int64_t rows, const Attempt *leader);

// Scores one over all the rows, and gives it a curve.
RAISES void trace_attempt(Search *search, Attempt *attempt, const Attempt *leader);

// The same with a diagnosis. It notes the sensors' misfits.
RAISES Findings judge_attempt(Search *search, Attempt *attempt);

// ---- mistakes.c. Each adds one mistake to those of `base`. ----

// Those that a setting mends.
RAISES Attempts mendable_mistakes(const Search *search, const Attempt *base);

// More delays, of the sensors that fit worst.
RAISES Attempts finer_delays(const Search *search, const Attempt *base);

RAISES Attempts stuck_sensors(const Search *search, const Attempt *base);

// Those that begin where the curve of `base` falls away. Sensors are left out only of a run that is `doubtful`.
RAISES Attempts sudden_mistakes(const Search *search, const Attempt *base, bool doubtful);

// ---- tuning.c ----

typedef LIST(Indices) Groups;

// The noise levels of each part: its process noise, and apart from that its reading noise.
RAISES Groups noise_groups(const Search *search);

// The attempt with those levels scaled for the best score; it stops early above `enough`.
RAISES Attempt tune_attempt(Search *search, Attempt attempt, double enough);

// ---- race.c ----

// The best first, and equals in the order in which they came.
void rank_attempts(Attempts *attempts);

// Scores and ranks them. `base` has a curve.
RAISES void race_attempts(Search *search, Attempts *attempts, const Attempt *base);

// For an attempt whose last mistake is a delay.
RAISES void refine_delay(Search *search, Attempt *best);

// For one whose last mistake is a factor.
RAISES void refine_factor(Search *search, Attempt *best);

// ---- choice.c ----

// An attempt with the stated noise, and the diagnosis of its run.
typedef struct Judged {
    Attempt attempt;
    Findings findings;
    bool doubtful;
    Attempt tuned; // with the best noise levels; it has no curve until it is needed
} Judged;

typedef struct Culprit {
    Judged mended;
    double gain;
    LIST(Mistake) rivals; // that are about as likely
} Culprit;

RAISES Judged judge_fully(Search *search, Attempt attempt);

// The mistake, beyond those of `base`, that explains the log; false if none does. `tried` counts on.
RAISES bool find_culprit(Search *search, Judged *base, Culprit *culprit, int *tried);

// ---- dimensions.c ----

// Adds the findings for one wrong number of the model, if changing it ends the doubt about `base`. The first `rows`
// choose the number and its value. `remaining` gets the findings of the mended run.
RAISES bool find_wrong_dimension(Search *search, Judged *base, int64_t rows, Grade grade, Culprits *culprits,
                                 Findings *remaining);

// ---- mends.c ----

// Closing sentences: for a culprit that gains so much log-likelihood, and for its rival.
RAISES const char *gain_text(Arena *arena, double gain, bool first, bool doubtful);
#define AS_LIKELY " This is about as likely, in place of the culprit above: the log cannot tell them apart."

RAISES const char *as_flags(Arena *arena, const Texts *settings);

// Adds the finding for a mistake, with the settings that mend it. `closing` ends its text.
RAISES void tell_mistake(const Search *search, const Mistake *mistake, Grade grade, const char *closing,
                         Findings *findings);

#endif
