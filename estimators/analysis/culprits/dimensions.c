// Looks for one wrong number in the model: a length, a mass, a gear ratio, or a sensor's zero. Each number in turn is
// moved to where the readings are likeliest. Only the numbers that lead go on to a finer search.
#include "analysis/culprits/search.h"

#include "analysis/diagnosis/thresholds.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SUSPECTS = 60,
    FINALISTS = 4
};

// How many numbers go into each round, and how many more values each may try there.
static const struct { int suspects, tries; } ROUNDS[] = {{MOST_SUSPECTS, 5}, {2 * FINALISTS, 8}, {FINALISTS, 16}};

// A sign, a decimal point or a prefix such as milli, which no search by small steps would reach.
static const double SLIPS[] = {-1, 0.1, 10, 1e-2, 1e2, 1e-3, 1e3};

// The first step, as a share of the number. For a stated 0 it is a share of 1, and for a sensor's zero, of the range of
// its readings.
static const double FIRST_STEP = 0.04;

// A step that changes the log-likelihood by less than this ends the search.
static const double FLAT = 0.05;

typedef struct SuspectNumber {
    const char *path, *part;
    double stated, value, step;
    Attempt attempt; // with that value
    Judged judged;
} SuspectNumber;
typedef LIST(SuspectNumber) SuspectNumbers;

// ---- The numbers ----

static void add_suspect(Arena *arena, SuspectNumbers *suspects, const char *path, const char *part, double stated,
                        double size) {
    if (size > 0 && suspects->count < MOST_SUSPECTS)
        *PUSH(arena, *suspects) = (SuspectNumber){path, part, stated, stated, .step = FIRST_STEP * size};
}

typedef struct NumberReading {
    Arena *arena;
    const Node *node;
    double value;
} NumberReading;

static void read_as_number(void *context) {
    NumberReading *reading = context;
    reading->value = node_number(reading->arena, reading->node);
}

// NaN for a word, and for an expression of other parts.
static double number_in(Arena *arena, const Node *node) {
    NumberReading reading = {arena, node, NAN};
    sheave_error error;
    sheave_status status = arena_guard(arena, read_as_number, &reading, &error);
    insist(arena, status == SHEAVE_BAD_INPUT ? SHEAVE_OK : status, &error);
    return reading.value;
}

// Noise, starts and settings are no dimensions, and what has an sd beside its value is estimated or was fitted.
static void add_numbers(Arena *arena, SuspectNumbers *suspects, const Node *node, const char *part, bool zeros) {
    static const char *const OTHER_KEYS =
        "sd white walk slip unknown acceleration angular_acceleration start gate modulus period segments smoothing "
        "min max datum axis normal";
    double stated = node->kind == NODE_TEXT ? number_in(arena, node) : NAN;
    add_suspect(arena, suspects, node->path, part, stated, zeros ? stated == 0 : fabs(stated));
    for (int i = 0; i < node->count && !(node_get(node, "value") && node_get(node, "sd")); i++)
        if (node->kind == NODE_LIST || !node_is_among(node->keys[i], OTHER_KEYS))
            add_numbers(arena, suspects, node->items[i], part, zeros);
}

static double range_of_readings(const Search *search, int channel) {
    const Sensor *sensor = channel_sensor(search, channel);
    double low = INFINITY, high = -INFINITY;
    for (int64_t index = 0; index < search->rows; index++) {
        const Cell *cell = &recording_row(search->log, index).cells[channel];
        double value = !cell->present ? NAN : sensor->counts ? (double)cell->count * sensor->step : cell->value;
        low = fmin(low, value);
        high = fmax(high, value);
    }
    return high - low;
}

static void add_stated(const Search *search, SuspectNumbers *suspects, bool zeros) {
    static const char *const SECTIONS[] = {"parameters", "bodies", "elements", "sensors"};
    for (size_t i = 0; i < sizeof SECTIONS / sizeof *SECTIONS; i++) {
        const Node *section = node_get(search->model->document->root, SECTIONS[i]);
        for (int k = 0; section && k < section->count; k++)
            add_numbers(search->arena, suspects, section->items[k], section->keys[k]->text, zeros);
    }
}

