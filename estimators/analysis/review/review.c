#include "analysis/review/review.h"

#include "analysis/diagnosis/thresholds.h"
#include "analysis/score.h"
#include "model/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// ---- What is reviewed ----

static bool is_column(const sheave_model *model, const char *name) {
    int index;
    return name && sheave_model_find(model, SHEAVE_COLUMNS, name, &index, NULL) == SHEAVE_OK;
}

int rate_column(const sheave_model *model, int column) {
    const char *name = sheave_model_name(model, SHEAVE_COLUMNS, column);
    for (int i = 0; name && i < sheave_model_count(model, SHEAVE_COLUMNS); i++) {
        int integral = model_integral(model, SHEAVE_COLUMNS, i);
        if (integral >= 0 && strcmp(sheave_model_name(model, SHEAVE_QUANTITIES, integral), name) == 0)
            return i;
    }
    return -1;
}

static void add_column(Arena *arena, const sheave_model *model, const char *part, sheave_kind kind, int axis,
                       Texts *columns) {
    const char *name =
        sheave_model_name(model, SHEAVE_QUANTITIES, model_find_kind(model, SHEAVE_QUANTITIES, part, kind, axis));
    if (name && !is_column(model, name))
        texts_add(arena, columns, name);
}

typedef struct WiderColumns {
    const sheave_model *model;
    Arena arena;
    Texts names;
} WiderColumns;

// A line is a part with a peak tension. Where its ends pull differently, its first scalar force is the far end's.
static void list_columns(void *context) {
    WiderColumns *wider = context;
    const sheave_model *model = wider->model;
    Arena *arena = &wider->arena;
    Texts *columns = &wider->names;
    static const sheave_kind of_lines[] = {SHEAVE_KIND_PEAK_TENSION, SHEAVE_KIND_IMPULSE, SHEAVE_KIND_TAUT,
                                           SHEAVE_KIND_FORCE};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_COLUMNS); i++)
        texts_add(arena, columns, sheave_model_name(model, SHEAVE_COLUMNS, i));
    for (int i = 0; i < sheave_model_count(model, SHEAVE_QUANTITIES); i++) {
        bool is_line = sheave_model_kind(model, SHEAVE_QUANTITIES, i) == SHEAVE_KIND_PEAK_TENSION;
        for (size_t k = 0; is_line && k < sizeof of_lines / sizeof *of_lines; k++)
            add_column(arena, model, sheave_model_part(model, SHEAVE_QUANTITIES, i), of_lines[k], -1, columns);
    }
    for (int axis = 0; axis < 3; axis++) {
        add_column(arena, model, WHOLE_PART, SHEAVE_KIND_POSITION, axis, columns);
        add_column(arena, model, WHOLE_PART, SHEAVE_KIND_VELOCITY, axis, columns);
    }
}

sheave_status review_widen_model(const char *const *settings, sheave_model **model, sheave_error *error) {
    WiderColumns wider = {.model = *model};
    sheave_status status = model_is_still(*model) ? SHEAVE_OK : arena_guard(&wider.arena, list_columns, &wider, error);
    if (status == SHEAVE_OK && wider.names.count > sheave_model_count(*model, SHEAVE_COLUMNS)) {
        const SourceFile *file = model_document(*model)->files.items;
        sheave_model_options options = {.size = sizeof options, .settings = settings, .columns = wider.names.items};
        sheave_model *loaded = NULL;
        status = sheave_model_parse(file->text, file->name, &options, &loaded, error);
        sheave_model_free(*model);
        *model = loaded;
    }
    arena_free(&wider.arena);
    return status;
}

static void add_line(Review *review, const sheave_model *model, int peak) {
    LineReview *line = PUSH(&review->arena, review->lines);
    line->name = sheave_model_part(model, SHEAVE_COLUMNS, peak);
    line->peak = peak;
    line->far_tension = model_find_kind(model, SHEAVE_COLUMNS, line->name, SHEAVE_KIND_FORCE, -1);
    line->impulse = model_find_kind(model, SHEAVE_COLUMNS, line->name, SHEAVE_KIND_IMPULSE, -1);
    line->taut = model_find_kind(model, SHEAVE_COLUMNS, line->name, SHEAVE_KIND_TAUT, -1);
}

static void add_signal(Review *review, const sheave_model *model, CyclicSignal signal) {
    if (review->signals.count == MOST_SIGNALS) {
        review->signals_left_out++;
        return;
    }
    int *rates = NEW(&review->arena, int, 3);
    for (int axis = 0; axis < 3; axis++)
        rates[axis] = rate_column(model, signal.columns[axis]);
    signal.rates = rates;
    *PUSH(&review->arena, review->signals) = signal;
}

// Marks the columns that it takes.
static void add_point(Review *review, const sheave_model *model, const char *part, bool *taken) {
    CyclicSignal point = {.name = part, .unit = "m", .is_point = true};
    bool fresh = false;
    for (int axis = 0; axis < 3; axis++) {
        int column = point.columns[axis] = model_find_kind(model, SHEAVE_COLUMNS, part, SHEAVE_KIND_POSITION, axis);
        if (column >= 0) {
            fresh |= !taken[column];
            taken[column] = true;
        }
    }
    if (fresh)
        add_signal(review, model, point);
}

