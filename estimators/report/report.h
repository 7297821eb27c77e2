// A report: one HTML page that works offline. It shows a verdict, facts, tables, charts and any number of runs.
//
// Every call that returns nothing accepts a NULL report and then does nothing, so that a command needs no second path
// for when none was asked for. Such calls keep their failure for report_page(). Texts are copied, and
// reach the page as text, never as markup.
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "analysis/diagnosis/finding.h"
#include "analysis/review/review.h"

#include <sheave/observer.h>

typedef struct Report Report;

// Call it before the work starts: it fails if dygraphs is missing. `subject` heads the page, and `line` says how the
// work was asked for.
sheave_status report_create(const char *command, const char *subject, const char *line, Report **report,
                            sheave_error *error);

// Ends the report, and gives its page. Release that with free().
sheave_status report_page(Report *report, char **page, sheave_error *error);

void report_free(Report *report);

// ---- The verdict and the facts ----

typedef enum Tone {
    TONE_GOOD,
    TONE_NOTE,
    TONE_WARNING,
    TONE_BAD
} Tone;

// The page's first sentence. Without one, the page words its own from the gravest finding.
void report_headline(Report *report, const char *format, ...) PRINTF_LIKE(2);

// One sentence of the verdict. Runs add their own, on innovations, rejections, restarts, slack and the truth.
void report_finding(Report *report, Tone tone, const char *format, ...) PRINTF_LIKE(3);

// Each of them. After report_begin_run() they belong to that run.
void report_findings(Report *report, const Findings *findings);

// "This estimate looks sound." and the like, where `work` is "estimate".
typedef struct VerdictText {
    char text[80];
} VerdictText;
VerdictText verdict_text(Verdict verdict, const char *work);

// A short labelled fact, such as the filter's name. After report_begin_run() it belongs to that run.
void report_fact(Report *report, const char *label, const char *format, ...) PRINTF_LIKE(3);

// ---- Runs ----

// Starts a run, and ends the one before. The first `plotted` of the model's columns get plots. The model is needed only
// during this call. Memory and the size of the page are bounded, however long the run.
void report_begin_run(Report *report, const sheave_model *model, int plotted, const char *name);

// Call it after each step that succeeded: it takes the innovations, events and health.
void report_step(Report *report, sheave_observer *observer);

// One result row, with an entry for each of the model's columns. `truth` is NULL, or holds NaN where there is none.
// Rows come in order of time, but need not keep pace with the steps: smoothed ones come after them all.
void report_result(Report *report, int64_t time, const double *values, const double *sds, const double *truth);

// Adds the finished review of the present run's rows, which may be NULL.
void report_review(Report *report, const Review *review);

// ---- Tables: cells fill the rows from left to right ----

// `headings` ends with NULL. `note` may be NULL.
void report_table(Report *report, const char *title, const char *note, const char *const *headings);
void report_cell(Report *report, const char *format, ...) PRINTF_LIKE(2);

// ---- Charts ----

// Labelled values side by side on one axis, each with an interval, such as parameters with their confidence intervals.
// `axis` names the axis and its unit. A line is drawn at `reference` unless that is NaN.
void report_intervals(Report *report, const char *title, const char *axis, bool logarithmic, double reference);

// `low` and `high` may be NaN. A muted value is drawn in grey: a baseline, or an undetermined parameter.
void report_interval(Report *report, const char *label, double value, double low, double high, bool muted);

// Curves over one x axis, such as the cost at each iteration. Points with the same `curve` are joined in order.
void report_curves(Report *report, const char *title, const char *x_axis, const char *y_axis, bool logarithmic);
void report_point(Report *report, const char *curve, double x, double y);

// A point with a bar from `low` to `high`, which may be NaN.
void report_ranged_point(Report *report, const char *curve, double x, double y, double low, double high);

// Marks the present chart's value or curve of that name as the one to choose. It is drawn on top of the others.
void report_choice(Report *report, const char *name);

// For a run: a strip for each label, which shows when it was in a state. That is "slack", "raised" or "unknown".
void report_spans(Report *report, const char *title);
void report_span(Report *report, const char *label, const char *state, int64_t from, int64_t to);

#endif
