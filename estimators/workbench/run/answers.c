// Results, on their way to the output, the score, the review and the report. One that none of them wants is never
// computed.
#include "workbench/run/run.h"

#include "report/rig.h"

#include <math.h>
#include <string.h>

static sheave_status plan_columns(Plan *plan, sheave_error *error) {
    Arena *arena = plan->task->arena;
    ResultColumn *columns = NEW(arena, ResultColumn, 2 * plan->given_columns), *next = columns;
    if (!columns)
        return out_of_memory(error);
    for (int i = 0, other; i < plan->given_columns; i++) {
        const char *name = sheave_model_name(plan->model, SHEAVE_COLUMNS, i);
        const char *unit = sheave_model_unit(plan->model, SHEAVE_COLUMNS, i), *sd = arena_print(arena, "%s_sd", name);
        if (!sd)
            return out_of_memory(error);
        if (sheave_model_find(plan->model, SHEAVE_COLUMNS, sd, &other, NULL) == SHEAVE_OK)
            return fail(error, SHEAVE_BAD_INPUT, "%s: the output %s has the name of %s's standard deviation; rename it",
                        plan->task->model_path, sd, name);
        *next++ = (ResultColumn){.name = name, .unit = unit};
        *next++ = (ResultColumn){.name = sd, .unit = unit};
    }
    plan->request.columns = columns;
    plan->request.column_count = 2 * plan->given_columns;
    return SHEAVE_OK;
}

sheave_status plan_answers(Plan *plan, sheave_error *error) {
    Words states = {0};
    for (int i = 0; plan->options.covariance && i < sheave_model_count(plan->model, SHEAVE_STATES); i++)
        TRY(words_add(plan->task->arena, &states, sheave_model_name(plan->model, SHEAVE_STATES, i), error));
    plan->columns = sheave_model_count(plan->model, SHEAVE_COLUMNS);
    plan->request.states = states.items;
    plan->request.state_count = states.count;
    plan->request.inputs = plan->task->inputs.items;
    TRY(plan_columns(plan, error));
    return describe_origin(plan->task, plan->model, &plan->request, error);
}

static sheave_status open_output(Run *run, sheave_error *error) {
    const Plan *plan = run->plan;
    ResultRequest request = plan->request;
    run->live = is_live(run->files, run->output_path) && !plan->options.smooth;
    run->keeps_events = strcmp(request.format, "jsonl") == 0 && !plan->options.smooth;
    request.path = run->output_path;
    request.origin = log_clock(run->log).origin;
    request.live = run->live;
    // HDF5 costs so little that a writer would only interrupt the forerunner, unless it has a processor of its own.
    bool light = strcmp(request.format, "h5") == 0 && !plan->options.smooth;
    request.writes_behind = spare_processors(plan) > (light ? 1 : 0) && !log_is_stream(run->log) &&
                            !log_uses_hdf5(run->log) && !log_uses_hdf5(run->truth.log);
    request.continues = run->started;
    return result_open(&request, &run->result, error);
}

static sheave_status open_scorer(Run *run, sheave_error *error) {
    const Plan *plan = run->plan;
    TRY(truth_open(plan->task, plan->model, run->truth_file, log_clock(run->log).origin, &run->truth, error));
    for (int i = 0; i < plan->columns; i++)
        run->true_values[i] = NAN;
    ScoreRequest request = {.truth = &run->truth.held.rows,
                            .columns = run->truth.columns,
                            .count = run->truth.count,
                            .from = plan->options.from,
                            .to = plan->options.to};
    return scorer_create(&request, &run->scorer, error);
}

sheave_status open_answers(Run *run, sheave_error *error) {
    size_t columns = run->plan->columns, states = run->plan->request.state_count;
    double *room = NEW(&run->arena, double, 5 * columns + states * states);
    if (!room)
        return out_of_memory(error);
    run->values = room;
    run->sds = room + columns;
    run->true_values = room + 2 * columns;
    run->cells = room + 3 * columns;
    run->covariance = states ? room + 5 * columns : NULL;
    if (run->truth_file)
        TRY(open_scorer(run, error));
    Task *task = run->plan->task;
    if (is_reviewed(task))
        TRY(review_create(run->plan->model, &run->review, error));
    if (!task->keeps_rows)
        return run->output_path ? open_output(run, error) : SHEAVE_OK;
    TRY(kept_open(&task->rows, task->arena, &run->plan->request, error));
    task->rows.origin = log_clock(run->log).origin;
    return SHEAVE_OK;
}

static bool is_written(const Run *run) {
    return has_output(run) && (run->plan->options.every == 1 || (run->stamps - 1) % run->plan->options.every == 0);
}

static bool is_wanted(const Run *run, int64_t time) {
    return in_window(run, time) && (is_written(run) || run->scorer || run->review);
}

// Passes on what is in run->values and run->sds.
static sheave_status pass_on(Run *run, int64_t time, sheave_error *error) {
    if (run->scorer) {
        TRY(scorer_add(run->scorer, time, run->values, run->sds, error));
        const double *truth = scorer_truth(run->scorer);
        for (int i = 0; run->plan->task->report && i < run->truth.count; i++)
            run->true_values[run->truth.columns[i].column] = truth[i];
    }
    review_add(run->review, time, run->values, run->sds);
    report_result(run->plan->task->report, time, run->values, run->sds, run->scorer ? run->true_values : NULL);
    if (!is_written(run))
        return SHEAVE_OK;
    for (size_t i = 0; i < (size_t)run->plan->given_columns; i++) {
        run->cells[2 * i] = run->values[i];
        run->cells[2 * i + 1] = run->sds[i];
    }
    run->tally.written++;
    ResultRow row = {time, run->cells, .covariance = run->covariance};
    return run->result ? result_write(run->result, &row, error) : kept_add(&run->plan->task->rows, &row, error);
}

sheave_status answer_last_step(Run *run, sheave_error *error) {
    run->unanswered = false;
    if (!is_wanted(run, run->last.time))
        return SHEAVE_OK;
    sheave_status status = sheave_observer_read(run->observer, run->values, run->sds, error);
    if (status == SHEAVE_ESTIMATE_FAILED && run->plan->options.restart)
        return tell_undefined(run, &run->last, error);
    TRY(failed_at_row(&run->last, status, error));
    if (run->covariance && is_written(run))
        TRY(sheave_observer_get_state(run->observer, NULL, run->covariance, error));
    report_pose(run->plan->task->report, run->last.time, run->observer);
    return pass_on(run, run->last.time, error);
}

sheave_status answer_smoothed(Run *run, sheave_error *error) {
    bool salvaging = task_stopped(run->plan->task); // the rows before an interrupt are still smoothed and kept
    int64_t rows, time;
    report_smoothed_poses(run->plan->task->report, run->smoother, run->plan->options.from, run->plan->options.to);
    vigil_wait(run->plan->task->vigil, true);
    sheave_status status = sheave_smoother_finish(run->smoother, &rows, error);
    vigil_wait(run->plan->task->vigil, false);
    TRY(status);
    run->stamps = 0;
    for (int64_t row = 0; row < rows; row++) {
        TRY(sheave_smoother_read(run->smoother, row, &time, run->values, run->sds, run->covariance, error));
        vigil_beat(run->plan->task->vigil);
        run->stamps += in_window(run, time);
        if (is_wanted(run, time))
            TRY(pass_on(run, time, error));
        if (row % 1024 == 0)
            task_progress(run->plan->task, "smoothing", (double)row / (double)rows);
        if (!salvaging)
            TRY(check_interrupt(run->plan->task, error));
    }
    return SHEAVE_OK;
}
