#include "analysis/poses/start.h"

#include "analysis/study.h"
#include "observer/observer.h"

#include <string.h>

// A mode moves no place by more than this share of the mechanism's size, and turns no body by more than this angle.
static const double MODE_REACH = 0.07, MODE_TURN = 0.25;

// A mode that does not oscillate is shown while it grows by the factor e to this power.
static const double GROWTH_SHOWN = 3;

// In metres or radians.
static const double NUDGE = 1e-6, SMALLEST_SIZE = 1e-6;

// Two poses look the same if no place differs by this share of the size.
static const double UNSEEN = 0.002;

static Clip new_clip(Poser *poser, int count) {
    return (Clip){NEW(&poser->arena, double, count * poser->layout.width), .count = count};
}

static double *saved_state(Poser *poser) {
    double *memory = NEW(&poser->arena, double, poser->memory_size);
    poser_save(poser, memory);
    return memory;
}

// The diagonal of the box around all places; 1 m for a mechanism that is a single point.
static double size_of(const Poser *poser, const double *pose) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < poser->drawing.vectors.count; i++) {
            if (poser->drawing.vectors.items[i].is_place) {
                low = fmin(low, pose[3 * i + axis]);
                high = fmax(high, pose[3 * i + axis]);
            }
        }
        squares += (high - low) * (high - low);
    }
    return squares > SMALLEST_SIZE * SMALLEST_SIZE ? sqrt(squares) : 1;
}

Clip clip_of_start(Poser *poser, const sheave_observer *observer) {
    Clip clip = new_clip(poser, 1);
    poser_follow(poser, observer);
    poser_measure(poser, observer, NULL, clip.poses);
    return clip;
}

// ---- Starts that do not meet the constraints ----

// A line that is too long misses nothing. Of a part's glyphs the last takes its miss.
static Clip clip_with_misses(Poser *poser) {
    Clip clip = new_clip(poser, 1);
    const sheave_model *model = poser->model;
    const Drawing *drawing = &poser->drawing;
    poser_place(poser, clip.poses);
    motion_run(poser->motion, TAPE_CONSTRAINTS);
    clip.misses = NEW(&poser->arena, double, drawing->glyphs.count);
    for (int i = 0; i < model->shape.position_rows; i++) {
        const ConstraintRow *row = &model->rows[i];
        double error = poser->motion->memory[model->shape.position_error_at + i] / row->scale;
        int glyph = drawing->glyphs.count - 1;
        while (glyph >= 0 && strcmp(drawing->glyphs.items[glyph].part, row->part) != 0)
            glyph--;
        if (glyph >= 0 && !row->internal && !(row->one_sided && error > 0))
            clip.misses[glyph] = hypot(clip.misses[glyph], error);
    }
    return clip;
}

static bool take_first_inputs(Poser *poser, const sheave_observer *observer) {
    const sheave_model *model = poser->model;
    if (observer)
        poser_follow(poser, observer);
    motion_run(poser->motion, TAPE_SCRIPT);
    for (int i = 0; i < model->shape.inputs; i++) {
        bool present = observer ? observer->fed[i].present : model->inputs[i].scripted;
        if (!present && model->inputs[i].required)
            return false;
        if (present)
            motion_set_input(poser->motion, i,
                             observer ? observer->fed[i].value : poser->motion->memory[model->script_at + i], 0, 0);
    }
    return true;
}

// The observer has undone its failed step, so the search is made again.
Clip clip_of_failed_start(Poser *poser, const sheave_observer *observer) {
    if (!take_first_inputs(poser, observer))
        return (Clip){0};
    StartRequest request = {.readings = observer ? observer->first_readings : NULL};
    assemble(assembler_create(&poser->arena, poser->motion), request, NULL);
    return clip_with_misses(poser);
}

Clip clip_as_stated(Poser *poser) {
    const sheave_model *model = poser->model;
    const double *before = saved_state(poser);
    Clip assembled = new_clip(poser, 1);
    poser_place(poser, assembled.poses);
    for (int pass = 0; pass < model->start_chain; pass++) {
        motion_run(poser->motion, TAPE_START);
        for (int i = 0; i < model->shape.states; i++)
            if (model_is_position(model, i) && model->states[i].firmness != START_UNSTATED)
                motion_state(poser->motion)[i] = poser->motion->memory[model->starts.rows[i].value_at];
    }
    Clip clip = clip_with_misses(poser);
    poser_restore(poser, before);
    double unseen = UNSEEN * size_of(poser, assembled.poses);
    bool differs = false;
    for (int i = 0; i < poser->layout.truth_at; i++)
        differs |= poser->drawing.vectors.items[i / 3].is_place && !(fabs(clip.poses[i] - assembled.poses[i]) < unseen);
    return differs ? clip : (Clip){0};
}

