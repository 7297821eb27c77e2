// Threads share one model, and each gets what a lone thread gets. `make test-races` runs this under
// ThreadSanitizer too.
#include "support/suite.h"

#include <sheave/sheave.h>

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    STEPS = 30,
    MOST_COLUMNS = 200
};

static const struct {
    const char *path, *settings[3];
    bool smooth;
} rigs[] = {
    {"datasets/cable-robot/model.yaml", {"solver.formulation=uk", "filter.method=ekf"}, true},
    {"datasets/crowfoot/model.yaml", {"solver.formulation=ukp", "filter.method=sqrt"}, true},
    {"datasets/axle/model.yaml", {"solver.formulation=penalty", "filter.method=ukf"}, false},
    {"datasets/double-four-bar/model.yaml", {NULL}, false},
};

typedef struct Job {
    const char *path;
    const sheave_model *model, *truth;
    bool smooth, failed;
    sheave_error error;
    double values[MOST_COLUMNS], sds[MOST_COLUMNS];
} Job;

static bool pass_sample(Job *job, const sheave_simulator *simulator, sheave_observer *observer) {
    for (int i = 0, source; i < sheave_model_count(job->model, SHEAVE_INPUTS); i++)
        if (sheave_model_find(job->truth, SHEAVE_INPUTS, sheave_model_name(job->model, SHEAVE_INPUTS, i), &source,
                              &job->error) ||
            sheave_observer_feed_input(observer, i, sheave_simulator_input(simulator, source), &job->error))
            return false;
    for (int i = 0; i < sheave_model_count(job->model, SHEAVE_SENSORS); i++) {
        sheave_sensor_info info = {.size = sizeof info};
        int64_t count;
        double value;
        if (sheave_simulator_reading(simulator, i, &count, &value) &&
            (sheave_model_sensor(job->model, i, &info, &job->error) ||
             (info.counts ? sheave_observer_feed_count(observer, i, count, &job->error)
                          : sheave_observer_feed_value(observer, i, value, &job->error))))
            return false;
    }
    return true;
}

// Does everything that takes a model, and loads one of its own besides.
static void *follow(void *argument) {
    Job *job = argument;
    sheave_error *error = &job->error;
    sheave_model *own = NULL;
    sheave_simulator *simulator = NULL;
    sheave_observer *observer = NULL;
    sheave_smoother *smoother = NULL;
    char *text = NULL;
    int64_t rows;
    bool failed = sheave_model_load(job->path, NULL, &own, error) ||
                  sheave_model_compile(job->model, "kernel", &text, error) ||
                  sheave_simulator_create(job->truth, NULL, &simulator, error) ||
                  sheave_observer_create(job->model, NULL, &observer, error) ||
                  (job->smooth && sheave_smoother_create(observer, NULL, &smoother, error));
    for (int64_t step = 0; step < STEPS && !failed; step++) {
        int64_t time = step * 10000000;
        failed =
            sheave_simulator_step(simulator, time, error) || !pass_sample(job, simulator, observer) ||
            (smoother ? sheave_smoother_step(smoother, time, error) : sheave_observer_step(observer, time, error)) ||
            sheave_observer_predict(observer, time + 5000000, job->values, job->sds, error);
    }
    job->failed = failed || (smoother && (sheave_smoother_finish(smoother, &rows, error) ||
                                          sheave_smoother_read(smoother, 1, NULL, job->values, job->sds, NULL, error)));
    free(text);
    sheave_smoother_free(smoother);
    sheave_observer_free(observer);
    sheave_simulator_free(simulator);
    sheave_model_free(own);
    return NULL;
}

static sheave_model *load(int rig, bool simulation) {
    sheave_model_options options = {.size = sizeof options, .settings = rigs[rig].settings, .simulation = simulation};
    sheave_model *model;
    sheave_error error;
    sheave_status status = sheave_model_load(rigs[rig].path, &options, &model, &error);
    ck_assert_msg(status == SHEAVE_OK, "%s", error.message);
    return model;
}

// The threads go first, so that anything that the library puts off until its first use happens among them.
START_TEST(threads_that_share_a_model_get_a_lone_threads_numbers) {
    sheave_model *model = load(_i, false), *truth = load(_i, true);
    int columns = sheave_model_count(model, SHEAVE_COLUMNS);
    ck_assert(columns > 0 && columns <= MOST_COLUMNS);
    Job alone = {.path = rigs[_i].path, .model = model, .truth = truth, .smooth = rigs[_i].smooth}, jobs[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        jobs[i] = alone;
    int trouble = 0; // an assertion takes a lock, which would put the threads in order
    for (int i = 0; i < THREADS; i++)
        trouble |= pthread_create(&threads[i], NULL, follow, &jobs[i]);
    for (int i = 0; i < THREADS && !trouble; i++)
        trouble |= pthread_join(threads[i], NULL);
    ck_assert_int_eq(trouble, 0);

    follow(&alone);
    ck_assert_msg(!alone.failed, "%s", alone.error.message);
    ck_assert(isfinite(alone.values[0]) && alone.sds[0] > 0);
    for (int i = 0; i < THREADS; i++) {
        ck_assert_msg(!jobs[i].failed, "%s", jobs[i].error.message);
        ck_assert_mem_eq(jobs[i].values, alone.values, columns * sizeof(double));
        ck_assert_mem_eq(jobs[i].sds, alone.sds, columns * sizeof(double));
    }
    sheave_model_free(truth);
    sheave_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_that_share_a_model_get_a_lone_threads_numbers, 0, COUNT(rigs));
}
