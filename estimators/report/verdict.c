// Judges a run in plain words, from totals over all of its rows.
#include "content.h"

#include "analysis/wording.h"

#include <inttypes.h>
#include <math.h>

// Sizes are RMS ratios of misses to their sds, which would be 1 if the noise settings were right.
static const double SIZE_DOUBTFUL = 2, SIZE_WRONG = 5, SIZE_CAUTIOUS = 1.0 / 3;
static const double REJECTIONS_DOUBTFUL = 0.01, REJECTIONS_WRONG = 0.2;

enum {
    FEWEST_JUDGED = 10,
    NAMES_SHOWN = 4
};

// A few names for a sentence, with the most extreme figure among them.
typedef struct Names {
    const char *first[NAMES_SHOWN];
    int count;
    double largest;
    char text[400];
} Names;

static void names_add(Names *names, const char *name, double figure) {
    if (names->count < NAMES_SHOWN)
        names->first[names->count] = name;
    names->count++;
    names->largest = fmax(names->largest, figure);
}

static const char *names_text(Names *names) {
    int shown = names->count <= NAMES_SHOWN ? names->count : NAMES_SHOWN - 1, length = 0;
    for (int i = 0; i < shown; i++) {
        const char *before = i == 0 ? "" : i == names->count - 1 ? " and " : ", ";
        length += sprintf(names->text + length, "%s%.80s", before, names->first[i]);
    }
    if (shown < names->count)
        sprintf(names->text + length, " and %d more", names->count - shown);
    return names->text;
}

static const char *up_to(const Names *names) {
    return names->count > 1 ? "up to " : "";
}

static double size_of(const Misses *misses) {
    return sqrt(misses->consistency / (double)misses->judged);
}

static double rms_of(const Misses *misses) {
    return sqrt(misses->squares / (double)misses->count);
}

static double percent(int64_t part, int64_t whole) {
    return 100 * (double)part / (double)whole;
}

static void judge_innovations(Report *report, Run *run) {
    Names large = {0}, small = {0};
    int64_t judged = 0, within = 0;
    FOR_EACH (sensor, run->sensors) {
        const Misses *misses = &sensor->innovations;
        if (misses->judged < FEWEST_JUDGED)
            continue;
        judged += misses->judged;
        within += misses->within_two;
        if (size_of(misses) > SIZE_DOUBTFUL)
            names_add(&large, sensor->name, size_of(misses));
        else if (size_of(misses) < SIZE_CAUTIOUS)
            names_add(&small, sensor->name, size_of(misses));
    }
    if (large.count)
        report_finding(report, large.largest > SIZE_WRONG ? TONE_BAD : TONE_WARNING,
                       "The readings of %s miss their predictions by %s%.1f times what the noise settings allow. Look "
                       "for a wrong sign, unit or dimension in the model; if there is none, try sheave fit --noise.",
                       names_text(&large), up_to(&large), large.largest);
    else if (judged)
        report_finding(report, TONE_GOOD,
                       "The readings agree with the model: %.1f%% of the innovations lie within two standard "
                       "deviations, where 95%% or more should.",
                       percent(within, judged));
    else if (run->steps)
        report_finding(report, TONE_WARNING, "Too few readings corrected the estimate to tell whether the model fits.");
    if (small.count)
        report_finding(report, TONE_NOTE,
                       "The readings of %s lie much nearer their predictions than the noise settings expect, so the "
                       "error bands may be wider than they need be.",
                       names_text(&small));
}

