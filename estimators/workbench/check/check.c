#include "workbench/check/check.h"

#include "model/model.h"

enum {
    FEWEST_ROWS = 20,
    MOST_CELLS = 2 * 1000 * 1000 // of a log that are kept for the search for culprits, at 24 bytes each
};

static const int64_t SECOND = 1000000000, SIMULATED_SECONDS = 10, LOGGED_SECONDS = 60;

// A simulation that fails on the way serves as far as it got.
static sheave_status simulate_log(Check *check, sheave_error *error) {
    Workbench *workbench = &check->workbench;
    const char *file = workbench->task->model_path;
    TRY(load_model(workbench->task, true, &check->truth, error));
    if (!model_same_list(check->truth, workbench->model, SHEAVE_INPUTS) ||
        !model_same_list(check->truth, workbench->model, SHEAVE_SENSORS))
        return fail(error, SHEAVE_BAD_INPUT, "%s: simulate: changes the inputs or the sensors; give a LOG", file);
    TRY(sheave_simulator_create(check->truth, NULL, &check->simulator, error));
    warn_of_idle_inputs(workbench->task, check->truth);
    Recording *recording = &check->recording;
    recording->width = check->feed.inputs + check->feed.sensors;
    for (int64_t time = 0; time <= check->duration; time += SECOND / SIMULATED_RATE) {
        task_progress(workbench->task, "simulating", (double)time / (double)check->duration);
        TRY(check_interrupt(workbench->task, error));
        sheave_status status = recording_simulate(recording, check->truth, check->simulator, time, error);
        if (status != SHEAVE_OK && (status != SHEAVE_ESTIMATE_FAILED || time == 0))
            return status;
        if (status != SHEAVE_OK) {
            task_warn(workbench->task, "the simulation ended early: %s", error->message);
            break;
        }
    }
    check->playback = recording_play(recording);
    check->source = &check->playback.source;
    check->source->name = file;
    workbench->study.logs = &check->source;
    workbench->study.rows = &recording->count;
    workbench->study.log_count = 1;
    return SHEAVE_OK;
}

static sheave_status finish_stage(Check *check, CheckStage stage, sheave_error *error) {
    check->stages_done = (int)stage + 1;
    summarize_check(put_object(summary_root(&check->workbench.task->summary), "check"), check, stage);
    return check->after_stage ? check->after_stage(check, stage, error) : SHEAVE_OK;
}

static void find_structure(void *context) {
    Check *check = context;
    check->structure = structure_of(check->workbench.task->arena, check->workbench.model, check->observer);
}

// With `beyond`, searches past the default duration, since `run` may have advised a check for a fault that comes late.
// A broken row in that part only ends the search.
static sheave_status seek_culprits(Check *check, bool beyond, sheave_error *error) {
    const Study *study = &check->workbench.study;
    RowSource *log = *study->logs;
    Recording *rows = &check->rows;
    rows->width = check->feed.inputs + check->feed.sensors;
    if (check->source || check->feed.sensors == 0 || *study->rows < FEWEST_ROWS)
        return SHEAVE_OK;
    TRY(log->rewind(log, error));
    while ((beyond || rows->count < *study->rows) && rows->count * rows->width < MOST_CELLS) {
        Row row;
        bool more;
        sheave_status status = log->next(log, &row, &more, error);
        if (status != SHEAVE_OK && (status != SHEAVE_BAD_INPUT || rows->count < *study->rows))
            return status;
        if (status != SHEAVE_OK || !more)
            break;
        TRY(recording_add(rows, &row, error));
    }
    return culprits_find(check->workbench.task->arena, study, rows, *study->rows, &check->culprits, error);
}

// What the sensors see, and how noisy they are, cannot be told from a log that is misread.
static sheave_status examine_sensors(Check *check, sheave_error *error) {
    const Study *study = &check->workbench.study;
    Arena *arena = check->workbench.task->arena;
    if (check->feed.sensors == 0 || *study->rows < FEWEST_ROWS || check->culprits.found)
        return SHEAVE_OK;
    TRY(sight_run(arena, study, &check->sight, error));
    bool read = check->sight.reading.count > 0;
    if (read)
        TRY(fit_run(arena, study, FIT_FORECAST, &check->forecast, error));
    TRY(finish_stage(check, CHECK_SIGHT, error));
    if (check->source || !read)
        return SHEAVE_OK;
    TRY(fit_run(arena, study, FIT_NOISE, &check->tuning, error));
    return finish_stage(check, CHECK_NOISE, error);
}

static sheave_status examine_mechanism(Check *check, sheave_error *error) {
    Workbench *workbench = &check->workbench;
    TRY(sheave_observer_create(workbench->model, NULL, &check->observer, error));
    TRY(feed_until_started(&check->feed, check->observer, *workbench->study.logs, error));
    TRY(arena_guard(workbench->task->arena, find_structure, check, error));
    TRY(arena_guard(workbench->task->arena, examine_stability, check, error));
    return finish_stage(check, CHECK_MECHANISM, error);
}

// A wrong unit can keep the mechanism from being assembled at all, so the search follows even that failure.
static sheave_status examine(Check *check, bool beyond, sheave_error *error) {
    sheave_status status = examine_mechanism(check, error);
    if (status == SHEAVE_ESTIMATE_FAILED)
        seek_culprits(check, beyond, NULL);
    TRY(status);
    TRY(seek_culprits(check, beyond, error));
    return examine_sensors(check, error);
}

sheave_status check_run(Check *check, sheave_error *error) {
    Workbench *workbench = &check->workbench;
    int logs = workbench->task->runs.count;
    if (check->duration < 0 && check->duration != NOT_GIVEN)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--duration is negative; give 0 or more");
    if (logs > 1)
        return fail(error, SHEAVE_BAD_ARGUMENT, "it takes one log; give the files of one run as NAME=FILE");
    bool by_default = check->duration == NOT_GIVEN;
    if (by_default)
        check->duration = SECOND * (logs ? LOGGED_SECONDS : SIMULATED_SECONDS);
    TRY(workbench_open(workbench, error));
    TRY(workbench_reserve(workbench, NULL, error));
    TRY(feed_create(workbench->model, &check->feed, error));
    sheave_status status = logs ? workbench_read_logs(workbench, check->duration, error) : simulate_log(check, error);
    if (status != SHEAVE_OK)
        return check_write_page(check, status, error);
    status = examine(check, by_default, error);
    sheave_status gathered =
        arena_guard(workbench->task->arena, gather_findings, check, status == SHEAVE_OK ? error : NULL);
    return check_write_page(check, status == SHEAVE_OK ? gathered : status, error);
}

void check_free(Check *check) {
    sheave_observer_free(check->observer);
    feed_free(&check->feed);
    recording_free(&check->recording);
    recording_free(&check->rows);
    sheave_simulator_free(check->simulator);
    sheave_model_free(check->truth);
    workbench_close(&check->workbench);
}
