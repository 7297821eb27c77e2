#include "analysis/poses/poser.h"

#include "observer/hypotheses.h"
#include "observer/tolerances.h"

#include <string.h>

static void lay_out(void *context) {
    Poser *poser = context;
    PoseLayout *layout = &poser->layout;
    layout->truth_at = 3 * poser->drawing.vectors.count;
    layout->pulls_at = layout->roots_at = 2 * layout->truth_at;
    FOR_EACH (vector, poser->drawing.vectors)
        layout->pulls_at += vector->sums_at < 0 ? 0 : ROOT_ENTRIES;
    layout->width = layout->pulls_at + PULL_FIELDS * poser->drawing.pulls;
    poser->columns = poser->drawing.vectors_at;
    poser->memory_size = poser->model->shape.kept;
    poser->motion = motion_create(&poser->arena, poser->model, NULL);
}

sheave_status poser_create(const sheave_model *model, Poser *poser, sheave_error *error) {
    *poser = (Poser){0};
    TRY(model_with_drawing(model, &poser->model, &poser->drawing, error));
    if (poser->model->shape.kept != model->shape.kept || poser->model->shape.states != model->shape.states)
        return fail(error, SHEAVE_BAD_INPUT, "%s: a part adds to the model as it draws itself; do that in its build",
                    model->name);
    return arena_guard(&poser->arena, lay_out, poser, error);
}

void poser_free(Poser *poser) {
    arena_free(&poser->arena);
    sheave_model_free(poser->model);
    *poser = (Poser){0};
}

void poser_save(const Poser *poser, double *memory) {
    memcpy(memory, poser->motion->memory, sizeof(double) * (size_t)poser->memory_size);
}

void poser_restore(Poser *poser, const double *memory) {
    Motion *motion = poser->motion;
    int at = motion->shape.parameter_at;
    bool changed = memcmp(motion->memory + at, memory + at, sizeof(double) * (size_t)(poser->memory_size - at)) != 0;
    memcpy(motion->memory, memory, sizeof(double) * (size_t)poser->memory_size);
    if (changed)
        motion_refresh(motion);
}

void poser_follow(Poser *poser, const sheave_observer *observer) {
    poser_restore(poser, observer->motion->memory);
}

void poser_place(Poser *poser, double *pose) {
    const Probe *probe = &poser->model->columns;
    motion_run(poser->motion, probe->tape);
    for (int i = 0; i < poser->layout.width; i++)
        pose[i] = i < poser->layout.truth_at ? poser->motion->memory[probe->rows[poser->columns + i].value_at] : NAN;
}

// ---- Uncertainty ----

static double variance_of(const Poser *poser, const Lender *lender, const ProbeRow *row) {
    SparseRow gradient = motion_row(poser->motion, row);
    return lender->filter->method->variance(lender->filter, &gradient) +
           tolerance_variance(lender->observer, gradient) + spread_variance(lender->observer, gradient) +
           motion_record_variance(poser->motion, row);
}

// Constraints make such a covariance singular, so a pivot that is lost in rounding gives a column of zeros.
static void cholesky_root(double covariance[3][3], double *root) {
    double factor[3][3] = {{0}}, least = 1e-12 * (covariance[0][0] + covariance[1][1] + covariance[2][2]);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j <= i; j++) {
            double rest = covariance[i][j];
            for (int k = 0; k < j; k++)
                rest -= factor[i][k] * factor[j][k];
            if (i == j)
                factor[i][j] = rest <= least ? 0 : sqrt(rest);
            else
                factor[i][j] = factor[j][j] > 0 ? rest / factor[j][j] : 0;
            *root++ = factor[i][j];
        }
    }
}

// cov(a, b) = (var(a + b) - var(a) - var(b)) / 2
static void measure_place(const Poser *poser, const Lender *lender, int place, double *root) {
    const ProbeRow *rows = poser->model->columns.rows;
    double covariance[3][3];
    for (int axis = 0; axis < 3; axis++)
        covariance[axis][axis] = variance_of(poser, lender, &rows[poser->columns + 3 * place + axis]);
    for (int axis = 0; axis < 3; axis++) {
        int a = (axis + 1) % 3, b = (axis + 2) % 3;
        double of_sum = variance_of(poser, lender, &rows[poser->drawing.vectors.items[place].sums_at + axis]);
        covariance[a][b] = covariance[b][a] = (of_sum - covariance[a][a] - covariance[b][b]) / 2;
    }
    cholesky_root(covariance, root);
}

// ---- Tensions ----

static const ProbeRow *pull_row(const Poser *poser, int pull, PullValue value) {
    return &poser->model->quantities.rows[PULL_VALUES * pull + (int)value];
}

static double pull_value(const Poser *poser, int pull, PullValue value) {
    return poser->motion->memory[pull_row(poser, pull, value)->value_at];
}

static double *pull_fields(const Poser *poser, double *pose, ptrdiff_t pull) {
    return pose + poser->layout.pulls_at + PULL_FIELDS * pull;
}

static void add_marks(double *marks, double more) {
    *marks = isnan(*marks) ? more : isnan(more) ? *marks : (int)*marks | (int)more;
}

// The spare length is that of the pose's own state, which is probed first.
static void mark_probed(const Poser *poser, double *pose) {
    for (int i = 0; i < poser->drawing.pulls; i++) {
        double *fields = pull_fields(poser, pose, i);
        add_marks(fields + FIELD_MARKS, MARK_SLACK * pull_value(poser, i, PULL_SLACK) +
                                            MARK_OVERLOADED * pull_value(poser, i, PULL_OVERLOADED));
        if (isnan(fields[FIELD_SPARE]))
            fields[FIELD_SPARE] = fmax(pull_value(poser, i, PULL_SPARE), 0);
    }
}

void poser_mark(Poser *poser, double *pose) {
    const Probe *probe = &poser->model->quantities;
    if (poser->drawing.pulls && motion_probe(poser->motion, probe, probe->needs_solution, false))
        mark_probed(poser, pose);
}

void pose_merge_marks(const PoseLayout *layout, double *pose, const double *other) {
    for (int at = layout->pulls_at + FIELD_MARKS; at < layout->width; at += PULL_FIELDS)
        add_marks(pose + at, other[at]);
}

static void measure_pulls(Poser *poser, const Lender *lender, double *pose) {
    Uncertainty uncertainty = lent_uncertainty(lender);
    if (!poser->drawing.pulls || !motion_probe_doubting(poser->motion, &poser->model->quantities, &uncertainty))
        return;
    for (int i = 0; i < poser->drawing.pulls; i++) {
        double *fields = pull_fields(poser, pose, i);
        fields[FIELD_TENSION] = pull_value(poser, i, PULL_TENSION);
        fields[FIELD_TENSION_SD] = sqrt(variance_of(poser, lender, pull_row(poser, i, PULL_TENSION)));
    }
    mark_probed(poser, pose);
}

void poser_measure(Poser *poser, const sheave_observer *observer, const Filter *filter, double *pose) {
    Lender lender = {observer, filter ? filter : &observer->filter};
    poser_place(poser, pose);
    double *root = pose + poser->layout.roots_at;
    for (int i = 0; i < poser->drawing.vectors.count; i++) {
        if (poser->drawing.vectors.items[i].sums_at >= 0) {
            measure_place(poser, &lender, i, root);
            root += ROOT_ENTRIES;
        }
    }
    measure_pulls(poser, &lender, pose);
}
