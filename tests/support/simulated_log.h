// A simulated log in memory, as a study for the analyses.
#ifndef TESTS_SUPPORT_SIMULATED_LOG_H
#define TESTS_SUPPORT_SIMULATED_LOG_H

#include "analysis/recording.h"
#include "analysis/study.h"
#include "rig.h"

typedef struct SimulatedLog {
    Recording recording;
    Playback playback;
    RowSource *source;
} SimulatedLog; // must stay in one place; free its recording

// Steps the rig's simulator through so many rows, `step` seconds apart.
void simulate_log(SimulatedLog *log, const Rig *truth, int rows, double step);

// `settings` are those that the model was loaded with.
Study study_of(SimulatedLog *log, const sheave_model *model, const char *const *settings);

#endif
