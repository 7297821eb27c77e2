/* Sheave: estimates a model's motion, one sample at a time. Feed whatever was read, then step to its time stamp.
 *
 * Times are in nanoseconds, and the model's `t` is the same time in seconds. An observer belongs to one thread at a
 * time. After creation nothing here allocates or locks, except that models of 192 states or more call OpenBLAS. A call
 * that fails leaves the observer as it was. */
#ifndef SHEAVE_OBSERVER_H
#define SHEAVE_OBSERVER_H

#include <sheave/model.h>

typedef struct sheave_observer sheave_observer;

typedef struct sheave_observer_options {
    size_t size;
    const sheave_kernel *kernel; /* the model compiled, or NULL; one made for another model or version is refused */
    bool restart_on_failure;     /* when the estimate fails, start again and report SHEAVE_EVENT_FAILURE */
} sheave_observer_options;

/* What happened in the last step, as bits. */
enum {
    SHEAVE_EVENT_SLACK = 1,      /* a line went slack */
    SHEAVE_EVENT_TAUT = 2,       /* a line snapped taut */
    SHEAVE_EVENT_REJECTION = 4,  /* a reading was rejected */
    SHEAVE_EVENT_RESET = 8,      /* a counter was found to have reset, and took a new zero */
    SHEAVE_EVENT_SILENCE = 16,   /* a sensor or an input fell silent */
    SHEAVE_EVENT_GAP = 32,       /* the step was too long to cross, and the observer started again */
    SHEAVE_EVENT_FAILURE = 64,   /* the estimate failed, and the observer started again */
    SHEAVE_EVENT_ALARM = 128,    /* an alarm changed its state */
    SHEAVE_EVENT_LATE = 256,     /* the step was to an earlier time, and the steps since were taken again */
    SHEAVE_EVENT_LONG_GAP = 512, /* a gap was crossed that was too long to be linear, and the error bars were widened */
    SHEAVE_EVENT_LOST_COUNTS = 1024 /* a counter may have missed some travel in a gap */
};

typedef struct sheave_health {
    size_t size;
    int64_t time; /* of the last step */
    int64_t steps, restarts, rejections, resets;
    unsigned events;
    int slack_lines, silent_sensors, silent_inputs;
    double consistency;         /* the largest recent_consistency of any sensor */
    double constraint_error;    /* the largest violation of a taut constraint, in its own unit */
    double log_likelihood;      /* of all the readings used so far */
    double full_log_likelihood; /* of every reading so far, used or not: the sum of the sensors' */
    int hypotheses;             /* how many distinct motions the readings still allow; the error bars cover them all */
    double ambiguity;           /* the probability that the one reported is not the right one */
    int64_t ukf_fallbacks;      /* steps in which the ukf had to linearise */
    int64_t rounded_updates; /* updates in which rounding swamped the covariance, and it was widened; never in sqrt */
    int64_t bounded_steps;   /* steps after which a parameter had to be put back within its bounds */
    int64_t long_gaps;       /* gaps that were crossed, but left an angle too uncertain to linearise about */
    int64_t count_losses;    /* the sum of the sensors' count_losses */
    int64_t coarse_steps;    /* sub-steps that were longer than their error allows, to bound the work of a step */
    /* Redundant constraints that cannot all hold are weighed like a reading, and count in full_log_likelihood. */
    int64_t constraint_updates;    /* how often that has happened */
    double constraint_consistency; /* the mean of (misfit / sd)^2: near 1 if the lengths and anchors are right */
} sheave_health;

/* What the last step did with a sensor. */
typedef enum sheave_outcome {
    SHEAVE_READING_NONE,     /* it had no reading, or is switched off */
    SHEAVE_READING_USED,     /* the reading corrected the estimate */
    SHEAVE_READING_AGREED,   /* the count had not changed and told nothing new */
    SHEAVE_READING_REJECTED, /* by the gate, or held back as a possible counter reset */
    SHEAVE_READING_ZEROED    /* the reading gave the sensor a new zero */
} sheave_outcome;

