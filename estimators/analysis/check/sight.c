// Once the filter has settled, one copy of it for each state is nudged in that state. How the copies' innovations then
// differ tells how much of a wide error the readings would have undone. Whole filters keep a symmetry, such as turning
// a robot with its path, which a product of Jacobians taken at corrected estimates would break.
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
static const double NUDGE = 1e-5;       // in widths
static const double UNSEEN_SHARE = 0.5; // of the width, that the readings leave
static const double DRIFT = 1.1;        // the growth of an sd from the log's first half to its second

// A state, or a line's tension.
typedef struct Watched {
    double width;
    double *effects;                     // [states] its change for a width's nudge of each
    double low, high, sd_early, sd_late; // of a state, over the log
    bool touched;                        // a state was ever correlated with a reading
    int quantity;                        // of a tension, or -1
    bool can_open;                       // of a tension's line
} Watched;

typedef struct Scratch {
    bool nudged;
    double *state, *matrix, *gradient;
} Scratch;

typedef struct Looking {
    Arena *arena;
    const Study *study;
    Sight *sight;
    int states, rows, variant_count;
    sheave_model *models[VARIANT_NUDGED];
    Variant *variants;  // [variant_count]
    Scratch *scratches; // [variant_count]
    Watched *watched;   // [states + rows]
    Evidence evidence;
    int64_t first_time;
    sheave_observer *centre; // during a visit
} Looking;

static double width_of(const sheave_model *model, int state, double variance) {
    double width = WIDTH_SDS * sqrt(fmax(variance, 0));
    // An offset is held: otherwise it and what its sensor reads would hide each other.
    if (sheave_model_kind(model, SHEAVE_STATES, state) == SHEAVE_KIND_OFFSET)
        return 0;
    if (model_is_position(model, state) || model_is_rate(model, state))
        width = fmax(width, LEAST_WIDTH);
    return sheave_model_kind(model, SHEAVE_STATES, state) == SHEAVE_KIND_ANGLE ? fmin(width, WIDEST_ANGLE) : width;
}

// Parameters are held: what the sensors tell of them is a fit's forecast, and their sds would hide a slow drift.
static const sheave_model *load_models(Looking *looking) {
    Arena *arena = looking->arena;
    const Study *study = looking->study;
    for (int variant = 0; variant < VARIANT_NUDGED; variant++) {
        Texts settings = study_smooth_settings(arena, study, variant != VARIANT_ANCHOR);
        texts_add(arena, &settings, "solver.stabilization=projection");
        for (int i = 0; i < sheave_model_count(study->model, SHEAVE_PARAMETERS); i++)
            if (study->model->parameters[i].info.estimated)
                texts_add(arena, &settings,
                          arena_print(arena, "parameters.%s.fixed=true",
                                      sheave_model_name(study->model, SHEAVE_PARAMETERS, i)));
        sheave_error error;
        insist(arena, study_load(study, &settings, &looking->models[variant], &error), &error);
    }
    return looking->models[VARIANT_CENTRE];
}

static void lay_out(void *context) {
    Looking *looking = context;
    Arena *arena = looking->arena;
    const sheave_model *model = load_models(looking);
    int n = looking->states = sheave_model_count(model, SHEAVE_STATES);
    int sensors = sheave_model_count(model, SHEAVE_SENSORS);
    looking->rows = model->shape.rows;
    looking->variant_count = VARIANT_NUDGED + n;
    looking->variants = NEW(arena, Variant, looking->variant_count);
    looking->scratches = NEW(arena, Scratch, looking->variant_count);
    for (int i = 0; i < looking->variant_count; i++)
        looking->scratches[i] = (Scratch){.state = NEW(arena, double, n),
                                          .gradient = NEW(arena, double, n),
                                          .matrix = NEW(arena, double, (size_t)n *n)};

    looking->watched = NEW(arena, Watched, n + looking->rows);
    for (int i = 0; i < n + looking->rows; i++) {
        Watched *watched = &looking->watched[i];
        *watched = (Watched){.effects = NEW(arena, double, n), .low = INFINITY, .high = -INFINITY, .quantity = -1};
        if (i >= n && model->rows[i - n].one_sided)
            watched->quantity =
                model_find_kind(model, SHEAVE_QUANTITIES, model->rows[i - n].part, SHEAVE_KIND_TENSION, -1);
    }

    looking->evidence = evidence_create(arena, n, sensors, NUDGE);

    for (int i = 0; i < looking->variant_count; i++)
        looking->variants[i].model = looking->models[i == VARIANT_ANCHOR ? VARIANT_ANCHOR : VARIANT_CENTRE];
}

