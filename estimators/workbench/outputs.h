// What the commands that write rows have in common.
#ifndef WORKBENCH_OUTPUTS_H
#define WORKBENCH_OUTPUTS_H

#include "io/places.h"
#include "io/result.h"
#include "workbench/inputs.h"

#include <sheave/model.h>

static inline bool is_stream_file(const LogFile *file) {
    return !file->arrays && path_is_stream(file->path);
}

// Whether rows pass from a stream to a stream, so that each must be answered as it comes.
bool is_live(const RunFiles *run, const char *output);

// Adds the attributes that say how a result was made: the command, and the model's text if there is a model.
sheave_status describe_origin(Task *task, const sheave_model *model, ResultRequest *request, sheave_error *error);

// Completes and frees a result, which may be NULL. If `status` is a failure, or completing fails, the rows so far are
// kept and the error says where. Gives the final status.
sheave_status finish_result(Result *result, sheave_status status, sheave_error *error);

#endif
