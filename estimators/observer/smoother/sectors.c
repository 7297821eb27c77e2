// Shares the sectors out among threads, and keeps their turns in order.
#include "core/jobs.h"
#include "observer/create.h"
#include "observer/smoother/sector.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST_THREADS = 16 // the turns are about a tenth of the work, so more would only wait
};

typedef enum SectorTurn {
    TURN_LINEAGE,
    TURN_ADJOINT,
    TURN_BUDGETS,
    TURN_COUNT
} SectorTurn;

// One pass back. Its sectors are numbered from the log's end.
typedef struct BackwardSweep {
    sheave_smoother *smoother;
    Sector **sectors;     // [threads], each made when its thread first needs it
    pthread_mutex_t lock; // for all that follows
    pthread_cond_t changed;
    int next[TURN_COUNT]; // the sector whose turn it is
    int failed;           // the first sector that has failed, or the number of sectors
} BackwardSweep;

// ---- A thread's workspace ----

Filter plain_filter(Arena *arena, const sheave_observer *observer) {
    int states = observer->states;
    return (Filter){filter_method(0),
                    covariance_kernels(),
                    states,
                    0,
                    NEW(arena, double, states *PADDED(states)),
                    NEW(arena, double, filter_method(0)->scratch_size(states, 0))};
}

static void allocate(void *context) {
    Sector *sector = context;
    const sheave_smoother *smoother = sector->smoother;
    const sheave_observer *observer = smoother->observer;
    Arena *arena = &sector->arena;
    size_t states = (size_t)observer->states, width = PADDED(states), square = states * width;
    sector->segment = arena_allocate(arena, 1, smoother->segments.record);
    sector->rivals = arena_allocate(arena, 1, hypotheses_size(observer));
    sector->lineage.capacity = slot_count(observer) > 1 ? smoother->length + 1 : 0;
    sector->lineage.rounds = NEW(arena, Ranking, sector->lineage.capacity);
    sector->smoothed = plain_filter(arena, observer);
    sector->correction = NEW(arena, double, width);
    sector->transposed = NEW(arena, double, width *width);
    sector->product = NEW(arena, double, square);
    sector->budgets = NEW(arena, double, budgets_count(observer));
    sector->results = arena_allocate(arena, (size_t)smoother->length, smoother->results.record);
    sector->retaken = NEW(arena, Retaken, smoother->length);
    for (Retaken *step = sector->retaken; step < sector->retaken + smoother->length; step++) {
        step->chain = (Chain){.states = observer->states, .map = NEW(arena, double, square), .spare = sector->product};
        step->chain.sensitivities = NEW(arena, double, (size_t)most_updates(observer) * width);
        step->chain.evidence = NEW(arena, double, width);
        step->memory = NEW(arena, double, observer->motion->shape.kept);
        step->covariance = NEW(arena, double, square);
        step->sensitivity = arena_allocate(arena, 1, sensitivity_size(observer));
        step->spread = NEW(arena, double, (size_t)most_spread_rows(observer) * width);
    }
}

static sheave_status create_sector(sheave_smoother *smoother, Sector **made, sheave_error *error) {
    Arena arena = {0};
    Sector *sector = *made = NEW(&arena, Sector, 1);
    if (!sector)
        return out_of_memory(error);
    *sector = (Sector){arena, .smoother = smoother};
    TRY(observer_create_in((Arena){0}, smoother->observer->model, smoother->observer->options, &sector->observer,
                           error));
    TRY(arena_guard(&sector->arena, allocate, sector, error));
    hypotheses_keep_lineage(sector->observer, &sector->lineage);
    return SHEAVE_OK;
}

static void free_sector(Sector *sector) {
    if (!sector)
        return;
    sheave_observer_free(sector->observer);
    arena_free(&sector->arena);
}

// ---- Turns ----

// Fails if the turn will never come. The failure that is told is then the other sector's, whose number is lower.
static sheave_status begin_turn(BackwardSweep *sweep, SectorTurn turn, int index) {
    pthread_mutex_lock(&sweep->lock);
    while (sweep->next[turn] != index && sweep->failed > index)
        pthread_cond_wait(&sweep->changed, &sweep->lock);
    bool abandoned = sweep->failed < index;
    pthread_mutex_unlock(&sweep->lock);
    return abandoned ? SHEAVE_ESTIMATE_FAILED : SHEAVE_OK;
}

