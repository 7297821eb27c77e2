#include "workbench/fit/witness.h"

#include <string.h>

// Only a first guess, in SI units: the fit finds the truth's noise as it does any other.
static const char *const FIRST_SD = "1e-3";

// Stamps this many nanoseconds apart are the same moment, as when a truth is scored.
static const int64_t SAME_MOMENT = 1000;

// A log's rows and its truth's, merged by time. The truth's beyond the log's ends are left out.
typedef struct WitnessedLog {
    RowSource merged;
    const Witness *witness;
    Truth truth;
    Recording recording; // of a truth that is a stream
    Playback playback;
    struct Side {
        RowSource *source;
        Row row;
        bool waiting, ended; // `waiting` if `row` has not been given out
    } log, true_values;
    bool begun;
    int width; // of the log's rows
    Cell *cells;
} WitnessedLog;

static sheave_status fetch(struct Side *side, sheave_error *error) {
    if (side->waiting || side->ended)
        return SHEAVE_OK;
    TRY(side->source->next(side->source, &side->row, &side->waiting, error));
    side->ended = !side->waiting;
    return SHEAVE_OK;
}

static sheave_status next_row(RowSource *source, Row *row, bool *more, sheave_error *error) {
    WitnessedLog *both = (WitnessedLog *)source;
    struct Side *log = &both->log, *truth = &both->true_values;
    TRY(fetch(log, error));
    TRY(fetch(truth, error));
    if (!(*more = log->waiting))
        return SHEAVE_OK;
    while (!both->begun && truth->waiting && truth->row.time < log->row.time - SAME_MOMENT) {
        truth->waiting = false;
        TRY(fetch(truth, error));
    }
    bool of_truth = truth->waiting && truth->row.time <= log->row.time + SAME_MOMENT;
    bool of_log = !of_truth || truth->row.time >= log->row.time - SAME_MOMENT;
    for (int i = 0; i < both->width; i++)
        both->cells[i] = of_log ? log->row.cells[i] : (Cell){0};
    for (int i = 0; i < both->witness->quantities.count; i++)
        both->cells[both->width + i] = of_truth ? truth->row.cells[both->witness->quantities.items[i]] : (Cell){0};
    *row = of_log ? log->row : truth->row;
    row->cells = both->cells;
    log->waiting = !of_log;
    truth->waiting &= !of_truth;
    both->begun = true;
    return SHEAVE_OK;
}

static sheave_status rewind_rows(RowSource *source, sheave_error *error) {
    WitnessedLog *both = (WitnessedLog *)source;
    both->log = (struct Side){.source = both->log.source};
    both->true_values = (struct Side){.source = both->true_values.source};
    both->begun = false;
    TRY(both->log.source->rewind(both->log.source, error));
    return both->true_values.source->rewind(both->true_values.source, error);
}

// Counts the merged rows, and refuses a truth that gives none of them a value.
static sheave_status count_rows(WitnessedLog *both, int64_t *rows, const char *truth, sheave_error *error) {
    TRY(rewind_rows(&both->merged, error));
    bool met = false;
    for (bool more;; ++*rows) {
        Row row;
        TRY(next_row(&both->merged, &row, &more, error));
        if (!more)
            break;
        for (int i = 0; i < both->witness->quantities.count; i++)
            met |= row.cells[both->width + i].present;
    }
    return met ? SHEAVE_OK
               : fail(error, SHEAVE_BAD_INPUT,
                      "%s: it has no true value within the time of %s; name its columns as the model's quantities, and "
                      "check that both use one clock",
                      truth, both->merged.name);
}

// ---- The further sensors ----

typedef struct SourceOpening {
    Witness *witness;
    const Workbench *workbench;
    Texts settings;
    RowSource **sources;
    int64_t *rows;
} SourceOpening;

static bool lists(const sheave_model *model, sheave_list list, const char *name) {
    int index;
    return sheave_model_find(model, list, name, &index, NULL) == SHEAVE_OK;
}

// Where bodies are. Rates and forces in a truth are mostly worked out from that, and would count it twice.
static bool is_pose(const sheave_model *model, int quantity) {
    const Node *root = model_document(model)->root;
    const char *part = sheave_model_part(model, SHEAVE_QUANTITIES, quantity);
    sheave_kind kind = sheave_model_kind(model, SHEAVE_QUANTITIES, quantity);
    return (kind == SHEAVE_KIND_POSITION || kind == SHEAVE_KIND_ANGLE || kind == SHEAVE_KIND_ROTATION) &&
           (node_get(node_get(root, "bodies"), part) || node_get(node_get(root, "outputs"), part));
}

