// Between the command line and the workbench: a call's operands as a task, whose progress and warnings reach the
// terminal.
#ifndef CLI_TASK_H
#define CLI_TASK_H

#include "cli/command.h"
#include "workbench/account.h"

#include <string.h>

#include <stdio.h>

#define FORMAT_FLAG(format)                                                                                            \
    { "format", "csv|jsonl|h5", "the output's format, where no extension tells it (default: csv)", .text = (format) }

// Reads FILE or NAME=FILE. A file that is really called speed=3.csv stays a file.
RAISES LogFile split_operand(Arena *arena, const char *operand);

// Fills call->task, once the arguments are read. The operands from `first_log` on are logs: each LOG is a run of its
// own, and all NAME=FILE arguments together are one. The operand before them is the model.
sheave_status open_task(Invocation *call, int first_log, sheave_error *error);

// Wipes the progress bar, frees the task, and gives `status`.
sheave_status close_task(Invocation *call, sheave_status status);

// The same for work that has a verdict. It finishes the summary, prints the findings and the verdict on this `work`
// ("estimate") unless `stream` is NULL, and applies --require.
sheave_status conclude_task(Invocation *call, const char *work, FILE *stream, sheave_status status,
                            sheave_error *error);

// Prints an account's paragraphs and tables, but not its findings.
RAISES void print_account(const Account *account, FILE *stream);

static inline bool is_standard_output(const char *path) {
    return path && strcmp(path, "-") == 0;
}

#endif
