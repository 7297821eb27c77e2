// Once the filter has settled, each state is supposed to have a wide error. The later readings' information tells how
// much of that error they would have removed.
#include "analysis/check/sight.h"

#include "analysis/check/evidence.h"
#include "analysis/check/structure.h"
#include "observer/inspection.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

// A wide error is this many sds. It is at least LEAST_WIDTH: in SI units for a motion, and as a share for a tension.
// For an angle it is at most a quarter of a turn.
static const double WIDTH_SDS = 10, LEAST_WIDTH = 0.1, WIDEST_ANGLE = M_PI / 2;
static const double UNSEEN_SHARE = 0.5; // a state is unseen if the readings leave this share of its wide error
static const double DRIFT = 1.1;        // the growth of an sd from the log's first half to its second

enum {
    FIRST_PROBES = 4 // one more than the symmetries of a body that turns freely
};

// A state, or a line's tension.
typedef struct Watched {
    double width;
    double *effects;                     // [states] its change for a width's error in each
    double low, high, sd_early, sd_late; // of a state, over the log
    bool can_open;                       // of a tension's line
} Watched;

// Of one variant.
typedef struct Scratch {
    bool nudged;
    double *state, *widths; // [states]
    double *matrix;         // [states][states]
} Scratch;

typedef struct Looking {
    Arena *arena, *results;
    const Study *study;
    Sight *sight;
    int states, rows, sensors;
    sheave_model *model;
    sheave_model *gating; // of a variant before the centre, which gates the readings for all; or NULL
    int centre;           // its variant, which the copies follow
    Watched *watched;     // [states + rows]
    int64_t *readings;    // [sensors]
    int64_t first_time;
    int passes;
    const double *covariance; // [states][states] of their errors, in widths

    // Of the last pass.
    Evidence *evidence;
    Scratch *scratches;        // [variants]
    sheave_observer *observer; // the centre, during a visit
} Looking;

static double width_of(const sheave_model *model, int state, double variance) {
    double width = WIDTH_SDS * sqrt(fmax(variance, 0));
    // An offset gets no error: otherwise it and what its sensor reads would hide each other.
    if (sheave_model_kind(model, SHEAVE_STATES, state) == SHEAVE_KIND_OFFSET)
        return 0;
    if (model_is_position(model, state) || model_is_rate(model, state))
        width = fmax(width, LEAST_WIDTH);
    return sheave_model_kind(model, SHEAVE_STATES, state) == SHEAVE_KIND_ANGLE ? fmin(width, WIDEST_ANGLE) : width;
}

// Loads the model with its parameters fixed. The fit's forecast covers those, and their sds would hide a slow drift.
static void load_held(const Looking *looking, bool follows, sheave_model **model) {
    Arena *arena = looking->arena;
    const Study *study = looking->study;
    Texts settings = study_smooth_settings(arena, study, follows);
    texts_add(arena, &settings, "solver.stabilization=projection");
    for (int i = 0; i < sheave_model_count(study->model, SHEAVE_PARAMETERS); i++)
        if (study->model->parameters[i].info.estimated)
            texts_add(
                arena, &settings,
                arena_print(arena, "parameters.%s.fixed=true", sheave_model_name(study->model, SHEAVE_PARAMETERS, i)));
    sheave_error error;
    insist(arena, study_load(study, &settings, model, &error), &error);
}

static void lay_out(Looking *looking) {
    Arena *arena = looking->arena;
    load_held(looking, true, &looking->model);
    if (study_is_gated(looking->study))
        load_held(looking, false, &looking->gating);
    looking->centre = looking->gating ? 1 : 0;
    int n = looking->states = sheave_model_count(looking->model, SHEAVE_STATES);
    looking->rows = looking->model->shape.rows;
    looking->sensors = sheave_model_count(looking->model, SHEAVE_SENSORS);
    looking->readings = NEW(arena, int64_t, looking->sensors);
    looking->watched = NEW(arena, Watched, n + looking->rows);
    for (int i = 0; i < n + looking->rows; i++)
        looking->watched[i] = (Watched){.effects = NEW(arena, double, n), .low = INFINITY, .high = -INFINITY};
}

// ---- The passes over the log ----

