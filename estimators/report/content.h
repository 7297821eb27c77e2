// What a report holds until it is written. The page's script draws everything from one JSON object.
#ifndef REPORT_CONTENT_H
#define REPORT_CONTENT_H

#include "report/report.h"
#include "report/run.h"

#include <jansson.h>

struct Report {
    char *dygraphs;
    json_t *root;
    json_t *scope;           // the root or the present run: it takes facts and findings
    json_t *block, *entries; // the present table or chart, and its entries
    Tone gravest;
    bool out_of_memory;
    ReportRun *runs; // the latest first
};

// A text for the page. What could end a script, and all beyond ASCII, is percent-encoded for the browser to decode,
// because a file's name need not be valid UTF-8.
json_t *content_text(const char *text);

// null for what is not finite.
json_t *content_number(double value);

// Both take over `value`, which is NULL if memory ran out.
void content_set(Report *report, json_t *object, const char *key, json_t *value);
void content_append(Report *report, json_t *list, json_t *value);

// Starts a table or a chart, and gives its object for the caller to add to.
json_t *content_block(Report *report, const char *kind, const char *title);

// page.c
sheave_status page_read_dygraphs(char **script, sheave_error *error);

// totals.c: the facts and tables of the present run.
void totals_of_run(Report *report, ReportRun *run);

// plots.c: adds a run's traces to its part of the page, in place of any added before.
void plots_of_run(Report *report, ReportRun *run);

// rig.c: a run's drawing. The last adds the poses of all runs to the page, once they have ended.
void rig_begin(Report *report, ReportRun *run, const sheave_model *model);
void rig_add_truth(RunRig *rig, int64_t time, const double *values, const double *truth);
void rig_end(Report *report, ReportRun *run);
void rig_free(RunRig *rig);
void rigs_of_runs(Report *report);

// run.c
void run_end(Report *report);

#endif
