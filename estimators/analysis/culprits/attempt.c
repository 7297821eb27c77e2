// Runs the filter over the log as it would be without some mistakes.
#include "analysis/culprits/search.h"

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/diagnosis/thresholds.h"
#include "core/jobs.h"
#include "observer/observer.h"

#include <string.h>

// An attempt is given up when it trails by this much, and by a little more for each reading so far. A leader that is
// itself a mistake may owe much of its lead to the noise levels, so against that the allowance is larger.
static const double HOPELESS = 2 * DECISIVE, ALLOWANCE = 0.01, ALLOWANCE_BEHIND_A_MISTAKE = 0.1;

// The cost of each reading that comes after the filter has failed: about as much as a miss of 1000 sds.
static const double UNSEEN_COST = 150;

// Where one channel's cells come from.
typedef struct Route {
    int source, lag;
    int dropped; // so many of its first readings are left out
    double scale;
    int64_t end;           // the row after which it is left out
    int64_t ahead;         // the row of the next cell that it gives
    int64_t logged, given; // cells so far
    double value;          // the last that it gave
    double windings;       // a cost for the whole turns by which an angle jumps, which the filter cannot see
} Route;

typedef struct Running {
    Search *search;
    Attempt *attempt;
    Arena arena;
    sheave_model model; // a shallow copy with its own sizes of counts
    Route *routes;      // [channels]
    Cell *cells;        // [channels]
    sheave_observer *observer;
    Diagnosis *diagnosis;
    sheave_error failure; // of the estimate
    bool failed;
    int64_t readings, unseen;
} Running;

static void reroute(Running *running, const Mistake *mistake) {
    const Search *search = running->search;
    Route *routes = running->routes;
    if (mistake->kind == MISTAKE_SWAP) {
        int *a = &routes[mistake->members.items[0]].source, *b = &routes[mistake->members.items[1]].source, kept = *a;
        *a = *b;
        *b = kept;
    }
    FOR_EACH (channel, mistake->members) {
        if (mistake->kind == MISTAKE_SCALE && channel_counts(search, *channel))
            running->model.sensors[*channel - search->feed.inputs].step *= mistake->factor;
        else if (mistake->kind == MISTAKE_SCALE)
            routes[*channel].scale *= mistake->factor;
        else if (mistake->kind == MISTAKE_DELAY)
            *(mistake->only_drops ? &routes[*channel].dropped : &routes[*channel].lag) += mistake->lag;
        else if (mistake->kind == MISTAKE_STUCK || mistake->kind == MISTAKE_ASTRAY)
            routes[*channel].end = mistake->onset;
    }
}

static void scale_level(Running *running, int level, double factor) {
    double value;
    sheave_observer_noise_level(running->observer, level, &value, NULL);
    sheave_observer_set_noise_level(running->observer, level, factor * value, NULL);
}

static void prepare(void *context) {
    Running *running = context;
    const Search *search = running->search;
    const Attempt *attempt = running->attempt;
    running->model = *search->model;
    running->model.sensors = NEW(&running->arena, Sensor, search->feed.sensors);
    for (int i = 0; i < search->feed.sensors; i++)
        running->model.sensors[i] = search->model->sensors[i];
    running->routes = NEW(&running->arena, Route, search->channels);
    running->cells = NEW(&running->arena, Cell, search->channels);
    for (int i = 0; i < search->channels; i++)
        running->routes[i] = (Route){.source = i, .scale = 1, .end = INT64_MAX};
    for (int i = 0; i < attempt->count; i++)
        reroute(running, &attempt->mistakes[i]);
    sheave_error error;
    insist(&running->arena, sheave_observer_create(&running->model, NULL, &running->observer, &error), &error);
    for (int i = 0; attempt->noise && i < search->model->noise_levels.count; i++)
        if (attempt->noise[i] != 1)
            scale_level(running, i, attempt->noise[i]);
}

