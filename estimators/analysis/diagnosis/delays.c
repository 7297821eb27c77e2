// Whether a sensor's delay d is too long for its Taylor series. The first term that the series lacks is d^k y^(k) / k!,
// and the divided difference of k + 1 readings estimates y^(k) / k!. Readings at least d apart keep their noise small.
#include "analysis/diagnosis/tallies.h"

#include <string.h>

static double present_delay(const Diagnosis *diagnosis, const Sensor *sensor) {
    const sheave_model *model = diagnosis->model;
    double delay = sensor->nominal_delay;
    for (int i = 0; sensor->delay >= 0 && i < sheave_model_count(model, SHEAVE_PARAMETERS); i++)
        if (model->parameters[i].state == sensor->delay)
            delay += sensor->delay_partial *
                     (motion_state(diagnosis->observer->motion)[sensor->delay] - model->parameters[i].info.value);
    return fabs(delay);
}

// Without masses the accelerations are not known, and the series loses its term for them.
static int lacking_order(const sheave_model *model, const Sensor *sensor) {
    return model->kinematic ? 2 : sensor->delay_terms + 1;
}

static void add_remainder(DelayTally *own, int order, double delay, double period) {
    double remainder = 0;
    for (int i = 0; i <= order; i++) {
        double weight = 1;
        for (int j = 0; j <= order; j++)
            weight *= j == i ? 1 : delay / (own->times[i] - own->times[j]);
        remainder += weight * wrapped(own->readings[i] - own->readings[1], period);
        own->noise_gain += weight * weight;
    }
    own->squares += remainder * remainder;
    own->count++;
}

void watch_delays(Diagnosis *diagnosis) {
    double time = seconds_between(diagnosis->first_time, diagnosis->time);
    for (int i = 0; i < diagnosis->observer->sensors; i++) {
        const Sensor *sensor = &diagnosis->model->sensors[i];
        const Track *track = &diagnosis->observer->tracks[i];
        DelayTally *own = &diagnosis->delays[i];
        if (!sensor->delay_terms || track->outcome == SHEAVE_READING_NONE || track->outcome == SHEAVE_READING_REJECTED)
            continue;
        own->kept *= track->outcome != SHEAVE_READING_ZEROED;
        own->delay = present_delay(diagnosis, sensor);
        if (own->kept && !(time - own->times[0] > own->delay))
            continue;
        memmove(own->times + 1, own->times, sizeof own->times - sizeof *own->times);
        memmove(own->readings + 1, own->readings, sizeof own->readings - sizeof *own->readings);
        own->times[0] = time;
        own->readings[0] = track->reading;
        if (++own->kept > lacking_order(diagnosis->model, sensor))
            add_remainder(own, lacking_order(diagnosis->model, sensor), own->delay, sensor->period);
    }
}

void judge_delays(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    Suspects late = {.list = SHEAVE_SENSORS};
    for (int i = 0; i < diagnosis->observer->sensors; i++) {
        const Sensor *sensor = &judging->model->sensors[i];
        const DelayTally *own = &diagnosis->delays[i];
        double sd = diagnosis->observer->motion->memory[sensor->sd_at], count = (double)own->count;
        double stated = sd * sd + sensor->step * sensor->step / 12;
        double found = pow(noise_of(&diagnosis->logging[i]) * (sensor->counts ? sensor->step : 1), 2);
        double squares = (own->squares - own->noise_gain * fmax(stated, found)) / fmax(stated, found);
        if (own->count >= FEWEST_JUDGED && exceeds(squares, count, TOO_LARGE))
            suspect(judging, &late, i, sqrt(squares / count));
    }
    if (late.ranked.count)
        finding_add(judging->arena, judging->findings, "long_delay", GRADE_CARE, suspect_parts(judging, &late),
                    "The delay of %s, %s, is too long for this motion: its series errs by %s times the sensor's noise. "
                    "State what is known of it as a number, in the log column's delay.",
                    suspect_names(judging, &late), amount_text(diagnosis->delays[worst(&late)].delay, "s").text,
                    suspect_figure(judging, &late));
}
