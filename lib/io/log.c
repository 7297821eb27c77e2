// Opens a log's files, and merges their rows by time.
#include "io/log.h"

#include "core/relay.h"
#include "io/reading/ahead.h"
#include "io/reading/request.h"
#include "io/reading/stagger.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A stamp past three years is taken as epoch time, from 1973 on: no logger's own clock runs that long.
static const int64_t EARLIEST_EPOCH = 100000000 * NANOSECONDS_PER_SECOND;

// A log is read by the first of these that recognises it, or else as text.
static const SourceKind *const SOURCE_KINDS[] = {&memory_source, &hdf5_source};

typedef struct Source {
    Table table;
    Stagger rows;
    bool given; // its current row has been given out. It advances only when the next is wanted, since that may block
} Source;

struct Log {
    RowSource rows;
    Delivery shown; // as of the last row that was given out
    Ahead *ahead;   // NULL, or a thread that owns the fields from `fault` on
    bool stream, hdf5;
    Arena arena;
    LogRequest request;
    sheave_error fault;
    LogTally tally;
    Source *sources; // [file_count]
    int *owners;     // [column_count] the file that has each column, or -1
    Cell *joined;    // [column_count]
    LogClock clock;
    int64_t zero; // the stamp at which Row.time is 0
};

static sheave_status pass_on(Log *log, sheave_status status, sheave_error *error) {
    if (status == SHEAVE_OK || !error)
        return status;
    *error = log->fault;
    make_printable(error->message);
    return status;
}

static bool is_stopped(const Log *log) {
    return log->request.stop && *log->request.stop;
}

// ---- Rows ----

static void join(Log *log, int64_t stamp) {
    for (int f = 0; f < log->request.file_count; f++)
        log->sources[f].given = log->sources[f].rows.head && log->sources[f].rows.head->stamp == stamp;
    for (int i = 0; i < log->request.column_count; i++) {
        const Source *owner = log->owners[i] >= 0 ? &log->sources[log->owners[i]] : NULL;
        log->joined[i] = owner && owner->given ? owner->rows.head->cells[i] : (Cell){0};
    }
}

static sheave_status merge_row(Log *log, Row *row, bool *more, sheave_error *error) {
    Source *earliest = NULL;
    *more = false;
    for (Source *source = log->sources; source < log->sources + log->request.file_count; source++) {
        if (source->given)
            TRY(pass_on(log, stagger_advance(&source->rows, &log->fault), error));
        source->given = false;
        if (source->rows.head && (!earliest || source->rows.head->stamp < earliest->rows.head->stamp))
            earliest = source;
    }
    if (!earliest)
        return SHEAVE_OK;
    const Record *head = earliest->rows.head;
    *row = (Row){.cells = head->cells, .file = earliest->table.name, .line = head->line};
    if (__builtin_sub_overflow(head->stamp, log->zero, &row->time))
        return fail(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": the stamp " STAMP_TOO_LARGE, row->file, row->line);
    earliest->given = *more = true;
    if (log->request.file_count > 1) {
        join(log, head->stamp);
        row->cells = log->joined;
    }
    if (!log->clock.rows || row->time > log->clock.time)
        log->clock.time = row->time;
    log->clock.rows++;
    log->tally.counts.rows++;
    return SHEAVE_OK;
}

static void deliver(void *context, Delivery *delivery, sheave_error *error) {
    Log *log = context;
    delivery->status = merge_row(log, &delivery->row, &delivery->more, error);
    delivery->clock = log->clock;
    delivery->counts = log->tally.counts;
}

static double least_progress(const void *context) {
    const Log *log = context;
    double least = 1;
    for (const Source *source = log->sources; source < log->sources + log->request.file_count; source++)
        least = fmin(least, source->table.progress(&source->table));
    return least;
}

static bool read_ahead(Log *log) {
    if (!log->ahead && log->shown.more)
        log->ahead = ahead_start((Producer){deliver, least_progress, log, &log->request}, log->request.reads_ahead);
    return log->ahead;
}

static const Row *peek_row(RowSource *rows, int distance) {
    Log *log = (Log *)rows;
    return read_ahead(log) ? ahead_peek(log->ahead, distance) : NULL;
}

