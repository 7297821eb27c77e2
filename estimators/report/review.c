// A run's review on the page: its lines, and what circles or vibrates.
#include "content.h"

#include "analysis/wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPANS_IN_WORDS = 4,
    MOST_SPECTRA = 24,
    RUNS_WITH_ALL_SPECTRA = 10, // later ones have two, or the page would grow without bound
};

// A centre that wanders by more than this many sizes, as under the ripple of a turning shaft, has no telling mean.
static const double TRAVELLING = 10;

static double seconds_of(int64_t time) {
    return (double)time / 1e9;
}

// ---- Lines ----

static const char *slack_in_words(Arena *arena, const Spans *spans) {
    const char *words = "";
    for (int i = 0; i < spans->count && i < SPANS_IN_WORDS; i++)
        words = arena_print(arena, "%s%s%.13g to %.13g s", words, i ? ", " : "", seconds_of(spans->items[i].from),
                            seconds_of(spans->items[i].to));
    return spans->count > SPANS_IN_WORDS
               ? arena_print(arena, "%s, … until %.13g s", words, seconds_of(spans->items[spans->count - 1].to))
               : words;
}

static void load_cell(Report *report, LargestLoad load, const char *unit, const char *otherwise) {
    if (load.value > 0)
        report_cell(report, "%s at %.13g s", uncertain_text(load.value, load.sd, unit).text, seconds_of(load.time));
    else
        report_cell(report, "%s", otherwise);
}

static void tabulate_lines(Report *report, Arena *arena, const Review *review) {
    bool snatched = false;
    FOR_EACH (line, review->lines)
        snatched |= line->snatches > 0;
    const char *note =
        snatched ? "± is one sd. A rigid line snaps taut in an instant, so its snatch is given as an impulse, "
                   "and is no part of its peak tension. Give the line a stiffness to learn that force."
                 : "± is one sd. A peak between two rows counts too.";
    report_table(report, "Lines", note,
                 snatched ? (const char *[]){"Line", "Peak tension", "Largest snatch", "Slack", "When slack", NULL}
                          : (const char *[]){"Line", "Peak tension", "Slack", "When slack", NULL});
    FOR_EACH (line, review->lines) {
        report_cell(report, "%s", line->name);
        load_cell(report, line->largest_tension, "N", "0 N");
        if (snatched)
            load_cell(report, line->largest_snatch, "N s", line->impulse < 0 ? "in its peak" : "none");
        if (line->spells)
            report_cell(report, "%" PRId64 " time%s, %s in all", line->spells, plural(line->spells),
                        amount_with(NO_PREFIX, line->slack_seconds, "s").text);
        else
            report_cell(report, "never");
        report_cell(report, "%s", line->spells ? slack_in_words(arena, &line->spans) : "-");
    }
    report_spans(report, "When lines were slack");
    FOR_EACH (line, review->lines)
        for (int i = 0; i < line->spans.count; i++)
            report_span(report, line->name, "slack", line->spans.items[i].from, line->spans.items[i].to);
}

// ---- Orbits and vibrations ----

// Where one body has all the mass, the centroid would only repeat it.
static bool moves_with_centroid(const Review *review, const CyclicSignal *signal) {
    if (!review->centroid || signal == review->centroid || !signal->is_point || !signal->count ||
        !review->centroid->count)
        return false;
    const Oscillation *own = signal->oscillations, *whole = review->centroid->oscillations;
    double difference = fabs(own->major - whole->major) + fabs(own->minor - whole->minor);
    for (int axis = 0; axis < 3; axis++)
        difference += signal->columns[axis] < 0 ? 0 : fabs(own->centre[axis] - whole->centre[axis]);
    return difference < 1e-4 * own->major;
}

// NULL for a signal that is not to be shown.
static const char *label_of(Arena *arena, const Review *review, const CyclicSignal *signal) {
    if (signal->count == 0)
        return NULL;
    if (signal != review->centroid)
        return moves_with_centroid(review, signal) ? arena_print(arena, "%s (the centroid)", signal->name)
                                                   : signal->name;
    FOR_EACH (other, review->signals)
        if (moves_with_centroid(review, other))
            return NULL;
    return "the centroid";
}

