// Faults of a sensor or its logger that show in the readings themselves: silence, repeats and bursts.
#include "analysis/diagnosis/tallies.h"

#include <inttypes.h>

// A change is large if it is this many of the sensor's finest steps. Smooth motion does not pause between two such.
static const double LARGE_STEPS = 4;

// An interval is crowded if it is under this share of the mean. Readings at random moments give 10% of such, and a
// burst of two gives 50%.
static const double CROWDED = 0.1, BURSTS_SHARE = 0.3;

static const double LONGEST_STAGGER = 2; // seconds between the ends of two sensors' readings

enum {
    ONSET_READINGS = 5 // within which a sudden standstill shows as a large innovation
};

// White noise gives successive second differences a covariance of -4 variances. Motion only lowers this.
double noise_of(const Logging *own) {
    return sqrt(fmax(-own->jitter / (4 * (double)(own->readings - own->repeats)), 0));
}

// Whether a sensor has stuck. A noisy one repeats a value only as often as the log's rounding allows, or as it did
// before. A noiseless one repeats at every rest, so it counts only if it stopped while the model expected motion.
static bool is_frozen(const Sensor *sensor, const Logging *own) {
    if (own->finest == 0)
        return false;
    if (own->onset_nis > FAR_TOO_LARGE && own->repeats >= (int64_t)3 * FEWEST_JUDGED)
        return true;
    double before = (double)(own->all_repeats + 1) / (double)(own->readings - own->repeats + 1);
    double noise = noise_of(own), by_rounding = own->finest / (2 * sqrt(M_PI) * noise);
    bool noisy = sensor->step == 0 && noise * noise > TOO_SMALL * sensor->nominal_sd * sensor->nominal_sd;
    return noisy && -(double)own->repeats * log(fmax(before, by_rounding)) > DECISIVE;
}

static void add_repeat(const Diagnosis *diagnosis, const Sensor *sensor, Logging *own) {
    if (++own->repeats == 1)
        own->onset_nis = diagnosis->was_calm ? 0 : -1;
    if (own->repeats <= ONSET_READINGS && own->onset_nis >= 0)
        own->onset_nis = fmax(own->onset_nis, diagnosis->largest_nis);
    if (own->repeats > own->frozen && own->repeats >= FEWEST_JUDGED && is_frozen(sensor, own)) {
        own->frozen = own->repeats;
        own->frozen_time = own->moved_time;
    }
}

static void add_change(const Sensor *sensor, Logging *own, double change, int64_t time) {
    double size = fabs(change), step = sensor->counts ? 1 : fabs(sensor->step);
    own->finest = step > 0 ? step : own->finest > 0 && own->finest < size ? own->finest : size;
    if (own->repeats) {
        double large = LARGE_STEPS * own->finest;
        bool between_large = size >= large && fabs(own->change) >= large && (step == 0 || change * own->change > 0);
        bool was_frozen = own->frozen && own->frozen_time == own->moved_time;
        own->stale += between_large && !was_frozen ? own->repeats : 0;
        own->all_repeats += was_frozen ? 0 : own->repeats;
        if (was_frozen && (double)own->stale > LARGE_SHARE * (double)own->readings)
            own->frozen = 0;
    }
    double bend = change - own->change;
    own->jitter += own->readings > 2 ? bend * own->bend : 0;
    own->bend = bend;
    own->repeats = 0;
    own->change = change;
    own->moved_time = time;
}

static void add_interval(Logging *own, int64_t time) {
    double interval = seconds_between(own->last_time, time), longest = GAP_IN_STEPS * own->interval;
    own->crowded += interval < CROWDED * own->interval;
    double share = own->readings < 64 ? 1 / (double)own->readings : 1.0 / 64;
    own->interval += share * ((own->readings > 64 && interval > longest ? longest : interval) - own->interval);
}

void watch_logging(Diagnosis *diagnosis, const Row *row) {
    const sheave_observer *observer = diagnosis->observer;
    const Cell *cells = row->cells + observer->inputs;
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &diagnosis->model->sensors[i];
        Logging *own = &diagnosis->logging[i];
        if (!cells[i].present || observer->tracks[i].outcome == SHEAVE_READING_NONE)
            continue;
        if (observer->tracks[i].losses > own->known_losses && own->readings > 0)
            count_occasion(&own->losses, own->last_time, diagnosis->crossed_gap);
        own->known_losses = observer->tracks[i].losses;
        double value = sensor->counts ? (double)cells[i].count : cells[i].value;
        double change = sensor->increments ? value : value - own->value;
        if (own->readings > 0) {
            add_interval(own, diagnosis->time);
            if (change == 0)
                add_repeat(diagnosis, sensor, own);
            else
                add_change(sensor, own, change, diagnosis->time);
        }
        own->readings++;
        own->value = value;
        own->last_time = diagnosis->time;
    }
}

// ---- Findings ----

// The files of one run seldom end at quite the same moment.
static bool has_stopped(const Diagnosis *diagnosis, const Watch *watch) {
    double run = seconds_between(diagnosis->first_time, diagnosis->time);
    double silence = seconds_between(watch->last_time, diagnosis->time);
    return watch->silent && !diagnosis->model->methods.still && silence > fmin(LARGE_SHARE * run, LONGEST_STAGGER);
}

