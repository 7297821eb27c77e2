#include "core/jobs.h"

#include <pthread.h>
#include <sched.h>

enum {
    MOST_THREADS = 1024
};

typedef struct Loop {
    Job *job;
    void *context;
    pthread_mutex_t lock; // for all that follows
    int next, workers;
    int end; // the count, or the lowest index that failed
    sheave_status status;
    sheave_error *error;
} Loop;

int jobs_count(int requested) {
    cpu_set_t allowed;
    if (requested <= 0)
        requested = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return requested < MOST_THREADS ? requested : MOST_THREADS;
}

static void *work(void *context) {
    Loop *loop = context;
    pthread_mutex_lock(&loop->lock);
    int worker = loop->workers++;
    while (loop->next < loop->end) {
        int index = loop->next++;
        pthread_mutex_unlock(&loop->lock);
        sheave_error error = {0};
        sheave_status status = loop->job(loop->context, index, worker, &error);
        pthread_mutex_lock(&loop->lock);
        if (status != SHEAVE_OK && index < loop->end) {
            loop->end = index;
            loop->status = fail(loop->error, status, "%s", error.message);
        }
    }
    pthread_mutex_unlock(&loop->lock);
    return NULL;
}

sheave_status jobs_run(int jobs, int count, Job *job, void *context, sheave_error *error) {
    Loop loop = {.job = job, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER, .end = count, .error = error};
    pthread_t threads[MOST_THREADS];
    int wanted = jobs_count(jobs), started = 0;
    // Threads that cannot be had only make it slower.
    while (started + 1 < wanted && started + 1 < count && pthread_create(&threads[started], NULL, work, &loop) == 0)
        started++;
    work(&loop);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_mutex_destroy(&loop.lock);
    return loop.status;
}