static void end_turn(BackwardSweep *sweep, SectorTurn turn) {
    pthread_mutex_lock(&sweep->lock);
    sweep->next[turn]++;
    pthread_cond_broadcast(&sweep->changed);
    pthread_mutex_unlock(&sweep->lock);
}

static void note_failure(BackwardSweep *sweep, int index) {
    pthread_mutex_lock(&sweep->lock);
    sweep->failed = index < sweep->failed ? index : sweep->failed;
    pthread_cond_broadcast(&sweep->changed);
    pthread_mutex_unlock(&sweep->lock);
}

// ---- One sector ----

static sheave_status load_segment(Sector *sector, int index, sheave_error *error) {
    const sheave_smoother *smoother = sector->smoother;
    if (index == 0)
        memcpy(sector->segment, smoother->open, smoother->segments.record);
    else
        TRY(spill_read(&smoother->segments, smoother->closed - index, 1, sector->segment, error));
    int64_t rivals = sector->segment->rivals;
    return rivals < 0 ? SHEAVE_OK : spill_read(&smoother->rivals, rivals, 1, sector->rivals, error);
}

static void number_rows(Sector *sector, Border *border) {
    int64_t end = border->first_row;
    for (int64_t i = sector->segment->steps - 1; i >= 0; i--) {
        Retaken *step = &sector->retaken[i];
        step->gives_row = border->first_row == sector->smoother->rows || step->time != border->time;
        border->first_row -= step->gives_row;
        border->time = step->time;
    }
    sector->first_row = border->first_row;
    sector->rows = end - border->first_row;
}

static sheave_status smooth_sector(BackwardSweep *sweep, Sector *sector, int index, sheave_error *error) {
    sheave_smoother *smoother = sweep->smoother;
    TRY(load_segment(sector, index, error));

    TRY(begin_turn(sweep, TURN_LINEAGE, index));
    TRY(find_lineage(sector, &smoother->border, error));
    end_turn(sweep, TURN_LINEAGE);

    TRY(retake_steps(sector, error));

    TRY(begin_turn(sweep, TURN_ADJOINT, index));
    number_rows(sector, &smoother->border);
    carry_adjoint(sector, &smoother->border);
    end_turn(sweep, TURN_ADJOINT);

    TRY(smooth_rows(sector, error));
    TRY(spill_write(&smoother->results, sector->first_row, sector->rows, sector->results, error));
    if (!has_tolerances(sector->observer))
        return SHEAVE_OK;

    TRY(begin_turn(sweep, TURN_BUDGETS, index));
    for (size_t i = 0; i < budgets_count(sector->observer); i++)
        smoother->budgets[i] += sector->budgets[i];
    end_turn(sweep, TURN_BUDGETS);
    return SHEAVE_OK;
}

static sheave_status take_sector(void *context, int index, int worker, sheave_error *error) {
    BackwardSweep *sweep = context;
    Sector **sector = &sweep->sectors[worker];
    sheave_status status = *sector ? SHEAVE_OK : create_sector(sweep->smoother, sector, error);
    if (status == SHEAVE_OK)
        status = smooth_sector(sweep, *sector, index, error);
    if (status != SHEAVE_OK)
        note_failure(sweep, index);
    return status;
}

sheave_status smooth_all(sheave_smoother *smoother, sheave_error *error) {
    Sector *sectors[MOST_THREADS] = {0};
    int count = (int)smoother->closed + 1;
    int threads = smoother->threads < 1 ? 1 : smoother->threads < MOST_THREADS ? (int)smoother->threads : MOST_THREADS;
    BackwardSweep sweep = {smoother, sectors, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .failed = count};
    TRY(spill_open(&smoother->results, error));
    smoother->border.joined = false;
    smoother->border.first_row = smoother->rows;
    clear_adjoint(&smoother->border);
    memset(smoother->budgets, 0, sizeof(double) * budgets_count(smoother->observer));
    sheave_status status = jobs_run(threads, count, take_sector, &sweep, error);
    for (int i = 0; i < threads; i++)
        free_sector(sectors[i]);
    return status;
}
