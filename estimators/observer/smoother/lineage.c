// Smooths the hypothesis that won. Going back, the end of each round of hypotheses is known before its steps are taken
// again: from the later segments, or from a first pass through this one.
#include "observer/smoother/smoother.h"

#include <string.h>

void lineage_allocate(sheave_smoother *smoother) {
    const sheave_observer *observer = smoother->observer;
    Arena *arena = &smoother->arena;
    smoother->rivals.record = hypotheses_size(observer);
    smoother->present_rivals = arena_allocate(arena, 1, hypotheses_size(observer));
    smoother->spare_rivals = arena_allocate(arena, 1, hypotheses_size(observer));
    smoother->lineage.capacity = slot_count(observer) > 1 ? smoother->length + 1 : 0;
    smoother->lineage.rounds = NEW(arena, Ranking, smoother->lineage.capacity);
    for (Retaken *step = smoother->retaken; step < smoother->retaken + smoother->length; step++)
        step->spread = NEW(arena, double, most_spread_rows(observer) * PADDED(observer->states));
}

sheave_status keep_rivals(sheave_smoother *smoother, sheave_error *error) {
    const sheave_observer *observer = smoother->observer;
    smoother->open->rivals = -1;
    if (slot_count(observer) > 1)
        smoother->open->ranking = observer->hypotheses->ranking;
    if (!has_rivals(observer))
        return SHEAVE_OK;
    hypotheses_save(observer, smoother->spare_rivals);
    TRY(spill_write(&smoother->rivals, smoother->rival_records, 1, smoother->spare_rivals, error));
    smoother->open->rivals = smoother->rival_records++;
    return SHEAVE_OK;
}

int64_t feed_again(sheave_smoother *smoother, Segment *segment, int64_t step) {
    int64_t time;
    memcpy(&time, step_in(smoother, segment, step), sizeof time);
    memcpy(smoother->observer->fed, step_in(smoother, segment, step) + sizeof time, fed_size(smoother->observer));
    return time;
}

static void restore_segment(sheave_smoother *smoother, Segment *segment) {
    memento_restore(smoother->observer, segment + 1);
    hypotheses_restore(smoother->observer, segment->rivals < 0 ? &segment->ranking : smoother->spare_rivals);
}

sheave_status rewind_to(sheave_smoother *smoother, Segment *segment, sheave_error *error) {
    sheave_observer *observer = smoother->observer;
    Lineage *lineage = &smoother->lineage;
    if (segment->rivals >= 0)
        TRY(spill_read(&smoother->rivals, segment->rivals, 1, smoother->spare_rivals, error));
    hypotheses_keep_lineage(observer, lineage);
    bool joined = smoother->joined, same_round = joined && lineage->first_round == segment->ranking.round;
    if (slot_count(observer) > 1 && !same_round) {
        Ranking later = lineage->rounds[0];
        observer->recorder = NULL;
        lineage->following = false;
        lineage->count = 0;
        restore_segment(smoother, segment);
        for (int64_t i = 0; i < segment->steps; i++)
            TRY(observer_step(observer, feed_again(smoother, segment, i), error));
        if (joined)
            lineage->rounds[lineage->count - 1] = later;
        lineage->following = true;
    }
    restore_segment(smoother, segment);
    smoother->joined = segment->steps && segment->follows;
    return SHEAVE_OK;
}
