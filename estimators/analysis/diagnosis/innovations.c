// Whether the readings agree with the model. If they do, each sensor's innovations over their sds are white noise of
// variance 1, and so is the sum of any n of them over the root of n.
#include "analysis/diagnosis/tallies.h"

#include <inttypes.h>

// Each is a multiple of the one before.
static const int64_t SPAN_LENGTHS[SPANS] = {16, 128, 1024};

// A count that agreed with its prediction is summed as 0. In creeping motion only unexpected counts give updates, and
// that selection alone would look like a bias.
static void add_to_spans(Innovations *own, double ratio) {
    own->sum += ratio;
    own->summed++;
    for (int k = 0; k < SPANS && own->summed % SPAN_LENGTHS[k] == 0; k++) {
        double sum = own->sum - own->spans[k].start;
        own->spans[k].squares += sum * sum / (double)SPAN_LENGTHS[k];
        own->spans[k].start = own->sum;
    }
}

static void watch_upsets(Innovations *own, double square, int64_t time) {
    own->recent = recent_mean(own->recent, square);
    if (own->recent < TOO_LARGE) {
        own->calm_time = time;
        own->upset = own->far_off = false;
    } else if (own->upset) {
        own->far_off |= own->recent > FAR_TOO_LARGE;
    } else if (exceeds(2 * RECENT * own->recent, 2 * RECENT, TOO_LARGE)) {
        own->upset = true;
        own->latest_upset = own->calm_time;
        if (own->upsets++ == 0)
            own->first_upset = own->calm_time;
    }
}

static void add_innovation(Innovations *own, double ratio) {
    double tame = ratio > WILD_SDS ? WILD_SDS : ratio < -WILD_SDS ? -WILD_SDS : ratio;
    own->count++;
    own->within_two += fabs(ratio) <= 2;
    own->wild += tame != ratio;
    own->squares += ratio * ratio;
    own->tame_squares += tame * tame;
    add_to_spans(own, tame);
}

void watch_innovations(Diagnosis *diagnosis) {
    const sheave_observer *observer = diagnosis->observer;
    diagnosis->largest_nis = 0;
    diagnosis->was_calm = true;
    for (int i = 0; i < observer->sensors; i++) {
        const Track *track = &observer->tracks[i];
        Innovations *own = &diagnosis->innovations[i];
        if (diagnosis->steps == 0)
            own->calm_time = diagnosis->time;
        diagnosis->was_calm &= own->recent < TOO_LARGE;
        own->discounted += track->outcome == SHEAVE_READING_USED && 1 - track->discount < 1 / TOO_LARGE;
        own->readings += track->outcome != SHEAVE_READING_NONE;
        own->rejections += track->outcome == SHEAVE_READING_REJECTED;
        own->resets += track->outcome == SHEAVE_READING_ZEROED && observer->ledger->events & SHEAVE_EVENT_RESET;
        if (track->outcome == SHEAVE_READING_AGREED) {
            watch_upsets(own, 0, diagnosis->time);
            add_to_spans(own, 0);
        }
        if (track->outcome != SHEAVE_READING_USED)
            continue;
        double ratio = track->innovation / sqrt(track->innovation_variance);
        add_innovation(own, ratio);
        watch_upsets(own, ratio * ratio, diagnosis->time);
        if (ratio * ratio > diagnosis->largest_nis)
            diagnosis->largest_nis = ratio * ratio;
    }
}

// ---- What one sensor's innovations show ----

typedef enum Agreement {
    UNREAD,
    UNJUDGED,
    DISAGREES,
    UPSET,
    SPIKY,
    NOISY,
    BIASED,
    CORRELATED,
    QUIET,
    AGREES,
    AGREEMENTS
} Agreement;

// The variance of the blocks' sums, at the length where it is largest beyond chance; or 0.
static double persistence(const Innovations *own) {
    double largest = 0;
    for (int k = 0; k < SPANS; k++) {
        double blocks = floor((double)own->summed / (double)SPAN_LENGTHS[k]);
        if (exceeds(own->spans[k].squares, blocks, TOO_LARGE))
            largest = fmax(largest, own->spans[k].squares / blocks);
    }
    return largest;
}

