// Scores estimates of the targets against a trial's truth.
#include "analysis/compare/trial.h"

#include <math.h>

Marks no_marks(void) {
    Marks marks = {0};
    for (int i = 0; i < MEASURES; i++)
        marks.measures[i] = NAN;
    return marks;
}

static void allocate(void *context) {
    Judge *judge = context;
    int targets = judge->scoring->targets.count;
    judge->columns = NEW(&judge->arena, ScoredColumn, targets);
    judge->values = NEW(&judge->arena, double, targets);
    judge->sds = NEW(&judge->arena, double, targets);
    judge->true_values = NEW(&judge->arena, double, targets);
    for (int i = 0; i < targets; i++) {
        const Target *target = &judge->scoring->targets.items[i];
        judge->values[i] = judge->sds[i] = judge->true_values[i] = NAN;
        if (target->cell >= 0)
            judge->columns[judge->count++] = (ScoredColumn){target->cell, i, target->turns};
    }
}

sheave_status judge_start(Judge *judge, const Trial *trial, sheave_error *error) {
    *judge = (Judge){.scoring = trial->scoring, .truth = recording_play(trial->truth)};
    TRY(arena_guard(&judge->arena, allocate, judge, error));
    ScoreRequest request = {&judge->truth.source, judge->columns, judge->count, trial->scoring->from,
                            trial->scoring->to};
    return scorer_create(&request, &judge->scorer, error);
}

void judge_add(Judge *judge, int64_t time) {
    scorer_add(judge->scorer, time, judge->values, judge->sds, NULL); // a playback never fails
    for (int i = 0; i < judge->count; i++)
        judge->true_values[judge->columns[i].column] = scorer_truth(judge->scorer)[i];
}

void judge_mark(const Judge *judge, Marks *marks) {
    for (ScoredVector vector = 0; vector < VECTORS; vector++) {
        Score all = {0};
        double squares = 0;
        for (int i = 0; i < judge->count; i++) {
            const Score *score = &scorer_scores(judge->scorer)[i];
            if (judge->scoring->targets.items[judge->columns[i].column].vector != vector)
                continue;
            score_merge(&all, score);
            squares += score_rms(score) * score_rms(score);
            marks->moments = score->count > marks->moments ? score->count : marks->moments;
        }
        bool whole = all.count > 0 && !isnan(squares);
        marks->measures[MEASURE_ERROR + vector] = whole ? sqrt(squares) : NAN;
        marks->measures[MEASURE_NEES + vector] = whole ? score_nees(&all) : NAN;
    }
}

void judge_free(Judge *judge) {
    scorer_free(judge->scorer);
    arena_free(&judge->arena);
}

static double value_of(const Cell *cell) {
    return cell->present ? cell->value : NAN;
}

sheave_status mark_result(const Trial *trial, const Recording *result, Marks *marks, sheave_error *error) {
    int targets = trial->scoring->targets.count;
    Judge judge;
    sheave_status status = judge_start(&judge, trial, error);
    for (int64_t index = 0; status == SHEAVE_OK && index < result->count; index++) {
        Row row = recording_row(result, index);
        for (int i = 0; i < targets; i++) {
            judge.values[i] = value_of(&row.cells[i]);
            judge.sds[i] = value_of(&row.cells[targets + i]);
        }
        if (ends_stamp(result, index))
            judge_add(&judge, row.time);
    }
    if (status == SHEAVE_OK)
        judge_mark(&judge, marks);
    judge_free(&judge);
    return status;
}
