// Predicts with no more readings, to find when an alarm's limit will be passed.
//
// A look-ahead costs as much as stepping through its whole horizon, so its result is reused for several steps. The
// horizon exceeds `within` by that time, so an alarm is still raised at the step at which it falls due.
#include "observer/hypotheses.h"

// How long a result is reused, and the spacing of the moments that are judged, as shares of `within`.
static const double LIFE = 0.1, SPACING = 0.02;

static double reach_of(const Alarm *alarm) {
    return (1 + LIFE) * alarm->info.within;
}

static bool is_due(const sheave_observer *observer, int index) {
    double within = observer->model->alarms[index].info.within;
    int64_t looked_at = observer->judgements[index].looked_at;
    return within > 0 &&
           (looked_at == NEVER_LOOKED || seconds_between(looked_at, observer->ledger->time) >= LIFE * within);
}

static void note_first(double *first, bool holds, double ahead) {
    if (holds && ahead < *first)
        *first = ahead;
}

// Gives whether any alarm needs the look-ahead to go further.
static bool judge_moment(sheave_observer *observer, double before, double ahead, bool sound, bool sds) {
    bool open = false;
    for (int i = 0; i < observer_alarms(observer); i++) {
        Outlook *outlook = &observer->outlooks[i];
        double reach = reach_of(&observer->model->alarms[i]);
        if (!outlook->wanted || outlook->failed || before >= reach || outlook->certain_in < INFINITY)
            continue;
        Standing standing = sound ? alarm_standing(observer, i, sds) : (Standing){.score = NAN};
        note_first(&outlook->certain_in, standing.certain, ahead);
        note_first(&outlook->passing_in, standing.passing, ahead);
        note_first(&outlook->holding_in, standing.holding, ahead);
        outlook->failed = isnan(standing.score) && !standing.certain;
        open |= !outlook->failed && !standing.certain && ahead < reach;
    }
    return open;
}

// Predicts the mean alone. The present uncertainty serves only to choose the sub-steps.
static bool advance_mean(sheave_observer *observer, int64_t time) {
    Motion *motion = observer->motion;
    const Probe *probe = &observer->model->alarm_probe;
    Lender lender = {observer, &observer->filter};
    Passage passage = {observer->histories, time, lent_uncertainty(&lender), .linearized = false};
    for (passage_begin(&passage, motion, seconds_between(observer->ledger->time, time)); passage.left > 0;)
        if (!motion_integrate(motion, &passage) || !motion_constrain(motion, &passage) ||
            (motion->shape.lines && !motion_record_peaks(motion, &passage)))
            return false;
    return motion_probe(motion, probe, probe->needs_solution, false);
}

static bool advance_estimate(sheave_observer *observer, int64_t time) {
    return observer_advance(observer, time, false, NULL) == SHEAVE_OK &&
           observer_probe(observer, &observer->filter, &observer->model->alarm_probe);
}

static void look(sheave_observer *observer, double spacing, bool sds) {
    int64_t now = observer->ledger->time, stride = (int64_t)ceil(spacing * 1e9);
    memento_save(observer, observer->undo);
    spread_fold(observer);
    for (bool open = true; open;) {
        int64_t last = observer->ledger->time, next = add_counts(last, stride);
        bool sound = sds ? advance_estimate(observer, next) : advance_mean(observer, next);
        observer->ledger->time = next;
        open = judge_moment(observer, seconds_between(now, last), seconds_between(now, next), sound, sds);
    }
    memento_restore(observer, observer->undo);
    spread_refresh(observer);
}

void alarms_look_ahead(sheave_observer *observer) {
    double spacing = INFINITY;
    bool sds = false; // at a probability of a half the mean alone decides, for much less work
    for (int i = 0; i < observer_alarms(observer); i++) {
        observer->outlooks[i] = (Outlook){is_due(observer, i), false, INFINITY, INFINITY, INFINITY};
        if (!observer->outlooks[i].wanted)
            continue;
        spacing = fmin(spacing, SPACING * observer->model->alarms[i].info.within);
        sds |= observer->model->alarms[i].certainty != 0;
    }
    if (spacing == INFINITY)
        return;
    look(observer, spacing, sds);
    for (int i = 0; i < observer_alarms(observer); i++) {
        const Outlook *outlook = &observer->outlooks[i];
        Judgement *judgement = &observer->judgements[i];
        if (!outlook->wanted)
            continue;
        judgement->looked_at = observer->ledger->time;
        judgement->look_failed = outlook->failed;
        judgement->certain_in = outlook->certain_in;
        judgement->passing_in = outlook->passing_in;
        judgement->holding_in = outlook->holding_in;
    }
}
