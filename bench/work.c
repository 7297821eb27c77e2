// What users wait for, as whole commands by the wall clock. If $BASELINE names an older build, that takes turns with
// this one. The models use only keys that the first release has.
#include "child.h"
#include "rig.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIT_LOGS = 12,
    CHAIN_MASSES = 30,
    SENSORS = 1000,
    MOST_ROUNDS = 5
};

// A build is not run again on a piece of work once it has spent this many seconds on it.
static const double PATIENCE = 2;

#define DIFFERENTIAL_DRIVE "datasets/differential-drive/model.yaml"
#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

typedef struct Runs {
    const char *program; // or NULL for this build
    int count;
    double spent, seconds[MOST_ROUNDS], megabytes;
} Runs;

static const char *baseline(void) {
    const char *program = getenv("BASELINE");
    return program && *program ? program : NULL;
}

static const char *in_folder(Bench *bench, const char *name) {
    return arena_print(&bench->arena, "%s/%s", bench->folder, name);
}

static void run_again(Bench *bench, Runs *runs, const char *const *arguments) {
    if (runs->spent > PATIENCE)
        return;
    Cost cost = runs->program ? run_program(bench, runs->program, arguments) : run_command(bench, arguments);
    remove(in_folder(bench, "out.h5"));
    runs->spent += runs->seconds[runs->count++] = cost.seconds;
    runs->megabytes = fmax(runs->megabytes, cost.megabytes);
}

// `gain` is the target against the first release, and `most_megabytes` may be 0.
static void time_work(Bench *bench, const char *name, double gain, double most_megabytes,
                      const char *const *arguments) {
    Runs ours = {0}, older = {.program = baseline()};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        run_again(bench, &ours, arguments);
        if (older.program)
            run_again(bench, &older, arguments);
    }
    double seconds = percentile(ours.seconds, ours.count, 50);
    printf("| %s | %.3g | %s |", name, seconds,
           most_megabytes > 0 ? at_most(bench, ours.megabytes, most_megabytes)
                              : arena_print(&bench->arena, "%.0f", ours.megabytes));
    if (older.program) {
        double older_seconds = percentile(older.seconds, older.count, 50);
        printf(" %.3g | %.0f | %s |", older_seconds, older.megabytes, at_least(bench, older_seconds / seconds, gain));
    }
    putchar('\n');
}

static void time_run(Bench *bench, const char *name, double gain, const char *model, const char *log,
                     const char *flag) {
    time_work(bench, name, gain, 0, WORDS("run", model, log, "--quiet", "-o", in_folder(bench, "out.h5"), flag));
}

static const char *simulate(Bench *bench, const char *model, const char *duration, const char *step, int seed) {
    const char *log = arena_print(&bench->arena, "%s/log-%s-%s-%d.csv", bench->folder, duration, step, seed);
    run_command(bench, WORDS("simulate", model, "--duration", duration, "--step", step, "--seed",
                             arena_print(&bench->arena, "%d", seed), "--log-only", "-o", log));
    return log;
}

static void time_fit(Bench *bench) {
    const char *arguments[2 + FIT_LOGS + 1] = {"fit", DIFFERENTIAL_DRIVE};
    for (int i = 0; i < FIT_LOGS; i++)
        arguments[2 + i] = simulate(bench, DIFFERENTIAL_DRIVE, "100", "50ms", 1 + i);
    time_work(bench, "`fit` of the differential drive, 12 logs of 2,000 rows", 5, 0, arguments);
}

static void time_chain(Bench *bench) {
    const char *model = write_hanging_masses(bench, HANGING_CHAIN, CHAIN_MASSES);
    const char *log = simulate(bench, model, "2", "10ms", 1), *step = "--set=solver.max_step=2.5ms";
    time_work(bench, "`check` of a chain of 30 masses, 100 rows", 10, 150,
              WORDS("check", model, log, "--duration", "1", step));
    time_run(bench, "`run` of that chain, 200 rows", 3, model, log, step);
}

static void time_platform(Bench *bench) {
    const char *log = simulate(bench, PULLEY_PLATFORM, "200", "10ms", 1);
    time_run(bench, "`run` of the platform with pulleys, 20,000 rows", 1.5, PULLEY_PLATFORM, log, NULL);
    const char *const *compiling = WORDS("run", PULLEY_PLATFORM, simulate(bench, PULLEY_PLATFORM, "1", "10ms", 1),
                                         "--quiet", "--native", "-o", in_folder(bench, "out.h5"));
    run_again(bench, &(Runs){0}, compiling); // fills the cache
    if (baseline())
        run_again(bench, &(Runs){.program = baseline()}, compiling);
    time_run(bench, "The same with `--native`", 1.5, PULLEY_PLATFORM, log, "--native");
}

static void time_long_log(Bench *bench) {
    const char *log = simulate(bench, CABLE_ROBOT, "200", "1ms", 1);
    time_run(bench, "`run` of the cable robot, 200,000 rows", 1.3, CABLE_ROBOT, log, NULL);
    time_run(bench, "The same with `--smooth`", 1.5, CABLE_ROBOT, log, "--smooth");
}

// A float among many beacons.
static void time_many_sensors(Bench *bench) {
    const char *model = in_folder(bench, "sensors.yaml");
    FILE *file = create_file(bench, model);
    fputs("sheave: 1\ngravity: [0, 0, 0]\nbodies:\n  float: {joint: point, mass: 1, start: {position: [0, 0, 0], sd: "
          "1}}\n"
          "sensors:\n",
          file);
    for (int i = 0; i < SENSORS; i++)
        fprintf(file, "  r%d: {type: range, from: [%.3f, %.3f, %d], to: float, sd: 0.1}\n", i, 20 * cos(i), 20 * sin(i),
                i % 10);
    close_file(bench, file, model);
    time_run(bench, "`run` of 1,000 sensors, from loading to the second row", 20, model,
             simulate(bench, model, "0.01", "10ms", 1), NULL);
}

void bench_work(Bench *bench) {
    puts(baseline() ? "| Work | Seconds | MB | Baseline, seconds | Baseline, MB | Times as fast |\n"
                      "|---|---|---|---|---|---|"
                    : "| Work | Seconds | MB |\n|---|---|---|");
    time_fit(bench);
    time_chain(bench);
    time_platform(bench);
    time_long_log(bench);
    time_many_sensors(bench);
}
