#include "workbench/interface/call.h"

#include "core/jobs.h"

#include <stdlib.h>
#include <string.h>

static const double PROGRESS_INTERVAL = 0.05; // seconds

// The host's callbacks run in its own locale.
static void pass_progress_on(void *context, const char *stage, double done) {
    sheave_result *call = context;
    double now = seconds_now();
    if (now < call->progress_due || call->cancelled)
        return;
    locale_t ours = uselocale(call->hosts_locale);
    call->cancelled = !call->asked.progress(call->asked.context, stage, done);
    uselocale(ours);
    call->progress_due = now + PROGRESS_INTERVAL;
}

static void pass_notice_on(void *context, Notice notice, const char *message) {
    const sheave_result *call = context;
    (void)notice;
    locale_t ours = uselocale(call->hosts_locale);
    call->asked.warn(call->asked.context, message);
    uselocale(ours);
}

sheave_status read_words(Arena *arena, const char *const *list, Words *words, sheave_error *error) {
    for (; list && *list; list++)
        TRY(words_add(arena, words, *list, error));
    return SHEAVE_OK;
}

static sheave_status check_uses(const CallType *type, const sheave_task *asked, sheave_error *error) {
    const char *unused = asked->columns && *asked->columns && !(type->uses & USES_COLUMNS) ? "columns"
                         : asked->truth && !(type->uses & USES_TRUTH)                      ? "truth"
                         : asked->output && !(type->uses & USES_OUTPUT)                    ? "output"
                         : asked->report && !(type->uses & USES_REPORT)                    ? "report"
                                                                                           : NULL;
    if (unused)
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s takes no %s; leave it out", type->command, unused);
    if (!asked->model && !asked->model_text)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the task has no model; give a path or a text");
    if (asked->output && !*asked->output)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the output has no name; give one, or leave it out");
    return SHEAVE_OK;
}

static sheave_status open_call(sheave_result *call, const CallType *type, const sheave_task *theirs,
                               sheave_error *error) {
    const sheave_task *asked = &call->asked;
    TRY(sized_read(&call->asked, sizeof call->asked, theirs, error));
    TRY(check_uses(type, asked, error));
    Task *task = &call->task;
    *task = (Task){.arena = &call->arena,
                   .command = type->command,
                   .line = arena_print(&call->arena, "sheave_%s()", type->command),
                   .model_path = asked->model ? asked->model : "model",
                   .model_text = asked->model_text,
                   .jobs = jobs_count(asked->jobs),
                   .keeps_page = asked->report,
                   .keeps_summary = true,
                   .progress = asked->progress ? pass_progress_on : NULL,
                   .notify = asked->warn ? pass_notice_on : NULL,
                   .context = call,
                   .stop = &call->cancelled};
    if (!task->line)
        return out_of_memory(error);
    task_start_summary(task);
    TRY(read_words(task->arena, asked->settings, &task->settings, error));
    TRY(read_words(task->arena, asked->columns, &task->columns, error));
    TRY(read_logs(call, error));
    return asked->truth ? read_sources(task->arena, asked->truth, 1, "truth", &call->truth, error) : SHEAVE_OK;
}

sheave_status call_perform(const CallType *type, const sheave_task *task, const void *options, sheave_result **result,
                           sheave_error *error) {
    if (!result)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there is nowhere to put the result; give the address of a pointer");
    sheave_result *call = calloc(1, sizeof *call);
    *result = NULL;
    if (!call)
        return out_of_memory(error);

    // Numbers in texts and pages have a decimal point wherever the host runs.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    call->hosts_locale = uselocale(plain);
    sheave_error ours = {0};
    sheave_status status = open_call(call, type, task, &ours);
    if (status == SHEAVE_OK)
        status = type->work(call, options, &ours);
    if (status == SHEAVE_OK)
        status = check_interrupt(&call->task, &ours);
    status = task_conclude(&call->task, status, &ours);
    uselocale(call->hosts_locale);
    freelocale(plain);

    bool tells = status == SHEAVE_ESTIMATE_FAILED || (status == SHEAVE_BAD_INPUT && call->task.page);
    if (status == SHEAVE_OK || (tells && call->task.summary_text))
        *result = call;
    else
        sheave_result_free(call);
    if (status != SHEAVE_OK)
        error_set(error, status, "%s", ours.message);
    return status;
}
