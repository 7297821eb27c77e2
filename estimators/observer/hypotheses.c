#include "observer/hypotheses.h"

#include "observer/adapt.h"

#include <string.h>

// A rival is dropped at log-odds of -SETTLED_ODDS - EARLY_ODDS / (1 + steps / EARLY_STEPS): leniently at first, while
// the hypotheses are still converging, and in the end as soon as it hardly widens the error bars.
static const double SETTLED_ODDS = 7, EARLY_ODDS = 20, EARLY_STEPS = 200;

// No one row, which may be wild, costs a hypothesis more log-likelihood than this, relative to the best.
static const double MOST_LOSS = 8;

// A rival takes the lead when it is this far ahead, so that two that are level do not take turns.
static const double CLEAR_LEAD = 1;

void hypotheses_allocate(sheave_observer *observer) {
    Arena *arena = &observer->arena;
    int slots = slot_count(observer);
    observer->priors = NEW(arena, Prior, observer->states);
    observer->spread = NEW(arena, double, most_spread_rows(observer) * PADDED(observer->states));
    if (slots == 1)
        return;
    Hypotheses *all = observer->hypotheses = NEW(arena, Hypotheses, 1);
    all->mementos = arena_allocate(arena, (size_t)slots + 2, memento_size(observer));
    all->priors = NEW(arena, Prior, (slots + 2) * observer->states);
    all->variances = NEW(arena, double, (slots + 1) * observer->states);
}

void hypotheses_drop_rivals(sheave_observer *observer) {
    if (slot_count(observer) > 1)
        observer->hypotheses->ranking.rivals = 0;
    spread_refresh(observer);
}

size_t hypotheses_size(const sheave_observer *observer) {
    return slot_count(observer) > 1 ? sizeof(Ranking) + (size_t)slot_count(observer) * memento_size(observer) : 0;
}

static void copy_rivals(const sheave_observer *observer, char *to, const char *from) {
    const Ranking *ranking = &observer->hypotheses->ranking;
    size_t size = memento_size(observer);
    for (int slot = 0; ranking->rivals && slot < slot_count(observer); slot++)
        if (is_alive(ranking, slot) && slot != ranking->leader)
            memcpy(to + (size_t)slot * size, from + (size_t)slot * size, size);
}

void hypotheses_save(const sheave_observer *observer, void *block) {
    if (slot_count(observer) > 1)
        copy_rivals(observer, mempcpy(block, &observer->hypotheses->ranking, sizeof(Ranking)),
                    observer->hypotheses->mementos);
}

void hypotheses_restore(sheave_observer *observer, const void *block) {
    if (slot_count(observer) > 1) {
        memcpy(&observer->hypotheses->ranking, block, sizeof(Ranking));
        copy_rivals(observer, observer->hypotheses->mementos, (const char *)block + sizeof(Ranking));
        hypotheses_trace(observer);
    }
    spread_refresh(observer);
}

double hypotheses_ambiguity(const sheave_observer *observer) {
    if (!has_rivals(observer))
        return 0;
    const Ranking *ranking = &observer->hypotheses->ranking;
    double total = 0;
    for (int slot = 0; slot < slot_count(observer); slot++)
        total += exp(ranking->log_weights[slot]);
    return 1 - exp(ranking->log_weights[ranking->leader]) / total;
}

double hypothesis_score(const sheave_observer *observer) {
    double score = 0;
    for (int i = 0; i < observer->sensors; i++)
        score += track_log_likelihood(&observer->tracks[i]);
    return score;
}

void hypothesis_store(sheave_observer *observer, int slot) {
    memento_save(observer, slot_memento(observer, slot));
    for (int i = 0; i < observer->states; i++)
        observer->hypotheses->variances[slot * observer->states + i] = state_variance(observer, i);
}

