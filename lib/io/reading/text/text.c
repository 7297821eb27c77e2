// A log that is text. Its lines are tried in turn until one starts a table, either of CSV or of keyed lines.
#include "io/format.h"
#include "io/reading/text/csv.h"
#include "io/reading/text/keyed.h"
#include "io/reading/values.h"

#include <inttypes.h>
#include <string.h>

typedef struct TextReader {
    Lines lines;
    Csv csv;
    Keyed keyed;
    int64_t lines_above; // the number of lines above the first row
} TextReader;

static ReadStatus next(Table *table, Record *record, sheave_error *error) {
    TextReader *text = table->state;
    TextLine line = {0};
    ReadStatus reading = table->keyed ? keyed_next(&text->keyed, table, record, &line, error)
                                      : csv_next(&text->csv, table, record, &line, error);
    if (!line.cut || (reading != READ_ROW && reading != READ_BAD_ROW))
        return reading;
    RowEnding ending = reading == READ_BAD_ROW ? ENDING_BROKEN
                       : !table->keyed         ? csv_ending(&text->csv)
                       : table->mapping->label ? ENDING_OPEN
                                               : ENDING_WHOLE;
    if (ending == ENDING_OPEN)
        tally_warn(table->tally, 1,
                   "%s:%" PRId64 ": the last line has no line end; if the log was cut short, so may its last number be",
                   table->name, record->line);
    if (ending <= ENDING_OPEN)
        return READ_ROW;
    tally_warn(table->tally, ++table->tally->counts.cut, "%s:%" PRId64 ": the last line %s, and was dropped",
               table->name, record->line,
               ending == ENDING_SHORT ? "seems half written, with a short last number and no line end"
                                      : "is half written");
    return READ_END;
}

static sheave_status rewind_rows(Table *table, sheave_error *error) {
    TextReader *text = table->state;
    csv_restart(&text->csv);
    return lines_return(&text->lines, text->lines_above, error);
}

static double progress(const Table *table) {
    return lines_progress(&((const TextReader *)table->state)->lines);
}

static void close_file(Table *table) {
    TextReader *text = table->state;
    fields_close(&text->csv.fields);
    input_close(&text->lines.input);
}

// A file is read again from its first JSON line, since it may have taken several lines to recognise the table.
static void start_keyed(Arena *arena, TextReader *text, Table *table) {
    sheave_error error;
    const Pairs *pairs = &text->keyed.pairs;
    for (int i = 0; i < pairs->count; i++)
        if (!strcmp(pairs->names[i], FORMAT_MARK))
            check_format_version(arena, table, (Datum){DATUM_TEXT, .text = pairs->texts[i]});
    keyed_bind(&text->keyed, table);
    lines_put_back(&text->lines);
    text->lines_above = text->keyed.objects ? text->keyed.first_object - 1 : text->lines.number;
    if (!table->stream && lines_return(&text->lines, text->lines_above, &error))
        arena_raise(arena, error.status, "%s", error.message);
}

static void find_table(Arena *arena, TextReader *text, Table *table) {
    HeaderSearch *search = csv_search(arena, &text->csv, &text->lines, table);
    keyed_open(arena, &text->keyed, &text->lines, table->mapping);
    for (;;) {
        TextLine line = csv_search_line(search);
        if (text->lines.input.stopped)
            return;
        if (keyed_starts(&text->keyed, table, &line)) {
            start_keyed(arena, text, table);
            return;
        }
        if (csv_starts(search)) {
            text->lines_above = text->lines.number;
            return;
        }
    }
}

static void open_file(Arena *arena, Table *table, const LogFile *file) {
    TextReader *text = table->state = NEW(arena, TextReader, 1);
    table->next = next;
    table->rewind = rewind_rows;
    table->progress = progress;
    table->close = close_file;
    lines_open(arena, &text->lines, table, file->path);
    find_table(arena, text, table);
}

const SourceKind text_source = {NULL, open_file};
