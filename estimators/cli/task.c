#include "cli/task.h"

#include "cli/blas.h"
#include "cli/interrupt.h"
#include "cli/native.h"
#include "cli/table.h"
#include "core/names.h"

#include <string.h>
#include <unistd.h>

LogFile split_operand(Arena *arena, const char *operand) {
    size_t length = strcspn(operand, "=");
    if (operand[length] && access(operand, F_OK) != 0) {
        const char *name = arena_print(arena, "%.*s", (int)length, operand);
        if (name && is_name(name))
            return (LogFile){.name = name, .path = operand + length + 1};
    }
    return (LogFile){.path = operand};
}

static sheave_status list_runs(Invocation *call, int first, RunList *runs, sheave_error *error) {
    const char **operands = call->operands.items + first;
    int count = call->operands.count - first;
    LogFile *files = NEW(&call->arena, LogFile, count);
    runs->items = NEW(&call->arena, RunFiles, count);
    if (!files || !runs->items)
        return out_of_memory(error);
    for (int i = 0; i < count; i++) {
        files[i] = split_operand(&call->arena, operands[i]);
        runs->items[i] = (RunFiles){&files[i], 1};
        if (!files[i].name != !files[0].name)
            return fail(error, SHEAVE_BAD_ARGUMENT,
                        "of '%s' and '%s' only one is NAME=FILE; name every file of one run, or none of separate runs",
                        operands[0], operands[i]);
        for (int k = 0; files[i].name && k < i; k++)
            if (strcmp(files[k].name, files[i].name) == 0)
                return fail(error, SHEAVE_BAD_ARGUMENT, "two files are named %s; give each a name of its own",
                            files[i].name);
    }
    runs->count = count;
    if (count > 0 && files[0].name) {
        runs->items[0].count = count;
        runs->count = 1;
    }
    return SHEAVE_OK;
}

// The time left is that of the present stage.
static void show_progress(void *context, const char *stage, double done) {
    Invocation *call = context;
    if (strcmp(stage, call->stage) != 0) {
        snprintf(call->stage, sizeof call->stage, "%s", stage);
        call->progress.started = seconds_now();
    }
    progress_show(&call->progress, done, stage);
}

static void show_notice(void *context, Notice notice, const char *message) {
    (void)context;
    if (notice == NOTICE_WARNING)
        warn("%s", message);
    else
        fprintf(stderr, "event: %s\n", message);
}

static sheave_status compile(void *context, const sheave_model *model, const sheave_kernel **kernel,
                             sheave_error *error) {
    return native_kernel(context, model, kernel, error);
}

sheave_status open_task(Invocation *call, int first_log, sheave_error *error) {
    Task *task = &call->task;
    task->arena = &call->arena;
    task->command = call->command->name;
    task->line = call->line;
    task->model_path = first_log > 0 ? call->operands.items[0] : NULL;
    task->settings = call->settings;
    task->columns = call->columns;
    task->jobs = (int)call->jobs;
    task->progress = show_progress;
    task->notify = show_notice;
    task->compile = compile;
    task->context = call;
    task->stop = interrupt_flag();
    task->vigil = interrupt_vigil();
    TRY(blas_reserve(&task->jobs, error));
    call->progress = progress_start(task->command);
    TRY(list_runs(call, first_log, &task->runs, error));
    task_start_summary(task);
    return SHEAVE_OK;
}

sheave_status close_task(Invocation *call, sheave_status status) {
    progress_clear(&call->progress);
    task_free(&call->task);
    return status;
}

// A failure's own message follows, as the command's last line.
static void print_verdict(const Findings *findings, const char *work, FILE *stream) {
    fputc('\n', stream);
    FOR_EACH (finding, *findings)
        if (strcmp(finding->kind, FAILED_KIND) != 0)
            fprintf(stream, "%s: %s\n", grade_name(finding->grade), finding->text);
    Verdict verdict = findings_verdict(findings);
    fprintf(stream, "Verdict: %s. %s\n", verdict_name(verdict), verdict_text(verdict, work).text);
}

sheave_status conclude_task(Invocation *call, const char *work, FILE *stream, sheave_status status,
                            sheave_error *error) {
    Task *task = &call->task;
    progress_clear(&call->progress);
    status = task_conclude(task, status, error);
    Verdict verdict = findings_verdict(&task->findings);
    call->falls_short = status == SHEAVE_OK && call->required >= 0 && (int)verdict > call->required;
    if (!stream && call->falls_short)
        stream = stderr;
    if (stream && task->reserved && (status == SHEAVE_OK || status == SHEAVE_ESTIMATE_FAILED))
        print_verdict(&task->findings, work, stream);
    return close_task(call, status);
}

static void print_grid(const Grid *grid, FILE *stream) {
    TextTable table = {0};
    for (int i = 0; i < grid->cells.count; i++)
        table_add(&table, "%s%c", grid->cells.items[i], (i + 1) % grid->width ? '\t' : '\n');
    table_print(&table, stream);
    fputc('\n', stream);
}

void print_account(const Account *account, FILE *stream) {
    FOR_EACH (fact, account->facts)
        fprintf(stream, "%s: %s\n", fact->label, fact->text);
    if (account->facts.count > 0)
        fputc('\n', stream);
    FOR_EACH (grid, account->grids)
        print_grid(grid, stream);
    fprintf(stream, "%s\n", account->headline);
}
