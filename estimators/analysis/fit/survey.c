#include "analysis/fit/survey.h"

#include <string.h>

// Few enough that a block outlasts correlated errors, and enough to show their scatter.
enum {
    LEAST_BLOCKS = 20
};

// One log on its way through the observer and the linear filters. Its transcript never holds more than a row.
typedef struct SurveyLane {
    Transcript transcript;
    Arena arena;
    const Survey *survey;
    int log;
    LinearFilter filters[VIEW_COUNT], longer[MOST_BLENDED - 1]; // the latter go with VIEW_FITTED's
} SurveyLane;

static size_t sum_size(const Survey *survey) {
    return 1 + 2 * gram_size(survey->fitting->place.n);
}

static size_t sums_in_block(const Survey *survey) {
    return sum_size(survey) * (size_t)(survey->fitting->layout.sensors + 1);
}

static double *sum_at(const Survey *survey, int view, int block, int sensor) {
    size_t blocks = (size_t)view * (size_t)survey_blocks(survey) + (size_t)block;
    return survey->sums + blocks * sums_in_block(survey) + (size_t)(sensor + 1) * sum_size(survey);
}

Survey survey_create(Fitting *fitting) {
    int logs = fitting->study->log_count;
    size_t counters = (size_t)logs * (size_t)fitting->layout.sensors;
    Survey survey = {.fitting = fitting,
                     .blend = {1, {1}},
                     .blocks = FIFTHS * ((LEAST_BLOCKS / FIFTHS + logs - 1) / logs),
                     .rejected = NEW(fitting->arena, int64_t, counters),
                     .lanes = NEW(fitting->arena, SurveyLane, logs)};
    survey.sums = NEW(fitting->arena, double, VIEW_COUNT *(size_t)survey_blocks(&survey) * sums_in_block(&survey));
    return survey;
}

// A check of the noise asks only how the run itself fares. Without parameters, its own innovations tell that.
static bool is_plain(const Survey *survey) {
    return survey->fitting->fit->goal == FIT_NOISE && survey->fitting->place.n == 0;
}

static int first_alike(const Survey *survey, int view) {
    if (is_plain(survey))
        return VIEW_USUAL;
    const View *usual = &survey->views[VIEW_USUAL], *ahead = &survey->views[VIEW_AHEAD];
    return view == VIEW_AHEAD && ahead->horizon == 0 && ahead->ratios == usual->ratios ? VIEW_USUAL : view;
}

// ---- The pass ----

static void make_filters(void *context) {
    SurveyLane *lane = context;
    for (int view = 0; view < VIEW_COUNT; view++) {
        lane->filters[view] = linear_create(&lane->arena, &lane->survey->fitting->layout);
        lane->filters[view].view = lane->survey->views[view];
    }
    for (int i = 0; i + 1 < lane->survey->blend.count; i++) {
        lane->longer[i] = linear_create(&lane->arena, &lane->survey->fitting->layout);
        lane->longer[i].view = lane->survey->views[VIEW_FITTED];
        lane->longer[i].view.horizon = ldexp(lane->survey->views[VIEW_FITTED].horizon, i + 1);
    }
}

static sheave_status begin_log(void *context, int log, sheave_observer *observer, sheave_error *error) {
    const Survey *survey = context;
    SurveyLane *lane = &survey->lanes[log];
    *lane = (SurveyLane){.survey = survey, .log = log};
    if (!is_plain(survey)) {
        TRY(arena_guard(&lane->arena, make_filters, lane, error));
        transcript_follow(&lane->transcript, &survey->fitting->layout, observer);
    }
    return hold_levels(survey->fitting, observer, error);
}

static void end_log(SurveyLane *lane) {
    transcript_free(&lane->transcript);
    arena_free(&lane->arena);
}

static void follow_row(const SurveyLane *lane, LinearFilter *filter, int view, int block, double weight,
                       double fix_weight) {
    const Transcript *transcript = &lane->transcript;
    int parameters = transcript->layout->parameters;
    for (size_t i = 0; i < transcript->used.events; i++) {
        if (!linear_take(filter, transcript, &transcript->events[i]) || (view == VIEW_AHEAD && !filter->ahead))
            continue;
        double *sum = sum_at(lane->survey, view, block, transcript->events[i].sensor);
        double share = filter->ahead ? weight * fix_weight : weight;
        sum[0] += weight;
        gram_add(sum + 1, parameters, share / filter->variance, filter->residual);
        gram_add(sum + 1 + gram_size(parameters), parameters, weight, filter->residual);
    }
}

