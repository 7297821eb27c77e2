// Whole commands, from loading the model to the last write, with each allocation and each write failed in turn and with
// the log cut at each byte. They run inside this program, so that a sanitizer sees whatever they leak.
#include "cli/command.h"
#include "support/allocations.h"
#include "support/command.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

extern const Command run_command, simulate_command, check_command, fit_command, compare_command;

// ---- Calls that store data. These come before the C library's, for HDF5 too. ----

static long writes_until_failure = -1;

static bool write_fails(void) {
    if (writes_until_failure < 0 || writes_until_failure-- > 0)
        return false;
    errno = ENOSPC;
    return true;
}

#define FAILING(Type, name, parameters, ...)                                                                           \
    __attribute__((visibility("default"))) Type failing_##name parameters __asm__(#name);                              \
    Type failing_##name parameters {                                                                                   \
        return write_fails() ? -1 : (Type)syscall(__VA_ARGS__);                                                        \
    }

FAILING(ssize_t, write, (int file, const void *bytes, size_t size), SYS_write, file, bytes, size)
FAILING(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at), SYS_pwrite64, file, bytes, size, at)
FAILING(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off_t at), SYS_pwrite64, file, bytes, size, at)
FAILING(int, ftruncate, (int file, off_t size), SYS_ftruncate, file, size)
FAILING(int, fsync, (int file), SYS_fsync, file)
FAILING(int, rename, (const char *from, const char *to), SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0)

// HDF5 1.10 loses a few hundred bytes of its own over a write that fails.
__attribute__((visibility("default"))) const char *leaks_of_others(void) __asm__("__lsan_default_suppressions");
const char *leaks_of_others(void) {
    return "leak:libhdf5";
}

// ---- Calls that studies make again and again. The linker sends them here. ----

// In a study, each of these calls counts as one allocation. The allocations inside them are failed by the tests of
// `run`.
static bool in_study;

static sheave_status no_memory(sheave_error *error) {
    error_set(error, SHEAVE_NO_MEMORY, "out of memory");
    return SHEAVE_NO_MEMORY;
}

#define AS_ONE_ALLOCATION(name, made, parameters, ...)                                                                 \
    sheave_status real_##name parameters __asm__("__real_sheave_" #name);                                              \
    sheave_status wrapped_##name parameters __asm__("__wrap_sheave_" #name);                                           \
    sheave_status wrapped_##name parameters {                                                                          \
        void *volatile block = in_study ? malloc(1) : NULL;                                                            \
        bool failed = in_study && !block;                                                                              \
        free(block);                                                                                                   \
        *(made) = NULL;                                                                                                \
        allocations_pause(in_study);                                                                                   \
        sheave_status status = failed ? no_memory(error) : real_##name(__VA_ARGS__, made, error);                      \
        allocations_pause(false);                                                                                      \
        return status;                                                                                                 \
    }

AS_ONE_ALLOCATION(model_load, model, (const char *path, const void *options, sheave_model **model, sheave_error *error),
                  path, options)
AS_ONE_ALLOCATION(model_parse, model,
                  (const char *text, const char *name, const void *options, sheave_model **model, sheave_error *error),
                  text, name, options)
AS_ONE_ALLOCATION(observer_create, observer,
                  (const sheave_model *model, const void *options, sheave_observer **observer, sheave_error *error),
                  model, options)

// ---- Trials ----

static const char LOG[] = "t,tau,enc\n0,0.5,0\n0.01,0.25,\n0.02,-0.5,1\n0.03,0.125,12\n";

static void put_inputs(void) {
    put_file("base.yaml", "sheave: 1\n"
                          "parameters: {mass: {value: 1, sd: 0.1}}\n"
                          "tables: {drums: [[i, radius], [1, 0.1]]}\n"
                          "bodies: {load: {joint: slide, axis: [0, 0, 1], mass: mass}}\n"
                          "elements:\n"
                          "  winch$i: {type: winch, radius: $radius, length: 1, inertia: 0.01, torque: log.tau}\n"
                          "  rope: {type: line, from: [0, 0, 1], to: load, length: winch1.length}\n"
                          "sensors: {enc: {type: encoder, of: winch1.angle, counts_per_turn: 10}}\n");
    put_file("model.yaml", "extends: base.yaml\nsimulate: {inputs: {tau: 1}}\n");
    put_file("log.csv", "%s", LOG);
    put_file("truth.csv", "t,load.position\n0,0\n0.03,0\n");
    succeed("sheave simulate model.yaml --duration 0.24 -o longer.csv");
    ck_assert(freopen("said", "w", stderr) && freopen("printed", "w", stdout));
}

static const Command *command_of(const char *line) {
    static const Command *const commands[] = {&run_command, &simulate_command, &check_command, &fit_command,
                                              &compare_command};
    const Command *const *command = commands;
    while (strncmp(line, (*command)->name, strlen((*command)->name)) != 0)
        command++;
    return *command;
}

