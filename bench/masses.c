// How the constrained solve and the step grow with the number of masses, by the way in which these are joined.
#include "rig.h"

#include <math.h>

enum {
    MASS_ROWS = 10000 // rows times masses: enough that a timing seldom wraps round to the log's start
};

static const int SIZES[] = {10, 18, 32, 56, 100};
static const double LENGTH = 0.5, SLANT = 0.1;

static bool is_tree(Hanging hanging) {
    return hanging == HANGING_TREE || hanging == HANGING_WATCHED;
}

// Masses count from 1, and 0 is the ceiling.
static int holder_of(Hanging hanging, int mass) {
    return hanging == HANGING_CHAIN ? mass - 1 : is_tree(hanging) ? mass / 2 : 0;
}

static bool has_marker(Hanging hanging, int mass, int count) {
    return mass == count || hanging == HANGING_APART || (hanging == HANGING_WATCHED && 2 * mass > count);
}

const char *write_hanging_masses(Bench *bench, Hanging hanging, int count) {
    const char *path = arena_print(&bench->arena, "%s/hanging-%d-%d.yaml", bench->folder, hanging, count);
    double *x = NEW(&bench->arena, double, count + 1), *z = NEW(&bench->arena, double, count + 1);
    FILE *file = create_file(bench, path);
    fputs("sheave: 1\nbodies:\n", file);
    for (int i = 1; i <= count; i++) {
        double angle = is_tree(hanging) && i % 2 ? -SLANT : SLANT;
        x[i] = x[holder_of(hanging, i)] + LENGTH * sin(angle);
        z[i] = z[holder_of(hanging, i)] - LENGTH * cos(angle);
        fprintf(file,
                "  p%d: {joint: point, mass: 1, start: {position: [%.12f, 0, %.12f], velocity: [0, 0, 0], sd: 0.01}}\n",
                i, x[i], z[i]);
    }
    fputs("elements:\n", file);
    for (int i = 1; i <= count; i++)
        if (holder_of(hanging, i))
            fprintf(file, "  l%d: {type: line, from: p%d, to: p%d, length: %g}\n", i, holder_of(hanging, i), i, LENGTH);
        else
            fprintf(file, "  l%d: {type: line, from: [0, 0, 0], to: p%d, length: %g}\n", i, i, LENGTH);
    fputs("sensors:\n", file);
    for (int i = 1; i <= count; i++)
        if (has_marker(hanging, i, count))
            fprintf(file, "  m%d: {type: marker, at: p%d, sd: 0.01}\n", i, i);
    close_file(bench, file, path);
    return path;
}

// The slope of the least-squares line through the logarithms.
static double exponent_of(const Timed *by_size) {
    double mean = 0, moment = 0, spread = 0;
    for (int i = 0; i < COUNT(SIZES); i++)
        mean += log(SIZES[i]) / COUNT(SIZES);
    for (int i = 0; i < COUNT(SIZES); i++) {
        moment += (log(SIZES[i]) - mean) * log(by_size[i].microseconds);
        spread += pow(log(SIZES[i]) - mean, 2);
    }
    return moment / spread;
}

static void print_growth(Bench *bench, const char *name, const char *work, const Timed *by_size, double most) {
    printf("| %s | %s |", name, work);
    for (int i = 0; i < COUNT(SIZES); i++)
        printf(" %.*f |", by_size[i].microseconds < 100, by_size[i].microseconds);
    printf(" %s |\n", at_most(bench, exponent_of(by_size), most));
}

// Rows are so close that each takes one sub-step, whatever the size.
static void measure_growth(Bench *bench, const char *name, Hanging hanging, double most_for_step) {
    Timed solves[COUNT(SIZES)], steps[COUNT(SIZES)];
    for (int i = 0; i < COUNT(SIZES); i++) {
        const BenchLog *recording =
            record(bench, write_hanging_masses(bench, hanging, SIZES[i]), MILLISECOND, MASS_ROWS / SIZES[i]);
        BenchReplay *replay = replay_create(recording, (ReplayOptions){0});
        replay_steps(replay, 2);
        solves[i] = (Timed){.work = replay_solves, .context = replay};
        steps[i] = (Timed){.work = replay_steps, .context = replay};
    }
    race(bench, solves, COUNT(SIZES), 0.5);
    race(bench, steps, COUNT(SIZES), 0.5);
    print_growth(bench, name, "Solve", solves, 1.25);
    print_growth(bench, "", "Step", steps, most_for_step);
}

void bench_masses(Bench *bench) {
    fputs("| Masses | Work |", stdout);
    for (int i = 0; i < COUNT(SIZES); i++)
        printf(" %d, µs |", SIZES[i]);
    puts(" Exponent |\n|---|---|---|---|---|---|---|---|");
    measure_growth(bench, "A chain", HANGING_CHAIN, 2);
    measure_growth(bench, "A tree", HANGING_TREE, 2);
    measure_growth(bench, "A tree with a marker on each leaf", HANGING_WATCHED, 2);
    measure_growth(bench, "Separate pendulums", HANGING_APART, 1.25);
}
