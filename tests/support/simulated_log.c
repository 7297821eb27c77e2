#include "simulated_log.h"

void simulate_log(SimulatedLog *log, const Rig *truth, int rows, double step) {
    int width = sheave_model_count(truth->model, SHEAVE_INPUTS) + sheave_model_count(truth->model, SHEAVE_SENSORS);
    log->recording = (Recording){.width = width};
    for (int row = 0; row < rows; row++) {
        sheave_error error;
        if (recording_simulate(&log->recording, truth->model, truth->simulator, llround(row * step * 1e9), &error))
            ck_abort_msg("%s", error.message);
    }
    log->playback = recording_play(&log->recording);
    log->source = &log->playback.source;
    log->source->name = "simulated";
}

Study study_of(SimulatedLog *log, const sheave_model *model, const char *const *settings) {
    return (Study){.model = model,
                   .settings = settings,
                   .logs = &log->source,
                   .rows = &log->recording.count,
                   .log_count = 1,
                   .jobs = 1};
}