static void judge_readings(Report *report, Run *run) {
    Names unread = {0}, silent = {0}, rejected = {0}, reset = {0};
    int64_t rejections = 0;
    FOR_EACH (sensor, run->sensors) {
        if (sensor->enabled && sensor->readings == 0)
            names_add(&unread, sensor->name, 0);
        else if (sensor->enabled && sensor->silent)
            names_add(&silent, sensor->name, 0);
        if (sensor->rejections)
            names_add(&rejected, sensor->name, (double)sensor->rejections / (double)sensor->readings);
        if (sensor->resets)
            names_add(&reset, sensor->name, 0);
        rejections += sensor->rejections;
    }
    if (unread.count)
        report_finding(report, TONE_WARNING, "The log holds no reading of %s.", names_text(&unread));
    if (silent.count)
        report_finding(report, TONE_WARNING, "The readings of %s stop before the log ends.", names_text(&silent));
    if (rejected.count) {
        Tone tone = rejected.largest > REJECTIONS_DOUBTFUL ? TONE_WARNING : TONE_NOTE;
        report_finding(report, rejected.largest > REJECTIONS_WRONG ? TONE_BAD : tone,
                       "The filter rejected %" PRId64 " reading%s of %s: %s%s%% of a sensor's readings.", rejections,
                       plural(rejections), names_text(&rejected), up_to(&rejected),
                       amount_text(100 * rejected.largest, "").text);
    }
    if (reset.count)
        report_finding(report, TONE_NOTE, "The count of %s was reset, and took a new zero.", names_text(&reset));
}

static void judge_restarts(Report *report, Run *run) {
    if (run->failures)
        report_finding(report, TONE_BAD, "The estimate failed and started again %" PRId64 " time%s.", run->failures,
                       plural(run->failures));
    if (run->gaps)
        report_finding(report, TONE_WARNING, "The estimate started again after %" PRId64 " gap%s in the log.",
                       run->gaps, plural(run->gaps));
}

static void judge_lines(Report *report, Run *run) {
    Names slack = {0};
    int64_t episodes = 0;
    const RunLine *longest = NULL;
    FOR_EACH (line, run->lines)
        if (line->episodes) {
            names_add(&slack, line->name, 0);
            episodes += line->episodes;
            longest = longest && longest->slack_time >= line->slack_time ? longest : line;
        }
    if (longest)
        report_finding(report, TONE_NOTE,
                       "By the estimate, %s went slack %" PRId64 " time%s; %s was slack%s for %s in all.",
                       names_text(&slack), episodes, plural(episodes), slack.count > 1 ? longest->name : "it",
                       slack.count > 1 ? " longest," : "", amount_text((double)longest->slack_time / 1e9, "s").text);
}

// Whether the sd over the last quarter of the run never comes down to its peak in the second quarter.
static bool keeps_growing(const Trace *trace) {
    double earlier = 0, late = INFINITY;
    for (int i = 0; i < trace->count; i++) {
        int64_t quarter = 4 * trace->samples[i].row / trace->rows;
        double sd = trace->samples[i].channels[1];
        if (quarter == 1)
            earlier = fmax(earlier, sd);
        if (quarter == 3)
            late = fmin(late, sd);
    }
    return earlier > 1e-9 && isfinite(late) && late > 1.15 * earlier;
}

static void judge_columns(Report *report, Run *run) {
    Names drifting = {0}, moved = {0};
    FOR_EACH (column, run->columns) {
        if (column->kind == COLUMN_POSITION && keeps_growing(&column->estimate))
            names_add(&drifting, column->name, 0);
        if (column->stated_sd > 0 && run->rows && fabs(column->value - column->stated) > 3 * column->stated_sd)
            names_add(&moved, column->name, fabs(column->value - column->stated) / column->stated_sd);
    }
    if (drifting.count)
        report_finding(report, TONE_NOTE,
                       "The uncertainty of %s is still growing at the end; sheave check tells whether the sensors can "
                       "bound it.",
                       names_text(&drifting));
    if (moved.count)
        report_finding(report, TONE_WARNING,
                       "The estimate of %s ended %s%.1f stated standard deviations from the model's value. Either that "
                       "value is wrong, or it makes up for something that the model lacks.",
                       names_text(&moved), up_to(&moved), moved.largest);
}

