// Events of the run itself: gaps, restarts, slack lines and constraints that were not met.
#include "analysis/diagnosis/tallies.h"

#include <inttypes.h>

// A position constraint is not met if it misses by this share of the rig's size.
static const double UNMET = 1e-3;

static void watch_lines(Diagnosis *diagnosis, double interval) {
    unsigned changes = SHEAVE_EVENT_SLACK | SHEAVE_EVENT_TAUT | SHEAVE_EVENT_GAP | SHEAVE_EVENT_FAILURE;
    bool changed = diagnosis->steps == 0 || diagnosis->observer->ledger->events & changes;
    FOR_EACH (line, diagnosis->lines) {
        double taut;
        line->slack_time += line->slack ? interval : 0;
        if (!changed || sheave_observer_quantity(diagnosis->observer, line->quantity, &taut, NULL, NULL) != SHEAVE_OK)
            continue;
        line->spells += taut < 0.5 && !line->slack;
        line->slack = taut < 0.5;
    }
}

void watch_course(Diagnosis *diagnosis) {
    const Ledger *ledger = diagnosis->observer->ledger;
    double interval =
        ledger->steps > 1 && !diagnosis->model->methods.still ? seconds_between(diagnosis->time, ledger->time) : 0;
    bool restarted = ledger->events & SHEAVE_EVENT_GAP && !diagnosis->model->methods.still;
    diagnosis->crossed_gap = restarted || (interval >= SHORTEST_GAP / 1e9 && diagnosis->usual_step > 0 &&
                                           interval > GAP_IN_STEPS * diagnosis->usual_step);
    if (restarted) {
        count_occasion(&diagnosis->restarts, diagnosis->time, interval);
    } else if (ledger->events & SHEAVE_EVENT_LONG_GAP) {
        count_occasion(&diagnosis->bent_gaps, diagnosis->time, interval);
    } else if (diagnosis->crossed_gap) {
        count_occasion(&diagnosis->gaps, diagnosis->time, interval);
    }
    if (!restarted && interval > 0)
        diagnosis->usual_step += (interval - diagnosis->usual_step) / (diagnosis->usual_step > 0 ? 16 : 1);
    if (ledger->events & SHEAVE_EVENT_FAILURE)
        count_occasion(&diagnosis->failures, ledger->time, 0);
    watch_lines(diagnosis, restarted ? 0 : interval);
}

bool diagnosis_crossed_gap(const Diagnosis *diagnosis) {
    return diagnosis->crossed_gap;
}

uint64_t diagnosis_usual_step(const Diagnosis *diagnosis) {
    return (uint64_t)fmin(1e9 * diagnosis->usual_step, 0x1p63);
}

void diagnosis_resume(Diagnosis *diagnosis, uint64_t usual_step) {
    diagnosis->usual_step = (double)usual_step / 1e9;
    diagnosis->time = diagnosis->observer->ledger->time;
}

void look_at_constraints(Diagnosis *diagnosis) {
    Motion *motion = diagnosis->observer->motion;
    if (motion->shape.position_rows > 0)
        motion_run(motion, TAPE_CONSTRAINTS);
    for (int i = 0; i < motion->shape.position_rows; i++) {
        RowTally *own = &diagnosis->rows[i];
        double miss = fabs(motion_modes(motion)[i] * motion->memory[motion->shape.position_error_at + i]);
        if (!(miss > UNMET * diagnosis->size) || diagnosis->model->rows[i].internal)
            continue;
        if (own->unmet++ == 0)
            own->first_unmet = diagnosis->time;
        own->worst = fmax(own->worst, miss);
    }
}

// ---- Findings ----

static void tell_occasions(const Judging *judging, const Occasions *occasions, const char *kind, Grade grade,
                           const char *noun, const char *what) {
    if (occasions->count == 0)
        return;
    int64_t time = judging->live ? occasions->latest : occasions->first;
    const char *length = occasions->largest > 0
                             ? arena_print(judging->arena, " of %s%s", occasions->count > 1 ? "up to " : "",
                                           amount_text(occasions->largest, "s").text)
                             : "";
    began_at(finding_add(judging->arena, judging->findings, kind, grade, NULL, "After %" PRId64 " %s%s%s, %s%s, %s",
                         occasions->count, noun, plural(occasions->count), length,
                         occasions->count == 1 ? "at "
                         : judging->live       ? "the latest at "
                                               : "the first at ",
                         moment(judging, time), what),
             time);
}

static const char *remedy_of(const ConstraintRow *row) {
    return row->remedies.misfit ? row->remedies.misfit : "check its dimensions";
}

static void judge_constraints(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    Texts parts = {0};
    int worst_row = -1;
    for (int i = 0; i < judging->model->shape.position_rows; i++) {
        const RowTally *own = &diagnosis->rows[i];
        if (own->unmet < 2 || (double)own->unmet < SOME_SHARE * (double)diagnosis->looks)
            continue;
        texts_include(judging->arena, &parts, judging->model->rows[i].part);
        worst_row = worst_row < 0 || own->worst > diagnosis->rows[worst_row].worst ? i : worst_row;
    }
    if (worst_row < 0)
        return;
    const RowTally *own = &diagnosis->rows[worst_row];
    const ConstraintRow *row = &judging->model->rows[worst_row];
    bool lasting = (double)own->unmet > LARGE_SHARE * (double)diagnosis->looks;
    began_at(finding_add(judging->arena, judging->findings, "unmet_constraints",
                         lasting ? GRADE_UNRELIABLE : GRADE_CARE, &parts,
                         "The constraints of %s cannot all be met, from %s on. That of %s misses by up to %s; %s.",
                         texts_in_words(judging->arena, &parts), moment(judging, own->first_unmet), row->part,
                         amount_text(own->worst, "m").text, remedy_of(row)),
             own->first_unmet);
}

