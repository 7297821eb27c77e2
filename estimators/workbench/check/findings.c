// What a check concludes from the sight, the forecast, the tuning and the run over the log.
#include "workbench/check/check.h"

#include "analysis/diagnosis/diagnosis.h"
#include "model/mechanism.h"

#include <string.h>

typedef struct Telling {
    Arena *arena;
    const sheave_model *model;
    Findings *findings;
} Telling;

// A sentence about the entries of a list, if there are any. `of_one` or `of_many` follows their names.
static void tell(const Telling *telling, const char *kind, sheave_list list, const char *opening, const Texts *names,
                 const char *of_one, const char *of_many) {
    Texts parts = {0};
    int index;
    FOR_EACH (name, *names) {
        bool listed = sheave_model_find(telling->model, list, *name, &index, NULL) == SHEAVE_OK;
        texts_add(telling->arena, &parts, listed ? sheave_model_part(telling->model, list, index) : *name);
    }
    if (names->count > 0)
        finding_add(telling->arena, telling->findings, kind, GRADE_NOTE, &parts, "%s%s%s", opening,
                    texts_in_words(telling->arena, names), names->count == 1 || !of_many ? of_one : of_many);
}

static void tell_of_locks(const Telling *telling) {
    Texts parts = {0};
    const char *remedy = NULL;
    for (int i = 0; i < telling->model->shape.rows; i++) {
        const ConstraintRow *row = &telling->model->rows[i];
        if (row->remedies.locked) {
            texts_include(telling->arena, &parts, row->part);
            remedy = row->remedies.locked;
        }
    }
    if (remedy)
        finding_add(telling->arena, telling->findings, "cannot_turn", GRADE_NOTE, &parts,
                    "%s keep their body from turning. %s.", texts_in_words(telling->arena, &parts), remedy);
}

static void tell_of_sight(const Telling *telling, const Check *check) {
    const Sight *sight = &check->sight;
    const Findings *run = &check->culprits.findings;
    if (check->source)
        tell(telling, "no_readings", SHEAVE_SENSORS, "", &sight->silent, " has no readings.", " have no readings.");
    if (!sight->moved)
        finding_add(telling->arena, telling->findings, "little_motion", GRADE_NOTE, NULL,
                    "The mechanism hardly moves, and more may show when it does.");
    tell(telling, "drifting", SHEAVE_STATES, "", &sight->drifting, " drifts without bound: no sensor sees it.",
         " drift without bound: no sensor sees them.");
    tell(telling, "unseen", SHEAVE_STATES, "", &sight->unseen,
         " cannot be seen: it is only as right as the model and its start.",
         " cannot be seen: they are only as right as the model and its start.");
    tell(telling, "hidden_slack", SHEAVE_QUANTITIES, "Slack in ", &sight->hidden_slack,
         " would not show: no sensor sees the gap or the tension.", NULL);
    if (sight->drifting.count + sight->unseen.count == 0 && !findings_find(run, "unbounded_sd") &&
        !findings_find(run, "seen_by_force_alone"))
        finding_add(telling->arena, telling->findings, "all_seen", GRADE_GOOD, NULL, "The sensors see every motion.");
}

static void tell_of_parameters(const Telling *telling, const Check *check) {
    Arena *arena = telling->arena;
    Texts by_verdict[FIT_UNDETERMINED + 1] = {{0}}, found = {0};
    const Finding *drifts = findings_find(&check->culprits.findings, "parameter_drifts");
    FOR_EACH (parameter, check->forecast.values) {
        FitVerdict verdict = parameter->verdict == FIT_AT_BOUND ? FIT_DETERMINED : parameter->verdict;
        if (verdict == FIT_DETERMINED && drifts && texts_hold(&drifts->subjects, parameter->name))
            continue;
        texts_add(arena, &by_verdict[verdict], parameter->name);
        if (verdict == FIT_DETERMINED)
            texts_add(arena, &found,
                      arena_print(arena, "%s (to an sd of %s)", parameter->name,
                                  amount_text(parameter->sd, parameter->unit).text));
    }
    const Texts *reading = &check->sight.reading;
    const char *sensors = reading->count > 4 ? "these sensors" : texts_in_words(arena, reading);
    tell(telling, "undetermined", SHEAVE_PARAMETERS, "", &by_verdict[FIT_UNDETERMINED],
         arena_print(arena, " cannot be found from %s alone.", sensors), NULL);
    tell(telling, "confounded", SHEAVE_PARAMETERS, "", &by_verdict[FIT_CONFOUNDED],
         " cannot be told apart: only a combination shows.", NULL);
    tell(telling, "weakly_determined", SHEAVE_PARAMETERS, "", &by_verdict[FIT_WEAK],
         " shows too faintly to improve much on the stated sd.",
         " show too faintly to improve much on the stated sds.");
    if (found.count > 0)
        finding_add(arena, telling->findings, "findable", GRADE_GOOD, &by_verdict[FIT_DETERMINED], "%s can be found.",
                    texts_in_words(arena, &found));
}

