#include "analysis/replay.h"

#include "analysis/feed.h"
#include "core/jobs.h"
#include "observer/hypotheses.h"

#include <math.h>

enum {
    TURNS_PER_JOB = 8 // enough that a short last turn leaves no core idle for long
};

// One log on its way through every variant.
typedef struct LogReplay {
    Stretch stretch;
    bool busy;
    Row *rows;                   // [STRETCH_ROWS]
    Cell *cells;                 // [STRETCH_ROWS][inputs + sensors]
    sheave_observer **observers; // [variants]
} LogReplay;

typedef struct Pass {
    const Replay *replay;
    Arena arena;
    Feed feed;
    LogReplay *lanes;
    int lane_count, next_log;
    int first_variant, variant_count; // those that the jobs now run
    int64_t rows_done;
} Pass;

static void lay_out(void *context) {
    Pass *pass = context;
    Arena *arena = &pass->arena;
    int variants = pass->replay->count, sensors = pass->feed.sensors;
    pass->lanes = NEW(arena, LogReplay, pass->lane_count);
    for (LogReplay *lane = pass->lanes; lane < pass->lanes + pass->lane_count; lane++) {
        lane->rows = NEW(arena, Row, STRETCH_ROWS);
        lane->cells = NEW(arena, Cell, STRETCH_ROWS * (pass->feed.inputs + sensors));
        lane->observers = NEW(arena, sheave_observer *, variants);
        lane->stretch.innovations = NEW(arena, Innovation *, variants);
        for (int i = 0; i < variants; i++)
            lane->stretch.innovations[i] = NEW(arena, Innovation, STRETCH_ROWS * sensors);
    }
}

static sheave_status read_stretch(Pass *pass, LogReplay *lane, sheave_error *error) {
    RowSource *log = pass->replay->study->logs[lane->stretch.log];
    int width = pass->feed.inputs + pass->feed.sensors;
    int64_t left = pass->replay->study->rows[lane->stretch.log] - lane->stretch.first_row;
    while (lane->stretch.rows < STRETCH_ROWS && (lane->busy = lane->stretch.rows < left)) {
        Row *row = &lane->rows[lane->stretch.rows];
        TRY(log->next(log, row, &lane->busy, error));
        if (!lane->busy)
            break;
        Cell *kept = lane->cells + (size_t)lane->stretch.rows++ * width;
        for (int i = 0; i < width; i++)
            kept[i] = row->cells[i];
        row->cells = kept;
    }
    pass->rows_done += lane->stretch.rows;
    return SHEAVE_OK;
}

// Goes on with the lane's log, or takes up the next.
static sheave_status refill(Pass *pass, LogReplay *lane, sheave_error *error) {
    const Study *study = pass->replay->study;
    lane->stretch.first_row += lane->stretch.rows;
    lane->stretch.rows = 0;
    if (!lane->busy && pass->next_log < study->log_count) {
        RowSource *log = study->logs[pass->next_log];
        lane->stretch.log = pass->next_log++;
        lane->stretch.first_row = 0;
        lane->busy = true;
        TRY(log->rewind(log, error));
    }
    return lane->busy ? read_stretch(pass, lane, error) : SHEAVE_OK;
}

static sheave_status start_observer(const Variant *variant, sheave_observer **observer, sheave_error *error) {
    sheave_observer_options options = {.size = sizeof options, .kernel = variant->kernel};
    sheave_observer_free(*observer);
    *observer = NULL;
    TRY(sheave_observer_create(variant->model, &options, observer, error));
    for (int i = 0; variant->parameters && i < sheave_model_count(variant->model, SHEAVE_PARAMETERS); i++)
        if (!isnan(variant->parameters[i]))
            TRY(sheave_observer_set_parameter(*observer, i, variant->parameters[i], error));
    return SHEAVE_OK;
}

static Innovation innovation_of(const sheave_observer *observer, int sensor) {
    sheave_sensor_health health = {.size = sizeof health};
    if (sheave_observer_sensor_health(observer, sensor, &health, NULL) != SHEAVE_OK)
        return (Innovation){0};
    if (health.outcome != SHEAVE_READING_USED)
        return (Innovation){.rejected = health.outcome == SHEAVE_READING_REJECTED};
    return (Innovation){.error = health.innovation, .sd = health.innovation_sd};
}

