// Nothing that was computed is lost, whatever the outputs are called and however the command ends.
#include "core/random.h"
#include "io/hdf5_library.h"
#include "support/command.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUN "sheave run " AXLE " log.csv -q"

static const char *const CLASHES[] = {
    RUN " -o ./a.csv --report a.csv",
    "ln -s . here; " RUN " -o here/a.csv --summary a.csv",
    "ln -s a.csv b.html; " RUN " -o a.csv --report b.html",
    "touch a.csv; ln a.csv b.html; " RUN " -o a.csv --report b.html",
    RUN " -o a.csv --state a.partial.csv",
    RUN " -o - --summary /dev/stdout > a.csv",
    RUN " -o - --report a.html > a.html",
    "mkdir out; " RUN " -o out/ --report out/log.csv",
    "mkdir out; cp log.csv b.csv; ln -s log.csv out/b.csv; " RUN " b.csv -o out/",
    "sheave fit " AXLE " log.csv --noise -o a.yaml --summary ./a.yaml",
    "sheave compare " AXLE " -o a.json --summary ./a.json",
};

START_TEST(no_two_outputs_are_one_file) {
    simulate_axle(1);
    Outcome outcome = shell("%s", CLASHES[_i]);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "two outputs");
}

// Each line leaves its text in a.csv, and then the result.
static const char *const PLACES[][2] = {
    {"earlier\n", "echo earlier > a.csv; " RUN " -o /dev/stdout >> a.csv"},
    {"earlier\n", "echo earlier > a.csv; ln -s /dev/fd/7 seven; " RUN " -o seven 7>> a.csv"},
    {"", "mkdir in; ln -s ../a.csv in/link.csv; " RUN " -o in/link.csv && test -L in/link.csv"},
    {"", "seq 99999 > a.csv; ln a.csv b.csv; " RUN " -o b.csv && ! ls | grep partial"},
    {"", "printf x >> log.csv; sheave run " AXLE " log.csv -o a.csv <&- >&- 2>&-"},
    {"", RUN " -o a.csv --report /dev/null --summary /dev/null"},
};

START_TEST(a_result_lands_where_it_is_sent) {
    simulate_axle(1);
    const char *whole = succeed(RUN " -o -").out;
    succeed("%s", PLACES[_i][1]);
    const char *text = file_text("a.csv");
    ck_assert(!strncmp(text, PLACES[_i][0], strlen(PLACES[_i][0])) && !strcmp(text + strlen(PLACES[_i][0]), whole));
}

