// Whether the estimates of places and parameters, and their sds, can mean what they say.
#include "analysis/diagnosis/tallies.h"

#include "linalg/covariance_kernel.h"

// An sd grows if its peak rises by this factor while the run's length doubles. A walk's rises by 1.41.
static const double GROWTH = 1.15;

// An sd this many times the rig's size is no longer an error bar.
static const double LOST_SIZES = 100;

// A parameter that keeps this share of its stated sd was hardly seen.
static const double UNLEARNT = 0.9;

// A sensor's pull on a state is steady if its mean is at least this share of its RMS.
static const double STEADY = 0.5;

static sheave_kind kind_of(const sheave_model *model, int state) {
    return model->lists[SHEAVE_STATES].items[state].kind;
}

static bool reads_force(const sheave_model *model, int sensor) {
    return kind_is_force(sheave_model_kind(model, SHEAVE_SENSORS, sensor));
}

void lay_out_states(Diagnosis *diagnosis) {
    const sheave_observer *observer = diagnosis->observer;
    Arena *arena = &diagnosis->arena;
    bool weighs = false;
    for (int i = 0; i < observer->sensors; i++)
        weighs |= reads_force(diagnosis->model, i);
    diagnosis->states = NEW(arena, StateTally, observer->states);
    diagnosis->products = weighs ? NEW(arena, double, PADDED(observer->states)) : NULL;
    for (int i = 0; i < observer->states; i++) {
        StateTally *tally = &diagnosis->states[i];
        tally->place = (ValueTally){.low = INFINITY, .high = -INFINITY, .least_sd = INFINITY};
        if (kind_of(diagnosis->model, i) == SHEAVE_KIND_UNKNOWN_FORCE)
            tally->unknown.with_inputs = NEW(arena, double, observer->inputs);
        if (weighs && i < diagnosis->model->shape.coordinates)
            tally->place.pulls = NEW(arena, double, 2 * observer->sensors);
    }
}

// The longest length or distance from the origin that the model has at the start, and at least a metre.
static double rig_size(sheave_observer *observer) {
    double size = 1, value;
    for (int i = 0; i < sheave_model_count(observer->model, SHEAVE_QUANTITIES); i++)
        if (sheave_model_kind(observer->model, SHEAVE_QUANTITIES, i) == SHEAVE_KIND_POSITION &&
            sheave_observer_quantity(observer, i, &value, NULL, NULL) == SHEAVE_OK)
            size = fmax(size, fabs(value));
    return size;
}

// The sd beyond which an estimate says nothing of where the rig is. A start that is left out has one of 1.
static double useless_sd(const Diagnosis *diagnosis, int state) {
    const sheave_model *model = diagnosis->model;
    const ValueTally *own = &diagnosis->states[state].place;
    if (kind_of(model, state) == SHEAVE_KIND_ANGLE)
        return M_PI / 2;
    if (model->states[state].is_length)
        return fmax(2, fmax(diagnosis->size, own->high - own->low));
    bool of_quaternion = kind_of(model, state) == SHEAVE_KIND_POSITION && state < model->shape.coordinates;
    return of_quaternion ? M_PI / 4 : INFINITY;
}

// A start may be as wide as it likes, so long as the readings then narrow it.
static void look_at_place(Diagnosis *diagnosis, int state, bool marks) {
    ValueTally *own = &diagnosis->states[state].place;
    Mark now = diagnosis->states[state].now;
    double sd = sqrt(now.variance);
    own->low = fmin(own->low, now.value);
    own->high = fmax(own->high, now.value);
    if (marks) {
        own->earlier_sd = own->later_sd;
        own->later_sd = 0;
    }
    own->later_sd = fmax(own->later_sd, sd);
    if (!diagnosis->observer->ledger->placed)
        return;
    own->least_sd = fmin(own->least_sd, sd);
    if (sd > useless_sd(diagnosis, state) && sd > 2 * own->least_sd) {
        own->wide++;
        own->widest = fmax(own->widest, sd);
    }
}