// A level that is too low is a cause for doubt only if the run shows that it matters.
static void tell_of_level(const Telling *telling, const Fitted *level, bool doubtful) {
    Arena *arena = telling->arena;
    Texts parts = {0}, settings = {0};
    int index;
    FOR_EACH (path, level->paths) {
        if (sheave_model_find(telling->model, SHEAVE_NOISE_LEVELS, *path, &index, NULL) == SHEAVE_OK)
            texts_add(arena, &parts, sheave_model_part(telling->model, SHEAVE_NOISE_LEVELS, index));
        texts_add(arena, &settings, arena_print(arena, "%s=%s", *path, to_digits(arena, level->value, 2)));
    }
    bool low = level->value > level->stated;
    finding_add(arena, telling->findings, low ? "noise_too_low" : "noise_too_high",
                low && doubtful ? GRADE_CARE : GRADE_NOTE, &parts,
                "%s is too %s: the model has %s, and the log says %s%s.", level->name, low ? "low" : "high",
                to_digits(arena, level->stated, 3), level->verdict == FIT_NEGLIGIBLE ? "no more than " : "",
                to_digits(arena, level->value, 2))
        ->settings = settings;
}

static void tell_of_noise(const Telling *telling, const Check *check) {
    const Fit *tuning = &check->tuning;
    bool doubtful = findings_suggest_mistake(&check->culprits.findings), contradicted = false;
    FOR_EACH (level, tuning->values)
        if (fit_contradicts(level)) {
            tell_of_level(telling, level, doubtful);
            contradicted = true;
        }
    Texts noisy = noisy_sensors(telling->arena, telling->model, tuning);
    if (doubtful)
        tell(telling, "unexplained", SHEAVE_SENSORS, "Neither a usual mistake nor a noise level explains ", &noisy,
             ". Look for a wrong dimension, or a force that the model lacks.", NULL);
    if (contradicted)
        finding_add(telling->arena, telling->findings, "try_fit", GRADE_NOTE, NULL, "%s",
                    "`sheave fit --noise` writes such levels into the model.");
    else if (!doubtful && tuning->values.count > 0)
        finding_add(telling->arena, telling->findings, "noise_fits", GRADE_GOOD, NULL,
                    "The innovations contradict no noise level.");
}

// The sight and the tuning say more exactly what these only hint at.
static bool is_superseded(const Check *check, const Finding *finding) {
    return (check->stages_done > CHECK_SIGHT && strcmp(finding->kind, "growing_sd") == 0) ||
           (check->stages_done > CHECK_NOISE && strcmp(finding->kind, "quiet") == 0);
}

// Among findings of one grade, causes come before their symptoms.
void gather_findings(void *context) {
    Check *check = context;
    Task *task = check->workbench.task;
    Findings own = {0};
    Telling telling = {task->arena, check->workbench.model, &own};
    tell_of_locks(&telling);
    if (check->stages_done > CHECK_SIGHT) {
        tell_of_sight(&telling, check);
        tell_of_parameters(&telling, check);
    }
    if (check->stages_done > CHECK_NOISE)
        tell_of_noise(&telling, check);
    FOR_EACH (finding, check->culprits.findings)
        if (!is_superseded(check, finding))
            findings_merge(task->arena, &own, &(Findings){finding, 1, 1});
    findings_merge(task->arena, &own, &task->findings);
    task->findings = own;
}
