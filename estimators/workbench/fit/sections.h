// A fit's part of the summary, which a check's forecast and tuning share.
#ifndef WORKBENCH_FIT_SECTIONS_H
#define WORKBENCH_FIT_SECTIONS_H

#include "analysis/fit/fit.h"
#include "workbench/summary.h"

void summarize_fit(Section to, const sheave_model *model, const Fit *fit);

#endif
