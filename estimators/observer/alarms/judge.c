// Judges each alarm after a step: whether its limit is passed, for how long, and whether the estimate can tell.
#include "observer/hypotheses.h"
#include "observer/tolerances.h"
#include "observer/upset.h"

// After this many rejections a sensor counts as inconsistent: the gate may be rejecting the very overload that the
// alarm is for.
static const int64_t REJECTIONS_IN_A_ROW = 3;

typedef struct Upset {
    double recent;
    int64_t far_off;
} Upset;

size_t upsets_size(const sheave_observer *observer) {
    return observer_alarms(observer) ? sizeof(Upset) * (size_t)observer->sensors : 0;
}

static void follow_upsets(sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++) {
        const Track *track = &observer->tracks[i];
        Upset *upset = &observer->upsets[i];
        if (track->outcome == SHEAVE_READING_USED)
            upset->recent =
                recent_mean(upset->recent, track->innovation * track->innovation / track->innovation_variance);
        else if (track->outcome == SHEAVE_READING_AGREED)
            upset->recent = recent_mean(upset->recent, 0);
        upset->far_off = upset->recent > FAR_TOO_LARGE || (upset->far_off && upset->recent >= TOO_LARGE);
    }
}

static double row_value(const sheave_observer *observer, int row) {
    return observer->motion->memory[observer->model->alarm_probe.rows[row].value_at];
}

static double row_sd(sheave_observer *observer, int row) {
    return probed_sd(observer, &observer->filter, &observer->model->alarm_probe.rows[row]);
}

static double score_of(const Clause *clause, double margin, double sd) {
    if (!isfinite(margin + sd))
        return NAN;
    if (sd > 0)
        return margin / sd;
    return margin > 0 || (margin == 0 && clause->kind == CLAUSE_NOT_NEGATIVE) ? INFINITY : -INFINITY;
}

// At a probability above a half, a limit that is still more likely passed than not must not read as clear.
static Standing leaf_standing(sheave_observer *observer, const Alarm *alarm, const Clause *clause, bool sds) {
    double margin = row_value(observer, clause->row), sd = sds ? row_sd(observer, clause->row) : 0;
    double score = score_of(clause, margin, sd), least = fmin(alarm->certainty, 0);
    double widened = score_of(clause, margin + (clause->graded ? alarm->info.hysteresis : 0), sd);
    return (Standing){margin, sd, score, score > alarm->certainty, score > least, widened > least};
}

// The weakest comparison decides an `and`, and the strongest an `or`.
static Standing clause_standing(sheave_observer *observer, const Alarm *alarm, const Clause *clause, bool sds) {
    if (clause->row >= 0)
        return leaf_standing(observer, alarm, clause, sds);
    Standing left = clause_standing(observer, alarm, &alarm->clauses[clause->left], sds);
    Standing right = clause_standing(observer, alarm, &alarm->clauses[clause->right], sds);
    bool both = clause->kind == CLAUSE_AND;
    bool stronger = left.score != right.score ? left.score > right.score : left.margin > right.margin;
    Standing joined = stronger != both ? left : right;
    joined.certain = both ? left.certain && right.certain : left.certain || right.certain;
    joined.passing = both ? left.passing && right.passing : left.passing || right.passing;
    joined.holding = both ? left.holding && right.holding : left.holding || right.holding;
    joined.score = isnan(left.score) || isnan(right.score) ? NAN : joined.score;
    return joined;
}

Standing alarm_standing(sheave_observer *observer, int index, bool sds) {
    const Alarm *alarm = &observer->model->alarms[index];
    return clause_standing(observer, alarm, &alarm->clauses[alarm->root], sds);
}

static sheave_doubt doubt_of_source(const sheave_observer *observer, const Alarm *alarm, int source) {
    const Track *track = source >= observer->inputs ? &observer->tracks[source - observer->inputs] : NULL;
    const Watch *watch = track ? &track->watch : &observer->input_watches[source];
    if (track && track->disabled)
        return alarm->needs_named ? SHEAVE_DOUBT_SILENT : SHEAVE_DOUBT_NONE;
    if (watch->silent || !watch->readings)
        return SHEAVE_DOUBT_SILENT;
    if (track && (observer->upsets[source - observer->inputs].far_off || track->recent_nis > FAR_TOO_LARGE ||
                  track->outliers_in_a_row >= REJECTIONS_IN_A_ROW))
        return SHEAVE_DOUBT_INCONSISTENT;
    return SHEAVE_DOUBT_NONE;
}

