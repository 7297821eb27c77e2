#include "analysis/diagnosis/tallies.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS_A_LOOK = 16,
    NEWS_INTERVAL = 500 * 1000 * 1000 // nanoseconds of the log's time
};

static void lay_out(void *context) {
    Diagnosis *diagnosis = context;
    Arena *arena = &diagnosis->arena;
    const sheave_observer *observer = diagnosis->observer;
    diagnosis->innovations = NEW(arena, Innovations, observer->sensors);
    diagnosis->logging = NEW(arena, Logging, observer->sensors);
    diagnosis->delays = NEW(arena, DelayTally, observer->sensors);
    diagnosis->rows = NEW(arena, RowTally, diagnosis->model->shape.rows);
    diagnosis->inputs = NEW(arena, double, observer->inputs);
    diagnosis->marked_inputs = NEW(arena, double, observer->inputs);
    diagnosis->input_squares = NEW(arena, double, observer->inputs);
    diagnosis->scales = NEW(arena, ScaleTally, diagnosis->model->scales.count);
    for (int i = 0; i < sheave_model_count(diagnosis->model, SHEAVE_QUANTITIES); i++)
        if (sheave_model_kind(diagnosis->model, SHEAVE_QUANTITIES, i) == SHEAVE_KIND_TAUT)
            PUSH(arena, diagnosis->lines)->quantity = i;
    lay_out_states(diagnosis);
}

sheave_status diagnosis_create(sheave_observer *observer, Diagnosis **made, sheave_error *error) {
    Diagnosis *diagnosis = *made = calloc(1, sizeof *diagnosis);
    if (!diagnosis)
        return out_of_memory(error);
    diagnosis->observer = observer;
    diagnosis->model = observer->model;
    diagnosis->time = observer->ledger->time;
    sheave_status status = arena_guard(&diagnosis->arena, lay_out, diagnosis, error);
    if (status != SHEAVE_OK) {
        diagnosis_free(diagnosis);
        *made = NULL;
    }
    return status;
}

void diagnosis_free(Diagnosis *diagnosis) {
    if (!diagnosis)
        return;
    arena_free(&diagnosis->news_arena);
    arena_free(&diagnosis->arena);
    free(diagnosis);
}

static void look(Diagnosis *diagnosis) {
    look_at_states(diagnosis);
    look_at_forces(diagnosis);
    look_at_levels(diagnosis);
    look_at_constraints(diagnosis);
    diagnosis->looks++;
    diagnosis->look_time = diagnosis->time;
}

void diagnosis_step(Diagnosis *diagnosis, const Row *row) {
    const sheave_observer *observer = diagnosis->observer;
    watch_course(diagnosis);
    diagnosis->time = observer->ledger->time;
    if (diagnosis->steps == 0)
        diagnosis->first_time = diagnosis->news_time = diagnosis->time;
    for (int i = 0; i < observer->inputs; i++)
        if (row->cells[i].present)
            diagnosis->inputs[i] = row->cells[i].value;
    watch_innovations(diagnosis);
    if (!diagnosis->model->methods.still) { // still poses have no times, and may repeat
        watch_logging(diagnosis, row);
        watch_delays(diagnosis);
    }
    if (diagnosis->steps++ % STEPS_A_LOOK == 0)
        look(diagnosis);
}

void diagnosis_late_step(Diagnosis *diagnosis) {
    watch_innovations(diagnosis);
}

static void judge_steps(const Judging *judging) {
    judge_logging(judging);
    judge_delays(judging);
    judge_course(judging);
    judge_innovations(judging);
    judge_forces(judging);
    judge_levels(judging);
    judge_states(judging);
}

// ---- While the run goes on ----

// A finding is news if it is of another kind or part than any before, or graver, or began later.
static bool is_news(Diagnosis *diagnosis, const Finding *finding) {
    Told latest = {finding->kind, "", finding->grade, finding->timed ? finding->time : INT64_MIN};
    const char *subject = finding->subjects.count ? finding->subjects.items[0] : "";
    FOR_EACH (told, diagnosis->told) {
        if (strcmp(told->kind, finding->kind) != 0 || strcmp(told->subject, subject) != 0)
            continue;
        bool news = latest.grade > told->grade || latest.time > told->time;
        latest.subject = told->subject;
        *told = news ? latest : *told;
        return news;
    }
    latest.subject = arena_print(&diagnosis->arena, "%s", subject);
    *PUSH(&diagnosis->arena, diagnosis->told) = latest;
    return true;
}

static void keep_news(void *context) {
    Diagnosis *diagnosis = context;
    int kept = 0;
    FOR_EACH (finding, diagnosis->news)
        if (finding->grade >= GRADE_CARE && is_news(diagnosis, finding))
            diagnosis->news.items[kept++] = *finding;
    diagnosis->news.count = kept;
}

static void judge_so_far(void *context) {
    Diagnosis *diagnosis = context;
    judge_steps(&(Judging){diagnosis, diagnosis->model, &diagnosis->news_arena, &diagnosis->news, .live = true});
}

sheave_status diagnosis_news(Diagnosis *diagnosis, const Findings **news, sheave_error *error) {
    diagnosis->news = (Findings){0};
    *news = &diagnosis->news;
    bool due = diagnosis->steps - diagnosis->news_steps >= STEPS_A_LOOK &&
               seconds_between(diagnosis->news_time, diagnosis->time) >= NEWS_INTERVAL / 1e9;
    if (!due && !diagnosis->crossed_gap)
        return SHEAVE_OK;
    diagnosis->news_steps = diagnosis->steps;
    diagnosis->news_time = diagnosis->time;
    arena_free(&diagnosis->news_arena);
    TRY(arena_guard(&diagnosis->news_arena, judge_so_far, diagnosis, error));
    return arena_guard(&diagnosis->arena, keep_news, diagnosis, error);
}

// ---- At its end ----

typedef struct Concluding {
    Judging judging;
    Errors errors;
} Concluding;

static void conclude(void *context) {
    const Concluding *concluding = context;
    const Judging *judging = &concluding->judging;
    if (judging->diagnosis->look_time != judging->diagnosis->time)
        look(judging->diagnosis);
    judge_steps(judging);
    judge_truth(judging, concluding->errors);
    judge_agreement(judging);
}

sheave_status diagnosis_conclude(Diagnosis *diagnosis, Errors errors, Arena *arena, Findings *findings,
                                 sheave_error *error) {
    Concluding concluding = {{diagnosis, diagnosis->model, arena, findings, .live = false}, errors};
    return diagnosis->steps ? arena_guard(arena, conclude, &concluding, error) : SHEAVE_OK;
}

bool findings_suggest_mistake(const Findings *findings) {
    static const char *const KINDS[] = {"disagreement",         "noisy",
                                        "brief_disagreement",   "biased",
                                        "correlated",           "rejections",
                                        "discounted",           "at_bound",
                                        "large_unknown",        "adapted_far",
                                        "force_follows_input",  "unmet_constraints",
                                        "parameter_far",        "parameter_drifts",
                                        "restart_after_failure"};
    FOR_EACH (finding, *findings)
        for (size_t i = 0; finding->grade >= GRADE_CARE && i < sizeof KINDS / sizeof *KINDS; i++)
            if (strcmp(finding->kind, KINDS[i]) == 0)
                return true;
    return false;
}
