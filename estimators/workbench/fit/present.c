#include "workbench/fit/present.h"

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/diagnosis/thresholds.h"
#include "analysis/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// The result goes to the terminal and to the page in the same words.
typedef struct Audience {
    Arena *arena;
    const Study *study;
    const Fit *fit;
    Account *account;
} Audience;

static void add_row(Audience *audience, const char *const *cells) {
    account_row(audience->arena, audience->account, cells);
}

static void begin_table(Audience *audience, const char *title, const char *note, const char *const *headings) {
    account_table(audience->arena, audience->account, title, note, headings);
}

static void tell(Audience *audience, const char *kind, Grade grade, const Texts *subjects, const char *sentence) {
    finding_add(audience->arena, &audience->account->findings, kind, grade, subjects, "%s", sentence);
}

// ---- Tables ----

// A parameter to the second digit of its sd, and a noise level to two digits.
static const char *number(Arena *arena, const Fitted *fitted, double value) {
    double digits = fitted->parameter < 0 ? 2 : floor(log10(fabs(value))) - floor(log10(fitted->sd)) + 2;
    return to_digits(arena, value, (int)fmin(fmax(digits, 2), 15));
}

static const char *remark(Arena *arena, const Fitted *fitted) {
    switch (fitted->verdict) {
    case FIT_UNDETERMINED:
        return "undetermined";
    case FIT_CONFOUNDED:
        return arena_print(arena, "cannot be told from %s", fitted->partners);
    case FIT_NEGLIGIBLE:
        return "this or less";
    case FIT_KEPT:
        return "kept";
    case FIT_WEAK:
        return "weakly determined";
    case FIT_AT_BOUND:
        return "at its bound";
    default:
        if (fitted->time > 0)
            return arena_print(arena, "%sdies away in %s", fitted->added ? "new; " : "",
                               amount_text(fitted->time, "s").text);
        return fitted->added ? "new" : fitted->logs_differ ? "differs between logs" : "";
    }
}

static void show_values(Audience *audience) {
    Arena *arena = audience->arena;
    bool noise = fit_is_of_noise(audience->fit);
    begin_table(audience, noise ? "Noise levels" : "Parameters", NULL,
                (const char *[]){noise ? "noise level" : "parameter", "stated", "fitted", "95% from", "to", "", NULL});
    FOR_EACH (fitted, audience->fit->values) {
        bool bounded = !isnan(fitted->low);
        add_row(audience,
                (const char *[]){
                    *fitted->unit ? arena_print(arena, "%s (%s)", fitted->name, fitted->unit) : fitted->name,
                    fitted->added ? "-" : to_digits(arena, fitted->stated, noise ? 3 : 8),
                    fitted->verdict == FIT_UNDETERMINED ? "-" : number(arena, fitted, fitted->value),
                    bounded ? number(arena, fitted, fitted->low) : "-",
                    !isnan(fitted->high) ? number(arena, fitted, fitted->high) : "-", remark(arena, fitted), NULL});
    }
}

// Sensors of one unit share the prefix that suits the largest of their errors.
static Prefix prefix_of_misfits(const sheave_model *model, const Misfit *misfits, const char *unit) {
    double largest = 0;
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++)
        if (misfits[i].readings && strcmp(sheave_model_unit(model, SHEAVE_SENSORS, i), unit) == 0)
            largest = fmax(largest, misfits[i].rms);
    return prefix_for(largest, unit);
}

static void show_sensors(Audience *audience) {
    const sheave_model *model = audience->study->model;
    begin_table(audience, "Sensors", "How far readings lay from their predictions, before and after the fit.",
                (const char *[]){"sensor", "readings", "RMS innovation", "after", "consistency", "after", NULL});
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        const Misfit *before = &audience->fit->before[i], *after = &audience->fit->after[i];
        const char *unit = sheave_model_unit(model, SHEAVE_SENSORS, i);
        Prefix prefix = prefix_of_misfits(model, audience->fit->before, unit);
        add_row(audience,
                (const char *[]){sheave_model_name(model, SHEAVE_SENSORS, i),
                                 arena_print(audience->arena, "%" PRId64, after->readings),
                                 before->readings ? amount_with(prefix, before->rms, unit).text : "-",
                                 after->readings ? amount_with(prefix, after->rms, unit).text : "-",
                                 ratio_text(before->consistency).text, ratio_text(after->consistency).text, NULL});
    }
}

