// The first readings after a start may show that it was far off. A linearised filter can then lock on to a motion that
// is wrong in what no sensor reads, such as the second link of a pendulum, and never recover.
#include "observer/hypotheses.h"

// A reading this many sds from its prediction contradicts the start.
static const double CONTRADICTING = 4;

enum {
    CONVERGING_STEPS = 15
};

static bool anything_swings(const sheave_model *model) {
    for (int i = 0; i < model->shape.coordinates; i++)
        if (model->states[i].swings)
            return true;
    return false;
}

void watch_opening(sheave_observer *observer) {
    Ledger *ledger = observer->ledger;
    bool read = false, contradicted = false;
    for (const Track *track = observer->tracks; track < observer->tracks + observer->sensors; track++) {
        if (track->outcome != SHEAVE_READING_USED && track->outcome != SHEAVE_READING_REJECTED)
            continue;
        read = true;
        contradicted |= pow(track->innovation / CONTRADICTING, 2) > track->innovation_variance;
    }
    ledger->opening = anything_swings(observer->model) ? ledger->opening - read : 0;
    if (contradicted && ledger->opening > 0)
        ledger->reopening = START_SWINGING;
}

// Whether the present hypotheses may be replaced. A lone first start may be at once; a round of several needs some rows
// to converge.
static bool has_had_its_chance(const sheave_observer *observer) {
    const Ranking *ranking = &observer->hypotheses->ranking;
    return (ranking->round == 1 && !ranking->rivals) ||
           observer->ledger->steps - ranking->first_step > CONVERGING_STEPS;
}

bool is_worth_reopening(const sheave_observer *observer, StartKind kind) {
    if (slot_count(observer) == 1 || !hypotheses_may_branch(observer))
        return false;
    return kind == START_PLACING || (kind == START_SWINGING && has_had_its_chance(observer)) ||
           (kind == START_WIDENED && has_wide_angle(observer));
}
