// The fitted model, run on the first few logs as a user would run it.
#ifndef WORKBENCH_FIT_TRIAL_H
#define WORKBENCH_FIT_TRIAL_H

#include "workbench/workbench.h"

// Adds the causes for doubt that the runs give, one of each kind. `settings` give the fitted model.
sheave_status diagnose_fitted(const Workbench *workbench, const Texts *settings, Findings *findings,
                              sheave_error *error);

// Puts the runs into the task's report.
sheave_status report_fitted(const Workbench *workbench, const Texts *settings, sheave_error *error);

#endif
