// One piece of work on a model and its logs: what is asked for, and how the work keeps in touch with whoever asked. The
// command fills a task from its arguments, and the public interface from a sheave_task.
#ifndef WORKBENCH_TASK_H
#define WORKBENCH_TASK_H

#include "analysis/diagnosis/finding.h"
#include "core/seconds.h"
#include "io/log.h"
#include "report/report.h"
#include "workbench/kept.h"
#include "workbench/summary.h"

typedef struct Words {
    const char **items; // NULL ends it, if there are any
    int count;
} Words;

sheave_status words_add(Arena *arena, Words *words, const char *word, sheave_error *error);

// The files of one run.
typedef struct RunFiles {
    const LogFile *files; // [count]
    int count;
} RunFiles;

typedef struct RunList {
    RunFiles *items;
    int count;
} RunList;

#define NOT_GIVEN INT64_MIN // of a time among the options

typedef enum Notice {
    NOTICE_WARNING,
    NOTICE_EVENT // of a live run whose output has no room for events
} Notice;

typedef struct Task {
    Arena *arena;        // for whatever should last until the task is freed
    const char *command; // "run", "fit" and so on
    const char *line;    // how it was asked for, to be recorded with the results
    const char *model_path;
    const char *model_text; // NULL, or the model itself; the path then only names it
    Words settings, columns;
    RunList runs;
    int jobs;
    const char *page_path, *summary_path;       // or NULL
    bool keeps_page, keeps_summary, keeps_rows; // in memory, below

    // Each may be NULL, and is called on the task's own thread.
    void (*progress)(void *context, const char *stage, double done); // `done` is from 0 to 1, or NaN
    void (*notify)(void *context, Notice notice, const char *message);
    StudyCompiler *compile;
    void *context;
    const volatile sig_atomic_t *stop; // may be NULL; the work ends in good order once it is set
    Vigil *vigil;                      // may be NULL

    // Filled along the way.
    Words inputs;   // files that no output may replace
    Report *report; // NULL unless a page is asked for
    Summary summary;
    Findings findings;
    bool reserved; // the outputs have been checked, so the work has begun
    char *page, *summary_text;
    KeptRows rows;
} Task;

// The summary lists the warnings too.
void task_warn(Task *task, const char *format, ...) PRINTF_LIKE(2);
void task_progress(const Task *task, const char *stage, double done);

static inline bool task_stopped(const Task *task) {
    return task->stop && *task->stop;
}

// SHEAVE_CANCELLED if the task was stopped.
sheave_status check_interrupt(const Task *task, sheave_error *error);

// The kernel for an observer's options, or NULL.
sheave_status task_kernel(const Task *task, const sheave_model *model, const sheave_kernel **kernel,
                          sheave_error *error);

// ---- conclusion.c ----

// Call it once the task is filled in.
void task_start_summary(Task *task);

// Before the long work: refuses outputs that share a name, would replace an input or cannot be written, and starts the
// report. `output` is the work's own, and may be NULL; it is only compared with the others.
sheave_status task_reserve(Task *task, const char *output, sheave_error *error);

// Finishes the page, if one was asked for.
sheave_status task_write_page(Task *task, sheave_error *error);

// Adds copies to the task's findings.
sheave_status task_adopt(Task *task, const Findings *findings, sheave_error *error);

// Ends work that came to `status`: a failure becomes a finding, and the summary is finished. Gives the final status.
sheave_status task_conclude(Task *task, sheave_status status, sheave_error *error);

void task_free(Task *task);

// The kind of the finding that holds a failure's message.
#define FAILED_KIND "failed"

// Adds that finding for a failure, unless it is there.
RAISES void find_failure(Arena *arena, Findings *findings, sheave_status status, const sheave_error *error);

// Adds "verdict" and "findings".
void put_findings(Section to, const Findings *findings);

#endif