static sheave_status next_row(RowSource *rows, Row *row, bool *more, sheave_error *error) {
    Log *log = (Log *)rows;
    vigil_beat(log->request.vigil);
    if (log->request.reads_ahead && log->shown.counts.rows == ROWS_BEFORE_RELAY)
        read_ahead(log);
    if (log->ahead)
        ahead_next(log->ahead, &log->shown, error);
    else
        deliver(log, &log->shown, error);
    *row = log->shown.row;
    *more = log->shown.more;
    return log->shown.status;
}

static void show_start(Log *log) {
    log->shown = (Delivery){.clock = log->clock, .counts = log->tally.counts};
}

static sheave_status start_sources(Log *log) {
    const LogClock *earlier = &log->request.clock;
    int64_t resumed = (int64_t)((uint64_t)earlier->origin + (uint64_t)earlier->time);
    log->clock.time = earlier->time;
    log->clock.rows = earlier->rows;
    for (int f = 0; f < log->request.file_count; f++) {
        log->sources[f].given = false;
        TRY(stagger_start(&log->sources[f].rows, earlier->rows ? &resumed : NULL, &log->fault));
    }
    return SHEAVE_OK;
}

static sheave_status rewind_rows(RowSource *rows, sheave_error *error) {
    Log *log = (Log *)rows;
    ahead_end(log->ahead);
    log->ahead = NULL;
    for (int f = 0; f < log->request.file_count; f++) {
        Table *table = &log->sources[f].table;
        TRY(table->rewind(table, error));
    }
    log->tally.quiet |= log->tally.counts.rows > 0;
    log->tally.counts = (LogCounts){0};
    sheave_status status = pass_on(log, start_sources(log), error);
    show_start(log);
    return status;
}

// ---- Opening ----

// A file with a time column of its own inherits log.time.unit, which may well be wrong for that column.
static void warn_of_inherited_unit(const Log *log, const LogFile *file) {
    const Node *section = log->request.section, *shared = node_get(section, "time");
    const Node *own = file->name ? node_get(node_get(node_get(section, "files"), file->name), "time") : NULL;
    if (!own)
        return;
    const Node *ours = node_get(own, "column"), *theirs = node_get(shared, "column"), *unit = node_get(shared, "unit");
    if (ours && theirs && unit && unit->kind == NODE_TEXT && !node_is_among(unit, "s") && !node_get(own, "unit") &&
        !(ours->kind == NODE_TEXT && theirs->kind == NODE_TEXT && !strcmp(ours->text, theirs->text)))
        tally_warn(&log->tally, 1, "%s: its time is read in %s, the unit of the log's other time column; state %s.unit",
                   file->path, unit->text, own->path);
}

static const SourceKind *kind_of(const LogFile *file) {
    for (size_t i = 0; i < sizeof SOURCE_KINDS / sizeof(SourceKind *); i++)
        if (SOURCE_KINDS[i]->recognises(file))
            return SOURCE_KINDS[i];
    return &text_source;
}

static void open_source(Log *log, int file) {
    const LogFile *given = &log->request.files[file];
    const char *path = given->path;
    Source *source = &log->sources[file];
    source->table = (Table){.name = strcmp(path, "-") ? path : "standard input", .tally = &log->tally};
    source->table.mapping = mapping_read(&log->arena, &log->request, file);
    warn_of_inherited_unit(log, given);
    const SourceKind *kind = kind_of(given);
    kind->open(&log->arena, &source->table, given);
    log->hdf5 |= kind == &hdf5_source;
    log->stream |= source->table.stream;
    log->request.reads_ahead &= kind == &text_source && !log->stream;
    table_survey(&log->arena, &source->table);
    stagger_open(&log->arena, &source->rows, &source->table);
    const char *name = source->table.name;
    log->rows.name = file ? arena_print(&log->arena, "%s + %s", log->rows.name, name) : name;
}