// A late channel gives, in place of each cell, the one `lag` readings on. Increments that it passes over still count.
static Cell next_cell(const Search *search, int channel, Route *route) {
    const Recording *rows = search->log;
    Cell cell = {0};
    int64_t passed = 0;
    for (int skips = route->logged == route->dropped + 1 ? route->lag + route->dropped : 0;
         skips >= 0 && route->ahead < rows->count; route->ahead++) {
        const Cell *next = &rows->cells[route->ahead * rows->width + route->source];
        passed = add_counts(passed, next->present ? next->count : 0);
        if (next->present && skips-- == 0)
            cell = *next;
    }
    if (channel_counts(search, channel) && channel_sensor(search, channel)->increments)
        cell.count = passed;
    cell.value *= route->scale;
    double period = channel_sensor(search, channel) ? channel_sensor(search, channel)->period : 0;
    if (cell.present && period > 0 && route->given > 0 && fabs(cell.value - route->value) > period / 2)
        route->windings += log(1 + 2 * round(fabs(cell.value - route->value) / period));
    route->value = cell.value;
    route->given += cell.present;
    return cell;
}

static Row mended_row(Running *running, int64_t index) {
    const Search *search = running->search;
    Row row = recording_row(search->log, index);
    for (int i = 0; i < search->channels; i++) {
        Route *route = &running->routes[i];
        bool logged = row.cells[route->source].present;
        route->logged += logged;
        running->cells[i] =
            logged && route->logged > route->dropped && index <= route->end ? next_cell(search, i, route) : (Cell){0};
        running->readings += logged && i >= search->feed.inputs;
        running->unseen += logged && i >= search->feed.inputs && running->failed;
    }
    row.cells = running->cells;
    return row;
}

// The log-likelihood of the readings as they were logged. Scaling a reading scales its density. A reading that was left
// out counts as the mean of that sensor's others.
static double log_likelihood(const Running *running) {
    const Search *search = running->search;
    double total = running->observer->ledger->misfit_log_likelihood - UNSEEN_COST * (double)running->unseen;
    for (int i = 0; i < search->feed.sensors; i++) {
        const Route *route = &running->routes[search->feed.inputs + i];
        const Track *track = &running->observer->tracks[i];
        double own =
            track_log_likelihood(track) + (double)track->watch.readings * log(fabs(route->scale)) - route->windings;
        total += route->given ? own * (double)route->logged / (double)route->given : 0;
    }
    return total;
}

static void take_row(Running *running, int64_t index) {
    for (int i = 0; i < running->attempt->count; i++) {
        const Mistake *mistake = &running->attempt->mistakes[i];
        for (int k = 0; mistake->kind == MISTAKE_DISTURBED && mistake->onset == index && k < mistake->members.count;
             k++)
            scale_level(running, mistake->members.items[k], mistake->factor);
    }
    Row row = mended_row(running, index);
    bool stepped = false;
    if (!running->failed)
        running->failed =
            feed_and_step(&running->search->feed, running->observer, &row, &stepped, &running->failure) != SHEAVE_OK;
    if (running->diagnosis && stepped && !running->failed)
        diagnosis_step(running->diagnosis, &row);
}

// How far the model alone has taken a sensor that was left out from its last reading, in sds.
static double departure_of(Running *running, int sensor) {
    sheave_observer *observer = running->observer;
    const ProbeRow *probed = &running->model.readings.rows[sensor];
    const Sensor *own = &running->model.sensors[sensor];
    double predicted;
    if (running->failed || sheave_observer_measurement(observer, sensor, &predicted, NULL, NULL) != SHEAVE_OK)
        return 0;
    SparseRow row = motion_row(observer->motion, probed);
    double variance = observer->filter.method->variance(&observer->filter, &row);
    double miss = predicted - observer->tracks[sensor].reading;
    miss = own->period > 0 ? remainder(miss, own->period) : miss;
    return fabs(miss) / sqrt(variance + own->step * own->step + own->nominal_sd * own->nominal_sd);
}

