// Assembly moves the least that it must: first what the file leaves out, then its guesses, and only then what it states
// with an sd. Readings place the first two; what is stated they correct later, in the filter.
#include "core/numbers.h"
#include "dynamics/start/assembler.h"

#include <string.h>

// What is not stated is known to this share of its usual sd once it has come to rest.
static const double RESTING_SHARE = 0.02;

// A line whose gap is this many sds wide starts slack, and a reading this near is met.
static const double CLEARLY = 5;

// A stated position that must move this many sds was stated wrongly, or else the dimensions were.
static const double MOST_SDS_MOVED = 10;

// A gap this narrow is closed, and one this wide is far; in metres.
static const double TOUCHING = 1e-7, FAR = 10;

// A load that is pulled aside shifts far more readily than it turns.
static const double TURNING_FREEDOM = 0.05;

enum {
    RETURNS = 4
};

static double start_value(const Assembler *assembler, int state) {
    return assembler->motion->memory[assembler->model->starts.rows[state].value_at];
}

// Starts may be given by other states, such as a place on another body.
static void follow_relations(Assembler *assembler, bool (*chosen)(const sheave_model *, int)) {
    for (int pass = 0; pass < assembler->model->start_chain; pass++) {
        motion_run(assembler->motion, TAPE_START);
        for (int i = 0; i < assembler->states; i++)
            if (!chosen || (chosen(assembler->model, i) && follows_others(assembler, i)))
                motion_state(assembler->motion)[i] = start_value(assembler, i);
    }
}

static void take_stated(Assembler *assembler, StartRequest request) {
    const sheave_model *model = assembler->model;
    Motion *motion = assembler->motion;
    memcpy(motion_modes(motion), model->memory + model->shape.mode_at, sizeof(double) * (size_t)model->shape.rows);
    memcpy(motion_state(motion), model->memory + model->shape.state_at, sizeof(double) * (size_t)assembler->states);
    if (!request.under_way)
        memset(motion->memory + model->shape.turn_at + model->recalls, 0,
               sizeof(double) * (size_t)(model->shape.turns - model->recalls));
    // A delayed reading looks at the accelerations, which are not known yet.
    row_clear(motion->memory + model->shape.solution_at, PADDED(model->shape.coordinates));
    follow_relations(assembler, NULL);
    for (int i = 0; i < assembler->states; i++) {
        Prior prior = assembler->priors[i] = request.priors ? request.priors[i] : stated_prior(model, i);
        if (!isnan(prior.value))
            motion_state(motion)[i] = prior.value;
        assembler->values[i] = motion_state(motion)[i];
        assembler->firmness[i] = prior.firmness;
        assembler->sds[i] = isnan(prior.sd) ? motion->memory[model->start_sd_at + i] : prior.sd;
    }
    assembler->rests = model->methods.equilibrium && !request.under_way;
}

Prior assembled_prior(const Assembler *assembler, int state) {
    return (Prior){assembler->values[state], assembler->sds[state], assembler->firmness[state],
                   assembler->priors[state].kept};
}

// At the last tier each state moves in proportion to its sd. The search for an equilibrium only begins at the start.
static void free_up_to(Assembler *assembler, bool (*chosen)(const sheave_model *, int), Firmness tier) {
    bool searching = assembler->rests && chosen == model_is_position;
    for (int i = 0; i < assembler->states; i++) {
        Firmness firmness = assembler->firmness[i];
        if (searching && firmness == START_STATED && i < assembler->motion->shape.coordinates)
            firmness = START_GUESSED;
        double sd = assembler->sds[i], in_proportion = sd > 0 ? fmin(fmax(sd, 1e-3), 1e3) : 0;
        assembler->freedom[i] = !chosen(assembler->model, i) || firmness > tier ? 0
                                : firmness < START_STATED                       ? 1
                                                                                : in_proportion;
    }
}

static bool meets_readings(Assembler *assembler) {
    motion_run(assembler->motion, TAPE_SENSORS);
    for (int i = 0; i < assembler->model->lists[SHEAVE_SENSORS].count; i++) {
        const Sensor *sensor = &assembler->model->sensors[i];
        if (fabs(reading_error(assembler, i)) > CLEARLY * fmax(sensor->nominal_sd, fabs(sensor->step) / 3))
            return false;
    }
    return true;
}

