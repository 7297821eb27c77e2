// What can be had without a model of the dynamics: kinematics, then differences or a tracker.
#include "analysis/compare/trial.h"
#include "analysis/feed.h"
#include "observer/inspection.h"

#include <math.h>

enum {
    GAINS = 3,
    MEMORIES = 16,      // of the coarse search: from 1 row to 2^11
    MOST_ATTEMPTS = 200 // of the fine search
};

typedef struct Baseline {
    const Trial *trial;
    const sheave_model *model;
    int targets;
    Feed feed;
    sheave_observer *observer;
    Recording positions; // the targets by kinematics, one row for each stamp with a reading
    double *values;      // [targets]
    Cell *cells;         // [targets]
    struct Motion {
        double position, velocity, acceleration;
    } * motions; // [targets]
    Arena arena;
} Baseline;

// ---- Kinematics ----

static bool has_reading(const Feed *feed, const Row *row) {
    for (int i = 0; i < feed->sensors; i++)
        if (row->cells[feed->inputs + i].present)
            return true;
    return false;
}

// Where the readings do not determine a position the last one is used, so that a baseline is not scored on its best
// moments alone.
static sheave_status solve_position(Baseline *baseline, int64_t time, sheave_error *error) {
    bool determined;
    TRY(observer_follow_readings(baseline->observer, time, &determined, error));
    if (!determined && baseline->positions.count == 0)
        return SHEAVE_OK;
    if (determined)
        TRY(sheave_observer_read(baseline->observer, baseline->values, NULL, error));
    for (int i = 0; i < baseline->targets; i++)
        baseline->cells[i] = (Cell){.present = true, .value = baseline->values[i]};
    return recording_add(&baseline->positions, &(Row){.time = time, .cells = baseline->cells}, error);
}

static void allocate(void *context) {
    Baseline *baseline = context;
    baseline->values = NEW(&baseline->arena, double, baseline->targets);
    baseline->cells = NEW(&baseline->arena, Cell, baseline->targets);
    baseline->motions = NEW(&baseline->arena, struct Motion, baseline->targets);
}

static sheave_status follow_readings(Baseline *baseline, sheave_error *error) {
    const Recording *log = baseline->trial->log;
    baseline->positions.width = baseline->targets = baseline->trial->scoring->targets.count;
    TRY(arena_guard(&baseline->arena, allocate, baseline, error));
    TRY(feed_create(baseline->model, &baseline->feed, error));
    TRY(sheave_observer_create(baseline->model, NULL, &baseline->observer, error));
    bool unread = false;
    for (int64_t index = 0; index < log->count && log->rows[index].time <= baseline->trial->scoring->to; index++) {
        Row row = recording_row(log, index);
        TRY(pulse_at(baseline->trial->pulse, index, error));
        TRY(feed_row(&baseline->feed, baseline->observer, &row, error));
        unread |= has_reading(&baseline->feed, &row);
        if (unread && ends_stamp(log, index) && sheave_observer_ready(baseline->observer)) {
            TRY(failed_at_row(&row, solve_position(baseline, row.time, error), error));
            unread = false;
        }
    }
    if (baseline->positions.count < 2)
        return fail(error, SHEAVE_ESTIMATE_FAILED, "the readings alone do not determine the position");
    return SHEAVE_OK;
}

// ---- Trackers ----

// With r the reading less the prediction and T the mean interval:  x += alpha r,  v += beta r / T,  a += gamma r / T^2.
// Gains of (1, 1, 0) with T the last interval are backward differences.
typedef struct Tracker {
    double gains[GAINS];
    bool differences;
} Tracker;

static void track(struct Motion *motion, const double *gains, double reading, double elapsed, double interval) {
    motion->position += elapsed * (motion->velocity + elapsed * motion->acceleration / 2);
    motion->velocity += elapsed * motion->acceleration;
    double residual = reading - motion->position;
    motion->position += gains[0] * residual;
    motion->velocity += gains[1] * residual / interval;
    motion->acceleration += gains[2] * residual / (interval * interval);
}

static double seconds_between(const Recording *rows, int64_t from, int64_t to) {
    return 1e-9 * (double)((uint64_t)rows->rows[to].time - (uint64_t)rows->rows[from].time);
}

static void track_row(Baseline *baseline, const Tracker *tracker, int64_t index, double *estimates) {
    const Recording *positions = &baseline->positions;
    const Target *targets = baseline->trial->scoring->targets.items;
    const Cell *cells = recording_row(positions, index).cells;
    double elapsed = index ? seconds_between(positions, index - 1, index) : 0;
    double mean = seconds_between(positions, 0, positions->count - 1) / (double)(positions->count - 1);
    for (int i = 0; i < baseline->targets; i++) {
        struct Motion *motion = &baseline->motions[i];
        if (targets[i].vector != POSITION)
            continue;
        if (index == 0)
            *motion = (struct Motion){.position = cells[i].value};
        else
            track(motion, tracker->gains, cells[i].value, elapsed, tracker->differences ? elapsed : mean);
        estimates[i] = motion->position;
    }
    for (int i = 0; i < baseline->targets; i++)
        if (targets[i].integral >= 0)
            estimates[i] = baseline->motions[targets[i].integral].velocity;
}

