// Moves a motion through time. A passage is cut into sub-steps, and each has two halves:
//
//     while (passage.left > 0) {
//         motion_integrate(motion, &passage);   // chooses the sub-step, and leaves its [F G] in the passage
//         motion_constrain(motion, &passage);   // catches lines, projects, and multiplies the motion's [F G]
//     }
//
// Usually the two halves share one matrix. If the passage says `apart`, the caller must use the first half's and call
// motion_clear_transition() before the second.
#ifndef DYNAMICS_STEPPING_STEPPING_H
#define DYNAMICS_STEPPING_STEPPING_H

#include "dynamics/inputs.h"

// The uncertainty of the motion's present state, lent by a filter. A simulation has none, and leaves it zeroed.
typedef struct Uncertainty {
    const void *context;
    // The filter's own variance of a row; or, if `whole`, with what does not steer the filter too, such as tolerances.
    double (*variance)(const void *context, SparseRow row, bool whole);
} Uncertainty;

// As an elastic line's bias, this outweighs any margin.
#define DECIDED 1e300

typedef struct Passage {
    // The caller's, before passage_begin().
    const InputHistory *histories;
    int64_t time; // at which it ends
    Uncertainty uncertainty;
    bool linearized;              // transitions are wanted
    bool defers;                  // and the caller can do with one that the motion has `deferred`
    void (*aimed)(void *context); // may set the inputs, once the motion's time is that of a sub-step's end; or NULL
    void *context;

    double left;         // seconds still to go
    double usual;        // the sub-step that solver.max_step alone would give
    double reach[2];     // the longest sub-step that the error allows: explicit, implicit
    double rate;         // of the fastest motion, as last measured
    int64_t trials_left; // which bounds the work
    int64_t spare_trials;

    // The last sub-step.
    double duration;
    Transition transition;
    bool implicit;
    bool crossed; // it ends where a line goes slack or taut
    bool apart;
    bool coarse; // it had to be longer than its error allows
} Passage;

// ---- passage.c ----

void passage_begin(Passage *passage, Motion *motion, double duration);
bool motion_integrate(Motion *motion, Passage *passage);

// Takes a frozen motion through the explicit sub-step that `mean` has just taken, both halves of it.
bool motion_follow(Motion *motion, const Motion *mean, double duration);

// ---- slack.c ----

bool motion_constrain(Motion *motion, const Passage *passage);

// Returns to the constraints with no time passing. Impulses go on record unless `uncertainty` is NULL.
bool motion_settle(Motion *motion, bool linearized, const Uncertainty *uncertainty);

// ---- records.c: the lines' peaks and impulses since the last row, and the doubt in their tensions ----

static inline double *motion_records(const Motion *motion, LineRecord record) {
    return motion->memory + motion->shape.record_at + (ptrdiff_t)record * motion->shape.lines;
}

void motion_forget_records(Motion *motion);

// After a sub-step, and also just before an impact at its end. False after a fault.
bool motion_record_peaks(Motion *motion, const Passage *passage);

// Like motion_probe() with derivatives. It also works out what the tensions would be if slack lines were in fact taut.
bool motion_probe_doubting(Motion *motion, const Probe *probe, const Uncertainty *uncertainty);

// What the records add to the variance of a row that has been probed.
static inline double motion_record_variance(const Motion *motion, const ProbeRow *row) {
    const double *variances = motion_records(motion, RECORD_DOUBT_VARIANCE) - motion->shape.states;
    double sum = 0;
    for (int k = row->count; k < row->count + row->records; k++)
        sum += motion->memory[row->jacobian_at + k] * motion->memory[row->jacobian_at + k] * variances[row->columns[k]];
    return sum;
}

// ---- stretches.c ----

// After a linear correction from the state `from`, in a model with elastic lines. If it sets `carried`, it has moved
// the state, and left in the motion's transition how the uncertainty goes with it. False after a fault.
bool motion_carry_stretches(Motion *motion, const double *from, const Uncertainty *uncertainty, bool *carried);

// After a solve and the lines' tape: the change of the rates for a unit impulse that stretches an elastic line, and in
// `mobility` that of the stretch's rate.
double *motion_line_response(Motion *motion, int line, double *mobility);

// ---- redundancy.c ----

// Finds the combinations of rows on positions that no motion of the mechanism can change, and that no slackening of a
// line would put right. Gives their number.
int motion_find_misfits(Motion *motion, bool on_rates);

// One of them: its derivatives by the states that are not coordinates or their rates, and its value, which should be 0.
SparseRow motion_misfit(Motion *motion, int index, bool on_rates, double *value);

// After motion_find_misfits(): the row that has most part in one of them.
int motion_misfit_row(const Motion *motion, int index);

// A taut line that shares its load with others only because the rank rule takes them to be parallel, or -1.
int motion_nearly_parallel_line(Motion *motion);

#endif