// From far away, as map coordinates are, a search would also wind angles through many turns. So lengths move first.
static void approach(Assembler *assembler, Firmness tier, unsigned equations) {
    if (!(gather_equations(assembler, equations) > FAR * FAR))
        return;
    free_up_to(assembler, model_is_position, tier);
    for (int i = 0; i < assembler->states; i++)
        assembler->freedom[i] *= assembler->model->states[i].is_length;
    search(assembler, equations);
}

// A search may wind an angle through whole turns. Those that no equation notices are taken back.
static void unwind(Assembler *assembler, unsigned equations) {
    double *state = motion_state(assembler->motion), cost = gather_equations(assembler, equations);
    for (int i = 0; i < assembler->states; i++) {
        double found = state[i], moved = found - assembler->origin[i];
        if (!model_is_position(assembler->model, i) || assembler->model->states[i].is_length || !(fabs(moved) > M_PI))
            continue;
        state[i] = assembler->origin[i] + wrapped(moved, 2 * M_PI);
        if (!(gather_equations(assembler, equations) < 1.000001 * cost + 1e-20))
            state[i] = found;
    }
    gather_equations(assembler, equations);
}

// From a poor guess the search drags stated values farther than they need go. From where it ended, it does better.
static void return_to_stated(Assembler *assembler, unsigned equations) {
    double *state = motion_state(assembler->motion), *last = assembler->sources;
    for (int round = 0; round < RETURNS; round++) {
        row_scaled(last, 1, state, assembler->width);
        for (int i = 0; i < assembler->states; i++)
            if (assembler->firmness[i] == START_STATED)
                state[i] = assembler->origin[i];
        if (!search(assembler, equations))
            row_scaled(state, 1, last, assembler->width);
    }
}

static bool attempt(Assembler *assembler, bool (*chosen)(const sheave_model *, int), Firmness tier, bool by_readings) {
    unsigned equations = chosen == model_is_position ? MEET_POSITIONS : MEET_VELOCITIES;
    unsigned all = equations | (by_readings && assembler->readings ? MEET_READINGS : 0);
    row_scaled(motion_state(assembler->motion), 1, assembler->origin, assembler->width);
    if (chosen == model_is_position)
        approach(assembler, tier, all);
    free_up_to(assembler, chosen, tier);
    if (all != equations)
        search(assembler, all);
    bool met = search(assembler, equations);
    if (met && tier == START_STATED && chosen == model_is_position)
        return_to_stated(assembler, equations);
    unwind(assembler, all);
    return met;
}

static bool place_positions(Assembler *assembler) {
    return (attempt(assembler, model_is_position, START_UNSTATED, true) &&
            (!assembler->readings || meets_readings(assembler))) ||
           attempt(assembler, model_is_position, START_GUESSED, true) ||
           attempt(assembler, model_is_position, START_GUESSED, false) ||
           attempt(assembler, model_is_position, START_STATED, false);
}

static void release_clearly_slack(Assembler *assembler) {
    Motion *motion = assembler->motion;
    const Shape *shape = &motion->shape;
    motion_run(motion, TAPE_CONSTRAINTS);
    for (ptrdiff_t i = 0; i < shape->one_sided_rows; i++) {
        const double *gradient = motion->memory + shape->position_jacobian_at + i * assembler->width;
        double variance = 0;
        bool stated = true;
        for (int j = 0; j < assembler->states; j++) {
            variance += pow(gradient[j] * assembler->sds[j], 2);
            stated &= gradient[j] == 0 || assembler->firmness[j] == START_STATED;
        }
        if (stated && motion->memory[shape->position_error_at + i] > CLEARLY * sqrt(variance) + TOUCHING)
            motion_modes(motion)[i] = 0;
    }
}