bool hypotheses_agree(const sheave_observer *observer, int a, int b, double sds) {
    const double *variances = observer->hypotheses->variances, *one = slot_state(observer, a);
    const double *other = slot_state(observer, b);
    for (int i = 0; i < observer->states; i++) {
        double apart = wrapped(one[i] - other[i], observer->model->states[i].is_angle ? 2 * M_PI : 0);
        if (apart * apart >
            sds * sds * fmin(variances[a * observer->states + i], variances[b * observer->states + i]) + 1e-12)
            return false;
    }
    return true;
}

void hypotheses_keep_lineage(sheave_observer *observer, Lineage *lineage) {
    if (slot_count(observer) > 1)
        observer->hypotheses->lineage = lineage;
}

static const Ranking *ending_to_follow(const sheave_observer *observer) {
    const Lineage *lineage = observer->hypotheses->lineage;
    if (!lineage || !lineage->following)
        return NULL;
    int64_t index = observer->hypotheses->ranking.round - lineage->first_round;
    return index >= 0 && index < lineage->count ? &lineage->rounds[index] : NULL;
}

bool hypotheses_may_branch(const sheave_observer *observer) {
    const Ranking *ending = slot_count(observer) > 1 ? ending_to_follow(observer) : NULL;
    return !ending || ending->last_step <= observer->ledger->steps;
}

static void follow(sheave_observer *observer, const Ranking *ending) {
    Ranking *ranking = &observer->hypotheses->ranking;
    if (!ranking->rivals || !is_alive(ranking, (int)ending->leader))
        return;
    int64_t rivals = -1;
    for (int slot = 0; slot < slot_count(observer); slot++) {
        bool alive = is_alive(ranking, slot) && is_alive(ending, slot);
        ranking->log_weights[slot] = !alive ? -INFINITY : ending->rivals ? ending->log_weights[slot] : 0;
        rivals += alive;
    }
    ranking->rivals = rivals;
    if (ending->leader != ranking->leader) {
        memento_save(observer, slot_memento(observer, (int)ranking->leader));
        ranking->leader = ending->leader;
        memento_restore(observer, slot_memento(observer, (int)ranking->leader));
    }
}

void hypotheses_trace(sheave_observer *observer) {
    Ranking *ranking = &observer->hypotheses->ranking;
    Lineage *lineage = observer->hypotheses->lineage;
    ranking->last_step = observer->ledger->steps;
    if (ending_to_follow(observer))
        follow(observer, ending_to_follow(observer));
    if (!lineage || lineage->following)
        return;
    lineage->first_round = lineage->count ? lineage->first_round : ranking->round;
    int64_t index = ranking->round - lineage->first_round;
    if (index >= 0 && index < lineage->capacity) {
        lineage->rounds[index] = *ranking;
        lineage->count = (int)index + 1;
    }
}

void hypotheses_choose(sheave_observer *observer, double least_log_weight) {
    Ranking *ranking = &observer->hypotheses->ranking;
    double *weights = ranking->log_weights;
    int best = (int)ranking->leader;
    for (int slot = 0; slot < slot_count(observer); slot++)
        best = weights[slot] > weights[best] ? slot : best;
    double greatest = weights[best];
    ranking->rivals = -1;
    for (int slot = 0; slot < slot_count(observer); slot++) {
        weights[slot] = weights[slot] - greatest < least_log_weight ? -INFINITY : weights[slot] - greatest;
        ranking->rivals += weights[slot] > -INFINITY;
    }
    if (weights[ranking->leader] < -CLEAR_LEAD)
        ranking->leader = best;
    memento_restore(observer, slot_memento(observer, (int)ranking->leader));
}