// ---- Findings ----

// `advice` follows the names, if there are any.
static void tell_of(Audience *audience, const char *kind, Grade grade, const char *opening, const Texts *names,
                    const char *advice) {
    if (names->count > 0)
        tell(audience, kind, grade, names,
             arena_print(audience->arena, "%s %s. %s", opening, texts_in_words(audience->arena, names), advice));
}

static void tell_of_values(Audience *audience) {
    Arena *arena = audience->arena;
    Texts by_verdict[FIT_UNDETERMINED + 1] = {{0}}, far = {0};
    FOR_EACH (fitted, audience->fit->values) {
        texts_add(arena, &by_verdict[fitted->verdict], fitted->name);
        if (fitted->parameter >= 0 && fit_contradicts(fitted))
            texts_add(arena, &far, fitted->name);
    }
    if (!audience->fit->held_out.worse)
        tell_of(audience, "undetermined", fit_is_of_noise(audience->fit) ? GRADE_NOTE : GRADE_CARE,
                "The logs cannot determine", &by_verdict[FIT_UNDETERMINED], "What the model states is kept.");
    tell_of(audience, "level_kept", GRADE_NOTE, "Less would cover these logs, but the stated level is kept for",
            &by_verdict[FIT_KEPT],
            "No one level suits every horizon, so the model lacks something, and another motion may show more of it.");
    tell_of(audience, "confounded", GRADE_CARE, "The logs give only a combination of", &by_verdict[FIT_CONFOUNDED],
            "Measure one by other means, or log a motion that parts them.");
    tell_of(audience, "weakly_determined", GRADE_NOTE, "The logs say little about", &by_verdict[FIT_WEAK],
            "Longer or livelier ones would say more.");
    tell_of(audience, "at_bound", GRADE_CARE, "A bound holds", &by_verdict[FIT_AT_BOUND], "The logs would go further.");
    tell_of(audience, "far_from_stated", GRADE_CARE, "The stated sd was exceeded threefold by", &far,
            "Check units and signs.");
    tell_of(audience, "zero_level", GRADE_NOTE, "No factor can change the 0 of", &audience->fit->zero_levels,
            "Give a first guess to have it tuned.");
}

static void tell_of_sensors(Audience *audience) {
    const sheave_model *model = audience->study->model;
    const Fit *fit = audience->fit;
    Texts noisy = noisy_sensors(audience->arena, model, fit), rejected = {0};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        if (fit->after[i].rejected > fit->after[i].readings / 20)
            texts_add(audience->arena, &rejected, sheave_model_name(model, SHEAVE_SENSORS, i));
    }
    if (!findings_suggest_mistake(&audience->account->findings))
        tell_of(audience, "still_disagrees", GRADE_CARE, "The model still disagrees with", &noisy,
                fit_is_of_noise(fit) ? "`sheave check MODEL LOG` looks for the cause."
                                     : "If `sheave check MODEL LOG` finds no mistake, tune the noise with --noise.");
    tell_of(audience, "gated_out", GRADE_CARE, "The gate rejected over 5% of the readings of", &rejected,
            "They took no part; try without the gate.");
}

// ---- What was held out ----

// Over the judged sensors, the geometric mean of the ratio of their errors, and the means of their consistencies.
typedef struct Gains {
    double ratio, before, after, readings;
    int typical; // the sensor whose ratio is the nearest to that, or -1 if none was judged
} Gains;