static void run_rows(Running *running, int64_t rows, const Attempt *leader) {
    Attempt *attempt = running->attempt;
    bool rival = leader && leader->count == attempt->count && leader->noise == attempt->noise;
    double so_far = 0, allowance = rival ? ALLOWANCE_BEHIND_A_MISTAKE : ALLOWANCE;
    const Mistake *last = attempt->count ? last_mistake(attempt) : NULL;
    attempt->score = -INFINITY;
    attempt->departure = 0;
    for (int64_t index = 0; index < rows; index++) {
        take_row(running, index);
        if ((index + 1) % BLOCK_ROWS && index + 1 < rows)
            continue;
        so_far = log_likelihood(running);
        if (last && last->kind == MISTAKE_STUCK && index > last->onset)
            attempt->departure =
                fmax(attempt->departure, departure_of(running, last->members.items[0] - running->search->feed.inputs));
        if (attempt->curve)
            attempt->curve[index / BLOCK_ROWS] = so_far;
        if (leader && !(so_far > leader->curve[index / BLOCK_ROWS] - HOPELESS - allowance * (double)running->readings))
            return;
    }
    attempt->score = isnan(so_far) ? -INFINITY : so_far;
    for (int i = 0; i < attempt->count; i++)
        attempt->score -= cost_of(&attempt->mistakes[i]);
}

static void finish(Running *running) {
    diagnosis_free(running->diagnosis);
    sheave_observer_free(running->observer);
    arena_free(&running->arena);
}

static void report_progress(Search *search, double done) {
    sheave_error error;
    if (search->study->progress)
        insist(search->arena, search->study->progress(search->study->context, search->passes, done, &error), &error);
}

// ---- Many at once ----

typedef struct AttemptBatch {
    Search *search;
    Attempt *attempts;
    int64_t rows;
    const Attempt *leader;
} AttemptBatch;

static sheave_status score_one(void *context, int index, int worker, sheave_error *error) {
    (void)worker;
    const AttemptBatch *batch = context;
    Running running = {.search = batch->search, .attempt = &batch->attempts[index]};
    sheave_status status = arena_guard(&running.arena, prepare, &running, error);
    if (status == SHEAVE_OK)
        run_rows(&running, batch->rows, batch->leader);
    finish(&running);
    return status;
}

void score_attempts(Search *search, Attempt *attempts, int count, int64_t rows, const Attempt *leader) {
    int turn = 4 * jobs_count(search->study->jobs);
    search->passes++;
    for (int first = 0; first < count; first += turn) {
        sheave_error error;
        AttemptBatch batch = {search, attempts + first, rows, leader};
        report_progress(search, (double)first / count);
        insist(search->arena,
               jobs_run(search->study->jobs, count - first < turn ? count - first : turn, score_one, &batch, &error),
               &error);
    }
}

void trace_attempt(Search *search, Attempt *attempt, const Attempt *leader) {
    attempt->curve = NEW(search->arena, double, blocks_in(search->rows));
    score_attempts(search, attempt, 1, search->rows, leader);
}

// ---- One with a diagnosis ----

static void tell_failure(void *context) {
    void **given = context;
    const Running *running = given[0];
    finding_add(running->search->arena, given[1], "failed", GRADE_UNRELIABLE, NULL, "%s", running->failure.message);
}

static sheave_status diagnose(Running *running, Findings *findings, sheave_error *error) {
    Search *search = running->search;
    TRY(arena_guard(&running->arena, prepare, running, error));
    TRY(diagnosis_create(running->observer, &running->diagnosis, error));
    run_rows(running, search->rows, NULL);
    for (int i = 0; i < search->feed.sensors; i++) {
        const Track *track = &running->observer->tracks[i];
        search->misfits[i] = track->updates ? track->nis_sum / (double)track->updates : 0;
        sheave_observer_enable_sensor(running->observer, i, running->routes[search->feed.inputs + i].end == INT64_MAX,
                                      NULL);
    }
    if (running->failed)
        TRY(arena_guard(search->arena, tell_failure, (void *[]){running, findings}, error));
    return diagnosis_conclude(running->diagnosis, (Errors){0}, search->arena, findings, error);
}

Findings judge_attempt(Search *search, Attempt *attempt) {
    Findings findings = {0};
    search->passes++;
    report_progress(search, 0);
    attempt->curve = NEW(search->arena, double, blocks_in(search->rows));
    Running running = {.search = search, .attempt = attempt};
    sheave_error error;
    sheave_status status = diagnose(&running, &findings, &error);
    finish(&running);
    insist(search->arena, status, &error);
    return findings;
}
