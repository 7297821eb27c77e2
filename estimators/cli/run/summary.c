// The few lines that end a run.
#include "cli/run/runs.h"

#include "io/stamps.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void print_count(int64_t count, const char *noun, const char *rest) {
    if (count > 0)
        fprintf(stderr, "  %" PRId64 " %s%s %s\n", count, noun, plural(count), rest);
}

static void print_rows(const Run *run) {
    LogCounts counts = log_counts(run->log);
    int64_t origin = log_clock(run->log).origin;
    fprintf(stderr, "%s%s: %" PRId64 " row%s from %s to %s s, %s in %s", run->name,
            run->files->count > 1 ? " and others" : "", run->tally.rows, plural(run->tally.rows),
            stamp_seconds(run->tally.first_time).text, stamp_seconds(run->last.time).text,
            run->smoother ? "smoothed" : "filtered", amount_text(run->seconds, "s").text);
    if (!run->live)
        fprintf(stderr, " (%s a row)", amount_text(run->seconds / (double)run->tally.rows, "s").text);
    fputc('\n', stderr);
    if (origin)
        fprintf(stderr, "  t counts from %s\n", stamp_date(origin).text);
    print_count(counts.bad, "bad row", "skipped");
    print_count(counts.cut, "half-written last line", "dropped");
    print_count(counts.backward, "row", "dropped where time went back");
    print_count(counts.reordered, "row", "put back in order");
    print_count(run->tally.late, "late row", "applied");
    print_count(run->tally.too_late, "late row", "left out");
    print_count(run->tally.stalls, "stall", "of the stream");
    print_count(counts.wraps, "wrap", "of the clock");
    print_count(run->tally.early, "row", "passed over before the start");
    print_count(run->tally.gaps, "gap", "crossed");
    print_count(run->tally.gap_restarts, "restart", "after a long gap");
    print_count(run->tally.failure_restarts, "restart", "after a failure");
    print_count(run->tally.undefined, "row", "left out, where a result was undefined");
}

void add_count(TextTable *table, int64_t count, const char *noun) {
    if (count > 0)
        table_add(table, "; %" PRId64 " %s%s", count, noun, plural(count));
}

static void print_sensors(const Run *run) {
    TextTable table = {0};
    table_add(&table, "\nsensor\treadings\tupdates\tconsistency\n");
    for (int i = 0; i < run->plan->feed.sensors; i++) {
        sheave_sensor_health health = run_sensor_health(run, i);
        table_add(&table, "%s\t%" PRId64 "\t%" PRId64 "\t%s\t%s",
                  sheave_model_name(run->plan->model, SHEAVE_SENSORS, i), health.readings, health.updates,
                  health.updates ? ratio_text(health.consistency).text : "-", diagnosis_of_sensor(run->diagnosis, i));
        add_count(&table, health.rejections, "rejection");
        add_count(&table, health.resets, "counter reset");
        add_count(&table, health.wraps, "wrap");
        if (health.silent && health.readings > 0)
            table_add(&table, "; silent since %s s", stamp_seconds(health.last_time).text);
        table_add(&table, "\n");
    }
    table_print(&table, stderr);
}

static void print_parameters(const Run *run) {
    const sheave_model *model = run->plan->model;
    TextTable table = {0};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_PARAMETERS); i++) {
        const char *name = sheave_model_name(model, SHEAVE_PARAMETERS, i);
        sheave_parameter_info stated = {.size = sizeof stated};
        double value, sd;
        if (!run_parameter(run, i, &stated, &value, &sd))
            continue;
        if (!table.text)
            table_add(&table, "\nparameter\testimate\tsd\tstated\tsd\n");
        const char *unit = sheave_model_unit(model, SHEAVE_PARAMETERS, i);
        table_add(&table, "%s%s%s%s\t%.6g\t%.2g\t%.6g\t%.2g\t%s\n", name, *unit ? " (" : "", unit, *unit ? ")" : "",
                  value, sd, stated.value, stated.sd, diagnosis_of_parameter(run->diagnosis, i));
    }
    table_print(&table, stderr);
}

