// A run's alarms in the summary and on the page.
#include "io/stamps.h"
#include "workbench/run/run.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char *severity_of(const sheave_model *model, int alarm) {
    sheave_alarm_info info = {.size = sizeof info};
    sheave_model_alarm(model, alarm, &info, NULL);
    return sheave_severity_text(info.severity);
}

static void put_extreme(Section to, Extreme extreme) {
    if (!isfinite(extreme.margin))
        return;
    Section section = put_object(to, "extreme");
    put_time(section, "time", extreme.time);
    put_number(section, "value", extreme.value);
    put_number(section, "sd", extreme.sd);
    put_number(section, "margin", extreme.margin);
}

static void put_span(Section spans, const AlarmSpan *span) {
    Section to = put_object(spans, NULL);
    put_text(to, "state", sheave_alarm_state_text(span->state));
    put_time(to, "from", span->from);
    put_time(to, "to", span->to);
    put_flag(to, "ended", span->ended);
    put_text(to, "doubt", *span->reason ? span->reason : NULL);
    if (span->state == SHEAVE_ALARM_RAISED)
        put_extreme(to, span->extreme);
}

void put_alarms(Section to, const Run *run) {
    const sheave_model *model = run->plan->model;
    const AlarmRecord *record = &run->alarms;
    Section alarms = put_list(to, "alarms");
    for (int i = 0; i < record->count; i++) {
        const AlarmCourse *course = &record->courses[i];
        Section alarm =
            put_named(alarms, sheave_model_name(model, SHEAVE_ALARMS, i), sheave_model_unit(model, SHEAVE_ALARMS, i));
        put_text(alarm, "severity", severity_of(model, i));
        put_text(alarm, "state", sheave_alarm_state_text(course->state));
        put_count(alarm, "raises", course->raises);
        put_number(alarm, "raised_for", course->raised_for);
        put_number(alarm, "unknown_for", course->unknown_for);
        put_extreme(alarm, course->extreme);
        Section spans = put_list(alarm, "spans");
        for (int k = 0; k < record->span_count; k++)
            if (record->spans[k].alarm == i)
                put_span(spans, &record->spans[k]);
    }
}

SpanTexts span_texts(const Run *run, const AlarmSpan *span) {
    const sheave_model *model = run->plan->model;
    const char *unit = sheave_model_unit(model, SHEAVE_ALARMS, span->alarm);
    SpanTexts texts = {sheave_model_name(model, SHEAVE_ALARMS, span->alarm), severity_of(model, span->alarm),
                       .state = sheave_alarm_state_text(span->state)};
    snprintf(texts.from.text, sizeof texts.from.text, "%s", stamp_seconds(span->from).text);
    snprintf(texts.to.text, sizeof texts.to.text, "%s", span->ended ? stamp_seconds(span->to).text : "the end");
    if (span->state == SHEAVE_ALARM_RAISED && isfinite(span->extreme.margin))
        snprintf(texts.detail, sizeof texts.detail, "%s (sd %s) at %s s", amount_text(span->extreme.value, unit).text,
                 amount_text(span->extreme.sd, unit).text, stamp_seconds(span->extreme.time).text);
    else
        snprintf(texts.detail, sizeof texts.detail, "%s", *span->reason ? span->reason : "shown by a late reading");
    return texts;
}

// Those that were never raised too, with how near they came.
static void tabulate_courses(Report *report, const Run *run) {
    const sheave_model *model = run->plan->model;
    report_table(report, "Alarms",
                 "The extreme is where a quantity came nearest to its limit, or went farthest past it. For a condition "
                 "it is the margin, which is negative while the condition is false.",
                 (const char *[]){"Alarm", "Severity", "Raised", "Could not be judged", "Extreme", "At the end", NULL});
    for (int i = 0; i < run->alarms.count; i++) {
        const AlarmCourse *course = &run->alarms.courses[i];
        Extreme extreme = course->extreme;
        report_cell(report, "%s", sheave_model_name(model, SHEAVE_ALARMS, i));
        report_cell(report, "%s", severity_of(model, i));
        if (course->raises)
            report_cell(report, "%" PRId64 " time%s, %s in all", course->raises, plural(course->raises),
                        amount_with(NO_PREFIX, course->raised_for, "s").text);
        else
            report_cell(report, "never");
        report_cell(report, "%s",
                    course->unknown_for > 0 ? amount_with(NO_PREFIX, course->unknown_for, "s").text : "never");
        if (isfinite(extreme.margin))
            report_cell(report, "%s at %s s",
                        uncertain_text(extreme.value, extreme.sd, sheave_model_unit(model, SHEAVE_ALARMS, i)).text,
                        stamp_seconds(extreme.time).text);
        else
            report_cell(report, "–");
        report_cell(report, "%s", sheave_alarm_state_text(course->state));
    }
}

static void show_spans(Report *report, const Run *run) {
    const AlarmRecord *record = &run->alarms;
    char note[100];
    snprintf(note, sizeof note, "%" PRId64 " later spans are left out.", record->spans_left_out);
    report_spans(report, "When alarms were raised");
    for (const AlarmSpan *span = record->spans; span < record->spans + record->span_count; span++)
        report_span(report, sheave_model_name(run->plan->model, SHEAVE_ALARMS, span->alarm),
                    sheave_alarm_state_text(span->state), span->from, span->ended ? span->to : run->last.time);
    report_table(report, "The alarms in order of time", record->spans_left_out ? note : NULL,
                 (const char *[]){"Alarm", "Severity", "State", "From (s)", "To (s)", "Extreme, or why unknown", NULL});
    for (int i = 0; i < record->span_count; i++) {
        SpanTexts texts = span_texts(run, &record->spans[i]);
        const char *cells[] = {texts.name, texts.severity, texts.state, texts.from.text, texts.to.text, texts.detail};
        for (size_t k = 0; k < sizeof cells / sizeof *cells; k++)
            report_cell(report, "%s", cells[k]);
    }
}

void report_alarms(const Run *run) {
    Report *report = run->plan->task->report;
    const AlarmRecord *record = &run->alarms;
    if (!report || !record->count)
        return;
    int raised = 0;
    for (int i = 0; i < record->count; i++)
        raised += record->courses[i].raises > 0;
    report_fact(report, "Alarms", "%d of %d raised", raised, record->count);
    tabulate_courses(report, run);
    if (record->span_count)
        show_spans(report, run);
}
