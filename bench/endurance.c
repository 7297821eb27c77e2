// Ten million rows of the cable robot, nearly three hours at 1 kHz: memory, the cost of a row, and drift.
#include "child.h"
#include "rig.h"

#include "analysis/score.h"

#include <math.h>

enum {
    MILLION = 1000000,
    ROWS = 10 * MILLION,
    SETTLING = 10000, // rows that are not scored
    SCORED_EVERY = 97
};

static const char *const SCORED[] = {"payload.x", "payload.y", "payload.z", "payload.vx", "payload.vy", "payload.vz"};

typedef struct Stretch {
    Score estimate, constraints;
} Stretch;

static void score_row(Stretch *stretch, const Rig *rig, sheave_observer *observer) {
    Bench *bench = rig->bench;
    sheave_error *error = &bench->error;
    for (int i = 0; i < COUNT(SCORED); i++) {
        int index;
        double truth, value, sd;
        require(bench, sheave_model_find(rig->truth, SHEAVE_QUANTITIES, SCORED[i], &index, error));
        require(bench, sheave_simulator_quantity(rig->simulator, index, &truth, error));
        require(bench, sheave_model_find(rig->model, SHEAVE_QUANTITIES, SCORED[i], &index, error));
        require(bench, sheave_observer_quantity(observer, index, &value, &sd, error));
        score_add(&stretch->estimate, value - truth, sd);
    }
    sheave_health health = {.size = sizeof health};
    require(bench, sheave_observer_health(observer, &health, error));
    score_add(&stretch->constraints, health.constraint_error, NAN);
}

// The truth is too large to keep, so an observer is scored against it while the logs are written.
static void write_logs(Bench *bench, const char *const paths[2], Stretch *stretches) {
    Rig rig = rig_create(bench, CABLE_ROBOT, true);
    sheave_observer *observer = observer_create(bench, rig.model, true);
    Cell *cells = NEW(&bench->arena, Cell, rig.feed.inputs + rig.feed.sensors);
    FILE *logs[] = {create_file(bench, paths[0]), create_file(bench, paths[1])};
    for (int i = 0; i < 2; i++)
        print_header(&rig, logs[i]);
    for (int64_t index = 0; index < ROWS; index++) {
        Row row = {index * MILLISECOND, cells, paths[1], index};
        rig_step(&rig, row.time, cells);
        for (int i = index >= MILLION; i < 2; i++)
            print_row(&rig, row.time, cells, logs[i]);
        require(bench, feed_and_step(&rig.feed, observer, &row, NULL, &bench->error));
        if (index >= SETTLING && index % SCORED_EVERY == 0)
            score_row(&stretches[index / MILLION], &rig, observer);
    }
    for (int i = 0; i < 2; i++)
        close_file(bench, logs[i], paths[i]);
}

// Three columns keep the files to a size that any disk has room for.
static Cost run(Bench *bench, const char *log, const char *flag) {
    const char *output = arena_print(&bench->arena, "%s/out.h5", bench->folder);
    Cost cost = run_command(bench, (const char *[]){"run", CABLE_ROBOT, log, "--quiet", "--jobs=1", "--native", "-o",
                                                    output, "--columns", "payload.x,payload.y,payload.z", flag, NULL});
    remove(output);
    return cost;
}

static void print_drift(Bench *bench, const char *name, double first, double last) {
    printf("| %s | %.3g | %.3g | %s |\n", name, first, last, at_most(bench, fmax(last / first, first / last), 1.15));
}

void bench_endurance(Bench *bench) {
    const char *const logs[] = {arena_print(&bench->arena, "%s/short.csv", bench->folder),
                                arena_print(&bench->arena, "%s/long.csv", bench->folder)};
    Stretch stretches[ROWS / MILLION] = {0}, *first = stretches, *last = stretches + COUNT(stretches) - 1;
    write_logs(bench, logs, stretches);
    run(bench, logs[0], NULL); // fills the cache of --native
    Cost before = run(bench, logs[0], NULL), whole = run(bench, logs[1], NULL), after = run(bench, logs[0], NULL);
    Cost smoothed = run(bench, logs[1], "--smooth");
    double short_row = 1e6 * (before.processor_seconds + after.processor_seconds) / (2 * MILLION);
    double long_row = 1e6 * whole.processor_seconds / ROWS;

    printf("| Log | Memory, MB | A row, µs | Against a million rows |\n|---|---|---|---|\n"
           "| A million rows | %.3g | %.2f | |\n",
           before.megabytes, short_row);
    printf("| Ten million | %s | %.2f | %s |\n", at_most(bench, whole.megabytes, 64), long_row,
           at_most(bench, long_row / short_row, 1.15));
    printf("| Ten million, `--smooth` | %s | %.2f | |\n", at_most(bench, smoothed.megabytes, 256),
           1e6 * smoothed.processor_seconds / ROWS);
    puts("\n| | First million rows | Last million | The larger over the smaller |\n|---|---|---|---|");
    print_drift(bench, "Constraint error, RMS, m", score_rms(&first->constraints), score_rms(&last->constraints));
    print_drift(bench, "NEES of the payload", score_nees(&first->estimate), score_nees(&last->estimate));
}