typedef struct sheave_sensor_health {
    size_t size;
    int64_t readings, updates, rejections, resets, wraps;
    int64_t last_time; /* of its last reading */
    sheave_outcome outcome;
    bool enabled;
    bool silent;                      /* no reading for ten times its usual interval, or none yet after a second */
    double reading;                   /* the last one, unwrapped and in the measured quantity's unit */
    double innovation, innovation_sd; /* reading minus prediction, when the outcome is USED or REJECTED */
    double consistency;        /* the mean of (innovation / sd)^2 over its updates: near 1 if the noise is right */
    double recent_consistency; /* the same over about the last hundred */
    /* Over all its readings, the agreeing and rejected ones too: the log of the probability of a count's cell, or of
     * the density of a value, under the prediction. Beyond 5 sd the tail is heavy. It compares two models on one log.
     */
    double full_log_likelihood;
    int64_t count_losses; /* gaps in which its counter may have missed some travel */
    double lost_sd;       /* of all that travel, in the measured quantity's unit; the error bars hold it */
    double weight;        /* of the last reading under filter.robust, up to 1; innovation_sd is widened to match */
    int64_t discounted;   /* readings whose weight was under a quarter */
} sheave_sensor_health;

typedef struct sheave_input_health {
    size_t size;
    int64_t readings, last_time;
    bool silent;
} sheave_input_health;

/* Makes an observer. The model's solver: and filter: keys choose its methods. */
SHEAVE_API sheave_status sheave_observer_create(const sheave_model *model, const sheave_observer_options *options,
                                                sheave_observer **observer, sheave_error *error);

/* Frees an observer. */
SHEAVE_API void sheave_observer_free(sheave_observer *observer);

/* Returns to the moment of creation, except that set parameters, set noise levels and switched-off sensors stay so. */
SHEAVE_API void sheave_observer_reset(sheave_observer *observer);

/* ---- Feeding and stepping ---- */

/* Gives an input's value, in SI units, for the next step. NaN means no value. */
SHEAVE_API sheave_status sheave_observer_feed_input(sheave_observer *observer, int input, double value,
                                                    sheave_error *error);

/* Gives the reading of a sensor that counts, for the next step. */
SHEAVE_API sheave_status sheave_observer_feed_count(sheave_observer *observer, int sensor, int64_t count,
                                                    sheave_error *error);

/* Gives the reading of any other sensor, in SI units, for the next step. NaN means no value. */
SHEAVE_API sheave_status sheave_observer_feed_value(sheave_observer *observer, int sensor, double value,
                                                    sheave_error *error);

/* Forgets what was fed since the last step that succeeded. */
SHEAVE_API void sheave_observer_discard(sheave_observer *observer);

/* Predicts to `time` with the earlier forces held, then corrects with what was fed. The first step assembles the start;
 * one to the same time again only corrects. An input that has had no value yet counts as 0, unless it places part of
 * the mechanism: then the first step fails with SHEAVE_BAD_INPUT, and sheave_observer_ready() says so beforehand.
 * With filter.history, `time` may be earlier than the last: what was fed is applied there, the steps since are taken
 * again, and the estimate stays at the latest time. */
SHEAVE_API sheave_status sheave_observer_step(sheave_observer *observer, int64_t time, sheave_error *error);

/* Whether every input that places part of the mechanism has been fed, so that the observer can start. */
SHEAVE_API bool sheave_observer_ready(const sheave_observer *observer);

/* ---- Reading. Any array for a result may be NULL. ---- */

/* Every column's value and standard deviation. */
SHEAVE_API sheave_status sheave_observer_read(sheave_observer *observer, double *values, double *sds,
                                              sheave_error *error);

/* Any one quantity's value and standard deviation. The index is in SHEAVE_QUANTITIES, not in SHEAVE_COLUMNS. */
SHEAVE_API sheave_status sheave_observer_quantity(sheave_observer *observer, int quantity, double *value, double *sd,
                                                  sheave_error *error);

/* The covariance of `count` quantities, as a count x count matrix. */
SHEAVE_API sheave_status sheave_observer_covariance(sheave_observer *observer, const int *quantities, int count,
                                                    double *covariance, sheave_error *error);

