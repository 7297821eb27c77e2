#include "analysis/score.h"

#include "core/arena.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAME_MOMENT = 1000 // nanoseconds
};
static const double smallest_sd = 1e-12; // below it a quantity is exact, and its error is the truth's rounding
static const double rounding = 1e-6;     // of a truth, as a share of its value or of 1
static const double coarser = 1.5;       // by this factor the truth's spacing must exceed the estimates' to be coarser

void score_add(Score *score, double error, double sd) {
    score->count++;
    score->sum += error;
    score->squares += error * error;
    if (fabs(error) > score->largest)
        score->largest = fabs(error);
    if (sd > smallest_sd) {
        score->scaled++;
        score->scaled_squares += error * error / (sd * sd);
        score->inside += fabs(error) <= 3 * sd;
    }
}

void score_merge(Score *into, const Score *from) {
    into->count += from->count;
    into->scaled += from->scaled;
    into->inside += from->inside;
    into->beyond_three += from->beyond_three;
    into->beyond_thousand += from->beyond_thousand;
    into->sum += from->sum;
    into->squares += from->squares;
    into->scaled_squares += from->scaled_squares;
    into->largest = fmax(into->largest, from->largest);
}

static double mean(double sum, int64_t count) {
    return count ? sum / (double)count : NAN;
}

double score_rms(const Score *score) {
    return sqrt(mean(score->squares, score->count));
}

double score_mean(const Score *score) {
    return mean(score->sum, score->count);
}

double score_nees(const Score *score) {
    return mean(score->scaled_squares, score->scaled);
}

double score_inside(const Score *score) {
    return mean((double)score->inside, score->scaled);
}

Turns turns_of(const sheave_model *model, int column) {
    if (sheave_model_kind(model, SHEAVE_COLUMNS, column) == SHEAVE_KIND_ANGLE)
        return TURNS_FORGIVEN;
    return strcmp(sheave_model_unit(model, SHEAVE_COLUMNS, column), "rad") == 0 ? TURNS_UNLESS_WRAPPED : TURNS_COUNT;
}

// What the truth of an angle has shown so far.
typedef struct Wrapping {
    double last; // or NaN
    bool leapt;  // by over half a turn between two rows
    bool wound;  // beyond one turn, which no wrapped angle does
} Wrapping;

static void watch_wrapping(Wrapping *wrapping, double angle) {
    wrapping->leapt |= fabs(angle - wrapping->last) > M_PI;
    wrapping->wound |= fabs(angle) > 2 * M_PI + 0.01;
    wrapping->last = angle;
}

// The scored quantities at one moment.
typedef struct ScoredMoment {
    bool exists;
    int64_t time;
    double *values, *sds; // [count]
} ScoredMoment;

struct Scorer {
    Arena arena;
    ScoreRequest request;
    ScoredMoment passed, ahead;   // the truth on either side of where the estimates have got to
    ScoredMoment earlier, latest; // the last two estimates
    Score *scores;                // [count]
    Wrapping *wrappings;          // [count]
    double *truth;                // [count]
};

static void swap(ScoredMoment *a, ScoredMoment *b) {
    ScoredMoment kept = *a;
    *a = *b;
    *b = kept;
}

static sheave_status advance_truth(Scorer *scorer, sheave_error *error) {
    const ScoreRequest *request = &scorer->request;
    Row row = {0};
    swap(&scorer->passed, &scorer->ahead);
    TRY(request->truth->next(request->truth, &row, &scorer->ahead.exists, error));
    scorer->ahead.time = row.time;
    for (int i = 0; scorer->ahead.exists && i < request->count; i++) {
        const Cell *cell = &row.cells[request->columns[i].cell];
        scorer->ahead.values[i] = cell->present ? cell->value : NAN;
        if (cell->present)
            watch_wrapping(&scorer->wrappings[i], cell->value);
    }
    return SHEAVE_OK;
}

static void allocate(void *context) {
    Scorer *scorer = context;
    Arena *arena = &scorer->arena;
    int count = scorer->request.count;
    ScoredColumn *columns = NEW(arena, ScoredColumn, count);
    scorer->wrappings = NEW(arena, Wrapping, count);
    for (int i = 0; i < count; i++) {
        columns[i] = scorer->request.columns[i];
        scorer->wrappings[i].last = NAN;
    }
    scorer->request.columns = columns;
    ScoredMoment *samples[] = {&scorer->passed, &scorer->ahead, &scorer->earlier, &scorer->latest};
    for (int i = 0; i < 4; i++)
        *samples[i] = (ScoredMoment){.values = NEW(arena, double, count), .sds = NEW(arena, double, count)};
    scorer->scores = NEW(arena, Score, count);
    scorer->truth = NEW(arena, double, count);
}

