#include "cli/compiler.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *compiler_name(void) {
    const char *compiler = getenv("CC");
    return compiler && compiler[strspn(compiler, " \t")] ? compiler : "cc";
}

const char *compiler_run(Arena *arena, const char *flags, const char *product, int input, int output) {
    LIST(char *) words = {0};
    char *rest = arena_print(arena, "%s -x c - %s", compiler_name(), flags);
    for (char *word; (word = strtok_r(rest, " \t", &rest));)
        *PUSH(arena, words) = word;
    if (product)
        *PUSH(arena, words) = arena_print(arena, "-o%s", product);
    *PUSH(arena, words) = NULL;

    posix_spawn_file_actions_t files;
    pid_t child = 0;
    int status = 0, failure = posix_spawn_file_actions_init(&files);
    if (!failure) {
        if (!(failure = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO)) &&
            !(failure = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO)))
            failure = posix_spawnp(&child, words.items[0], &files, NULL, words.items, environ);
        posix_spawn_file_actions_destroy(&files);
    }
    while (!failure && waitpid(child, &status, 0) < 0)
        failure = errno == EINTR ? 0 : errno;
    return failure ? strerror(failure) : status != 0 ? "the compiler failed" : NULL;
}
