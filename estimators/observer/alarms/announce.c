// What the host sees of an alarm: its judgement, with latching and acknowledgement.
#include "observer/observer.h"

static const Judgement UNJUDGED = {.doubt = SHEAVE_DOUBT_NOT_STARTED,
                                   .source = -1,
                                   .value = NAN,
                                   .sd = NAN,
                                   .margin = NAN,
                                   .score = NAN,
                                   .looked_at = NEVER_LOOKED,
                                   .certain_in = INFINITY,
                                   .passing_in = INFINITY,
                                   .holding_in = INFINITY};

static sheave_doubt doubt_of(const sheave_observer *observer, int alarm) {
    return observer->failed ? SHEAVE_DOUBT_FAILED : (sheave_doubt)observer->judgements[alarm].doubt;
}

static sheave_alarm_state state_of(const sheave_observer *observer, int alarm) {
    if (observer->judgements[alarm].raised)
        return SHEAVE_ALARM_RAISED;
    if (observer->latches[alarm].unanswered && observer->model->alarms[alarm].info.latches)
        return SHEAVE_ALARM_LATCHED;
    return doubt_of(observer, alarm) ? SHEAVE_ALARM_UNKNOWN : SHEAVE_ALARM_CLEAR;
}

void alarm_resume(sheave_observer *observer, int alarm, bool remembered) {
    if (!remembered) {
        observer->judgements[alarm] = UNJUDGED;
        observer->latches[alarm] = (Latch){.button = NAN};
    }
    observer->failed = false;
    observer->latches[alarm].shown = state_of(observer, alarm);
    observer->latches[alarm].changed = false;
}

static void answer(Latch *latch, int64_t time) {
    if (!latch->unanswered)
        return;
    latch->unanswered = false;
    latch->answered = true;
    latch->answered_at = time;
}

// A button counts when its value changes to other than 0, so one that is stuck acknowledges nothing more.
static void follow_judgement(Latch *latch, const Judgement *judgement, int64_t last_time) {
    if (judgement->button != 0 && judgement->button != latch->button && !isnan(judgement->button + latch->button))
        answer(latch, last_time);
    latch->button = judgement->button;
    if (judgement->raises && (!latch->answered || judgement->raised_at > latch->answered_at))
        latch->unanswered = true;
}

void alarms_announce(sheave_observer *observer, int64_t last_time) {
    for (int i = 0; i < observer_alarms(observer); i++) {
        Latch *latch = &observer->latches[i];
        if (!observer->failed)
            follow_judgement(latch, &observer->judgements[i], last_time);
        latch->changed = state_of(observer, i) != latch->shown;
        latch->shown = state_of(observer, i);
        if (latch->changed && !observer->failed)
            observer->ledger->events |= SHEAVE_EVENT_ALARM;
    }
}

sheave_status sheave_observer_acknowledge(sheave_observer *observer, int alarm, sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_ALARMS, alarm, error));
    Latch *latch = &observer->latches[alarm];
    answer(latch, observer->ledger->time);
    latch->changed |= state_of(observer, alarm) != latch->shown;
    latch->shown = state_of(observer, alarm);
    return SHEAVE_OK;
}

static const char *source_name(const sheave_observer *observer, int source) {
    if (source < observer->inputs)
        return sheave_model_name(observer->model, SHEAVE_INPUTS, source);
    return sheave_model_name(observer->model, SHEAVE_SENSORS, source - observer->inputs);
}

sheave_status sheave_observer_alarm(const sheave_observer *observer, int alarm, sheave_alarm *state,
                                    sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_ALARMS, alarm, error));
    const Judgement *judgement = &observer->judgements[alarm];
    const Latch *latch = &observer->latches[alarm];
    double ahead = judgement->certain_in - seconds_between(judgement->looked_at, observer->ledger->time);
    sheave_alarm whole = {.size = sizeof whole,
                          .state = state_of(observer, alarm),
                          .doubt = doubt_of(observer, alarm),
                          .source = observer->failed ? NULL : source_name(observer, (int)judgement->source),
                          .changed = latch->changed,
                          .acknowledged = latch->answered && !latch->unanswered,
                          .raises = judgement->raises,
                          .raised_at = judgement->raised_at,
                          .value = judgement->value,
                          .sd = judgement->sd,
                          .margin = judgement->margin,
                          .probability = erfc(-judgement->score / sqrt(2)) / 2,
                          .ahead = judgement->score > observer->model->alarms[alarm].certainty ? 0 : fmax(ahead, 0)};
    return sized_write(state, &whole, sizeof whole, error);
}

const char *sheave_alarm_state_text(sheave_alarm_state state) {
    static const char *const TEXTS[] = {"unknown", "clear", "raised", "latched"};
    return TEXTS[(size_t)state < sizeof TEXTS / sizeof *TEXTS ? state : SHEAVE_ALARM_UNKNOWN];
}

const char *sheave_doubt_text(sheave_doubt doubt) {
    static const char *const TEXTS[] = {"",
                                        "there is no estimate yet",
                                        "the estimate has failed or started again",
                                        "is silent",
                                        "disagrees with the estimate",
                                        "its quantity is infinite or undefined",
                                        "its limit is likely passed, but not yet surely"};
    return (size_t)doubt < sizeof TEXTS / sizeof *TEXTS ? TEXTS[doubt] : "unknown doubt";
}
