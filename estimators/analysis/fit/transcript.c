#include "analysis/fit/transcript.h"

#include "linalg/covariance_kernel.h"
#include "linalg/dense.h"

#include <stdlib.h>
#include <string.h>

static bool grow(void *pointer, size_t *room, size_t wanted, size_t size) {
    void **items = pointer;
    if (wanted <= *room)
        return true;
    void *larger = realloc(*items, 2 * wanted * size);
    if (!larger)
        return false;
    *items = larger;
    *room = 2 * wanted;
    return true;
}

static bool reserve(Transcript *transcript, size_t numbers, size_t indices) {
    transcript->exhausted |=
        !grow(&transcript->events, &transcript->room.events, transcript->used.events + 1, sizeof(TranscriptEvent)) ||
        !grow(&transcript->numbers, &transcript->room.numbers, transcript->used.numbers + numbers, sizeof(double)) ||
        !grow(&transcript->indices, &transcript->room.indices, transcript->used.indices + indices + 1, sizeof(int));
    return !transcript->exhausted;
}

// NULL if memory ran out.
static TranscriptEvent *append(Transcript *transcript, EventKind kind, size_t numbers, int indices) {
    if (!reserve(transcript, numbers, (size_t)indices))
        return NULL;
    TranscriptEvent *event = &transcript->events[transcript->used.events++];
    *event = (TranscriptEvent){kind, indices, .sensor = -1, .numbers = transcript->used.numbers,
                               .indices = transcript->used.indices};
    transcript->used.numbers += numbers;
    transcript->used.indices += (size_t)indices;
    return event;
}

// ---- Transitions ----

static void copy_columns(double *to, ptrdiff_t to_stride, const double *from, ptrdiff_t from_stride, ptrdiff_t rows,
                         int columns) {
    for (ptrdiff_t i = 0; i < rows; i++)
        memcpy(to + i * to_stride, from + i * from_stride, sizeof(double) * (size_t)columns);
}

static void clear_padding(double *matrix, ptrdiff_t rows, ptrdiff_t columns) {
    for (ptrdiff_t i = 0; i < rows; i++)
        for (ptrdiff_t j = columns; j < PADDED(columns); j++)
            matrix[i * PADDED(columns) + j] = 0;
}

// Merges the transitions at the end into one, exactly: [F2 F1 | F2 G1 | G2]. Their levels are in that order already.
static void merge(Transcript *transcript) {
    int count = transcript->unmerged, states = transcript->layout->states;
    transcript->unmerged = 0;
    if (count < 2)
        return;
    int noises = (int)(transcript->used.indices - transcript->events[transcript->used.events - (size_t)count].indices);
    ptrdiff_t stride = PADDED(states + noises), size = states * stride;
    if (!reserve(transcript, 2 * (size_t)size, 0))
        return;
    TranscriptEvent *last = transcript->events + transcript->used.events - 1, *first = last - (count - 1);
    double *whole = transcript->numbers + transcript->used.numbers, *product = whole + size;
    int moving = 0, column = states + noises;
    for (const TranscriptEvent *event = last; event >= first; event--) {
        Transition part = transcript_transition(transcript, event);
        if (event < last) {
            dense_kernels()->multiply(product, whole, stride, part.matrix, part.stride, moving, states);
            memcpy(product + (ptrdiff_t)moving * part.stride, part.matrix + (ptrdiff_t)moving * part.stride,
                   sizeof(double) * (size_t)(states - moving) * (size_t)part.stride);
            part.matrix = product;
        }
        column -= part.noises;
        copy_columns(whole, stride, part.matrix, part.stride, states, states);
        copy_columns(whole + column, stride, part.matrix + states, part.stride, states, part.noises);
        moving = part.moving > moving ? part.moving : moving;
    }
    clear_padding(whole, states, states + noises);
    memmove(transcript->numbers + first->numbers, whole, sizeof(double) * (size_t)size);
    first->count = noises;
    first->moving = moving;
    transcript->used.events -= (size_t)count - 1;
    transcript->used.numbers = first->numbers + (size_t)size;
}

