// Scores every contender on every trial. Only as many trials as there are jobs are in memory at a time.
#include "analysis/compare/comparison.h"
#include "core/jobs.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_JOBS = 1024
};

typedef struct Stage {
    int scene, seed;
    Recording log, truth; // if simulated
} Stage;

typedef struct Contest {
    Comparison *comparison;
    Stage *stages; // [jobs]
    atomic_int done;
    atomic_bool cancelled;
} Contest;

// Only the caller's thread tells of progress. The others learn from it that the work is cancelled.
static sheave_status tell_progress(void *context, sheave_error *error) {
    Contest *contest = context;
    const Comparison *comparison = contest->comparison;
    const Study *study = &comparison->study;
    double done = (double)contest->done / comparison->entries.count / comparison->seeds;
    sheave_status status = study->progress ? study->progress(study->context, 1, done, error) : SHEAVE_OK;
    if (status != SHEAVE_OK)
        contest->cancelled = true;
    return status;
}

static sheave_status heed_cancellation(void *context, sheave_error *error) {
    const Contest *contest = context;
    return contest->cancelled ? fail(error, SHEAVE_CANCELLED, "Interrupted") : SHEAVE_OK;
}

static Pulse pulse_of(Contest *contest, int worker) {
    return (Pulse){worker == 0 ? tell_progress : heed_cancellation, contest};
}

static sheave_status stage_set(const Comparison *comparison, Stage *stage, const Pulse *pulse, sheave_error *error) {
    if (!comparison->simulating)
        return SHEAVE_OK;
    return comparison_simulate(comparison, &comparison->scenes.items[stage->scene], stage->seed, pulse, &stage->log,
                               &stage->truth, error);
}

static Trial trial_on(const Comparison *comparison, const Stage *stage, const Pulse *pulse) {
    if (comparison->simulating)
        return (Trial){&comparison->scoring, &stage->log, &stage->truth, pulse};
    return (Trial){&comparison->scoring, &comparison->scenes.items[stage->scene].log, &comparison->truth, pulse};
}

static void stage_clear(Stage *stage) {
    recording_free(&stage->log);
    recording_free(&stage->truth);
}

static sheave_status mark(const Comparison *comparison, const Contender *entry, const Trial *trial, Marks *marks,
                          sheave_error *error) {
    const sheave_model *model = comparison->scenes.items[entry->scene].model;
    switch (entry->kind) {
    case ENTRY_DIFFERENCES:
        return mark_differences(trial, model, marks, error);
    case ENTRY_TRACKER:
        return mark_tracker(trial, model, marks, error);
    case ENTRY_RIVAL:
        return mark_result(trial, &entry->rival->rows, marks, error);
    default:
        return mark_filter(trial, entry->model, entry->kernel, NULL, marks, error);
    }
}

// ---- Jobs ----

static sheave_status compile_entry(void *context, int index, int worker, sheave_error *error) {
    (void)worker;
    const Comparison *comparison = context;
    Contender *entry = &comparison->entries.items[index];
    const Study *study = &comparison->study;
    return entry->model ? study->compile(study->context, entry->model, &entry->kernel, error) : SHEAVE_OK;
}

static sheave_status set_stage(void *context, int index, int worker, sheave_error *error) {
    Contest *contest = context;
    Pulse pulse = pulse_of(contest, worker);
    return stage_set(contest->comparison, &contest->stages[index], &pulse, error);
}

static sheave_status make_attempt(void *context, int index, int worker, sheave_error *error) {
    Contest *contest = context;
    const Comparison *comparison = contest->comparison;
    const Stage *stage = &contest->stages[index / comparison->entries.count];
    const Contender *entry = &comparison->entries.items[index % comparison->entries.count];
    if (entry->scene != stage->scene)
        return SHEAVE_OK;
    EntryResult *attempt = &entry->attempts[stage->seed];
    Pulse pulse = pulse_of(contest, worker);
    Trial trial = trial_on(comparison, stage, &pulse);
    attempt->marks = no_marks();
    attempt->status = mark(comparison, entry, &trial, &attempt->marks, error);
    if (attempt->status == SHEAVE_CANCELLED)
        return SHEAVE_CANCELLED;
    if (attempt->status != SHEAVE_OK) {
        attempt->marks = no_marks();
        if (attempt->status == SHEAVE_NO_MEMORY || !(attempt->problem = strdup(error->message)))
            return out_of_memory(error);
    }
    contest->done++;
    return pulse.beat(contest, error);
}

static sheave_status run_stages(Contest *contest, int jobs, sheave_error *error) {
    const Comparison *comparison = contest->comparison;
    int trials = comparison->scenes.count * comparison->seeds;
    sheave_status status = SHEAVE_OK;
    for (int first = 0; status == SHEAVE_OK && first < trials; first += jobs) {
        int count = trials - first < jobs ? trials - first : jobs;
        for (int i = 0; i < count; i++)
            contest->stages[i] =
                (Stage){.scene = (first + i) / comparison->seeds, .seed = (first + i) % comparison->seeds};
        status = jobs_run(jobs, count, set_stage, contest, error);
        if (status == SHEAVE_OK)
            status = jobs_run(jobs, count * comparison->entries.count, make_attempt, contest, error);
        for (int i = 0; i < count; i++)
            stage_clear(&contest->stages[i]);
    }
    return status;
}

// ---- Totals ----

static Spread spread_of(const EntryResult *attempts, int seeds, Measure measure) {
    Spread spread = {0, NAN, NAN, NAN};
    double squares = 0;
    int count = 0;
    for (int seed = 0; seed < seeds; seed++) {
        double value = attempts[seed].marks.measures[measure], change = value - spread.mean;
        if (isnan(value))
            continue;
        spread.mean += change / ++count; // Welford's update
        squares += change * (value - spread.mean);
        spread.least = fmin(spread.least, value);
        spread.most = fmax(spread.most, value);
    }
    spread.mean = count > 0 ? spread.mean : NAN;
    spread.sd = count > 1 ? sqrt(squares / (count - 1)) : NAN;
    return spread;
}

static void sum_up(Contender *entry, int seeds) {
    for (Measure measure = 0; measure < MEASURES; measure++)
        entry->spreads[measure] = spread_of(entry->attempts, seeds, measure);
    for (int seed = 0; seed < seeds; seed++)
        if (entry->attempts[seed].problem && entry->failures++ == 0)
            entry->first_failure = &entry->attempts[seed];
}

sheave_status comparison_run(Comparison *comparison, sheave_error *error) {
    int jobs = jobs_count(comparison->study.jobs);
    jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS;
    if (comparison->study.compile)
        TRY(jobs_run(jobs, comparison->entries.count, compile_entry, comparison, error));
    Contest contest = {.comparison = comparison, .stages = NEW(&comparison->arena, Stage, jobs)};
    if (!contest.stages)
        return out_of_memory(error);
    TRY(run_stages(&contest, jobs, error));
    FOR_EACH (entry, comparison->entries)
        sum_up(entry, comparison->seeds);
    return SHEAVE_OK;
}

sheave_status comparison_show(const Comparison *comparison, const Contender *entry, const Spectator *spectator,
                              sheave_error *error) {
    Stage stage = {.scene = entry->scene};
    Trial trial = trial_on(comparison, &stage, NULL);
    Marks marks = no_marks();
    sheave_status status = stage_set(comparison, &stage, NULL, error);
    if (status == SHEAVE_OK)
        status = mark_filter(&trial, entry->model, entry->kernel, spectator, &marks, error);
    stage_clear(&stage);
    return status;
}
