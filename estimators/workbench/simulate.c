// Moves a model, and writes a file that serves both as a log and as its truth.
#include "workbench/simulate.h"

#include "analysis/feed.h"
#include "io/stamps.h"
#include "model/model.h"
#include "workbench/inputs.h"
#include "workbench/outputs.h"

#include <sheave/simulator.h>

#include <math.h>

enum {
    USUAL_STEP = 10 * 1000 * 1000 // nanoseconds
};

typedef struct Simulation {
    Task *task;
    SimulateOptions options;
    sheave_model *model;
    sheave_simulator *simulator;
    int inputs;

    Log *log; // of inputs, or NULL
    Row row;  // the first that has not been fed
    bool more;

    ResultRequest request;
    Result *result;
    struct Source {
        sheave_list list;
        int index;
    } * sources;    // [request.column_count]
    double *truth;  // [the model's columns]
    double *values; // [request.column_count]
    int64_t *counts;
} Simulation;

// ---- The log of inputs ----

static sheave_status next_row(Simulation *simulation, sheave_error *error) {
    RowSource *source = log_rows(simulation->log);
    return source->next(source, &simulation->row, &simulation->more, error);
}

static sheave_status open_inputs(Simulation *simulation, sheave_error *error) {
    const sheave_model *model = simulation->model;
    LogColumn *columns = NEW(simulation->task->arena, LogColumn, simulation->inputs);
    if (!columns)
        return out_of_memory(error);
    // An input that the model can make for itself may be missing from the log.
    for (int i = 0; i < simulation->inputs; i++) {
        const char *name = sheave_model_name(model, SHEAVE_INPUTS, i);
        columns[i] = (LogColumn){name, .optional = is_scripted(model, name)};
    }
    TRY(open_columns(simulation->task, simulation->task->runs.items, columns, simulation->inputs, log_section(model),
                     (LogClock){0}, &simulation->log, error));
    simulation->request.origin = log_clock(simulation->log).origin;
    return next_row(simulation, error);
}

static sheave_status feed_until(Simulation *simulation, int64_t time, sheave_error *error) {
    const Row *row = &simulation->row;
    while (simulation->more && row->time <= time) {
        for (int i = 0; i < simulation->inputs; i++)
            if (row->cells[i].present)
                TRY(failed_at_row(
                    row, sheave_simulator_feed_input(simulation->simulator, i, row->cells[i].value, error), error));
        TRY(next_row(simulation, error));
    }
    return SHEAVE_OK;
}

// ---- The output ----

static bool holds(const sheave_model *model, sheave_list list, const char *name) {
    int index;
    return sheave_model_find(model, list, name, &index, NULL) == SHEAVE_OK;
}

static void add_columns(Simulation *simulation, ResultColumn *columns, sheave_list list) {
    const sheave_model *model = simulation->model;
    for (int i = 0; i < sheave_model_count(model, list); i++) {
        const char *name = sheave_model_name(model, list, i);
        sheave_sensor_info sensor = {.size = sizeof sensor};
        if (list == SHEAVE_INPUTS && holds(model, SHEAVE_SENSORS, name))
            continue; // one column of a log serves as both
        if (list == SHEAVE_COLUMNS && (holds(model, SHEAVE_INPUTS, name) || holds(model, SHEAVE_SENSORS, name))) {
            task_warn(simulation->task,
                      "the column %s holds what the log would, not the output of that name; rename that to get both",
                      name);
            continue;
        }
        bool count =
            list == SHEAVE_SENSORS && sheave_model_sensor(model, i, &sensor, NULL) == SHEAVE_OK && sensor.counts;
        columns[simulation->request.column_count] =
            (ResultColumn){name, count ? "counts" : sheave_model_unit(model, list, i), count};
        simulation->sources[simulation->request.column_count++] = (struct Source){list, i};
    }
}

static sheave_status open_output(Simulation *simulation, sheave_error *error) {
    Task *task = simulation->task;
    const sheave_model *model = simulation->model;
    int most =
        simulation->inputs + sheave_model_count(model, SHEAVE_SENSORS) + sheave_model_count(model, SHEAVE_COLUMNS);
    ResultColumn *columns = NEW(task->arena, ResultColumn, most);
    simulation->sources = NEW(task->arena, struct Source, most);
    simulation->truth = NEW(task->arena, double, most);
    simulation->values = NEW(task->arena, double, most);
    simulation->counts = NEW(task->arena, int64_t, most);
    if (!columns || !simulation->sources || !simulation->truth || !simulation->values || !simulation->counts)
        return out_of_memory(error);
    add_columns(simulation, columns, SHEAVE_INPUTS);
    add_columns(simulation, columns, SHEAVE_SENSORS);
    if (!simulation->options.log_only)
        add_columns(simulation, columns, SHEAVE_COLUMNS);

    TRY(list_inputs(task, model, error));
    TRY(describe_origin(task, model, &simulation->request, error));
    simulation->request.inputs = task->inputs.items;
    simulation->request.columns = columns;
    simulation->request.as_log = true;
    if (task->keeps_rows)
        return kept_open(&task->rows, task->arena, &simulation->request, error);
    return result_open(&simulation->request, &simulation->result, error);
}

