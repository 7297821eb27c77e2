// Says what a comparison comes to.
#include "workbench/compare/compare.h"

#include "analysis/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const double NEES_DOUBTFUL = 4; // errors of twice the standard deviation

enum {
    MOST_PROBLEMS = 4,
    MOST_NAMES = 4,
    MOST_SCENES = 8
};

#define remark(comparison, ruling, kind, grade, ...)                                                                   \
    finding_add(&(comparison)->arena, &(ruling)->findings, (kind), (grade), NULL, __VA_ARGS__)

static double mean_of(const Contender *entry, Measure measure) {
    return entry->spreads[measure].mean;
}

// The filters that saw the same logs, and how they came out.
typedef struct Race {
    int scene; // or ALL_SCENES
    Measure measure;
    ContenderField field, leaders;
    const Contender *best; // a leader that also leads in position, or NULL if all failed
} Race;

static Race race_in(Comparison *comparison, int scene) {
    Measure measure = MEASURE_ERROR + (is_measured(comparison, MEASURE_ERROR + VELOCITY) ? VELOCITY : POSITION);
    Race race = {scene, measure, .field = field_of(comparison, scene)};
    race.leaders = leaders_of(comparison, &race.field, measure);
    ContenderField in_both = leaders_of(comparison, &race.leaders, MEASURE_ERROR + POSITION);
    race.best = first_of_the_least(&in_both, measure);
    return race;
}

static const char *leaders_in_words(Comparison *comparison, const Race *race) {
    Arena *arena = &comparison->arena;
    const char *words = "";
    for (int i = 0; i < race->leaders.count && i < MOST_NAMES; i++)
        words = arena_print(arena, "%s%s%s", words, i ? "; " : "",
                            label_within(comparison, race->scene, race->leaders.items[i]));
    int more = race->leaders.count - MOST_NAMES;
    return more > 0 ? arena_print(arena, "%s; and %d more", words, more) : words;
}

static const char *outcome_of(Comparison *comparison, const Race *race) {
    Arena *arena = &comparison->arena;
    if (!race->best)
        return "Every filter failed.";
    if (isnan(mean_of(race->best, race->measure)))
        return "Without a truth there are no errors to compare; give --truth.";
    const char *label = label_within(comparison, race->scene, race->best), *what = measure_names[race->measure].heading;
    Amount amount = mean_text(comparison, race->best, race->measure);
    if (race->field.count == 1)
        return arena_print(arena, "%s has a %s of %s.", label, what, amount.text);
    if (race->leaders.count == 1)
        return arena_print(arena, "Of the filters, %s has the smallest %s: %s.", label, what, amount.text);
    if (race->leaders.count == race->field.count)
        return arena_print(arena, "No filter is clearly ahead: %d tie at a %s of about %s.", race->leaders.count, what,
                           amount.text);
    return arena_print(arena, "%d filters tie for the smallest %s, about %s: %s.", race->leaders.count, what,
                       amount.text, leaders_in_words(comparison, race));
}

static void name_the_quickest(Comparison *comparison, Ruling *ruling, const Race *race) {
    ContenderField quickest = leaders_of(comparison, &race->leaders, MEASURE_STEP_TIME);
    if (race->leaders.count > 1 && quickest.count == 1)
        remark(comparison, ruling, "quickest", GRADE_NOTE, "The quickest of those that tie is %s, at %s a step.",
               entry_label(comparison, quickest.items[0]),
               mean_text(comparison, quickest.items[0], MEASURE_STEP_TIME).text);
}

// Another program's result belongs to every scene.
static bool competes_with(const Contender *other, const Contender *filter) {
    return other->kind == ENTRY_RIVAL || (other->kind == ENTRY_TRACKER && other->scene == filter->scene);
}

static void set_against(Comparison *comparison, Ruling *ruling, const Race *race, const Contender *other) {
    Texts ratios = {0};
    bool behind = false, ahead = false;
    for (Measure measure = MEASURE_ERROR; measure < MEASURE_ERROR + VECTORS; measure++) {
        double ratio = mean_of(race->best, measure) / mean_of(other, measure);
        bool worse = is_clearly_behind(comparison, race->best, other, measure);
        bool better = is_clearly_behind(comparison, other, race->best, measure);
        behind |= worse;
        ahead |= better;
        if (isfinite(ratio))
            texts_add(&comparison->arena, &ratios,
                      arena_print(&comparison->arena, "%s times the %s%s", ratio_text(ratio).text,
                                  measure_names[measure].heading, worse || better ? "" : " (no clear difference)"));
    }
    Grade grade = ahead ? GRADE_GOOD : GRADE_NOTE;
    if (ratios.count)
        remark(comparison, ruling, "against_rival", behind ? GRADE_CARE : grade, "Against %s, %s has %s.",
               other->kind == ENTRY_TRACKER ? "the tuned tracker" : other->name, entry_label(comparison, race->best),
               texts_in_words(&comparison->arena, &ratios));
}

// Each remark names its scene, since the page sorts them by tone.
static void judge_best(Comparison *comparison, Ruling *ruling, const Race *race) {
    const Contender *best = race->best;
    name_the_quickest(comparison, ruling, race);
    FOR_EACH (other, comparison->entries)
        if (competes_with(other, best))
            set_against(comparison, ruling, race, other);
    double nees = fmax(mean_of(best, MEASURE_NEES + POSITION), mean_of(best, MEASURE_NEES + VELOCITY));
    if (nees > NEES_DOUBTFUL)
        remark(comparison, ruling, "narrow_error_bars", GRADE_CARE,
               "The error bars of %s are too narrow: the NEES is %s, and should be near 1.",
               entry_label(comparison, best), ratio_text(nees).text);
}