static void find_owner(Log *log, int column) {
    const char *name = log->request.columns[column].name;
    int *owner = &log->owners[column];
    *owner = -1;
    for (int f = 0; f < log->request.file_count; f++) {
        const Table *table = &log->sources[f].table;
        if (!mapping_has(table->mapping, &table->mapping->bindings[column]))
            continue;
        if (*owner >= 0)
            arena_raise(&log->arena, SHEAVE_BAD_INPUT,
                        "%s: '%s' is in %s too; list it under log.files.NAME.columns for the file to take it from",
                        table->name, name, log->sources[*owner].table.name);
        *owner = f;
    }
    if (*owner < 0 && !log->request.columns[column].optional && !is_stopped(log))
        arena_raise(&log->arena, SHEAVE_BAD_INPUT,
                    "%s: no file has the column '%s'; add one that does, or say where it is in log.columns.%s",
                    log->rows.name, name, name);
}

static bool has_dates(const Source *source) {
    const Table *table = &source->table;
    return !table->mapping->modulus &&
           (table->dated || table->mapping->has_epoch || source->rows.head->stamp >= EARLIEST_EPOCH);
}

static void find_origin(Log *log) {
    const Source *first = NULL;
    for (int f = 0; f < log->request.file_count; f++) {
        const Source *source = &log->sources[f];
        if (!source->rows.head && !is_stopped(log))
            arena_raise(&log->arena, SHEAVE_BAD_INPUT, "%s: the log has no rows%s; check how it was saved",
                        source->table.name,
                        log->tally.counts.bad || log->tally.counts.backward ? " that can be used" : "");
        if (!source->rows.head)
            continue;
        if (first && has_dates(first) != has_dates(source))
            arena_raise(&log->arena, SHEAVE_BAD_INPUT,
                        "%s: only one of this file and %s has dates or epoch stamps; state each one's "
                        "log.files.NAME.time.unit, or line them up with a delay",
                        source->table.name, first->table.name);
        if (!first || source->rows.head->stamp < first->rows.head->stamp)
            first = source;
    }
    const LogClock *given = &log->request.clock;
    bool dated = first && has_dates(first);
    log->clock.origin = given->rows || given->origin ? given->origin : dated ? first->rows.head->stamp : 0;
    log->zero = given->rows || dated ? log->clock.origin : 0;
}

static void open_all(void *context) {
    Log *log = context;
    Arena *arena = &log->arena;
    if (log->request.file_count < 1)
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "there is no log; name one");
    request_copy(arena, &log->request);
    log->owners = NEW(arena, int, log->request.column_count);
    log->joined = NEW(arena, Cell, log->request.column_count);
    log->sources = NEW(arena, Source, log->request.file_count);
    for (int f = 0; f < log->request.file_count; f++)
        open_source(log, f);
    request_warn_of_unused_settings(&log->tally);
    for (int i = 0; i < log->request.column_count; i++)
        find_owner(log, i);
    if (start_sources(log) != SHEAVE_OK)
        arena_raise(arena, log->fault.status, "%s", log->fault.message);
    find_origin(log);
    log->rows.peek = log->stream ? NULL : peek_row;
    show_start(log);
}

sheave_status log_open(const LogRequest *request, Log **opened, sheave_error *error) {
    Log *log = *opened = calloc(1, sizeof *log);
    if (!log)
        return out_of_memory(error);
    log->rows = (RowSource){.next = next_row, .rewind = rewind_rows};
    log->request = *request;
    log->tally.request = &log->request;
    sheave_status status = arena_guard(&log->arena, open_all, log, error);
    vigil_parse(request->vigil, NULL);
    if (status == SHEAVE_OK)
        return status;
    if (error)
        make_printable(error->message);
    log_close(log);
    *opened = NULL;
    return status;
}

void log_close(Log *log) {
    if (!log)
        return;
    ahead_end(log->ahead);
    for (int f = 0; log->sources && f < log->request.file_count; f++) {
        Table *table = &log->sources[f].table;
        if (table->close)
            table->close(table);
    }
    arena_free(&log->arena);
    free(log);
}

RowSource *log_rows(Log *log) {
    return &log->rows;
}

bool log_found(const Log *log, int column) {
    return log->owners[column] >= 0;
}

bool log_is_stream(const Log *log) {
    return log->stream;
}

bool log_uses_hdf5(const Log *log) {
    return log && log->hdf5;
}

double log_progress(const Log *log) {
    return log->stream ? NAN : log->ahead ? ahead_progress(log->ahead) : least_progress(log);
}

LogClock log_clock(const Log *log) {
    return log->shown.clock;
}

LogCounts log_counts(const Log *log) {
    return log->shown.counts;
}