// The figure is a ratio of sds, or for spikes their number.
static Agreement agreement_of(const Innovations *own, double *figure) {
    double count = (double)own->count, mean = own->sum / count, persistent = persistence(own);
    *figure = sqrt(own->squares / count);
    if (own->readings == 0)
        return UNREAD;
    bool mostly_wild = (double)own->wild > LARGE_SHARE * count;
    if (mostly_wild && exceeds(own->squares, count, FAR_TOO_LARGE))
        return DISAGREES;
    if (own->count < FEWEST_JUDGED)
        return UNJUDGED;
    if (exceeds(own->tame_squares, count, TOO_LARGE))
        return own->squares > FAR_TOO_LARGE * count ? DISAGREES : NOISY;
    if (own->upsets)
        return UPSET;
    if (exceeds(own->squares, count, TOO_LARGE)) {
        *figure = (double)own->wild;
        return own->wild ? SPIKY : NOISY;
    }
    if (persistent > 0) {
        // A bias accounts for most of the shortest blocks' variance.
        bool biased = 2 * own->sum * own->sum / (double)own->summed > own->spans[0].squares;
        *figure = biased ? fabs(mean) : sqrt(persistent);
        return biased ? BIASED : CORRELATED;
    }
    return own->squares * mean_square_quantile(count, CHANCE_SDS) < TOO_SMALL * count ? QUIET : AGREES;
}

const char *diagnosis_of_sensor(const Diagnosis *diagnosis, int sensor) {
    static const char *const WORDS[] = {[UNREAD] = "no readings",
                                        [UNJUDGED] = "too few updates to judge",
                                        [DISAGREES] = "disagrees with the model",
                                        [UPSET] = "disagrees with the model at times",
                                        [SPIKY] = "has wild readings",
                                        [NOISY] = "noisier than the model says",
                                        [BIASED] = "lies to one side of the model",
                                        [CORRELATED] = "strays from the model for long",
                                        [QUIET] = "quieter than the model says",
                                        [AGREES] = "agrees with the model"};
    double figure;
    return diagnosis->logging[sensor].frozen ? "froze" : WORDS[agreement_of(&diagnosis->innovations[sensor], &figure)];
}

bool diagnosis_disagrees_now(const Diagnosis *diagnosis, int sensor) {
    return diagnosis->innovations[sensor].far_off;
}

// ---- Findings ----

static void sort_sensors(const Judging *judging, Suspects groups[AGREEMENTS]) {
    for (Agreement agreement = 0; agreement < AGREEMENTS; agreement++)
        groups[agreement] = (Suspects){.list = SHEAVE_SENSORS};
    for (int i = 0; i < judging->diagnosis->observer->sensors; i++) {
        double figure;
        Agreement agreement = agreement_of(&judging->diagnosis->innovations[i], &figure);
        if (!judging->diagnosis->observer->tracks[i].disabled)
            suspect(judging, &groups[agreement], i, isnan(figure) ? 0 : figure);
    }
}

static void tell_upsets(const Judging *judging, const Suspects *upset) {
    const Innovations *all = judging->diagnosis->innovations;
    int64_t first = INT64_MAX, latest = INT64_MIN, spells = 0;
    FOR_EACH (one, upset->ranked) {
        first = all[one->index].first_upset < first ? all[one->index].first_upset : first;
        latest = all[one->index].latest_upset > latest ? all[one->index].latest_upset : latest;
        spells = all[one->index].upsets > spells ? all[one->index].upsets : spells;
    }
    int64_t time = judging->live ? latest : first;
    began_at(finding_add(judging->arena, judging->findings, "brief_disagreement", GRADE_CARE,
                         suspect_parts(judging, upset),
                         "The readings of %s were far from their predictions for a while, from %s%s. Something "
                         "happened that the model lacks.",
                         suspect_names(judging, upset), moment(judging, time),
                         spells > 1 ? arena_print(judging->arena, " (%" PRId64 " times in all)", spells) : ""),
             time);
}

static void judge_sizes(const Judging *judging, const Suspects groups[AGREEMENTS]) {
    static const struct {
        Agreement agreement;
        Grade grade;
        const char *kind, *before, *after;
    } TEXTS[] = {{DISAGREES, GRADE_UNRELIABLE, "disagreement", "miss their predictions by",
                  "times what the noise levels allow."},
                 {NOISY, GRADE_CARE, "noisy", "miss their predictions by",
                  "times what the noise levels allow, so the error bars are too narrow."},
                 {BIASED, GRADE_CARE, "biased", "lie to one side of their predictions, by",
                  "sd on average. A dimension, a zero or a steady force is wrong, and the error bars leave that out."},
                 {CORRELATED, GRADE_CARE, "correlated",
                  "stay on one side of their predictions for long: their slow error is",
                  "times what the noise levels allow. The model lacks something, and the error bars leave that out."},
                 {SPIKY, GRADE_CARE, "outliers", "are wild in",
                  "of the rows, and the estimate followed them. Set filter.robust or filter.gate."}};
    for (size_t i = 0; i < sizeof TEXTS / sizeof *TEXTS; i++) {
        const Suspects *group = &groups[TEXTS[i].agreement];
        if (group->ranked.count)
            finding_add(judging->arena, judging->findings, TEXTS[i].kind, TEXTS[i].grade, suspect_parts(judging, group),
                        "The readings of %s %s %s %s", suspect_names(judging, group), TEXTS[i].before,
                        suspect_figure(judging, group), TEXTS[i].after);
    }
}