static Gains gains_of(const HeldOut *held, int sensors) {
    Gains gains = {.typical = -1};
    int judged = 0;
    for (int i = 0; held->before && held->after && i < sensors; i++) {
        const Misfit *before = &held->before[i], *after = &held->after[i];
        if (!(before->rms > 0 && after->rms > 0))
            continue;
        judged++;
        gains.ratio += log(after->rms / before->rms);
        gains.readings += (double)after->readings;
        gains.before += before->consistency;
        gains.after += after->consistency;
    }
    double nearest = INFINITY;
    for (int i = 0; judged && i < sensors; i++) {
        double distance = fabs(log(held->after[i].rms / held->before[i].rms) - gains.ratio / judged);
        gains.typical = distance < nearest ? i : gains.typical;
        nearest = fmin(nearest, distance);
    }
    return (Gains){exp(gains.ratio / judged), gains.before / judged, gains.after / judged, gains.readings,
                   gains.typical};
}

static const char *horizon_in_words(Arena *arena, const HeldOut *held) {
    return held->horizon > 0 ? arena_print(arena, "%s", amount_text(held->horizon, "s").text) : "one reading";
}

static void tell_of_held_out(Audience *audience) {
    Arena *arena = audience->arena;
    const sheave_model *model = audience->study->model;
    const HeldOut *held = &audience->fit->held_out;
    Gains gains = gains_of(held, sheave_model_count(model, SHEAVE_SENSORS));
    if (held->worse)
        tell(audience, "no_gain", GRADE_CARE, NULL,
             "The fitted values predicted the readings that were held out worse than the stated ones, which are kept. "
             "The logs may contradict each other, or the model; `sheave check MODEL LOG` looks for a mistake.");
    if (gains.typical < 0 || held->worse)
        return;
    bool noise = fit_is_of_noise(audience->fit);
    double percent = round(100 * fabs(1 - gains.ratio));
    const char *unit = sheave_model_unit(model, SHEAVE_SENSORS, gains.typical);
    const char *errors = arena_print(arena, "the error of predictions %s ahead", horizon_in_words(arena, held));
    const char *change =
        percent == 0 || fabs(log(gains.ratio)) < 1 / sqrt(gains.readings)
            ? arena_print(arena, "left %s much as it was", errors)
            : arena_print(arena, "%s %s by %.0f%% (%s: from %s to %s)", gains.ratio < 1 ? "cut" : "raised", errors,
                          percent, sheave_model_name(model, SHEAVE_SENSORS, gains.typical),
                          amount_text(held->before[gains.typical].rms, unit).text,
                          amount_text(held->after[gains.typical].rms, unit).text);
    const char *honesty = arena_print(arena, ", and took their consistency from %s to %s",
                                      ratio_text(gains.before).text, ratio_text(gains.after).text);
    finding_add(arena, &audience->account->findings, "held_out", GRADE_NOTE, NULL,
                "On %s that it held out, the fit %s%s.", held->by_logs ? "logs" : "rows", change, noise ? honesty : "");
}

// For the page alone; the terminal has the finding.
static void tabulate_held_out(const Audience *audience, Report *report) {
    const sheave_model *model = audience->study->model;
    const HeldOut *held = &audience->fit->held_out;
    Gains gains = gains_of(held, sheave_model_count(model, SHEAVE_SENSORS));
    if (gains.typical < 0) {
        report_fact(report, "Error on held-out data", "not known: too few readings to hold any out");
        return;
    }
    report_fact(report, "Error on held-out data", "%+.0f%%%s", round(100 * (gains.ratio - 1)) + 0.0,
                held->worse ? ", so the stated values are kept" : "");
    report_table(report, "What the fit gained on held-out data",
                 arena_print(audience->arena,
                             "Predictions %s ahead, on %s that took no part in the fit. Consistency should be near 1.",
                             horizon_in_words(audience->arena, held), held->by_logs ? "logs" : "rows"),
                 (const char *[]){"sensor", "readings", "RMS error, stated", "fitted", "change", "consistency, stated",
                                  "fitted", NULL});
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        const Misfit *before = &held->before[i], *after = &held->after[i];
        const char *unit = sheave_model_unit(model, SHEAVE_SENSORS, i);
        if (!(before->rms > 0 && after->rms > 0))
            continue;
        Prefix prefix = prefix_of_misfits(model, held->before, unit);
        report_cell(report, "%s", sheave_model_name(model, SHEAVE_SENSORS, i));
        report_cell(report, "%" PRId64, after->readings);
        report_cell(report, "%s", amount_with(prefix, before->rms, unit).text);
        report_cell(report, "%s", amount_with(prefix, after->rms, unit).text);
        report_cell(report, "%+.0f%%", round(100 * (after->rms / before->rms - 1)) + 0.0);
        report_cell(report, "%s", ratio_text(before->consistency).text);
        report_cell(report, "%s", ratio_text(after->consistency).text);
    }
}