static sheave_status mark_gains(Baseline *baseline, const Tracker *tracker, Marks *marks, sheave_error *error) {
    TRY(pulse_at(baseline->trial->pulse, 0, error));
    Judge judge;
    sheave_status status = judge_start(&judge, baseline->trial, error);
    for (int64_t index = 0; status == SHEAVE_OK && index < baseline->positions.count; index++) {
        track_row(baseline, tracker, index, judge.values);
        judge_add(&judge, baseline->positions.rows[index].time);
    }
    if (status == SHEAVE_OK)
        judge_mark(&judge, marks);
    judge_free(&judge);
    return status;
}

// ---- Tuning ----

typedef struct TrackerSearch {
    Baseline *baseline;
    Measure measure;
    Tracker best;
    double least;
    int attempts;
} TrackerSearch;

// Jury's conditions. An unstable tracker can overflow to NaN, and what is NaN is not scored.
static bool is_stable(const double *gains) {
    double alpha = gains[0], beta = gains[1], gamma = gains[2];
    return alpha < 2 && beta < 4 - 2 * alpha && gamma < 2 * alpha * beta / (2 - alpha);
}

static sheave_status attempt(TrackerSearch *search, Tracker tracker, sheave_error *error) {
    Marks marks = no_marks();
    search->attempts++;
    if (is_stable(tracker.gains))
        TRY(mark_gains(search->baseline, &tracker, &marks, error));
    if (marks.measures[search->measure] < search->least) {
        search->least = marks.measures[search->measure];
        search->best = tracker;
    }
    return SHEAVE_OK;
}

// The gains of a least-squares parabola whose data fade by `theta` a row.
static Tracker fading(double theta) {
    double rest = 1 - theta;
    return (Tracker){.gains = {1 - theta * theta * theta, 1.5 * rest * rest * (1 + theta), rest * rest * rest}};
}

// Scales each gain alone, then all three as a change of memory would, each way.
static sheave_status try_around(TrackerSearch *search, double factor, sheave_error *error) {
    static const int powers[][GAINS] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 2}, {1, 2, 3}};
    for (size_t direction = 0; direction < 2 * sizeof powers / sizeof *powers; direction++) {
        Tracker tracker = search->best;
        const int *power = powers[direction / 2];
        for (int i = 0; i < GAINS; i++)
            tracker.gains[i] *= pow(factor, direction % 2 ? -power[i] : power[i]);
        TRY(attempt(search, tracker, error));
    }
    return SHEAVE_OK;
}

// Finds the best memory, then frees the three gains in a compass search.
static sheave_status tune(Baseline *baseline, Measure measure, Marks *marks, sheave_error *error) {
    TrackerSearch search = {.baseline = baseline, .measure = measure, .least = INFINITY};
    for (int i = 0; i < MEMORIES; i++)
        TRY(attempt(&search, fading(1 - exp2(-0.75 * i)), error));
    if (isinf(search.least))
        return SHEAVE_OK;
    for (double factor = 2; factor > 1.02 && search.attempts < MOST_ATTEMPTS;) {
        double before = search.least;
        TRY(try_around(&search, factor, error));
        factor = search.least < 0.999 * before ? factor : sqrt(factor);
    }
    marks->measures[measure] = search.least;
    return SHEAVE_OK;
}

static sheave_status mark_baseline(const Trial *trial, const sheave_model *model, bool tuned, Marks *marks,
                                   sheave_error *error) {
    Baseline baseline = {.trial = trial, .model = model};
    sheave_status status = follow_readings(&baseline, error);
    if (status == SHEAVE_OK)
        status = mark_gains(&baseline, &(Tracker){{1, 1, 0}, .differences = true}, marks, error);
    for (ScoredVector vector = 0; tuned && status == SHEAVE_OK && vector < VECTORS; vector++)
        status = tune(&baseline, MEASURE_ERROR + vector, marks, error);
    recording_free(&baseline.positions);
    sheave_observer_free(baseline.observer);
    feed_free(&baseline.feed);
    arena_free(&baseline.arena);
    return status;
}

sheave_status mark_differences(const Trial *trial, const sheave_model *model, Marks *marks, sheave_error *error) {
    return mark_baseline(trial, model, false, marks, error);
}

sheave_status mark_tracker(const Trial *trial, const sheave_model *model, Marks *marks, sheave_error *error) {
    return mark_baseline(trial, model, true, marks, error);
}
