// One call of the public interface: a sheave_task becomes a Task, which then stays as the result.
#ifndef WORKBENCH_INTERFACE_CALL_H
#define WORKBENCH_INTERFACE_CALL_H

#include "workbench/task.h"

#include <sheave/workbench.h>

#include <locale.h>

struct sheave_result {
    Arena arena;
    Task task;
    const char *fitted_model; // or NULL

    // Only during the call.
    sheave_task asked;
    const LogFile *sources; // [asked.log_count]
    const LogFile *truth;   // or NULL
    volatile sig_atomic_t cancelled;
    double progress_due;
    locale_t hosts_locale;
};

// The fields of sheave_task that a call uses. Setting any other is an error, since it would be ignored.
enum {
    USES_COLUMNS = 1,
    USES_TRUTH = 2,
    USES_OUTPUT = 4,
    USES_REPORT = 8
};

typedef struct CallType {
    const char *command;
    unsigned uses;
    sheave_status (*work)(sheave_result *call, const void *options, sheave_error *error); // `error` is never NULL
} CallType;

sheave_status call_perform(const CallType *type, const sheave_task *task, const void *options, sheave_result **result,
                           sheave_error *error);

// Adds the texts of a list that NULL ends. The list may be NULL too.
sheave_status read_words(Arena *arena, const char *const *list, Words *words, sheave_error *error);

// sources.c. `fallback` names arrays that have no path.
sheave_status read_sources(Arena *arena, const sheave_source *sources, int count, const char *fallback,
                           const LogFile **files, sheave_error *error);
sheave_status read_logs(sheave_result *call, sheave_error *error);

#endif
