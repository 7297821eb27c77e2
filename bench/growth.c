// How a step's time grows: with more lines on one payload, and with more payloads.
#include "rig.h"

#include <math.h>

// Payloads like the cable robot's, side by side, each inside its own ring of winches.
static const char *write_model(Bench *bench, int payloads, int lines) {
    const char *path = arena_print(&bench->arena, "%s/%d-by-%d.yaml", bench->folder, payloads, lines);
    FILE *file = create_file(bench, path);
    fputs("sheave: 1\ntables:\n  payloads:\n    - [p, x]\n", file);
    for (int p = 0; p < payloads; p++)
        fprintf(file, "    - [%d, %d]\n", p, 3 * p);
    fputs("  winches:\n    - [i, owner, east, north]\n", file);
    for (int i = 0; i < payloads * lines; i++) {
        int owner = i / lines;
        fprintf(file, "    - [%d, %d, %.9f, %.9f]\n", i, owner, 3 * owner + 1.2 * cos(2 * M_PI * i / lines),
                1.2 * sin(2 * M_PI * i / lines));
    }
    fprintf(file,
            "bodies:\n"
            "  payload$p: {joint: point, mass: %g, start: {position: [$x, 0, 0.8], velocity: [0, 0, 0], sd: 0.01}}\n"
            "elements:\n"
            "  winch$i: {type: winch, radius: 0.036, length: 1.5, inertia: 9.0e-5, friction: 5.5e-3,\n"
            "            torque: log.tau$i}\n"
            "  cable$i: {type: line, from: [$east, $north, 1.7], to: payload$owner, length: winch$i.length}\n"
            "  gusts$p: {type: force, at: payload$p, unknown: {white: 0.01, walk: 0.5, sd: 3}}\n"
            "sensors:\n"
            "  enc$i: {type: encoder, of: winch$i.angle, counts_per_turn: 150}\n"
            "simulate:\n"
            "  inputs:\n"
            "    tau$i: 0.47 + 0.1 * sin(3 * t + $north) + 3 * (winch$i.length - 1.5)\n",
            0.8 * lines);
    close_file(bench, file, path);
    return path;
}

void bench_growth(Bench *bench) {
    const struct { int payloads, lines; } sizes[] = {{1, 4}, {1, 8}, {1, 16}, {1, 40}, {2, 4}, {5, 4}, {10, 4}};
    Timed field[COUNT(sizes)];
    for (int i = 0; i < COUNT(sizes); i++) {
        const BenchLog *recording =
            record(bench, write_model(bench, sizes[i].payloads, sizes[i].lines), MILLISECOND, 2000);
        field[i] = (Timed){.work = replay_steps, .context = replay_create(recording, (ReplayOptions){0})};
        replay_steps(field[i].context, 1); // assembles the start
    }
    race(bench, field, COUNT(field), 3);
    puts("| Payloads | Lines | States | Step, µs | Times the first |\n|---|---|---|---|---|");
    for (int i = 0; i < COUNT(sizes); i++)
        printf("| %d | %d | %d | %.1f | %.0f |\n", sizes[i].payloads, sizes[i].payloads * sizes[i].lines,
               sheave_model_count(((const BenchReplay *)field[i].context)->model, SHEAVE_STATES), field[i].microseconds,
               field[i].microseconds / field[0].microseconds);
}
