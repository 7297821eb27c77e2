// The sheave command: finds the subcommand, and turns its outcome into a message and an exit status.
#include "cli/blas.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/streams.h"
#include "core/names.h"
#include "core/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Every command, in the order of the help. X(name) is the Command called name_command.
// clang-format off
#define COMMANDS(X) \
    X(run) \
    X(simulate) \
    X(check) \
    X(fit) \
    X(compare) \
    X(crowfoot) \
    X(compile)

// clang-format on

#define DECLARE(name) extern const Command name##_command;
COMMANDS(DECLARE)
#define ADDRESS(name) &name##_command,
static const Command *const commands[] = {COMMANDS(ADDRESS) NULL};

enum {
    EXIT_BAD_INPUT = 1,
    EXIT_BAD_USAGE = 2,
    EXIT_ESTIMATE_FAILED = 3,
    EXIT_VERDICT = 4
};

static void print_overview(FILE *stream) {
    fputs("Usage: sheave COMMAND [ARGUMENT]...\n\n"
          "Estimates the motion of wheels, lines and linkages from coarse encoder counts.\n\n"
          "Commands:\n",
          stream);
    for (const Command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nOptions:\n"
          "  -h, --help              show this help; sheave COMMAND --help shows a command's\n"
          "      --version           show the version\n\n"
          "Exit status:\n"
          "  0 done, 1 bad input, 2 bad usage, 3 the estimate failed,\n"
          "  4 the verdict is worse than --require allows\n\n"
          "Examples:\n"
          "  sheave run model.yaml log.csv -o result.csv\n",
          stream);
}

// The words as a shell would need them, to be recorded with the results.
static const char *command_line(Arena *arena, int argc, char **argv) {
    size_t size = sizeof "sheave";
    for (int i = 0; i < argc; i++)
        size += shell_room(argv[i]);
    char *line = NEW(arena, char, size);
    if (!line)
        return NULL;
    char *end = stpcpy(line, "sheave");
    for (int i = 0; i < argc; i++)
        end = shell_quote(stpcpy(end, " "), argv[i]);
    return line;
}

static sheave_status dispatch(Invocation *call, sheave_error *error) {
    Spelling spelling = {.wrong = call->argv[0]};
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, call->argv[0]) == 0)
            call->command = *command;
        spelling_offer(&spelling, (*command)->name);
    }
    if (!call->command) {
        spelling_offer(&spelling, "--help");
        spelling_offer(&spelling, "--version");
        return fail(error, SHEAVE_BAD_ARGUMENT, "there is no command '%s'; %s", call->argv[0],
                    spelling_advice(&spelling));
    }
    call->line = command_line(&call->arena, call->argc, call->argv);
    return call->line ? call->command->main(call, error) : out_of_memory(error);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static sheave_status answer(Invocation *call, sheave_error *error) {
    static char help[] = "--help";
    if (strcmp(call->argv[0], "--version") == 0) {
        printf("sheave %s\n", sheave_version());
    } else if (asks_for_help(call->argv[0]) && call->argc == 1) {
        print_overview(stdout);
    } else {
        if (asks_for_help(call->argv[0])) { // sheave help COMMAND
            call->argv[0] = call->argv[1];
            call->argv[1] = help;
        }
        TRY(dispatch(call, error));
    }
    return streams_check(error);
}

int main(int argc, char **argv) {
    blas_start();
    streams_open();
    interrupt_start();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_USAGE;
    }

    Invocation call = {.argc = argc - 1, .argv = argv + 1};
    sheave_error error = {0};
    sheave_status status = blame_flag(&call, answer(&call, &error), &error);
    if (status == SHEAVE_BAD_ARGUMENT)
        error_prefix(&error, "sheave%s%s: ", call.command ? " " : "", call.command ? call.command->name : "");
    if (status != SHEAVE_OK && *error.message && !(status == SHEAVE_IO_FAILED && pipe_closed()))
        fprintf(stderr, "%s\n", error.message);
    arena_free(&call.arena);

    if (status == SHEAVE_OK)
        return call.falls_short ? EXIT_VERDICT : EXIT_SUCCESS;
    interrupt_pass_on();
    return status == SHEAVE_BAD_ARGUMENT      ? EXIT_BAD_USAGE
           : status == SHEAVE_ESTIMATE_FAILED ? EXIT_ESTIMATE_FAILED
                                              : EXIT_BAD_INPUT;
}
