#include "workbench/task.h"

#include <stdio.h>

enum {
    MOST_WARNINGS_LISTED = 100 // a live run may never end
};

sheave_status words_add(Arena *arena, Words *words, const char *word, sheave_error *error) {
    if (!word)
        return out_of_memory(error);
    // The room doubles whenever the count reaches a power of two.
    if ((words->count & (words->count - 1)) == 0) {
        const char **items = NEW(arena, const char *, 2 * words->count + 2);
        if (!items)
            return out_of_memory(error);
        for (int i = 0; i < words->count; i++)
            items[i] = words->items[i];
        words->items = items;
    }
    words->items[words->count++] = word;
    return SHEAVE_OK;
}

void task_warn(Task *task, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    Section warnings = put_list(summary_root(&task->summary), "warnings");
    if (json_array_size(warnings.json) < MOST_WARNINGS_LISTED)
        put_text(warnings, NULL, text);
    if (task->notify)
        task->notify(task->context, NOTICE_WARNING, text);
}

void task_progress(const Task *task, const char *stage, double done) {
    if (task->progress)
        task->progress(task->context, stage, done);
}

sheave_status check_interrupt(const Task *task, sheave_error *error) {
    return task_stopped(task) ? fail(error, SHEAVE_CANCELLED, "Interrupted") : SHEAVE_OK;
}

sheave_status task_kernel(const Task *task, const sheave_model *model, const sheave_kernel **kernel,
                          sheave_error *error) {
    *kernel = NULL;
    return task->compile ? task->compile(task->context, model, kernel, error) : SHEAVE_OK;
}