// Redundant constraints are met by moving whatever is uncertain, and what that takes is weighed like a reading.
static void judge_misfits(const Judging *judging) {
    const Ledger *ledger = judging->diagnosis->observer->ledger;
    double count = (double)ledger->misfits;
    if (findings_find(judging->findings, "unmet_constraints") || !exceeds(ledger->misfit_squares, count, TOO_LARGE))
        return;
    const ConstraintRow *row = &judging->model->rows[ledger->misfit_row];
    finding_add(
        judging->arena, judging->findings, "unmet_constraints",
        ledger->misfit_squares > FAR_TOO_LARGE * count ? GRADE_UNRELIABLE : GRADE_CARE,
        subject(judging->arena, row->part),
        "The constraints contradict each other, by %s times what the noise levels allow. %s has most part in it; %s.",
        to_digits(judging->arena, sqrt(ledger->misfit_squares / count), 2), row->part, remedy_of(row));
}

static void judge_lines(const Judging *judging) {
    Suspects slack = {.list = SHEAVE_QUANTITIES};
    int64_t spells = 0;
    FOR_EACH (line, judging->diagnosis->lines) {
        spells += line->spells;
        if (line->spells)
            suspect(judging, &slack, line->quantity, line->slack_time);
    }
    const Texts *parts = suspect_parts(judging, &slack);
    if (spells > 0 && !judging->model->methods.still)
        finding_add(judging->arena, judging->findings, "slack", GRADE_NOTE, parts,
                    "By the estimate, %s went slack %" PRId64 " time%s; %s was slack%s for %s in all.",
                    texts_in_words(judging->arena, parts), spells, plural(spells),
                    parts->count > 1 ? parts->items[0] : "it", parts->count > 1 ? " longest," : "",
                    amount_text(slack.ranked.items->figure, "s").text);
    const Ledger *ledger = judging->diagnosis->observer->ledger;
    if (ledger->parallel_steps == 0)
        return;
    const char *part = judging->model->rows[ledger->parallel_row].part;
    finding_add(judging->arena, judging->findings, "shared_evenly",
                (double)ledger->parallel_steps > SOME_SHARE * (double)ledger->steps ? GRADE_CARE : GRADE_NOTE,
                subject(judging->arena, part),
                "%s is so nearly parallel to other lines that their load was shared evenly, though in truth it may not "
                "be. Rely only on the sum of their tensions, or give them a 'stiffness'.",
                part);
}

// Findings from the observer's health counters.
static void judge_filter(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    sheave_health health = {.size = sizeof health};
    sheave_observer_health(diagnosis->observer, &health, NULL);
    double steps = (double)health.steps;
    if (health.ambiguity > SOME_SHARE && !judging->live)
        finding_add(judging->arena, judging->findings, "ambiguous", GRADE_CARE, NULL,
                    "The readings cannot choose between %d accounts of the motion, such as mirror images. The one that "
                    "is given has a probability of %.0f%%, and the error bars cover all. State more of the start.",
                    health.hypotheses, 100 - 100 * health.ambiguity);
    if (health.rounded_updates > 0)
        texts_add(judging->arena,
                  &finding_add(judging->arena, judging->findings, "rounding", GRADE_CARE, NULL,
                               "Rounding swamped the covariance in %" PRId64
                               " update%s, and it had to be widened. Use --filter sqrt.",
                               health.rounded_updates, plural(health.rounded_updates))
                       ->settings,
                  "filter.method=sqrt");
    if (health.coarse_steps > 0)
        finding_add(judging->arena, judging->findings, "coarse_steps",
                    (double)health.coarse_steps > SOME_SHARE * steps ? GRADE_CARE : GRADE_NOTE, NULL,
                    "The limit on a row's work made %" PRId64
                    " sub-step%s too long for the motion. Lower solver.max_step.",
                    health.coarse_steps, plural(health.coarse_steps));
    if (health.ukf_fallbacks > 0)
        finding_add(judging->arena, judging->findings, "ukf_fallback", GRADE_NOTE, NULL,
                    "In %.2g%% of its steps the ukf could not use its samples, and linearised as the ekf does.",
                    100 * (double)health.ukf_fallbacks / steps);
    if (health.bounded_steps > 0)
        finding_add(judging->arena, judging->findings, "at_bound",
                    (double)health.bounded_steps > LARGE_SHARE * steps ? GRADE_CARE : GRADE_NOTE, NULL,
                    "In %.2g%% of the steps the readings pushed a parameter beyond its bounds, and it was put back.",
                    100 * (double)health.bounded_steps / steps);
}

void judge_course(const Judging *judging) {
    const Diagnosis *diagnosis = judging->diagnosis;
    tell_occasions(judging, &diagnosis->failures, "restart_after_failure", GRADE_UNRELIABLE, "failure",
                   "the estimate started again.");
    tell_occasions(judging, &diagnosis->restarts, "restart_after_gap", GRADE_CARE, "gap",
                   "the estimate started again. It knows nothing of the way or the whole turns made meanwhile.");
    tell_occasions(judging, &diagnosis->bent_gaps, "long_gap", GRADE_CARE, "gap",
                   "an angle was too unsure for the filter's linear step. The error bars were widened, but what no "
                   "sensor reads directly is only roughly known from there on.");
    tell_occasions(judging, &diagnosis->gaps, "gap", GRADE_NOTE, "gap",
                   "the estimate went on from the model's prediction.");
    judge_constraints(judging);
    judge_misfits(judging);
    judge_lines(judging);
    judge_filter(judging);
}
