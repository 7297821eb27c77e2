// The study of docs/checking.md: each kind of mistake is made on a simulated log of each rig, and the search of `sheave
// check` must flag it and blame the right part first. Logs without a mistake must not be doubted.
//
//     mistakes SEED DRAWS MODEL...
#include "inject.h"

#include "analysis/culprits/culprits.h"
#include "analysis/feed.h"
#include "core/hash.h"
#include "core/jobs.h"
#include "model/mechanism.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STEP = 20 * 1000 * 1000, // nanoseconds
    CLEAN_RUNS = 3           // for each draw
};

static const double LEAST_FLAGGED = 0.95, LEAST_FIRST = 0.9, MOST_DOUBTED = 0.02;

typedef struct Result {
    const char *path;
    Injection injection;
    uint64_t seed;
    bool made, left_out, doubted_by_run, flagged, first;
    char line[400];
} Result;

typedef struct Trial {
    Result *result;
    Arena arena;
    Case own;
    sheave_model *stated, *truth, *misread;
    sheave_simulator *simulator;
    sheave_observer *observer;
    Feed feed;
} Trial;

#define MUST(trial, call)                                                                                              \
    do {                                                                                                               \
        sheave_error error;                                                                                            \
        insist(&(trial)->arena, (call), &error);                                                                       \
    } while (0)

// Fewer where a row costs much: a still pose is assembled afresh, a step's work grows with the cube of the states,
// and the number of swaps with the square of the columns.
static int64_t rows_for(const sheave_model *model) {
    return model->methods.still ? 41 : model->shape.states > 20 || model->shape.inputs > 10 ? 301 : 601;
}

static void simulate(Trial *trial) {
    Recording *log = &trial->own.log;
    sheave_model_options truly = {.size = sizeof truly, .simulation = true};
    sheave_simulator_options seeded = {.size = sizeof seeded, .seed = trial->result->seed};
    MUST(trial, sheave_model_load(trial->result->path, &truly, &trial->truth, &error));
    MUST(trial, sheave_simulator_create(trial->truth, &seeded, &trial->simulator, &error));
    log->width = trial->feed.inputs + trial->feed.sensors;
    double *truth = NEW(&trial->arena, double, (size_t)rows_for(trial->stated) * log->width), *next = truth;
    for (int64_t row = 0; row < rows_for(trial->stated); row++) {
        MUST(trial, recording_simulate(log, trial->truth, trial->simulator, row * STEP, &error));
        for (int i = 0; i < trial->feed.inputs; i++)
            *next++ = sheave_simulator_input(trial->simulator, i);
        for (int i = 0; i < sheave_model_count(trial->truth, SHEAVE_QUANTITIES); i++)
            if (sheave_model_kind(trial->truth, SHEAVE_QUANTITIES, i) == SHEAVE_KIND_READING)
                MUST(trial, sheave_simulator_quantity(trial->simulator, i, next++, &error));
    }
    trial->own.truth = truth;
}

// Of all the readings; NaN if the estimate fails.
static double log_likelihood(Trial *trial, const sheave_model *model) {
    sheave_observer_free(trial->observer);
    MUST(trial, sheave_observer_create(model, NULL, &trial->observer, &error));
    for (int64_t index = 0; index < rows_for(trial->stated); index++) {
        Row row = recording_row(&trial->own.log, index);
        if (feed_and_step(&trial->feed, trial->observer, &row, NULL, NULL) != SHEAVE_OK)
            return NAN;
    }
    sheave_health health = {.size = sizeof health};
    MUST(trial, sheave_observer_health(trial->observer, &health, &error));
    return health.full_log_likelihood;
}

static bool blames_only(const Finding *finding, const Texts *culprits) {
    bool only = finding->grade >= GRADE_CARE && finding->subjects.count > 0;
    FOR_EACH (part, finding->subjects)
        only &= texts_hold(culprits, *part);
    return only;
}

static void try_mistake(void *context) {
    Trial *trial = context;
    Result *result = trial->result;
    Case *own = &trial->own;
    MUST(trial, sheave_model_load(result->path, NULL, &trial->stated, &error));
    MUST(trial, feed_create(trial->stated, &trial->feed, &error));
    if (trial->feed.sensors == 0)
        return;
    *own = (Case){&trial->arena, trial->stated, .random = {~result->seed}};
    simulate(trial);
    double before = log_likelihood(trial, trial->stated);
    if (!(result->made = inject(own, result->injection)))
        return;
    sheave_model_options wrongly = {.size = sizeof wrongly, .settings = own->settings.items};
    MUST(trial, sheave_model_load(result->path, &wrongly, &trial->misread, &error));
    double change = log_likelihood(trial, trial->misread) - before;
    // The second is a symmetry of the rig, which leaves the likelihood as it was but for rounding.
    result->left_out = result->injection != NO_MISTAKE && (own->invisible || fabs(change) < 1e-3);

    Culprits culprits = {0};
    Study study = {.model = trial->misread, .settings = own->settings.items, .jobs = 1};
    if (!result->left_out)
        MUST(trial, culprits_find(&trial->arena, &study, &own->log, rows_for(trial->stated), &culprits, &error));
    result->doubted_by_run = culprits.unmended != VERDICT_SOUND;
    result->flagged = findings_verdict(&culprits.findings) != VERDICT_SOUND;
    const Finding *first = result->flagged ? culprits.findings.items : NULL;
    result->first = first && blames_only(first, &own->culprits);
    snprintf(result->line, sizeof result->line, "%s, %s %s (log-likelihood %+.0f)%s%.150s", result->path,
             INJECTION_NAMES[result->injection], own->text, change, first ? ": " : "", first ? first->text : "");
}

