// Makes a smoother, records its steps, and gives out its rows.
#include "observer/smoother/smoother.h"

#include <string.h>

enum {
    FEWEST_STEPS = 16,
    MOST_STEPS = 256,
    SEGMENT_MATRICES = 1 << 19 // bytes: they should stay in the cache
};

static void allocate(void *context) {
    sheave_smoother *smoother = context;
    const sheave_observer *observer = smoother->observer;
    Arena *arena = &smoother->arena;
    size_t states = (size_t)observer->states, width = PADDED(states), square = states * width;
    size_t fitting = SEGMENT_MATRICES / (2 * square * sizeof(double));
    smoother->length = fitting < FEWEST_STEPS ? FEWEST_STEPS : fitting > MOST_STEPS ? MOST_STEPS : (int)fitting;
    smoother->step_size = sizeof(int64_t) + fed_size(observer);
    smoother->segments.record =
        sizeof(Segment) + memento_size(observer) + (size_t)smoother->length * smoother->step_size;
    size_t numbers = 2 * (size_t)observer->model->columns.count + (smoother->keeps_covariance ? states * states : 0);
    smoother->results.record = sizeof(int64_t) + numbers * sizeof(double);
    smoother->open = arena_allocate(arena, 1, smoother->segments.record);
    smoother->block = arena_allocate(arena, (size_t)smoother->length, smoother->results.record);
    smoother->rivals.record = hypotheses_size(observer);
    smoother->spare_rivals = arena_allocate(arena, 1, hypotheses_size(observer));
    smoother->border.evidence = NEW(arena, double, width);
    smoother->border.information = plain_filter(arena, observer);
    smoother->budgets = NEW(arena, double, budgets_count(observer));
}

sheave_status sheave_smoother_create(sheave_observer *observer, const sheave_smoother_options *given,
                                     sheave_smoother **smoother, sheave_error *error) {
    if (smoother)
        *smoother = NULL;
    if (!observer || !smoother)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the observer or the place for the smoother is NULL; give both");
    if (observer->filter.method->samples)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the filter %s cannot be smoothed; use ekf or sqrt",
                    observer->filter.method->name);
    sheave_smoother_options options = {0};
    TRY(sized_read(&options, sizeof options, given, error));
    Arena arena = {0};
    sheave_smoother *made = NEW(&arena, sheave_smoother, 1);
    if (!made)
        return out_of_memory(error);
    *made = (sheave_smoother){arena,
                              observer,
                              options.covariance,
                              options.threads,
                              .segments.descriptor = -1,
                              .results.descriptor = -1,
                              .rivals.descriptor = -1};
    sheave_status status = arena_guard(&made->arena, allocate, made, error);
    if (status == SHEAVE_OK)
        *smoother = made;
    else
        sheave_smoother_free(made);
    return status;
}

void sheave_smoother_free(sheave_smoother *smoother) {
    if (!smoother)
        return;
    spill_close(&smoother->segments);
    spill_close(&smoother->results);
    spill_close(&smoother->rivals);
    arena_free(&smoother->arena);
}

static sheave_status check_smoother(const sheave_smoother *smoother, sheave_error *error) {
    return smoother ? SHEAVE_OK
                    : fail(error, SHEAVE_BAD_ARGUMENT, "the smoother is NULL; make one with sheave_smoother_create()");
}

// Keeps the hypotheses with which the open segment begins.
static sheave_status keep_rivals(sheave_smoother *smoother, sheave_error *error) {
    const sheave_observer *observer = smoother->observer;
    smoother->open->rivals = -1;
    if (slot_count(observer) > 1)
        smoother->open->ranking = observer->hypotheses->ranking;
    if (!has_rivals(observer))
        return SHEAVE_OK;
    hypotheses_save(observer, smoother->spare_rivals);
    TRY(spill_write(&smoother->rivals, smoother->rival_records, 1, smoother->spare_rivals, error));
    smoother->open->rivals = smoother->rival_records++;
    return SHEAVE_OK;
}