static bool is_restarting(const sheave_observer *observer) {
    return observer->model->methods.still || observer->ledger->events & (SHEAVE_EVENT_GAP | SHEAVE_EVENT_FAILURE);
}

static void transformed(Recorder *recorder, const Transition *transition) {
    Transcript *transcript = (Transcript *)recorder;
    if (transcript->paused)
        return;
    int states = transition->states, columns = states + transition->noises;
    size_t pending =
        transcript->unmerged
            ? transcript->used.indices - transcript->events[transcript->used.events - transcript->unmerged].indices
            : 0;
    if (transcript->unmerged == MOST_MERGED || (int)pending + transition->noises > transcript->layout->most_noises)
        merge(transcript);
    TranscriptEvent *event = append(transcript, EVENT_TRANSITION, (size_t)states * PADDED(columns), transition->noises);
    if (!event)
        return;
    transcript->unmerged++;
    event->moving = transition->moving;
    copy_columns(transcript->numbers + event->numbers, PADDED(columns), transition->matrix, transition->stride, states,
                 columns);
    clear_padding(transcript->numbers + event->numbers, states, columns);
    for (int k = 0, named = recorder->of_process ? transcript->observer->motion->shape.noises : 0;
         k < transition->noises; k++)
        transcript->indices[event->indices + (size_t)k] = k < named ? transcript->layout->noise_levels[k] : -1;
}

// ---- Readings and starts ----

// Until the row ends, `scaled` holds the innovation's variance, by which the sensor is then found.
static void updated(Recorder *recorder, SparseRow row, const double *gain, double innovation, double variance) {
    Transcript *transcript = (Transcript *)recorder;
    if (transcript->paused)
        return;
    merge(transcript);
    int width = PADDED(transcript->layout->states);
    TranscriptEvent *event = append(transcript, EVENT_READING, (size_t)width + PADDED(row.count), row.count);
    if (!event)
        return;
    row_scaled(transcript->numbers + event->numbers, innovation, gain, width);
    memcpy(transcript->numbers + event->numbers + width, row.values, sizeof(double) * (size_t)row.count);
    memcpy(transcript->indices + event->indices, row.columns, sizeof(int) * (size_t)row.count);
    event->innovation = innovation;
    event->scaled = variance;
    event->steady = variance * fmax(1 - sparse_row_dot(row, gain), 1e-15);
}

static void add_start(Transcript *transcript) {
    Filter *filter = &transcript->observer->filter;
    const TranscriptEvent *event =
        append(transcript, EVENT_START, square_size(transcript->observer) / sizeof(double), 0);
    if (event)
        memcpy(transcript->numbers + event->numbers, filter->method->covariance(filter),
               square_size(transcript->observer));
}

static bool starts_by_level(const FitLayout *layout, const double *covariance, int state) {
    bool alone = layout->start_levels[state] >= 0;
    for (int j = 0; alone && j < layout->states; j++)
        alone = j == state || covariance[state * PADDED(layout->states) + j] == 0;
    return alone;
}

// A walk starts with an sd in proportion to its level. That becomes a noise, so that it is scaled with the level.
static void start_walks(Transcript *transcript, size_t covariance_at) {
    const FitLayout *layout = transcript->layout;
    ptrdiff_t states = layout->states, count = 0;
    for (int i = 0; i < states; i++)
        count += starts_by_level(layout, transcript->numbers + covariance_at, i);
    ptrdiff_t stride = PADDED(states + count), column = 0;
    TranscriptEvent *event = count ? append(transcript, EVENT_TRANSITION, (size_t)(states * stride), (int)count) : NULL;
    if (!event)
        return;
    double *covariance = transcript->numbers + covariance_at, *matrix = transcript->numbers + event->numbers;
    event->moving = layout->states;
    row_clear(matrix, states * stride);
    for (ptrdiff_t i = 0; i < states; i++) {
        matrix[i * stride + i] = 1;
        if (!starts_by_level(layout, covariance, (int)i))
            continue;
        transcript->indices[event->indices + (size_t)column] = layout->start_levels[i];
        matrix[i * stride + states + column++] = sqrt(covariance[i * PADDED(states) + i]);
        covariance[i * PADDED(states) + i] = 0;
    }
}