// So that nothing is printed as -0.00.
static double rounded(double value, int places) {
    return round(value * pow(10, places)) / pow(10, places) + 0.0;
}

static void motion_cell(Report *report, const CyclicSignal *signal, const Oscillation *found) {
    const char *motion = found->circles ? "circles about" : "swings along";
    const double *direction = found->direction;
    int along = -1;
    for (int axis = 0; axis < 3; axis++)
        along = fabs(direction[axis]) > 0.999 ? axis : along;
    if (!signal->is_point)
        report_cell(report, "oscillates");
    else if (along >= 0)
        report_cell(report, "%s %s%c", motion, !found->circles ? "" : direction[along] > 0 ? "+" : "−", 'x' + along);
    else
        report_cell(report, "%s (%.2f, %.2f, %.2f)", motion, rounded(direction[0], 2), rounded(direction[1], 2),
                    rounded(direction[2], 2));
}

static void centre_cell(Report *report, Arena *arena, const CyclicSignal *signal, const Oscillation *found,
                        Prefix prefix) {
    // A centre may lie far beyond the size, so it takes the size's prefix only if that makes the number shorter.
    prefix = prefix.factor < 1 ? prefix : NO_PREFIX;
    int places = (int)fmin(fmax(0, 1 - floor(log10(prefix.factor * found->major))), 12);
    const char *words = "";
    for (int axis = 0; axis < (signal->is_point ? 3 : 1); axis++)
        if (signal->columns[axis] >= 0)
            words = arena_print(arena, "%s%s%s%.*f", words, *words ? ", " : "",
                                signal->is_point ? (const char *[]){"x ", "y ", "z "}[axis] : "", places,
                                rounded(prefix.factor * found->centre[axis], places));
    report_cell(report, "%s %s%s", words, prefix.symbol, signal->unit);
}

static const char *steadiness_in_words(Arena *arena, const Oscillation *found, Prefix prefix, const char *unit) {
    Amount largest = amount_with(prefix, found->largest, unit),
           doubling = amount_text(M_LN2 / fabs(found->growth), "s");
    switch (found->steadiness) {
    case SIZE_GROWING:
        return arena_print(arena, "grows to %s, doubling in %s", largest.text, doubling.text);
    case SIZE_DYING:
        return arena_print(arena, "dies away from %s, halving in %s", largest.text, doubling.text);
    case SIZE_VARYING:
        return arena_print(arena, "varies by %.0f%%, up to %s", 100 * found->scatter, largest.text);
    default:
        return arena_print(arena, "steady within %.1f%%", 100 * found->scatter);
    }
}

// Like sizes share the prefix that suits the largest.
static Prefix prefix_of_sizes(const Review *review, const char *unit) {
    double largest = 0;
    FOR_EACH (signal, review->signals)
        if (signal->count && strcmp(signal->unit, unit) == 0)
            largest = fmax(largest, signal->oscillations[0].major);
    return prefix_for(largest, unit);
}

static void oscillation_cells(Report *report, Arena *arena, const CyclicSignal *signal, const Oscillation *found,
                              Prefix prefix) {
    const char *unit = signal->unit;
    motion_cell(report, signal, found);
    report_cell(report, "%.3g Hz", found->frequency);
    if (found->circles)
        report_cell(report, "%s × %s", amount_with(prefix, found->major, unit).text,
                    amount_with(prefix, found->minor, unit).text);
    else
        report_cell(report, "%s", amount_with(prefix, found->major, unit).text);
    report_cell(report, "%s", steadiness_in_words(arena, found, prefix, unit));
    if (found->wander > TRAVELLING * found->major) {
        report_cell(report, "travels");
        report_cell(report, "-");
    } else {
        double wander = rounded(found->wander / found->major, 4) * found->major;
        centre_cell(report, arena, signal, found, prefix);
        report_cell(report, "%s", amount_with(prefix, wander, unit).text);
    }
    report_cell(report, "%" PRId64, found->cycles);
}

