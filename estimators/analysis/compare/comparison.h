// Estimators side by side. Each combination of the settings that change the mechanism or its log is a scene; on each
// scene every contender is scored once for each seed. Only the times depend on the number of jobs.
#ifndef ANALYSIS_COMPARE_COMPARISON_H
#define ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/compare/methods.h"
#include "analysis/compare/trial.h"

typedef struct Scene {
    const char **values; // [axes] NULL for the axes of methods
    Texts settings;      // with the default methods, so that a poor choice spoils neither the truth nor the baselines
    sheave_model *model;
    sheave_model *truth; // if the comparison simulates: before any parameter is drawn
    Recording log;       // to be filled by the caller, unless the comparison simulates
} Scene;

// Another program's rows, as mark_result() takes them.
typedef struct Rival {
    const char *name, *path;
    Recording rows;
} Rival;

typedef enum EntryKind {
    ENTRY_FILTER,
    ENTRY_DIFFERENCES,
    ENTRY_TRACKER,
    ENTRY_RIVAL
} EntryKind;

typedef struct EntryResult {
    Marks marks;
    sheave_status status;
    char *problem; // NULL unless it failed
} EntryResult;

typedef struct Spread {
    double mean, sd, least, most;
} Spread;

typedef struct Contender {
    EntryKind kind;
    const char *name;
    int scene;
    const char **values; // [axes] NULL where an axis does not apply
    sheave_model *model; // for a filter
    const sheave_kernel *kernel;
    const Rival *rival;
    EntryResult *attempts; // [seeds]

    Spread spreads[MEASURES]; // over the attempts that did not fail
    int failures;
    const EntryResult *first_failure;
} Contender;

typedef struct Simulating {
    int64_t first_seed, duration, step;
    double mismatch; // each seed moves the true parameters by this many of their sds; NaN leaves them to the simulator
} Simulating;

typedef struct Comparison {
    Arena arena;
    Study study; // without logs
    LIST(Axis) axes;
    Scoring scoring;
    const Simulating *simulating; // NULL for recorded logs
    int seeds;                    // 1 for recorded logs
    Recording truth;              // of recorded logs; empty where there is none
    LIST(Rival) rivals;

    LIST(Scene) scenes;
    LIST(Contender) entries; // scene by scene
} Comparison;

// The last word of its name, or the whole name where another axis ends alike.
const char *axis_key(const Comparison *comparison, int axis);

// ---- Setting up ----

// vectors.c
extern const char *const vector_names[VECTORS];

// The quantity that is a component of a part's position or velocity, or -1.
int component_of(const sheave_model *model, const char *part, ScoredVector vector, int axis);

typedef struct ScoredPatterns {
    Texts patterns[VECTORS];
    bool rates_implied; // the velocities only follow from the positions, so the truth may lack them
} ScoredPatterns;

// A word is a pattern of quantities, or a body, which stands for its axes that move. The result outlives the model.
RAISES ScoredPatterns vectors_wanted(Arena *arena, const sheave_model *model, const Texts words[VECTORS]);

// The name of the quantity that this one is the rate of, or NULL.
RAISES const char *integral_of(Arena *arena, const sheave_model *model, const char *name);

// -1 if the list lacks the name, which may be NULL.
int find_name(const sheave_model *model, sheave_list list, const char *name);

// targets.c. Each vector is given by patterns over the columns of the study's model; with none at all, it is the first
// body's. `known` tells which columns the truth has, each in the cell of its own number, and is NULL for a simulation.
RAISES void comparison_choose_targets(Comparison *comparison, const ScoredPatterns *wanted, const bool *known);

// entries.c. Loads the model of every scene and entry.
RAISES void comparison_lay_out(Comparison *comparison);

// Loads the study's model with other settings, and the targets for columns.
sheave_status comparison_load(const Comparison *comparison, const Texts *settings, bool simulation,
                              sheave_model **model, sheave_error *error);

void comparison_free(Comparison *comparison);

// ---- Running: contest.c ----

// An estimator that fails is noted in its attempt, and the rest go on.
sheave_status comparison_run(Comparison *comparison, sheave_error *error);

// Runs a filter again on its first trial, to be watched.
sheave_status comparison_show(const Comparison *comparison, const Contender *entry, const Spectator *spectator,
                              sheave_error *error);

// simulating.c. Fills a log and a truth, which start zeroed, for the seed of that index.
sheave_status comparison_simulate(const Comparison *comparison, const Scene *scene, int seed, const Pulse *pulse,
                                  Recording *log, Recording *truth, sheave_error *error);

#endif
