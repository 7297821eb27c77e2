/* Sheave's workbench: whole logs in, results and findings out. It is a library of its own, libsheave-workbench, and
 * does what the commands run, simulate, check, fit and compare do. Its messages name options by those commands' flags.
 *
 * Times are in nanoseconds. A time that is given by a pointer has its default where that is NULL. As everywhere, a
 * struct that begins with `size` is to be zeroed and given its own sizeof, and NULL options are the defaults. Calls may
 * run at once on several threads, but only one of them may use HDF5 files. */
#ifndef SHEAVE_WORKBENCH_H
#define SHEAVE_WORKBENCH_H

#include <sheave/error.h>

/* ---- What to work on ---- */

typedef enum sheave_array_type {
    SHEAVE_ARRAY_DOUBLE,   /* double; NaN is no value */
    SHEAVE_ARRAY_INT64,    /* int64_t */
    SHEAVE_ARRAY_DATETIME, /* int64_t nanoseconds since 1970; INT64_MIN is no value */
    SHEAVE_ARRAY_DURATION, /* int64_t nanoseconds, likewise */
    SHEAVE_ARRAY_UINT64,   /* uint64_t */
    SHEAVE_ARRAY_FLOAT,    /* float */
    SHEAVE_ARRAY_TEXT      /* const char *, read as a cell of a CSV file is; NULL is no value */
} sheave_array_type;

/* One column of a log in memory. */
typedef struct sheave_array {
    size_t size;
    const char *name; /* its heading */
    sheave_array_type type;
    const void *items;     /* [rows] */
    const uint8_t *absent; /* [rows] not 0 where there is no value; or NULL */
} sheave_array;

/* A file, or arrays in its place. The model's log: section applies to both alike. */
typedef struct sheave_source {
    size_t size;
    const char *path; /* with arrays, it only names them in messages, and may be NULL */
    const char *name; /* picks log.files.NAME, as NAME=FILE does; or NULL */
    bool joins;       /* it belongs to the same run as the source before it, and is merged with that by time */
    const sheave_array *arrays; /* [array_count], or NULL for a file */
    int array_count;
    int64_t rows;
} sheave_source;

/* What all calls share. Nothing that it points to is needed after the call. */
typedef struct sheave_task {
    size_t size;
    const char *model;           /* a model file's path */
    const char *model_text;      /* NULL, or the model itself; `model` then names it, as for sheave_model_parse() */
    const char *const *settings; /* "PATH=VALUE" texts as for --set; NULL ends the list */
    const char *const *columns;  /* for a run or a simulation: quantities in place of the usual columns; NULL ends it */
    const sheave_source *logs;   /* [log_count] */
    int log_count;
    const sheave_source *truth; /* true values to score a run or a comparison against, or to fit to; or NULL */
    const char *output;         /* the file that -o would write; or NULL, to keep rows in the result */
    bool report;                /* for all but a simulation: make the HTML page */
    int jobs;                   /* threads to use; 0 is one for each processor */

    /* Either may be NULL, and both are called on the caller's thread. `progress` comes up to twenty times a second,
     * with the share of this stage that is done, or NaN; if it returns false, the call ends with SHEAVE_CANCELLED. */
    bool (*progress)(void *context, const char *stage, double done);
    void (*warn)(void *context, const char *message);
    void *context;
} sheave_task;

/* ---- The work ----
 *
 * Each call sets *result. It is NULL after a failure, except that SHEAVE_ESTIMATE_FAILED may leave what was found until
 * then, and a check that cannot assemble its mechanism leaves its page. So always free it. */

typedef struct sheave_result sheave_result;

typedef struct sheave_run_options {
    size_t size;
    bool smooth;              /* use later readings too */
    bool covariance;          /* give the covariance of the state with each row */
    bool restart;             /* when the estimate fails, start again */
    int64_t every;            /* give every Nth row; 0 is 1 */
    const int64_t *from, *to; /* give and score only the rows between these times */
} sheave_run_options;

/* Estimates the motion from the log of one run. The rows hold each column followed by its sd, as NAME_sd. */
SHEAVE_API sheave_status sheave_run(const sheave_task *task, const sheave_run_options *options, sheave_result **result,
                                    sheave_error *error);

typedef struct sheave_simulate_options {
    size_t size;
    const int64_t *duration; /* by default to the end of the log */
    const int64_t *step;     /* by default the log's stamps, or 10 ms */
    int64_t seed;            /* 0 is a seed like any other; the command's default is 1 */
    bool log_only;           /* leave out the truth */
} sheave_simulate_options;

/* Moves the true mechanism, with inputs from a log if there is one. The rows hold inputs, readings and the truth. */
SHEAVE_API sheave_status sheave_simulate(const sheave_task *task, const sheave_simulate_options *options,
                                         sheave_result **result, sheave_error *error);

typedef struct sheave_check_options {
    size_t size;
    const int64_t *duration;   /* how much motion to look at: by default 60 s of the log, or 10 s simulated */
    const char *const *sweeps; /* one or two, each as for --sweep, and then NULL; or NULL */
} sheave_check_options;

