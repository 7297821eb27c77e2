// Reading and writing on other threads changes nothing that can be seen. `make test-races` runs this under
// ThreadSanitizer.
#include "core/hash.h"
#include "io/log.h"
#include "io/result.h"
#include "support/command.h"

#include <dirent.h>
#include <sys/resource.h>

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = -2; // for . and ..
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

// A hash of all that a caller can see, in its order.
typedef struct Copying {
    uint64_t seen;
    int64_t rows;
    int threads, warnings;
    sheave_status status;
    sheave_error error;
} Copying;

static void note_warning(void *context, const char *message) {
    Copying *copying = context;
    copying->seen = hash_text(copying->seen, message);
    copying->warnings++;
}

static void copy_rows(Copying *copying, Log *log, Result *result, int64_t most) {
    RowSource *source = log_rows(log);
    Row row;
    for (bool more; copying->rows < most; copying->rows++) {
        if ((copying->status = source->next(source, &row, &more, &copying->error)) || !more)
            return;
        int64_t seen[] = {row.time, row.line, log_clock(log).rows, log_counts(log).bad, log_progress(log) <= 1};
        copying->seen = hash_bytes(copying->seen, seen, sizeof seen);
        ResultRow answer = {row.time, &row.cells[0].value, .covariance = &row.cells[0].value};
        if ((copying->status = result_write(result, &answer, &copying->error)) ||
            (copying->rows == 20000 && (copying->status = result_sync(result, &copying->error))))
            return;
        if (copying->rows == 3000)
            copying->threads = count_threads();
    }
}

// Copies at most so many rows of log.csv, and reads it again if that was not all.
static Copying copy(const char *path, bool threads, int64_t most) {
    Copying copying = {0};
    LogRequest reading = {.files = &(LogFile){.path = "log.csv"},
                          .file_count = 1,
                          .columns = &(LogColumn){.name = "a"},
                          .column_count = 1,
                          .warn = note_warning,
                          .context = &copying,
                          .reads_ahead = threads};
    ResultRequest writing = {.path = path,
                             .columns = &(ResultColumn){.name = "a"},
                             .column_count = 1,
                             .states = (const char *[]){"a"},
                             .state_count = strstr(path, ".h5") != NULL,
                             .writes_behind = threads};
    Log *log;
    Result *result;
    ck_assert(!log_open(&reading, &log, NULL) && !result_open(&writing, &result, NULL));
    copy_rows(&copying, log, result, most);
    if (copying.rows == most) {
        ck_assert(!log_rows(log)->rewind(log_rows(log), NULL));
        copy_rows(&copying, log, result, 2 * most);
    }
    if (copying.status || (copying.status = result_commit(result, &copying.error)))
        result_keep(result);
    result_free(result);
    log_close(log);
    return copying;
}

// Two stamps leap ahead, each with a warning.
static void write_log(const char *ending) {
    succeed("{ echo t,a; seq 30000 | sed 's/.*/&,&.5/; 9000s/^/9/; 25000s/^/9/'; printf '%s'; } > log.csv", ending);
}

static const struct {
    const char *ending, *alone, *beside, *check;
    int64_t most;
} CASES[] = {{"", "a.csv", "b.csv", "cmp a.csv b.csv", INT64_MAX},
             {"30001", "a.h5", "b.h5", "cmp a.h5 b.h5", INT64_MAX},
             {"30001,x\\n", "a.csv", "b.csv", "cmp a.partial.csv b.partial.csv", INT64_MAX},
             {"", "a.csv", "b.csv", "cmp a.csv b.csv", 10000}};

START_TEST(rows_warnings_and_errors_are_the_same) {
    write_log(CASES[_i].ending);
    Copying alone = copy(CASES[_i].alone, false, CASES[_i].most), beside = copy(CASES[_i].beside, true, CASES[_i].most);
    ck_assert_int_ge(beside.threads, alone.threads + 2);
    ck_assert_int_ge(alone.warnings, 1);
    ck_assert(beside.seen == alone.seen && beside.rows == alone.rows && beside.status == alone.status);
    ck_assert_str_eq(beside.error.message, alone.error.message);
    succeed("%s", CASES[_i].check);
}

START_TEST(a_failed_write_is_told_and_leaves_whole_rows) {
    write_log("");
    struct rlimit usual;
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && !getrlimit(RLIMIT_FSIZE, &usual));
    ck_assert(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){_i ? 150000 : 350000, usual.rlim_max}));
    Copying alone = copy("a.csv", false, INT64_MAX), beside = copy("b.csv", true, INT64_MAX);
    ck_assert(!setrlimit(RLIMIT_FSIZE, &usual));
    ck_assert(alone.status == SHEAVE_IO_FAILED && beside.status == SHEAVE_IO_FAILED);
    assert_contains(beside.error.message, "b.csv: cannot be written: File too large");
    succeed("cmp a.partial.csv b.partial.csv");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, rows_warnings_and_errors_are_the_same, 0, COUNT(CASES));
    tcase_add_loop_test(tests, a_failed_write_is_told_and_leaves_whole_rows, 0, 2);
}