// A stated 0 is the least likely to be wrong, so those come last.
static SuspectNumbers list_suspects(const Search *search) {
    const Node *root = search->model->document->root;
    SuspectNumbers suspects = {0};
    add_stated(search, &suspects, false);
    for (int i = search->feed.inputs; i < search->channels; i++) {
        const char *name = channel_entry(search, i)->name;
        const Node *own = node_get(node_get(root, "sensors"), name);
        if (own && !node_get(own, "offset") && !channel_sensor(search, i)->unknown_zero)
            add_suspect(search->arena, &suspects, arena_print(search->arena, "%s.offset", own->path), name, 0,
                        range_of_readings(search, i));
    }
    add_stated(search, &suspects, true);
    return suspects;
}

// ---- The model with one number changed ----

typedef struct AlteredModel {
    Search search;
    SuspectNumber *suspect;
    Attempt attempt;
    double enough;
} AlteredModel;

static const char *setting_of(Arena *arena, const SuspectNumber *suspect, double value) {
    return arena_print(arena, "%s=%.5g", suspect->path, value);
}

// Does the work with the variant as its context. A value that the model refuses leaves the score at -INFINITY.
static Attempt with_value(Search *search, SuspectNumber *suspect, double value, void (*work)(void *), double enough) {
    AlteredModel variant = {*search, suspect, {.score = -INFINITY}, enough};
    Texts settings = study_settings(search->arena, search->study);
    study_drop_tolerances(search->arena, search->study, &settings);
    texts_add(search->arena, &settings, setting_of(search->arena, suspect, value));
    sheave_model *model = NULL;
    sheave_error error;
    sheave_status status = study_load(search->study, &settings, &model, &error);
    variant.search.model = model;
    if (status == SHEAVE_OK)
        status = arena_guard(search->arena, work, &variant, &error);
    sheave_model_free(model);
    search->passes = variant.search.passes;
    insist(search->arena, status == SHEAVE_BAD_INPUT && !model ? SHEAVE_OK : status, &error);
    return variant.attempt;
}

static void score_variant(void *context) {
    AlteredModel *variant = context;
    trace_attempt(&variant->search, &variant->attempt, &variant->suspect->attempt);
}

static void judge_variant(void *context) {
    AlteredModel *variant = context;
    Judged *kept = &variant->suspect->judged, judged = judge_fully(&variant->search, variant->attempt);
    *kept = (Judged){judged.attempt, .doubtful = judged.doubtful};
    findings_merge(variant->search.arena, &kept->findings, &judged.findings); // they must outlive the variant's model
}

static void tune_variant(void *context) {
    AlteredModel *variant = context;
    variant->attempt = tune_attempt(&variant->search, variant->suspect->judged.attempt, variant->enough);
}

// ---- The search ----

// Keeps the value if it is better, and gives the gain.
static double try_value(Search *search, SuspectNumber *suspect, double value) {
    Attempt attempt = with_value(search, suspect, value, score_variant, 0);
    double gain = attempt.score - suspect->attempt.score;
    if (gain > FLAT) {
        suspect->value = value;
        suspect->attempt = attempt;
    }
    return gain;
}

// Rosenbrock's rule: after a gain the step grows, and after a loss it turns round and shrinks.
static void climb(Search *search, SuspectNumber *suspect, int tries) {
    for (; tries > 0 && suspect->step != 0; tries--) {
        double gain = try_value(search, suspect, suspect->value + suspect->step);
        suspect->step *= fabs(gain) <= FLAT ? 0 : gain > 0 ? 2 : -0.4;
    }
}

static void try_slips(Search *search, SuspectNumber *suspect) {
    for (size_t i = 0; suspect->stated != 0 && i < sizeof SLIPS / sizeof *SLIPS; i++)
        if (try_value(search, suspect, SLIPS[i] * suspect->stated) > FLAT)
            suspect->step = FIRST_STEP * suspect->value;
}

