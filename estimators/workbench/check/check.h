// What a model is, and what its sensors can and cannot see.
#ifndef WORKBENCH_CHECK_CHECK_H
#define WORKBENCH_CHECK_CHECK_H

#include "analysis/check/sight.h"
#include "analysis/check/stability.h"
#include "analysis/check/structure.h"
#include "analysis/culprits/culprits.h"
#include "analysis/feed.h"
#include "workbench/workbench.h"

enum {
    SIMULATED_RATE = 100 // rows a second, in place of a log
};

// In order. A check ends early where the next has nothing to work on.
typedef enum CheckStage {
    CHECK_MECHANISM, // the observer has taken its first step, and there is a structure
    CHECK_SIGHT,     // observability (the Sight), and how well a fit could find each parameter (the forecast)
    CHECK_NOISE      // a fit of the noise levels
} CheckStage;

typedef struct Check Check;
struct Check {
    Workbench workbench;
    int64_t duration;                                                                  // or NOT_GIVEN
    sheave_status (*after_stage)(Check *check, CheckStage stage, sheave_error *error); // may be NULL
    Words sweeps;                                                                      // at most two

    // In place of a log.
    sheave_model *truth;
    sheave_simulator *simulator;
    Recording recording;
    Playback playback;
    RowSource *source;

    Feed feed;
    sheave_observer *observer;
    int stages_done;
    Structure structure;
    Stability stability;
    Sweep sweep, outer_sweep; // the first is made for each value of the second
    LIST(StabilityScan) scans;
    Recording rows; // of the log
    Culprits culprits;
    Sight sight;
    Fit forecast, tuning;
}; // starts with its task, duration and after_stage, and must stay in one place

// Its findings go to the task's. Free the check even if this fails.
sheave_status check_run(Check *check, sheave_error *error);
void check_free(Check *check);

// stability.c. examine_stability() takes the Check. ranges_in_words() gives words such as "from 4.29 to 6.02".
RAISES void examine_stability(void *check);
RAISES const char *ranges_in_words(Arena *arena, const StabilityScan *scan);
void summarize_stability(Section to, const Check *check);

// findings.c. Takes the check, and adds to the task's findings.
RAISES void gather_findings(void *check);

// page.c. After a check that came to `status`: writes the page if one was asked for, and gives the final status.
sheave_status check_write_page(const Check *check, sheave_status status, sheave_error *error);

// sections.c. Adds what a stage found to the summary.
void summarize_check(Section to, const Check *check, CheckStage stage);

#endif
