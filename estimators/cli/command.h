// What a command is, and how it reads its arguments. To add one, define its Command and list it in main.c.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/progress.h"
#include "workbench/task.h"

// Flags that mean the same to every command that takes them. Their values land in the Invocation.
enum {
    TAKES_SET = 1,
    TAKES_FORMULATION = 2,
    TAKES_FILTER = 4,
    TAKES_QUANTIZATION = 8,
    TAKES_GATE = 16,
    TAKES_COLUMNS = 32,
    TAKES_NATIVE = 64,
    TAKES_JOBS = 128,
    TAKES_VERDICT = 256, // --summary and --require
    TAKES_METHODS = TAKES_FORMULATION | TAKES_FILTER | TAKES_QUANTIZATION | TAKES_GATE
};

// One flag: {"every", "N", "write every Nth row", .integer = &every, .least = 1}. What it points to holds its default.
typedef struct Flag {
    const char *name;
    const char *argument; // its value's name in the help, or NULL for a switch
    const char *help;     // in lower case, with no full stop
    char letter;          // its short form, if any

    // Exactly one of these.
    bool *on;
    const char **text;
    Words *each;      // the flag may be repeated
    Words *list;      // likewise, and each value is split at its commas
    int64_t *integer; // not below `least`
    double *number;   // finite
    int64_t *time;    // nanoseconds, from seconds or a number with a unit ("20 ms")
    int *choice;      // the value's position in `argument`, which reads "first|second"

    int64_t least;
    const char *setting; // with `each`: the value is stored as "setting=value"
} Flag;

typedef struct Command Command;

// One call of a command.
typedef struct Invocation {
    const Command *command;
    int argc; // from the command's name on
    char **argv;
    const char *line; // the whole command line, quoted for a shell
    Arena arena;      // for whatever should last until the command ends

    // Filled by read_arguments().
    Words operands;
    Words settings; // PATH=VALUE, from --set and the flags that are short for it, in order
    Words columns;
    bool native;
    struct Shorthand *shorthands; // the flags behind some of those settings
    int64_t jobs;                 // the number of processors, unless given
    int required;                 // the worst Verdict that --require lets pass, or -1

    // Filled by open_task().
    Task task;
    Progress progress;
    char stage[32];   // of the work, as the bar last showed it
    bool falls_short; // of the required verdict
} Invocation;

struct Command {
    const char *name;
    const char *summary;               // one line for the list of commands
    const char *usage;                 // what follows the name: "MODEL LOG... [-o OUT]"
    const char *description;           // paragraphs, parted by \n, which the help wraps
    const char *examples;              // whole command lines, parted by \n; one that begins with # is a remark
    int least_operands, most_operands; // -1 for any number
    unsigned shared;                   // TAKES_ bits

    // SHEAVE_BAD_ARGUMENT exits with 2, SHEAVE_ESTIMATE_FAILED with 3 and any other failure with 1. The error's message
    // is printed unless it is empty.
    sheave_status (*main)(Invocation *call, sheave_error *error);
};

// Reads the command's own flags (a list that ends with {0}), its shared ones and its operands. For --help it prints the
// help and exits.
sheave_status read_arguments(Invocation *call, const Flag *flags, sheave_error *error);

// Where a setting from a shorthand flag such as --filter has failed, rewrites the message to name that flag.
sheave_status blame_flag(const Invocation *call, sheave_status status, sheave_error *error);

void print_help(const Command *command, const Flag *flags);

// Prints text on standard output, wrapped like the help.
void print_paragraph(const char *text);

// Prints "warning: ..." on standard error, clear of any progress bar.
void warn(const char *format, ...) PRINTF_LIKE(1);

#endif
