/* Sheave: the alarms of a model file, as an observer judges them at every step. They are the list SHEAVE_ALARMS. */
#ifndef SHEAVE_ALARMS_H
#define SHEAVE_ALARMS_H

#include <sheave/observer.h>

typedef enum sheave_alarm_state {
    SHEAVE_ALARM_UNKNOWN, /* it is not raised, but cannot be judged: `doubt` says why */
    SHEAVE_ALARM_CLEAR,
    SHEAVE_ALARM_RAISED,
    SHEAVE_ALARM_LATCHED /* it was raised, no longer is, and waits to be acknowledged */
} sheave_alarm_state;

/* Why an alarm cannot be judged. One that is raised or latched stays so, whatever the doubt. */
typedef enum sheave_doubt {
    SHEAVE_DOUBT_NONE,
    SHEAVE_DOUBT_NOT_STARTED,  /* there is no estimate yet */
    SHEAVE_DOUBT_FAILED,       /* the last step failed, or had to start again */
    SHEAVE_DOUBT_SILENT,       /* a sensor or an input that it needs is silent, not yet heard, or switched off */
    SHEAVE_DOUBT_INCONSISTENT, /* a sensor that it needs disagrees with the estimate, so the sds mean little */
    SHEAVE_DOUBT_UNDEFINED,    /* its quantity has no finite value, now or in the look-ahead */
    SHEAVE_DOUBT_UNSURE        /* its limit is likely passed, but not surely, or for an unknown time */
} sheave_doubt;

typedef struct sheave_alarm {
    size_t size;
    sheave_alarm_state state;
    sheave_doubt doubt;
    const char *source; /* the name of the sensor or input that is in doubt, or NULL */
    bool changed;       /* the last step, or an acknowledgement since, changed its state */
    bool acknowledged;  /* since it was last raised */
    int64_t raises;     /* how often it has been raised */
    int64_t raised_at;  /* the time at which it last was */
    double value, sd;   /* of its quantity; for a condition, of the margin */
    double margin;      /* how far the deciding comparison is past its limit: negative on the safe side */
    double probability; /* that it is past it now */
    double ahead;       /* the seconds until a look-ahead expects it to be passed; infinite if not within its reach */
} sheave_alarm;

/* An alarm as of the last step. After a step that failed, none is clear. */
SHEAVE_API sheave_status sheave_observer_alarm(const sheave_observer *observer, int alarm, sheave_alarm *state,
                                               sheave_error *error);

/* Acknowledges an alarm. A latched one is released; a raised one stays raised, but will not latch. */
SHEAVE_API sheave_status sheave_observer_acknowledge(sheave_observer *observer, int alarm, sheave_error *error);

/* One word for a state: "unknown", "clear", "raised" or "latched". */
SHEAVE_API const char *sheave_alarm_state_text(sheave_alarm_state state);

/* A few words for a doubt, such as "is silent", to follow the alarm's `source` where it has one. */
SHEAVE_API const char *sheave_doubt_text(sheave_doubt doubt);

#endif
