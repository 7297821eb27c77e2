// A truth may give a body's orientation in the world as the quaternion BODY.qw to BODY.qz. Its sign means nothing, so
// it is scored as roll, pitch and yaw.
#ifndef WORKBENCH_QUATERNIONS_H
#define WORKBENCH_QUATERNIONS_H

#include "io/log.h"

#include <sheave/model.h>

// The cells of a truth's rows that belong to one body; an angle that is not wanted has -1.
typedef struct Attitude {
    int quaternion[4], angles[3];
} Attitude;

typedef struct TruthColumns {
    Arena arena;
    LIST(LogColumn) columns; // the entries of one of the model's lists, then the quaternions that are not among them
    LIST(Attitude) attitudes;

    RowSource rows; // the log's, with the angles filled in
    Log *log;
    Cell *cells;
} TruthColumns; // starts zeroed, must stay in one place, and is freed with its arena

sheave_status truth_columns_list(TruthColumns *truth, const sheave_model *model, sheave_list list, sheave_error *error);

// Takes the log that was opened with those columns.
void truth_columns_attach(TruthColumns *truth, Log *log);

// Whether the file has a cell, or a quaternion that gives it.
bool truth_columns_hold(const TruthColumns *truth, int cell);

// Whether a cell is part of a quaternion that the file has whole.
bool truth_columns_convert(const TruthColumns *truth, int cell);

#endif