static sheave_status write_row(Simulation *simulation, int64_t time, sheave_error *error) {
    sheave_simulator *simulator = simulation->simulator;
    if (!simulation->options.log_only)
        TRY(sheave_simulator_read(simulator, simulation->truth, error));
    for (int i = 0; i < simulation->request.column_count; i++) {
        struct Source source = simulation->sources[i];
        double *value = &simulation->values[i];
        *value = source.list == SHEAVE_INPUTS    ? sheave_simulator_input(simulator, source.index)
                 : source.list == SHEAVE_COLUMNS ? simulation->truth[source.index]
                                                 : 0;
        if (source.list == SHEAVE_SENSORS &&
            !sheave_simulator_reading(simulator, source.index, &simulation->counts[i], value))
            *value = NAN;
    }
    ResultRow row = {time, simulation->values, .counts = simulation->counts};
    return simulation->result ? result_write(simulation->result, &row, error)
                              : kept_add(&simulation->task->rows, &row, error);
}

// ---- The motion ----

static sheave_status move_to(Simulation *simulation, int64_t time, sheave_error *error) {
    TRY(check_interrupt(simulation->task, error));
    TRY(sheave_simulator_step(simulation->simulator, time, error));
    return write_row(simulation, time, error);
}

// Rows come every --step, or else at the log's stamps, until --duration is over, or else the log. A last, shorter
// step lands on the end.
static sheave_status move(Simulation *simulation, sheave_error *error) {
    bool timed = simulation->options.duration != NOT_GIVEN, regular = simulation->options.step != NOT_GIVEN;
    int64_t start = simulation->log ? simulation->row.time : 0,
            end = timed ? start + simulation->options.duration : INT64_MAX;
    for (int64_t time = start, rows = 0;; rows++) {
        TRY(feed_until(simulation, time, error));
        if (!timed && !simulation->more)
            time = log_clock(simulation->log).time;
        TRY(move_to(simulation, time, error));
        if (rows == 0 && !simulation->log)
            warn_of_idle_inputs(simulation->task, simulation->model);
        if (simulation->log && !simulation->more && (!timed || !regular))
            break;
        int64_t next = !regular                                ? simulation->row.time
                       : simulation->options.step < end - time ? time + simulation->options.step
                                                               : end;
        if (time == end || next > end)
            return SHEAVE_OK;
        time = next;
        if (rows % 32 == 0)
            task_progress(simulation->task, "simulating",
                          timed ? (double)(time - start) / (double)simulation->options.duration
                                : log_progress(simulation->log));
    }
    int64_t last = log_clock(simulation->log).time;
    if (timed && last < end)
        task_warn(simulation->task,
                  "%s: the log ends at %s s, before --duration is over; give --step to go on with its last values",
                  log_rows(simulation->log)->name, stamp_seconds(last).text);
    return check_interrupt(simulation->task, error);
}

static sheave_status settle(const Task *task, SimulateOptions *options, sheave_error *error) {
    if (task->runs.count > 1)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there are %d logs; give one, or NAME=FILE to merge them",
                    task->runs.count);
    if (task->runs.count == 0 && options->duration == NOT_GIVEN)
        return fail(error, SHEAVE_BAD_ARGUMENT, "nothing says when to stop; give --duration SECONDS, or a LOG");
    if (task->runs.count == 0 && options->step == NOT_GIVEN)
        options->step = USUAL_STEP;
    if (options->duration != NOT_GIVEN && options->duration < 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--duration is negative; give 0 or more");
    if (options->step != NOT_GIVEN && options->step <= 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--step is too short; give a nanosecond or more");
    return SHEAVE_OK;
}

static sheave_status prepare(Simulation *simulation, sheave_error *error) {
    Task *task = simulation->task;
    ResultRequest *request = &simulation->request;
    TRY(settle(task, &simulation->options, error));
    request->path = simulation->options.output;
    if (!task->keeps_rows)
        TRY(result_format(request->path, simulation->options.format, &request->format, error));
    TRY(load_model(task, true, &simulation->model, error));
    simulation->inputs = sheave_model_count(simulation->model, SHEAVE_INPUTS);
    sheave_simulator_options options = {.size = sizeof options, .seed = (uint64_t)simulation->options.seed};
    TRY(task_kernel(task, simulation->model, &options.kernel, error));
    TRY(sheave_simulator_create(simulation->model, &options, &simulation->simulator, error));
    if (task->runs.count > 0)
        TRY(open_inputs(simulation, error));
    return open_output(simulation, error);
}

sheave_status simulate_task(Task *task, const SimulateOptions *options, sheave_error *error) {
    Simulation simulation = {.task = task, .options = *options};
    sheave_status status = prepare(&simulation, error);
    if (status == SHEAVE_OK)
        status = move(&simulation, error);
    status = finish_result(simulation.result, status, error);
    log_close(simulation.log);
    sheave_simulator_free(simulation.simulator);
    sheave_model_free(simulation.model);
    return status;
}
