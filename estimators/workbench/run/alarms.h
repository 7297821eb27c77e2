// The course of a run's alarms: their events, and the spans in which each was raised or could not be judged.
#ifndef WORKBENCH_RUN_ALARMS_H
#define WORKBENCH_RUN_ALARMS_H

#include "analysis/wording.h"
#include "workbench/summary.h"

#include <sheave/alarms.h>

enum {
    MOST_SPANS = 1000 // so that a run of any length has bounded memory; the totals count them all
};

// The moment at which a quantity was farthest past its limit.
typedef struct Extreme {
    double margin, value, sd;
    int64_t time;
} Extreme;

typedef struct AlarmSpan {
    int alarm;
    sheave_alarm_state state; // raised or unknown
    int64_t from, to;
    bool ended;
    Extreme extreme;  // if it was raised
    char reason[120]; // if it could not be judged
} AlarmSpan;

typedef struct AlarmCourse {
    sheave_alarm_state state; // as last told
    bool told;
    int64_t raises_seen; // of the observer's count
    int64_t raises, last_time;
    double raised_for, unknown_for; // seconds
    Extreme recent;                 // since the limit was last passed, which may be before the alarm was raised
    Extreme extreme;                // of the whole run
    AlarmSpan *span;                // the one that is open, if it is kept
} AlarmCourse;

typedef struct AlarmRecord {
    int count;
    AlarmCourse *courses; // [count]
    AlarmSpan *spans;     // [MOST_SPANS]
    int span_count;
    int64_t spans_left_out;
} AlarmRecord;

typedef struct Run Run;

// ---- alarms.c ----

sheave_status alarms_start(Run *run, sheave_error *error);

// Tells and records what has changed, as of `time`. With a `doubt` of the run's own, no alarm is clear.
sheave_status alarms_watch(Run *run, int64_t time, const char *doubt, sheave_error *error);

// ---- alarm_tables.c ----

void put_alarms(Section to, const Run *run);
void report_alarms(const Run *run);

// A span in words, for the terminal and the page alike.
typedef struct SpanTexts {
    const char *name, *severity, *state;
    Amount from, to;
    char detail[200];
} SpanTexts;
SpanTexts span_texts(const Run *run, const AlarmSpan *span);

#endif
