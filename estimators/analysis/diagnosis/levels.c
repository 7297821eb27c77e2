// What filter.adapt made of the noise levels. It can make any readings fit by raising them, so the innovations then
// prove nothing. How far it raised them is tested instead.
#include "analysis/diagnosis/tallies.h"

void look_at_levels(Diagnosis *diagnosis) {
    const sheave_model *model = diagnosis->model;
    for (int i = 0; i < model->scales.count; i++) {
        ScaleTally *tally = &diagnosis->scales[i];
        double scale = diagnosis->observer->motion->memory[model->scales.value_at[i]];
        tally->log_sum += log(scale);
        tally->least = diagnosis->looks ? fmin(tally->least, scale) : scale;
        tally->most = fmax(tally->most, scale);
    }
}

bool diagnosis_of_level(const Diagnosis *diagnosis, int level, LevelRange *range) {
    const NoiseLevel *own = &diagnosis->model->noise_levels.items[level];
    if (own->scale < 0 || diagnosis->looks == 0)
        return false;
    const ScaleTally *tally = &diagnosis->scales[own->scale];
    double stated = diagnosis->observer->motion->memory[own->value_at];
    *range = (LevelRange){stated, stated * tally->least, stated * exp(tally->log_sum / (double)diagnosis->looks),
                          stated * tally->most};
    return true;
}

// Forces come and go, but a sensor's noise and a wheel's slip are far better known beforehand.
static double limit_for(sheave_kind kind) {
    return kind == SHEAVE_KIND_READING_NOISE ? sqrt(FAR_TOO_LARGE)
           : kind == SHEAVE_KIND_SLIP_NOISE  ? FAR_SLIPPING
                                             : FAR_ADAPTED;
}

void judge_levels(const Judging *judging) {
    Suspects raised = {.list = SHEAVE_NOISE_LEVELS};
    Grade grade = GRADE_CARE;
    for (int i = 0; judging->diagnosis->looks >= FEWEST_JUDGED && i < judging->model->noise_levels.count; i++) {
        LevelRange range;
        double limit = limit_for(judging->model->noise_levels.items[i].kind);
        if (!diagnosis_of_level(judging->diagnosis, i, &range) || !(range.typical > limit * range.stated))
            continue;
        suspect(judging, &raised, i, range.typical / range.stated);
        grade = range.typical > 10 * limit * range.stated ? GRADE_UNRELIABLE : grade;
    }
    if (raised.ranked.count)
        finding_add(
            judging->arena, judging->findings, "adapted_far", grade, suspect_parts(judging, &raised),
            "To explain the readings, filter.adapt had to keep %s at %s times the model's level. A sign, a unit "
            "or a mass may be wrong, which the error bars would not cover; or else that level is far too low.",
            suspect_names(judging, &raised), suspect_figure(judging, &raised));
}
