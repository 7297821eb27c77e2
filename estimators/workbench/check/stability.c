// A check's stability: at the start and over its sweeps, as findings and in the summary.
#include "workbench/check/check.h"

#include "core/numbers.h"
#include "model/model.h"

enum {
    USUAL_VALUES = 21,
    USUAL_OUTER_VALUES = 5
};

const char *ranges_in_words(Arena *arena, const StabilityScan *scan) {
    Texts ranges = {0};
    FOR_EACH (range, scan->ranges)
        texts_add(arena, &ranges,
                  range->from == range->to ? arena_print(arena, "at %.6g", range->from)
                                           : arena_print(arena, "from %.6g to %.6g", range->from, range->to));
    return ranges.count ? texts_in_words(arena, &ranges) : "at none of the values tried";
}

static void make_sweeps(Arena *arena, Check *check) {
    if (check->sweeps.count > 2)
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "it takes two sweeps at most; give the other keys with --set");
    check->sweep = sweep_parse(arena, check->sweeps.items[0], USUAL_VALUES);
    if (check->sweeps.count == 2)
        check->outer_sweep = sweep_parse(arena, check->sweeps.items[1], USUAL_OUTER_VALUES);
    const Sweep *outer = &check->outer_sweep;
    if (outer->path && texts_hold(subject(arena, outer->path), check->sweep.path))
        arena_raise(arena, SHEAVE_BAD_ARGUMENT, "%s is swept twice; give its values in one --sweep", outer->path);
    for (int i = 0; i < (outer->path ? outer->values.count : 1); i++) {
        const char *setting =
            outer->path ? arena_print(arena, "%s=%s", outer->path, number_text(outer->values.items[i]).text) : NULL;
        StabilityScan scan = stability_scan(arena, &check->workbench.study, &check->sweep, setting);
        *PUSH(arena, check->scans) = scan;
    }
}

static void find_unsteady_sweeps(Arena *arena, Check *check) {
    int unsteady = 0;
    FOR_EACH (scan, check->scans)
        unsteady += scan->unsteady;
    if (unsteady)
        finding_add(
            arena, &check->workbench.task->findings, "unsteady_sweep", GRADE_CARE, NULL,
            "At %d of the values swept the start is neither at rest nor in a steady motion, so its stability is "
            "not known. Make the start and the forces follow %s, or use start: equilibrium.",
            unsteady, check->sweep.path);
}

void examine_stability(void *context) {
    Check *check = context;
    const Workbench *workbench = &check->workbench;
    Arena *arena = workbench->task->arena;
    bool has_dynamics = check->structure.freedom > 0 && !model_is_kinematic(workbench->model);
    if (!has_dynamics && check->sweeps.count)
        arena_raise(arena, SHEAVE_BAD_ARGUMENT,
                    "%s has no mass that is free to move, so no stability; leave out --sweep",
                    workbench->task->model_path);
    if (!has_dynamics)
        return;
    sheave_error error;
    insist(
        arena,
        stability_of_start(arena, workbench->model, *workbench->study.logs, check->observer, &check->stability, &error),
        &error);
    if (check->sweeps.count)
        make_sweeps(arena, check);
    find_unsteady_sweeps(arena, check);
}

static void put_stability(Section to, const Stability *stability) {
    put_flag(to, "steady", stability->steady);
    put_flag(to, "moving", stability->moving);
    put_flag(to, "turning", stability->turning);
    put_texts(to, "unstable", &stability->unstable);
    put_count(to, "neutral", stability->neutral);
    Section eigenvalues = put_list(to, "eigenvalues");
    FOR_EACH (mode, stability->modes) {
        Section entry = put_object(eigenvalues, NULL);
        put_number(entry, "real", mode->real);
        put_number(entry, "imaginary", mode->imaginary);
        put_number(entry, "damping", mode->damping);
        put_text(entry, "coordinate", mode->coordinate);
    }
}

static void put_scan(Section to, const Sweep *sweep, const StabilityScan *scan) {
    put_text(to, "path", sweep->path);
    Section ranges = put_list(to, "stable"), points = put_list(to, "points");
    FOR_EACH (range, scan->ranges) {
        Section entry = put_object(ranges, NULL);
        put_number(entry, "from", range->from);
        put_number(entry, "to", range->to);
    }
    for (int i = 0; i < sweep->values.count; i++) {
        Section point = put_object(points, NULL);
        put_number(point, "value", sweep->values.items[i]);
        put_stability(point, &scan->points[i]);
    }
}

void summarize_stability(Section to, const Check *check) {
    put_stability(to, &check->stability);
    Section sweeps = put_list(to, "sweeps");
    for (int i = 0; i < check->scans.count; i++) {
        Section entry = put_object(sweeps, NULL), settings = put_object(entry, "set");
        if (check->outer_sweep.path)
            put_number(settings, check->outer_sweep.path, check->outer_sweep.values.items[i]);
        put_scan(entry, &check->sweep, &check->scans.items[i]);
    }
}
