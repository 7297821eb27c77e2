// Whether the unknown forces keep to their stated levels. A filter can make wrong readings fit by inventing a force.
#include "analysis/diagnosis/tallies.h"

// Changes are taken over at least this many seconds, which is long beside the time that a filter needs to find a force.
static const double PERIOD = 1;

// The share of a force's changes that an input must explain.
static const double FOLLOWING = 0.5;

// The squared correlation from which a force can stand in for a parameter.
static const double ENTANGLED = 0.1;

static bool is_suspect(const Suspects *suspects, int index) {
    FOR_EACH (one, suspects->ranked)
        if (one->index == index)
            return true;
    return false;
}

static bool is_unknown(const sheave_model *model, int state) {
    return model->lists[SHEAVE_STATES].items[state].kind == SHEAVE_KIND_UNKNOWN_FORCE;
}

// The state obeys dx = -decay x dt + walk dW. Carries the variances that this allows over a time.
static void allow_for(Unknown *own, const Motion *motion, int state, double duration) {
    const Shape *shape = &motion->shape;
    const double *gradient = motion->memory + shape->rates_at + (ptrdiff_t)state * shape->stride;
    double decay = -gradient[state], walk_squared = 0;
    for (int k = 0; k < shape->noises; k++)
        walk_squared += gradient[shape->states + k] * gradient[shape->states + k];
    double kept = decay > 0 ? exp(-decay * duration) : 1;
    double added = walk_squared * (decay > 0 ? (1 - kept * kept) / (2 * decay) : duration);
    own->allowed = kept * kept * own->allowed + added;
    own->allowed_change = kept * kept * own->allowed_change + added;
    own->kept *= kept;
}

static void close_period(Diagnosis *diagnosis, StateTally *tally) {
    Unknown *own = &tally->unknown;
    double change = tally->now.value - own->kept * own->mark.value;
    double allowed = own->allowed_change + own->kept * own->kept * own->mark.variance;
    own->change_ratios += allowed > 0 ? change * change / allowed : 0;
    own->size_ratios += own->allowed > 0 ? tally->now.value * tally->now.value / own->allowed : 0;
    own->change_squares += change * change;
    for (int k = 0; k < diagnosis->observer->inputs; k++)
        own->with_inputs[k] += change * (diagnosis->inputs[k] - diagnosis->marked_inputs[k]);
}

void look_at_forces(Diagnosis *diagnosis) {
    const sheave_observer *observer = diagnosis->observer;
    bool first = diagnosis->looks == 0, any = false;
    bool closes = !first && seconds_between(diagnosis->period_time, diagnosis->time) >= PERIOD;
    double duration = seconds_between(first ? observer->ledger->first_time : diagnosis->look_time, diagnosis->time);
    for (int i = 2 * diagnosis->model->shape.coordinates; i < observer->states; i++) {
        StateTally *tally = &diagnosis->states[i];
        if (!is_unknown(diagnosis->model, i))
            continue;
        if (first && !any) {
            motion_run(observer->motion, TAPE_START);
            motion_run(observer->motion, TAPE_MOTION);
            motion_run(observer->motion, TAPE_JACOBIAN);
        }
        any = true;
        if (first)
            tally->unknown.allowed = pow(observer->motion->memory[diagnosis->model->start_sd_at + i], 2);
        allow_for(&tally->unknown, observer->motion, i, duration);
        if (closes)
            close_period(diagnosis, tally);
        if (closes || first) {
            tally->unknown.mark = tally->now;
            tally->unknown.allowed_change = 0;
            tally->unknown.kept = 1;
        }
    }
    for (int k = 0; any && (closes || first) && k < observer->inputs; k++) {
        diagnosis->input_squares[k] += closes ? pow(diagnosis->inputs[k] - diagnosis->marked_inputs[k], 2) : 0;
        diagnosis->marked_inputs[k] = diagnosis->inputs[k];
    }
    diagnosis->periods += closes;
    diagnosis->period_time = closes || first ? diagnosis->time : diagnosis->period_time;
}

// The input that explains most of the force's changes, beyond chance; or -1. By Fisher's transformation.
static int followed_input(const Diagnosis *diagnosis, const Unknown *own, double *share) {
    int found = -1;
    *share = FOLLOWING;
    for (int k = 0; diagnosis->periods >= FEWEST_JUDGED && k < diagnosis->observer->inputs; k++) {
        double explained = pow(own->with_inputs[k], 2) / (own->change_squares * diagnosis->input_squares[k]);
        if (explained > *share && atanh(sqrt(fmin(explained, 1))) * sqrt((double)diagnosis->periods - 2) > CHANCE_SDS) {
            *share = explained;
            found = k;
        }
    }
    return found;
}

static void tell_following(const Judging *judging, int state, int input, double share, Grade grade) {
    Texts subjects = {0};
    texts_add(judging->arena, &subjects, sheave_model_part(judging->model, SHEAVE_STATES, state));
    texts_include(judging->arena, &subjects, sheave_model_name(judging->model, SHEAVE_INPUTS, input));
    finding_add(judging->arena, judging->findings, "force_follows_input", grade, &subjects,
                "%s follows the input %s, which explains %.0f%% of its changes. The input, or what it moves, may have "
                "the wrong sign or size, unless a controller sets it to answer that force.",
                sheave_model_name(judging->model, SHEAVE_STATES, state),
                sheave_model_name(judging->model, SHEAVE_INPUTS, input), 100 * share);
}