// ---- The pass over the log ----

// Adds `sign` times each tension to its effect.
static sheave_status note_tensions(Looking *looking, sheave_observer *observer, int state, double sign,
                                   sheave_error *error) {
    for (int i = 0; i < looking->rows; i++) {
        Watched *line = &looking->watched[looking->states + i];
        double tension = 0;
        if (line->quantity >= 0)
            TRY(sheave_observer_quantity(observer, line->quantity, &tension, NULL, error));
        line->effects[state] += sign * tension / NUDGE;
    }
    return SHEAVE_OK;
}

// The mean time between the readings of the slowest sensor, in nanoseconds.
static int64_t reading_interval(const Looking *looking, sheave_observer *observer, const sheave_health *health) {
    double steps = 1;
    for (int i = 0; i < looking->evidence.sensors; i++) {
        sheave_sensor_health sensor = {.size = sizeof sensor};
        if (sheave_observer_sensor_health(observer, i, &sensor, NULL) == SHEAVE_OK && sensor.readings > 2)
            steps = fmax(steps, (double)health->steps / (double)sensor.readings);
    }
    double step = ((double)health->time - (double)looking->first_time) / fmax((double)health->steps - 1, 1);
    return (int64_t)fmin(steps * step, 1e9 * model_shortest_gap(looking->study->model));
}

// An error is wide beside what noise adds before the next reading too. Otherwise a state that is read in every row, but
// changes freely in between, would seem unseen. The transition over a nanosecond is the projection, so its column is a
// nudge that keeps to the constraints.
static sheave_status nudge(Looking *looking, sheave_observer *observer, int state, sheave_error *error) {
    const Scratch *scratch = &looking->scratches[VARIANT_NUDGED + state];
    int n = looking->states;
    sheave_health health = {.size = sizeof health};
    TRY(sheave_observer_health(observer, &health, error));
    TRY(sheave_observer_get_state(observer, scratch->state, scratch->matrix, error));
    double variance = scratch->matrix[state * n + state];
    int64_t next_reading = health.time + reading_interval(looking, observer, &health);
    if (sheave_observer_transition(observer, next_reading, NULL, NULL, scratch->matrix, NULL) == SHEAVE_OK)
        variance += scratch->matrix[state * n + state];
    double width = width_of(looking->models[VARIANT_CENTRE], state, variance);
    looking->watched[state].width = width;
    TRY(sheave_observer_transition(observer, health.time + 1, NULL, scratch->matrix, NULL, error));
    for (int i = 0; i < n; i++) {
        looking->watched[i].effects[state] = width * scratch->matrix[i * n + state];
        scratch->state[i] += NUDGE * looking->watched[i].effects[state];
    }
    TRY(note_tensions(looking, observer, state, -1, error));
    TRY(sheave_observer_set_state(observer, scratch->state, NULL, error));
    return note_tensions(looking, observer, state, 1, error);
}

static void measure_lines(void *context) {
    Looking *looking = context;
    for (int i = 0; i < looking->rows; i++) {
        Watched *line = &looking->watched[looking->states + i];
        if (line->quantity < 0)
            continue;
        sheave_error error;
        double tension, sd;
        insist(looking->arena, sheave_observer_quantity(looking->centre, line->quantity, &tension, &sd, &error),
               &error);
        line->width = fmax(WIDTH_SDS * sd, LEAST_WIDTH * tension);
        line->can_open = can_open_unseen(looking->arena, looking->models[VARIANT_CENTRE], looking->centre, i);
    }
}

// A motion that a symmetry hides, such as one across the plane of a linkage, is never correlated with any reading. A
// nudge breaks the symmetry, and would seem to show it. The scratch holds the covariance.
static sheave_status note_touched(Looking *looking, sheave_observer *observer, sheave_error *error) {
    const Scratch *scratch = &looking->scratches[VARIANT_CENTRE];
    ptrdiff_t n = looking->states;
    for (int sensor = 0; sensor < looking->evidence.sensors; sensor++) {
        TRY(sheave_observer_measurement(observer, sensor, NULL, scratch->gradient, error));
        for (ptrdiff_t i = 0; i < n; i++)
            if (!looking->watched[i].touched)
                looking->watched[i].touched = cblas_ddot((int)n, scratch->matrix + i * n, 1, scratch->gradient, 1) != 0;
    }
    return SHEAVE_OK;
}

