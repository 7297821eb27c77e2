#include "analysis/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool grow(Recording *recording) {
    size_t capacity = recording->capacity ? 2 * (size_t)recording->capacity : 256;
    Row *rows = reallocarray(recording->rows, capacity, sizeof *rows);
    if (!rows)
        return false;
    recording->rows = rows;
    Cell *cells = reallocarray(recording->cells, capacity * (size_t)recording->width + 1, sizeof *cells);
    if (!cells)
        return false;
    recording->cells = cells;
    recording->capacity = (int64_t)capacity;
    return true;
}

// Gives the new row's cells, or NULL.
static Cell *add_row(Recording *recording, Row row) {
    if (recording->count == recording->capacity && !grow(recording))
        return NULL;
    recording->rows[recording->count] = row;
    return recording->cells + recording->count++ * recording->width;
}

#define too_long(error) fail((error), SHEAVE_NO_MEMORY, "out of memory for the rows of a log; use a shorter one")

sheave_status recording_add(Recording *recording, const Row *row, sheave_error *error) {
    Cell *cells = add_row(recording, (Row){.time = row->time, .file = row->file, .line = row->line});
    if (!cells)
        return too_long(error);
    memcpy(cells, row->cells, (size_t)recording->width * sizeof *cells);
    return SHEAVE_OK;
}

sheave_status recording_simulate(Recording *recording, const sheave_model *model, sheave_simulator *simulator,
                                 int64_t time, sheave_error *error) {
    TRY(sheave_simulator_step(simulator, time, error));
    Cell *cells = add_row(recording, (Row){.time = time});
    if (!cells)
        return too_long(error);
    int inputs = sheave_model_count(model, SHEAVE_INPUTS);
    for (int i = 0; i < recording->width; i++) {
        Cell *cell = &cells[i];
        *cell = (Cell){.value = i < inputs ? sheave_simulator_input(simulator, i) : 0};
        cell->present = i < inputs ? !isnan(cell->value)
                                   : sheave_simulator_reading(simulator, i - inputs, &cell->count, &cell->value);
    }
    return SHEAVE_OK;
}

sheave_status recording_read(Recording *recording, RowSource *source, sheave_error *error) {
    for (;;) {
        Row row;
        bool more;
        TRY(source->next(source, &row, &more, error));
        if (!more)
            return SHEAVE_OK;
        TRY(recording_add(recording, &row, error));
    }
}

Row recording_row(const Recording *recording, int64_t index) {
    Row row = recording->rows[index];
    row.cells = recording->cells + index * recording->width;
    return row;
}

void recording_free(Recording *recording) {
    free(recording->rows);
    free(recording->cells);
    *recording = (Recording){.width = recording->width};
}

static sheave_status play_next(RowSource *source, Row *row, bool *more, sheave_error *error) {
    (void)error;
    Playback *playback = (Playback *)source;
    *more = playback->next < playback->recording->count;
    if (*more)
        *row = recording_row(playback->recording, playback->next++);
    return SHEAVE_OK;
}

static sheave_status play_again(RowSource *source, sheave_error *error) {
    (void)error;
    ((Playback *)source)->next = 0;
    return SHEAVE_OK;
}

Playback recording_play(const Recording *recording) {
    const char *name = recording->count && recording->rows[0].file ? recording->rows[0].file : "the log";
    return (Playback){.source = {.name = name, .next = play_next, .rewind = play_again}, .recording = recording};
}
