#include "io/reading/text/lines.h"

#include "io/reading/limits.h"

#include <inttypes.h>
#include <string.h>

void lines_open(Arena *arena, Lines *lines, Table *table, const char *path) {
    lines->buffer = lines->start = lines->end = NEW(arena, char, LONGEST_LINE + INPUT_BYTES + 2);
    input_open(arena, &lines->input, table, path);
}

static sheave_status read_more(Lines *lines, sheave_error *error) {
    size_t held = (size_t)(lines->end - lines->start), count;
    lines->start = memmove(lines->buffer, lines->start, held);
    lines->end = lines->start + held;
    TRY(input_read(&lines->input, lines->end, &count, lines->number + 1, error));
    lines->ended = count == 0;
    lines->end += count;
    return SHEAVE_OK;
}

// The first line end from `at`, or the end of what has been read. Zero bytes would hide the rest of a cell, so they are
// replaced by something that is no number.
static char *find_line_end(Lines *lines, char *at) {
    *lines->end = '\0';
    for (;; at++) {
        at += strcspn(at, "\r\n");
        if (*at || at == lines->end)
            return at;
        *at = '?';
        lines->binary = true;
    }
}

static sheave_status find_line(Lines *lines, TextLine *line, sheave_error *error) {
    size_t length = 0;
    for (;;) {
        if (lines->after_return && lines->start < lines->end) {
            lines->start += *lines->start == '\n';
            lines->after_return = false;
        }
        length = (size_t)(find_line_end(lines, lines->start + length) - lines->start);
        if (length > LONGEST_LINE)
            return fail(error, SHEAVE_BAD_INPUT,
                        "%s:%" PRId64 ": the line is longer than %d bytes; check that this is a log",
                        lines->input.table->name, lines->number + 1, LONGEST_LINE);
        if (lines->start + length < lines->end || lines->ended)
            break;
        TRY(read_more(lines, error));
    }
    char *end = lines->start + length;
    *line = (TextLine){.text = lines->start, .length = length, .cut = end == lines->end};
    if (line->cut && (length == 0 || lines->input.stopped)) {
        *line = (TextLine){0};
        return SHEAVE_OK;
    }
    lines->after_return = *end == '\r';
    lines->start = end + !line->cut;
    lines->number++;
    *end = '\n';
    return SHEAVE_OK;
}

static void start_after(TextLine *line, const char *found, size_t length) {
    if (found) {
        line->length -= (size_t)(found - line->text) + length;
        line->text += (size_t)(found - line->text) + length;
    }
}

// Files that were joined end to end each bring their own byte-order mark.
static void trim(TextLine *line, const char *prefix) {
    static const char ORDER_MARK[] = "\xef\xbb\xbf";
    if (*line->text == *ORDER_MARK && !strncmp(line->text, ORDER_MARK, strlen(ORDER_MARK)))
        start_after(line, line->text, strlen(ORDER_MARK));
    const char *found = prefix ? memmem(line->text, line->length, prefix, strlen(prefix)) : NULL;
    if (found)
        start_after(line, found, strlen(prefix) + strspn(found + strlen(prefix), " "));
}

sheave_status lines_next(Lines *lines, TextLine *line, sheave_error *error) {
    if (lines->again) {
        lines->number++;
    } else {
        TRY(find_line(lines, &lines->last, error));
        if (lines->last.text)
            trim(&lines->last, lines->input.table->mapping->prefix);
    }
    lines->again = false;
    *line = lines->last;
    return SHEAVE_OK;
}

void lines_put_back(Lines *lines) {
    lines->again = lines->last.text != NULL;
    lines->number -= lines->again;
}

sheave_status lines_return(Lines *lines, int64_t number, sheave_error *error) {
    TRY(input_rewind(&lines->input, error));
    *lines = (Lines){.input = lines->input, .buffer = lines->buffer, .start = lines->buffer, .end = lines->buffer};
    for (TextLine line; number > 0; number--)
        TRY(find_line(lines, &line, error));
    return SHEAVE_OK;
}

double lines_progress(const Lines *lines) {
    bool feed = lines->after_return && lines->start < lines->end;
    return input_progress(&lines->input, (size_t)(lines->end - lines->start) - feed);
}