// Called at a start, and after a failed step, whose events must be dropped.
static void started(Recorder *recorder) {
    Transcript *transcript = (Transcript *)recorder;
    if (transcript->paused)
        return;
    transcript->used = transcript->before_row;
    transcript->unmerged = 0;
    add_start(transcript);
    if (!transcript->exhausted)
        start_walks(transcript, transcript->before_row.numbers);
}

// Splits the variance that the observer gave a reading, which may have been weighed down, into its two parts.
static void attribute(const Transcript *transcript, TranscriptEvent *event, int sensor) {
    const sheave_observer *observer = transcript->observer;
    const Sensor *own = &observer->model->sensors[sensor];
    double sd = fmax(fabs(observer->motion->memory[own->sd_at]), LEAST_SD_IN_STEPS * fabs(own->step));
    double stated = sd * sd + own->step * own->step / 12;
    double whole = fmax(stated, event->steady - 1e-12 * event->scaled); // rounding is of the size of the latter
    event->sensor = sensor;
    event->reading = observer->tracks[sensor].reading;
    event->scaled = whole * sd * sd / stated;
    event->steady = whole * own->step * own->step / 12 / stated;
}

static int sensor_of(const sheave_observer *observer, const TranscriptEvent *event, int after) {
    for (int k = 1; k <= observer->sensors; k++) {
        const Track *track = &observer->tracks[(after + k) % observer->sensors];
        if (track->outcome == SHEAVE_READING_USED && track->innovation_variance == event->scaled &&
            track->innovation == event->innovation)
            return (after + k) % observer->sensors;
    }
    return -1;
}

sheave_status transcript_end_row(Transcript *transcript, sheave_error *error) {
    merge(transcript);
    if (transcript->exhausted)
        return out_of_memory(error);
    const Ledger *ledger = transcript->observer->ledger;
    int sensor = -1;
    for (size_t i = transcript->before_row.events; i < transcript->used.events; i++) {
        TranscriptEvent *event = &transcript->events[i];
        event->time = seconds_between(ledger->first_time, ledger->time);
        event->restarted = is_restarting(transcript->observer);
        if (event->kind != EVENT_READING)
            continue;
        transcript->readings++;
        transcript->squares += event->innovation * event->innovation / event->scaled;
        sensor = sensor_of(transcript->observer, event, sensor);
        if (sensor >= 0)
            attribute(transcript, event, sensor);
        else
            event->scaled = 0;
    }
    transcript->before_row = transcript->used;
    return SHEAVE_OK;
}

void transcript_follow(Transcript *transcript, const FitLayout *layout, sheave_observer *observer) {
    transcript->recorder = (Recorder){.transformed = transformed, .updated = updated, .started = started};
    transcript->layout = layout;
    transcript->observer = observer;
    transcript->paused = false;
    observer->recorder = &transcript->recorder;
    if (observer->ledger->started)
        add_start(transcript);
    transcript->before_row = transcript->used;
}

size_t transcript_bytes(const Transcript *transcript) {
    return transcript->used.events * sizeof(TranscriptEvent) + transcript->used.numbers * sizeof(double) +
           transcript->used.indices * sizeof(int);
}

void transcript_clear(Transcript *transcript) {
    transcript->used = transcript->before_row = (struct TranscriptSize){0};
    transcript->readings = transcript->unmerged = 0;
    transcript->squares = 0;
}

void transcript_free(Transcript *transcript) {
    free(transcript->events);
    free(transcript->numbers);
    free(transcript->indices);
    *transcript = (Transcript){0};
}
