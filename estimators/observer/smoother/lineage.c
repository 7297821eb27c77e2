// Smooths the hypothesis that won. Going back, the end of each round of hypotheses is known before its steps are taken
// again: from the later segments, or from a first pass through this one.
#include "observer/smoother/sector.h"

#include <string.h>

int64_t feed_again(Sector *sector, int64_t step) {
    const char *kept = step_in(sector->smoother, sector->segment, step);
    int64_t time;
    memcpy(&time, kept, sizeof time);
    memcpy(sector->observer->fed, kept + sizeof time, fed_size(sector->observer));
    return time;
}

void rewind_segment(Sector *sector) {
    Segment *segment = sector->segment;
    memento_restore(sector->observer, segment + 1);
    hypotheses_restore(sector->observer, segment->rivals < 0 ? &segment->ranking : sector->rivals);
}

static sheave_status write_lineage(Sector *sector, sheave_error *error) {
    sector->observer->recorder = NULL;
    sector->lineage.following = false;
    sector->lineage.count = 0;
    rewind_segment(sector);
    for (int64_t i = 0; i < sector->segment->steps; i++)
        TRY(observer_step(sector->observer, feed_again(sector, i), error));
    return SHEAVE_OK;
}

sheave_status find_lineage(Sector *sector, Border *border, sheave_error *error) {
    Lineage *lineage = &sector->lineage;
    const Segment *segment = sector->segment;
    if (slot_count(sector->observer) == 1)
        return SHEAVE_OK;
    if (border->joined && border->round == segment->ranking.round) {
        lineage->first_round = border->round;
        lineage->count = 1;
    } else {
        TRY(write_lineage(sector, error));
    }
    if (border->joined)
        lineage->rounds[lineage->count - 1] = border->ending;
    lineage->following = true;
    border->joined = segment->steps && segment->follows;
    border->round = lineage->first_round;
    border->ending = lineage->rounds[0];
    return SHEAVE_OK;
}
