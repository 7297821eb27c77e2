// A fit's result in words, tables and charts.
#ifndef WORKBENCH_FIT_PRESENT_H
#define WORKBENCH_FIT_PRESENT_H

#include "workbench/account.h"
#include "workbench/workbench.h"

// Fills the account, and the task's report if it has one.
RAISES void present_fit(const Task *task, const Study *study, const Fit *fit, Account *account);

#endif
