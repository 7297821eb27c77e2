#include "analysis/forerunner.h"

#include "core/relay.h"
#include "core/seconds.h"
#include "observer/adopt.h"
#include "observer/create.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 2 << 20, // of estimates: enough to keep the thread busy while the run writes a chunk of results
    FIRST_BLOCK_ROWS = 8,
    CACHE_LINE = 64,
    MOST_FETCHED = 32 << 10
};

// In seconds. Blocks shrink if one takes longer, since the run cannot be interrupted while it waits.
static const double LONGEST_BLOCK = 0.05;

// The run fills in the rows, and the forerunner the rest.
typedef struct StepBlock {
    int rows, stepped;
    int64_t *times;  // [capacity]
    Cell *cells;     // [capacity][inputs + sensors]
    char *estimates; // [capacity], each from observer_save_step()
    double seconds;
} StepBlock;

struct Forerunner {
    Arena arena;
    sheave_observer *observer, *twin; // the run's, and the thread's
    const Feed *feed;
    RowSource *log;
    size_t width, estimate_size;
    int capacity;
    atomic_bool halted; // read for every row, so it is kept far from what the run writes for every row
    StepBlock blocks[RELAY_BLOCKS];
    Relay relay;

    // The run's alone.
    bool running;
    double seconds_alone, alone_since;
    int block_rows;
    int64_t sent, finished; // blocks; the one after the finished ones is being used
    int used;               // of its rows
    int lead;               // rows that were sent and not used yet
};

// ---- The second thread ----

// The other processor read this memory last, so a copy into it would wait for each line in turn.
static void fetch_early(const char *memory, size_t size) {
    for (size_t at = 0; at < size && at < MOST_FETCHED; at += CACHE_LINE)
        __builtin_prefetch(memory + at, 0, 2);
}

static bool take_step(Forerunner *forerunner, const StepBlock *block, size_t index) {
    sheave_observer *twin = forerunner->twin;
    Row row = {.cells = block->cells + index * forerunner->width};
    char *estimate = block->estimates + index * forerunner->estimate_size;
    fetch_early(estimate, forerunner->estimate_size);
    if (forerunner->halted || feed_row(forerunner->feed, twin, &row, NULL) != SHEAVE_OK ||
        observer_step(twin, block->times[index], NULL) != SHEAVE_OK || has_rivals(twin))
        return false;
    observer_save_step(twin, estimate);
    return true;
}

static void *run_ahead(void *context) {
    Forerunner *forerunner = context;
    for (int index; (index = relay_full_block(&forerunner->relay, 0)) >= 0; relay_emptied(&forerunner->relay)) {
        StepBlock *block = &forerunner->blocks[index];
        double began = seconds_now();
        int stepped = 0;
        while (stepped < block->rows && take_step(forerunner, block, (size_t)stepped))
            stepped++;
        if (stepped < block->rows)
            forerunner->halted = true;
        block->stepped = stepped;
        block->seconds = seconds_now() - began;
    }
    return NULL;
}

// ---- The run's thread ----

static void allocate(void *context) {
    Forerunner *forerunner = context;
    Arena *arena = &forerunner->arena;
    for (StepBlock *block = forerunner->blocks; block < forerunner->blocks + RELAY_BLOCKS; block++) {
        block->times = NEW(arena, int64_t, forerunner->capacity);
        block->cells = NEW(arena, Cell, (size_t)forerunner->capacity * forerunner->width);
        block->estimates = arena_allocate(arena, (size_t)forerunner->capacity, forerunner->estimate_size);
    }
}

static sheave_status equip(Forerunner *forerunner) {
    const sheave_observer *observer = forerunner->observer;
    TRY(arena_guard(&forerunner->arena, allocate, forerunner, NULL));
    return observer_create_in((Arena){0}, observer->model, observer->options, &forerunner->twin, NULL);
}