// The line must begin with the command, which then has the process to itself.
static pid_t start(const char *line, int output) {
    pid_t child = fork();
    if (child == 0) {
        char command[600];
        snprintf(command, sizeof command, "exec \"$SHEAVE\"%s", line + strlen("sheave"));
        dup2(output, STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    return child;
}

static int await(pid_t child) {
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// The pipe is full before the command starts.
START_TEST(a_pipe_that_does_not_block_is_waited_for) {
    static const char *const LINES[] = {RUN " -o -", RUN " --report /dev/stdout", "sheave run --help"};
    simulate_axle(1);
    size_t expected = strlen(succeed("%s", LINES[_i]).out), got = 0;
    int ends[2];
    ck_assert(!pipe2(ends, O_CLOEXEC) && !fcntl(ends[1], F_SETFL, O_NONBLOCK));
    char block[4096] = "";
    while (write(ends[1], block, sizeof block) > 0)
        expected += sizeof block;
    pid_t child = start(LINES[_i], ends[1]);
    close(ends[1]);
    usleep(200000);
    for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
        got += (size_t)size;
    ck_assert_int_eq(await(child), 0);
    ck_assert_int_le(labs((long)got - (long)expected), _i == 1 ? 20 : 0); // a page tells how long the run took
}

static const char *const FAILED_WRITES[] = {"sheave --version > /dev/full",
                                            "sheave fit --help > /dev/full",
                                            "sheave check " AXLE " > /dev/full",
                                            "sheave compile " AXLE " > /dev/full",
                                            "sheave simulate " AXLE " --duration 1 >&-",
                                            "sheave run " AXLE " log.csv 2> /dev/full",
                                            "ulimit -f 1; sheave compile " AXLE " -o a.c"};

START_TEST(any_failed_write_is_an_error) {
    simulate_axle(1);
    assert_status(shell("%s", FAILED_WRITES[_i]), 1);
}

START_TEST(a_name_that_would_collide_is_refused) {
    simulate_axle(1);
    Outcome outcome = shell(RUN " --set outputs.event=chassis.x -o a.jsonl");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "'event'");
    static const char *const TAKEN[] = {"int",   "main",   "sqrt",        "memcpy", "size_t",
                                        "Curve", "tape_0", "fixed_shape", "__x"};
    for (int i = 0; i < COUNT(TAKEN); i++)
        assert_status(shell("sheave compile " AXLE " --symbol %s", TAKEN[i]), 2);
    succeed("sheave compile " AXLE " --symbol memory | cc -fsyntax-only -x c -");
}

// ---- Ends ----

// The step across this gap has nine million sub-steps.
START_TEST(a_request_to_stop_ends_a_long_step_or_a_blocked_write) {
    simulate_axle(10);
    put_file("gap.csv", "t,tau_left,tau_right,enc_left,enc_right\n0,0,0,0,0\n90000,0,0,0,0\n");
    int ends[2];
    ck_assert(!pipe2(ends, O_CLOEXEC));
    pid_t blocked = start(RUN " -o -", ends[1]);
    pid_t busy =
        start("sheave run " AXLE " gap.csv -q --set filter.max_gap=1e5 --set solver.max_step=0.01 -o a.csv", ends[1]);
    for (char byte; read(ends[0], &byte, 1) == 1 && shell("ls a.partial-*").status != 0;)
        usleep(10000);
    usleep(100000);
    ck_assert(!kill(blocked, SIGTERM) && !kill(busy, SIGTERM));
    ck_assert_int_eq(await(blocked), 128 + SIGTERM);
    ck_assert_int_eq(await(busy), 128 + SIGTERM);
}

START_TEST(a_damaged_hdf5_log_is_read_or_is_an_error) {
    succeed("sheave simulate " AXLE " --duration 0.1 --log-only -o whole.h5");
    long size = strtol(succeed("wc -c < whole.h5").out, NULL, 10);
    Random random = {3};
    for (int trial = 0; trial < 25; trial++) {
        succeed("cp whole.h5 log.h5");
        int file = open("log.h5", O_WRONLY);
        for (int i = 0; i < 12; i++)
            ck_assert(pwrite(file, &(char){(char)random_bits(&random)}, 1,
                             8 + (off_t)(random_bits(&random) % (size - 8))) == 1);
        close(file);
        Outcome outcome = shell("ASAN_OPTIONS=exitcode=1 sheave run " AXLE " log.h5 -q");
        ck_assert_msg(outcome.status <= 1 || outcome.status == 3, "trial %d: status %d", trial, outcome.status);
    }
}

// The dataset is kept in a named pipe that nobody writes to. A signal stands in for a crash inside HDF5.
START_TEST(a_read_that_hangs_or_crashes_in_hdf5_ends_the_command) {
    succeed("mkfifo pipe; sheave simulate " AXLE " --duration 0.01 --log-only -o log.h5");
    hid_t file = H5Fopen("log.h5", H5F_ACC_RDWR, H5P_DEFAULT), layout = H5Pcreate(H5P_DATASET_CREATE);
    hid_t space = H5Screate_simple(1, &(hsize_t){2}, NULL);
    ck_assert(H5Ldelete(file, "tau_left", H5P_DEFAULT) >= 0 && H5Pset_external(layout, "pipe", 0, 16) >= 0);
    H5Dclose(H5Dcreate2(file, "tau_left", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, layout, H5P_DEFAULT));
    H5Sclose(space), H5Pclose(layout), H5Fclose(file);
    pid_t child = start("sheave run " AXLE " log.h5 2> errors", STDOUT_FILENO);
    succeed("until grep -q 'partner\\|fifo\\|pipe' /proc/%d/wchan || test $((n += 1)) = 200; do sleep 0.02; done",
            child);
    ck_assert(!kill(child, _i ? SIGSEGV : SIGTERM));
    ck_assert_int_eq(await(child), _i ? 1 : 128 + SIGTERM);
    assert_contains(file_text("errors"), _i ? "log.h5: the HDF5 file is damaged" : "");
}

// A sanitizer cannot start under such a limit, and fails; that too is no hang.
START_TEST(under_a_small_address_space_the_command_runs_or_fails) {
    for (int megabytes = 60; megabytes < 400; megabytes += 30) {
        assert_status(
            shell("unset OPENBLAS_NUM_THREADS; ulimit -v %d; timeout -s KILL 60 sheave --version; test $? != 137",
                  megabytes << 10),
            0);
        assert_status(shell("unset OPENBLAS_NUM_THREADS; ulimit -v %d; timeout -s KILL 60 sheave check " AXLE
                            "; test $? != 137",
                            megabytes << 10),
                      0);
    }
}

// ---- Resuming ----

enum {
    SECONDS = 40,
    ROWS = 100 * SECONDS + 1
};

// The rows of one column so far, by their number.
typedef struct Joined {
    double values[ROWS];
    int rows;
} Joined;

// A row may come again, and must then be the same. None may be left out.
static void join_row(Joined *joined, double time, double value) {
    int row = (int)lround(100 * time);
    if (row > joined->rows || (row < joined->rows && joined->values[row] != value))
        ck_abort_msg("row %d after %d rows", row, joined->rows);
    joined->values[row] = value;
    joined->rows += row == joined->rows;
}

static void join_csv(Joined *joined, const char *path) {
    const char *line = strchr(file_text(path), '\n');
    for (char *end; line && strchr(line + 1, '\n'); line = strchr(line + 1, '\n')) { // a kill may cut the last
        double time = strtod(line + 1, &end);
        join_row(joined, time, strtod(end + 1, NULL));
    }
}

static hssize_t read_column(hid_t file, const char *name, double *values) {
    hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    hssize_t rows = H5Sget_simple_extent_npoints(space);
    rows = H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0 ? 0 : rows;
    hdf5_release(space);
    hdf5_release(dataset);
    return rows;
}

// A file that cannot be read shows as a hole, unless it was killed before any state relied on it.
static void join_hdf5(Joined *joined, const char *path) {
    static double times[ROWS], values[ROWS];
    hdf5_begin();
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    hssize_t rows = read_column(file, "t", times);
    ck_assert_int_ge(read_column(file, "chassis.x", values), rows);
    for (int i = 0; i < rows; i++)
        join_row(joined, times[i], values[i]);
    hdf5_release(file);
}

static void join_what_is_left(Joined *joined, const char *format) {
    const char *path = succeed("for f in part*; do test ! -e $f || { mv $f joined && printf joined; }; done").out;
    if (*path)
        (*format == 'c' ? join_csv : join_hdf5)(joined, path);
}

static void expect_unbroken(const Joined *joined) {
    static Joined whole;
    succeed(RUN " --columns chassis.x -o whole.csv");
    join_csv(&whole, "whole.csv");
    ck_assert_int_eq(joined->rows, ROWS);
    ck_assert_mem_eq(joined->values, whole.values, sizeof whole.values);
}

static int64_t rows_saved(void) {
    int64_t rows = 0;
    int file = open("saved", O_RDONLY);
    if (file >= 0 && (pread(file, &rows, sizeof rows, 4 * sizeof rows) < 0 || close(file)))
        ck_abort();
    return rows;
}

#define RESUMING RUN " --columns chassis.x --state saved --replay --save-every %s -o part.%s"

// Each kill comes a seeded while after the state has moved on, so that however fast the machine, all find it at work.
START_TEST(a_run_that_is_killed_again_and_again_leaves_no_hole) {
    static Joined joined;
    const char *format = _i ? "h5" : "csv";
    simulate_axle(SECONDS);
    Random random = {11};
    char line[400];
    int kills = 0;
    for (bool finished = false; !finished; kills += !finished) {
        snprintf(line, sizeof line, RESUMING, kills < 30 ? "20us" : "1", format);
        int64_t before = rows_saved();
        pid_t child = start(line, STDOUT_FILENO);
        while (kills < 30 && before < ROWS && rows_saved() == before)
            usleep(200);
        usleep((useconds_t)(2000 * random_uniform(&random)));
        if (kills < 30)
            kill(child, SIGKILL);
        finished = await(child) == 0;
        ck_assert_int_le(kills, 30);
        join_what_is_left(&joined, format);
        ck_assert_int_le(rows_saved(), joined.rows);
    }
    ck_assert_int_ge(kills, 5);
    expect_unbroken(&joined);
}

START_TEST(a_full_disk_leaves_no_hole) {
    static Joined joined;
    simulate_axle(SECONDS);
    for (int attempt = 0; attempt < 2; attempt++)
        assert_status(shell("ulimit -f 60; " RESUMING, "0.5ms", "csv"), 1);
    assert_status(shell("ls part.partial.csv part.partial-*.csv"), 0); // the second has not replaced the first
    join_csv(&joined, "part.partial.csv");
    succeed("rm part.partial.csv");
    join_what_is_left(&joined, "csv");
    ck_assert_int_le(rows_saved(), joined.rows);
    succeed(RESUMING, "1", "csv");
    join_what_is_left(&joined, "csv");
    expect_unbroken(&joined);
    Outcome other = shell("sed -i 2d log.csv; " RESUMING, "1", "csv");
    assert_status(other, 1);
    assert_contains(other.err, "this is not the log of saved");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, no_two_outputs_are_one_file, 0, COUNT(CLASHES));
    tcase_add_loop_test(tests, a_result_lands_where_it_is_sent, 0, COUNT(PLACES));
    tcase_add_loop_test(tests, a_pipe_that_does_not_block_is_waited_for, 0, 3);
    tcase_add_loop_test(tests, any_failed_write_is_an_error, 0, COUNT(FAILED_WRITES));
    tcase_add_test(tests, a_name_that_would_collide_is_refused);
    tcase_add_test(tests, a_request_to_stop_ends_a_long_step_or_a_blocked_write);
    tcase_add_test(tests, a_damaged_hdf5_log_is_read_or_is_an_error);
    tcase_add_loop_test(tests, a_read_that_hangs_or_crashes_in_hdf5_ends_the_command, 0, 2);
    tcase_add_test(tests, under_a_small_address_space_the_command_runs_or_fails);
    tcase_add_loop_test(tests, a_run_that_is_killed_again_and_again_leaves_no_hole, 0, 2);
    tcase_add_test(tests, a_full_disk_leaves_no_hole);
}
