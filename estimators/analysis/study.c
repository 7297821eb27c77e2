#include "analysis/study.h"

#include "model/model.h"

#include <stdlib.h>
#include <string.h>

void texts_add(Arena *arena, Texts *texts, const char *text) {
    *PUSH(arena, *texts) = text;
    *PUSH(arena, *texts) = NULL;
    texts->count--;
}

bool texts_hold(const Texts *texts, const char *text) {
    FOR_EACH (item, *texts)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

void texts_include(Arena *arena, Texts *texts, const char *text) {
    if (!texts_hold(texts, text))
        texts_add(arena, texts, text);
}

const char *texts_in_words(Arena *arena, const Texts *texts) {
    const char *words = texts->count ? texts->items[0] : "";
    for (int i = 1; i < texts->count; i++)
        words = arena_print(arena, "%s%s%s", words, i + 1 < texts->count ? ", " : " and ", texts->items[i]);
    return words;
}

Texts study_settings(Arena *arena, const Study *study) {
    Texts settings = {0};
    for (const char *const *setting = study->settings; setting && *setting; setting++)
        texts_add(arena, &settings, *setting);
    return settings;
}

void study_drop_tolerances(Arena *arena, const Study *study, Texts *settings) {
    if (node_get(model_document(study->model)->root, "tolerances"))
        texts_add(arena, settings, "tolerances=off");
}

// The edge-aware update skips readings and the gate rejects them, so both make the innovations discontinuous.
Texts study_smooth_settings(Arena *arena, const Study *study, bool follows) {
    Texts settings = study_settings(arena, study);
    study_drop_tolerances(arena, study, &settings);
    texts_add(arena, &settings, "filter.quantization=gaussian");
    if (follows && study_is_gated(study))
        texts_add(arena, &settings, "filter.gate=off");
    return settings;
}

bool study_is_gated(const Study *study) {
    return node_get(node_get(model_document(study->model)->root, "filter"), "gate") != NULL;
}

int64_t study_rows(const Study *study) {
    int64_t rows = 0;
    for (int i = 0; i < study->log_count; i++)
        rows += study->rows[i];
    return rows;
}

void insist(Arena *arena, sheave_status status, const sheave_error *error) {
    if (status != SHEAVE_OK)
        arena_raise(arena, status, "%s", error->message);
}

// No study reads alarms, and their look-ahead is slow. The alarms stay, since some of the inputs may be theirs.
sheave_status study_load(const Study *study, const Texts *settings, sheave_model **model, sheave_error *error) {
    const SourceFile *file = model_document(study->model)->files.items;
    const char **all = calloc((size_t)settings->count + 2, sizeof *all);
    if (!all)
        return out_of_memory(error);
    int count = 0;
    for (; count < settings->count; count++)
        all[count] = settings->items[count];
    if (sheave_model_count(study->model, SHEAVE_ALARMS) && !texts_hold(settings, "alarms=off"))
        all[count] = "alarms.*.within=0";
    sheave_model_options options = {.size = sizeof options, .settings = all};
    sheave_status status = sheave_model_parse(file->text, file->name, &options, model, error);
    free((void *)all);
    return status;
}
