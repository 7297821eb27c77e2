// What filter.adapt made of the noise levels. It can make any readings fit by raising them, so how far it had to go is
// the test that the innovations no longer are.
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

static void judge_scales(const Judging *judging, bool of_sensors, double limit, Gravity gravity) {
    Suspects raised = {.list = SHEAVE_NOISE_LEVELS};
    for (int i = 0; i < judging->model->noise_levels.count; i++) {
        LevelRange range;
        if ((judging->model->noise_levels.items[i].sensor >= 0) == of_sensors &&
            diagnosis_of_level(judging->diagnosis, i, &range) && range.typical > limit * range.stated)
            suspect(judging, &raised, i, range.typical / range.stated);
    }
    if (raised.ranked.count && !findings_find(judging->findings, "adapted_far"))
        finding_add(
            judging->arena, judging->findings, "adapted_far", gravity, suspect_parts(judging, &raised),
            "To explain the readings, filter.adapt had to keep %s at %s times the model's level. A sign, a unit "
            "or a mass may be wrong, which the error bars would not cover; or else that level is far too low.",
            suspect_names(judging, &raised), suspect_figure(judging, &raised));
}

void judge_levels(const Judging *judging) {
    if (judging->diagnosis->looks < FEWEST_JUDGED)
        return;
    judge_scales(judging, true, FAR_ADAPTED, GRAVITY_UNRELIABLE);
    judge_scales(judging, false, FAR_ADAPTED, GRAVITY_CARE);
    judge_scales(judging, true, sqrt(FAR_TOO_LARGE), GRAVITY_CARE);
}
