// The model's log: section, worked out for one file: where each column is, and how its cells and stamps are meant.
#ifndef IO_READING_MAPPING_H
#define IO_READING_MAPPING_H

#include "io/decimal.h"
#include "io/log.h"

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

typedef struct Binding {
    const char *name;
    const char *key;  // the key that says where it is, for advice
    const char *from; // a heading or an HDF5 path; NULL for the name itself
    int position;     // a column number from 1, or 0
    bool count, required;
    bool excluded;    // it is another file's; for the time, there is a fixed rate
    bool unit_stated; // a unit or a scale is
    double unit_size; // of the stated unit in SI, or 0
    double scale, offset;
    LIST(MissingValue) missing;
    int source;  // its place among the file's columns, or -1; set by the file's reader
    Datum datum; // in the row at hand
} Binding;

typedef enum Backward {
    BACKWARD_STOP,
    BACKWARD_DROP,
    BACKWARD_REORDER
} Backward;

typedef enum TimeAxis {
    AXIS_UNSTATED,
    AXIS_ROWS,
    AXIS_COLUMNS
} TimeAxis;

typedef struct Mapping {
    const char *section; // where this file's own settings belong, for advice: log, or log.files.NAME
    Binding *bindings;   // [column_count + 1] the wanted columns, then the time
    int column_count;
    Binding *time;   // its scale is the unit in seconds
    int power;       // the unit is 10^power nanoseconds, or this is -1
    double rate;     // rows a second, or 0
    int64_t modulus; // this and the next two in nanoseconds
    int64_t window, delay;
    Backward backward;
    bool skip_bad_rows;
    char separator, decimal; // 0 where not stated
    const char *dataset;     // the HDF5 group, table or array to look in, or NULL
    TimeAxis time_axis;
} Mapping;

// For file number `file` of a request. Raises inside a guard.
Mapping *mapping_read(Arena *arena, const LogRequest *request, int file);

// Forgets all that describes the user's own files, for one that Sheave wrote.
void mapping_make_plain(Mapping *mapping);

// Nanoseconds from a stamp in the mapping's unit. Fails if they do not fit.
bool mapping_stamp(const Mapping *mapping, const Decimal *number, int64_t *stamp);

// What can be wrong with a cell in any format.
#define NOT_A_COUNT "is not a whole count of 64 bits; correct it, or use a sensor that reads values"
#define NOT_FINITE "is too large; correct it, list it under the column's `missing`, or set log.bad_rows to skip"
#define NOT_A_TIME "is not a time; correct it, or set log.bad_rows to skip"
#define STAMP_TOO_LARGE "is too large a time; if it counts ms, us or ns, say so in log.time.unit"

static inline bool binding_is_missing(const Binding *binding, double number) {
    for (int i = 0; i < binding->missing.count; i++)
        if (binding->missing.items[i].number == number)
            return true;
    return false;
}

#endif