// `line` is the command's name and its arguments, between single spaces. Asserts and allocates nothing itself.
static sheave_status call_command(const char *line, sheave_error *error) {
    char text[250], *words[30], *rest = text;
    Invocation call = {.command = command_of(line), .argv = words, .line = line};
    snprintf(text, sizeof text, "%s", line);
    while ((words[call.argc] = strsep(&rest, " ")))
        call.argc++;
    *error = (sheave_error){0};
    optind = 1;
    sheave_status status = call.command->main(&call, error);
    arena_free(&call.arena);
    return status;
}

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static const struct {
    const char *line, *output;
    bool timed; // the output holds times, so only the start of its last line is compared
} calls[] = {
    {"run model.yaml log.csv -o out.csv --truth truth.csv --set parameters.mass.sd=0.2 --state state",
     .output = "out.csv"},
    {"run model.yaml log.csv -o out.h5 --smooth --covariance --filter sqrt", .output = "out.h5"},
    {"run model.yaml log.csv -o out.jsonl --report page.html", .output = "out.jsonl"},
    {"simulate model.yaml log.csv -o out.csv", .output = "out.csv"},
    {"check model.yaml longer.csv --summary out.json -j 1", .output = "out.json"},
    {"check model.yaml --duration 0.24 --summary out.json -j 1", .output = "out.json"},
    {"fit model.yaml longer.csv -o out.yaml --report page.html --summary summary.json -j 1", .output = "out.yaml"},
    {"fit model.yaml longer.csv --noise --summary out.json -j 1", .output = "out.json"},
    {"compare model.yaml longer.csv --truth longer.csv --result longer.csv --formulation uk --filter ekf -o out.csv "
     "--report page.html -j 1",
     "out.csv", true},
    {"compare model.yaml --seeds 2 --duration 0.1 --formulation uk --filter ekf --quantization edge --sweep mass=1,2 "
     "--summary out.json -j 1",
     "out.json", true},
};

// Unless EVERY_FAILURE is set, so many of a study's allocations, evenly spread, stand for all.
enum {
    MOST_TRIALS = 80
};

static void fail_allocation(long index) {
    allocations_fail_at(index, false);
}

static void fail_write(long index) {
    writes_until_failure = index;
}

static bool recover_writes(void) {
    bool failed = writes_until_failure < 0;
    writes_until_failure = -1;
    return failed;
}

// A summary may also be whole by telling of the failure.
static void assert_whole(int call, sheave_status status) {
    const char *output = calls[call].output, *text = file_text(output);
    if (status != SHEAVE_OK && strstr(text, "\"kind\": \"failed\""))
        assert_contains(text, "\n}\n");
    else if (calls[call].timed)
        succeed("test \"$(tail -n 1 expected | cut -d, -f1)\" = \"$(tail -n 1 %s | cut -d, -f1)\"", output);
    else
        succeed("cmp expected %s", output);
    put_file(output, "older\n");
}

// Whatever fails, the output is the older file or else the whole new one, and no file is left open.
static long fail_in_turn(int call, void (*fail_at)(long), bool (*recover)(void), sheave_status expected, bool sampled) {
    const char *line = calls[call].line, *output = calls[call].output;
    sheave_error error;
    put_inputs();
    long before = allocations_made();
    ck_assert_msg(call_command(line, &error) == SHEAVE_OK, "%s", error.message);
    long stride = sampled ? 1 + (allocations_made() - before) / MOST_TRIALS : 1;
    succeed("mv %s expected; echo older > %s", output, output);
    size_t open_files = count_files("/proc/self/fd/*");
    for (long index = 0;; index += stride) {
        (void)remove("state");
        fail_at(index);
        sheave_status status = call_command(line, &error);
        bool failed = recover();
        ck_assert_msg(status == SHEAVE_OK || (failed && status == expected && *error.message),
                      "failure %ld gave status %d: %s", index, status, error.message);
        ck_assert_msg(count_files("/proc/self/fd/*") == open_files, "failure %ld left a file open", index);
        if (status == SHEAVE_OK || strcmp(file_text(output), "older\n") != 0)
            assert_whole(call, status);
        ck_assert_msg(count_files("*.partial-*") == 0, "failure %ld left a working file", index);
        if (!failed)
            return index;
    }
}

START_TEST(any_allocation_may_fail) {
    const Command *command = command_of(calls[_i].line);
    in_study = command != &run_command && command != &simulate_command;
    bool sampled = in_study && !getenv("EVERY_FAILURE");
    ck_assert_int_gt(fail_in_turn(_i, fail_allocation, allocations_recover, SHEAVE_NO_MEMORY, sampled), 100);
}

START_TEST(any_write_may_fail) {
    ck_assert_int_ge(fail_in_turn(_i, fail_write, recover_writes, SHEAVE_IO_FAILED, false), _i < 4 ? 3 : 2);
}

START_TEST(a_log_cut_at_any_byte_gives_the_rows_before_the_cut) {
    sheave_error error;
    put_inputs();
    ck_assert_int_eq(call_command("run model.yaml log.csv -o whole.csv", &error), SHEAVE_OK);
    const char *whole = file_text("whole.csv"), *owed = whole;
    for (int length = 0, lines = 0; length < (int)sizeof LOG; length++) {
        if (length > 0 && LOG[length - 1] == '\n')
            lines++, owed = strchr(owed, '\n') + 1;
        put_file("cut.csv", "%.*s", length, LOG);
        if (call_command("run model.yaml cut.csv -o out.csv", &error) == SHEAVE_OK)
            ck_assert_msg(!strncmp(file_text("out.csv"), whole, (size_t)(owed - whole)), "%d bytes", length);
        else
            ck_assert_msg(lines < 2 && strstr(error.message, "cut.csv"), "%d bytes: %s", length, error.message);
    }
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, COUNT(calls));
    tcase_add_loop_test(tests, any_write_may_fail, 0, COUNT(calls));
    tcase_add_test(tests, a_log_cut_at_any_byte_gives_the_rows_before_the_cut);
}
