// Opening what a task names: the model, its logs and a truth.
#ifndef WORKBENCH_INPUTS_H
#define WORKBENCH_INPUTS_H

#include "analysis/score.h"
#include "workbench/task.h"

// Loads the task's model with its settings and columns, and checks its log: section.
sheave_status load_model(const Task *task, bool simulation, sheave_model **model, sheave_error *error);

// Whether simulate.inputs gives the input.
bool is_scripted(const sheave_model *model, const char *input);

// Names each input that a simulation without a log takes as 0.
void warn_of_idle_inputs(Task *task, const sheave_model *model);

// The length of a path without its extension.
int stem_length(const char *path);

// Adds to the task's inputs the model's files (it may be NULL) and those of its runs.
sheave_status list_inputs(Task *task, const sheave_model *model, sheave_error *error);

// Opens a log of the columns given. Its warnings are the task's, and a stop ends a wait for it.
sheave_status open_columns(Task *task, const RunFiles *run, const LogColumn *columns, int count, const Node *section,
                           LogClock clock, Log **log, sheave_error *error);

// Opens a log whose rows hold the model's inputs, then its sensors. `clock` is zero, unless a stream is resumed.
sheave_status open_log(Task *task, const sheave_model *model, const RunFiles *run, LogClock clock, Log **log,
                       sheave_error *error);

// A file of true values for some of the model's columns. Cell i of its rows is column i.
typedef struct Truth {
    Log *log;
    ScoredColumn *columns; // [count] those that the file holds
    int count;
} Truth;

// `origin` is that of the log's clock. Close the truth even if this fails.
sheave_status truth_open(Task *task, const sheave_model *model, const LogFile *file, int64_t origin, Truth *truth,
                         sheave_error *error);
void truth_close(Truth *truth);

#endif
