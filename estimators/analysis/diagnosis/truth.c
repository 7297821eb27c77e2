// Whether the error bars held against a truth. Errors are correlated from row to row, so shares of the rows are judged,
// with room for a long excursion; a mean of squares would be swamped by a few rows at the start.
#include "analysis/diagnosis/tallies.h"

static bool is_judged(sheave_kind kind) {
    return kind != SHEAVE_KIND_TAUT && kind != SHEAVE_KIND_UNKNOWN_FORCE && kind != SHEAVE_KIND_OFFSET;
}

// Error bars that are half as wide as they should be leave 13% of the errors outside three sds; a fifth as wide, 55%.
static Grade grade_of(const Score *score) {
    double count = (double)score->count;
    if ((double)score->beyond_three > 0.55 * count || (double)score->beyond_thousand > SOME_SHARE * count)
        return GRADE_UNRELIABLE;
    bool far_at_times = (double)score->beyond_three > 0.05 * count && score_nees(score) > FAR_TOO_LARGE;
    return (double)score->beyond_three > 0.13 * count || far_at_times ? GRADE_CARE : GRADE_GOOD;
}

void judge_truth(const Judging *judging, Errors errors) {
    Suspects missed = {.list = SHEAVE_COLUMNS};
    Grade gravest = GRADE_GOOD;
    int64_t judged = 0, outside = 0, far = 0;
    for (int i = 0; i < errors.count; i++) {
        const Score *score = &errors.scores[i];
        int column = errors.columns[i].column;
        if (score->count < FEWEST_JUDGED || !is_judged(sheave_model_kind(judging->model, SHEAVE_COLUMNS, column)))
            continue;
        judged += score->count;
        outside += score->beyond_three;
        Grade grade = grade_of(score);
        if (grade == GRADE_GOOD)
            continue;
        suspect(judging, &missed, column, 100 * (double)score->beyond_three / (double)score->count);
        gravest = grade > gravest ? grade : gravest;
        far += score->beyond_thousand;
    }
    if (missed.ranked.count)
        finding_add(judging->arena, judging->findings, "truth_disagrees", gravest, suspect_parts(judging, &missed),
                    "The error bars of %s are too narrow: the truth lies outside three standard deviations in %s%% of "
                    "the rows%s.",
                    suspect_names(judging, &missed), suspect_figure(judging, &missed),
                    far ? ", and at times outside a thousand" : "");
    else if (judged)
        finding_add(judging->arena, judging->findings, "truth_agrees", GRADE_GOOD, NULL,
                    "The error bars hold: the truth lies within three standard deviations %.1f%% of the time.",
                    100 - 100 * (double)outside / (double)judged);
}
