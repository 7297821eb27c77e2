// The parts of a comparison.
#ifndef WORKBENCH_COMPARE_COMPARE_H
#define WORKBENCH_COMPARE_COMPARE_H

#include "analysis/compare/comparison.h"
#include "analysis/wording.h"
#include "workbench/account.h"
#include "workbench/workbench.h"

#include <math.h>

typedef struct CompareOptions {
    const char *output;     // or NULL
    const LogFile *truth;   // or NULL
    const LogFile *results; // [result_count] of other programs
    int result_count;
    bool json, each_seed;
    Words methods[METHOD_AXES], sweeps, vectors[VECTORS];
    int64_t from, to;
    Simulating simulating; // its times may be NOT_GIVEN
    int seeds;             // 0 if not given
} CompareOptions;

typedef struct Compare {
    Workbench workbench;
    CompareOptions options;
    ScoredPatterns wanted;
    Comparison comparison;
    Account account;
    const Contender *best; // the filter to show, or NULL if all failed
    bool chosen;           // it is recommended over others
    const char *shown;     // the name of its run in the report
} Compare;                 // starts with its task and options, and must stay in one place

// The options with nothing given.
#define COMPARE_DEFAULTS                                                                                               \
    {                                                                                                                  \
        .from = INT64_MIN, .to = INT64_MAX, .simulating = { 1, NOT_GIVEN, NOT_GIVEN, NAN }                             \
    }

enum {
    MOST_SEEDS = 1000 * 1000
};

// ---- compare.c ----

// The long work, up to the account. Free the comparison even if it fails.
sheave_status compare_find(Compare *compare, sheave_error *error);

// Then the records and the page. It fails if every filter did.
sheave_status compare_save(Compare *compare, sheave_error *error);
void compare_free(Compare *compare);

// ---- options.c ----

// Refuses options that do not go together, and fills in the defaults.
sheave_status settle_compare_options(const Task *task, CompareOptions *options, sheave_error *error);

// Sets options->json by the name of the output.
sheave_status format_by_extension(CompareOptions *options, sheave_error *error);

// ---- setup.c ----

// Reads --position and --velocity, and asks for their quantities as the model's columns.
sheave_status choose_columns(Compare *compare, sheave_error *error);

// Chooses the axes and the targets, loads every model, and reads the files that the command line names.
sheave_status set_comparison_up(Compare *compare, sheave_error *error);

// axes.c. Raises in the comparison's arena.
RAISES void choose_axes(Compare *compare);

// ---- The results. Those that return nothing raise in the comparison's arena ----

enum {
    ALL_SCENES = -1
};

// wording.c. The estimator with its methods, as in "uk ekf edge"; and that with the values of the sweeps too.
RAISES const char *entry_name(Comparison *comparison, const Contender *entry);
RAISES const char *entry_label(Comparison *comparison, const Contender *entry);

// The scene's values, as in "mass=2, step=0.1"; and an entry's label without those. ALL_SCENES has no values.
RAISES const char *scene_label(Comparison *comparison, int scene);
RAISES const char *label_within(Comparison *comparison, int scene, const Contender *entry);

typedef struct MeasureName {
    const char *key, *heading;
} MeasureName;
extern const MeasureName measure_names[MEASURES];

// NULL for a ratio.
const char *measure_unit(const Comparison *comparison, Measure measure);

// For a measure with a unit: the prefix that suits the geometric mean of all entries, and one entry's mean with that.
Prefix measure_prefix(const Comparison *comparison, Measure measure);
Amount mean_text(const Comparison *comparison, const Contender *entry, Measure measure);

// Whether any entry has a mark for it.
bool is_measured(const Comparison *comparison, Measure measure);

// ranking.c
typedef LIST(const Contender *) ContenderField;

// The scene's filters that failed least often. Empty if all failed on every seed.
RAISES ContenderField field_of(Comparison *comparison, int scene);

// Whether its mean is larger than the other's by more than a trifle, and by more than the seeds' scatter explains.
bool is_clearly_behind(const Comparison *comparison, const Contender *entry, const Contender *other, Measure measure);

// Those that are not clearly behind the one with the least mean.
RAISES ContenderField leaders_of(Comparison *comparison, const ContenderField *field, Measure measure);

// The first whose mean is within a trifle of the least, or NULL if there is none.
const Contender *first_of_the_least(const ContenderField *field, Measure measure);

// verdict.c
typedef struct Ruling {
    const char *headline;
    const Contender *best; // the filter to show, or NULL if all failed
    const char *choice;    // its name, if it is recommended over others
    Measure measure;       // that the filters were ranked on
    Findings findings;
} Ruling;

RAISES Ruling rule_on_comparison(Comparison *comparison);

// choice.c. Which filter to choose and what each sweep buys.
RAISES void recommend(Comparison *comparison, Ruling *ruling);
RAISES void tabulate_sweeps(Comparison *comparison, const Ruling *ruling, Report *report);

// present.c. The table and the ruling, into the account and the report.
RAISES void present_comparison(Compare *compare, const Ruling *ruling);

// charts.c
RAISES void chart_comparison(Compare *compare);
sheave_status chart_entry(Compare *compare, const Contender *entry, const char *label, sheave_error *error);

// records.c. Adds the summary's part.
void summarize_comparison(Section to, const Compare *compare);

// Writes the CSV or JSON output.
sheave_status write_records(Compare *compare, sheave_error *error);

#endif