sheave_status scorer_create(const ScoreRequest *request, Scorer **made, sheave_error *error) {
    Scorer *scorer = calloc(1, sizeof *scorer);
    if (!scorer)
        return out_of_memory(error);
    scorer->request = *request;
    sheave_status status = arena_guard(&scorer->arena, allocate, scorer, error);
    if (status == SHEAVE_OK)
        status = advance_truth(scorer, error);
    if (status == SHEAVE_OK)
        *made = scorer;
    else
        scorer_free(scorer);
    return status;
}

void scorer_free(Scorer *scorer) {
    if (scorer)
        arena_free(&scorer->arena);
    free(scorer);
}

// As a double, since two stamps may be further apart than an int64_t holds.
static double span(int64_t from, int64_t to) {
    return from <= to ? (double)((uint64_t)to - (uint64_t)from) : -(double)((uint64_t)from - (uint64_t)to);
}

static double difference(double a, double b, bool angle) {
    return angle && fabs(a - b) > M_PI ? remainder(a - b, 2 * M_PI) : a - b;
}

static bool wraps(const Scorer *scorer, int index) {
    Turns turns = scorer->request.columns[index].turns;
    const Wrapping *seen = &scorer->wrappings[index];
    return turns == TURNS_FORGIVEN || (turns == TURNS_UNLESS_WRAPPED && seen->leapt && !seen->wound);
}

// Scores one moment. Estimate and truth each lie between two samples, which may be the same one.
static void compare(Scorer *scorer, int64_t time, const ScoredMoment *estimate, const ScoredMoment *next_estimate,
                    const ScoredMoment *truth, const ScoredMoment *next_truth) {
    if (time < scorer->request.from || time > scorer->request.to)
        return;
    double along_estimate = 0, along_truth = 0;
    if (estimate != next_estimate)
        along_estimate = span(estimate->time, time) / span(estimate->time, next_estimate->time);
    if (truth != next_truth)
        along_truth = span(truth->time, time) / span(truth->time, next_truth->time);
    for (int i = 0; i < scorer->request.count; i++) {
        bool angle = wraps(scorer, i);
        double ours = estimate->values[i], theirs = truth->values[i], sd = estimate->sds[i];
        ours += along_estimate * difference(next_estimate->values[i], ours, angle);
        theirs += along_truth * difference(next_truth->values[i], theirs, angle);
        sd += along_estimate * (next_estimate->sds[i] - sd);
        double miss = difference(ours, theirs, angle);
        if (isnan(miss))
            continue;
        score_add(&scorer->scores[i], miss, sd);
        double allowed = fmax(sd, rounding * fmax(fabs(theirs), 1));
        scorer->scores[i].beyond_three += fabs(miss) > 3 * allowed;
        scorer->scores[i].beyond_thousand += fabs(miss) > 1000 * allowed;
        scorer->truth[i] = scorer->latest.values[i] - miss;
    }
}

static bool truth_is_fine(const Scorer *scorer) {
    return scorer->passed.exists && scorer->ahead.exists && scorer->earlier.exists &&
           span(scorer->passed.time, scorer->ahead.time) <= coarser * span(scorer->earlier.time, scorer->latest.time);
}

sheave_status scorer_add(Scorer *scorer, int64_t time, const double *values, const double *sds, sheave_error *error) {
    ScoredMoment *earlier = &scorer->earlier, *latest = &scorer->latest, *passed = &scorer->passed,
                 *ahead = &scorer->ahead;
    swap(earlier, latest);
    latest->exists = true;
    latest->time = time;
    for (int i = 0; i < scorer->request.count; i++) {
        int column = scorer->request.columns[i].column;
        latest->values[i] = values[column];
        latest->sds[i] = sds ? sds[column] : NAN;
        scorer->truth[i] = NAN;
    }

    bool matched = false;
    while (ahead->exists && span(time, ahead->time) <= SAME_MOMENT) {
        if (span(ahead->time, time) <= SAME_MOMENT) {
            compare(scorer, time, latest, latest, ahead, ahead);
            matched = true;
        } else if (earlier->exists && passed->exists && !truth_is_fine(scorer)) {
            compare(scorer, ahead->time, earlier, latest, ahead, ahead);
            matched = true;
        }
        TRY(advance_truth(scorer, error));
    }
    if (!matched && truth_is_fine(scorer))
        compare(scorer, time, latest, latest, passed, ahead);
    return SHEAVE_OK;
}

const double *scorer_truth(const Scorer *scorer) {
    return scorer->truth;
}

const Score *scorer_scores(const Scorer *scorer) {
    return scorer->scores;
}
