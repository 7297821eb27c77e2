// What an observer remembers from step to step, beside its motion and its filter's uncertainty.
//
// Every field is eight bytes wide and listed once, so that neither a memento nor a snapshot can miss one. The lists
// named _FIELDS are the fixed part of a snapshot, and never change. Add to the other three. A snapshot holds their
// entries by name, so a name is for good; what a snapshot lacks is restored as zeros, which must mean "nothing yet".
#ifndef OBSERVER_MEMORY_H
#define OBSERVER_MEMORY_H

#include <stdint.h>

// Of the whole observer: X(type, name).
#define LEDGER_ADDITIONS(X)                                                                                            \
    X(int64_t, coarse_steps)                                                                                           \
    X(int64_t, misfits)                                                                                                \
    X(double, misfit_squares)                                                                                          \
    X(double, misfit_log_likelihood)                                                                                   \
    X(double, worst_misfit)    /* the largest (misfit / sd)^2 */                                                       \
    X(int64_t, misfit_row)     /* the row that had most part in that */                                                \
    X(int64_t, parallel_steps) /* in which lines that are only nearly parallel shared a load evenly */                 \
    X(int64_t, parallel_row)                                                                                           \
    X(int64_t, placed)    /* every sensor has read since the last start */                                             \
    X(int64_t, opening)   /* rows of readings to come in which the start may still be contradicted */                  \
    X(int64_t, reopening) /* the kind of partial start that the next step is to make, or 0 */                          \
    X(int64_t, fallbacks) /* these five are counters of sheave_health */                                               \
    X(int64_t, roundings)                                                                                              \
    X(int64_t, bounded_steps)                                                                                          \
    X(int64_t, long_gaps)                                                                                              \
    X(int64_t, losses)                                                                                                 \
    X(int64_t, fallback_step) /* the number of the last step that counted as a fallback, from 1 */

// Of each sensor: X(type, name).
#define TRACK_ADDITIONS(X)                                                                                             \
    X(double, last_miss)        /* the last innovation, for adapt.c */                                                 \
    X(double, unease)           /* the cumulative sum of adapt.c's change detector, in sds */                          \
    X(int64_t, outdated)        /* it has not read since the last start */                                             \
    X(double, cadence)          /* the time between readings, gaps aside */                                            \
    X(double, jitter)           /* the most that a reading has lately come early */                                    \
    X(int64_t, may_have_missed) /* within a step: see gaps.c */                                                        \
    X(int64_t, losses)                                                                                                 \
    X(double, lost_variance)                                                                                           \
    X(double, discount) /* 1 less the last reading's weight */                                                         \
    X(int64_t, discounted)                                                                                             \
    X(double, pace) /* for counts.c: the readings' last three rates, the latest first */                               \
    X(double, pace_2)                                                                                                  \
    X(double, pace_3)                                                                                                  \
    X(double, pace_interval)                                                                                           \
    X(int64_t, astray) /* readings to come before the prediction may choose the wraps again */                         \
    X(double, full_log_likelihood)                                                                                     \
    X(double, pending_likelihood) /* a product whose logarithm is still to be counted in, or 0 */

// Blocks whose size depends on the model: X(type, name, size). The observer gets a member `type *name`, which points to
// size(observer) bytes, a multiple of eight, or is NULL if that is 0. Nothing in a block may be a pointer.
#define LASTING_BLOCKS(X)                                                                                              \
    X(struct Suspicion, suspicions, suspicions_size) /* see outliers.c */                                              \
    X(struct Play, plays, plays_size)                /* see backlash.c */                                              \
    X(struct Gauge, gauges, gauges_size)             /* these two: see adapt.h */                                      \
    X(double, gradients, gradients_size)                                                                               \
    X(struct Upset, upsets, upsets_size)     /* see alarms/judge.c */                                                  \
    X(double, missed, missed_size)           /* see gaps.c */                                                          \
    X(double, sensitivity, sensitivity_size) /* see tolerances.h */

#define WATCH_FIELDS(X)                                                                                                \
    X(int64_t, readings)                                                                                               \
    X(int64_t, last_time)                                                                                              \
    X(int64_t, silent)                                                                                                 \
    X(double, interval) /* the usual time between readings */

#define TRACK_FIELDS(X)                                                                                                \
    X(int64_t, disabled)                                                                                               \
    X(int64_t, wants_zero)                                                                                             \
    X(int64_t, count)        /* the last one, as it was fed */                                                         \
    X(int64_t, total)        /* unwrapped, and counted from the zero */                                                \
    X(double, shift)         /* of the zero */                                                                         \
    X(double, reading)       /* the middle of the last reading's cell */                                               \
    X(double, lead)          /* that reading less its prediction, if the sensor was off; else 0 */                     \
    X(int64_t, trusted)      /* the last reading was used, so a change of count marks an edge */                       \
    X(int64_t, doubted)      /* readings for which the count has stood still since it fell to zero, or 0 */            \
    X(int64_t, former_count) /* these three as they were before it fell */                                             \
    X(int64_t, former_total)                                                                                           \
    X(double, former_shift)                                                                                            \
    X(double, recount_variance) /* of the prediction that gave the provisional zero */                                 \
    X(int64_t, shaken)          /* readings left in which a return from a spike is no reset */                         \
    X(int64_t, outliers_in_a_row)                                                                                      \
    X(int64_t, outcome)                                                                                                \
    X(int64_t, updates)                                                                                                \
    X(int64_t, rejections)                                                                                             \
    X(int64_t, resets)                                                                                                 \
    X(int64_t, wraps)                                                                                                  \
    X(double, innovation)                                                                                              \
    X(double, innovation_variance)                                                                                     \
    X(double, nis_sum) /* the sum of innovation^2 / variance */                                                        \
    X(double, recent_nis)

#define LEDGER_FIELDS(X)                                                                                               \
    X(int64_t, started)                                                                                                \
    X(int64_t, time)                                                                                                   \
    X(int64_t, first_time)                                                                                             \
    X(int64_t, steps)                                                                                                  \
    X(int64_t, restarts)                                                                                               \
    X(int64_t, events)                                                                                                 \
    X(double, log_likelihood)                                                                                          \
    X(double, variance_product) /* whose logarithm is still to be counted in */

#define MEMBER(Type, name) Type name;
typedef struct Watch {
    WATCH_FIELDS(MEMBER)
} Watch;

typedef struct Track {
    Watch watch;
    TRACK_FIELDS(MEMBER)
    TRACK_ADDITIONS(MEMBER)
} Track;

// Followed in its block by the tracks, the inputs' watches and histories, and the lasting blocks.
typedef struct Ledger {
    LEDGER_FIELDS(MEMBER)
    LEDGER_ADDITIONS(MEMBER)
} Ledger;

#endif
