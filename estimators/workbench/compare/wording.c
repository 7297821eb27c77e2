// What entries and measures are called.
#include "workbench/compare/compare.h"

#include <math.h>

const MeasureName measure_names[MEASURES] = {
    [MEASURE_ERROR + POSITION] = {"position_error", "position error"},
    [MEASURE_ERROR + VELOCITY] = {"velocity_error", "velocity error"},
    [MEASURE_NEES + POSITION] = {"position_nees", "NEES pos"},
    [MEASURE_NEES + VELOCITY] = {"velocity_nees", "NEES vel"},
    [MEASURE_CONSISTENCY] = {"consistency", "consistency"},
    [MEASURE_CONSTRAINT] = {"constraint_error", "constraint"},
    [MEASURE_STEP_TIME] = {"time_per_step", "time per step"},
};

const char *measure_unit(const Comparison *comparison, Measure measure) {
    if (measure < MEASURE_NEES)
        return comparison->scoring.units[measure - MEASURE_ERROR];
    return measure == MEASURE_STEP_TIME ? "s" : measure == MEASURE_CONSTRAINT ? "" : NULL;
}

Prefix measure_prefix(const Comparison *comparison, Measure measure) {
    double logs = 0, count = 0;
    FOR_EACH (entry, comparison->entries)
        if (entry->spreads[measure].mean > 0) {
            logs += log(entry->spreads[measure].mean);
            count++;
        }
    return prefix_for(exp(logs / count), measure_unit(comparison, measure));
}

Amount mean_text(const Comparison *comparison, const Contender *entry, Measure measure) {
    return amount_with(measure_prefix(comparison, measure), entry->spreads[measure].mean,
                       measure_unit(comparison, measure));
}

bool is_measured(const Comparison *comparison, Measure measure) {
    FOR_EACH (entry, comparison->entries)
        if (!isnan(entry->spreads[measure].mean))
            return true;
    return false;
}

const char *entry_name(Comparison *comparison, const Contender *entry) {
    if (entry->kind != ENTRY_FILTER)
        return entry->name;
    return arena_print(&comparison->arena, "%s %s %s", entry->values[AXIS_FORMULATION], entry->values[AXIS_FILTER],
                       entry->values[AXIS_QUANTIZATION]);
}

// Adds the sweeps' values to a label, but for those that `known` has. It may be NULL.
static const char *with_values(Comparison *comparison, const char *label, const char **values, const char **known) {
    for (int i = METHOD_AXES; i < comparison->axes.count; i++)
        if (values[i] && !(known && known[i]))
            label = arena_print(&comparison->arena, "%s%s%s=%s", label, *label ? ", " : "", axis_key(comparison, i),
                                values[i]);
    return label;
}

const char *scene_label(Comparison *comparison, int scene) {
    return scene == ALL_SCENES ? "" : with_values(comparison, "", comparison->scenes.items[scene].values, NULL);
}

const char *label_within(Comparison *comparison, int scene, const Contender *entry) {
    return with_values(comparison, entry_name(comparison, entry), entry->values,
                       scene == ALL_SCENES ? NULL : comparison->scenes.items[scene].values);
}

const char *entry_label(Comparison *comparison, const Contender *entry) {
    return label_within(comparison, ALL_SCENES, entry);
}
