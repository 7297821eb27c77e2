// A run's part of the summary. To add to it, write a section and list it at the end.
#include "workbench/run/run.h"

#include <math.h>

static void put_rows(Section to, const Run *run) {
    LogCounts log = log_counts(run->log);
    put_flag(to, "smoothed", run->smoother != NULL);
    put_time(to, "from", run->tally.first_time);
    put_time(to, "to", run->last.time);
    put_count(to, "origin", log_clock(run->log).origin);
    put_number(to, "seconds", run->seconds);
    Section counts = put_object(to, "counts");
    put_count(counts, "written", run->tally.written);
    put_count(counts, "bad", log.bad);
    put_count(counts, "cut", log.cut);
    put_count(counts, "backward", log.backward);
    put_count(counts, "reordered", log.reordered);
    put_count(counts, "clock_wraps", log.wraps);
    put_count(counts, "before_start", run->tally.early);
    put_count(counts, "gaps", run->tally.gaps);
    put_count(counts, "gap_restarts", run->tally.gap_restarts);
    put_count(counts, "failure_restarts", run->tally.failure_restarts);
    put_count(counts, "undefined", run->tally.undefined);
    put_count(counts, "late", run->tally.late);
    put_count(counts, "too_late", run->tally.too_late);
    put_count(counts, "stalls", run->tally.stalls);
}

static void put_sensors(Section to, const Run *run) {
    const sheave_model *model = run->plan->model;
    Section sensors = put_list(to, "sensors");
    for (int i = 0; i < run->plan->feed.sensors; i++) {
        sheave_sensor_health health = run_sensor_health(run, i);
        Section sensor = put_named(sensors, sheave_model_name(model, SHEAVE_SENSORS, i),
                                   sheave_model_unit(model, SHEAVE_SENSORS, i));
        put_count(sensor, "readings", health.readings);
        put_count(sensor, "updates", health.updates);
        put_count(sensor, "rejections", health.rejections);
        put_count(sensor, "resets", health.resets);
        put_count(sensor, "wraps", health.wraps);
        put_number(sensor, "consistency", health.updates ? health.consistency : NAN);
        put_flag(sensor, "silent", health.silent);
    }
}

static void put_parameters(Section to, const Run *run) {
    const sheave_model *model = run->plan->model;
    Section parameters = put_list(to, "parameters");
    for (int i = 0; i < sheave_model_count(model, SHEAVE_PARAMETERS); i++) {
        sheave_parameter_info stated = {.size = sizeof stated};
        double value, sd;
        if (!run_parameter(run, i, &stated, &value, &sd))
            continue;
        Section parameter = put_named(parameters, sheave_model_name(model, SHEAVE_PARAMETERS, i),
                                      sheave_model_unit(model, SHEAVE_PARAMETERS, i));
        put_number(parameter, "value", value);
        put_number(parameter, "sd", sd);
        put_number(parameter, "stated", stated.value);
        put_number(parameter, "stated_sd", stated.sd);
    }
}

// Every column at the last step, which is where offsets and other slow states are to be read.
static void put_last(Section to, const Run *run) {
    const sheave_model *model = run->plan->model;
    Section last = put_list(to, "last");
    if (sheave_observer_read(run->observer, run->values, run->sds, NULL) != SHEAVE_OK)
        return;
    for (int i = 0; i < run->plan->shown_columns; i++) {
        Section column =
            put_named(last, sheave_model_name(model, SHEAVE_COLUMNS, i), sheave_model_unit(model, SHEAVE_COLUMNS, i));
        put_number(column, "value", run->values[i]);
        put_number(column, "sd", run->sds[i]);
    }
}

static void put_errors(Section to, const Run *run) {
    const sheave_model *model = run->plan->model;
    Section errors = put_list(to, "errors");
    for (int i = 0; run->scorer && i < run->truth.count; i++) {
        const Score *score = &scorer_scores(run->scorer)[i];
        int column = run->truth.columns[i].column;
        if (score->count == 0)
            continue;
        Section entry = put_named(errors, sheave_model_name(model, SHEAVE_COLUMNS, column),
                                  sheave_model_unit(model, SHEAVE_COLUMNS, column));
        put_count(entry, "moments", score->count);
        put_number(entry, "rms", score_rms(score));
        put_number(entry, "mean", score_mean(score));
        put_number(entry, "largest", score->largest);
        put_number(entry, "nees", score_nees(score));
        put_number(entry, "within_3_sd", score_inside(score));
    }
}

static void put_budget(Section to, const Run *run) {
    const sheave_model *model = run->plan->model;
    Section budget = put_list(to, "budget");
    for (int i = 0; i < run->plan->given_columns; i++) {
        const double *shares = budget_shares(run, i);
        if (!shares)
            continue;
        Section sources = put_list(
            put_named(budget, sheave_model_name(model, SHEAVE_COLUMNS, i), sheave_model_unit(model, SHEAVE_COLUMNS, i)),
            "sources");
        for (int k = 0; k < budget_sources(run); k++) {
            Section source = put_object(sources, NULL);
            put_text(source, "name", budget_source(run, k));
            put_number(source, "share", shares[k]);
        }
    }
}

static void put_levels(Section to, const Run *run) {
    const sheave_model *model = run->plan->model;
    Section levels = put_list(to, "noise_levels");
    for (int i = 0; i < sheave_model_count(model, SHEAVE_NOISE_LEVELS); i++) {
        LevelRange range;
        if (!diagnosis_of_level(run->diagnosis, i, &range))
            continue;
        Section level = put_object(levels, NULL);
        put_text(level, "name", sheave_model_name(model, SHEAVE_NOISE_LEVELS, i));
        put_number(level, "stated", range.stated);
        put_number(level, "typical", range.typical);
        put_number(level, "low", range.least);
        put_number(level, "high", range.most);
    }
}

static void (*const sections[])(Section to, const Run *run) = {
    put_rows,   put_sensors, put_parameters, put_last,  put_errors,
    put_alarms, put_budget,  put_levels,     put_lines, put_oscillations,
};

void summarize_run(Section to, const Run *run) {
    put_count(to, "rows", run->tally.rows);
    for (size_t i = 0; run->tally.rows > 0 && i < sizeof sections / sizeof *sections; i++)
        sections[i](to, run);
}
