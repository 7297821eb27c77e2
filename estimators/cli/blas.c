#include "cli/blas.h"

#include <cblas.h>
#include <lapacke.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

static const size_t BUFFER_BYTES = (size_t)130 << 20;
static const size_t THREAD_BYTES = (size_t)1 << 30; // ample for a thread's buffer, stack, heap and work

static cpu_set_t processors;
static bool narrowed;

// As it is loaded, OpenBLAS starts a thread for each processor but one. This runs before that, and shows it only one.
static void narrow(void) {
    cpu_set_t one;
    int present = sched_getcpu();
    if (present < 0 || sched_getaffinity(0, sizeof processors, &processors))
        return;
    CPU_ZERO(&one);
    CPU_SET(present, &one);
    narrowed = !sched_setaffinity(0, sizeof one, &one);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) = narrow;

void blas_start(void) {
    openblas_set_num_threads(1); // at these sizes its threads only get in the way
    if (narrowed)
        sched_setaffinity(0, sizeof processors, &processors);
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return !getrlimit(resource, &limit) && limit.rlim_cur != RLIM_INFINITY;
}

static bool has_room(size_t bytes) {
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && !munmap(room, bytes);
}

sheave_status blas_reserve(int *jobs, sheave_error *error) {
    if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA))
        return SHEAVE_OK;
    if (!has_room(BUFFER_BYTES))
        return fail(error, SHEAVE_NO_MEMORY,
                    "out of memory: OpenBLAS needs %zu MB of address space; raise ulimit -v or -d", BUFFER_BYTES >> 20);
    if (!has_room((size_t)*jobs * THREAD_BYTES))
        *jobs = 1;
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', 1, &(double){1}, 1); // which takes the buffer, and keeps it
    return SHEAVE_OK;
}
