// A mistake must explain the readings better than other noise levels would. A wrong factor on a lone encoder, for one,
// is the same as a wrong level. The levels are only scaled, part by part, which is enough for that.
#include "analysis/culprits/search.h"

#include "analysis/diagnosis/thresholds.h"

#include <string.h>

// Levels move by this factor, at most so many times down or up.
static const double RUNG = 4;
enum {
    MOST_DOWN = 6,
    MOST_UP = 3,
    MOST_GROUPS = 20,
    MOST_SWEEPS = 3
};

// A step of RUNG that gains less log-likelihood than this is not taken.
static const double WORTHWHILE = 2;

Groups noise_groups(const Search *search) {
    const NoiseLevel *levels = search->model->noise_levels.items;
    Groups groups = {0};
    for (int i = 0; i < search->model->noise_levels.count; i++) {
        Indices *own = NULL;
        FOR_EACH (group, groups) {
            const NoiseLevel *first = &levels[group->items[0]];
            if (strcmp(first->part, levels[i].part) == 0 && (first->sensor < 0) == (levels[i].sensor < 0))
                own = group;
        }
        if (!own && groups.count < MOST_GROUPS)
            own = PUSH(search->arena, groups);
        if (own)
            *PUSH(search->arena, *own) = i;
    }
    return groups;
}

static Attempt scaled(Search *search, const Attempt *from, Indices group, double rungs) {
    int count = search->model->noise_levels.count;
    double *noise = NEW(search->arena, double, count);
    for (int i = 0; i < count; i++)
        noise[i] = from->noise ? from->noise[i] : 1;
    FOR_EACH (level, group)
        noise[*level] *= pow(RUNG, rungs);
    Attempt attempt = *from;
    attempt.noise = noise;
    trace_attempt(search, &attempt, from);
    return attempt;
}

// Climbs by whole rungs, and then halves the step twice.
static Attempt climb(Search *search, Attempt best, Indices group, double enough) {
    int taken = 0;
    for (int way = 1; way >= -1 && !taken; way -= 2)
        for (; taken < (way > 0 ? MOST_UP : MOST_DOWN) && best.score <= enough; taken++) {
            Attempt next = scaled(search, &best, group, way);
            if (!(next.score > best.score + WORTHWHILE))
                break;
            best = next;
        }
    for (int parts = 2; parts <= 4 && best.score <= enough; parts *= 2) {
        Attempt next = scaled(search, &best, group, -1.0 / parts);
        if (!(next.score > best.score))
            next = scaled(search, &best, group, 1.0 / parts);
        if (next.score > best.score)
            best = next;
        else if (!taken)
            break;
    }
    return best;
}

// Where a sensor's noise is far too low, the first sweep lets the process noise make up for it. The next takes that
// back.
Attempt tune_attempt(Search *search, Attempt attempt, double enough) {
    Groups groups = noise_groups(search);
    Indices process = {0};
    for (int i = 0; i < search->model->noise_levels.count; i++)
        if (search->model->noise_levels.items[i].sensor < 0)
            *PUSH(search->arena, process) = i;
    for (int sweep = 0; sweep < MOST_SWEEPS && attempt.score <= enough; sweep++) {
        double before = attempt.score;
        if (process.count > 0)
            attempt = climb(search, attempt, process, enough);
        double with_process = attempt.score;
        FOR_EACH (group, groups)
            if (!same_indices(*group, process))
                attempt = climb(search, attempt, *group, enough);
        if (!(with_process > before + DECISIVE && attempt.score > with_process + DECISIVE))
            break;
    }
    return attempt;
}