static void judge_errors(Report *report, Run *run) {
    Names large = {0};
    int64_t judged = 0, within = 0;
    FOR_EACH (column, run->columns) {
        const Misses *misses = &column->errors;
        if (misses->judged < FEWEST_JUDGED || (column->kind != COLUMN_POSITION && column->kind != COLUMN_VELOCITY))
            continue;
        judged += misses->judged;
        within += misses->within_two;
        // Both tests, because a few rows at a start that is stated as exact can swamp the mean.
        if (size_of(misses) > SIZE_DOUBTFUL && percent(misses->within_two, misses->judged) < 85)
            names_add(&large, column->name, size_of(misses));
    }
    if (large.count)
        report_finding(report, TONE_WARNING,
                       "The error bands of %s are too narrow: against the truth, the errors are %s%.1f times the "
                       "standard deviation.",
                       names_text(&large), up_to(&large), large.largest);
    else if (judged)
        report_finding(report, TONE_GOOD,
                       "The error bands hold: the true motion lies within two standard deviations "
                       "%.1f%% of the time.",
                       percent(within, judged));
}

// The RMS length of a vector's error, over the components that have a truth.
static void state_error(Report *report, Run *run, const char *body, const char *what, const int *columns) {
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

static void state_facts(Report *report, Run *run) {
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

static void tabulate_errors(Report *report, Run *run) {
    report_table(report, "Errors against the truth", "Error ÷ sd is an RMS ratio, and should be near 1.",
                 (const char *[]){"Quantity", "RMS error", "Largest", "Error ÷ sd", "Within 2 sd", NULL});
    FOR_EACH (column, run->columns) {
        if (!column->errors.count)
            continue;
        report_cell(report, "%s", column->name);
        report_cell(report, "%s", amount_text(rms_of(&column->errors), column->unit).text);
        report_cell(report, "%s", amount_text(column->errors.largest, column->unit).text);
        consistency_cells(report, &column->errors);
    }
}

static void tabulate_sensors(Report *report, Run *run) {
    report_table(report, "Sensors", "A count that has not changed and tells nothing new is read, but not used.",
                 (const char *[]){"Sensor", "Read", "Used", "Rejected", "RMS innovation", "Innovation ÷ sd",
                                  "Within 2 sd", NULL});
    FOR_EACH (sensor, run->sensors) {
        const Misses *misses = &sensor->innovations;
        report_cell(report, "%s", sensor->name);
        report_cell(report, "%" PRId64, sensor->readings);
        report_cell(report, "%" PRId64, misses->count);
        report_cell(report, "%" PRId64, sensor->rejections);
        report_cell(report, "%s", misses->count ? amount_text(rms_of(misses), sensor->unit).text : "–");
        consistency_cells(report, misses);
    }
}

// The value gets as many places as its uncertainty deserves.
static void uncertain_cell(Report *report, double value, double sd, const char *unit) {
    int places = (int)fmin(fmax(0, 1 - floor(log10(sd))), 15);
    report_cell(report, "%.*f ± %.*f %s", places, value, places, sd, unit);
}

static void tabulate_parameters(Report *report, Run *run) {
    report_table(report, "Estimated parameters", "Each value is given with one standard deviation.",
                 (const char *[]){"Parameter", "In the model", "At the end", NULL});
    FOR_EACH (column, run->columns) {
        if (!(column->stated_sd > 0))
            continue;
        report_cell(report, "%s", column->name);
        uncertain_cell(report, column->stated, column->stated_sd, column->unit);
        uncertain_cell(report, column->value, column->sd, column->unit);
    }
}

void verdict_on_run(Report *report, Run *run) {
    judge_restarts(report, run);
    judge_innovations(report, run);
    judge_errors(report, run);
    judge_readings(report, run);
    judge_columns(report, run);
    judge_lines(report, run);
    state_facts(report, run);
    if (run->steps)
        tabulate_sensors(report, run);
    if (run->rows) {
        tabulate_errors(report, run);
        tabulate_parameters(report, run);
    }
}
