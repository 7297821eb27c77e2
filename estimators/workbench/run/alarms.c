#include "workbench/run/run.h"

#include <math.h>
#include <stdio.h>

static const Extreme NO_EXTREME = {-INFINITY, NAN, NAN, 0};

static sheave_alarm present_alarm(const Run *run, int index) {
    sheave_alarm alarm = {.size = sizeof alarm};
    sheave_observer_alarm(run->observer, index, &alarm, NULL);
    return alarm;
}

sheave_status alarms_start(Run *run, sheave_error *error) {
    AlarmRecord *record = &run->alarms;
    int count = sheave_model_count(run->plan->model, SHEAVE_ALARMS);
    if (!count)
        return SHEAVE_OK;
    record->courses = NEW(&run->arena, AlarmCourse, count);
    record->spans = NEW(&run->arena, AlarmSpan, MOST_SPANS);
    if (!record->courses || !record->spans)
        return out_of_memory(error);
    record->count = count;
    for (int i = 0; i < count; i++)
        record->courses[i] =
            (AlarmCourse){.raises_seen = present_alarm(run, i).raises, .recent = NO_EXTREME, .extreme = NO_EXTREME};
    return SHEAVE_OK;
}

typedef struct Reason {
    char text[sizeof((AlarmSpan *)0)->reason];
} Reason;

static Reason reason_of(const sheave_alarm *alarm, const char *doubt) {
    Reason reason;
    const char *source = !doubt && alarm->source ? alarm->source : "";
    snprintf(reason.text, sizeof reason.text, "%.80s%s%s", source, *source ? " " : "",
             doubt ? doubt : sheave_doubt_text(alarm->doubt));
    return reason;
}

static sheave_status tell_alarm(Run *run, int index, const sheave_alarm *alarm, int64_t time, const char *reason,
                                sheave_error *error) {
    const sheave_model *model = run->plan->model;
    const char *name = sheave_model_name(model, SHEAVE_ALARMS, index),
               *unit = sheave_model_unit(model, SHEAVE_ALARMS, index);
    sheave_alarm_info info = {.size = sizeof info};
    TRY(sheave_model_alarm(model, index, &info, error));
    char message[900], ahead[100] = "";
    if (alarm->ahead > 0 && alarm->ahead < INFINITY)
        snprintf(ahead, sizeof ahead, ", to be passed in %s", amount_text(alarm->ahead, "s").text);
    if (alarm->state == SHEAVE_ALARM_RAISED && isnan(alarm->value))
        snprintf(message, sizeof message, "%.100s was raised, as a late reading shows", name);
    else if (alarm->state == SHEAVE_ALARM_RAISED)
        snprintf(message, sizeof message, "%.100s is raised at %s (sd %s)%s%s%.500s", name,
                 amount_text(alarm->value, unit).text, amount_text(alarm->sd, unit).text, ahead,
                 *info.message ? ": " : "", info.message);
    else if (alarm->state == SHEAVE_ALARM_UNKNOWN)
        snprintf(message, sizeof message, "%.100s cannot be judged: %s", name, reason);
    else
        snprintf(message, sizeof message, "%.100s %s", name,
                 alarm->state == SHEAVE_ALARM_CLEAR ? "is clear" : "has ended, and waits to be acknowledged");
    bool judged = !*reason;
    const char *severity = sheave_severity_text(info.severity);
    return tell_event(run,
                      &(Event){time, "alarm", name, message,
                               .texts = (const char *[]){"state", sheave_alarm_state_text(alarm->state), "severity",
                                                         severity, "doubt", judged ? NULL : reason, NULL},
                               .numbers = (const EventNumber[]){{"value", alarm->value},
                                                                {"sd", alarm->sd},
                                                                {"probability", alarm->probability},
                                                                {"ahead", alarm->ahead},
                                                                {0}}},
                      alarm->state == SHEAVE_ALARM_RAISED ? severity : "", error);
}

static void note_extreme(Extreme *extreme, Extreme present) {
    if (present.margin > extreme->margin)
        *extreme = present;
}

static void begin_span(AlarmRecord *record, int index, int64_t time, const char *reason) {
    AlarmCourse *course = &record->courses[index];
    if (record->span_count == MOST_SPANS) {
        record->spans_left_out++;
        return;
    }
    course->span = &record->spans[record->span_count++];
    *course->span = (AlarmSpan){index, course->state, time, time, .extreme = course->recent};
    snprintf(course->span->reason, sizeof course->span->reason, "%s", reason);
}

static sheave_status change_state(Run *run, int index, const sheave_alarm *alarm, int64_t time, const char *reason,
                                  sheave_error *error) {
    AlarmCourse *course = &run->alarms.courses[index];
    if (course->span)
        course->span->ended = true;
    course->span = NULL;
    course->state = alarm->state;
    course->told = true;
    course->raises += alarm->state == SHEAVE_ALARM_RAISED;
    if (alarm->state == SHEAVE_ALARM_RAISED || alarm->state == SHEAVE_ALARM_UNKNOWN)
        begin_span(&run->alarms, index, time, reason);
    return tell_alarm(run, index, alarm, time, reason, error);
}

static void follow_course(AlarmCourse *course, const sheave_alarm *alarm, int64_t time) {
    double elapsed = course->told ? 1e-9 * ((double)time - (double)course->last_time) : 0;
    Extreme present = {alarm->margin, alarm->value, alarm->sd, time};
    course->raised_for += course->state == SHEAVE_ALARM_RAISED ? elapsed : 0;
    course->unknown_for += course->state == SHEAVE_ALARM_UNKNOWN ? elapsed : 0;
    course->last_time = time;
    if (!(course->recent.margin > 0 && alarm->margin > 0))
        course->recent = NO_EXTREME;
    note_extreme(&course->recent, present);
    note_extreme(&course->extreme, present);
    if (course->span) {
        course->span->to = time;
        note_extreme(&course->span->extreme, present);
    }
}

// A late reading can reveal a raise that has already ended. This reports it after the fact.
static sheave_status tell_bygone(Run *run, int index, sheave_alarm alarm, sheave_error *error) {
    alarm.state = SHEAVE_ALARM_RAISED;
    alarm.value = alarm.sd = alarm.probability = alarm.ahead = NAN;
    run->alarms.courses[index].recent = NO_EXTREME;
    TRY(change_state(run, index, &alarm, alarm.raised_at, "", error));
    if (run->alarms.courses[index].span)
        run->alarms.courses[index].span->to = run->alarms.courses[index].last_time;
    return SHEAVE_OK;
}

sheave_status alarms_watch(Run *run, int64_t time, const char *doubt, sheave_error *error) {
    for (int i = 0; i < run->alarms.count; i++) {
        AlarmCourse *course = &run->alarms.courses[i];
        sheave_alarm alarm = present_alarm(run, i);
        bool bygone = alarm.raises > course->raises_seen && alarm.state != SHEAVE_ALARM_RAISED &&
                      course->state != SHEAVE_ALARM_RAISED;
        course->raises_seen = alarm.raises;
        if (!in_window(run, time))
            continue;
        if (doubt && alarm.state == SHEAVE_ALARM_CLEAR)
            alarm.state = SHEAVE_ALARM_UNKNOWN;
        follow_course(course, &alarm, time);
        if (bygone)
            TRY(tell_bygone(run, i, alarm, error));
        if (alarm.state != course->state || !course->told)
            TRY(change_state(run, i, &alarm, time, reason_of(&alarm, doubt).text, error));
    }
    return SHEAVE_OK;
}
