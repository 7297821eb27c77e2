#include "observer/adopt.h"

#include <string.h>

size_t saved_step_size(const sheave_observer *observer) {
    return memento_size(observer) + sizeof(Ranking);
}

void observer_save_step(const sheave_observer *observer, void *saved) {
    memento_save(observer, saved);
    hypotheses_save(observer, (char *)saved + memento_size(observer));
}

void observer_load_step(sheave_observer *observer, const void *saved) {
    memento_restore(observer, saved);
    hypotheses_restore(observer, (const char *)saved + memento_size(observer));
}

static void keep_own(sheave_observer *observer, void *part, size_t size) {
    if (size > 0)
        memcpy(part, memento_part(observer, observer->undo, part), size);
}

// No step depends on the alarms, so the other observer does not judge them.
sheave_status observer_adopt_step(sheave_observer *observer) {
    if (observer_alarms(observer))
        memento_save(observer, observer->undo);
    observer_load_step(observer, observer->next_step);
    observer->next_step = NULL;
    if (observer_alarms(observer)) {
        keep_own(observer, observer->upsets, upsets_size(observer));
        keep_own(observer, observer->judgements, sizeof(Judgement) * (size_t)observer_alarms(observer));
    }
    return SHEAVE_OK;
}
