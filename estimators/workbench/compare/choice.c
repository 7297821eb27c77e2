// What a comparison recommends: which filter to choose, and what each sweep buys.
#include "workbench/compare/compare.h"

#include <math.h>

static bool is_filter(const Contender *entry) {
    return entry->kind == ENTRY_FILTER;
}

// Whether two filters have the same value on every axis but one, wherever it applies to both.
static bool differ_only_in(const Comparison *comparison, const Contender *a, const Contender *b, int axis) {
    for (int i = 0; i < comparison->axes.count; i++)
        if (i != axis && a->values[i] && b->values[i] && a->values[i] != b->values[i])
            return false;
    return true;
}

// ---- The choice ----

// Whether it is the same filter with the same settings of its own, in whichever scene.
static bool is_same_filter(const Comparison *comparison, const Contender *a, const Contender *b) {
    for (int i = 0; i < comparison->axes.count; i++)
        if (!comparison->scenes.items[a->scene].values[i] && a->values[i] != b->values[i])
            return false;
    return true;
}

static bool leads_in(Comparison *comparison, int scene, const Contender *chosen, Measure measure) {
    ContenderField field = field_of(comparison, scene), leaders = leaders_of(comparison, &field, measure);
    FOR_EACH (leader, leaders)
        if (is_same_filter(comparison, *leader, chosen))
            return true;
    return false;
}

// Simulated scenes have logs of their own, so there the advice is on the filter alone.
static void tell_choice(Comparison *comparison, Ruling *ruling, Measure measure) {
    Arena *arena = &comparison->arena;
    const Contender *best = ruling->best;
    int scenes = comparison->scenes.count, led = 0;
    bool apart = comparison->simulating && scenes > 1;
    ContenderField field = field_of(comparison, apart ? best->scene : ALL_SCENES);
    if (field.count < 2)
        return;
    for (int scene = 0; apart && scene < scenes; scene++)
        led += leads_in(comparison, scene, best, measure);
    const char *where =
        !apart          ? ""
        : led == scenes ? " at any of the swept values"
                        : arena_print(arena, " at %d of the %d swept values, the best of them included", led, scenes);
    ruling->choice = label_within(comparison, apart ? best->scene : ALL_SCENES, best);
    finding_add(arena, &ruling->findings, "choice", GRADE_GOOD, NULL,
                "Choose %s: no other filter has a clearly smaller %s%s.", ruling->choice,
                measure_names[measure].heading, where);
}

// ---- The sweeps ----

// The filters along one axis, in the order of its values, with all else as in the best filter that the axis bears on.
static ContenderField filters_along(Comparison *comparison, const Contender *best, int axis, Measure measure) {
    ContenderField borne = {0}, along = {0};
    FOR_EACH (entry, comparison->entries)
        if (is_filter(entry) && entry->values[axis] && entry->scene == best->scene &&
            !isnan(entry->spreads[measure].mean))
            *PUSH(&comparison->arena, borne) = entry;
    const Contender *base = best->values[axis] ? best : first_of_the_least(&borne, measure);
    for (int i = 0; base && i < comparison->axes.items[axis].values.count; i++)
        FOR_EACH (entry, comparison->entries)
            if (is_filter(entry) && entry->values[axis] == comparison->axes.items[axis].values.items[i] &&
                differ_only_in(comparison, entry, base, axis)) {
                *PUSH(&comparison->arena, along) = entry;
                break;
            }
    return along;
}

static void tell_gain(Comparison *comparison, Ruling *ruling, int axis) {
    Arena *arena = &comparison->arena;
    Measure measure = ruling->measure;
    ContenderField along = filters_along(comparison, ruling->best, axis, measure), scored = {0};
    const Contender *worst = NULL;
    FOR_EACH (entry, along) {
        double mean = (*entry)->spreads[measure].mean;
        if (isnan(mean))
            continue;
        *PUSH(arena, scored) = *entry;
        worst = !worst || mean > worst->spreads[measure].mean ? *entry : worst;
    }
    if (!worst || scored.count < 2)
        return;
    const Contender *least = first_of_the_least(&scored, measure);
    const char *key = axis_key(comparison, axis), *what = measure_names[measure].heading;
    if (!is_clearly_behind(comparison, worst, least, measure)) {
        finding_add(arena, &ruling->findings, "sweep_gain", GRADE_NOTE, NULL,
                    "The sweep of %s buys nothing clear in the %s of %s.", key, what, entry_name(comparison, least));
        return;
    }
    ContenderField leaders = leaders_of(comparison, &scored, measure);
    Texts alike = {0};
    FOR_EACH (leader, leaders)
        if (*leader != least)
            texts_add(arena, &alike, (*leader)->values[axis]);
    finding_add(arena, &ruling->findings, "sweep_gain", GRADE_NOTE, NULL,
                "From %s to %s, %s cuts the %s of %s from %s to %s%s.", worst->values[axis], least->values[axis], key,
                what, entry_name(comparison, least), mean_text(comparison, worst, measure).text,
                mean_text(comparison, least, measure).text,
                alike.count ? arena_print(arena, "; %s would do about as well", texts_in_words(arena, &alike)) : "");
}

void recommend(Comparison *comparison, Ruling *ruling) {
    tell_choice(comparison, ruling, ruling->measure);
    for (int axis = METHOD_AXES; axis < comparison->axes.count; axis++)
        tell_gain(comparison, ruling, axis);
}

// A mean, and its change from the row above, which may be NULL.
static void change_cells(Comparison *comparison, Report *report, const Contender *entry, const Contender *above,
                         Measure measure) {
    double mean = entry->spreads[measure].mean, ratio = above ? mean / above->spreads[measure].mean : NAN;
    report_cell(report, "%s", isnan(mean) ? "failed" : mean_text(comparison, entry, measure).text);
    if (!above || !isfinite(ratio))
        report_cell(report, "%s", "");
    else if (is_clearly_behind(comparison, entry, above, measure) ||
             is_clearly_behind(comparison, above, entry, measure))
        report_cell(report, "%+.0f%%", 100 * (ratio - 1));
    else
        report_cell(report, "none clear");
}

void tabulate_sweeps(Comparison *comparison, const Ruling *ruling, Report *report) {
    static const Measure measures[] = {MEASURE_ERROR + POSITION, MEASURE_ERROR + VELOCITY, MEASURE_STEP_TIME};
    const Measure *end = measures + sizeof measures / sizeof *measures;
    Arena *arena = &comparison->arena;
    for (int axis = METHOD_AXES; ruling->best && axis < comparison->axes.count; axis++) {
        ContenderField along = filters_along(comparison, ruling->best, axis, ruling->measure);
        if (along.count < 2)
            continue;
        Texts headings = {0};
        texts_add(arena, &headings, axis_key(comparison, axis));
        for (const Measure *measure = measures; measure < end; measure++)
            if (is_measured(comparison, *measure)) {
                texts_add(arena, &headings, measure_names[*measure].heading);
                texts_add(arena, &headings, "change");
            }
        report_table(report, arena_print(arena, "What %s buys", comparison->axes.items[axis].name),
                     arena_print(arena, "For %s, with any other sweep at its best. A change is from the row above.",
                                 entry_name(comparison, along.items[0])),
                     headings.items);
        for (int i = 0; i < along.count; i++) {
            report_cell(report, "%s", along.items[i]->values[axis]);
            for (const Measure *measure = measures; measure < end; measure++)
                if (is_measured(comparison, *measure))
                    change_cells(comparison, report, along.items[i], i ? along.items[i - 1] : NULL, *measure);
        }
    }
}