static int by_score(const void *first, const void *second) {
    const SuspectNumber *a = first, *b = second;
    return a->attempt.score > b->attempt.score   ? -1
           : a->attempt.score < b->attempt.score ? 1
                                                 : strcmp(a->path, b->path);
}

static void race_suspects(Search *search, SuspectNumbers *suspects) {
    Attempt stated = {0};
    trace_attempt(search, &stated, NULL);
    FOR_EACH (suspect, *suspects) {
        suspect->attempt = stated;
        try_slips(search, suspect);
    }
    for (size_t round = 0; round < sizeof ROUNDS / sizeof *ROUNDS && suspects->count; round++) {
        suspects->count = suspects->count < ROUNDS[round].suspects ? suspects->count : ROUNDS[round].suspects;
        FOR_EACH (suspect, *suspects)
            climb(search, suspect, ROUNDS[round].tries);
        qsort(suspects->items, (size_t)suspects->count, sizeof *suspects->items, by_score);
        while (suspects->count && !(suspects->items[suspects->count - 1].attempt.score > stated.score + DECISIVE))
            suspects->count--;
    }
}

// A smaller mass, for one, acts like more process noise. So the number must also gain when each side has its best
// noise.
static bool beats_noise(Search *search, Judged *base, SuspectNumber *suspect) {
    if (!base->tuned.curve)
        base->tuned = tune_attempt(search, base->attempt, INFINITY);
    double needed = base->tuned.score + 2 * DECISIVE;
    return with_value(search, suspect, suspect->value, tune_variant, needed).score > needed;
}

// Of the ranked suspects, keeps the best that ends the doubt over all the rows, and those that are about as likely.
static void keep_cures(Search *search, Judged *base, SuspectNumbers *suspects) {
    int kept = 0;
    FOR_EACH (suspect, *suspects) {
        if (kept && suspect->attempt.score < suspects->items->attempt.score - DECISIVE)
            break;
        with_value(search, suspect, suspect->value, judge_variant, 0);
        if (!suspect->judged.doubtful && suspect->judged.attempt.score > base->attempt.score + DECISIVE &&
            (kept || beats_noise(search, base, suspect)))
            suspects->items[kept++] = *suspect;
    }
    suspects->count = kept;
}

static void tell_number(const Search *search, const SuspectNumber *suspect, Grade grade, const char *closing,
                        Findings *findings) {
    Arena *arena = search->arena;
    Texts settings = {0};
    texts_add(arena, &settings, setting_of(arena, suspect, suspect->value));
    finding_add(arena, findings, "wrong_dimension", grade, subject(arena, suspect->part),
                "%s seems wrong: the model has %.5g, and the log says %.4g.%s Measure it on the rig, since a force "
                "that the model lacks can look the same. To take the log's value:%s",
                suspect->path, suspect->stated, suspect->value, closing, as_flags(arena, &settings))
        ->settings = settings;
}

bool find_wrong_dimension(Search *search, Judged *base, int64_t rows, Grade grade, Culprits *culprits,
                          Findings *remaining) {
    Search brief = *search;
    brief.rows = rows < search->rows ? rows : search->rows;
    SuspectNumbers suspects = list_suspects(&brief);
    culprits->tried += suspects.count;
    race_suspects(&brief, &suspects);
    search->passes = brief.passes;
    keep_cures(search, base, &suspects);
    if (suspects.count == 0)
        return false;
    const SuspectNumber *best = suspects.items;
    const char *closing = gain_text(search->arena, best->judged.attempt.score - base->attempt.score, true, false);
    if (suspects.count > 1)
        closing = arena_print(search->arena, "%s Another number would do as well (see the notes).", closing);
    FOR_EACH (suspect, suspects)
        tell_number(search, suspect, suspect == best ? grade : GRADE_NOTE, suspect == best ? closing : AS_LIKELY,
                    &culprits->findings);
    *remaining = best->judged.findings;
    return true;
}