// Simulated scenes have logs of their own, so across them the finest encoder would always win.
static void judge_scenes(Comparison *comparison, Ruling *ruling) {
    ruling->headline = "The sweep may change the logs, so the filters are ranked within each of its values.";
    for (int scene = 0; scene < comparison->scenes.count && scene < MOST_SCENES; scene++) {
        Race race = race_in(comparison, scene);
        remark(comparison, ruling, "scene_leader", race.best ? GRADE_NOTE : GRADE_UNRELIABLE, "With %s: %s",
               scene_label(comparison, scene), outcome_of(comparison, &race));
        if (race.best)
            judge_best(comparison, ruling, &race);
    }
    if (comparison->scenes.count > MOST_SCENES)
        remark(comparison, ruling, "more_scenes", GRADE_NOTE, "The table has the other %d.",
               comparison->scenes.count - MOST_SCENES);
}

static void tell_of_equal_seeds(Comparison *comparison, Ruling *ruling, Measure measure) {
    FOR_EACH (entry, comparison->entries)
        if (entry->spreads[measure].sd > 0)
            return;
    if (ruling->best->spreads[measure].sd == 0)
        remark(comparison, ruling, "equal_seeds", GRADE_CARE,
               "Every seed gave the same log. To vary them, set simulate.disturbances to true, or give the start an sd "
               "and set simulate.random_start, or give a parameter an sd and use --mismatch.");
}

static void tell_of_missing_rates(Comparison *comparison, Ruling *ruling) {
    FOR_EACH (target, comparison->scoring.targets)
        if (target->vector == VELOCITY && target->integral < 0) {
            remark(comparison, ruling, "no_baseline_rate", GRADE_NOTE,
                   "The baselines have no velocity error, since they do not know what %s is the rate of. They pair "
                   "names such as vx and x, rate and angle, or an output NAME_rate and NAME.",
                   target->name);
            return;
        }
}

static bool fails_alike(const Contender *a, const Contender *b) {
    return a->failures && b->failures && strcmp(a->first_failure->problem, b->first_failure->problem) == 0;
}

// Each problem is told once, with the first entry that had it.
static void tell_failures(Comparison *comparison, Ruling *ruling) {
    int told = 0;
    FOR_EACH (entry, comparison->entries) {
        int earlier = 0, later = 0;
        FOR_EACH (other, comparison->entries)
            *(other < entry ? &earlier : &later) += other != entry && fails_alike(entry, other);
        if (!entry->failures || earlier || told++ >= MOST_PROBLEMS)
            continue;
        Arena *arena = &comparison->arena;
        const Simulating *simulating = comparison->simulating;
        int64_t seed = simulating ? simulating->first_seed + (entry->first_failure - entry->attempts) : 0;
        remark(comparison, ruling, "estimator_failed", entry->kind == ENTRY_FILTER ? GRADE_CARE : GRADE_NOTE,
               "%s%s failed%s: %s", entry_label(comparison, entry),
               later ? arena_print(arena, " and %d more", later) : "",
               simulating ? arena_print(arena, " on seed %" PRId64, seed) : "", entry->first_failure->problem);
    }
    if (told > MOST_PROBLEMS)
        remark(comparison, ruling, "estimator_failed", GRADE_CARE, "There are further failures; -o lists them all.");
}

// An estimator that is scored on other moments has had an easier or a harder task.
static void tell_coverage(Comparison *comparison, Ruling *ruling) {
    int64_t most = ruling->best->attempts[0].marks.moments;
    FOR_EACH (entry, comparison->entries) {
        int64_t moments = entry->attempts[0].marks.moments;
        if (competes_with(entry, ruling->best) && !entry->failures && (double)moments < 0.9 * (double)most)
            remark(comparison, ruling, "fewer_moments", GRADE_CARE,
                   "%s was scored at only %" PRId64 " moments, and the filters at %" PRId64 ".", entry->name, moments,
                   most);
    }
}

Ruling rule_on_comparison(Comparison *comparison) {
    bool apart = comparison->simulating && comparison->scenes.count > 1;
    Race race = race_in(comparison, apart ? 0 : ALL_SCENES);
    for (int scene = 1; apart && scene < comparison->scenes.count; scene++) {
        Race other = race_in(comparison, scene);
        if (other.best && (!race.best || mean_of(other.best, race.measure) < mean_of(race.best, race.measure)))
            race = other;
    }
    Ruling ruling = {.headline = outcome_of(comparison, &race), .best = race.best, .measure = race.measure};
    if (race.best && !isnan(mean_of(race.best, race.measure))) {
        recommend(comparison, &ruling);
        if (apart)
            judge_scenes(comparison, &ruling);
        else
            judge_best(comparison, &ruling, &race);
        tell_of_equal_seeds(comparison, &ruling, race.measure);
        tell_of_missing_rates(comparison, &ruling);
        tell_coverage(comparison, &ruling);
    }
    tell_failures(comparison, &ruling);
    return ruling;
}