// Whatever the host did to the observer between steps is in the new segment's memento.
static sheave_status make_room(sheave_smoother *smoother, sheave_error *error) {
    const sheave_observer *observer = smoother->observer;
    Segment *open = smoother->open;
    if (open->steps && (open->steps == smoother->length || observer->revision != smoother->revision)) {
        TRY(spill_write(&smoother->segments, smoother->closed, 1, open, error));
        smoother->closed++;
        open->steps = 0;
    }
    if (!open->steps) {
        open->follows = observer->breaks == smoother->breaks && observer->ledger->steps == smoother->steps;
        memento_save(observer, open + 1);
        TRY(keep_rivals(smoother, error));
    }
    return SHEAVE_OK;
}

sheave_status sheave_smoother_step(sheave_smoother *smoother, int64_t time, sheave_error *error) {
    TRY(check_smoother(smoother, error));
    sheave_observer *observer = smoother->observer;
    TRY(make_room(smoother, error));
    memcpy(mempcpy(step_in(smoother, smoother->open, smoother->open->steps), &time, sizeof time), observer->fed,
           fed_size(observer));
    TRY(observer_step_in_order(observer, time, error));
    smoother->open->steps++;
    smoother->rows += !smoother->rows || time != smoother->last_time;
    smoother->last_time = time;
    smoother->revision = observer->revision;
    smoother->breaks = observer->breaks;
    smoother->steps = observer->ledger->steps;
    return SHEAVE_OK;
}

sheave_status sheave_smoother_finish(sheave_smoother *smoother, int64_t *rows, sheave_error *error) {
    TRY(check_smoother(smoother, error));
    smoother->finished_rows = smoother->block_rows = 0;
    if (smoother->rows)
        TRY(smooth_all(smoother, error));
    smoother->finished_rows = smoother->rows;
    if (rows)
        *rows = smoother->rows;
    return SHEAVE_OK;
}

static const char *take(void *to, const char *from, size_t size) {
    if (to)
        memcpy(to, from, size);
    return from + size;
}

sheave_status sheave_smoother_read(sheave_smoother *smoother, int64_t row, int64_t *time, double *values, double *sds,
                                   double *covariance, sheave_error *error) {
    TRY(check_smoother(smoother, error));
    if (row < 0 || row >= smoother->finished_rows)
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "there is no such row; ask for one that sheave_smoother_finish() counted");
    if (covariance && !smoother->keeps_covariance)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the covariance was not kept; make the smoother with that option");
    if (row < smoother->block_first || row >= smoother->block_first + smoother->block_rows) {
        int64_t count =
            smoother->finished_rows - row < smoother->length ? smoother->finished_rows - row : smoother->length;
        smoother->block_rows = 0;
        TRY(spill_read(&smoother->results, row, count, smoother->block, error));
        smoother->block_first = row;
        smoother->block_rows = count;
    }
    size_t columns = sizeof(double) * (size_t)smoother->observer->model->columns.count;
    size_t states = (size_t)smoother->observer->states;
    const char *next = smoother->block + (size_t)(row - smoother->block_first) * smoother->results.record;
    next = take(sds, take(values, take(time, next, sizeof *time), columns), columns);
    take(covariance, next, covariance ? sizeof(double) * states * states : 0);
    return SHEAVE_OK;
}

sheave_status sheave_smoother_budget(const sheave_smoother *smoother, int column, double *shares, sheave_error *error) {
    TRY(check_smoother(smoother, error));
    TRY(observer_check_index(smoother->observer, SHEAVE_COLUMNS, column, error));
    if (!smoother->finished_rows)
        return fail(error, SHEAVE_BAD_ARGUMENT, "nothing is smoothed yet; call sheave_smoother_finish() first");
    size_t width = budget_width(smoother->observer);
    const double *sums = smoother->budgets + (size_t)column * width;
    double total = 0;
    for (size_t i = 0; i < width; i++)
        total += sums[i];
    for (size_t i = 0; shares && i < width; i++)
        shares[i] = total > 0 ? sums[i] / total : !has_tolerances(smoother->observer) && i == width - 1;
    return SHEAVE_OK;
}
