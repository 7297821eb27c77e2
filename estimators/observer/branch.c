// Finds the hypotheses that a start leaves open. The ordinary start is taken first. Each angle that is still too
// uncertain after its readings is then tried all round the circle, in sectors narrow enough to linearise. Each position
// that the sensors read only nonlinearly, as by ranges, is sought again from far to either side, which finds its mirror
// images.
#include "observer/hypotheses.h"

#include <string.h>

enum {
    MOST_CIRCLED = 4,
    SECTORS = 8
};

// A hypothesis that begins further behind the best, in log-odds, is not worth its cost.
static const double LEAST_ODDS = -7;

// A swing that contradicts the file's start has to show that it is this much likelier.
static const double CONTRADICTING_ODDS = -5;

typedef struct Branching {
    sheave_observer *observer;
    StartKind kind;
    int64_t time;
    double score;       // the log-likelihood before this step's readings
    const Prior *plain; // of the ordinary start
    int count;          // of slots filled
    int angles[MOST_CIRCLED], angle_count, sectors;
    double centres[MOST_CIRCLED], spans[MOST_CIRCLED]; // of the sectors: the whole circle, or what the prior allows
    double log_weights[MOST_HYPOTHESES + 1];
} Branching;

static Prior *priors_of(const sheave_observer *observer, int slot) {
    return observer->hypotheses->priors + (ptrdiff_t)slot * observer->states;
}

static void *fork_of(const sheave_observer *observer) {
    return slot_memento(observer, slot_count(observer) + 1);
}

static sheave_status start_and_finish(sheave_observer *observer, StartKind kind, int64_t time, const Prior *priors,
                                      sheave_error *error) {
    TRY(observer_start(observer, kind, time, priors, error));
    return observer_finish_step(observer, time, error);
}

static bool try_priors(const Branching *branching, const Prior *priors) {
    memento_restore(branching->observer, fork_of(branching->observer));
    return start_and_finish(branching->observer, branching->kind, branching->time, priors, NULL) == SHEAVE_OK;
}

// Chooses the angles to try in sectors: the most uncertain first, and each conditioned on those before it, since one
// angle may settle a whole linkage.
static void find_wide_angles(Branching *branching) {
    sheave_observer *observer = branching->observer;
    ptrdiff_t width = PADDED(observer->states);
    double *covariance = observer->matrices[0], *column = observer->gain;
    memcpy(covariance, observer->filter.method->covariance(&observer->filter), square_size(observer));
    while (branching->angle_count < MOST_CIRCLED && 2 << branching->angle_count <= slot_count(observer)) {
        int widest = -1;
        double largest = WIDE_ANGLE;
        for (int i = 0; i < observer->states; i++) {
            if (observer->model->states[i].circled && !branching->plain[i].kept &&
                covariance[i * (width + 1)] > largest) {
                widest = i;
                largest = covariance[i * (width + 1)];
            }
        }
        if (widest < 0)
            break;
        branching->centres[branching->angle_count] = motion_state(observer->motion)[widest];
        branching->spans[branching->angle_count] =
            branching->plain[widest].firmness == START_UNSTATED ? 2 * M_PI : fmin(2 * M_PI, 6 * sqrt(largest));
        branching->angles[branching->angle_count++] = widest;
        row_scaled(column, 1, covariance + widest * width, width);
        for (ptrdiff_t i = 0; i < observer->states; i++)
            add_scaled(covariance + i * width, -column[i] / largest, column, width);
    }
    // A swing needs finer sectors, and has no mirror images to leave slots for.
    branching->sectors = branching->kind == START_SWINGING ? MOST_HYPOTHESES - 1 : SECTORS;
    while (pow(branching->sectors, branching->angle_count) > slot_count(observer))
        branching->sectors--;
}

static bool is_circled(const Branching *branching, int state) {
    for (int k = 0; k < branching->angle_count; k++)
        if (branching->angles[k] == state)
            return true;
    return false;
}

// Whether a state may have mirror images. In a closed loop only an angle can, since lines only pull; and only if the
// file guesses nothing in the loop, since a guess already chooses how it closes.
static bool may_have_images(const Branching *branching, int state) {
    const sheave_observer *observer = branching->observer;
    const StateInfo *states = observer->model->states;
    const Prior *prior = &branching->plain[state];
    if (prior->kept || !(prior->sd * prior->sd > OPEN_VARIANCE) || is_circled(branching, state))
        return false;
    if (!states[state].looped)
        return states[state].curved;
    for (int i = 0; i < observer->states; i++)
        if (states[i].looped && branching->plain[i].firmness == START_GUESSED)
            return false;
    return states[state].circled && prior->firmness == START_UNSTATED && !observer->model->methods.equilibrium;
}

