// sheave crowfoot: the stateless crowfoot over a log.
#include "analysis/feed.h"
#include "cli/interrupt.h"
#include "cli/task.h"
#include "workbench/inputs.h"
#include "workbench/outputs.h"

#include <sheave/crowfoot.h>

#include <string.h>

// The log's columns are the force's three and four for each line; the result's are the point's six and four likewise.
enum {
    FORCE_COLUMNS = 3,
    POINT_COLUMNS = 6,
    LINE_COLUMNS = 4,
    MOST_READ = FORCE_COLUMNS + LINE_COLUMNS * SHEAVE_CROWFOOT_LINES,
    MOST_WRITTEN = POINT_COLUMNS + LINE_COLUMNS * SHEAVE_CROWFOOT_LINES
};

// clang-format off
#define LINE_READ(n, absent) \
    {"line" #n ".x", .optional = (absent)}, {"line" #n ".y", .optional = (absent)}, \
    {"line" #n ".z", .optional = (absent)}, {"line" #n ".length", .optional = (absent)}
static const LogColumn columns_read[MOST_READ + 1] = {
    {.name = "force.x"}, {.name = "force.y"}, {.name = "force.z"},
    LINE_READ(1, false), LINE_READ(2, true), LINE_READ(3, true),
    {"line4.length", .optional = true}}; // only to be refused

#define LINE_WRITTEN(n) \
    {"line" #n ".tension", .unit = "N"}, \
    {"line" #n ".fx", .unit = "N"}, {"line" #n ".fy", .unit = "N"}, {"line" #n ".fz", .unit = "N"}
static const ResultColumn columns_written[MOST_WRITTEN] = {
    {"point.x", .unit = "m"}, {"point.y", .unit = "m"}, {"point.z", .unit = "m"},
    {"point.vx", .unit = "m/s"}, {"point.vy", .unit = "m/s"}, {"point.vz", .unit = "m/s"},
    LINE_WRITTEN(1), LINE_WRITTEN(2), LINE_WRITTEN(3)};
// clang-format on

typedef struct Solving {
    Log *log;
    Result *result;
    sheave_crowfoot *crowfoot;
    int lines;
    bool live;
    Cell held[MOST_READ]; // an empty cell keeps the value above it

    bool unanswered;
    int64_t time;
    sheave_crowfoot_result solution;
} Solving;

// The last line that has any column is the last line, and every line up to it must have all four.
static sheave_status count_lines(Solving *solving, sheave_error *error) {
    const char *name = log_rows(solving->log)->name;
    if (log_found(solving->log, MOST_READ))
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s: there is a line4, and a crowfoot has at most three; for more, write a model file", name);
    for (int i = FORCE_COLUMNS; i < MOST_READ; i++)
        if (log_found(solving->log, i))
            solving->lines = 1 + (i - FORCE_COLUMNS) / LINE_COLUMNS;
    for (int i = 0; i < FORCE_COLUMNS + LINE_COLUMNS * solving->lines; i++)
        if (!log_found(solving->log, i))
            return fail(error, SHEAVE_BAD_INPUT, "%s: there is no column %s; each line needs .x, .y, .z and .length",
                        name, columns_read[i].name);
    return SHEAVE_OK;
}

static sheave_status solve_row(Solving *solving, const Row *row, sheave_error *error) {
    Cell *cell = solving->held;
    for (int i = 0; i < FORCE_COLUMNS + LINE_COLUMNS * solving->lines; i++) {
        if (row->cells[i].present)
            cell[i] = row->cells[i];
        if (!cell[i].present)
            return fail(error, SHEAVE_BAD_INPUT, "%s has no value; the first row needs one in every column",
                        columns_read[i].name);
    }
    sheave_crowfoot_input input = {.size = sizeof input};
    for (int k = 0; k < 3; k++)
        input.force[k] = cell++->value;
    for (int line = 0; line < solving->lines; line++) {
        for (int k = 0; k < 3; k++)
            input.fastenings[line][k] = cell++->value;
        input.lengths[line] = cell++->value;
    }
    TRY(sheave_crowfoot_accept(solving->crowfoot, row->time, &input, &solving->solution, error));
    solving->time = row->time;
    solving->unanswered = true;
    return SHEAVE_OK;
}

static sheave_status answer(Solving *solving, sheave_error *error) {
    const sheave_crowfoot_result *solution = &solving->solution;
    double values[MOST_WRITTEN], *next = values;
    next = mempcpy(next, solution->position, sizeof solution->position);
    next = mempcpy(next, solution->velocity, sizeof solution->velocity);
    for (int line = 0; line < solving->lines; line++) {
        *next++ = solution->tensions[line];
        next = mempcpy(next, solution->forces[line], sizeof solution->forces[line]);
    }
    solving->unanswered = false;
    return result_write(solving->result, &(ResultRow){solving->time, .values = values}, error);
}

static sheave_status solve_rows(Solving *solving, const Task *task, sheave_error *error) {
    RowSource *source = log_rows(solving->log);
    for (int64_t count = 0;; count++) {
        Row row;
        bool more;
        TRY(source->next(source, &row, &more, error));
        if (solving->unanswered && (!more || row.time != solving->time))
            TRY(answer(solving, error));
        if (!solving->live)
            TRY(check_interrupt(task, error));
        if (!more)
            return SHEAVE_OK;
        TRY(failed_at_row(&row, solve_row(solving, &row, error), error));
        if (solving->live)
            TRY(answer(solving, error));
        else if (count % 1024 == 0)
            task_progress(task, "", log_progress(solving->log));
    }
}

static sheave_status open_solving(Invocation *call, Solving *solving, ResultRequest *request, int start,
                                  sheave_error *error) {
    Task *task = &call->task;
    TRY(result_format(request->path, request->format, &request->format, error));
    TRY(open_task(call, 0, error));
    if (task->runs.count > 1)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there are %d logs; give one, or NAME=FILE to merge them",
                    task->runs.count);
    TRY(list_inputs(task, NULL, error));
    TRY(open_columns(task, task->runs.items, columns_read, MOST_READ + 1, NULL, (LogClock){0}, &solving->log, error));
    TRY(count_lines(solving, error));
    sheave_crowfoot_options options = {sizeof options, (sheave_crowfoot_start)start};
    TRY(sheave_crowfoot_create(solving->lines, &options, &solving->crowfoot, error));

    request->inputs = task->inputs.items;
    request->columns = columns_written;
    request->column_count = POINT_COLUMNS + LINE_COLUMNS * solving->lines;
    request->origin = log_clock(solving->log).origin;
    request->live = solving->live = is_live(task->runs.items, request->path);
    TRY(describe_origin(task, NULL, request, error));
    return result_open(request, &solving->result, error);
}

static sheave_status crowfoot_main(Invocation *call, sheave_error *error) {
    ResultRequest request = {0};
    int start = SHEAVE_CROWFOOT_FIRST;
    const Flag flags[] = {
        {"output", "OUT", "a .csv, .h5 or .jsonl file (default: standard output)", 'o', .text = &request.path},
        FORMAT_FLAG(&request.format),
        {"start", "first|centroid",
         "what fills the force's history at the start: the first force (the default), or the centroid of the "
         "fastening points",
         .choice = &start},
        {0}};
    TRY(read_arguments(call, flags, error));
    request.path = request.path ? request.path : "-";
    interrupt_catch();

    Solving solving = {.solution.size = sizeof solving.solution};
    sheave_status status = open_solving(call, &solving, &request, start, error);
    if (status == SHEAVE_OK)
        status = solve_rows(&solving, &call->task, error);
    if (solving.unanswered) // the row before one that could not be read
        answer(&solving, NULL);
    status = finish_result(solving.result, status, error);
    sheave_crowfoot_free(solving.crowfoot);
    log_close(solving.log);
    return close_task(call, status);
}

const Command crowfoot_command = {
    .name = "crowfoot",
    .summary = "find where a crowfoot's point rests, with no model file",
    .usage = "LOG [-o OUT]",
    .description =
        "Finds, row by row, where the collection point of one to three lines rests under a force, ignoring dynamics. "
        "The force in use is the mean of the last three rows. An empty cell keeps the value above it.\n"
        "LOG has the columns t, force.x, force.y and force.z, and for each line lineN.x, lineN.y, lineN.z (its "
        "fastening point) and lineN.length. The output has t, point.x, .y, .z, .vx, .vy and .vz, and lineN.tension, "
        ".fx, .fy and .fz.",
    .examples = "sheave crowfoot rig.csv -o point.csv",
    .least_operands = 1,
    .most_operands = -1,
    .main = crowfoot_main,
};
