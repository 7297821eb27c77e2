// A model with its logs, for the analyses that run many filters side by side and take differences between them.
#ifndef ANALYSIS_STUDY_H
#define ANALYSIS_STUDY_H

#include "core/arena.h"
#include "core/rows.h"

#include <sheave/model.h>

// Told the pass over the logs, from 1, and the share of it that is done. Any failure that it returns ends the work.
typedef sheave_status StudyProgress(void *context, int pass, double done, sheave_error *error);

// Gives a model's compiled step, or NULL. It must stay loaded until the work ends.
typedef sheave_status StudyCompiler(void *context, const sheave_model *model, const sheave_kernel **kernel,
                                    sheave_error *error);

typedef struct Study {
    const sheave_model *model;
    const char *const *settings; // those that the model was loaded with; NULL ends them, and they may be NULL
    RowSource *const *logs;      // [log_count] read on the calling thread only
    const int64_t *rows;         // [log_count] how many of each log's rows are used
    int log_count;
    int true_sensors; // so many of the model's last sensors read a truth, and are not the file's own
    int jobs;
    StudyProgress *progress; // may be NULL
    StudyCompiler *compile;  // may be NULL
    void *context;
} Study;

// Names or settings. NULL follows the last.
typedef LIST(const char *) Texts;

bool texts_hold(const Texts *texts, const char *text);

RAISES void texts_add(Arena *arena, Texts *texts, const char *text);
RAISES void texts_include(Arena *arena, Texts *texts, const char *text); // unless it is there
RAISES const char *texts_in_words(Arena *arena, const Texts *texts);     // "a, b and c"
RAISES Texts study_settings(Arena *arena, const Study *study);

// The study's settings, and those that make the innovations a smooth function of the model. A filter that `follows`
// has no gate: it leaves that to the first of its Replay.
RAISES Texts study_smooth_settings(Arena *arena, const Study *study, bool follows);

// Adds the setting that switches tolerances off: they cost time, and do not change the estimate.
RAISES void study_drop_tolerances(Arena *arena, const Study *study, Texts *settings);

bool study_is_gated(const Study *study);
int64_t study_rows(const Study *study);

// Raises the error if `status` is a failure.
RAISES void insist(Arena *arena, sheave_status status, const sheave_error *error);

// Loads the model again with other settings.
sheave_status study_load(const Study *study, const Texts *settings, sheave_model **model, sheave_error *error);

#endif
