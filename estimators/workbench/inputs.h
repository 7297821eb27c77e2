// Opening what a task names: the model and its logs.
#ifndef WORKBENCH_INPUTS_H
#define WORKBENCH_INPUTS_H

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

// Completes a request with the run's files and the task's callbacks, and opens it.
sheave_status open_for_task(Task *task, const RunFiles *run, LogRequest request, Log **log, sheave_error *error);

// Opens a log of the columns given. Its warnings are the task's, and a stop ends a wait for it.
sheave_status open_columns(Task *task, const RunFiles *run, const LogColumn *columns, int count, const Node *section,
                           LogClock clock, Log **log, sheave_error *error);

// Opens a log whose rows hold the model's inputs, then its sensors. `clock` is zero, unless a stream is resumed.
sheave_status open_log(Task *task, const sheave_model *model, const RunFiles *run, LogClock clock, Log **log,
                       sheave_error *error);

// The same, with the clock and the keys for late rows and waiting as the request has them.
sheave_status open_log_with(Task *task, const sheave_model *model, const RunFiles *run, LogRequest request, Log **log,
                            sheave_error *error);

#define TRUTH_NAME "truth" // under log.files

// Visits each heading that the model would look for in that file of a log, or in a truth if it is NULL.
sheave_status list_headings(const sheave_model *model, const LogFile *file,
                            void (*visit)(void *context, const char *heading), void *context, sheave_error *error);

#endif
