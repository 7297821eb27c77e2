// Decides which mistake, if any, is the culprit.
#include "analysis/culprits/search.h"

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/diagnosis/thresholds.h"

enum {
    FINALISTS = 3
};

// Some mistake always mimics a little of a model's other flaws. One that does not turn a doubtful run into a sound one
// must gain this much for each reading that it touches. A factor on a sensor also scales its noise, which the tuning
// makes up for only roughly.
static const double LEAST_GAIN = 0.04, LEAST_GAIN_OF_A_FACTOR = 0.15;

Judged judge_fully(Search *search, Attempt attempt) {
    attempt.noise = NULL;
    Findings findings = judge_attempt(search, &attempt);
    bool doubtful = findings_suggest_mistake(&findings) || findings_find(&findings, "failed") ||
                    findings_find(&findings, "frozen_sensor") || findings_find(&findings, "outliers");
    return (Judged){attempt, findings, .doubtful = doubtful};
}

static const Attempt *tuned(Search *search, Judged *own) {
    if (!own->tuned.curve)
        own->tuned = tune_attempt(search, own->attempt, INFINITY);
    return &own->tuned;
}

static double least_gain(const Search *search, const Mistake *mistake) {
    double readings = 0;
    if (mistake->kind == MISTAKE_DISTURBED)
        return LEAST_GAIN * (double)(search->rows - mistake->onset);
    FOR_EACH (channel, mistake->members)
        readings = fmax(readings, (double)search->readings[*channel]);
    bool scales_noise =
        mistake->kind == MISTAKE_SCALE && mistake->factor > 0 && channel_sensor(search, mistake->members.items[0]);
    return readings * (scales_noise ? LEAST_GAIN_OF_A_FACTOR : LEAST_GAIN);
}

// Whether some doubted sensor lies outside the mistake's channels. If the mistake mends that sensor too, it is doing
// more than a change of noise could.
static bool has_witness(const Search *search, const Judged *base, const Mistake *mistake) {
    for (int i = search->feed.inputs; mistake->kind < MISTAKE_STUCK && i < search->channels; i++) {
        bool member = false;
        FOR_EACH (channel, mistake->members)
            member |= *channel == i;
        FOR_EACH (finding, base->findings)
            if (!member && finding->grade >= GRADE_CARE &&
                texts_hold(&finding->subjects, channel_entry(search, i)->part))
                return true;
    }
    return false;
}

// A delay also drops a sensor's first readings, and may gain just by that: by missing a jolt at the start, say. This is
// the best score with those dropped and the others on time.
static double score_without_opening(Search *search, Attempt attempt) {
    Mistake *delay = last_mistake(&attempt);
    if (delay->kind != MISTAKE_DELAY || !channel_sensor(search, delay->members.items[0]))
        return -INFINITY;
    delay->only_drops = true;
    trace_attempt(search, &attempt, NULL);
    return tune_attempt(search, attempt, INFINITY).score;
}

// The readings of a sensor that is left out count as the mean of those before. This is how far that may err by chance,
// since the log-likelihood of a normal reading has the variance 1/2.
static double chance_gain(const Search *search, const Mistake *mistake) {
    if (mistake->kind != MISTAKE_ASTRAY)
        return 0;
    double all = (double)search->readings[mistake->members.items[0]];
    double before = fmax(all * (double)mistake->onset / (double)search->rows, 1);
    return CHANCE_SDS * (all - before) / sqrt(2 * before);
}

