// The whole step: against MuJoCo's route, by method, and from one step to the next.
#include "rig.h"

#include "filters/filter.h"

enum {
    ROWS = 10000
};

static void compare_with_mujoco(Bench *bench, const char *name, const BenchLog *recording, const char *peer_path,
                                bool has_targets) {
    MujocoRoute *peer = peer_create(recording, peer_path);
    Timed field[5] = {{.work = mujoco_route_steps, .context = peer}};
    for (int i = 0; i < 4; i++)
        field[1 + i] = (Timed){.work = replay_steps,
                               .context = replay_create(recording, (ReplayOptions){.compiled = i & 1, .reads = i & 2})};
    race(bench, field, COUNT(field), 3);
    printf("| %s | MuJoCo's route | %d | %.1f | | |\n", name, mujoco_route_states(peer), field[0].microseconds);
    mujoco_route_finish(&bench->arena, peer);
    for (int compiled = 0; compiled < 2; compiled++) {
        double time = field[1 + compiled].microseconds, gain = field[0].microseconds / time;
        printf("| | Sheave%s | %d | %.2f | %s | %.2f |\n", compiled ? ", compiled" : "",
               sheave_model_count(recording->rig.model, SHEAVE_STATES), time,
               has_targets ? at_least(bench, gain, compiled ? 25 : 16) : arena_print(&bench->arena, "%.3g", gain),
               field[3 + compiled].microseconds);
    }
}

void bench_step(Bench *bench) {
    puts("| Model | Route | States | Step, µs | Times MuJoCo's route | With every column and its sd, µs |\n"
         "|---|---|---|---|---|---|");
    compare_with_mujoco(bench, "Cable robot", record(bench, CABLE_ROBOT, MILLISECOND, ROWS), CABLE_ROBOT_PEER, true);
    compare_with_mujoco(bench, "Free platform", record(bench, FREE_PLATFORM, 10 * MILLISECOND, ROWS / 5),
                        "bench/peers/platform.xml", false);
    compare_with_mujoco(bench, "The same with pulleys and offsets in Sheave",
                        record(bench, PULLEY_PLATFORM, 10 * MILLISECOND, ROWS / 5), "bench/peers/platform.xml", false);
}

void bench_methods(Bench *bench) {
    const char *const formulations[] = {"uk", "ukp", "penalty"};
    const BenchLog *recording = record(bench, CABLE_ROBOT, MILLISECOND, ROWS);
    LIST(Timed) field = {0};
    for (int i = 0; i < COUNT(formulations); i++)
        for (int j = 0; filter_method(j / 2); j++) {
            ReplayOptions options = {formulations[i], filter_method(j / 2)->name, .compiled = j % 2};
            *PUSH(&bench->arena, field) = (Timed){.work = replay_steps, .context = replay_create(recording, options)};
        }
    race(bench, field.items, field.count, 4);

    puts("| Formulation | Filter | Step, µs | Compiled, µs |\n|---|---|---|---|");
    const Timed *next = field.items;
    for (int i = 0; i < COUNT(formulations); i++)
        for (int j = 0; next && filter_method(j); j++, next += 2)
            printf("| %s | %s | %.2f | %.2f |\n", formulations[i], filter_method(j)->name, next[0].microseconds,
                   next[1].microseconds);
}

void bench_options(Bench *bench) {
    static const struct {
        const char *name, *setting;
        double most;
    } OPTIONS[] = {{"Twelve tolerances", "tolerances.anchors={of: elements.cable*.from, sd: 3 mm}", 1.6},
                   {"Two noise levels that adapt", "filter.adapt=true", 2.5}};
    const BenchLog *recording = record(bench, CABLE_ROBOT, MILLISECOND, ROWS);
    Timed field[COUNT(OPTIONS) + 1];
    for (int i = 0; i < COUNT(field); i++)
        field[i] =
            (Timed){.work = replay_steps,
                    .context = replay_create(recording, (ReplayOptions){.setting = i ? OPTIONS[i - 1].setting : NULL})};
    race(bench, field, COUNT(field), 3);
    printf("| Asked for | Step, µs | Plain steps |\n|---|---|---|\n| Nothing | %.2f | 1 |\n", field[0].microseconds);
    for (int i = 0; i < COUNT(OPTIONS); i++)
        printf("| %s | %.2f | %s |\n", OPTIONS[i].name, field[i + 1].microseconds,
               at_most(bench, field[i + 1].microseconds / field[0].microseconds, OPTIONS[i].most));
}

// By the wall clock, one step at a time, so the tail holds whatever the operating system does meanwhile.
void bench_latency(Bench *bench) {
    enum {
        STEPS = 200000
    };
    const BenchLog *recording = record(bench, CABLE_ROBOT, MILLISECOND, STEPS + 1);
    double *times = NEW(&bench->arena, double, STEPS);
    puts("| Route | Median, µs | 99%, µs | 99.9%, µs | Longest, µs |\n|---|---|---|---|---|");
    for (int compiled = 0; compiled < 2; compiled++) {
        BenchReplay *replay = replay_create(recording, (ReplayOptions){.compiled = compiled});
        replay_steps(replay, 1); // assembles the start
        for (int i = 0; i < STEPS; i++) {
            double start = seconds_on(CLOCK_MONOTONIC);
            replay_steps(replay, 1);
            times[i] = 1e6 * (seconds_on(CLOCK_MONOTONIC) - start);
        }
        printf("| Sheave%s | %.2f | %.2f | %.1f | %.0f |\n", compiled ? ", compiled" : "", percentile(times, STEPS, 50),
               percentile(times, STEPS, 99), percentile(times, STEPS, 99.9), percentile(times, STEPS, 100));
    }
}
