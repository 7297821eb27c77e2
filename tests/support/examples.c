#include "examples.h"

#include "io/log.h"
#include "model/model.h"

#include <glob.h>

static Arena kept;

static const glob_t *models(void) {
    static glob_t found;
    if (!found.gl_pathc)
        glob("datasets/*/*.yaml", 0, NULL, &found);
    return &found;
}

// At least 1, so that a test which is run from the wrong folder fails instead of doing nothing.
int example_count(void) {
    return models()->gl_pathc ? (int)models()->gl_pathc : 1;
}

const char *example_path(int index) {
    return models()->gl_pathc ? models()->gl_pathv[index] : "datasets/*/*.yaml";
}

static void read_all(const LogRequest *request, Recording *recording) {
    Log *log;
    sheave_error error;
    *recording = (Recording){.width = request->column_count};
    if (log_open(request, &log, &error) || recording_read(recording, log_rows(log), &error))
        ck_abort_msg("%s", error.message);
    log_close(log);
}

static void read_log_and_truth(Example *example, const char *path) {
    const sheave_model *model = example->rig->model;
    int inputs = example->feed.inputs, width = inputs + example->feed.sensors;
    LogColumn *columns = NEW(&kept, LogColumn, width);
    log_model_columns(model, columns);
    for (int i = 0; i < inputs; i++)
        columns[i].optional = true;
    read_all(&(LogRequest){&(LogFile){.path = path}, 1, columns, width, .section = log_section(model)}, &example->log);

    width = sheave_model_count(model, SHEAVE_COLUMNS);
    columns = NEW(&kept, LogColumn, width);
    for (int i = 0; i < width; i++)
        columns[i] = (LogColumn){sheave_model_name(model, SHEAVE_COLUMNS, i), .optional = true};
    read_all(&(LogRequest){&(LogFile){.name = "truth", .path = path}, 1, columns, width, .section = log_section(model)},
             &example->truth);
}

static void simulate_afresh(Example *example, const char *path) {
    Rig *truth = rig_simulator(path, SETTINGS("simulate.set={}", "simulate.disturbances=true"), 1);
    example->log.count = 0;
    for (int64_t row = 0; row < example->truth.count; row++) {
        if (recording_simulate(&example->log, truth->model, truth->simulator, example->truth.rows[row].time,
                               &truth->error))
            ck_abort_msg("%s", truth->error.message);
        Cell *cells = example->truth.cells + row * example->truth.width;
        for (int i = 0; i < example->truth.width; i++)
            if (cells[i].present)
                cells[i].value = rig_value(truth, sheave_model_name(example->rig->model, SHEAVE_COLUMNS, i));
    }
}

Rig *example_observer(const char *path, const char *const *settings) {
    const sheave_model *model = rig_model(path, settings);
    if (!sheave_model_count(model, SHEAVE_ALARMS))
        return rig_observing(model);
    const char *all[16] = {NULL};
    int count = 0;
    for (; settings && settings[count]; count++)
        all[count] = settings[count];
    all[count] = "alarms.*.within=0";
    return rig_observer(path, all);
}

Example *example_open(const char *path, const char *const *settings) {
    Example *example = NEW(&kept, Example, 1);
    example->rig = example_observer(path, settings);
    ck_assert(!feed_create(example->rig->model, &example->feed, NULL));
    read_log_and_truth(example, text_of("%.*s/log.csv", (int)(strrchr(path, '/') - path), path));
    if (model_document(example->rig->model)->files.count > 1)
        simulate_afresh(example, path);
    return example;
}

int64_t example_feed(const Example *example, Rig *rig, int64_t row) {
    Row fed = recording_row(&example->log, row);
    if (feed_row(&example->feed, rig->observer, &fed, &rig->error))
        ck_abort_msg("%s", rig->error.message);
    return fed.time;
}

void example_step(const Example *example, Rig *rig, int64_t row) {
    if (sheave_observer_step(rig->observer, example_feed(example, rig, row), &rig->error))
        ck_abort_msg("row %d: %s", (int)row, rig->error.message);
}