// When the lines cannot all be taut, each need only be long enough.
static bool place_with_slack(Assembler *assembler) {
    Motion *motion = assembler->motion;
    for (int i = 0; i < motion->shape.one_sided_rows; i++)
        motion_modes(motion)[i] = 0;
    if (!motion->shape.one_sided_rows || !place_positions(assembler))
        return false;
    for (int i = 0; i < motion->shape.one_sided_rows; i++)
        motion_modes(motion)[i] = motion->memory[motion->shape.position_error_at + i] < TOUCHING;
    return true;
}

static sheave_status refuse_geometry(const Assembler *assembler, bool on_rates, sheave_error *error) {
    const sheave_model *model = assembler->model;
    const double *memory = assembler->motion->memory, *modes = motion_modes(assembler->motion);
    const double *errors = memory + (on_rates ? model->shape.velocity_error_at : model->shape.position_error_at);
    int worst = 0;
    double largest = 0;
    for (int i = 0; i < model->shape.rows && !isnan(largest); i++) {
        double miss = modes[i] == 0 && (on_rates || errors[i] > 0) ? 0 : fabs(errors[i]);
        if (!(miss <= largest)) {
            worst = i;
            largest = miss;
        }
    }
    const ConstraintRow *row = &model->rows[worst];
    return fail(error, SHEAVE_BAD_INPUT, "%s: the mechanism cannot be assembled: %s misses%s by %s; %s", row->place,
                row->part, on_rates ? " in rate" : "", number_rounded(largest / row->scale, 3).text,
                on_rates ? "give the starting rates an sd, or leave some out"
                         : "check the dimensions and the first readings, and give a start that is nearer");
}

// How far uncertain dimensions alone might move a position, going by the row that holds it most firmly.
static double play_of(Assembler *assembler, int state) {
    double firmest = 0, variance = 0;
    for (ptrdiff_t i = 0; i < assembler->count; i++) {
        const double *gradient = assembler->jacobian + i * assembler->width;
        firmest = fmax(firmest, fabs(gradient[state]));
        for (int j = 0; j < assembler->states; j++)
            variance += model_is_position(assembler->model, j) ? 0 : pow(gradient[j] * assembler->sds[j], 2);
    }
    return variance > 0 ? sqrt(variance) / firmest : 0;
}

static sheave_status check_stated(Assembler *assembler, sheave_error *error) {
    const sheave_model *model = assembler->model;
    const double *state = motion_state(assembler->motion);
    gather_equations(assembler, MEET_POSITIONS);
    motion_run(assembler->motion, TAPE_START);
    for (int i = 0; i < assembler->states && !assembler->rests; i++) {
        if (!model_is_position(assembler->model, i) || assembler->firmness[i] != START_STATED ||
            state[i] == assembler->origin[i])
            continue;
        double stated = is_from_file(assembler, i) ? start_value(assembler, i) : assembler->values[i];
        if (fabs(state[i] - stated) > MOST_SDS_MOVED * (assembler->sds[i] + play_of(assembler, i)) + TOUCHING)
            return fail(error, SHEAVE_BAD_INPUT,
                        "%s: %s is stated as %s with an sd of %s, but closing the mechanism moves it to %s; check the "
                        "dimensions and the guesses, or widen the sd",
                        model->states[i].place, model->lists[SHEAVE_STATES].items[i].name,
                        number_rounded(stated, 5).text, number_rounded(assembler->sds[i], 3).text,
                        number_rounded(state[i], 5).text);
    }
    return SHEAVE_OK;
}

static sheave_status assemble_positions(Assembler *assembler, sheave_error *error) {
    if (assembler->readings) {
        row_scaled(assembler->origin, 1, motion_state(assembler->motion), assembler->width);
        approach(assembler, START_UNSTATED, MEET_READINGS);
        free_up_to(assembler, model_is_position, START_UNSTATED);
        search(assembler, MEET_READINGS);
        unwind(assembler, MEET_READINGS);
    }
    follow_relations(assembler, model_is_position);
    for (int i = 0; i < assembler->states; i++)
        if (follows_others(assembler, i))
            assembler->values[i] = motion_state(assembler->motion)[i];
    row_scaled(assembler->origin, 1, motion_state(assembler->motion), assembler->width);
    if (!assembler->rests)
        release_clearly_slack(assembler);
    bool placed = place_positions(assembler);
    sheave_status status = placed ? check_stated(assembler, error) : SHEAVE_BAD_INPUT;
    if (status != SHEAVE_OK && place_with_slack(assembler))
        return check_stated(assembler, error);
    return placed ? status : refuse_geometry(assembler, false, error);
}

