// One file as a table of stamps and cells, whatever its format. A row goes from its source through
//   values.c    which turns what the source holds into a stamp and cells,
//   clock.c     which makes the stamp a time,
//   timeline.c  which puts the rows in order,
//   shaping.c   which makes readings of what was logged,
//   stagger.c   which moves the columns that have delays of their own, and
//   log.c       which merges the files.
#ifndef IO_READING_TABLE_H
#define IO_READING_TABLE_H

#include "core/names.h"
#include "io/reading/cells.h"

// What the files of one log share.
typedef struct LogTally {
    LogCounts counts;
    const LogRequest *request;
    bool quiet;
} LogTally;

// Warns unless `occurrence`, from 1, is past the first few.
void tally_warn(const LogTally *tally, int64_t occurrence, const char *format, ...) PRINTF_LIKE(3);

// Counts a row that is passed over, and warns of the error that it would otherwise have been.
void tally_pass_over(const LogTally *tally, int64_t *count, const char *verb, const sheave_error *error);

bool is_utf8(const char *text, size_t length);

// Messages quote the file, whose control characters and stray bytes must not reach a terminal.
void make_printable(char *message);

typedef struct Record {
    int64_t stamp; // nanoseconds, as the file has them; unset at a fixed rate
    int64_t line;  // in HDF5, the row from 1
    int64_t index; // among the table's rows, the bad ones too
    Cell *cells;   // [column_count] a table fills those that it has, and leaves the rest alone
} Record;

// Copies the cells too.
void record_copy(const Mapping *mapping, Record *to, const Record *from);

typedef enum ReadStatus {
    READ_ROW,
    READ_END,
    READ_OTHER,   // a row with none of the wanted columns, such as one with another tag
    READ_BAD_ROW, // the error says why; the next row can still be read
    READ_FAILED
} ReadStatus;

// The names that a table's rows give their own cells, gathered for advice.
typedef struct Sightings {
    const Binding *tag; // whose texts to gather; NULL for keys and labels
    char names[2048];   // each ends in a zero, and an empty one ends them all
} Sightings;

void sightings_add(Sightings *sightings, const char *name);

typedef struct Table Table;
struct Table {
    const char *name;
    Mapping *mapping;
    LogTally *tally;
    bool stream;
    bool keyed; // each row names its own cells
    Notation notation;
    bool dated;           // a stamp was a date
    int64_t leap_second;  // the stamp at which one began, or 0
    double resolution;    // of the latest stamp in seconds if it was a float, or else 0
    Sightings *sightings; // NULL unless they are being gathered
    // `error` is never NULL.
    ReadStatus (*next)(Table *table, Record *record, sheave_error *error);
    sheave_status (*rewind)(Table *table, sheave_error *error);
    double (*progress)(const Table *table);
    void (*close)(Table *table); // set as soon as there is something to release
    void *state;
};

static inline bool table_is_stopped(const Table *table) {
    return table->tally->request->stop && *table->tally->request->stop;
}

// Where rows have tags or keys, only they can show which columns a table has. Reads until it has seen them all, and
// goes back; unbinds those that are not there, or raises if they are required. A stream cannot go back, so its columns
// are assumed to be there.
RAISES void table_survey(Arena *arena, Table *table);

// What a column is called in rows that name their cells.
const char *binding_label(const Mapping *mapping, const Binding *binding);

#define READ_TWICE "%s: a stream cannot be read twice; save it to a file first"

// A source of rows is one of these, in a file of its own, and one entry in the list in log.c.
typedef struct SourceKind {
    bool (*recognises)(const LogFile *file); // NULL for text, which takes whatever is left
    // Takes a table with its first three fields set, and binds the mapping's columns.
    void (*open)(Arena *arena, Table *table, const LogFile *file);
} SourceKind;

extern const SourceKind memory_source, hdf5_source, text_source;

#endif