// An estimated force that is allowed far too much is mostly noise, and the filter takes that noise for a motion from
// which to learn. So it biases each parameter that it can stand in for, and the sd does not show it.
static void judge_biases(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    const sheave_model *model = judging->model;
    Filter *filter = &diagnosis->observer->filter;
    const double *covariance = filter->method->covariance(filter);
    ptrdiff_t width = PADDED(filter->states);
    double periods = (double)diagnosis->periods;
    Suspects biased = {.list = SHEAVE_PARAMETERS}, quiet = {.list = SHEAVE_STATES};
    for (int i = 0; periods >= FEWEST_JUDGED && i < filter->states; i++) {
        double ratio = diagnosis->states[i].unknown.change_ratios / periods;
        if (!is_unknown(model, i) || !(ratio * mean_square_quantile(periods, CHANCE_SDS) < 1 / TOO_LARGE))
            continue;
        int before = biased.ranked.count;
        for (int k = 0; k < sheave_model_count(model, SHEAVE_PARAMETERS); k++) {
            ptrdiff_t state = model->parameters[k].state;
            double variance = state < 0 ? NAN : covariance[state * (width + 1)];
            bool learnt = variance < pow(model->parameters[k].info.sd, 2) / 2;
            if (learnt && !is_suspect(&biased, k) &&
                pow(covariance[state * width + i], 2) > ENTANGLED * variance * covariance[i * (width + 1)])
                suspect(judging, &biased, k, 0);
        }
        if (biased.ranked.count > before)
            suspect(judging, &quiet, i, 1 / sqrt(ratio));
    }
    if (biased.ranked.count)
        finding_add(judging->arena, judging->findings, "biased_by_noise", GRADE_CARE, suspect_parts(judging, &biased),
                    "The model allows %s to change %s times as fast as it does. That can bias the estimate of %s by "
                    "many sds. Find it with `sheave fit`, which a wrong level does not mislead.",
                    suspect_names(judging, &quiet), suspect_figure(judging, &quiet), suspect_names(judging, &biased));
}

void judge_forces(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    double periods = (double)diagnosis->periods;
    Suspects large = {.list = SHEAVE_STATES};
    bool far = false;
    judge_biases(judging);
    for (int i = 0; periods > 0 && i < diagnosis->observer->states; i++) {
        const Unknown *own = &diagnosis->states[i].unknown;
        if (!is_unknown(judging->model, i))
            continue;
        // A random walk's successive sizes are strongly correlated, so together they count as one sample.
        double size = own->size_ratios / periods, change = own->change_ratios / periods, share;
        if (exceeds(size, 1, TOO_LARGE) || exceeds(own->change_ratios, periods, TOO_LARGE))
            suspect(judging, &large, i, sqrt(fmax(size, change)));
        far |= exceeds(size, 1, FAR_TOO_LARGE) || exceeds(own->change_ratios, periods, FAR_TOO_LARGE);
        int input = followed_input(diagnosis, own, &share);
        bool beyond =
            judging->model->methods.adapt || exceeds(own->change_ratios, periods, 1); // or has raised its level
        if (input >= 0)
            tell_following(judging, i, input, share, beyond ? GRADE_CARE : GRADE_NOTE);
    }
    if (large.ranked.count)
        finding_add(judging->arena, judging->findings, "large_unknown", far ? GRADE_UNRELIABLE : GRADE_CARE,
                    suspect_parts(judging, &large),
                    "To explain the readings, %s had to be %s times as large or as quick as the model allows. A sign, "
                    "a unit or a mass is wrong, or the stated level is too low.",
                    suspect_names(judging, &large), suspect_figure(judging, &large));
}

// Whether process noise reaches the rate of any coordinate that the sensor reads, within a few sub-steps.
static bool is_reached_by_noise(const Judging *judging, int sensor, Suspects *rigid) {
    sheave_observer *observer = judging->diagnosis->observer;
    const ProbeRow *row = &judging->model->readings.rows[sensor];
    ptrdiff_t n = observer->states, coordinates = judging->model->shape.coordinates;
    double *noise = NEW(judging->arena, double, n *n), most = 0;
    double duration = fmin(4 * judging->model->methods.max_step, judging->model->methods.max_gap);
    if (sheave_observer_transition(observer, observer->ledger->time + (int64_t)(1e9 * duration), NULL, NULL, noise,
                                   NULL) != SHEAVE_OK)
        return true;
    for (ptrdiff_t i = coordinates; i < 2 * coordinates; i++)
        most = fmax(most, noise[i * n + i]);
    for (int k = 0; k < row->count && row->columns[k] < 2 * coordinates; k++) {
        ptrdiff_t rate = coordinates + row->columns[k] % coordinates;
        if (noise[rate * n + rate] > 1e-6 * most)
            return true;
        suspect(judging, rigid, row->columns[k], 0);
    }
    return most == 0 || rigid->ranked.count == 0;
}

void judge_noiseless(const Judging *judging, int sensor) {
    Suspects rigid = {.list = SHEAVE_STATES};
    if (is_reached_by_noise(judging, sensor, &rigid))
        return;
    const Texts *parts = suspect_parts(judging, &rigid);
    finding_add(judging->arena, judging->findings, "no_process_noise", GRADE_CARE, parts,
                "No noise acts on %s, so the filter takes its model for exact and stops heeding %s. Once any part has "
                "an 'unknown', the others get none by default; give it one of its own.",
                texts_in_words(judging->arena, parts), sheave_model_name(judging->model, SHEAVE_SENSORS, sensor));
}
