// What each kind of start takes from the file, and what from the estimate so far.
#include "observer/hypotheses.h"

// A guess is good to this, in SI units, and an unseen mechanism may move this fast.
static const double LOOSE_SD = 1, UNSEEN_RATE = 1;

// Until its sensor reads, a position that was left out may be this many of that sensor's sds away, within WIDEST_SD.
// Much more would leave the covariance too few digits.
static const double AWAITED_SDS = 1e5, WIDEST_SD = 1e4;

static Prior kept_prior(const sheave_observer *observer, int state) {
    double sd = sqrt(state_variance(observer, state));
    return (Prior){motion_state(observer->motion)[state], fmax(sd, 1e-100), START_STATED, true};
}

// Assembly moves unstated states before guessed ones, so what an encoder measures gives way to the readings first.
static Firmness loose_firmness(const StateInfo *info) {
    return info->measured || info->is_signal ? START_UNSTATED : START_GUESSED;
}

static double reading_sd(const Sensor *sensor) {
    return sensor->size * hypot(sensor->nominal_sd, sensor->step / sqrt(12));
}

// The width of a position that was left out and that only a later reading will place, or NaN for the usual one. Only
// one on which nothing else depends can be that wide and still be linearised.
static double awaited_sd(const sheave_observer *observer, int state) {
    const sheave_model *model = observer->model;
    const StateInfo *info = &model->states[state];
    if (info->firmness != START_UNSTATED || !info->inert || !info->sensed || info->curved || info->is_angle)
        return NAN;
    double sd = NAN;
    for (int i = 0; i < observer->sensors; i++) {
        const ProbeRow *row = &model->readings.rows[i];
        for (int k = 0; k < row->count; k++) {
            if (row->columns[k] != state)
                continue;
            if (model->sensors[i].sees_motion || observer->fed[observer->inputs + i].present)
                return NAN;
            if (!observer->tracks[i].disabled && !observer->tracks[i].wants_zero)
                sd = fmin(sd, fmax(LOOSE_SD, fmin(AWAITED_SDS * reading_sd(&model->sensors[i]), WIDEST_SD)));
        }
    }
    return sd;
}

// The sd of a position after `duration` with no readings. Nothing restores a heading or a vehicle's position, so it may
// have drifted at its last rate, or at any usual one.
static double unseen_sd(const sheave_observer *observer, int state, double duration) {
    const StateInfo *info = &observer->model->states[state];
    bool winds = observer->model->lists[SHEAVE_STATES].items[state].kind == SHEAVE_KIND_ROTATION;
    if (!winds && (info->looped || info->swings || !(info->inert || info->is_angle)))
        return LOOSE_SD;
    double rate = motion_state(observer->motion)[info->rate];
    double travel = duration * sqrt(rate * rate + state_variance(observer, info->rate) + UNSEEN_RATE * UNSEEN_RATE);
    double sd = sqrt(LOOSE_SD * LOOSE_SD + state_variance(observer, state) + travel * travel);
    return fmin(sd, winds || (info->inert && !info->circled) ? WIDEST_SD : M_PI);
}

// The prior of a position at a restart. Even START_AFRESH keeps an angle's whole turns, and the value of a position
// that no other state depends on.
static Prior outdated_position(const sheave_observer *observer, StartKind kind, int state, double duration) {
    const StateInfo *info = &observer->model->states[state];
    double last = motion_state(observer->motion)[state];
    Prior prior = {last, unseen_sd(observer, state, duration), loose_firmness(info), false};
    if (kind == START_AFRESH && !(info->inert && !info->curved)) {
        double stated = observer->model->memory[observer->model->shape.state_at + state];
        prior.value = info->is_angle ? last + wrapped(stated - last, 2 * M_PI) : NAN;
    }
    return prior;
}

// Sensors' zeros outlast a restart. So does what was learnt of the parameters, unless that may be what failed.
static void keep_constants(const sheave_observer *observer, StartKind kind, Prior *priors) {
    const sheave_model *model = observer->model;
    for (int i = 0; kind != START_AFRESH && i < observer->sensors; i++)
        if (model->sensors[i].offset >= 0)
            priors[model->sensors[i].offset] = kept_prior(observer, model->sensors[i].offset);
    for (int i = 0; kind <= START_AFTER_GAP && i < model->lists[SHEAVE_PARAMETERS].count; i++)
        if (model->parameters[i].state >= 0)
            priors[model->parameters[i].state] = kept_prior(observer, model->parameters[i].state);
    for (int i = observer->states - model->shape.tolerances; i < observer->states; i++)
        priors[i] = kept_prior(observer, i);
}

// What nothing pulls back, such as a vehicle or its wheel, is likelier to keep its rate than to have the file's.
static bool goes_on_steadily(const sheave_model *model, int rate) {
    for (int i = 0; i < model->shape.states; i++)
        if (model->states[i].rate == rate)
            return model->states[i].inert;
    return false;
}