// Whether a truth's quantity is fitted to. A log may be its own truth, and there an input's or a sensor's name heads
// readings, not true values.
static bool is_witnessed(const SourceOpening *opening, int quantity) {
    const sheave_model *model = opening->workbench->model;
    const char *name = sheave_model_name(model, SHEAVE_QUANTITIES, quantity);
    sheave_kind kind = sheave_model_kind(model, SHEAVE_QUANTITIES, quantity);
    bool held = false;
    for (int i = 0; i < opening->workbench->study.log_count; i++) {
        const TruthColumns *columns = &opening->witness->logs[i].truth.held;
        held |= truth_columns_hold(columns, quantity) && !truth_columns_convert(columns, quantity);
    }
    return held && model_quantity_moves(model, quantity) && kind <= SHEAVE_KIND_TENSION &&
           !lists(model, SHEAVE_INPUTS, name) && !lists(model, SHEAVE_SENSORS, name);
}

static const char *sensor_name(Arena *arena, const sheave_model *model, const char *quantity) {
    char *name = arena_print(arena, "true_%s", quantity);
    for (char *dot; (dot = strchr(name, '.'));)
        *dot = '_';
    while (node_get(node_get(model_document(model)->root, "sensors"), name))
        name = arena_print(arena, "%s_", name);
    return name;
}

static void add_sensors(void *context) {
    SourceOpening *opening = context;
    Witness *witness = opening->witness;
    const Workbench *workbench = opening->workbench;
    const sheave_model *model = workbench->model;
    Arena *arena = workbench->task->arena;
    int count = sheave_model_count(model, SHEAVE_QUANTITIES);
    for (int pass = 0; pass < 2 && witness->quantities.count == 0; pass++)
        for (int i = 0; i < count; i++)
            if (is_witnessed(opening, i) && (pass > 0 || is_pose(model, i)))
                *PUSH(arena, witness->quantities) = i;
    opening->settings = study_settings(arena, &workbench->study);
    FOR_EACH (index, witness->quantities) {
        const char *name = sheave_model_name(model, SHEAVE_QUANTITIES, *index);
        texts_add(arena, &opening->settings,
                  arena_print(arena, "sensors.%s={type: gaussian, of: %s, sd: %s}", sensor_name(arena, model, name),
                              name, FIRST_SD));
    }
    int width = sheave_model_count(model, SHEAVE_INPUTS) + sheave_model_count(model, SHEAVE_SENSORS);
    opening->sources = NEW(arena, RowSource *, workbench->study.log_count);
    opening->rows = NEW(arena, int64_t, workbench->study.log_count);
    for (int i = 0; i < workbench->study.log_count; i++) {
        WitnessedLog *both = &witness->logs[i];
        both->merged = (RowSource){workbench->study.logs[i]->name, .next = next_row, .rewind = rewind_rows};
        both->witness = witness;
        both->log.source = workbench->study.logs[i];
        both->width = width;
        both->cells = NEW(arena, Cell, width + witness->quantities.count);
        opening->sources[i] = &both->merged;
    }
}

static sheave_status open_truth(WitnessedLog *both, const Workbench *workbench, int log, const LogFile *file,
                                sheave_error *error) {
    int64_t origin = log_clock(workbench->logs[log].log).origin;
    TRY(truth_open_list(workbench->task, workbench->model, SHEAVE_QUANTITIES, file, origin, &both->truth, error));
    both->true_values.source = &both->truth.held.rows;
    if (!log_is_stream(both->truth.log))
        return SHEAVE_OK;
    both->recording.width = both->truth.held.columns.count;
    both->playback = recording_play(&both->recording);
    both->true_values.source = &both->playback.source;
    return recording_read(&both->recording, &both->truth.held.rows, error);
}

sheave_status witness_open(Witness *witness, const Workbench *workbench, const LogFile *truths, sheave_error *error) {
    int count = workbench->study.log_count;
    if (!(witness->logs = NEW(workbench->task->arena, WitnessedLog, count)))
        return out_of_memory(error);
    witness->study = workbench->study;
    for (int i = 0; i < count; i++)
        TRY(open_truth(&witness->logs[i], workbench, i, &truths[i], error));
    SourceOpening opening = {.witness = witness, .workbench = workbench};
    TRY(arena_guard(workbench->task->arena, add_sensors, &opening, error));
    for (int i = 0; i < count; i++)
        TRY(count_rows(&witness->logs[i], &opening.rows[i], truths[i].path, error));
    TRY(study_load(&workbench->study, &opening.settings, &witness->model, error));
    witness->study.model = witness->model;
    witness->study.settings = opening.settings.items;
    witness->study.logs = opening.sources;
    witness->study.rows = opening.rows;
    witness->study.true_sensors = witness->quantities.count;
    return SHEAVE_OK;
}

void witness_close(Witness *witness) {
    for (int i = 0; witness->logs && i < witness->study.log_count; i++) {
        truth_close(&witness->logs[i].truth);
        recording_free(&witness->logs[i].recording);
    }
    sheave_model_free(witness->model);
}
