// What an observer remembers of each alarm.
#ifndef OBSERVER_ALARMS_ALARMS_H
#define OBSERVER_ALARMS_ALARMS_H

#include <sheave/alarms.h>

#define NEVER_LOOKED INT64_MIN

// The part of an alarm's state that follows from the readings alone. It is in the memento, so it is worked out again
// after a late reading. A snapshot holds it word by word.
typedef struct Judgement {
    int64_t raised, raises, raised_at;
    int64_t passing, passing_since; // the limit has been passed at every step since then
    int64_t certain;                // at one of those steps, with the probability that is asked for
    int64_t doubt, source;          // the source is among the inputs and then the sensors, or -1
    double value, sd, margin;
    double score;  // the margin in sds
    double button; // the value of its `acknowledge`
    int64_t looked_at, look_failed;
    double certain_in, passing_in, holding_in; // seconds from that look-ahead until each flag of a Standing is set
} Judgement;

// The part that the host has seen and acknowledged, which a late reading must not undo. A snapshot holds the words
// before `shown`.
typedef struct Latch {
    int64_t unanswered; // it has been raised since it was last acknowledged
    int64_t answered, answered_at;
    double button;
    sheave_alarm_state shown; // as of the last step
    bool changed;
} Latch;

// The seconds until each flag of a Standing is set, as a look-ahead finds them.
typedef struct Outlook {
    bool wanted, failed;
    double certain_in, passing_in, holding_in;
} Outlook;

// An alarm's condition at the motion's state.
typedef struct Standing {
    double margin, sd, score; // of the deciding comparison; the score is NaN if any is undefined
    bool certain;             // passed, with the probability that is asked for
    bool passing;             // passed with that probability, or more likely than not
    bool holding;             // the same, give or take the hysteresis
} Standing;

// ---- judge.c ----

size_t upsets_size(const sheave_observer *observer);

// After the alarms' probe. Without `sds`, every margin is taken to be exact.
Standing alarm_standing(sheave_observer *observer, int alarm, bool sds);

// After a step that succeeded.
void alarms_judge(sheave_observer *observer);

// ---- look_ahead.c ----

// Predicts for the alarms whose last look is too old, and leaves the estimate where it is.
void alarms_look_ahead(sheave_observer *observer);

// ---- announce.c ----

// After a reset or a snapshot. An alarm that is not `remembered` begins unjudged.
void alarm_resume(sheave_observer *observer, int alarm, bool remembered);

// After the host's step, whether it succeeded or the estimate failed. `last_time` is that of the step before.
void alarms_announce(sheave_observer *observer, int64_t last_time);

#endif
