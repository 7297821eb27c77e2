// The models and parameter values that run side by side in a fit's pass over the logs.
#include "analysis/fit/fitting.h"

#include "analysis/jobs.h"
#include "core/numbers.h"

#include <math.h>
#include <string.h>

static const double NUDGE = 1e-4; // in stated sds

typedef struct Loading {
    const Fitting *fitting;
    int variant;
    Arena arena;
    Texts settings;
} Loading;

static void texts_set(Arena *arena, Texts *settings, const char *path, double value) {
    texts_add(arena, settings, arena_print(arena, "%s=%s", path, number_text(value).text));
}

bool is_slip(const NoiseLevel *level) {
    return level->kind == SHEAVE_KIND_SLIP_NOISE;
}

static void word_variant(void *context) {
    Loading *loading = context;
    const Fitting *fitting = loading->fitting;
    Arena *arena = &loading->arena;
    Texts *settings = &loading->settings;
    *settings = study_smooth_settings(arena, fitting->study, loading->variant != VARIANT_ANCHOR);
    int count;
    const NoiseLevel *levels = model_noise_levels(fitting->study->model, &count);
    for (int i = 0; fitting->slip_share < 1 && i < count; i++)
        if (is_slip(&levels[i]))
            texts_set(arena, settings, levels[i].path, fitting->slip_share * levels[i].value);
    for (int i = 0; i < fitting->n; i++) {
        const Fitted *unknown = &fitting->fit->values.items[i];
        double value = unknown_value(unknown, fitting->points[loading->variant * fitting->n + i]);
        if (unknown->parameter >= 0)
            texts_add(arena, settings, arena_print(arena, "parameters.%s.fixed=true", unknown->name));
        else
            FOR_EACH (path, unknown->paths)
                texts_set(arena, settings, *path, value);
    }
}

static sheave_status load_variant(void *context, int variant, int worker, sheave_error *error) {
    (void)worker;
    const Fitting *fitting = context;
    Loading loading = {.fitting = fitting, .variant = variant};
    sheave_model_free(fitting->models[variant]);
    fitting->models[variant] = NULL;
    sheave_status status = arena_guard(&loading.arena, word_variant, &loading, error);
    if (status == SHEAVE_OK)
        status = study_load(fitting->study, &loading.settings, &fitting->models[variant], error);
    arena_free(&loading.arena);
    fitting->variants[variant].model = fitting->models[variant];
    return status;
}

// Parameters are set in the observer, so two models serve the whole calibration.
sheave_status load_held_models(Fitting *fitting, double slip_share, sheave_error *error) {
    fitting->slip_share = slip_share;
    const Study *study = fitting->study;
    TRY(jobs_run(study->jobs, VARIANT_NUDGED, load_variant, fitting, error));
    for (int i = 0; i < fitting->variant_count; i++) {
        Variant *variant = &fitting->variants[i];
        if (i >= VARIANT_NUDGED)
            *variant = fitting->variants[VARIANT_CENTRE];
        else if (study->compile)
            TRY(study->compile(study->context, variant->model, &variant->kernel, error));
    }
    return SHEAVE_OK;
}

static void set_parameters(Fitting *fitting, int variant) {
    int count = sheave_model_count(fitting->study->model, SHEAVE_PARAMETERS);
    double *values = fitting->parameters + (size_t)variant * count;
    for (int i = 0; i < count; i++)
        values[i] = NAN;
    for (int i = 0; i < fitting->n; i++) {
        const Fitted *unknown = &fitting->fit->values.items[i];
        values[unknown->parameter] = unknown_value(unknown, fitting->points[variant * fitting->n + i]);
    }
    fitting->variants[variant].parameters = values;
}

sheave_status place_variants(Fitting *fitting, const double *x, sheave_error *error) {
    int n = fitting->n;
    for (int variant = VARIANT_CENTRE; variant < fitting->variant_count; variant++)
        memcpy(fitting->points + (size_t)variant * n, x, (size_t)n * sizeof *x);
    for (int i = 0; i < n; i++) {
        fitting->nudges[i] = x[i] + NUDGE <= fitting->high[i] ? NUDGE : -NUDGE;
        fitting->points[(VARIANT_NUDGED + i) * n + i] += fitting->nudges[i];
    }
    if (fitting->fit->goal == FIT_NOISE)
        return jobs_run(fitting->study->jobs, fitting->variant_count, load_variant, fitting, error);
    for (int variant = 0; variant < fitting->variant_count; variant++)
        set_parameters(fitting, variant);
    return SHEAVE_OK;
}
