// A loop whose turns run on several threads.
#ifndef CORE_JOBS_H
#define CORE_JOBS_H

#include "core/error.h"

// One turn. `worker`, below the number of jobs, is the same for no two turns at once: it can index scratch space.
typedef sheave_status Job(void *context, int index, int worker, sheave_error *error);

// `requested` if it is positive, otherwise the number of processors that this process may use.
int jobs_count(int requested);

// Runs the turns 0 to count - 1 on at most jobs_count(jobs) threads, the caller's among them. After a failure no more
// are begun, and the error is that of the lowest index, so it does not depend on the number of jobs.
sheave_status jobs_run(int jobs, int count, Job *job, void *context, sheave_error *error);

#endif
