// The model's log: section, worked out for one file: where each column is, and how its cells and stamps are meant.
#ifndef IO_READING_MAPPING_H
#define IO_READING_MAPPING_H

#include "io/decimal.h"
#include "io/log.h"
#include "io/stamps.h"

typedef struct MissingValue {
    const char *text;
    double number; // NaN if the text is no number
} MissingValue;

typedef enum DatumKind {
    DATUM_NONE,
    DATUM_TEXT,
    DATUM_SIGNED,
    DATUM_UNSIGNED,
    DATUM_DOUBLE,
    DATUM_SINGLE, // a float, in `value`
    DATUM_DATE,   // nanoseconds since 1970
    DATUM_SPAN    // nanoseconds
} DatumKind;

// One cell as its source holds it.
typedef struct Datum {
    DatumKind kind;
    union {
        char *text; // reading may rewrite it
        int64_t whole;
        uint64_t natural;
        double value;
    };
} Datum;

typedef enum Role {
    ROLE_CELL, // a wanted column, or an operand of a formula
    ROLE_TAG,  // says which rows a cell is in
    ROLE_TIME  // the time, or one of the parts that add up to it
} Role;

typedef enum Logged {
    LOGGED_EACH,    // every value is a reading
    LOGGED_CHANGES, // no value means the same value
    LOGGED_HELD     // the same value means no reading
} Logged;

// Some of a mapping's bindings, by their indices.
typedef struct BindingRange {
    int first, end;
} BindingRange;

// Something that is looked for among a file's columns.
typedef struct Binding {
    Role role;
    const char *name;
    const char *key;    // the key that says where it is, for advice
    const char *from;   // a heading or an HDF5 path; NULL for the name itself
    int position;       // a column number from 1, or 0
    const char *quoted; // the same number if it was in quotes, in which case a heading of that text wins
    bool count, required;
    bool increments;      // counts that may be scaled or fractional, since a remainder can be carried to the next
    bool excluded;        // it is not looked for: it is another file's or computed; for the time, there is a fixed rate
    bool unit_stated;     // the model states a unit or a scale
    double unit_size;     // of the stated unit in SI, or 0
    double scale, offset; // for a time, the scale is its unit in seconds
    int power;            // a time's unit is 10^power nanoseconds, or this is -1
    LIST(MissingValue) missing;
    Logged logged;
    int64_t delay;        // nanoseconds
    BindingRange tags;    // it has a value only in the rows where all these match
    MissingValue tag;     // what a tag must be to match
    struct Term *formula; // NULL unless it is computed from `operands`
    BindingRange operands;
    struct Term *variable; // what stands for an operand in the formula

    // The file's reader sets these.
    int source;  // its place among the file's columns, or -1
    Datum datum; // in the row at hand
    bool seen;   // in any row so far
} Binding;

typedef enum Backward {
    BACKWARD_STOP,
    BACKWARD_DROP,
    BACKWARD_REORDER,
    BACKWARD_SORT
} Backward;

typedef enum TimeAxis {
    AXIS_UNSTATED,
    AXIS_ROWS,
    AXIS_COLUMNS
} TimeAxis;

typedef enum Stated {
    UNSTATED,
    STATED_FALSE,
    STATED_TRUE
} Stated;

typedef struct Mapping {
    const char *section; // where this file's own settings belong, for advice: log, or log.files.NAME
    Binding *bindings;   // [column_count + 1] the wanted columns; their tags and operands; the time's parts; the time
    int wanted_count, column_count;
    bool tagged; // some column has tags
    bool skip_bad_rows;

    Binding *time;
    BindingRange time_parts; // added to it; they stand just before it
    bool has_epoch;
    Epoch epoch;
    double rate, steady;                    // rows a second, or 0: log.time.rate and log.time.steady
    int64_t modulus, window, delay, period; // nanoseconds
    Backward backward;

    // For text. Each is 0 or NULL where it is not stated.
    char separator, decimal, label;
    const char *encoding, *prefix;
    Stated header;
    bool skip_metadata, no_comments, no_quotes;

    // For HDF5.
    const char *dataset; // the group, table or array to look in, or NULL
    TimeAxis time_axis;
} Mapping;

// For file number `file` of a request.
RAISES Mapping *mapping_read(Arena *arena, const LogRequest *request, int file);

// Forgets all that describes the user's own files, for one that Sheave wrote.
void mapping_make_plain(Mapping *mapping);

// Whether the file has a column, with all that it is selected by or computed from.
bool mapping_has(const Mapping *mapping, const Binding *binding);

void binding_set_tick(Binding *time, double seconds);

// Nanoseconds from a stamp in the unit of `time`, which is the mapping's time or a part of it. Fails if they do not
// fit.
bool mapping_stamp(const Mapping *mapping, const Binding *time, const Decimal *number, int64_t *stamp);

// What can be wrong with a cell in any format.
#define NOT_A_COUNT "is not a whole count of 64 bits; correct it, or use a sensor that reads values"
#define NOT_FINITE "is too large; correct it, list it under the column's `missing`, or set log.bad_rows to skip"
#define NOT_A_TIME "is not a time; correct it, or set log.bad_rows to skip"
#define STAMP_TOO_LARGE                                                                                                \
    "is too large a time; give log.time.unit if it counts ms, us or ns, and log.time.epoch if not from 1970"

#endif
