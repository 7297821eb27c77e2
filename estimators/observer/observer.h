// The observer's internals. It owns the integration, the lines' modes, the projection and the rules for readings; its
// filter owns only the uncertainty.
#ifndef OBSERVER_OBSERVER_H
#define OBSERVER_OBSERVER_H

#include "dynamics/start/start.h"
#include "dynamics/stepping/stepping.h"
#include "filters/filter.h"
#include "observer/alarms/alarms.h"
#include "observer/counts.h"
#include "observer/late.h"
#include "observer/memory.h"

#include <sheave/observer.h>

typedef struct Fed {
    bool present;
    union {
        int64_t count;
        double value;
    };
} Fed;

// Is told of every linear change to the estimate's error. The smoother and the fit are built on this.
typedef struct Recorder Recorder;
struct Recorder {
    void (*transformed)(Recorder *recorder, const Transition *transition);
    void (*updated)(Recorder *recorder, SparseRow row, const double *gain, double innovation, double variance);
    void (*started)(Recorder *recorder); // the error no longer depends on any earlier one
    bool of_process;                     // set for each transition: its first columns of G are the model's noises
};

typedef struct Hypotheses Hypotheses;

struct sheave_observer {
    Arena arena;
    const sheave_model *model;
    sheave_observer_options options;
    int states, sensors, inputs;
    Motion *motion;
    Assembler *assembler;
    Filter filter;
    Recorder *recorder;    // or NULL
    const void *next_step; // its result, if another observer has taken it already (adopt.h); or NULL

    // These fields point into the ledger's block. That block, the filter's uncertainty and the front of the motion's
    // memory are all that a step changes, and together make a memento.
    Ledger *ledger;
    Track *tracks;
    Watch *input_watches;
    InputHistory *histories;
#define BLOCK_MEMBER(Type, name, size) Type *name;
    LASTING_BLOCKS(BLOCK_MEMBER)
    Judgement *judgements; // [alarms], at the end of the ledger's block
    size_t ledger_size;
    void *undo;

    Hypotheses *hypotheses; // the rivals of this estimate; NULL for a model that can have none
    double *spread;         // error that the filter's covariance lacks; see spread.c
    int spread_rows;
    Prior *priors; // [states]

    PastSteps past;
    Latch *latches;    // [alarms]
    Outlook *outlooks; // [alarms]
    bool failed;       // the last step failed, so no alarm can be judged

    Fed *fed;            // [inputs + sensors]
    bool *set_by_host;   // [parameters]
    double *host_levels; // [noise levels] as the host set them, or NaN
    uint64_t mechanism;  // the model's hash, which a snapshot must match (identity.c)
    int64_t revision;    // counts steps and edits
    int64_t breaks;      // counts the edits after which the estimate does not follow from the one before
    int64_t probed;      // the revision at which the quantities were last computed, or -1

    Motion *sampled;          // for a filter's sample points, or NULL
    double *before;           // the front of the memory before a sub-step
    double *modes_seen;       // [lines] as last reported
    double *gain, *predicted; // [PADDED(states)]
    double *search_space;     // [2 PADDED(states) + sensors], for linearize.c
    bool *taken_as_slack;     // [lines], for snatch.c
    bool relinearized;        // this step's readings are linearised at another state than the prediction
    double *first_readings;   // [sensors]
    double *tolerance_scratch, *gradient_scratch, *gradient_transition;
    ConstraintRow *rows;
    double *matrices[2]; // [states][PADDED(states)], one straight after the other
};

static inline int observer_alarms(const sheave_observer *observer) {
    return observer->model->lists[SHEAVE_ALARMS].count;
}

static inline size_t kept_size(const sheave_observer *observer) {
    return sizeof(double) * (size_t)observer->motion->shape.kept;
}

// Of a matrix [states][PADDED(states)].
static inline size_t square_size(const sheave_observer *observer) {
    return sizeof(double) * (size_t)observer->states * (size_t)PADDED(observer->states);
}

// Slackening one line may stretch another, so each may be slackened this often in a step.
#define SLACKENING_ROUNDS 4

// The most scalar updates in one step: its readings, the misfits of its constraints in position and in rate, and
// elastic lines found slack.
static inline int most_updates(const sheave_observer *observer) {
    const Shape *shape = &observer->model->shape;
    return observer->sensors + 2 * shape->uncertain_rows + SLACKENING_ROUNDS * (shape->lines - shape->one_sided_rows);
}

static inline size_t fed_size(const sheave_observer *observer) {
    return sizeof(Fed) * (size_t)(observer->inputs + observer->sensors);
}

static inline sheave_status observer_check(const sheave_observer *observer, sheave_error *error) {
    return observer ? SHEAVE_OK
                    : fail(error, SHEAVE_BAD_ARGUMENT, "the observer is NULL; make one with sheave_observer_create()");
}

static inline sheave_status observer_check_index(const sheave_observer *observer, sheave_list list, int index,
                                                 sheave_error *error) {
    TRY(observer_check(observer, error));
    return model_check_index(observer->model, list, index, error);
}

// ---- adjust.c ----

// Gives a noise level the host's value, or the file's for NaN. The motion must be refreshed afterwards.
void observer_put_level(sheave_observer *observer, int level, double value);

// ---- step.c ----

// A step in order of time, without alarms or history.
sheave_status observer_step(sheave_observer *observer, int64_t time, sheave_error *error);

// ---- memento.c ----

size_t memento_size(const sheave_observer *observer);
void memento_save(const sheave_observer *observer, void *memento);
void memento_restore(sheave_observer *observer, const void *memento);

// The address in a memento of its copy of `part`, which points into the ledger's block.
const void *memento_part(const sheave_observer *observer, const void *memento, const void *part);

