// Several hypotheses of where the motion began, each a whole estimate, weighed by how well it predicts the readings.
//
// The observer's own estimate is that of the leader. Its rivals are stored as mementos, each of which is loaded and
// stepped in turn. They are dropped when the readings tell against them or when they come to agree with a likelier one;
// the last one left costs nothing extra. Until then the error bars cover the rivals too.
#ifndef OBSERVER_HYPOTHESES_H
#define OBSERVER_HYPOTHESES_H

#include "observer/start.h"

// Which hypotheses are alive. Every field is eight bytes wide, and the whole is part of the snapshot's format.
typedef struct Ranking {
    int64_t rivals;
    int64_t leader;                      // its slot
    int64_t round;                       // counts the starts of any kind; each fills the slots anew
    int64_t first_step, last_step;       // of this round so far
    double log_weights[MOST_HYPOTHESES]; // by slot, less the greatest; -infinity for an empty one
} Ranking;

// The final ranking of each round, written by one pass over a log. A second pass that follows it steps only the
// hypotheses that survived, with the winner as the leader throughout, so that a Recorder sees one unbroken estimate.
typedef struct Lineage {
    Ranking *rounds;
    int64_t first_round;
    int capacity, count;
    bool following; // else it is being written
} Lineage;

// With N slots, entry N of each array is scratch for a candidate. Entry N + 1 of `mementos` is the estimate from before
// the start, and that of `priors` holds the ordinary start's priors.
struct Hypotheses {
    Ranking ranking;
    Lineage *lineage; // or NULL
    char *mementos;
    Prior *priors;     // [states] for each: what it was assembled from
    double *variances; // [states] for each, as of the last step
};

static inline int slot_count(const sheave_observer *observer) {
    return observer->model->methods.hypotheses;
}

static inline bool has_rivals(const sheave_observer *observer) {
    return slot_count(observer) > 1 && observer->hypotheses->ranking.rivals > 0;
}

static inline bool is_alive(const Ranking *ranking, int slot) {
    return ranking->rivals ? ranking->log_weights[slot] > -INFINITY : slot == ranking->leader;
}

static inline void *slot_memento(const sheave_observer *observer, int slot) {
    return observer->hypotheses->mementos + (size_t)slot * memento_size(observer);
}

static inline double *slot_state(const sheave_observer *observer, int slot) {
    return (double *)slot_memento(observer, slot) + observer->motion->shape.state_at;
}

// ---- hypotheses.c ----

RAISES void hypotheses_allocate(sheave_observer *observer);

// Keeps only the leader.
void hypotheses_drop_rivals(sheave_observer *observer);

// The rivals and their ranking as one block, to go with a memento. Its size is 0 for a model that never has any.
size_t hypotheses_size(const sheave_observer *observer);
void hypotheses_save(const sheave_observer *observer, void *block);
void hypotheses_restore(sheave_observer *observer, const void *block);

// The probability that the leader is not the right one.
double hypotheses_ambiguity(const sheave_observer *observer);

// The log-likelihood of all readings so far.
double hypothesis_score(const sheave_observer *observer);

// Puts the observer's estimate into a slot.
void hypothesis_store(sheave_observer *observer, int slot);

// Whether two slots hold the same estimate, to within so many sds in every state.
bool hypotheses_agree(const sheave_observer *observer, int a, int b, double sds);

// Drops the slots that have fallen too far behind, and makes the leader the observer's estimate.
void hypotheses_choose(sheave_observer *observer, double least_log_weight);

// One hypothesis's step. Only the leader's may make a partial start.
typedef sheave_status StepOne(sheave_observer *observer, int64_t time, bool leads, sheave_error *error);

// Takes a step with every hypothesis. It fails, with nothing changed but the observer's own estimate, only if all do.
sheave_status hypotheses_step(sheave_observer *observer, int64_t time, StepOne *step, sheave_error *error);

// Whether the present step may begin a new round, which a lineage that is being followed may forbid.
bool hypotheses_may_branch(const sheave_observer *observer);

// From now on the observer writes that lineage, or follows it. NULL ends that.
void hypotheses_keep_lineage(sheave_observer *observer, Lineage *lineage);

// Writes the ranking into the lineage, or takes it from there.
void hypotheses_trace(sheave_observer *observer);

// ---- branch.c ----

// Starts and finishes a step in every way that the priors and the readings leave open.
sheave_status observer_branch(sheave_observer *observer, StartKind kind, int64_t time, sheave_error *error);

// The same after a prediction, for a partial start. If that fails it gives false, and leaves the prediction.
bool observer_reopen(sheave_observer *observer, StartKind kind, int64_t time);

// ---- opening.c ----

// After each step that soon follows a start: notes whether the readings contradict the start of a swing.
void watch_opening(sheave_observer *observer);

// Whether a partial start that was asked for can, and still needs to, be made.
bool is_worth_reopening(const sheave_observer *observer, StartKind kind);

// ---- spread.c ----

static inline int most_spread_rows(const sheave_observer *observer) {
    return slot_count(observer) - 1 + missed_rows(observer->model);
}

// Works out the observer's `spread` after a step, or after a change of its hypotheses.
void spread_refresh(sheave_observer *observer);

// What the spread adds to the variance of a quantity, and of a state.
double spread_variance(const sheave_observer *observer, SparseRow row);
double spread_of_state(const sheave_observer *observer, int state);

// Adds what it gives to a quantity's covariances with the states, [PADDED(states)].
void add_spread_covariances(const sheave_observer *observer, SparseRow row, double *covariances);

// Adds it to a covariance of the states, whose rows are `stride` apart.
void add_spread(const sheave_observer *observer, double *covariance, int stride);

// Moves it into the filter's own uncertainty, for a trial step that is then undone.
void spread_fold(sheave_observer *observer);

#endif
