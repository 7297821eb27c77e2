#include "child.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

// The peak that wait4() gives would count this program's own memory, which the child had before its exec.
static void note_peak_memory(pid_t child, double *megabytes) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)child);
    FILE *status = fopen(line, "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            *megabytes = strtod(line + 6, NULL) / 1024;
    if (status)
        fclose(status);
}

static const char *last_line(Bench *bench, const char *path) {
    char line[400] = "it cannot be run";
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file))
        line[strcspn(line, "\n")] = 0;
    if (file)
        fclose(file);
    return arena_print(&bench->arena, "%s", line);
}

Cost run_program(Bench *bench, const char *program, const char *const *arguments) {
    LIST(char *) words = {0};
    *PUSH(&bench->arena, words) = (char *)program;
    do
        *PUSH(&bench->arena, words) = (char *)*arguments;
    while (*arguments++);

    pid_t child, ended = -1;
    int status = 0;
    struct rusage usage;
    const char *printed = arena_print(&bench->arena, "%s/printed.txt", bench->folder);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, printed, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    double megabytes = NAN, start = seconds_on(CLOCK_MONOTONIC);
    if (posix_spawn(&child, program, &actions, NULL, words.items, environ) == 0)
        for (; (ended = wait4(child, &status, WNOHANG, &usage)) == 0; usleep(2000))
            note_peak_memory(child, &megabytes);
    double seconds = seconds_on(CLOCK_MONOTONIC) - start;
    posix_spawn_file_actions_destroy(&actions);
    if (ended < 0 || status != 0)
        arena_raise(&bench->arena, SHEAVE_ESTIMATE_FAILED, "%s %s failed: %s", program, words.items[1],
                    last_line(bench, printed));
    return (Cost){seconds, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), megabytes};
}

Cost run_command(Bench *bench, const char *const *arguments) {
    const char *program = getenv("SHEAVE");
    return run_program(bench, program ? program : "build/sheave", arguments);
}