static void plan_restart(const sheave_observer *observer, StartKind kind, double duration, Prior *priors) {
    const sheave_model *model = observer->model;
    for (int i = 0; i < observer->states; i++) {
        double last = kind == START_AFTER_GAP ? motion_state(observer->motion)[i] : 0;
        if (model_is_position(model, i))
            priors[i] = outdated_position(observer, kind, i, duration);
        else if (model_is_rate(model, i))
            priors[i] = (Prior){kind == START_AFTER_GAP && goes_on_steadily(model, i) ? last : NAN,
                                hypot(LOOSE_SD, last), START_GUESSED, false};
    }
}

static void reopen(const sheave_observer *observer, int state, double least_sd, Prior *priors) {
    const sheave_model *model = observer->model;
    const StateInfo *info = &model->states[state];
    double sd = fmax(least_sd, sqrt(state_variance(observer, state)));
    if (is_near_start(observer))
        priors[state] = (Prior){NAN, info->firmness == START_STATED ? NAN : sd, info->firmness, false};
    else
        priors[state] = (Prior){motion_state(observer->motion)[state], sd,
                                info->firmness == START_UNSTATED && !observer->ledger->restarts ? START_UNSTATED
                                                                                                : loose_firmness(info),
                                false};
    priors[info->rate].sd = fmax(priors[info->rate].sd, LOOSE_SD);
    priors[info->rate].firmness = START_GUESSED;
    priors[info->rate].kept = false;
}

// For START_PLACING. The earlier readings were linearised in the wrong place, so the states that they set are opened
// again. Each sensor's last reading is then used once more.
static void plan_placing(const sheave_observer *observer, Prior *priors) {
    const sheave_model *model = observer->model;
    double sd = LOOSE_SD, *open = observer->gain;
    find_open(observer, open);
    for (int i = 0; i < observer->sensors; i++)
        if (!model->sensors[i].sees_motion && was_heard(&observer->tracks[i]))
            sd = fmax(sd, 10 * reading_sd(&model->sensors[i]));
    for (int i = 0; i < observer->states; i++) {
        const StateInfo *info = &model->states[i];
        bool related = model_is_position(model, i) && model->starts.rows[i].count && is_near_start(observer);
        bool disputed = (info->circled || info->curved) && spread_of_state(observer, i) > OPEN_VARIANCE;
        if (related || disputed || ((info->curved || info->looped || is_tied(observer, i)) && open[i] != 0))
            reopen(observer, i, info->is_length ? sd : LOOSE_SD, priors);
    }
}

static bool is_wide_angle(const sheave_observer *observer, int state) {
    return observer->model->states[state].circled &&
           state_variance(observer, state) + spread_of_state(observer, state) > WIDE_ANGLE;
}

bool has_wide_angle(const sheave_observer *observer) {
    for (int i = 0; i < observer->states; i++)
        if (is_wide_angle(observer, i))
            return true;
    return false;
}

// For START_WIDENED. Opens the wide angles and what depends on them: the loops' positions, and the rates that no
// encoder gives.
static void plan_widened(const sheave_observer *observer, Prior *priors) {
    for (int i = 0; i < observer->states; i++) {
        const StateInfo *info = &observer->model->states[i];
        if (info->looped || is_wide_angle(observer, i))
            priors[i] = (Prior){priors[i].value, sqrt(pow(priors[i].sd, 2) + spread_of_state(observer, i)),
                                START_GUESSED, false};
        if (info->rate >= 0 && !info->measured && !info->is_signal)
            priors[info->rate] =
                (Prior){priors[info->rate].value, fmax(priors[info->rate].sd, LOOSE_SD), START_GUESSED, false};
    }
}

// For START_SWINGING. The swing may be anywhere, and as fast as the fastest that a sensor has shown.
static void plan_swinging(const sheave_observer *observer, Prior *priors) {
    const sheave_model *model = observer->model;
    const double *state = motion_state(observer->motion);
    double fastest = LOOSE_SD;
    for (int i = 0; i < observer->states; i++)
        if (model->states[i].swings)
            fastest = fmax(fastest, fabs(state[model->states[i].rate]));
    for (int i = 0; i < observer->states; i++) {
        const StateInfo *info = &model->states[i];
        if (!info->swings && !info->looped)
            continue;
        priors[i] = (Prior){state[i], info->swings ? M_PI : LOOSE_SD, loose_firmness(info), false};
        priors[info->rate] = (Prior){0, 2 * fastest, START_GUESSED, false};
    }
}

void plan_start(sheave_observer *observer, StartKind kind, int64_t time, Prior *priors) {
    const sheave_model *model = observer->model;
    for (int i = 0; i < observer->states; i++) {
        priors[i] = is_partial(kind) ? kept_prior(observer, i) : stated_prior(model, i);
        if (kind <= START_POSE)
            priors[i].sd = awaited_sd(observer, i);
    }
    if (kind == START_PLACING)
        plan_placing(observer, priors);
    else if (kind == START_WIDENED)
        plan_widened(observer, priors);
    else if (kind == START_SWINGING)
        plan_swinging(observer, priors);
    else if (kind > START_POSE)
        plan_restart(observer, kind, seconds_between(observer->ledger->time, time), priors);
    if (kind != START_FIRST && !is_partial(kind))
        keep_constants(observer, kind, priors);
}
