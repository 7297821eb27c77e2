// The trawl's warp in more and more segments, filtered at 10 Hz.
#include "rig.h"

#include <stdlib.h>

enum {
    ROWS = 150,
    TARGET_SEGMENTS = 30
};

static const char *write_model(Bench *bench, int segments) {
    const char *path = arena_print(&bench->arena, "%s/warp-%d.yaml", bench->folder, segments);
    char *base = realpath("datasets/trawl-bridle/warp.yaml", NULL);
    if (!base)
        arena_raise(&bench->arena, SHEAVE_IO_FAILED, "there is no datasets/ here; run from the project's root");
    defer(bench, free, base);
    FILE *file = create_file(bench, path);
    fprintf(file, "sheave: 1\nextends: \"%s\"\nelements: {warp: {segments: %d}}\n", base, segments);
    close_file(bench, file, path);
    return path;
}

// One pass, in processor time, since the search for the start's equilibrium would count again at every repeat.
void bench_warp(Bench *bench) {
    static const int SEGMENTS[] = {4, 10, TARGET_SEGMENTS};
    puts("| Segments | States | Start, ms | Row, ms | Times real time |\n|---|---|---|---|---|");
    for (int i = 0; i < COUNT(SEGMENTS); i++) {
        const BenchLog *recording = record(bench, write_model(bench, SEGMENTS[i]), 100 * MILLISECOND, ROWS + 1);
        BenchReplay *replay = replay_create(recording, (ReplayOptions){.reads = true});
        double begun = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        replay_steps(replay, 1);
        double started = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        replay_steps(replay, ROWS);
        double row = (seconds_on(CLOCK_THREAD_CPUTIME_ID) - started) / ROWS;
        printf("| %d | %d | %.0f | %.2f | %s |\n", SEGMENTS[i], sheave_model_count(replay->model, SHEAVE_STATES),
               1e3 * (started - begun), 1e3 * row,
               SEGMENTS[i] == TARGET_SEGMENTS ? at_least(bench, 0.1 / row, 10)
                                              : arena_print(&bench->arena, "%.0f", 0.1 / row));
    }
}