// The mean time between the readings of the slowest sensor, in nanoseconds.
static int64_t reading_interval(const Looking *looking, sheave_observer *observer, const sheave_health *health) {
    double steps = 1;
    for (int i = 0; i < looking->sensors; i++) {
        sheave_sensor_health sensor = {.size = sizeof sensor};
        if (sheave_observer_sensor_health(observer, i, &sensor, NULL) == SHEAVE_OK && sensor.readings > 2)
            steps = fmax(steps, (double)health->steps / (double)sensor.readings);
    }
    double step = ((double)health->time - (double)looking->first_time) / fmax((double)health->steps - 1, 1);
    return (int64_t)fmin(steps * step, 1e9 * model_shortest_gap(looking->study->model));
}

// Leaves in the scratch the state, the widths, and each state's change for a width's error in each.
//
// An error is wide beside what noise adds before the next reading too. Otherwise a state that is read in every row, but
// changes freely in between, would seem unseen. The transition over a nanosecond is the projection, so its columns are
// errors that keep to the constraints.
static sheave_status find_effects(const Looking *looking, sheave_observer *observer, const Scratch *scratch,
                                  sheave_error *error) {
    ptrdiff_t n = looking->states;
    sheave_health health = {.size = sizeof health};
    TRY(sheave_observer_health(observer, &health, error));
    TRY(sheave_observer_get_state(observer, scratch->state, scratch->matrix, error));
    cblas_dcopy((int)n, scratch->matrix, (int)n + 1, scratch->widths, 1);
    int64_t next_reading = health.time + reading_interval(looking, observer, &health);
    if (sheave_observer_transition(observer, next_reading, NULL, NULL, scratch->matrix, NULL) == SHEAVE_OK)
        cblas_daxpy((int)n, 1, scratch->matrix, (int)n + 1, scratch->widths, 1);
    TRY(sheave_observer_transition(observer, health.time + 1, NULL, scratch->matrix, NULL, error));
    for (int i = 0; i < n; i++) {
        scratch->widths[i] = width_of(looking->model, i, scratch->widths[i]);
        cblas_dscal((int)n, scratch->widths[i], scratch->matrix + i, (int)n);
    }
    return SHEAVE_OK;
}

static void watch_tension(const Looking *looking, Watched *line, int quantity) {
    sheave_error error;
    double tension, sd;
    insist(looking->arena, sheave_observer_quantity(looking->observer, quantity, &tension, &sd, &error), &error);
    line->width = fmax(WIDTH_SDS * sd, LEAST_WIDTH * tension);
    SparseRow row = motion_row(looking->observer->motion, &looking->model->quantities.rows[quantity]);
    for (int k = 0; k < row.count; k++)
        cblas_daxpy(looking->states, row.values[k], looking->watched[row.columns[k]].effects, 1, line->effects, 1);
}

static void watch_effects(void *context) {
    const Looking *looking = context;
    const sheave_model *model = looking->model;
    const Scratch *scratch = &looking->scratches[looking->centre];
    ptrdiff_t n = looking->states;
    for (int i = 0; i < n; i++) {
        looking->watched[i].width = scratch->widths[i];
        memcpy(looking->watched[i].effects, scratch->matrix + i * n, sizeof(double) * (size_t)n);
    }
    const bool *can_open = can_open_unseen(looking->arena, model, looking->observer);
    for (int i = 0; i < looking->rows; i++) {
        int quantity = model_find_kind(model, SHEAVE_QUANTITIES, model->rows[i].part, SHEAVE_KIND_TENSION, -1);
        Watched *line = &looking->watched[n + i];
        line->can_open = can_open[i] && model->rows[i].one_sided && quantity >= 0;
        if (line->can_open)
            watch_tension(looking, line, quantity);
    }
}

