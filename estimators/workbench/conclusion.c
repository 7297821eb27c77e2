// A task's outputs that all commands share: the findings, the summary and the page.
#include "workbench/task.h"

#include "io/output.h"

#include <stdlib.h>
#include <string.h>

void task_start_summary(Task *task) {
    if (!task->summary_path && !task->keeps_summary)
        return;
    Section root = summary_start(&task->summary);
    put_text(root, "command", task->command);
    put_text(root, "model", task->model_path);
    put_findings(root, &task->findings); // so that they stand at the top
    put_list(root, "warnings");
}

sheave_status task_reserve(Task *task, const char *output, sheave_error *error) {
    const char *page = task->page_path, *summary = task->summary_path;
    TRY(output_check_distinct(output, page, error));
    TRY(output_check_distinct(output, summary, error));
    TRY(output_check_distinct(page, summary, error));
    if (page)
        TRY(output_try(page, task->inputs.items, error));
    if (summary)
        TRY(output_try(summary, task->inputs.items, error));
    if (page || task->keeps_page)
        TRY(report_create(task->command, task->model_path, task->line, &task->report, error));
    task->reserved = true;
    return SHEAVE_OK;
}

sheave_status task_write_page(Task *task, sheave_error *error) {
    if (!task->report)
        return SHEAVE_OK;
    TRY(report_page(task->report, &task->page, error));
    return task->page_path ? output_save(task->page_path, task->inputs.items, task->page, strlen(task->page), error)
                           : SHEAVE_OK;
}

typedef struct Adding {
    Task *task;
    const Findings *findings;
    sheave_status status;
    const sheave_error *error;
} Adding;

static void merge(void *context) {
    const Adding *adding = context;
    findings_merge(adding->task->arena, &adding->task->findings, adding->findings);
}

sheave_status task_adopt(Task *task, const Findings *findings, sheave_error *error) {
    return arena_guard(task->arena, merge, &(Adding){task, .findings = findings}, error);
}

void find_failure(Arena *arena, Findings *findings, sheave_status status, const sheave_error *error) {
    if (status != SHEAVE_OK && !findings_find(findings, FAILED_KIND))
        finding_add(arena, findings, FAILED_KIND, GRADE_UNRELIABLE, NULL, "%s", error->message);
}

static void add_failure(void *context) {
    const Adding *adding = context;
    find_failure(adding->task->arena, &adding->task->findings, adding->status, adding->error);
}

void put_findings(Section to, const Findings *findings) {
    put_text(to, "verdict", verdict_name(findings_verdict(findings)));
    Section list = put_list(to, "findings");
    json_array_clear(list.json);
    FOR_EACH (finding, *findings) {
        Section entry = put_object(list, NULL);
        put_text(entry, "kind", finding->kind);
        put_text(entry, "grade", grade_name(finding->grade));
        put_texts(entry, "subjects", &finding->subjects);
        put_text(entry, "text", finding->text);
        put_texts(entry, "settings", &finding->settings);
        if (finding->timed)
            put_time(entry, "time", finding->time);
    }
}

static sheave_status finish_summary(Task *task, sheave_status status, const sheave_error *failure,
                                    sheave_error *error) {
    TRY(arena_guard(task->arena, add_failure, &(Adding){task, NULL, status, failure}, error));
    if (!task->summary_path && !task->keeps_summary)
        return SHEAVE_OK;
    put_findings(summary_root(&task->summary), &task->findings);
    TRY(summary_text(&task->summary, &task->summary_text, error));
    const char *text = task->summary_text;
    return task->summary_path ? output_save(task->summary_path, task->inputs.items, text, strlen(text), error)
                              : SHEAVE_OK;
}

// Work that has begun always leaves a summary, so that an older one that says "sound" is not taken for its own.
sheave_status task_conclude(Task *task, sheave_status status, sheave_error *error) {
    sheave_error later;
    sheave_status finished = task->reserved ? finish_summary(task, status, error, &later) : SHEAVE_OK;
    if (finished == SHEAVE_OK)
        return status;
    if (status == SHEAVE_OK) {
        *error = later;
        return finished;
    }
    if (strcmp(later.message, error->message) != 0)
        task_warn(task, "%s", later.message);
    return status;
}

void task_free(Task *task) {
    report_free(task->report);
    summary_free(&task->summary);
    kept_free(&task->rows);
    free(task->page);
    free(task->summary_text);
}