// How each sensor's next innovation is correlated with each coordinate's error.
static void look_at_pulls(Diagnosis *diagnosis) {
    sheave_observer *observer = diagnosis->observer;
    const sheave_model *model = diagnosis->model;
    if (!motion_probe(observer->motion, &model->readings, model->readings.needs_solution, true))
        return;
    const double *covariance = observer->filter.method->covariance(&observer->filter);
    for (ptrdiff_t k = 0; k < observer->sensors; k++) {
        const Track *track = &observer->tracks[k];
        if (track->disabled || track->watch.silent || !(track->innovation_variance > 0))
            continue;
        sparse_row_times(diagnosis->products, motion_row(observer->motion, &model->readings.rows[k]), covariance,
                         PADDED(observer->states));
        double often = track->watch.interval > 0 ? 1 / track->watch.interval : 0;
        for (int i = 0; i < model->shape.coordinates; i++) {
            StateTally *tally = &diagnosis->states[i];
            double pull = diagnosis->products[i] * sqrt(often / (tally->now.variance * track->innovation_variance));
            tally->place.pulls[2 * k] += isfinite(pull) ? pull : 0;
            tally->place.pulls[2 * k + 1] += isfinite(pull) ? pull * pull : 0;
        }
    }
}

void look_at_states(Diagnosis *diagnosis) {
    sheave_observer *observer = diagnosis->observer;
    const double *state = motion_state(observer->motion);
    bool marks = (diagnosis->looks & (diagnosis->looks - 1)) == 0;
    if (diagnosis->looks == 0)
        diagnosis->size = rig_size(observer);
    for (int i = 0; i < observer->states; i++) {
        StateTally *tally = &diagnosis->states[i];
        if (model_is_rate(diagnosis->model, i))
            continue;
        tally->now =
            (Mark){state[i], observer->filter.method->variance(&observer->filter, &(SparseRow){1, &i, &(double){1}})};
        if (model_is_position(diagnosis->model, i))
            look_at_place(diagnosis, i, marks);
        for (int k = MARKS - 1; marks && k >= 0; k--)
            tally->marks[k] = k > 0 ? tally->marks[k - 1] : tally->now;
    }
    if (diagnosis->products && diagnosis->looks > 0)
        look_at_pulls(diagnosis);
}

// ---- Findings ----

static void judge_places(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    Suspects wide = {.list = SHEAVE_STATES}, growing = {.list = SHEAVE_STATES};
    bool lost = false;
    for (int i = 0; i < diagnosis->observer->states; i++) {
        const ValueTally *own = &diagnosis->states[i].place;
        double sd = sqrt(diagnosis->states[i].now.variance);
        if (!model_is_position(judging->model, i))
            continue;
        bool ends_wide = diagnosis->observer->ledger->placed && !judging->live && sd > useless_sd(diagnosis, i);
        if (ends_wide || (own->wide > 1 && (double)own->wide > SOME_SHARE * (double)diagnosis->looks)) {
            suspect(judging, &wide, i, fmax(own->widest, sd));
            lost |= fmax(own->widest, sd) > LOST_SIZES * useless_sd(diagnosis, i);
        } else if (own->earlier_sd > 1e-9 && !judging->model->methods.still && sd > GROWTH * own->earlier_sd &&
                   diagnosis->looks >= FEWEST_JUDGED) {
            suspect(judging, &growing, i, sd);
        }
    }
    if (wide.ranked.count)
        finding_add(
            judging->arena, judging->findings, "unbounded_sd", lost ? GRADE_UNRELIABLE : GRADE_CARE,
            suspect_parts(judging, &wide),
            "The sd of %s outgrows the rig, and reaches %s. No sensor holds it, and its estimate means little.",
            suspect_names(judging, &wide),
            amount_text(wide.ranked.items->figure, sheave_model_unit(judging->model, SHEAVE_STATES, worst(&wide)))
                .text);
    if (growing.ranked.count)
        finding_add(judging->arena, judging->findings, "growing_sd", GRADE_NOTE, suspect_parts(judging, &growing),
                    "The uncertainty of %s is still growing at the end.", suspect_names(judging, &growing));
}

// A tension is the same for a swing to either side, so its slope by the swing is only as large as the estimated swing,
// and changes sign with it. Gives the sensor of force on whose unsteady pull most of a coordinate's accuracy rests, or
// -1.
static int second_order_sensor(const Diagnosis *diagnosis, const ValueTally *own) {
    double all = 0, unsteady = 0, strongest = 0, looks = (double)diagnosis->looks - 1;
    int found = -1;
    for (ptrdiff_t k = 0; k < diagnosis->observer->sensors; k++) {
        double sum = own->pulls[2 * k], squares = own->pulls[2 * k + 1];
        all += squares;
        if (!reads_force(diagnosis->model, (int)k) || sum * sum >= STEADY * STEADY * looks * squares)
            continue;
        unsteady += squares;
        found = squares > strongest ? (int)k : found;
        strongest = fmax(strongest, squares);
    }
    return unsteady > all / 2 ? found : -1;
}