// Moves a copy along its direction, or starts recording the centre. Variants run in parallel, so only the centre may
// use the arena.
static sheave_status nudge(Looking *looking, int variant, sheave_observer *observer, sheave_error *error) {
    const Scratch *scratch = &looking->scratches[variant];
    int n = looking->states, copy = variant - looking->centre - 1;
    TRY(find_effects(looking, observer, scratch, error));
    if (copy >= 0)
        cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, NUDGE, scratch->matrix, n,
                    dense_row(looking->evidence->directions, copy), 1, 1, scratch->state, 1);
    TRY(sheave_observer_set_state(observer, scratch->state, NULL, error));
    if (copy >= 0)
        return SHEAVE_OK;
    evidence_begin(looking->evidence, observer, scratch->matrix);
    looking->observer = observer;
    return looking->passes == 1 ? arena_guard(looking->arena, watch_effects, looking, error) : SHEAVE_OK;
}

static sheave_status follow_states(Looking *looking, sheave_observer *observer, int64_t row, sheave_error *error) {
    const Scratch *scratch = &looking->scratches[looking->centre];
    int64_t rows = *looking->study->rows;
    TRY(sheave_observer_get_state(observer, scratch->state, scratch->matrix, error));
    for (int i = 0; i < looking->states; i++) {
        Watched *watched = &looking->watched[i];
        double *peak = row < rows / 2 ? &watched->sd_early : &watched->sd_late;
        double sd = sqrt(fmax(scratch->matrix[i * looking->states + i], 0));
        *peak = fmax(*peak, sd);
        // A state has moved if two rows' error bars lie apart. An estimate also leaps when it leaves an unsure start.
        watched->low = fmin(watched->low, scratch->state[i] + WIDTH_SDS / 2 * sd);
        watched->high = fmax(watched->high, scratch->state[i] - WIDTH_SDS / 2 * sd);
    }
    for (int i = 0; i < looking->sensors; i++)
        looking->readings[i] += observer->tracks[i].outcome == SHEAVE_READING_USED;
    return SHEAVE_OK;
}

static sheave_status visit(void *context, int variant, int64_t row, sheave_observer *observer, sheave_error *error) {
    Looking *looking = context;
    Scratch *scratch = &looking->scratches[variant];
    if (variant == looking->centre && looking->passes == 1)
        TRY(follow_states(looking, observer, row, error));
    if (variant == looking->centre && scratch->nudged)
        evidence_end_row(looking->evidence, observer, row);
    if (variant < looking->centre || scratch->nudged || row < *looking->study->rows / 5)
        return SHEAVE_OK;
    scratch->nudged = true;
    return nudge(looking, variant, observer, error);
}

static void take(void *context, const Stretch *stretch) {
    const Looking *looking = context;
    evidence_take(looking->evidence, stretch, looking->centre, looking->sensors);
}

// Gives the covariance of the states' errors, in widths.
static Dense run_pass(Looking *looking, Dense directions, bool corrects) {
    Arena *arena = looking->arena;
    size_t n = (size_t)looking->states;
    int count = looking->centre + 1 + directions.rows;
    Variant *variants = NEW(arena, Variant, count);
    looking->scratches = NEW(arena, Scratch, count);
    for (int i = 0; i < count; i++) {
        variants[i].model = i < looking->centre ? looking->gating : looking->model;
        looking->scratches[i] = (Scratch){
            .state = NEW(arena, double, n), .widths = NEW(arena, double, n), .matrix = NEW(arena, double, n *n)};
    }
    looking->evidence = evidence_create(arena, looking->model, *looking->study->rows, directions, corrects);
    Replay replay = {.study = looking->study,
                     .variants = variants,
                     .count = count,
                     .first_gates = looking->gating != NULL,
                     .pass = ++looking->passes,
                     .take = take,
                     .visit = visit,
                     .context = looking};
    sheave_error error;
    insist(arena, replay_run(&replay, &error), &error);
    return evidence_covariance(arena, looking->evidence);
}

// The trace is roughly the number of directions that are unseen.
static double trace_of(Dense covariance) {
    return cblas_dasum(covariance.rows, covariance.entries, covariance.columns + 1);
}