// Readings have moved one end of an elastic line. What hangs from it goes along, or the motion would begin with a jerk.
static void keep_stretches(Assembler *assembler) {
    double *state = motion_state(assembler->motion);
    row_scaled(assembler->origin, 1, state, assembler->width);
    free_up_to(assembler, model_is_position, START_GUESSED);
    for (int i = 0; i < assembler->states; i++)
        assembler->freedom[i] *= assembler->model->states[i].is_length ? 1 : TURNING_FREEDOM;
    search(assembler, MEET_STRETCHES | MEET_POSITIONS | (assembler->readings ? MEET_READINGS : 0));
    if (!search(assembler, MEET_POSITIONS))
        row_scaled(state, 1, assembler->origin, assembler->width);
    gather_equations(assembler, MEET_POSITIONS);
}

static sheave_status assemble_rates(Assembler *assembler, sheave_error *error) {
    follow_relations(assembler, model_is_rate);
    row_scaled(assembler->origin, 1, motion_state(assembler->motion), assembler->width);
    for (Firmness tier = START_UNSTATED; tier <= START_STATED; tier++)
        if (attempt(assembler, model_is_rate, tier, false))
            return SHEAVE_OK;
    return refuse_geometry(assembler, true, error);
}

// What rests against a stop bears on it from the first moment.
static void catch_resting(Assembler *assembler) {
    Motion *motion = assembler->motion;
    const Shape *shape = &motion->shape;
    motion_run(motion, TAPE_CONSTRAINTS);
    for (int i = 0; i < shape->one_sided_rows; i++)
        if (motion->memory[shape->position_error_at + i] < TOUCHING &&
            fabs(motion->memory[shape->velocity_error_at + i]) < TOUCHING)
            motion_modes(motion)[i] = 1;
}

static sheave_status come_to_rest(Assembler *assembler, sheave_error *error) {
    TRY(find_equilibrium_with_lent_mass(assembler, error));
    for (int i = 0; i < 2 * assembler->motion->shape.coordinates; i++)
        if (assembler->firmness[i] != START_STATED)
            assembler->sds[i] *= RESTING_SHARE;
    return SHEAVE_OK;
}

sheave_status assemble(Assembler *assembler, StartRequest request, sheave_error *error) {
    Motion *motion = assembler->motion;
    assembler->readings = request.readings;
    take_stated(assembler, request);
    bool stretched = request.under_way && motion->shape.lines > motion->shape.one_sided_rows;
    if (stretched)
        note_stretches(assembler);
    TRY(assemble_positions(assembler, error));
    if (stretched)
        keep_stretches(assembler);
    if (!assembler->model->methods.still)
        TRY(assemble_rates(assembler, error));
    catch_resting(assembler);
    if (assembler->rests)
        TRY(come_to_rest(assembler, error));
    motion_track(motion);
    if (!motion_probe(motion, &assembler->model->readings, true, false))
        return motion_report(motion, error);
    spread_stated(assembler);
    spread_on_constraints(assembler, stretched && request.restarted);
    return SHEAVE_OK;
}

sheave_status assemble_next_pose(Assembler *assembler, sheave_error *error) {
    const sheave_model *model = assembler->model;
    for (int i = 0; i < assembler->states; i++) {
        sheave_kind kind = model->lists[SHEAVE_STATES].items[i].kind;
        bool constant = kind == SHEAVE_KIND_PARAMETER || kind == SHEAVE_KIND_OFFSET ||
                        i >= assembler->states - model->shape.tolerances;
        assembler->priors[i] =
            constant ? (Prior){motion_state(assembler->motion)[i], 0, START_STATED, true} : stated_prior(model, i);
    }
    return assemble(assembler, (StartRequest){.priors = assembler->priors}, error);
}