static sheave_status run_stretch(void *context, int index, int worker, sheave_error *error) {
    (void)worker;
    const Pass *pass = context;
    const Replay *replay = pass->replay;
    LogReplay *lane = &pass->lanes[index / pass->variant_count];
    int variant = pass->first_variant + index % pass->variant_count, sensors = pass->feed.sensors;
    if (lane->stretch.rows > 0 && lane->stretch.first_row == 0) {
        TRY(start_observer(&replay->variants[variant], &lane->observers[variant], error));
        if (replay->lineages)
            hypotheses_keep_lineage(lane->observers[variant], &replay->lineages[lane->stretch.log]);
        if (replay->begin)
            TRY(replay->begin(replay->context, lane->stretch.log, lane->observers[variant], error));
    }
    sheave_observer *observer = lane->observers[variant];
    for (int k = 0; k < lane->stretch.rows; k++) {
        const Innovation *gated = lane->stretch.innovations[0] + (size_t)k * sensors;
        for (int i = 0; pass->first_variant > 0 && i < sensors; i++)
            TRY(sheave_observer_enable_sensor(observer, i, !gated[i].rejected, error));
        bool stepped;
        TRY(feed_and_step(&pass->feed, observer, &lane->rows[k], &stepped, error));
        Innovation *found = lane->stretch.innovations[variant] + (size_t)k * sensors;
        for (int i = 0; i < sensors; i++)
            found[i] = stepped ? innovation_of(observer, i) : (Innovation){0};
        if (stepped && replay->visit)
            TRY(replay->visit(replay->context, variant, lane->stretch.first_row + k, observer, error));
    }
    return SHEAVE_OK;
}

static sheave_status run_variants(Pass *pass, int first, int count, sheave_error *error) {
    pass->first_variant = first;
    pass->variant_count = count;
    return jobs_run(pass->replay->study->jobs, pass->lane_count * count, run_stretch, pass, error);
}

static sheave_status hand_over(void *context, int index, int worker, sheave_error *error) {
    (void)worker;
    (void)error;
    const Pass *pass = context;
    pass->replay->take(pass->replay->context, &pass->lanes[index].stretch);
    return SHEAVE_OK;
}

static sheave_status run_lanes(Pass *pass, sheave_error *error) {
    const Replay *replay = pass->replay;
    const Study *study = replay->study;
    int leaders = replay->first_gates ? 1 : 0;
    for (bool more = true; more;) {
        if (study->progress)
            TRY(study->progress(study->context, replay->pass, (double)pass->rows_done / (double)study_rows(study),
                                error));
        more = false;
        for (int i = 0; i < pass->lane_count; i++) {
            TRY(refill(pass, &pass->lanes[i], error));
            more |= pass->lanes[i].busy;
        }
        more |= pass->next_log < study->log_count;
        TRY(run_variants(pass, 0, leaders, error));
        TRY(run_variants(pass, leaders, replay->count - leaders, error));
        if (replay->take)
            TRY(jobs_run(study->jobs, pass->lane_count, hand_over, pass, error));
    }
    return SHEAVE_OK;
}

sheave_status replay_run(const Replay *replay, sheave_error *error) {
    const Study *study = replay->study;
    int wanted = 1 + TURNS_PER_JOB * jobs_count(study->jobs) / replay->count;
    Pass pass = {.replay = replay, .lane_count = wanted < study->log_count ? wanted : study->log_count};
    TRY(feed_create(study->model, &pass.feed, error));
    sheave_status status = arena_guard(&pass.arena, lay_out, &pass, error);
    if (status == SHEAVE_OK) {
        status = run_lanes(&pass, error);
        for (int i = 0; i < pass.lane_count * replay->count; i++)
            sheave_observer_free(pass.lanes[i / replay->count].observers[i % replay->count]);
    }
    feed_free(&pass.feed);
    arena_free(&pass.arena);
    return status;
}
