// Chooses the kinds of noise. All that the model could have are tuned together. Each that the model did not state is
// then dropped unless the cost rises too much, the least useful first. Last, each remaining walk is tried with a decay
// time.
#include "analysis/fit/tuning.h"

#include <string.h>

enum {
    WAKING_TURNS = 4,
    TIME_RATIO = 4,
    SHORTEST_TIME = 4 // in rows
};

// The fall in cost that an added kind must bring. No model is exact, so any kind helps a long log a little; the
// threshold therefore grows with the readings.
static double worth_having(const Tuned *tuned) {
    return 12 + 0.002 * (double)tuned->readings;
}

static void drop(Fitting *fitting, int level) {
    fitting->noise.x[level] = fitting->noise.high[level] = fitting->noise.low[level];
}

static bool is_open(const Fitting *fitting, int level) {
    return fitting->levels.items[level].added && !is_dropped(fitting, level);
}

// Takes the value as a new first guess.
static void guess_level(Fitting *fitting, int index, double value) {
    Fitted *level = &fitting->levels.items[index], guess = new_noise_level(fitting->model, value, level->sensor);
    level->stated = level->former = guess.stated;
    level->min = guess.min;
    level->max = guess.max;
    fitting->noise.x[index] = 0;
    fitting->noise.low[index] = unknown_position(level, level->min);
    fitting->noise.high[index] = unknown_position(level, level->max);
}

// A first guess in any unit: the level that explains a tenth as many degrees of freedom as the stated noise does. That
// number goes with the square of a small level, and ever more slowly as it grows.
static sheave_status wake_candidates(Fitting *fitting, sheave_error *error) {
    Tuned *tuned = &fitting->tuner->best;
    double target = 1;
    for (int i = 0; i < fitting->noise.n; i++) {
        const Fitted *level = &fitting->levels.items[i];
        target += level->added || level->sensor >= 0 ? 0 : tuned->expected[i] / 10;
        if (level->added && level->sensor < 0)
            guess_level(fitting, i, unknown_value(level, fitting->noise.x[i]));
    }
    for (int turn = 0; turn < WAKING_TURNS; turn++) {
        for (int i = 0; i < fitting->noise.n; i++) {
            const Fitted *level = &fitting->levels.items[i];
            double lack = (turn ? target : 1) / tuned->expected[i];
            if (is_open(fitting, i) && level->sensor < 0 && !(lack > 0 && lack < 1e50))
                drop(fitting, i); // no reading depends on it
            else if (is_open(fitting, i) && level->sensor < 0)
                guess_level(fitting, i, level->stated * sqrt(lack));
        }
        memcpy(tuned->x, fitting->noise.x, sizeof(double) * (size_t)fitting->noise.n);
        TRY(tuner_evaluate(fitting, fitting->tuner->horizon, true, tuned, error));
    }
    return SHEAVE_OK;
}

// ---- Dropping ----

typedef struct KindChoice {
    Fitting *fitting;
    double *x;  // [levels] before a trial
    bool *kept; // [levels]
} KindChoice;

// Of the candidates that have not been judged, the one whose variance is the fewest sds from 0; or -1.
static int least_useful(const KindChoice *choice) {
    const Fitting *fitting = choice->fitting;
    Quadratic *levels = &fitting->tuner->best.levels;
    int least = -1, n = levels->n;
    double widest = -1;
    quadratic_inverse_root(levels);
    for (int i = 0; i < n; i++) {
        double variance = fitting->noise.x[i] <= fitting->noise.low[i] ? INFINITY : 0;
        for (int k = 0; k < n; k++)
            variance += pow(levels->factor[k * n + i], 2);
        // A level this many sds from 0 is clearly needed, and is not worth a trial without it.
        bool sure = pow(2 * NOISE_LOG_SD, 2) * variance * worth_having(&fitting->tuner->best) < 1;
        if (is_open(fitting, i) && !choice->kept[i] && !sure && !(variance <= widest)) {
            widest = variance;
            least = i;
        }
    }
    return least;
}

static sheave_status try_without(KindChoice *choice, int level, sheave_error *error) {
    Fitting *fitting = choice->fitting;
    const Tuned *best = &fitting->tuner->best;
    size_t size = sizeof(double) * (size_t)fitting->noise.n;
    double bearable = best->cost + worth_having(best), high = fitting->noise.high[level];
    memcpy(choice->x, fitting->noise.x, size);
    drop(fitting, level);
    sheave_error failure = {0};
    sheave_status status = tune_levels(fitting, true, &failure);
    if (status != SHEAVE_OK && status != SHEAVE_ESTIMATE_FAILED)
        return fail(error, status, "%s", failure.message);
    if (best->cost < bearable)
        return SHEAVE_OK;
    choice->kept[level] = true;
    fitting->noise.high[level] = high;
    memcpy(fitting->noise.x, choice->x, size);
    return tune_levels(fitting, false, error);
}

// ---- Dying away ----

// The variance that a walk gathers in a short time stays as it is.
static sheave_status tune_with_time(Fitting *fitting, Fitted *walk, double time, sheave_error *error) {
    walk->time = time;
    TRY(load_held_model(fitting, false, error));
    TRY(sample_record(fitting, error));
    return tune_levels(fitting, false, error);
}

// Tries ever shorter times, while they help.
static sheave_status choose_time(KindChoice *choice, Fitted *walk, sheave_error *error) {
    Fitting *fitting = choice->fitting;
    const Tuned *best = &fitting->tuner->best;
    size_t size = sizeof(double) * (size_t)fitting->noise.n;
    Spacing rows = sample_spacing(&fitting->sample, true);
    double least = best->cost, wanted = least - worth_having(best), chosen = 0;
    memcpy(choice->x, fitting->noise.x, size);
    for (double time = rows.longest; time > SHORTEST_TIME * rows.usual; time /= TIME_RATIO) {
        sheave_error failure = {0};
        sheave_status status = tune_with_time(fitting, walk, time, &failure);
        if (status != SHEAVE_OK && status != SHEAVE_ESTIMATE_FAILED)
            return fail(error, status, "%s", failure.message);
        if (status != SHEAVE_OK || !(best->cost < least))
            break;
        least = best->cost;
        if (least < wanted) {
            chosen = time;
            memcpy(choice->x, fitting->noise.x, size);
        }
    }
    memcpy(fitting->noise.x, choice->x, size);
    return walk->time == chosen ? SHEAVE_OK : tune_with_time(fitting, walk, chosen, error);
}

static void lay_out(void *context) {
    KindChoice *choice = context;
    choice->x = NEW(choice->fitting->arena, double, choice->fitting->noise.n);
    choice->kept = NEW(choice->fitting->arena, bool, choice->fitting->noise.n);
}

sheave_status choose_kinds(Fitting *fitting, sheave_error *error) {
    KindChoice choice = {.fitting = fitting};
    TRY(arena_guard(fitting->arena, lay_out, &choice, error));
    TRY(wake_candidates(fitting, error));
    TRY(settle(fitting, error));
    for (int level; (level = least_useful(&choice)) >= 0;)
        TRY(try_without(&choice, level, error));
    TRY(sample_record(fitting, error));
    TRY(tune_levels(fitting, false, error));
    for (int i = 0; i < fitting->noise.n; i++)
        if (fitting->levels.items[i].time_paths.count && fitting->tuner->best.expected[i] > 1)
            TRY(choose_time(&choice, &fitting->levels.items[i], error));
    return settle(fitting, error);
}