/* Where a quantity's variance comes from: the share of each of SHEAVE_TOLERANCES, and after those one more for all the
 * rest, which is the sensors' and the process's noise and the start. They add up to 1, or are all 0 if the sd is. */
SHEAVE_API sheave_status sheave_observer_budget(sheave_observer *observer, int quantity, double *shares,
                                                sheave_error *error);

/* The columns as they would be at a later `time` with no more readings. The estimate stays where it is. */
SHEAVE_API sheave_status sheave_observer_predict(sheave_observer *observer, int64_t time, double *values, double *sds,
                                                 sheave_error *error);

/* The health of the whole estimate. */
SHEAVE_API sheave_status sheave_observer_health(sheave_observer *observer, sheave_health *health, sheave_error *error);

/* The health of one sensor. */
SHEAVE_API sheave_status sheave_observer_sensor_health(const sheave_observer *observer, int sensor,
                                                       sheave_sensor_health *health, sheave_error *error);

/* The health of one input. */
SHEAVE_API sheave_status sheave_observer_input_health(const sheave_observer *observer, int input,
                                                      sheave_input_health *health, sheave_error *error);

/* ---- Adjusting ---- */

/* Sets a parameter. If it is estimated, this moves the estimate and leaves its uncertainty. */
SHEAVE_API sheave_status sheave_observer_set_parameter(sheave_observer *observer, int parameter, double value,
                                                       sheave_error *error);

/* Sets one of SHEAVE_NOISE_LEVELS, from the next step on. Set before the first, it acts as the file's own would. */
SHEAVE_API sheave_status sheave_observer_set_noise_level(sheave_observer *observer, int level, double value,
                                                         sheave_error *error);

/* The noise level that is in force. */
SHEAVE_API sheave_status sheave_observer_noise_level(const sheave_observer *observer, int level, double *value,
                                                     sheave_error *error);

/* Switches a sensor off or on. While it is off its counts are still followed, but correct nothing. */
SHEAVE_API sheave_status sheave_observer_enable_sensor(sheave_observer *observer, int sensor, bool enabled,
                                                       sheave_error *error);

/* Takes the sensor's next reading as agreeing with the estimate, and measures from there. */
SHEAVE_API sheave_status sheave_observer_zero_sensor(sheave_observer *observer, int sensor, sheave_error *error);

/* ---- Snapshots ---- */

/* The size of this observer's snapshots in bytes. */
SHEAVE_API size_t sheave_observer_snapshot_size(const sheave_observer *observer);

/* Writes a snapshot of the observer as of its last step. */
SHEAVE_API sheave_status sheave_observer_save(const sheave_observer *observer, void *bytes, size_t size,
                                              sheave_error *error);

/* Continues from a snapshot, bit for bit. One that is damaged or of another mechanism is refused; noise levels,
 * parameter values, outputs and methods may have changed. */
SHEAVE_API sheave_status sheave_observer_restore(sheave_observer *observer, const void *bytes, size_t size,
                                                 sheave_error *error);

/* ---- The process model, for a filter of your own. With n states, matrices are n x n, row by row. All need a first
 * step to have assembled the start. ---- */

/* The state and the filter's own covariance, which leaves out the tolerances. */
SHEAVE_API sheave_status sheave_observer_get_state(sheave_observer *observer, double *state, double *covariance,
                                                   sheave_error *error);

/* Replaces the state, its covariance, or both. */
SHEAVE_API sheave_status sheave_observer_set_state(sheave_observer *observer, const double *state,
                                                   const double *covariance, sheave_error *error);

/* Where the state would be at a later `time`, with the inputs fed so far; that state's derivative by the present one;
 * and the covariance that process noise adds on the way. The estimate stays where it is. */
SHEAVE_API sheave_status sheave_observer_transition(sheave_observer *observer, int64_t time, double *state,
                                                    double *jacobian, double *noise, sheave_error *error);

/* What a sensor should read at the present state, in the measured quantity's unit, and its n derivatives. */
SHEAVE_API sheave_status sheave_observer_measurement(sheave_observer *observer, int sensor, double *value,
                                                     double *jacobian, sheave_error *error);

#endif
