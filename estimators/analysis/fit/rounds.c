// A fit goes in rounds. Each linearises the sample at the present parameters and levels, and moves both to its best.
#include "analysis/fit/tuning.h"

#include <string.h>

enum {
    MOST_ROUNDS = 10,
    OPEN_ROUNDS = 3, // the horizon may change only in these first rounds
    MOST_RETREATS = 4
};

// Fixes that are far apart say little about their own noise. So its prior is the level that was found with every fix,
// with this sd in its logarithm.
static const double FIX_LOG_SD = 0.35;

// Where a filter fails at the stated levels, the likeliest cause is too much trust in the sensors.
static const double LOOSENING = 100;

// The size, in squared sds, above which a step is large enough to show how fast the search converges.
static const double LARGE_STEP = 10;

static void copy(double *to, const double *from, int count) {
    memcpy(to, from, sizeof(double) * (size_t)count);
}

// ---- The horizon ----

static void set_priors(Fitting *fitting) {
    Tuner *tuner = fitting->tuner;
    for (int i = 0; i < fitting->noise.n; i++) {
        int sensor = fitting->levels.items[i].sensor;
        bool held = tuner->horizon > 0 && !fitting->fixless && sensor >= 0 && fitting->layout.fixes[sensor];
        tuner->centres[i] = held ? tuner->each_row[i] : 0;
        tuner->weights[i] = held ? pow(NOISE_LOG_SD / FIX_LOG_SD, 2) : 1;
    }
}

// Each search goes on from where it ended in the round before.
static sheave_status tune_at_any_horizon(Fitting *fitting, int round, sheave_error *error) {
    Tuner *tuner = fitting->tuner;
    int n = fitting->noise.n;
    if (forced_horizon(fitting) > 0) {
        tuner->horizon = forced_horizon(fitting);
        return tune_levels(fitting, true, error);
    }
    bool was_ahead = round > 0 && tuner->horizon > 0;
    copy(tuner->ahead, fitting->noise.x, n);
    if (was_ahead)
        copy(fitting->noise.x, tuner->each_row, n);
    tuner->horizon = 0;
    set_priors(fitting);
    TRY(tune_levels(fitting, true, error));
    copy(tuner->each_row, fitting->noise.x, n);
    copy(tuner->near_step, tuner->best.step, fitting->place.n);
    if (fitting->dead_reckons || fit_is_of_noise(fitting->fit))
        TRY(find_horizon(fitting, error));
    if (tuner->horizon == 0)
        return SHEAVE_OK;
    if (was_ahead)
        copy(fitting->noise.x, tuner->ahead, n);
    set_priors(fitting);
    return tune_levels(fitting, true, error);
}

// ---- Rounds ----

static void note_recording(void *context) {
    Fitting *fitting = context;
    double squares = 0;
    int64_t readings = 0;
    FOR_EACH (excerpt, fitting->sample.excerpts) {
        squares += excerpt->transcript.squares;
        readings += excerpt->transcript.readings;
    }
    note_pass(fitting, squares, readings);
}

static void loosen(Fitting *fitting) {
    for (int i = 0; i < fitting->noise.n; i++)
        if (fitting->levels.items[i].sensor >= 0)
            fitting->noise.x[i] = fmin(fitting->noise.x[i] + log(LOOSENING) / NOISE_LOG_SD, fitting->noise.high[i]);
}

// Goes half the way back to the last point at which the filter ran.
static void retreat(Fitting *fitting) {
    Tuner *tuner = fitting->tuner;
    for (int i = 0; i < fitting->place.n; i++)
        fitting->place.x[i] -= tuner->last_step[i] /= 2;
    for (int i = 0; i < fitting->noise.n; i++)
        fitting->noise.x[i] = (fitting->noise.x[i] + tuner->last_levels[i]) / 2;
}

static sheave_status record(Fitting *fitting, sheave_error *error) {
    sheave_error failure = {0}; // a failure here only means a step back, so the caller does not see it
    sheave_status status = sample_record(fitting, &failure);
    for (int turn = 0; status == SHEAVE_ESTIMATE_FAILED && turn < (fitting->sample.measured ? MOST_RETREATS : 1);
         turn++) {
        (fitting->sample.measured ? retreat : loosen)(fitting);
        status = sample_record(fitting, &failure);
    }
    if (status != SHEAVE_OK)
        return fail(error, status, "%s", failure.message);
    copy(fitting->tuner->last_levels, fitting->noise.x, fitting->noise.n);
    return arena_guard(fitting->arena, note_recording, fitting, error);
}

// Whether any level has changed by a factor of over 1.5, and by over two of its sds.
static bool levels_moved(const Fitting *fitting) {
    const Tuner *tuner = fitting->tuner;
    for (int i = 0, n = fitting->noise.n; i < n; i++) {
        double change = fabs(fitting->noise.x[i] - tuner->last_levels[i]);
        if (change * NOISE_LOG_SD > log(1.5) && change * sqrt(tuner->best.levels.curvature[i * n + i]) > 2)
            return true;
    }
    return false;
}

bool take_step(Fitting *fitting, const Quadratic *quadratic, const double *step) {
    double *last = fitting->tuner->last_step, size = quadratic_size(quadratic, step),
           before = quadratic_size(quadratic, last);
    if (before > LARGE_STEP)
        fitting->tuner->leftover = size / before;
    for (int i = 0; i < fitting->place.n; i++)
        last[i] += step[i];
    // A step that undoes much of the last one is oscillating about the optimum, and is shortened.
    double back = (size + before - quadratic_size(quadratic, last)) / 2,
           share = back > 0 ? before / (before + back) : 1;
    for (int i = 0; i < fitting->place.n; i++)
        fitting->place.x[i] += last[i] = share * step[i];
    return size > 1;
}

sheave_status settle(Fitting *fitting, sheave_error *error) {
    Tuner *tuner = fitting->tuner;
    fitting->fit->converged = false;
    memset(tuner->last_step, 0, sizeof(double) * (size_t)fitting->place.n);
    for (int round = 0; round < MOST_ROUNDS && !fitting->fit->converged; round++) {
        TRY(record(fitting, error));
        TRY(round < OPEN_ROUNDS ? tune_at_any_horizon(fitting, round, error) : tune_levels(fitting, false, error));
        bool moved = take_step(fitting, &tuner->best.parameters, tuner->best.step);
        memset(tuner->near_step, 0, sizeof(double) * (size_t)fitting->place.n);
        fitting->fit->converged = !moved && !levels_moved(fitting);
    }
    return SHEAVE_OK;
}