static void judge_swings(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    Suspects swings = {.list = SHEAVE_STATES}, cells = {.list = SHEAVE_SENSORS};
    for (int i = 0;
         diagnosis->products && diagnosis->looks > 2 * FEWEST_JUDGED && i < judging->model->shape.coordinates; i++) {
        int sensor = second_order_sensor(diagnosis, &diagnosis->states[i].place);
        if (sensor < 0 || !judging->model->states[i].is_length)
            continue;
        suspect(judging, &swings, i, diagnosis->states[i].now.variance);
        if (cells.ranked.count == 0)
            suspect(judging, &cells, sensor, 0);
    }
    if (swings.ranked.count)
        finding_add(judging->arena, judging->findings, "seen_by_force_alone", GRADE_CARE,
                    suspect_parts(judging, &swings),
                    "Only %s tells of %s, and a force is much the same for a swing to either side. The estimate may "
                    "swing the wrong way, with error bars that are too narrow. Add a sensor of the angle or the place.",
                    suspect_names(judging, &cells), suspect_names(judging, &swings));
}

// An estimate's change since any earlier moment should have the variance that it has lost since.
static double drift_of(const StateTally *tally) {
    double largest = 0;
    for (const Mark *mark = tally->marks; mark < tally->marks + MARKS; mark++) {
        double lost = fmax(mark->variance - tally->now.variance, tally->now.variance);
        largest = fmax(largest, fabs(tally->now.value - mark->value) / sqrt(lost));
    }
    return largest;
}

// In stated sds. One that is allowed to walk may go anywhere.
static double distance_of(const Diagnosis *diagnosis, int parameter) {
    const Parameter *own = &diagnosis->model->parameters[parameter];
    return fabs(diagnosis->states[own->state].now.value - own->info.value) / own->info.sd;
}

static bool walks(const sheave_model *model, int parameter) {
    const char *name = sheave_model_name(model, SHEAVE_PARAMETERS, parameter);
    return model->parameters[parameter].info.sd == 0 ||
           model_find_kind(model, SHEAVE_NOISE_LEVELS, name, SHEAVE_KIND_WALK_NOISE, -1) >= 0;
}

const char *diagnosis_of_parameter(const Diagnosis *diagnosis, int parameter) {
    const Parameter *own = &diagnosis->model->parameters[parameter];
    if (own->state < 0 || walks(diagnosis->model, parameter))
        return "";
    if (distance_of(diagnosis, parameter) > CHANCE_SDS)
        return "far from the stated value";
    return sqrt(diagnosis->states[own->state].now.variance) > UNLEARNT * own->info.sd ? "the log tells little about it"
                                                                                      : "";
}

static void judge_parameters(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    const sheave_model *model = judging->model;
    Suspects far = {.list = SHEAVE_PARAMETERS}, drifting = {.list = SHEAVE_PARAMETERS};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_PARAMETERS); i++) {
        if (model->parameters[i].state < 0 || walks(model, i))
            continue;
        double drift = drift_of(&diagnosis->states[model->parameters[i].state]);
        if (distance_of(diagnosis, i) > CHANCE_SDS)
            suspect(judging, &far, i, distance_of(diagnosis, i));
        else if (diagnosis->looks >= FEWEST_JUDGED && drift > CHANCE_SDS)
            suspect(judging, &drifting, i, drift);
    }
    if (far.ranked.count)
        finding_add(judging->arena, judging->findings, "parameter_far",
                    exceeds(pow(far.ranked.items->figure, 2), 1, FAR_TOO_LARGE) ? GRADE_UNRELIABLE : GRADE_CARE,
                    suspect_parts(judging, &far),
                    "The estimate of %s lies %s stated standard deviations from the model's value. Either that value "
                    "is wrong, or it makes up for something that the model lacks.",
                    suspect_names(judging, &far), suspect_figure(judging, &far));
    if (drifting.ranked.count)
        finding_add(judging->arena, judging->findings, "parameter_drifts", GRADE_CARE,
                    suspect_parts(judging, &drifting),
                    "The estimate of %s does not settle: it went on moving by %s times what chance would "
                    "do. It may be "
                    "following a wrong noise level, or nothing that the sensors can show.",
                    suspect_names(judging, &drifting), suspect_figure(judging, &drifting));
}

void judge_states(const Judging *judging) {
    judge_places(judging);
    judge_swings(judging);
    judge_parameters(judging);
}