static void print_offsets(const Run *run) {
    const sheave_model *model = run->plan->model;
    TextTable table = {0};
    for (int i = 0, quantity; i < sheave_model_count(model, SHEAVE_COLUMNS); i++) {
        const char *name = sheave_model_name(model, SHEAVE_COLUMNS, i);
        double value, sd;
        if (sheave_model_kind(model, SHEAVE_COLUMNS, i) != SHEAVE_KIND_OFFSET ||
            sheave_model_find(model, SHEAVE_QUANTITIES, name, &quantity, NULL) != SHEAVE_OK ||
            sheave_observer_quantity(run->observer, quantity, &value, &sd, NULL) != SHEAVE_OK)
            continue;
        if (!table.text)
            table_add(&table, "\noffset\testimate\tsd\n");
        table_add(&table, "%s\t%.6g\t%.2g\t%s\n", name, value, sd, sheave_model_unit(model, SHEAVE_COLUMNS, i));
    }
    table_print(&table, stderr);
}

static void print_levels(const Run *run) {
    const sheave_model *model = run->plan->model;
    TextTable table = {0};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_NOISE_LEVELS); i++) {
        LevelRange range;
        if (!diagnosis_of_level(run->diagnosis, i, &range) || range.most < 1.5 * range.least)
            continue;
        if (!table.text)
            table_add(&table, "\nadapted noise level\tat first\ttypical\tleast\tmost\n");
        table_add(&table, "%s\t%.3g\t%.2g\t%.2g\t%.2g\n", sheave_model_name(model, SHEAVE_NOISE_LEVELS, i),
                  range.stated, range.typical, range.least, range.most);
    }
    table_print(&table, stderr);
}

// Of the first columns in which tolerances matter. The page and --summary have them all.
static void print_budget(const Run *run) {
    for (int i = 0, printed = 0; i < run->plan->given_columns && printed < 8; i++) {
        const double *shares = budget_shares(run, i);
        if (!shares || shares[budget_sources(run) - 1] > 0.9)
            continue;
        fprintf(stderr, "%s  %s:", printed++ ? "" : "\nWhere the variance comes from\n",
                sheave_model_name(run->plan->model, SHEAVE_COLUMNS, i));
        const char *separator = "";
        for (int k = -1; (k = budget_next(run, shares, k)) >= 0; separator = ",")
            fprintf(stderr, "%s %.0f%% %s", separator, 100 * shares[k], budget_source(run, k));
        fputc('\n', stderr);
    }
}

static void print_errors(const Run *run) {
    const sheave_model *model = run->plan->model;
    TextTable table = {0};
    table_add(&table, "\nagainst the truth\tRMS error\tlargest\tNEES\twithin 3 sd\n");
    for (int i = 0; i < run->truth.count; i++) {
        const Score *score = &scorer_scores(run->scorer)[i];
        int column = run->truth.columns[i].column;
        const char *unit = sheave_model_unit(model, SHEAVE_COLUMNS, column);
        if (score->count == 0)
            continue;
        table_add(&table, "%s\t%s\t%s\t", sheave_model_name(model, SHEAVE_COLUMNS, column),
                  amount_text(score_rms(score), unit).text, amount_text(score->largest, unit).text);
        if (score->scaled > 0)
            table_add(&table, "%s\t%.1f%%\n", ratio_text(score_nees(score)).text, 100 * score_inside(score));
        else
            table_add(&table, "-\t-\n");
    }
    table_print(&table, stderr);
}

void print_summary(const Run *run, sheave_status status) {
    print_rows(run);
    if (run->plan->feed.sensors > 0)
        print_sensors(run);
    print_parameters(run);
    print_offsets(run);
    print_levels(run);
    print_budget(run);
    if (run_total_score(run).count > 0)
        print_errors(run);
    print_alarms(run);
    if (status == SHEAVE_OK && run->output_path && strcmp(run->output_path, "-") != 0)
        fprintf(stderr, "\nWrote %" PRId64 " row%s to %s\n", run->tally.written, plural(run->tally.written),
                run->output_path);
}
