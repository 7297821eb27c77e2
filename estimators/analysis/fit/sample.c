// Keeps a bounded part of the logs as transcripts. Logs that fit are kept whole.
#include "analysis/fit/fitting.h"

#include <string.h>

enum {
    MOST_EXCERPTS = 8,
    WINDOWS = 4,        // in all
    FEWEST_SPANS = 32,  // horizons that the sample must span, for their errors' variance to show
    FEWEST_PER_RUN = 4, // horizons that each unbroken run must span, on average
    FEWEST_CHANGES = 4, // changes of a count that are needed to tell how long it stays
    SHORTEST_DWELL = 3, // in readings
    ROWS_UNREAD = 32,
    SAMPLE_BYTES = 192 << 20,
    CHECK_BYTES = 32 << 20 // enough to tell whether the stated levels are far off
};

void sample_plan(Fitting *fitting, double share) {
    const Study *study = fitting->study;
    LogSample *sample = &fitting->sample;
    int count = study->log_count < MOST_EXCERPTS ? study->log_count : MOST_EXCERPTS, windows = 0;
    int64_t rows = 0;
    for (int i = 0; i < count; i++) {
        Excerpt *excerpt = PUSH(fitting->arena, sample->excerpts);
        excerpt->log = (2 * i + 1) * study->log_count / (2 * count);
        rows += excerpt->rows = (int64_t)ceil(share * (double)study->rows[excerpt->log]);
    }
    FOR_EACH (excerpt, sample->excerpts) {
        windows += excerpt->windows = (int)fmax(1, round(WINDOWS * (double)excerpt->rows / fmax((double)rows, 1)));
        excerpt->lengths = NEW(fitting->arena, int64_t, excerpt->windows);
    }
    FOR_EACH (excerpt, sample->excerpts)
        excerpt->bytes =
            (fitting->fit->goal == FIT_NOISE ? CHECK_BYTES : SAMPLE_BYTES) / (size_t)(windows > 1 ? windows : 1);
    sample->dwells = NEW(fitting->arena, double, fitting->layout.sensors);
    sample->levels = NEW(fitting->arena, double, fitting->levels.count);
}

// ---- Recording ----

typedef struct Recorded {
    Fitting *fitting;
    int64_t *rows; // [logs] as far as each is run
} Recorded;

static int64_t window_start(const Excerpt *excerpt, int window) {
    return (window * excerpt->rows + excerpt->windows - 1) / excerpt->windows;
}

static sheave_status begin_log(void *context, int log, sheave_observer *observer, sheave_error *error) {
    Fitting *fitting = ((Recorded *)context)->fitting;
    FOR_EACH (excerpt, fitting->sample.excerpts)
        if (excerpt->log == log)
            transcript_follow(&excerpt->transcript, &fitting->layout, observer);
    return hold_levels(fitting, observer, error);
}

// Every recording keeps the rows that the first one did, so that their likelihoods can be compared.
static sheave_status end_row(void *context, int variant, int64_t row, sheave_observer *observer, sheave_error *error) {
    (void)variant;
    const Fitting *fitting = ((Recorded *)context)->fitting;
    Excerpt *excerpt = (Excerpt *)observer->recorder;
    Transcript *transcript = &excerpt->transcript;
    int window = (int)(row * excerpt->windows / excerpt->rows);
    int64_t length = row + 1 - window_start(excerpt, window);
    if (!transcript->paused) {
        TRY(transcript_end_row(transcript, error));
        excerpt->row_count++;
        if (!fitting->sample.measured &&
            (length == 1 || transcript_bytes(transcript) < (size_t)(window + 1) * excerpt->bytes))
            excerpt->lengths[window] = length + 1;
    }
    bool wanted = length < excerpt->lengths[window] || row + 1 == window_start(excerpt, window + 1);
    if (wanted && transcript->paused)
        transcript_follow(transcript, &fitting->layout, observer);
    transcript->paused = !wanted;
    return SHEAVE_OK;
}

static void prepare(void *context) {
    Recorded *recorded = context;
    Fitting *fitting = recorded->fitting;
    LogSample *sample = &fitting->sample;
    recorded->rows = NEW(&sample->arena, int64_t, fitting->study->log_count);
    FOR_EACH (excerpt, sample->excerpts) {
        int last = excerpt->windows - 1;
        int64_t end = window_start(excerpt, last) + excerpt->lengths[last];
        recorded->rows[excerpt->log] = sample->measured && end < excerpt->rows ? end : excerpt->rows;
        excerpt->row_count = 0;
        transcript_clear(&excerpt->transcript);
    }
    for (int i = 0; i < fitting->levels.count; i++)
        sample->levels[i] = unknown_value(&fitting->levels.items[i], fitting->noise.x[i]);
}

static void make_adjoints(void *context) {
    LogSample *sample = context;
    FOR_EACH (excerpt, sample->excerpts)
        excerpt->adjoint = adjoint_create(&sample->arena, &excerpt->transcript);
}

