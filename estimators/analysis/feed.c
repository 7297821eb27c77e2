#include "analysis/feed.h"

#include <inttypes.h>
#include <stdlib.h>

sheave_status feed_create(const sheave_model *model, Feed *feed, sheave_error *error) {
    feed->inputs = sheave_model_count(model, SHEAVE_INPUTS);
    feed->sensors = sheave_model_count(model, SHEAVE_SENSORS);
    feed->counts = calloc((size_t)feed->sensors + 1, sizeof *feed->counts);
    if (!feed->counts)
        return out_of_memory(error);
    for (int i = 0; i < feed->sensors; i++) {
        sheave_sensor_info info = {.size = sizeof info};
        feed->counts[i] = sheave_model_sensor(model, i, &info, NULL) == SHEAVE_OK && info.counts;
    }
    return SHEAVE_OK;
}

void feed_free(Feed *feed) {
    free(feed->counts);
    feed->counts = NULL;
}

sheave_status failed_at_row(const Row *row, sheave_status status, sheave_error *error) {
    if (status != SHEAVE_OK && row->file)
        error_prefix(error, "%s:%" PRId64 ": ", row->file, row->line);
    return status;
}

static sheave_status feed_cells(const Feed *feed, sheave_observer *observer, const Cell *cell, sheave_error *error) {
    for (int i = 0; i < feed->inputs; i++, cell++)
        if (cell->present)
            TRY(sheave_observer_feed_input(observer, i, cell->value, error));
    for (int i = 0; i < feed->sensors; i++, cell++)
        if (cell->present)
            TRY(feed->counts[i] ? sheave_observer_feed_count(observer, i, cell->count, error)
                                : sheave_observer_feed_value(observer, i, cell->value, error));
    return SHEAVE_OK;
}

sheave_status feed_row(const Feed *feed, sheave_observer *observer, const Row *row, sheave_error *error) {
    return failed_at_row(row, feed_cells(feed, observer, row->cells, error), error);
}

sheave_status feed_and_step(const Feed *feed, sheave_observer *observer, const Row *row, bool *stepped,
                            sheave_error *error) {
    TRY(feed_row(feed, observer, row, error));
    bool ready = sheave_observer_ready(observer);
    if (stepped)
        *stepped = ready;
    return ready ? failed_at_row(row, sheave_observer_step(observer, row->time, error), error) : SHEAVE_OK;
}

sheave_status feed_until_started(const Feed *feed, sheave_observer *observer, RowSource *log, sheave_error *error) {
    TRY(log->rewind(log, error));
    for (bool stepped = false, more; !stepped;) {
        Row row;
        TRY(log->next(log, &row, &more, error));
        if (!more)
            return fail(error, SHEAVE_BAD_INPUT,
                        "%s: no row has the inputs that place the mechanism; check its columns", log->name);
        TRY(feed_and_step(feed, observer, &row, &stepped, error));
    }
    return SHEAVE_OK;
}
