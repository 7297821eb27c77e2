// The parts of a whole run. A Plan is what the task asks for, and a Run carries it out on one log.
#ifndef WORKBENCH_RUN_RUN_H
#define WORKBENCH_RUN_RUN_H

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/feed.h"
#include "analysis/review/review.h"
#include "analysis/wording.h"
#include "workbench/outputs.h"
#include "workbench/run/alarms.h"
#include "workbench/truth.h"

#include <sheave/smoother.h>

typedef struct RunOptions {
    const char *output, *format, *state;
    int64_t every, from, to, save_every;
    bool smooth, covariance, restart, replay;
    int64_t stall; // the wait after which a live stream has stalled, or 0 to go by its rate
    volatile sig_atomic_t
        *acknowledge; // may be NULL; once it is set, a live run acknowledges every alarm and clears it
} RunOptions;

typedef struct Plan {
    Task *task;
    RunOptions options;
    const LogFile *truths; // [the task's runs], or NULL
    sheave_model *model;
    const sheave_kernel *kernel;
    Feed feed;
    int columns;           // the model's
    int given_columns;     // the first of them, which the output holds
    int shown_columns;     // those, and the ones that are only scored; the rest are only reviewed
    ResultRequest request; // all that is the same for every run
} Plan;                    // starts with its task, options, truths and request.format

// What is known to be amiss, so that each change is told once.
typedef struct KnownTroubles {
    struct WatchedLine {
        const char *name;
        int quantity; // NAME.taut
        bool slack;
    } * lines;
    int line_count;
    bool *silent;       // [inputs + sensors]
    bool *inconsistent; // [sensors]
} KnownTroubles;

typedef struct RunTally {
    int64_t rows, early, written; // stepped; before the observer could start; in the output
    int64_t first_time;
    int64_t gaps, gap_restarts, failure_restarts, undefined;
    int64_t late, too_late, stalls;
} RunTally;

typedef struct Budget {
    int64_t rows;
    int *quantities; // [given columns]
    double *sums;    // [given columns + 1][sources]: of the shares; the last row is scratch
} Budget;

typedef struct Run {
    const Plan *plan;
    const RunFiles *files;
    const char *name;          // the first file's, for messages
    const char *output_path;   // or NULL
    const LogFile *truth_file; // or NULL

    Arena arena;
    sheave_observer *observer;
    sheave_smoother *smoother;
    Log *log;
    Result *result;
    Truth truth;
    Scorer *scorer;
    Diagnosis *diagnosis;
    Review *review; // NULL unless there is a summary or a page
    KnownTroubles watch;
    AlarmRecord alarms;
    Budget budget;

    bool live;         // every row is answered at once
    bool keeps_events; // the output has room for them
    bool started;      // a step has been made, here or before the state was saved
    Row last;          // the row of the last step, without its cells
    bool unanswered;   // its stamp has no result yet
    int64_t stamps;    // distinct ones between --from and --to so far
    LogClock clock;    // as of the last row that was used
    double next_save;
    double waiting_since; // for the next row, by the wall clock; 0 before the wait
    bool stalled;
    int late_in_a_row;
    RunTally tally;
    double seconds;    // that the work took
    Findings findings; // in its arena, and whole once run_log() returns

    double *values, *sds, *true_values; // [columns]
    double *cells;                      // [2 columns] values and sds in turn
    double *covariance;                 // [states x states], or NULL
} Run;

// plan.c. Free the plan even if making it fails.
sheave_status plan_make(Plan *plan, sheave_error *error);
void plan_free(Plan *plan);

// Before making it: chooses the format of results by options.format, or else by the extension of `path`.
sheave_status plan_format(Plan *plan, const char *path, sheave_error *error);

// After runs that came to `status`: finishes the page, and gives the final status.
sheave_status plan_finish(const Plan *plan, sheave_status status, sheave_error *error);

// estimate.c: the whole work on the task's log of that index. Close the run even if it fails. Its tally has rows if
// there is anything to sum up.
sheave_status run_log(Run *run, const Plan *plan, int index, const char *output_path, sheave_error *error);
void run_close(Run *run);

// Closes a task's only run, whose findings become the task's. Gives the final status.
sheave_status run_hand_over(Run *run, sheave_status status, sheave_error *error);

// answers.c: results, on their way to the output, the score and the report.
sheave_status plan_answers(Plan *plan, sheave_error *error);
sheave_status open_answers(Run *run, sheave_error *error);
sheave_status answer_last_step(Run *run, sheave_error *error);
sheave_status answer_smoothed(Run *run, sheave_error *error);

// events.c: gaps, restarts, slack lines and ailing sensors.
sheave_status watch_start(Run *run, sheave_error *error);
sheave_status watch_step(Run *run, const Row *row, sheave_error *error);
sheave_status watch_late_step(Run *run, const Row *row, sheave_error *error);
sheave_status tell_undefined(Run *run, const Row *row,
                             sheave_error *error); // `error` says why the last step has no result

// Into the output if that has room for events, else to the notices of a live run, after `label` if that is not "".
sheave_status tell_event(Run *run, const Event *event, const char *label, sheave_error *error);

// live.c
sheave_status live_wait(void *run, sheave_error *error); // for LogRequest.wait
sheave_status live_note_row(Run *run, const Row *row, sheave_error *error);
sheave_status live_watch_alarms(Run *run, int64_t time, sheave_error *error);
sheave_status take_late_row(Run *run, const Row *row, sheave_error *error);

// state.c: the file of --state. Without one there, loading does nothing.
sheave_status state_load(Run *run, sheave_error *error);
sheave_status state_catch_up(Run *run, sheave_error *error); // with --replay, passes the rows that the state has used
sheave_status state_save(Run *run, sheave_error *error);
sheave_status state_save_if_due(Run *run, sheave_error *error);

// budget.c. Its sources are the model's groups of tolerances and then all else; without tolerances there are none.
sheave_status budget_open(Run *run, sheave_error *error);
void budget_step(Run *run);
RAISES void budget_report(Run *run); // raises
int budget_sources(const Run *run);
const char *budget_source(const Run *run, int source);

// A given column's shares, which hold until the next call; or NULL if it has no variance.
const double *budget_shares(const Run *run, int column);

// The source with the largest share after that of `last`, which is -1 to begin with; or -1 once none is worth a
// mention.
int budget_next(const Run *run, const double *shares, int last);

// totals.c
sheave_sensor_health run_sensor_health(const Run *run, int sensor);
Score run_total_score(const Run *run);
int64_t run_bad_rows(const Run *run);
void warn_of_unused_data(const Run *run);

// False unless the parameter is estimated.
bool run_parameter(const Run *run, int parameter, sheave_parameter_info *stated, double *value, double *sd);

// review_sections.c
void put_lines(Section to, const Run *run);
void put_oscillations(Section to, const Run *run);

// sections.c
void summarize_run(Section to, const Run *run);

// Several logs are shared out among the processors instead.
static inline int spare_processors(const Plan *plan) {
    return plan->task->runs.count == 1 ? plan->task->jobs - 1 : 0;
}

static inline bool is_reviewed(const Task *task) {
    return task->summary_path || task->keeps_summary || task->page_path || task->keeps_page;
}

static inline bool has_output(const Run *run) {
    return run->result || run->plan->task->keeps_rows;
}

static inline bool in_window(const Run *run, int64_t time) {
    return time >= run->plan->options.from && time <= run->plan->options.to;
}

#endif
