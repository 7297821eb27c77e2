// The facts and tables of a run, from totals over all of its rows.
#include "content.h"

#include "analysis/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double size_of(const Misses *misses) {
    return sqrt(misses->consistency / (double)misses->judged);
}

static double rms_of(const Misses *misses) {
    return sqrt(misses->squares / (double)misses->count);
}

static double percent(int64_t part, int64_t whole) {
    return 100 * (double)part / (double)whole;
}

// The RMS length of a vector's error, over the components that have a truth.
static void state_error(Report *report, ReportRun *run, const char *body, const char *what, const int *columns) {
    double squares = 0;
    const char *unit = NULL;
    for (int axis = 0; axis < 3; axis++) {
        const RunColumn *column = columns[axis] >= 0 ? &run->columns.items[columns[axis]] : NULL;
        if (column && column->errors.count) {
            squares += column->errors.squares / (double)column->errors.count;
            unit = column->unit;
        }
    }
    char label[160];
    snprintf(label, sizeof label, "%.100s: RMS %s error", body, what);
    if (unit)
        report_fact(report, label, "%s", amount_text(sqrt(squares), unit).text);
}

static void state_facts(Report *report, ReportRun *run) {
    report_fact(report, "Rows", "%" PRId64, run->rows);
    report_fact(report, "Duration", "%s", amount_text((double)(run->last_time - run->first_time) / 1e9, "s").text);
    for (int i = 0; i < run->bodies.count && i < 2; i++) {
        const RunBody *body = &run->bodies.items[i];
        state_error(report, run, body->name, "position", body->position);
        state_error(report, run, body->name, "velocity", body->velocity);
    }
}

static void consistency_cells(Report *report, const Misses *misses) {
    if (misses->judged) {
        report_cell(report, "%.2f", size_of(misses));
        report_cell(report, "%.1f%%", percent(misses->within_two, misses->judged));
    } else {
        report_cell(report, "–");
        report_cell(report, "–");
    }
}

// All errors of one unit get the prefix that suits the largest, and so do all innovations.
static Prefix prefix_of_errors(const ReportRun *run, const char *unit) {
    double largest = 0;
    FOR_EACH (column, run->columns)
        if (column->errors.count && strcmp(column->unit, unit) == 0)
            largest = fmax(largest, rms_of(&column->errors));
    return prefix_for(largest, unit);
}

static Prefix prefix_of_innovations(const ReportRun *run, const char *unit) {
    double largest = 0;
    FOR_EACH (sensor, run->sensors)
        if (sensor->innovations.count && strcmp(sensor->unit, unit) == 0)
            largest = fmax(largest, rms_of(&sensor->innovations));
    return prefix_for(largest, unit);
}

static void tabulate_errors(Report *report, ReportRun *run) {
    report_table(report, "Errors against the truth", "Error ÷ sd is an RMS ratio, and should be near 1.",
                 (const char *[]){"Quantity", "RMS error", "Largest", "Error ÷ sd", "Within 2 sd", NULL});
    FOR_EACH (column, run->columns) {
        if (!column->errors.count)
            continue;
        report_cell(report, "%s", column->name);
        Prefix prefix = prefix_of_errors(run, column->unit);
        report_cell(report, "%s", amount_with(prefix, rms_of(&column->errors), column->unit).text);
        report_cell(report, "%s", amount_with(prefix, column->errors.largest, column->unit).text);
        consistency_cells(report, &column->errors);
    }
}

static void tabulate_sensors(Report *report, ReportRun *run) {
    report_table(report, "Sensors", "A count that has not changed and tells nothing new is read, but not used.",
                 (const char *[]){"Sensor", "Read", "Used", "Rejected", "RMS innovation", "Innovation ÷ sd",
                                  "Within 2 sd", NULL});
    FOR_EACH (sensor, run->sensors) {
        const Misses *misses = &sensor->innovations;
        report_cell(report, "%s", sensor->name);
        report_cell(report, "%" PRId64, sensor->readings);
        report_cell(report, "%" PRId64, misses->count);
        report_cell(report, "%" PRId64, sensor->rejections);
        Prefix prefix = prefix_of_innovations(run, sensor->unit);
        report_cell(report, "%s", misses->count ? amount_with(prefix, rms_of(misses), sensor->unit).text : "–");
        consistency_cells(report, misses);
    }
}

static void tabulate_parameters(Report *report, ReportRun *run) {
    report_table(report, "Estimated parameters", "Each value is given with one standard deviation.",
                 (const char *[]){"Parameter", "In the model", "At the end", NULL});
    FOR_EACH (column, run->columns) {
        if (!(column->stated_sd > 0))
            continue;
        report_cell(report, "%s", column->name);
        report_cell(report, "%s", uncertain_text(column->stated, column->stated_sd, column->unit).text);
        report_cell(report, "%s", uncertain_text(column->value, column->sd, column->unit).text);
    }
}

void totals_of_run(Report *report, ReportRun *run) {
    state_facts(report, run);
    content_set(report, run->content, "totals", json_object());
    report->scope = json_object_get(run->content, "totals"); // which the page shows below the plots
    content_set(report, report->scope, "blocks", json_array());
    if (run->steps)
        tabulate_sensors(report, run);
    if (run->rows) {
        tabulate_errors(report, run);
        tabulate_parameters(report, run);
    }
}