// ---- Modes ----

// The vectors' change for a unit of `departure`, which is [coordinates].
static const double *change_along(Poser *poser, const double *departure, const double *rest) {
    const double *before = saved_state(poser);
    double *change = new_clip(poser, 1).poses;
    for (int i = 0; i < poser->model->shape.coordinates; i++)
        motion_state(poser->motion)[i] += NUDGE * departure[i];
    poser_place(poser, change);
    poser_restore(poser, before);
    for (int i = 0; i < poser->layout.truth_at; i++)
        change[i] = (change[i] - rest[i]) / NUDGE;
    return change;
}

// How a mode is shown: as the real part of scale * shape * exp(i (phase + angle)).
typedef struct ModeScale {
    double scale, phase;
} ModeScale;

// With a + i b the change of what is drawn, each part relative to its bound, |a cos p - b sin p| is largest at the
// phase p = -atan2(2 a.b, a.a - b.b) / 2. No wheel or drum turns by more than half a turn.
static ModeScale scale_of(Poser *poser, const Mode *mode) {
    const Drawing *drawing = &poser->drawing;
    double *rest = new_clip(poser, 1).poses, *weights = NEW(&poser->arena, double, drawing->vectors.count);
    poser_place(poser, rest);
    const double *a = change_along(poser, mode->shape, rest);
    const double *b = change_along(poser, mode->shape + poser->model->shape.coordinates, rest);
    double reach = MODE_REACH * size_of(poser, rest), largest = 0, cosine = 0, sine = 0;
    FOR_EACH (glyph, drawing->glyphs)
        for (int i = 0; glyph->kind == GLYPH_BODY && i < glyph->directions.count; i++)
            weights[glyph->directions.items[i]] = 1 / MODE_TURN;
    for (int i = 0; i < drawing->vectors.count; i++) {
        double weight = drawing->vectors.items[i].is_place ? 1 / reach : weights[i], aa = 0, bb = 0, ab = 0;
        for (int at = 3 * i; weight > 0 && at < 3 * i + 3; at++) {
            aa += weight * weight * a[at] * a[at];
            bb += weight * weight * b[at] * b[at];
            ab += weight * weight * a[at] * b[at];
        }
        largest = fmax(largest, sqrt((aa + bb + hypot(aa - bb, 2 * ab)) / 2));
        cosine += aa - bb;
        sine += 2 * ab;
    }
    for (int i = 0, n = poser->model->shape.coordinates; i < n; i++)
        if (!poser->model->states[i].is_length)
            largest = fmax(largest, hypot(mode->shape[i], mode->shape[n + i]) / M_PI);
    return (ModeScale){largest > 0 ? 1 / largest : 0, -atan2(sine, cosine) / 2};
}

Clip clip_of_mode(Poser *poser, const Stability *stability, const Mode *mode) {
    int n = poser->model->shape.coordinates;
    memcpy(motion_state(poser->motion), stability->state, sizeof(double) * (size_t)poser->model->shape.states);
    ModeScale shown = scale_of(poser, mode);
    Clip clip = new_clip(poser, MODE_POSES);
    const double *rest = saved_state(poser);
    double *departure = NEW(&poser->arena, double, n);
    for (ptrdiff_t k = 0; k < MODE_POSES; k++) {
        double share = (double)k / MODE_POSES, angle = mode->imaginary > 0 ? shown.phase + 2 * M_PI * share : 0;
        double size = shown.scale * (mode->imaginary > 0 ? 1 : exp(GROWTH_SHOWN * (share - 1)));
        for (int i = 0; i < n; i++)
            departure[i] = size * (mode->shape[i] * cos(angle) - mode->shape[n + i] * sin(angle));
        sheave_error error;
        insist(&poser->arena, poser_displace(poser, departure, &error), &error);
        poser_place(poser, clip.poses + k * poser->layout.width);
        poser_restore(poser, rest);
        poser_mark(poser, clip.poses + k * poser->layout.width);
    }
    return clip;
}