static bool has_no_sensor_on(const sheave_observer *observer) {
    for (int i = 0; i < observer->sensors; i++)
        if (!observer->tracks[i].disabled)
            return false;
    return observer->sensors > 0;
}

static bool has_lasted(const Alarm *alarm, const Judgement *judgement, int64_t time) {
    return judgement->passing && seconds_between(judgement->passing_since, time) >= alarm->info.hold - 1e-9;
}

static void note_doubt(const sheave_observer *observer, const Alarm *alarm, Judgement *judgement) {
    // A limit that is found passed after a doubt may have been so for longer than the hold time.
    bool was_unknown = judgement->doubt > SHEAVE_DOUBT_NOT_STARTED;
    judgement->source = -1;
    judgement->doubt = SHEAVE_DOUBT_NONE;
    if (observer->ledger->events & (SHEAVE_EVENT_GAP | SHEAVE_EVENT_FAILURE))
        judgement->doubt = SHEAVE_DOUBT_FAILED;
    else if (isnan(judgement->score) || judgement->look_failed)
        judgement->doubt = SHEAVE_DOUBT_UNDEFINED;
    for (int i = 0; !judgement->doubt && i < observer->inputs + observer->sensors; i++) {
        judgement->doubt = alarm->needs[i] ? doubt_of_source(observer, alarm, i) : SHEAVE_DOUBT_NONE;
        judgement->source = judgement->doubt ? i : -1;
    }
    if (!judgement->doubt && !alarm->needs_named && has_no_sensor_on(observer)) {
        judgement->doubt = SHEAVE_DOUBT_SILENT;
        judgement->source = observer->inputs;
    }
    if (!judgement->doubt && !judgement->raised &&
        (was_unknown ? judgement->passing : has_lasted(alarm, judgement, observer->ledger->time)))
        judgement->doubt = SHEAVE_DOUBT_UNSURE;
}

static void add_outlook(Standing *standing, const Alarm *alarm, const Judgement *judgement, int64_t time) {
    double reach = alarm->info.within + seconds_between(judgement->looked_at, time);
    standing->certain |= judgement->certain_in <= reach;
    standing->passing |= judgement->passing_in <= reach;
    standing->holding |= judgement->holding_in < INFINITY; // or a crossing at the edge of reach would flicker
}

// The hold time runs while the limit is likely passed, so that one noisy step does not start it again.
static void follow_standing(const Alarm *alarm, Judgement *judgement, Standing standing, int64_t time) {
    if (standing.passing && !judgement->passing)
        judgement->passing_since = time;
    judgement->passing = standing.passing;
    judgement->certain = standing.passing && (judgement->certain || standing.certain);
    if (judgement->raised) {
        judgement->raised = standing.holding || isnan(standing.score);
    } else if (judgement->certain && has_lasted(alarm, judgement, time)) {
        judgement->raised = true;
        judgement->raised_at = time;
        judgement->raises++;
    }
}

void alarms_judge(sheave_observer *observer) {
    follow_upsets(observer);
    alarms_look_ahead(observer);
    bool probed = observer_probe(observer, &observer->filter, &observer->model->alarm_probe);
    for (int i = 0; i < observer_alarms(observer); i++) {
        const Alarm *alarm = &observer->model->alarms[i];
        Judgement *judgement = &observer->judgements[i];
        Standing standing = probed ? alarm_standing(observer, i, true) : (Standing){NAN, NAN, .score = NAN};
        bool own_value = probed && alarm->value_row >= 0;
        judgement->value = own_value ? row_value(observer, alarm->value_row) : standing.margin;
        judgement->sd = own_value ? row_sd(observer, alarm->value_row) : standing.sd;
        judgement->margin = standing.margin;
        judgement->score = standing.score;
        if (probed && alarm->acknowledge_row >= 0)
            judgement->button = row_value(observer, alarm->acknowledge_row);
        add_outlook(&standing, alarm, judgement, observer->ledger->time);
        follow_standing(alarm, judgement, standing, observer->ledger->time);
        note_doubt(observer, alarm, judgement);
    }
}