// A point gets a row for each of its oscillations, and a scalar for its largest; the spectra mark them all.
static void tabulate_cycles(Report *report, Arena *arena, const Review *review) {
    report_table(
        report, "Orbits and vibrations",
        "The size is an amplitude, or an orbit's two half axes, as a mean over the cycles that are larger than two "
        "sds. An orbit turns by the right-hand rule. The centre's wander is an RMS distance.",
        (const char *[]){"Of", "Motion", "Frequency", "Size", "Steadiness", "Centre", "Wander", "Cycles", NULL});
    FOR_EACH (signal, review->signals) {
        const char *label = label_of(arena, review, signal);
        for (int i = 0; label && i < (signal->is_point ? signal->count : 1); i++) {
            report_cell(report, "%s", i ? "" : label);
            oscillation_cells(report, arena, signal, &signal->oscillations[i], prefix_of_sizes(review, signal->unit));
        }
    }
}

// The bands' frequencies if `axis` is -1, or else their amplitudes, as a string of numbers.
static json_t *spectrum_words(const Review *review, int signal, int axis) {
    char text[16 * BANDS], *end = text;
    for (int band = 0; band < BANDS; band++) {
        double amplitude = cycles_amplitude(review->cycles, signal, axis < 0 ? 0 : axis, band);
        if (!isnan(amplitude))
            end += sprintf(end, "%s%.3g", end > text ? " " : "", axis < 0 ? band_frequency(band) : amplitude);
    }
    return json_stringn(text, (size_t)(end - text));
}

static json_t *spectrum_json(Report *report, const Review *review, const CyclicSignal *signal, const char *label) {
    int index = (int)(signal - review->signals.items);
    json_t *curves = json_array(), *peaks = json_array();
    for (int axis = 0; axis < (signal->is_point ? 3 : 1); axis++)
        content_append(report, curves, spectrum_words(review, index, axis));
    for (int i = 0; i < signal->count; i++)
        content_append(report, peaks, content_number(signal->oscillations[i].frequency));
    return json_pack("{so so so so so}", "name", content_text(label), "unit", content_text(signal->unit), "frequencies",
                     spectrum_words(review, index, -1), "curves", curves, "peaks", peaks);
}

static void chart_spectra(Report *report, Arena *arena, const Review *review) {
    size_t most = json_array_size(json_object_get(report->root, "runs")) > RUNS_WITH_ALL_SPECTRA ? 2 : MOST_SPECTRA;
    content_block(report, "spectra", "Spectra");
    FOR_EACH (signal, review->signals) {
        const char *label = label_of(arena, review, signal);
        if (label && json_array_size(report->entries) < most)
            content_append(report, report->entries, spectrum_json(report, review, signal, label));
    }
}

// The paths show each orbit's centre, and the centroid's if that has a row of its own.
static void mark_paths(Arena *arena, ReportRun *run, const Review *review) {
    FOR_EACH (body, run->bodies)
        FOR_EACH (signal, review->signals) {
            if (!signal->is_point || strcmp(signal->name, body->name) != 0 || !label_of(arena, review, signal))
                continue;
            body->label = signal == review->centroid ? "the centroid" : body->name;
            body->circles = signal->oscillations[0].circles;
            memcpy(body->centre, signal->oscillations[0].centre, sizeof body->centre);
        }
}

typedef struct ShownReview {
    Report *report;
    const Review *review;
} ShownReview;

static void show_review(void *context) {
    Report *report = ((ShownReview *)context)->report;
    const Review *review = ((ShownReview *)context)->review;
    Arena *arena = &report->runs->arena;
    int found = 0;
    FOR_EACH (signal, review->signals)
        found += signal->count > 0;
    if (review->signals_left_out)
        report_fact(report, "Searched for cycles", "the first %d of %d", MOST_SIGNALS,
                    MOST_SIGNALS + review->signals_left_out);
    if (review->signals.count && !found)
        report_fact(report, "Orbits and vibrations", "none found");
    tabulate_lines(report, arena, review);
    tabulate_cycles(report, arena, review);
    chart_spectra(report, arena, review);
    mark_paths(arena, report->runs, review);
}

void report_review(Report *report, const Review *review) {
    if (report && !report->out_of_memory && review && review->rows > 0)
        report->out_of_memory |=
            arena_guard(&report->runs->arena, show_review, &(ShownReview){report, review}, NULL) != SHEAVE_OK;
}
