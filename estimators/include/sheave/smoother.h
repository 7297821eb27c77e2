/* Sheave: the best estimate of every sample, given the whole log.
 *
 * Feed an observer as usual, but step it through the smoother; finish; then take the rows in order of time. Memory does
 * not grow with the log: what must be kept goes to unnamed files in $TMPDIR. */
#ifndef SHEAVE_SMOOTHER_H
#define SHEAVE_SMOOTHER_H

#include <sheave/observer.h>

typedef struct sheave_smoother sheave_smoother;

typedef struct sheave_smoother_options {
    size_t size;
    bool covariance; /* keep each row's state covariance too */
    int64_t threads; /* how many may share the finish; at 0 or 1 none is started. The result does not depend on it */
} sheave_smoother_options;

/* Makes a smoother on an observer, which must outlive it. The filter `ukf` is refused. */
SHEAVE_API sheave_status sheave_smoother_create(sheave_observer *observer, const sheave_smoother_options *options,
                                                sheave_smoother **smoother, sheave_error *error);

/* Frees a smoother. */
SHEAVE_API void sheave_smoother_free(sheave_smoother *smoother);

/* Does sheave_observer_step(), and keeps the sample. */
SHEAVE_API sheave_status sheave_smoother_step(sheave_smoother *smoother, int64_t time, sheave_error *error);

/* Runs back over all the steps so far, and tells how many rows there are: one for each distinct time. The observer is
 * left at its last step. */
SHEAVE_API sheave_status sheave_smoother_finish(sheave_smoother *smoother, int64_t *rows, sheave_error *error);

/* One row after the finish: its time, its columns, and its state covariance if that was kept. Any may be NULL. */
SHEAVE_API sheave_status sheave_smoother_read(sheave_smoother *smoother, int64_t row, int64_t *time, double *values,
                                              double *sds, double *covariance, sheave_error *error);

/* A column's shares, as sheave_observer_budget() gives them, averaged over the smoothed rows. */
SHEAVE_API sheave_status sheave_smoother_budget(const sheave_smoother *smoother, int column, double *shares,
                                                sheave_error *error);

#endif