static sheave_status run_trial(void *results, int index, int worker, sheave_error *error) {
    (void)worker;
    Trial trial = {.result = (Result *)results + index};
    sheave_status status = arena_guard(&trial.arena, try_mistake, &trial, error);
    sheave_observer_free(trial.observer);
    sheave_simulator_free(trial.simulator);
    sheave_model_free(trial.stated);
    sheave_model_free(trial.truth);
    sheave_model_free(trial.misread);
    recording_free(&trial.own.log);
    feed_free(&trial.feed);
    arena_free(&trial.arena);
    return status;
}

typedef struct Shares {
    int cases, left_out, by_run, flagged, first;
} Shares;

static void add_result(Shares *shares, const Result *result) {
    shares->left_out += result->left_out;
    shares->cases += !result->left_out;
    shares->by_run += result->doubted_by_run;
    shares->flagged += result->flagged;
    shares->first += result->first;
}

static void print_shares(const char *name, Shares shares) {
    double percent = shares.cases ? 100.0 / shares.cases : 0;
    printf("%-18s %6d %9d %7.1f%% %8.1f%% %13.1f%%\n", name, shares.cases, shares.left_out, percent * shares.by_run,
           percent * shares.flagged, percent * shares.first);
}

static bool report(const Result *results, int count) {
    Shares kinds[INJECTIONS] = {{0}}, all = {0};
    for (const Result *result = results; result < results + count; result++) {
        if (!result->made)
            continue;
        bool clean = result->injection == NO_MISTAKE;
        add_result(&kinds[result->injection], result);
        if (!clean)
            add_result(&all, result);
        if (clean ? result->flagged : !result->first)
            printf("%s: %s\n",
                   clean              ? "doubted"
                   : result->left_out ? "left out"
                   : result->flagged  ? "misplaced"
                                      : "missed",
                   result->line);
    }
    printf("\n%-18s %6s %9s %8s %9s %14s\n", "", "cases", "left out", "by run", "by check", "culprit first");
    for (Injection injection = REVERSED_SENSOR; injection < INJECTIONS; injection++)
        print_shares(INJECTION_NAMES[injection], kinds[injection]);
    print_shares("all mistakes", all);
    print_shares(INJECTION_NAMES[NO_MISTAKE], kinds[NO_MISTAKE]);
    bool met = all.flagged >= LEAST_FLAGGED * all.cases && all.first >= LEAST_FIRST * all.cases &&
               kinds[NO_MISTAKE].flagged <= MOST_DOUBTED * kinds[NO_MISTAKE].cases;
    printf("\nThe targets are %.0f%% flagged, %.0f%% first and at most %.0f%% doubted: %s.\n", 100 * LEAST_FLAGGED,
           100 * LEAST_FIRST, 100 * MOST_DOUBTED, met ? "met" : "NOT MET");
    return met;
}

int main(int argc, char **argv) {
    int draws = argc > 3 ? (int)strtol(argv[2], NULL, 10) : 0, count = 0;
    Result *results =
        draws > 0 ? calloc((size_t)(argc - 3) * draws * (INJECTIONS + CLEAN_RUNS), sizeof *results) : NULL;
    if (!results) {
        fputs("usage: mistakes SEED DRAWS MODEL...\n", stderr);
        return 2;
    }
    for (int rig = 3; rig < argc; rig++)
        for (int turn = 0; turn < draws * (INJECTIONS - 1 + CLEAN_RUNS); turn++) {
            int kind = turn % (INJECTIONS - 1 + CLEAN_RUNS) + 1;
            uint64_t seed = hash_text(HASH_START + 1000 * strtoull(argv[1], NULL, 10) + (uint64_t)turn, argv[rig]);
            results[count++] = (Result){argv[rig], kind < INJECTIONS ? (Injection)kind : NO_MISTAKE, .seed = seed};
        }
    sheave_error error;
    bool ran = jobs_run(0, count, run_trial, results, &error) == SHEAVE_OK;
    if (!ran)
        fprintf(stderr, "%s\n", error.message);
    bool met = ran && report(results, count);
    free(results);
    return !met;
}