// Whether the attempt gains enough over the one that it ran against, and again when each has its best noise.
static bool holds_up(Search *search, Judged *base, Attempt attempt, const Culprit *culprit) {
    bool cures = base->doubtful && !culprit->mended.doubtful;
    double needed = fmax(DECISIVE, cures ? 0 : least_gain(search, last_mistake(&attempt)));
    if (!(culprit->gain > needed))
        return false;
    // A delay of every channel shows only against the start, which is more likely to be wrong.
    const Mistake *mistake = last_mistake(&attempt);
    if (mistake->kind == MISTAKE_DELAY && mistake->members.count == search->channels && !cures)
        return false;
    if (cures && has_witness(search, base, mistake))
        return true;
    double enough = tuned(search, base)->score + needed + chance_gain(search, mistake);
    if (!cures)
        enough = fmax(enough, score_without_opening(search, attempt) + needed);
    attempt.curve = attempt.noise ? attempt.curve : culprit->mended.attempt.curve;
    return tune_attempt(search, attempt, enough).score > enough;
}

static bool same_members(const Mistake *a, const Mistake *b) {
    bool same = a->kind == b->kind && a->members.count == b->members.count;
    for (int i = 0; same && i < a->members.count; i++)
        same = a->members.items[i] == b->members.items[i];
    return same;
}

// Mistakes that all end the doubt may differ only in how they suit the stated noise, as do a torque that is too large
// and an encoder that reads too little. So they are compared with the best noise for each.
static void settle_rivals(Search *search, const Attempt *others, int count, double least, Culprit *culprit) {
    Judged finalists[FINALISTS] = {culprit->mended};
    int found = 1, best = 0;
    for (int i = 0; i < count && i + 1 < FINALISTS && !culprit->mended.doubtful; i++) {
        Attempt other = others[i];
        if (!(other.score > least) || same_members(last_mistake(&other), last_mistake(&culprit->mended.attempt)))
            continue;
        finalists[found] = judge_fully(search, other);
        found += !finalists[found].doubtful;
    }
    for (int i = 1; i < found; i++)
        best = tuned(search, &finalists[i])->score > tuned(search, &finalists[best])->score + DECISIVE / 4 ? i : best;
    culprit->mended = finalists[best];
    for (int i = 0; i < found; i++)
        if (i != best && finalists[i].tuned.score > finalists[best].tuned.score - DECISIVE / 2)
            *PUSH(search->arena, culprit->rivals) = *last_mistake(&finalists[i].attempt);
}

// The best of the ranked attempts that holds up; `plain` is the score without any. It must leave nothing in doubt
// if `must_cure`, and otherwise something.
static bool pick_culprit(Search *search, Judged *base, const Attempts *ranked, double plain, bool must_cure,
                         Culprit *culprit) {
    int finalists = must_cure && base->doubtful ? 2 * FINALISTS : FINALISTS;
    for (int i = 0; i < ranked->count && i < finalists && ranked->items[i].score > plain + DECISIVE; i++) {
        *culprit = (Culprit){.mended = judge_fully(search, ranked->items[i]), .gain = ranked->items[i].score - plain};
        if (culprit->mended.doubtful == must_cure || !holds_up(search, base, ranked->items[i], culprit))
            continue;
        settle_rivals(search, ranked->items + i + 1, ranked->count - i - 1, plain + culprit->gain / 2, culprit);
        return true;
    }
    return false;
}

static Attempts raced(Search *search, Attempts attempts, const Attempt *plain, int *tried) {
    *tried += plain->noise ? 0 : attempts.count;
    race_attempts(search, &attempts, plain);
    for (int i = 0; i < attempts.count && i < FINALISTS && attempts.items[i].score > plain->score - DECISIVE / 4; i++)
        if (last_mistake(&attempts.items[i])->kind == MISTAKE_DELAY)
            refine_delay(search, &attempts.items[i]);
    rank_attempts(&attempts);
    return attempts;
}

// A factor that helps but leaves doubt may be near an unusual one, such as that of kilograms for newtons.
static bool find_odd_factor(Search *search, Judged *base, const Attempts *ranked, double plain, Culprit *culprit) {
    if (ranked->count == 0)
        return false;
    Attempt best = ranked->items[0];
    if (last_mistake(&best)->kind != MISTAKE_SCALE || !(best.score > plain + DECISIVE))
        return false;
    refine_factor(search, &best);
    return pick_culprit(search, base, &(Attempts){&best, 1, 1}, plain, true, culprit);
}

