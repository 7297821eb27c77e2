// All that an observer remembers, as one block: to undo a step, or to take it again.
#include "observer/observer.h"

#include <string.h>

size_t memento_size(const sheave_observer *observer) {
    return kept_size(observer) + square_size(observer) + observer->ledger_size;
}

void memento_save(const sheave_observer *observer, void *memento) {
    void *next = mempcpy(memento, observer->motion->memory, kept_size(observer));
    next = mempcpy(next, observer->filter.uncertainty, square_size(observer));
    memcpy(next, observer->ledger, observer->ledger_size);
}

void memento_restore(sheave_observer *observer, const void *memento) {
    const char *next = memento;
    memcpy(observer->motion->memory, next, kept_size(observer));
    next += kept_size(observer);
    memcpy(observer->filter.uncertainty, next, square_size(observer));
    memcpy(observer->ledger, next + square_size(observer), observer->ledger_size);
    motion_refresh(observer->motion);
    observer->probed = -1;
}

const void *memento_part(const sheave_observer *observer, const void *memento, const void *part) {
    return (const char *)memento + kept_size(observer) + square_size(observer) +
           ((const char *)part - (const char *)observer->ledger);
}