static sheave_status follow_states(Looking *looking, sheave_observer *observer, int64_t row, sheave_error *error) {
    const Scratch *scratch = &looking->scratches[VARIANT_CENTRE];
    int64_t rows = *looking->study->rows;
    TRY(sheave_observer_get_state(observer, scratch->state, scratch->matrix, error));
    for (int i = 0; i < looking->states; i++) {
        Watched *watched = &looking->watched[i];
        double *peak = row < rows / 2 ? &watched->sd_early : &watched->sd_late;
        *peak = fmax(*peak, sqrt(fmax(scratch->matrix[i * looking->states + i], 0)));
        watched->low = fmin(watched->low, scratch->state[i]);
        watched->high = fmax(watched->high, scratch->state[i]);
    }
    return note_touched(looking, observer, error);
}

// Only the centre's visits use the arena, and no two of them run at once.
static sheave_status visit(void *context, int variant, int64_t row, sheave_observer *observer, sheave_error *error) {
    Looking *looking = context;
    Scratch *scratch = &looking->scratches[variant];
    if (variant == VARIANT_ANCHOR)
        return SHEAVE_OK;
    if (variant == VARIANT_CENTRE)
        TRY(follow_states(looking, observer, row, error));
    if (scratch->nudged || row < *looking->study->rows / 5)
        return SHEAVE_OK;
    scratch->nudged = true;
    if (variant != VARIANT_CENTRE)
        return nudge(looking, observer, variant - VARIANT_NUDGED, error);
    looking->centre = observer;
    return arena_guard(looking->arena, measure_lines, looking, error);
}

static void take(void *context, const Stretch *stretch) {
    evidence_take(&((Looking *)context)->evidence, stretch);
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
    const sheave_model *model = looking->models[VARIANT_CENTRE];
    for (int i = 0; i < looking->states; i++)
        if (looking->watched[i].sd_late > DRIFT * looking->watched[i].sd_early &&
            strcmp(model->states[i].part, model->states[state].part) == 0 &&
            strcmp(sheave_model_unit(model, SHEAVE_STATES, i), sheave_model_unit(model, SHEAVE_STATES, state)) == 0)
            return true;
    return false;
}

// Such as the angle of a wheel whose speed alone is read.
static bool matters_to_nothing(const sheave_model *model, int state) {
    return model->states[state].inert && sheave_model_kind(model, SHEAVE_STATES, state) == SHEAVE_KIND_ROTATION;
}

// The name must outlive its model.
static void add_name(Arena *arena, Texts *names, const char *name) {
    texts_add(arena, names, arena_print(arena, "%s", name));
}

static void judge(void *context) {
    Looking *looking = context;
    Arena *arena = looking->arena;
    const sheave_model *model = looking->models[VARIANT_CENTRE];
    Sight *sight = looking->sight;
    int n = looking->states;
    const double *covariance = evidence_covariance(arena, &looking->evidence);
    for (int i = 0; i < n; i++) {
        const Watched *state = &looking->watched[i];
        sight->moved |= model_is_position(model, i) && state->high - state->low > WIDTH_SDS * state->sd_late + 1e-9;
        bool hidden = model_is_position(model, i) && !state->touched && state->sd_late > 0;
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
    for (int i = 0; i < looking->evidence.sensors; i++)
        add_name(arena, looking->evidence.readings[i] ? &sight->reading : &sight->silent,
                 sheave_model_name(model, SHEAVE_SENSORS, i));
}

static sheave_status look(Looking *looking, sheave_error *error) {
    TRY(arena_guard(looking->arena, lay_out, looking, error));
    RowSource *log = *looking->study->logs;
    Row first = {0};
    bool more;
    TRY(log->rewind(log, error));
    TRY(log->next(log, &first, &more, error));
    looking->first_time = first.time;
    Replay replay = {.study = looking->study,
                     .variants = looking->variants,
                     .count = looking->variant_count,
                     .first_gates = study_is_gated(looking->study),
                     .pass = 1,
                     .take = take,
                     .visit = visit,
                     .context = looking};
    TRY(replay_run(&replay, error));
    return arena_guard(looking->arena, judge, looking, error);
}

sheave_status sight_run(Arena *arena, const Study *study, Sight *sight, sheave_error *error) {
    *sight = (Sight){0};
    Looking looking = {.arena = arena, .study = study, .sight = sight};
    sheave_status status = look(&looking, error);
    for (int i = 0; i < VARIANT_NUDGED; i++)
        sheave_model_free(looking.models[i]);
    return status;
}
