// The whole command's processor time, with start-up and system calls, against the filter built on MuJoCo
// (peers/mujoco_route.h), which reads and writes nothing.
#include "child.h"
#include "rig.h"

enum {
    ROWS = 200000,
    PEER_ROWS = 4000,
    ROUNDS = 3
};

typedef struct Way {
    const char *output, *flags[2];
    double target; // the target relative to MuJoCo's route, or 0
    int plain;     // for --smooth: the index of the same run without smoothing
} Way;

static const Way ways[] = {{"out.h5", {NULL}, 6, -1},      {"out.h5", {"--native"}, 10, -1},
                           {"out.csv", {NULL}, 0, -1},     {"out.csv", {"--native"}, 0, -1},
                           {"out.h5", {"--smooth"}, 0, 0}, {"out.h5", {"--smooth", "--native"}, 0, 1}};

static const char *write_log(Bench *bench, const BenchLog *recording) {
    const char *path = arena_print(&bench->arena, "%s/log.csv", bench->folder);
    FILE *log = create_file(bench, path);
    print_header(&recording->rig, log);
    for (int64_t row = 0; row < recording->rows; row++)
        print_row(&recording->rig, row * recording->interval, recording->cells + row * recording->width, log);
    close_file(bench, log, path);
    return path;
}

static double time_way(Bench *bench, const Way *way, const char *log) {
    const char *output = arena_print(&bench->arena, "%s/%s", bench->folder, way->output);
    const char *arguments[] = {"run", CABLE_ROBOT, log,           "--quiet",     "--jobs=1",
                               "-o",  output,      way->flags[0], way->flags[1], NULL};
    Cost cost = run_command(bench, arguments);
    remove(output);
    return 1e6 * cost.processor_seconds / ROWS;
}

static double time_peer(MujocoRoute *peer) {
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    mujoco_route_steps(peer, PEER_ROWS);
    return 1e6 * (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / PEER_ROWS;
}

void bench_command(Bench *bench) {
    const BenchLog *recording = record(bench, CABLE_ROBOT, MILLISECOND, ROWS);
    const char *log = write_log(bench, recording);
    compile_model(bench, recording->rig.model); // fills the cache of --native
    MujocoRoute *peer = peer_create(recording, CABLE_ROBOT_PEER);
    double times[COUNT(ways)][ROUNDS], peer_times[COUNT(ways) * ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < COUNT(ways); i++) {
            times[i][round] = time_way(bench, &ways[i], log);
            peer_times[round * COUNT(ways) + i] = time_peer(peer);
        }
    mujoco_route_finish(&bench->arena, peer);

    double peer_time = percentile(peer_times, COUNT(peer_times), 50);
    printf("| Work | A row, µs | Times MuJoCo's route | Time against filtering |\n|---|---|---|---|\n"
           "| MuJoCo's route, the step alone | %.1f | | |\n",
           peer_time);
    for (int i = 0; i < COUNT(ways); i++) {
        const Way *way = &ways[i];
        double time = percentile(times[i], ROUNDS, 50), gain = peer_time / time;
        printf("| `sheave run MODEL log.csv -o %s", way->output);
        for (int k = 0; k < COUNT(way->flags) && way->flags[k]; k++)
            printf(" %s", way->flags[k]);
        printf("` | %.2f | %s | %s |\n", time,
               way->target > 0 ? at_least(bench, gain, way->target) : arena_print(&bench->arena, "%.3g", gain),
               way->plain < 0 ? "" : at_most(bench, time / percentile(times[way->plain], ROUNDS, 50), 3));
    }
}