// The log-density of the present estimate under the ordinary start's priors, over the states in which hypotheses
// differ.
static double log_prior(const Branching *branching) {
    const sheave_observer *observer = branching->observer;
    double sum = 0;
    for (int i = 0; i < observer->states; i++) {
        const Prior *prior = &branching->plain[i];
        if (prior->firmness == START_UNSTATED || !(is_circled(branching, i) || may_have_images(branching, i)))
            continue;
        double period = observer->model->states[i].is_angle ? 2 * M_PI : 0;
        sum -= pow(wrapped(motion_state(observer->motion)[i] - prior->value, period) / prior->sd, 2) / 2;
    }
    return sum;
}

// Keeps the observer's estimate in the next slot, unless one from `first` on holds it already.
static void keep_if_new(Branching *branching, int first) {
    sheave_observer *observer = branching->observer;
    int slot = branching->count;
    double weight = log_prior(branching) + hypothesis_score(observer) - branching->score;
    hypothesis_store(observer, slot);
    for (int other = first; other < slot; other++)
        if (hypotheses_agree(observer, other, slot, 1))
            return;
    branching->log_weights[branching->count++] = weight;
}

// A mirror image is no farther off than twice the longest range.
static double reach_of_images(const sheave_observer *observer) {
    double reach = 1;
    for (int i = 0; i < observer->sensors; i++)
        if (!isnan(observer->first_readings[i]))
            reach = fmax(reach, 2 * fabs(observer->first_readings[i]));
    return reach;
}

static void replace_with_last(Branching *branching, int slot) {
    sheave_observer *observer = branching->observer;
    int last = --branching->count;
    if (slot == last)
        return;
    branching->log_weights[slot] = branching->log_weights[last];
    memcpy(priors_of(observer, slot), priors_of(observer, last), sizeof(Prior) * (size_t)observer->states);
    memento_restore(observer, slot_memento(observer, last));
    hypothesis_store(observer, slot);
}

static int least_likely(const Branching *branching, int first) {
    int least = branching->count - 1;
    for (int slot = first; slot < branching->count; slot++)
        least = branching->log_weights[slot] < branching->log_weights[least] - 0.1 ? slot : least;
    return least;
}

// Seeks the mirror images of slot `found`, and keeps the likeliest in the slots up to `end`. A search that begins
// between two images can stop there, on neither. So when a far likelier estimate turns up, the search begins again from
// that.
static void seek_images(Branching *branching, int found, int end) {
    sheave_observer *observer = branching->observer;
    double reach = reach_of_images(observer);
    for (int side = 0; side < 2 * observer->states; side++) {
        int state = side / 2;
        if (!may_have_images(branching, state))
            continue;
        Prior *priors = memcpy(priors_of(observer, branching->count), priors_of(observer, found),
                               sizeof(Prior) * (size_t)observer->states);
        for (int i = 0; i < observer->states; i++) {
            if (!may_have_images(branching, i))
                continue;
            priors[i].value = slot_state(observer, found)[i];
            priors[i].firmness = START_UNSTATED;
        }
        priors[state].value += (side % 2 ? -1 : 1) * (observer->model->states[state].is_angle ? 2 : reach);
        if (try_priors(branching, priors))
            keep_if_new(branching, found);
        if (branching->log_weights[found] - branching->log_weights[branching->count - 1] < LEAST_ODDS) {
            replace_with_last(branching, found);
            side = -1;
        }
        if (branching->count > end)
            replace_with_last(branching, least_likely(branching, found));
    }
}

// Sectors come in the order 0, 1, 2 ... and then -1, -2 ..., so that a linkage can go on from its last pose.
static void pin_angles(const Branching *branching, int cell, Prior *priors) {
    for (int k = 0; k < branching->angle_count; k++, cell /= branching->sectors) {
        int sector = cell % branching->sectors, half = branching->sectors / 2;
        double width = branching->spans[k] / branching->sectors, shift = branching->sectors == 2 ? -0.5 : 0;
        double value = branching->centres[k] + width * (shift + (sector <= half ? sector : half - sector));
        priors[branching->angles[k]] = (Prior){value, width / 2, START_STATED, false};
    }
}

