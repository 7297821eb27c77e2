// The modes about the start, and the stable ranges of a sweep.
#include "cli/check/present.h"

#include "cli/command.h"
#include "cli/table.h"
#include "model/model.h"

#include <math.h>

// Rounding leaves traces such as 1e-17 where nothing damps a mode.
static const char *eigenvalue_text(Arena *arena, const Mode *mode) {
    double real = fabs(mode->real) < 1e-8 * mode->imaginary ? 0 : mode->real;
    return mode->imaginary > 0 ? arena_print(arena, "%.5g +- %.5gi", real, mode->imaginary)
                               : arena_print(arena, "%.5g", real);
}

static double rounded_damping(const Mode *mode) {
    return round(mode->damping * 1000) / 1000 + 0.0;
}

static void show_oscillations(const Stability *stability) {
    TextTable table = {0};
    int count = 0;
    FOR_EACH (mode, stability->modes) {
        if (mode->imaginary > 0 && !count++)
            table_add(&table, "natural frequency (Hz)\tdamping ratio\tmostly in\n");
        if (mode->imaginary > 0)
            table_add(&table, "%.4g\t%.3f\t%s\n", mode->frequency, rounded_damping(mode), mode->coordinate);
    }
    if (count)
        table_print(&table, stdout);
    else
        puts("Nothing oscillates about the start.");
}

static void show_eigenvalues(Arena *arena, const Stability *stability) {
    TextTable table = {.arena = arena};
    table_add(&table, "eigenvalue (1/s)\tdamping ratio\tmostly in\n");
    FOR_EACH (mode, stability->modes)
        table_add(&table, "%s\t%.3f\t%s\n", eigenvalue_text(arena, mode), rounded_damping(mode), mode->coordinate);
    putchar('\n');
    table_print(&table, stdout);
}

static void show_start(Arena *arena, const Stability *stability) {
    putchar('\n');
    show_oscillations(stability);
    bool all_oscillate = true;
    FOR_EACH (mode, stability->modes)
        all_oscillate &= mode->imaginary > 0;
    if (stability->steady && stability->modes.count && (stability->moving || !all_oscillate))
        show_eigenvalues(arena, stability);
    if (!stability->steady)
        print_paragraph("The start is neither at rest nor in a steady motion, so its modes are only a guide.");
    else if (stability->moving)
        print_paragraph(stability->turning ? "The start is a steady motion, seen from axes that turn with it."
                                           : "The start is a steady motion.");
    if (stability->unstable.count)
        print_paragraph(arena_print(arena, "The start is unstable: a small error in %s grows by itself.",
                                    texts_in_words(arena, &stability->unstable)));
    else if (stability->steady)
        puts("No mode grows.");
}

static void show_sweep(Arena *arena, const Sweep *sweep, const StabilityScan *scan) {
    TextTable table = {.arena = arena};
    table_add(&table, "%s\tweakest eigenvalue (1/s)\tdamping ratio\tmostly in\tstability\n", sweep->path);
    for (int i = 0; i < sweep->values.count; i++) {
        const Stability *point = &scan->points[i];
        const Mode *mode = weakest_mode(point);
        table_add(&table, "%.6g\t%s\t%.3f\t%s\t%s\n", sweep->values.items[i], mode ? eigenvalue_text(arena, mode) : "0",
                  mode ? rounded_damping(mode) : 0, mode ? mode->coordinate : "-",
                  !point->steady          ? "not steady"
                  : point->unstable.count ? "unstable"
                                          : "stable");
    }
    putchar('\n');
    table_print(&table, stdout);
    print_paragraph(arena_print(arena, "Over %s it is stable %s.", sweep->path, ranges_in_words(arena, scan)));
}

static void show_sweeps(Arena *arena, const Check *check) {
    TextTable table = {.arena = arena};
    table_add(&table, "%s\tstable, over %s\n", check->outer_sweep.path, check->sweep.path);
    for (int i = 0; i < check->scans.count; i++)
        table_add(&table, "%.6g\t%s\n", check->outer_sweep.values.items[i],
                  ranges_in_words(arena, &check->scans.items[i]));
    putchar('\n');
    table_print(&table, stdout);
}

void present_stability(Arena *arena, const Check *check) {
    if (check->structure.freedom == 0 || model_is_kinematic(check->workbench.model))
        return;
    show_start(arena, &check->stability);
    if (check->outer_sweep.path)
        show_sweeps(arena, check);
    else if (check->sweep.path)
        show_sweep(arena, &check->sweep, check->scans.items);
}
