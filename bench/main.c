// Runs the benchmarks that are named, or all of them, from the project's root.
#include "bench.h"

#include <cblas.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Benchmark {
    const char *name;
    void (*run)(Bench *bench);
} Benchmark;

static const Benchmark benchmarks[] = {
    {"step", bench_step},       {"lean", bench_lean},       {"work", bench_work},
    {"command", bench_command}, {"python", bench_python},   {"covariance", bench_covariance},
    {"solve", bench_solve},     {"methods", bench_methods}, {"latency", bench_latency},
    {"options", bench_options}, {"growth", bench_growth},   {"masses", bench_masses},
    {"stiff", bench_stiff},     {"warp", bench_warp},       {"endurance", bench_endurance}};

static const Benchmark *find_benchmark(const char *name) {
    for (int i = 0; i < COUNT(benchmarks); i++)
        if (strcmp(benchmarks[i].name, name) == 0)
            return &benchmarks[i];
    return NULL;
}

typedef struct Turn {
    Bench *bench;
    const Benchmark *benchmark;
} Turn;

static void run_guarded(void *context) {
    const Turn *turn = context;
    turn->benchmark->run(turn->bench);
}

static bool run(Bench *bench, const Benchmark *benchmark) {
    sheave_error error;
    printf("\n## %s\n\n", benchmark->name);
    sheave_status status = arena_guard(&bench->arena, run_guarded, &(Turn){bench, benchmark}, &error);
    if (status != SHEAVE_OK)
        fprintf(stderr, "%s: %s\n", benchmark->name, error.message);
    for (int i = bench->deferred.count - 1; i >= 0; i--)
        bench->deferred.items[i].release(bench->deferred.items[i].thing);
    memset(&bench->deferred, 0, sizeof bench->deferred);
    arena_free(&bench->arena);
    return status == SHEAVE_OK;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int refuse_name(const char *name) {
    fprintf(stderr, "there is no benchmark '%s'; use any of:", name);
    for (int i = 0; i < COUNT(benchmarks); i++)
        fprintf(stderr, " %s", benchmarks[i].name);
    fputc('\n', stderr);
    return 2;
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++)
        if (!find_benchmark(arguments[i]))
            return refuse_name(arguments[i]);
    char *folder;
    if (asprintf(&folder, "%s/sheave-bench-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp") < 0 ||
        !mkdtemp(folder)) {
        perror("cannot make a folder in TMPDIR");
        return 1;
    }
    setenv("XDG_CACHE_HOME", folder, true); // compiled models stay out of the user's cache
    setlinebuf(stdout);
    openblas_set_num_threads(1);
    printf("Sheave %s, compiler %s, %s\n", sheave_version(), __VERSION__, openblas_get_config());

    Bench bench = {.folder = folder};
    bool sound = true;
    for (int i = 0; i < (count > 1 ? count - 1 : COUNT(benchmarks)); i++)
        sound &= run(&bench, count > 1 ? find_benchmark(arguments[i + 1]) : &benchmarks[i]);
    printf("\nTargets met: %d of %d.\n", bench.targets - bench.missed, bench.targets);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
    return !sound;
}