// The number of probes doubles while over half of them find a disputed direction, and correcting for those leaves more
// unseen. At the latest this ends with one copy for each state, which needs no probes.
static Dense find_covariance(Looking *looking) {
    Arena *arena = looking->arena;
    int n = looking->states;
    double hidden = 0;
    for (int probes = FIRST_PROBES; 2 * probes < n; probes *= 2) {
        Dense linear = run_pass(looking, probing_directions(arena, probes, n), false);
        Dense disputed = disputed_directions(arena, looking->evidence, linear);
        Dense corrected = disputed.rows ? run_pass(looking, disputed, true) : linear;
        double before = hidden;
        hidden = trace_of(corrected) - trace_of(linear);
        if (2 * disputed.rows <= probes || hidden - before < UNSEEN_SHARE * UNSEEN_SHARE)
            return corrected;
    }
    return run_pass(looking, dense_identity(arena, n), true);
}

// ---- Verdicts ----

static bool is_unseen(const Watched *watched, const double *covariance, int n) {
    double variance = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            variance += watched->effects[i] * covariance[i * n + j] * watched->effects[j];
    // Through the constraints, other states' wide errors may move it by far more than its own.
    double width = fmax(watched->width, cblas_dnrm2(n, watched->effects, 1));
    return width > 0 && sqrt(variance) > UNSEEN_SHARE * width;
}

// A body that drifts along one axis drifts along the others when it heads another way.
static bool drifts(const Looking *looking, int state) {
    const sheave_model *model = looking->model;
    for (int i = 0; i < looking->states; i++)
        if (looking->watched[i].sd_late > DRIFT * looking->watched[i].sd_early &&
            strcmp(model->states[i].part, model->states[state].part) == 0 &&
            strcmp(sheave_model_unit(model, SHEAVE_STATES, i), sheave_model_unit(model, SHEAVE_STATES, state)) == 0)
            return true;
    return false;
}

// Whether nothing depends on the state, as with the angle of a wheel whose speed alone is read.
static bool matters_to_nothing(const sheave_model *model, int state) {
    return model->states[state].inert && sheave_model_kind(model, SHEAVE_STATES, state) == SHEAVE_KIND_ROTATION;
}

// Copies the name, since the result outlives the model.
static void add_name(Arena *arena, Texts *names, const char *name) {
    texts_add(arena, names, arena_print(arena, "%s", name));
}

static void judge(void *context) {
    const Looking *looking = context;
    const double *covariance = looking->covariance;
    Arena *arena = looking->results;
    const sheave_model *model = looking->model;
    Sight *sight = looking->sight;
    int n = looking->states;
    for (int i = 0; i < n; i++) {
        const Watched *state = &looking->watched[i];
        sight->moved |= model_is_position(model, i) && state->high - state->low > 1e-9;
        // A motion that a symmetry hides, such as one across the plane of a linkage, is never correlated with a
        // reading.
        bool hidden = model_is_position(model, i) && !looking->evidence->touched[i] && state->sd_late > 0;
        if (matters_to_nothing(model, i))
            continue;
        if (hidden || (!model_is_rate(model, i) && is_unseen(state, covariance, n)))
            add_name(arena, drifts(looking, i) ? &sight->drifting : &sight->unseen,
                     sheave_model_name(model, SHEAVE_STATES, i));
    }
    for (int i = 0; i < looking->rows; i++) {
        const Watched *line = &looking->watched[n + i];
        if (line->can_open && is_unseen(line, covariance, n))
            add_name(arena, &sight->hidden_slack, model->rows[i].part);
    }
    for (int i = 0; i < looking->sensors; i++)
        add_name(arena, looking->readings[i] ? &sight->reading : &sight->silent,
                 sheave_model_name(model, SHEAVE_SENSORS, i));
}

static void look(void *context) {
    Looking *looking = context;
    lay_out(looking);
    looking->covariance = find_covariance(looking).entries;
}

sheave_status sight_run(Arena *arena, const Study *study, Sight *sight, sheave_error *error) {
    *sight = (Sight){0};
    RowSource *log = *study->logs;
    Row first = {0};
    bool more;
    TRY(log->rewind(log, error));
    TRY(log->next(log, &first, &more, error));
    Arena own = {0};
    Looking looking = {.arena = &own, .results = arena, .study = study, .sight = sight, .first_time = first.time};
    sheave_status status = arena_guard(&own, look, &looking, error);
    if (status == SHEAVE_OK)
        status = arena_guard(arena, judge, &looking, error);
    arena_free(&own);
    sheave_model_free(looking.model);
    sheave_model_free(looking.gating);
    return status;
}