/* Says what a model is and what its sensors cannot see; with a log, also what is wrong where the two disagree. */
SHEAVE_API sheave_status sheave_check(const sheave_task *task, const sheave_check_options *options,
                                      sheave_result **result, sheave_error *error);

typedef struct sheave_fit_options {
    size_t size;
    bool noise; /* tune the noise levels, and leave the parameters */
} sheave_fit_options;

/* Calibrates the model over all its logs together. */
SHEAVE_API sheave_status sheave_fit(const sheave_task *task, const sheave_fit_options *options, sheave_result **result,
                                    sheave_error *error);

/* NULL ends each list of texts, and a list that is NULL has the command's default. */
typedef struct sheave_compare_options {
    size_t size;
    const char *const *formulations, *const *filters, *const *quantizations;
    const char *const *sweeps;                     /* "PATH=A,B" */
    const char *const *position, *const *velocity; /* a body, or the quantities that make up each error */
    const sheave_source *rivals; /* [rival_count] other programs' results for the log, with their names */
    int rival_count;
    const int64_t *from, *to;
    bool each_seed; /* a record for each seed in place of their mean and spread */

    /* Without a log: */
    int seeds;          /* how many simulations; 0 is the default, with the seeds 1 to 4 */
    int64_t first_seed; /* counts only if `seeds` is given */
    const int64_t *duration, *step;
    const double *mismatch; /* draw each true parameter that has an sd at random, with so many times that sd */
} sheave_compare_options;

/* Sets formulations, filters and baselines side by side, on a log or on simulations. */
SHEAVE_API sheave_status sheave_compare(const sheave_task *task, const sheave_compare_options *options,
                                        sheave_result **result, sheave_error *error);

/* Calls `visit` with each heading that the model would look for in the task's source of that index, or in a truth for
 * -1. It opens no source, so that a program with very many columns can find out which of them to hand over. */
SHEAVE_API sheave_status sheave_list_headings(const sheave_task *task, int source,
                                              void (*visit)(void *context, const char *heading), void *context,
                                              sheave_error *error);

/* ---- Results. All that they give lives as long as they do. ---- */

typedef enum sheave_verdict {
    SHEAVE_VERDICT_SOUND,
    SHEAVE_VERDICT_CARE,
    SHEAVE_VERDICT_UNRELIABLE
} sheave_verdict;

typedef struct sheave_finding {
    size_t size;
    const char *kind;            /* a name that never changes, such as "bad_rows" */
    const char *grade;           /* "good", "note", "care" or "unreliable" */
    const char *text;            /* whole sentences */
    const char *const *subjects; /* the model's names for the parts concerned; NULL ends the list */
    const char *const *settings; /* "PATH=VALUE" texts that together mend it; NULL ends the list */
    bool timed;                  /* it began at a known moment: */
    int64_t time;
} sheave_finding;

typedef enum sheave_document {
    SHEAVE_DOCUMENT_SUMMARY, /* all that was concluded, as the JSON of --summary */
    SHEAVE_DOCUMENT_REPORT,  /* the HTML page, if the task asked for it */
    SHEAVE_DOCUMENT_MODEL    /* the fitted model file; its paths hold at `output`, or else beside the old file */
} sheave_document;

typedef struct sheave_rows {
    size_t size;
    int64_t count;
    int64_t origin;       /* the epoch nanoseconds at which the time is 0, if the log's stamps were dates; else 0 */
    const int64_t *times; /* [count] */
    int columns;
    const char *const *names, *const *units; /* [columns] */
    const double *values;                    /* [count][columns] NaN where there is none */
    const bool *is_count;                    /* [columns] whether a column holds a simulated sensor's whole counts */
    const int64_t *counts;                   /* [count][columns] these, where the value is not NaN; or NULL */
    int states;                              /* 0 unless the covariance was asked for */
    const char *const *state_names;          /* [states] */
    const double *covariances;               /* [count][states][states] */
} sheave_rows;

/* The verdict that follows from the gravest finding. For NULL it is SHEAVE_VERDICT_UNRELIABLE. */
SHEAVE_API sheave_verdict sheave_result_verdict(const sheave_result *result);

/* The number of findings. For NULL it is 0. */
SHEAVE_API int sheave_result_finding_count(const sheave_result *result);

/* One finding. They are numbered from 0, the gravest first. */
SHEAVE_API sheave_status sheave_result_finding(const sheave_result *result, int index, sheave_finding *finding,
                                               sheave_error *error);

/* A document's text, or NULL if the result has none such. */
SHEAVE_API const char *sheave_result_document(const sheave_result *result, sheave_document document);

/* The rows of a run or a simulation. There are none if they went to a file. */
SHEAVE_API sheave_status sheave_result_rows(const sheave_result *result, sheave_rows *rows, sheave_error *error);

/* Frees a result. It accepts NULL. */
SHEAVE_API void sheave_result_free(sheave_result *result);

#endif
