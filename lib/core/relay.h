// A second thread, and a few blocks of rows that go round between it and the first. One thread fills them, and the
// other empties them in the same order.
#ifndef CORE_RELAY_H
#define CORE_RELAY_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RELAY_BLOCKS = 4,
    ROWS_BEFORE_RELAY = 2048 // a shorter log is over before a thread would pay
};

typedef struct Relay {
    pthread_t thread;
    pthread_mutex_t lock; // for all that follows
    pthread_cond_t changed;
    int64_t filled, emptied;
    bool closed;
} Relay;

// How many rows of that size make a block.
int relay_block_rows(size_t row_bytes);

// Runs `work` on a thread that takes no signals. Fails if there is none to be had.
bool relay_start(Relay *relay, void *(*work)(void *context), void *context);

// Closes the relay, and waits for the thread.
void relay_end(Relay *relay);

// These wait for a block and give its index, or -1 once the relay is closed. Full blocks are still given out then.
int relay_empty_block(Relay *relay);
int relay_full_block(Relay *relay, int later); // the oldest, or so many after it

// These hand that block over.
void relay_filled(Relay *relay);
void relay_emptied(Relay *relay);

// Waits until the blocks that were filled have been emptied, but for the last `left`.
void relay_drain(Relay *relay, int left);

#endif
