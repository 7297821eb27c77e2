#include "logs.h"

#include "suite.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_WORDS = 16
};

#define APPEND(buffer, ...) snprintf((buffer) + strlen(buffer), sizeof(buffer) - strlen(buffer), __VA_ARGS__)

static void note_warning(void *context, const char *message) {
    APPEND(((Trial *)context)->warnings, "%s\n", message);
}

typedef struct Section {
    Trial *trial;
    const char *text;
} Section;

static void parse_section(void *context) {
    Section *section = context;
    Arena *arena = &section->trial->arena;
    const char *model = arena_print(arena, "log: %s", section->text);
    section->trial->request.section = node_get(document_read_text(arena, "model.yaml", model), "log");
}

void trial_prepare(Trial *trial, const char *section, const char *columns, const char *files) {
    *trial = (Trial){.request = {.warn = note_warning, .context = trial}};
    Arena *arena = &trial->arena;
    LogRequest *request = &trial->request;
    if (section)
        ck_assert_msg(!arena_guard(arena, parse_section, &(Section){trial, section}, &trial->error), "%s",
                      trial->error.message);
    LogColumn *wanted = NEW(arena, LogColumn, MOST_WORDS);
    for (char *rest = arena_print(arena, "%s", columns), *word; (word = strsep(&rest, " "));)
        wanted[request->column_count++] =
            (LogColumn){word + strspn(word, "#?+"), strpbrk(word, "#+"), strchr(word, '?'), strchr(word, '+')};
    LogFile *named = NEW(arena, LogFile, MOST_WORDS);
    for (char *rest = arena_print(arena, "%s", files), *word; (word = strsep(&rest, " "));) {
        const char *name = strchr(word, '=') ? strsep(&word, "=") : NULL;
        named[request->file_count++] = (LogFile){.name = name, .path = word};
    }
    request->columns = wanted;
    request->files = named;
}

static void note_row(Trial *trial, const Row *row) {
    APPEND(trial->rows, "%s%" PRId64, *trial->rows ? "; " : "", row->time);
    for (int i = 0; i < trial->request.column_count; i++) {
        if (!row->cells[i].present)
            APPEND(trial->rows, " -");
        else if (trial->request.columns[i].count)
            APPEND(trial->rows, " %" PRId64, row->cells[i].count);
        else
            APPEND(trial->rows, " %.12g", row->cells[i].value);
    }
}

void trial_read(Trial *trial) {
    *trial->rows = '\0';
    trial->status = trial->log ? SHEAVE_OK : log_open(&trial->request, &trial->log, &trial->error);
    if (trial->status != SHEAVE_OK)
        return;
    RowSource *source = log_rows(trial->log);
    Row row;
    for (bool more; (trial->status = source->next(source, &row, &more, &trial->error)) == SHEAVE_OK && more;)
        note_row(trial, &row);
    trial->counts = log_counts(trial->log);
    trial->clock = log_clock(trial->log);
}

void trial_end(Trial *trial) {
    log_close(trial->log);
    arena_free(&trial->arena);
    trial->log = NULL;
}

Trial read_log(const char *section, const char *columns, const char *files) {
    Trial trial;
    trial_prepare(&trial, section, columns, files);
    trial_read(&trial);
    trial_end(&trial);
    return trial;
}

void assert_rows(const Trial *trial, const char *rows) {
    ck_assert_msg(trial->status == SHEAVE_OK, "%s", trial->error.message);
    ck_assert_str_eq(trial->rows, rows);
}

void assert_refused(const Trial *trial, const char *message_part) {
    ck_assert_msg(trial->status == SHEAVE_BAD_INPUT, "status %d and rows \"%.900s\", in place of \"%s\"", trial->status,
                  trial->rows, message_part);
    assert_contains(trial->error.message, message_part);
}
