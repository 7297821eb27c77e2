// The totals of a finished run.
#include "workbench/run/run.h"

#include "io/stamps.h"
#include "model/model.h"

#include <stdio.h>

sheave_sensor_health run_sensor_health(const Run *run, int sensor) {
    sheave_sensor_health health = {.size = sizeof health};
    sheave_observer_sensor_health(run->observer, sensor, &health, NULL);
    return health;
}

Score run_total_score(const Run *run) {
    Score total = {0};
    for (int i = 0; run->scorer && i < run->truth.count; i++)
        score_merge(&total, &scorer_scores(run->scorer)[i]);
    return total;
}

void warn_of_unused_data(const Run *run) {
    const Plan *plan = run->plan;
    for (int i = 0; i < plan->feed.inputs; i++) {
        sheave_input_health health = {.size = sizeof health};
        if (sheave_observer_input_health(run->observer, i, &health, NULL) == SHEAVE_OK && health.readings == 0)
            task_warn(run->plan->task, "%s: the input %s has no value in any row, and was taken as 0", run->name,
                      sheave_model_name(plan->model, SHEAVE_INPUTS, i));
    }
    for (int i = 0; i < plan->feed.sensors; i++)
        if (run_sensor_health(run, i).readings == 0)
            task_warn(run->plan->task, "%s: the sensor %s has no value in any row", run->name,
                      sheave_model_name(plan->model, SHEAVE_SENSORS, i));
    if (run->stamps == 0)
        task_warn(run->plan->task, "%s: no row lies between --from and --to; t runs from %s to %s", run->name,
                  stamp_seconds(run->tally.first_time).text, stamp_seconds(run->last.time).text);
    else if (run->scorer && run_total_score(run).count == 0)
        task_warn(run->plan->task, "%s: no true value lies within the log's time, %s to %s s; check the truth's clock",
                  run->truth_file->path, stamp_seconds(run->tally.first_time).text, stamp_seconds(run->last.time).text);
}

int64_t run_bad_rows(const Run *run) {
    LogCounts counts = log_counts(run->log);
    return counts.bad + counts.backward + counts.cut + run->tally.too_late;
}

bool run_parameter(const Run *run, int parameter, sheave_parameter_info *stated, double *value, double *sd) {
    const sheave_model *model = run->plan->model;
    const char *name = sheave_model_name(model, SHEAVE_PARAMETERS, parameter);
    int quantity = model_find_kind(model, SHEAVE_QUANTITIES, name, SHEAVE_KIND_PARAMETER, -1);
    return sheave_model_parameter(model, parameter, stated, NULL) == SHEAVE_OK && stated->estimated &&
           sheave_observer_quantity(run->observer, quantity, value, sd, NULL) == SHEAVE_OK;
}
