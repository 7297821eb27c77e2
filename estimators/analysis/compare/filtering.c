// Scores one of Sheave's own filters.
#include "analysis/compare/trial.h"
#include "analysis/feed.h"

#include <math.h>
#include <time.h>

enum {
    TIMED_STEPS = 2000
};

typedef struct Filtering {
    const Trial *trial;
    const Spectator *spectator;
    Feed feed;
    sheave_observer *observer;
    Judge judge;
    Marks *marks;
} Filtering;

static sheave_status take_row(Filtering *run, int64_t index, sheave_error *error) {
    Row row = recording_row(run->trial->log, index);
    bool stepped;
    TRY(pulse_at(run->trial->pulse, index, error));
    TRY(feed_and_step(&run->feed, run->observer, &row, &stepped, error));
    if (!stepped)
        return SHEAVE_OK;
    bool scored = ends_stamp(run->trial->log, index), shown = scored && row.time >= run->trial->scoring->from;
    if (scored && run->judge.count > 0) {
        TRY(failed_at_row(&row, sheave_observer_read(run->observer, run->judge.values, run->judge.sds, error), error));
        judge_add(&run->judge, row.time);
    }
    if (shown) {
        sheave_health health = {.size = sizeof health};
        TRY(sheave_observer_health(run->observer, &health, error));
        run->marks->measures[MEASURE_CONSTRAINT] =
            fmax(run->marks->measures[MEASURE_CONSTRAINT], health.constraint_error);
    }
    if (run->spectator)
        run->spectator->see(run->spectator->context, run->observer, row.time, shown ? &run->judge : NULL);
    return SHEAVE_OK;
}

static double worst_consistency(const Filtering *run) {
    double worst = NAN;
    for (int i = 0; i < run->feed.sensors; i++) {
        sheave_sensor_health health = {.size = sizeof health};
        if (sheave_observer_sensor_health(run->observer, i, &health, NULL) == SHEAVE_OK && health.updates > 0)
            worst = fmax(worst, health.consistency);
    }
    return worst;
}

static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// A pass of its own, so that neither scoring nor assembling the start is counted.
static sheave_status time_steps(Filtering *run, int64_t rows, sheave_error *error) {
    sheave_observer_reset(run->observer);
    int steps = 0;
    double started = NAN;
    for (int64_t index = 0; index < rows && steps <= TIMED_STEPS; index++) {
        Row row = recording_row(run->trial->log, index);
        bool stepped;
        TRY(feed_and_step(&run->feed, run->observer, &row, &stepped, error));
        if (stepped && steps++ == 0)
            started = processor_seconds();
    }
    run->marks->measures[MEASURE_STEP_TIME] = steps > 1 ? (processor_seconds() - started) / (steps - 1) : NAN;
    return SHEAVE_OK;
}

static sheave_status filter_log(Filtering *run, const sheave_model *model, const sheave_kernel *kernel,
                                sheave_error *error) {
    const Recording *log = run->trial->log;
    sheave_observer_options options = {.size = sizeof options, .kernel = kernel};
    TRY(feed_create(model, &run->feed, error));
    TRY(judge_start(&run->judge, run->trial, error));
    TRY(sheave_observer_create(model, &options, &run->observer, error));
    int64_t rows = 0;
    for (; rows < log->count && log->rows[rows].time <= run->trial->scoring->to; rows++)
        TRY(take_row(run, rows, error));
    // Steps only to get the observer's error, which names the missing input.
    if (rows > 0 && !sheave_observer_ready(run->observer))
        return failed_at_row(log->rows, sheave_observer_step(run->observer, log->rows->time, error), error);
    judge_mark(&run->judge, run->marks);
    run->marks->measures[MEASURE_CONSISTENCY] = worst_consistency(run);
    return time_steps(run, rows, error);
}

sheave_status mark_filter(const Trial *trial, const sheave_model *model, const sheave_kernel *kernel,
                          const Spectator *spectator, Marks *marks, sheave_error *error) {
    Filtering run = {.trial = trial, .spectator = spectator, .marks = marks};
    sheave_status status = filter_log(&run, model, kernel, error);
    sheave_observer_free(run.observer);
    judge_free(&run.judge);
    feed_free(&run.feed);
    return status;
}