// ---- bounds.c ----

// Moves the motion's state back within its bounds, by the given filter's uncertainty. Gives whether it had to.
bool observer_keep_bounds(sheave_observer *observer, Filter *filter);

// ---- gaps.c ----

// The number of counters that can miss some travel; each has a row in `missed`.
int missed_rows(const sheave_model *model);
size_t missed_size(const sheave_observer *observer);

// ---- predict.c ----

// Applies a transition to the uncertainty, and to all that follows the error. Its noise is not the model's own, but
// that of a new zero or the like.
void observer_disturb(sheave_observer *observer, Transition transition);

// Lets the motion ask a filter for variances. The Uncertainty is valid as long as the Lender.
typedef struct Lender {
    const sheave_observer *observer;
    const Filter *filter;
} Lender;
Uncertainty lent_uncertainty(const Lender *lender);

// Returns the estimate to the constraints. False after a fault of the motion.
bool observer_settle(sheave_observer *observer);

// A correction from `predicted` moves in a straight line. This bends it so that elastic lines get the stretch that the
// update meant, and if it was large, projects it on the constraints. False after a fault of the motion.
bool observer_follow_curves(sheave_observer *observer, bool large);

// Takes in the inputs that were fed, as of `time`.
void observer_take_inputs(sheave_observer *observer, int64_t time);

// Moves the estimate from the last step's time. Unless `sampling`, a filter that samples is made to linearise.
sheave_status observer_advance(sheave_observer *observer, int64_t time, bool sampling, sheave_error *error);

// What the filter's samples need. `sensor` is the one being updated.
typedef struct Sampling {
    Sampler sampler;
    sheave_observer *observer;
    double duration;
    int sensor;
    double centre;
} Sampling;
bool sampling_for_sensor(Sampling *sampling, sheave_observer *observer, int sensor);

// ---- counts.c ----

// Follows a sensor's new reading into its track, and gives the steps by which the reading has moved.
double track_reading(const Sensor *sensor, Track *track, Fed fed, double predicted);

// For a counter that wraps: notes its rate since the `last` reading, and whether the new one lay far from the
// prediction. For a few readings after such a miss, track_guide() gives the value to use as the prediction in
// track_reading().
void track_pace(const Sensor *sensor, Track *track, double last, double predicted, double interval);
double track_guide(const Sensor *sensor, const Track *track, Fed fed, double interval);

// Takes the track's present reading to be `value`.
void track_zero(const Sensor *sensor, Track *track, double value);

// Moves a counter's zero by the whole counts that bring its present reading nearest to `value`.
void track_recount(const Sensor *sensor, Track *track, double value);

// The track as it would be if its count had gone from the former one straight to the present one.
Track track_as_before(const Sensor *sensor, const Track *track, double predicted);

// ---- correct.c ----

// One scalar update of the filter, and of all that follows its error. Gives the innovation's variance.
bool observer_update(sheave_observer *observer, const Measurement *measurement, const Sampler *sampler,
                     double *variance);

sheave_status observer_correct(sheave_observer *observer, int64_t time, sheave_error *error);

// Counts a step in which a filter that samples the model has had to linearise it.
static inline void note_fallback(Ledger *ledger) {
    ledger->fallbacks += ledger->fallback_step != ledger->steps + 1;
    ledger->fallback_step = ledger->steps + 1;
}

// ---- likelihood.c ----

double track_log_likelihood(const Track *track);

// ---- lines.c ----

// After the readings' probe: if they show a slack line to be taut, makes it so and probes again. False after a fault.
bool observer_question_slack(sheave_observer *observer);

// Both note which lines are taut. The second also sets the events for those that have changed since the last note.
void observer_recall_lines(sheave_observer *observer);
void observer_watch_lines(sheave_observer *observer);

// ---- linearize.c ----

// Probes the sensors, and leaves in `predicted` the state at which it did. False after a fault.
bool observer_linearize_readings(sheave_observer *observer, bool solved, double interval);

// ---- snatch.c, for a model with elastic lines ----

// Before the readings are used, and after: a line that they were taken to show as slack must not come out taut. The
// second gives false after a fault.
void observer_note_slack_lines(sheave_observer *observer);
bool observer_keep_slack_lines(sheave_observer *observer);

// ---- misfit.c ----

// After a prediction that found the constraints redundant. False after a fault.
bool observer_weigh_misfits(sheave_observer *observer, double interval);

// ---- health.c ----

void watch_reading(Watch *watch, int64_t time);
void observer_watch_silence(sheave_observer *observer);

// ---- read.c ----

sheave_status observer_check_started(const sheave_observer *observer, sheave_error *error);

// Computes a probe's rows, with all that their variances need. False after a fault.
bool observer_probe(sheave_observer *observer, const Filter *filter, const Probe *probe);

// After that: a row's whole standard deviation.
double probed_sd(const sheave_observer *observer, const Filter *filter, const ProbeRow *row);

// The columns at the motion's state, with their sds from the given filter. Either array may be NULL.
sheave_status observer_read_columns(sheave_observer *observer, const Filter *filter, double *values, double *sds,
                                    sheave_error *error);

// ---- outliers.c and backlash.c ----

size_t suspicions_size(const sheave_observer *observer);
size_t plays_size(const sheave_observer *observer);

// ---- adapt.c and gradients.c ----

size_t gauges_size(const sheave_observer *observer);
size_t gradients_size(const sheave_observer *observer);

// ---- tolerances.c ----

size_t sensitivity_size(const sheave_observer *observer);

// ---- identity.c ----

uint64_t mechanism_hash(const sheave_model *model);

#endif
