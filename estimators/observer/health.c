// How well the estimate and its sensors are doing.
#include "observer/hypotheses.h"

static const double SILENT_INTERVALS = 10, FIRST_READING_DUE = 1;

// The usual interval follows a change of rate, but one long silence must not distort it.
void watch_reading(Watch *watch, int64_t time) {
    double interval = seconds_between(watch->last_time, time), longest = SILENT_INTERVALS * watch->interval;
    if (watch->readings && interval > 0)
        watch->interval += longest > 0 ? 0.1 * ((interval < longest ? interval : longest) - watch->interval) : interval;
    watch->readings++;
    watch->last_time = time;
}

static void watch_silence(Ledger *ledger, Watch *watch) {
    bool silent = false;
    if (!watch->readings || watch->last_time != ledger->time) {
        double waited = seconds_between(watch->readings ? watch->last_time : ledger->first_time, ledger->time);
        silent = waited > (watch->interval > 0 ? SILENT_INTERVALS * watch->interval : FIRST_READING_DUE);
    }
    if (silent && !watch->silent)
        ledger->events |= SHEAVE_EVENT_SILENCE;
    watch->silent = silent;
}

void observer_watch_silence(sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++) {
        if (observer->tracks[i].disabled)
            observer->tracks[i].watch.silent = false;
        else
            watch_silence(observer->ledger, &observer->tracks[i].watch);
    }
    for (int i = 0; i < observer->inputs; i++)
        watch_silence(observer->ledger, &observer->input_watches[i]);
}

sheave_status sheave_observer_health(sheave_observer *observer, sheave_health *health, sheave_error *error) {
    TRY(observer_check(observer, error));
    const Ledger *ledger = observer->ledger;
    sheave_health whole = {sizeof whole, ledger->time, ledger->steps, ledger->restarts,
                           .events = (unsigned)ledger->events};
    for (int i = 0; i < observer->sensors; i++) {
        const Track *track = &observer->tracks[i];
        whole.rejections += track->rejections;
        whole.resets += track->resets;
        whole.full_log_likelihood += track_log_likelihood(track);
        whole.silent_sensors += track->watch.silent != 0;
        if (!track->disabled && track->recent_nis > whole.consistency)
            whole.consistency = track->recent_nis;
    }
    for (int i = 0; i < observer->inputs; i++)
        whole.silent_inputs += observer->input_watches[i].silent != 0;
    for (int i = 0; i < observer->motion->shape.one_sided_rows; i++)
        whole.slack_lines += motion_modes(observer->motion)[i] == 0;
    whole.hypotheses = 1 + (has_rivals(observer) ? (int)observer->hypotheses->ranking.rivals : 0);
    whole.ambiguity = hypotheses_ambiguity(observer);
    whole.ukf_fallbacks = ledger->fallbacks;
    whole.rounded_updates = ledger->roundings;
    whole.bounded_steps = ledger->bounded_steps;
    whole.long_gaps = ledger->long_gaps;
    whole.count_losses = ledger->losses;
    whole.full_log_likelihood += ledger->misfit_log_likelihood;
    whole.coarse_steps = ledger->coarse_steps;
    whole.constraint_updates = ledger->misfits;
    whole.constraint_consistency = ledger->misfits ? ledger->misfit_squares / (double)ledger->misfits : 0;
    if (ledger->started)
        whole.constraint_error = motion_constraint_error(observer->motion);
    whole.log_likelihood = ledger->log_likelihood - log(ledger->variance_product) / 2;
    return sized_write(health, &whole, sizeof whole, error);
}

sheave_status sheave_observer_sensor_health(const sheave_observer *observer, int sensor, sheave_sensor_health *health,
                                            sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_SENSORS, sensor, error));
    const Track *track = &observer->tracks[sensor];
    sheave_sensor_health whole = {.size = sizeof whole,
                                  .readings = track->watch.readings,
                                  .updates = track->updates,
                                  .rejections = track->rejections,
                                  .resets = track->resets,
                                  .wraps = track->wraps,
                                  .last_time = track->watch.last_time,
                                  .outcome = (sheave_outcome)track->outcome,
                                  .count_losses = track->losses,
                                  .lost_sd = sqrt(track->lost_variance),
                                  .enabled = !track->disabled,
                                  .silent = track->watch.silent,
                                  .reading = track->reading,
                                  .innovation = track->innovation,
                                  .innovation_sd = sqrt(track->innovation_variance),
                                  .consistency = track->updates ? track->nis_sum / (double)track->updates : 0,
                                  .recent_consistency = track->recent_nis,
                                  .full_log_likelihood = track_log_likelihood(track),
                                  .weight = 1 - track->discount,
                                  .discounted = track->discounted};
    return sized_write(health, &whole, sizeof whole, error);
}

sheave_status sheave_observer_input_health(const sheave_observer *observer, int input, sheave_input_health *health,
                                           sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_INPUTS, input, error));
    const Watch *watch = &observer->input_watches[input];
    sheave_input_health whole = {sizeof whole, watch->readings, watch->last_time, watch->silent};
    return sized_write(health, &whole, sizeof whole, error);
}