static sheave_status end_row(void *context, int variant, int64_t row, sheave_observer *observer, sheave_error *error) {
    (void)variant;
    const Survey *survey = context;
    SurveyLane *lane = (SurveyLane *)observer->recorder;
    TRY(transcript_end_row(&lane->transcript, error));
    int block = lane->log * survey->blocks + (int)(row * survey->blocks / survey->fitting->study->rows[lane->log]);
    const Blend *blend = &survey->blend;
    for (int i = 0; i < blend->count; i++)
        follow_row(lane, i ? &lane->longer[i - 1] : &lane->filters[VIEW_FITTED], VIEW_FITTED, block, 1.0 / blend->count,
                   blend->fix_weights[i]);
    for (int view = VIEW_FITTED + 1; view < VIEW_COUNT; view++)
        if (first_alike(survey, view) == view)
            follow_row(lane, &lane->filters[view], view, block, 1, 1);
    transcript_clear(&lane->transcript);
    return SHEAVE_OK;
}

static void add_innovation(double *sum, const Innovation *innovation) {
    sum[0]++;
    sum[1] += pow(innovation->error / innovation->sd, 2);
    sum[1 + gram_size(0)] += pow(innovation->error, 2);
}

static void take_stretch(void *context, const Stretch *stretch) {
    const Survey *survey = context;
    ptrdiff_t sensors = survey->fitting->layout.sensors;
    for (ptrdiff_t at = 0; at < stretch->rows * sensors; at++) {
        const Innovation *innovation = &stretch->innovations[0][at];
        survey->rejected[stretch->log * sensors + at % sensors] += innovation->rejected;
        if (is_plain(survey) && innovation->sd > 0)
            add_innovation(sum_at(survey, VIEW_USUAL, stretch->log * survey->blocks, (int)(at % sensors)), innovation);
    }
    if (stretch->rows > 0 && stretch->first_row + stretch->rows == survey->fitting->study->rows[stretch->log])
        end_log(&survey->lanes[stretch->log]);
}

static void note_survey(void *context) {
    const Survey *survey = context;
    GramSums all = tally_create(survey->fitting->arena, survey->fitting->place.n);
    survey_tally(survey, VIEW_FITTED, 0, survey_blocks(survey), EVERY_SENSOR, &all);
    note_pass(survey->fitting, all.scaled[0], (int64_t)all.readings);
}

sheave_status survey_run(Survey *survey, sheave_error *error) {
    Fitting *fitting = survey->fitting;
    const Study *study = fitting->study;
    size_t counters = sizeof(int64_t) * (size_t)study->log_count * (size_t)fitting->layout.sensors;
    memset(survey->sums, 0, sizeof(double) * VIEW_COUNT * (size_t)survey_blocks(survey) * sums_in_block(survey));
    memset(survey->rejected, 0, counters);
    Replay replay = {.study = study,
                     .take = take_stretch,
                     .begin = begin_log,
                     .visit = is_plain(survey) ? NULL : end_row,
                     .context = survey};
    sheave_status status = run_pass(fitting, replay, error);
    for (int i = 0; i < study->log_count; i++)
        end_log(&survey->lanes[i]);
    return status == SHEAVE_OK ? arena_guard(fitting->arena, note_survey, survey, error) : status;
}

// ---- Sums ----

GramSums tally_create(Arena *arena, int parameters) {
    return (GramSums){0, NEW(arena, double, gram_size(parameters)), NEW(arena, double, gram_size(parameters))};
}

void survey_tally(const Survey *survey, ViewName view, int first, int count, int sensor, GramSums *tally) {
    int parameters = survey->fitting->place.n, alike = first_alike(survey, (int)view);
    int end = sensor == EVERY_SENSOR ? survey->fitting->layout.sensors : sensor + 1;
    tally->readings = 0;
    row_clear(tally->scaled, (ptrdiff_t)gram_size(parameters));
    row_clear(tally->plain, (ptrdiff_t)gram_size(parameters));
    for (int block = first; block < first + count; block++)
        for (int i = sensor; i < end; i++) {
            const double *sum = sum_at(survey, alike, block, i);
            tally->readings += sum[0];
            gram_merge(tally->scaled, parameters, 1, sum + 1);
            gram_merge(tally->plain, parameters, 1, sum + 1 + gram_size(parameters));
        }
}
