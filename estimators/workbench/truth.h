// True values to score against.
#ifndef WORKBENCH_TRUTH_H
#define WORKBENCH_TRUTH_H

#include "analysis/score.h"
#include "workbench/inputs.h"
#include "workbench/quaternions.h"

// A file of true values for some of the model's columns. Cell i of its rows is column i.
typedef struct Truth {
    Log *log;
    TruthColumns held;     // its `rows` are the ones to score against
    ScoredColumn *columns; // [count] those that the file holds
    int count;
} Truth;

// `origin` is that of the log's clock. Close the truth even if this fails.
sheave_status truth_open(Task *task, const sheave_model *model, const LogFile *file, int64_t origin, Truth *truth,
                         sheave_error *error);
void truth_close(Truth *truth);

// The same with no `columns`, for any list: cell i of its rows is entry i.
sheave_status truth_open_list(Task *task, const sheave_model *model, sheave_list list, const LogFile *file,
                              int64_t origin, Truth *truth, sheave_error *error);

// One truth for each of the task's runs. A path's leading % stands for the log without its extension.
sheave_status truth_for_each_run(const Task *task, const LogFile *truth, const LogFile **truths, sheave_error *error);

// Makes the task's columns the model's own, and after them every other quantity that one of the truths holds. It
// changes nothing if there is no such quantity. A truth that is a stream can be read only once, and is passed over.
sheave_status truth_widen_columns(Task *task, const sheave_model *model, const LogFile *truths, int count,
                                  bool *widened, sheave_error *error);

#endif