// A rate would only repeat what the quantity itself shows.
static bool may_oscillate(const sheave_model *model, int column) {
    switch (sheave_model_kind(model, SHEAVE_COLUMNS, column)) {
    case SHEAVE_KIND_VELOCITY:
    case SHEAVE_KIND_ACCELERATION:
        return !is_column(model,
                          sheave_model_name(model, SHEAVE_QUANTITIES, model_integral(model, SHEAVE_COLUMNS, column)));
    case SHEAVE_KIND_POSITION:
    case SHEAVE_KIND_ANGLE:
    case SHEAVE_KIND_ROTATION:
    case SHEAVE_KIND_TENSION:
    case SHEAVE_KIND_FORCE:
    case SHEAVE_KIND_OTHER:
        return true;
    default:
        return false;
    }
}

typedef struct ReviewLayout {
    Review *review;
    const sheave_model *model;
} ReviewLayout;

static void lay_out(void *context) {
    Review *review = ((ReviewLayout *)context)->review;
    const sheave_model *model = ((ReviewLayout *)context)->model;
    int columns = model_is_still(model) ? 0 : sheave_model_count(model, SHEAVE_COLUMNS);
    if (columns == 0)
        return;
    bool *taken = NEW(&review->arena, bool, columns);
    add_point(review, model, WHOLE_PART, taken);
    bool has_centroid = review->signals.count > 0;
    for (int i = 0; i < columns; i++) {
        sheave_kind kind = sheave_model_kind(model, SHEAVE_COLUMNS, i);
        if (kind == SHEAVE_KIND_PEAK_TENSION)
            add_line(review, model, i);
        if (kind == SHEAVE_KIND_POSITION && !taken[i])
            add_point(review, model, sheave_model_part(model, SHEAVE_COLUMNS, i), taken);
    }
    for (int i = 0; i < columns; i++)
        if (!taken[i] && may_oscillate(model, i))
            add_signal(review, model,
                       (CyclicSignal){sheave_model_name(model, SHEAVE_COLUMNS, i),
                                      sheave_model_unit(model, SHEAVE_COLUMNS, i),
                                      {i},
                                      .wraps = turns_of(model, i) != TURNS_COUNT});
    review->centroid = has_centroid ? review->signals.items : NULL;
}

sheave_status review_create(const sheave_model *model, Review **review, sheave_error *error) {
    Review *made = *review = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory(error);
    TRY(arena_guard(&made->arena, lay_out, &(ReviewLayout){made, model}, error));
    return cycles_create(made->signals.items, made->signals.count, &made->cycles, error);
}

void review_free(Review *review) {
    if (!review)
        return;
    cycles_free(review->cycles);
    arena_free(&review->arena);
    free(review);
}

// ---- The rows ----

static void keep_larger(LargestLoad *largest, LargestLoad load) {
    if (load.value > largest->value)
        *largest = load;
}

static void add_loads(LineReview *line, int64_t time, const double *values, const double *sds) {
    keep_larger(&line->largest_tension, (LargestLoad){values[line->peak], sds[line->peak], time});
    if (line->far_tension >= 0)
        keep_larger(&line->largest_tension, (LargestLoad){values[line->far_tension], sds[line->far_tension], time});
    if (line->impulse < 0 || !(values[line->impulse] > 0)) {
        line->snatch.value = 0;
        return;
    }
    if (line->snatch.value == 0) {
        line->snatches++;
        line->snatch = (LargestLoad){.time = time};
    }
    line->snatch.value += values[line->impulse];
    line->snatch.sd += sds[line->impulse]; // the parts of one impact err together
    keep_larger(&line->largest_snatch, line->snatch);
}

// A line counts as slack from the row that says so until the next, unless a gap in the log lies between them.
static void add_slack(LineReview *line, int64_t before, int64_t time, const double *values) {
    bool slack = line->taut >= 0 ? values[line->taut] < 0.5 : values[line->peak] <= 0;
    if (line->slack) {
        line->slack_seconds += (double)(time - before) / 1e9;
        spans_add(&line->spans, before, time);
    } else if (slack) {
        line->spells++;
        spans_add(&line->spans, time, time);
    }
    line->slack = slack;
}

void review_add(Review *review, int64_t time, const double *values, const double *sds) {
    if (!review)
        return;
    double interval = review->rows ? (double)(time - review->time) / 1e9 : 0;
    bool gap = interval >= SHORTEST_GAP / 1e9 && review->interval > 0 && interval > GAP_IN_STEPS * review->interval;
    FOR_EACH (line, review->lines) {
        add_loads(line, time, values, sds);
        add_slack(line, gap ? time : review->time, time, values);
    }
    cycles_add(review->cycles, time, values, sds);
    review->interval = interval;
    review->time = time;
    review->rows++;
}

void review_finish(Review *review) {
    if (review && review->cycles)
        cycles_finish(review->cycles);
}