static void try_cell(Branching *branching, int cell, int end) {
    sheave_observer *observer = branching->observer;
    int slot = branching->count, sector = cell % branching->sectors;
    Prior *priors = memcpy(priors_of(observer, slot), observer->priors, sizeof(Prior) * (size_t)observer->states);
    bool goes_on = slot > 0 && sector > 0 && sector != branching->sectors / 2 + 1;
    for (int i = 0; goes_on && i < observer->states; i++)
        if (observer->model->states[i].looped && priors[i].firmness == START_GUESSED)
            priors[i].value = slot_state(observer, slot - 1)[i];
    pin_angles(branching, cell, priors);
    if (!try_priors(branching, priors))
        return;
    keep_if_new(branching, slot);
    seek_images(branching, slot, end);
}

// Slot 0 holds the plain start, which the sectors replace if any of them can be assembled.
static void explore(Branching *branching) {
    sheave_observer *observer = branching->observer;
    find_wide_angles(branching);
    keep_if_new(branching, 0);
    if (!branching->angle_count) {
        seek_images(branching, 0, slot_count(observer));
        return;
    }
    int cells = (int)pow(branching->sectors, branching->angle_count);
    branching->count = 0;
    for (int cell = 0; cell < cells; cell++)
        try_cell(branching, cell, branching->count + slot_count(observer) / cells);
    if (!branching->count) {
        memcpy(priors_of(observer, 0), observer->priors, sizeof(Prior) * (size_t)observer->states);
        branching->count = 1;
    }
}

// Keeps the estimate from before a START_SWINGING as one more hypothesis, in the last slot. A negative sd in its priors
// marks it as not assembled.
static void keep_incumbent(Branching *branching) {
    sheave_observer *observer = branching->observer;
    int slot = branching->count - (branching->count == slot_count(observer));
    memento_restore(observer, fork_of(observer));
    if (observer_finish_step(observer, branching->time, NULL) != SHEAVE_OK)
        return;
    hypothesis_store(observer, slot);
    for (int other = 0; other < slot; other++)
        branching->log_weights[other] = CONTRADICTING_ODDS;
    branching->log_weights[slot] = 0;
    branching->count = slot + 1;
    priors_of(observer, slot)->sd = -1;
}

static void begin_round(const Branching *branching) {
    sheave_observer *observer = branching->observer;
    Ranking *ranking = &observer->hypotheses->ranking;
    *ranking = (Ranking){.round = ranking->round + 1, .first_step = observer->ledger->steps};
    for (int slot = 0; slot < MOST_HYPOTHESES; slot++)
        ranking->log_weights[slot] = slot < branching->count ? branching->log_weights[slot] : -INFINITY;
    hypotheses_choose(observer, LEAST_ODDS);
    hypotheses_trace(observer);
}

// The recorder must see only the leader's step, so that step is taken again with the recorder attached.
static sheave_status retake_leader(const Branching *branching, sheave_error *error) {
    sheave_observer *observer = branching->observer;
    const Prior *priors = priors_of(observer, (int)observer->hypotheses->ranking.leader);
    memento_restore(observer, fork_of(observer));
    return priors->sd < 0 ? observer_finish_step(observer, branching->time, error)
                          : start_and_finish(observer, branching->kind, branching->time, priors, error);
}

sheave_status observer_branch(sheave_observer *observer, StartKind kind, int64_t time, sheave_error *error) {
    plan_start(observer, kind, time, observer->priors);
    if (slot_count(observer) == 1)
        return start_and_finish(observer, kind, time, observer->priors, error);

    Branching branching = {observer, kind, time, hypothesis_score(observer),
                           .plain = priors_of(observer, slot_count(observer) + 1)};
    Recorder *recorder = observer->recorder;
    observer->recorder = NULL;
    memento_save(observer, fork_of(observer));
    sheave_status status = start_and_finish(observer, kind, time, observer->priors, error);
    if (status == SHEAVE_OK) {
        for (int i = 0; i < observer->states; i++) {
            priors_of(observer, 0)[i] = observer->priors[i];
            priors_of(observer, slot_count(observer) + 1)[i] = assembled_prior(observer->assembler, i);
        }
        explore(&branching);
        if (kind == START_SWINGING)
            keep_incumbent(&branching);
        begin_round(&branching);
    }
    observer->recorder = recorder;
    return status == SHEAVE_OK && recorder ? retake_leader(&branching, error) : status;
}

bool observer_reopen(sheave_observer *observer, StartKind kind, int64_t time) {
    if (observer_branch(observer, kind, time, NULL) == SHEAVE_OK)
        return true;
    memento_restore(observer, fork_of(observer));
    return false;
}
