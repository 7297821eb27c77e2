// A check's part of the summary.
#include "workbench/check/check.h"

#include "model/model.h"
#include "workbench/fit/sections.h"

static void put_start(Section to, const Check *check) {
    const sheave_model *model = check->workbench.model;
    Section start = put_list(to, "start");
    for (int i = 0, quantity; i < sheave_model_count(model, SHEAVE_COLUMNS); i++) {
        const char *name = sheave_model_name(model, SHEAVE_COLUMNS, i);
        double value, sd;
        if (sheave_model_find(model, SHEAVE_QUANTITIES, name, &quantity, NULL) != SHEAVE_OK ||
            sheave_observer_quantity(check->observer, quantity, &value, &sd, NULL) != SHEAVE_OK)
            continue;
        Section column = put_named(start, name, sheave_model_unit(model, SHEAVE_COLUMNS, i));
        put_number(column, "value", value);
        put_number(column, "sd", sd);
    }
}

static void put_mechanism(Section to, const Check *check) {
    const Structure *structure = &check->structure;
    put_count(to, "coordinates", structure->coordinates);
    put_count(to, "constraints", structure->constraints);
    put_count(to, "redundant", structure->redundant);
    put_count(to, "freedom", structure->freedom);
    put_count(to, "states", sheave_model_count(check->workbench.model, SHEAVE_STATES));
    put_texts(to, "redundant_parts", &structure->redundant_parts);
    put_texts(to, "slack_parts", &structure->slack_parts);
    put_texts(to, "unstable", &check->stability.unstable);
    put_start(to, check);
    Section modes = put_list(to, "modes");
    FOR_EACH (mode, check->stability.modes) {
        if (mode->imaginary == 0)
            continue;
        Section entry = put_object(modes, NULL);
        put_number(entry, "frequency", mode->frequency);
        put_number(entry, "damping", mode->damping);
        put_text(entry, "coordinate", mode->coordinate);
    }
}

static void put_sight(Section to, const Check *check) {
    const Sight *sight = &check->sight;
    put_count(to, "rows", *check->workbench.study.rows);
    put_flag(to, "simulated", check->source != NULL);
    put_texts(to, "silent", &sight->silent);
    put_texts(to, "drifting", &sight->drifting);
    put_texts(to, "unseen", &sight->unseen);
    put_texts(to, "hidden_slack", &sight->hidden_slack);
}

void summarize_check(Section to, const Check *check, CheckStage stage) {
    const sheave_model *model = check->workbench.model;
    if (stage == CHECK_MECHANISM)
        put_mechanism(put_object(to, "mechanism"), check);
    if (stage == CHECK_MECHANISM)
        summarize_stability(put_object(to, "stability"), check);
    if (stage == CHECK_SIGHT)
        put_sight(put_object(to, "observability"), check);
    if (stage == CHECK_SIGHT && check->forecast.values.count > 0)
        summarize_fit(put_object(to, "forecast"), model, &check->forecast);
    if (stage == CHECK_NOISE)
        summarize_fit(put_object(to, "noise"), model, &check->tuning);
}
