// What is kept of one run: thinned traces for the plots, and totals over every row for the verdict.
#ifndef REPORT_RUN_H
#define REPORT_RUN_H

#include "analysis/review/spans.h"
#include "core/arena.h"
#include "report/trace.h"

#include <jansson.h>

typedef enum ColumnKind {
    COLUMN_POSITION, // angles too
    COLUMN_VELOCITY,
    COLUMN_TENSION,
    COLUMN_UNPLOTTED, // a line's mode, or a column that only the review asked for
    COLUMN_PARAMETER,
    COLUMN_OTHER
} ColumnKind;

// Errors or innovations, beside the standard deviations that were claimed for them.
typedef struct Misses {
    int64_t count;
    double squares, largest;
    int64_t judged;     // those with an sd, which the rest is about
    int64_t within_two; // sds
    double consistency; // the sum of (miss / sd)^2
} Misses;

typedef struct RunColumn {
    const char *name, *unit, *part;
    ColumnKind kind;
    Trace estimate, error; // the value and its sd
    Trace truth;
    Misses errors;
    double value, sd;         // in the last row
    double stated, stated_sd; // for a parameter: what the model file says
} RunColumn;

typedef struct RunSensor {
    const char *name, *unit;
    Trace used, rejected; // the innovation and its sd
    Misses innovations;
    int64_t readings, rejections;
} RunSensor;

typedef struct RunBody {
    const char *name, *label;     // its path is shown only if it has a label
    int position[3], velocity[3]; // columns, or -1
    Trace path, true_path;        // x, y, z
    bool circles;
    double centre[3]; // of its orbit
} RunBody;

typedef struct RunRig RunRig;

typedef struct ReportRun ReportRun;
struct ReportRun {
    ReportRun *earlier;
    Arena arena;
    json_t *content; // its part of the page
    bool ended;
    int up; // the axis that gravity acts along, or 2
    LIST(RunColumn) columns;
    LIST(RunSensor) sensors;
    LIST(RunBody) bodies;
    LIST(Trace *) traces; // all of the above
    int64_t rows, first_time, last_time;
    int64_t steps;
    Spans restarts;
    RunRig *rig; // NULL if there is nothing to draw
};

// Thins the traces of a run and all earlier ones to about `samples` in all.
void runs_thin(ReportRun *latest, int samples);

void run_free(ReportRun *run);

#endif
