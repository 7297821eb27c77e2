// A fit's part of the summary.
#include "workbench/fit/sections.h"

#include <math.h>

static const char *const statuses[] = {
    [FIT_DETERMINED] = "determined",    [FIT_AT_BOUND] = "at_bound",     [FIT_WEAK] = "weak",
    [FIT_CONFOUNDED] = "confounded",    [FIT_NEGLIGIBLE] = "negligible", [FIT_KEPT] = "kept",
    [FIT_UNDETERMINED] = "undetermined"};

static void put_value(Section list, const Fitted *fitted) {
    Section value = put_named(list, fitted->name, fitted->unit);
    put_number(value, "stated", fitted->added ? NAN : fitted->stated);
    put_number(value, "value", fitted->value);
    put_number(value, "sd", fitted->parameter < 0 ? NAN : fitted->sd);
    put_number(value, "low", fitted->low);
    put_number(value, "high", fitted->high);
    if (fitted->time > 0)
        put_number(value, "time", fitted->time);
    put_text(value, "status", statuses[fitted->verdict]);
}

static void put_sensors(Section to, const sheave_model *model, const Misfit *befores, const Misfit *afters) {
    Section sensors = put_list(to, "sensors");
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        const Misfit *before = &befores[i], *after = &afters[i];
        Section sensor = put_named(sensors, sheave_model_name(model, SHEAVE_SENSORS, i),
                                   sheave_model_unit(model, SHEAVE_SENSORS, i));
        put_count(sensor, "readings", after->readings);
        put_number(sensor, "rms_before", before->readings ? before->rms : NAN);
        put_number(sensor, "rms_after", after->readings ? after->rms : NAN);
        put_number(sensor, "consistency_before", before->consistency);
        put_number(sensor, "consistency_after", after->consistency);
    }
}

void summarize_fit(Section to, const sheave_model *model, const Fit *fit) {
    Section values = put_list(to, "values");
    FOR_EACH (fitted, fit->values)
        put_value(values, fitted);
    if (fit->goal == FIT_FORECAST)
        return;
    put_text(to, "goal", fit_is_of_noise(fit) ? "noise" : "parameters");
    put_count(to, "passes", fit->passes);
    put_flag(to, "converged", fit->converged);
    put_number(to, "horizon", fit->horizon);
    if (fit->before && fit->after)
        put_sensors(to, model, fit->before, fit->after);
    if (!fit->held_out.before || !fit->held_out.after)
        return;
    Section held = put_object(to, "held_out");
    put_number(held, "horizon", fit->held_out.horizon);
    put_sensors(held, model, fit->held_out.before, fit->held_out.after);
}
