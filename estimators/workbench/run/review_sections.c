// A run's review in the summary.
#include "workbench/run/run.h"

#include <math.h>

static void put_load(Section to, const char *key, LargestLoad load) {
    Section section = put_object(to, key);
    put_number(section, "value", load.value);
    put_number(section, "sd", load.sd);
    put_time(section, "time", load.time);
}

void put_lines(Section to, const Run *run) {
    Section lines = put_list(to, "lines");
    FOR_EACH (line, run->review->lines) {
        Section section = put_named(lines, line->name, "N");
        put_load(section, "peak", line->largest_tension);
        if (line->snatches)
            put_load(section, "impulse", line->largest_snatch);
        put_count(section, "snatches", line->snatches);
        put_count(section, "slack_count", line->spells);
        put_number(section, "slack_for", line->slack_seconds);
        Section spans = put_list(section, "spans");
        for (int i = 0; i < line->spans.count; i++) {
            Section span = put_object(spans, NULL);
            put_time(span, "from", line->spans.items[i].from);
            put_time(span, "to", line->spans.items[i].to);
        }
    }
}

// An axis that is not among the columns is null.
static void put_vector(Section to, const char *key, const double *vector, const int *columns) {
    Section list = put_list(to, key);
    for (int axis = 0; axis < 3; axis++)
        put_number(list, NULL, !columns || columns[axis] >= 0 ? vector[axis] : NAN);
}

static void put_oscillation(Section to, const CyclicSignal *signal, const Oscillation *found) {
    static const char *const steadiness[] = {
        [SIZE_STEADY] = "steady", [SIZE_GROWING] = "growing", [SIZE_DYING] = "dying", [SIZE_VARYING] = "varying"};
    put_number(to, "frequency", found->frequency);
    put_count(to, "cycles", found->cycles);
    put_number(to, "from", found->from);
    put_number(to, "to", found->to);
    put_number(to, "amplitude", found->major);
    put_number(to, "largest", found->largest);
    put_text(to, "steadiness", steadiness[found->steadiness]);
    put_number(to, "scatter", found->scatter);
    put_number(to, "growth", found->growth);
    put_number(to, "wander", found->wander);
    if (!signal->is_point) {
        put_number(to, "centre", found->centre[0]);
        return;
    }
    put_vector(to, "centre", found->centre, signal->columns);
    put_flag(to, "circles", found->circles);
    put_number(to, "minor_amplitude", found->minor);
    put_vector(to, "direction", found->direction, NULL);
}

void put_oscillations(Section to, const Run *run) {
    Section list = put_list(to, "oscillations");
    FOR_EACH (signal, run->review->signals)
        for (int i = 0; i < signal->count; i++)
            put_oscillation(put_named(list, signal->name, signal->unit), signal, &signal->oscillations[i]);
}
