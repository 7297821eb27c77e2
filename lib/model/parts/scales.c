// Under filter.adapt each noise level is multiplied by a scale, which the observer moves as the log goes on.
#include "model/parts/builder.h"

#include <string.h>

// Each scale of process noise costs the step one more covariance. Further levels share the first scale of their kind.
enum {
    MOST_PROCESS_SCALES = 6
};

static bool are_copies(const Part *a, const Part *b) {
    return a->key->start == b->key->start && a->key->line == b->key->line && !strcmp(a->key->file, b->key->file);
}

// A part has one scale for each kind of noise. The copies that a table makes share theirs, unless they are sensors.
static Expr scale_of(Part *part, sheave_kind kind) {
    Builder *builder = part->builder;
    bool of_process = kind != SHEAVE_KIND_READING_NOISE;
    FOR_EACH (scale, builder->scales)
        if (scale->kind == kind && (of_process ? are_copies(scale->part, part) : scale->part == part))
            return scale->setting;
    FOR_EACH (scale, builder->scales)
        if (scale->kind == kind && of_process && builder->model->scales.of_process >= MOST_PROCESS_SCALES)
            return scale->setting;
    PUSH(part->arena, builder->scales);
    ScaleVariable *last = &builder->scales.items[builder->scales.count - 1];
    ScaleVariable *place = of_process ? &builder->scales.items[builder->model->scales.of_process++] : last;
    *last = *place;
    *place = (ScaleVariable){part, kind, add_setting(part, 1)};
    return place->setting;
}

// The level elements.wind.unknown.walk is the quantity wind.unknown_walk.
static void offer_level(Part *part, const char *path, sheave_kind kind, Expr level) {
    size_t skipped = strlen(part->node->path);
    char *name = (char *)arena_print(part->arena, "%s", path + skipped + (skipped > 0));
    for (char *dot; (dot = strchr(name, '.'));)
        *dot = '_';
    FOR_EACH (quantity, part->quantities)
        if (!strcmp(quantity->name, name))
            return;
    offer(part, name, "", level, kind);
}

// The walks of offsets and parameters are too slow for a log to show their level as it goes.
Expr adapted(Part *part, const char *path, sheave_kind kind, Expr level) {
    bool drifts =
        kind == SHEAVE_KIND_WALK_NOISE && (part->section == SECTION_SENSORS || part->section == SECTION_PARAMETERS);
    if (!part->builder->model->methods.adapt || drifts || is_zero(level))
        return level;
    Expr scale = scale_of(part, kind);
    FOR_EACH (known, part->builder->levels)
        if (known->value == level)
            known->scale = scale;
    offer_level(part, path, kind, mul(level, scale));
    return mul(level, scale);
}

static int scale_in(const Builder *builder, Expr size) {
    for (int i = 0; size && i < builder->scales.count; i++)
        if (depends_on(size, builder->scales.items[i].setting))
            return i;
    return -1;
}

void place_scales(const Builder *builder) {
    sheave_model *model = builder->model;
    Scales *scales = &model->scales;
    for (int i = 0; i < builder->levels.count; i++)
        model->noise_levels.items[i].scale = scale_in(builder, builder->levels.items[i].scale);
    if (!builder->scales.count)
        return;
    scales->count = builder->scales.count;
    scales->value_at = NEW(builder->arena, int, scales->count);
    for (int i = 0; i < scales->count; i++)
        scales->value_at[i] = builder->scales.items[i].setting->slot;
    scales->of_noises = NEW(builder->arena, int, model->shape.noises);
    for (int i = 0; i < model->shape.noises; i++)
        scales->of_noises[i] = scale_in(builder, builder->noise_sizes.items[i]);
    scales->of_sensors = NEW(builder->arena, int, builder->readings.count);
    for (int i = 0; i < builder->readings.count; i++)
        scales->of_sensors[i] = scale_in(builder, builder->readings.items[i]->sd);
}
