#include "analysis/poses/film.h"

#include "observer/smoother/smoother.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_FRAMES = 64,
    MOST_FRAMES = 4096,
    MOST_NUMBERS = 500000, // in all poses
    WIDEST_SHIFT = 62
};

bool film_start(Film *film, Poser *poser) {
    int limit = MOST_NUMBERS / (poser->layout.width + 1);
    limit = limit < FEWEST_FRAMES ? FEWEST_FRAMES : limit > MOST_FRAMES ? MOST_FRAMES : limit;
    *film = (Film){poser,
                   poser->layout,
                   calloc((size_t)limit + 1, sizeof(Frame *)),
                   .limit = limit,
                   .given = calloc((size_t)poser->columns + 1, sizeof(bool)),
                   .lock = PTHREAD_MUTEX_INITIALIZER};
    return film->frames && film->given;
}

static void frame_free(Frame *frame) {
    free(frame->state);
    free(frame);
}

void film_free(Film *film) {
    for (int i = 0; i < film->count; i++)
        frame_free(film->frames[i]);
    free((void *)film->frames);
    free(film->given);
    *film = (Film){0};
}

// The offset makes the times unsigned, and keeps their order.
static uint64_t cell_of(const Film *film, int64_t time) {
    return ((uint64_t)time + (UINT64_C(1) << 63)) >> film->shift;
}

// The frame of that time's cell, or NULL; and in `index`, where it stands or would.
static Frame *find_frame(const Film *film, int64_t time, int *index) {
    uint64_t cell = cell_of(film, time);
    int low = 0, high = film->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (cell_of(film, film->frames[middle]->time) < cell)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    return low < film->count && cell_of(film, film->frames[low]->time) == cell ? film->frames[low] : NULL;
}

// A frame with a truth is kept before one without. Otherwise it is the row that comes first, as in add_row().
static Frame *merged(const Film *film, Frame *earlier, Frame *later) {
    bool keeps_later = earlier->has_truth == later->has_truth ? film->smoothed : later->has_truth;
    Frame *kept = keeps_later ? later : earlier, *dropped = keeps_later ? earlier : later;
    pose_merge_marks(&film->layout, kept->pose, dropped->pose);
    frame_free(dropped);
    return kept;
}

void film_thin(Film *film, int limit) {
    while (film->count > limit && film->shift < WIDEST_SHIFT) {
        film->shift++;
        int last = 0;
        for (int i = 1; i < film->count; i++) {
            if (cell_of(film, film->frames[i]->time) == cell_of(film, film->frames[last]->time))
                film->frames[last] = merged(film, film->frames[last], film->frames[i]);
            else
                film->frames[++last] = film->frames[i];
        }
        film->count = last + 1;
    }
}

// NULL if memory ran out.
static Frame *new_frame(Poser *poser, int64_t time, const sheave_observer *observer, const Filter *filter) {
    double *state = malloc(sizeof(double) * (size_t)(poser->memory_size + poser->columns));
    Frame *frame = state ? malloc(sizeof *frame + sizeof(double) * (size_t)poser->layout.width) : NULL;
    if (!frame) {
        free(state);
        return NULL;
    }
    *frame = (Frame){time, .state = state};
    poser_follow(poser, observer);
    poser_save(poser, state);
    poser_measure(poser, observer, filter, frame->pose);
    return frame;
}

// A smoothed film keeps the last row of each cell, so that it does not depend on how the threads took turns.
static void add_row(Film *film, int64_t time, const sheave_observer *observer, const Filter *filter) {
    int index;
    Frame *known = find_frame(film, time, &index);
    film->rows++;
    if (known && !(film->smoothed && time > known->time)) {
        poser_follow(film->poser, observer);
        poser_mark(film->poser, known->pose);
        return;
    }
    Frame *frame = new_frame(film->poser, time, observer, filter);
    film->out_of_memory |= !frame;
    if (!frame)
        return;
    if (!known)
        memmove((void *)(film->frames + index + 1), (void *)(film->frames + index),
                sizeof(Frame *) * (size_t)(film->count++ - index));
    film->frames[index] = known ? merged(film, known, frame) : frame;
    film_thin(film, film->limit);
}

void film_add_row(Film *film, int64_t time, const sheave_observer *observer) {
    add_row(film, time, observer, NULL);
}

static void add_smoothed_row(void *context, int64_t time, const sheave_observer *observer, const Filter *filter) {
    Film *film = context;
    if (time < film->from || time > film->to)
        return;
    pthread_mutex_lock(&film->lock);
    add_row(film, time, observer, filter);
    pthread_mutex_unlock(&film->lock);
}

void film_watch_smoother(Film *film, sheave_smoother *smoother, int64_t from, int64_t to) {
    film->smoothed = true;
    film->from = from;
    film->to = to;
    smoother->visitor = (RowVisitor){add_smoothed_row, film};
}

void film_add_truth(Film *film, int64_t time, const double *values, const double *truth) {
    const Poser *poser = film->poser;
    int index;
    Frame *frame = find_frame(film, time, &index);
    if (!frame || (frame->has_truth && frame->time != time))
        return;
    bool known = false;
    for (int i = 0; i < poser->columns; i++)
        known |= isfinite(truth[i] - values[i]) && poser_is_placed_by(poser, i);
    for (int i = 0; known && i < poser->columns; i++) {
        bool given = isfinite(truth[i] - values[i]) && poser_is_placed_by(poser, i);
        frame->state[poser->memory_size + i] = given ? truth[i] - values[i] : NAN;
        film->given[i] |= given;
    }
    frame->has_truth |= known;
}

// A frame at which the equations are not finite goes without its truth.
bool film_finish(Film *film) {
    Poser *poser = film->poser;
    for (int i = 0; i < film->count; i++) {
        Frame *frame = film->frames[i];
        if (frame->has_truth) {
            poser_restore(poser, frame->state);
            sheave_status status = poser_place_truth(poser, frame->state + poser->memory_size, frame->pose, NULL);
            frame->has_truth = status == SHEAVE_OK;
            film->out_of_memory |= status == SHEAVE_NO_MEMORY;
        }
        free(frame->state);
        frame->state = NULL;
    }
    return !film->out_of_memory;
}