// The likelier of two that agree takes over the other's weight. One that is much less likely need not agree as closely.
static void merge_agreeing(sheave_observer *observer) {
    double *weights = observer->hypotheses->ranking.log_weights;
    for (int a = 0; a < slot_count(observer); a++) {
        for (int b = a + 1; b < slot_count(observer) && weights[a] > -INFINITY; b++) {
            if (weights[b] == -INFINITY || !hypotheses_agree(observer, a, b, fabs(weights[a] - weights[b]) > 3 ? 3 : 1))
                continue;
            int kept = weights[a] >= weights[b] ? a : b, dropped = a + b - kept;
            weights[kept] += log1p(exp(weights[dropped] - weights[kept]));
            weights[dropped] = -INFINITY;
        }
    }
}

// `gains` are the log-likelihoods of the last row, -infinity where the step failed.
static void reweigh(sheave_observer *observer, const double *gains) {
    Ranking *ranking = &observer->hypotheses->ranking;
    double best = -INFINITY;
    for (int slot = 0; slot < slot_count(observer); slot++)
        best = fmax(best, gains[slot]);
    for (int slot = 0; slot < slot_count(observer); slot++)
        ranking->log_weights[slot] += gains[slot] > -INFINITY ? fmax(gains[slot] - best, -MOST_LOSS) : -INFINITY;
    merge_agreeing(observer);
    double steps = (double)(ranking->last_step - ranking->first_step);
    hypotheses_choose(observer, -SETTLED_ODDS - EARLY_ODDS / (1 + steps / EARLY_STEPS));
}

// What the host has set, and the alarms, are the same for every hypothesis: they are the leader's, which is in `undo`.
static void load_rival(sheave_observer *observer, int slot) {
    const Shape *shape = &observer->motion->shape;
    double *rival = slot_memento(observer, slot);
    const double *leader = observer->undo;
    memcpy(rival + shape->parameter_at, leader + shape->parameter_at,
           sizeof(double) * (size_t)(shape->kept - shape->parameter_at));
    memento_restore(observer, rival);
    if (adapts(observer))
        adapt_reapply(observer);
    const Track *tracks = memento_part(observer, leader, observer->tracks);
    memcpy(observer->judgements, memento_part(observer, leader, observer->judgements),
           sizeof(Judgement) * (size_t)observer_alarms(observer));
    for (int i = 0; i < observer->sensors; i++) {
        observer->tracks[i].disabled = tracks[i].disabled;
        observer->tracks[i].wants_zero = tracks[i].wants_zero;
    }
}

static double step_rival(sheave_observer *observer, int slot, int64_t time, StepOne *step) {
    load_rival(observer, slot);
    double before = hypothesis_score(observer);
    if (step(observer, time, false, NULL) != SHEAVE_OK)
        return -INFINITY;
    hypothesis_store(observer, slot);
    return hypothesis_score(observer) - before;
}

sheave_status hypotheses_step(sheave_observer *observer, int64_t time, StepOne *step, sheave_error *error) {
    Ranking *ranking = &observer->hypotheses->ranking;
    int64_t round = ranking->round, leader = ranking->leader;
    double before = hypothesis_score(observer), gains[MOST_HYPOTHESES];
    sheave_status status = step(observer, time, true, error);
    if (ranking->round != round)
        return status;
    const Ranking *ending = ending_to_follow(observer);
    bool any = status == SHEAVE_OK, following = any && ending && ending->leader == leader;
    double gain = any ? hypothesis_score(observer) - before : -INFINITY;
    if (any)
        hypothesis_store(observer, (int)leader);

    Recorder *recorder = observer->recorder;
    observer->recorder = NULL;
    for (int slot = 0; slot < slot_count(observer); slot++) {
        gains[slot] = slot == leader            ? gain
                      : is_alive(ranking, slot) ? step_rival(observer, slot, time, step)
                                                : -INFINITY;
        any |= gains[slot] > -INFINITY;
    }
    observer->recorder = recorder;
    if (!any)
        return status;
    if (following)
        memento_restore(observer, slot_memento(observer, (int)leader));
    else
        reweigh(observer, gains);
    if (recorder && ranking->leader != leader)
        recorder->started(recorder);
    return SHEAVE_OK;
}
