// Reading a log: a file, standard input, arrays in memory, or several files merged by time. docs/files.md describes the
// formats and the model file's log: section. HDF5 may be built without locks, so HDF5 files belong to one thread of a
// process.
#ifndef IO_LOG_H
#define IO_LOG_H

#include "core/rows.h"
#include "io/arrays.h"
#include "io/vigil.h"
#include "model/document/document.h"

#include <sheave/model.h>

#include <signal.h>

typedef struct Log Log;

typedef struct LogFile {
    const char *name;        // NAME of NAME=FILE, which picks log.files.NAME; "truth" for a truth file; or NULL
    const char *path;        // "-" is standard input. HDF5 is recognised by its content
    const LogArrays *arrays; // NULL, or the log itself; `path` then only names it in messages
} LogFile;

// Row.cells[i] belongs to column i. A name may be asked for twice.
typedef struct LogColumn {
    const char *name;
    bool count;      // whole numbers, in Cell.count; unsigned ones above 2^63 wrap
    bool optional;   // if the log lacks it, its cells are never present
    bool increments; // counts that are each the change since the last, which a log may give as fractions
} LogColumn;

// Where the log's time stands after the last row given out. Plain numbers, so that it can be saved.
typedef struct LogClock {
    int64_t origin; // the epoch nanoseconds at which Row.time is 0; 0 unless stamps are epoch values or dates
    int64_t time;   // of the last row, which also tells how often the clock has wrapped
    int64_t rows;   // that the clock has timed, which sets the time at a fixed rate; 0 before the first
} LogClock;

typedef struct LogRequest {
    const LogFile *files; // [file_count] the files of one run
    int file_count;
    const LogColumn *columns; // [column_count]
    int column_count;
    const Node *section; // the model's log: section, or NULL; it must outlive the log
    // To resume a stream, its earlier clock. For a truth file, {.origin = the log's}. Otherwise zero.
    LogClock clock;
    // May be NULL. Once a signal handler has set it, a wait for input ends as the log's end would.
    const volatile sig_atomic_t *stop;
    // May be NULL. Gets "FILE:LINE: what happened", for the first few of each kind, and nothing after a rewind.
    void (*warn)(void *context, const char *message);
    void *context;
    const char *model; // its file, for advice that is a command; may be NULL
    bool passes_late;  // unless rows are put in order, one whose time goes back is given out where it stands
    // May be NULL. Called before each read of a stream, and ten times a second while that waits. A failure ends the
    // log.
    sheave_status (*wait)(void *waiter, sheave_error *error);
    void *waiter;
    Vigil *vigil;     // may be NULL
    bool untimed;     // the rows need no time: a file with no time column has them numbered from 0
    bool reads_ahead; // a long log in files of text is read on a thread of its own
} LogRequest;

// Since the log was opened or rewound.
typedef struct LogCounts {
    int64_t rows;      // given out
    int64_t bad;       // skipped under log.bad_rows: skip, or for a stamp that leaps ahead
    int64_t backward;  // dropped under log.time.backward
    int64_t reordered; // put in their place under log.time.backward: reorder
    int64_t cut;       // half-written last lines
    int64_t wraps;     // of the clock
} LogCounts;

// Reads as far as the first row, so on a stream it waits for that. A log with no rows is refused. The request is
// copied.
sheave_status log_open(const LogRequest *request, Log **log, sheave_error *error);
void log_close(Log *log); // accepts NULL

// Times never go back, unless late rows are asked for. Rows of one file may share a time; rows of different files that
// do are joined.
RowSource *log_rows(Log *log);

bool log_found(const Log *log, int column);
bool log_is_stream(const Log *log);  // a pipe or a device: it cannot be rewound, and rows may be slow to come
bool log_uses_hdf5(const Log *log);  // accepts NULL
double log_progress(const Log *log); // the fraction read, or NaN for a stream
LogClock log_clock(const Log *log);  // the origin is known as soon as the log is open
LogCounts log_counts(const Log *log);

// Calls `visit` with each heading under which log_open() would look for the request's columns and time in file number
// `file`, so that a source with very many columns need offer only those. Columns that go by number are left out.
sheave_status log_list_headings(const LogRequest *request, int file, void (*visit)(void *context, const char *heading),
                                void *context, sheave_error *error);

// Fills `columns` with the model's inputs, then its sensors.
void log_model_columns(const sheave_model *model, LogColumn *columns);

// The model's log: section, or NULL.
const Node *log_section(const sheave_model *model);

// Checks that section's keys and values, and that every name under `columns` means something to the model. Call it once
// for a model: log_open() cannot tell a misspelt name from one that it was not asked for.
sheave_status log_check_section(const sheave_model *model, sheave_error *error);

#endif
