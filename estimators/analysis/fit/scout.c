// A fit must not learn from a hypothesis that later readings reject, nor pay for such hypotheses in every pass.
#include "analysis/fit/fitting.h"
#include "observer/hypotheses.h"

enum {
    MOST_ROUNDS = 64 // in one log; later rounds just follow their current leader
};

static void allocate_lineages(void *context) {
    Fitting *fitting = context;
    Lineage *lineages = NEW(fitting->arena, Lineage, fitting->study->log_count);
    for (int i = 0; i < fitting->study->log_count; i++)
        lineages[i] = (Lineage){NEW(fitting->arena, Ranking, MOST_ROUNDS), .capacity = MOST_ROUNDS};
    fitting->lineages = lineages;
}

static sheave_status begin_scouting(void *context, int log, sheave_observer *observer, sheave_error *error) {
    (void)log;
    return hold_levels(context, observer, error);
}

sheave_status scout_hypotheses(Fitting *fitting, const Variant *variant, sheave_error *error) {
    TRY(arena_guard(fitting->arena, allocate_lineages, fitting, error));
    Replay replay = {
        fitting->study,          variant,           1, .pass = fitting->fit->passes + 1, .lineages = fitting->lineages,
        .begin = begin_scouting, .context = fitting};
    TRY(replay_run(&replay, error));
    for (Lineage *lineage = fitting->lineages; lineage < fitting->lineages + fitting->study->log_count; lineage++) {
        lineage->following = true;
        // Only the last round's rivals are dropped. Those of an earlier round decide which states the next one leaves
        // open.
        if (lineage->count > 0)
            lineage->rounds[lineage->count - 1].rivals = 0;
    }
    return SHEAVE_OK;
}