// The least time between uses of a quantized sensor. While a count is unchanged so is its rounding error, which a
// filter would take for motion; so the sensor is used only about twice for each change. The geometric mean of the times
// between changes is not distorted by spells of rest.
static double dwell_of(const LogSample *sample, int sensor) {
    double changes = 0, log_times = 0, log_readings = 0;
    FOR_EACH (excerpt, sample->excerpts) {
        const Transcript *transcript = &excerpt->transcript;
        const TranscriptEvent *changed = NULL;
        for (size_t i = 0, readings = 0; i < transcript->used.events; i++) {
            const TranscriptEvent *event = &transcript->events[i];
            changed = event->kind == EVENT_START || event->restarted ? NULL : changed;
            readings += event->sensor == sensor;
            if (event->sensor != sensor || (changed && event->reading == changed->reading))
                continue;
            if (changed && event->time > changed->time) {
                changes++;
                log_times += log(event->time - changed->time);
                log_readings += log((double)readings);
            }
            changed = event;
            readings = 0;
        }
    }
    return changes >= FEWEST_CHANGES && log_readings > changes * log(SHORTEST_DWELL) ? exp(log_times / changes) / 2 : 0;
}

// Whether the estimate is dead-reckoned between fixes, so that fixes far apart can be used. A linearised run has seen
// the fixes that it then leaves out. If the gradients by the parameters depended on those, they would be correlated
// with the very error that they should predict, and bias the result.
static bool dead_reckons(const Fitting *fitting) {
    const sheave_model *model = fitting->model;
    bool carried = false, forces_estimated = false;
    FOR_EACH (excerpt, fitting->sample.excerpts)
        for (size_t i = 0; !carried && i < excerpt->transcript.used.events; i++) {
            const TranscriptEvent *event = &excerpt->transcript.events[i];
            carried = event->sensor >= 0 && !is_fix(&fitting->layout, event);
        }
    for (int i = 0; !model->kinematic && i < model->shape.states; i++)
        forces_estimated |= sheave_model_kind(model, SHEAVE_STATES, i) == SHEAVE_KIND_UNKNOWN_FORCE;
    return carried && !forces_estimated;
}

static void measure(Fitting *fitting) {
    LogSample *sample = &fitting->sample;
    fitting->fixless = !sample_spacing(sample, false).any;
    for (int i = 0; i < fitting->layout.sensors; i++) {
        sample->dwells[i] = fitting->model->sensors[i].step != 0 ? dwell_of(sample, i) : 0;
        fitting->fixes[i] |= fitting->fixless;
    }
    fitting->dead_reckons = dead_reckons(fitting);
    sample->measured = true;
}

sheave_status sample_record(Fitting *fitting, sheave_error *error) {
    LogSample *sample = &fitting->sample;
    Recorded recorded = {.fitting = fitting};
    arena_free(&sample->arena);
    TRY(arena_guard(&sample->arena, prepare, &recorded, error));
    Study study = *fitting->study;
    study.rows = recorded.rows;
    Replay replay = {.study = &study, .begin = begin_log, .visit = end_row, .context = &recorded};
    TRY(run_pass(fitting, replay, error));
    if (!sample->measured)
        measure(fitting);
    fitting->fit->sampled_rows = 0;
    FOR_EACH (excerpt, sample->excerpts) {
        excerpt->transcript.layout = &fitting->layout; // an empty log was never begun
        fitting->fit->sampled_rows += excerpt->row_count;
    }
    return arena_guard(&sample->arena, make_adjoints, sample, error);
}

void sample_free(LogSample *sample) {
    FOR_EACH (excerpt, sample->excerpts)
        transcript_free(&excerpt->transcript);
    arena_free(&sample->arena);
}

// ---- Horizons ----

Spacing sample_spacing(const LogSample *sample, bool any_sensor) {
    double duration = 0, runs = 0, intervals = 0;
    FOR_EACH (excerpt, sample->excerpts) {
        const Transcript *transcript = &excerpt->transcript;
        double last = NAN;
        for (const TranscriptEvent *event = transcript->events;
             event && event < transcript->events + transcript->used.events; event++) {
            if (event->kind == EVENT_START || event->restarted)
                last = NAN;
            if (event->kind != EVENT_READING || !(any_sensor || is_fix(transcript->layout, event)) ||
                event->time == last)
                continue;
            runs += isnan(last);
            intervals += !isnan(last);
            duration += isnan(last) ? 0 : event->time - last;
            last = event->time;
        }
    }
    Spacing spacing = {runs > 0, duration / intervals, duration / fmax(FEWEST_SPANS, FEWEST_PER_RUN * runs),
                       0.9 * duration / runs};
    return spacing.longest > 2 * spacing.usual ? spacing : (Spacing){.any = spacing.any};
}

// In use, an estimate may go long without a fix, but not without any reading.
Spacing fix_spacing(const Fitting *fitting) {
    Spacing spacing = sample_spacing(&fitting->sample, false);
    if (fitting->fixless) {
        spacing.longest = fmin(spacing.longest, ROWS_UNREAD * spacing.usual);
        spacing.whole = 0;
    }
    return spacing;
}