static void set_out(Forerunner *forerunner) {
    if (!forerunner->twin && equip(forerunner) != SHEAVE_OK) {
        arena_free(&forerunner->arena);
        forerunner->alone_since = INFINITY;
        return;
    }
    observer_save_step(forerunner->observer, forerunner->blocks[0].estimates);
    observer_load_step(forerunner->twin, forerunner->blocks[0].estimates);
    sheave_observer_discard(forerunner->twin);
    forerunner->halted = false;
    forerunner->block_rows = FIRST_BLOCK_ROWS;
    forerunner->sent = forerunner->finished = forerunner->used = forerunner->lead = 0;
    forerunner->running = relay_start(&forerunner->relay, run_ahead, forerunner);
    forerunner->alone_since = seconds_now();
}

static void halt(Forerunner *forerunner) {
    forerunner->halted = true;
    relay_end(&forerunner->relay);
    forerunner->running = false;
    forerunner->alone_since = seconds_now();
}

// False if the log has no more rows to show for now.
static bool send_block(Forerunner *forerunner) {
    StepBlock *block = &forerunner->blocks[forerunner->sent % RELAY_BLOCKS];
    const Row *row;
    int rows = 0;
    for (; rows < forerunner->block_rows && rows < forerunner->capacity; rows++, forerunner->lead++) {
        if (!(row = forerunner->log->peek(forerunner->log, forerunner->lead)))
            break;
        block->times[rows] = row->time;
        memcpy(block->cells + (size_t)rows * forerunner->width, row->cells, forerunner->width * sizeof(Cell));
    }
    if (rows == 0)
        return false;
    block->rows = rows;
    forerunner->sent++;
    relay_filled(&forerunner->relay);
    return true;
}

// Keeps the thread supplied, and waits until it is done with the oldest block. False if there is none.
static bool await_block(Forerunner *forerunner) {
    while (forerunner->sent - forerunner->finished < RELAY_BLOCKS && send_block(forerunner)) {
    }
    if (forerunner->sent == forerunner->finished)
        return false;
    relay_drain(&forerunner->relay, (int)(forerunner->sent - forerunner->finished - 1));
    const StepBlock *block = &forerunner->blocks[forerunner->finished % RELAY_BLOCKS];
    forerunner->block_rows = block->seconds > LONGEST_BLOCK ? (block->rows + 1) / 2 : 2 * block->rows;
    return true;
}

// NULL if the run must take the step itself.
static const void *next_estimate(Forerunner *forerunner) {
    const StepBlock *block = &forerunner->blocks[forerunner->finished % RELAY_BLOCKS];
    if (forerunner->used > 0 && forerunner->used == block->rows) {
        block = &forerunner->blocks[++forerunner->finished % RELAY_BLOCKS];
        forerunner->used = 0;
    }
    if ((forerunner->used == 0 && !await_block(forerunner)) || forerunner->used == block->stepped)
        return NULL;
    forerunner->lead--;
    return block->estimates + (size_t)forerunner->used++ * forerunner->estimate_size;
}

void forerunner_prepare(Forerunner *forerunner) {
    if (!forerunner)
        return;
    sheave_observer *observer = forerunner->observer;
    if (!forerunner->running && observer->ledger->started && !has_rivals(observer) &&
        seconds_now() - forerunner->alone_since >= forerunner->seconds_alone)
        set_out(forerunner);
    if (forerunner->running && !(observer->next_step = next_estimate(forerunner)))
        halt(forerunner);
}

Forerunner *forerunner_create(sheave_observer *observer, const Feed *feed, RowSource *log, double seconds_alone) {
    Forerunner *forerunner = log->peek ? calloc(1, sizeof *forerunner) : NULL;
    if (!forerunner)
        return NULL;
    forerunner->observer = observer;
    forerunner->feed = feed;
    forerunner->log = log;
    forerunner->seconds_alone = seconds_alone;
    forerunner->width = (size_t)feed->inputs + (size_t)feed->sensors;
    forerunner->estimate_size = saved_step_size(observer);
    forerunner->capacity = 1 + (int)(BLOCK_BYTES / forerunner->estimate_size);
    forerunner->alone_since = seconds_now();
    return forerunner;
}

void forerunner_free(Forerunner *forerunner) {
    if (!forerunner)
        return;
    if (forerunner->running)
        halt(forerunner);
    forerunner->observer->next_step = NULL;
    sheave_observer_free(forerunner->twin);
    arena_free(&forerunner->arena);
    free(forerunner);
}
