// Starts a run: finds the bodies and parameters among a model's columns.
#include "content.h"

#include "model/model.h"

#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_KEPT = 600000, // by all the traces of a run, at 40 bytes each
    SAMPLES_PER_TRACE = 24000
};

typedef struct RunLayout {
    ReportRun *run;
    const sheave_model *model;
    int plotted;
} RunLayout;

static ColumnKind kind_of(sheave_kind declared, const char *unit) {
    if (declared == SHEAVE_KIND_TENSION || declared == SHEAVE_KIND_PEAK_TENSION)
        return COLUMN_TENSION;
    if (declared == SHEAVE_KIND_TAUT)
        return COLUMN_UNPLOTTED;
    if (strcmp(unit, "m") == 0 || strcmp(unit, "rad") == 0)
        return COLUMN_POSITION;
    return strcmp(unit, "m/s") == 0 || strcmp(unit, "rad/s") == 0 ? COLUMN_VELOCITY : COLUMN_OTHER;
}

static void add_columns(ReportRun *run, const sheave_model *model) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_COLUMNS); i++) {
        RunColumn *column = PUSH(&run->arena, run->columns);
        column->name = arena_print(&run->arena, "%s", sheave_model_name(model, SHEAVE_COLUMNS, i));
        column->unit = arena_print(&run->arena, "%s", sheave_model_unit(model, SHEAVE_COLUMNS, i));
        column->part = arena_print(&run->arena, "%s", sheave_model_part(model, SHEAVE_COLUMNS, i));
        column->kind = kind_of(sheave_model_kind(model, SHEAVE_COLUMNS, i), column->unit);
    }
    for (int i = 0; i < sheave_model_count(model, SHEAVE_PARAMETERS); i++) {
        int found = model_find_kind(model, SHEAVE_COLUMNS, sheave_model_name(model, SHEAVE_PARAMETERS, i),
                                    SHEAVE_KIND_PARAMETER, -1);
        sheave_parameter_info info = {.size = sizeof info};
        if (found < 0 || sheave_model_parameter(model, i, &info, NULL) != SHEAVE_OK)
            continue;
        RunColumn *column = &run->columns.items[found];
        column->kind = COLUMN_PARAMETER;
        column->stated = info.value;
        column->stated_sd = info.estimated ? info.sd : 0;
    }
}

static void add_sensors(ReportRun *run, const sheave_model *model) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        RunSensor *sensor = PUSH(&run->arena, run->sensors);
        sensor->name = arena_print(&run->arena, "%s", sheave_model_name(model, SHEAVE_SENSORS, i));
        sensor->unit = arena_print(&run->arena, "%s", sheave_model_unit(model, SHEAVE_SENSORS, i));
    }
}

// A body is a part with at least two components of its position among the columns. It is added at the first.
static void add_body(ReportRun *run, const sheave_model *model, int column) {
    RunBody body = {.name = run->columns.items[column].part};
    body.label = run->columns.items[column].kind == COLUMN_UNPLOTTED ? NULL : body.name;
    int axes = 0, first = -1;
    for (int axis = 2; axis >= 0; axis--) {
        body.position[axis] = model_find_kind(model, SHEAVE_COLUMNS, body.name, SHEAVE_KIND_POSITION, axis);
        if (body.position[axis] >= 0) {
            first = body.position[axis];
            axes++;
        }
    }
    if (axes < 2 || first != column)
        return;
    for (int axis = 0; axis < 3; axis++)
        body.velocity[axis] = rate_column(model, body.position[axis]);
    *PUSH(&run->arena, run->bodies) = body;
}

static void add_trace(ReportRun *run, Trace *trace, int channels) {
    trace->channels = channels;
    *PUSH(&run->arena, run->traces) = trace;
}

static void add_traces(ReportRun *run) {
    FOR_EACH (column, run->columns) {
        add_trace(run, &column->estimate, 2);
        add_trace(run, &column->error, 2);
        add_trace(run, &column->truth, 1);
    }
    FOR_EACH (sensor, run->sensors) {
        add_trace(run, &sensor->used, 2);
        add_trace(run, &sensor->rejected, 2);
    }
    FOR_EACH (body, run->bodies) {
        add_trace(run, &body->path, 3);
        add_trace(run, &body->true_path, 3);
    }
    FOR_EACH (trace, run->traces) {
        int share = TRACE_LEAST + SAMPLES_KEPT / run->traces.count;
        (*trace)->limit = share < SAMPLES_PER_TRACE ? share : SAMPLES_PER_TRACE;
    }
}

// Up is along gravity where that has just one component, and otherwise along z.
static int up_axis(const sheave_model *model) {
    const Node *gravity = node_get(model_document(model)->root, "gravity");
    int components = 0, up = 2;
    for (int axis = 0; gravity && gravity->kind == NODE_LIST && axis < gravity->count && axis < 3; axis++) {
        const Node *item = gravity->items[axis];
        if (item->kind == NODE_TEXT && item->text[strspn(item->text, "+-0.")]) {
            components++;
            up = axis;
        }
    }
    return components == 1 ? up : 2;
}

static void lay_out(void *context) {
    const RunLayout *layout = context;
    ReportRun *run = layout->run;
    run->up = up_axis(layout->model);
    add_columns(run, layout->model);
    add_sensors(run, layout->model);
    for (int i = 0; i < run->columns.count; i++) {
        if (i >= layout->plotted)
            run->columns.items[i].kind = COLUMN_UNPLOTTED;
        if (sheave_model_kind(layout->model, SHEAVE_COLUMNS, i) == SHEAVE_KIND_POSITION)
            add_body(run, layout->model, i);
    }
    add_traces(run);
}

void report_begin_run(Report *report, const sheave_model *model, int plotted, const char *name) {
    if (!report)
        return;
    run_end(report);
    runs_thin(report->runs, SAMPLES_KEPT);
    ReportRun *run = calloc(1, sizeof *run);
    if (!run) {
        report->out_of_memory = true;
        return;
    }
    run->earlier = report->runs;
    report->runs = run;
    run->content = json_pack("{so s[] s[] s[]}", "name", content_text(name), "findings", "facts", "blocks");
    content_append(report, json_object_get(report->root, "runs"), json_incref(run->content));
    report->scope = run->content;
    report->out_of_memory |= arena_guard(&run->arena, lay_out, &(RunLayout){run, model, plotted}, NULL) != SHEAVE_OK;
    rig_begin(report, run, model);
}

void run_free(ReportRun *run) {
    FOR_EACH (trace, run->traces)
        trace_free(*trace);
    rig_free(run->rig);
    json_decref(run->content);
    arena_free(&run->arena);
    free(run);
}