static void judge_silence(const Judging *judging) {
    const sheave_observer *observer = judging->diagnosis->observer;
    Suspects unread = {.list = SHEAVE_SENSORS}, silent = {.list = SHEAVE_SENSORS}, idle = {.list = SHEAVE_INPUTS};
    Suspects stopped = {.list = SHEAVE_INPUTS};
    for (int i = 0; i < observer->sensors; i++) {
        const Track *track = &observer->tracks[i];
        if (!track->disabled && (track->watch.readings == 0 || has_stopped(judging->diagnosis, &track->watch)))
            suspect(judging, track->watch.readings ? &silent : &unread, i, 0);
    }
    for (int i = 0; i < observer->inputs; i++) {
        const Watch *watch = &observer->input_watches[i];
        // An input that is given once is a constant.
        if (watch->readings == 0 || (has_stopped(judging->diagnosis, watch) && watch->readings >= FEWEST_JUDGED))
            suspect(judging, watch->readings ? &stopped : &idle, i, 0);
    }
    const struct {
        const Suspects *suspects;
        const char *kind, *before, *after;
    } texts[] = {{&unread, "no_readings", "The log holds no reading of", "."},
                 {&idle, "no_readings", "The log holds no value of", ", so 0 was used."},
                 {&silent, "silent", "The readings of", " stop before the log ends."},
                 {&stopped, "silent", "The values of", " stop before the log ends, and the last was held."}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i].suspects->ranked.count)
            finding_add(judging->arena, judging->findings, texts[i].kind, GRADE_CARE,
                        suspect_parts(judging, texts[i].suspects), "%s %s%s", texts[i].before,
                        suspect_names(judging, texts[i].suspects), texts[i].after);
}

static bool is_stale(const Logging *own) {
    return own->stale >= FEWEST_JUDGED && (double)own->stale > LARGE_SHARE / 2 * (double)own->readings;
}

static void judge_freezing(const Judging *judging, int sensor) {
    const Logging *own = &judging->diagnosis->logging[sensor];
    bool lasts = own->frozen_time == own->moved_time;
    // A count that later moves again was not stuck; the mechanism had only stopped.
    if (!own->frozen || (!lasts && (judging->model->sensors[sensor].step != 0 || is_stale(own))))
        return;
    bool long_spell = (double)own->frozen > LARGE_SHARE * (double)own->readings;
    began_at(finding_add(judging->arena, judging->findings, "frozen_sensor", long_spell ? GRADE_UNRELIABLE : GRADE_CARE,
                         subject(judging->arena, sheave_model_part(judging->model, SHEAVE_SENSORS, sensor)),
                         "%s stopped dead at %s, and gave the same reading %" PRId64
                         " times%s. The estimate believed it.",
                         sheave_model_name(judging->model, SHEAVE_SENSORS, sensor), moment(judging, own->frozen_time),
                         own->frozen + 1,
                         !lasts          ? ""
                         : judging->live ? " so far"
                                         : ", to the end"),
             own->frozen_time);
}

static void tell_stale(const Judging *judging, const Suspects *stale) {
    Finding *finding =
        finding_add(judging->arena, judging->findings, "stale_readings", GRADE_CARE, suspect_parts(judging, stale),
                    "Of the readings of %s, %s%% only repeat the one before, as when a logger holds a slower sensor's "
                    "value. Each was taken for a new one.",
                    suspect_names(judging, stale), suspect_figure(judging, stale));
    FOR_EACH (one, stale->ranked)
        texts_add(judging->arena, &finding->settings,
                  arena_print(judging->arena, "log.columns.%s.logged=held",
                              sheave_model_name(judging->model, SHEAVE_SENSORS, one->index)));
}

// The error bars allow for the loss, by the model alone; over a row or two that is safe.
static void tell_losses(const Judging *judging, const Suspects *lost) {
    const Occasions *losses = &judging->diagnosis->logging[worst(lost)].losses;
    int64_t time = judging->live ? losses->latest : losses->first;
    double sd = sqrt(judging->diagnosis->observer->tracks[worst(lost)].lost_variance);
    began_at(finding_add(judging->arena, judging->findings, "lost_counts",
                         losses->largest > 0 ? GRADE_CARE : GRADE_NOTE, suspect_parts(judging, lost),
                         "%s may have missed some travel in %" PRId64
                         " pause%s, from %s. The model's guess stands in for it, with an sd of %s.",
                         suspect_names(judging, lost), losses->count, plural(losses->count), moment(judging, time),
                         amount_text(sd, sheave_model_unit(judging->model, SHEAVE_SENSORS, worst(lost))).text),
             time);
}

void judge_logging(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    Suspects stale = {.list = SHEAVE_SENSORS}, bursts = {.list = SHEAVE_SENSORS}, lost = {.list = SHEAVE_SENSORS};
    for (int i = 0; i < diagnosis->observer->sensors; i++) {
        const Logging *own = &diagnosis->logging[i];
        double readings = (double)own->readings;
        judge_freezing(judging, i);
        if (is_stale(own))
            suspect(judging, &stale, i, 100 * (double)own->stale / readings);
        if (own->crowded >= 2 * FEWEST_JUDGED && (double)own->crowded > BURSTS_SHARE * readings)
            suspect(judging, &bursts, i, 100 * (double)own->crowded / readings);
        else if (own->losses.count)
            suspect(judging, &lost, i, own->losses.largest);
    }
    if (stale.ranked.count)
        tell_stale(judging, &stale);
    if (bursts.ranked.count)
        finding_add(judging->arena, judging->findings, "bursts", GRADE_CARE, suspect_parts(judging, &bursts),
                    "The stamps of %s come in bursts: %s%% follow the one before almost at once. They may tell when "
                    "the readings arrived, not when they were taken. If the source is steady, give its rate as "
                    "log.time.steady.",
                    suspect_names(judging, &bursts), suspect_figure(judging, &bursts));
    if (lost.ranked.count)
        tell_losses(judging, &lost);
    if (!judging->live)
        judge_silence(judging);
}
