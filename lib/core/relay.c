#include "core/relay.h"

#include <signal.h>

enum {
    BLOCK_BYTES = 256 << 10 // large enough that waking a thread costs little, and small enough for the cache
};

int relay_block_rows(size_t row_bytes) {
    return 1 + (int)(BLOCK_BYTES / row_bytes);
}

bool relay_start(Relay *relay, void *(*work)(void *context), void *context) {
    *relay = (Relay){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool started = pthread_create(&relay->thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return started;
}

static void change(Relay *relay, int filled, int emptied, bool closed) {
    pthread_mutex_lock(&relay->lock);
    relay->filled += filled;
    relay->emptied += emptied;
    relay->closed |= closed;
    pthread_cond_broadcast(&relay->changed);
    pthread_mutex_unlock(&relay->lock);
}

void relay_filled(Relay *relay) {
    change(relay, 1, 0, false);
}

void relay_emptied(Relay *relay) {
    change(relay, 0, 1, false);
}

void relay_end(Relay *relay) {
    change(relay, 0, 0, true);
    pthread_join(relay->thread, NULL);
}

// Takes the lock, and waits until the full blocks number from `least` to `most`, or the relay is closed.
static void await(Relay *relay, int least, int most) {
    pthread_mutex_lock(&relay->lock);
    while (!relay->closed && (relay->filled - relay->emptied < least || relay->filled - relay->emptied > most))
        pthread_cond_wait(&relay->changed, &relay->lock);
}

int relay_empty_block(Relay *relay) {
    await(relay, 0, RELAY_BLOCKS - 1);
    int block = relay->closed ? -1 : (int)(relay->filled % RELAY_BLOCKS);
    pthread_mutex_unlock(&relay->lock);
    return block;
}

int relay_full_block(Relay *relay, int later) {
    await(relay, later + 1, RELAY_BLOCKS);
    int block = relay->filled <= relay->emptied + later ? -1 : (int)((relay->emptied + later) % RELAY_BLOCKS);
    pthread_mutex_unlock(&relay->lock);
    return block;
}

void relay_drain(Relay *relay, int left) {
    await(relay, 0, left);
    pthread_mutex_unlock(&relay->lock);
}
