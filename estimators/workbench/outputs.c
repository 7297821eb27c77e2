#include "workbench/outputs.h"

#include "model/model.h"

#include <stdio.h>
#include <string.h>

bool is_live(const RunFiles *run, const char *output) {
    bool streams = false;
    for (int i = 0; i < run->count; i++)
        streams |= is_stream_file(&run->files[i]);
    return streams && path_is_stream(output);
}

sheave_status describe_origin(Task *task, const sheave_model *model, ResultRequest *request, sheave_error *error) {
    const Document *document = model ? model_document(model) : NULL;
    int files = document ? document->files.count : 0;
    ResultAttribute *attributes = NEW(task->arena, ResultAttribute, files + 1);
    if (!attributes)
        return out_of_memory(error);
    attributes[0] = (ResultAttribute){"command", task->line};
    for (int i = 0; i < files; i++) {
        const char *name = i == 0 ? "model" : arena_print(task->arena, "model_base_%d", i);
        if (!name)
            return out_of_memory(error);
        attributes[i + 1] = (ResultAttribute){name, document->files.items[i].text};
    }
    request->attributes = attributes;
    request->attribute_count = files + 1;
    return SHEAVE_OK;
}

sheave_status finish_result(Result *result, sheave_status status, sheave_error *error) {
    if (result && status == SHEAVE_OK)
        status = result_commit(result, error);
    const char *kept = status == SHEAVE_OK ? NULL : result_keep(result);
    if (kept) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "\nThe rows so far are in %s", kept);
    }
    result_free(result);
    return status;
}
