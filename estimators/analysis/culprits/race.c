// Scores many mistakes for little more than the cost of the few that come near the best.
#include "analysis/culprits/search.h"

enum {
    SCREENED_SHARE = 16, // of the rows, on which mistakes are put in order
    RACERS = 8,          // that run against the same leader
    MOST_FACTORS = 40    // that are tried in refining one
};

static const double FIRST_FACTOR_STEP = 0.4, LAST_FACTOR_STEP = 1e-4;

void rank_attempts(Attempts *attempts) {
    FOR_EACH (next, *attempts) {
        Attempt moved = *next, *at = next;
        for (; at > attempts->items && at[-1].score < moved.score; at--)
            *at = at[-1];
        *at = moved;
    }
}

// Most mistakes make the readings far less likely within a few rows, once there is a good leader to fall behind.
void race_attempts(Search *search, Attempts *attempts, const Attempt *base) {
    Attempt leader = *base;
    int64_t screened = BLOCK_ROWS * (4 + blocks_in(search->rows) / SCREENED_SHARE);
    if (screened < search->rows) {
        score_attempts(search, attempts->items, attempts->count, screened, &leader);
        rank_attempts(attempts);
    }
    for (int first = 0, count; first < attempts->count && attempts->items[first].score > -INFINITY; first += count) {
        Attempt *racers = attempts->items + first;
        for (count = 1;
             count < (first ? RACERS : 1) && first + count < attempts->count && racers[count].score > -INFINITY;)
            count++;
        for (int i = 0; i < count; i++)
            racers[i].curve = NEW(search->arena, double, blocks_in(search->rows));
        score_attempts(search, racers, count, search->rows, &leader);
        for (int i = 0; i < count; i++)
            leader = racers[i].score > leader.score ? racers[i] : leader;
    }
    rank_attempts(attempts);
}

// Moves a delay by halves of itself while that helps, and then by ever less.
void refine_delay(Search *search, Attempt *best) {
    int64_t longest = search->readings[last_mistake(best)->members.items[0]] / 4;
    for (int step = (last_mistake(best)->lag + 1) / 2, way = 1, misses = 0; step > 0;) {
        Attempt next = *best;
        int lag = last_mistake(&next)->lag += way * step;
        if (lag > 0 && lag <= longest)
            trace_attempt(search, &next, best);
        if (next.score > best->score) {
            *best = next;
            misses = 1;
        } else if (++misses == 2) {
            step /= 2;
            misses = 0;
        } else {
            way = -way;
        }
    }
}

// Moves a factor's logarithm by a step that halves whenever neither way helps.
void refine_factor(Search *search, Attempt *best) {
    double step = FIRST_FACTOR_STEP;
    for (int tries = 0, misses = 0; tries < MOST_FACTORS && fabs(step) > LAST_FACTOR_STEP; tries++) {
        Attempt next = *best;
        last_mistake(&next)->factor *= exp(step);
        trace_attempt(search, &next, best);
        bool better = next.score > best->score;
        *best = better ? next : *best;
        misses = better ? 1 : (misses + 1) % 2;
        step *= better ? 1 : misses ? -1 : 0.5;
    }
}
