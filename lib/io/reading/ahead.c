#include "io/reading/ahead.h"

#include "core/relay.h"

#include <stdlib.h>
#include <string.h>

enum {
    WARNING_BYTES = 32 << 10 // only the first few of each kind are given, so a row has far fewer
};

// A warning ends its block, so all of them belong to the last delivery.
typedef struct ReadBlock {
    Delivery *deliveries;
    Cell *cells;
    int count;
    double progress;
    sheave_error error;
    char warnings[WARNING_BYTES]; // each ends in a zero
    size_t warned;
} ReadBlock;

struct Ahead {
    Arena arena;
    Relay relay;
    Producer producer;
    void (*warn)(void *context, const char *message);
    void *context;
    int block_rows;
    size_t width;
    ReadBlock blocks[RELAY_BLOCKS];
    ReadBlock *filling; // the second thread's, if there is one
    bool threaded;
    int first, ready; // the block that is being taken, and how many from it on are known to be full
    int taken;        // of its deliveries
    double progress;
};

static void hold_warning(void *context, const char *message) {
    ReadBlock *block = ((Ahead *)context)->filling;
    size_t size = strlen(message) + 1;
    if (size <= WARNING_BYTES - block->warned) {
        memcpy(block->warnings + block->warned, message, size);
        block->warned += size;
    }
}

// Tells whether there are more rows.
static bool fill(Ahead *ahead, ReadBlock *block) {
    const Producer *producer = &ahead->producer;
    bool more = true;
    int count = 0;
    ahead->filling = block;
    block->warned = 0;
    for (; more && count < ahead->block_rows && !block->warned; count++) {
        Delivery *delivery = &block->deliveries[count];
        producer->next(producer->log, delivery, &block->error);
        if ((more = delivery->more))
            delivery->row.cells =
                memcpy(block->cells + (size_t)count * ahead->width, delivery->row.cells, ahead->width * sizeof(Cell));
    }
    block->count = count;
    block->progress = producer->progress(producer->log);
    return more;
}

static void *produce(void *context) {
    Ahead *ahead = context;
    bool more = true;
    for (int index; more && (index = relay_empty_block(&ahead->relay)) >= 0; relay_filled(&ahead->relay))
        more = fill(ahead, &ahead->blocks[index]);
    return NULL;
}

static void make_blocks(void *context) {
    Ahead *ahead = context;
    for (ReadBlock *block = ahead->blocks; block < ahead->blocks + RELAY_BLOCKS; block++) {
        block->deliveries = NEW(&ahead->arena, Delivery, ahead->block_rows);
        block->cells = NEW(&ahead->arena, Cell, (size_t)ahead->block_rows * ahead->width);
    }
}

static void release(Ahead *ahead) {
    ahead->producer.request->warn = ahead->warn;
    ahead->producer.request->context = ahead->context;
    arena_free(&ahead->arena);
    free(ahead);
}

Ahead *ahead_start(Producer producer, bool threaded) {
    Ahead *ahead = calloc(1, sizeof *ahead);
    if (!ahead)
        return NULL;
    LogRequest *request = producer.request;
    ahead->producer = producer;
    ahead->warn = request->warn;
    ahead->context = request->context;
    ahead->width = (size_t)request->column_count;
    ahead->block_rows = relay_block_rows(sizeof(Delivery) + ahead->width * sizeof(Cell));
    ahead->progress = producer.progress(producer.log);
    request->warn = request->warn ? hold_warning : NULL;
    request->context = ahead;
    if (arena_guard(&ahead->arena, make_blocks, ahead, NULL) != SHEAVE_OK) {
        release(ahead);
        return NULL;
    }
    ahead->threaded = threaded && relay_start(&ahead->relay, produce, ahead);
    return ahead;
}

void ahead_end(Ahead *ahead) {
    if (!ahead)
        return;
    if (ahead->threaded)
        relay_end(&ahead->relay);
    release(ahead);
}

// The block that comes `later` blocks after the current one. The log must not end in any block before it.
static ReadBlock *full_block(Ahead *ahead, int later) {
    for (; ahead->ready <= later; ahead->ready++) {
        if (ahead->threaded)
            relay_full_block(&ahead->relay, ahead->ready);
        else
            fill(ahead, &ahead->blocks[(ahead->first + ahead->ready) % RELAY_BLOCKS]);
    }
    return &ahead->blocks[(ahead->first + later) % RELAY_BLOCKS];
}

void ahead_next(Ahead *ahead, Delivery *delivery, sheave_error *error) {
    if (ahead->taken == full_block(ahead, 0)->count) {
        if (ahead->threaded)
            relay_emptied(&ahead->relay);
        ahead->first = (ahead->first + 1) % RELAY_BLOCKS;
        ahead->ready--;
        ahead->taken = 0;
    }
    ReadBlock *block = full_block(ahead, 0);
    ahead->progress = block->progress;
    *delivery = block->deliveries[ahead->taken];
    if (ahead->taken == block->count - 1) {
        for (const char *at = block->warnings; at < block->warnings + block->warned; at += strlen(at) + 1)
            ahead->warn(ahead->context, at);
        block->warned = 0;
    }
    ahead->taken += delivery->more;
    if (delivery->status != SHEAVE_OK && error)
        *error = block->error;
}

const Row *ahead_peek(Ahead *ahead, int distance) {
    int index = ahead->taken + distance;
    for (int later = 0; later < RELAY_BLOCKS; later++) {
        const ReadBlock *block = full_block(ahead, later);
        if (index < block->count)
            return block->deliveries[index].more ? &block->deliveries[index].row : NULL;
        if (!block->deliveries[block->count - 1].more)
            break;
        index -= block->count;
    }
    return NULL;
}

double ahead_progress(const Ahead *ahead) {
    return ahead->progress;
}