// New noise counts if the model had been far too sure of itself without it.
static void tell_of_growth(Audience *audience) {
    const Fit *fit = audience->fit;
    Gains gains = gains_of(&fit->held_out, sheave_model_count(audience->study->model, SHEAVE_SENSORS));
    Texts grown = {0};
    FOR_EACH (level, fit->values)
        if (level->parameter < 0 && (level->added ? gains.before > TOO_LARGE : level->value > 10 * level->stated))
            texts_add(audience->arena, &grown, level->name);
    tell_of(audience, "far_from_stated", GRADE_CARE, "The logs need far more noise than the model had, in", &grown,
            "Noise can cover up a mistake; `sheave check MODEL LOG` looks for one.");
}

static void tell_of_horizon(Audience *audience) {
    const Fit *fit = audience->fit;
    if (fit->horizon > 0)
        finding_add(audience->arena, &audience->account->findings, "long_horizon", GRADE_NOTE, NULL,
                    "The fit went by readings %s apart, since what suits one row need not hold that far.",
                    amount_text(fit->horizon, "s").text);
    else if (fit->covered > 0)
        finding_add(audience->arena, &audience->account->findings, "long_horizon", GRADE_NOTE, NULL,
                    "What suits one row did not hold over %s, so the noise was raised to cover that.",
                    amount_text(fit->covered, "s").text);
}

// ---- Charts ----

static double charted(const Fitted *fitted, double value) {
    return fitted->parameter < 0 ? value / fitted->stated : (value - fitted->stated) / fitted->stated_sd;
}

static void draw(const Fit *fit, Report *report) {
    bool noise = fit_is_of_noise(fit);
    report_intervals(report, "Fitted values with their 95% intervals",
                     noise ? "times the stated level" : "change, in stated standard deviations", noise, noise ? 1 : 0);
    FOR_EACH (fitted, fit->values)
        report_interval(report, fitted->name, charted(fitted, fitted->value), charted(fitted, fitted->low),
                        charted(fitted, fitted->high), fitted->verdict == FIT_UNDETERMINED);
    report_curves(report, "The search", "pass over the logs", "mean of (innovation / sd)²", true);
    FOR_EACH (pass, fit->history)
        report_point(report, "all sensors", pass->number, pass->consistency);
}

void present_fit(const Task *task, const Study *study, const Fit *fit, Account *account) {
    Report *report = task->report;
    Audience audience = {.arena = task->arena, .study = study, .fit = fit, .account = account};
    int found = 0;
    FOR_EACH (fitted, fit->values)
        found += fitted->verdict == FIT_DETERMINED;
    account->headline =
        arena_print(audience.arena, "%d of %d %s%s determined from %" PRId64 " rows in %d log%s.", found,
                    fit->values.count, fit_is_of_noise(fit) ? "noise level" : "parameter", plural(fit->values.count),
                    study_rows(study), study->log_count, plural(study->log_count));
    report_fact(report, "Passes over the logs", "%d", fit->passes);
    show_values(&audience);
    show_sensors(&audience);
    if (!fit->converged)
        tell(&audience, "not_converged", GRADE_UNRELIABLE, NULL,
             "The search stopped before it had settled. Fit again, starting from this result.");
    tell_of_held_out(&audience);
    tell_of_growth(&audience);
    tell_of_horizon(&audience);
    tell_of_values(&audience);
    tell_of_sensors(&audience);
    account_report(audience.arena, account, report);
    tabulate_held_out(&audience, report);
    draw(fit, report);
}