static bool race_mendable(Search *search, Judged *base, const Attempt *plain, Culprit *culprit, int *tried) {
    Attempts attempts = raced(search, mendable_mistakes(search, plain), plain, tried);
    bool cured = pick_culprit(search, base, &attempts, plain->score, true, culprit);
    if (cured || !base->doubtful)
        return cured;
    Attempts delays = plain->noise ? (Attempts){0} : raced(search, finer_delays(search, plain), plain, tried);
    return pick_culprit(search, base, &delays, plain->score, true, culprit) ||
           find_odd_factor(search, base, &attempts, plain->score, culprit) ||
           pick_culprit(search, base, &attempts, plain->score, false, culprit);
}

// Noise that is overstated hides mistakes, and favours any that makes the motion rougher. So unless a mistake clears
// the run at the stated levels, the search is repeated with the overstated levels lowered.
static bool find_mendable(Search *search, Judged *base, Culprit *culprit, int *tried) {
    bool found = race_mendable(search, base, &base->attempt, culprit, tried);
    if (found && !culprit->mended.doubtful)
        return true;
    Attempt calm = *tuned(search, base);
    double *noise = NEW(search->arena, double, search->model->noise_levels.count);
    bool lowered = false;
    for (int i = 0; calm.noise && i < search->model->noise_levels.count; i++) {
        noise[i] = fmin(calm.noise[i], 1);
        lowered |= noise[i] * noise[i] <= 1 / TOO_LARGE;
    }
    if (!lowered)
        return found;
    calm.noise = noise;
    trace_attempt(search, &calm, NULL);
    Culprit second;
    if (!race_mendable(search, base, &calm, &second, tried))
        return found;
    *culprit = second;
    return true;
}

// A sensor's standstill is a fault if the diagnosis saw it stop dead, if leaving it out ends the doubt, or if without
// it the model moves on, or the readings are likelier, decisively.
static bool find_stuck(Search *search, Judged *base, Culprit *culprit, int *tried) {
    Attempts attempts = stuck_sensors(search, &base->attempt);
    const Finding *frozen = findings_find(&base->findings, "frozen_sensor");
    *tried += attempts.count;
    score_attempts(search, attempts.items, attempts.count, search->rows, NULL);
    rank_attempts(&attempts);
    FOR_EACH (attempt, attempts) {
        const Mistake *mistake = last_mistake(attempt);
        bool seen = frozen && texts_hold(&frozen->subjects, channel_entry(search, mistake->members.items[0])->part);
        if (!base->doubtful && attempt->departure < CHANCE_SDS && !(attempt->score > base->attempt.score + DECISIVE))
            continue;
        *culprit = (Culprit){.mended = judge_fully(search, *attempt), .gain = attempt->score - base->attempt.score};
        if (seen || !culprit->mended.doubtful)
            return true;
    }
    return false;
}

static bool find_sudden(Search *search, Judged *base, Culprit *culprit, int *tried) {
    Attempts attempts = sudden_mistakes(search, &base->attempt, base->doubtful);
    *tried += attempts.count;
    score_attempts(search, attempts.items, attempts.count, search->rows, NULL);
    rank_attempts(&attempts);
    return pick_culprit(search, base, &attempts, base->attempt.score, true, culprit);
}

// Leaving a sensor out explains nearly anything, so a mistake that can be mended comes first if it ends the doubt.
bool find_culprit(Search *search, Judged *base, Culprit *culprit, int *tried) {
    bool frozen = findings_find(&base->findings, "frozen_sensor");
    if (frozen && find_stuck(search, base, culprit, tried))
        return true;
    Culprit mendable;
    bool found = find_mendable(search, base, &mendable, tried);
    if ((!found || mendable.mended.doubtful) &&
        ((!frozen && find_stuck(search, base, culprit, tried)) || find_sudden(search, base, culprit, tried)))
        return true;
    if (found)
        *culprit = mendable;
    return found;
}
