// Records a run's steps and rows.
#include "content.h"

#include <math.h>

static ReportRun *present_run(Report *report) {
    return report && !report->out_of_memory && report->runs && !report->runs->ended ? report->runs : NULL;
}

static void record(Report *report, Trace *trace, int64_t time, const double *channels) {
    report->out_of_memory |= !trace_add(trace, time, channels);
}

static void count_miss(Misses *misses, double miss, double sd) {
    misses->count++;
    misses->squares += miss * miss;
    misses->largest = fmax(misses->largest, fabs(miss));
    // An sd this small says that the constraints fix the value, and a ratio to it would measure rounding.
    if (!(sd > 1e-12))
        return;
    misses->judged++;
    misses->within_two += fabs(miss) <= 2 * sd;
    misses->consistency += (miss / sd) * (miss / sd);
}

static void record_reading(Report *report, RunSensor *sensor, int64_t time, const sheave_sensor_health *health) {
    const double innovation[] = {health->innovation, health->innovation_sd};
    sensor->readings += health->outcome != SHEAVE_READING_NONE;
    if (health->outcome == SHEAVE_READING_USED) {
        count_miss(&sensor->innovations, health->innovation, health->innovation_sd);
        record(report, &sensor->used, time, innovation);
    } else if (health->outcome == SHEAVE_READING_REJECTED) {
        sensor->rejections++;
        record(report, &sensor->rejected, time, innovation);
    }
}

void report_step(Report *report, sheave_observer *observer) {
    ReportRun *run = present_run(report);
    sheave_health health = {.size = sizeof health};
    if (!run || sheave_observer_health(observer, &health, NULL) != SHEAVE_OK)
        return;
    run->steps++;
    if (health.events & (SHEAVE_EVENT_GAP | SHEAVE_EVENT_FAILURE))
        spans_add(&run->restarts, health.time, health.time);
    for (int i = 0; i < run->sensors.count; i++) {
        sheave_sensor_health sensor = {.size = sizeof sensor};
        if (sheave_observer_sensor_health(observer, i, &sensor, NULL) == SHEAVE_OK)
            record_reading(report, &run->sensors.items[i], health.time, &sensor);
    }
}

static void record_column(Report *report, RunColumn *column, int64_t time, double truth) {
    if (column->kind == COLUMN_UNPLOTTED)
        return;
    record(report, &column->estimate, time, (double[]){column->value, column->sd});
    if (isfinite(truth) && isfinite(column->value)) {
        record(report, &column->truth, time, &truth);
        record(report, &column->error, time, (double[]){column->value - truth, column->sd});
        count_miss(&column->errors, column->value - truth, column->sd);
    }
}

static void record_body(Report *report, RunBody *body, int64_t time, const double *values, const double *truth) {
    double place[3] = {0}, true_place[3] = {0};
    int known = 0;
    for (int axis = 0; axis < 3; axis++) {
        int column = body->position[axis];
        if (column < 0)
            continue;
        // A planar truth is drawn in the estimate's plane.
        bool has_truth = truth && isfinite(truth[column]);
        place[axis] = values[column];
        true_place[axis] = has_truth ? truth[column] : values[column];
        known += has_truth;
    }
    record(report, &body->path, time, place);
    if (known >= 2)
        record(report, &body->true_path, time, true_place);
}

void report_result(Report *report, int64_t time, const double *values, const double *sds, const double *truth) {
    ReportRun *run = present_run(report);
    if (!run)
        return;
    for (int i = 0; i < run->columns.count; i++) {
        RunColumn *column = &run->columns.items[i];
        column->value = values[i];
        column->sd = sds && isfinite(sds[i]) ? sds[i] : 0;
        record_column(report, column, time, truth ? truth[i] : NAN);
    }
    FOR_EACH (body, run->bodies)
        record_body(report, body, time, values, truth);
    rig_add_truth(run->rig, time, values, truth);
    if (run->rows++ == 0)
        run->first_time = time;
    run->last_time = time;
}

void run_end(Report *report) {
    ReportRun *run = present_run(report);
    if (!run)
        return;
    totals_of_run(report, run);
    rig_end(report, run);
    run->ended = true;
    report->scope = report->root;
}

static int64_t samples_within(ReportRun *latest, int limit) {
    int64_t samples = 0;
    for (ReportRun *run = latest; run; run = run->earlier)
        FOR_EACH (trace, run->traces)
            samples += (*trace)->count < limit ? (*trace)->count : limit;
    return samples;
}

// Short traces leave their share to the long ones.
void runs_thin(ReportRun *latest, int samples) {
    int limit = samples;
    while (limit > TRACE_LEAST && samples_within(latest, limit) > samples)
        limit -= limit / 8;
    for (ReportRun *run = latest; run; run = run->earlier)
        FOR_EACH (trace, run->traces)
            trace_thin(*trace, limit);
}