static void judge_rejections(const Judging *judging) {
    Suspects rejected = {.list = SHEAVE_SENSORS}, reset = {.list = SHEAVE_SENSORS};
    int64_t rejections = 0;
    Grade grade = GRADE_NOTE;
    for (int i = 0; i < judging->diagnosis->observer->sensors; i++) {
        const Innovations *own = &judging->diagnosis->innovations[i];
        double share = (double)own->rejections / (double)own->readings;
        rejections += own->rejections;
        if (own->rejections)
            suspect(judging, &rejected, i, 100 * share);
        if (own->rejections >= FEWEST_JUDGED && share > SOME_SHARE && grade != GRADE_UNRELIABLE)
            grade = share > LARGE_SHARE ? GRADE_UNRELIABLE : GRADE_CARE;
        if (own->resets)
            suspect(judging, &reset, i, (double)own->resets);
    }
    if (rejections)
        finding_add(judging->arena, judging->findings, "rejections", grade, suspect_parts(judging, &rejected),
                    "The filter rejected %" PRId64 " reading%s of %s: %s%% of a sensor's readings.", rejections,
                    plural(rejections), suspect_names(judging, &rejected), suspect_figure(judging, &rejected));
    if (reset.ranked.count)
        finding_add(judging->arena, judging->findings, "counter_reset", GRADE_NOTE, suspect_parts(judging, &reset),
                    "The count of %s was reset, and took a new zero.", suspect_names(judging, &reset));
}

// filter.robust is meant for a sensor that is often wild, so it takes a large share to raise a doubt.
static void judge_discounts(const Judging *judging) {
    Suspects discounted = {.list = SHEAVE_SENSORS};
    for (int i = 0; i < judging->diagnosis->observer->sensors; i++) {
        const Innovations *own = &judging->diagnosis->innovations[i];
        if (own->discounted >= FEWEST_JUDGED && (double)own->discounted > SOME_SHARE * (double)own->readings)
            suspect(judging, &discounted, i, 100 * (double)own->discounted / (double)own->readings);
    }
    double share = discounted.ranked.count ? discounted.ranked.items->figure / 100 : 0;
    if (share > 0)
        finding_add(judging->arena, judging->findings, "discounted",
                    share > 0.5           ? GRADE_UNRELIABLE
                    : share > LARGE_SHARE ? GRADE_CARE
                                          : GRADE_NOTE,
                    suspect_parts(judging, &discounted), "filter.robust all but ignored %s%% of the readings of %s.",
                    suspect_figure(judging, &discounted), suspect_names(judging, &discounted));
}

void judge_innovations(const Judging *judging) {
    Suspects groups[AGREEMENTS];
    sort_sensors(judging, groups);
    judge_sizes(judging, groups);
    if (groups[UPSET].ranked.count)
        tell_upsets(judging, &groups[UPSET]);
    judge_rejections(judging);
    judge_discounts(judging);
    for (Agreement agreement = DISAGREES; agreement <= CORRELATED && !judging->live; agreement++) {
        if (agreement == SPIKY || groups[agreement].ranked.count == 0)
            continue;
        judge_noiseless(judging, worst(&groups[agreement]));
        break;
    }
}

void judge_agreement(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    Suspects groups[AGREEMENTS];
    sort_sensors(judging, groups);
    int64_t judged = 0, within = 0, readings = 0;
    for (int i = 0; i < diagnosis->observer->sensors; i++) {
        judged += diagnosis->innovations[i].count;
        within += diagnosis->innovations[i].within_two;
        readings += diagnosis->innovations[i].readings - diagnosis->innovations[i].rejections;
    }
    if (findings_verdict(judging->findings) != VERDICT_SOUND)
        return;
    if (readings < FEWEST_JUDGED || diagnosis->steps < FEWEST_JUDGED) {
        finding_add(judging->arena, judging->findings, "unjudged", GRADE_CARE, NULL,
                    "There are too few readings to tell whether the model fits.");
        return;
    }
    if (groups[QUIET].ranked.count)
        finding_add(judging->arena, judging->findings, "quiet", GRADE_NOTE, suspect_parts(judging, &groups[QUIET]),
                    "The readings of %s lie much nearer their predictions than the noise levels expect, so the error "
                    "bars may be wider than they need be.",
                    suspect_names(judging, &groups[QUIET]));
    finding_add(judging->arena, judging->findings, "agreement", GRADE_GOOD, NULL,
                "The readings agree with the model: %.1f%% of the innovations lie within two standard deviations.%s",
                judged ? 100 * (double)within / (double)judged : 100,
                findings_find(judging->findings, "truth_agrees")
                    ? ""
                    : " Without a truth, a mistake that changes no reading, such as a wrong wheel radius on a rig with "
                      "only wheel encoders, cannot be seen.");
}
