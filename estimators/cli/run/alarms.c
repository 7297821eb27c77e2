// The alarms' part of the lines that end a run.
#include "cli/run/runs.h"

#include "io/stamps.h"

#include <inttypes.h>
#include <math.h>

enum {
    SPANS_SHOWN = 12
};

static void print_courses(const Run *run) {
    const sheave_model *model = run->plan->model;
    TextTable table = {0};
    table_add(&table, "\nalarm\traised\tfor\tunknown for\tat the end\tworst\n");
    for (int i = 0; i < run->alarms.count; i++) {
        const AlarmCourse *course = &run->alarms.courses[i];
        table_add(&table, "%s\t%" PRId64 "\t%s\t%s\t%s\t", sheave_model_name(model, SHEAVE_ALARMS, i), course->raises,
                  course->raises ? amount_text(course->raised_for, "s").text : "-",
                  course->unknown_for > 0 ? amount_text(course->unknown_for, "s").text : "-",
                  sheave_alarm_state_text(course->state));
        if (isfinite(course->extreme.margin))
            table_add(&table, "%s at %s s",
                      amount_text(course->extreme.value, sheave_model_unit(model, SHEAVE_ALARMS, i)).text,
                      stamp_seconds(course->extreme.time).text);
        table_add(&table, "\n");
    }
    table_print(&table, stderr);
}

static void add_spans(TextTable *table, const Run *run, sheave_alarm_state state, int *shown) {
    for (int i = 0; i < run->alarms.span_count && *shown < SPANS_SHOWN; i++) {
        if (run->alarms.spans[i].state != state)
            continue;
        SpanTexts texts = span_texts(run, &run->alarms.spans[i]);
        table_add(table, "%s\t%s\t%s\t%s\t%s\n", texts.name,
                  state == SHEAVE_ALARM_RAISED ? texts.severity : texts.state, texts.from.text, texts.to.text,
                  texts.detail);
        ++*shown;
    }
}

void print_alarms(const Run *run) {
    if (run->alarms.count)
        print_courses(run);
    if (!run->alarms.span_count)
        return;
    TextTable table = {0};
    int shown = 0;
    table_add(&table, "\nspan of\t\tfrom (s)\tto (s)\textreme, or why unknown\n");
    add_spans(&table, run, SHEAVE_ALARM_RAISED, &shown);
    add_spans(&table, run, SHEAVE_ALARM_UNKNOWN, &shown);
    table_print(&table, stderr);
    int64_t more = run->alarms.span_count + run->alarms.spans_left_out - shown;
    if (more > 0)
        fprintf(stderr, "  and %" PRId64 " more; --summary and --report list the first %d\n", more, MOST_SPANS);
}
