#include "analysis/feed.h"

#include "observer/observer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A reading this many sds from what was expected is enough to wreck an estimate.
static const double WRECKING_SDS = 1000;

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

// The sensor whose last reading was that far off, or else whose reading in the failed row leaps that far; or -1. The
// earliest counts, since every sensor misses once the estimate has followed a wild reading.
static int wild_sensor(const sheave_observer *observer) {
    const Track *tracks = observer->tracks;
    int wild = -1;
    for (int i = 0; i < observer->sensors; i++)
        if (tracks[i].updates && fabs(tracks[i].innovation) > WRECKING_SDS * sqrt(tracks[i].innovation_variance) &&
            (wild < 0 || tracks[i].watch.last_time < tracks[wild].watch.last_time))
            wild = i;
    for (int i = 0; wild < 0 && i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        Fed fed = observer->fed[observer->inputs + i];
        if (fed.present && !sensor->counts && tracks[i].updates &&
            fabs(wrapped(fed.value - tracks[i].reading, sensor->period)) >
                WRECKING_SDS * sqrt(tracks[i].innovation_variance))
            wild = i;
    }
    return wild;
}

sheave_status failed_step(const sheave_observer *observer, const Row *row, sheave_status status, sheave_error *error) {
    int wild = status == SHEAVE_ESTIMATE_FAILED && error ? wild_sensor(observer) : -1;
    if (wild >= 0) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used,
                 ". %s has just given a wild reading; if that is its mark for no value, list it under the column's "
                 "`missing`",
                 sheave_model_name(observer->model, SHEAVE_SENSORS, wild));
    }
    return failed_at_row(row, status, error);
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
    return ready ? failed_step(observer, row, sheave_observer_step(observer, row->time, error), error) : SHEAVE_OK;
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
