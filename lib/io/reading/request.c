#include "io/reading/request.h"

#include <string.h>

void request_copy(Arena *arena, LogRequest *request) {
    LogFile *files = NEW(arena, LogFile, request->file_count);
    LogColumn *columns = NEW(arena, LogColumn, request->column_count);
    for (int f = 0; f < request->file_count; f++) {
        const LogFile *file = &request->files[f];
        files[f] = (LogFile){file->name ? arena_print(arena, "%s", file->name) : NULL,
                             arena_print(arena, "%s", file->path ? file->path : "the log"), file->arrays};
    }
    for (int i = 0; i < request->column_count; i++) {
        columns[i] = request->columns[i];
        columns[i].name = arena_print(arena, "%s", columns[i].name);
    }
    request->files = files;
    request->columns = columns;
    request->model = request->model ? arena_print(arena, "%s", request->model) : NULL;
}

// A misspelt NAME would silently lose its file's settings, such as a delay.
void request_warn_of_unused_settings(const LogTally *tally) {
    const LogRequest *request = tally->request;
    const Node *settings = node_get(request->section, "files");
    const LogFile *plain = NULL;
    for (const LogFile *file = request->files; file < request->files + request->file_count; file++)
        if (file->name && strcmp(file->name, "truth") != 0 && !node_get(settings, file->name))
            plain = file;
    for (int i = 0; plain && settings && i < settings->count; i++) {
        const char *name = settings->keys[i]->text;
        bool used = !strcmp(name, "truth");
        for (int f = 0; f < request->file_count; f++)
            used |= request->files[f].name && !strcmp(name, request->files[f].name);
        if (!used)
            tally_warn(tally, 1, "%s: no file is called '%s', so log.files.%s is not used; this one is called '%s'",
                       plain->path, name, name, plain->name);
    }
}
